// Each case returns a hash of what it wrote, which is the same at -O0 and at -O3.

// Rows of a flat array, enough of them for several threads.
// run: --input 700007xi32=1 --input 701 --input 997
// prints: 1447731930
// explain:
// expect: shared among threads
func.func @f(%a: memref<?xi32>, %m: index, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?xi32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %start = arith.muli %i, %n : index
      %k = arith.addi %start, %j : index
      %p = memref.load %a[%k] : memref<?xi32>
      %q = arith.index_cast %j : index to i32
      %r = arith.addi %p, %q : i32
      memref.store %r, %a[%k] : memref<?xi32>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %a[%at] : memref<?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A loop that calls itself parallel, but whose writes collide.
// run: --input 2xi32=1 --input 3000001
// prints: -1457435561
// explain:
// expect: on one thread: one iteration may touch
// expect-not: shared among threads
func.func @f(%a: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?xi32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %k = arith.andi %i, %c1 : index
    %p = memref.load %a[%k] : memref<?xi32>
    %q = arith.index_cast %i : index to i32
    %r = arith.subi %q, %p : i32
    memref.store %r, %a[%k] : memref<?xi32>
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %a[%at] : memref<?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A view whose rows overlap, or not, as the stride says.
// run: --input 1600xi32=random --input 40
// prints: 194032382
// run: --input 1600xi32=random --input 39
// prints: -1485253978
// run: --input 1600xi32=random --input 1
// prints: 1100201234
// run: --input 1600xi32=random --input 0
// prints: -1843373276
// explain:
// expect: tests at run time
func.func @f(%a: memref<?xi32>, %stride: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?xi32>
  %c40 = arith.constant 40 : index
  %view = memref.reinterpret_cast %a to offset: [0], sizes: [%c40, %c40], strides: [%stride, %c1] : memref<?xi32> to memref<?x?xi32, strided<[?, ?]>>
  affine.for %i = 0 to 40 {
    affine.for %j = 0 to 40 {
      %p = affine.load %view[%j, %i] : memref<?x?xi32, strided<[?, ?]>>
      %q = arith.index_cast %i : index to i32
      %r = arith.subi %q, %p : i32
      affine.store %r, %view[%j, %i] : memref<?x?xi32, strided<[?, ?]>>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %a[%at] : memref<?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}
