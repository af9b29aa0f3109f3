// Channels are stored together, and an array with a dynamic number of them gets a version.
// explain:
// expect: has a version for arrays with just the channels that it names
// expect: vectorised
// run: --input 3x2xi16=1,2,3,4,5,6
// prints: 3 -1 7 -1 11 -1
// run: --input 2x3xi16=1,2,3,4,5,6
// prints: 3 -1 3 9 -1 6
func.func @mid_and_side(%x: memref<?x?xi16>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?x?xi16>
  affine.for %i = 0 to %n {
    %left = affine.load %x[%i, 0] : memref<?x?xi16>
    %right = affine.load %x[%i, 1] : memref<?x?xi16>
    %mid = arith.addi %left, %right : i16
    %side = arith.subi %left, %right : i16
    affine.store %mid, %x[%i, 0] : memref<?x?xi16>
    affine.store %side, %x[%i, 1] : memref<?x?xi16>
  }
  return
}

// -----

// A store cannot wait for its neighbour if a load between them reads it.
// run: --input 100
// prints: 198
func.func @main(%n: index) -> i32 {
  %x = memref.alloc(%n) : memref<?x2xi32>
  affine.for %i = 0 to %n {
    %v = arith.index_cast %i : index to i32
    affine.store %v, %x[%i, 0] : memref<?x2xi32>
    %again = affine.load %x[%i, 0] : memref<?x2xi32>
    %twice = arith.addi %again, %again : i32
    affine.store %twice, %x[%i, 1] : memref<?x2xi32>
  }
  %last = affine.load %x[99, 1] : memref<?x2xi32>
  return %last : i32
}

// -----

// A small matrix that is applied to each of many points stays loops.
// explain:
// expect: contraction left as loops: it is tiny
// expect: unrolled
func.func @rotate(%points: memref<?x3xf32>, %matrix: memref<3x3xf32>, %out: memref<?x3xf32>) {
  linalg.matmul ins(%points, %matrix : memref<?x3xf32>, memref<3x3xf32>) outs(%out : memref<?x3xf32>)
  return
}

// -----

// A bit for each element, from a range that need not begin at a whole byte. The sum is that of the
// indices whose remainder by 8 is 0 or 2.
// explain:
// expect: repeat across the lanes
// run: --input 0 --input 800
// prints: 79400
// run: --input 3 --input 795
// prints: 79398
func.func @main(%from: index, %to: index) -> index {
  %bits = memref.alloc() : memref<100xi8>
  %five = arith.constant 5 : i8
  linalg.fill ins(%five : i8) outs(%bits : memref<100xi8>)
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %sum = scf.for %i = %from to %to step %c1 iter_args(%partial = %c0) -> index {
    %byte_at = arith.divui %i, %c8 : index
    %bit_at = arith.remui %i, %c8 : index
    %byte = memref.load %bits[%byte_at] : memref<100xi8>
    %by = arith.index_cast %bit_at : index to i8
    %shifted = arith.shrui %byte, %by : i8
    %is_set = arith.trunci %shifted : i8 to i1
    %term = arith.select %is_set, %i, %c0 : index
    %next = arith.addi %partial, %term : index
    scf.yield %next : index
  }
  return %sum : index
}

// -----

// Two products of the least 16-bit numbers overflow 32 bits, so a wider sum takes them one by one.
// run: --input 1000 --input=-32768
// prints: 1000
// prints: -32768
// prints: 0
// prints: 1073741824000
// lower: -e main --cpu x86-64-v3 --target x86_64-unknown-linux-gnu --emit llvm
// expect: pmadd.wd
func.func @main(%n: index, %least: i16) -> (i32, i64) {
  %x = memref.alloc(%n) : memref<?xi16>
  linalg.fill ins(%least : i16) outs(%x : memref<?xi16>)
  %zero = arith.constant 0 : i32
  %long_zero = arith.constant 0 : i64
  %sums:2 = affine.for %i = 0 to %n iter_args(%short = %zero, %long = %long_zero) -> (i32, i64) {
    %v = memref.load %x[%i] : memref<?xi16>
    %wide = arith.extsi %v : i16 to i32
    %square = arith.muli %wide, %wide : i32
    %wider = arith.extsi %square : i32 to i64
    %next_short = arith.addi %short, %square : i32
    %next_long = arith.addi %long, %wider : i64
    affine.yield %next_short, %next_long : i32, i64
  }
  return %sums#0, %sums#1 : i32, i64
}

// -----

// A periodic border is found through a signed remainder by a size.
// explain:
// expect: its borders are split from its interior
func.func @f(%x: memref<?xi8>, %out: memref<?xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi8>
  scf.for %i = %c0 to %n step %c1 {
    %after = arith.addi %i, %c1 : index
    %at = arith.remsi %after, %n : index
    %v = memref.load %x[%at] : memref<?xi8>
    memref.store %v, %out[%i] : memref<?xi8>
  }
  return
}

// -----

// Each of two rows has its own pair of interleaved stores.
// run: --input 1x9xi8=1,2,3,4,5,6,7,8,9 --input 2x18xi8=0 --expect 2x18xi8=1,1,2,2,3,3,4,4,5,5,6,6,7,7,8,8,9,9,1,1,2,2,3,3,4,4,5,5,6,6,7,7,8,8,9,9
// explain:
// expect: vectorised
// expect-not: left to LLVM
func.func @enlarge(%in: memref<?x?xi8>, %out: memref<?x?xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = memref.dim %in, %c0 : memref<?x?xi8>
  %w = memref.dim %in, %c1 : memref<?x?xi8>
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %pixel = affine.load %in[%y, %x] : memref<?x?xi8>
      affine.for %v = 0 to 2 {
        affine.for %u = 0 to 2 {
          affine.store %pixel, %out[2 * %y + %v, 2 * %x + %u] : memref<?x?xi8>
        }
      }
    }
  }
  return
}
