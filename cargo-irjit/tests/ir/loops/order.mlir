// Each case returns a hash of what it wrote, which is the same at -O0 and at -O3.

// A walk down the columns becomes one along the rows.
// run: --input 19x45xf32=random --input 19xf32=random --input 45xf32=random
// prints: -1945907956
// run: --input 1x1xf32=random --input 1xf32=random --input 1xf32=random
// prints: 1047542723
// run: --input 0x5xf32=random --input 0xf32=random --input 5xf32=random
// prints: 531551127
// explain:
// expect: 2 loops form a contraction
func.func @f(%a: memref<?x?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %y, %c0 : memref<?xf32>
  %n = memref.dim %x, %c0 : memref<?xf32>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %n {
      %p = affine.load %a[%j, %i] : memref<?x?xf32>
      %q = affine.load %x[%j] : memref<?xf32>
      %old = affine.load %y[%i] : memref<?xf32>
      %pq = arith.divf %p, %q : f32
      %new = arith.addf %old, %pq : f32
      affine.store %new, %y[%i] : memref<?xf32>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %y[%at] : memref<?xf32>
    %bits = arith.bitcast %v : f32 to i32
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %bits : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// Each element needs one that a swap would leave for later.
// run: --input 41x43xi32=random
// prints: 333969203
// explain:
// expect-not: moved inwards
func.func @f(%a: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?x?xi32>
  %cols = memref.dim %a, %c1 : memref<?x?xi32>
  affine.for %i = 1 to %cols {
    affine.for %j = 1 to affine_map<()[n] -> (n - 1)>()[%rows] {
      %p = affine.load %a[%j + 1, %i - 1] : memref<?x?xi32>
      %q = affine.load %a[%j, %i] : memref<?x?xi32>
      %r = arith.addi %p, %q : i32
      affine.store %r, %a[%j, %i] : memref<?x?xi32>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %count = arith.muli %rows, %cols : index
  %hash = scf.for %at = %c0 to %count step %c1 iter_args(%h = %seed) -> i32 {
    %place:2 = affine.delinearize_index %at into (%cols) : index, index
    %v = memref.load %a[%place#0, %place#1] : memref<?x?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// Sums that keep their order run for several rows at once.
// run: --input 21x33xf32=random --input 21xf32=random
// prints: 93864741
// run: --input 9x0xf32=random --input 9xf32=random
// prints: -580009511
// explain:
// expect: jammed
func.func @f(%a: memref<?x?xf32>, %sums: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %sums, %c0 : memref<?xf32>
  %n = memref.dim %a, %c1 : memref<?x?xf32>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %n {
      %p = affine.load %a[%i, %j] : memref<?x?xf32>
      %old = affine.load %sums[%i] : memref<?xf32>
      %new = arith.addf %old, %p : f32
      affine.store %new, %sums[%i] : memref<?xf32>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %hash = scf.for %at = %c0 to %rows step %c1 iter_args(%h = %seed) -> i32 {
    %v = memref.load %sums[%at] : memref<?xf32>
    %bits = arith.bitcast %v : f32 to i32
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %bits : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A row needs the next element of the row above, so rows cannot run side by side.
// run: --input 20x20xi32=random
// prints: -611149981
// explain:
// expect: on one thread
// expect-not: jammed
func.func @f(%a: memref<?x?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?x?xi32>
  %cols = memref.dim %a, %c1 : memref<?x?xi32>
  affine.for %i = 1 to %rows {
    affine.for %j = 1 to affine_map<()[n] -> (n - 1)>()[%cols] {
      %p = affine.load %a[%i - 1, %j + 1] : memref<?x?xi32>
      %q = affine.load %a[%i, %j - 1] : memref<?x?xi32>
      %r = arith.addi %p, %q : i32
      affine.store %r, %a[%i, %j] : memref<?x?xi32>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %count = arith.muli %rows, %cols : index
  %hash = scf.for %at = %c0 to %count step %c1 iter_args(%h = %seed) -> i32 {
    %place:2 = affine.delinearize_index %at into (%cols) : index, index
    %v = memref.load %a[%place#0, %place#1] : memref<?x?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A row is updated from one of its own elements.
// run: --input 3x70xi32=random --input 0
// prints: 388947471
// run: --input 3x70xi32=random --input 41
// prints: 1930734971
// run: --input 3x70xi32=random --input 69
// prints: 855920315
// explain:
// expect: split around
func.func @f(%a: memref<?x?xi32>, %k: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %a, %c0 : memref<?x?xi32>
  %cols = memref.dim %a, %c1 : memref<?x?xi32>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %cols {
      %p = affine.load %a[%i, symbol(%k)] : memref<?x?xi32>
      %q = affine.load %a[%i, %j] : memref<?x?xi32>
      %r = arith.addi %p, %q : i32
      affine.store %r, %a[%i, %j] : memref<?x?xi32>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %count = arith.muli %rows, %cols : index
  %hash = scf.for %at = %c0 to %count step %c1 iter_args(%h = %seed) -> i32 {
    %place:2 = affine.delinearize_index %at into (%cols) : index, index
    %v = memref.load %a[%place#0, %place#1] : memref<?x?xi32>
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %v : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A transposition of `i8`.
// run: --input 301x37xi8=random --input 37x301xi8=random
// prints: 740236817
// run: --input 2x3xi8=random --input 3x2xi8=random
// prints: -1984044573
// explain:
// expect: transposes them in registers
func.func @f(%a: memref<?x?xi8>, %out: memref<?x?xi8>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?x?xi8>
  %cols = memref.dim %out, %c1 : memref<?x?xi8>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %cols {
      %x = affine.load %a[%j, %i] : memref<?x?xi8>
      affine.store %x, %out[%i, %j] : memref<?x?xi8>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %count = arith.muli %rows, %cols : index
  %hash = scf.for %at = %c0 to %count step %c1 iter_args(%h = %seed) -> i32 {
    %place:2 = affine.delinearize_index %at into (%cols) : index, index
    %v = memref.load %out[%place#0, %place#1] : memref<?x?xi8>
    %word = arith.extui %v : i8 to i32
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %word : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A transposition of `f32`.
// run: --input 301x37xf32=random --input 37x301xf32=random
// prints: -1882231005
// run: --input 2x3xf32=random --input 3x2xf32=random
// prints: 239547759
// explain:
// expect: transposes them in registers
func.func @f(%a: memref<?x?xf32>, %out: memref<?x?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?x?xf32>
  %cols = memref.dim %out, %c1 : memref<?x?xf32>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %cols {
      %x = affine.load %a[%j, %i] : memref<?x?xf32>
      affine.store %x, %out[%i, %j] : memref<?x?xf32>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %count = arith.muli %rows, %cols : index
  %hash = scf.for %at = %c0 to %count step %c1 iter_args(%h = %seed) -> i32 {
    %place:2 = affine.delinearize_index %at into (%cols) : index, index
    %v = memref.load %out[%place#0, %place#1] : memref<?x?xf32>
    %bits = arith.bitcast %v : f32 to i32
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %bits : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A transposition of `f64`.
// run: --input 301x37xf64=random --input 37x301xf64=random
// prints: -711853165
// run: --input 2x3xf64=random --input 3x2xf64=random
// prints: -1135216647
// explain:
// expect: transposes them in registers
func.func @f(%a: memref<?x?xf64>, %out: memref<?x?xf64>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %out, %c0 : memref<?x?xf64>
  %cols = memref.dim %out, %c1 : memref<?x?xf64>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %cols {
      %x = affine.load %a[%j, %i] : memref<?x?xf64>
      affine.store %x, %out[%i, %j] : memref<?x?xf64>
    }
  }
  %seed = arith.constant 1 : i32
  %prime = arith.constant 16777619 : i32
  %count = arith.muli %rows, %cols : index
  %hash = scf.for %at = %c0 to %count step %c1 iter_args(%h = %seed) -> i32 {
    %place:2 = affine.delinearize_index %at into (%cols) : index, index
    %v = memref.load %out[%place#0, %place#1] : memref<?x?xf64>
    %bits = arith.bitcast %v : f64 to i64
    %word = arith.trunci %bits : i64 to i32
    %scaled = arith.muli %h, %prime : i32
    %next = arith.addi %scaled, %word : i32
    scf.yield %next : i32
  }
  return %hash : i32
}

// -----

// A memref that a loop carries keeps its type.
// run: --input 3xindex=1 --input 4xindex=0 --expect 4xindex=4,4,4,0
!m = memref<?xindex, strided<[?], offset: ?>>
func.func @main(%a: !m, %o: !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %a, %c0 : !m
  scf.for %i = %c0 to %n step %c1 {
    %v = memref.load %a[%i] : !m
    %r:2 = scf.while (%m = %a, %k = %c0) : (!m, index) -> (index, index) {
      %d = memref.dim %m, %c0 : !m
      %go = arith.cmpi slt, %k, %v : index
      scf.condition(%go) %d, %k : index, index
    } do {
    ^bb0(%d: index, %k: index):
      %k1 = arith.addi %k, %c1 : index
      scf.yield %o, %k1 : !m, index
    }
    memref.store %r#0, %o[%i] : !m
  }
  return
}

// -----

// The loop with the shorter strides moves inwards.
// run: --input 2x3xi32=1,2,3,4,5,6 --input 3xi32=10 --expect 3xi32=15,17,19
// explain:
// expect: moved inwards
func.func @f(%a: memref<?x?xi32>, %y: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %a, %c0 : memref<?x?xi32>
  %columns = memref.dim %y, %c0 : memref<?xi32>
  affine.for %i = 0 to %columns {
    affine.for %j = 0 to %rows {
      %term = affine.load %a[%j, %i] : memref<?x?xi32>
      %old = affine.load %y[%i] : memref<?xi32>
      %new = arith.addi %old, %term : i32
      affine.store %new, %y[%i] : memref<?xi32>
    }
  }
  return
}

// -----

// A step that is never taken promises nothing, so the accumulators keep their NaN and their sign.
// run: --input 203
// prints: 203
// prints: nan
// prints: -0.000000e+00
// lower: -e never_taken --emit mlir --after convert-conditionals
// expect: arith.maximumf
// expect-not: fastmath<fast>
func.func @never_taken(%n: index) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nan = arith.constant 0x7FC00000 : f32
  %zero = arith.constant -0.0 : f32
  %least = arith.constant 9.0 : f32
  %a = memref.alloc(%n) : memref<?xf32>
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%most = %nan, %sum = %zero) -> (f32, f32) {
    %x = memref.load %a[%i] : memref<?xf32>
    %counts = arith.cmpf ogt, %x, %least : f32
    %next:2 = scf.if %counts -> (f32, f32) {
      %larger = arith.maximumf %most, %x fastmath<fast> : f32
      %added = arith.addf %sum, %x fastmath<fast> : f32
      scf.yield %larger, %added : f32, f32
    } else {
      scf.yield %most, %sum : f32, f32
    }
    scf.yield %next#0, %next#1 : f32, f32
  }
  return %r#0, %r#1 : f32, f32
}
