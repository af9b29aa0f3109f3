// A lane is valid if it and its source are within the width.
// run:
// prints: ( 4, 5, -1, -1, 0, 1, -1, -1 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %i4 = arith.constant 4 : i32
  %i6 = arith.constant 6 : i32
  %out = memref.alloc() : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %got, %valid = gpu.shuffle xor %id, %i4, %i6 : i32
    %none = arith.constant -1 : i32
    %value = arith.select %valid, %got, %none : i32
    memref.store %value, %out[%tx] : memref<8xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %printed : vector<8xi32>
  return
}

// -----

// Shuffles stay within a subgroup.
// run:
// prints: ( 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, -1, -1, -1, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, -1, -1, -1 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %i3 = arith.constant 3 : i32
  %i32 = arith.constant 32 : i32
  %out = memref.alloc() : memref<64xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %got, %valid = gpu.shuffle down %id, %i3, %i32 : i32
    %none = arith.constant -1 : i32
    %value = arith.select %valid, %got, %none : i32
    memref.store %value, %out[%tx] : memref<64xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<64xi32>, vector<64xi32>
  vector.print %printed : vector<64xi32>
  return
}

// -----

// Upwards.
// run:
// prints: ( -1, -1, 0, 1, 2, 3, 4, 5 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %i2 = arith.constant 2 : i32
  %i8 = arith.constant 8 : i32
  %out = memref.alloc() : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %got, %valid = gpu.shuffle up %id, %i2, %i8 : i32
    %none = arith.constant -1 : i32
    %value = arith.select %valid, %got, %none : i32
    memref.store %value, %out[%tx] : memref<8xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %printed : vector<8xi32>
  return
}

// -----

// From one lane.
// run:
// prints: ( 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 5, 37, 37, 37, 37, 37, 37, 37, 37 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %i5 = arith.constant 5 : i32
  %i32 = arith.constant 32 : i32
  %out = memref.alloc() : memref<40xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %got, %valid = gpu.shuffle idx %id, %i5, %i32 : i32
    %none = arith.constant -1 : i32
    %value = arith.select %valid, %got, %none : i32
    memref.store %value, %out[%tx] : memref<40xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<40xi32>, vector<40xi32>
  vector.print %printed : vector<40xi32>
  return
}

// -----

// From a lane beyond the width.
// run:
// prints: ( -1, -1, -1, -1 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i4 = arith.constant 4 : i32
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %got, %valid = gpu.shuffle idx %id, %i4, %i4 : i32
    %none = arith.constant -1 : i32
    %value = arith.select %valid, %got, %none : i32
    memref.store %value, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// A lane whose source does not exist keeps its value.
// run:
// prints: ( 2, 3, 4, 3, 4 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %i2 = arith.constant 2 : i32
  %i32 = arith.constant 32 : i32
  %out = memref.alloc() : memref<5xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %got, %valid = gpu.shuffle down %id, %i2, %i32 : i32
    memref.store %got, %out[%tx] : memref<5xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<5xi32>, vector<5xi32>
  vector.print %printed : vector<5xi32>
  return
}

// -----

// A rotation.
// run:
// prints: ( 1, 2, 3, 0, -1, -1 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %out = memref.alloc() : memref<6xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c6, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %got, %valid = gpu.rotate %id, 1, 4 : i32
    %none = arith.constant -1 : i32
    %value = arith.select %valid, %got, %none : i32
    memref.store %value, %out[%tx] : memref<6xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<6xi32>, vector<6xi32>
  vector.print %printed : vector<6xi32>
  return
}

// -----

// Vectors and wide numbers, each lane with an offset of its own.
// run:
// prints: ( 6, 4, 2, 0 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i3 = arith.constant 3 : i32
  %i4 = arith.constant 4 : i32
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %wide = arith.sitofp %id : i32 to f64
    %pair = vector.broadcast %wide : f64 to vector<2xf64>
    %opposite = arith.subi %i3, %id : i32
    %got, %valid = gpu.shuffle idx %pair, %opposite, %i4 : vector<2xf64>
    %sum = vector.reduction <add>, %got : vector<2xf64> into f64
    %value = arith.fptosi %sum : f64 to i32
    memref.store %value, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// Only the first subgroup shuffles, in a loop.
// run:
// prints: ( 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 0, 0 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c34 = arith.constant 34 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %i5 = arith.constant 5 : i32
  %i32 = arith.constant 32 : i32
  %out = memref.alloc() : memref<34xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c34, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %first = arith.cmpi ult, %tx, %c32 : index
    scf.if %first {
      %total = scf.for %bit = %i0 to %i5 step %i1 iter_args(%own = %id) -> i32 : i32 {
        %offset = arith.shli %i1, %bit : i32
        %got, %valid = gpu.shuffle xor %own, %offset, %i32 : i32
        %sum = arith.addi %own, %got : i32
        scf.yield %sum : i32
      }
      memref.store %total, %out[%tx] : memref<34xi32>
    }
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<34xi32>, vector<34xi32>
  vector.print %printed : vector<34xi32>
  return
}

// -----

