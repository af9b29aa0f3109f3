// The nearest centre, over several bands, with too few rows for one, and with each loop empty.
// run: -e nearest --input 200 --input 300 --input 21
// prints: 2342630
// run: -e nearest --input 2 --input 300 --input 21
// prints: 245
// run: -e nearest --input 0 --input 300 --input 21
// prints: 0
// run: -e nearest --input 200 --input 0 --input 21
// prints: 0
// run: -e nearest --input 200 --input 300 --input 0
// prints: 0
// explain: -e nearest
// expect: 3 loops form a contraction, for bands of rows
// expect: packed in cache tiles
func.func private @made(%rows: index, %terms: index, %salt: index) -> memref<?x?xf32> {
  %modulus = arith.constant 251 : index
  %all = memref.alloc(%rows, %terms) : memref<?x?xf32>
  affine.for %i = 0 to %rows {
    affine.for %k = 0 to %terms {
      %row = arith.addi %i, %salt : index
      %term = arith.addi %k, %salt : index
      %product = arith.muli %row, %term : index
      %small = arith.remui %product, %modulus : index
      %int = arith.index_cast %small : index to i32
      %x = arith.sitofp %int : i32 to f32
      memref.store %x, %all[%i, %k] : memref<?x?xf32>
    }
  }
  return %all : memref<?x?xf32>
}

func.func @nearest(%n: index, %m: index, %d: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = func.call @made(%n, %d, %c1) : (index, index, index) -> memref<?x?xf32>
  %c = func.call @made(%m, %d, %c7) : (index, index, index) -> memref<?x?xf32>
  %zero = arith.constant 0.0 : f32
  %far = arith.constant 1.0e30 : f32
  %total = affine.for %i = 0 to %n iter_args(%so_far = %c0) -> index {
    %best:2 = affine.for %j = 0 to %m iter_args(%least = %far, %at = %c0) -> (f32, index) {
      %distance = affine.for %k = 0 to %d iter_args(%sum = %zero) -> f32 {
        %x = memref.load %p[%i, %k] : memref<?x?xf32>
        %y = memref.load %c[%j, %k] : memref<?x?xf32>
        %difference = arith.subf %x, %y : f32
        %square = arith.mulf %difference, %difference : f32
        %next = arith.addf %sum, %square : f32
        affine.yield %next : f32
      }
      %is_nearer = arith.cmpf olt, %distance, %least : f32
      %new_least = arith.select %is_nearer, %distance, %least : f32
      %new_at = arith.select %is_nearer, %j, %at : index
      affine.yield %new_least, %new_at : f32, index
    }
    %weighted = arith.muli %best#1, %i : index
    %next = arith.addi %so_far, %weighted : index
    affine.yield %next : index
  }
  return %total : index
}

// -----

// A row changes a centre that the next one reads, so no sum may run early.
// run: -e moving --input 200 --input 300 --input 21
// prints: 2478274
// explain: -e moving
// expect-not: for bands of rows
func.func private @made(%rows: index, %terms: index, %salt: index) -> memref<?x?xf32> {
  %modulus = arith.constant 251 : index
  %all = memref.alloc(%rows, %terms) : memref<?x?xf32>
  affine.for %i = 0 to %rows {
    affine.for %k = 0 to %terms {
      %row = arith.addi %i, %salt : index
      %term = arith.addi %k, %salt : index
      %product = arith.muli %row, %term : index
      %small = arith.remui %product, %modulus : index
      %int = arith.index_cast %small : index to i32
      %x = arith.sitofp %int : i32 to f32
      memref.store %x, %all[%i, %k] : memref<?x?xf32>
    }
  }
  return %all : memref<?x?xf32>
}

