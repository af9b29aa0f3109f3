// run: --input -1 --input 1
// run: --input 3 --input -2
func.func @main(%low: index, %high: index) -> tensor<?xi32> {
  %zero = arith.constant 0 : i32
  %x = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %padded = tensor.pad %x low[%low] high[%high] { // fails: padding -
  ^bb0(%i: index):
    tensor.yield %zero : i32
  } : tensor<3xi32> to tensor<?xi32>
  return %padded : tensor<?xi32>
}

// -----
// run: --input -3
func.func @main(%count: index) {
  %c0 = arith.constant 0 : index
  %from = memref.alloc() : memref<4xi32>
  %to = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %from[%c0], %to[%c0], %count, %tag[%c0] : memref<4xi32>, memref<4xi32, 1>, memref<1xi32> // fails: the count of elements -3 is negative
  return
}

// -----
// run: --input -2
func.func @main(%length: index) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %from = memref.alloc() : memref<4xi32>
  %to = memref.alloc() : memref<4xi32, 1>
  %tag = memref.alloc() : memref<1xi32>
  memref.dma_start %from[%c0], %to[%c0], %c2, %tag[%c0], %c2, %length : memref<4xi32>, memref<4xi32, 1>, memref<1xi32> // fails: per stride -2 is not positive
  return
}
