// The lower bound wraps, so this prefix sum runs in full.
// run: --input 100xi32=1 --input 9223372036854775807
// prints: 100
func.func @main(%A: memref<?xi32>, %x: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %A, %c0 : memref<?xi32>
  %x1 = arith.addi %x, %c1 : index
  %lo = arith.maxsi %x1, %c1 : index
  %hi = arith.minsi %x, %n : index
  scf.for %j = %lo to %hi step %c1 {
    %p = arith.subi %j, %c1 : index
    %a = memref.load %A[%p] : memref<?xi32>
    %b = memref.load %A[%j] : memref<?xi32>
    %s = arith.addi %a, %b : i32
    memref.store %s, %A[%j] : memref<?xi32>
  }
  %l = arith.subi %n, %c1 : index
  %r = memref.load %A[%l] : memref<?xi32>
  return %r : i32
}

// -----

// The distance wraps to 4, far below the bound that it is a multiple of.
// run: --input 100xi32=1 --input 4611686018427387905
// prints: 25
func.func @main(%a: memref<?xi32>, %x: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c96 = arith.constant 96 : index
  %distance = arith.muli %x, %c4 : index
  %end = arith.minsi %x, %c96 : index
  scf.for %i = %c0 to %end step %c1 {
    %j = arith.addi %i, %distance : index
    %first = memref.load %a[%i] : memref<?xi32>
    %second = memref.load %a[%j] : memref<?xi32>
    %sum = arith.addi %first, %second : i32
    memref.store %sum, %a[%j] : memref<?xi32>
  }
  %last = memref.load %a[%c96] : memref<?xi32>
  return %last : i32
}

// -----

// The condition sees the wrapped subscript, so iterations 2⁶² apart would write one element.
// With a step of 1, an interior where nothing wraps would be split off and shared.
// explain:
// expect: on one thread: one iteration may touch
// expect-not: shared among threads
func.func @main(%a: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %size = memref.dim %a, %c0 : memref<?xi32>
  scf.for %i = %c0 to %n step %c2 {
    %j = arith.muli %i, %c4 : index
    %inside = arith.cmpi ult, %j, %size : index
    scf.if %inside {
      %old = memref.load %a[%j] : memref<?xi32>
      %new = arith.addi %old, %old : i32
      memref.store %new, %a[%j] : memref<?xi32>
    }
  }
  %r = memref.load %a[%c0] : memref<?xi32>
  return %r : i32
}

// -----

// Here the condition is on the counter, so the subscript is in bounds as an integer.
// explain:
// expect: shared among threads
func.func @main(%a: memref<?xi32>, %n: index, %end: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %n step %c1 {
    %inside = arith.cmpi slt, %i, %end : index
    scf.if %inside {
      %j = arith.muli %i, %c4 : index
      %old = memref.load %a[%j] : memref<?xi32>
      %new = arith.addi %old, %old : i32
      memref.store %new, %a[%j] : memref<?xi32>
    }
  }
  return
}

// -----

// With rows of 2⁶² elements, every fourth row is the same.
// explain:
// expect: on one thread: one iteration may touch
func.func @main(%a: memref<?xi32>, %rows: index, %length: index, %some: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = memref.dim %a, %c0 : memref<?xi32>
  %columns = arith.minsi %length, %some : index
  scf.for %i = %c0 to %rows step %c1 {
    %start = arith.muli %i, %length : index
    scf.for %j = %c0 to %columns step %c1 {
      %at = arith.addi %start, %j : index
      %inside = arith.cmpi ult, %at, %size : index
      scf.if %inside {
        %old = memref.load %a[%at] : memref<?xi32>
        %new = arith.addi %old, %old : i32
        memref.store %new, %a[%at] : memref<?xi32>
      }
    }
  }
  return
}

// -----

// Only the inner loops get guards for their wide subscripts. The outer loop's `MIN % -1` must not use theirs.
// run: --input 1xi64=-9223372036854775806 --input=-2 --input=-1 --input 3 --input 8xi64=0 --expect 8xi64=6,2,5,0,3,0,0,0
func.func @remainder_without_a_guard(%start: memref<1xi64>, %lower: i64, %n: i64, %m: i64, %out: memref<?xi64>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %two = arith.constant 2 : i64
  %three = arith.constant 3 : i64
  scf.for %i = %lower to %n step %one : i64 {
    %first = memref.load %start[%c0] : memref<1xi64>
    %position = arith.addi %first, %i : i64
    %r = arith.remsi %position, %n : i64
    %at = arith.index_cast %r : i64 to index
    %old = memref.load %out[%at] : memref<?xi64>
    %new = arith.addi %old, %one : i64
    memref.store %new, %out[%at] : memref<?xi64>
    scf.for %j = %zero to %m step %one : i64 {
      %place = arith.addi %r, %j : i64
      %index = arith.index_cast %place : i64 to index
      %before = memref.load %out[%index] : memref<?xi64>
      %after = arith.addi %before, %two : i64
      memref.store %after, %out[%index] : memref<?xi64>
    }
    scf.for %j = %zero to %m step %one : i64 {
      %half = arith.addi %r, %j : i64
      %place = arith.addi %half, %j : i64
      %index = arith.index_cast %place : i64 to index
      %before = memref.load %out[%index] : memref<?xi64>
      %after = arith.addi %before, %three : i64
      memref.store %after, %out[%index] : memref<?xi64>
    }
  }
  return
}