func.func @moving(%n: index, %m: index, %d: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = func.call @made(%n, %d, %c1) : (index, index, index) -> memref<?x?xf32>
  %c = func.call @made(%m, %d, %c7) : (index, index, index) -> memref<?x?xf32>
  %zero = arith.constant 0.0 : f32
  %far = arith.constant 1.0e30 : f32
  %total = affine.for %i = 0 to %n iter_args(%so_far = %c0) -> index {
    %best:2 = affine.for %j = 0 to %m iter_args(%least = %far, %at = %c0) -> (f32, index) {
      %distance = affine.for %k = 0 to %d iter_args(%sum = %zero) -> f32 {
        %x = memref.load %p[%i, %k] : memref<?x?xf32>
        %y = memref.load %c[%j, %k] : memref<?x?xf32>
        %difference = arith.subf %x, %y : f32
        %square = arith.mulf %difference, %difference : f32
        %next = arith.addf %sum, %square : f32
        affine.yield %next : f32
      }
      %is_nearer = arith.cmpf olt, %distance, %least : f32
      %new_least = arith.select %is_nearer, %distance, %least : f32
      %new_at = arith.select %is_nearer, %j, %at : index
      affine.yield %new_least, %new_at : f32, index
    }
    memref.store %zero, %c[%best#1, %c0] : memref<?x?xf32>
    %weighted = arith.muli %best#1, %i : index
    %next = arith.addi %so_far, %weighted : index
    affine.yield %next : index
  }
  return %total : index
}

// -----

// A check of what the sums lead to stays in the nest, and fails for the same row.
// run: -e votes --input 200 --input 300 --input 21 --input 100xf32=0
// explain: -e votes
// expect: for bands of rows
func.func private @made(%rows: index, %terms: index, %salt: index) -> memref<?x?xf32> {
  %modulus = arith.constant 251 : index
  %all = memref.alloc(%rows, %terms) : memref<?x?xf32>
  affine.for %i = 0 to %rows {
    affine.for %k = 0 to %terms {
      %row = arith.addi %i, %salt : index
      %term = arith.addi %k, %salt : index
      %product = arith.muli %row, %term : index
      %small = arith.remui %product, %modulus : index
      %int = arith.index_cast %small : index to i32
      %x = arith.sitofp %int : i32 to f32
      memref.store %x, %all[%i, %k] : memref<?x?xf32>
    }
  }
  return %all : memref<?x?xf32>
}

func.func @votes(%n: index, %m: index, %d: index, %votes: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = func.call @made(%n, %d, %c1) : (index, index, index) -> memref<?x?xf32>
  %c = func.call @made(%m, %d, %c7) : (index, index, index) -> memref<?x?xf32>
  %zero = arith.constant 0.0 : f32
  %far = arith.constant 1.0e30 : f32
  %total = affine.for %i = 0 to %n iter_args(%so_far = %c0) -> index {
    %best:2 = affine.for %j = 0 to %m iter_args(%least = %far, %at = %c0) -> (f32, index) {
      %distance = affine.for %k = 0 to %d iter_args(%sum = %zero) -> f32 {
        %x = memref.load %p[%i, %k] : memref<?x?xf32>
        %y = memref.load %c[%j, %k] : memref<?x?xf32>
        %difference = arith.subf %x, %y : f32
        %square = arith.mulf %difference, %difference : f32
        %next = arith.addf %sum, %square : f32
        affine.yield %next : f32
      }
      %is_nearer = arith.cmpf olt, %distance, %least : f32
      %new_least = arith.select %is_nearer, %distance, %least : f32
      %new_at = arith.select %is_nearer, %j, %at : index
      affine.yield %new_least, %new_at : f32, index
    }
    memref.store %best#0, %votes[%best#1] : memref<?xf32> // fails: index 245 is out of bounds
    %weighted = arith.muli %best#1, %i : index
    %next = arith.addi %so_far, %weighted : index
    affine.yield %next : index
  }
  return %total : index
}

// -----

// Three sums side by side: one starts from a load, and the others depend on the row or the column alone.
// run: -e several --input 150 --input 70 --input 33
// prints: -216692272
// explain: -e several
// expect: for bands of rows
func.func private @made(%rows: index, %terms: index, %salt: index) -> memref<?x?xi64> {
  %modulus = arith.constant 251 : index
  %all = memref.alloc(%rows, %terms) : memref<?x?xi64>
  affine.for %i = 0 to %rows {
    affine.for %k = 0 to %terms {
      %row = arith.addi %i, %salt : index
      %term = arith.addi %k, %salt : index
      %product = arith.muli %row, %term : index
      %small = arith.remui %product, %modulus : index
      %x = arith.index_cast %small : index to i64
      memref.store %x, %all[%i, %k] : memref<?x?xi64>
    }
  }
  return %all : memref<?x?xi64>
}

func.func @several(%n: index, %m: index, %d: index) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = func.call @made(%n, %d, %c1) : (index, index, index) -> memref<?x?xi64>
  %c = func.call @made(%m, %d, %c7) : (index, index, index) -> memref<?x?xi64>
  %zero = arith.constant 0 : i64
  %three = arith.constant 3 : i64
  %five = arith.constant 5 : i64
  %lowest = arith.constant -1000000000 : i64
  %total = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> i64 {
    %most = affine.for %j = 0 to %m iter_args(%best = %lowest) -> i64 {
      %bias = memref.load %c[%j, %c0] : memref<?x?xi64>
      %sums:3 = affine.for %k = 0 to %d iter_args(%dot = %bias, %norm = %zero, %peak = %zero) -> (i64, i64, i64) {
        %x = memref.load %p[%i, %k] : memref<?x?xi64>
        %y = memref.load %c[%j, %k] : memref<?x?xi64>
        %xy = arith.muli %x, %y : i64
        %xx = arith.muli %x, %x : i64
        %next_dot = arith.addi %dot, %xy : i64
        %next_norm = arith.addi %norm, %xx : i64
        %next_peak = arith.maxsi %peak, %y : i64
        affine.yield %next_dot, %next_norm, %next_peak : i64, i64, i64
      }
      %gain = arith.muli %sums#0, %three : i64
      %loss = arith.muli %sums#1, %five : i64
      %net = arith.subi %gain, %loss : i64
      %score = arith.subi %net, %sums#2 : i64
      %next = arith.maxsi %best, %score : i64
      affine.yield %next : i64
    }
    %next = arith.addi %so_far, %most : i64
    affine.yield %next : i64
  }
  return %total : i64
}

