func.func @f(%i: i32, %x: f32, %v: vector<4xf32>, %m: memref<4xf32>) {
  %a = "arith.addf"(%i, %i) : (i32, i32) -> i32 // error: needs `lhs` to be a float
  %b = "arith.addf"(%x, %v) : (f32, vector<4xf32>) -> f32 // error: needs `rhs` to be `f32` to go with `lhs`
  %c = "arith.cmpi"(%i, %i) : (i32, i32) -> i1 // error: needs the attribute `predicate`
  %d = "arith.cmpi"(%i, %i) {predicate = 99} : (i32, i32) -> i1 // error: to be an integer comparison
  %e = arith.fptosi %v : vector<4xf32> to vector<2xi32> // error: differ in shape
  %f = arith.fptosi %x : f32 to vector<2xi32> // error: cannot make `vector<2xi32>` of scalars
  %g = "arith.negf"(%x) ({}) : (f32) -> f32 // error: cannot have 1 region
  return
}

// -----
// Each function is checked by itself.
func.func @unfinished() {
  %a = arith.constant 1 : i32 // error: must end with a terminator, not with `arith.constant`
}
func.func @early() {
  return // error: must be the last op of its block
  return
}
func.func @misplaced() {
  scf.execute_region {
    func.return // error: must stand directly in `func.func`
  }
  return
}
func.func @wrong_result(%x: f32) -> i32 {
  return %x : f32 // error: gives `f32`, but `@wrong_result` returns `i32`
}

// -----
func.func @yields(%c: i1, %x: f32, %n: index) {
  %a = scf.if %c -> i32 {
    scf.yield %x : f32 // error: passes `f32`, but its `scf.if` takes `i32`
  } else {
    scf.yield %x : f32
  }
  %b = scf.for %i = %n to %n step %n iter_args(%y = %x) -> f32 {
    scf.yield // error: passes nothing, but its `scf.for` takes `f32`
  }
  return
}

// -----
func.func @arguments(%x: f32) {
  cf.br ^next(%x : f32) // error: passes `f32`, but its destination takes `i32`
^next(%y: i32):
  return
}
func.func @to_entry() {
^entry:
  cf.br ^entry // error: cannot branch to the entry block
}

// -----
// An op whose row does not hold is looked at no further, wherever it stands.
func.func @f() {
  "func.return"() ({ // error: cannot have 1 region
    "builtin.module"() : () -> () // error: not supported: `builtin.module` inside `func.return`
  }) : () -> ()
}
