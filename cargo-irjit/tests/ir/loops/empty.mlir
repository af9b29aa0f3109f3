// Ops on an empty array take no time, whichever of its dimensions is the long one.
// run: --input 1000000000000000 --input 0
// prints: 2
// run: --input 0 --input 1000000000000000
// prints: 2
func.func @main(%m: index, %n: index) {
  %two = arith.constant 2.0 : f32
  %a = memref.alloc(%m, %n) : memref<?x?xf32>
  %b = memref.alloc(%n, %m) : memref<?x?xf32>
  %c = memref.alloc(%m, %n) : memref<?x?xf32>
  linalg.fill ins(%two : f32) outs(%a : memref<?x?xf32>)
  linalg.transpose ins(%a : memref<?x?xf32>) outs(%b : memref<?x?xf32>) permutation = [1, 0]
  %turned = memref.transpose %b (i, j) -> (j, i) : memref<?x?xf32> to memref<?x?xf32, strided<[1, ?]>>
  memref.copy %turned, %c : memref<?x?xf32, strided<[1, ?]>> to memref<?x?xf32>
  %sum = memref.alloca() : memref<f32>
  memref.store %two, %sum[] : memref<f32>
  linalg.reduce { arith.addf } ins(%c : memref<?x?xf32>) outs(%sum : memref<f32>) dimensions = [0, 1]
  %total = memref.load %sum[] : memref<f32>
  vector.print %total : f32
  return
}

// -----
// So do loops that are written out, in either order.
// run: --input 1000000000000000 --input 0
// prints: 3
// run: --input 0 --input 1000000000000000
// prints: 3
// run: --input 2 --input 5
// prints: 33
func.func @main(%m: index, %n: index) {
  %three = arith.constant 3 : i32
  %a = memref.alloc(%n, %m) : memref<?x?xi32>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.store %three, %a[%j, %i] : memref<?x?xi32>
    }
  }
  %total = affine.for %i = 0 to %m iter_args(%outer = %three) -> i32 {
    %column = affine.for %j = 0 to %n iter_args(%inner = %outer) -> i32 {
      %x = affine.load %a[%j, %i] : memref<?x?xi32>
      %next = arith.addi %inner, %x : i32
      affine.yield %next : i32
    }
    affine.yield %column : i32
  }
  vector.print %total : i32
  return
}

// -----
// An outer loop that does something besides still runs.
// run: --input 3 --input 0
// prints: 3
func.func @main(%m: index, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %count = scf.for %i = %c0 to %m step %c1 iter_args(%outer = %c0) -> index {
    %more = arith.addi %outer, %c1 : index
    %same = scf.for %j = %c0 to %n step %c1 iter_args(%inner = %more) -> index {
      vector.print %j : index
      scf.yield %inner : index
    }
    scf.yield %same : index
  }
  vector.print %count : index
  return
}

// -----
// A batch of products, where any one size is long and enough others are zero.
// run: --input 1000000000000000 --input 0 --input 0 --input 4
// run: --input 1000000000000000 --input 4 --input 0 --input 0
// run: --input 1 --input 1000000000000000 --input 0 --input 0
// run: --input 1 --input 0 --input 1000000000000000 --input 0
// run: --input 1 --input 0 --input 0 --input 1000000000000000
!batch = memref<?x?x?xf32>
func.func @main(%count: index, %m: index, %n: index, %k: index) {
  %a = memref.alloc(%count, %m, %k) : !batch
  %b = memref.alloc(%count, %k, %n) : !batch
  %c = memref.alloc(%count, %m, %n) : !batch
  linalg.batch_matmul ins(%a, %b : !batch, !batch) outs(%c : !batch)
  return
}

// -----
// Tensors too.
// run: --input 1000000000000000 --input 0
// prints: 0
// run: --input 0 --input 1000000000000000
// prints: 0
!grid = tensor<?x?xf32>
func.func @main(%m: index, %n: index) {
  %zero = arith.constant 0.0 : f32
  %x = tensor.splat %zero[%m, %n] : !grid
  %powers = math.exp %x : !grid
  %both = tensor.concat dim(0) %x, %powers : (!grid, !grid) -> !grid
  %start = tensor.splat %zero : tensor<f32>
  %sum = linalg.reduce { arith.addf } ins(%both : !grid) outs(%start : tensor<f32>) dimensions = [0, 1]
  %total = tensor.extract %sum[] : tensor<f32>
  vector.print %total : f32
  return
}

// -----
// A contraction whose terms span a long axis and an empty one.
// run: --input 1000000000000000 --input 0
// prints: 1
// run: --input 0 --input 1000000000000000
// prints: 1
// run: --input 3 --input 5
// prints: 16
#trait = {
  indexing_maps = [affine_map<(i, j, p, q) -> (i, p, q)>, affine_map<(i, j, p, q) -> (q, p, j)>, affine_map<(i, j, p, q) -> (i, j)>],
  iterator_types = ["parallel", "parallel", "reduction", "reduction"]
}
func.func @main(%m: index, %n: index) {
  %c3 = arith.constant 3 : index
  %one = arith.constant 1.0 : f32
  %a = tensor.splat %one[%m, %n] : tensor<4x?x?xf32>
  %b = tensor.splat %one[%n, %m] : tensor<?x?x16xf32>
  %c = tensor.splat %one : tensor<4x16xf32>
  %sums = linalg.generic #trait ins(%a, %b : tensor<4x?x?xf32>, tensor<?x?x16xf32>) outs(%c : tensor<4x16xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %product = arith.mulf %x, %y : f32
    %new = arith.addf %old, %product : f32
    linalg.yield %new : f32
  } -> tensor<4x16xf32>
  %sum = tensor.extract %sums[%c3, %c3] : tensor<4x16xf32>
  vector.print %sum : f32
  return
}

// -----
// Fused ops whose temporary has shrunk to one row, which is allocated inside the long loop.
// run: --input 1000000000000000 --input 0
// explain:
// expect: its output shrank
#trait = {
  indexing_maps = [affine_map<(i, j, k) -> (i, j)>, affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (i, j, k)>],
  iterator_types = ["parallel", "parallel", "parallel"]
}
func.func @main(%m: index, %n: index) {
  %a = memref.alloc(%m, %n) : memref<?x?xf32>
  %powers = memref.alloc(%m, %n) : memref<?x?xf32>
  %pairs = memref.alloc(%m, %n, %n) : memref<?x?x?xf32>
  linalg.exp ins(%a : memref<?x?xf32>) outs(%powers : memref<?x?xf32>)
  linalg.generic #trait ins(%powers, %powers : memref<?x?xf32>, memref<?x?xf32>) outs(%pairs : memref<?x?x?xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %product = arith.mulf %x, %y : f32
    linalg.yield %product : f32
  }
  func.call @keep(%pairs) : (memref<?x?x?xf32>) -> ()
  return
}
func.func private @keep(%pairs: memref<?x?x?xf32>) attributes {no_inline} {
  return
}

// -----
// A long loop around an empty loop and an empty nest, which has a test of its own.
// run: --input 1000000000000000 --input 0
// run: --input 2 --input 1
// prints: 0
// prints: 0
// prints: 1
// prints: 1
func.func @main(%m: index, %n: index) {
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      vector.print %i : index
    }
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        vector.print %i : index
      }
    }
  }
  return
}