// -----

// Distances between unsigned bytes: whole registers of them, a few more, too few, and a single row.
// run: -e bytes --input 70 --input 50 --input 256
// prints: 1761879
// run: -e bytes --input 70 --input 50 --input 643
// prints: 4436708
// run: -e bytes --input 70 --input 90 --input 5
// prints: 51325
// run: -e bytes --input 1 --input 50 --input 643
// prints: 57924
// lower: -e bytes --emit mlir --after schedule-contractions --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: llvm.x86.avx2.psad.bw
func.func private @made(%rows: index, %terms: index, %salt: index) -> memref<?x?xi8> {
  %modulus = arith.constant 251 : index
  %all = memref.alloc(%rows, %terms) : memref<?x?xi8>
  affine.for %i = 0 to %rows {
    affine.for %k = 0 to %terms {
      %row = arith.addi %i, %salt : index
      %term = arith.addi %k, %salt : index
      %product = arith.muli %row, %term : index
      %small = arith.remui %product, %modulus : index
      %x = arith.index_cast %small : index to i8
      memref.store %x, %all[%i, %k] : memref<?x?xi8>
    }
  }
  return %all : memref<?x?xi8>
}

func.func @bytes(%n: index, %m: index, %d: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = func.call @made(%n, %d, %c1) : (index, index, index) -> memref<?x?xi8>
  %c = func.call @made(%m, %d, %c7) : (index, index, index) -> memref<?x?xi8>
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> i32 {
    %farthest = affine.for %j = 0 to %m iter_args(%most = %zero) -> i32 {
      %distance = affine.for %k = 0 to %d iter_args(%sum = %zero) -> i32 {
        %x = memref.load %p[%i, %k] : memref<?x?xi8>
        %y = memref.load %c[%j, %k] : memref<?x?xi8>
        %wide_x = arith.extui %x : i8 to i32
        %wide_y = arith.extui %y : i8 to i32
        %difference = arith.subi %wide_x, %wide_y : i32
        %term = math.absi %difference : i32
        %next = arith.addi %sum, %term : i32
        affine.yield %next : i32
      }
      %next = arith.maxsi %most, %distance : i32
      affine.yield %next : i32
    }
    %next = arith.addi %so_far, %farthest : i32
    affine.yield %next : i32
  }
  return %total : i32
}

