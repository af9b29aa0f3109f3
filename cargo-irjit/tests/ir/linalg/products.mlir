// Every product. The hashes are those that MLIR 22's own lowering gives.
// run: -e main
func.func private @print_hash(%t: tensor<*xi32>) attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 31 : i32
  %rank = tensor.rank %t : tensor<*xi32>
  %count = scf.for %d = %c0 to %rank step %c1 iter_args(%so_far = %c1) -> index {
    %size = tensor.dim %t, %d : tensor<*xi32>
    %next = arith.muli %so_far, %size : index
    scf.yield %next : index
  }
  %shape = tensor.from_elements %count : tensor<1xindex>
  %flat = tensor.reshape %t(%shape) : (tensor<*xi32>, tensor<1xindex>) -> tensor<?xi32>
  %hash = scf.for %i = %c0 to %count step %c1 iter_args(%so_far = %factor) -> i32 {
    %v = tensor.extract %flat[%i] : tensor<?xi32>
    %scaled = arith.muli %so_far, %factor : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  vector.print %hash : i32
  return
}

func.func @main() {
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  %numbers = tensor.generate {
  ^bb0(%i: index):
    %odd = arith.constant 1640531527 : i32
    %n = arith.index_cast %i : index to i32
    %spread = arith.muli %n, %odd : i32
    %mixed = arith.xori %spread, %odd : i32
    tensor.yield %mixed : i32
  } : tensor<4096xi32>

  %first12 = tensor.extract_slice %numbers[0] [12] [1] : tensor<4096xi32> to tensor<12xi32>
  %a3x4 = tensor.expand_shape %first12 [[0, 1]] output_shape [3, 4] : tensor<12xi32> into tensor<3x4xi32>
  %first8 = tensor.extract_slice %numbers[0] [8] [1] : tensor<4096xi32> to tensor<8xi32>
  %a4x2 = tensor.expand_shape %first8 [[0, 1]] output_shape [4, 2] : tensor<8xi32> into tensor<4x2xi32>
  %first6 = tensor.extract_slice %numbers[0] [6] [1] : tensor<4096xi32> to tensor<6xi32>
  %a3x2 = tensor.expand_shape %first6 [[0, 1]] output_shape [3, 2] : tensor<6xi32> into tensor<3x2xi32>
  %r0 = linalg.matmul
      ins(%a3x4, %a4x2 : tensor<3x4xi32>, tensor<4x2xi32>) outs(%a3x2 : tensor<3x2xi32>) -> tensor<3x2xi32>
  %u0 = tensor.cast %r0 : tensor<3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u0) : (tensor<*xi32>) -> ()
  // prints: 948768624

  %first24 = tensor.extract_slice %numbers[0] [24] [1] : tensor<4096xi32> to tensor<24xi32>
  %a2x3x4 = tensor.expand_shape %first24 [[0, 1, 2]] output_shape [2, 3, 4] : tensor<24xi32> into tensor<2x3x4xi32>
  %first16 = tensor.extract_slice %numbers[0] [16] [1] : tensor<4096xi32> to tensor<16xi32>
  %a2x4x2 = tensor.expand_shape %first16 [[0, 1, 2]] output_shape [2, 4, 2] : tensor<16xi32> into tensor<2x4x2xi32>
  %a2x3x2 = tensor.expand_shape %first12 [[0, 1, 2]] output_shape [2, 3, 2] : tensor<12xi32> into tensor<2x3x2xi32>
  %r1 = linalg.batch_matmul
      ins(%a2x3x4, %a2x4x2 : tensor<2x3x4xi32>, tensor<2x4x2xi32>) outs(%a2x3x2 : tensor<2x3x2xi32>) -> tensor<2x3x2xi32>
  %u1 = tensor.cast %r1 : tensor<2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u1) : (tensor<*xi32>) -> ()
  // prints: -306379647

  %r2 = linalg.batch_reduce_matmul
      ins(%a2x3x4, %a2x4x2 : tensor<2x3x4xi32>, tensor<2x4x2xi32>) outs(%a3x2 : tensor<3x2xi32>) -> tensor<3x2xi32>
  %u2 = tensor.cast %r2 : tensor<3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u2) : (tensor<*xi32>) -> ()
  // prints: 1721072470

  %first4 = tensor.extract_slice %numbers[0] [4] [1] : tensor<4096xi32> to tensor<4xi32>
  %first1 = tensor.extract_slice %numbers[0] [1] [1] : tensor<4096xi32> to tensor<1xi32>
  %a = tensor.collapse_shape %first1 [] : tensor<1xi32> into tensor<i32>
  %r3 = linalg.dot
      ins(%first4, %first4 : tensor<4xi32>, tensor<4xi32>) outs(%a : tensor<i32>) -> tensor<i32>
  %u3 = tensor.cast %r3 : tensor<i32> to tensor<*xi32>
  func.call @print_hash(%u3) : (tensor<*xi32>) -> ()
  // prints: 1395746510

  %first3 = tensor.extract_slice %numbers[0] [3] [1] : tensor<4096xi32> to tensor<3xi32>
  %r4 = linalg.matvec
      ins(%a3x4, %first4 : tensor<3x4xi32>, tensor<4xi32>) outs(%first3 : tensor<3xi32>) -> tensor<3xi32>
  %u4 = tensor.cast %r4 : tensor<3xi32> to tensor<*xi32>
  func.call @print_hash(%u4) : (tensor<*xi32>) -> ()
  // prints: 1141218671

  %first2 = tensor.extract_slice %numbers[0] [2] [1] : tensor<4096xi32> to tensor<2xi32>
  %r5 = linalg.vecmat
      ins(%first4, %a4x2 : tensor<4xi32>, tensor<4x2xi32>) outs(%first2 : tensor<2xi32>) -> tensor<2xi32>
  %u5 = tensor.cast %r5 : tensor<2xi32> to tensor<*xi32>
  func.call @print_hash(%u5) : (tensor<*xi32>) -> ()
  // prints: 1629239930

  %a2x4 = tensor.expand_shape %first8 [[0, 1]] output_shape [2, 4] : tensor<8xi32> into tensor<2x4xi32>
  %a2x3 = tensor.expand_shape %first6 [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %r6 = linalg.batch_matvec
      ins(%a2x3x4, %a2x4 : tensor<2x3x4xi32>, tensor<2x4xi32>) outs(%a2x3 : tensor<2x3xi32>) -> tensor<2x3xi32>
  %u6 = tensor.cast %r6 : tensor<2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u6) : (tensor<*xi32>) -> ()
  // prints: 819139946

  %a2x2 = tensor.expand_shape %first4 [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %r7 = linalg.batch_vecmat
      ins(%a2x4, %a2x4x2 : tensor<2x4xi32>, tensor<2x4x2xi32>) outs(%a2x2 : tensor<2x2xi32>) -> tensor<2x2xi32>
  %u7 = tensor.cast %r7 : tensor<2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u7) : (tensor<*xi32>) -> ()
  // prints: -787043163

  %first48 = tensor.extract_slice %numbers[0] [48] [1] : tensor<4096xi32> to tensor<48xi32>
  %a2x2x3x4 = tensor.expand_shape %first48 [[0, 1, 2, 3]] output_shape [2, 2, 3, 4] : tensor<48xi32> into tensor<2x2x3x4xi32>
  %a3x2x2x4 = tensor.expand_shape %first48 [[0, 1, 2, 3]] output_shape [3, 2, 2, 4] : tensor<48xi32> into tensor<3x2x2x4xi32>
  %first36 = tensor.extract_slice %numbers[0] [36] [1] : tensor<4096xi32> to tensor<36xi32>
  %a2x3x3x2 = tensor.expand_shape %first36 [[0, 1, 2, 3]] output_shape [2, 3, 3, 2] : tensor<36xi32> into tensor<2x3x3x2xi32>
  %r8 = linalg.mmt4d
      ins(%a2x2x3x4, %a3x2x2x4 : tensor<2x2x3x4xi32>, tensor<3x2x2x4xi32>) outs(%a2x3x3x2 : tensor<2x3x3x2xi32>) -> tensor<2x3x3x2xi32>
  %u8 = tensor.cast %r8 : tensor<2x3x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u8) : (tensor<*xi32>) -> ()
  // prints: 1973434001

  %first96 = tensor.extract_slice %numbers[0] [96] [1] : tensor<4096xi32> to tensor<96xi32>
  %a2x2x2x3x4 = tensor.expand_shape %first96 [[0, 1, 2, 3, 4]] output_shape [2, 2, 2, 3, 4] : tensor<96xi32> into tensor<2x2x2x3x4xi32>
  %a2x3x2x2x4 = tensor.expand_shape %first96 [[0, 1, 2, 3, 4]] output_shape [2, 3, 2, 2, 4] : tensor<96xi32> into tensor<2x3x2x2x4xi32>
  %first72 = tensor.extract_slice %numbers[0] [72] [1] : tensor<4096xi32> to tensor<72xi32>
  %a2x2x3x3x2 = tensor.expand_shape %first72 [[0, 1, 2, 3, 4]] output_shape [2, 2, 3, 3, 2] : tensor<72xi32> into tensor<2x2x3x3x2xi32>
  %r9 = linalg.batch_mmt4d
      ins(%a2x2x2x3x4, %a2x3x2x2x4 : tensor<2x2x2x3x4xi32>, tensor<2x3x2x2x4xi32>) outs(%a2x2x3x3x2 : tensor<2x2x3x3x2xi32>) -> tensor<2x2x3x3x2xi32>
  %u9 = tensor.cast %r9 : tensor<2x2x3x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u9) : (tensor<*xi32>) -> ()
  // prints: -832354413

  %r10 = linalg.quantized_matmul
      ins(%a3x4, %a4x2, %two, %three : tensor<3x4xi32>, tensor<4x2xi32>, i32, i32) outs(%a3x2 : tensor<3x2xi32>) -> tensor<3x2xi32>
  %u10 = tensor.cast %r10 : tensor<3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u10) : (tensor<*xi32>) -> ()
  // prints: 918773688

  %r11 = linalg.quantized_batch_matmul
      ins(%a2x3x4, %a2x4x2, %two, %three : tensor<2x3x4xi32>, tensor<2x4x2xi32>, i32, i32) outs(%a2x3x2 : tensor<2x3x2xi32>) -> tensor<2x3x2xi32>
  %u11 = tensor.cast %r11 : tensor<2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u11) : (tensor<*xi32>) -> ()
  // prints: -1001636591

  return
}

// -----

// A sum may be reordered, but not the factors of its terms.
// run: --input 4xf32=1e30 --input 4xf32=1e-30 --input f32=0 --expect f32=4e30
#each = affine_map<(i) -> (i)>
#one = affine_map<(i) -> ()>
func.func @weighted_squares(%x: memref<4xf32>, %w: memref<4xf32>, %out: memref<f32>) {
  linalg.generic {indexing_maps = [#each, #each, #one], iterator_types = ["reduction"]}
      ins(%x, %w : memref<4xf32>, memref<4xf32>) outs(%out : memref<f32>) {
  ^bb0(%v: f32, %weight: f32, %sum: f32):
    %weighted = arith.mulf %v, %weight : f32
    %term = arith.mulf %weighted, %v : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  }
  return
}
