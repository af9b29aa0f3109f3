// run: --input 4294967296
func.func @main(%n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %m = memref.alloc(%n, %n) : memref<?x?xf32> // fails: 4294967296 x 4294967296 elements is too large
  %x = memref.load %m[%c0, %c0] : memref<?x?xf32>
  return %x : f32
}

// -----
// A large splat stays out of the object, and a mutable global keeps what is stored.
// run: --input 99999
// prints: 5
// prints: 6
// lower: -e main --emit llvm
// expect: @irjit_global.big = external
memref.global "private" constant @big : memref<100000xi32> = dense<5>
memref.global "private" @count : memref<i32> = dense<1>
func.func @main(%i: index) {
  %big = memref.get_global @big : memref<100000xi32>
  %count = memref.get_global @count : memref<i32>
  %x = memref.load %big[%i] : memref<100000xi32>
  %old = memref.atomic_rmw addi %x, %count[] : (i32, memref<i32>) -> i32
  %new = memref.load %count[] : memref<i32>
  vector.print %x : i32
  vector.print %new : i32
  return
}

// -----
// A memref that is stored outlives its last use as a value.
// run: --input 7
// prints: 7
func.func private @fill(%outer: memref<memref<?xi32>>, %x: i32) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %inner = memref.alloc(%c9) : memref<?xi32>
  memref.store %x, %inner[%c0] : memref<?xi32>
  memref.store %inner, %outer[] : memref<memref<?xi32>>
  return
}
func.func @main(%x: i32) {
  %c0 = arith.constant 0 : index
  %outer = memref.alloca() : memref<memref<?xi32>>
  call @fill(%outer, %x) : (memref<memref<?xi32>>, i32) -> ()
  %inner = memref.load %outer[] : memref<memref<?xi32>>
  %y = memref.load %inner[%c0] : memref<?xi32>
  vector.print %y : i32
  return
}
