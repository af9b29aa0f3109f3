// refuse: --convention bare-ptr
// expect: `memref<?xf32>` in the bare-ptr convention: it has a dynamic size
func.func @sized(%x: memref<?xf32>) {
  return
}

// -----
// refuse: --convention bare-ptr --emit header
// expect: it has a dynamic stride
func.func @strided(%x: memref<4xf32, strided<[?]>>) {
  return
}

// -----
// refuse: --convention bare-ptr --emit obj
// expect: it has a dynamic offset
func.func private @shifted() -> memref<4xf32, strided<[1], offset: ?>>

// -----
// refuse: --convention bare-ptr
// expect: `memref<*xf32>` in the bare-ptr convention: it is unranked
func.func @nested(%f: (memref<*xf32>) -> ()) {
  return
}
