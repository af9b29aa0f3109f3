// Any of the loops may be empty.
// run: --input=1x2xi32=1,2 --input=2x1xi32=3,4 --input=1x1xi32=5 --expect=1x1xi32=16
// run: --input=1x0xi32=0 --input=0x1xi32=0 --input=1x1xi32=5 --expect=1x1xi32=5
func.func @f(%a: memref<?x?xi32>, %b: memref<?x?xi32>, %c: memref<?x?xi32>) {
  linalg.matmul ins(%a, %b : memref<?x?xi32>, memref<?x?xi32>) outs(%c : memref<?x?xi32>)
  return
}

// -----

// The operands must agree, even on a loop that never runs.
// run: --input=1x2xi32=1 --input=1x1xi32=1 --input=1x1xi32=0
// run: --input=0x2xi32=0 --input=1x1xi32=1 --input=0x1xi32=0
func.func @f(%a: memref<?x?xi32>, %b: memref<?x?xi32>, %c: memref<?x?xi32>) {
  linalg.matmul ins(%a, %b : memref<?x?xi32>, memref<?x?xi32>) outs(%c : memref<?x?xi32>) // fails: dimension 0 of operand 1 has size 1, but dimension 1 of operand 0 has size 2
  return
}

// -----

// A window may end on the last element or before it, and reaches nothing if there is no output.
// run: --input=1x6x1xi32=1,2,3,4,5,6 --input=2x1x1xi32=1,10 --input=1x2x1xi32=0 --expect=1x2x1xi32=41,63
// run: --input=1x7x1xi32=1 --input=2x1x1xi32=1 --input=1x2x1xi32=0 --expect=1x2x1xi32=2
// run: --input=1x0x1xi32=0 --input=2x1x1xi32=1 --input=1x0x1xi32=0 --expect=1x0x1xi32=0
func.func @f(%x: memref<1x?x1xi32>, %w: memref<?x1x1xi32>, %y: memref<1x?x1xi32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : memref<1x?x1xi32>, memref<?x1x1xi32>) outs(%y : memref<1x?x1xi32>)
  return
}

// -----

// The input is one element short.
// run: --input=1x5x1xi32=1 --input=2x1x1xi32=1 --input=1x2x1xi32=0
func.func @f(%x: memref<1x?x1xi32>, %w: memref<?x1x1xi32>, %y: memref<1x?x1xi32>) {
  linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>} // fails: reach index 5 in dimension 1 of operand 0, which has size 5
      ins(%x, %w : memref<1x?x1xi32>, memref<?x1x1xi32>) outs(%y : memref<1x?x1xi32>)
  return
}

// -----

// A reversal may end on the first element.
// run: --input=3xi32=1,2,3 --input=3xi32=0 --expect=3xi32=3,2,1
#each = affine_map<(i) -> (i)>
func.func @f(%x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (2 - i)>, #each], iterator_types = ["parallel"]}
      ins(%x : memref<?xi32>) outs(%y : memref<?xi32>) {
  ^bb0(%v: i32, %old: i32):
    linalg.yield %v : i32
  }
  return
}

// -----

// It may not go on before it.
// run: --input=3xi32=1 --input=4xi32=0
#each = affine_map<(i) -> (i)>
func.func @f(%x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (2 - i)>, #each], iterator_types = ["parallel"]} // fails: reach index -1
      ins(%x : memref<?xi32>) outs(%y : memref<?xi32>) {
  ^bb0(%v: i32, %old: i32):
    linalg.yield %v : i32
  }
  return
}

// -----

// Only the indices that a `mod` really gives must be in bounds.
// run: --input=2xi32=1,2 --input=2xi32=0 --expect=2xi32=1,2
// run: --input=3xi32=1,2,3 --input=4xi32=0 --expect=4xi32=1,2,3,1
#each = affine_map<(i) -> (i)>
func.func @f(%x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 3)>, #each], iterator_types = ["parallel"]}
      ins(%x : memref<?xi32>) outs(%y : memref<?xi32>) {
  ^bb0(%v: i32, %old: i32):
    linalg.yield %v : i32
  }
  return
}

// -----

// The last index is in bounds, but one before it is not.
// run: --input=2xi32=1 --input=4xi32=0
#each = affine_map<(i) -> (i)>
func.func @f(%x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 3)>, #each], iterator_types = ["parallel"]} // fails: reach index 2
      ins(%x : memref<?xi32>) outs(%y : memref<?xi32>) {
  ^bb0(%v: i32, %old: i32):
    linalg.yield %v : i32
  }
  return
}

// -----

