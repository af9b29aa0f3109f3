// Channels stay last from one convolution to the next, through the padding between them.
// run: --input=1x16x2x2xi32=1 --input=16x16x2x2xi32=1 --input=1x16x2x2xi32=0 --expect=1x16x2x2xi32=2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256,2304,768,768,256
// explain:
// expect: its channels are put last
// lower: -e f --emit mlir --after graph
// expect-not: call @layer
// expect: tensor<3x3x16xi32>
!image = tensor<1x16x2x2xi32>
!padded = tensor<1x16x3x3xi32>
func.func private @layer(%x: !image, %w: tensor<16x16x2x2xi32>, %start: !image) -> !image {
  %zero = arith.constant 0 : i32
  %padded = tensor.pad %x low[0, 0, 0, 0] high[0, 0, 1, 1] {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    tensor.yield %zero : i32
  } : !image to !padded
  %r = linalg.conv_2d_nchw_fchw ins(%padded, %w : !padded, tensor<16x16x2x2xi32>) outs(%start : !image) -> !image
  return %r : !image
}
func.func @f(%x: !image, %w: tensor<16x16x2x2xi32> {irjit.weight}, %start: !image) -> !image {
  %first = call @layer(%x, %w, %start) : (!image, tensor<16x16x2x2xi32>, !image) -> !image
  %second = call @layer(%first, %w, %start) : (!image, tensor<16x16x2x2xi32>, !image) -> !image
  return %second : !image
}

// -----

// Dimensions of size 1 go, so the reshape between two ops cancels and they fuse.
// run: --input=1x3xi32=1,2,3 --expect=3x1xi32=2,8,18
// explain:
// expect: fused into the op that reads its result
func.func @f(%x: tensor<1x3xi32>) -> tensor<3x1xi32> {
  %squares = arith.muli %x, %x : tensor<1x3xi32>
  %flat = tensor.collapse_shape %squares [[0, 1]] : tensor<1x3xi32> into tensor<3xi32>
  %column = tensor.expand_shape %flat [[0, 1]] output_shape [3, 1] : tensor<3xi32> into tensor<3x1xi32>
  %r = arith.addi %column, %column : tensor<3x1xi32>
  return %r : tensor<3x1xi32>
}

// -----

// An op writes straight into the tensor that pads its result.
// run: --input=2xi32=3,4 --expect=5xi32=7,9,16,7,7
// explain:
// expect: not copied: its source is made in place
func.func @f(%x: tensor<?xi32>) -> tensor<?xi32> {
  %seven = arith.constant 7 : i32
  %squares = arith.muli %x, %x : tensor<?xi32>
  %r = tensor.pad %squares low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %seven : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// An op whose result nobody uses stays if it can fail.
// run: --input=2xi32=3,0
func.func @f(%x: tensor<2xi32>) -> tensor<2xi32> {
  %unused = arith.divsi %x, %x : tensor<2xi32> // fails: by zero
  return %x : tensor<2xi32>
}

// -----

// A resizing reads the channels where they lie, and its errors speak of the dimensions as written.
// run: --input=1x2x1x3xi32=1 --input=16x2x1x2xi32=1 --input=1x16x1x2xi32=0
// lower: -e f --emit mlir --after graph
// expect: -> tensor<5x16xi32>
func.func @f(%x: tensor<1x2x1x3xi32>, %w: tensor<16x2x1x2xi32>, %start: tensor<1x16x1x2xi32>) -> tensor<1x16x1x5xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %image = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x2x1x3xi32>, tensor<16x2x1x2xi32>) outs(%start : tensor<1x16x1x2xi32>) -> tensor<1x16x1x2xi32>
  %r = tensor.generate {
  ^bb0(%n: index, %c: index, %i: index, %j: index):
    %half = arith.divui %j, %c2 : index
    %v = tensor.extract %image[%c0, %c, %c0, %half] : tensor<1x16x1x2xi32> // fails: index 2 is out of bounds for dimension 3 of size 2
    tensor.yield %v : i32
  } : tensor<1x16x1x5xi32>
  return %r : tensor<1x16x1x5xi32>
}

// -----

// The channel that a nested op extracts is no loop of its own.
// run: --input=1x2x1x3xi32=1 --input=16x2x1x2xi32=1 --input=1x16x1x2xi32=0 --expect=2x2x2xi32=4
func.func @f(%x: tensor<1x2x1x3xi32>, %w: tensor<16x2x1x2xi32>, %start: tensor<1x16x1x2xi32>) -> tensor<2x2x2xi32> {
  %c0 = arith.constant 0 : index
  %image = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x2x1x3xi32>, tensor<16x2x1x2xi32>) outs(%start : tensor<1x16x1x2xi32>) -> tensor<1x16x1x2xi32>
  %r = tensor.generate {
  ^bb0(%i: index, %j: index, %channel: index):
    %row = tensor.generate {
    ^bb0(%column: index):
      %v = tensor.extract %image[%c0, %channel, %c0, %column] : tensor<1x16x1x2xi32>
      tensor.yield %v : i32
    } : tensor<2xi32>
    %picked = tensor.extract %row[%i] : tensor<2xi32>
    tensor.yield %picked : i32
  } : tensor<2x2x2xi32>
  return %r : tensor<2x2x2xi32>
}

