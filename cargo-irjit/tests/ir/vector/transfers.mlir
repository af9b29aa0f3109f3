// A read pads what lies outside, on either side.
// run: --input=0 --input=0
// prints: ( ( 1, 3 ), ( 5, 7 ) )
// run: --input=2 --input=1
// prints: ( ( 11, 0 ), ( 0, 0 ) )
// run: --input=-1 --input=0
// prints: ( ( 0, 0 ), ( 1, 3 ) )
// run: --input=9 --input=9
// prints: ( ( 0, 0 ), ( 0, 0 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @padded(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %even = memref.subview %m[0, 0] [3, 2] [1, 2] : memref<3x4xi32> to memref<3x2xi32, strided<[4, 2]>>
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %even[%i, %j], %pad : memref<3x2xi32, strided<[4, 2]>>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}

// -----

// `in_bounds` is checked in each dimension.
// run: --input=1 --input=2
// prints: ( ( 7, 8 ), ( 11, 12 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @promised(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %m[%i, %j], %pad {in_bounds = [true, true]} : memref<3x4xi32>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}

// -----

// run: --input=2 --input=2
// run: --input=0 --input=3
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @promised(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %m[%i, %j], %pad {in_bounds = [true, true]} : memref<3x4xi32>, vector<2x2xi32> // fails: out of bounds
  vector.print %v : vector<2x2xi32>
  return
}

// -----

// A dimension that the vector does not run along must be in bounds.
// run: --input=2 --input=3
// prints: ( ( 12, 12 ), ( 0, 0 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @column(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %m[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x4xi32>, vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}

// -----

// run: --input=0 --input=4
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @column(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %pad = arith.constant 0 : i32
  %v = vector.transfer_read %m[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (i, 0)>} : memref<3x4xi32>, vector<2x2xi32> // fails: index 4 is out of bounds for dimension 1 of size 4
  vector.print %v : vector<2x2xi32>
  return
}

// -----

// A write drops what lies outside.
// run: --input=0 --input=0
// prints: ( ( -1, -3, 3, 4 ), ( -2, -4, 7, 8 ), ( 9, 10, 11, 12 ) )
// run: --input=1 --input=3
// prints: ( ( 1, 2, 3, 4 ), ( 5, 6, 7, -1 ), ( 9, 10, 11, -2 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @clipped(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %tile = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi32>
  vector.transfer_write %tile, %m[%i, %j] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x2xi32>, memref<3x4xi32>
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// Under a mask, only the lanes that are on must be in bounds.
// run: --input=2 --input=2
// prints: ( ( 1, 2, 3, 4 ), ( 5, 6, 7, 8 ), ( 9, 10, -1, -2 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @masked(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %tile = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi32>
  %upper = vector.constant_mask [1, 2] : vector<2x2xi1>
  vector.transfer_write %tile, %m[%i, %j], %upper {in_bounds = [true, true]} : vector<2x2xi32>, memref<3x4xi32>
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// run: --input=2 --input=3
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @masked(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %tile = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi32>
  %upper = vector.constant_mask [1, 2] : vector<2x2xi1>
  vector.transfer_write %tile, %m[%i, %j], %upper {in_bounds = [true, true]} : vector<2x2xi32>, memref<3x4xi32> // fails: index 4 is out of bounds for dimension 1 of size 4
  %0 = arith.constant 0 : index
  %all = vector.load %m[%0, %0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  return
}

// -----

// A mask is in the memref's order, and a passthru in the vector's.
// run: --input=1 --input=1
// prints: ( ( 6, -2 ), ( 7, -4 ) )
memref.global "private" @grid : memref<3x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]>
func.func @passthru(%i: index, %j: index) {
  %m = memref.get_global @grid : memref<3x4xi32>
  %tile = arith.constant dense<[[-1, -2], [-3, -4]]> : vector<2x2xi32>
  %pad = arith.constant 0 : i32
  %upper = vector.constant_mask [1, 2] : vector<2x2xi1>
  %v = vector.mask %upper, %tile {
    vector.transfer_read %m[%i, %j], %pad {permutation_map = affine_map<(i, j) -> (j, i)>} : memref<3x4xi32>, vector<2x2xi32>
  } : vector<2x2xi1> -> vector<2x2xi32>
  vector.print %v : vector<2x2xi32>
  return
}

// -----

// A write to a tensor leaves the old tensor as it was.
// run:
// prints: ( 2, 3, 0 )
// prints: ( 8, 3, 0 )
func.func @main() {
  %1 = arith.constant 1 : index
  %pad = arith.constant 0 : i32
  %old = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %data = arith.constant dense<[8, 9]> : vector<2xi32>
  %first = vector.constant_mask [1] : vector<2xi1>
  %new = vector.mask %first { vector.transfer_write %data, %old[%1] : vector<2xi32>, tensor<3xi32> } : vector<2xi1> -> tensor<3xi32>
  %a = vector.transfer_read %old[%1], %pad : tensor<3xi32>, vector<3xi32>
  %b = vector.transfer_read %new[%1], %pad : tensor<3xi32>, vector<3xi32>
  vector.print %a : vector<3xi32>
  vector.print %b : vector<3xi32>
  return
}

// -----

// A stride that is known only at run time may be 1 or not.
// run: --input 1
// prints: ( 1, 2, 3 )
// run: --input 2
// prints: ( 1, 3, 5 )
memref.global "private" @line : memref<5xi32> = dense<[1, 2, 3, 4, 5]>
func.func @every(%stride: index) {
  %0 = arith.constant 0 : index
  %pad = arith.constant 0 : i32
  %m = memref.get_global @line : memref<5xi32>
  %some = memref.subview %m[0] [3] [%stride] : memref<5xi32> to memref<3xi32, strided<[?]>>
  %v = vector.transfer_read %some[%0], %pad : memref<3xi32, strided<[?]>>, vector<3xi32>
  vector.print %v : vector<3xi32>
  return
}

// -----

// An `i1` or an `i4` takes a byte, however it is reached.
// run:
// prints: ( 1, 0, 0 )
// prints: ( ( 0, 1 ), ( 1, 0 ) )
// prints: ( -3, 7, 0 )
func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %no = arith.constant false
  %flags = memref.alloc() : memref<2x2xi1>
  %set = arith.constant dense<[[false, true], [true, false]]> : vector<2x2xi1>
  vector.transfer_write %set, %flags[%0, %0] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x2xi1>, memref<2x2xi1>
  %column = vector.transfer_read %flags[%0, %1], %no {permutation_map = affine_map<(i, j) -> (i)>} : memref<2x2xi1>, vector<3xi1>
  vector.print %column : vector<3xi1>
  %all = vector.load %flags[%0, %0] : memref<2x2xi1>, vector<2x2xi1>
  vector.print %all : vector<2x2xi1>
  %zero = arith.constant 0 : i4
  %nibbles = memref.alloc() : memref<3xi4>
  %three = arith.constant dense<[1, -3, 7]> : vector<3xi4>
  vector.store %three, %nibbles[%0] : memref<3xi4>, vector<3xi4>
  %tail = vector.transfer_read %nibbles[%1], %zero : memref<3xi4>, vector<3xi4>
  vector.print %tail : vector<3xi4>
  return
}
