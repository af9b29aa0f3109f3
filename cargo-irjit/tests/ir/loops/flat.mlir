// Nests as C has them: over flat arrays, with counters and subscripts that are `i32`.

// The rows of `c` are `stride` apart: packed, padded, overlapping, and all in one place.
// run: --input 6xi32=1,2,3,4,5,6 --input 6xi32=1,0,2,1,0,3 --input 5xi32=0 --input 2 --input 2 --input 3 --input 2 --expect 5xi32=5,11,14,23,0
// run: --input 6xi32=1,2,3,4,5,6 --input 6xi32=1,0,2,1,0,3 --input 5xi32=0 --input 2 --input 2 --input 3 --input 3 --expect 5xi32=5,11,0,14,23
// run: --input 6xi32=1,2,3,4,5,6 --input 6xi32=1,0,2,1,0,3 --input 5xi32=0 --input 2 --input 2 --input 3 --input 1 --expect 5xi32=5,25,23,0,0
// run: --input 6xi32=1,2,3,4,5,6 --input 6xi32=1,0,2,1,0,3 --input 5xi32=0 --input 2 --input 2 --input 3 --input 0 --expect 5xi32=19,34,0,0,0
// explain:
// expect: 3 loops form a contraction
// expect: computed as an `index`
func.func @product(%a: memref<?xi32>, %b: memref<?xi32>, %c: memref<?xi32>, %m: i32, %n: i32, %l: i32, %stride: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %m step %one : i32 {
    scf.for %k = %zero to %l step %one : i32 {
      scf.for %j = %zero to %n step %one : i32 {
        %a_row = arith.muli %i, %l : i32
        %b_row = arith.muli %k, %n : i32
        %c_row = arith.muli %i, %stride : i32
        %a_place = arith.addi %a_row, %k : i32
        %b_place = arith.addi %b_row, %j : i32
        %c_place = arith.addi %c_row, %j : i32
        %a_index = arith.index_cast %a_place : i32 to index
        %b_index = arith.index_cast %b_place : i32 to index
        %c_index = arith.index_cast %c_place : i32 to index
        %x = memref.load %a[%a_index] : memref<?xi32>
        %y = memref.load %b[%b_index] : memref<?xi32>
        %old = memref.load %c[%c_index] : memref<?xi32>
        %term = arith.muli %x, %y : i32
        %new = arith.addi %old, %term : i32
        memref.store %new, %c[%c_index] : memref<?xi32>
      }
    }
  }
  return
}

// -----

// Different subscripts of the output are one element, if its own stride is zero.
// run: --input 4096xi32=1 --input 64 --input 0
// prints: 262144
// run: --input 4096xi32=1 --input 64 --input 1
// prints: 64
!Flat = memref<?xi32, strided<[?]>>
func.func @square(%a: memref<?xi32>, %n: index, %stride: index) -> i32 {
  %size = arith.muli %n, %n : index
  %memory = memref.alloc(%size) : memref<?xi32>
  %c = memref.reinterpret_cast %memory to offset: [0], sizes: [%size], strides: [%stride] : memref<?xi32> to !Flat
  affine.for %i = 0 to %n {
    affine.for %k = 0 to %n {
      affine.for %j = 0 to %n {
        %x = affine.load %a[%i * symbol(%n) + %k] : memref<?xi32>
        %y = affine.load %a[%k * symbol(%n) + %j] : memref<?xi32>
        %old = affine.load %c[%i * symbol(%n) + %j] : !Flat
        %term = arith.muli %x, %y : i32
        %new = arith.addi %old, %term : i32
        affine.store %new, %c[%i * symbol(%n) + %j] : !Flat
      }
    }
  }
  %first = affine.load %memory[0] : memref<?xi32>
  return %first : i32
}

// -----

// A subscript that is right only because it wraps around 32 bits.
// run: --input 4xi32=1,2,3,4 --input 4xi32=0 --input=-2147483648 --expect 4xi32=1,2,3,4
// run: --input 8xi32=1,2,3,4,5,6,7,8 --input 4xi32=0 --input 0 --expect 4xi32=1,2,3,4
// run: --input 10xi32=1,2,3,4,5,6,7,8,9,10 --input 4xi32=0 --input 1 --expect 4xi32=1,4,7,10
func.func @wraps(%a: memref<?xi32>, %out: memref<?xi32>, %gap: i32) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %out, %c0 : memref<?xi32>
  affine.for %i = 0 to %size {
    %narrow = arith.index_cast %i : index to i32
    %twice = arith.addi %narrow, %narrow : i32
    %skipped = arith.muli %twice, %gap : i32
    %place = arith.addi %narrow, %skipped : i32
    %index = arith.index_cast %place : i32 to index
    %x = memref.load %a[%index] : memref<?xi32>
    affine.store %x, %out[%i] : memref<?xi32>
  }
  return
}

// -----

