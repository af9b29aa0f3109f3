// run:
// prints: 1.25, 0.75
// prints: -2.75, 1.75
// prints: -0.875, 2.875
// prints: -0.5, 0.5
// prints: -3.83222, -4.75451
// prints: -0.553574, 0.402359
// prints: 0.75, -1.25
// prints: -0.75, -1.25
// prints: -0.514496, 0.857493
// prints: 0.594869, 1.05065
// prints: 0.408077, -0.720741
// prints: 0.148948, 0.448269
// prints: -0.851052, 0.448269
// prints: 0.376886, 2.11122
// prints: 0.242754, 1.3734
// prints: -1.28722, 1.17211
// prints: 1.38174, 1.09193
// prints: -0.160808, 0.975363
// prints: -1.37261, 0.385796
// prints: 3.09375, 0.15625
// prints: 1.45774, 2.11122
// prints: 0
// prints: 1
// prints: -4683743611391574016
// prints: 2, -0.5
func.func private @show(%z: complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  vector.print %re : f32 punctuation <comma>
  vector.print %im : f32
  return
}

func.func @main() {
  %z = complex.constant [-0.75 : f32, 1.25 : f32] : complex<f32>
  %w = complex.constant [2.0 : f32, -0.5 : f32] : complex<f32>
  %add = complex.add %z, %w : complex<f32>
  call @show(%add) : (complex<f32>) -> ()
  %sub = complex.sub %z, %w : complex<f32>
  call @show(%sub) : (complex<f32>) -> ()
  %mul = complex.mul %z, %w : complex<f32>
  call @show(%mul) : (complex<f32>) -> ()
  %div = complex.div %z, %w : complex<f32>
  call @show(%div) : (complex<f32>) -> ()
  %pow = complex.pow %z, %w : complex<f32>
  call @show(%pow) : (complex<f32>) -> ()
  %atan2 = complex.atan2 %z, %w : complex<f32>
  call @show(%atan2) : (complex<f32>) -> ()
  %neg = complex.neg %z : complex<f32>
  call @show(%neg) : (complex<f32>) -> ()
  %conj = complex.conj %z : complex<f32>
  call @show(%conj) : (complex<f32>) -> ()
  %sign = complex.sign %z : complex<f32>
  call @show(%sign) : (complex<f32>) -> ()
  %sqrt = complex.sqrt %z : complex<f32>
  call @show(%sqrt) : (complex<f32>) -> ()
  %rsqrt = complex.rsqrt %z : complex<f32>
  call @show(%rsqrt) : (complex<f32>) -> ()
  %exp = complex.exp %z : complex<f32>
  call @show(%exp) : (complex<f32>) -> ()
  %expm1 = complex.expm1 %z : complex<f32>
  call @show(%expm1) : (complex<f32>) -> ()
  %log = complex.log %z : complex<f32>
  call @show(%log) : (complex<f32>) -> ()
  %log1p = complex.log1p %z : complex<f32>
  call @show(%log1p) : (complex<f32>) -> ()
  %sin = complex.sin %z : complex<f32>
  call @show(%sin) : (complex<f32>) -> ()
  %cos = complex.cos %z : complex<f32>
  call @show(%cos) : (complex<f32>) -> ()
  %tan = complex.tan %z : complex<f32>
  call @show(%tan) : (complex<f32>) -> ()
  %tanh = complex.tanh %z : complex<f32>
  call @show(%tanh) : (complex<f32>) -> ()
  %three = arith.constant 3 : i32
  %cube = complex.powi %z, %three : complex<f32>, i32
  call @show(%cube) : (complex<f32>) -> ()
  %abs = complex.abs %z : complex<f32>
  %angle = complex.angle %z : complex<f32>
  %polar = complex.create %abs, %angle : complex<f32>
  call @show(%polar) : (complex<f32>) -> ()
  %eq = complex.eq %z, %w : complex<f32>
  %neq = complex.neq %z, %w : complex<f32>
  vector.print %eq : i1
  vector.print %neq : i1
  %bits = complex.bitcast %w : complex<f32> to i64
  vector.print %bits : i64
  %back = complex.bitcast %bits : i64 to complex<f32>
  call @show(%back) : (complex<f32>) -> ()
  return
}

// -----

// Nothing overflows on the way, and zeros and infinities give what C asks for.
// run:
// prints: 5e+30
// prints: 1, 0
// prints: inf, inf
// prints: 0, 0
// prints: 1.90298e+19, -7.88239e+18
// prints: 0, -2
// prints: 2.42575e+38, inf
// prints: 1, 0
// prints: 1e-20, 1e-20
// prints: 1e-20, 1e-20
// prints: 0, 0
// prints: 1, 0
// prints: 0, 0
func.func private @show(%z: complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  vector.print %re : f32 punctuation <comma>
  vector.print %im : f32
  return
}

func.func @main() {
  %huge = complex.constant [3.0e38 : f32, -3.0e38 : f32] : complex<f32>
  %large = complex.constant [3.0e30 : f32, 4.0e30 : f32] : complex<f32>
  %tiny = complex.constant [1.0e-20 : f32, 1.0e-20 : f32] : complex<f32>
  %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
  %infinite = complex.constant [0x7F800000 : f32, 1.0 : f32] : complex<f32>
  %far = complex.constant [89.0 : f32, 1.0 : f32] : complex<f32>
  %below = complex.constant [-4.0 : f32, -0.0 : f32] : complex<f32>
  %length = complex.abs %large : complex<f32>
  vector.print %length : f32
  %0 = complex.div %large, %large : complex<f32>
  call @show(%0) : (complex<f32>) -> ()
  %1 = complex.div %large, %zero : complex<f32>
  call @show(%1) : (complex<f32>) -> ()
  %2 = complex.div %large, %infinite : complex<f32>
  call @show(%2) : (complex<f32>) -> ()
  %3 = complex.sqrt %huge : complex<f32>
  call @show(%3) : (complex<f32>) -> ()
  %4 = complex.sqrt %below : complex<f32>
  call @show(%4) : (complex<f32>) -> ()
  %5 = complex.exp %far : complex<f32>
  call @show(%5) : (complex<f32>) -> ()
  %6 = complex.tanh %far : complex<f32>
  call @show(%6) : (complex<f32>) -> ()
  %7 = complex.expm1 %tiny : complex<f32>
  call @show(%7) : (complex<f32>) -> ()
  %8 = complex.log1p %tiny : complex<f32>
  call @show(%8) : (complex<f32>) -> ()
  %9 = complex.sign %zero : complex<f32>
  call @show(%9) : (complex<f32>) -> ()
  %10 = complex.pow %zero, %zero : complex<f32>
  call @show(%10) : (complex<f32>) -> ()
  %11 = complex.pow %zero, %far : complex<f32>
  call @show(%11) : (complex<f32>) -> ()
  return
}

// -----

func.func @invalid(%bits: i32) {
  %0 = complex.constant [1.0 : f32, 2.0 : f64] : complex<f32> // error: needs two numbers
  %1 = complex.bitcast %bits : i32 to complex<f32> // error: of its width
  return
}
