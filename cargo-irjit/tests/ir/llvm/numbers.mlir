// Integers.
// run:
// prints: -97
// prints: -103
// prints: -44
// prints: -33
// prints: 52
// prints: -1
// prints: 0
// prints: 0
// prints: -97
// prints: -97
// prints: -32
// prints: 19
// prints: -13
// prints: 77
// prints: -100
// prints: -100
// prints: 77
// prints: -23
// prints: -23
// prints: -128
// prints: 79
// prints: 4
// prints: 57
// prints: -30
// prints: -119
// prints: 0
// prints: 2
// prints: 100
// prints: 0
// prints: 0
// prints: 1
// prints: 0
// prints: 1
// prints: 1
// prints: 156
// prints: -100
// prints: -25600
// prints: -100
// prints: -100
func.func @main() {
  %a = llvm.mlir.constant(-100 : i8) : i8
  %b = llvm.mlir.constant(3 : i8) : i8
  %c = llvm.mlir.constant(77 : i8) : i8
  %add = llvm.add %a, %b : i8
  vector.print %add : i8
  %sub = llvm.sub %a, %b : i8
  vector.print %sub : i8
  %mul = llvm.mul %a, %b : i8
  vector.print %mul : i8
  %sdiv = llvm.sdiv %a, %b : i8
  vector.print %sdiv : i8
  %udiv = llvm.udiv %a, %b : i8
  vector.print %udiv : i8
  %srem = llvm.srem %a, %b : i8
  vector.print %srem : i8
  %urem = llvm.urem %a, %b : i8
  vector.print %urem : i8
  %and = llvm.and %a, %b : i8
  vector.print %and : i8
  %or = llvm.or %a, %b : i8
  vector.print %or : i8
  %xor = llvm.xor %a, %b : i8
  vector.print %xor : i8
  %shl = llvm.shl %a, %b : i8
  vector.print %shl : i8
  %lshr = llvm.lshr %a, %b : i8
  vector.print %lshr : i8
  %ashr = llvm.ashr %a, %b : i8
  vector.print %ashr : i8
  %smax = llvm.intr.smax(%a, %c) : (i8, i8) -> i8
  vector.print %smax : i8
  %smin = llvm.intr.smin(%a, %c) : (i8, i8) -> i8
  vector.print %smin : i8
  %umax = llvm.intr.umax(%a, %c) : (i8, i8) -> i8
  vector.print %umax : i8
  %umin = llvm.intr.umin(%a, %c) : (i8, i8) -> i8
  vector.print %umin : i8
  %sadd_sat = llvm.intr.sadd.sat(%a, %c) : (i8, i8) -> i8
  vector.print %sadd_sat : i8
  %uadd_sat = llvm.intr.uadd.sat(%a, %c) : (i8, i8) -> i8
  vector.print %uadd_sat : i8
  %ssub_sat = llvm.intr.ssub.sat(%a, %c) : (i8, i8) -> i8
  vector.print %ssub_sat : i8
  %usub_sat = llvm.intr.usub.sat(%a, %c) : (i8, i8) -> i8
  vector.print %usub_sat : i8
  %ctpop = llvm.intr.ctpop(%a) : (i8) -> i8
  vector.print %ctpop : i8
  %bitreverse = llvm.intr.bitreverse(%a) : (i8) -> i8
  vector.print %bitreverse : i8
  %fshl = llvm.intr.fshl(%a, %c, %b) : (i8, i8, i8) -> i8
  vector.print %fshl : i8
  %fshr = llvm.intr.fshr(%a, %c, %b) : (i8, i8, i8) -> i8
  vector.print %fshr : i8
  %ctlz = "llvm.intr.ctlz"(%a) <{is_zero_poison = false}> : (i8) -> i8
  vector.print %ctlz : i8
  %cttz = "llvm.intr.cttz"(%a) <{is_zero_poison = false}> : (i8) -> i8
  vector.print %cttz : i8
  %abs = "llvm.intr.abs"(%a) <{is_int_min_poison = false}> : (i8) -> i8
  vector.print %abs : i8
  %sadd = "llvm.intr.sadd.with.overflow"(%a, %c) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %sadd_over = llvm.extractvalue %sadd[1] : !llvm.struct<(i8, i1)>
  vector.print %sadd_over : i1
  %uadd = "llvm.intr.uadd.with.overflow"(%a, %c) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %uadd_over = llvm.extractvalue %uadd[1] : !llvm.struct<(i8, i1)>
  vector.print %uadd_over : i1
  %ssub = "llvm.intr.ssub.with.overflow"(%a, %c) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %ssub_over = llvm.extractvalue %ssub[1] : !llvm.struct<(i8, i1)>
  vector.print %ssub_over : i1
  %usub = "llvm.intr.usub.with.overflow"(%a, %c) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %usub_over = llvm.extractvalue %usub[1] : !llvm.struct<(i8, i1)>
  vector.print %usub_over : i1
  %smul = "llvm.intr.smul.with.overflow"(%a, %c) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %smul_over = llvm.extractvalue %smul[1] : !llvm.struct<(i8, i1)>
  vector.print %smul_over : i1
  %umul = "llvm.intr.umul.with.overflow"(%a, %c) : (i8, i8) -> !llvm.struct<(i8, i1)>
  %umul_over = llvm.extractvalue %umul[1] : !llvm.struct<(i8, i1)>
  vector.print %umul_over : i1
  %zext = llvm.zext %a : i8 to i16
  vector.print %zext : i16
  %sext = llvm.sext %a : i8 to i16
  vector.print %sext : i16
  %bswap = llvm.intr.bswap(%zext) : (i16) -> i16
  vector.print %bswap : i16
  %trunc = llvm.trunc %sext overflow<nsw> : i16 to i8
  vector.print %trunc : i8
  %less = llvm.icmp "slt" %a, %b : i8
  llvm.intr.assume %less : i1
  %likely = llvm.intr.expect %less, %less : i1
  %frozen = llvm.freeze %a : i8
  %least = llvm.select %likely, %frozen, %b : i1, i8
  vector.print %least : i8
  return
}

