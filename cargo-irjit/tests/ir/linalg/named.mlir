// A matmul may transpose its inputs, and widen them with zeros.
// run: --input=2x1xi8=-1,2 --input=2x2xi8=1,2,3,4 --input=1x2xi32=10 --expect=1x2xi32=271,528
func.func @f(%a: tensor<?x?xi8>, %b: tensor<?x?xi8>, %c: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = linalg.matmul
      indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      {cast = #linalg.type_fn<cast_unsigned>}
      ins(%a, %b : tensor<?x?xi8>, tensor<?x?xi8>) outs(%c : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// A quantised op takes the zero points off first.
// run: --input=1x2xi8=3,4 --input=2x1xi8=5,7 --input=1 --input=2 --input=1x1xi32=0 --expect=1x1xi32=21
func.func @f(%a: tensor<1x2xi8>, %b: tensor<2x1xi8>, %za: i32, %zb: i32, %c: tensor<1x1xi32>) -> tensor<1x1xi32> {
  %r = linalg.quantized_matmul ins(%a, %b, %za, %zb : tensor<1x2xi8>, tensor<2x1xi8>, i32, i32)
      outs(%c : tensor<1x1xi32>) -> tensor<1x1xi32>
  return %r : tensor<1x1xi32>
}

// -----

// Pooling takes only the size of its window.
// run: --input=1x4x1xi32=1,-1,7,2 --input=1x2x1xi32=0 --expect=1x2x1xi32=-1,7
func.func @f(%x: tensor<1x4x1xi32>, %out: tensor<1x2x1xi32>) -> tensor<1x2x1xi32> {
  %window = tensor.empty() : tensor<2xi32>
  %r = linalg.pooling_nwc_max_unsigned {strides = dense<2> : vector<1xi64>}
      ins(%x, %window : tensor<1x4x1xi32>, tensor<2xi32>) outs(%out : tensor<1x2x1xi32>) -> tensor<1x2x1xi32>
  return %r : tensor<1x2x1xi32>
}

// -----

// Elementwise ops broadcast by their maps, and take scalars.
// run: --input=2x2xi32=1,2,3,4 --input=2xi32=10,20 --input=3 --expect=2x2xi32=33,66,39,72
#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
func.func @f(%x: tensor<?x?xi32>, %y: tensor<?xi32>, %s: i32) -> tensor<?x?xi32> {
  %sum = linalg.elementwise kind = #linalg.elementwise_kind<add> indexing_maps = [#all, #column, #all]
      ins(%x, %y : tensor<?x?xi32>, tensor<?xi32>) outs(%x : tensor<?x?xi32>) -> tensor<?x?xi32>
  %r = linalg.mul ins(%sum, %s : tensor<?x?xi32>, i32) outs(%x : tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// The short form of a reduction puts the accumulator first.
// run: --input=2x3xi32=1,2,3,4,5,6 --input=2xi32=100 --expect=2xi32=94,85
func.func @f(%x: tensor<?x?xi32>, %init: tensor<?xi32>) -> tensor<?xi32> {
  %r = linalg.reduce { arith.subi } ins(%x : tensor<?x?xi32>) outs(%init : tensor<?xi32>) dimensions = [1]
  return %r : tensor<?xi32>
}

// -----

// Broadcast, transpose and map.
// run: --input=2xi32=1,2 --expect=3x1x2xi32=1,4,1,4,1,4
func.func @f(%x: tensor<2xi32>) -> tensor<3x1x2xi32> {
  %e0 = tensor.empty() : tensor<2x3x1xi32>
  %e1 = tensor.empty() : tensor<3x1x2xi32>
  %wide = linalg.broadcast ins(%x : tensor<2xi32>) outs(%e0 : tensor<2x3x1xi32>) dimensions = [1, 2]
  %turned = linalg.transpose ins(%wide : tensor<2x3x1xi32>) outs(%e1 : tensor<3x1x2xi32>) permutation = [1, 2, 0]
  %r = linalg.map { arith.muli } ins(%turned, %turned : tensor<3x1x2xi32>, tensor<3x1x2xi32>) outs(%e1 : tensor<3x1x2xi32>)
  return %r : tensor<3x1x2xi32>
}

// -----

// Softmax along the first dimension, with inputs that would overflow `exp`.
// run: --input=2x2xf32=1000,0,1000,-1000 --input=2x2xf32=0 --expect=2x2xf32=0.5,1,0.5,0
func.func @f(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  linalg.softmax dimension(0) ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

// Random numbers follow from the seed and the indices.
// run: --input=0 --input=4294967296 --input=0 --input=1x2xf64=0 --expect=1x2xf64=1406932605,2510447850
func.func @f(%min: f64, %max: f64, %seed: i32, %out: memref<?x?xf64>) {
  linalg.fill_rng_2d ins(%min, %max, %seed : f64, f64, i32) outs(%out : memref<?x?xf64>)
  return
}
