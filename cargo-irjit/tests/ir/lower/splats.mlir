// A parallel loop gets the number, and makes the vector itself.
// lower: -e f --emit mlir --after sink-splats
// expect: irjit.parallel
// expect: vector.broadcast
func.func @f(%k: f32, %x: memref<?xf32>) {
  linalg.map ins(%x : memref<?xf32>) outs(%x : memref<?xf32>) (%in: f32, %old: f32) {
    %scaled = arith.mulf %in, %k : f32
    linalg.yield %scaled : f32
  }
  return
}
