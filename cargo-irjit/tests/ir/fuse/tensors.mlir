// A chain with a transposition and a broadcast needs no temporary.
// run: --input=2x2xi32=1,2,3,4 --input=2xi32=10,20 --expect=2x2xi32=121,169,484,576
// lower: -e f --emit mlir --after graph
// expect: ins(%x, %y : tensor<?x?xi32>, tensor<?xi32>)
// expect: arith.addi
// expect: arith.muli
// expect-not: : tensor<?x?xi32>, tensor<?x?xi32>)
// expect-not: : tensor<?x?xi32>) outs
func.func @f(%x: tensor<?x?xi32>, %y: tensor<?xi32>) -> tensor<?x?xi32> {
  %turned = linalg.transpose ins(%x : tensor<?x?xi32>) outs(%x : tensor<?x?xi32>) permutation = [1, 0]
  %wide = linalg.broadcast ins(%y : tensor<?xi32>) outs(%x : tensor<?x?xi32>) dimensions = [1]
  %sum = arith.addi %turned, %wide : tensor<?x?xi32>
  %r = arith.muli %sum, %sum : tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// What would be computed many times over is left alone.
// run: --input=2x2xi32=1,2,3,4 --input=2xi32=2,3 --expect=2x2xi32=5,11,7,13
// lower: -e f --emit mlir --after graph
// expect: arith.muli
// expect: linalg.generic
// expect: arith.addi
#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
func.func @f(%x: tensor<?x?xi32>, %y: tensor<?xi32>) -> tensor<?x?xi32> {
  %squares = arith.muli %y, %y : tensor<?xi32>
  %r = linalg.elementwise kind = #linalg.elementwise_kind<add> indexing_maps = [#all, #column, #all]
      ins(%x, %squares : tensor<?x?xi32>, tensor<?xi32>) outs(%x : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// So are a contraction's operands.
// run: --input=1x1xi32=3 --expect=1x1xi32=21
// lower: -e f --emit mlir --after graph
// expect: arith.addi
// expect: linalg.generic
// expect: arith.muli
func.func @f(%x: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %twice = arith.addi %x, %x : tensor<?x?xi32>
  %r = linalg.matmul ins(%twice, %x : tensor<?x?xi32>, tensor<?x?xi32>) outs(%x : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// A producer that fails does so even for elements that nobody reads.
// run: --input=2xi32=1,0
#each = affine_map<(i) -> (i)>
func.func @f(%x: tensor<?xi32>) -> tensor<1xi32> {
  %ones = arith.divsi %x, %x : tensor<?xi32> // fails: by zero
  %empty = tensor.empty() : tensor<1xi32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i * 2)>, #each], iterator_types = ["parallel"]}
      ins(%ones : tensor<?xi32>) outs(%empty : tensor<1xi32>) {
  ^bb0(%v: i32, %unused: i32):
    linalg.yield %v : i32
  } -> tensor<1xi32>
  return %r : tensor<1xi32>
}

// -----

// A softmax finishes each row before the next.
// run: --input=2x2xf32=1,1,0,-1000 --expect=2x2xf32=0.5,0.5,1,0
// lower: -e f --emit mlir --after fuse-loops
// expect: scf.for
// expect: arith.maxnumf
// expect: math.exp
// expect: arith.addf
// expect: scf.yield
// expect: arith.divf
// expect-not: linalg.generic
func.func @f(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.softmax dimension(1) ins(%x : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// -----

// A temporary that outlasts a reduction is kept for one row at a time.
// run: --input=2x2xi32=1,2,3,4 --input=2xi32=0 --expect=2x2xi32=-4,-1,-16,-9
// lower: -e f --emit mlir --after fuse-loops
// expect: scf.for
// expect: memref.alloc
// expect: : memref<?xi32>
// expect: arith.muli
// expect: arith.subi
// expect-not: linalg.generic
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @f(%x: tensor<?x?xi32>, %zeros: tensor<?xi32>) -> tensor<?x?xi32> {
  %sums0 = linalg.copy ins(%zeros : tensor<?xi32>) outs(%zeros : tensor<?xi32>) -> tensor<?xi32>
  %squares = arith.muli %x, %x : tensor<?x?xi32>
  %sums = linalg.reduce { arith.addi } ins(%squares : tensor<?x?xi32>) outs(%sums0 : tensor<?xi32>) dimensions = [1]
  %r = linalg.elementwise kind = #linalg.elementwise_kind<sub> indexing_maps = [#all, #row, #all]
      ins(%squares, %sums : tensor<?x?xi32>, tensor<?xi32>) outs(%x : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// An index that would simplify to a loop does not lend that loop its size.
// run: --input 4000000xf32=1 --input 3 --input 3 --expect 3xf32=2
func.func @main(%x: tensor<?xf32>, %p: index, %n: index) -> tensor<?xf32> {
  %e = tensor.empty(%p) : tensor<?x2xf32>
  %w = linalg.generic {indexing_maps=[affine_map<(i,j)->(i+j)>, affine_map<(i,j)->(i,j)>], iterator_types=["parallel","parallel"]} ins(%x: tensor<?xf32>) outs(%e: tensor<?x2xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<?x2xf32>
  %o = tensor.empty(%n) : tensor<?xf32>
  %r = linalg.generic {indexing_maps=[affine_map<(i)->(i,0)>, affine_map<(i)->(i)>], iterator_types=["parallel"]} ins(%w: tensor<?x2xf32>) outs(%o: tensor<?xf32>) {
  ^bb0(%a: f32, %b: f32):
    %s = arith.addf %a, %a : f32
    linalg.yield %s : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// -----

// Each of these 25 shuffles would double the size of a fused index.
// run: --input 8xi32=0,1,2,3,4,5,6,7 --expect 8xi32=0,4,1,5,2,6,3,7
#shuffle = affine_map<(i) -> (i floordiv 2 + (i mod 2) * 4)>
#each = affine_map<(i) -> (i)>
func.func private @shuffle(%x: tensor<8xi32>) -> tensor<8xi32> {
  %empty = tensor.empty() : tensor<8xi32>
  %r = linalg.generic {indexing_maps = [#shuffle, #each], iterator_types = ["parallel"]}
      ins(%x : tensor<8xi32>) outs(%empty : tensor<8xi32>) {
  ^bb0(%v: i32, %unused: i32):
    linalg.yield %v : i32
  } -> tensor<8xi32>
  return %r : tensor<8xi32>
}
func.func private @five(%t0: tensor<8xi32>) -> tensor<8xi32> {
  %t1 = call @shuffle(%t0) : (tensor<8xi32>) -> tensor<8xi32>
  %t2 = call @shuffle(%t1) : (tensor<8xi32>) -> tensor<8xi32>
  %t3 = call @shuffle(%t2) : (tensor<8xi32>) -> tensor<8xi32>
  %t4 = call @shuffle(%t3) : (tensor<8xi32>) -> tensor<8xi32>
  %t5 = call @shuffle(%t4) : (tensor<8xi32>) -> tensor<8xi32>
  return %t5 : tensor<8xi32>
}
func.func @main(%t0: tensor<8xi32>) -> tensor<8xi32> {
  %t1 = call @five(%t0) : (tensor<8xi32>) -> tensor<8xi32>
  %t2 = call @five(%t1) : (tensor<8xi32>) -> tensor<8xi32>
  %t3 = call @five(%t2) : (tensor<8xi32>) -> tensor<8xi32>
  %t4 = call @five(%t3) : (tensor<8xi32>) -> tensor<8xi32>
  %t5 = call @five(%t4) : (tensor<8xi32>) -> tensor<8xi32>
  return %t5 : tensor<8xi32>
}
