func.func @f0(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.matmul ins(%n, %m : tensor<4x3xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32> // error: needs dimension 0 of operand 1 to have size 3
  return
}
func.func @f1(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.matvec ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32> // error: needs operand 0 to have rank 2
  return
}
func.func @f2(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%a, %m : tensor<4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32> // error: cannot index operand 0
  return
}
func.func @f3(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.contract indexing_maps = [affine_map<(m, n, k) -> (m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>] ins(%a, %m : tensor<4xf32>, tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) -> tensor<4x4xf32> // error: needs loop 2 in its output or in both inputs
  return
}
func.func @f4(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.conv_1d ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32> // error: reaches index 6
  return
}
func.func @f5(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  linalg.copy ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) // error: one for each tensor in `outs`
  return
}
func.func @f6(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.transpose ins(%m : tensor<4x4xf32>) outs(%m : tensor<4x4xf32>) permutation = [1, 1] // error: has 1 twice in `permutation`
  return
}
func.func @f7(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.broadcast ins(%a : tensor<4xf32>) outs(%n : tensor<4x3xf32>) dimensions = [0] // error: without dimensions [0]
  return
}
func.func @f8(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.softmax dimension(1) ins(%a : tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32> // error: no dimension of
  return
}
func.func @f9(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.pack %a inner_dims_pos = [0] inner_tiles = [3] into %n : tensor<4xf32> -> tensor<4x3xf32> // error: needs a `padding_value`
  return
}
func.func @f10(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.index 0 : index // error: must stand directly in the body
  return
}

// -----

func.func @f0(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.add ins(%a, %i : tensor<4xf32>, i32) outs(%a : tensor<4xf32>) -> tensor<4xf32> // error: cannot compute `add` of `f32` and `i32`
  return
}
func.func @f1(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = linalg.exp ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32> // error: needs 1 input and one output
  return
}

// -----

// The custom form would lose this body.
func.func @f(%m: memref<4xi32>) {
  "linalg.add"(%m, %m, %m) <{operandSegmentSizes = array<i32: 2, 1>}> ({ // error: not supported: `linalg.add` with a body
  ^bb0(%a: i32, %b: i32, %out: i32):
    %difference = arith.subi %a, %b : i32
    linalg.yield %difference : i32
  }) : (memref<4xi32>, memref<4xi32>, memref<4xi32>) -> ()
  return
}
