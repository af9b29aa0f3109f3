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
