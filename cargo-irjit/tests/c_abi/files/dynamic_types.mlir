// Signatures that need descriptors.
func.func @k_dynamic(%a: memref<?x4xf32, strided<[?, 1], offset: ?>>, %n: index) -> index
    attributes {llvm.emit_c_interface} {
  return %n : index
}
func.func @k_unranked(%a: memref<*xf32>) -> memref<*xf32> attributes {llvm.emit_c_interface} {
  return %a : memref<*xf32>
}
func.func @k_mixed(%a: memref<?xi32>, %b: memref<*xf64>) -> (memref<?xi32>, i8, memref<*xf64>)
    attributes {llvm.emit_c_interface} {
  %c = arith.constant 1 : i8
  return %a, %c, %b : memref<?xi32>, i8, memref<*xf64>
}
func.func private @k_print(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @k_plain(memref<*xf32>, memref<?x?xi1>) -> memref<*xf32>
func.func private @k_vector_result() -> vector<2x2xf32>
func.func @k_print_all(%a: memref<*xf32>) {
  call @k_print(%a) : (memref<*xf32>) -> ()
  return
}
