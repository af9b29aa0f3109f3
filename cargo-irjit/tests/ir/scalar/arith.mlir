// Integers.
// run:
// prints: -18
// prints: -28
// prints: -115
// prints: -4
// prints: 858993454
// prints: -4
// prints: 858993455
// prints: -5
// prints: -3
// prints: 3
// prints: 1
// prints: -19
// prints: -20
// prints: -736
// prints: -1
// prints: 134217727
// prints: 5
// prints: -23
// prints: -23
// prints: 5
// prints: -18
// prints: -46
// prints: 1
// prints: -115
// prints: -1
// prints: -115
// prints: 4
// prints: 0
func.func @main() {
  %a = arith.constant -23 : i32
  %b = arith.constant 5 : i32
  %r0 = arith.addi %a, %b : i32
  vector.print %r0 : i32
  %r1 = arith.subi %a, %b : i32
  vector.print %r1 : i32
  %r2 = arith.muli %a, %b : i32
  vector.print %r2 : i32
  %r3 = arith.divsi %a, %b : i32
  vector.print %r3 : i32
  %r4 = arith.divui %a, %b : i32
  vector.print %r4 : i32
  %r5 = arith.ceildivsi %a, %b : i32
  vector.print %r5 : i32
  %r6 = arith.ceildivui %a, %b : i32
  vector.print %r6 : i32
  %r7 = arith.floordivsi %a, %b : i32
  vector.print %r7 : i32
  %r8 = arith.remsi %a, %b : i32
  vector.print %r8 : i32
  %r9 = arith.remui %a, %b : i32
  vector.print %r9 : i32
  %r10 = arith.andi %a, %b : i32
  vector.print %r10 : i32
  %r11 = arith.ori %a, %b : i32
  vector.print %r11 : i32
  %r12 = arith.xori %a, %b : i32
  vector.print %r12 : i32
  %r13 = arith.shli %a, %b : i32
  vector.print %r13 : i32
  %r14 = arith.shrsi %a, %b : i32
  vector.print %r14 : i32
  %r15 = arith.shrui %a, %b : i32
  vector.print %r15 : i32
  %r16 = arith.maxsi %a, %b : i32
  vector.print %r16 : i32
  %r17 = arith.maxui %a, %b : i32
  vector.print %r17 : i32
  %r18 = arith.minsi %a, %b : i32
  vector.print %r18 : i32
  %r19 = arith.minui %a, %b : i32
  vector.print %r19 : i32
  %r20 = arith.addi %a, %b overflow<nsw, nuw> : i32
  vector.print %r20 : i32
  %r21a, %r21b = arith.addui_extended %a, %a : i32, i1
  vector.print %r21a : i32
  vector.print %r21b : i1
  %r22a, %r22b = arith.mulsi_extended %a, %b : i32
  vector.print %r22a : i32
  vector.print %r22b : i32
  %r23a, %r23b = arith.mului_extended %a, %b : i32
  vector.print %r23a : i32
  vector.print %r23b : i32
  %r24 = arith.cmpi ult, %a, %b : i32
  vector.print %r24 : i1
  return
}

// -----

// Floats.
// run:
// prints: -1.75
// prints: -3.25
// prints: -1.875
// prints: -3.33333
// prints: -0.25
// prints: 0.75
// prints: -2.5
// prints: 0.75
// prints: -2.5
// prints: 2.5
// prints: 1
// prints: -2.5
func.func @main() {
  %x = arith.constant -2.5 : f32
  %y = arith.constant 0.75 : f32
  %r0 = arith.addf %x, %y : f32
  vector.print %r0 : f32
  %r1 = arith.subf %x, %y : f32
  vector.print %r1 : f32
  %r2 = arith.mulf %x, %y : f32
  vector.print %r2 : f32
  %r3 = arith.divf %x, %y : f32
  vector.print %r3 : f32
  %r4 = arith.remf %x, %y : f32
  vector.print %r4 : f32
  %r5 = arith.maximumf %x, %y : f32
  vector.print %r5 : f32
  %r6 = arith.minimumf %x, %y : f32
  vector.print %r6 : f32
  %r7 = arith.maxnumf %x, %y : f32
  vector.print %r7 : f32
  %r8 = arith.minnumf %x, %y : f32
  vector.print %r8 : f32
  %r9 = arith.negf %x fastmath<nnan> : f32
  vector.print %r9 : f32
  %r10 = arith.cmpf olt, %x, %y : f32
  vector.print %r10 : i1
  %r11 = arith.select %r10, %x, %y : f32
  vector.print %r11 : f32
  return
}

// -----