// A subscript with many terms has its check hoisted too.
// run: --input 18xi32=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18 --input 8xi32=1,0,0,1,0,2,0,0 --input 4xi32=0 --input 2 --input 2 --expect 4xi32=28,32,40,44
// explain:
// expect: checks: 3 hoisted out of this loop
// expect: 5 loops form a contraction
func.func @convolution(%a: memref<?xi32>, %filter: memref<?xi32>, %out: memref<?xi32>, %channels: index, %n: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %side = arith.addi %n, %c1 : index
  affine.for %y = 0 to %n {
    affine.for %x = 0 to %n {
      %out_row = arith.muli %y, %n : index
      %out_place = arith.addi %out_row, %x : index
      affine.for %c = 0 to %channels {
        affine.for %v = 0 to 2 {
          affine.for %u = 0 to 2 {
            %plane = arith.muli %c, %side : index
            %top = arith.addi %plane, %y : index
            %row = arith.addi %top, %v : index
            %start = arith.muli %row, %side : index
            %left = arith.addi %start, %x : index
            %place = arith.addi %left, %u : index
            %pixel = memref.load %a[%place] : memref<?xi32>
            %weight = affine.load %filter[%c * 4 + %v * 2 + %u] : memref<?xi32>
            %old = memref.load %out[%out_place] : memref<?xi32>
            %term = arith.muli %pixel, %weight : i32
            %new = arith.addi %old, %term : i32
            memref.store %new, %out[%out_place] : memref<?xi32>
          }
        }
      }
    }
  }
  return
}

// -----

// Each pixel becomes four. The guard knows the last row's number exactly, so the source need be no longer.
// run: --input 4xi8=1,2,3,4 --input 16xi8=0 --input 4 --input 4 --expect 16xi8=1,1,2,2,1,1,2,2,3,3,4,4,3,3,4,4
// explain:
// expect: quotients and remainders of its index repeat across the lanes
func.func @enlarge(%in: memref<?xi8>, %out: memref<?xi8>, %h: i32, %w: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %half = arith.shrsi %w, %one : i32
  scf.for %y = %zero to %h step %one : i32 {
    scf.for %x = %zero to %w step %one : i32 {
      %row = arith.shrsi %y, %one : i32
      %column = arith.shrsi %x, %one : i32
      %in_row = arith.muli %row, %half : i32
      %out_row = arith.muli %y, %w : i32
      %in_place = arith.addi %in_row, %column : i32
      %out_place = arith.addi %out_row, %x : i32
      %in_index = arith.index_cast %in_place : i32 to index
      %out_index = arith.index_cast %out_place : i32 to index
      %pixel = memref.load %in[%in_index] : memref<?xi8>
      memref.store %pixel, %out[%out_index] : memref<?xi8>
    }
  }
  return
}

// -----

// One border is periodic, and a select keeps to the other.
// run: --input 6xi32=1,2,4,8,16,32 --input 6xi32=0 --input 6 --expect 6xi32=1,3,6,12,24,-15
// run: --input 1xi32=5 --input 1xi32=9 --input 1 --expect 1xi32=0
// explain:
// expect: its borders are split from its interior
// expect: vectorised
func.func @differences(%in: memref<?xi32>, %out: memref<?xi32>, %n: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %x = %zero to %n step %one : i32 {
    %next = arith.addi %x, %one : i32
    %right = arith.remsi %next, %n : i32
    %previous = arith.subi %x, %one : i32
    %has_previous = arith.cmpi sgt, %x, %zero : i32
    %left = arith.select %has_previous, %previous, %x : i32
    %right_index = arith.index_cast %right : i32 to index
    %left_index = arith.index_cast %left : i32 to index
    %index = arith.index_cast %x : i32 to index
    %after = memref.load %in[%right_index] : memref<?xi32>
    %before = memref.load %in[%left_index] : memref<?xi32>
    %difference = arith.subi %after, %before : i32
    memref.store %difference, %out[%index] : memref<?xi32>
  }
  return
}

// -----

// A hash is meant to wrap, so no guard asks that it does not.
// run: --input 4xi32=10,11,12,13 --input 3xi32=0 --input=-1640531535 --expect 3xi32=10,12,10
// explain:
// expect-not: computed as an `index`
func.func @hashed(%table: memref<4xi32>, %out: memref<?xi32>, %factor: i32) {
  %c0 = arith.constant 0 : index
  %shift = arith.constant 30 : i32
  %n = memref.dim %out, %c0 : memref<?xi32>
  affine.for %i = 0 to %n {
    %key = arith.index_cast %i : index to i32
    %hash = arith.muli %key, %factor : i32
    %slot = arith.shrui %hash, %shift : i32
    %index = arith.index_castui %slot : i32 to index
    %entry = memref.load %table[%index] : memref<4xi32>
    affine.store %entry, %out[%i] : memref<?xi32>
  }
  return
}

// -----

// With a dimension for each stride, the rows are seen to be apart. Where they overlap, the last store stays.
// run: --input 6xi32=1,2,3,4,5,6 --input 6xi32=0 --input 2 --input 3 --input 2 --expect 6xi32=1,4,2,5,3,6
// run: --input 6xi32=1,2,3,4,5,6 --input 6xi32=0 --input 2 --input 3 --input 1 --expect 6xi32=1,4,5,6,0,0
// explain:
// expect: its flat arrays get a dimension for each stride
// expect: transposes them in registers
func.func @transpose(%in: memref<?xi32>, %out: memref<?xi32>, %h: index, %w: index, %stride: index) {
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %value = affine.load %in[%y * symbol(%w) + %x] : memref<?xi32>
      affine.store %value, %out[%x * symbol(%stride) + %y] : memref<?xi32>
    }
  }
  return
}
