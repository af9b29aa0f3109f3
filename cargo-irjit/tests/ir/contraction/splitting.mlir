// A window that the borders cut off: at both ends, so far that some places have no tap, with no taps, and with little work.
// run: -e padded --input 40 --input 50 --input 5
// prints: -1825982455
// run: -e padded --input 40 --input 50 --input 1
// prints: -425804040
// run: -e padded --input 40 --input 50 --input 0
// prints: 0
// run: -e padded --input 2 --input 50 --input 5
// prints: 1770985493
// run: -e padded --input 40 --input 0 --input 5
// prints: 0
// explain: -e padded
// expect: 4 loops form a contraction
// expect: cut into parts in which its window stays the same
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

func.func private @checksum(%all: memref<?x?xi32>, %rows: index, %columns: index) -> i32 {
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %total = affine.for %i = 0 to %rows iter_args(%so_far = %zero) -> i32 {
    %with_row = affine.for %j = 0 to %columns iter_args(%hash = %so_far) -> i32 {
      %x = memref.load %all[%i, %j] : memref<?x?xi32>
      %scaled = arith.muli %hash, %factor : i32
      %next = arith.addi %scaled, %x : i32
      affine.yield %next : i32
    }
    affine.yield %with_row : i32
  }
  return %total : i32
}

func.func @padded(%n: index, %m: index, %k: index) -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %channels = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %length = arith.muli %channels, %k : index
  %a = func.call @made(%channels, %m, %c1) : (index, index, index) -> memref<?x?xi32>
  %rows = func.call @made(%n, %length, %c7) : (index, index, index) -> memref<?x?xi32>
  %w = memref.expand_shape %rows [[0], [1, 2]] output_shape [%n, 32, %k] : memref<?x?xi32> into memref<?x32x?xi32>
  %out = memref.alloc(%n, %m) : memref<?x?xi32>
  affine.for %f = 0 to %n {
    affine.for %x = 0 to %m {
      %total = affine.for %c = 0 to 32 iter_args(%so_far = %zero) -> i32 {
        %with_channel = affine.for %u = 0 to %k iter_args(%sum = %so_far) -> i32 {
          %shifted = arith.addi %x, %u : index
          %at = arith.subi %shifted, %c2 : index
          %is_taken = arith.cmpi ult, %at, %m : index
          %next = scf.if %is_taken -> i32 {
            %sample = memref.load %a[%c, %at] : memref<?x?xi32>
            %weight = memref.load %w[%f, %c, %u] : memref<?x32x?xi32>
            %term = arith.muli %sample, %weight : i32
            %added = arith.addi %sum, %term : i32
            scf.yield %added : i32
          } else {
            scf.yield %sum : i32
          }
          affine.yield %next : i32
        }
        affine.yield %with_channel : i32
      }
      memref.store %total, %out[%f, %x] : memref<?x?xi32>
    }
  }
  %result = func.call @checksum(%out, %n, %m) : (memref<?x?xi32>, index, index) -> i32
  return %result : i32
}

// -----

// The taps of some places have a gap, so no range can stand for their test.
// run: -e holed --input 40 --input 50 --input 5
// prints: -1015617640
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

func.func private @checksum(%all: memref<?x?xi32>, %rows: index, %columns: index) -> i32 {
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %total = affine.for %i = 0 to %rows iter_args(%so_far = %zero) -> i32 {
    %with_row = affine.for %j = 0 to %columns iter_args(%hash = %so_far) -> i32 {
      %x = memref.load %all[%i, %j] : memref<?x?xi32>
      %scaled = arith.muli %hash, %factor : i32
      %next = arith.addi %scaled, %x : i32
      affine.yield %next : i32
    }
    affine.yield %with_row : i32
  }
  return %total : i32
}

func.func @holed(%n: index, %m: index, %k: index) -> i32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  %channels = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %length = arith.muli %channels, %k : index
  %a = func.call @made(%channels, %m, %c1) : (index, index, index) -> memref<?x?xi32>
  %rows = func.call @made(%n, %length, %c7) : (index, index, index) -> memref<?x?xi32>
  %w = memref.expand_shape %rows [[0], [1, 2]] output_shape [%n, 32, %k] : memref<?x?xi32> into memref<?x32x?xi32>
  %out = memref.alloc(%n, %m) : memref<?x?xi32>
  affine.for %f = 0 to %n {
    affine.for %x = 0 to %m {
      %total = affine.for %c = 0 to 32 iter_args(%so_far = %zero) -> i32 {
        %with_channel = affine.for %u = 0 to %k iter_args(%sum = %so_far) -> i32 {
          %shifted = arith.addi %x, %u : index
          %at = arith.subi %shifted, %c2 : index
          %is_inside = arith.cmpi ult, %at, %m : index
          %is_kept = arith.cmpi ne, %at, %c7 : index
          %is_taken = arith.andi %is_inside, %is_kept : i1
          %next = scf.if %is_taken -> i32 {
            %sample = memref.load %a[%c, %at] : memref<?x?xi32>
            %weight = memref.load %w[%f, %c, %u] : memref<?x32x?xi32>
            %term = arith.muli %sample, %weight : i32
            %added = arith.addi %sum, %term : i32
            scf.yield %added : i32
          } else {
            scf.yield %sum : i32
          }
          affine.yield %next : i32
        }
        affine.yield %with_channel : i32
      }
      memref.store %total, %out[%f, %x] : memref<?x?xi32>
    }
  }
  %result = func.call @checksum(%out, %n, %m) : (memref<?x?xi32>, index, index) -> i32
  return %result : i32
}

