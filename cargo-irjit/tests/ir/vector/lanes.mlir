// Making vectors.
// run:
// prints: ( 0, 1, 2 )
// prints: ( ( ( 1.5, 1.5, 1.5 ), ( -2, -2, -2 ) ), ( ( 1.5, 1.5, 1.5 ), ( -2, -2, -2 ) ) )
// prints: -2
// prints: ( 1.5 )
// prints: ( ( 1, 1, 0 ), ( 0, 0, 0 ) )
// prints: ( ( 1, 1, 0 ) )
// prints: ( 0, 0 ), end
func.func @main() {
  %two = arith.constant 2 : index
  %minus = arith.constant -3 : index
  %a = arith.constant 1.5 : f32
  %b = arith.constant -2.0 : f32
  %step = vector.step : vector<3xindex>
  vector.print %step : vector<3xindex>
  %pair = vector.from_elements %a, %b : vector<2x1xf32>
  %wide = vector.broadcast %pair : vector<2x1xf32> to vector<2x2x3xf32>
  vector.print %wide : vector<2x2x3xf32>
  %parts:2 = vector.to_elements %pair : vector<2x1xf32>
  vector.print %parts#1 : f32
  %lone = vector.broadcast %a : f32 to vector<f32>
  vector.print %lone : vector<f32>
  %corner = vector.constant_mask [1, 2] : vector<2x3xi1>
  vector.print %corner : vector<2x3xi1>
  %over = vector.create_mask %two, %two : vector<1x3xi1>
  vector.print %over : vector<1x3xi1>
  %under = vector.create_mask %minus : vector<2xi1>
  vector.print %under : vector<2xi1> punctuation <comma>
  vector.print str "end\n"
  return
}

// -----

// Moving lanes.
// run:
// prints: ( ( 1, 5, 9 ), ( 2, 6, 10 ), ( 3, 7, 11 ), ( 4, 8, 12 ) )
// prints: ( ( 1, 2, 3, 4 ), ( 5, 6, 7, 8 ), ( 5, 6, 7, 8 ) )
// prints: ( ( 1, 7, 8, 4 ), ( 5, 11, 12, 8 ), ( 9, 10, 11, 12 ) )
// prints: ( ( 9, 10, 11, 12 ), ( 7, 8, 11, 12 ) )
// prints: ( ( 2, 1, 4, 3 ), ( 6, 5, 8, 7 ), ( 10, 9, 12, 11 ) )
func.func @main() {
  %one = arith.constant 1 : index
  %m = arith.constant dense<[[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]]> : vector<3x4xi32>
  %turned = vector.transpose %m, [1, 0] : vector<3x4xi32> to vector<4x3xi32>
  vector.print %turned : vector<4x3xi32>
  %row = vector.extract %m[%one] : vector<4xi32> from vector<3x4xi32>
  %copied = vector.insert %row, %m[2] : vector<4xi32> into vector<3x4xi32>
  vector.print %copied : vector<3x4xi32>
  %box = vector.extract_strided_slice %m {offsets = [1, 2], sizes = [2, 2], strides = [1, 1]}
      : vector<3x4xi32> to vector<2x2xi32>
  %pasted = vector.insert_strided_slice %box, %m {offsets = [0, 1], strides = [1, 1]}
      : vector<2x2xi32> into vector<3x4xi32>
  vector.print %pasted : vector<3x4xi32>
  %flat = vector.shape_cast %box : vector<2x2xi32> to vector<1x4xi32>
  %picked = vector.shuffle %flat, %m [3, 0] : vector<1x4xi32>, vector<3x4xi32>
  vector.print %picked : vector<2x4xi32>
  %even, %odd = vector.deinterleave %m : vector<3x4xi32> -> vector<3x2xi32>
  %swapped = vector.interleave %odd, %even : vector<3x2xi32> -> vector<3x4xi32>
  vector.print %swapped : vector<3x4xi32>
  return
}

// -----

// Lanes of odd widths are packed from the lowest bit on.
// run:
// prints: ( 1, 2, 3, 4, 5, -1 )
// prints: ( 1, -4, -4, 1, -4, 2, -3, -1 )
// prints: ( -703711 )
func.func @main() {
  %bytes = arith.constant dense<[0x21, 0x43, 0xF5]> : vector<3xi8>
  %nibbles = vector.bitcast %bytes : vector<3xi8> to vector<6xi4>
  vector.print %nibbles : vector<6xi4>
  %threes = vector.bitcast %nibbles : vector<6xi4> to vector<8xi3>
  vector.print %threes : vector<8xi3>
  %whole = vector.bitcast %threes : vector<8xi3> to vector<1xi24>
  vector.print %whole : vector<1xi24>
  return
}

// -----

// run: --input 1 --input 2
// prints: ( ( 1, 2, 6 ), ( 4, 5, 6 ) )
func.func @last_lane(%i: index, %j: index) {
  %m = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : vector<2x3xi32>
  %x = vector.extract %m[%i, %j] : i32 from vector<2x3xi32>
  %n = vector.insert %x, %m[0, %j] : i32 into vector<2x3xi32>
  vector.print %n : vector<2x3xi32>
  return
}

// -----

// run: --input 0 --input 3
func.func @past_a_row(%i: index, %j: index) -> i32 {
  %m = arith.constant dense<7> : vector<2x3xi32>
  %x = vector.extract %m[%i, %j] : i32 from vector<2x3xi32> // fails: index 3 is out of bounds for dimension 1 of size 3
  return %x : i32
}

// -----

// run: --input 2
func.func @past_the_rows(%i: index) {
  %m = arith.constant dense<7> : vector<2x3xi32>
  %row = arith.constant dense<1> : vector<3xi32>
  %n = vector.insert %row, %m[%i] : vector<3xi32> into vector<2x3xi32> // fails: index 2 is out of bounds for dimension 0 of size 2
  vector.print %n : vector<2x3xi32>
  return
}

// -----

// A mask of one lane can cross a call with AVX-512.
// lower: --emit asm --target x86_64-unknown-linux-gnu --cpu x86-64-v4
// expect: mlir.p:
func.func @k(%arg0: memref<4xi8>, %arg1: memref<4xi1>, %arg2: index) {
  %c0 = arith.constant 0 : index
  %0 = vector.load %arg0[%c0] : memref<4xi8>, vector<1xi8>
  %1 = vector.load %arg1[%c0] : memref<4xi1>, vector<1xi1>
  vector.print %1 : vector<1xi1>
  %2 = vector.maskedload %arg0[%arg2], %1, %0 : memref<4xi8>, vector<1xi1>, vector<1xi8> into vector<1xi8>
  vector.print %2 : vector<1xi8>
  call @p(%1) : (vector<1xi1>) -> ()
  return
}
func.func private @p(%arg0: vector<1xi1>) attributes {no_inline} {
  vector.print %arg0 : vector<1xi1>
  return
}
