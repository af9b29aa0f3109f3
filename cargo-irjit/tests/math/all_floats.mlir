// Prints the worst error on any `f32`, and where it is.
//
// The C library is too slow to ask about each. In a block of 1024 neighbours, the exact values are
// `a · A[k] + b · B[k] + c · C[k]`: for a sine by the addition theorem, and otherwise by the parabola
// through three of them. Where that is not good to ten digits, the library is asked after all.

!table = memref<3x1024xf64>

func.func private @neighbours(%first: index) -> !floats {
  %lanes = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]> : !ints
  %start = arith.index_cast %first : index to i32
  %starts = vector.broadcast %start : i32 to !ints
  %bits = arith.addi %starts, %lanes : !ints
  %x = arith.bitcast %bits : !ints to !floats
  return %x : !floats
}

func.func private @float(%bits: index) -> f64 {
  %x = call @neighbours(%bits) : (index) -> !floats
  %first = vector.extract %x[0] : f32 from !floats
  %wide = arith.extf %first : f32 to f64
  return %wide : f64
}

// Fills the table for the floats that have the exponent of `first`.
func.func private @tabulate(%table: !table, %first: index) {
  %periodic = arith.constant $PERIODIC
  %one = arith.constant 1.0 : f64
  %middle = arith.constant 512.0 : f64
  %start = call @float(%first) : (index) -> f64
  affine.for %k = 0 to 1024 {
    %bits = arith.addi %first, %k : index
    %x = func.call @float(%bits) : (index) -> f64
    %distance = arith.subf %x, %start : f64
    %sin, %cos = math.sincos %distance : f64
    %int = arith.index_cast %k : index to i32
    %t = arith.sitofp %int : i32 to f64
    %past = arith.subf %t, %middle : f64
    %curve = arith.mulf %t, %past : f64
    %a = arith.select %periodic, %cos, %one : f64
    %b = arith.select %periodic, %sin, %t : f64
    affine.store %a, %table[0, %k] : !table
    affine.store %b, %table[1, %k] : !table
    affine.store %curve, %table[2, %k] : !table
  }
  return
}

func.func private @at(%first: index, %k: index) -> f64 {
  %bits = arith.addi %first, %k : index
  %x = call @float(%bits) : (index) -> f64
  %value = call @$NAME(%x) : (f64) -> f64
  %values = vector.broadcast %value : f64 to !wide
  %finite = call @finite(%values) : (!wide) -> !wide
  %result = vector.extract %finite[0] : f64 from !wide
  return %result : f64
}

// The parabola in Newton's form, and whether it meets a fourth value.
func.func private @parabola(%first: index) -> (f64, f64, f64, i1) {
  %0 = arith.constant 0 : index
  %256 = arith.constant 256 : index
  %512 = arith.constant 512 : index
  %1023 = arith.constant 1023 : index
  %f256 = arith.constant 256.0 : f64
  %f511 = arith.constant 511.0 : f64
  %f512 = arith.constant 512.0 : f64
  %f1023 = arith.constant 1023.0 : f64
  %a = call @at(%first, %0) : (index, index) -> f64
  %quarter = call @at(%first, %256) : (index, index) -> f64
  %middle = call @at(%first, %512) : (index, index) -> f64
  %last = call @at(%first, %1023) : (index, index) -> f64
  %rise = arith.subf %middle, %a : f64
  %b = arith.divf %rise, %f512 : f64
  %late_rise = arith.subf %last, %middle : f64
  %late_slope = arith.divf %late_rise, %f511 : f64
  %bend = arith.subf %late_slope, %b : f64
  %c = arith.divf %bend, %f1023 : f64
  %sag = arith.mulf %c, %f256 : f64
  %slope = arith.subf %b, %sag : f64
  %guess = math.fma %slope, %f256, %a : f64
  %miss = arith.subf %guess, %quarter : f64
  %tolerance = arith.constant 1.0e-10 : f64
  %size_a = math.absf %a : f64
  %size_last = math.absf %last : f64
  %size = arith.minimumf %size_a, %size_last : f64
  %allowed = arith.mulf %size, %tolerance : f64
  %missed = math.absf %miss : f64
  %fits = arith.cmpf ole, %missed, %allowed : f64
  return %a, %b, %c, %fits : f64, f64, f64, i1
}

