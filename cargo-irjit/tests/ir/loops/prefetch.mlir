// The second pass over a row asks for the next, also in the last row, where there is none.
// run: --input 2x200xf32=4 --input 2x200xf32=0 --expect 2x200xf32=-796
// explain:
// expect: fetches the next row
// lower: -e centre --emit mlir --after schedule-loops
// expect: memref.prefetch
func.func @centre(%x: memref<?x?xf32>, %out: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = memref.dim %x, %c0 : memref<?x?xf32>
  %columns = memref.dim %x, %c1 : memref<?x?xf32>
  scf.for %i = %c0 to %rows step %c1 {
    %sum = scf.for %j = %c0 to %columns step %c1 iter_args(%so_far = %zero) -> f32 {
      %v = memref.load %x[%i, %j] : memref<?x?xf32>
      %next = arith.addf %so_far, %v fastmath<reassoc> : f32
      scf.yield %next : f32
    }
    scf.for %j = %c0 to %columns step %c1 {
      %v = memref.load %x[%i, %j] : memref<?x?xf32>
      %d = arith.subf %v, %sum : f32
      memref.store %d, %out[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// -----

// A row that is read once needs no help.
// lower: -e double --emit mlir --after schedule-loops
// expect-not: memref.prefetch
func.func @double(%x: memref<?x?xf32>, %out: memref<?x?xf32>) {
  linalg.add ins(%x, %x : memref<?x?xf32>, memref<?x?xf32>) outs(%out : memref<?x?xf32>)
  return
}

// -----

// Vectors that may be spilled get an aligned frame.
// lower: --emit llvm --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: alignstack=32
func.func @squash(%x: memref<?xf32>) {
  linalg.tanh ins(%x : memref<?xf32>) outs(%x : memref<?xf32>)
  return
}
