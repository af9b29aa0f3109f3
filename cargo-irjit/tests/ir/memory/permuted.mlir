// A permuted layout is dense, with its dimensions in another order.
// run: --input 2 --input 4
// prints: 1
// prints: 8
// prints: 2
// prints: 7
#rotated = affine_map<(i, j, k) -> (j, k, i)>
func.func @main(%a: index, %c: index) {
  %seven = arith.constant 7 : i32
  %m = memref.alloc(%a, %c) : memref<?x3x?xi32, #rotated>
  affine.store %seven, %m[1, 2, 3] : memref<?x3x?xi32, #rotated>
  %base, %offset, %sizes:3, %strides:3 = memref.extract_strided_metadata %m
      : memref<?x3x?xi32, #rotated> -> memref<i32>, index, index, index, index, index, index, index
  vector.print %strides#0 : index
  vector.print %strides#1 : index
  vector.print %strides#2 : index
  %flat = memref.reinterpret_cast %base to offset: [0], sizes: [24], strides: [1] : memref<i32> to memref<24xi32>
  %last = affine.load %flat[23] : memref<24xi32>
  vector.print %last : i32
  return
}
// not-upstream: it takes strides only of a layout that is spelled with them

// -----
// It is copied and returned by its indices.
// run:
// prints: 1 2 3 4 5 6
#columns = affine_map<(i, j) -> (j, i)>
memref.global "private" constant @rows : memref<2x3xi32> = dense<[[1, 2, 3], [4, 5, 6]]>
func.func @main() -> memref<2x3xi32, #columns> {
  %x = memref.get_global @rows : memref<2x3xi32>
  %m = memref.alloca() : memref<2x3xi32, #columns>
  memref.copy %x, %m : memref<2x3xi32> to memref<2x3xi32, #columns>
  return %m : memref<2x3xi32, #columns>
}

// -----
// run: --input 4294967296
#rotated = affine_map<(i, j, k) -> (j, k, i)>
func.func @main(%n: index) -> i8 {
  %m = memref.alloc(%n, %n) : memref<?x2x?xi8, #rotated> // fails: too far
  %x = affine.load %m[0, 1, 0] : memref<?x2x?xi8, #rotated>
  return %x : i8
}
