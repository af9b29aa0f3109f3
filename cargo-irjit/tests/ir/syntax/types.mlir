// lower: --emit mlir
// expect: a = memref<0x?xf32, 2>, b = memref<*xi8, "shared">, c = memref<4xf32>, d = vector<f16>
// expect: e = tensor<2x3xvector<4xsi7>>, f = (() -> i1) -> (() -> ()), g = tuple<index, none>
// expect: h = !llvm.struct<packed (ptr<1>, array<2 x i8>)>, i = !llvm.func<void (i32, ...)>
!bytes = !llvm.array<2xi8>
func.func private @types() attributes {
  a = memref<0x?xf32, 2>, b = memref<*xi8, "shared">, c = memref<4xf32, affine_map<(i) -> (i)>, 0>,
  d = vector<f16>, e = tensor<2 x 3 x vector<4xsi7>>, f = (() -> (i1)) -> (() -> ()), g = tuple<index, none>,
  h = !llvm.struct<"named", packed (!llvm.ptr<1>, !bytes)>, i = !llvm.func<void (i32, ...)>
}

// -----
!a = vector<?xf32> // error: invalid MLIR: the sizes of a vector must be positive constants
!b = vector<[4]xf32> // error: not supported: scalable vectors
!c = f8E5M2 // error: not supported: the type `f8E5M2`
!d = memerf<4xf32> // error: invalid MLIR: expected a type, but found `memerf`
!e = memref<4f32> // error: expected `x` after a size
!f = memref<4xtensor<f32>> // error: `tensor<f32>` cannot be the element type of a `memref`
!g = memref<4xf32, strided<[1, 1]>> // error: this layout has rank 2, but the memref has 1
!h = memref<*xf32, strided<[]>> // error: an unranked memref has no layout
!i = memref<4xf32, 1, strided<[1]>> // error: the memory space comes last
!j = complex<index> // error: cannot be the element type of a `complex`
!k = !llvm.ptr<f32> // error: not supported: a pointer with an element type
!l = tensor<99999999999999999999xf32> // error: a size that fits in 63 bits
