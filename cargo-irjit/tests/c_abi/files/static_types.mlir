// Signatures that both conventions can express.
func.func @k_nothing() {
  return
}
func.func @k_numbers(%a: i1, %b: i7, %c: i128, %d: index, %e: f16, %f: bf16, %g: f64) -> bf16 {
  return %f : bf16
}
func.func @k_small_results(%a: i32, %b: f32) -> (i32, i32, f32) attributes {llvm.emit_c_interface} {
  return %a, %a, %b : i32, i32, f32
}
func.func @k_vectors(%a: vector<f32>, %b: vector<3xi1>, %c: vector<2x3x4xf16>) -> vector<2x3x4xf16> {
  return %c : vector<2x3x4xf16>
}
func.func @k_complex(%a: complex<f32>) -> complex<f32> attributes {llvm.emit_c_interface} {
  return %a : complex<f32>
}
func.func @k_static(%a: memref<f32>, %b: memref<2x3xi8>) -> memref<2x3xi8> attributes {llvm.emit_c_interface} {
  return %b : memref<2x3xi8>
}
func.func @k_gaps(%a: memref<4xf64, strided<[2], offset: 3>>, %b: memref<f32>)
    -> (memref<4xf64, strided<[2], offset: 3>>, memref<f32>) {
  return %a, %b : memref<4xf64, strided<[2], offset: 3>>, memref<f32>
}
func.func @k_higher(%f: ((i32) -> i32) -> ((f32) -> ()), %g: (i32) -> i32) -> ((f32) -> ()) {
  %h = call_indirect %f(%g) : ((i32) -> i32) -> ((f32) -> ())
  return %h : (f32) -> ()
}
func.func private @k_unused(memref<4xf32>) -> (f32, memref<1xi64>)
func.func private @k_outside(memref<4xf32>, f32) -> memref<4xf32> attributes {llvm.emit_c_interface}
func.func private @k_private(%a: memref<4xf32>, %b: f32) -> memref<4xf32> {
  %r = call @k_outside(%a, %b) : (memref<4xf32>, f32) -> memref<4xf32>
  return %r : memref<4xf32>
}