// -----

// Floats.
// run:
// prints: -1.875
// prints: -3.125
// prints: -1.5625
// prints: -4
// prints: -0
// prints: -0.625
// prints: 0.790569
// prints: 1.86825
// prints: 1.54221
// prints: -0.470004
// prints: -0.678072
// prints: -0.20412
// prints: 0.585097
// prints: 0.810963
// prints: 0.721484
// prints: 0.675132
// prints: 0.895665
// prints: 0.558599
// prints: 0.666492
// prints: 1.20175
// prints: 0.5546
// prints: 2.5
// prints: -2
// prints: -3
// prints: -2
// prints: -3
// prints: -2
// prints: -2
// prints: -2
// prints: 2.89661
// prints: 3.23817
// prints: -0.625
// prints: 0.625
// prints: -2.5
// prints: 0.625
// prints: -2.5
// prints: -4.0625
// prints: -4.0625
// prints: -0.064
// prints: -3
// prints: 4.29497e+09
// prints: 2
// prints: 2
// prints: 0.625
// prints: 0.625
// prints: 1
func.func @main() {
  %a = llvm.mlir.constant(0.625 : f64) : f64
  %b = llvm.mlir.constant(-2.5 : f64) : f64
  %n = llvm.mlir.constant(-3 : i32) : i32
  %fadd = llvm.fadd %b, %a : f64
  vector.print %fadd : f64
  %fsub = llvm.fsub %b, %a : f64
  vector.print %fsub : f64
  %fmul = llvm.fmul %b, %a : f64
  vector.print %fmul : f64
  %fdiv = llvm.fdiv %b, %a : f64
  vector.print %fdiv : f64
  %frem = llvm.frem %b, %a : f64
  vector.print %frem : f64
  %fneg = llvm.fneg %a {fastmathFlags = #llvm.fastmath<nnan, nsz>} : f64
  vector.print %fneg : f64
  %sqrt = llvm.intr.sqrt(%a) : (f64) -> f64
  vector.print %sqrt : f64
  %exp = llvm.intr.exp(%a) : (f64) -> f64
  vector.print %exp : f64
  %exp2 = llvm.intr.exp2(%a) : (f64) -> f64
  vector.print %exp2 : f64
  %log = llvm.intr.log(%a) : (f64) -> f64
  vector.print %log : f64
  %log2 = llvm.intr.log2(%a) : (f64) -> f64
  vector.print %log2 : f64
  %log10 = llvm.intr.log10(%a) : (f64) -> f64
  vector.print %log10 : f64
  %sin = llvm.intr.sin(%a) : (f64) -> f64
  vector.print %sin : f64
  %cos = llvm.intr.cos(%a) : (f64) -> f64
  vector.print %cos : f64
  %tan = llvm.intr.tan(%a) : (f64) -> f64
  vector.print %tan : f64
  %asin = llvm.intr.asin(%a) : (f64) -> f64
  vector.print %asin : f64
  %acos = llvm.intr.acos(%a) : (f64) -> f64
  vector.print %acos : f64
  %atan = llvm.intr.atan(%a) : (f64) -> f64
  vector.print %atan : f64
  %sinh = llvm.intr.sinh(%a) : (f64) -> f64
  vector.print %sinh : f64
  %cosh = llvm.intr.cosh(%a) : (f64) -> f64
  vector.print %cosh : f64
  %tanh = llvm.intr.tanh(%a) : (f64) -> f64
  vector.print %tanh : f64
  %fabs = llvm.intr.fabs(%b) : (f64) -> f64
  vector.print %fabs : f64
  %ceil = llvm.intr.ceil(%b) : (f64) -> f64
  vector.print %ceil : f64
  %floor = llvm.intr.floor(%b) : (f64) -> f64
  vector.print %floor : f64
  %trunc = llvm.intr.trunc(%b) : (f64) -> f64
  vector.print %trunc : f64
  %round = llvm.intr.round(%b) : (f64) -> f64
  vector.print %round : f64
  %roundeven = llvm.intr.roundeven(%b) : (f64) -> f64
  vector.print %roundeven : f64
  %rint = llvm.intr.rint(%b) : (f64) -> f64
  vector.print %rint : f64
  %nearbyint = llvm.intr.nearbyint(%b) : (f64) -> f64
  vector.print %nearbyint : f64
  %atan2 = llvm.intr.atan2(%a, %b) : (f64, f64) -> f64
  vector.print %atan2 : f64
  %pow = llvm.intr.pow(%a, %b) : (f64, f64) -> f64
  vector.print %pow : f64
  %copysign = llvm.intr.copysign(%a, %b) : (f64, f64) -> f64
  vector.print %copysign : f64
  %maxnum = llvm.intr.maxnum(%a, %b) : (f64, f64) -> f64
  vector.print %maxnum : f64
  %minnum = llvm.intr.minnum(%a, %b) : (f64, f64) -> f64
  vector.print %minnum : f64
  %maximum = llvm.intr.maximum(%a, %b) : (f64, f64) -> f64
  vector.print %maximum : f64
  %minimum = llvm.intr.minimum(%a, %b) : (f64, f64) -> f64
  vector.print %minimum : f64
  %fma = llvm.intr.fma(%a, %b, %b) : (f64, f64, f64) -> f64
  vector.print %fma : f64
  %fmuladd = llvm.intr.fmuladd(%a, %b, %b) : (f64, f64, f64) -> f64
  vector.print %fmuladd : f64
  %powi = llvm.intr.powi(%b, %n) : (f64, i32) -> f64
  vector.print %powi : f64
  %sitofp = llvm.sitofp %n : i32 to f32
  vector.print %sitofp : f32
  %uitofp = llvm.uitofp %n : i32 to f32
  vector.print %uitofp : f32
  %fptosi = llvm.fptosi %fabs : f64 to i32
  vector.print %fptosi : i32
  %fptoui = llvm.fptoui %fabs : f64 to i32
  vector.print %fptoui : i32
  %fptrunc = llvm.fptrunc %a : f64 to f32
  vector.print %fptrunc : f32
  %fpext = llvm.fpext %fptrunc : f32 to f64
  vector.print %fpext : f64
  %fcmp = llvm.fcmp "ogt" %a, %b : f64
  vector.print %fcmp : i1
  return
}

// -----

// Vectors.
// run:
// prints: 8
// prints: -90
// prints: 4
// prints: -1
// prints: -2
// prints: 6
// prints: -3
// prints: -3
// prints: 5
// prints: 0.5
// prints: -18
// prints: 1.5
// prints: -4
// prints: 1.5
// prints: -4
// prints: -12884901883
func.func @main() {
  %v = llvm.mlir.constant(dense<[6, -3, 5]> : vector<3xi32>) : vector<3xi32>
  %f = llvm.mlir.constant(dense<[1.5, -4.0]> : vector<2xf32>) : vector<2xf32>
  %two = llvm.mlir.constant(2 : i32) : i32
  %start = llvm.mlir.constant(3.0 : f32) : f32
  %add = "llvm.intr.vector.reduce.add"(%v) : (vector<3xi32>) -> i32
  vector.print %add : i32
  %mul = "llvm.intr.vector.reduce.mul"(%v) : (vector<3xi32>) -> i32
  vector.print %mul : i32
  %and = "llvm.intr.vector.reduce.and"(%v) : (vector<3xi32>) -> i32
  vector.print %and : i32
  %or = "llvm.intr.vector.reduce.or"(%v) : (vector<3xi32>) -> i32
  vector.print %or : i32
  %xor = "llvm.intr.vector.reduce.xor"(%v) : (vector<3xi32>) -> i32
  vector.print %xor : i32
  %smax = "llvm.intr.vector.reduce.smax"(%v) : (vector<3xi32>) -> i32
  vector.print %smax : i32
  %smin = "llvm.intr.vector.reduce.smin"(%v) : (vector<3xi32>) -> i32
  vector.print %smin : i32
  %umax = "llvm.intr.vector.reduce.umax"(%v) : (vector<3xi32>) -> i32
  vector.print %umax : i32
  %umin = "llvm.intr.vector.reduce.umin"(%v) : (vector<3xi32>) -> i32
  vector.print %umin : i32
  %fadd = "llvm.intr.vector.reduce.fadd"(%start, %f) : (f32, vector<2xf32>) -> f32
  vector.print %fadd : f32
  %fmul = "llvm.intr.vector.reduce.fmul"(%start, %f) : (f32, vector<2xf32>) -> f32
  vector.print %fmul : f32
  %fmax = llvm.intr.vector.reduce.fmax(%f) : (vector<2xf32>) -> f32
  vector.print %fmax : f32
  %fmin = llvm.intr.vector.reduce.fmin(%f) : (vector<2xf32>) -> f32
  vector.print %fmin : f32
  %fmaximum = llvm.intr.vector.reduce.fmaximum(%f) : (vector<2xf32>) -> f32
  vector.print %fmaximum : f32
  %fminimum = llvm.intr.vector.reduce.fminimum(%f) : (vector<2xf32>) -> f32
  vector.print %fminimum : f32
  %undef = llvm.mlir.undef : vector<3xi32>
  %poison = llvm.mlir.poison : vector<3xi32>
  %last = llvm.extractelement %v[%two : i32] : vector<3xi32>
  %moved = llvm.insertelement %last, %undef[%two : i32] : vector<3xi32>
  %pair = llvm.shufflevector %moved, %v [2, 4] : vector<3xi32>
  %bits = llvm.bitcast %pair : vector<2xi32> to i64
  vector.print %bits : i64
  return
}

// -----

// run: -e divide --input 1 --input 0
llvm.func @divide(%a: i32, %b: i32) -> i32 {
  %q = llvm.sdiv %a, %b : i32 // fails: zero
  llvm.return %q : i32
}

// -----

// run: -e divide --input 1 --input 0
llvm.func @divide(%a: i32, %b: i32) -> i32 {
  %q = llvm.udiv %a, %b : i32 // fails: zero
  llvm.return %q : i32
}

// -----

// run: -e divide --input 1 --input 0
llvm.func @divide(%a: i32, %b: i32) -> i32 {
  %q = llvm.srem %a, %b : i32 // fails: zero
  llvm.return %q : i32
}

// -----

// run: -e divide --input 1 --input 0
llvm.func @divide(%a: i32, %b: i32) -> i32 {
  %q = llvm.urem %a, %b : i32 // fails: zero
  llvm.return %q : i32
}

// -----

// run: -e lane --input 3
llvm.func @lane(%i: i32) -> i32 {
  %v = llvm.mlir.zero : vector<3xi32>
  %x = llvm.extractelement %v[%i : i32] : vector<3xi32> // fails: index 3 is out of bounds
  llvm.return %x : i32
}

// -----

// run: --input 3
func.func @lane(%i: i32) {
  %v = llvm.mlir.zero : vector<3xi32>
  %w = llvm.insertelement %i, %v[%i : i32] : vector<3xi32> // fails: index 3 is out of bounds
  vector.print %w : vector<3xi32>
  return
}

// -----

// A position beyond 64 bits does not wrap into range.
// run:
func.func @f() -> f32 {
  %v = arith.constant dense<[1.0,2.0]> : vector<2xf32>
  %n = arith.constant 18446744073709551617 : i128
  %r = llvm.extractelement %v[%n : i128] : vector<2xf32> // fails: index 9223372036854775807 is out of bounds
  return %r : f32
}
