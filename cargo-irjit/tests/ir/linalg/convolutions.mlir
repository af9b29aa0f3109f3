// Every convolution. The hashes are those that MLIR 22's own lowering gives.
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

  %first3 = tensor.extract_slice %numbers[0] [3] [1] : tensor<4096xi32> to tensor<3xi32>
  %first2 = tensor.extract_slice %numbers[0] [2] [1] : tensor<4096xi32> to tensor<2xi32>
  %r0 = linalg.conv_1d
      ins(%first3, %first2 : tensor<3xi32>, tensor<2xi32>) outs(%first2 : tensor<2xi32>) -> tensor<2xi32>
  %u0 = tensor.cast %r0 : tensor<2xi32> to tensor<*xi32>
  func.call @print_hash(%u0) : (tensor<*xi32>) -> ()
  // prints: 1605846375

  %first12 = tensor.extract_slice %numbers[0] [12] [1] : tensor<4096xi32> to tensor<12xi32>
  %a4x3 = tensor.expand_shape %first12 [[0, 1]] output_shape [4, 3] : tensor<12xi32> into tensor<4x3xi32>
  %first4 = tensor.extract_slice %numbers[0] [4] [1] : tensor<4096xi32> to tensor<4xi32>
  %a2x2 = tensor.expand_shape %first4 [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %first6 = tensor.extract_slice %numbers[0] [6] [1] : tensor<4096xi32> to tensor<6xi32>
  %a3x2 = tensor.expand_shape %first6 [[0, 1]] output_shape [3, 2] : tensor<6xi32> into tensor<3x2xi32>
  %r1 = linalg.conv_2d
      ins(%a4x3, %a2x2 : tensor<4x3xi32>, tensor<2x2xi32>) outs(%a3x2 : tensor<3x2xi32>) -> tensor<3x2xi32>
  %u1 = tensor.cast %r1 : tensor<3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u1) : (tensor<*xi32>) -> ()
  // prints: -301682288

  %first36 = tensor.extract_slice %numbers[0] [36] [1] : tensor<4096xi32> to tensor<36xi32>
  %a3x4x3 = tensor.expand_shape %first36 [[0, 1, 2]] output_shape [3, 4, 3] : tensor<36xi32> into tensor<3x4x3xi32>
  %first8 = tensor.extract_slice %numbers[0] [8] [1] : tensor<4096xi32> to tensor<8xi32>
  %a2x2x2 = tensor.expand_shape %first8 [[0, 1, 2]] output_shape [2, 2, 2] : tensor<8xi32> into tensor<2x2x2xi32>
  %a2x3x2 = tensor.expand_shape %first12 [[0, 1, 2]] output_shape [2, 3, 2] : tensor<12xi32> into tensor<2x3x2xi32>
  %r2 = linalg.conv_3d
      ins(%a3x4x3, %a2x2x2 : tensor<3x4x3xi32>, tensor<2x2x2xi32>) outs(%a2x3x2 : tensor<2x3x2xi32>) -> tensor<2x3x2xi32>
  %u2 = tensor.cast %r2 : tensor<2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u2) : (tensor<*xi32>) -> ()
  // prints: 2073697005

  %first24 = tensor.extract_slice %numbers[0] [24] [1] : tensor<4096xi32> to tensor<24xi32>
  %a2x4x3 = tensor.expand_shape %first24 [[0, 1, 2]] output_shape [2, 4, 3] : tensor<24xi32> into tensor<2x4x3xi32>
  %r3 = linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x4x3, %a2x3x2 : tensor<2x4x3xi32>, tensor<2x3x2xi32>) outs(%a2x2x2 : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  %u3 = tensor.cast %r3 : tensor<2x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u3) : (tensor<*xi32>) -> ()
  // prints: -231044065

  %a2x3x4 = tensor.expand_shape %first24 [[0, 1, 2]] output_shape [2, 3, 4] : tensor<24xi32> into tensor<2x3x4xi32>
  %r4 = linalg.conv_1d_ncw_fcw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x3x4, %a2x3x2 : tensor<2x3x4xi32>, tensor<2x3x2xi32>) outs(%a2x2x2 : tensor<2x2x2xi32>) -> tensor<2x2x2xi32>
  %u4 = tensor.cast %r4 : tensor<2x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u4) : (tensor<*xi32>) -> ()
  // prints: -797321717

  %first144 = tensor.extract_slice %numbers[0] [144] [1] : tensor<4096xi32> to tensor<144xi32>
  %a2x6x4x3 = tensor.expand_shape %first144 [[0, 1, 2, 3]] output_shape [2, 6, 4, 3] : tensor<144xi32> into tensor<2x6x4x3xi32>
  %a2x2x3x2 = tensor.expand_shape %first24 [[0, 1, 2, 3]] output_shape [2, 2, 3, 2] : tensor<24xi32> into tensor<2x2x3x2xi32>
  %a2x3x2x2 = tensor.expand_shape %first24 [[0, 1, 2, 3]] output_shape [2, 3, 2, 2] : tensor<24xi32> into tensor<2x3x2x2xi32>
  %r5 = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2x3x2 : tensor<2x6x4x3xi32>, tensor<2x2x3x2xi32>) outs(%a2x3x2x2 : tensor<2x3x2x2xi32>) -> tensor<2x3x2x2xi32>
  %u5 = tensor.cast %r5 : tensor<2x3x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u5) : (tensor<*xi32>) -> ()
  // prints: 9100099

  %r6 = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2x3x2, %two, %three : tensor<2x6x4x3xi32>, tensor<2x2x3x2xi32>, i32, i32) outs(%a2x3x2x2 : tensor<2x3x2x2xi32>) -> tensor<2x3x2x2xi32>
  %u6 = tensor.cast %r6 : tensor<2x3x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u6) : (tensor<*xi32>) -> ()
  // prints: -104206685

  %a2x2x2x3 = tensor.expand_shape %first24 [[0, 1, 2, 3]] output_shape [2, 2, 2, 3] : tensor<24xi32> into tensor<2x2x2x3xi32>
  %r7 = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2x2x3 : tensor<2x6x4x3xi32>, tensor<2x2x2x3xi32>) outs(%a2x3x2x2 : tensor<2x3x2x2xi32>) -> tensor<2x3x2x2xi32>
  %u7 = tensor.cast %r7 : tensor<2x3x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u7) : (tensor<*xi32>) -> ()
  // prints: 1452987803

  %r8 = linalg.conv_2d_nhwc_fhwc_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2x2x3, %two, %three : tensor<2x6x4x3xi32>, tensor<2x2x2x3xi32>, i32, i32) outs(%a2x3x2x2 : tensor<2x3x2x2xi32>) -> tensor<2x3x2x2xi32>
  %u8 = tensor.cast %r8 : tensor<2x3x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u8) : (tensor<*xi32>) -> ()
  // prints: -826292069

  %a2x3x6x4 = tensor.expand_shape %first144 [[0, 1, 2, 3]] output_shape [2, 3, 6, 4] : tensor<144xi32> into tensor<2x3x6x4xi32>
  %r9 = linalg.conv_2d_nchw_fchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x3x6x4, %a2x3x2x2 : tensor<2x3x6x4xi32>, tensor<2x3x2x2xi32>) outs(%a2x2x3x2 : tensor<2x2x3x2xi32>) -> tensor<2x2x3x2xi32>
  %u9 = tensor.cast %r9 : tensor<2x2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u9) : (tensor<*xi32>) -> ()
  // prints: 303399843

  %r10 = linalg.conv_2d_nchw_fchw_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x3x6x4, %a2x3x2x2, %two, %three : tensor<2x3x6x4xi32>, tensor<2x3x2x2xi32>, i32, i32) outs(%a2x2x3x2 : tensor<2x2x3x2xi32>) -> tensor<2x2x3x2xi32>
  %u10 = tensor.cast %r10 : tensor<2x2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u10) : (tensor<*xi32>) -> ()
  // prints: -1492742861

  %first288 = tensor.extract_slice %numbers[0] [288] [1] : tensor<4096xi32> to tensor<288xi32>
  %a2x2x3x6x4 = tensor.expand_shape %first288 [[0, 1, 2, 3, 4]] output_shape [2, 2, 3, 6, 4] : tensor<288xi32> into tensor<2x2x3x6x4xi32>
  %first48 = tensor.extract_slice %numbers[0] [48] [1] : tensor<4096xi32> to tensor<48xi32>
  %a2x2x3x2x2 = tensor.expand_shape %first48 [[0, 1, 2, 3, 4]] output_shape [2, 2, 3, 2, 2] : tensor<48xi32> into tensor<2x2x3x2x2xi32>
  %a2x2x2x3x2 = tensor.expand_shape %first48 [[0, 1, 2, 3, 4]] output_shape [2, 2, 2, 3, 2] : tensor<48xi32> into tensor<2x2x2x3x2xi32>
  %r11 = linalg.conv_2d_ngchw_fgchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x2x3x6x4, %a2x2x3x2x2 : tensor<2x2x3x6x4xi32>, tensor<2x2x3x2x2xi32>) outs(%a2x2x2x3x2 : tensor<2x2x2x3x2xi32>) -> tensor<2x2x2x3x2xi32>
  %u11 = tensor.cast %r11 : tensor<2x2x2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u11) : (tensor<*xi32>) -> ()
  // prints: 450224807

  %r12 = linalg.conv_2d_ngchw_gfchw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x2x3x6x4, %a2x2x3x2x2 : tensor<2x2x3x6x4xi32>, tensor<2x2x3x2x2xi32>) outs(%a2x2x2x3x2 : tensor<2x2x2x3x2xi32>) -> tensor<2x2x2x3x2xi32>
  %u12 = tensor.cast %r12 : tensor<2x2x2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u12) : (tensor<*xi32>) -> ()
  // prints: 1416692903

  %r13 = linalg.conv_2d_ngchw_gfchw_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x2x3x6x4, %a2x2x3x2x2, %two, %three : tensor<2x2x3x6x4xi32>, tensor<2x2x3x2x2xi32>, i32, i32) outs(%a2x2x2x3x2 : tensor<2x2x2x3x2xi32>) -> tensor<2x2x2x3x2xi32>
  %u13 = tensor.cast %r13 : tensor<2x2x2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u13) : (tensor<*xi32>) -> ()
  // prints: 1204120775

  %a2x6x4x2x3 = tensor.expand_shape %first288 [[0, 1, 2, 3, 4]] output_shape [2, 6, 4, 2, 3] : tensor<288xi32> into tensor<2x6x4x2x3xi32>
  %a2x2x2x2x3 = tensor.expand_shape %first48 [[0, 1, 2, 3, 4]] output_shape [2, 2, 2, 2, 3] : tensor<48xi32> into tensor<2x2x2x2x3xi32>
  %a2x3x2x2x2 = tensor.expand_shape %first48 [[0, 1, 2, 3, 4]] output_shape [2, 3, 2, 2, 2] : tensor<48xi32> into tensor<2x3x2x2x2xi32>
  %r14 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x2x3, %a2x2x2x2x3 : tensor<2x6x4x2x3xi32>, tensor<2x2x2x2x3xi32>) outs(%a2x3x2x2x2 : tensor<2x3x2x2x2xi32>) -> tensor<2x3x2x2x2xi32>
  %u14 = tensor.cast %r14 : tensor<2x3x2x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u14) : (tensor<*xi32>) -> ()
  // prints: -903945065

  %r15 = linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x2x3, %a2x2x2x2x3, %two, %three : tensor<2x6x4x2x3xi32>, tensor<2x2x2x2x3xi32>, i32, i32) outs(%a2x3x2x2x2 : tensor<2x3x2x2x2xi32>) -> tensor<2x3x2x2x2xi32>
  %u15 = tensor.cast %r15 : tensor<2x3x2x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u15) : (tensor<*xi32>) -> ()
  // prints: -1586357609

  %first360 = tensor.extract_slice %numbers[0] [360] [1] : tensor<4096xi32> to tensor<360xi32>
  %a2x4x5x3x3 = tensor.expand_shape %first360 [[0, 1, 2, 3, 4]] output_shape [2, 4, 5, 3, 3] : tensor<360xi32> into tensor<2x4x5x3x3xi32>
  %r16 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<[2, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%a2x4x5x3x3, %a2x2x2x3x2 : tensor<2x4x5x3x3xi32>, tensor<2x2x2x3x2xi32>) outs(%a2x2x3x2x2 : tensor<2x2x3x2x2xi32>) -> tensor<2x2x3x2x2xi32>
  %u16 = tensor.cast %r16 : tensor<2x2x3x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u16) : (tensor<*xi32>) -> ()
  // prints: -1775664585

  %r17 = linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<[2, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%a2x4x5x3x3, %a2x2x2x3x2, %two, %three : tensor<2x4x5x3x3xi32>, tensor<2x2x2x3x2xi32>, i32, i32) outs(%a2x2x3x2x2 : tensor<2x2x3x2x2xi32>) -> tensor<2x2x3x2x2xi32>
  %u17 = tensor.cast %r17 : tensor<2x2x3x2x2xi32> to tensor<*xi32>
  func.call @print_hash(%u17) : (tensor<*xi32>) -> ()
  // prints: -643133513

  %a2x3x4x5x3 = tensor.expand_shape %first360 [[0, 1, 2, 3, 4]] output_shape [2, 3, 4, 5, 3] : tensor<360xi32> into tensor<2x3x4x5x3xi32>
  %r18 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<[2, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%a2x3x4x5x3, %a2x3x2x2x2 : tensor<2x3x4x5x3xi32>, tensor<2x3x2x2x2xi32>) outs(%a2x2x2x3x2 : tensor<2x2x2x3x2xi32>) -> tensor<2x2x2x3x2xi32>
  %u18 = tensor.cast %r18 : tensor<2x2x2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u18) : (tensor<*xi32>) -> ()
  // prints: -972734345

  %a2x3 = tensor.expand_shape %first6 [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %a2x2x3 = tensor.expand_shape %first12 [[0, 1, 2]] output_shape [2, 2, 3] : tensor<12xi32> into tensor<2x2x3xi32>
  %r19 = linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x4x3, %a2x3 : tensor<2x4x3xi32>, tensor<2x3xi32>) outs(%a2x2x3 : tensor<2x2x3xi32>) -> tensor<2x2x3xi32>
  %u19 = tensor.cast %r19 : tensor<2x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u19) : (tensor<*xi32>) -> ()
  // prints: 41219273

  %r20 = linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x3x4, %a3x2 : tensor<2x3x4xi32>, tensor<3x2xi32>) outs(%a2x3x2 : tensor<2x3x2xi32>) -> tensor<2x3x2xi32>
  %u20 = tensor.cast %r20 : tensor<2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u20) : (tensor<*xi32>) -> ()
  // prints: -2068820439

  %first18 = tensor.extract_slice %numbers[0] [18] [1] : tensor<4096xi32> to tensor<18xi32>
  %a2x3x3 = tensor.expand_shape %first18 [[0, 1, 2]] output_shape [2, 3, 3] : tensor<18xi32> into tensor<2x3x3xi32>
  %a2x2x3x3 = tensor.expand_shape %first36 [[0, 1, 2, 3]] output_shape [2, 2, 3, 3] : tensor<36xi32> into tensor<2x2x3x3xi32>
  %r21 = linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[1]> : tensor<1xi64>}
      ins(%a2x4x3, %a2x3x3 : tensor<2x4x3xi32>, tensor<2x3x3xi32>) outs(%a2x2x3x3 : tensor<2x2x3x3xi32>) -> tensor<2x2x3x3xi32>
  %u21 = tensor.cast %r21 : tensor<2x2x3x3xi32> to tensor<*xi32>
  func.call @print_hash(%u21) : (tensor<*xi32>) -> ()
  // prints: 371399205

  %a2x3x2x3 = tensor.expand_shape %first36 [[0, 1, 2, 3]] output_shape [2, 3, 2, 3] : tensor<36xi32> into tensor<2x3x2x3xi32>
  %r22 = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2x3 : tensor<2x6x4x3xi32>, tensor<2x2x3xi32>) outs(%a2x3x2x3 : tensor<2x3x2x3xi32>) -> tensor<2x3x2x3xi32>
  %u22 = tensor.cast %r22 : tensor<2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u22) : (tensor<*xi32>) -> ()
  // prints: 1973672149

  %r23 = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2x3, %two, %three : tensor<2x6x4x3xi32>, tensor<2x2x3xi32>, i32, i32) outs(%a2x3x2x3 : tensor<2x3x2x3xi32>) -> tensor<2x3x2x3xi32>
  %u23 = tensor.cast %r23 : tensor<2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u23) : (tensor<*xi32>) -> ()
  // prints: 1094662045

  %a3x2x2 = tensor.expand_shape %first12 [[0, 1, 2]] output_shape [3, 2, 2] : tensor<12xi32> into tensor<3x2x2xi32>
  %a2x3x3x2 = tensor.expand_shape %first36 [[0, 1, 2, 3]] output_shape [2, 3, 3, 2] : tensor<36xi32> into tensor<2x3x3x2xi32>
  %r24 = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x3x6x4, %a3x2x2 : tensor<2x3x6x4xi32>, tensor<3x2x2xi32>) outs(%a2x3x3x2 : tensor<2x3x3x2xi32>) -> tensor<2x3x3x2xi32>
  %u24 = tensor.cast %r24 : tensor<2x3x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u24) : (tensor<*xi32>) -> ()
  // prints: -1120598507

  %first108 = tensor.extract_slice %numbers[0] [108] [1] : tensor<4096xi32> to tensor<108xi32>
  %a2x3x2x3x3 = tensor.expand_shape %first108 [[0, 1, 2, 3, 4]] output_shape [2, 3, 2, 3, 3] : tensor<108xi32> into tensor<2x3x2x3x3xi32>
  %r25 = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2x3x3 : tensor<2x6x4x3xi32>, tensor<2x2x3x3xi32>) outs(%a2x3x2x3x3 : tensor<2x3x2x3x3xi32>) -> tensor<2x3x2x3x3xi32>
  %u25 = tensor.cast %r25 : tensor<2x3x2x3x3xi32> to tensor<*xi32>
  func.call @print_hash(%u25) : (tensor<*xi32>) -> ()
  // prints: -516572439

  %r26 = linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[2, 1]> : tensor<2xi64>, dilations = dense<[1, 2]> : tensor<2xi64>}
      ins(%a2x6x4x3, %a2x2x3x3, %two, %three : tensor<2x6x4x3xi32>, tensor<2x2x3x3xi32>, i32, i32) outs(%a2x3x2x3x3 : tensor<2x3x2x3x3xi32>) -> tensor<2x3x2x3x3xi32>
  %u26 = tensor.cast %r26 : tensor<2x3x2x3x3xi32> to tensor<*xi32>
  func.call @print_hash(%u26) : (tensor<*xi32>) -> ()
  // prints: 592493745

  %first72 = tensor.extract_slice %numbers[0] [72] [1] : tensor<4096xi32> to tensor<72xi32>
  %a2x2x3x2x3 = tensor.expand_shape %first72 [[0, 1, 2, 3, 4]] output_shape [2, 2, 3, 2, 3] : tensor<72xi32> into tensor<2x2x3x2x3xi32>
  %r27 = linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[2, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%a2x4x5x3x3, %a2x2x2x3 : tensor<2x4x5x3x3xi32>, tensor<2x2x2x3xi32>) outs(%a2x2x3x2x3 : tensor<2x2x3x2x3xi32>) -> tensor<2x2x3x2x3xi32>
  %u27 = tensor.cast %r27 : tensor<2x2x3x2x3xi32> to tensor<*xi32>
  func.call @print_hash(%u27) : (tensor<*xi32>) -> ()
  // prints: -36378173

  %a3x2x2x2 = tensor.expand_shape %first24 [[0, 1, 2, 3]] output_shape [3, 2, 2, 2] : tensor<24xi32> into tensor<3x2x2x2xi32>
  %a2x3x2x3x2 = tensor.expand_shape %first72 [[0, 1, 2, 3, 4]] output_shape [2, 3, 2, 3, 2] : tensor<72xi32> into tensor<2x3x2x3x2xi32>
  %r28 = linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<[2, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%a2x3x4x5x3, %a3x2x2x2 : tensor<2x3x4x5x3xi32>, tensor<3x2x2x2xi32>) outs(%a2x3x2x3x2 : tensor<2x3x2x3x2xi32>) -> tensor<2x3x2x3x2xi32>
  %u28 = tensor.cast %r28 : tensor<2x3x2x3x2xi32> to tensor<*xi32>
  func.call @print_hash(%u28) : (tensor<*xi32>) -> ()
  // prints: -1719394621

  %a2x2x2x3x3 = tensor.expand_shape %first72 [[0, 1, 2, 3, 4]] output_shape [2, 2, 2, 3, 3] : tensor<72xi32> into tensor<2x2x2x3x3xi32>
  %first216 = tensor.extract_slice %numbers[0] [216] [1] : tensor<4096xi32> to tensor<216xi32>
  %a2x2x3x2x3x3 = tensor.expand_shape %first216 [[0, 1, 2, 3, 4, 5]] output_shape [2, 2, 3, 2, 3, 3] : tensor<216xi32> into tensor<2x2x3x2x3x3xi32>
  %r29 = linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<[2, 1, 1]> : tensor<3xi64>, dilations = dense<[1, 2, 1]> : tensor<3xi64>}
      ins(%a2x4x5x3x3, %a2x2x2x3x3 : tensor<2x4x5x3x3xi32>, tensor<2x2x2x3x3xi32>) outs(%a2x2x3x2x3x3 : tensor<2x2x3x2x3x3xi32>) -> tensor<2x2x3x2x3x3xi32>
  %u29 = tensor.cast %r29 : tensor<2x2x3x2x3x3xi32> to tensor<*xi32>
  func.call @print_hash(%u29) : (tensor<*xi32>) -> ()
  // prints: 2145208363

  return
}
