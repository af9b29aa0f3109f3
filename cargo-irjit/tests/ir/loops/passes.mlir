// Each case runs one pass alone. Where there is a second function, the pass must leave it as it is.

// lower: --emit mlir --only promote-scalars
// expect: @total
// expect: iter_args
// expect: @escapes
// expect: memref.alloca
// expect: memref.load
func.func @total(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = memref.alloca() : memref<index>
  scf.for %i = %c0 to %n step %c1 {
    %old = memref.load %sum[] : memref<index>
    %new = arith.addi %old, %i : index
    memref.store %new, %sum[] : memref<index>
  }
  %total = memref.load %sum[] : memref<index>
  return %total : index
}
func.func @escapes(%source: memref<index>) -> index {
  %cell = memref.alloca() : memref<index>
  memref.copy %source, %cell : memref<index> to memref<index>
  %value = memref.load %cell[] : memref<index>
  return %value : index
}

// -----

// The accumulator leaves the outer loop too, once only the inner one needs it.
// lower: --emit mlir --only promote-accumulators
// expect: scf.for %i = %c0 to %n step %c1 {
// expect: iter_args
// expect-not: memref.alloca
func.func @f(%a: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %sum = memref.alloca() : memref<index>
  scf.for %i = %c0 to %n step %c1 {
    memref.store %c0, %sum[] : memref<index>
    scf.for %k = %c0 to %i step %c1 {
      %old = memref.load %sum[] : memref<index>
      %new = arith.addi %old, %k : index
      memref.store %new, %sum[] : memref<index>
    }
    %total = memref.load %sum[] : memref<index>
    memref.store %total, %a[%i] : memref<?xindex>
  }
  return
}

// -----

// lower: --emit mlir --only unroll
// expect: scf.for %i
// expect: memref.store
// expect: memref.store
// expect: memref.store
// expect: scf.for %long
// expect-not: scf.for %short
func.func @f(%a: memref<?x?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c100 = arith.constant 100 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %short = %c0 to %c3 step %c1 {
      memref.store %i, %a[%i, %short] : memref<?x?xindex>
    }
    scf.for %long = %c0 to %c100 step %c1 {
      memref.store %i, %a[%i, %long] : memref<?x?xindex>
    }
  }
  return
}

// -----

// A value that only feeds itself goes. One that feeds a result stays, though its own is unused.
// lower: --emit mlir --only drop-unused-results
// expect: iter_args(%sum = %c0, %power = %c1)
// expect-not: arith.xori
func.func @f(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %ends:3 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %c0, %idle = %c0, %power = %c1) -> (index, index, index) {
    %next = arith.addi %sum, %power : index
    %mixed = arith.xori %idle, %i : index
    %doubled = arith.addi %power, %power : index
    scf.yield %next, %mixed, %doubled : index, index, index
  }
  return %ends#0 : index
}

// -----

// lower: --emit mlir --only version-loops
// expect: scf.if
// expect: irjit.apart
// expect: strided<[1], offset: ?>
// expect: scf.for
// expect: } else {
// expect: memref.load %x[
!vector = memref<?xf32, strided<[?], offset: ?>>
func.func @f(%x: !vector, %y: !vector, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %value = memref.load %x[%i] : !vector
    memref.store %value, %y[%i] : !vector
  }
  return
}

// -----

// The loop that moves out may no longer claim that its iterations are independent.
// lower: --emit mlir --only interchange
// expect: @columns
// expect: scf.for %row
// expect: scf.for %column
// expect-not: irjit.independent
// expect: @wavefront
// expect: scf.for %column
// expect: scf.for %row
func.func @columns(%a: memref<64x64xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  scf.for %column = %c0 to %c64 step %c1 {
    scf.for %row = %c0 to %c64 step %c1 {
      memref.store %x, %a[%row, %column] : memref<64x64xf32>
    } {irjit.independent}
  }
  return
}
func.func @wavefront(%a: memref<64x64xf32>) {
  %c1 = arith.constant 1 : index
  %c63 = arith.constant 63 : index
  scf.for %column = %c1 to %c63 step %c1 {
    scf.for %row = %c1 to %c63 step %c1 {
      %left = arith.subi %column, %c1 : index
      %below = arith.addi %row, %c1 : index
      %value = memref.load %a[%below, %left] : memref<64x64xf32>
      memref.store %value, %a[%row, %column] : memref<64x64xf32>
    }
  }
  return
}

// -----

// lower: --emit mlir --only tile --cpu x86-64-v3 --target x86_64-unknown-linux-gnu
// expect: arith.constant 128
// expect: scf.for
// expect: scf.for
// expect: scf.for %i
// expect: scf.for %j
func.func @f(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %n: index) attributes {irjit.no_alias = array<i64: 0, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %n step %c1 {
      %value = memref.load %a[%j, %i] : memref<?x?xf32>
      memref.store %value, %b[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// -----

// The iterations before the pivot, its own, and those after it.
// lower: --emit mlir --only peel
// expect: arith.minsi %n, %k
// expect: scf.for
// expect: scf.for
// expect: irjit.scheduled
// expect: scf.for
func.func @f(%a: memref<?xf32>, %k: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %pivot = memref.load %a[%k] : memref<?xf32>
    %old = memref.load %a[%i] : memref<?xf32>
    %new = arith.subf %old, %pivot : f32
    memref.store %new, %a[%i] : memref<?xf32>
  }
  return
}

// -----

// The element is touched only if the loop runs. It stays in memory where the loop may reach it too.
// lower: --emit mlir --only promote-elements
// expect: @before
// expect: scf.if
// expect: memref.load %a[%n]
// expect: iter_args
// expect: memref.store
// expect: @anywhere
// expect: scf.for %i = %c0 to %n step %c1 {
func.func @before(%a: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %term = memref.load %a[%i] : memref<?xf32>
    %old = memref.load %a[%n] : memref<?xf32>
    %new = arith.addf %old, %term : f32
    memref.store %new, %a[%n] : memref<?xf32>
  }
  return
}
func.func @anywhere(%a: memref<?xf32>, %k: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %term = memref.load %a[%i] : memref<?xf32>
    %old = memref.load %a[%k] : memref<?xf32>
    %new = arith.addf %old, %term : f32
    memref.store %new, %a[%k] : memref<?xf32>
  }
  return
}

// -----

// The second pass over a row asks for the next row.
// lower: --emit mlir --only prefetch
// expect: %first = memref.load %a[%i, %j] :
// expect: %second = memref.load
// expect: {irjit.ahead = array<i64: 1, 0>}
func.func @f(%a: memref<?x?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %sum = scf.for %j = %c0 to %n step %c1 iter_args(%total = %zero) -> f32 {
      %first = memref.load %a[%i, %j] : memref<?x?xf32>
      %next = arith.addf %total, %first : f32
      scf.yield %next : f32
    }
    scf.for %j = %c0 to %n step %c1 {
      %second = memref.load %a[%i, %j] : memref<?x?xf32>
      %share = arith.divf %second, %sum : f32
      memref.store %share, %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
