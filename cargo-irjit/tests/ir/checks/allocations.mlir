// Sizes.
// run: --input=0
// prints: 0
func.func @f(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.alloc(%n) : memref<?xi32>
  %size = memref.dim %v, %c0 : memref<?xi32>
  return %size : index
}

// -----

// run: --input=-1
func.func @f(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.alloc(%n) : memref<?xi32> // fails: negative size -1
  %size = memref.dim %v, %c0 : memref<?xi32>
  return %size : index
}

// -----

// A layout decides how much is allocated.
// run: --input=5 --input=1000
// prints: 7
// run: --input=4 --input=-2
// prints: 7
func.func @f(%offset: index, %stride: index) -> i32 {
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %m = memref.alloc()[%offset, %stride] : memref<3xi32, strided<[?], offset: ?>>
  memref.store %seven, %m[%c2] : memref<3xi32, strided<[?], offset: ?>>
  %v = memref.load %m[%c2] : memref<3xi32, strided<[?], offset: ?>>
  return %v : i32
}

// -----

// run: --input=3 --input=-2
// run: --input=0 --input=9223372036854775807
func.func @f(%offset: index, %stride: index) -> i32 {
  %c2 = arith.constant 2 : index
  %seven = arith.constant 7 : i32
  %m = memref.alloc()[%offset, %stride] : memref<3xi32, strided<[?], offset: ?>> // fails: the layout reaches
  memref.store %seven, %m[%c2] : memref<3xi32, strided<[?], offset: ?>>
  %v = memref.load %m[%c2] : memref<3xi32, strided<[?], offset: ?>>
  return %v : i32
}

// -----

// A reallocation keeps what fits, and zeroes the rest.
// run: --input=4xi32=10,11,12,13 --input=6 --input=3
// prints: 13
// run: --input=4xi32=10,11,12,13 --input=6 --input=5
// prints: 0
// run: --input=4xi32=10,11,12,13 --input=2 --input=1
// prints: 11
func.func @f(%m: memref<?xi32>, %n: index, %i: index) -> i32 {
  %new = memref.realloc %m(%n) : memref<?xi32> to memref<?xi32>
  %v = memref.load %new[%i] : memref<?xi32>
  return %v : i32
}
