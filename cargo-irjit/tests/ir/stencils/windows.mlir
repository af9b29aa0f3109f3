// An average is one pass: each element is stored once, and never loaded.
// run: --input 1x3x5x2xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8 --input 1x1x2x2xi32=0 --expect 1x1x2x2xi32=2,4,6,2
// lower: -e average --emit mlir --after unroll
// expect-not: iter_args
// expect-not: memref.alloc(%
func.func @average(%in: memref<1x?x?x?xi32>, %out: memref<1x?x?x?xi32>) {
  %zero = arith.constant 0 : i32
  %nine = arith.constant 9 : i32
  %window = memref.alloca() : memref<3x3xi32>
  linalg.fill ins(%zero : i32) outs(%out : memref<1x?x?x?xi32>)
  linalg.pooling_nhwc_sum {dilations = dense<1> : tensor<2xi64>, strides = dense<2> : tensor<2xi64>}
      ins(%in, %window : memref<1x?x?x?xi32>, memref<3x3xi32>) outs(%out : memref<1x?x?x?xi32>)
  linalg.generic {indexing_maps = [affine_map<(n, y, x, c) -> (n, y, x, c)>],
                  iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%out : memref<1x?x?x?xi32>) {
  ^bb0(%sum: i32):
    %mean = arith.divsi %sum, %nine : i32
    linalg.yield %mean : i32
  }
  return
}

// -----

// A filter along the rows of an image is vectorised along them, and is no contraction.
// run: --input 2x21xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4 --input 3xi32=1,-2,3 --input 2x19xi32=0 --expect 2x19xi32=-8,28,8,-8,20,-8,28,8,-8,20,-8,28,8,-8,20,-8,28,8,-8,28,8,-8,20,-8,28,8,-8,20,-8,28,8,-8,20,-8,28,8,-8,20
// explain:
// expect: vectorised
// expect-not: register tile
func.func @filter(%in: tensor<?x?xi32>, %taps: tensor<?xi32>, %out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %h = memref.dim %out, %c0 : memref<?x?xi32>
  %w = memref.dim %out, %c1 : memref<?x?xi32>
  %zeros = tensor.splat %zero[%h, %w] : tensor<?x?xi32>
  %sums = linalg.generic {indexing_maps = [affine_map<(y, x, t) -> (y, x + t)>, affine_map<(y, x, t) -> (t)>,
                                           affine_map<(y, x, t) -> (y, x)>],
                          iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%in, %taps : tensor<?x?xi32>, tensor<?xi32>) outs(%zeros : tensor<?x?xi32>) {
  ^bb0(%value: i32, %weight: i32, %sum: i32):
    %term = arith.muli %value, %weight : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  } -> tensor<?x?xi32>
  bufferization.materialize_in_destination %sums in writable %out : (tensor<?x?xi32>, memref<?x?xi32>) -> ()
  return
}
