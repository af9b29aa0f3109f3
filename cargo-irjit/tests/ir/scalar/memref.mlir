// A DMA runs over the end of a row. With a stride, it takes chunks from the slower memory.
// run:
// prints: ( 0, 2, 3, 4, 5, 6 )
// prints: ( 1, 2, 5, 6, 9, 10 )
memref.global "private" constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %out = memref.alloc() : memref<6xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %table[%c0, %c2], %out[%c1], %c5, %tag[%c0] : memref<3x4xi32>, memref<6xi32, 1>, memref<1xi32>
  memref.dma_wait %tag[%c0], %c5 : memref<1xi32>
  %all = vector.load %out[%c0] : memref<6xi32, 1>, vector<6xi32>
  vector.print %all : vector<6xi32>
  memref.dma_start %table[%c0, %c1], %out[%c0], %c6, %tag[%c0], %c4, %c2 : memref<3x4xi32>, memref<6xi32, 1>, memref<1xi32>
  %chunks = vector.load %out[%c0] : memref<6xi32, 1>, vector<6xi32>
  vector.print %chunks : vector<6xi32>
  return
}

// -----

// Atomic updates give the old value.
// run:
// prints: 2
// prints: 4
// prints: 16
func.func @main() {
  %two = arith.constant 2 : i32
  %r = memref.alloca_scope -> i32 {
    %cell = memref.alloca() : memref<i32>
    %m = memref.distinct_objects %cell : memref<i32>
    memref.prefetch %m[], write, locality<3>, data : memref<i32>
    memref.store %two, %m[] : memref<i32>
    %first = memref.atomic_rmw addi %two, %m[] : (i32, memref<i32>) -> i32
    %second = memref.generic_atomic_rmw %m[] : memref<i32> {
    ^bb0(%old: i32):
      %new = arith.muli %old, %old : i32
      memref.atomic_yield %new : i32
    }
    vector.print %first : i32
    vector.print %second : i32
    %last = memref.load %m[] : memref<i32>
    memref.alloca_scope.return %last : i32
  }
  vector.print %r : i32
  return
}

// -----

// Views that change only the type, and what can be asked of them.
// run:
// prints: 7
// prints: 2
// prints: 0
memref.global "private" constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %far = memref.memory_space_cast %table : memref<3x4xi32> to memref<3x4xi32, 1>
  %turned = memref.transpose %far (i, j) -> (j, i) : memref<3x4xi32, 1> to memref<4x3xi32, strided<[1, 4]>, 1>
  %v = memref.load %turned[%c3, %c1] : memref<4x3xi32, strided<[1, 4]>, 1>
  vector.print %v : i32
  %rank = memref.rank %far : memref<3x4xi32, 1>
  vector.print %rank : index
  %address = memref.extract_aligned_pointer_as_index %table : memref<3x4xi32> -> index
  %misaligned = arith.andi %address, %c3 : index
  vector.print %misaligned : index
  return
}

// -----

// A DMA past the end.
// run: --input 4xi32=1 --input 5
func.func @f(%m: memref<?xi32>, %i: index) {
  %c0 = arith.constant 0 : index
  %out = memref.alloc() : memref<6xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  memref.dma_start %m[%c0], %out[%c0], %i, %tag[%c0] : memref<?xi32>, memref<6xi32, 1>, memref<1xi32> // fails: index 4 is out of bounds
  return
}

// -----

// An atomic update past the end.
// run: --input 4xi32=1 --input 4
func.func @f(%m: memref<?xi32>, %i: index) {
  %v = arith.constant 1 : i32
  %r = memref.atomic_rmw addi %v, %m[%i] : (i32, memref<?xi32>) -> i32 // fails: out of bounds
  return
}

// -----

// The same, with a region.
// run: --input 4xi32=1 --input 4
func.func @f(%m: memref<?xi32>, %i: index) {
  %r = memref.generic_atomic_rmw %m[%i] : memref<?xi32> { ^bb0(%v: i32): memref.atomic_yield %v : i32 } // fails: out of bounds
  return
}

// -----

// A negative size on the stack.
// run: --input -1
func.func @f(%n: index) {
  %m = memref.alloca(%n) : memref<?xf32> // fails: negative
  return
}

// -----

// Growing to a negative size.
// run: --input -1
func.func @f(%n: index) {
  %m = memref.alloc() : memref<2xf32>
  %r = memref.realloc %m(%n) : memref<2xf32> to memref<?xf32> // fails: negative
  return
}

// -----

func.func @f(%n: index) {
  %m = memref.alloc(%n) : memref<?x?xf32> // error: needs 2 sizes
  return
}

// -----

func.func @f(%m: memref<2x2xf32>, %i: index) {
  %v = memref.load %m[%i] : memref<2x2xf32> // error: needs 2 indices
  return
}

// -----

func.func @f(%m: memref<2xf32>) {
  %v = memref.cast %m : memref<2xf32> to memref<3xf32> // error: disagree
  return
}

// -----

func.func @f(%m: memref<8x8xf32>) {
  %v = memref.subview %m[1, 0] [2, 4] [1, 1] : memref<8x8xf32> to memref<2x4xf32> // error: gives `memref<2x4xf32, strided<[8, 1], offset: 8>>`
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  %v = memref.subview %m[0] [5] [2] : memref<8xf32> to memref<5xf32, strided<[2]>> // error: reaches index 8
  return
}

// -----

func.func @f(%m: memref<2x3xf32, strided<[4, 1]>>) {
  %v = memref.collapse_shape %m [[0, 1]] : memref<2x3xf32, strided<[4, 1]>> into memref<6xf32> // error: have gaps
  return
}

// -----

func.func @f(%m: memref<6xf32>) {
  %v = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<6xf32> into memref<2x2xf32> // error: to be the product
  return
}

// -----

func.func @f(%m: memref<8xf32>) {
  %v = memref.reinterpret_cast %m to offset: [1], sizes: [4], strides: [1] : memref<8xf32> to memref<4xf32> // error: has offsets that
  return
}

// -----

func.func @f(%m: memref<8xi8>, %i: index) {
  %v = memref.view %m[%i][] : memref<8xi8> to memref<8xi1> // error: not supported
  return
}

// -----

func.func @f(%m: memref<i32>, %v: i32) {
  %r = memref.atomic_rmw addf %v, %m[] : (i32, memref<i32>) -> i32 // error: cannot update `i32`
  return
}

// -----

func.func @f() {
  %m = memref.get_global @missing : memref<f32> // error: is not defined
  return
}
