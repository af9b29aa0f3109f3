// A slice may be empty at the end, and may run backwards.
// run: --input=4xi32=10,11,12,13 --input=4 --input=0 --input=1
// prints: 0
// run: --input=4xi32=10,11,12,13 --input=3 --input=4 --input=-1
// prints: 4
// run: --input=4xi32=10,11,12,13 --input=1 --input=2 --input=2
// prints: 2
// run: --input=4xi32=10,11,12,13 --input=2 --input=9 --input=0
// prints: 9
func.func @f(%m: memref<?xi32>, %at: index, %n: index, %step: index) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.subview %m[%at] [%n] [%step] : memref<?xi32> to memref<?xi32, strided<[?], offset: ?>>
  %size = memref.dim %v, %c0 : memref<?xi32, strided<[?], offset: ?>>
  return %size : index
}

// -----

// run: --input=4xi32=10,11,12,13 --input=5 --input=0 --input=1
// run: --input=4xi32=10,11,12,13 --input=2 --input=4 --input=-1
// run: --input=4xi32=10,11,12,13 --input=0 --input=3 --input=2
// run: --input=4xi32=10,11,12,13 --input=0 --input=-1 --input=1
// run: --input=4xi32=10,11,12,13 --input=0 --input=5 --input=4611686018427387904
func.func @f(%m: memref<?xi32>, %at: index, %n: index, %step: index) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.subview %m[%at] [%n] [%step] : memref<?xi32> to memref<?xi32, strided<[?], offset: ?>> // fails: is out of bounds for dimension 0 of size 4
  %size = memref.dim %v, %c0 : memref<?xi32, strided<[?], offset: ?>>
  return %size : index
}

// -----

// A reinterpretation may leave its source, but not the memory behind it.
// run: --input=4xi32=10,11,12,13 --input=0 --input=4 --input=1
// prints: 4
// run: --input=4xi32=10,11,12,13 --input=3 --input=2 --input=-3
// prints: 2
// run: --input=4xi32=10,11,12,13 --input=100 --input=0 --input=1
// prints: 0
func.func @f(%m: memref<4xi32>, %at: index, %n: index, %step: index) -> index {
  %c0 = arith.constant 0 : index
  %part = memref.subview %m[2] [1] [1] : memref<4xi32> to memref<1xi32, strided<[1], offset: 2>>
  %v = memref.reinterpret_cast %part to offset: [%at], sizes: [%n], strides: [%step] : memref<1xi32, strided<[1], offset: 2>> to memref<?xi32, strided<[?], offset: ?>>
  %size = memref.dim %v, %c0 : memref<?xi32, strided<[?], offset: ?>>
  return %size : index
}

// -----

// run: --input=4xi32=10,11,12,13 --input=1 --input=4 --input=1
// run: --input=4xi32=10,11,12,13 --input=-1 --input=1 --input=1
// run: --input=4xi32=10,11,12,13 --input=0 --input=5 --input=4611686018427387904
func.func @f(%m: memref<4xi32>, %at: index, %n: index, %step: index) -> index {
  %c0 = arith.constant 0 : index
  %part = memref.subview %m[2] [1] [1] : memref<4xi32> to memref<1xi32, strided<[1], offset: 2>>
  %v = memref.reinterpret_cast %part to offset: [%at], sizes: [%n], strides: [%step] : memref<1xi32, strided<[1], offset: 2>> to memref<?xi32, strided<[?], offset: ?>> // fails: not lent or allocated
  %size = memref.dim %v, %c0 : memref<?xi32, strided<[?], offset: ?>>
  return %size : index
}

// -----

// Bytes as wider elements.
// run: --input=4 --input=3
// prints: 3
// run: --input=16 --input=0
// prints: 0
func.func @f(%at: index, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : memref<16xi8>
  %v = memref.view %bytes[%at][%n] : memref<16xi8> to memref<?xi32>
  %size = memref.dim %v, %c0 : memref<?xi32>
  return %size : index
}

