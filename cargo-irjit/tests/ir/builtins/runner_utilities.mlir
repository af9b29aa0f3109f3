// Floats may differ by a relative 1e-6, and must be finite.
// run:
// prints: 3
// prints: -1
// prints: -1
memref.global constant @actual : memref<6xf32> =
  dense<[1000.0, 1000.0, 0.0, 0x7F800000, 0x7FC00000, -0.0]>
memref.global constant @expected : memref<6xf32> =
  dense<[1000.0005, 1000.002, 0.0, 0x7F800000, 0x7FC00000, 0.0]>
func.func private @verifyMemRefF32(memref<*xf32>, memref<*xf32>) -> i64

func.func private @report(%a: memref<*xf32>, %b: memref<*xf32>) {
  %count = call @verifyMemRefF32(%a, %b) : (memref<*xf32>, memref<*xf32>) -> i64
  vector.print %count : i64
  return
}

func.func @main() {
  %actual = memref.get_global @actual : memref<6xf32>
  %expected = memref.get_global @expected : memref<6xf32>
  %front = memref.subview %actual[0] [3] [1] : memref<6xf32> to memref<3xf32, strided<[1]>>
  %even = memref.subview %actual[0] [3] [2] : memref<6xf32> to memref<3xf32, strided<[2]>>
  %0 = memref.cast %actual : memref<6xf32> to memref<*xf32>
  %1 = memref.cast %expected : memref<6xf32> to memref<*xf32>
  %2 = memref.cast %front : memref<3xf32, strided<[1]>> to memref<*xf32>
  %3 = memref.cast %even : memref<3xf32, strided<[2]>> to memref<*xf32>
  call @report(%0, %1) : (memref<*xf32>, memref<*xf32>) -> ()
  call @report(%0, %2) : (memref<*xf32>, memref<*xf32>) -> ()
  call @report(%2, %3) : (memref<*xf32>, memref<*xf32>) -> ()
  return
}

// -----
// Tensors are compared by their elements, wherever those lie.
// run:
// prints: 1
func.func private @verifyMemRefI16(tensor<*xi16>, tensor<*xi16>) -> i64

func.func @main() {
  %wide = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi16>
  %near = arith.constant dense<[[2, 3], [5, 7]]> : tensor<2x2xi16>
  %part = tensor.extract_slice %wide[0, 1] [2, 2] [1, 1] : tensor<2x3xi16> to tensor<2x2xi16>
  %0 = tensor.cast %part : tensor<2x2xi16> to tensor<*xi16>
  %1 = tensor.cast %near : tensor<2x2xi16> to tensor<*xi16>
  %count = call @verifyMemRefI16(%0, %1) : (tensor<*xi16>, tensor<*xi16>) -> i64
  vector.print %count : i64
  return
}

// -----
// run:
// prints: Memref base@ = ADDRESS rank = 2 offset = 0 sizes = [1, 2] strides = [2, 1] data =
// prints: [[((0, 0, 0, 0),   (0, 0, 0, 0),   (0, 0, 0, 0),  (0, 0, 0, 0)),   ((0, 0, 0, 0),   (0, 0, 0.5, 0),   (0, 0, 0, 0),  (0, 0, 0, 0))]]
func.func private @printMemrefVector4x4xf32(memref<1x2xvector<4x4xf32>>)

func.func @main() {
  %tiles = memref.alloc() : memref<1x2xvector<4x4xf32>>
  %zeros = arith.constant dense<0.0> : vector<4x4xf32>
  %half = arith.constant 0.5 : f32
  %tile = vector.insert %half, %zeros[1, 2] : f32 into vector<4x4xf32>
  affine.store %tile, %tiles[0, 1] : memref<1x2xvector<4x4xf32>>
  call @printMemrefVector4x4xf32(%tiles) : (memref<1x2xvector<4x4xf32>>) -> ()
  return
}

// -----
// run:
// prints: 100%s up to the zero
llvm.mlir.global private constant @text("100%s up to the zero\0A\00and no further")
llvm.func @printString(!llvm.ptr)

func.func @main() {
  %text = llvm.mlir.addressof @text : !llvm.ptr
  llvm.call @printString(%text) : (!llvm.ptr) -> ()
  return
}
