// Few wide lanes make a big vector, beside masks and narrow vectors that are small.
// run: --entry-point-result void --input 5xi64=1,2,3,4,5
// prints: ( 1, 4, 9, 4, 5 )
// prints: ( 5, 1, 9 )
// prints: 23
func.func @main(%m: memref<5xi64>) {
  %c0 = arith.constant 0 : index
  %x = vector.load %m[%c0] : memref<5xi64>, vector<5xi64>
  %wide = arith.extsi %x : vector<5xi64> to vector<5xi1024>
  %far = arith.constant dense<900> : vector<5xi1024>
  %high = arith.shli %wide, %far : vector<5xi1024>
  %product = arith.muli %high, %wide : vector<5xi1024>
  %squares = arith.shrui %product, %far : vector<5xi1024>
  %ten = arith.constant dense<10> : vector<5xi1024>
  %small = arith.cmpi ult, %squares, %ten : vector<5xi1024>
  %picked = arith.select %small, %squares, %wide : vector<5xi1>, vector<5xi1024>
  %narrow = arith.trunci %picked : vector<5xi1024> to vector<5xi32>
  vector.print %narrow : vector<5xi32>
  %moved = vector.shuffle %picked, %wide [4, 5, 2] : vector<5xi1024>, vector<5xi1024>
  %three = arith.trunci %moved : vector<3xi1024> to vector<3xi32>
  vector.print %three : vector<3xi32>
  %sum = vector.reduction <add>, %picked : vector<5xi1024> into i1024
  %low = arith.trunci %sum : i1024 to i32
  vector.print %low : i32
  return
}

// -----

// Lanes that share no factor of their widths, and back to bytes.
// run: --entry-point-result void --input 25xi8=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,-25
// prints: ( 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, -25 )
// prints: ( 513, -3872 )
func.func @main(%m: memref<25xi8>) {
  %c0 = arith.constant 0 : index
  %bytes = vector.load %m[%c0] : memref<25xi8>, vector<25xi8>
  %halves = vector.bitcast %bytes : vector<25xi8> to vector<2xi100>
  %whole = vector.bitcast %halves : vector<2xi100> to vector<1xi200>
  %back = vector.bitcast %whole : vector<1xi200> to vector<25xi8>
  vector.print %back : vector<25xi8>
  %low = arith.trunci %halves : vector<2xi100> to vector<2xi16>
  vector.print %low : vector<2xi16>
  return
}

// -----

// One function does all the products of a form, and a square is a form of its own.
// run: --input 3 --input 5
// prints: 675
// lower: --emit llvm
// expect: @irjit.wide(
// expect: @irjit.wide.
func.func @main(%x: i64, %y: i64) -> i64 {
  %a = arith.extsi %x : i64 to i512
  %b = arith.extsi %y : i64 to i512
  %square = arith.muli %a, %a : i512
  %c = arith.muli %square, %b : i512
  %d = arith.muli %c, %a : i512
  %e = arith.muli %d, %b : i512
  %low = arith.trunci %e : i512 to i64
  return %low : i64
}

// -----

// The widest lanes compile at once.
func.func @divide(%m: memref<?xi4096>) {
  %c0 = arith.constant 0 : index
  %x = vector.load %m[%c0] : memref<?xi4096>, vector<256xi4096>
  %bits = vector.bitcast %x : vector<256xi4096> to vector<1048576xi1>
  %mask = vector.extract_strided_slice %bits {offsets = [7], sizes = [256], strides = [1]} : vector<1048576xi1> to vector<256xi1>
  %sum = arith.addi %x, %x : vector<256xi4096>
  %quotient = arith.divui %sum, %x : vector<256xi4096>
  vector.maskedstore %m[%c0], %mask, %quotient : memref<?xi4096>, vector<256xi1>, vector<256xi4096>
  return
}

// -----

