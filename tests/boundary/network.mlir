/// Two dense layers, with a temporary between them.
func.func @network(%x: tensor<?x16xf32>, %first: tensor<16x256xf32> {irjit.weight},
                   %second: tensor<256x4xf32> {irjit.weight}) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x16xf32>
  %wide = tensor.splat %zero[%rows] : tensor<?x256xf32>
  %narrow = tensor.splat %zero[%rows] : tensor<?x4xf32>
  %sums = linalg.matmul ins(%x, %first : tensor<?x16xf32>, tensor<16x256xf32>)
                        outs(%wide : tensor<?x256xf32>) -> tensor<?x256xf32>
  %hidden = math.tanh %sums : tensor<?x256xf32>
  %y = linalg.matmul ins(%hidden, %second : tensor<?x256xf32>, tensor<256x4xf32>)
                     outs(%narrow : tensor<?x4xf32>) -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}
