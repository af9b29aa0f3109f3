// Conversions to integers saturate, and NaN gives zero.
// run: --input 1e10
// prints: 2147483647
// prints: -128
// prints: 0
// prints: 0
func.func @main(%x: f32) {
  %negative = arith.negf %x : f32
  %nan = math.sqrt %negative : f32
  %high = arith.fptosi %x : f32 to i32
  %low = arith.fptosi %negative : f32 to i8
  %unsigned = arith.fptoui %negative : f32 to i16
  %zero = arith.fptosi %nan : f32 to i64
  vector.print %high : i32
  vector.print %low : i8
  vector.print %unsigned : i16
  vector.print %zero : i64
  return
}

// -----
// Each op rounds: 256 + 1 is 256 in `bf16`, as 2048 + 1 is 2048 in `f16`.
// run: --input 1
// prints: 256
// prints: 2048
func.func @main(%x: f32) {
  %b = arith.truncf %x : f32 to bf16
  %b0 = arith.constant 256.0 : bf16
  %b1 = arith.addf %b0, %b : bf16
  %b2 = arith.addf %b1, %b : bf16
  vector.print %b2 : bf16
  %h = arith.truncf %x : f32 to f16
  %h0 = arith.constant 2048.0 : f16
  %ones = vector.broadcast %h : f16 to vector<4xf16>
  %sum = vector.reduction <add>, %ones, %h0 : vector<4xf16> into f16
  vector.print %sum : f16
  return
}

// -----
// Just above a tie, which rounding through `f32` would lose.
// run: --input 257.000000001
// prints: 258
func.func @main(%x: f64) {
  %b = arith.truncf %x : f64 to bf16
  vector.print %b : bf16
  return
}

// -----
// run: --input 2xf32=257,-257 --entry-point-result void
// prints: ( 256, -256 )
// prints: ( 256, -258 )
// prints: ( 258, -256 )
// prints: ( 256, -256 )
// prints: ( 258, -258 )
func.func @main(%m: tensor<2xf32>) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %x = vector.transfer_read %m[%c0], %pad : tensor<2xf32>, vector<2xf32>
  %even = arith.truncf %x to_nearest_even : vector<2xf32> to vector<2xbf16>
  %down = arith.truncf %x downward : vector<2xf32> to vector<2xbf16>
  %up = arith.truncf %x upward : vector<2xf32> to vector<2xbf16>
  %in = arith.truncf %x toward_zero : vector<2xf32> to vector<2xbf16>
  %out = arith.truncf %x to_nearest_away : vector<2xf32> to vector<2xbf16>
  vector.print %even : vector<2xbf16>
  vector.print %down : vector<2xbf16>
  vector.print %up : vector<2xbf16>
  vector.print %in : vector<2xbf16>
  vector.print %out : vector<2xbf16>
  return
}

// -----
// A kernel may have the name of the libm function that it uses.
// run: --input 8
// prints: 3
func.func private @cbrt(%x: f64) -> f64 attributes {no_inline} {
  %root = math.cbrt %x : f64
  %one = arith.constant 1.0 : f64
  %more = arith.addf %root, %one : f64
  return %more : f64
}
func.func @main(%x: f64) {
  %y = call @cbrt(%x) : (f64) -> f64
  vector.print %y : f64
  return
}

// -----
// run: --input -2 --input -3
// prints: -0.125
// prints: -32
func.func @main(%x: f32, %n: i32) {
  %five = arith.constant 5 : i32
  %variable = math.fpowi %x, %n : f32, i32
  %constant = math.fpowi %x, %five : f32, i32
  vector.print %variable : f32
  vector.print %constant : f32
  return
}