// -----

// No op writes straight into a memref of unknown rank.
// run: --input=i32=3 --input=i32=0 --expect=i32=6
func.func @f(%x: memref<i32>, %out: memref<i32>) {
  %any = memref.cast %out : memref<i32> to memref<*xi32>
  %sum = memref.alloc() : memref<i32>
  linalg.add ins(%x, %x : memref<i32>, memref<i32>) outs(%sum : memref<i32>)
  memref.copy %sum, %any : memref<i32> to memref<*xi32>
  return
}

// -----

// A dynamic size hides that two static ones disagree. Fusion must not bring them into one op.
// run: --input=3xi32=1 --input=3
func.func @f(%x: tensor<3xi32>, %n: index) -> tensor<4xi32> {
  %some = tensor.empty(%n) : tensor<?xi32>
  %copy = linalg.copy ins(%x : tensor<3xi32>) outs(%some : tensor<?xi32>) -> tensor<?xi32>
  %four = tensor.empty() : tensor<4xi32>
  %r = linalg.copy ins(%copy : tensor<?xi32>) outs(%four : tensor<4xi32>) -> tensor<4xi32> // fails: has size 4, but
  return %r : tensor<4xi32>
}

// -----

// Nor may it show a window that is too wide for its image.
// run: --input=3xi32=1 --input=3 --input=2xi32=1 --input=3xi32=0
func.func @f(%x: tensor<3xi32>, %n: index, %w: tensor<2xi32>, %y: tensor<3xi32>) -> tensor<3xi32> {
  %some = tensor.empty(%n) : tensor<?xi32>
  %copy = linalg.copy ins(%x : tensor<3xi32>) outs(%some : tensor<?xi32>) -> tensor<?xi32>
  %r = linalg.conv_1d ins(%copy, %w : tensor<?xi32>, tensor<2xi32>) outs(%y : tensor<3xi32>) -> tensor<3xi32> // fails: reach index 3
  return %r : tensor<3xi32>
}

// -----

// Filters that are packed in each call and dwarf their image have it read with channels first.
// run: --input=1x16x4x4xi32=1 --input=32x16x2x2xi32=1 --input=1x32x3x3xi32=0 --input=128x32x2x2xi32=1 --input=1x128x2x2xi32=0 --expect=1x128x2x2xi32=8192
// lower: -e f --emit mlir --after graph
// expect: outs(
// expect: tensor<3x3x32xi32>)
// expect: tensor<32x3x3xi32>, tensor<128x32x2x2xi32>)
func.func @f(%x: tensor<1x16x4x4xi32>, %v: tensor<32x16x2x2xi32>, %first: tensor<1x32x3x3xi32>,
             %w: tensor<128x32x2x2xi32>, %second: tensor<1x128x2x2xi32>) -> tensor<1x128x2x2xi32> {
  %y = linalg.conv_2d_nchw_fchw ins(%x, %v : tensor<1x16x4x4xi32>, tensor<32x16x2x2xi32>)
                                outs(%first : tensor<1x32x3x3xi32>) -> tensor<1x32x3x3xi32>
  %z = linalg.conv_2d_nchw_fchw ins(%y, %w : tensor<1x32x3x3xi32>, tensor<128x32x2x2xi32>)
                                outs(%second : tensor<1x128x2x2xi32>) -> tensor<1x128x2x2xi32>
  return %z : tensor<1x128x2x2xi32>
}

// -----

// A depthwise convolution whose result is read with channels last gets its image so too.
// run: --input=1x2x3x3xi32=1,2,3,4,5,6,7,8,9,9,8,7,6,5,4,3,2,1 --input=2x2x2xi32=1,0,0,2,0,1,3,0 --expect=1x2x2x2xi32=11,26,14,22,20,14,23,10
// lower: -e f --emit mlir --after graph
// expect: (d0 + d3, d1 + d4, d2)
func.func @f(%x: tensor<1x2x3x3xi32>, %w: tensor<2x2x2xi32>) -> tensor<1x2x2x2xi32> {
  %zero = arith.constant 0 : i32
  %room = tensor.empty() : tensor<1x2x2x2xi32>
  %start = linalg.fill ins(%zero : i32) outs(%room : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  %y = linalg.depthwise_conv_2d_nchw_chw {dilations = dense<1> : vector<2xi64>, strides = dense<1> : vector<2xi64>}
      ins(%x, %w : tensor<1x2x3x3xi32>, tensor<2x2x2xi32>) outs(%start : tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi32>
  %r = linalg.transpose ins(%y : tensor<1x2x2x2xi32>) outs(%room : tensor<1x2x2x2xi32>) permutation = [0, 2, 3, 1]
  return %r : tensor<1x2x2x2xi32>
}
