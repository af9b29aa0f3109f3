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
