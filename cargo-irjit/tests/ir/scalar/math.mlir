// Functions of floats, in `f64` so that all six printed digits are exact.
// run:
// prints: 0.625
// prints: 0.895665
// prints: 0.675132
// prints: 0.590144
// prints: 0.558599
// prints: 0.733169
// prints: 0.854988
// prints: 1
// prints: 0.810963
// prints: 1.20175
// prints: 0.623241
// prints: 0.376759
// prints: 1.86825
// prints: 1.54221
// prints: 0.868246
// prints: 0
// prints: -0.470004
// prints: -0.20412
// prints: 0.485508
// prints: -0.678072
// prints: 1
// prints: 1
// prints: 1.26491
// prints: 0.585097
// prints: 0.666492
// prints: 0.790569
// prints: 0.721484
// prints: 0.5546
// prints: 0
// prints: 1.5668
// prints: 2.7468
// prints: -0.625
// prints: 2.02386
// prints: 1
// prints: 0
// prints: 0
// prints: 1
// prints: -3.375
// prints: 0.585097
// prints: 0.810963
// prints: 1.5625
func.func @main() {
  %x = arith.constant 0.625 : f64
  %y = arith.constant -1.5 : f64
  %z = arith.constant 2.5 : f64
  %n = arith.constant 3 : i32
  %r0 = math.absf %x : f64
  vector.print %r0 : f64
  %r1 = math.acos %x : f64
  vector.print %r1 : f64
  %r2 = math.asin %x : f64
  vector.print %r2 : f64
  %r3 = math.asinh %x : f64
  vector.print %r3 : f64
  %r4 = math.atan %x : f64
  vector.print %r4 : f64
  %r5 = math.atanh %x : f64
  vector.print %r5 : f64
  %r6 = math.cbrt %x : f64
  vector.print %r6 : f64
  %r7 = math.ceil %x : f64
  vector.print %r7 : f64
  %r8 = math.cos %x : f64
  vector.print %r8 : f64
  %r9 = math.cosh %x : f64
  vector.print %r9 : f64
  %r10 = math.erf %x : f64
  vector.print %r10 : f64
  %r11 = math.erfc %x : f64
  vector.print %r11 : f64
  %r12 = math.exp %x : f64
  vector.print %r12 : f64
  %r13 = math.exp2 %x : f64
  vector.print %r13 : f64
  %r14 = math.expm1 %x : f64
  vector.print %r14 : f64
  %r15 = math.floor %x : f64
  vector.print %r15 : f64
  %r16 = math.log %x : f64
  vector.print %r16 : f64
  %r17 = math.log10 %x : f64
  vector.print %r17 : f64
  %r18 = math.log1p %x : f64
  vector.print %r18 : f64
  %r19 = math.log2 %x : f64
  vector.print %r19 : f64
  %r20 = math.round %x : f64
  vector.print %r20 : f64
  %r21 = math.roundeven %x : f64
  vector.print %r21 : f64
  %r22 = math.rsqrt %x : f64
  vector.print %r22 : f64
  %r23 = math.sin %x : f64
  vector.print %r23 : f64
  %r24 = math.sinh %x : f64
  vector.print %r24 : f64
  %r25 = math.sqrt %x : f64
  vector.print %r25 : f64
  %r26 = math.tan %x : f64
  vector.print %r26 : f64
  %r27 = math.tanh %x : f64
  vector.print %r27 : f64
  %r28 = math.trunc %x : f64
  vector.print %r28 : f64
  %r29 = math.acosh %z : f64
  vector.print %r29 : f64
  %r30 = math.atan2 %x, %y : f64
  vector.print %r30 : f64
  %r31 = math.copysign %x, %y : f64
  vector.print %r31 : f64
  %r32 = math.powf %x, %y : f64
  vector.print %r32 : f64
  %r33 = math.isfinite %x : f64
  vector.print %r33 : i1
  %r34 = math.isinf %x : f64
  vector.print %r34 : i1
  %r35 = math.isnan %x : f64
  vector.print %r35 : i1
  %r36 = math.isnormal %x : f64
  vector.print %r36 : i1
  %r37 = math.fpowi %y, %n : f64, i32
  vector.print %r37 : f64
  %r38a, %r38b = math.sincos %x : f64
  vector.print %r38a : f64
  vector.print %r38b : f64
  %r39 = math.fma %x, %y, %z : f64
  vector.print %r39 : f64
  return
}

// -----

// Clamping.
// run: --input 7
// prints: 2.000000e+00
func.func @f(%x: f32) -> f32 {
  %low = arith.constant -1.0 : f32
  %high = arith.constant 2.0 : f32
  %r = math.clampf %x to [%low, %high] : f32
  return %r : f32
}

// -----

// Functions of integers.
// run:
// prints: 24
// prints: 29
// prints: 28
// prints: 3
// prints: -7962624
func.func @main() {
  %a = arith.constant -24 : i32
  %b = arith.constant 5 : i32
  %r0 = math.absi %a : i32
  vector.print %r0 : i32
  %r1 = math.ctlz %b : i32
  vector.print %r1 : i32
  %r2 = math.ctpop %a : i32
  vector.print %r2 : i32
  %r3 = math.cttz %a : i32
  vector.print %r3 : i32
  %r4 = math.ipowi %a, %b : i32
  vector.print %r4 : i32
  return
}

// -----

func.func @f(%x: vector<2xf32>, %n: i32) {
  %r = math.fpowi %x, %n : vector<2xf32>, i32 // error: needs an exponent with the shape
  return
}
