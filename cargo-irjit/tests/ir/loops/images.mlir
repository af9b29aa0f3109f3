// Rows of a box filter share their loads and sums, and its bytes are widened where they lie.
// run: --input 7x38xi8=121,66,-67,-14,33,6,-16,-124,119,98,-16,-13,-53,77,118,77,-57,7,32,81,21,-102,15,-119,-14,-58,-38,-54,-29,68,-69,49,18,69,-3,111,-124,-33,-102,-41,-59,-77,-48,118,-84,14,-113,83,-89,53,108,-120,-111,63,32,-10,-9,45,-80,34,-46,77,10,-106,-38,-44,60,22,23,-63,-87,-114,120,18,-98,3,39,55,16,101,-48,-107,-122,79,21,-83,-96,-72,70,-63,-64,-21,-59,52,-118,-36,121,-102,-33,-124,-101,-83,5,-44,-95,10,-64,68,30,-86,-18,-76,-76,-114,-6,11,31,10,-67,-128,-23,-104,-93,90,-70,94,-96,-67,-121,-103,-63,53,13,67,-98,113,-119,122,-89,95,-34,49,52,-92,-86,114,-32,86,40,-84,111,-26,-118,115,61,17,97,-95,93,-114,-82,43,-80,66,-41,-107,-118,-19,-79,-43,-108,-42,-47,18,-45,79,102,2,-12,-34,113,16,-23,-109,-82,116,34,-110,61,125,23,17,101,-36,25,6,-10,61,87,-103,122,10,-45,27,58,-82,64,-127,-12,31,-76,113,101,62,61,87,122,-116,65,3,-7,-52,25,-118,127,-119,-40,26,-14,-91,0,28,64,23,63,25,35,-9,16,44,-6,-95,80,-95,36,-77,-59,-57,-101,-72,-121,97,-88,-37,63,65,1,-62,40,91,21,-65,-21,-62,22,-36 --input 5x36xi8=0 --expect 5x36xi8=116,-116,-104,-118,-116,116,117,95,-123,-101,-98,-116,-118,-119,-117,123,127,118,120,111,123,126,-123,-115,-104,-80,-88,-126,105,90,103,100,-122,-112,-102,127,107,90,126,-113,-85,-125,123,102,-125,-124,-125,-125,-109,-96,-107,-120,-126,120,-125,120,-109,-123,-119,120,-124,-108,-124,104,94,106,-125,-124,-121,-127,-121,-124,79,46,81,117,-102,-115,-124,115,-125,-126,-111,-110,-96,-76,-72,-89,-125,124,-113,-115,-107,-124,-109,114,-127,-120,-114,111,123,123,-106,125,123,-125,-127,-107,83,64,83,94,-126,-121,-106,118,-124,104,-119,124,-114,-116,-109,-102,-119,123,-116,122,-119,106,115,86,122,-125,-120,91,118,-112,-85,-120,107,110,116,-120,95,80,68,71,86,91,102,107,117,97,123,125,-113,-125,125,-104,-102,-84,-81,-112,-111,111,112,97,118,-127,115,91,101,-126,-125,123,117,-110,-126,127
// explain:
// expect: unrolled 4 times, and jammed
// lower: -e blur --emit mlir --after split-phases --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: : vector<32xi8> to vector<16xi16>
func.func @blur(%image: memref<?x?xi8>, %out: memref<?x?xi8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %nine = arith.constant 9 : i32
  %height = memref.dim %out, %c0 : memref<?x?xi8>
  %width = memref.dim %out, %c1 : memref<?x?xi8>
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %sum = affine.for %dy = 0 to 3 iter_args(%above = %zero) -> i32 {
        %so_far = affine.for %dx = 0 to 3 iter_args(%left = %above) -> i32 {
          %byte = affine.load %image[%y + %dy, %x + %dx] : memref<?x?xi8>
          %wide = arith.extui %byte : i8 to i32
          %next = arith.addi %left, %wide : i32
          affine.yield %next : i32
        }
        affine.yield %so_far : i32
      }
      %mean = arith.divui %sum, %nine : i32
      %pixel = arith.trunci %mean : i32 to i8
      affine.store %pixel, %out[%y, %x] : memref<?x?xi8>
    }
  }
  return
}

// -----