// -----

// Distances between signed bytes: whole registers of them, a few more, too few, and a single row.
// run: -e bytes --input 70 --input 50 --input 256
// prints: 1814348
// run: -e bytes --input 70 --input 50 --input 643
// prints: 4578191
// run: -e bytes --input 70 --input 90 --input 5
// prints: 50001
// run: -e bytes --input 1 --input 50 --input 643
// prints: 58808
// lower: -e bytes --emit mlir --after schedule-contractions --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: llvm.x86.avx2.psad.bw
func.func private @made(%rows: index, %terms: index, %salt: index) -> memref<?x?xi8> {
  %modulus = arith.constant 251 : index
  %all = memref.alloc(%rows, %terms) : memref<?x?xi8>
  affine.for %i = 0 to %rows {
    affine.for %k = 0 to %terms {
      %row = arith.addi %i, %salt : index
      %term = arith.addi %k, %salt : index
      %product = arith.muli %row, %term : index
      %small = arith.remui %product, %modulus : index
      %x = arith.index_cast %small : index to i8
      memref.store %x, %all[%i, %k] : memref<?x?xi8>
    }
  }
  return %all : memref<?x?xi8>
}

func.func @bytes(%n: index, %m: index, %d: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = func.call @made(%n, %d, %c1) : (index, index, index) -> memref<?x?xi8>
  %c = func.call @made(%m, %d, %c7) : (index, index, index) -> memref<?x?xi8>
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> i32 {
    %farthest = affine.for %j = 0 to %m iter_args(%most = %zero) -> i32 {
      %distance = affine.for %k = 0 to %d iter_args(%sum = %zero) -> i32 {
        %x = memref.load %p[%i, %k] : memref<?x?xi8>
        %y = memref.load %c[%j, %k] : memref<?x?xi8>
        %wide_x = arith.extsi %x : i8 to i32
        %wide_y = arith.extsi %y : i8 to i32
        %difference = arith.subi %wide_x, %wide_y : i32
        %term = math.absi %difference : i32
        %next = arith.addi %sum, %term : i32
        affine.yield %next : i32
      }
      %next = arith.maxsi %most, %distance : i32
      affine.yield %next : i32
    }
    %next = arith.addi %so_far, %farthest : i32
    affine.yield %next : i32
  }
  return %total : i32
}

// -----

// A triangle, whose last row needs one column fewer than there are rows.
// run: -e below --input 300 --input 299 --input 20
// prints: 135067037
// run: -e below --input 1 --input 0 --input 20
// prints: 0
// explain: -e below
// expect: for bands of rows
func.func private @made(%rows: index, %terms: index, %salt: index) -> memref<?x?xi32> {
  %modulus = arith.constant 251 : index
  %all = memref.alloc(%rows, %terms) : memref<?x?xi32>
  affine.for %i = 0 to %rows {
    affine.for %k = 0 to %terms {
      %row = arith.addi %i, %salt : index
      %term = arith.addi %k, %salt : index
      %product = arith.muli %row, %term : index
      %small = arith.remui %product, %modulus : index
      %x = arith.index_cast %small : index to i32
      memref.store %x, %all[%i, %k] : memref<?x?xi32>
    }
  }
  return %all : memref<?x?xi32>
}

func.func @below(%n: index, %m: index, %d: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = func.call @made(%n, %d, %c1) : (index, index, index) -> memref<?x?xi32>
  %c = func.call @made(%m, %d, %c7) : (index, index, index) -> memref<?x?xi32>
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %zero) -> i32 {
    %most = scf.for %j = %c0 to %i step %c1 iter_args(%best = %zero) -> i32 {
      %dot = scf.for %k = %c0 to %d step %c1 iter_args(%sum = %zero) -> i32 {
        %x = memref.load %p[%i, %k] : memref<?x?xi32>
        %y = memref.load %c[%j, %k] : memref<?x?xi32>
        %term = arith.muli %x, %y : i32
        %next = arith.addi %sum, %term : i32
        scf.yield %next : i32
      }
      %next = arith.maxsi %best, %dot : i32
      scf.yield %next : i32
    }
    %next = arith.addi %so_far, %most : i32
    scf.yield %next : i32
  }
  return %total : i32
}

