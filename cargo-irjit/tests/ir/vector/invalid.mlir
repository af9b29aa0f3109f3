func.func @shapes(%m: vector<2x3xf32>, %v: vector<3xf32>, %s: f32) {
  %0 = vector.broadcast %v : vector<3xf32> to vector<3x2xf32> // error: each size must be 1 or that of the result
  %1 = vector.extract %m[2] : vector<3xf32> from vector<2x3xf32> // error: has the index 2 for dimension 0 of size 2
  %2 = vector.insert %s, %m[1] : f32 into vector<2x3xf32> // error: needs `vector<3xf32>` at this position
  %3 = vector.transpose %m, [1, 1] : vector<2x3xf32> to vector<3x3xf32> // error: needs a permutation
  %4 = vector.shuffle %v, %v [6] : vector<3xf32>, vector<3xf32> // error: picks element 6 of 6
  %5 = vector.bitcast %v : vector<3xf32> to vector<3xi16> // error: of as many bits
  %6 = vector.reduction <xor>, %v : vector<3xf32> into f32 // error: cannot use `xor` on `f32`
  %7 = vector.constant_mask [0, 1] : vector<2x3xi1> // error: all its bounds zero
  return
}

// -----

func.func @memory(%m: memref<?x?xf32>, %gaps: memref<?xf32, strided<[2]>>, %i: index, %s: f32, %mask: vector<4xi1>) {
  %0 = vector.load %gaps[%i] : memref<?xf32, strided<[2]>>, vector<2xf32> // error: needs a stride of 1
  %1 = vector.transfer_read %m[%i], %s : memref<?x?xf32>, vector<2xf32> // error: needs 2 indices
  %2 = vector.transfer_read %m[%i, %i], %s : memref<?x?xf32>, vector<4xi8> // error: not supported: `vector.transfer_read` that takes `f32`
  %3 = vector.mask %mask { vector.transfer_read %m[%i, %i], %s : memref<?x?xf32>, vector<2xf32> } : vector<4xi1> -> vector<2xf32> // error: needs a mask of type `vector<2xi1>`
  %4 = vector.mask %mask { arith.negf %s : f32 } : vector<4xi1> -> f32 // error: cannot mask `arith.negf`
  return
}

// -----

func.func @too_many_lanes(%v: vector<4096xf32>) {
  %0 = vector.outerproduct %v, %v : vector<4096xf32>, vector<4096xf32> // error: lanes
  return
}
