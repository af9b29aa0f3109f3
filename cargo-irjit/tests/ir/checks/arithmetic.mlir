// Division.
// run: --input=-2147483647 --input=-1
// prints: 2147483647
// run: --input=7 --input=2
// prints: 3
func.func @f(%a: i32, %b: i32) -> i32 {
  %q = arith.divsi %a, %b : i32
  return %q : i32
}

// -----

// run: --input=-2147483648 --input=-1
func.func @f(%a: i32, %b: i32) -> i32 {
  %q = arith.divsi %a, %b : i32 // fails: overflows
  return %q : i32
}

// -----

// The least integer has a remainder by -1.
// run: --input=-2147483648 --input=-1
// prints: 0
// run: --input=-7 --input=2
// prints: -1
func.func @f(%a: i32, %b: i32) -> i32 {
  %r = arith.remsi %a, %b : i32
  return %r : i32
}

// -----

// run: --input=1 --input=0
func.func @f(%a: i32, %b: i32) -> i32 {
  %r = arith.remsi %a, %b : i32 // fails: remainder by zero
  return %r : i32
}

// -----

// Every lane of a divisor is checked.
// run: --input=2
// prints: 4
func.func @f(%last: i32) -> i32 {
  %ones = arith.constant dense<1> : vector<2x2xi32>
  %nines = arith.constant dense<9> : vector<2x2xi32>
  %d = vector.insert %last, %ones[1, 1] : i32 into vector<2x2xi32>
  %q = arith.divui %nines, %d : vector<2x2xi32>
  %r = vector.extract %q[1, 1] : i32 from vector<2x2xi32>
  return %r : i32
}

// -----

// run: --input=0
func.func @f(%last: i32) -> i32 {
  %ones = arith.constant dense<1> : vector<2x2xi32>
  %nines = arith.constant dense<9> : vector<2x2xi32>
  %d = vector.insert %last, %ones[1, 1] : i32 into vector<2x2xi32>
  %q = arith.divui %nines, %d : vector<2x2xi32> // fails: division by zero
  %r = vector.extract %q[1, 1] : i32 from vector<2x2xi32>
  return %r : i32
}

// -----

// A loop's step.
// run: --input=3
// prints: 3
func.func @f(%step: index) -> index {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %last = scf.for %i = %c0 to %c5 step %step iter_args(%a = %c0) -> index {
    scf.yield %i : index
  }
  return %last : index
}

// -----

// run: --input=0
// run: --input=-1
func.func @f(%step: index) -> index {
  %c0 = arith.constant 0 : index
  %c5 = arith.constant 5 : index
  %last = scf.for %i = %c0 to %c5 step %step iter_args(%a = %c0) -> index { // fails: is not positive
    scf.yield %i : index
  }
  return %last : index
}

// -----

// An assertion's text is only text.
// run: --input=1 --input=5
// prints: 5
func.func @f(%ok: i1, %v: i32) -> i32 {
  cf.assert %ok, "100%s {} sure"
  return %v : i32
}

// -----

// run: --input=0 --input=5
func.func @f(%ok: i1, %v: i32) -> i32 {
  cf.assert %ok, "100%s {} sure" // fails: 100%s {} sure
  return %v : i32
}

// -----

// A power with a negative exponent.
// run: --input=0 --input=0
// prints: 1
// run: --input=-1 --input=-3
// prints: -1
func.func @f(%base: i32, %power: i32) -> i32 {
  %r = math.ipowi %base, %power : i32
  return %r : i32
}

// -----

// run: --input=0 --input=-1
func.func @f(%base: i32, %power: i32) -> i32 {
  %r = math.ipowi %base, %power : i32 // fails: zero is raised to a negative power
  return %r : i32
}

// -----

// Unreachable code.
// run: --input=1 --input=5
// prints: 5
func.func @f(%ok: i1, %v: i32) -> i32 {
  cf.cond_br %ok, ^fine, ^never
^never:
  ub.unreachable
^fine:
  return %v : i32
}

// -----

// run: --input=0 --input=5
func.func @f(%ok: i1, %v: i32) -> i32 {
  cf.cond_br %ok, ^fine, ^never
^never:
  ub.unreachable // fails: was reached
^fine:
  return %v : i32
}

// -----

// Poison is zero.
// run:
// prints: 0
func.func @main() -> i32 {
  %p = ub.poison : i32
  return %p : i32
}
