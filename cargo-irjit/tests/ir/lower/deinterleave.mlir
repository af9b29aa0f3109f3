// The lanes of a window are put right once, after its sum.
// lower: --cpu x86-64-v3 --target x86_64-unknown-linux-gnu --emit mlir --only deinterleave
// expect: [0, 2, 8, 10, 4, 6, 12, 14]
// expect: [1, 3, 9, 11, 5, 7, 13, 15]
// expect: arith.addf
// expect: [0, 1, 4, 5, 2, 3, 6, 7]
// expect: return
func.func @f(%all: vector<16xf32>) -> vector<8xf32> {
  %even = vector.shuffle %all, %all [0, 2, 4, 6, 8, 10, 12, 14] : vector<16xf32>, vector<16xf32>
  %odd = vector.shuffle %all, %all [1, 3, 5, 7, 9, 11, 13, 15] : vector<16xf32>, vector<16xf32>
  %sum = arith.addf %even, %odd : vector<8xf32>
  return %sum : vector<8xf32>
}

// -----

// Two phases of i8 at a stride of 4, alone and combined.
// run: --input 1
// prints: ( 3, 7, 11, 15, 19, 23, 27, 31, 35, 39, 43, 47, 51, 55, 59, 63, 67, 71, 75, 79, 83, 87, 91, 95, 99, 103, 107, 111, 115, 119, 123, 127 )
// prints: ( 3, 7, 11, 15, 19, 23, 27, 31, 35, 39, 43, 47, 51, 55, 59, 63, 67, 71, 75, 79, 83, 87, 91, 95, 99, 103, 107, 111, 115, 119, 123, 127 )
func.func @f(%one: i8) {
  %steps = vector.step : vector<128xindex>
  %numbers = arith.index_cast %steps : vector<128xindex> to vector<128xi8>
  %ones = vector.broadcast %one : i8 to vector<128xi8>
  %all = arith.muli %numbers, %ones : vector<128xi8>
  %more = arith.addi %all, %ones : vector<128xi8>
  %last = vector.shuffle %all, %all [3, 7, 11, 15, 19, 23, 27, 31, 35, 39, 43, 47, 51, 55, 59, 63, 67, 71, 75, 79, 83, 87, 91, 95, 99, 103, 107, 111, 115, 119, 123, 127] : vector<128xi8>, vector<128xi8>
  vector.print %last : vector<32xi8>
  func.call @combine(%all, %more) : (vector<128xi8>, vector<128xi8>) -> ()
  return
}

func.func private @combine(%all: vector<128xi8>, %more: vector<128xi8>) attributes {no_inline} {
  %last = vector.shuffle %all, %all [3, 7, 11, 15, 19, 23, 27, 31, 35, 39, 43, 47, 51, 55, 59, 63, 67, 71, 75, 79, 83, 87, 91, 95, 99, 103, 107, 111, 115, 119, 123, 127] : vector<128xi8>, vector<128xi8>
  %first = vector.shuffle %more, %more [0, 4, 8, 12, 16, 20, 24, 28, 32, 36, 40, 44, 48, 52, 56, 60, 64, 68, 72, 76, 80, 84, 88, 92, 96, 100, 104, 108, 112, 116, 120, 124] : vector<128xi8>, vector<128xi8>
  %both = arith.ori %last, %first : vector<32xi8>
  vector.print %both : vector<32xi8>
  return
}

// -----

// Two phases of i16 at a stride of 2, alone and combined.
// run: --input 1
// prints: ( 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31 )
// prints: ( 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31 )
func.func @f(%one: i16) {
  %steps = vector.step : vector<32xindex>
  %numbers = arith.index_cast %steps : vector<32xindex> to vector<32xi16>
  %ones = vector.broadcast %one : i16 to vector<32xi16>
  %all = arith.muli %numbers, %ones : vector<32xi16>
  %more = arith.addi %all, %ones : vector<32xi16>
  %last = vector.shuffle %all, %all [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31] : vector<32xi16>, vector<32xi16>
  vector.print %last : vector<16xi16>
  func.call @combine(%all, %more) : (vector<32xi16>, vector<32xi16>) -> ()
  return
}

func.func private @combine(%all: vector<32xi16>, %more: vector<32xi16>) attributes {no_inline} {
  %last = vector.shuffle %all, %all [1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31] : vector<32xi16>, vector<32xi16>
  %first = vector.shuffle %more, %more [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30] : vector<32xi16>, vector<32xi16>
  %both = arith.ori %last, %first : vector<16xi16>
  vector.print %both : vector<16xi16>
  return
}

// -----

// Two phases of i32 at a stride of 4, alone and combined.
// run: --input 1
// prints: ( 3, 7, 11, 15, 19, 23, 27, 31 )
// prints: ( 3, 7, 11, 15, 19, 23, 27, 31 )
func.func @f(%one: i32) {
  %steps = vector.step : vector<32xindex>
  %numbers = arith.index_cast %steps : vector<32xindex> to vector<32xi32>
  %ones = vector.broadcast %one : i32 to vector<32xi32>
  %all = arith.muli %numbers, %ones : vector<32xi32>
  %more = arith.addi %all, %ones : vector<32xi32>
  %last = vector.shuffle %all, %all [3, 7, 11, 15, 19, 23, 27, 31] : vector<32xi32>, vector<32xi32>
  vector.print %last : vector<8xi32>
  func.call @combine(%all, %more) : (vector<32xi32>, vector<32xi32>) -> ()
  return
}

func.func private @combine(%all: vector<32xi32>, %more: vector<32xi32>) attributes {no_inline} {
  %last = vector.shuffle %all, %all [3, 7, 11, 15, 19, 23, 27, 31] : vector<32xi32>, vector<32xi32>
  %first = vector.shuffle %more, %more [0, 4, 8, 12, 16, 20, 24, 28] : vector<32xi32>, vector<32xi32>
  %both = arith.ori %last, %first : vector<8xi32>
  vector.print %both : vector<8xi32>
  return
}

// -----

// Two phases of i64 at a stride of 2, alone and combined.
// run: --input 1
// prints: ( 1, 3, 5, 7 )
// prints: ( 1, 3, 5, 7 )
func.func @f(%one: i64) {
  %steps = vector.step : vector<8xindex>
  %numbers = arith.index_cast %steps : vector<8xindex> to vector<8xi64>
  %ones = vector.broadcast %one : i64 to vector<8xi64>
  %all = arith.muli %numbers, %ones : vector<8xi64>
  %more = arith.addi %all, %ones : vector<8xi64>
  %last = vector.shuffle %all, %all [1, 3, 5, 7] : vector<8xi64>, vector<8xi64>
  vector.print %last : vector<4xi64>
  func.call @combine(%all, %more) : (vector<8xi64>, vector<8xi64>) -> ()
  return
}

func.func private @combine(%all: vector<8xi64>, %more: vector<8xi64>) attributes {no_inline} {
  %last = vector.shuffle %all, %all [1, 3, 5, 7] : vector<8xi64>, vector<8xi64>
  %first = vector.shuffle %more, %more [0, 2, 4, 6] : vector<8xi64>, vector<8xi64>
  %both = arith.ori %last, %first : vector<4xi64>
  vector.print %both : vector<4xi64>
  return
}
