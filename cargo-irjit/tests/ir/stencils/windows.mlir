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

// -----

// A window that is written as a loop's bounds. One of no length, or less, reads nothing.
// run: --input 7xi32=1,2,3,4,5,6,7 --input 5xi32=9 --input 3 --expect 5xi32=6,9,12,15,18
// run: --input 7xi32=1,2,3,4,5,6,7 --input 5xi32=9 --input=-1 --expect 5xi32=0
// run: --input 7xi32=1,2,3,4,5,6,7 --input 1xi32=9 --input 7 --expect 1xi32=28
// lower: --emit mlir --after shift-windows
// expect: to %length step %c1 iter_args
func.func @sliding(%in: memref<?xi32>, %out: memref<?xi32>, %length: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %out, %c0 : memref<?xi32>
  scf.for %x = %c0 to %n step %c1 {
    %end = arith.addi %x, %length : index
    %total = scf.for %j = %x to %end step %c1 iter_args(%sum = %zero) -> i32 {
      %value = memref.load %in[%j] : memref<?xi32>
      %next = arith.addi %sum, %value : i32
      scf.yield %next : i32
    }
    memref.store %total, %out[%x] : memref<?xi32>
  }
  return
}

// -----

// The borders cut a window off. It may be wider than the array.
// run: --input 12xi32=1,2,3,4,5,6,7,8,9,10,11,12 --input 12xi32=0 --input 1 --expect 12xi32=3,6,9,12,15,18,21,24,27,30,33,23
// run: --input 3xi32=1,2,3 --input 3xi32=0 --input 5 --expect 3xi32=6
// run: --input 3xi32=1,2,3 --input 3xi32=9 --input=-1 --expect 3xi32=0
// explain:
// expect: its borders are split from its interior
func.func @cut_off(%in: memref<?xi32>, %out: memref<?xi32>, %radius: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %in, %c0 : memref<?xi32>
  scf.for %x = %c0 to %n step %c1 {
    %first = arith.subi %x, %radius : index
    %last = arith.addi %x, %radius : index
    %end = arith.addi %last, %c1 : index
    %lower = arith.maxsi %first, %c0 : index
    %upper = arith.minsi %end, %n : index
    %total = scf.for %j = %lower to %upper step %c1 iter_args(%sum = %zero) -> i32 {
      %value = memref.load %in[%j] : memref<?xi32>
      %next = arith.addi %sum, %value : i32
      scf.yield %next : i32
    }
    memref.store %total, %out[%x] : memref<?xi32>
  }
  return
}

// -----

// A causal filter, whose first outputs have fewer taps.
// run: --input 12xi32=1,2,3,4,5,6,7,8,9,10,11,12 --input 3xi32=1,10,100 --input 12xi32=0 --expect 12xi32=1,12,123,234,345,456,567,678,789,900,1011,1122
// run: --input 2xi32=1,2 --input 3xi32=1,10,100 --input 2xi32=0 --expect 2xi32=1,12
// explain:
// expect: its borders are split from its interior
func.func @causal(%in: memref<?xi32>, %taps: memref<?xi32>, %out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %out, %c0 : memref<?xi32>
  %length = memref.dim %taps, %c0 : memref<?xi32>
  scf.for %x = %c0 to %n step %c1 {
    %seen = arith.addi %x, %c1 : index
    %upper = arith.minsi %seen, %length : index
    %total = scf.for %k = %c0 to %upper step %c1 iter_args(%sum = %zero) -> i32 {
      %earlier = arith.subi %x, %k : index
      %value = memref.load %in[%earlier] : memref<?xi32>
      %weight = memref.load %taps[%k] : memref<?xi32>
      %term = arith.muli %value, %weight : i32
      %next = arith.addi %sum, %term : i32
      scf.yield %next : i32
    }
    memref.store %total, %out[%x] : memref<?xi32>
  }
  return
}
