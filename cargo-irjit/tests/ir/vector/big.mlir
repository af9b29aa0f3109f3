!big = vector<1000x1000xi32>

// A million lanes pass through loops, branches and calls, and LLVM sees none of it.
// run:
// prints: ( ( 11975, 11979, 11983 ), ( 11983, 0, 11991 ) )
// prints: 11987
// prints: 11991
// lower: -e main --emit llvm
// expect-not: <1000
func.func private @doubled(%x: !big) -> !big attributes {no_inline} {
  %y = arith.addi %x, %x : !big
  return %y : !big
}

func.func @main() {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %ones = arith.constant dense<1> : !big
  %steps = vector.step : vector<1000xindex>
  %row = arith.index_cast %steps : vector<1000xindex> to vector<1000xi32>
  %rows = vector.broadcast %row : vector<1000xi32> to !big
  %columns = vector.transpose %rows, [1, 0] : !big to !big
  %last = scf.for %i = %0 to %3 step %1 iter_args(%x = %columns) -> !big {
    %is_first = arith.cmpi eq, %i, %0 : index
    %chosen = arith.select %is_first, %rows, %ones : !big
    %twice = func.call @doubled(%x) : (!big) -> !big
    %next = arith.addi %twice, %chosen : !big
    scf.yield %next : !big
  }
  %changed = vector.insert %zero, %last[999, 998] : i32 into !big
  %corner = vector.extract_strided_slice %changed {offsets = [998, 997], sizes = [2, 3], strides = [1, 1]}
      : !big to vector<2x3xi32>
  vector.print %corner : vector<2x3xi32>
  %kept = vector.extract %last[999, 998] : i32 from !big
  vector.print %kept : i32
  %most = vector.multi_reduction <maxsi>, %last, %zero [0, 1] : !big to i32
  vector.print %most : i32
  return
}

// -----

// Masked accesses of 301 lanes, which is no whole number of chunks.
// run:
// prints: 15750
// prints: ( 44, 1, 0, 0, 0 )
func.func @main() {
  %0 = arith.constant 0 : index
  %three = arith.constant dense<3> : vector<301xi32>
  %zeros = arith.constant dense<0> : vector<301xi32>
  %steps = vector.step : vector<301xindex>
  %numbers = arith.index_cast %steps : vector<301xindex> to vector<301xi32>
  %rests = arith.remui %numbers, %three : vector<301xi32>
  %thirds = arith.cmpi eq, %rests, %zeros : vector<301xi32>
  %m = memref.alloc() : memref<101xi32>
  vector.compressstore %m[%0], %thirds, %numbers : memref<101xi32>, vector<301xi1>, vector<301xi32>
  %back = vector.expandload %m[%0], %thirds, %three : memref<101xi32>, vector<301xi1>, vector<301xi32> into vector<301xi32>
  %sum = vector.reduction <add>, %back : vector<301xi32> into i32
  vector.print %sum : i32
  %first = vector.constant_mask [101] : vector<301xi1>
  %gathered = vector.gather %m[%0] [%numbers], %first, %zeros
      : memref<101xi32>, vector<301xi32>, vector<301xi1>, vector<301xi32> into vector<301xi32>
  %bytes = vector.bitcast %gathered : vector<301xi32> to vector<1204xi8>
  %tail = vector.extract_strided_slice %bytes {offsets = [400], sizes = [5], strides = [1]} : vector<1204xi8> to vector<5xi8>
  vector.print %tail : vector<5xi8>
  return
}

// -----

// run: --input 2
func.func @element(%i: index) -> f32 {
  %m = memref.alloc() : memref<2xvector<5000xf32>>
  %v = memref.load %m[%i] : memref<2xvector<5000xf32>> // fails: index 2 is out of bounds for dimension 0 of size 2
  %x = vector.extract %v[4999] : f32 from vector<5000xf32>
  return %x : f32
}

// -----

func.func @fill(%out: memref<2xvector<128x128xf32>>) {
  %v = arith.constant dense<1.0> : vector<128x128xf32>
  linalg.fill ins(%v : vector<128x128xf32>) outs(%out : memref<2xvector<128x128xf32>>) // error: not supported: `linalg.fill` on an array of vectors beyond the limit
  return
}

// -----

// Elements that no value can hold are copied lane by lane, with gaps between them or without.
// run:
// prints: 99999
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %steps = vector.step : vector<100000xindex>
  %a = memref.alloc() : memref<3xvector<100000xindex>>
  memref.store %steps, %a[%c2] : memref<3xvector<100000xindex>>
  %even = memref.subview %a[0] [2] [2] : memref<3xvector<100000xindex>> to memref<2xvector<100000xindex>, strided<[2]>>
  %b = memref.alloc() : memref<2xvector<100000xindex>>
  memref.copy %even, %b : memref<2xvector<100000xindex>, strided<[2]>> to memref<2xvector<100000xindex>>
  %c = memref.realloc %b : memref<2xvector<100000xindex>> to memref<4xvector<100000xindex>>
  %v = memref.load %c[%c1] : memref<4xvector<100000xindex>>
  %last = vector.extract %v[99999] : index from vector<100000xindex>
  vector.print %last : index
  return
}

// -----

// LLVM aligns the room for such a result to a page.
// run: --input=5
// prints: 5
func.func @f(%x: i64) -> i64 {
  %v = vector.broadcast %x : i64 to vector<300xi64>
  %same = func.constant @same : (vector<300xi64>) -> vector<300xi64>
  %w = func.call_indirect %same(%v) : (vector<300xi64>) -> vector<300xi64>
  %r = vector.extract %w[299] : i64 from vector<300xi64>
  return %r : i64
}
func.func private @same(%v: vector<300xi64>) -> vector<300xi64> {
  return %v : vector<300xi64>
}
