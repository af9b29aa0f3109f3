/// `x` times the transposed weight, plus the bias.
func.func @linear_layer(
    %w: tensor<3x2xf32> {irjit.weight = "layer.0.weight"},
    %x: tensor<1x2xf32>,
    %bias: tensor<3xf32> {irjit.weight}) -> tensor<1x3xf32> {
  %room = tensor.empty() : tensor<2x3xf32>
  %t = linalg.transpose ins(%w : tensor<3x2xf32>) outs(%room : tensor<2x3xf32>) permutation = [1, 0]
  %start = tensor.expand_shape %bias [[0, 1]] output_shape [1, 3] : tensor<3xf32> into tensor<1x3xf32>
  %y = linalg.matmul ins(%x, %t : tensor<1x2xf32>, tensor<2x3xf32>) outs(%start : tensor<1x3xf32>) -> tensor<1x3xf32>
  return %y : tensor<1x3xf32>
}

func.func @bump(%bias: tensor<3xf32> {irjit.weight}, %first: f32, %tied: tensor<3xf32> {irjit.weight = "bias"})
    -> (tensor<3xf32>, tensor<3xf32>) {
  %c0 = arith.constant 0 : index
  %changed = tensor.insert %first into %bias[%c0] : tensor<3xf32>
  %doubled = arith.addf %bias, %tied : tensor<3xf32>
  return %changed, %doubled : tensor<3xf32>, tensor<3xf32>
}

func.func @sum_up_to(%table: memref<?xi8> {irjit.weight}, %last: index {irjit.specialize}) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %own = memref.load %table[%last] : memref<?xi8>
  %is_first = arith.cmpi eq, %last, %c0 : index
  %sum = scf.if %is_first -> i8 {
    scf.yield %own : i8
  } else {
    %before = arith.subi %last, %c1 : index
    %rest = func.call @sum_up_to(%table, %before) : (memref<?xi8>, index) -> i8
    %all = arith.addi %own, %rest : i8
    scf.yield %all : i8
  }
  return %sum : i8
}
