// A load may cross the end of a row in a dense memref, but not the end of the memref.
// run: --input=1 --input=3
// prints: ( 8, 9, 10, 11 )
// run: --input=2 --input=0
// prints: ( 9, 10, 11, 12 )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @load(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %v = vector.load %m[%i, %j] : memref<3x4xi32>, vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// -----

// run: --input=2 --input=1
// run: --input=0 --input=4
// run: --input=3 --input=0
// run: --input=1 --input=-1
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @load(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %v = vector.load %m[%i, %j] : memref<3x4xi32>, vector<4xi32> // fails: out of bounds
  vector.print %v : vector<4xi32>
  return
}

// -----

// A store stays out of the gaps of a view.
// run: --input=1 --input=0
// prints: ( ( 1, 2, 3, 4 ), ( -1, -2, 7, 8 ), ( -3, -4, 11, 12 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @store(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %left = memref.subview %m[0, 0] [3, 2] [1, 1] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 1]>>
  %tile = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi32>
  vector.store %tile, %left[%i, %j] : memref<3x2xi32, strided<[4, 1]>>, vector<2x2xi32>
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// run: --input=0 --input=1
// run: --input=2 --input=0
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @store(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %left = memref.subview %m[0, 0] [3, 2] [1, 1] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 1]>>
  %tile = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi32>
  vector.store %tile, %left[%i, %j] : memref<3x2xi32, strided<[4, 1]>>, vector<2x2xi32> // fails: out of bounds
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// Lanes that are masked off may lie outside.
// run: --input=2 --input=1
// prints: ( 10, -2, 12, -4 )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @masked_load(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %v = vector.maskedload %m[%i, %j], %mask, %data : memref<3x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// -----

// run: --input=2 --input=2
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @masked_load(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %v = vector.maskedload %m[%i, %j], %mask, %data : memref<3x4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32> // fails: index 4 is out of bounds for dimension 1 of size 4
  vector.print %v : vector<4xi32>
  return
}

// -----

// A masked store follows the memref's stride.
// run: --input=2 --input=0
// prints: ( ( 1, 2, 3, 4 ), ( 5, 6, 7, 8 ), ( -1, 10, -2, 12 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @masked_store(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %even = memref.subview %m[0, 0] [3, 2] [1, 2] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 2]>>
  %tile = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi32>
  %upper = vector.constant_mask [1, 2] : vector<2x2xi1>
  vector.maskedstore %even[%i, %j], %upper, %tile : memref<3x2xi32, strided<[4, 2]>>, vector<2x2xi1>, vector<2x2xi32>
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// run: --input=1 --input=1
// run: --input=3 --input=0
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @masked_store(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %even = memref.subview %m[0, 0] [3, 2] [1, 2] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 2]>>
  %tile = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi32>
  %upper = vector.constant_mask [1, 2] : vector<2x2xi1>
  vector.maskedstore %even[%i, %j], %upper, %tile : memref<3x2xi32, strided<[4, 2]>>, vector<2x2xi1>, vector<2x2xi32> // fails: out of bounds
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// An expansion reads only as many elements as it has lanes on.
// run: --input=2 --input=0
// prints: ( 9, -2, 11, -4 )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @expand(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %even = memref.subview %m[0, 0] [3, 2] [1, 2] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 2]>>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %v = vector.expandload %even[%i, %j], %mask, %data : memref<3x2xi32, strided<[4, 2]>>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// -----

// run: --input=0 --input=1
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @expand(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %even = memref.subview %m[0, 0] [3, 2] [1, 2] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 2]>>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %v = vector.expandload %even[%i, %j], %mask, %data : memref<3x2xi32, strided<[4, 2]>>, vector<4xi1>, vector<4xi32> into vector<4xi32> // fails: index 2 is out of bounds for dimension 1 of size 2
  vector.print %v : vector<4xi32>
  return
}

// -----

// So does a compression write.
// run: --input=2 --input=2
// prints: ( ( 1, 2, 3, 4 ), ( 5, 6, 7, 8 ), ( 9, 10, -1, -3 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @compress(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  vector.compressstore %m[%i, %j], %mask, %data : memref<3x4xi32>, vector<4xi1>, vector<4xi32>
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// run: --input=2 --input=3
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @compress(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  vector.compressstore %m[%i, %j], %mask, %data : memref<3x4xi32>, vector<4xi1>, vector<4xi32> // fails: index 4 is out of bounds for dimension 1 of size 4
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// A compression follows the memref's stride.
// run: --input=1 --input=0
// prints: ( ( 1, 2, 3, 4 ), ( -1, 6, -3, 8 ), ( 9, 10, 11, 12 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @compress_strided(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %even = memref.subview %m[0, 0] [3, 2] [1, 2] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 2]>>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  vector.compressstore %even[%i, %j], %mask, %data : memref<3x2xi32, strided<[4, 2]>>, vector<4xi1>, vector<4xi32>
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// A gather reaches all of a dense memref.
// run: --input=0 --input=2
// prints: ( 1, -2, 4, -4 )
// run: --input=1 --input=0
// prints: ( 3, -2, 6, -4 )
// run: --input=2 --input=2
// prints: ( 9, -2, 12, -4 )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @gather(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %offsets = arith.constant dense<[-2, 1000000, 1, -1000000]> : vector<4xi32>
  %v = vector.gather %m[%i, %j] [%offsets], %mask, %data : memref<3x4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %v : vector<4xi32>
  return
}

