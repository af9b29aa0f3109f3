// Every id and size, in the last thread of the last block.
// run:
// prints: block 1 2 3 of 2 3 4
// prints: thread 4 3 1 of 5 4 2
// prints: global 9 11 7
// prints: lane 7 of 32, subgroup 1 of 2
func.func @run() {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c27 = arith.constant 27 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c3, %gz = %c4)
      threads(%tx, %ty, %tz) in (%sx = %c5, %sy = %c4, %sz = %c2) {
    %x = gpu.global_id x
    %y = gpu.global_id y upper_bound 12
    %z = gpu.global_id z
    %xy = arith.addi %x, %y : index
    %sum = arith.addi %xy, %z : index
    %last = arith.cmpi eq, %sum, %c27 : index
    scf.if %last {
      %block_id_x = gpu.block_id x
      %block_id_y = gpu.block_id y
      %block_id_z = gpu.block_id z
      %grid_dim_x = gpu.grid_dim x
      %grid_dim_y = gpu.grid_dim y
      %grid_dim_z = gpu.grid_dim z
      %thread_id_x = gpu.thread_id x
      %thread_id_y = gpu.thread_id y
      %thread_id_z = gpu.thread_id z
      %block_dim_x = gpu.block_dim x
      %block_dim_y = gpu.block_dim y
      %block_dim_z = gpu.block_dim z
      %lane = gpu.lane_id
      %size = gpu.subgroup_size : index
      %group = gpu.subgroup_id upper_bound 1 : index
      %groups = gpu.num_subgroups : index
      gpu.printf "block %d %d %d of %d %d %d\n", %block_id_x, %block_id_y, %block_id_z, %grid_dim_x, %grid_dim_y, %grid_dim_z
          : index, index, index, index, index, index
      gpu.printf "thread %d %d %d of %d %d %d\n", %thread_id_x, %thread_id_y, %thread_id_z, %block_dim_x, %block_dim_y, %block_dim_z
          : index, index, index, index, index, index
      gpu.printf "global %d %d %d\n", %x, %y, %z : index, index, index
      gpu.printf "lane %d of %d, subgroup %d of %d\n", %lane, %size, %group, %groups : index, index, index, index
    }
    gpu.terminator
  }
  return
}

// -----

// Each thread runs once. A size of zero does nothing.
// run: --input 3 --input 2 --input 5 --input 2
// prints: 60
// run: --input 0 --input 1 --input 4 --input 1
// prints: 0
// run: --input 4 --input 1 --input 0 --input 1
// prints: 0
// run: --input 1 --input 65535 --input 1 --input 1
// prints: 65535
// run: --input 1 --input 1 --input 1024 --input 1
// prints: 1024
// run: --input 1 --input 1 --input 16 --input 64
// prints: 1024
func.func @run(%blocks: index, %rows: index, %threads: index, %layers: index) -> i32 {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %count = memref.alloc() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %rows, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %layers) {
    %old = memref.atomic_rmw addi %i1, %count[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %n = memref.load %count[] : memref<i32>
  return %n : i32
}

// -----

// A negative size.
// run: --input -1 --input 1 --input 1 --input 1
func.func @run(%blocks: index, %rows: index, %threads: index, %layers: index) -> i32 {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %count = memref.alloc() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %rows, %gz = %c1) // fails: from 0 to 2147483647 blocks along x, not -1
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %layers) {
    %old = memref.atomic_rmw addi %i1, %count[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %n = memref.load %count[] : memref<i32>
  return %n : i32
}

// -----

// The limits are those of CUDA, on every device.
// run: --input 1 --input 65536 --input 1 --input 1
func.func @run(%blocks: index, %rows: index, %threads: index, %layers: index) -> i32 {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %count = memref.alloc() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %rows, %gz = %c1) // fails: from 0 to 65535 blocks along y, not 65536
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %layers) {
    %old = memref.atomic_rmw addi %i1, %count[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %n = memref.load %count[] : memref<i32>
  return %n : i32
}

// -----

// Too many threads along an axis.
// run: --input 1 --input 1 --input 1025 --input 1
func.func @run(%blocks: index, %rows: index, %threads: index, %layers: index) -> i32 {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %count = memref.alloc() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %rows, %gz = %c1) // fails: from 0 to 1024 threads along x, not 1025
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %layers) {
    %old = memref.atomic_rmw addi %i1, %count[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %n = memref.load %count[] : memref<i32>
  return %n : i32
}

// -----

// The last axis is shorter.
// run: --input 1 --input 1 --input 1 --input 65
func.func @run(%blocks: index, %rows: index, %threads: index, %layers: index) -> i32 {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %count = memref.alloc() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %rows, %gz = %c1) // fails: from 0 to 64 threads along z, not 65
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %layers) {
    %old = memref.atomic_rmw addi %i1, %count[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %n = memref.load %count[] : memref<i32>
  return %n : i32
}

// -----

// Too many threads in all.
// run: --input 1 --input 1 --input 17 --input 61
func.func @run(%blocks: index, %rows: index, %threads: index, %layers: index) -> i32 {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %count = memref.alloc() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %rows, %gz = %c1) // fails: at most 1024 threads, not 1037
      threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %layers) {
    %old = memref.atomic_rmw addi %i1, %count[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %n = memref.load %count[] : memref<i32>
  return %n : i32
}

// -----

// A thread for each element.
// run: --input 4xi32=0 --input 4
// prints: 7 7 7 7
// prints: 4
func.func @run(%data: memref<?xi32>, %blocks: index) {
  %c1 = arith.constant 1 : index
  %i7 = arith.constant 7 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %g = gpu.global_id x
    memref.store %i7, %data[%g] : memref<?xi32>
    gpu.terminator
  }
  return
}

