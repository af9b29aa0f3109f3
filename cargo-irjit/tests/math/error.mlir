// How far results lie from those of the C library, which works in `f64`.

!floats = vector<8xf$BITS>
!ints = vector<8xi$BITS>
!wide = vector<8xf64>

$IF_UNARY func.func private @$NAME(f64) -> f64
$IF_BINARY func.func private @$NAME(f64, f64) -> f64

func.func private @widen(%x: !floats) -> !wide {
  $IF_SINGLE %wide = arith.extf %x : !floats to !wide
  $IF_DOUBLE %wide = arith.bitcast %x : !floats to !wide
  return %wide : !wide
}

// Makes each number finite: an overflow becomes the first power of two that is out of range, and a
// NaN becomes a number beyond that.
func.func private @finite(%x: !wide) -> !wide {
  %high = arith.constant dense<$OVERFLOW> : !wide
  %low = arith.negf %high : !wide
  %more = arith.constant dense<1.5> : !wide
  %beyond = arith.mulf %high, %more : !wide
  %over = arith.cmpf ogt, %x, %high : !wide
  %capped = arith.select %over, %high, %x : vector<8xi1>, !wide
  %under = arith.cmpf olt, %capped, %low : !wide
  %clamped = arith.select %under, %low, %capped : vector<8xi1>, !wide
  %nan = arith.cmpf uno, %x, %x : !wide
  %result = arith.select %nan, %beyond, %clamped : vector<8xi1>, !wide
  return %result : !wide
}

func.func private @larger(%a: !wide, %b: !wide) -> !wide {
  %greater = arith.cmpf ogt, %a, %b : !wide
  %result = arith.select %greater, %a, %b : vector<8xi1>, !wide
  return %result : !wide
}

// The error of `result`, in units in the last place of `exact`, which is finite.
func.func private @ulps(%result: !floats, %exact: !wide) -> !wide {
  %exponent = arith.constant dense<0x7FF0000000000000> : vector<8xi64>
  %epsilon = arith.constant dense<$EPSILON> : !wide
  %least = arith.constant dense<$LEAST> : !wide
  %bits = arith.bitcast %exact : !wide to vector<8xi64>
  %power_bits = arith.andi %bits, %exponent : vector<8xi64>
  %power = arith.bitcast %power_bits : vector<8xi64> to !wide
  %scaled = arith.mulf %power, %epsilon : !wide
  %unit = call @larger(%scaled, %least) : (!wide, !wide) -> !wide
  %wide = call @widen(%result) : (!floats) -> !wide
  %got = call @finite(%wide) : (!wide) -> !wide
  %difference = arith.subf %got, %exact : !wide
  %distance = math.absf %difference : !wide
  %error = arith.divf %distance, %unit : !wide
  return %error : !wide
}

func.func private @reference(%x: !wide, %y: !wide) -> !wide {
  %all = affine.for %lane = 0 to 8 iter_args(%done = %x) -> !wide {
    %a = vector.extract %x[%lane] : f64 from !wide
    $IF_BINARY %b = vector.extract %y[%lane] : f64 from !wide
    $IF_BINARY %value = func.call @$NAME(%a, %b) : (f64, f64) -> f64
    $IF_UNARY %value = func.call @$NAME(%a) : (f64) -> f64
    %next = vector.insert %value, %done[%lane] : f64 into !wide
    affine.yield %next : !wide
  }
  %result = call @finite(%all) : (!wide) -> !wide
  return %result : !wide
}