// -----

// run: --input=0 --input=1
// run: --input=2 --input=3
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @gather(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %offsets = arith.constant dense<[-2, 1000000, 1, -1000000]> : vector<4xi32>
  %v = vector.gather %m[%i, %j] [%offsets], %mask, %data : memref<3x4xi32>, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32> // fails: out of bounds for dimension 1
  vector.print %v : vector<4xi32>
  return
}

// -----

// In a view with gaps, a scatter reaches only its row.
// run: --input=1 --input=0
// prints: ( ( 1, 2, 3, 4 ), ( -3, 6, -1, 8 ), ( 9, 10, 11, 12 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @scatter(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %even = memref.subview %m[0, 0] [3, 2] [1, 2] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 2]>>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %pairs = arith.constant dense<[1, 9, 0, 9]> : vector<4xi32>
  vector.scatter %even[%i, %j] [%pairs], %mask, %data : memref<3x2xi32, strided<[4, 2]>>, vector<4xi32>, vector<4xi1>, vector<4xi32>
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// run: --input=1 --input=1
// run: --input=1 --input=-1
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @scatter(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %even = memref.subview %m[0, 0] [3, 2] [1, 2] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 2]>>
  %mask = arith.constant dense<[true, false, true, false]> : vector<4xi1>
  %data = arith.constant dense<[-1, -2, -3, -4]> : vector<4xi32>
  %pairs = arith.constant dense<[1, 9, 0, 9]> : vector<4xi32>
  vector.scatter %even[%i, %j] [%pairs], %mask, %data : memref<3x2xi32, strided<[4, 2]>>, vector<4xi32>, vector<4xi1>, vector<4xi32> // fails: out of bounds for dimension 1
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// Memrefs of vectors have no padding.
// run: --input 1
// prints: ( ( 0, 0, 0 ), ( 1, 2, 3 ) )
// prints: ( ( 1, 2, 3 ), ( 7, 8, 9 ) )
func.func @rows(%i: index) {
  %0 = arith.constant 0 : index
  %m = memref.alloc() : memref<2x3xi32>
  %rows = vector.type_cast %m : memref<2x3xi32> to memref<2xvector<3xi32>>
  %row = arith.constant dense<[1, 2, 3]> : vector<3xi32>
  vector.store %row, %rows[%i] : memref<2xvector<3xi32>>, vector<3xi32>
  %all = vector.load %m[%0, %0] : memref<2x3xi32>, vector<2x3xi32>
  vector.print %all : vector<2x3xi32>
  %pad = arith.constant dense<[7, 8, 9]> : vector<3xi32>
  %tail = vector.transfer_read %rows[%i], %pad : memref<2xvector<3xi32>>, vector<2x3xi32>
  vector.print %tail : vector<2x3xi32>
  return
}

// -----

// run: --input 2
func.func @past_the_rows(%i: index) {
  %rows = memref.alloc() : memref<2xvector<3xi32>>
  %row = vector.load %rows[%i] : memref<2xvector<3xi32>>, vector<3xi32> // fails: index 2 is out of bounds for dimension 0 of size 2
  vector.print %row : vector<3xi32>
  return
}

// -----

// run: --input 0
memref.global "private" constant @fixed : memref<4xi32> = dense<1>
func.func @constant(%i: index) {
  %m = memref.get_global @fixed : memref<4xi32>
  %v = arith.constant dense<2> : vector<2xi32>
  vector.transfer_write %v, %m[%i] : vector<2xi32>, memref<4xi32> // fails: constant
  return
}

// -----

// A gather's offsets count a tensor's own elements, also if it is a slice.
// run:
// prints: ( 1, 2, 5, 10 )
func.func @main() {
  %cst = arith.constant dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]> : tensor<3x4xi32>
  %extracted_slice = tensor.extract_slice %cst[0, 1] [3, 2] [1, 1] : tensor<3x4xi32> to tensor<3x2xi32>
  %c0 = arith.constant 0 : index
  %cst_0 = arith.constant dense<[0, 1, 2, 5]> : vector<4xindex>
  %cst_1 = arith.constant dense<true> : vector<4xi1>
  %cst_2 = arith.constant dense<0> : vector<4xi32>
  %0 = vector.gather %extracted_slice[%c0, %c0] [%cst_0], %cst_1, %cst_2 : tensor<3x2xi32>, vector<4xindex>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.print %0 : vector<4xi32>
  return
}
