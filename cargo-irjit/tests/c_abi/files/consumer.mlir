// Calls provider.mlir. The squares of 1, 3, 5 and 7 add up to 84, so the answer is 84 * 4 + 49.
func.func private @sum_and_last(memref<4xf32, strided<[2], offset: 1>>) -> (f32, i32, f32)
func.func private @tabulate((index) -> f32) -> memref<8xf32>
func.func private @square(%i: index) -> f32 {
  %n = arith.index_cast %i : index to i32
  %x = arith.sitofp %n : i32 to f32
  %y = arith.mulf %x, %x : f32
  return %y : f32
}
func.func @answer() -> f32 {
  %square = constant @square : (index) -> f32
  %table = call @tabulate(%square) : ((index) -> f32) -> memref<8xf32>
  %odd = memref.subview %table[1] [4] [2] : memref<8xf32> to memref<4xf32, strided<[2], offset: 1>>
  %sum, %count, %last = call @sum_and_last(%odd) : (memref<4xf32, strided<[2], offset: 1>>) -> (f32, i32, f32)
  memref.dealloc %table : memref<8xf32>
  %scale = arith.sitofp %count : i32 to f32
  %scaled = arith.mulf %sum, %scale : f32
  %answer = arith.addf %scaled, %last : f32
  return %answer : f32
}
