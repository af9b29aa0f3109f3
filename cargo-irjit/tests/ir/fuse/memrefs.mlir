// The sum of a row is used at once, and never stored.
// run: --input=2x2xi32=1,2,3,4 --input=2x2xi32=0 --expect=2x2xi32=-2,-1,-4,-3
// run: --input=2x0xi32=0 --input=2x0xi32=0 --expect=2x0xi32=0
// lower: -e f --emit mlir --after fuse-loops
// expect-not: memref.alloc
// expect-not: linalg.generic
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @f(%x: memref<?x?xi32>, %y: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?x?xi32>
  %sums = memref.alloc(%n) : memref<?xi32>
  linalg.reduce { arith.addi } ins(%x : memref<?x?xi32>) outs(%sums : memref<?xi32>) dimensions = [1]
  linalg.elementwise kind = #linalg.elementwise_kind<sub> indexing_maps = [#all, #row, #all]
      ins(%x, %sums : memref<?x?xi32>, memref<?xi32>) outs(%y : memref<?x?xi32>)
  memref.dealloc %sums : memref<?xi32>
  return
}

// -----

// The sums of columns are needed whole first.
// run: --input=2x2xi32=1,2,3,4 --input=2x2xi32=0 --expect=2x2xi32=-3,-4,-1,-2
// lower: -e f --emit mlir --after fuse-loops
// expect: memref.alloc
// expect: linalg.generic
// expect: linalg.generic
#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
func.func @f(%x: memref<?x?xi32>, %y: memref<?x?xi32>) {
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c1 : memref<?x?xi32>
  %sums = memref.alloc(%n) : memref<?xi32>
  linalg.reduce { arith.addi } ins(%x : memref<?x?xi32>) outs(%sums : memref<?xi32>) dimensions = [0]
  linalg.elementwise kind = #linalg.elementwise_kind<sub> indexing_maps = [#all, #column, #all]
      ins(%x, %sums : memref<?x?xi32>, memref<?xi32>) outs(%y : memref<?x?xi32>)
  memref.dealloc %sums : memref<?xi32>
  return
}

// -----

// So are the sums of rows, if each row uses them all.
// run: --input=2x2xi32=1,2,3,4 --input=2x2xi32=0 --expect=2x2xi32=-2,-5,0,-3
#all = affine_map<(i, j) -> (i, j)>
#column = affine_map<(i, j) -> (j)>
func.func @f(%x: memref<?x?xi32>, %y: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?x?xi32>
  %sums = memref.alloc(%n) : memref<?xi32>
  linalg.reduce { arith.addi } ins(%x : memref<?x?xi32>) outs(%sums : memref<?xi32>) dimensions = [1]
  linalg.elementwise kind = #linalg.elementwise_kind<sub> indexing_maps = [#all, #column, #all]
      ins(%x, %sums : memref<?x?xi32>, memref<?xi32>) outs(%y : memref<?x?xi32>)
  memref.dealloc %sums : memref<?xi32>
  return
}

// -----

// The shapes are still checked.
// run: --input=2x2xi32=1 --input=3x2xi32=0
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
func.func @f(%x: memref<?x?xi32>, %y: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?x?xi32>
  %sums = memref.alloc(%n) : memref<?xi32>
  linalg.reduce { arith.addi } ins(%x : memref<?x?xi32>) outs(%sums : memref<?xi32>) dimensions = [1]
  linalg.elementwise kind = #linalg.elementwise_kind<sub> indexing_maps = [#all, #row, #all] // fails: has size 3
      ins(%x, %sums : memref<?x?xi32>, memref<?xi32>) outs(%y : memref<?x?xi32>)
  memref.dealloc %sums : memref<?xi32>
  return
}

// -----

// Another view of the same memory parts two ops.
// run: --input=3xi32=1,2,3 --input=3xi32=0 --expect=3xi32=2,4,6 --expect=3xi32=8,8,8
func.func @f(%x: memref<3xi32>, %y: memref<3xi32>) {
  %back = memref.subview %x[2] [3] [-1] : memref<3xi32> to memref<3xi32, strided<[-1], offset: 2>>
  linalg.add ins(%x, %x : memref<3xi32>, memref<3xi32>) outs(%x : memref<3xi32>)
  linalg.add ins(%x, %back : memref<3xi32>, memref<3xi32, strided<[-1], offset: 2>>) outs(%y : memref<3xi32>)
  return
}

// -----

// Memory from outside a loop keeps its values from one turn to the next.
// run: --input=2xi32=1,2 --input=2xi32=0 --input=3 --expect=2xi32=3,6
// lower: -e f --emit mlir --after fuse-loops
// expect-not: linalg.generic
func.func @f(%x: memref<2xi32>, %y: memref<2xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = memref.alloc() : memref<2xi32>
  scf.for %i = %c0 to %n step %c1 {
    linalg.add ins(%x, %total : memref<2xi32>, memref<2xi32>) outs(%total : memref<2xi32>)
    linalg.copy ins(%total : memref<2xi32>) outs(%y : memref<2xi32>)
  }
  return
}

// -----

// A window of size one does not make its input as short as its output.
// run: --input 6xf32=1,2,3,4,5,6 --input 1xf32=1 --input 3xf32=0 --input 6xf32=0 --expect 3xf32=1,2,3 --expect 6xf32=2,4,6,8,10,12
func.func @main(%x: memref<?xf32>, %k: memref<1xf32>, %y: memref<?xf32>, %z: memref<?xf32>) {
  linalg.generic {indexing_maps=[affine_map<(i,j)->(i+j)>, affine_map<(i,j)->(j)>, affine_map<(i,j)->(i)>], iterator_types=["parallel","reduction"]} ins(%x, %k: memref<?xf32>, memref<1xf32>) outs(%y: memref<?xf32>) {
  ^bb0(%a: f32, %w: f32, %b: f32):
    %s = arith.maximumf %a, %b : f32
    linalg.yield %s : f32
  }
  linalg.add ins(%x, %x : memref<?xf32>, memref<?xf32>) outs(%z : memref<?xf32>)
  return
}
