// Integers are divided as floats, with the same results at the ends of their ranges.
// lower: -e main --cpu x86-64-v3 --target x86_64-unknown-linux-gnu --emit mlir --after divide-as-floats
// expect: arith.divf
// expect-not: arith.divsi
// run: --input 4xi32=2147483647,-2147483648,-2,2147483646 --input 4xi32=3,1,-7,2147483647
// prints: ( 715827882, -2147483648, 0, 0 )
// prints: ( 1, 0, -2, 2147483646 )
// prints: ( 715827882, -2147483648, 1, 0 )
// prints: ( 1, 0, 5, 2147483646 )
// prints: 2147483647 -2147483648 -2 2147483646
// prints: 3 1 -7 2147483647
func.func @main(%x: memref<4xi32>, %y: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %a = vector.load %x[%c0] : memref<4xi32>, vector<4xi32>
  %b = vector.load %y[%c0] : memref<4xi32>, vector<4xi32>
  %signed = arith.divsi %a, %b : vector<4xi32>
  vector.print %signed : vector<4xi32>
  %signed_rest = arith.remsi %a, %b : vector<4xi32>
  vector.print %signed_rest : vector<4xi32>
  %unsigned = arith.divui %a, %b : vector<4xi32>
  vector.print %unsigned : vector<4xi32>
  %unsigned_rest = arith.remui %a, %b : vector<4xi32>
  vector.print %unsigned_rest : vector<4xi32>
  return
}

// -----

// The remainder of the least number by -1 is zero, though the quotient does not fit.
// run: --input=-2147483648 --input=-1
// prints: ( 0, 0, 0, 0 )
func.func @main(%x: i32, %y: i32) {
  %a = vector.broadcast %x : i32 to vector<4xi32>
  %b = vector.broadcast %y : i32 to vector<4xi32>
  %rest = arith.remsi %a, %b : vector<4xi32>
  vector.print %rest : vector<4xi32>
  return
}
