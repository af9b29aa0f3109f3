!v = vector<7xf32>

// The special values of `f32`. The sign of a NaN means nothing.
// run:
// prints: ( 1, 1, 2.71828, 0.367879, inf, 0, nan )
// prints: ( 1, 1, 2, 0.5, inf, 0, nan )
// prints: ( 0, -0, 1.71828, -0.632121, inf, -1, nan )
// prints: ( -inf, -inf, 0, nan, inf, nan, nan )
// prints: ( -inf, -inf, 0, nan, inf, nan, nan )
// prints: ( -inf, -inf, 0, nan, inf, nan, nan )
// prints: ( 0, -0, 0.693147, -inf, inf, nan, nan )
// prints: ( 0, -0, 0.761594, -0.761594, 1, -1, nan )
// prints: ( 0, -0, 0.842701, -0.842701, 1, -1, nan )
// prints: ( 0, -0, 0.841471, -0.841471, nan, nan, nan )
// prints: ( 1, 1, 0.540302, 0.540302, nan, nan, nan )
// prints: ( 1, 1, 1, 1, 1, 1, 1 )
// prints: ( inf, inf, 1, nan, 0, 0, nan )
// prints: ( 0, 0, 1, 1, inf, inf, nan )
// prints: ( 0, -0, 1, -1, inf, -inf, nan )
// prints: ( inf, -inf, 1, -1, 0, -0, nan )
// prints: ( 0, 0, 1, 1, inf, inf, nan )
// prints: ( 0, 0, 1, 1, inf, inf, nan )
// prints: ( inf, inf, 1, 1, 0, 0, nan )
// prints: ( nan, nan, 1, nan, nan, nan, nan )
func.func private @show(%x: !v) {
  %is_nan = math.isnan %x : !v
  %nan = arith.constant dense<0x7FC00000> : !v
  %y = arith.select %is_nan, %nan, %x : vector<7xi1>, !v
  vector.print %y : !v
  return
}

func.func @main() {
  %x = arith.constant dense<[0.0, -0.0, 1.0, -1.0, 0x7F800000, 0xFF800000, 0x7FC00000]> : !v
  %exp = math.exp %x : !v
  call @show(%exp) : (!v) -> ()
  %exp2 = math.exp2 %x : !v
  call @show(%exp2) : (!v) -> ()
  %expm1 = math.expm1 %x : !v
  call @show(%expm1) : (!v) -> ()
  %log = math.log %x : !v
  call @show(%log) : (!v) -> ()
  %log2 = math.log2 %x : !v
  call @show(%log2) : (!v) -> ()
  %log10 = math.log10 %x : !v
  call @show(%log10) : (!v) -> ()
  %log1p = math.log1p %x : !v
  call @show(%log1p) : (!v) -> ()
  %tanh = math.tanh %x : !v
  call @show(%tanh) : (!v) -> ()
  %erf = math.erf %x : !v
  call @show(%erf) : (!v) -> ()
  %sin = math.sin %x : !v
  call @show(%sin) : (!v) -> ()
  %cos = math.cos %x : !v
  call @show(%cos) : (!v) -> ()
  %powers = arith.constant dense<[0.0, -0.5, 2.0, 3.0, -5.0, 4.0, 0x7F800000, 0xFF800000, 0x7FC00000]> : vector<9xf32>
  affine.for %i = 0 to 9 {
    %power = vector.extract %powers[%i] : f32 from vector<9xf32>
    %y = vector.broadcast %power : f32 to !v
    %pow = math.powf %x, %y : !v
    func.call @show(%pow) : (!v) -> ()
  }
  return
}

// -----

!v = vector<7xf64>

// The special values of `f64`. The sign of a NaN means nothing.
// run:
// prints: ( 1, 1, 2.71828, 0.367879, inf, 0, nan )
// prints: ( 1, 1, 2, 0.5, inf, 0, nan )
// prints: ( 0, -0, 1.71828, -0.632121, inf, -1, nan )
// prints: ( -inf, -inf, 0, nan, inf, nan, nan )
// prints: ( 0, -0, 0.761594, -0.761594, 1, -1, nan )
func.func private @show(%x: !v) {
  %is_nan = math.isnan %x : !v
  %nan = arith.constant dense<0x7FF8000000000000> : !v
  %y = arith.select %is_nan, %nan, %x : vector<7xi1>, !v
  vector.print %y : !v
  return
}

func.func @main() {
  %x = arith.constant dense<[0.0, -0.0, 1.0, -1.0, 0x7FF0000000000000, 0xFFF0000000000000, 0x7FF8000000000000]> : !v
  %exp = math.exp %x : !v
  call @show(%exp) : (!v) -> ()
  %exp2 = math.exp2 %x : !v
  call @show(%exp2) : (!v) -> ()
  %expm1 = math.expm1 %x : !v
  call @show(%expm1) : (!v) -> ()
  %log = math.log %x : !v
  call @show(%log) : (!v) -> ()
  %tanh = math.tanh %x : !v
  call @show(%tanh) : (!v) -> ()
  return
}

// -----

// The 16-bit formats are worked out in `f32`, and nothing is called.
// run: --input 2
// prints: 7.39062
// lower: --emit llvm
// expect-not: expf
// expect-not: llvm.exp
func.func @half(%x: f32) {
  %half = arith.truncf %x : f32 to f16
  %y = math.exp %half : f16
  vector.print %y : f16
  return
}
