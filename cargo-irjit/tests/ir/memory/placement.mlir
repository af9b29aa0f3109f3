// lower: --emit mlir --only place-allocations
// expect: %small = memref.alloca()
// expect: %large = memref.alloc()
// expect: %dynamic = memref.alloc(
// expect: %returned = memref.alloc()
func.func @f(%n: index) -> memref<4xi32> {
  %small = memref.alloc() : memref<4xi32>
  %large = memref.alloca() : memref<1000000xi32>
  %dynamic = memref.alloca(%n) : memref<?xi32>
  %returned = memref.alloca() : memref<4xi32>
  return %returned : memref<4xi32>
}

// -----

// Stack memory is zero each time round.
// run: --input=3
// prints: 3
func.func @f(%n: index) -> i32 {
  %one = arith.constant 1 : i32
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to %n iter_args(%acc = %zero) -> i32 {
    %m = memref.alloca() : memref<i32>
    %old = memref.load %m[] : memref<i32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %m[] : memref<i32>
    %next = arith.addi %acc, %new : i32
    affine.yield %next : i32
  }
  return %sum : i32
}