// -----

// run: --input=4 --input=4
// run: --input=-4 --input=1
// run: --input=0 --input=4611686018427387904
func.func @f(%at: index, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : memref<16xi8>
  %v = memref.view %bytes[%at][%n] : memref<16xi8> to memref<?xi32> // fails: is out of bounds for 16 bytes
  %size = memref.dim %v, %c0 : memref<?xi32>
  return %size : index
}

// -----

// Such a view is aligned.
// run: --input=8
// prints: 1
func.func @f(%at: index) -> index {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : memref<16xi8>
  %v = memref.view %bytes[%at][] : memref<16xi8> to memref<1xi32>
  %size = memref.dim %v, %c0 : memref<1xi32>
  return %size : index
}

// -----

// run: --input=6
func.func @f(%at: index) -> index {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : memref<16xi8>
  %v = memref.view %bytes[%at][] : memref<16xi8> to memref<1xi32> // fails: not aligned to 4 bytes
  %size = memref.dim %v, %c0 : memref<1xi32>
  return %size : index
}

// -----

// New sizes multiply to the old one without wrapping.
// run: --input=4xi32=10,11,12,13 --input=2 --input=2
// prints: 2
func.func @f(%m: memref<?xi32>, %a: index, %b: index) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xi32> into memref<?x?xi32>
  %size = memref.dim %v, %c0 : memref<?x?xi32>
  return %size : index
}

// -----

// run: --input=4xi32=10,11,12,13 --input=2 --input=3
// run: --input=4xi32=10,11,12,13 --input=4611686018427387905 --input=4
func.func @f(%m: memref<?xi32>, %a: index, %b: index) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xi32> into memref<?x?xi32> // fails: but dimension 0 has size 4
  %size = memref.dim %v, %c0 : memref<?x?xi32>
  return %size : index
}

// -----

// Only rows that touch can be collapsed.
// run: --input=2x3xi32=1,2,3,4,5,6 --input=2 --input=3
// prints: 6
// run: --input=2x3xi32=1,2,3,4,5,6 --input=1 --input=2
// prints: 2
// run: --input=2x3xi32=1,2,3,4,5,6 --input=2 --input=1
// prints: 2
func.func @f(%m: memref<?x?xi32>, %rows: index, %columns: index) -> index {
  %c0 = arith.constant 0 : index
  %part = memref.subview %m[0, 0] [%rows, %columns] [1, 1] : memref<?x?xi32> to memref<?x?xi32, strided<[?, 1]>>
  %v = memref.collapse_shape %part [[0, 1]] : memref<?x?xi32, strided<[?, 1]>> into memref<?xi32, strided<[?]>>
  %size = memref.dim %v, %c0 : memref<?xi32, strided<[?]>>
  return %size : index
}

// -----

// run: --input=2x3xi32=1,2,3,4,5,6 --input=2 --input=2
func.func @f(%m: memref<?x?xi32>, %rows: index, %columns: index) -> index {
  %c0 = arith.constant 0 : index
  %part = memref.subview %m[0, 0] [%rows, %columns] [1, 1] : memref<?x?xi32> to memref<?x?xi32, strided<[?, 1]>>
  %v = memref.collapse_shape %part [[0, 1]] : memref<?x?xi32, strided<[?, 1]>> into memref<?xi32, strided<[?]>> // fails: to be collapsed
  %size = memref.dim %v, %c0 : memref<?xi32, strided<[?]>>
  return %size : index
}

// -----

// A reshape keeps the number of elements.
// run: --input=2x3xi32=1,2,3,4,5,6 --input=2xi32=6,1
// prints: 6
func.func @f(%m: memref<?x?xi32>, %shape: memref<2xi32>) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.reshape %m(%shape) : (memref<?x?xi32>, memref<2xi32>) -> memref<?x?xi32>
  %size = memref.dim %v, %c0 : memref<?x?xi32>
  return %size : index
}

// -----