// A huge stride is fine for one iteration.
// run: --input=1xi32=7 --input=1xi32=0 --expect=1xi32=7
#each = affine_map<(i) -> (i)>
func.func @f(%x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i * 4611686018427387904)>, #each], iterator_types = ["parallel"]}
      ins(%x : memref<?xi32>) outs(%y : memref<?xi32>) {
  ^bb0(%v: i32, %old: i32):
    linalg.yield %v : i32
  }
  return
}

// -----

// A last index that wraps round to zero is caught.
// run: --input=1xi32=7 --input=5xi32=0
#each = affine_map<(i) -> (i)>
func.func @f(%x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.generic {indexing_maps = [affine_map<(i) -> (i * 4611686018427387904)>, #each], iterator_types = ["parallel"]} // fails: the loops reach index
      ins(%x : memref<?xi32>) outs(%y : memref<?xi32>) {
  ^bb0(%v: i32, %old: i32):
    linalg.yield %v : i32
  }
  return
}

// -----

// Arithmetic on tensors.
// run: --input=2xi32=1,2 --input=2xi32=3,4 --expect=2xi32=4,6
func.func @f(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %r = arith.addi %a, %b : tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// Its operands must have one shape.
// run: --input=2xi32=1 --input=3xi32=1
func.func @f(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %r = arith.addi %a, %b : tensor<?xi32> // fails: has size 3
  return %r : tensor<?xi32>
}

// -----

// Arithmetic on unranked tensors.
// run: --input=1x2xi32=1,2 --input=1x2xi32=3,4 --expect=1x2xi32=3,8
func.func @f(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %ua = tensor.cast %a : tensor<?x?xi32> to tensor<*xi32>
  %ub = tensor.cast %b : tensor<?x?xi32> to tensor<*xi32>
  %product = arith.muli %ua, %ub : tensor<*xi32>
  %r = tensor.cast %product : tensor<*xi32> to tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// The same number of elements is not enough.
// run: --input=1x2xi32=1 --input=2x1xi32=1
func.func @f(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %ua = tensor.cast %a : tensor<?x?xi32> to tensor<*xi32>
  %ub = tensor.cast %b : tensor<?x?xi32> to tensor<*xi32>
  %product = arith.muli %ua, %ub : tensor<*xi32> // fails: sizes 1 and 2
  %r = tensor.cast %product : tensor<*xi32> to tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// A reduction has the same checks.
// run: --input=2x2xi32=1 --input=3xi32=1
func.func @f(%x: tensor<?x?xi32>, %y: tensor<?xi32>) {
  %r = linalg.reduce { arith.addi } ins(%x : tensor<?x?xi32>) outs(%y : tensor<?xi32>) dimensions = [0] // fails: has size
  return
}

// -----

// A broadcast has the same checks.
// run: --input=2x2xi32=1 --input=3xi32=1
func.func @f(%x: tensor<?x?xi32>, %y: tensor<?xi32>) {
  %r = linalg.broadcast ins(%y : tensor<?xi32>) outs(%x : tensor<?x?xi32>) dimensions = [0] // fails: has size
  return
}

// -----

// A contraction has the same checks.
// run: --input=2x2xi32=1 --input=3xi32=1
#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#column = affine_map<(i, j) -> (j)>
func.func @f(%x: tensor<?x?xi32>, %y: tensor<?xi32>) {
  %r = linalg.contract indexing_maps = [#all, #column, #row] ins(%x, %y : tensor<?x?xi32>, tensor<?xi32>) outs(%y : tensor<?xi32>) -> tensor<?xi32> // fails: has size
  return
}

// -----

// So has a transposition.
// run: --input=2x2xf32=1 --input=2x3xf32=1
func.func @f(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) {
  %r = linalg.transpose ins(%x : tensor<?x?xf32>) outs(%y : tensor<?x?xf32>) permutation = [1, 0] // fails: has size
  return
}

// -----

// So has a map.
// run: --input=2x2xf32=1 --input=2x3xf32=1
func.func @f(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) {
  %r = linalg.map { arith.negf } ins(%x : tensor<?x?xf32>) outs(%y : tensor<?x?xf32>) // fails: has size
  return
}

// -----

// So has a softmax.
// run: --input=2x2xf32=1 --input=2x3xf32=1
func.func @f(%x: tensor<?x?xf32>, %y: tensor<?x?xf32>) {
  %r = linalg.softmax dimension(0) ins(%x : tensor<?x?xf32>) outs(%y : tensor<?x?xf32>) -> tensor<?x?xf32> // fails: has size
  return
}
