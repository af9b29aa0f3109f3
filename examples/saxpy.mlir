/// Adds `a * x` to `y`.
func.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
    iterator_types = ["parallel"]
  } ins(%x : memref<?xf32>) outs(%y : memref<?xf32>) {
  ^bb0(%xi: f32, %yi: f32):
    %product = arith.mulf %a, %xi : f32
    %sum = arith.addf %product, %yi : f32
    linalg.yield %sum : f32
  }
  return
}
