/// C += A * B, compiled anew for each shape.
func.func @matmul_specialised(%a: memref<?x?xf32> {irjit.specialize},
                              %b: memref<?x?xf32> {irjit.specialize},
                              %c: memref<?x?xf32> {irjit.specialize}) {
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}
