
func.func @main() -> f32 {
  %c0 = arith.constant 0 : index
  %size = arith.constant 4096 : index
  %half = arith.constant 0.5 : f32
  %x = memref.alloc(%size) : memref<?xf32>
  %y = memref.alloc(%size) : memref<?xf32>
  linalg.fill ins(%half : f32) outs(%x : memref<?xf32>)
  linalg.fill ins(%half : f32) outs(%y : memref<?xf32>)
  call @saxpy(%half, %x, %y) : (f32, memref<?xf32>, memref<?xf32>) -> ()
  %first = memref.load %y[%c0] : memref<?xf32>
  return %first : f32
}