// -----

// All pairs but the diagonal.
// run: -e others --input 200 --input 190 --input 20
// prints: 88067432
// explain: -e others
// expect: for bands of rows
func.func private @made(%rows: index, %terms: index, %salt: index) -> memref<?x?xi32> {
  %modulus = arith.constant 251 : index
  %all = memref.alloc(%rows, %terms) : memref<?x?xi32>
  affine.for %i = 0 to %rows {
    affine.for %k = 0 to %terms {
      %row = arith.addi %i, %salt : index
      %term = arith.addi %k, %salt : index
      %product = arith.muli %row, %term : index
      %small = arith.remui %product, %modulus : index
      %x = arith.index_cast %small : index to i32
      memref.store %x, %all[%i, %k] : memref<?x?xi32>
    }
  }
  return %all : memref<?x?xi32>
}

func.func @others(%n: index, %m: index, %d: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = func.call @made(%n, %d, %c1) : (index, index, index) -> memref<?x?xi32>
  %c = func.call @made(%m, %d, %c7) : (index, index, index) -> memref<?x?xi32>
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %zero) -> i32 {
    %most = scf.for %j = %c0 to %m step %c1 iter_args(%best = %zero) -> i32 {
      %differ = arith.cmpi ne, %i, %j : index
      %chosen = scf.if %differ -> i32 {
        %dot = scf.for %k = %c0 to %d step %c1 iter_args(%sum = %zero) -> i32 {
          %x = memref.load %p[%i, %k] : memref<?x?xi32>
          %y = memref.load %c[%j, %k] : memref<?x?xi32>
          %term = arith.muli %x, %y : i32
          %next = arith.addi %sum, %term : i32
          scf.yield %next : i32
        }
        %next = arith.maxsi %best, %dot : i32
        scf.yield %next : i32
      } else {
        scf.yield %best : i32
      }
      scf.yield %chosen : i32
    }
    %next = arith.addi %so_far, %most : i32
    scf.yield %next : i32
  }
  return %total : i32
}

// -----

// The last row has no pair, and no terms either. A band would read them, so the nest runs as written.
// run: --input 99x4096xi32=1 --input 100x4096xi32=2 --input 100
// prints: 8192
// explain:
// expect: for bands of rows
func.func @missing_row(%p: memref<?x4096xi32>, %c: memref<?x4096xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %d = arith.constant 4096 : index
  %zero = arith.constant 0 : i32
  %most = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %zero) -> i32 {
    %after = arith.addi %i, %c1 : index
    %in_row = scf.for %j = %after to %n step %c1 iter_args(%best = %so_far) -> i32 {
      %dot = scf.for %k = %c0 to %d step %c1 iter_args(%sum = %zero) -> i32 {
        %x = memref.load %p[%i, %k] : memref<?x4096xi32>
        %y = memref.load %c[%j, %k] : memref<?x4096xi32>
        %term = arith.muli %x, %y : i32
        %next = arith.addi %sum, %term : i32
        scf.yield %next : i32
      }
      %next = arith.maxsi %best, %dot : i32
      scf.yield %next : i32
    }
    scf.yield %in_row : i32
  }
  return %most : i32
}

// -----