// -----

// A scale for each group of 32 weights, with whole groups and without.
// run: -e grouped --input 20 --input 30 --input 96
// prints: 2036857544
// run: -e grouped --input 20 --input 30 --input 100
// prints: 171912184
// run: -e grouped --input 20 --input 30 --input 0
// prints: 0
// explain: -e grouped
// expect: 4 loops form a contraction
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

func.func private @checksum(%all: memref<?x?xi32>, %rows: index, %columns: index) -> i32 {
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %total = affine.for %i = 0 to %rows iter_args(%so_far = %zero) -> i32 {
    %with_row = affine.for %j = 0 to %columns iter_args(%hash = %so_far) -> i32 {
      %x = memref.load %all[%i, %j] : memref<?x?xi32>
      %scaled = arith.muli %hash, %factor : i32
      %next = arith.addi %scaled, %x : i32
      affine.yield %next : i32
    }
    affine.yield %with_row : i32
  }
  return %total : i32
}

func.func @grouped(%n: index, %m: index, %d: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %p = func.call @made(%n, %d, %c1) : (index, index, index) -> memref<?x?xi32>
  %c = func.call @made(%m, %d, %c7) : (index, index, index) -> memref<?x?xi32>
  %size = arith.constant 32 : index
  %zero = arith.constant 0 : i32
  %scales = func.call @made(%m, %d, %c1) : (index, index, index) -> memref<?x?xi32>
  %out = memref.alloc(%n, %m) : memref<?x?xi32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %dot = affine.for %k = 0 to %d iter_args(%sum = %zero) -> i32 {
        %group = arith.divsi %k, %size : index
        %x = memref.load %p[%i, %k] : memref<?x?xi32>
        %stored = memref.load %c[%j, %k] : memref<?x?xi32>
        %scale = memref.load %scales[%j, %group] : memref<?x?xi32>
        %weight = arith.muli %stored, %scale : i32
        %term = arith.muli %x, %weight : i32
        %next = arith.addi %sum, %term : i32
        affine.yield %next : i32
      }
      memref.store %dot, %out[%i, %j] : memref<?x?xi32>
    }
  }
  %result = func.call @checksum(%out, %n, %m) : (memref<?x?xi32>, index, index) -> i32
  return %result : i32
}

// -----

// The same in an indexing map. Each sum is 32 · (2 · 3) · 1 + 32 · (2 · 3) · 10.
// run: --input 2x64xf32=2 --input 2x64xi8=3 --input 2x2xf32=1,10,1,10 --input 2x2xf32=0 --expect 2x2xf32=2112
// explain:
// expect: 4 loops form a contraction
func.func @mapped(%a: memref<?x?xf32>, %w: memref<?x?xi8>, %scales: memref<?x?xf32>, %out: memref<?x?xf32>) {
  linalg.generic {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>,
                     affine_map<(i, j, k) -> (j, k floordiv 32)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } ins(%a, %w, %scales : memref<?x?xf32>, memref<?x?xi8>, memref<?x?xf32>) outs(%out : memref<?x?xf32>) {
  ^bb0(%x: f32, %stored: i8, %scale: f32, %sum: f32):
    %whole = arith.sitofp %stored : i8 to f32
    %weight = arith.mulf %whole, %scale : f32
    %term = arith.mulf %x, %weight : f32
    %next = arith.addf %sum, %term : f32
    linalg.yield %next : f32
  }
  return
}

// -----

// Its types show too little work for parts, so it stays as it is, and no remark says otherwise.
// explain:
// expect: vectorised
// expect-not: contraction
func.func @small(%a: memref<4x100xf32>, %w: memref<16x4x3xf32>, %out: memref<16x100xf32>) {
  affine.for %f = 0 to 16 {
    affine.for %x = 0 to 100 {
      affine.for %c = 0 to 4 {
        affine.for %u = 0 to 3 {
          affine.if affine_set<(x, u) : (x + u - 1 >= 0, 100 - x - u >= 0)>(%x, %u) {
            %sample = affine.load %a[%c, %x + %u - 1] : memref<4x100xf32>
            %weight = affine.load %w[%f, %c, %u] : memref<16x4x3xf32>
            %sum = affine.load %out[%f, %x] : memref<16x100xf32>
            %term = arith.mulf %sample, %weight : f32
            %next = arith.addf %sum, %term : f32
            affine.store %next, %out[%f, %x] : memref<16x100xf32>
          }
        }
      }
    }
  }
  return
}
