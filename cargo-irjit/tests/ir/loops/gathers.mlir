// Loops that keep a check, or whose lanes are not side by side in memory.

// Lanes that do not take the branch are neither checked nor loaded.
// run: --input=211xi32=random --input=256xf32=random --input=211xf32=0
// prints: 767256777
// run: --input=70xi32=-5 --input=0xf32=0 --input=70xf32=0
// prints: -845195329
// explain:
// expect: its checks test all lanes at once
func.func @f(%x: memref<?xi32>, %table: memref<?xf32>, %out: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  %limit = arith.constant 100 : i32
  scf.for %i = %c0 to %n step %c1 {
    %id = memref.load %x[%i] : memref<?xi32>
    %is_used = arith.cmpi sge, %id, %limit : i32
    %v = scf.if %is_used -> f32 {
      %at = arith.index_cast %id : i32 to index
      %entry = memref.load %table[%at] : memref<?xf32>
      scf.yield %entry : f32
    } else {
      %own = arith.sitofp %id : i32 to f32
      scf.yield %own : f32
    }
    %size = math.absf %v : f32
    %root = math.sqrt %size : f32
    memref.store %root, %out[%i] : memref<?xf32>
  }
  %hash = func.call @hash(%out) : (memref<?xf32>) -> i32
  return %hash : i32
}
func.func private @hash(%a: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 31 : i32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%h = %factor) -> i32 {
    %e = memref.load %a[%i] : memref<?xf32>
    %v = arith.bitcast %e : f32 to i32
    %scaled = arith.muli %h, %factor : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// The error is that of the first iteration that fails.
// run: --input=40xi32=100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,300,256,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100,100 --input=256xf32=0 --input=40xf32=0
func.func @f(%x: memref<?xi32>, %table: memref<?xf32>, %out: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  %limit = arith.constant 100 : i32
  scf.for %i = %c0 to %n step %c1 {
    %id = memref.load %x[%i] : memref<?xi32>
    %is_used = arith.cmpi sge, %id, %limit : i32
    %v = scf.if %is_used -> f32 {
      %at = arith.index_cast %id : i32 to index
      %entry = memref.load %table[%at] : memref<?xf32> // fails: index 300 is out of bounds for dimension 0 of size 256
      scf.yield %entry : f32
    } else {
      %own = arith.sitofp %id : i32 to f32
      scf.yield %own : f32
    }
    %size = math.absf %v : f32
    %root = math.sqrt %size : f32
    memref.store %root, %out[%i] : memref<?xf32>
  }
  %hash = func.call @hash(%out) : (memref<?xf32>) -> i32
  return %hash : i32
}
func.func private @hash(%a: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 31 : i32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%h = %factor) -> i32 {
    %e = memref.load %a[%i] : memref<?xf32>
    %v = arith.bitcast %e : f32 to i32
    %scaled = arith.muli %h, %factor : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A row that is chosen by an id has one check for all lanes.
// run: --input=9xi64=random --input=256x70xi32=random
// prints: 82442
// run: --input=2xi64=-1 --input=4x0xi32=0
// prints: 0
// explain:
// expect: vectorised,
func.func @f(%x: memref<?xi64>, %table: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi64>
  %width = memref.dim %table, %c1 : memref<?x?xi32>
  %zero = arith.constant 0 : i32
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%before = %zero) -> i32 {
    %sum = scf.for %j = %c0 to %width step %c1 iter_args(%acc = %before) -> i32 {
      %id = memref.load %x[%i] : memref<?xi64>
      %row = arith.index_cast %id : i64 to index
      %v = memref.load %table[%row, %j] : memref<?x?xi32>
      %next = arith.addi %acc, %v : i32
      scf.yield %next : i32
    }
    scf.yield %sum : i32
  }
  return %all : i32
}

// -----

// And that fails as before.
// run: --input=3xi64=1,4,5 --input=4x70xi32=0
func.func @f(%x: memref<?xi64>, %table: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi64>
  %width = memref.dim %table, %c1 : memref<?x?xi32>
  %zero = arith.constant 0 : i32
  %all = scf.for %i = %c0 to %n step %c1 iter_args(%before = %zero) -> i32 {
    %sum = scf.for %j = %c0 to %width step %c1 iter_args(%acc = %before) -> i32 {
      %id = memref.load %x[%i] : memref<?xi64>
      %row = arith.index_cast %id : i64 to index
      %v = memref.load %table[%row, %j] : memref<?x?xi32> // fails: index 4 is out of bounds for dimension 0 of size 4
      %next = arith.addi %acc, %v : i32
      scf.yield %next : i32
    }
    scf.yield %sum : i32
  }
  return %all : i32
}

// -----

// A store that a later check could make run twice keeps the loop scalar.
// run: --input=99xi32=random --input=512xf32=random
// prints: 2.579061e+00
// explain:
// expect: not vectorised: it still has checks
func.func @f(%x: memref<?xi32>, %table: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  %zero = arith.constant 0.0 : f32
  %most = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> f32 {
    %id = memref.load %x[%i] : memref<?xi32>
    %twice = arith.addi %id, %id : i32
    memref.store %twice, %x[%i] : memref<?xi32>
    %at = arith.index_cast %twice : i32 to index
    %v = memref.load %table[%at] : memref<?xf32>
    %e = math.exp %v : f32
    %next = arith.maximumf %acc, %e : f32
    scf.yield %next : f32
  }
  return %most : f32
}

// -----

// Interleaved channels are loaded together.
// run: --input=5x3xi8=random --input=5xi8=0
// prints: 1113657230
// run: --input=211x3xi8=random --input=211xi8=0
// prints: -744623891
// explain:
// expect: vectorised,
// lower: -e f --emit mlir --after lower --cpu znver5
// expect: vector.load
// expect: vector<192xi8>
// expect: vector.bitcast
func.func @f(%x: memref<?x3xi8>, %out: memref<?xi8>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?x3xi8>
  %c2 = arith.constant 2 : index
  %weight = arith.constant 1000 : i32
  %bits = arith.constant 10 : i32
  scf.for %i = %c0 to %n step %c1 {
    %b8 = memref.load %x[%i, %c2] : memref<?x3xi8>
    %r8 = memref.load %x[%i, %c0] : memref<?x3xi8>
    %g8 = memref.load %x[%i, %c1] : memref<?x3xi8>
    %r = arith.extui %r8 : i8 to i32
    %g = arith.extui %g8 : i8 to i32
    %b = arith.extui %b8 : i8 to i32
    %product = arith.muli %g, %weight : i32
    %more = arith.addi %product, %r : i32
    %less = arith.subi %more, %b : i32
    %wide = arith.shrsi %less, %bits : i32
    %pixel = arith.trunci %wide : i32 to i8
    memref.store %pixel, %out[%i] : memref<?xi8>
  }
  %hash = func.call @hash(%out) : (memref<?xi8>) -> i32
  return %hash : i32
}
func.func private @hash(%a: memref<?xi8>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 31 : i32
  %n = memref.dim %a, %c0 : memref<?xi8>
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%h = %factor) -> i32 {
    %e = memref.load %a[%i] : memref<?xi8>
    %v = arith.extui %e : i8 to i32
    %scaled = arith.muli %h, %factor : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// Rows that are reduced come from several parts of their matrix at once.
// run: --input=3x70xi32=random --input=3xi32=0
// prints: 527862153
// run: --input=23x70xi32=random --input=23xi32=0
// prints: 1689435065
// explain:
// expect: parts of its range at once
func.func @f(%x: memref<?x?xi32>, %out: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?x?xi32>
  %width = memref.dim %x, %c1 : memref<?x?xi32>
  %zero = arith.constant 0 : i32
  scf.for %i = %c0 to %n step %c1 {
    %r:2 = scf.for %j = %c0 to %width step %c1 iter_args(%sum = %zero, %bits = %zero) -> (i32, i32) {
      %v = memref.load %x[%i, %j] : memref<?x?xi32>
      %more = arith.addi %sum, %v : i32
      %mixed = arith.xori %bits, %v : i32
      scf.yield %more, %mixed : i32, i32
    }
    %both = arith.muli %r#0, %r#1 : i32
    memref.store %both, %out[%i] : memref<?xi32>
  }
  %hash = func.call @hash(%out) : (memref<?xi32>) -> i32
  return %hash : i32
}
func.func private @hash(%a: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %factor = arith.constant 31 : i32
  %n = memref.dim %a, %c0 : memref<?xi32>
  %hash = scf.for %i = %c0 to %n step %c1 iter_args(%h = %factor) -> i32 {
    %v = memref.load %a[%i] : memref<?xi32>
    %scaled = arith.muli %h, %factor : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// Where only a test at run time can tell the halves apart, `explain` does not call the loop scalar.
// explain:
// expect: left to LLVM, which may vectorise it: one iteration may touch
// expect-not: not vectorised
func.func @f(%x: memref<?xf32>, %count: index, %distance: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %count step %c1 {
    %j = arith.addi %i, %distance : index
    %a = memref.load %x[%i] : memref<?xf32>
    %b = memref.load %x[%j] : memref<?xf32>
    %sum = arith.addf %a, %b : f32
    %difference = arith.subf %a, %b : f32
    memref.store %sum, %x[%i] : memref<?xf32>
    memref.store %difference, %x[%j] : memref<?xf32>
  }
  return
}

// -----

// Neighbouring columns are not read together while the check of the second is yet to come.
// run: --input 16x1xf32=0 --input 1xindex=0 --input 16xf32=0
// lower: -e columns --emit mlir --after schedule --cpu x86-64-v3
// expect: math.exp
// expect: vector<
// expect-not: vector<2xf32>
func.func @columns(%a: memref<?x?xf32>, %at: memref<1xindex>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %out, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %j = memref.load %at[%c0] : memref<1xindex>
    %k = arith.addi %j, %c1 : index
    %x = memref.load %a[%i, %j] : memref<?x?xf32>
    %y = memref.load %a[%i, %k] : memref<?x?xf32> // fails: index 1 is out of bounds for dimension 1 of size 1
    %s = math.exp %x : f32
    %t = math.exp %y : f32
    %sum = arith.addf %s, %t : f32
    memref.store %sum, %out[%i] : memref<?xf32>
  }
  return
}
