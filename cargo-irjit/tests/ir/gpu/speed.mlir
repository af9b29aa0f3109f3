// The usual forms of a kernel become the loop that one would have written.
// run: --input 2 --input 3xf32=1,2,3 --input 3xf32=10
// prints: 2.000000e+00
// prints: 1.000000e+00 2.000000e+00 3.000000e+00
// prints: 1.200000e+01 1.400000e+01 1.600000e+01
// explain:
// expect: loops over global ids
// expect: hoisted out of this loop
// expect: shared among threads
// expect-not: not vectorised
/// y = a * x + y, with a thread for each element.
func.func @guarded(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %blocks = arith.ceildivui %n, %c256 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %first = arith.muli %bx, %sx : index
    %i = arith.addi %first, %tx : index
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %xi = memref.load %x[%i] : memref<?xf32>
      %yi = memref.load %y[%i] : memref<?xf32>
      %ax = arith.mulf %a, %xi : f32
      %r = arith.addf %ax, %yi : f32
      memref.store %r, %y[%i] : memref<?xf32>
    }
    gpu.terminator
  }
  return
}

// -----

// A loop over the whole grid.
// run: --input 2 --input 3xf32=1,2,3 --input 3xf32=10
// prints: 2.000000e+00
// prints: 1.000000e+00 2.000000e+00 3.000000e+00
// prints: 1.200000e+01 1.400000e+01 1.600000e+01
// explain:
// expect: loops over global ids
// expect: hoisted out of this loop
// expect: shared among threads
// expect-not: not vectorised
/// y = a * x + y, on a grid of a fixed size.
func.func @grid_stride(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c64, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %first = gpu.global_id x
    %all = arith.muli %gx, %sx : index
    scf.for %i = %first to %n step %all {
      %xi = memref.load %x[%i] : memref<?xf32>
      %yi = memref.load %y[%i] : memref<?xf32>
      %ax = arith.mulf %a, %xi : f32
      %r = arith.addf %ax, %yi : f32
      memref.store %r, %y[%i] : memref<?xf32>
    }
    gpu.terminator
  }
  return
}

// -----

// Ids of 32 bits, and an early return.
// run: --input 2 --input 3xf32=1,2,3 --input 3xf32=10
// prints: 2.000000e+00
// prints: 1.000000e+00 2.000000e+00 3.000000e+00
// prints: 1.200000e+01 1.400000e+01 1.600000e+01
// explain:
// expect: loops over global ids
// expect: hoisted out of this loop
// expect: shared among threads
/// y = a * x + y, as CUDA C has it.
func.func @narrow(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %blocks = arith.ceildivui %n, %c256 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %block = arith.index_cast %bx : index to i32
    %size = arith.index_cast %sx : index to i32
    %thread = arith.index_cast %tx : index to i32
    %length = arith.index_cast %n : index to i32
    %first = arith.muli %block, %size : i32
    %id = arith.addi %first, %thread : i32
    %outside = arith.cmpi sge, %id, %length : i32
    cf.cond_br %outside, ^done, ^work
^work:
    %i = arith.index_cast %id : i32 to index
    %xi = memref.load %x[%i] : memref<?xf32>
    %yi = memref.load %y[%i] : memref<?xf32>
    %ax = arith.mulf %a, %xi : f32
    %r = arith.addf %ax, %yi : f32
    memref.store %r, %y[%i] : memref<?xf32>
    cf.br ^done
^done:
    gpu.terminator
  }
  return
}

// -----

// Bounds on both sides, which are negative, or as unsigned numbers very large.
// run: --input 1 --input 4
// prints: ( 0, 0, 1, 1, 1, 0 )
// run: --input -5 --input -1
// prints: ( 1, 1, 1, 1, 1, 1 )
// run: --input 9223372036854775807 --input 3
// prints: ( 0, 0, 0, 0, 0, 0 )
func.func @run(%low: index, %high: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<6xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %g = gpu.global_id x
    %above = arith.cmpi slt, %low, %g : index
    %below = arith.cmpi ule, %g, %high : index
    %inside = arith.andi %above, %below : i1
    scf.if %inside {
      memref.store %i1, %out[%g] : memref<6xi32>
    }
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<6xi32>, vector<6xi32>
  vector.print %printed : vector<6xi32>
  return
}