// A broadcast from one lane.
// run:
// prints: ( 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 33, 33, 33 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c35 = arith.constant 35 : index
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<35xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c35, %sy = %c1, %sz = %c1) {
    %got = gpu.subgroup_broadcast %tx, specific_lane %i1 : index
    %value = arith.index_cast %got : index to i32
    memref.store %value, %out[%tx] : memref<35xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<35xi32>, vector<35xi32>
  vector.print %printed : vector<35xi32>
  return
}

// -----

// A broadcast and a reduction among the lanes that reach them.
// run:
// prints: ( 0, 0, 26, 26, 26 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %out = memref.alloc() : memref<5xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %late = arith.cmpi ugt, %tx, %c1 : index
    scf.if %late {
      %float = arith.sitofp %id : i32 to f32
      %got = gpu.subgroup_broadcast %float, first_active_lane : f32
      %first = arith.fptosi %got : f32 to i32
      %product = gpu.subgroup_reduce mul %id : (i32) -> i32
      %value = arith.addi %first, %product : i32
      memref.store %value, %out[%tx] : memref<5xi32>
    }
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<5xi32>, vector<5xi32>
  vector.print %printed : vector<5xi32>
  return
}

// -----

// Every kind of `gpu.subgroup_reduce`, over -3, -1, 1, 3 and 5.
// run:
// prints: 5 45 1 -3 -1 5 1 -1 5
// prints: 5 45 -3 5 -3 5
func.func @run() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %i2 = arith.constant 2 : i32
  %i3 = arith.constant 3 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %twice = arith.muli %id, %i2 : i32
    %int = arith.subi %twice, %i3 : i32
    %float = arith.sitofp %int : i32 to f32
    %add = gpu.subgroup_reduce add %int : (i32) -> i32
    %mul = gpu.subgroup_reduce mul %int : (i32) -> i32
    %minui = gpu.subgroup_reduce minui %int : (i32) -> i32
    %minsi = gpu.subgroup_reduce minsi %int : (i32) -> i32
    %maxui = gpu.subgroup_reduce maxui %int : (i32) -> i32
    %maxsi = gpu.subgroup_reduce maxsi %int : (i32) -> i32
    %and = gpu.subgroup_reduce and %int : (i32) -> i32
    %or = gpu.subgroup_reduce or %int : (i32) -> i32
    %xor = gpu.subgroup_reduce xor %int : (i32) -> i32
    %f_add = gpu.subgroup_reduce add %float : (f32) -> f32
    %f_mul = gpu.subgroup_reduce mul %float : (f32) -> f32
    %f_minnumf = gpu.subgroup_reduce minnumf %float : (f32) -> f32
    %f_maxnumf = gpu.subgroup_reduce maxnumf %float : (f32) -> f32
    %f_minimumf = gpu.subgroup_reduce minimumf %float : (f32) -> f32
    %f_maximumf = gpu.subgroup_reduce maximumf %float : (f32) -> f32
    %last = arith.cmpi eq, %tx, %c4 : index
    scf.if %last {
      gpu.printf "%d %d %d %d %d %d %d %d %d\n", %add, %mul, %minui, %minsi, %maxui, %maxsi, %and, %or, %xor
          : i32, i32, i32, i32, i32, i32, i32, i32, i32
      gpu.printf "%g %g %g %g %g %g\n", %f_add, %f_mul, %f_minnumf, %f_maxnumf, %f_minimumf, %f_maximumf
          : f32, f32, f32, f32, f32, f32
    }
    gpu.terminator
  }
  return
}

// -----

// Every kind of `gpu.all_reduce`, over -3, -1, 1, 3 and 5.
// run:
// prints: 5 45 1 -3 -1 5 1 -1 5
// prints: 5 45 -3 5 -3 5
func.func @run() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %i2 = arith.constant 2 : i32
  %i3 = arith.constant 3 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %twice = arith.muli %id, %i2 : i32
    %int = arith.subi %twice, %i3 : i32
    %float = arith.sitofp %int : i32 to f32
    %add = gpu.all_reduce add %int uniform {} : (i32) -> i32
    %mul = gpu.all_reduce mul %int uniform {} : (i32) -> i32
    %minui = gpu.all_reduce minui %int uniform {} : (i32) -> i32
    %minsi = gpu.all_reduce minsi %int uniform {} : (i32) -> i32
    %maxui = gpu.all_reduce maxui %int uniform {} : (i32) -> i32
    %maxsi = gpu.all_reduce maxsi %int uniform {} : (i32) -> i32
    %and = gpu.all_reduce and %int uniform {} : (i32) -> i32
    %or = gpu.all_reduce or %int uniform {} : (i32) -> i32
    %xor = gpu.all_reduce xor %int uniform {} : (i32) -> i32
    %f_add = gpu.all_reduce add %float uniform {} : (f32) -> f32
    %f_mul = gpu.all_reduce mul %float uniform {} : (f32) -> f32
    %f_minnumf = gpu.all_reduce minnumf %float uniform {} : (f32) -> f32
    %f_maxnumf = gpu.all_reduce maxnumf %float uniform {} : (f32) -> f32
    %f_minimumf = gpu.all_reduce minimumf %float uniform {} : (f32) -> f32
    %f_maximumf = gpu.all_reduce maximumf %float uniform {} : (f32) -> f32
    %last = arith.cmpi eq, %tx, %c4 : index
    scf.if %last {
      gpu.printf "%d %d %d %d %d %d %d %d %d\n", %add, %mul, %minui, %minsi, %maxui, %maxsi, %and, %or, %xor
          : i32, i32, i32, i32, i32, i32, i32, i32, i32
      gpu.printf "%g %g %g %g %g %g\n", %f_add, %f_mul, %f_minnumf, %f_maxnumf, %f_minimumf, %f_maximumf
          : f32, f32, f32, f32, f32, f32
    }
    gpu.terminator
  }
  return
}

