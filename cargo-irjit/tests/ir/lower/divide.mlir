// A loop that only divides by one number also multiplies by its reciprocal.
// lower: -e f --cpu x86-64-v3 --target x86_64-unknown-linux-gnu --emit mlir --after divide-by-reciprocal
// expect: math.fma
// expect: arith.divf
// expect: irjit.cold
func.func @f(%x: memref<?xf32>, %y: f32) {
  linalg.map ins(%x : memref<?xf32>) outs(%x : memref<?xf32>) (%a: f32, %old: f32) {
    %q = arith.divf %a, %y : f32
    linalg.yield %q : f32
  }
  return
}

// -----

// One with other work to do meanwhile does not.
// lower: -e f --cpu x86-64-v3 --target x86_64-unknown-linux-gnu --emit mlir --after divide-by-reciprocal
// expect-not: math.fma
func.func @f(%x: memref<?xf32>, %y: f32) {
  linalg.map ins(%x : memref<?xf32>) outs(%x : memref<?xf32>) (%a: f32, %old: f32) {
    %e = math.exp %a : f32
    %q = arith.divf %e, %y : f32
    linalg.yield %q : f32
  }
  return
}

// -----

// Every quotient has the bits of a plain division. Each run of 64 dividends has one exponent, from
// the subnormal numbers to the NaNs, and has both zeros among it.
// run: --input=3.0
// prints: 0
// run: --input=-3.0
// prints: 0
// run: --input=0.1
// prints: 0
// run: --input=255.0
// prints: 0
// run: --input=0.0
// prints: 0
// run: --input=1.0e-18
// prints: 0
// run: --input=1.0e18
// prints: 0
// run: --input=1.0e-30
// prints: 0
// run: --input=1.0e30
// prints: 0
// run: --input=1.9999999
// prints: 0
func.func @wrong_quotients(%y: f32) -> i32 {
  %x = memref.alloc() : memref<16384xf32>
  %ys = memref.alloc() : memref<16384xf32>
  %q = memref.alloc() : memref<16384xf32>
  func.call @fill(%x, %ys, %y) : (memref<16384xf32>, memref<16384xf32>, f32) -> ()
  affine.for %i = 0 to 16384 {
    %a = affine.load %x[%i] : memref<16384xf32>
    %b = arith.divf %a, %y : f32
    affine.store %b, %q[%i] : memref<16384xf32>
  }
  %zero = arith.constant 0 : i32
  %count = affine.for %i = 0 to 16384 iter_args(%sum = %zero) -> i32 {
    %a = affine.load %x[%i] : memref<16384xf32>
    %b = affine.load %ys[%i] : memref<16384xf32>
    %got = affine.load %q[%i] : memref<16384xf32>
    %want = arith.divf %a, %b : f32
    %got_bits = arith.bitcast %got : f32 to i32
    %want_bits = arith.bitcast %want : f32 to i32
    %differs = arith.cmpi ne, %got_bits, %want_bits : i32
    %got_number = arith.cmpf ord, %got, %got : f32
    %want_number = arith.cmpf ord, %want, %want : f32
    %matters = arith.ori %got_number, %want_number : i1
    %wrong = arith.andi %differs, %matters : i1
    %one = arith.extui %wrong : i1 to i32
    %next = arith.addi %sum, %one : i32
    affine.yield %next : i32
  }
  return %count : i32
}

func.func private @fill(%x: memref<16384xf32>, %ys: memref<16384xf32>, %y: f32) attributes {no_inline} {
  %c6 = arith.constant 6 : i32
  %c30 = arith.constant 30 : i32
  %zero = arith.constant 0 : i32
  %top = arith.constant 31 : i32
  %fraction_bits = arith.constant 23 : i32
  %other_bits = arith.constant 9 : i32
  %scatter = arith.constant 506952121 : i32
  affine.for %i = 0 to 16384 {
    %n = arith.index_cast %i : index to i32
    %exponent = arith.shrui %n, %c6 : i32
    %high = arith.shli %exponent, %fraction_bits : i32
    %noise = arith.muli %n, %scatter : i32
    %low = arith.shrui %noise, %other_bits : i32
    %magnitude = arith.ori %high, %low : i32
    %place = arith.andi %n, %c30 : i32
    %is_zero = arith.cmpi eq, %place, %c30 : i32
    %size = arith.select %is_zero, %zero, %magnitude : i32
    %sign = arith.shli %n, %top : i32
    %bits = arith.ori %sign, %size : i32
    %a = arith.bitcast %bits : i32 to f32
    affine.store %a, %x[%i] : memref<16384xf32>
    affine.store %y, %ys[%i] : memref<16384xf32>
  }
  return
}

