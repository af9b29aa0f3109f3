// A device cannot call back.
// refuse: --emit ptx
// expect: not supported: a call of `@outside`, which has no body in the IR, on a CUDA device
// expect: this launch can run only on the CPU
// explain: -e main
// expect: always runs on the CPU: a device cannot run a call of `@outside`, which has no body in the IR,
func.func private @outside(index)

func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @outside(%tx) : (index) -> ()
    gpu.terminator
  }
  return
}

// -----

// Every call is inlined.
// refuse: --emit ptx
// expect: not supported: a call of `@again`, which recurses or is too large to inline, on a CUDA device
// expect: this launch can run only on the CPU
// explain: -e main
// expect: always runs on the CPU: a device cannot run a call of `@again`, which recurses or is too large to inline,
func.func private @again() {
  call @again() : () -> ()
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @again() : () -> ()
    gpu.terminator
  }
  return
}

// -----

// A thread has no heap.
// refuse: --emit ptx
// expect: not supported: an allocation with a dynamic size or a layout on a CUDA device
// expect: this launch can run only on the CPU
// explain: -e main
// expect: always runs on the CPU: a device cannot run an allocation with a dynamic size or a layout
func.func @main(%n: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %m = memref.alloc(%n) : memref<?xindex>
    memref.store %n, %m[%n] : memref<?xindex>
    gpu.terminator
  }
  return
}

// -----

// Nor a large stack.
// refuse: --emit ptx
// expect: not supported: more than 16 KiB of memory for a thread on a CUDA device
// expect: this launch can run only on the CPU
// explain: -e main
// expect: always runs on the CPU: a device cannot run more than 16 KiB of memory for a thread
func.func @main(%n: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %m = memref.alloca() : memref<4000xindex>
    memref.store %n, %m[%n] : memref<4000xindex>
    gpu.terminator
  }
  return
}

// -----

// Each round would need memory of its own.
// refuse: --emit ptx
// expect: not supported: an allocation that outlives a round of its loop on a CUDA device
// expect: this launch can run only on the CPU
// explain: -e main
// expect: always runs on the CPU: a device cannot run an allocation that outlives a round of its loop
func.func @main(%n: index) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %first = memref.alloca() : memref<index>
    %last = scf.for %i = %tx to %n step %c1 iter_args(%old = %first) -> memref<index> {
      %new = memref.alloca() : memref<index>
      %v = memref.load %old[] : memref<index>
      memref.store %v, %new[] : memref<index>
      scf.yield %new : memref<index>
    }
    gpu.terminator
  }
  return
}

// -----

// No instruction does this.
// refuse: --emit ptx
// expect: not supported: an atomic update of `i128` on a CUDA device
// expect: this launch can run only on the CPU
// explain: -e main
// expect: always runs on the CPU: a device cannot run an atomic update of `i128`
func.func @main(%v: i128, %m: memref<i128>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %old = memref.atomic_rmw addi %v, %m[] : (i128, memref<i128>) -> i128
    gpu.terminator
  }
  return
}

// -----

// A copy keeps only the low bits of its address.
// refuse: --emit ptx
// expect: not supported: an alignment of more than 256 bytes on a CUDA device
// expect: this launch can run only on the CPU
// explain: -e main
// expect: always runs on the CPU: a device cannot run an alignment of more than 256 bytes
func.func @main(%m: memref<index>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %a = memref.assume_alignment %m, 512 : memref<index>
    memref.store %tx, %a[] : memref<index>
    gpu.terminator
  }
  return
}

// -----

// Tensors may need the heap.
// refuse: --emit ptx
// expect: not supported: `tensor.extract` on `tensor<4xindex>` on a CUDA device
// expect: this launch can run only on the CPU
// explain: -e main
// expect: always runs on the CPU: a device cannot run `tensor.extract` on `tensor<4xindex>`
func.func @main(%t: tensor<4xindex>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %v = tensor.extract %t[%tx] : tensor<4xindex>
    vector.print %v : index
    gpu.terminator
  }
  return
}