// -----

// The last subgroup is not full.
// run:
// prints: ( 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 496, 99, 99, 99 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c35 = arith.constant 35 : index
  %out = memref.alloc() : memref<35xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c35, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %sum = gpu.subgroup_reduce add %id uniform : (i32) -> i32
    memref.store %sum, %out[%tx] : memref<35xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<35xi32>, vector<35xi32>
  vector.print %printed : vector<35xi32>
  return
}

// -----

// Clusters.
// run:
// prints: ( 6, 6, 6, 6, 22, 22, 22, 22, 17, 17 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %out = memref.alloc() : memref<10xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c10, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %sum = gpu.subgroup_reduce add %id uniform cluster(size = 4) : (i32) -> i32
    memref.store %sum, %out[%tx] : memref<10xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<10xi32>, vector<10xi32>
  vector.print %printed : vector<10xi32>
  return
}

// -----

// Clusters with a stride.
// run:
// prints: ( 12, 16, 12, 16, 12, 16, 12, 16, 30, 20, 30, 20, 30 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c13 = arith.constant 13 : index
  %out = memref.alloc() : memref<13xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c13, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %sum = gpu.subgroup_reduce add %id uniform cluster(size = 4, stride = 2) : (i32) -> i32
    memref.store %sum, %out[%tx] : memref<13xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<13xi32>, vector<13xi32>
  vector.print %printed : vector<13xi32>
  return
}

// -----

// Clusters of one.
// run:
// prints: ( 0, 1, 2 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %out = memref.alloc() : memref<3xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %sum = gpu.subgroup_reduce add %id uniform cluster(size = 1) : (i32) -> i32
    memref.store %sum, %out[%tx] : memref<3xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<3xi32>, vector<3xi32>
  vector.print %printed : vector<3xi32>
  return
}

// -----

// Each element of a vector is reduced apart.
// run:
// prints: ( 24, 24, 24, 24 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %pair = vector.from_elements %id, %i1 : vector<2xi32>
    %sums = gpu.subgroup_reduce add %pair : (vector<2xi32>) -> vector<2xi32>
    %value = vector.reduction <mul>, %sums : vector<2xi32> into i32
    memref.store %value, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// A body as the reduction, in blocks of two dimensions whose size is known only at run time.
// run: --input 1
// prints: ( 3, 6 )
// run: --input 341
// prints: ( 1023, 2046 )
func.func @run(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<2xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c3, %sz = %c1) {
    %block = arith.index_cast %bx : index to i32
    %own = arith.addi %block, %i1 : i32
    %sum = gpu.all_reduce %own {
^bb0(%lhs: i32, %rhs: i32):
      %both = arith.addi %lhs, %rhs : i32
      gpu.yield %both : i32
    } : (i32) -> i32
    memref.store %sum, %out[%bx] : memref<2xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %printed : vector<2xi32>
  return
}

// -----

// Floats are summed in one fixed order: these are the bits of 1/1 + … + 1/100.
// run:
// prints: ( 1084620544 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<1xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c100, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %next = arith.addi %id, %i1 : i32
    %divisor = arith.sitofp %next : i32 to f32
    %one = arith.constant 1.0 : f32
    %term = arith.divf %one, %divisor : f32
    %sum = gpu.all_reduce add %term {} : (f32) -> f32
    %bits = arith.bitcast %sum : f32 to i32
    memref.store %bits, %out[%c0] : memref<1xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<1xi32>, vector<1xi32>
  vector.print %printed : vector<1xi32>
  return
}

// -----

// All threads reach a reduction under a condition.
// run: --input 4
// prints: ( 4 )
func.func @run(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<1xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %tx, %n : index
    scf.if %inside {
      %sum = gpu.all_reduce add %i1 {} : (i32) -> i32
      memref.store %sum, %out[%c0] : memref<1xi32>
    }
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<1xi32>, vector<1xi32>
  vector.print %printed : vector<1xi32>
  return
}

// -----

// One does not.
// run: --input 3
func.func @run(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<1xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %tx, %n : index
    scf.if %inside {
      %sum = gpu.all_reduce add %i1 {} : (i32) -> i32 // fails: threads reach this reduction
      memref.store %sum, %out[%c0] : memref<1xi32>
    }
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<1xi32>, vector<1xi32>
  vector.print %printed : vector<1xi32>
  return
}
