
// The size is loaded, so that both compilers must make code for any size.
memref.global @size : memref<index> = dense<128>

func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %half = arith.constant 0.5 : f32
  %cell = memref.get_global @size : memref<index>
  %size = memref.load %cell[] : memref<index>
  %a = memref.alloc(%size, %size) : memref<?x?xf32>
  %b = memref.alloc(%size, %size) : memref<?x?xf32>
  %c = memref.alloc(%size, %size) : memref<?x?xf32>
  linalg.fill ins(%half : f32) outs(%a : memref<?x?xf32>)
  linalg.fill ins(%half : f32) outs(%b : memref<?x?xf32>)
  linalg.fill ins(%half : f32) outs(%c : memref<?x?xf32>)
  call @matmul(%a, %b, %c) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>) -> ()
  %first = memref.load %c[%c0, %c0] : memref<?x?xf32>
  return %first : f32
}
