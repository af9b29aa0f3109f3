// Functions that either compiler builds, for the other's code to call.
func.func @sum_and_last(%a: memref<4xf32, strided<[2], offset: 1>>) -> (f32, i32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0.0 : f32
  %count = arith.constant 4 : i32
  %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%sum = %zero) -> f32 {
    %x = memref.load %a[%i] : memref<4xf32, strided<[2], offset: 1>>
    %next = arith.addf %sum, %x : f32
    scf.yield %next : f32
  }
  %last = memref.load %a[%c3] : memref<4xf32, strided<[2], offset: 1>>
  return %sum, %count, %last : f32, i32, f32
}
func.func @tabulate(%f: (index) -> f32) -> memref<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %table = memref.alloc() : memref<8xf32>
  scf.for %i = %c0 to %c8 step %c1 {
    %x = func.call_indirect %f(%i) : (index) -> f32
    memref.store %x, %table[%i] : memref<8xf32>
  }
  return %table : memref<8xf32>
}
