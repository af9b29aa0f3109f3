// Two layers share one step, and the rest no longer takes their weights.
// lower: -e f --emit mlir --after split-weights
// expect: @irjit.rest.f(%x: tensor<2x3xf32>, %0: tensor<2x3xf32>, %1: tensor<2x3xf32>)
// expect: @irjit.step.0(%0: tensor<3x2xf32>) -> tensor<2x3xf32>
// expect-not: irjit.step.1
// explain:
// expect: linalg.transpose
// expect: runs once
func.func @f(%a: tensor<3x2xf32> {irjit.weight}, %x: tensor<2x3xf32>, %b: tensor<3x2xf32> {irjit.weight}) -> tensor<2x3xf32> {
  %room = tensor.empty() : tensor<2x3xf32>
  %at = linalg.transpose ins(%a : tensor<3x2xf32>) outs(%room : tensor<2x3xf32>) permutation = [1, 0]
  %bt = linalg.transpose ins(%b : tensor<3x2xf32>) outs(%room : tensor<2x3xf32>) permutation = [1, 0]
  %ae = math.exp %at : tensor<2x3xf32>
  %be = math.exp %bt : tensor<2x3xf32>
  %y = arith.addf %x, %ae : tensor<2x3xf32>
  %z = arith.mulf %y, %be : tensor<2x3xf32>
  return %z : tensor<2x3xf32>
}

// -----

// Work inside a loop leaves it, and values that share work come from one step.
// lower: -e f --emit mlir --after split-weights
// expect: scf.for
// expect: @irjit.step.0(%0: tensor<8xf32>) -> (tensor<8xf32>, tensor<8xf32>)
// expect: math.sqrt
// expect-not: irjit.step.1
func.func @f(%w: tensor<8xf32> {irjit.weight}, %x: tensor<8xf32>, %n: index) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %x) -> tensor<8xf32> {
    %root = math.sqrt %w : tensor<8xf32>
    %sine = math.sin %root : tensor<8xf32>
    %scaled = arith.mulf %sum, %root : tensor<8xf32>
    %next = arith.addf %scaled, %sine : tensor<8xf32>
    scf.yield %next : tensor<8xf32>
  }
  return %y : tensor<8xf32>
}

// -----

// A broadcast would only enlarge a weight, and so would work on its result.
// lower: -e f --emit mlir --after split-weights
// expect-not: irjit.step
func.func @f(%w: tensor<8xf32> {irjit.weight}) -> tensor<3x8xf32> {
  %room = tensor.empty() : tensor<3x8xf32>
  %wide = linalg.broadcast ins(%w : tensor<8xf32>) outs(%room : tensor<3x8xf32>) dimensions = [0]
  %y = arith.negf %wide : tensor<3x8xf32>
  return %y : tensor<3x8xf32>
}

// -----

// An op that may fail stays in the call.
// lower: -e f --emit mlir --after split-weights
// expect-not: irjit.step
func.func @f(%w: tensor<8xi32> {irjit.weight}) -> tensor<8xi32> {
  %y = arith.divsi %w, %w : tensor<8xi32>
  return %y : tensor<8xi32>
}

// -----

// So does one whose map leaves its operand, which only the check before it can tell.
// lower: -e f --emit mlir --after split-weights
// expect-not: irjit.step
func.func @f(%w: tensor<4xf32> {irjit.weight}) -> tensor<8xf32> {
  %room = tensor.empty() : tensor<8xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i mod 5)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%w : tensor<4xf32>) outs(%room : tensor<8xf32>) {
  ^bb0(%in: f32, %out: f32):
    %minus = arith.negf %in : f32
    linalg.yield %minus : f32
  } -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

// Packing with padding is prepared whole.
// lower: -e f --emit mlir --after split-weights
// expect: @irjit.rest.f(%0: tensor<5x16xf32>)
func.func @f(%w: tensor<3x5xf32> {irjit.weight}) -> tensor<1x5x16xf32> {
  %zero = arith.constant 0.0 : f32
  %room = tensor.empty() : tensor<1x5x16xf32>
  %y = linalg.pack %w padding_value(%zero : f32) inner_dims_pos = [0] inner_tiles = [16] into %room : tensor<3x5xf32> -> tensor<1x5x16xf32>
  return %y : tensor<1x5x16xf32>
}

// -----

// A large constant is prepared on first use.
// run: -e f --input 3 --input 20
// prints: -7
// lower: -e f --emit mlir --after split-weights
// expect: @irjit.step.0(%0: tensor<4x64xi32>) -> tensor<4x64xi32>
func.func @f(%i: index, %j: index) -> i32 {
  %table = arith.constant sparse<[[3, 20], [0, 1]], [7, 1]> : tensor<4x64xi32>
  %zeros = arith.constant dense<0> : tensor<4x64xi32>
  %minus = arith.subi %zeros, %table : tensor<4x64xi32>
  %y = tensor.extract %minus[%i, %j] : tensor<4x64xi32>
  return %y : i32
}
