// An id means nothing outside a launch.
func.func @run() {
  %id = gpu.thread_id x // error: not supported: `gpu.thread_id` outside a launch
  return
}

// -----

// A private function that needs a launch cannot be the entry point.
// run: -e helper
func.func private @helper() { // fails: only inside a launch
  gpu.barrier
  return
}

// -----

// Launches do not nest, even through a call.
func.func private @inner() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) // error: not supported: `gpu.launch` inside another
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}
func.func @run() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @inner() : () -> ()
    gpu.terminator
  }
  return
}

// -----

// Recursion.
func.func private @again() {
  gpu.barrier // error: not supported: `gpu.barrier` in a recursive function
  func.call @again() : () -> ()
  return
}
func.func @run() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @again() : () -> ()
    gpu.terminator
  }
  return
}

// -----

// A function value.
func.func private @wait() {
  gpu.barrier // error: not supported: `gpu.barrier` in a function that is used as a value
  return
}
func.func @run() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %f = func.constant @wait : () -> ()
    gpu.terminator
  }
  return
}

// -----

// Threads meet only in branches and loops.
func.func @run() {
  %c1 = arith.constant 1 : index
  %i1 = arith.constant 1 : i32
  %i32 = arith.constant 32 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %all = tensor.generate {
^bb0(%at: index):
      %got, %valid = gpu.shuffle xor %i1, %i1, %i32 : i32 // error: not supported: `gpu.shuffle` inside `tensor.generate`
      tensor.yield %got : i32
    } : tensor<4xi32>
    gpu.terminator
  }
  return
}

// -----

// Clusters.
func.func @run() {
  %c1 = arith.constant 1 : index
  gpu.launch clusters(%cx, %cy, %cz) in (%nx = %c1, %ny = %c1, %nz = %c1) // error: not supported: `gpu.launch` with clusters
      blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.terminator
  }
  return
}

// -----

// Memory without static sizes.
func.func @run() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) // error: not supported: `gpu.launch` with `memref<?xf32, 3>`
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<?xf32, 3>) {
    gpu.terminator
  }
  return
}

// -----

// Memory in the wrong space.
func.func @run() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) // error: invalid MLIR: `gpu.launch` needs
      threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1)
      private(%own: memref<4xf32, #gpu.address_space<workgroup>>) {
    gpu.terminator
  }
  return
}

// -----

// The rules of the ops of a subgroup.
func.func private @rules(%x: f32) {
  %a = gpu.all_reduce xor %x {} : (f32) -> f32 // error: cannot use `xor` on `f32`
  %b = gpu.all_reduce %x {} : (f32) -> f32 // error: either a kind of reduction or a body
  %c = gpu.subgroup_reduce add %x cluster(size = 6) : (f32) -> f32 // error: powers of two
  %d = gpu.subgroup_reduce add %x cluster(size = 32, stride = 2) : (f32) -> f32 // error: not supported: `gpu.subgroup_reduce` over 64 lanes
  %e:2 = gpu.rotate %x, 8, 8 : f32 // error: an offset in 0..8
  %f = gpu.subgroup_broadcast %x, specific_lane : f32 // error: takes a lane
  %g = gpu.dynamic_shared_memory : memref<?xi8, 3> // error: needs its result to be
  return
}

// -----

// The rules of kernels.
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @kernel(%x: f32) kernel {
      gpu.return
    }
    gpu.func @helper() {
      gpu.return
    }
  }
  func.func @run() {
    %c1 = arith.constant 1 : index
    gpu.launch_func @kernels::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) // error: passes nothing, but the kernel takes `f32`
    gpu.launch_func @kernels::@helper blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) // error: not a kernel
    gpu.launch_func @kernels::@missing blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) // error: not defined
    gpu.launch_func @missing::@kernel blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) // error: no `gpu.module @missing`
    return
  }
}

// -----

// Each thread would get memory of its own.
func.func @main(%n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %shared = memref.alloc(%n) : memref<?xi32, #gpu.address_space<workgroup>> // error: not supported: `memref.alloc` of workgroup memory with a dynamic size
    gpu.terminator
  }
  return
}