// -----

// Blocks whose writes may collide run on one thread.
// explain:
// expect: on one thread
// expect-not: shared among threads
func.func @run(%data: memref<?xindex>, %counts: memref<?xi32>, %blocks: index) {
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %g = gpu.global_id x
    %bin = memref.load %data[%g] : memref<?xindex>
    %old = memref.atomic_rmw addi %i1, %counts[%bin] : (i32, memref<?xi32>) -> i32
    gpu.terminator
  }
  return
}

// -----

// A sum in strides, and then over each block.
// run: --input 1000
// prints: ( 360, 320, 320 )
// explain:
// expect: between barriers
// expect: shared among threads
// expect-not: one stays
func.func @run(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c64 = arith.constant 64 : index
  %x = memref.alloc(%n) : memref<?xf32>
  %one = arith.constant 1.0 : f32
  linalg.fill ins(%one : f32) outs(%x : memref<?xf32>)
  %sums = memref.alloc() : memref<3xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %first = gpu.global_id x
    %all = arith.muli %gx, %sx : index
    %zero = arith.constant 0.0 : f32
    %own = scf.for %i = %first to %n step %all iter_args(%sum = %zero) -> f32 {
      %term = memref.load %x[%i] : memref<?xf32>
      %more = arith.addf %sum, %term : f32
      scf.yield %more : f32
    }
    %total = gpu.all_reduce add %own uniform {} : (f32) -> f32
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      memref.store %total, %sums[%bx] : memref<3xf32>
    }
    gpu.terminator
  }
  %printed = vector.load %sums[%c0] : memref<3xf32>, vector<3xf32>
  vector.print %printed : vector<3xf32>
  return
}

// -----

// A product in tiles of shared memory.
// run: --input 32x48xf32=2 --input 48x16xf32=3 --input 32x16xf32=0
// prints: 2.880000e+02
// explain:
// expect: shared among threads
// expect: vectorised
func.func @matmul(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %T = arith.constant 16 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %A, %c0 : memref<?x?xf32>
  %k = memref.dim %A, %c1 : memref<?x?xf32>
  %n = memref.dim %B, %c1 : memref<?x?xf32>
  %nx = arith.divui %n, %T : index
  %ny = arith.divui %m, %T : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %nx, %gy = %ny, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %T, %sy = %T, %sz = %c1)
      workgroup(%sa: memref<16x16xf32, 3>, %sb: memref<16x16xf32, 3>) {
    %row = gpu.global_id y
    %col = gpu.global_id x
    %sum = scf.for %t = %c0 to %k step %T iter_args(%acc = %zero) -> f32 {
      %ka = arith.addi %t, %tx : index
      %kb = arith.addi %t, %ty : index
      %a = memref.load %A[%row, %ka] : memref<?x?xf32>
      %b = memref.load %B[%kb, %col] : memref<?x?xf32>
      memref.store %a, %sa[%ty, %tx] : memref<16x16xf32, 3>
      memref.store %b, %sb[%ty, %tx] : memref<16x16xf32, 3>
      gpu.barrier
      %next = scf.for %j = %c0 to %T step %c1 iter_args(%s = %acc) -> f32 {
        %p = memref.load %sa[%ty, %j] : memref<16x16xf32, 3>
        %q = memref.load %sb[%j, %tx] : memref<16x16xf32, 3>
        %pq = arith.mulf %p, %q : f32
        %s2 = arith.addf %s, %pq : f32
        scf.yield %s2 : f32
      }
      gpu.barrier
      scf.yield %next : f32
    }
    memref.store %sum, %C[%row, %col] : memref<?x?xf32>
    gpu.terminator
  }
  %corner = memref.load %C[%T, %c1] : memref<?x?xf32>
  return %corner : f32
}
