// Products of different sizes share one kernel.
// lower: --emit mlir --after schedule-contractions
// expect: call @irjit.kernel.4(
// expect: call @irjit.kernel.4(
func.func @layers(%x: tensor<64x96xf32>, %w1: tensor<96x128xf32>, %w2: tensor<128x80xf32>) -> tensor<64x80xf32> {
  %zero = arith.constant 0.0 : f32
  %e1 = tensor.empty() : tensor<64x128xf32>
  %z1 = linalg.fill ins(%zero : f32) outs(%e1 : tensor<64x128xf32>) -> tensor<64x128xf32>
  %h = linalg.matmul ins(%x, %w1 : tensor<64x96xf32>, tensor<96x128xf32>) outs(%z1 : tensor<64x128xf32>) -> tensor<64x128xf32>
  %e2 = tensor.empty() : tensor<64x80xf32>
  %z2 = linalg.fill ins(%zero : f32) outs(%e2 : tensor<64x80xf32>) -> tensor<64x80xf32>
  %y = linalg.matmul ins(%h, %w2 : tensor<64x128xf32>, tensor<128x80xf32>) outs(%z2 : tensor<64x80xf32>) -> tensor<64x80xf32>
  return %y : tensor<64x80xf32>
}

// -----

// Bytes are multiplied in pairs, or in fours.
// lower: --emit asm --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: vpmaddwd
// lower: --emit asm --target aarch64-unknown-linux-gnu --cpu neoverse-n1
// expect: sdot
func.func @bytes(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %c: memref<?x?xi32>) {
  linalg.matmul ins(%a, %b : memref<?x?xi8>, memref<?x?xi8>) outs(%c : memref<?x?xi32>)
  return
}

// -----

// An empty sum touches no output, however its subscript is spelled.
// run: --input 2xf32=1 --input 2xf32=1 --input 2xf32=1 --input 100000000 --input 0 --expect 2xf32=1
func.func @main(%A: memref<?xf32>, %B: memref<?xf32>, %C: memref<?xf32>, %M: index, %K0: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %big = arith.constant 4611686018427387904 : index
  %c4 = arith.constant 4 : index
  %K = arith.minsi %K0, %c0 : index
  scf.for %i = %c0 to %M step %c1 {
    scf.for %k = %c0 to %K step %c1 {
      %t = arith.muli %k, %big : index
      %u = arith.muli %t, %c4 : index
      %j = arith.addi %i, %u : index
      %a = memref.load %A[%k] : memref<?xf32>
      %b = memref.load %B[%j] : memref<?xf32>
      %c = memref.load %C[%j] : memref<?xf32>
      %p = arith.mulf %a, %b : f32
      %s = arith.addf %c, %p : f32
      memref.store %s, %C[%j] : memref<?xf32>
    }
  }
  return
}
