/// For each 5x5 image, the chances that it shows horizontal, vertical or diagonal lines.
///
/// A convolution, a rectifier, pooling, a dense layer and a softmax, with the weights as constants.
func.func @classify(%images: tensor<?x5x5xf32>) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %count = tensor.dim %images, %c0 : tensor<?x5x5xf32>
  %pixels = tensor.expand_shape %images [[0], [1, 2], [3]] output_shape [%count, 1, 5, 5]
      : tensor<?x5x5xf32> into tensor<?x1x5x5xf32>

  // Each filter answers to a line in one direction.
  %filters = arith.constant dense<[
    [[[-1.0, -1.0, -1.0], [2.0, 2.0, 2.0], [-1.0, -1.0, -1.0]]],
    [[[-1.0, 2.0, -1.0], [-1.0, 2.0, -1.0], [-1.0, 2.0, -1.0]]],
    [[[2.0, -1.0, -1.0], [-1.0, 2.0, -1.0], [-1.0, -1.0, 2.0]]],
    [[[-1.0, -1.0, 2.0], [-1.0, 2.0, -1.0], [2.0, -1.0, -1.0]]]
  ]> : tensor<4x1x3x3xf32>
  %blank = tensor.splat %zero[%count] : tensor<?x4x3x3xf32>
  %answers = linalg.conv_2d_nchw_fchw ins(%pixels, %filters : tensor<?x1x5x5xf32>, tensor<4x1x3x3xf32>)
      outs(%blank : tensor<?x4x3x3xf32>) -> tensor<?x4x3x3xf32>
  %rectified = arith.maximumf %answers, %blank : tensor<?x4x3x3xf32>

  %none = tensor.splat %zero[%count] : tensor<?x4xf32>
  %features = linalg.reduce { arith.addf } ins(%rectified : tensor<?x4x3x3xf32>)
      outs(%none : tensor<?x4xf32>) dimensions = [2, 3]

  // Both diagonals count towards the third class.
  %weights = arith.constant dense<[
    [0.25, 0.0, 0.0], [0.0, 0.25, 0.0], [0.0, 0.0, 0.25], [0.0, 0.0, 0.25]
  ]> : tensor<4x3xf32>
  %bias = arith.constant dense<[0.0, 0.0, -0.5]> : tensor<3xf32>
  %empty = tensor.empty(%count) : tensor<?x3xf32>
  %start = linalg.broadcast ins(%bias : tensor<3xf32>) outs(%empty : tensor<?x3xf32>) dimensions = [0]
  %scores = linalg.matmul ins(%features, %weights : tensor<?x4xf32>, tensor<4x3xf32>)
      outs(%start : tensor<?x3xf32>) -> tensor<?x3xf32>

  %chances = linalg.softmax dimension(1) ins(%scores : tensor<?x3xf32>)
      outs(%empty : tensor<?x3xf32>) -> tensor<?x3xf32>
  return %chances : tensor<?x3xf32>
}
