func.func @constraints(%m: tensor<2x3xf32>, %v: tensor<3xf32>) {
  %0 = stablehlo.add %m, %v : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32> // error: needs each tensor to be
  %1 = stablehlo.transpose %m, dims = [1, 1] : (tensor<2x3xf32>) -> tensor<2x3xf32> // error: names the dimension 1 twice
  %2 = stablehlo.reshape %m : (tensor<2x3xf32>) -> tensor<5xf32> // error: differ in their number of elements
  %3 = stablehlo.broadcast_in_dim %v, dims = [0] : (tensor<3xf32>) -> tensor<2x3xf32> // error: cannot spread
  %4 = stablehlo.slice %v [1:4] : (tensor<3xf32>) -> tensor<3xf32> // error: has limits beyond
  %5 = stablehlo.dot_general %m, %v, contracting_dims = [0] x [0] : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<3xf32> // error: differ in size or number
  %6 = stablehlo.concatenate %m, %m, dim = 0 : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32> // error: needs its result to be `tensor<4x3xf32>`
  %7 = stablehlo.cholesky %m : tensor<2x3xf32> // error: needs square matrices
  %8 = stablehlo.fft %v, type = RFFT, length = [3] : (tensor<3xf32>) -> tensor<3xcomplex<f32>> // error: `tensor<2xcomplex<f32>>`
  return
}

// -----

func.func @refused(%v: tensor<3xf32>) {
  %0 = "stablehlo.all_gather"(%v) : (tensor<3xf32>) -> tensor<3xf32> // error: not supported: the op `stablehlo.all_gather`
  %1 = stablehlo.cross-replica-sum %v : tensor<3xf32> // error: not supported: the op `stablehlo.cross-replica-sum`
  %2 = tosa.abs %v : (tensor<3xf32>) -> tensor<3xf32> // error: convert the file with `mlir-opt --pass-pipeline=
  return
}

// -----

func.func @quantised(%v: tensor<3x!quant.uniform<i8:f32, 0.5>>) { // error: not supported: elements that are not numbers, as in `tensor<3x!quant.uniform
  return
}
