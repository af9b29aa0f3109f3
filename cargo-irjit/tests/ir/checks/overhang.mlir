// A cast may reach past its memory if only slices that do not are used.
// run: --input 2 --input 3
// prints: ( 0, 0, 0, 0, 0, 1, 1, 1, 0, 1, 1, 1 )
// run: --input 0 --input 4
// prints: ( 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0 )
func.func @main(%rows: index, %columns: index) {
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<12xi32>
  %block = memref.reinterpret_cast %m to offset: [5], sizes: [4, 4], strides: [4, 1] : memref<12xi32> to memref<4x4xi32, strided<[4, 1], offset: 5>>
  %part = memref.subview %block[0, 0] [%rows, %columns] [1, 1] : memref<4x4xi32, strided<[4, 1], offset: 5>> to memref<?x?xi32, strided<[4, 1], offset: 5>>
  linalg.fill ins(%one : i32) outs(%part : memref<?x?xi32, strided<[4, 1], offset: 5>>)
  %all = affine.vector_load %m[0] : memref<12xi32>, vector<12xi32>
  vector.print %all : vector<12xi32>
  return
}

// -----
// One element more is too many.
// run: --input 2 --input 4
func.func @main(%rows: index, %columns: index) {
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<12xi32>
  %block = memref.reinterpret_cast %m to offset: [5], sizes: [4, 4], strides: [4, 1] : memref<12xi32> to memref<4x4xi32, strided<[4, 1], offset: 5>> // fails: reaches memory that was not lent
  %part = memref.subview %block[0, 0] [%rows, %columns] [1, 1] : memref<4x4xi32, strided<[4, 1], offset: 5>> to memref<?x?xi32, strided<[4, 1], offset: 5>>
  linalg.fill ins(%one : i32) outs(%part : memref<?x?xi32, strided<[4, 1], offset: 5>>)
  %all = affine.vector_load %m[0] : memref<12xi32>, vector<12xi32>
  vector.print %all : vector<12xi32>
  return
}

// -----
// The slice must still lie inside the cast.
// run: --input 1 --input 5
func.func @main(%rows: index, %columns: index) {
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<12xi32>
  %block = memref.reinterpret_cast %m to offset: [5], sizes: [4, 4], strides: [4, 1] : memref<12xi32> to memref<4x4xi32, strided<[4, 1], offset: 5>>
  %part = memref.subview %block[0, 0] [%rows, %columns] [1, 1] : memref<4x4xi32, strided<[4, 1], offset: 5>> to memref<?x?xi32, strided<[4, 1], offset: 5>> // fails: out of bounds for dimension 1 of size 4
  linalg.fill ins(%one : i32) outs(%part : memref<?x?xi32, strided<[4, 1], offset: 5>>)
  %all = affine.vector_load %m[0] : memref<12xi32>, vector<12xi32>
  vector.print %all : vector<12xi32>
  return
}

// -----
// The cast may be measured, cast again and sliced in steps, and may begin before the memory.
// run: --input 2
// prints: 8
// prints: ( 0, 0, 5, 0 )
!block = memref<?x2xi32, strided<[?, 1], offset: ?>>
!loose = memref<?x?xi32, strided<[?, ?], offset: ?>>
!line = memref<?xi32, strided<[?], offset: ?>>
func.func @main(%two: index) {
  %c0 = arith.constant 0 : index
  %five = arith.constant 5 : i32
  %start = arith.subi %c0, %two : index
  %rows = affine.apply affine_map<()[n] -> (n * 4)>()[%two]
  %m = memref.alloc() : memref<4xi32>
  %block = memref.reinterpret_cast %m to offset: [%start], sizes: [%rows, 2], strides: [%two, 1] : memref<4xi32> to !block
  %height = memref.dim %block, %c0 : !block
  vector.print %height : index
  %loose = memref.cast %block : !block to !loose
  %column = memref.subview %loose[0, 0] [%height, 1] [1, 1] : !loose to !line
  %part = memref.subview %column[1] [%two] [1] : !line to !line
  affine.store %five, %part[1] : !line
  %all = affine.vector_load %m[0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}

// -----
// Any other use needs all of it.
// run:
func.func @main() -> i32 {
  %m = memref.alloc() : memref<4xi32>
  %block = memref.reinterpret_cast %m to offset: [0], sizes: [8], strides: [1] : memref<4xi32> to memref<8xi32> // fails: reaches memory
  %part = memref.subview %block[0] [4] [1] : memref<8xi32> to memref<4xi32, strided<[1]>>
  %x = affine.load %part[3] : memref<4xi32, strided<[1]>>
  affine.store %x, %block[7] : memref<8xi32>
  return %x : i32
}

// -----
// A slice whose offset or stride is 2⁶⁴ elements does not wrap round to the memory.
// run: --input 4 --input 1 --input 1
// run: --input 0 --input 2 --input 4
!block = memref<8xi32, strided<[4611686018427387904], offset: 1>>
func.func @main(%start: index, %size: index, %step: index) {
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<4xi32>
  %block = memref.reinterpret_cast %m to offset: [1], sizes: [8], strides: [4611686018427387904] : memref<4xi32> to !block // fails: reaches memory that was not lent
  %part = memref.subview %block[%start] [%size] [%step] : !block to memref<?xi32, strided<[?], offset: ?>>
  linalg.fill ins(%one : i32) outs(%part : memref<?xi32, strided<[?], offset: ?>>)
  return
}

// -----
// The first element of that cast exists, and an empty slice may be anywhere in it.
// run: --input 0 --input 1 --input 4
// prints: ( 0, 1, 0, 0 )
// run: --input 4 --input 0 --input 1
// prints: ( 0, 0, 0, 0 )
!block = memref<8xi32, strided<[4611686018427387904], offset: 1>>
func.func @main(%start: index, %size: index, %step: index) {
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<4xi32>
  %block = memref.reinterpret_cast %m to offset: [1], sizes: [8], strides: [4611686018427387904] : memref<4xi32> to !block
  %part = memref.subview %block[%start] [%size] [%step] : !block to memref<?xi32, strided<[?], offset: ?>>
  linalg.fill ins(%one : i32) outs(%part : memref<?xi32, strided<[?], offset: ?>>)
  %all = affine.vector_load %m[0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
