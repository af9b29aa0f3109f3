// Shapes.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %1 = stablehlo.iota dim = 0 : () -> tensor<6xi32>
  %2 = stablehlo.reshape %1 : (tensor<6xi32>) -> tensor<2x3xi32>
  %3 = stablehlo.constant dense<9> : tensor<i32>
  %4 = stablehlo.constant dense<-4> : tensor<i32>
  %5 = stablehlo.transpose %2, dims = [1, 0] : (tensor<2x3xi32>) -> tensor<3x2xi32>
  %6 = stablehlo.reshape %5 : (tensor<3x2xi32>) -> tensor<2x1x3xi32>
  check.expect_eq_const %6, dense<[[[0, 3, 1]], [[4, 2, 5]]]> : tensor<2x1x3xi32>
  %7 = stablehlo.reverse %2, dims = [1] : (tensor<2x3xi32>) -> tensor<2x3xi32>
  check.expect_eq_const %7, dense<[[2, 1, 0], [5, 4, 3]]> : tensor<2x3xi32>
  %8 = stablehlo.slice %2 [0:2, 1:3:2] : (tensor<2x3xi32>) -> tensor<2x1xi32>
  check.expect_eq_const %8, dense<[[1], [4]]> : tensor<2x1xi32>
  %9 = stablehlo.concatenate %8, %2, dim = 1 : (tensor<2x1xi32>, tensor<2x3xi32>) -> tensor<2x4xi32>
  check.expect_eq_const %9, dense<[[1, 0, 1, 2], [4, 3, 4, 5]]> : tensor<2x4xi32>
  %10 = stablehlo.broadcast_in_dim %8, dims = [1, 0] : (tensor<2x1xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %10, dense<[[1, 4], [1, 4]]> : tensor<2x2xi32>
  %11 = stablehlo.broadcast %8, sizes = [2] : (tensor<2x1xi32>) -> tensor<2x2x1xi32>
  check.expect_eq_const %11, dense<[[[1], [4]], [[1], [4]]]> : tensor<2x2x1xi32>
  %12 = stablehlo.pad %2, %3, low = [1, -1], high = [-1, 1], interior = [0, 1] : (tensor<2x3xi32>, tensor<i32>) -> tensor<2x5xi32>
  check.expect_eq_const %12, dense<[[9, 9, 9, 9, 9], [9, 1, 9, 2, 9]]> : tensor<2x5xi32>
  %13 = stablehlo.dynamic_slice %2, %4, %3, sizes = [1, 2] : (tensor<2x3xi32>, tensor<i32>, tensor<i32>) -> tensor<1x2xi32>
  check.expect_eq_const %13, dense<[[1, 2]]> : tensor<1x2xi32>
  %14 = stablehlo.dynamic_update_slice %2, %8, %3, %3 : (tensor<2x3xi32>, tensor<2x1xi32>, tensor<i32>, tensor<i32>) -> tensor<2x3xi32>
  check.expect_eq_const %14, dense<[[0, 1, 1], [3, 4, 4]]> : tensor<2x3xi32>
  %15 = stablehlo.constant dense<[[7], [-1], [1]]> : tensor<3x1xi64>
  %16 = "stablehlo.gather"(%2, %15) <{slice_sizes = array<i64: 2, 1>, dimension_numbers =
      #stablehlo.gather<offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>}> : (tensor<2x3xi32>, tensor<3x1xi64>) -> tensor<2x3xi32>
  check.expect_eq_const %16, dense<[[2, 0, 1], [5, 3, 4]]> : tensor<2x3xi32>
  // Only the elements of a window that are out of range are dropped.
  %17 = stablehlo.constant dense<100> : tensor<3xi32>
  %18 = stablehlo.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %19 = "stablehlo.scatter"(%17, %15, %18) <{scatter_dimension_numbers = #stablehlo.scatter<
      update_window_dims = [1], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %c : tensor<i32>
  }) : (tensor<3xi32>, tensor<3x1xi64>, tensor<3x2xi32>) -> tensor<3xi32>
  check.expect_eq_const %19, dense<[104, 105, 106]> : tensor<3xi32>
  return
}