// run: --input=2x3xi32=1,2,3,4,5,6 --input=2xi32=4,2
// run: --input=2x3xi32=1,2,3,4,5,6 --input=2xi32=2,2
func.func @f(%m: memref<?x?xi32>, %shape: memref<2xi32>) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.reshape %m(%shape) : (memref<?x?xi32>, memref<2xi32>) -> memref<?x?xi32> // fails: but the source has 6
  %size = memref.dim %v, %c0 : memref<?x?xi32>
  return %size : index
}

// -----

// A cast to a static size.
// run: --input=4xi32=10,11,12,13
// prints: 4
func.func @f(%m: memref<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.cast %m : memref<?xi32> to memref<4xi32>
  %size = memref.dim %v, %c0 : memref<4xi32>
  return %size : index
}

// -----

// run: --input=3xi32=0
func.func @f(%m: memref<?xi32>) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.cast %m : memref<?xi32> to memref<4xi32> // fails: has size 3, but the type says 4
  %size = memref.dim %v, %c0 : memref<4xi32>
  return %size : index
}

// -----

// A cast to a rank.
// run: --input=4xi32=10,11,12,13
// prints: 4
func.func @f(%m: memref<*xi32>) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.cast %m : memref<*xi32> to memref<?xi32>
  %size = memref.dim %v, %c0 : memref<?xi32>
  return %size : index
}

// -----

// run: --input=2x3xi32=1,2,3,4,5,6
func.func @f(%m: memref<*xi32>) -> index {
  %c0 = arith.constant 0 : index
  %v = memref.cast %m : memref<*xi32> to memref<?xi32> // fails: the rank is 2, but the type says 1
  %size = memref.dim %v, %c0 : memref<?xi32>
  return %size : index
}

// -----

// A promise of alignment.
// run: --input=8
// prints: 2
func.func @f(%at: index) -> index {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() {alignment = 64} : memref<16xi32>
  %part = memref.subview %m[%at] [2] [1] : memref<16xi32> to memref<2xi32, strided<[1], offset: ?>>
  %v = memref.assume_alignment %part, 32 : memref<2xi32, strided<[1], offset: ?>>
  %size = memref.dim %v, %c0 : memref<2xi32, strided<[1], offset: ?>>
  return %size : index
}

// -----

// run: --input=4
func.func @f(%at: index) -> index {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() {alignment = 64} : memref<16xi32>
  %part = memref.subview %m[%at] [2] [1] : memref<16xi32> to memref<2xi32, strided<[1], offset: ?>>
  %v = memref.assume_alignment %part, 32 : memref<2xi32, strided<[1], offset: ?>> // fails: not aligned to 32 bytes
  %size = memref.dim %v, %c0 : memref<2xi32, strided<[1], offset: ?>>
  return %size : index
}

// -----

// The base of an empty memref may be handed on, and reads as zero.
// run: --input=0xi32=0
// prints: 0
func.func @f(%m: memref<?xi32, strided<[1], offset: 2>>) -> i32 {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<?xi32, strided<[1], offset: 2>> -> memref<i32>, index, index, index
  %v = memref.load %base[] : memref<i32>
  return %v : i32
}

// -----

// The base of an empty view is that of its allocation, wherever it goes.
// run: --input=0
// prints: 16
func.func @f(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %seven = arith.constant 7 : i32
  %nine = arith.constant 9 : i32
  %m = memref.alloc() : memref<8xi32>
  memref.store %nine, %m[%c5] : memref<8xi32>
  %none = memref.subview %m[1][%n][1] : memref<8xi32> to memref<?xi32, strided<[1], offset: 1>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %none : memref<?xi32, strided<[1], offset: 1>> -> memref<i32>, index, index, index
  memref.store %seven, %base[] : memref<i32>
  %all = memref.reinterpret_cast %base to offset: [0], sizes: [8], strides: [1] : memref<i32> to memref<8xi32>
  %first = memref.load %m[%c0] : memref<8xi32>
  %sixth = memref.load %all[%c5] : memref<8xi32>
  %sum = arith.addi %first, %sixth : i32
  return %sum : i32
}