// The loaded number cancels in the row's subscript, but its check stays in the loop, and stands for the sums' loads.
// run: --input 4x64xf32=1 --input 32x64xf32=1 --input 64xindex=0 --input 64
func.func @cancelled(%p: memref<?x64xf32>, %c: memref<?x64xf32>, %shifts: memref<?xindex>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %far = arith.constant 100000000 : index
  %zero = arith.constant 0.0 : f32
  %m = memref.dim %c, %c0 : memref<?x64xf32>
  %total = affine.for %i = 0 to %n iter_args(%so_far = %zero) -> f32 {
    %shift = memref.load %shifts[%i] : memref<?xindex>
    %up = arith.addi %i, %shift : index
    %back = arith.subi %up, %shift : index
    %row = arith.addi %back, %far : index
    %first = memref.load %p[%row, %c0] : memref<?x64xf32> // fails: index 100000000 is out of bounds
    %most = affine.for %j = 0 to %m iter_args(%best = %first) -> f32 {
      %dot = affine.for %k = 0 to 64 iter_args(%sum = %zero) -> f32 {
        %x = memref.load %p[%row, %k] : memref<?x64xf32>
        %y = memref.load %c[%j, %k] : memref<?x64xf32>
        %term = arith.mulf %x, %y : f32
        %next = arith.addf %sum, %term : f32
        affine.yield %next : f32
      }
      %next = arith.maximumf %best, %dot : f32
      affine.yield %next : f32
    }
    %next = arith.addf %so_far, %most : f32
    affine.yield %next : f32
  }
  return %total : f32
}

// -----

// An error before the first sum does not wait for a broadcast's endless terms.
// run: --input 16xi32=1 --input 16xi32=0 --input 1000000000000000
func.func @early_error(%one: memref<16xi32>, %divisors: memref<16xi32>, %d: index) -> i32 {
  %zero = arith.constant 0 : i32
  %hundred = arith.constant 100 : i32
  %p = memref.reinterpret_cast %one to offset: [0], sizes: [16, %d], strides: [1, 0] : memref<16xi32> to memref<16x?xi32, strided<[1, 0]>>
  %total = affine.for %i = 0 to 16 iter_args(%so_far = %zero) -> i32 {
    %divisor = memref.load %divisors[%i] : memref<16xi32>
    %first = arith.divui %hundred, %divisor : i32 // fails: division by zero
    %most = affine.for %j = 0 to 16 iter_args(%best = %first) -> i32 {
      %dot = affine.for %k = 0 to %d iter_args(%sum = %zero) -> i32 {
        %x = memref.load %p[%i, %k] : memref<16x?xi32, strided<[1, 0]>>
        %y = memref.load %p[%j, %k] : memref<16x?xi32, strided<[1, 0]>>
        %term = arith.muli %x, %y : i32
        %next = arith.addi %sum, %term : i32
        affine.yield %next : i32
      }
      %next = arith.maxsi %best, %dot : i32
      affine.yield %next : i32
    }
    %next = arith.addi %so_far, %most : i32
    affine.yield %next : i32
  }
  return %total : i32
}

// -----

// The only pair of the triangle lies on the diagonal, so the broadcast's endless terms are never summed.
// run: --input 16xi32=1 --input 1 --input 1000000000000000
// prints: 0
// explain:
// expect-not: for bands of rows
func.func @no_pair(%one: memref<16xi32>, %m: index, %d: index) -> i32 {
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %p = memref.reinterpret_cast %one to offset: [0], sizes: [16, %d], strides: [1, 0] : memref<16xi32> to memref<16x?xi32, strided<[1, 0]>>
  %total = affine.for %i = 0 to 16 iter_args(%so_far = %zero) -> i32 {
    %most = scf.for %j = %i to %m step %c1 iter_args(%best = %so_far) -> i32 {
      %differ = arith.cmpi ne, %i, %j : index
      %score = scf.if %differ -> i32 {
        %dot = affine.for %k = 0 to %d iter_args(%sum = %zero) -> i32 {
          %x = memref.load %p[%i, %k] : memref<16x?xi32, strided<[1, 0]>>
          %y = memref.load %p[%j, %k] : memref<16x?xi32, strided<[1, 0]>>
          %term = arith.muli %x, %y : i32
          %next = arith.addi %sum, %term : i32
          affine.yield %next : i32
        }
        scf.yield %dot : i32
      } else {
        scf.yield %zero : i32
      }
      %next = arith.maxsi %best, %score : i32
      scf.yield %next : i32
    }
    affine.yield %most : i32
  }
  return %total : i32
}