// -----

// One thread too many.
// run: --input 4xi32=0 --input 5
func.func @run(%data: memref<?xi32>, %blocks: index) {
  %c1 = arith.constant 1 : index
  %i7 = arith.constant 7 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %g = gpu.global_id x
    memref.store %i7, %data[%g] : memref<?xi32> // fails: index 4 is out of bounds
    gpu.terminator
  }
  return
}

// -----

// Kernels of one name in two modules, with sizes of 32 bits, attributions and a function that uses ids.
// run:
// prints: ( 13, 12, 11, 10 )
module attributes {gpu.container_module} {
  gpu.module @first {
    gpu.func @run(%out: memref<4xi32>, %base: i32) kernel {
      %tx = gpu.thread_id x
      %id = arith.index_cast %tx : index to i32
      %sum = arith.addi %id, %base : i32
      memref.store %sum, %out[%tx] : memref<4xi32>
      gpu.return
    }
  }
  gpu.module @second [#nvvm.target] {
    func.func @opposite() -> index {
      %c3 = arith.constant 3 : index
      %tx = gpu.thread_id x
      %other = arith.subi %c3, %tx : index
      gpu.barrier
      return %other : index
    }
    gpu.func @run(%out: memref<4xi32> {llvm.noalias})
        workgroup(%shared: memref<4xi32, #gpu.address_space<workgroup>> {llvm.align = 16}) private(%mine: memref<i32, 5>)
        kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
      %tx = gpu.thread_id x
      %own = memref.load %out[%tx] : memref<4xi32>
      memref.store %own, %mine[] : memref<i32, 5>
      %again = memref.load %mine[] : memref<i32, 5>
      memref.store %again, %shared[%tx] : memref<4xi32, #gpu.address_space<workgroup>>
      %other = func.call @opposite() : () -> index
      %theirs = memref.load %shared[%other] : memref<4xi32, #gpu.address_space<workgroup>>
      memref.store %theirs, %out[%tx] : memref<4xi32>
      gpu.return
    }
  }
  func.func @run() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %i0 = arith.constant 0 : i32
    %i1 = arith.constant 1 : i32
    %i4 = arith.constant 4 : i32
    %i10 = arith.constant 10 : i32
    %out = memref.alloc() : memref<4xi32>
    gpu.launch_func @first::@run blocks in (%i1, %i1, %i1) threads in (%i4, %i1, %i1) : i32
        args(%out : memref<4xi32>, %i10 : i32)
    %t = gpu.wait async
    %done = gpu.launch_func async [%t] @second::@run blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        dynamic_shared_memory_size %i0 args(%out : memref<4xi32>)
    gpu.wait [%done]
    %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
    vector.print %printed : vector<4xi32>
    return
  }
}

// -----

// A failed check in a kernel names the line in the kernel.
// run:
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @divide(%n: index) kernel {
      %tx = gpu.thread_id x
      %q = arith.divui %n, %tx : index // fails: by zero
      gpu.return
    }
  }
  func.func @run() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @kernels::@divide blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1) args(%c2 : index)
    return
  }
}

// -----

// Access is inferred through a launch, a kernel, a copy and a fill.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @move(%from: memref<f32>, %to: memref<f32>) kernel {
      %v = memref.load %from[] : memref<f32>
      memref.store %v, %to[] : memref<f32>
      gpu.return
    }
  }
  func.func @kernel(%a: memref<f32> {irjit.access = "read"}, %b: memref<f32> {irjit.access = "read"}) { // error: `%b` has `irjit.access = "read"`
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@move blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%a : memref<f32>, %b : memref<f32>)
    return
  }
  func.func @launch(%a: memref<f32> {irjit.access = "read"}, %b: memref<f32> {irjit.access = "read"}) { // error: `%b` has `irjit.access = "read"`
    %c1 = arith.constant 1 : index
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %v = memref.load %a[] : memref<f32>
      memref.store %v, %b[] : memref<f32>
      gpu.terminator
    }
    return
  }
  func.func @copy(%a: memref<f32> {irjit.access = "read"}, %b: memref<f32> {irjit.access = "read"}) { // error: `%b` has `irjit.access = "read"`
    gpu.memcpy %b, %a : memref<f32>, memref<f32>
    return
  }
  func.func @fill(%a: memref<f32> {irjit.access = "read"}, %b: memref<f32> {irjit.access = "read"}) { // error: `%b` has `irjit.access = "read"`
    %v = memref.load %a[] : memref<f32>
    gpu.memset %b, %v : memref<f32>, f32
    return
  }
}
