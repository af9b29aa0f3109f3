// An invariant leaves its loop and meets its twin, but a division stays behind its check.
// lower: --emit mlir --only simplify
// expect: %first = arith.muli %a, %b
// expect: scf.for
// expect: arith.divsi %first, %b
// expect-not: %second
func.func @f(%a: index, %b: index, %m: memref<index>) {
  scf.for %i = %a to %b step %b {
    %first = arith.muli %a, %b : index
    %second = arith.muli %a, %b : index
    %q = arith.divsi %second, %b : index
    memref.store %q, %m[] : memref<index>
  }
  return
}

// -----

// What one side of a conditional computes is not there for the other.
// run: --input=0 --input=6
// prints: 36
func.func @f(%c: i1, %a: i32) -> i32 {
  %r = scf.if %c -> i32 {
    %x = arith.muli %a, %a : i32
    %y = arith.addi %x, %a : i32
    scf.yield %y : i32
  } else {
    %x = arith.muli %a, %a : i32
    scf.yield %x : i32
  }
  return %r : i32
}

// -----

// Folding hides no failure, even if the result is not used.
// run:
func.func @main() {
  %zero = arith.constant 0 : i32
  %q = arith.divui %zero, %zero : i32 // fails: division by zero
  return
}

// -----

// A callee with branches is inlined, and one that recurses is not.
// lower: --emit mlir --after inline -e main
// expect: func.func private @count
// expect: func.func @main
// expect: scf.execute_region
// expect-not: @magnitude
// run: --input=-3
// prints: 3
func.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %negative, ^flip, ^keep
^flip:
  %y = arith.subi %zero, %x : i32
  return %y : i32
^keep:
  return %x : i32
}
func.func private @count(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %done = arith.cmpi sle, %n, %one : i32
  %r = scf.if %done -> i32 {
    scf.yield %n : i32
  } else {
    %m = arith.subi %n, %one : i32
    %rest = func.call @count(%m) : (i32) -> i32
    %s = arith.addi %rest, %one : i32
    scf.yield %s : i32
  }
  return %r : i32
}
func.func @main(%x: i32) -> i32 {
  %n = call @magnitude(%x) : (i32) -> i32
  %r = call @count(%n) : (i32) -> i32
  return %r : i32
}