func.func private @coefficients(%first: index) -> (f64, f64, f64, i1) {
  %periodic = arith.constant $PERIODIC
  %result:4 = scf.if %periodic -> (f64, f64, f64, i1) {
    %zero = arith.constant 0.0 : f64
    %x = func.call @float(%first) : (index) -> f64
    %sin, %cos = math.sincos %x : f64
    %value = func.call @$NAME(%x) : (f64) -> f64
    %is_sine = arith.cmpf oeq, %value, %sin : f64
    %minus_sin = arith.negf %sin : f64
    %slope = arith.select %is_sine, %cos, %minus_sin : f64
    %fits = math.isfinite %x : f64
    scf.yield %value, %slope, %zero, %fits : f64, f64, f64, i1
  } else {
    %parabola:4 = func.call @parabola(%first) : (index) -> (f64, f64, f64, i1)
    scf.yield %parabola#0, %parabola#1, %parabola#2, %parabola#3 : f64, f64, f64, i1
  }
  return %result#0, %result#1, %result#2, %result#3 : f64, f64, f64, i1
}

func.func private @block(%table: !table, %first: index) -> f64 {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %2 = arith.constant 2 : index
  %none = arith.constant dense<0.0> : !wide
  %faint = arith.constant 1.0e-5 : f64
  %zero = arith.constant 0.0 : f64
  %periodic = arith.constant $PERIODIC
  %a, %b, %c, %fits = call @coefficients(%first) : (index) -> (f64, f64, f64, i1)
  %as = vector.broadcast %a : f64 to !wide
  %bs = vector.broadcast %b : f64 to !wide
  %cs = vector.broadcast %c : f64 to !wide
  // The two terms of a sine cancel near its zeros, other than the one at zero.
  %start = call @float(%first) : (index) -> f64
  %size = math.absf %start : f64
  %one = arith.constant 1.0 : f64
  %is_large = arith.cmpf ogt, %size, %one : f64
  %cancels = arith.andi %periodic, %is_large : i1
  %floor = arith.select %cancels, %faint, %zero : f64
  %floors = vector.broadcast %floor : f64 to !wide
  %worst = affine.for %k = 0 to 1024 step 8 iter_args(%worst = %none) -> !wide {
    %bits = arith.addi %first, %k : index
    %x = func.call @neighbours(%bits) : (index) -> !floats
    %results = math.$OP %x : !floats
    %A = vector.load %table[%0, %k] : !table, !wide
    %B = vector.load %table[%1, %k] : !table, !wide
    %C = vector.load %table[%2, %k] : !table, !wide
    %aA = arith.mulf %as, %A : !wide
    %bB = arith.mulf %bs, %B : !wide
    %cC = arith.mulf %cs, %C : !wide
    %change = arith.addf %bB, %cC : !wide
    %guess = arith.addf %aA, %change : !wide
    %sizes = math.absf %guess : !wide
    %clear = arith.cmpf oge, %sizes, %floors : !wide
    %all_clear = vector.reduction <and>, %clear : vector<8xi1> into i1
    %good = arith.andi %fits, %all_clear : i1
    %exact = scf.if %good -> !wide {
      scf.yield %guess : !wide
    } else {
      %wide = func.call @widen(%x) : (!floats) -> !wide
      %asked = func.call @reference(%wide, %wide) : (!wide, !wide) -> !wide
      scf.yield %asked : !wide
    }
    %errors = func.call @ulps(%results, %exact) : (!floats, !wide) -> !wide
    %worse = func.call @larger(%errors, %worst) : (!wide, !wide) -> !wide
    affine.yield %worse : !wide
  }
  %error = vector.reduction <maximumf>, %worst : !wide into f64
  return %error : f64
}

func.func @main() {
  %zero = arith.constant 0.0 : f64
  %table = memref.alloc() : !table
  %all:2 = affine.for %binade = 0 to 4294967296 step 8388608
      iter_args(%outer_worst = %zero, %outer_place = %zero) -> (f64, f64) {
    func.call @tabulate(%table, %binade) : (!table, index) -> ()
    %some:2 = affine.for %offset = 0 to 8388608 step 1024
        iter_args(%worst = %outer_worst, %place = %outer_place) -> (f64, f64) {
      %first = arith.addi %binade, %offset : index
      %error = func.call @block(%table, %first) : (!table, index) -> f64
      %is_worse = arith.cmpf ogt, %error, %worst : f64
      %here = func.call @float(%first) : (index) -> f64
      %new_worst = arith.select %is_worse, %error, %worst : f64
      %new_place = arith.select %is_worse, %here, %place : f64
      affine.yield %new_worst, %new_place : f64, f64
    }
    affine.yield %some#0, %some#1 : f64, f64
  }
  vector.print %all#0 : f64
  vector.print %all#1 : f64
  return
}
