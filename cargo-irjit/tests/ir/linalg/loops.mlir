// Operands that overlap give the result of the loop run in order.
// run: --input=4xi32=1,2,3,4 --expect=4xi32=1,3,6,10
func.func @f(%x: memref<4xi32>) {
  %head = memref.subview %x[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
  %tail = memref.subview %x[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  linalg.add ins(%head, %tail : memref<3xi32, strided<[1]>>, memref<3xi32, strided<[1], offset: 1>>)
      outs(%tail : memref<3xi32, strided<[1], offset: 1>>)
  return
}

// -----

// A sum into one of its own terms sees each update.
// run: --input=3xi32=1,2,3 --expect=3xi32=1,2,12
func.func @f(%x: memref<3xi32>) {
  %last = memref.subview %x[2] [1] [1] : memref<3xi32> to memref<i32, strided<[], offset: 2>>
  linalg.reduce { arith.addi } ins(%x : memref<3xi32>) outs(%last : memref<i32, strided<[], offset: 2>>) dimensions = [0]
  return
}

// -----

// A sum is carried by its loop, and may be reordered.
// run: --input=3xf32=1,2,3 --input=f32=1 --expect=f32=15
// lower: -e f --emit mlir --after linalg-to-loops
// expect: iter_args
// expect: arith.mulf
// expect: fastmath<contract>
// expect: arith.addf
// expect: fastmath<reassoc, contract>
#each = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>
func.func @f(%x: memref<?xf32>, %y: memref<f32>) {
  linalg.generic {indexing_maps = [#each, #one], iterator_types = ["reduction"]}
      ins(%x : memref<?xf32>) outs(%y : memref<f32>) {
  ^bb0(%v: f32, %acc: f32):
    %square = arith.mulf %v, %v : f32
    %next = arith.addf %acc, %square : f32
    linalg.yield %next : f32
  }
  return
}

// -----

// A recurrence that is no sum keeps its arithmetic as written.
// run: --input=3xf32=1,2,3 --input=f32=1 --expect=f32=21
// lower: -e f --emit mlir --after linalg-to-loops
// expect-not: fastmath
#each = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>
func.func @f(%x: memref<?xf32>, %y: memref<f32>) {
  linalg.generic {indexing_maps = [#each, #one], iterator_types = ["reduction"]}
      ins(%x : memref<?xf32>) outs(%y : memref<f32>) {
  ^bb0(%v: f32, %acc: f32):
    %scaled = arith.mulf %acc, %v : f32
    %next = arith.addf %scaled, %v : f32
    linalg.yield %next : f32
  }
  return
}

// -----

// The loop along the rows goes inside, whatever the order written.
// run: --input=2x2xi32=1,2,3,4 --input=2xi32=0 --expect=2xi32=4,6
// lower: -e f --emit mlir --after linalg-to-loops
// expect-not: iter_args
#row = affine_map<(i, j) -> (i)>
#swapped = affine_map<(i, j) -> (j, i)>
func.func @f(%x: memref<?x?xi32>, %y: memref<?xi32>) {
  linalg.generic {indexing_maps = [#swapped, #row], iterator_types = ["parallel", "reduction"]}
      ins(%x : memref<?x?xi32>) outs(%y : memref<?xi32>) {
  ^bb0(%v: i32, %acc: i32):
    %next = arith.addi %acc, %v : i32
    linalg.yield %next : i32
  }
  return
}

// -----

// Each of two nested ops has its own indices.
// run: --input=3 --expect=3xi64=2,3,4
func.func @f(%n: index) -> tensor<?xi64> {
  %c2 = arith.constant 2 : index
  %r = tensor.generate %n {
  ^bb0(%i: index):
    %inner = tensor.generate %n {
    ^bb0(%j: index):
      %sum = arith.addi %i, %j : index
      tensor.yield %sum : index
    } : tensor<?xindex>
    %picked = tensor.extract %inner[%c2] : tensor<?xindex>
    %wide = arith.index_cast %picked : index to i64
    tensor.yield %wide : i64
  } : tensor<?xi64>
  return %r : tensor<?xi64>
}
