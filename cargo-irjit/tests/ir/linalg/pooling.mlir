// Every pooling op. The hashes are those that MLIR 22's own lowering gives.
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
  %numbers = tensor.generate {
  ^bb0(%i: index):
    %odd = arith.constant 1640531527 : i32
    %n = arith.index_cast %i : index to i32
    %spread = arith.muli %n, %odd : i32
    %mixed = arith.xori %spread, %odd : i32
    tensor.yield %mixed : i32
  } : tensor<4096xi32>

  %first24 = tensor.extract_slice %numbers[0] [24] [1] : tensor<4096xi32> to tensor<24xi32>
  %a2x4x3 = tensor.expand_shape %first24 [[0, 1, 2]] output_shape [2, 4, 3] : tensor<24xi32> into tensor<2x4x3xi32>
  %first2 = tensor.extract_slice %numbers[0] [2] [1] : tensor<4096xi32> to tensor<2xi32>
  %first12 = tensor.extract_slice %numbers[0] [12] [1] : tensor<4096xi32> to tensor<12xi32>
  %a2x2x3 = tensor.expand_shape %first12 [[0, 1, 2]] output_shape [2, 2, 3] : tensor<12xi32> into tensor<2x2x3xi32>
  %r0 = linalg.pooling_nwc_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x4x3, %first2 : tensor<2x4x3xi32>, tensor<2xi32>) outs(%a2x2x3 : tensor<2x2x3xi32>) -> tensor<2x2x3xi32>
  %u0 = tensor.cast %r0 : tensor<2x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u0) : (tensor<*xi32>) -> ()
  // prints: 773315805

  %r1 = linalg.pooling_nwc_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x4x3, %first2 : tensor<2x4x3xi32>, tensor<2xi32>) outs(%a2x2x3 : tensor<2x2x3xi32>) -> tensor<2x2x3xi32>
  %u1 = tensor.cast %r1 : tensor<2x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u1) : (tensor<*xi32>) -> ()
  // prints: -958957172

  %r2 = linalg.pooling_nwc_max_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x4x3, %first2 : tensor<2x4x3xi32>, tensor<2xi32>) outs(%a2x2x3 : tensor<2x2x3xi32>) -> tensor<2x2x3xi32>
  %u2 = tensor.cast %r2 : tensor<2x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u2) : (tensor<*xi32>) -> ()
  // prints: -1671714964

  %r3 = linalg.pooling_nwc_min {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x4x3, %first2 : tensor<2x4x3xi32>, tensor<2xi32>) outs(%a2x2x3 : tensor<2x2x3xi32>) -> tensor<2x2x3xi32>
  %u3 = tensor.cast %r3 : tensor<2x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u3) : (tensor<*xi32>) -> ()
  // prints: 1880950011

  %r4 = linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x4x3, %first2 : tensor<2x4x3xi32>, tensor<2xi32>) outs(%a2x2x3 : tensor<2x2x3xi32>) -> tensor<2x2x3xi32>
  %u4 = tensor.cast %r4 : tensor<2x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u4) : (tensor<*xi32>) -> ()
  // prints: 1539848777

  %a2x3x4 = tensor.expand_shape %first24 [[0, 1, 2]] output_shape [2, 3, 4] : tensor<24xi32> into tensor<2x3x4xi32>
  %a2x3x2 = tensor.expand_shape %first12 [[0, 1, 2]] output_shape [2, 3, 2] : tensor<12xi32> into tensor<2x3x2xi32>
  %r5 = linalg.pooling_ncw_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x3x4, %first2 : tensor<2x3x4xi32>, tensor<2xi32>) outs(%a2x3x2 : tensor<2x3x2xi32>) -> tensor<2x3x2xi32>
  %u5 = tensor.cast %r5 : tensor<2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u5) : (tensor<*xi32>) -> ()
  // prints: -1920268323

  %r6 = linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x3x4, %first2 : tensor<2x3x4xi32>, tensor<2xi32>) outs(%a2x3x2 : tensor<2x3x2xi32>) -> tensor<2x3x2xi32>
  %u6 = tensor.cast %r6 : tensor<2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u6) : (tensor<*xi32>) -> ()
  // prints: 275134853

  %first144 = tensor.extract_slice %numbers[0] [144] [1] : tensor<4096xi32> to tensor<144xi32>
  %a2x6x4x3 = tensor.expand_shape %first144 [[0, 1, 2, 3]] output_shape [2, 6, 4, 3] : tensor<144xi32> into tensor<2x6x4x3xi32>
  %first4 = tensor.extract_slice %numbers[0] [4] [1] : tensor<4096xi32> to tensor<4xi32>
  %a2x2 = tensor.expand_shape %first4 [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %first36 = tensor.extract_slice %numbers[0] [36] [1] : tensor<4096xi32> to tensor<36xi32>
  %a2x3x2x3 = tensor.expand_shape %first36 [[0, 1, 2, 3]] output_shape [2, 3, 2, 3] : tensor<36xi32> into tensor<2x3x2x3xi32>
  %r7 = linalg.pooling_nhwc_sum {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2 : tensor<2x6x4x3xi32>, tensor<2x2xi32>) outs(%a2x3x2x3 : tensor<2x3x2x3xi32>) -> tensor<2x3x2x3xi32>
  %u7 = tensor.cast %r7 : tensor<2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u7) : (tensor<*xi32>) -> ()
  // prints: -134856167

  %r8 = linalg.pooling_nhwc_max {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2 : tensor<2x6x4x3xi32>, tensor<2x2xi32>) outs(%a2x3x2x3 : tensor<2x3x2x3xi32>) -> tensor<2x3x2x3xi32>
  %u8 = tensor.cast %r8 : tensor<2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u8) : (tensor<*xi32>) -> ()
  // prints: 1427198493

  %r9 = linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2 : tensor<2x6x4x3xi32>, tensor<2x2xi32>) outs(%a2x3x2x3 : tensor<2x3x2x3xi32>) -> tensor<2x3x2x3xi32>
  %u9 = tensor.cast %r9 : tensor<2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u9) : (tensor<*xi32>) -> ()
  // prints: 393974241

  %r10 = linalg.pooling_nhwc_min {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2 : tensor<2x6x4x3xi32>, tensor<2x2xi32>) outs(%a2x3x2x3 : tensor<2x3x2x3xi32>) -> tensor<2x3x2x3xi32>
  %u10 = tensor.cast %r10 : tensor<2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u10) : (tensor<*xi32>) -> ()
  // prints: 888236629

  %r11 = linalg.pooling_nhwc_min_unsigned {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2 : tensor<2x6x4x3xi32>, tensor<2x2xi32>) outs(%a2x3x2x3 : tensor<2x3x2x3xi32>) -> tensor<2x3x2x3xi32>
  %u11 = tensor.cast %r11 : tensor<2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u11) : (tensor<*xi32>) -> ()
  // prints: 105272901

  %a2x3x6x4 = tensor.expand_shape %first144 [[0, 1, 2, 3]] output_shape [2, 3, 6, 4] : tensor<144xi32> into tensor<2x3x6x4xi32>
  %a2x3x3x2 = tensor.expand_shape %first36 [[0, 1, 2, 3]] output_shape [2, 3, 3, 2] : tensor<36xi32> into tensor<2x3x3x2xi32>
  %r12 = linalg.pooling_nchw_sum {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x3x6x4, %a2x2 : tensor<2x3x6x4xi32>, tensor<2x2xi32>) outs(%a2x3x3x2 : tensor<2x3x3x2xi32>) -> tensor<2x3x3x2xi32>
  %u12 = tensor.cast %r12 : tensor<2x3x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u12) : (tensor<*xi32>) -> ()
  // prints: 1066746393

  %r13 = linalg.pooling_nchw_max {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x3x6x4, %a2x2 : tensor<2x3x6x4xi32>, tensor<2x2xi32>) outs(%a2x3x3x2 : tensor<2x3x3x2xi32>) -> tensor<2x3x3x2xi32>
  %u13 = tensor.cast %r13 : tensor<2x3x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u13) : (tensor<*xi32>) -> ()
  // prints: -1018462305

  %first360 = tensor.extract_slice %numbers[0] [360] [1] : tensor<4096xi32> to tensor<360xi32>
  %a2x4x5x3x3 = tensor.expand_shape %first360 [[0, 1, 2, 3, 4]] output_shape [2, 4, 5, 3, 3] : tensor<360xi32> into tensor<2x4x5x3x3xi32>
  %first8 = tensor.extract_slice %numbers[0] [8] [1] : tensor<4096xi32> to tensor<8xi32>
  %a2x2x2 = tensor.expand_shape %first8 [[0, 1, 2]] output_shape [2, 2, 2] : tensor<8xi32> into tensor<2x2x2xi32>
  %first72 = tensor.extract_slice %numbers[0] [72] [1] : tensor<4096xi32> to tensor<72xi32>
  %a2x2x3x2x3 = tensor.expand_shape %first72 [[0, 1, 2, 3, 4]] output_shape [2, 2, 3, 2, 3] : tensor<72xi32> into tensor<2x2x3x2x3xi32>
  %r14 = linalg.pooling_ndhwc_sum {strides = dense<[2, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%a2x4x5x3x3, %a2x2x2 : tensor<2x4x5x3x3xi32>, tensor<2x2x2xi32>) outs(%a2x2x3x2x3 : tensor<2x2x3x2x3xi32>) -> tensor<2x2x3x2x3xi32>
  %u14 = tensor.cast %r14 : tensor<2x2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u14) : (tensor<*xi32>) -> ()
  // prints: -1081816781

  %r15 = linalg.pooling_ndhwc_max {strides = dense<[2, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%a2x4x5x3x3, %a2x2x2 : tensor<2x4x5x3x3xi32>, tensor<2x2x2xi32>) outs(%a2x2x3x2x3 : tensor<2x2x3x2x3xi32>) -> tensor<2x2x3x2x3xi32>
  %u15 = tensor.cast %r15 : tensor<2x2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u15) : (tensor<*xi32>) -> ()
  // prints: 913412139

  %r16 = linalg.pooling_ndhwc_min {strides = dense<[2, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%a2x4x5x3x3, %a2x2x2 : tensor<2x4x5x3x3xi32>, tensor<2x2x2xi32>) outs(%a2x2x3x2x3 : tensor<2x2x3x2x3xi32>) -> tensor<2x2x3x2x3xi32>
  %u16 = tensor.cast %r16 : tensor<2x2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u16) : (tensor<*xi32>) -> ()
  // prints: 431931576

  return
}
