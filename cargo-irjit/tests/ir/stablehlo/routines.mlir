// Rows that are long enough to be sorted by digits. Equal keys keep their order.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %i32 = stablehlo.constant dense<[-3000, 2400, 1800, 1200, 600, 0, -600, -1200, -1800, -2400, -3000, 2700, 2100, 1500, 900, 300, -300, -900, -1500, -2100, -2700, 2700, 2100, 1500, 900, 300, -300, -900, -1500, -2100, -2700, 3000, 2400, 1800, 1200, 600, 0, -600, -1200, -1800]> : tensor<40xi32>
  %f32 = stablehlo.convert %i32 : (tensor<40xi32>) -> tensor<40xf32>
  %ui16 = stablehlo.convert %i32 : (tensor<40xi32>) -> tensor<40xui16>
  %at = stablehlo.iota dim = 0 : tensor<40xi32>
  %rising:2 = "stablehlo.sort"(%f32, %at) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>):
    %c = stablehlo.compare LT, %a, %b, TOTALORDER : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }) : (tensor<40xf32>, tensor<40xi32>) -> (tensor<40xf32>, tensor<40xi32>)
  check.expect_eq_const %rising#1, dense<[0, 10, 20, 30, 9, 19, 29, 8, 39, 18, 28, 7, 38, 17, 27, 6, 37, 16, 26, 5, 36, 15, 25, 4, 35, 14, 24, 3, 34, 13, 23, 2, 33, 12, 22, 1, 32, 11, 21, 31]> : tensor<40xi32>
  %falling:2 = "stablehlo.sort"(%i32, %at) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>, %i: tensor<i32>, %j: tensor<i32>):
    %c = stablehlo.compare LT, %b, %a : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }) : (tensor<40xi32>, tensor<40xi32>) -> (tensor<40xi32>, tensor<40xi32>)
  check.expect_eq_const %falling#1, dense<[31, 11, 21, 1, 32, 12, 22, 2, 33, 13, 23, 3, 34, 14, 24, 4, 35, 15, 25, 5, 36, 16, 26, 6, 37, 17, 27, 7, 38, 18, 28, 8, 39, 19, 29, 9, 20, 30, 0, 10]> : tensor<40xi32>
  %unsigned:2 = "stablehlo.sort"(%ui16, %at) ({
  ^bb0(%a: tensor<ui16>, %b: tensor<ui16>, %i: tensor<i32>, %j: tensor<i32>):
    %c = stablehlo.compare GT, %a, %b : (tensor<ui16>, tensor<ui16>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }) : (tensor<40xui16>, tensor<40xi32>) -> (tensor<40xui16>, tensor<40xi32>)
  check.expect_eq_const %unsigned#1, dense<[16, 26, 6, 37, 17, 27, 7, 38, 18, 28, 8, 39, 19, 29, 9, 20, 30, 0, 10, 31, 11, 21, 1, 32, 12, 22, 2, 33, 13, 23, 3, 34, 14, 24, 4, 35, 15, 25, 5, 36]> : tensor<40xi32>
  // The two sides are not worked out alike, so neither is a key.
  %merged:2 = "stablehlo.sort"(%i32, %at) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>, %i: tensor<i32>, %j: tensor<i32>):
    %gap = stablehlo.subtract %a, %b : tensor<i32>
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %c = stablehlo.compare LT, %gap, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }) : (tensor<40xi32>, tensor<40xi32>) -> (tensor<40xi32>, tensor<40xi32>)
  check.expect_eq_const %merged#1, dense<[0, 10, 20, 30, 9, 19, 29, 8, 39, 18, 28, 7, 38, 17, 27, 6, 37, 16, 26, 5, 36, 15, 25, 4, 35, 14, 24, 3, 34, 13, 23, 2, 33, 12, 22, 1, 32, 11, 21, 31]> : tensor<40xi32>
  %few:2 = chlo.top_k(%f32, k = 5) : tensor<40xf32> -> (tensor<5xf32>, tensor<5xi32>)
  check.expect_eq_const %few#1, dense<[31, 11, 21, 1, 32]> : tensor<5xi32>
  %many:2 = chlo.top_k(%f32, k = 9) : tensor<40xf32> -> (tensor<9xf32>, tensor<9xi32>)
  check.expect_eq_const %many#1, dense<[31, 11, 21, 1, 32, 12, 22, 2, 33]> : tensor<9xi32>
  return
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=1,2
func.func @main(%x: tensor<?xf32>) -> tensor<3xf32> {
  %top:2 = chlo.top_k(%x, k = 3) : tensor<?xf32> -> (tensor<3xf32>, tensor<3xi32>) // fails: 3 elements are wanted from a row of 2
  return %top#0 : tensor<3xf32>
}