// Lanes that are not whole bytes come back from a call as they went, also inside a struct.
// run:
// prints: ( 0, 1, 2, 3, 4, 5 )
// prints: ( 0, 1, 2, 3, 4, 5 )
func.func private @same(%v: vector<6xi12>, %s: !llvm.struct<(vector<6xi12>)>)
    -> (vector<6xi12>, !llvm.struct<(vector<6xi12>)>) attributes {no_inline} {
  return %v, %s : vector<6xi12>, !llvm.struct<(vector<6xi12>)>
}
func.func @main() {
  %a = arith.constant dense<[0, 1, 2, 3, 4, 5]> : vector<6xi12>
  %none = llvm.mlir.zero : !llvm.struct<(vector<6xi12>)>
  %s = llvm.insertvalue %a, %none[0] : !llvm.struct<(vector<6xi12>)>
  %r:2 = call @same(%a, %s) : (vector<6xi12>, !llvm.struct<(vector<6xi12>)>) -> (vector<6xi12>, !llvm.struct<(vector<6xi12>)>)
  %b = llvm.extractvalue %r#1[0] : !llvm.struct<(vector<6xi12>)>
  vector.print %r#0 : vector<6xi12>
  vector.print %b : vector<6xi12>
  return
}

// -----

// They do so from the function that does a wide product.
// run: --input 3
// prints: ( 0, 3, 6, 9, 12, 15 )
func.func @main(%n: index) {
  %s = vector.step : vector<6xindex>
  %k = vector.broadcast %n : index to vector<6xindex>
  %a = arith.index_cast %s : vector<6xindex> to vector<6xi300>
  %b = arith.index_cast %k : vector<6xindex> to vector<6xi300>
  %r = arith.muli %a, %b : vector<6xi300>
  %t = arith.index_cast %r : vector<6xi300> to vector<6xindex>
  vector.print %t : vector<6xindex>
  return
}

// -----

// And they reach the threads of a loop.
// run: --input 4000000 --input 1
// prints: 21
func.func @main(%n: index, %k: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %s = arith.constant dense<[0,1,2,3,4,5]> : vector<6xi32>
  %kk = vector.broadcast %k : i32 to vector<6xi32>
  %w = arith.addi %s, %kk : vector<6xi32>
  %v = arith.trunci %w : vector<6xi32> to vector<6xi12>
  %m = memref.alloc(%n) : memref<?xi32>
  scf.for %i = %c0 to %n step %c1 {
    %x = arith.index_cast %i : index to i12
    %xs = vector.broadcast %x : i12 to vector<6xi12>
    %y = arith.xori %v, %xs : vector<6xi12>
    %r = vector.reduction <add>, %y : vector<6xi12> into i12
    %e = arith.extui %r : i12 to i32
    memref.store %e, %m[%i] : memref<?xi32>
  }
  %r = memref.load %m[%c0] : memref<?xi32>
  return %r : i32
}

// -----

// An offset beyond 64 bits does not wrap into range.
// run: --input 4xf32=1,2,3,4
func.func @f(%t: memref<4xf32>) -> vector<1xf32> {
  %c0 = arith.constant 0 : index
  %i = arith.constant dense<18446744073709551617> : vector<1xi128>
  %k = arith.constant dense<true> : vector<1xi1>
  %p = arith.constant dense<0.0> : vector<1xf32>
  %v = vector.gather %t[%c0][%i], %k, %p : memref<4xf32>, vector<1xi128>, vector<1xi1>, vector<1xf32> into vector<1xf32> // fails: index 9223372036854775807 is out of bounds
  return %v : vector<1xf32>
}

// -----

// LLVM would divide the only lane as eight bits, of which seven count.
// run: --input 1xi8=81 --input 1
// prints: -15
func.func @main(%m: memref<1xi8>, %n: index) -> i8 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant dense<3> : vector<1xi7>
  %v = vector.load %m[%c0] : memref<1xi8>, vector<1xi8>
  %a = arith.trunci %v : vector<1xi8> to vector<1xi7>
  %q = scf.for %i = %c0 to %n step %c1 iter_args(%x = %a) -> vector<1xi7> {
    %y = arith.divsi %x, %k : vector<1xi7>
    scf.yield %y : vector<1xi7>
  }
  %r = arith.extsi %q : vector<1xi7> to vector<1xi8>
  vector.store %r, %m[%c0] : memref<1xi8>, vector<1xi8>
  %e = memref.load %m[%c0] : memref<1xi8>
  return %e : i8
}
