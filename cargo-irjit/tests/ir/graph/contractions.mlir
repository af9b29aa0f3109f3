// A transposition becomes part of the product's map.
// run: --input=2x3xi32=1,2,3,4,5,6 --input=2x3xi32=1,0,1,0,1,0 --input=2x2xi32=0 --expect=2x2xi32=4,2,10,5
// lower: -e f --emit mlir --after fuse-into-contractions
// expect: affine_map<(d0, d1, d2) -> (d1, d2)>
// expect: ins(%x, %w : tensor<2x3xi32>, tensor<2x3xi32>)
func.func @f(%x: tensor<2x3xi32>, %w: tensor<2x3xi32>, %y: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %empty = tensor.empty() : tensor<3x2xi32>
  %turned = linalg.transpose ins(%w : tensor<2x3xi32>) outs(%empty : tensor<3x2xi32>) permutation = [1, 0]
  %r = linalg.matmul ins(%x, %turned : tensor<2x3xi32>, tensor<3x2xi32>) outs(%y : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// A result that is only read transposed is written that way.
// run: --input=2x3xi32=1,2,3,4,5,6 --input=3x2xi32=1,0,0,1,1,0 --input=2x2xi32=0 --expect=2x2xi32=4,10,2,5
// explain:
// expect: writes its result transposed
func.func @f(%x: tensor<2x3xi32>, %w: tensor<3x2xi32>, %y: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %sum = linalg.matmul ins(%x, %w : tensor<2x3xi32>, tensor<3x2xi32>) outs(%y : tensor<2x2xi32>) -> tensor<2x2xi32>
  %empty = tensor.empty() : tensor<2x2xi32>
  %r = linalg.transpose ins(%sum : tensor<2x2xi32>) outs(%empty : tensor<2x2xi32>) permutation = [1, 0]
  return %r : tensor<2x2xi32>
}

// -----

// The greatest products of bytes fit 32 bits in a sum of this length.
// run: --input=2x131071xi8=-128 --input=131071x2xi8=-128 --expect=2x2xi64=2147467264
// explain:
// expect: its sums fit 32 bits
func.func @f(%x: tensor<2x131071xi8>, %w: tensor<131071x2xi8>) -> tensor<2x2xi64> {
  %zeros = arith.constant dense<0> : tensor<2x2xi64>
  %r = linalg.matmul ins(%x, %w : tensor<2x131071xi8>, tensor<131071x2xi8>) outs(%zeros : tensor<2x2xi64>) -> tensor<2x2xi64>
  return %r : tensor<2x2xi64>
}

// -----

// With one more term they do not.
// run: --input=2x131072xi8=-128 --input=131072x2xi8=-128 --expect=2x2xi64=2147483648
// explain:
// expect-not: its sums fit 32 bits
func.func @f(%x: tensor<2x131072xi8>, %w: tensor<131072x2xi8>) -> tensor<2x2xi64> {
  %zeros = arith.constant dense<0> : tensor<2x2xi64>
  %r = linalg.matmul ins(%x, %w : tensor<2x131072xi8>, tensor<131072x2xi8>) outs(%zeros : tensor<2x2xi64>) -> tensor<2x2xi64>
  return %r : tensor<2x2xi64>
}

// -----

// A bias is added after the sum. Where all is a negative zero, so is the result.
// run: --input=2x2xf32=-0.0 --input=2x2xf32=1 --input=2xf32=-0.0,5
// prints: -0.000000e+00 -0.000000e+00 -0.000000e+00 -0.000000e+00
// prints: 1.000000e+00 1.000000e+00 1.000000e+00 1.000000e+00
// prints: -0.000000e+00 5.000000e+00
// prints: -0.000000e+00 5.000000e+00 -0.000000e+00 5.000000e+00
// lower: -e f --emit mlir --after simplify-sums
// expect: arith.mulf
// expect: linalg.generic
// expect: arith.addf
func.func @f(%x: tensor<2x2xf32>, %w: tensor<2x2xf32>, %bias: tensor<2xf32>) -> tensor<2x2xf32> {
  %empty = tensor.empty() : tensor<2x2xf32>
  %start = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%empty : tensor<2x2xf32>) dimensions = [0]
  %r = linalg.matmul ins(%x, %w : tensor<2x2xf32>, tensor<2x2xf32>) outs(%start : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----

// Weights with a scale for each group are widened inside the product, and never stored wide.
// run: --input=2x4xf32=1 --input=2x2x2xi8=1,2,3,4,5,6,7,8 --input=2x2xf32=1,10,2,20 --input=2x2xf32=0 --expect=2x2xf32=73,322,73,322
// lower: -e f --emit mlir --after graph
// expect: ins(%x, %q, %scales :
// expect-not: tensor<2x2x2xf32>
#all = affine_map<(n, g, k) -> (n, g, k)>
#group = affine_map<(n, g, k) -> (n, g)>
func.func @f(%x: tensor<2x4xf32>, %q: tensor<2x2x2xi8>, %scales: tensor<2x2xf32>, %y: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %empty = tensor.empty() : tensor<2x2x2xf32>
  %wide = linalg.generic {indexing_maps = [#all, #group, #all], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%q, %scales : tensor<2x2x2xi8>, tensor<2x2xf32>) outs(%empty : tensor<2x2x2xf32>) {
  ^bb0(%byte: i8, %scale: f32, %unused: f32):
    %number = arith.sitofp %byte : i8 to f32
    %scaled = arith.mulf %number, %scale : f32
    linalg.yield %scaled : f32
  } -> tensor<2x2x2xf32>
  %w = tensor.collapse_shape %wide [[0], [1, 2]] : tensor<2x2x2xf32> into tensor<2x4xf32>
  %r = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%x, %w : tensor<2x4xf32>, tensor<2x4xf32>) outs(%y : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----

// A product's rows are reduced band by band, so its whole result is never allocated.
// run: --input=300x2xi32=1 --input=2x700xi32=3 --expect=300xi32=6
// explain:
// expect: tiled by rows
func.func @f(%x: tensor<?x?xi32>, %w: tensor<?x?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %rows = tensor.dim %x, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %w, %c1 : tensor<?x?xi32>
  %zeros = tensor.splat %zero[%rows, %columns] : tensor<?x?xi32>
  %least = tensor.splat %zero[%rows] : tensor<?xi32>
  %scores = linalg.matmul ins(%x, %w : tensor<?x?xi32>, tensor<?x?xi32>) outs(%zeros : tensor<?x?xi32>) -> tensor<?x?xi32>
  %r = linalg.reduce { arith.maxsi } ins(%scores : tensor<?x?xi32>) outs(%least : tensor<?xi32>) dimensions = [1]
  return %r : tensor<?xi32>
}

// -----

// A body that looks at its running sum sees the bias in it.
// run: --input=2x2xi32=1 --input=2xi32=100 --expect=2x2xi32=102
func.func @f(%x: tensor<2x2xi32>, %bias: tensor<2xi32>) -> tensor<2x2xi32> {
  %least = arith.constant 100 : i32
  %empty = tensor.empty() : tensor<2x2xi32>
  %start = linalg.broadcast ins(%bias : tensor<2xi32>) outs(%empty : tensor<2x2xi32>) dimensions = [0]
  %r = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %x : tensor<2x2xi32>, tensor<2x2xi32>) outs(%start : tensor<2x2xi32>) {
  ^bb0(%a: i32, %b: i32, %before: i32):
    %product = arith.muli %a, %b : i32
    %sum = arith.addi %before, %product : i32
    %fine = arith.cmpi sgt, %sum, %least : i32
    cf.assert %fine, "the sum lacks its bias"
    linalg.yield %sum : i32
  } -> tensor<2x2xi32>
  return %r : tensor<2x2xi32>
}

// -----

// Two products read square weights through one map, but sum along different sides. Each packs its own.
// lower: -e f --emit mlir --after pack-weights
// expect: affine_map<(d0, d1, d2) -> (d1, d0 *
// expect: affine_map<(d0, d1, d2) -> (d0 *
#weights = affine_map<(i, j, k) -> (k, j)>
#ij = affine_map<(i, j, k) -> (i, j)>
#ik = affine_map<(i, j, k) -> (i, k)>
!m = tensor<64x64xf32>
func.func @f(%x: !m, %w: !m {irjit.weight}, %y: !m) -> (!m, !m) {
  %plain = linalg.contract indexing_maps = [#ik, #weights, #ij] ins(%x, %w : !m, !m) outs(%y : !m) -> !m
  %turned = linalg.contract indexing_maps = [#ij, #weights, #ik] ins(%x, %w : !m, !m) outs(%y : !m) -> !m
  return %plain, %turned : !m, !m
}

// -----

// Weights of the highest rank have no dimension to spare for panels.
// explain:
// expect-not: packed ahead
#x = affine_map<(r, s, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o) -> (r, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o)>
#w = affine_map<(r, s, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o) -> (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, s)>
#y = affine_map<(r, s, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o) -> (r, s)>
!x = tensor<4x2x2x2x2x2x2x2x2x2x2x2x2x2x2x2xf32>
!w = tensor<2x2x2x2x2x2x2x2x2x2x2x2x2x2x2x64xf32>
!y = tensor<4x64xf32>
func.func @f(%x: !x, %w: !w {irjit.weight}, %y: !y) -> !y {
  %r = linalg.contract indexing_maps = [#x, #w, #y] ins(%x, %w : !x, !w) outs(%y : !y) -> !y
  return %r : !y
}

// -----

// A clamp is no transposition, though its limit is broadcast. It stays out of the product that follows.
// run: --input=2x2xf32=1,9,-3,4 --input=f32=6 --input=2x2xf32=1,2,3,4 --input=2x2xf32=0 --expect=2x2xf32=19,26,9,10
// lower: -e f --emit mlir --after graph
// expect: arith.minimumf
// expect: linalg.yield
// expect: "reduction"
func.func @f(%x: tensor<2x2xf32>, %most: tensor<f32>, %w: tensor<2x2xf32>, %start: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %room = tensor.empty() : tensor<2x2xf32>
  %limit = linalg.broadcast ins(%most : tensor<f32>) outs(%room : tensor<2x2xf32>) dimensions = [0, 1]
  %clamped = arith.minimumf %x, %limit : tensor<2x2xf32>
  %r = linalg.matmul ins(%clamped, %w : tensor<2x2xf32>, tensor<2x2xf32>) outs(%start : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// -----

// Weights in panels are read by a loop that keeps its own offsets, and so all its accumulators.
// lower: -e f --emit mlir --after schedule
// expect: irjit.strength_reduced
func.func @f(%x: tensor<?x64xf32>, %w: tensor<64x128xf32> {irjit.weight}, %start: tensor<?x128xf32>) -> tensor<?x128xf32> {
  %r = linalg.matmul ins(%x, %w : tensor<?x64xf32>, tensor<64x128xf32>) outs(%start : tensor<?x128xf32>) -> tensor<?x128xf32>
  return %r : tensor<?x128xf32>
}