// -----

// Every quotient has the bits of a plain division. Each run of 64 dividends has one exponent, from
// the subnormal numbers to the NaNs, and has both zeros among it.
// run: --input=3.0
// prints: 0
// run: --input=-3.0
// prints: 0
// run: --input=0.1
// prints: 0
// run: --input=255.0
// prints: 0
// run: --input=0.0
// prints: 0
// run: --input=1.0e-18
// prints: 0
// run: --input=1.0e18
// prints: 0
// run: --input=1.0e-30
// prints: 0
// run: --input=1.0e30
// prints: 0
// run: --input=1.9999999
// prints: 0
// run: --input=1.0e-150
// prints: 0
// run: --input=1.0e150
// prints: 0
// run: --input=1.0e-300
// prints: 0
func.func @wrong_quotients(%y: f64) -> i32 {
  %x = memref.alloc() : memref<131072xf64>
  %ys = memref.alloc() : memref<131072xf64>
  %q = memref.alloc() : memref<131072xf64>
  func.call @fill(%x, %ys, %y) : (memref<131072xf64>, memref<131072xf64>, f64) -> ()
  affine.for %i = 0 to 131072 {
    %a = affine.load %x[%i] : memref<131072xf64>
    %b = arith.divf %a, %y : f64
    affine.store %b, %q[%i] : memref<131072xf64>
  }
  %zero = arith.constant 0 : i32
  %count = affine.for %i = 0 to 131072 iter_args(%sum = %zero) -> i32 {
    %a = affine.load %x[%i] : memref<131072xf64>
    %b = affine.load %ys[%i] : memref<131072xf64>
    %got = affine.load %q[%i] : memref<131072xf64>
    %want = arith.divf %a, %b : f64
    %got_bits = arith.bitcast %got : f64 to i64
    %want_bits = arith.bitcast %want : f64 to i64
    %differs = arith.cmpi ne, %got_bits, %want_bits : i64
    %got_number = arith.cmpf ord, %got, %got : f64
    %want_number = arith.cmpf ord, %want, %want : f64
    %matters = arith.ori %got_number, %want_number : i1
    %wrong = arith.andi %differs, %matters : i1
    %one = arith.extui %wrong : i1 to i32
    %next = arith.addi %sum, %one : i32
    affine.yield %next : i32
  }
  return %count : i32
}

func.func private @fill(%x: memref<131072xf64>, %ys: memref<131072xf64>, %y: f64) attributes {no_inline} {
  %c6 = arith.constant 6 : i64
  %c30 = arith.constant 30 : i64
  %zero = arith.constant 0 : i64
  %top = arith.constant 63 : i64
  %fraction_bits = arith.constant 52 : i64
  %other_bits = arith.constant 12 : i64
  %scatter = arith.constant 2177342782468422677 : i64
  affine.for %i = 0 to 131072 {
    %n = arith.index_cast %i : index to i64
    %exponent = arith.shrui %n, %c6 : i64
    %high = arith.shli %exponent, %fraction_bits : i64
    %noise = arith.muli %n, %scatter : i64
    %low = arith.shrui %noise, %other_bits : i64
    %magnitude = arith.ori %high, %low : i64
    %place = arith.andi %n, %c30 : i64
    %is_zero = arith.cmpi eq, %place, %c30 : i64
    %size = arith.select %is_zero, %zero, %magnitude : i64
    %sign = arith.shli %n, %top : i64
    %bits = arith.ori %sign, %size : i64
    %a = arith.bitcast %bits : i64 to f64
    affine.store %a, %x[%i] : memref<131072xf64>
    affine.store %y, %ys[%i] : memref<131072xf64>
  }
  return
}
