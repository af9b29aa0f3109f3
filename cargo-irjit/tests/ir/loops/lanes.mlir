// The forms that vectors get in the lower stage.

// A difference of bytes needs 16 bits with a sign, and their product 16 without.
// run: --input=4000xi8=random --input=4000xi32=0
// prints: -636276949
// lower: -e f --emit mlir --after lower --cpu x86-64-v4
// expect: arith.subi
// expect: xi16>
// expect: arith.muli
// expect: xi16>
func.func @f(%x: memref<?xi8>, %out: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi8>
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %last step %c1 {
    %j = arith.addi %i, %c1 : index
    %a8 = memref.load %x[%i] : memref<?xi8>
    %b8 = memref.load %x[%j] : memref<?xi8>
    %a = arith.extui %a8 : i8 to i32
    %b = arith.extui %b8 : i8 to i32
    %d = arith.subi %a, %b : i32
    %p = arith.muli %a, %b : i32
    %q = arith.divui %p, %ten : i32
    %h = arith.shrsi %d, %one : i32
    %below = arith.cmpi ult, %d, %b : i32
    %m = arith.minsi %q, %b : i32
    %r = arith.select %below, %h, %m : i32
    memref.store %r, %out[%i] : memref<?xi32>
  }
  %hash = func.call @hash(%out) : (memref<?xi32>) -> i32
  return %hash : i32
}
func.func private @hash(%a: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 31 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%h = %factor) -> i32 {
    %v = memref.load %a[%i] : memref<?xi32>
    %scaled = arith.muli %h, %factor : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// What needs 17 bits keeps its lanes.
// run: --input=4000xi8=random --input=4000xi32=0
// prints: -1509565701
func.func @f(%x: memref<?xi8>, %out: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi8>
  %three = arith.constant 3 : i32
  %last = arith.subi %n, %c1 : index
  scf.for %i = %c0 to %last step %c1 {
    %j = arith.addi %i, %c1 : index
    %a8 = memref.load %x[%i] : memref<?xi8>
    %b8 = memref.load %x[%j] : memref<?xi8>
    %a = arith.extsi %a8 : i8 to i32
    %b = arith.extui %b8 : i8 to i32
    %p = arith.muli %a, %b : i32
    %t = arith.addi %p, %p : i32
    %s = arith.shrui %t, %three : i32
    %r = arith.maxui %s, %a : i32
    memref.store %r, %out[%i] : memref<?xi32>
  }
  %hash = func.call @hash(%out) : (memref<?xi32>) -> i32
  return %hash : i32
}
func.func private @hash(%a: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 31 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%h = %factor) -> i32 {
    %v = memref.load %a[%i] : memref<?xi32>
    %scaled = arith.muli %h, %factor : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// `maximumf` of every pair of special values, and of each with either zero. A NaN is hashed as 77.
// run: --input=7xf32=nan,-0.0,0,1,-2,inf,-inf --input=7x7xf32=0 --input=0
// prints: -1583014463
// run: --input=7xf32=nan,-0.0,0,1,-2,inf,-inf --input=7x7xf32=0 --input=1
// prints: 660938177
// run: --input=7xf32=nan,-0.0,0,1,-2,inf,-inf --input=7x7xf32=0 --input=2
// prints: -1486545471
// lower: -e f --emit mlir --after lower --cpu x86-64-v4
// expect: arith.cmpf
// expect: arith.bitcast
func.func @f(%x: memref<?xf32>, %out: memref<7x7xf32>, %which: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %mark = arith.constant 77.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %x[%i] : memref<?xf32>
    scf.for %j = %c0 to %n step %c1 {
      %b = memref.load %x[%j] : memref<?xf32>
      %r = arith.maximumf %b, %a : f32
      %s = arith.maximumf %b, %zero : f32
      %t = arith.maximumf %minus_zero, %b : f32
      %is_second = arith.cmpi eq, %which, %c1 : index
      %is_first = arith.cmpi eq, %which, %c0 : index
      %other = arith.select %is_second, %s, %t : f32
      %picked = arith.select %is_first, %r, %other : f32
      %is_nan = arith.cmpf uno, %picked, %picked : f32
      %shown = arith.select %is_nan, %mark, %picked : f32
      memref.store %shown, %out[%i, %j] : memref<7x7xf32>
    }
  }
  %flat = memref.collapse_shape %out [[0, 1]] : memref<7x7xf32> into memref<49xf32>
  %all = memref.cast %flat : memref<49xf32> to memref<?xf32>
  %hash = func.call @hash(%all) : (memref<?xf32>) -> i32
  return %hash : i32
}
func.func private @hash(%a: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 31 : i32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%h = %factor) -> i32 {
    %e = memref.load %a[%i] : memref<?xf32>
    %v = arith.bitcast %e : f32 to i32
    %scaled = arith.muli %h, %factor : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// `minimumf` of every pair of special values, and of each with either zero. A NaN is hashed as 77.
// run: --input=7xf32=nan,-0.0,0,1,-2,inf,-inf --input=7x7xf32=0 --input=0
// prints: 514137537
// run: --input=7xf32=nan,-0.0,0,1,-2,inf,-inf --input=7x7xf32=0 --input=1
// prints: 1441078721
// run: --input=7xf32=nan,-0.0,0,1,-2,inf,-inf --input=7x7xf32=0 --input=2
// prints: -706404927
// lower: -e f --emit mlir --after lower --cpu x86-64-v4
// expect: arith.cmpf
// expect: arith.bitcast
func.func @f(%x: memref<?xf32>, %out: memref<7x7xf32>, %which: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %mark = arith.constant 77.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.load %x[%i] : memref<?xf32>
    scf.for %j = %c0 to %n step %c1 {
      %b = memref.load %x[%j] : memref<?xf32>
      %r = arith.minimumf %b, %a : f32
      %s = arith.minimumf %b, %zero : f32
      %t = arith.minimumf %minus_zero, %b : f32
      %is_second = arith.cmpi eq, %which, %c1 : index
      %is_first = arith.cmpi eq, %which, %c0 : index
      %other = arith.select %is_second, %s, %t : f32
      %picked = arith.select %is_first, %r, %other : f32
      %is_nan = arith.cmpf uno, %picked, %picked : f32
      %shown = arith.select %is_nan, %mark, %picked : f32
      memref.store %shown, %out[%i, %j] : memref<7x7xf32>
    }
  }
  %flat = memref.collapse_shape %out [[0, 1]] : memref<7x7xf32> into memref<49xf32>
  %all = memref.cast %flat : memref<49xf32> to memref<?xf32>
  %hash = func.call @hash(%all) : (memref<?xf32>) -> i32
  return %hash : i32
}
func.func private @hash(%a: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 31 : i32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%h = %factor) -> i32 {
    %e = memref.load %a[%i] : memref<?xf32>
    %v = arith.bitcast %e : f32 to i32
    %scaled = arith.muli %h, %factor : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// The low bits of a constant that does not fit 64.
// run: --input 4xi8=0 --expect 4xi8=64,65,66,67
func.func @wide_constant(%out: memref<4xi8>) {
  %c0 = arith.constant 0 : index
  %wide = arith.constant dense<[0x10000000000000000000000400, 0x10000000000000000000000410, 0x10000000000000000000000420, 0x10000000000000000000000430]> : vector<4xi128>
  %four = arith.constant dense<4> : vector<4xi128>
  %shifted = arith.shrui %wide, %four : vector<4xi128>
  %low = arith.trunci %shifted : vector<4xi128> to vector<4xi8>
  vector.store %low, %out[%c0] : memref<4xi8>, vector<4xi8>
  return
}

// -----

// A count that is alike in all running lanes is kept as a scalar, and each lane still gets its own.
// run: --input 24xi32=1,2,3,7,100,999,1000,5000,1,2,3,7,100,999,1000,5000,1,2,3,7,100,999,1000,5000 --input 24xi32=0 --expect 24xi32=4,4,4,4,4,8,10,10,4,4,4,4,4,8,10,10,4,4,4,4,4,8,10,10
// explain:
// expect: vectorised
func.func @countdown(%starts: memref<?xi32>, %out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %ten = arith.constant 10 : i32
  %limit = arith.constant 1000 : i32
  %n = memref.dim %starts, %c0 : memref<?xi32>
  affine.for %i = 0 to %n {
    %start = affine.load %starts[%i] : memref<?xi32>
    %last:2 = scf.while (%x = %start, %left = %ten) : (i32, i32) -> (i32, i32) {
      %is_small = arith.cmpi slt, %x, %limit : i32
      %has_time = arith.cmpi sgt, %left, %four : i32
      %goes_on = arith.andi %is_small, %has_time : i1
      scf.condition(%goes_on) %x, %left : i32, i32
    } do {
    ^bb0(%x: i32, %left: i32):
      %larger = arith.muli %x, %three : i32
      %fewer = arith.subi %left, %two : i32
      scf.yield %larger, %fewer : i32, i32
    }
    affine.store %last#1, %out[%i] : memref<?xi32>
  }
  return
}

// -----

// A long formula begins one iteration ahead. In place, each element still gets it once.
// run: --input 333xf32=0.5 --expect 333xf32=0.4318082
// run: --input 32xf32=0.5 --expect 32xf32=0.4318082
// run: --input 3xf32=0.5 --expect 3xf32=0.4318082
// lower: -e twice --emit mlir --after pipeline-loops --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: scf.while
func.func @twice(%x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %v = affine.load %x[%i] : memref<?xf32>
    %once = math.tanh %v : f32
    %again = math.tanh %once : f32
    affine.store %again, %x[%i] : memref<?xf32>
  }
  return
}
