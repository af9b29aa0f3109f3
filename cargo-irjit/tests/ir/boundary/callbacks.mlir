// What Rust may write is checked not to be a constant, and what it only reads is not.
// lower: -e main --emit mlir --after guard-callbacks
// expect: @update
// expect: irjit.rust_writes = array<i64: 1>
func.func private @update(memref<2xf32>, memref<2xf32> {irjit.access = "write"})
func.func @main(%x: memref<2xf32>, %y: memref<2xf32>) {
  call @update(%x, %y) : (memref<2xf32>, memref<2xf32>) -> ()
  return
}

// -----
// lower: -e main --emit mlir --after guard-callbacks
// expect: call_indirect
// expect: irjit.rust_writes = array<i64: 0>
func.func @main(%f: (memref<2xf32>) -> () {irjit.access = ["write"]}, %x: memref<2xf32>) {
  call_indirect %f(%x) : (memref<2xf32>) -> ()
  return
}

// -----
// Rust gets a way to call a function that is returned to it, which takes a tensor of any strides.
// lower: -e main --emit mlir --after wrap-for-rust
// expect: @irjit.packed.irjit.forward.total
// expect: irjit.own
// expect-not: has stride
func.func private @total(tensor<?xf32>) -> f32
func.func @main() -> ((tensor<?xf32>) -> f32) {
  %f = constant @total : (tensor<?xf32>) -> f32
  return %f : (tensor<?xf32>) -> f32
}
