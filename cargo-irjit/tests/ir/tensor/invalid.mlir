func.func @f0(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = tensor.empty() : tensor<?xf32> // error: needs 1 size
  return
}
func.func @f1(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = tensor.from_elements %i : tensor<2xi32> // error: cannot make
  return
}
func.func @f2(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = tensor.extract %a[] : tensor<4xf32> // error: needs one index
  return
}
func.func @f3(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = tensor.extract_slice %a[2] [2] [2] : tensor<4xf32> to tensor<2xf32> // error: reaches index 4
  return
}
func.func @f4(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = tensor.insert_slice %a into %m[0, 0] [2, 2] [1, 1] : tensor<4xf32> into tensor<4x4xf32> // error: has a slice of type
  return
}
func.func @f5(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = tensor.concat dim(0) %m, %n : (tensor<4x4xf32>, tensor<4x3xf32>) -> tensor<8x4xf32> // error: needs one size in dimension 1
  return
}
func.func @f6(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = tensor.cast %m : tensor<4x4xf32> to tensor<4x3xf32> // error: cannot turn
  return
}
func.func @f7(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = tensor.collapse_shape %n [[0, 1]] : tensor<4x3xf32> into tensor<4xf32> // error: to be the product
  return
}
func.func @f8(%a: tensor<4xf32>, %m: tensor<4x4xf32>, %n: tensor<4x3xf32>, %i: i32) {
  %r = bufferization.materialize_in_destination %m in %n : (tensor<4x4xf32>, tensor<4x3xf32>) -> tensor<4x3xf32> // error: the same shape
  return
}
