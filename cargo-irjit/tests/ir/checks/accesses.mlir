// The last element.
// run: --input=2x3xi32=1,2,3,4,5,6 --input=1 --input=2
// prints: 6
func.func @f(%m: memref<?x?xi32>, %i: index, %j: index) -> i32 {
  %v = memref.load %m[%i, %j] : memref<?x?xi32>
  return %v : i32
}

// -----

// run: --input=2x3xi32=1,2,3,4,5,6 --input=0 --input=3
// run: --input=2x3xi32=1,2,3,4,5,6 --input=2 --input=0
// run: --input=2x3xi32=1,2,3,4,5,6 --input=-1 --input=0
func.func @f(%m: memref<?x?xi32>, %i: index, %j: index) -> i32 {
  %v = memref.load %m[%i, %j] : memref<?x?xi32> // fails: is out of bounds for dimension
  return %v : i32
}

// -----

// A dimension that is chosen at run time.
// run: --input=2x3xi32=1,2,3,4,5,6 --input=1
// prints: 3
func.func @f(%m: memref<*xi32>, %d: index) -> index {
  %n = memref.dim %m, %d : memref<*xi32>
  return %n : index
}

// -----

// run: --input=2x3xi32=1,2,3,4,5,6 --input=2
func.func @f(%m: memref<*xi32>, %d: index) -> index {
  %n = memref.dim %m, %d : memref<*xi32> // fails: there is no dimension 2 in rank 2
  return %n : index
}

// -----

// A copy between equal sizes.
// run: --input=4xi32=10,11,12,13 --input=4
// prints: 13
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c3 = arith.constant 3 : index
  %y = memref.alloc(%n) : memref<?xi32>
  memref.copy %x, %y : memref<?xi32> to memref<?xi32>
  %v = memref.load %y[%c3] : memref<?xi32>
  return %v : i32
}

// -----

// run: --input=4xi32=10,11,12,13 --input=5
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c3 = arith.constant 3 : index
  %y = memref.alloc(%n) : memref<?xi32>
  memref.copy %x, %y : memref<?xi32> to memref<?xi32> // fails: size 4 in the source, but 5 in the target
  %v = memref.load %y[%c3] : memref<?xi32>
  return %v : i32
}

// -----

// A write that could have reached a constant.
// run: --input=0 --input=7
// prints: 7
memref.global "private" constant @fixed : memref<i32> = dense<1>
memref.global "private" @free : memref<i32> = dense<2>
func.func @f(%pick: i1, %v: i32) -> i32 {
  %a = memref.get_global @fixed : memref<i32>
  %b = memref.get_global @free : memref<i32>
  %m = arith.select %pick, %a, %b : memref<i32>
  memref.store %v, %m[] : memref<i32>
  %r = memref.load %b[] : memref<i32>
  return %r : i32
}

// -----

// run: --input=1 --input=7
memref.global "private" constant @fixed : memref<i32> = dense<1>
memref.global "private" @free : memref<i32> = dense<2>
func.func @f(%pick: i1, %v: i32) -> i32 {
  %a = memref.get_global @fixed : memref<i32>
  %b = memref.get_global @free : memref<i32>
  %m = arith.select %pick, %a, %b : memref<i32>
  memref.store %v, %m[] : memref<i32> // fails: writes to a constant
  %r = memref.load %b[] : memref<i32>
  return %r : i32
}

// -----

// Filling none of a constant writes nothing.
// run: --input=0
memref.global "private" constant @fixed : memref<4xi32> = dense<1>
func.func @f(%n: index) {
  %v = arith.constant 9 : i32
  %all = memref.get_global @fixed : memref<4xi32>
  %part = memref.subview %all[0][%n][1] : memref<4xi32> to memref<?xi32, strided<[1]>>
  linalg.fill ins(%v : i32) outs(%part : memref<?xi32, strided<[1]>>)
  return
}

// -----

// run: --input=1
memref.global "private" constant @fixed : memref<4xi32> = dense<1>
func.func @f(%n: index) {
  %v = arith.constant 9 : i32
  %all = memref.get_global @fixed : memref<4xi32>
  %part = memref.subview %all[0][%n][1] : memref<4xi32> to memref<?xi32, strided<[1]>>
  linalg.fill ins(%v : i32) outs(%part : memref<?xi32, strided<[1]>>) // fails: writes to a constant
  return
}