// A small window of weights is a stencil, whose sum is stored once.
// run: --input 4x11xi32=-8,2,6,1,4,4,5,-9,-2,-3,8,-1,9,-7,4,-2,4,-5,-9,1,2,8,-1,-6,5,-6,7,3,-6,1,9,8,-6,9,-9,6,-5,-2,3,-8,7,-7,9,-6 --input 3x3xi32=1,2,3,-1,0,4,2,-2,5 --input 2x9xi32=1 --expect 2x9xi32=23,-27,77,23,-12,-29,22,20,20,84,-65,31,40,-89,26,-42,104,-65
// explain:
// expect: vectorised
// expect-not: contraction
func.func @filter(%image: memref<?x?xi32>, %weights: memref<3x3xi32>, %out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %out, %c0 : memref<?x?xi32>
  %width = memref.dim %out, %c1 : memref<?x?xi32>
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      affine.for %dy = 0 to 3 {
        affine.for %dx = 0 to 3 {
          %pixel = affine.load %image[%y + %dy, %x + %dx] : memref<?x?xi32>
          %weight = affine.load %weights[%dy, %dx] : memref<3x3xi32>
          %old = affine.load %out[%y, %x] : memref<?x?xi32>
          %term = arith.muli %pixel, %weight : i32
          %new = arith.addi %old, %term : i32
          affine.store %new, %out[%y, %x] : memref<?x?xi32>
        }
      }
    }
  }
  return
}

// -----

// A store is not forwarded past one that may hit the same element.
// run: --input 0 --input 2xi32=0 --input 2xi32=0 --expect 2xi32=6,6 --expect 2xi32=5,5
// run: --input 1 --input 3xi32=0 --input 2xi32=0 --expect 3xi32=2,2,5 --expect 2xi32=1,1
func.func @between(%distance: index, %x: memref<?xi32>, %seen: memref<2xi32>) {
  %one = arith.constant 1 : i32
  %five = arith.constant 5 : i32
  affine.for %i = 0 to 2 {
    affine.store %one, %x[%i] : memref<?xi32>
    affine.store %five, %x[%i + symbol(%distance)] : memref<?xi32>
    %found = affine.load %x[%i] : memref<?xi32>
    affine.store %found, %seen[%i] : memref<2xi32>
    %next = arith.addi %found, %one : i32
    affine.store %next, %x[%i] : memref<?xi32>
  }
  return
}

// -----

// Few channels, each with a factor of its own, are joined with their pixels.
// run: --input 3xi32=1,2,3 --input 70x3xi32=5 --expect 70x3xi32=5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15,5,10,15
// run: --input 3xi32=1,2,3 --input 2x3xi32=5 --expect 2x3xi32=5,10,15,5,10,15
// explain:
// expect: joined with the short loop
func.func @scale(%factors: memref<?xi32>, %image: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %pixels = memref.dim %image, %c0 : memref<?x?xi32>
  %channels = memref.dim %image, %c1 : memref<?x?xi32>
  affine.for %i = 0 to %pixels {
    affine.for %c = 0 to %channels {
      %old = affine.load %image[%i, %c] : memref<?x?xi32>
      %factor = affine.load %factors[%c] : memref<?xi32>
      %new = arith.muli %old, %factor : i32
      affine.store %new, %image[%i, %c] : memref<?x?xi32>
    }
  }
  return
}

// -----

// A long histogram counts in private bins, which are added to what the real ones held.
// run: --input 100003xi8=-100 --input 4xi32=1,2,3,4 --expect 4xi32=1,2,100006,4
// run: --input 3xi8=0,70,71 --input 4xi32=1,2,3,4 --expect 4xi32=2,4,3,4
// explain:
// expect: 8 copies of its bins
func.func @quarters(%data: memref<?xi8>, %bins: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %six = arith.constant 6 : i8
  %n = memref.dim %data, %c0 : memref<?xi8>
  affine.for %i = 0 to %n {
    %byte = affine.load %data[%i] : memref<?xi8>
    %high = arith.shrui %byte, %six : i8
    %bin = arith.index_castui %high : i8 to index
    %old = memref.load %bins[%bin] : memref<4xi32>
    %new = arith.addi %old, %one : i32
    memref.store %new, %bins[%bin] : memref<4xi32>
  }
  return
}

// -----

