// Integers are cut or extended to what their conversion reads.
// run:
// prints: -1 255 ff 4294967297 1 -128 65535 17 1|  42|42  |+0042|0X2A|A|100%
func.func @run() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %v0 = arith.constant -1 : i8
    %v1 = arith.constant -1 : i8
    %v2 = arith.constant -1 : i8
    %v3 = arith.constant 4294967297 : index
    %v4 = arith.constant 4294967297 : i64
    %v5 = arith.constant 128 : i32
    %v6 = arith.constant -1 : i32
    %v7 = arith.constant 15 : i16
    %v8 = arith.constant 1 : i1
    %v9 = arith.constant 42 : i32
    %v10 = arith.constant 42 : i32
    %v11 = arith.constant 42 : i32
    %v12 = arith.constant 42 : i32
    %v13 = arith.constant 65 : i8
    gpu.printf "%d %u %x %lld %d %hhd %hu %o %d|%4d|%-4i|%+05d|%#X|%c|100%%\n", %v0, %v1, %v2, %v3, %v4, %v5, %v6, %v7, %v8, %v9, %v10, %v11, %v12, %v13 : i8, i8, i8, index, i64, i32, i32, i16, i1, i32, i32, i32, i32, i8
    gpu.terminator
  }
  return
}

// -----

// Floats.
// run:
// prints: 1.500000 0.25 1.250000e+02 1e+10    -3.14|0.5
func.func @run() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %v0 = arith.constant 1.5 : f32
    %v1 = arith.constant 0.25 : f64
    %v2 = arith.constant 125.0 : f16
    %v3 = arith.constant 1.0e10 : f32
    %v4 = arith.constant -3.14159 : f64
    %v5 = arith.constant 0.5 : bf16
    gpu.printf "%f %.2lf %e %g %8.2f|%g\n", %v0, %v1, %v2, %v3, %v4, %v5 : f32, f64, f16, f32, f64, bf16
    gpu.terminator
  }
  return
}

// -----

// Outside a launch, with types that have a sign, an operand to spare, and a format that a NUL ends.
// run: --input 200 --input -3
// prints: 200 -3
func.func @run(%unsigned: ui8, %signed: si8) {
  gpu.printf "%d %d\n\00%n", %unsigned, %signed, %signed : ui8, si8, si8
  return
}

// -----

// Threads print in the order of their ids.
// not-on-card: there, the order is open
// run:
// prints: 0
// prints: 1
// prints: 2
func.func @run() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    gpu.printf "%zu\n", %tx : index
    gpu.terminator
  }
  return
}

// -----

// No format reads or writes memory, or takes an operand that is not there.
func.func @run(%n: i64) {
  gpu.printf "%n", %n : i64 // error: not supported: `gpu.printf` with `%n`
  gpu.printf "%s", %n : i64 // error: not supported: `gpu.printf` with `%s`
  gpu.printf "%p", %n : i64 // error: not supported: `gpu.printf` with `%p`
  gpu.printf "%*d", %n : i64 // error: not supported: `gpu.printf` with `%*`
  gpu.printf "%1$d", %n : i64 // error: not supported: `gpu.printf` with `%1$`
  gpu.printf "%Lf", %n : i64 // error: not supported: `gpu.printf` with `%L`
  gpu.printf "%1000d", %n : i64 // error: not supported: `gpu.printf` with `%1000d`
  gpu.printf "%", %n : i64 // error: not supported: `gpu.printf` with `%`
  gpu.printf "%d %d", %n : i64 // error: not supported: `gpu.printf` with no operand for its `%d`
  gpu.printf "%f", %n : i64 // error: not supported: `gpu.printf` that prints `i64` by `%f`
  return
}
