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


// -----

// Nor does one whose checks are off, so that no guard has seen its output's size.
// run: --input 30000 --input 0 --input 1x1xf32=1 --input 1x1xf32=7 --expect 1x1xf32=7
func.func @main(%n: index, %terms: index, %a: memref<?x?xf32>, %c: memref<?x?xf32>) attributes {irjit.unchecked} {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %terms {
        %x = affine.load %a[%i, %k] : memref<?x?xf32>
        %y = affine.load %a[%k, %j] : memref<?x?xf32>
        %old = affine.load %c[%i, %j] : memref<?x?xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %c[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// -----

// Extremes that a comparison and a select find are split among lanes, which must not start as NaN.
// run: -e most --input 2x40xf32=1 --input 40xf32=2 --input 2xf32=0 --expect 2xf32=3
// run: -e least --input 2x40xf32=1 --input 40xf32=2 --input 2xf32=9 --expect 2xf32=3
#trait = {
  indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
  iterator_types = ["parallel", "reduction"]
}
func.func @most(%a: memref<?x?xf32>, %b: memref<?xf32>, %c: memref<?xf32>) {
  linalg.generic #trait ins(%a, %b : memref<?x?xf32>, memref<?xf32>) outs(%c : memref<?xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %sum = arith.addf %x, %y : f32
    %wins = arith.cmpf ogt, %sum, %old fastmath<fast> : f32
    %new = arith.select %wins, %sum, %old : f32
    linalg.yield %new : f32
  }
  return
}
func.func @least(%a: memref<?x?xf32>, %b: memref<?xf32>, %c: memref<?xf32>) {
  linalg.generic #trait ins(%a, %b : memref<?x?xf32>, memref<?xf32>) outs(%c : memref<?xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %sum = arith.addf %x, %y : f32
    %wins = arith.cmpf olt, %sum, %old fastmath<fast> : f32
    %new = arith.select %wins, %sum, %old : f32
    linalg.yield %new : f32
  }
  return
}

// -----

// All elements of this output are one, so no register can hold several.
// run: --input 3x40xf32=1 --input 40xf32=2 --input 1xf32=0 --expect 1xf32=240
func.func @main(%a: memref<?x?xf32>, %x: memref<?xf32>, %total: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?x?xf32>
  %y = memref.reinterpret_cast %total to offset: [0], sizes: [%n], strides: [0] : memref<?xf32> to memref<?xf32, strided<[0]>>
  linalg.matvec ins(%a, %x : memref<?x?xf32>, memref<?xf32>) outs(%y : memref<?xf32, strided<[0]>>)
  return
}

// -----

// Without VNNI, bytes are multiplied as they are only if no pair of products can saturate.
// run: -e nibbles --input=9x70xi8=255 --input=70x17xi8=255 --input=9x17xi32=0 --expect=9x17xi32=267750
// lower: --emit llvm --target x86_64-unknown-linux-gnu -e nibbles --cpu x86-64-v3
// expect: pmadd.ub.sw
// run: -e bytes --input=9x70xi8=255 --input=70x17xi8=255 --input=9x17xi32=0 --expect=9x17xi32=4551750
// lower: --emit llvm --target x86_64-unknown-linux-gnu -e bytes --cpu x86-64-v3
// expect-not: pmadd.ub.sw
#maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]
func.func private @product(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %c: memref<?x?xi32>, %mask: i8) {
  linalg.generic {indexing_maps = #maps, iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a, %b : memref<?x?xi8>, memref<?x?xi8>) outs(%c : memref<?x?xi32>) {
  ^bb0(%x: i8, %y: i8, %sum: i32):
    %low = arith.andi %y, %mask : i8
    %wide_x = arith.extui %x : i8 to i32
    %wide_y = arith.extui %low : i8 to i32
    %term = arith.muli %wide_x, %wide_y : i32
    %next = arith.addi %sum, %term : i32
    linalg.yield %next : i32
  }
  return
}
func.func @nibbles(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %c: memref<?x?xi32>) {
  %mask = arith.constant 15 : i8
  call @product(%a, %b, %c, %mask) : (memref<?x?xi8>, memref<?x?xi8>, memref<?x?xi32>, i8) -> ()
  return
}
func.func @bytes(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %c: memref<?x?xi32>) {
  %mask = arith.constant 255 : i8
  call @product(%a, %b, %c, %mask) : (memref<?x?xi8>, memref<?x?xi8>, memref<?x?xi32>, i8) -> ()
  return
}

// -----

// A temporary that the next op overwrites is its own epilogue's target, so it keeps its memory.
// run: --input 16x16xf32=1 --input 16x16xf32=2 --expect 16x16xf32=1
func.func @main(%a: memref<16x16xf32>, %b: memref<16x16xf32>) -> memref<16x16xf32> {
  %zero = arith.constant 0.0 : f32
  %c = memref.alloc() : memref<16x16xf32>
  linalg.fill ins(%zero : f32) outs(%c : memref<16x16xf32>)
  linalg.matmul ins(%a, %b : memref<16x16xf32>, memref<16x16xf32>) outs(%c : memref<16x16xf32>)
  linalg.copy ins(%a : memref<16x16xf32>) outs(%c : memref<16x16xf32>)
  return %a : memref<16x16xf32>
}
