// Each case returns a hash of what it wrote, which is the same at -O0 and at -O3.

// Integers may be combined in any order.
// run: --input 0xi32=random --input 1xi32=random
// prints: 16777624
// run: --input 7xi32=random --input 1xi32=random
// prints: 16776266
// run: --input 211xi32=random --input 1xi32=random
// prints: 16752163
// explain:
// expect: vectorised,
func.func @f(%a: memref<?xi32>, %out: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?xi32>
  %n = memref.dim %a, %c0 : memref<?xi32>
  %init = arith.constant 5 : i32
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %init) -> i32 {
    %x = memref.load %a[%i] : memref<?xi32>
    %r = arith.subi %acc, %x : i32
    scf.yield %r : i32
  }
  memref.store %all, %out[%c0] : memref<?xi32>
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %out[%at] : memref<?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// But not when the running value is the one subtracted.
// run: --input 211xi32=random --input 1xi32=random
// prints: 16778325
// explain:
// expect-not: vectorised,
func.func @f(%a: memref<?xi32>, %out: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?xi32>
  %n = memref.dim %a, %c0 : memref<?xi32>
  %init = arith.constant 5 : i32
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %init) -> i32 {
    %x = memref.load %a[%i] : memref<?xi32>
    %r = arith.subi %x, %acc : i32
    scf.yield %r : i32
  }
  memref.store %all, %out[%c0] : memref<?xi32>
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %out[%at] : memref<?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A minimum that is spelled as a choice.
// run: --input 0xi32=random --input 1xi32=random
// prints: 16777618
// run: --input 7xi32=random --input 1xi32=random
// prints: 16777769
// run: --input 211xi32=random --input 1xi32=random
// prints: 16777619
// explain:
// expect: vectorised,
func.func @f(%a: memref<?xi32>, %out: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?xi32>
  %n = memref.dim %a, %c0 : memref<?xi32>
  %init = arith.constant -1 : i32
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %init) -> i32 {
    %x = memref.load %a[%i] : memref<?xi32>
    %wins = arith.cmpi ugt, %acc, %x : i32
    %r = arith.select %wins, %x, %acc : i32
    scf.yield %r : i32
  }
  memref.store %all, %out[%c0] : memref<?xi32>
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %out[%at] : memref<?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A maximum passes over NaNs.
// run: --input 0xf32=random --input 1xf32=random
// prints: -1065352813
// run: --input 7xf32=random --input 1xf32=random
// prints: 1074871754
// run: --input 211xf32=random --input 1xf32=random
// prints: 1082025722
// explain:
// expect: vectorised,
func.func @f(%a: memref<?xf32>, %out: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?xf32>
  %n = memref.dim %a, %c0 : memref<?xf32>
  %init = arith.constant -1.0 : f32
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %init) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    %root = math.sqrt %x : f32
    %r = arith.maxnumf %root, %acc : f32
    scf.yield %r : f32
  }
  memref.store %all, %out[%c0] : memref<?xf32>
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %out[%at] : memref<?xf32>
    %bits = arith.bitcast %v : f32 to i32
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %bits : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A sum in a fixed order, of terms that are worth vectorising.
// run: --input 0xf32=random --input 1xf32=random
// prints: 1067031341
// run: --input 7xf32=random --input 1xf32=random
// prints: 1058269475
// run: --input 211xf32=random --input 1xf32=random
// prints: -994460107
// explain:
// expect: vectorised,
func.func @f(%a: memref<?xf32>, %out: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?xf32>
  %n = memref.dim %a, %c0 : memref<?xf32>
  %init = arith.constant 0.3 : f32
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %init) -> f32 {
    %x = memref.load %a[%i] : memref<?xf32>
    %term = arith.divf %init, %x : f32
    %r = arith.addf %acc, %term : f32
    scf.yield %r : f32
  }
  memref.store %all, %out[%c0] : memref<?xf32>
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %out[%at] : memref<?xf32>
    %bits = arith.bitcast %v : f32 to i32
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %bits : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// Each lane stops for itself, and stores only while it runs.
// run: --input 61xi32=random
// prints: 397027473
// run: --input 2xi32=random
// prints: -66859969
// explain:
// expect: vectorised,
func.func @f(%out: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?xi32>
  %one = arith.constant 1 : i32
  scf.for %i = %c0 to %rows step %c1 {
    %start = arith.index_cast %i : index to i32
    %last = scf.while (%x = %start) : (i32) -> i32 {
      %more = arith.cmpi ugt, %x, %one : i32
      scf.condition(%more) %x : i32
    } do {
    ^bb0(%x: i32):
      %old = memref.load %out[%i] : memref<?xi32>
      %new = arith.addi %old, %x : i32
      memref.store %new, %out[%i] : memref<?xi32>
      %half = arith.shrui %x, %one : i32
      scf.yield %half : i32
    }
    %total = memref.load %out[%i] : memref<?xi32>
    %both = arith.xori %total, %last : i32
    memref.store %both, %out[%i] : memref<?xi32>
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %out[%at] : memref<?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A variable on the stack does not tie the columns together.
// run: --input 5x45xf32=random
// prints: -1426976156
// run: --input 0x45xf32=random
// prints: 1
// explain:
// expect: vectorised,
func.func @f(%a: memref<?x?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?x?xf32>
  %cols = memref.dim %a, %c1 : memref<?x?xf32>
  %zero = arith.constant 0.0 : f32
  %sum = memref.alloca() : memref<f32>
  affine.for %j = 0 to %cols {
    affine.store %zero, %sum[] : memref<f32>
    affine.for %i = 0 to %rows {
      %old = affine.load %sum[] : memref<f32>
      %x = affine.load %a[%i, %j] : memref<?x?xf32>
      %new = arith.addf %old, %x : f32
      affine.store %new, %sum[] : memref<f32>
      affine.store %new, %a[%i, %j] : memref<?x?xf32>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %count = arith.muli %rows, %cols : index
  %hash = scf.for %at = %c0 to %count step %c1 iter_args(%h = %seed) -> i32 {
    %place:2 = affine.delinearize_index %at into (%cols) : index, index
    %v = memref.load %a[%place#0, %place#1] : memref<?x?xf32>
    %bits = arith.bitcast %v : f32 to i32
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %bits : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// The last vector of a stencil steps back, unless the row is shorter than a vector.
// run: --input 0xi32=random --input 0xi32=random
// prints: 1
// run: --input 4xi32=random --input 4xi32=random
// prints: -1839073185
// run: --input 9xi32=random --input 9xi32=random
// prints: 145400589
// run: --input 46xi32=random --input 46xi32=random
// prints: -1710694304
// explain:
// expect: vectorised,
func.func @f(%a: memref<?xi32>, %out: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?xi32>
  affine.for %i = 1 to %rows {
    %p = affine.load %a[%i - 1] : memref<?xi32>
    %q = affine.load %a[%i] : memref<?xi32>
    %r = arith.subi %p, %q : i32
    affine.store %r, %out[%i] : memref<?xi32>
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %out[%at] : memref<?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// An element that the next iteration reads.
// run: --input 99xi32=random
// prints: 1262658572
// explain:
// expect: running totals are formed across the lanes
func.func @f(%a: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?xi32>
  affine.for %i = 1 to %rows {
    %p = affine.load %a[%i - 1] : memref<?xi32>
    %q = affine.load %a[%i] : memref<?xi32>
    %r = arith.addi %p, %q : i32
    affine.store %r, %a[%i] : memref<?xi32>
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %a[%at] : memref<?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// The lanes lie side by side along a column, where the last stride is not one.
// run: --input 40xi32=0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39 --input 19 --expect 40xi32=400,441,484,529,576,625,676,729,784,841,900,961,1024,1089,1156,1225,1296,1369,1444,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39
// explain:
// expect: vectorised,
!columns = memref<20x2xi32, strided<[1, 20]>>
func.func @column_major(%flat: memref<40xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.reinterpret_cast %flat to offset: [0], sizes: [20, 2], strides: [1, 20] : memref<40xi32> to !columns
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i, %c1] : !columns
    %square = arith.muli %x, %x : i32
    memref.store %square, %a[%i, %c0] : !columns
  }
  return
}

// -----

// Interleaved pairs, each of which runs backwards.
// run: --input 40xi32=0,1,4,9,16,25,36,49,64,81,100,121,144,169,196,225,256,289,324,361,400,441,484,529,576,625,676,729,784,841,900,961,1024,1089,1156,1225,1296,1369,1444,1521 --input 20xi32=0 --expect 20xi32=1,5,9,13,17,21,25,29,33,37,41,45,49,53,57,61,65,69,73,77
// explain:
// expect: vectorised,
!pairs = memref<20x2xi32, strided<[2, -1], offset: 1>>
func.func @reversed_pairs(%flat: memref<40xi32>, %out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %out, %c0 : memref<?xi32>
  %a = memref.reinterpret_cast %flat to offset: [1], sizes: [20, 2], strides: [2, -1] : memref<40xi32> to !pairs
  scf.for %i = %c0 to %n step %c1 {
    %x = memref.load %a[%i, %c0] : !pairs
    %y = memref.load %a[%i, %c1] : !pairs
    %difference = arith.subi %x, %y : i32
    memref.store %difference, %out[%i] : memref<?xi32>
  }
  return
}