// -----

// `approx_min_k`, whose comparator ends as a region would.
// not-upstream: `mlir-opt` lacks these dialects
// run: --input 5xf32=4,1,9,0,3 --expect 2xi32=3,1
func.func @main(%x: tensor<5xf32>) -> tensor<2xi32> {
  %at = stablehlo.iota dim = 0 : tensor<5xi32>
  %far = stablehlo.constant dense<0x7F800000> : tensor<f32>
  %none = stablehlo.constant dense<-1> : tensor<i32>
  %least:2 = stablehlo.custom_call @ApproxTopK(%x, %at, %far, %none)
      {called_computations = [@less], mhlo.backend_config = {reduction_dim = 0 : i64}}
      : (tensor<5xf32>, tensor<5xi32>, tensor<f32>, tensor<i32>) -> (tensor<2xf32>, tensor<2xi32>)
  return %least#1 : tensor<2xi32>
}
func.func private @less(%a: tensor<f32>, %b: tensor<f32>, %i: tensor<i32>, %j: tensor<i32>) -> tensor<i1> {
  %c = stablehlo.compare LT, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
  stablehlo.return %c : tensor<i1>
}

// -----

// Only one triangle is read. The vectors are found but for their signs.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %a = stablehlo.constant dense<[[34.0, 99.0], [-12.0, 41.0]]> : tensor<2x2xf32>
  %e:3 = stablehlo.custom_call @lapack_ssyevd_ffi(%a) {mhlo.backend_config = {mode = 86 : ui8, uplo = 76 : ui8}}
      : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xf32>, tensor<i32>)
  check.expect_almost_eq_const %e#1, dense<[25.0, 50.0]> : tensor<2xf32>
  %products = stablehlo.dot_general %e#0, %e#0, batching_dims = [1] x [1], contracting_dims = [] x []
      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2x2xf32>
  check.expect_almost_eq_const %products, dense<[[[0.64, 0.48], [0.48, 0.36]], [[0.36, -0.48], [-0.48, 0.64]]]> : tensor<2x2x2xf32>
  check.expect_eq_const %e#2, dense<0> : tensor<i32>
  return
}

// -----

// A matrix of rank 1 gets a whole basis.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %a = stablehlo.constant dense<[[3.0, 4.0], [6.0, 8.0], [6.0, 8.0]]> : tensor<3x2xf64>
  %d:5 = stablehlo.custom_call @lapack_dgesdd_ffi(%a) {mhlo.backend_config = {mode = 65 : ui8}}
      : (tensor<3x2xf64>) -> (tensor<3x2xf64>, tensor<2xf64>, tensor<3x3xf64>, tensor<2x2xf64>, tensor<i32>)
  check.expect_almost_eq_const %d#1, dense<[15.0, 0.0]> : tensor<2xf64>
  %s = stablehlo.constant dense<[[15.0, 0.0], [0.0, 0.0], [0.0, 0.0]]> : tensor<3x2xf64>
  %us = stablehlo.dot %d#2, %s : (tensor<3x3xf64>, tensor<3x2xf64>) -> tensor<3x2xf64>
  %again = stablehlo.dot %us, %d#3 : (tensor<3x2xf64>, tensor<2x2xf64>) -> tensor<3x2xf64>
  check.expect_almost_eq %again, %a : tensor<3x2xf64>
  %one = stablehlo.dot_general %d#2, %d#2, contracting_dims = [0] x [0] : (tensor<3x3xf64>, tensor<3x3xf64>) -> tensor<3x3xf64>
  check.expect_almost_eq_const %one, dense<[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]> : tensor<3x3xf64>
  return
}

// -----

