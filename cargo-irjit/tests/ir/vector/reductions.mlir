// run:
// prints: -8
// prints: ( 12, 23 )
// prints: 5
// prints: ( ( 10, 11, 9 ), ( 20, 24, 29 ) )
// prints: ( 9, 29 )
// prints: ( ( 1, -2, 3 ), ( 4, -10, -18 ) )
// prints: ( ( 71, -82, 93 ), ( 144, -155, 174 ) )
// prints: ( 3.75, 2 )
func.func @main() {
  %m = arith.constant dense<[[1, -2, 3], [4, 5, -6]]> : vector<2x3xi32>
  %tens = arith.constant dense<[10, 20]> : vector<2xi32>
  %row = arith.constant dense<[7, -8, 9]> : vector<3xi32>
  %zero = arith.constant 0 : i32
  %least = vector.reduction <minsi>, %row : vector<3xi32> into i32
  vector.print %least : i32
  %sums = vector.multi_reduction <add>, %m, %tens [1] : vector<2x3xi32> to vector<2xi32>
  vector.print %sums : vector<2xi32>
  %most = vector.multi_reduction #vector.kind<maxsi>, %m, %zero [0, 1] : vector<2x3xi32> to i32
  vector.print %most : i32
  %before:2 = vector.scan <add>, %m, %tens {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %before#0 : vector<2x3xi32>
  vector.print %before#1 : vector<2xi32>
  %through:2 = vector.scan <mul>, %m, %row {inclusive = true, reduction_dim = 0} : vector<2x3xi32>, vector<3xi32>
  vector.print %through#0 : vector<2x3xi32>
  %outer = vector.outerproduct %tens, %row, %m : vector<2xi32>, vector<3xi32>
  vector.print %outer : vector<2x3xi32>
  %x = arith.constant dense<[1.5, -2.0]> : vector<2xf32>
  %fused = vector.fma %x, %x, %x : vector<2xf32>
  vector.print %fused : vector<2xf32>
  return
}

// -----

#transposed = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

// A contraction widens its factors first, and a mask leaves out single products.
// run:
// prints: ( ( 9001, 121, 341 ), ( -199, 2, 2 ) )
// prints: ( ( 10001, 101, 1 ), ( -99, 0, 1 ) )
func.func @main() {
  %a = arith.constant dense<[[100, -100], [1, 2], [3, 4]]> : vector<3x2xi8>
  %b = arith.constant dense<[[100, 10], [-1, 1]]> : vector<2x2xi8>
  %acc = arith.constant dense<1> : vector<2x3xi32>
  %all = vector.contract #transposed %a, %b, %acc : vector<3x2xi8>, vector<2x2xi8> into vector<2x3xi32>
  vector.print %all : vector<2x3xi32>
  %mask = vector.constant_mask [2, 2, 1] : vector<3x2x2xi1>
  %some = vector.mask %mask {
    vector.contract #transposed %a, %b, %acc : vector<3x2xi8>, vector<2x2xi8> into vector<2x3xi32>
  } : vector<3x2x2xi1> -> vector<2x3xi32>
  vector.print %some : vector<2x3xi32>
  return
}

// -----

// Lanes that are masked off have no effect, whatever the kind.
// run:
// prints: -2
// prints: 6
// prints: 6
// prints: ( 3, 2, 9 )
// prints: ( -3, -2, 9 )
func.func @main() {
  %mask = vector.constant_mask [2] : vector<3xi1>
  %floats = arith.constant dense<[-3.0, -2.0, 9.0]> : vector<3xf32>
  %ints = arith.constant dense<[6, 7, 0]> : vector<3xi8>
  %max = vector.mask %mask { vector.reduction <maxnumf>, %floats : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %max : f32
  %min = vector.mask %mask { vector.reduction <minsi>, %ints : vector<3xi8> into i8 } : vector<3xi1> -> i8
  vector.print %min : i8
  %and = vector.mask %mask { vector.reduction <and>, %ints : vector<3xi8> into i8 } : vector<3xi1> -> i8
  vector.print %and : i8
  %scaled = vector.mask %mask { vector.outerproduct %floats, %max, %floats : vector<3xf32>, f32 } : vector<3xi1> -> vector<3xf32>
  vector.print %scaled : vector<3xf32>
  %chosen = vector.mask %mask, %scaled { vector.yield %floats : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  vector.print %chosen : vector<3xf32>
  return
}

// -----

// A mask that is reduced and then changed. LLVM would make a `vpmovmskb` for AVX-512, and lose it.
// run: --input=16xi8=1,0,0,1,1,0,1,0,1,1,1,0,0,1,0,0
// prints: 10072
// lower: --emit asm --target x86_64-unknown-linux-gnu --cpu x86-64-v4
// expect: vpmovb2m
func.func @f(%bytes: memref<16xi8>) -> i32 {
  %c0 = arith.constant 0 : index
  %v = vector.load %bytes[%c0] : memref<16xi8>, vector<16xi8>
  %mask = arith.trunci %v : vector<16xi8> to vector<16xi1>
  %parity = vector.reduction <xor>, %mask : vector<16xi1> into i1
  %changed = vector.insert %parity, %mask[0] : i1 into vector<16xi1>
  %weights = arith.constant dense<[1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768]> : vector<16xi32>
  %none = arith.constant dense<0> : vector<16xi32>
  %chosen = arith.select %changed, %weights, %none : vector<16xi1>, vector<16xi32>
  %sum = vector.reduction <add>, %chosen : vector<16xi32> into i32
  return %sum : i32
}

// -----

// A mask that is reduced and then narrowed, for a store.
// run: --input=4xi32=-1,2,3,4 --input=4xf32=0 --input=0 --input=4xi32=0
// prints: -1 2 3 4
// prints: 0.000000e+00 0.000000e+00 0.000000e+00 0.000000e+00
// prints: 0
// prints: -1 0 0 0
// lower: --emit asm --target x86_64-unknown-linux-gnu --cpu x86-64-v4
// expect-not: vmovmskps
func.func @f(%a: memref<4xi32>, %b: memref<4xf32>, %flag: memref<i1>, %out: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0> : vector<4xi32>
  %ones = arith.constant dense<1.0> : vector<4xf32>
  %v = vector.load %a[%c0] : memref<4xi32>, vector<4xi32>
  %negative = arith.cmpi slt, %v, %zeros : vector<4xi32>
  %all = vector.reduction <and>, %negative : vector<4xi1> into i1
  memref.store %all, %flag[] : memref<i1>
  %x = vector.load %b[%c0] : memref<4xf32>, vector<4xf32>
  %small = arith.cmpf olt, %x, %ones : vector<4xf32>
  %both = arith.andi %negative, %small : vector<4xi1>
  vector.maskedstore %out[%c0], %both, %v : memref<4xi32>, vector<4xi1>, vector<4xi32>
  return
}

// -----

// A sum by halves takes in all lanes, also where LLVM has an instruction for its terms.
// run: --input=16xi8=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16 --input=16xi8=-1 --expect 3944 --expect=-136
// lower: --emit asm --target x86_64-unknown-linux-gnu --cpu znver4
// expect-not: vpsadbw
// expect-not: vpdpbusd
func.func @f(%a: memref<16xi8>, %b: memref<16xi8>) -> (i32, i32) {
  %c0 = arith.constant 0 : index
  %x = vector.load %a[%c0] : memref<16xi8>, vector<16xi8>
  %y = vector.load %b[%c0] : memref<16xi8>, vector<16xi8>
  %wide = arith.extui %x : vector<16xi8> to vector<16xi32>
  %unsigned = arith.extui %y : vector<16xi8> to vector<16xi32>
  %signed = arith.extsi %y : vector<16xi8> to vector<16xi32>
  %differences = arith.subi %wide, %unsigned : vector<16xi32>
  %distances = math.absi %differences : vector<16xi32>
  %low = vector.shuffle %distances, %distances [0, 1, 2, 3, 4, 5, 6, 7] : vector<16xi32>, vector<16xi32>
  %high = vector.shuffle %distances, %distances [8, 9, 10, 11, 12, 13, 14, 15] : vector<16xi32>, vector<16xi32>
  %pairs = arith.addi %low, %high : vector<8xi32>
  %distance = vector.reduction <add>, %pairs : vector<8xi32> into i32
  %products = arith.muli %wide, %signed : vector<16xi32>
  %rows = vector.shape_cast %products : vector<16xi32> to vector<2x8xi32>
  %first = vector.extract %rows[0] : vector<8xi32> from vector<2x8xi32>
  %second = vector.extract %rows[1] : vector<8xi32> from vector<2x8xi32>
  %columns = arith.addi %first, %second : vector<8xi32>
  %dot = vector.reduction <add>, %columns : vector<8xi32> into i32
  return %distance, %dot : i32, i32
}

// -----

// The same in lanes of 16 bits, and behind the addition of a zero.
// run: --input=16xi8=1 --input=16xi8=0 --expect 16 --expect 16
func.func @f(%a: memref<16xi8>, %b: memref<16xi8>) -> (i16, i32) {
  %c0 = arith.constant 0 : index
  %x = vector.load %a[%c0] : memref<16xi8>, vector<16xi8>
  %y = vector.load %b[%c0] : memref<16xi8>, vector<16xi8>
  %short_x = arith.extui %x : vector<16xi8> to vector<16xi16>
  %short_y = arith.extui %y : vector<16xi8> to vector<16xi16>
  %short_differences = arith.subi %short_x, %short_y : vector<16xi16>
  %short_distances = math.absi %short_differences : vector<16xi16>
  %short_rows = vector.shape_cast %short_distances : vector<16xi16> to vector<2x8xi16>
  %short_zeros = arith.constant dense<0> : vector<8xi16>
  %short_columns = vector.multi_reduction <add>, %short_rows, %short_zeros [0] : vector<2x8xi16> to vector<8xi16>
  %short = vector.reduction <add>, %short_columns : vector<8xi16> into i16
  %wide_x = arith.extui %x : vector<16xi8> to vector<16xi32>
  %wide_y = arith.extui %y : vector<16xi8> to vector<16xi32>
  %differences = arith.subi %wide_x, %wide_y : vector<16xi32>
  %distances = math.absi %differences : vector<16xi32>
  %rows = vector.shape_cast %distances : vector<16xi32> to vector<2x8xi32>
  %zeros = arith.constant dense<0> : vector<8xi32>
  %columns = vector.multi_reduction <add>, %rows, %zeros [0] : vector<2x8xi32> to vector<8xi32>
  %wide = vector.reduction <add>, %columns : vector<8xi32> into i32
  return %short, %wide : i16, i32
}
