// A parallel loop with two reductions.
// run:
// prints: 61
// prints: 16
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %sum, %most = scf.parallel (%i, %j) = (%c0, %c1) to (%c5, %c5) step (%c2, %c1) init (%c1, %c0) -> (index, index) {
    %p = arith.muli %i, %j : index
    scf.reduce(%p, %p : index, index) {
    ^bb0(%a: index, %b: index):
      %r = arith.addi %a, %b : index
      scf.reduce.return %r : index
    }, {
    ^bb0(%a: index, %b: index):
      %r = arith.maxsi %a, %b : index
      scf.reduce.return %r : index
    }
  }
  vector.print %sum : index
  vector.print %most : index
  return
}

// -----

// Both spellings of `scf.forall`.
// run:
// prints: 0
// prints: 1
// prints: 2
// prints: 3
// prints: 7
func.func @main() {
  %c3 = arith.constant 3 : index
  scf.forall (%i, %j) in (1, %c3) {
    vector.print %j : index
  }
  scf.forall (%i) = (%c3) to (10) step (4) {
    vector.print %i : index
  }
  return
}

// -----

// A short switch.
// run:
// prints: 10
// prints: 30
// prints: 4
func.func private @pick(%i: index) -> index {
  %r = scf.index_switch %i -> index
  case -3 {
    %v = arith.constant 10 : index
    scf.yield %v : index
  }
  case 0 {
    %v = arith.constant 20 : index
    scf.yield %v : index
  }
  case 3 {
    %v = arith.constant 30 : index
    scf.yield %v : index
  }
  default {
    scf.yield %i : index
  }
  return %r : index
}

func.func @main() {
  %i0 = arith.constant -3 : index
  %r0 = call @pick(%i0) : (index) -> index
  vector.print %r0 : index
  %i1 = arith.constant 3 : index
  %r1 = call @pick(%i1) : (index) -> index
  vector.print %r1 : index
  %i2 = arith.constant 4 : index
  %r2 = call @pick(%i2) : (index) -> index
  vector.print %r2 : index
  return
}

// -----

// A long switch, whose selector is wider than 32 bits.
// run:
// prints: 10
// prints: 100
// prints: 4294967296
func.func private @pick(%i: index) -> index {
  %r = scf.index_switch %i -> index
  case -3 {
    %v = arith.constant 10 : index
    scf.yield %v : index
  }
  case 0 {
    %v = arith.constant 20 : index
    scf.yield %v : index
  }
  case 3 {
    %v = arith.constant 30 : index
    scf.yield %v : index
  }
  case 6 {
    %v = arith.constant 40 : index
    scf.yield %v : index
  }
  case 9 {
    %v = arith.constant 50 : index
    scf.yield %v : index
  }
  case 12 {
    %v = arith.constant 60 : index
    scf.yield %v : index
  }
  case 15 {
    %v = arith.constant 70 : index
    scf.yield %v : index
  }
  case 18 {
    %v = arith.constant 80 : index
    scf.yield %v : index
  }
  case 21 {
    %v = arith.constant 90 : index
    scf.yield %v : index
  }
  case 24 {
    %v = arith.constant 100 : index
    scf.yield %v : index
  }
  default {
    scf.yield %i : index
  }
  return %r : index
}

func.func @main() {
  %i0 = arith.constant -3 : index
  %r0 = call @pick(%i0) : (index) -> index
  vector.print %r0 : index
  %i1 = arith.constant 24 : index
  %r1 = call @pick(%i1) : (index) -> index
  vector.print %r1 : index
  %i2 = arith.constant 4294967296 : index
  %r2 = call @pick(%i2) : (index) -> index
  vector.print %r2 : index
  return
}

// -----

// Narrow and unsigned counters, `scf.while` and `scf.execute_region`.
// run:
// prints: 120
// prints: -126
// prints: 1
func.func @main() {
  %from = arith.constant 120 : i8
  %to = arith.constant 135 : i8
  %step = arith.constant 10 : i8
  scf.for unsigned %i = %from to %to step %step : i8 {
    vector.print %i : i8
  }
  %r = scf.execute_region -> i8 {
    %last = scf.while (%n = %from) : (i8) -> i8 {
      %more = arith.cmpi sgt, %n, %step : i8
      scf.condition(%more) %n : i8
    } do {
    ^bb0(%n: i8):
      %next = arith.divsi %n, %step : i8
      scf.yield %next : i8
    }
    scf.yield %last : i8
  }
  vector.print %r : i8
  return
}

// -----

// A step of zero.
// run: --input 0
func.func @f(%s: index) {
  scf.forall (%i) = (0) to (4) step (%s) {} // fails: step
  return
}

// -----

func.func @f(%c: i1, %v: i32) {
  %r = scf.if %c -> i32 { // error: needs an `else` region
    scf.yield %v : i32
  }
  return
}

// -----

func.func @f(%i: index) {
  scf.index_switch %i case 1 {} case 1 {} default {} // error: has the case 1 twice
  return
}

// -----

func.func @f(%n: index) {
  %c0 = arith.constant 0 : index
  scf.parallel (%i) = (%n) to (%n) step (%c0) {} // error: needs positive steps
  return
}

// -----

func.func @f(%n: index) {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {} // error: has a region that gives
  return
}

// -----

func.func @f() {
  scf.forall (%i, %j) in (4) {} // error: needs a lower bound, an upper bound and a step
  return
}

// -----

func.func @f(%n: index) {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %n) -> (index, index) {} // error: carries 1 values, but has 2 types
  return
}
