// A range that begins anywhere in a cache line is written exactly, also when it outgrows the caches.
// run: --input 0 --input 1000 --input 1100xi32=-1
// prints: 0
// run: --input 5 --input 1000 --input 1100xi32=-1
// prints: 0
// run: --input 15 --input 50 --input 1100xi32=-1
// prints: 0
// run: --input 3 --input 7000001 --input 7000100xi32=-1
// prints: 0
// lower: -e count_up --emit asm --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: vmovnt
// expect: sfence
// lower: -e count_up --emit asm --target aarch64-unknown-linux-gnu
// expect-not: stnp
func.func @count_up(%from: index, %to: index, %blank: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %untouched = arith.constant -1 : i32
  %n = memref.dim %blank, %c0 : memref<?xi32>
  %out = memref.alloc(%n) : memref<?xi32>
  memref.copy %blank, %out : memref<?xi32> to memref<?xi32>
  scf.for %i = %from to %to step %c1 {
    %number = arith.index_cast %i : index to i32
    memref.store %number, %out[%i] : memref<?xi32>
  }
  %wrong = scf.for %i = %c0 to %n step %c1 iter_args(%count = %zero) -> i32 {
    %after = arith.cmpi sge, %i, %from : index
    %before = arith.cmpi slt, %i, %to : index
    %inside = arith.andi %after, %before : i1
    %number = arith.index_cast %i : index to i32
    %wanted = arith.select %inside, %number, %untouched : i32
    %found = memref.load %out[%i] : memref<?xi32>
    %differs = arith.cmpi ne, %found, %wanted : i32
    %one = arith.extui %differs : i1 to i32
    %next = arith.addi %count, %one : i32
    scf.yield %next : i32
  }
  return %wrong : i32
}

// -----

// Each element is updated once, also where large arrays go in two streams of equal or unequal length.
// run: --input 1003xi32=2 --input 1003xi32=1 --expect 1003xi32=3
// run: --input 5000003xi32=2 --input 5000003xi32=1 --expect 5000003xi32=3
// run: --input 5000035xi32=2 --input 5000035xi32=1 --expect 5000035xi32=3
// explain:
// expect-not: past the caches
func.func @accumulate(%x: memref<?xi32>, %y: memref<?xi32>) {
  linalg.add ins(%x, %y : memref<?xi32>, memref<?xi32>) outs(%y : memref<?xi32>)
  return
}

// -----

// The sign of a NaN must not come to depend on an address, so these stores stay where they fall.
// lower: -e signs --emit mlir --after schedule-loops
// expect-not: irjit.address
func.func @signs(%x: memref<?xf32>, %y: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %n = memref.dim %out, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %a = affine.load %x[%i] : memref<?xf32>
    %b = affine.load %y[%i] : memref<?xf32>
    %sum = arith.addf %a, %b : f32
    %sign = math.copysign %one, %sum : f32
    affine.store %sign, %out[%i] : memref<?xf32>
  }
  return
}

// -----

// A large transposition, whose rows all begin at other places in a cache line.
// run: --input 2101 --input 2203
// prints: 0
// run: --input 37 --input 300
// prints: 0
// lower: -e wrong_elements --emit mlir --after tile --target x86_64-unknown-linux-gnu
// expect: irjit.nontemporal
// expect: irjit.store_fence
#each = affine_map<(i, j) -> (i, j)>
func.func @wrong_elements(%rows: index, %columns: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %source = memref.alloc(%columns, %rows) : memref<?x?xi32>
  %result = memref.alloc(%rows, %columns) : memref<?x?xi32>
  linalg.generic {indexing_maps = [#each], iterator_types = ["parallel", "parallel"]} outs(%source : memref<?x?xi32>) {
  ^bb0(%unused: i32):
    %j = linalg.index 0 : index
    %i = linalg.index 1 : index
    %place = affine.apply affine_map<(i, j) -> (i * 10000 + j + 1)>(%i, %j)
    %number = arith.index_cast %place : index to i32
    linalg.yield %number : i32
  }
  scf.for %i = %c0 to %rows step %c1 {
    scf.for %j = %c0 to %columns step %c1 {
      %number = memref.load %source[%j, %i] : memref<?x?xi32>
      memref.store %number, %result[%i, %j] : memref<?x?xi32>
    }
  }
  %wrong = scf.for %i = %c0 to %rows step %c1 iter_args(%above = %c0) -> index {
    %all = scf.for %j = %c0 to %columns step %c1 iter_args(%count = %above) -> index {
      %place = affine.apply affine_map<(i, j) -> (i * 10000 + j + 1)>(%i, %j)
      %wanted = arith.index_cast %place : index to i32
      %found = memref.load %result[%i, %j] : memref<?x?xi32>
      %differs = arith.cmpi ne, %found, %wanted : i32
      %one = arith.index_castui %differs : i1 to index
      %next = arith.addi %count, %one : index
      scf.yield %next : index
    }
    scf.yield %all : index
  }
  return %wrong : index
}

// -----

// An update with a loop inside it keeps all its registers in that one loop, to hide their latency.
// lower: -e powers --emit mlir --after schedule-loops --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: -> (vector<32xf32>)
func.func @powers(%times: index, %factor: f32, %x: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %first = affine.load %x[%i] : memref<?xf32>
    %last = affine.for %k = 0 to %times iter_args(%so_far = %first) -> f32 {
      %next = arith.mulf %so_far, %factor : f32
      affine.yield %next : f32
    }
    affine.store %last, %x[%i] : memref<?xf32>
  }
  return
}
