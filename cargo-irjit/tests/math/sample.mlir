// Prints the worst error on a fixed sample, and a hash of the results.

// A quarter of the lanes have random bits. The others lie in ranges where functions do their work.
func.func private @draw(%seed: index, %range: !floats) -> !floats {
  %golden = arith.constant dense<0x9E3779B97F4A7C15> : vector<8xi64>
  %mixer = arith.constant dense<0xBF58476D1CE4E5B9> : vector<8xi64>
  %shift = arith.constant dense<29> : vector<8xi64>
  %lanes = vector.step : vector<8xindex>
  %seeds = vector.broadcast %seed : index to vector<8xindex>
  %counters = arith.addi %seeds, %lanes : vector<8xindex>
  %0 = arith.index_cast %counters : vector<8xindex> to vector<8xi64>
  %1 = arith.muli %0, %golden : vector<8xi64>
  %2 = arith.shrui %1, %shift : vector<8xi64>
  %3 = arith.xori %1, %2 : vector<8xi64>
  %4 = arith.muli %3, %mixer : vector<8xi64>
  $IF_SINGLE %bits = arith.trunci %4 : vector<8xi64> to !ints
  $IF_DOUBLE %bits = arith.bitcast %4 : vector<8xi64> to !ints
  %any = arith.bitcast %bits : !ints to !floats
  %whole = arith.sitofp %4 : vector<8xi64> to !floats
  %most = arith.constant dense<9223372036854775808.0> : !floats
  %unit = arith.divf %whole, %most : !floats
  %ranged = arith.mulf %unit, %range : !floats
  %is_any = vector.constant_mask [2] : vector<8xi1>
  %result = arith.select %is_any, %any, %ranged : vector<8xi1>, !floats
  return %result : !floats
}

// The bits of a number, with all NaNs alike.
func.func private @bits(%x: !floats) -> !ints {
  %nan = arith.cmpf uno, %x, %x : !floats
  %ones = arith.constant dense<-1> : !ints
  %bits = arith.bitcast %x : !floats to !ints
  %result = arith.select %nan, %ones, %bits : vector<8xi1>, !ints
  return %result : !ints
}

func.func private @require_same_alone(%x: !floats, %y: !floats, %results: !floats) {
  %alone = affine.for %lane = 0 to 8 iter_args(%done = %x) -> !floats {
    %a = vector.extract %x[%lane] : f$BITS from !floats
    $IF_BINARY %b = vector.extract %y[%lane] : f$BITS from !floats
    $IF_BINARY %value = math.$OP %a, %b : f$BITS
    $IF_UNARY %value = math.$OP %a : f$BITS
    %next = vector.insert %value, %done[%lane] : f$BITS into !floats
    affine.yield %next : !floats
  }
  %a = call @bits(%alone) : (!floats) -> !ints
  %b = call @bits(%results) : (!floats) -> !ints
  %equal = arith.cmpi eq, %a, %b : !ints
  %same = vector.reduction <and>, %equal : vector<8xi1> into i1
  cf.assert %same, "a scalar and a lane differ"
  return
}

func.func @main() {
  %x_range = arith.constant dense<[0.0, 0.0, 0.3, 1.0, 2.0, 5.0, 110.0, 1100.0]> : !floats
  %y_range = arith.constant dense<[0.0, 0.0, 4.0, 200.0, 200.0, 70.0, 20.0, 1.0]> : !floats
  %none = arith.constant dense<0.0> : !wide
  %prime = arith.constant dense<31> : !ints
  %8 = arith.constant 8 : index
  %worst, %hash = affine.for %seed = 0 to 400000 step 16
      iter_args(%worst = %none, %hash = %prime) -> (!wide, !ints) {
    %next = arith.addi %seed, %8 : index
    %x = func.call @draw(%seed, %x_range) : (index, !floats) -> !floats
    %y = func.call @draw(%next, %y_range) : (index, !floats) -> !floats
    $IF_BINARY %results = math.$OP %x, %y : !floats
    $IF_UNARY %results = math.$OP %x : !floats
    func.call @require_same_alone(%x, %y, %results) : (!floats, !floats, !floats) -> ()
    %wide_x = func.call @widen(%x) : (!floats) -> !wide
    %wide_y = func.call @widen(%y) : (!floats) -> !wide
    %exact = func.call @reference(%wide_x, %wide_y) : (!wide, !wide) -> !wide
    %errors = func.call @ulps(%results, %exact) : (!floats, !wide) -> !wide
    %worse = arith.maximumf %errors, %worst : !wide
    %bits = func.call @bits(%results) : (!floats) -> !ints
    %spread = arith.muli %hash, %prime : !ints
    %mixed = arith.addi %spread, %bits : !ints
    affine.yield %worse, %mixed : !wide, !ints
  }
  %error = vector.reduction <maximumf>, %worst : !wide into f64
  vector.print %error : f64
  vector.print %hash : !ints
  return
}