// -----

// What lies before an argument's first element is not lent.
// run: --input=1xi32=5
func.func @f(%m: memref<?xi32, strided<[1], offset: 2>>) -> i32 {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %m : memref<?xi32, strided<[1], offset: 2>> -> memref<i32>, index, index, index // fails: not lent or allocated
  %v = memref.load %base[] : memref<i32>
  return %v : i32
}

// -----

// An empty view may grow if it is aligned.
// run: --input=8
// prints: 0
func.func @f(%at: index) -> i64 {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : memref<32xi8>
  %none = memref.view %bytes[%at][%c0] : memref<32xi8> to memref<?xi64>
  %two = memref.reinterpret_cast %none to offset: [0], sizes: [2], strides: [1] : memref<?xi64> to memref<2xi64>
  %v = memref.load %two[%c0] : memref<2xi64>
  return %v : i64
}

// -----

// run: --input=1
func.func @f(%at: index) -> i64 {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : memref<32xi8>
  %none = memref.view %bytes[%at][%c0] : memref<32xi8> to memref<?xi64>
  %two = memref.reinterpret_cast %none to offset: [0], sizes: [2], strides: [1] : memref<?xi64> to memref<2xi64> // fails: not aligned to 8 bytes
  %v = memref.load %two[%c0] : memref<2xi64>
  return %v : i64
}

// -----

// Rust's `bool` stands for every integer of one bit.
func.func @f(%bytes: memref<4xi8>, %at: index) -> memref<4xui1> {
  %bits = memref.view %bytes[%at][] : memref<4xi8> to memref<4xui1> // error: not supported
  return %bits : memref<4xui1>
}

// -----

memref.global "private" @g : memref<2xi32, strided<[1000]>> = dense<[1, 2]> // error: not supported: `memref.global` whose layout

// -----

// A result with no layout must be dense.
// not-upstream: MLIR 22 refuses this result type, which irjit checks at run time
// run: --input=2x3xi32=0 --input=3
// prints: 3
func.func @f(%m: memref<?x?xi32>, %columns: index) -> index {
  %c1 = arith.constant 1 : index
  %part = memref.subview %m[0, 0] [2, %columns] [1, 1] : memref<?x?xi32> to memref<2x?xi32, strided<[?, 1]>>
  %dense = memref.transpose %part (i, j) -> (i, j) : memref<2x?xi32, strided<[?, 1]>> to memref<2x?xi32>
  %size = memref.dim %dense, %c1 : memref<2x?xi32>
  return %size : index
}

// -----

// not-upstream: MLIR 22 refuses this result type, which irjit checks at run time
// run: --input=2x3xi32=0 --input=2
func.func @f(%m: memref<?x?xi32>, %columns: index) -> index {
  %c1 = arith.constant 1 : index
  %part = memref.subview %m[0, 0] [2, %columns] [1, 1] : memref<?x?xi32> to memref<2x?xi32, strided<[?, 1]>>
  %dense = memref.transpose %part (i, j) -> (i, j) : memref<2x?xi32, strided<[?, 1]>> to memref<2x?xi32> // fails: has stride 3, but the type says 2
  %size = memref.dim %dense, %c1 : memref<2x?xi32>
  return %size : index
}

// -----

// A size beyond 64 bits does not wrap to one that fits.
// run: --input 4xf32=1,2,3,4
func.func @f(%m: memref<4xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s = memref.alloca() : memref<1xi128>
  %n = arith.constant 18446744073709551620 : i128
  memref.store %n, %s[%c0] : memref<1xi128>
  %r = memref.reshape %m(%s) : (memref<4xf32>, memref<1xi128>) -> memref<?xf32> // fails: the new shape has 9223372036854775807 elements
  %d = memref.dim %r, %c0 : memref<?xf32>
  return %d : index
}
