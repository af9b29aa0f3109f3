// Over-wide shifts shift everything out.
// run: --input -8 --input 40
// prints: 0
// prints: 0
// prints: -1
func.func @main(%a: i32, %n: i32) {
  %left = arith.shli %a, %n : i32
  %right = arith.shrui %a, %n : i32
  %signed = arith.shrsi %a, %n : i32
  vector.print %left : i32
  vector.print %right : i32
  vector.print %signed : i32
  return
}

// -----
// A false promise does not change the result.
// run: --input 2147483647
// prints: 0
func.func @main(%a: i32) {
  %one = arith.constant 1 : i32
  %next = arith.addi %a, %one overflow<nsw> : i32
  %grew = arith.cmpi sgt, %next, %a : i32
  vector.print %grew : i1
  return
}

// -----
// run: --input -7 --input 2
// prints: -4
// prints: -3
// prints: 2147483645
// prints: 49
// prints: 0
func.func @main(%a: i32, %b: i32) {
  %floor = arith.floordivsi %a, %b : i32
  %ceil = arith.ceildivsi %a, %b : i32
  %unsigned = arith.ceildivui %a, %b : i32
  %square = math.ipowi %a, %b : i32
  %fraction = math.ipowi %b, %a : i32
  vector.print %floor : i32
  vector.print %ceil : i32
  vector.print %unsigned : i32
  vector.print %square : i32
  vector.print %fraction : i32
  return
}

// -----
// run: --input -1000000000000000000
// prints: -1000000000000000000000000000000000000000000000000000000
// prints: -1e+54
// prints: 1000000000000000000000000000000000000
func.func @main(%a: i64) {
  %wide = arith.extsi %a : i64 to i200
  %square = arith.muli %wide, %wide : i200
  %cube = arith.muli %square, %wide : i200
  %float = arith.sitofp %cube : i200 to f64
  %quotient = arith.divsi %cube, %wide : i200
  vector.print %cube : i200
  vector.print %float : f64
  vector.print %quotient : i200
  return
}

// -----

// LLVM cannot compile the rotation that it would make of these shifts.
// run: --input=-5 --input=3
// prints: -1
func.func @f(%x: i64, %k: i8) -> i64 {
  %a = arith.extsi %x : i64 to i200
  %q = arith.constant 31 : i8
  %o = arith.constant 1 : i8
  %k1 = arith.andi %k, %q : i8
  %k2 = arith.ori %k1, %o : i8
  %n = arith.extui %k2 : i8 to i200
  %w = arith.constant 200 : i200
  %m = arith.subi %w, %n : i200
  %l = arith.shli %a, %n : i200
  %y = arith.shrui %a, %m : i200
  %r = arith.ori %l, %y : i200
  %h = arith.constant 20 : i200
  %s = arith.shrui %r, %h : i200
  %t = arith.trunci %s : i200 to i64
  return %t : i64
}

// -----

// Nor a funnel shift of such a width. 403 is 3 modulo the width.
// run: --input 5 --input=-1 --input 403
// prints: 47
// prints: -1
// prints: 5
func.func @main(%x: i64, %y: i64, %k: i64) {
  %high = arith.extsi %x : i64 to i200
  %low = arith.extsi %y : i64 to i200
  %by = arith.extsi %k : i64 to i200
  %none = arith.subi %by, %by : i200
  %left = llvm.intr.fshl(%high, %low, %by) : (i200, i200, i200) -> i200
  %right = llvm.intr.fshr(%high, %low, %by) : (i200, i200, i200) -> i200
  %same = llvm.intr.fshl(%high, %low, %none) : (i200, i200, i200) -> i200
  %a = arith.trunci %left : i200 to i64
  %b = arith.trunci %right : i200 to i64
  %c = arith.trunci %same : i200 to i64
  vector.print %a : i64
  vector.print %b : i64
  vector.print %c : i64
  return
}

// -----

// A choice between two rotations by constants becomes one by a variable.
// run: --input 5 --input true
// prints: 200
// prints: 5
func.func @f(%x: i64, %c: i1) -> i64 {
  %a = arith.extsi %x : i64 to i200
  %b = arith.muli %a, %a : i200
  %c3 = arith.constant 3 : i200
  %c197 = arith.constant 197 : i200
  %c70 = arith.constant 70 : i200
  %c130 = arith.constant 130 : i200
  %l1 = arith.shli %b, %c3 : i200
  %r1 = arith.shrui %b, %c197 : i200
  %o1 = arith.ori %l1, %r1 : i200
  %l2 = arith.shli %b, %c70 : i200
  %r2 = arith.shrui %b, %c130 : i200
  %o2 = arith.ori %l2, %r2 : i200
  %r = arith.select %c, %o1, %o2 : i200
  vector.print %r : i200
  return %x : i64
}

// -----

// run: --input 1
// prints: 1
func.func @main(%x: i1) -> i1 {
  %a = vector.broadcast %x : i1 to vector<1xi1>
  %q = "llvm.intr.uadd.sat"(%a, %a) : (vector<1xi1>, vector<1xi1>) -> vector<1xi1>
  %e = vector.extract %q[0] : i1 from vector<1xi1>
  return %e : i1
}
