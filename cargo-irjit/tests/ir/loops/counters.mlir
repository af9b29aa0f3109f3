// Other ways to count than an `scf.for`'s own.

// The loop may not run at all, and then its counter stays where it began.
// run: --input 5xi32=1,2,3,4,5 --input 1 --input 4 --expect 9 --expect 4
// run: --input 5xi32=1,2,3,4,5 --input 7 --input 4 --expect 0 --expect 7
// explain:
// expect: hoisted out of this loop
// expect: vectorised
func.func @sum(%a: memref<?xi32>, %from: index, %to: index) -> (i32, index) {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %total, %end = scf.while (%i = %from, %sum = %zero) : (index, i32) -> (i32, index) {
    %goes_on = arith.cmpi sgt, %to, %i : index
    scf.condition(%goes_on) %sum, %i : i32, index
  } do {
  ^bb0(%sum: i32, %i: index):
    %x = memref.load %a[%i] : memref<?xi32>
    %more = arith.addi %sum, %x : i32
    %next = arith.addi %i, %c1 : index
    scf.yield %next, %more : index, i32
  }
  return %total, %end : i32, index
}

// -----

// A counter that begins beyond its bound reaches it by wrapping around.
// run: --input 100 --input 3
// prints: 159
func.func @trips(%from: i8, %to: i8) -> i32 {
  %step = arith.constant 1 : i8
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %end, %trips = scf.while (%i = %from, %count = %zero) : (i8, i32) -> (i8, i32) {
    %goes_on = arith.cmpi ne, %i, %to : i8
    scf.condition(%goes_on) %i, %count : i8, i32
  } do {
  ^bb0(%i: i8, %count: i32):
    %next = arith.addi %i, %step : i8
    %more = arith.addi %count, %one : i32
    scf.yield %next, %more : i8, i32
  }
  return %trips : i32
}

// -----

// A position goes through both loops, and skips an element after each row.
// run: --input 8xi32=0 --input 2 --input 3
// prints: 8
// run: --input 8xi32=0 --input 2 --input=-4
// prints: 2
// run: --input 8xi32=0 --input=-1 --input 5
// prints: 0
// explain:
// expect: the subscripts that it carries are computed from its index
// expect: hoisted out of this loop
func.func @rows(%out: memref<?xi32>, %h: i32, %w: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %end = scf.for %y = %zero to %h step %one iter_args(%row = %c0) -> index : i32 {
    %row_end = scf.for %x = %zero to %w step %one iter_args(%place = %row) -> index : i32 {
      memref.store %x, %out[%place] : memref<?xi32>
      %next = arith.addi %place, %c1 : index
      scf.yield %next : index
    }
    %next_row = arith.addi %row_end, %c1 : index
    scf.yield %next_row : index
  }
  return %end : index
}

// -----

// A clamp that is spelled with branches, and a test for the first element.
// run: --input 6xi32=1,2,4,8,16,32 --input 6xi32=0 --expect 6xi32=1,3,6,12,24,16
// explain:
// expect: its borders are split from its interior
// expect-not: one stays in the loop
func.func @differences(%in: memref<?xi32>, %out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %in, %c0 : memref<?xi32>
  scf.for %x = %c0 to %n step %c1 {
    %is_first = arith.cmpi eq, %x, %c0 : index
    %left = scf.if %is_first -> index {
      scf.yield %x : index
    } else {
      %previous = arith.subi %x, %c1 : index
      scf.yield %previous : index
    }
    %next = arith.addi %x, %c1 : index
    %is_beyond = arith.cmpi sge, %next, %n : index
    %right = scf.if %is_beyond -> index {
      scf.yield %x : index
    } else {
      scf.yield %next : index
    }
    %after = memref.load %in[%right] : memref<?xi32>
    %before = memref.load %in[%left] : memref<?xi32>
    %difference = arith.subi %after, %before : i32
    memref.store %difference, %out[%x] : memref<?xi32>
  }
  return
}
