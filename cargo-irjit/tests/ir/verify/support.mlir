%top = arith.constant 1 : i32 // error: not supported: `arith.constant` outside a function
func.func @a(%x: tuple<i32>) { // error: not supported: values of type `tuple<i32>`
  return
}
func.func @b(%x: !torch.vtensor<[2], f32>) { // error: not supported: values of type `!torch.vtensor<[2], f32>`
  return
}
func.func @c(%x: memref<4xi0>) { // error: not supported: integers with no bits
  return
}
func.func @d(%x: memref<4x4xf32, affine_map<(i, j) -> (i floordiv 2, j, i mod 2)>>) { // error: not supported: layouts that are not strided
  return
}
func.func @e(%x: () -> tensor<4xf32, "sparse">) { // error: not supported: tensors with an encoding
  return
}
func.func @f(%x: vector<2x!llvm.ptr>) { // error: not supported: elements that are not numbers
  return
}

// -----
func.func private @unused(tuple<i32>) // warning: `@unused` is never used
func.func @spaces(%a: memref<4xf32, 3>, %b: memref<4xf32, affine_map<(i)[s] -> (i * 2 + s)>>) {
  return
}

// -----
func.func private @used() -> tuple<i32>
func.func @f() {
  %t = call @used() : () -> tuple<i32> // error: not supported: values of type `tuple<i32>`
  return
}

// -----
func.func private @"cut\00short"() // error: not supported: `func.func` with a NUL in its name

// -----

func.func @splat(%x: f32) {
  %v = vector.broadcast %x : f32 to vector<5000xf32>
  %t = tensor.splat %v : tensor<2xvector<5000xf32>> // error: not supported: `tensor.splat` on an array of vectors beyond the limit
  return
}

// -----

memref.global @g : memref<4611686018427387904xf32> = uninitialized // error: not supported: `memref.global` that is larger than memory

// -----

func.func @empty_members() {
  %s = llvm.mlir.zero : !llvm.array<1000000000 x struct<()>> // error: with a value of over 4096 members
  return
}

// -----

func.func @select(%c: tensor<2xi1>, %t: tensor<2xvector<5000xf32>>) {
  %s = arith.select %c, %t, %t : tensor<2xi1>, tensor<2xvector<5000xf32>> // error: not supported: `arith.select` on an array of vectors beyond the limit
  return
}

// -----

llvm.unreachable // error: not supported: `llvm.unreachable` outside a function