// With symbolic sizes, JAX passes the shape of each result too.
// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2x3xf32=0,3,0,4,0,0 --input 1xi32=2 --expect 2xf32=4,3
// run: --input 3x2xf32=0,3,0,4,2,0 --input 1xi32=2 --expect 2xf32=5,2
func.func @main(%a: tensor<?x?xf32>, %shape: tensor<1xi32>) -> tensor<?xf32> {
  %d:5 = stablehlo.custom_call @lapack_sgesdd_ffi(%a, %shape)
      {indices_of_shape_operands = dense<1> : tensor<1xi64>, mhlo.backend_config = {mode = 83 : ui8}}
      : (tensor<?x?xf32>, tensor<1xi32>) -> (tensor<?x?xf32>, tensor<?xf32>, tensor<?x?xf32>, tensor<?x?xf32>, tensor<i32>)
  return %d#1 : tensor<?xf32>
}

// -----

// A tridiagonal system that needs a pivot. The first of `%below` and the last of `%above` are not read.
// not-upstream: `mlir-opt` lacks these dialects
// run: --input 3xf32=9,2,1 --input 3xf32=0,1,4 --input 3xf32=1,2,9 --input 3x1xf32=2,10,14 --expect 3x1xf32=1,2,3
!band = tensor<3xf32>
func.func @main(%below: !band, %middle: !band, %above: !band, %b: tensor<3x1xf32>) -> tensor<3x1xf32> {
  %r:5 = stablehlo.custom_call @lapack_sgtsv_ffi(%below, %middle, %above, %b)
      : (!band, !band, !band, tensor<3x1xf32>) -> (!band, !band, !band, tensor<3x1xf32>, tensor<i32>)
  return %r#3 : tensor<3x1xf32>
}

// -----

// Hints on sharding change nothing, and the high half of a product goes by its signedness.
// not-upstream: `mlir-opt` lacks these dialects
// run:
sdy.mesh @devices = <["rows"=2]>
func.func @main() {
  %x = stablehlo.constant dense<[-100, 100]> : tensor<2xi8>
  %placed = sdy.sharding_constraint %x <@devices, [{"rows"}]> : tensor<2xi8>
  %y = stablehlo.constant dense<100> : tensor<2xi8>
  %signed = chlo.mulhi %placed, %y : tensor<2xi8>, tensor<2xi8> -> tensor<2xi8>
  check.expect_eq_const %signed, dense<[-40, 39]> : tensor<2xi8>
  %u = stablehlo.constant dense<0xC000000000000000> : tensor<ui64>
  %unsigned = chlo.mulhi %u, %u : tensor<ui64>, tensor<ui64> -> tensor<ui64>
  check.expect_eq_const %unsigned, dense<0x9000000000000000> : tensor<ui64>
  return
}

// -----

// A few rounds over a large tensor become one pass.
// not-upstream: `mlir-opt` lacks these dialects
// run: --input 5000xui32=1 --expect 5000xui32=24
// lower: -e main --emit mlir --after import
// expect-not: scf.for
// expect-not: scf.while
func.func @main(%x: tensor<5000xui32>) -> tensor<5000xui32> {
  %first = stablehlo.constant dense<1> : tensor<i32>
  %r:2 = stablehlo.while(%i = %first, %y = %x) : tensor<i32>, tensor<5000xui32>
  cond {
    %end = stablehlo.constant dense<4> : tensor<i32>
    %c = stablehlo.compare LT, %i, %end : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %one = stablehlo.constant dense<1> : tensor<i32>
    %j = stablehlo.add %i, %one : tensor<i32>
    %factor = stablehlo.convert %j : (tensor<i32>) -> tensor<ui32>
    %all = stablehlo.broadcast %factor, sizes = [5000] : (tensor<ui32>) -> tensor<5000xui32>
    %z = stablehlo.multiply %y, %all : tensor<5000xui32>
    stablehlo.return %j, %z : tensor<i32>, tensor<5000xui32>
  }
  return %r#1 : tensor<5000xui32>
}

// -----

// A scatter of fewer elements than its operand has, which is not copied for it.
// not-upstream: `mlir-opt` lacks these dialects
// run: --input 4x2xi32=1 --input 3x1xi32=2,7,2 --input 3x2xi32=1,2,3,4,5,6 --expect 4x2xi32=1,1,1,1,7,9,1,1
func.func @main(%x: tensor<4x2xi32>, %at: tensor<3x1xi32>, %new: tensor<3x2xi32>) -> tensor<4x2xi32> {
  %r = "stablehlo.scatter"(%x, %at, %new) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
      inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) : (tensor<4x2xi32>, tensor<3x1xi32>, tensor<3x2xi32>) -> tensor<4x2xi32>
  return %r : tensor<4x2xi32>
}
