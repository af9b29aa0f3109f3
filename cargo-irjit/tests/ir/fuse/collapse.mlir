// Rows of three are one long row.
// run: --input 2x2x3xi32=1,-2,3,-4,5,-6,7,-8,9,-10,11,-12 --expect 2x2x3xi32=1,4,9,16,25,36,49,64,81,100,121,144
// run: --input 2x0x3xi32=0 --expect 2x0x3xi32=0
// explain:
// expect: loops over dense memory are joined
// expect: shared among threads
func.func @square(%x: memref<?x?x3xi32>) {
  linalg.mul ins(%x, %x : memref<?x?x3xi32>, memref<?x?x3xi32>) outs(%x : memref<?x?x3xi32>)
  return
}

// -----

// Only the loops that every operand has both of, or neither.
// run: --input 2x2x2xi32=1,2,3,4,5,6,7,8 --input 2xi32=0 --expect 2xi32=16,20
// lower: -e channels --emit mlir --after collapse-loops
// expect: iterator_types = ["reduction", "parallel"]
func.func @channels(%x: memref<?x?x?xi32>, %out: memref<?xi32>) {
  linalg.reduce { arith.addi } ins(%x : memref<?x?x?xi32>) outs(%out : memref<?xi32>) dimensions = [0, 1]
  return
}

// -----

// run: --input 2x2x2xi32=1,2,3,4,5,6,7,8 --input 2x2x2xi32=0 --expect 2x2x2xi32=1,5,2,6,3,7,4,8
// explain:
// expect: are joined
func.func @channels_last(%x: memref<?x?x?xi32>, %out: memref<?x?x?xi32>) {
  linalg.transpose ins(%x : memref<?x?x?xi32>) outs(%out : memref<?x?x?xi32>) permutation = [1, 2, 0]
  return
}

// -----

// There may be gaps between these rows.
// explain:
// expect-not: are joined
func.func @gaps(%x: memref<?x?xf32, strided<[?, 1]>>, %out: memref<?x?xf32>) {
  linalg.negf ins(%x : memref<?x?xf32, strided<[?, 1]>>) outs(%out : memref<?x?xf32>)
  return
}
