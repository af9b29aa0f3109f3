// Saxpy is two loads from global memory, one check, and a product and a sum that stay apart.
// lower: --emit ptx -e saxpy
// expect: .entry launch0_saxpy(
// expect: .maxntid 256
// expect: ld.global.nc
// expect: mul.rn.f32
// expect: add.rn.f32
// expect: st.global
// expect-not: .local
// expect-not: fma
// expect-not: volatile
// expect-not: trap
// expect-not: barrier
// explain: -e saxpy
// expect: runs on a CUDA device where one is in use
func.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  %blocks = arith.ceildivui %n, %c256 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %xi = memref.load %x[%i] : memref<?xf32>
      %yi = memref.load %y[%i] : memref<?xf32>
      %product = arith.mulf %a, %xi : f32
      %sum = arith.addf %product, %yi : f32
      memref.store %sum, %y[%i] : memref<?xf32>
    }
    gpu.terminator
  }
  return
}

// -----

// Quotients and roots are rounded correctly. A block of unknown size leaves registers for 1024 threads.
// lower: --emit ptx
// expect: .maxntid 1024
// expect: sqrt.rn.f32
// expect: div.rn.f32
// expect-not: approx
// expect-not: ftz
func.func @exact(%x: memref<?xf32>, %threads: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<?xf32>
    %root = math.sqrt %v : f32
    %quotient = arith.divf %root, %v : f32
    memref.store %quotient, %x[%tx] : memref<?xf32>
    gpu.terminator
  }
  return
}

// -----

// An index that another thread may change is loaded once, for its check and its use alike.
// lower: --emit ptx -e chase
// expect: ld.volatile.global
// expect-not: ld.global.nc
func.func @chase(%next: memref<?xindex>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %at = memref.load %next[%tx] : memref<?xindex>
    memref.store %tx, %next[%at] : memref<?xindex>
    gpu.terminator
  }
  return
}

// -----

// An index that nothing writes needs no such care, unless C may have passed one buffer twice.
// lower: --emit ptx -e scatter
// expect: ld.global.nc
// expect-not: volatile
// lower: --emit ptx
// expect: ld.volatile.global
func.func @scatter(%places: memref<?xindex>, %out: memref<?xindex>) {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %at = memref.load %places[%tx] : memref<?xindex>
    memref.store %tx, %out[%at] : memref<?xindex>
    gpu.terminator
  }
  return
}

// -----

// Workgroup memory is addressed as such, and a sum of floats is one instruction.
// lower: --emit ptx -e sum
// expect: st.shared
// expect: barrier.sync
// expect: shfl.sync
// expect: ld.shared
// expect: add.f32
// expect-not: .local
func.func @sum(%x: memref<?xf32>, %total: memref<f32>) {
  %c1 = arith.constant 1 : index
  %c1024 = arith.constant 1024 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1024, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<?xf32>
    %all = gpu.all_reduce add %v uniform {} : (f32) -> f32
    %old = memref.atomic_rmw addf %all, %total[] : (f32, memref<f32>) -> f32
    gpu.terminator
  }
  return
}

// -----

// Code for C has no runtime, and so no device.
// lower: --emit llvm
// expect-not: .entry
// expect-not: irjit_launch
func.func @for_c(%x: memref<?xindex>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %tx, %x[%tx] : memref<?xindex>
    gpu.terminator
  }
  return
}

// -----

// Each lane of a masked load or a gather that decides an address is loaded once too.
// lower: --emit ptx -e main
// expect: ld.volatile.global
// expect-not: ld.global
// run: --input=6xindex=3,4,5,0,1,2
// prints: ( 3, 1, 5 )
// prints: ( 3, 1, 4 )
// prints: ( 5, 1, 0 )
// prints: 3 4 5 3 1 2
func.func @main(%x: memref<6xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %mask = arith.constant dense<[true, false, true]> : vector<3xi1>
  %ones = arith.constant dense<1> : vector<3xindex>
  %places = arith.constant dense<[2, 9, 3]> : vector<3xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %a = vector.maskedload %x[%c0], %mask, %ones
      : memref<6xindex>, vector<3xi1>, vector<3xindex> into vector<3xindex>
    %b = vector.expandload %x[%c0], %mask, %ones
      : memref<6xindex>, vector<3xi1>, vector<3xindex> into vector<3xindex>
    %c = vector.gather %x[%c0][%places], %mask, %ones
      : memref<6xindex>, vector<3xi32>, vector<3xi1>, vector<3xindex> into vector<3xindex>
    %ab = arith.minui %a, %b : vector<3xindex>
    %abc = arith.minui %ab, %c : vector<3xindex>
    %at = vector.reduction <maxui>, %abc : vector<3xindex> into index
    memref.store %at, %x[%at] : memref<6xindex>
    vector.print %a : vector<3xindex>
    vector.print %b : vector<3xindex>
    vector.print %c : vector<3xindex>
    gpu.terminator
  }
  return
}

// -----

// The format has `%f` for `%F`: these are the bytes of "%f%%".
// lower: --emit ptx
// expect: {37, 102, 37, 37
// run: --input=0.5
// prints: 0.500000%
func.func @main(%x: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "%F%%\n", %x : f32
    gpu.terminator
  }
  return
}

// -----
// An atomic addition of `f32` is one instruction, on every version of LLVM.
// lower: --emit ptx -e main
// expect: atom.global.add.f32
func.func @main(%x: memref<4xf32>, %v: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %o = memref.atomic_rmw addf %v, %x[%tx] : (f32, memref<4xf32>) -> f32
    gpu.terminator
  }
  return
}