// Rows are shared under clamps too, of which only those at a group's two ends stay.
// run: --input 9x21xi32=79,32,94,45,88,94,83,67,3,59,99,31,83,6,20,14,47,60,31,48,69,13,73,31,1,93,27,52,35,23,98,49,20,97,9,17,79,79,56,16,16,0,0,26,99,27,21,21,37,40,25,69,86,80,26,23,88,25,49,38,2,46,53,21,18,33,8,42,38,77,75,0,76,86,90,43,8,39,45,39,61,89,40,23,61,60,90,22,7,32,2,95,45,51,2,70,53,46,48,74,1,57,5,90,23,79,25,15,96,31,59,44,65,45,67,32,99,59,13,75,95,99,47,37,4,55,11,26,43,65,78,46,18,43,35,89,69,11,39,87,40,39,22,10,80,19,92,88,39,61,20,92,6,10,76,68,51,4,30,94,76,44,32,58,83,53,18,7,81,4,63,42,26,16,93,72,16,80,52,13,21,55,47,19,7,53,37,18,58 --input 9x21xi32=0 --expect 9x21xi32=137,219,91,269,215,218,169,29,216,247,82,263,21,57,107,173,176,78,112,138,138,131,224,73,202,142,172,142,51,226,234,131,206,38,125,118,175,154,49,110,122,122,117,163,36,156,86,166,150,48,243,221,190,166,40,144,149,167,155,107,102,76,76,104,222,57,70,91,116,210,70,196,174,240,122,77,175,144,89,156,96,176,99,99,103,138,126,80,129,123,235,90,194,120,259,155,67,162,214,139,165,131,134,101,101,111,148,183,116,137,64,203,125,207,103,180,151,146,163,208,122,114,122,113,170,170,90,119,181,201,111,72,184,148,207,105,140,192,176,159,166,179,140,170,41,154,154,69,167,127,196,68,121,191,119,220,125,54,154,218,131,90,87,146,170,55,157,157,47,187,104,144,38,196,220,100,211,108,56,136,186,138,70,72,189,127,54,123,123
// explain:
// expect: jammed into the loops inside it
func.func @clamped(%image: memref<?x?xi32>, %out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %height = memref.dim %image, %c0 : memref<?x?xi32>
  %width = memref.dim %image, %c1 : memref<?x?xi32>
  %bottom = arith.subi %height, %c1 : index
  %right = arith.subi %width, %c1 : index
  affine.for %y = 0 to %height {
    %before = arith.subi %y, %c1 : index
    %after = arith.addi %y, %c1 : index
    %up = arith.maxsi %before, %c0 : index
    %down = arith.minsi %after, %bottom : index
    affine.for %x = 0 to %width {
      %next = arith.addi %x, %c1 : index
      %column = arith.minsi %next, %right : index
      %a = memref.load %image[%up, %column] : memref<?x?xi32>
      %b = memref.load %image[%y, %column] : memref<?x?xi32>
      %c = memref.load %image[%down, %column] : memref<?x?xi32>
      %two = arith.addi %a, %b : i32
      %sum = arith.addi %two, %c : i32
      affine.store %sum, %out[%y, %x] : memref<?x?xi32>
    }
  }
  return
}

// -----

// The distance of two rows that are just one vector long.
// run: --input 16xi8=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16 --input 16xi8=-1
// prints: 3944
// lower: --emit asm --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: vpsadbw
func.func @distance(%a: memref<16xi8>, %b: memref<16xi8>) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 16 iter_args(%sum = %zero) -> i32 {
    %x = affine.load %a[%i] : memref<16xi8>
    %y = affine.load %b[%i] : memref<16xi8>
    %wide_x = arith.extui %x : i8 to i32
    %wide_y = arith.extui %y : i8 to i32
    %difference = arith.subi %wide_x, %wide_y : i32
    %term = math.absi %difference : i32
    %next = arith.addi %sum, %term : i32
    affine.yield %next : i32
  }
  return %total : i32
}

// -----

// A quarter turn is a transposition, once the loop that goes backwards along the output is reversed.
// run: --input 2x3xi32=1,2,3,4,5,6 --input 3x2xi32=0 --expect 3x2xi32=4,1,5,2,6,3
// explain:
// expect: reversed, so that it goes along rows
// expect: transposes them in registers
func.func @turn(%in: memref<?x?xi32>, %out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = memref.dim %in, %c0 : memref<?x?xi32>
  %w = memref.dim %in, %c1 : memref<?x?xi32>
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %pixel = affine.load %in[%y, %x] : memref<?x?xi32>
      affine.store %pixel, %out[%x, symbol(%h) - 1 - %y] : memref<?x?xi32>
    }
  }
  return
}