// -----

// Reductions, windows and products.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %1 = stablehlo.constant dense<[[1.0, 5.0, 2.0], [4.0, 3.0, 6.0]]> : tensor<2x3xf32>
  %2 = stablehlo.constant dense<0.0> : tensor<f32>
  %3 = stablehlo.reduce(%1 init: %2) applies stablehlo.add across dimensions = [1] : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
  check.expect_eq_const %3, dense<[8.0, 13.0]> : tensor<2xf32>
  // In `bf16` itself, this sum would stop at 256.
  %4 = stablehlo.constant dense<1.0> : tensor<1024xbf16>
  %5 = stablehlo.constant dense<0.0> : tensor<bf16>
  %6 = stablehlo.reduce(%4 init: %5) applies stablehlo.add across dimensions = [0] : (tensor<1024xbf16>, tensor<bf16>) -> tensor<bf16>
  check.expect_eq_const %6, dense<1024.0> : tensor<bf16>
  %7 = "stablehlo.reduce_window"(%1, %2) <{window_dimensions = array<i64: 1, 3>,
      padding = dense<[[0, 0], [0, 2]]> : tensor<2x2xi64>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %c : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  check.expect_eq_const %7, dense<[[8.0, 7.0, 2.0], [13.0, 9.0, 6.0]]> : tensor<2x3xf32>
  %8 = "stablehlo.reduce_window"(%1, %2) <{window_dimensions = array<i64: 2, 2>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %c : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<f32>) -> tensor<1x2xf32>
  check.expect_eq_const %8, dense<[[5.0, 6.0]]> : tensor<1x2xf32>
  %9 = stablehlo.constant dense<[[1.0, 2.0], [4.0, 8.0]]> : tensor<2x2xf32>
  %10 = "stablehlo.select_and_scatter"(%1, %9, %2) <{window_dimensions = array<i64: 1, 2>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %c : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<2x2xf32>, tensor<f32>) -> tensor<2x3xf32>
  check.expect_eq_const %10, dense<[[0.0, 3.0, 0.0], [4.0, 0.0, 8.0]]> : tensor<2x3xf32>
  %11 = "stablehlo.map"(%1, %1) <{dimensions = array<i64: 0, 1>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.multiply %a, %b : tensor<f32>
    stablehlo.return %c : tensor<f32>
  }) : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  check.expect_eq_const %11, dense<[[1.0, 25.0, 4.0], [16.0, 9.0, 36.0]]> : tensor<2x3xf32>
  %12 = stablehlo.dot_general %1, %1, batching_dims = [1] x [1], contracting_dims = [0] x [0], precision = [DEFAULT, HIGHEST] : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<3xf32>
  check.expect_eq_const %12, dense<[17.0, 34.0, 40.0]> : tensor<3xf32>
  %13 = stablehlo.constant dense<[1.0, -1.0]> : tensor<2xf32>
  %14 = stablehlo.dot %13, %1 : (tensor<2xf32>, tensor<2x3xf32>) -> tensor<3xf32>
  check.expect_eq_const %14, dense<[-3.0, 2.0, -4.0]> : tensor<3xf32>
  %15 = stablehlo.reshape %1 : (tensor<2x3xf32>) -> tensor<1x2x3xf32>
  %16 = stablehlo.constant dense<[[[1.0, 10.0]], [[2.0, 0.0]]]> : tensor<2x1x2xf32>
  %17 = stablehlo.convolution(%15, %16) dim_numbers = [b, f, 0]x[o, i, 0]->[b, 0, f],
      window = {stride = [2], pad = [[1, 0]], reverse = [true]}
      {batch_group_count = 1 : i64, feature_group_count = 2 : i64} : (tensor<1x2x3xf32>, tensor<2x1x2xf32>) -> tensor<1x2x2xf32>
  check.expect_eq_const %17, dense<[[[1.0, 8.0], [52.0, 12.0]]]> : tensor<1x2x2xf32>
  %18 = stablehlo.constant dense<[[-1, 0]]> : tensor<1x2xi32>
  %19 = "stablehlo.dynamic_conv"(%15, %16, %18) {batch_group_count = 1 : i64, feature_group_count = 2 : i64,
      dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>} : (tensor<1x2x3xf32>, tensor<2x1x2xf32>, tensor<1x2xi32>) -> tensor<1x2x1xf32>
  check.expect_eq_const %19, dense<[[[25.0], [6.0]]]> : tensor<1x2x1xf32>
  %n:3 = "stablehlo.batch_norm_training"(%1, %13, %13) {epsilon = 1.0 : f32, feature_index = 0 : i64}
      : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %n#0, dense<[[0.154846, 2.183216, 0.661938], [-0.791486, -0.165942, -2.042572]]> : tensor<2x3xf32>
  %i = "stablehlo.batch_norm_inference"(%1, %13, %13, %n#1, %n#2) {epsilon = 1.0 : f32, feature_index = 0 : i64}
      : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<2x3xf32>
  check.expect_eq %i, %n#0 : tensor<2x3xf32>
  %g:3 = "stablehlo.batch_norm_grad"(%1, %13, %n#1, %n#2, %1) {epsilon = 1.0 : f32, feature_index = 0 : i64}
      : (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<2xf32>, tensor<2xf32>)
  check.expect_almost_eq_const %g#0, dense<[[-0.217325, 0.304256, -0.086930], [0.081593, 0.326370, -0.407963]]> : tensor<2x3xf32>
  return
}

// -----

// Sorting, Fourier transforms, matrices and random bits.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %1 = stablehlo.constant dense<[3, 1, 3, 0, 1]> : tensor<5xi32>
  %2 = stablehlo.iota dim = 0 : () -> tensor<5xi32>
  %s:2 = "stablehlo.sort"(%1, %2) <{is_stable = true}> ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>, %i: tensor<i32>, %j: tensor<i32>):
    %c = stablehlo.compare LT, %a, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }) : (tensor<5xi32>, tensor<5xi32>) -> (tensor<5xi32>, tensor<5xi32>)
  %top:2 = chlo.top_k(%1, k = 3) : tensor<5xi32> -> (tensor<3xi32>, tensor<3xi32>)
  check.expect_eq_const %s#1, dense<[3, 1, 4, 0, 2]> : tensor<5xi32>
  check.expect_eq_const %top#1, dense<[0, 2, 1]> : tensor<3xi32>
  %3 = stablehlo.iota dim = 0 : () -> tensor<12xf32>
  %4 = stablehlo.fft %3, type = RFFT, length = [12] : (tensor<12xf32>) -> tensor<7xcomplex<f32>>
  %5 = stablehlo.slice %4 [1:3] : (tensor<7xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %5, dense<[(-6.00000, 22.39230), (-6.00000, 10.39230)]> : tensor<2xcomplex<f32>>
  %6 = stablehlo.fft %4, type = IRFFT, length = [12] : (tensor<7xcomplex<f32>>) -> tensor<12xf32>
  check.expect_almost_eq %6, %3 : tensor<12xf32>
  %7 = stablehlo.iota dim = 0 : () -> tensor<17xf32>
  %8 = stablehlo.fft %7, type = RFFT, length = [17] : (tensor<17xf32>) -> tensor<9xcomplex<f32>>
  %9 = stablehlo.slice %8 [1:3] : (tensor<9xcomplex<f32>>) -> tensor<2xcomplex<f32>>
  check.expect_almost_eq_const %9, dense<[(-8.50000, 45.47098), (-8.50000, 21.94103)]> : tensor<2xcomplex<f32>>
  %10 = stablehlo.constant dense<[[4.0, 2.0], [2.0, 10.0]]> : tensor<2x2xf32>
  %11 = stablehlo.cholesky %10, lower = true : (tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_eq_const %11, dense<[[2.0, 0.0], [1.0, 3.0]]> : tensor<2x2xf32>
  %12 = "stablehlo.triangular_solve"(%11, %10) {left_side = false, lower = true, unit_diagonal = false,
      transpose_a = #stablehlo<transpose TRANSPOSE>} : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_eq_const %12, dense<[[2.0, 0.0], [1.0, 3.0]]> : tensor<2x2xf32>
  %13 = stablehlo.constant dense<[[1.0, 3.0], [2.0, 4.0]]> : tensor<2x2xf32>
  %lu:3 = stablehlo.custom_call @lapack_sgetrf_ffi(%13) : (tensor<2x2xf32>) -> (tensor<2x2xf32>, tensor<2xi32>, tensor<i32>)
  check.expect_eq_const %lu#0, dense<[[2.0, 4.0], [0.5, 1.0]]> : tensor<2x2xf32>
  check.expect_eq_const %lu#1, dense<2> : tensor<2xi32>
  // The published answers for a key and a counter of zeros.
  %14 = stablehlo.constant dense<0> : tensor<2xui64>
  %r2:2 = stablehlo.rng_bit_generator %14, algorithm = THREE_FRY : (tensor<2xui64>) -> (tensor<2xui64>, tensor<2xui32>)
  check.expect_eq_const %r2#1, dense<[0x6b200159, 0x99ba4efe]> : tensor<2xui32>
  check.expect_eq_const %r2#0, dense<[0, 1]> : tensor<2xui64>
  %r4:2 = stablehlo.rng_bit_generator %14, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
  check.expect_eq_const %r4#1, dense<[0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]> : tensor<4xui32>
  check.expect_eq_const %r4#0, dense<[0, 1]> : tensor<2xui64>
  return
}

// -----

// Control flow, tuples and tokens.
// not-upstream: `mlir-opt` lacks these dialects
// run:
!pair = tuple<!stablehlo.token, tensor<i32>>
func.func @main() {
  %1 = stablehlo.constant dense<0> : tensor<i32>
  %2 = stablehlo.constant dense<5> : tensor<i32>
  %3 = stablehlo.constant dense<1> : tensor<i32>
  %sum:3 = stablehlo.while(%i = %1, %n = %2, %s = %1) : tensor<i32>, tensor<i32>, tensor<i32>
  cond {
    %c = stablehlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %j = stablehlo.add %i, %3 : tensor<i32>
    %t = stablehlo.composite "my.add" %s, %i {decomposition = @plus} : (tensor<i32>, tensor<i32>) -> tensor<i32>
    stablehlo.return %j, %n, %t : tensor<i32>, tensor<i32>, tensor<i32>
  }
  check.expect_eq %sum#0, %2 : tensor<i32>
  %token = stablehlo.create_token : !stablehlo.token
  %later = stablehlo.after_all %token, %token : !stablehlo.token
  %pair = stablehlo.tuple %later, %sum#2 : !pair
  %doubled = stablehlo.while(%p = %pair) : !pair
  cond {
    %v = stablehlo.get_tuple_element %p[1] : (!pair) -> tensor<i32>
    %limit = stablehlo.constant dense<50> : tensor<i32>
    %c = stablehlo.compare LE, %v, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  } do {
    %q = func.call @double(%p) : (!pair) -> !pair
    stablehlo.return %q : !pair
  }
  %eighty = stablehlo.get_tuple_element %doubled[1] : (!pair) -> tensor<i32>
  %kept = stablehlo.optimization_barrier %eighty : tensor<i32>
  %last = "stablehlo.case"(%kept) ({ stablehlo.return %1 : tensor<i32> }, { stablehlo.return %kept : tensor<i32> })
      : (tensor<i32>) -> tensor<i32>
  %no = stablehlo.constant dense<false> : tensor<i1>
  %else = "stablehlo.if"(%no) ({ stablehlo.return %1 : tensor<i32> }, { stablehlo.return %last : tensor<i32> })
      : (tensor<i1>) -> tensor<i32>
  check.expect_eq_const %else, dense<80> : tensor<i32>
  return
}
func.func private @plus(%a: tensor<i32>, %b: tensor<i32>) -> tensor<i32> {
  %sum = stablehlo.add %a, %b : tensor<i32>
  return %sum : tensor<i32>
}
func.func private @double(%p: !pair) -> !pair {
  %t = stablehlo.get_tuple_element %p[0] : (!pair) -> !stablehlo.token
  %v = stablehlo.get_tuple_element %p[1] : (!pair) -> tensor<i32>
  %w = call @plus(%v, %v) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %q = stablehlo.tuple %t, %w : !pair
  return %q : !pair
}

// -----

// torch-mlir's ops.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %x = arith.constant dense<[3, 1, 2]> : tensor<3xi32>
  %ten = arith.constant dense<10> : tensor<i32>
  %before:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%x : tensor<3xi32>) outs(%x, %ten : tensor<3xi32>, tensor<i32>) {
  ^bb0(%a: i32, %b: i32):
    %c = arith.addi %a, %b : i32
    tm_tensor.yield %c : i32
  } -> tensor<3xi32>, tensor<i32>
  check.expect_eq_const %before#0, dense<[10, 13, 14]> : tensor<3xi32>
  %upto:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%x : tensor<3xi32>) outs(%x, %ten : tensor<3xi32>, tensor<i32>) {
  ^bb0(%a: i32, %b: i32):
    %c = arith.addi %a, %b : i32
    tm_tensor.yield %c : i32
  } -> tensor<3xi32>, tensor<i32>
  check.expect_eq_const %upto#0, dense<[3, 4, 6]> : tensor<3xi32>
  %sorted = tm_tensor.sort dimension(0) outs(%x : tensor<3xi32>) {
  ^bb0(%a: i32, %b: i32):
    %c = arith.cmpi sle, %a, %b : i32
    tm_tensor.yield %c : i1
  } -> tensor<3xi32>
  check.expect_eq_const %sorted, dense<[1, 2, 3]> : tensor<3xi32>
  %two = tensor.empty() : tensor<2xi32>
  %top:2 = tm_tensor.topk dimension(0) ins(%x : tensor<3xi32>) outs(%two, %two : tensor<2xi32>, tensor<2xi32>) {
  ^bb0(%a: i32, %b: i32):
    %c = arith.cmpi sgt, %a, %b : i32
    tm_tensor.yield %c : i1
  } -> tensor<2xi32>, tensor<2xi32>
  check.expect_eq_const %top#1, dense<[0, 2]> : tensor<2xi32>
  %at = arith.constant dense<[[2], [0], [2]]> : tensor<3x1xi32>
  %taken = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false)
      ins(%x, %at : tensor<3xi32>, tensor<3x1xi32>) outs(%x : tensor<3xi32>) {
  ^bb0(%update: i32, %old: i32):
    %c = arith.subi %old, %update : i32
    tm_tensor.yield %c : i32
  } -> tensor<3xi32>
  check.expect_eq_const %taken, dense<[2, 1, -3]> : tensor<3xi32>
  %q = arith.constant dense<[[1.0, 0.0], [0.0, 2.0]]> : tensor<2x2xf32>
  %mask = arith.constant dense<[[true, false], [true, true]]> : tensor<2x2xi1>
  %seen = tm_tensor.attention ins(%q, %q, %q, %mask : tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xf32>, tensor<2x2xi1>)
      outs(%q : tensor<2x2xf32>) -> tensor<2x2xf32>
  check.expect_almost_eq_const %seen, dense<[[1.000000, 0.000000], [0.055807, 1.888386]]> : tensor<2x2xf32>
  return
}
