// A launch with arguments, and the functions of the first CUDA runner.
// run:
// prints: [2.500000e+00, 2.500000e+00, 0.000000e+00]
func.func private @mcuMemHostRegister(memref<3xf32>, i32)
func.func private @mgpuMemHostRegisterFloat(memref<3xf32>)
func.func private @mcuPrintFloat(memref<3xf32>)
func.func @run() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i0 = arith.constant 0 : i32
  %data = memref.alloc() : memref<3xf32>
  %value = arith.constant 2.5 : f32
  call @mcuMemHostRegister(%data, %i0) : (memref<3xf32>, i32) -> ()
  call @mgpuMemHostRegisterFloat(%data) : (memref<3xf32>) -> ()
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1)
      args(%m = %data, %v = %value) : memref<3xf32>, f32 { // warning: is now spelled
    memref.store %v, %m[%tx] : memref<3xf32>
    gpu.return
  }
  call @mcuPrintFloat(%data) : (memref<3xf32>) -> ()
  return
}

// -----

// Keywords as strings, and the earlier forms of three ops.
// run:
// prints: 1 1 0
// prints: 0 1 0
func.func @run() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %x = "gpu.thread_id"() {dimension = "x"} : () -> index // warning: `x` is now spelled
    %own = arith.index_cast %x : index to i32
    %got, %valid = gpu.shuffle %own, %i1, %i2 xor : i32 // warning: is now spelled
    %most = "gpu.all_reduce"(%own) ({}) {op = "max"} : (i32) -> i32 // warning: `max` is now spelled
    %least = gpu.all_reduce min %own {} : (i32) -> i32 // warning: `min` is now spelled
    gpu.printf "%d %d %d\n" %got, %most, %least : i32, i32, i32 // warning: is now spelled
    gpu.terminator
  }
  return
}

// -----

// The runner's functions had other names then.
// run:
// prints: Memref base@ = ADDRESS rank = 1 offset = 0 sizes = [2] strides = [1] data =
// prints: [0,  0]
func.func private @print_memref_1d_f32(memref<2xf32>)
func.func @main() {
  %data = gpu.alloc () : memref<2xf32>
  call @print_memref_1d_f32(%data) : (memref<2xf32>) -> ()
  return
}

// -----

// A launch of a function had no groups of operands, and then nine.
// run:
// prints: 7 0
// prints: 7 0
module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @show(%n: i32) kernel {
      %zero = arith.constant 0 : i32
      %most = gpu.subgroup_reduce max %zero : (i32) -> i32 // warning: `max` is now spelled
      gpu.printf "%d %d\n", %n, %most : i32, i32
      gpu.return
    }
  }
  func @main() { // warning: is now spelled
    %c1 = arith.constant 1 : index
    %n = arith.constant 7 : i32
    "gpu.launch_func"(%c1, %c1, %c1, %c1, %c1, %c1, %n) {kernel = "show", kernel_module = @kernels} // warning: kernel_module // warning: "gpu.launch_func"
        : (index, index, index, index, index, index, i32) -> ()
    "gpu.launch_func"(%c1, %c1, %c1, %c1, %c1, %c1, %n)
        {kernel = @kernels::@show, operandSegmentSizes = array<i32: 0, 1, 1, 1, 1, 1, 1, 0, 1>}
        : (index, index, index, index, index, index, i32) -> ()
    return
  }
}