// Casts.
// run:
// prints: -23
// prints: 4294967273
// prints: -23
// prints: -2.5
// prints: -2.5
// prints: -23
// prints: 4.29497e+09
// prints: -2
// prints: 4294967273
// prints: 18446744073709551593
// prints: 4294967273
// prints: -1071644672
func.func @main() {
  %a = arith.constant -23 : i32
  %x = arith.constant -2.5 : f32
  %r0 = arith.extsi %a : i32 to i64
  vector.print %r0 : i64
  %r1 = arith.extui %a : i32 to i64
  vector.print %r1 : i64
  %r2 = arith.trunci %a : i32 to i8
  vector.print %r2 : i8
  %r3 = arith.extf %x : f32 to f64
  vector.print %r3 : f64
  %r4 = arith.truncf %r3 : f64 to f32
  vector.print %r4 : f32
  %r5 = arith.sitofp %a : i32 to f32
  vector.print %r5 : f32
  %r6 = arith.uitofp %a : i32 to f64
  vector.print %r6 : f64
  %r7 = arith.fptosi %x : f32 to i32
  vector.print %r7 : i32
  %r8 = arith.fptoui %r6 : f64 to i64
  vector.print %r8 : i64
  %r9 = arith.index_cast %a : i32 to index
  vector.print %r9 : index
  %r10 = arith.index_castui %a : i32 to index
  vector.print %r10 : index
  %r11 = arith.bitcast %x : f32 to i32
  vector.print %r11 : i32
  return
}

// -----

// Each rounding mode, on ties, an exact value, an overflow and an underflow.
// run:
// prints: ( 2048, -2048, 2052, 3, inf, 0 )
// prints: ( 2048, -2050, 2050, 3, 65504, 0 )
// prints: ( 2050, -2048, 2052, 3, inf, 5.96046e-08 )
// prints: ( 2048, -2048, 2050, 3, 65504, 0 )
// prints: ( 2050, -2050, 2052, 3, inf, 0 )
func.func @main() {
  %x = arith.constant dense<[2049.0, -2049.0, 2051.5, 3.0, 1.0e6, 1.0e-9]> : vector<6xf32>
  %to_nearest_even = arith.truncf %x to_nearest_even : vector<6xf32> to vector<6xf16>
  vector.print %to_nearest_even : vector<6xf16>
  %downward = arith.truncf %x downward : vector<6xf32> to vector<6xf16>
  vector.print %downward : vector<6xf16>
  %upward = arith.truncf %x upward : vector<6xf32> to vector<6xf16>
  vector.print %upward : vector<6xf16>
  %toward_zero = arith.truncf %x toward_zero : vector<6xf32> to vector<6xf16>
  vector.print %toward_zero : vector<6xf16>
  %to_nearest_away = arith.truncf %x to_nearest_away : vector<6xf32> to vector<6xf16>
  vector.print %to_nearest_away : vector<6xf16>
  return
}

// -----

// `ceildivsi` by zero.
// run: --input 7 --input 0
func.func @f(%a: i32, %b: i32) {
  %r = arith.ceildivsi %a, %b : i32 // fails: zero
  return
}

// -----

// `ceildivui` by zero.
// run: --input 7 --input 0
func.func @f(%a: i32, %b: i32) {
  %r = arith.ceildivui %a, %b : i32 // fails: zero
  return
}

// -----

// `floordivsi` by zero.
// run: --input 7 --input 0
func.func @f(%a: i32, %b: i32) {
  %r = arith.floordivsi %a, %b : i32 // fails: zero
  return
}

// -----

// `remui` by zero.
// run: --input 7 --input 0
func.func @f(%a: i32, %b: i32) {
  %r = arith.remui %a, %b : i32 // fails: zero
  return
}

// -----

func.func @f(%a: i32) {
  %r = arith.extsi %a : i32 to i16 // error: needs a wider result
  return
}

// -----

func.func @f(%a: f32) {
  %r = arith.truncf %a : f32 to f32 // error: needs a narrower result
  return
}

// -----

func.func @f(%a: i32) {
  %r = arith.index_cast %a : i32 to i64 // error: `index` on exactly one side
  return
}

// -----

func.func @f(%a: f32) {
  %r = arith.bitcast %a : f32 to i64 // error: types of one width
  return
}

// -----

func.func @f(%a: vector<2xi8>) {
  %r = arith.extui %a : vector<2xi8> to vector<3xi32> // error: invalid MLIR
  return
}

// -----

func.func @f() {
  %r = arith.constant 1 : ui8 // error: must give a signless integer
  return
}

// -----

func.func @f(%m: memref<4xi32>) {
  %r = arith.bitcast %m : memref<4xi32> to memref<4xf32> // error: not supported: `arith.bitcast` of a memref
  return
}

// -----

func.func @f(%a: f16, %s: f16) {
  %r = arith.scaling_extf %a, %s : f16, f16 to f32 // error: not supported
  return
}

// -----

func.func @f() {
  %r = ub.poison : memref<4xf32> // error: not supported: `ub.poison`
  return
}
