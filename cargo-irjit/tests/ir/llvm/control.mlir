// The counter does not wrap past the end.
// run: --input 9223372036854775800 --input 5
// prints: 9223372036854775800
// prints: 9223372036854775805
func.func @main(%from: i64, %step: i64) {
  %end = arith.constant 9223372036854775807 : i64
  scf.for %i = %from to %end step %step : i64 {
    vector.print %i : i64
  }
  return
}

// -----
// run: --input 100
// prints: 100
// prints: -56
func.func @main(%step: i8) {
  %end = arith.constant 255 : i8
  scf.for unsigned %i = %step to %end step %step : i8 {
    vector.print %i : i8
  }
  return
}

// -----
// Several edges reach one block with different values.
// run: --input 2
// prints: 20
// run: --input 3
// prints: 3
func.func @main(%flag: i32) {
  %ten = arith.constant 10 : i32
  %twenty = arith.constant 20 : i32
  cf.switch %flag : i32, [default: ^end(%flag : i32), 1: ^end(%ten : i32), 2: ^end(%twenty : i32)]
^end(%value: i32):
  vector.print %value : i32
  return
}

// -----
// run: --input 0
func.func private @deeper(%n: i64) -> i64 {
  %inner = call @deeper(%n) : (i64) -> i64 // fails: would overflow the stack
  %sum = arith.addi %inner, %n : i64
  return %sum : i64
}
func.func @main(%n: i64) -> i64 {
  %result = call @deeper(%n) : (i64) -> i64
  return %result : i64
}

// -----
// Loops over Rust's slices are vectorised, with no test for overlap.
// lower: -e scale --target x86_64-unknown-linux-gnu --cpu x86-64-v3 --emit llvm
// expect: fmul <8 x float>
// expect-not: vector.memcheck
func.func @scale(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %x[%i] : memref<?xf32>
    %w = arith.mulf %a, %v : f32
    memref.store %w, %y[%i] : memref<?xf32>
  }
  return
}
