// run: --input 6xf32=1,2,3,4,5,6
// prints: 1.000000e+00 2.000000e+00 3.000000e+00 4.000000e+00 5.000000e+00 6.000000e+00
// prints: 5.000000e+00 1.100000e+01 1.700000e+01 1.100000e+01 2.500000e+01 3.900000e+01 1.700000e+01 3.900000e+01 6.100000e+01
func.func @gram(%flat: tensor<?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %a = tensor.expand_shape %flat [[0, 1]] : tensor<?xf32> into tensor<?x2xf32> // warning: output_shape
  %n = tensor.dim %a, %c0 : tensor<?x2xf32>
  %empty = linalg.init_tensor [%n, %n] : tensor<?x?xf32> // warning: `tensor.empty`
  %init = linalg.fill(%zero, %empty) : f32, tensor<?x?xf32> -> tensor<?x?xf32> // warning: `linalg.fill ins(…) outs(…)`
  %r = linalg.matmul_transpose_b ins(%a, %a : tensor<?x2xf32>, tensor<?x2xf32>) // warning: `linalg.matmul indexing_maps = […]`
    outs(%init : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// -----
// lower: --emit mlir
// expect: bufferization.to_tensor %m restrict : memref<4x2xf32> to tensor<4x2xf32>
// expect: linalg.elementwise kind
// expect: max_signed
// expect: linalg.pack
// expect: tensor.yield
// expect: bufferization.to_buffer %b : tensor<4x2xf32> to memref<4x2xf32>
// expect: bufferization.materialize_in_destination %b in writable %m
// expect: (d0, d3, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>
func.func @f(%m: memref<4x2xf32>, %x: f32, %tiles: tensor<2x2x2xf32>) {
  %a = bufferization.to_tensor %m restrict : memref<4x2xf32> // warning: type to type
  %b = linalg.elemwise_binary {fun = #linalg.binary_fn<max_signed>} // warning: `linalg.elementwise`
    ins(%a, %x : tensor<4x2xf32>, f32) outs(%a : tensor<4x2xf32>) -> tensor<4x2xf32>
  %c = tensor.pack %b inner_dims_pos = [0] inner_tiles = [2] into %tiles // warning: `linalg.pack`
    : tensor<4x2xf32> -> tensor<2x2x2xf32>
  %d = linalg.pad_tensor %b low[1, 0] high[0, 0] { // warning: `tensor.pad`
  ^bb0(%i: index, %j: index):
    linalg.yield %x : f32
  } : tensor<4x2xf32> to tensor<5x2xf32>
  %e = bufferization.to_memref %b : memref<4x2xf32> // warning: `bufferization.to_buffer` // warning: type to type
  memref.tensor_store %b, %m : memref<4x2xf32> // warning: `bufferization.materialize_in_destination`
  %f = linalg.batch_matmul_transpose_a ins(%c, %c : tensor<2x2x2xf32>, tensor<2x2x2xf32>) // warning: `linalg.batch_matmul indexing_maps
    outs(%tiles : tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  return
}

// -----
func.func @f(%m: memref<?xf32>) {
  %a = memref.expand_shape %m [[0, 1]] : memref<?xf32> into memref<?x?xf32> // warning: output_shape // error: its sizes do not follow from its types
  return
}

// -----
// lower: --emit mlir
// expect: memref.subview %m[0] [%n] [1]
// expect-not: dlti
module attributes {dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<i8, dense<8> : vector<2xi32>>>} { // warning: is ignored
  func.func @f(%m: memref<8xf32>, %n: index) {
    %v = "memref.subview"(%m, %n) { // warning: `operandSegmentSizes` // warning: static_offsets // warning: static_sizes // warning: static_strides
      operand_segment_sizes = dense<[1, 0, 1, 0]> : vector<4xi32>,
      static_offsets = [0], static_sizes = [-1], static_strides = [1]
    } : (memref<8xf32>, index) -> memref<?xf32, strided<[1]>>
    return
  }
}

// -----
// run: -e main
// prints: -6
func.func @main() {
  %c0 = arith.constant 0 : index
  %x = arith.constant -3 : i8
  %empty = tensor.empty() : tensor<2xf32>
  %a = linalg.fill ins(%x : i8) outs(%empty : tensor<2xf32>) -> tensor<2xf32> // warning: `linalg.copy`
  %b = linalg.map ins(%a : tensor<2xf32>) outs(%empty : tensor<2xf32>) (%in: f32) { // warning: for the output too
    %twice = arith.addf %in, %in : f32
    linalg.yield %twice : f32
  }
  %first = tensor.extract %b[%c0] : tensor<2xf32>
  vector.print %first : f32
  return
}
