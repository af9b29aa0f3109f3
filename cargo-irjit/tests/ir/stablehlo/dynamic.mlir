// not-upstream: `mlir-opt` lacks these dialects
// run: --input 3xi32=1,2,3 --expect 6xi32=1,4,9,7,7,7
func.func @main(%arg0: tensor<?xi32> loc("x")) -> tensor<?xi32> {
  %n = stablehlo.get_dimension_size %arg0, dim = 0 : (tensor<?xi32>) -> tensor<i32>
  %shape = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
  %zero = stablehlo.constant dense<0> : tensor<1xi32>
  %one = stablehlo.constant dense<1> : tensor<1xi32>
  %seven = stablehlo.constant dense<7> : tensor<i32>
  %count = stablehlo.dynamic_iota %shape, dim = 0 : (tensor<1xi32>) -> tensor<?xi32>
  %ones = stablehlo.dynamic_broadcast_in_dim %one, %shape, dims = [0] : (tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
  %next = stablehlo.add %count, %ones : tensor<?xi32>
  %squares = stablehlo.multiply %arg0, %next : tensor<?xi32>
  %padded = stablehlo.dynamic_pad %squares, %seven, %zero, %shape, %zero
      : (tensor<?xi32>, tensor<i32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xi32>
  return %padded : tensor<?xi32>
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=0 --input 1xi32=3
func.func @main(%x: tensor<?xf32>, %n: tensor<1xi32>) -> tensor<?xf32> {
  %r = stablehlo.dynamic_reshape %x, %n : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32> // fails: elements
  return %r : tensor<?xf32>
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=0 --input 1xi32=3
func.func @main(%x: tensor<?xf32>, %n: tensor<1xi32>) -> tensor<?xf32> {
  %r = stablehlo.dynamic_broadcast_in_dim %x, %n, dims = [0] : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32> // fails: a size of 2 cannot be spread over 3
  return %r : tensor<?xf32>
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 1xi32=-1
func.func @main(%n: tensor<1xi32>) -> tensor<?xf32> {
  %r = stablehlo.dynamic_iota %n, dim = 0 : (tensor<1xi32>) -> tensor<?xf32> // fails: the size -1 is negative
  return %r : tensor<?xf32>
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=0 --input 1xi32=-1 --input f32=0
func.func @main(%x: tensor<?xf32>, %n: tensor<1xi32>, %v: tensor<f32>) -> tensor<?xf32> {
  %r = stablehlo.dynamic_pad %x, %v, %n, %n, %n : (tensor<?xf32>, tensor<f32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32> // fails: must be positive
  return %r : tensor<?xf32>
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=0 --input 1xi32=0
func.func @main(%x: tensor<?xf32>, %n: tensor<1xi32>) -> tensor<?xf32> {
  %r = stablehlo.real_dynamic_slice %x, %n, %n, %n : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32> // fails: a stride is 0
  return %r : tensor<?xf32>
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=0 --input 1xi32=3
func.func @main(%x: tensor<?xf32>, %n: tensor<1xi32>) -> tensor<?xf32> {
  %r = "stablehlo.dynamic_gather"(%x, %n, %n) {dimension_numbers = #stablehlo.gather<offset_dims = [0], start_index_map = [0]>} : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32> // fails: a slice of size 3 does not fit in 2
  return %r : tensor<?xf32>
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 0x2147483648xi8=0
func.func @main(%x: tensor<0x?xi8>) -> tensor<i32> {
  %r = stablehlo.get_dimension_size %x, dim = 1 : (tensor<0x?xi8>) -> tensor<i32> // fails: does not fit an `i32`
  return %r : tensor<i32>
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input i1=0 --input i32=5
func.func @main(%c: tensor<i1>, %n: tensor<i32>) {
  stablehlo.custom_call @shape_assertion(%c, %n) {error_message = "{b} = {0} is odd"} : (tensor<i1>, tensor<i32>) -> () // fails: {b} = 5 is odd
  return
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=1,2 --input 2xf32=1,3
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>) {
  check.expect_eq %x, %y : tensor<2xf32> // fails: element 1 differs
  return
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=1,2 --input 2xf32=1.00005,2.0002
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>) {
  check.expect_almost_eq %x, %y : tensor<2xf32> // fails: element 1 is not within 0.0001
  return
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=1,1 --input 2xf32=1.0000002,1.0000004
func.func @main(%x: tensor<2xf32>, %y: tensor<2xf32>) {
  check.expect_close %x, %y, max_ulp_difference = 2 : tensor<2xf32>, tensor<2xf32> // fails: element 1 is not 0 to 2 ULP
  return
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xui8=1,2
func.func @main(%x: tensor<2xui8>) {
  check.expect_eq_const %x, dense<1> : tensor<2xui8> // fails: element 1 differs
  return
}

// -----

// not-upstream: `mlir-opt` lacks these dialects
// run: --input 2xf32=1,2
func.func @main(%x: tensor<2xf32>) {
  check.expect_almost_eq_const %x, dense<1.4> : tensor<2xf32> {tolerance = 0.5 : f64} // fails: element 1 is not within 0.5
  return
}
