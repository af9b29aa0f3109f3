// The second image is all border.
// run: --input 1x10x3xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8 --input 1x10x3xi32=0 --expect 1x10x3xi32=4,-4,8,8,-4,4,-8,0,8,-4,4,-8,0,8,-4,4,-8,0,8,-4,4,-8,0,8,-4,8,0,-8,8,4
// run: --input 2x2x3xi32=0,4,0,8,8,0,4,0,8,8,0,4 --input 2x2x3xi32=0 --expect 2x2x3xi32=8,4,0,8,4,0,4,0,-4,4,0,-4
// explain:
// expect: borders are split from its interior
// expect: joined with the short loop inside it
// expect: vectorised
func.func @clamped(%in: memref<?x?x3xi32>, %out: memref<?x?x3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %h = memref.dim %out, %c0 : memref<?x?x3xi32>
  %w = memref.dim %out, %c1 : memref<?x?x3xi32>
  %channels = memref.dim %out, %c2 : memref<?x?x3xi32>
  %last = arith.subi %w, %c1 : index
  scf.for %y = %c0 to %h step %c1 {
    scf.for %x = %c0 to %w step %c1 {
      %before = arith.subi %x, %c1 : index
      %after = arith.addi %x, %c2 : index
      %left = arith.maxsi %before, %c0 : index
      %right = arith.minsi %after, %last : index
      scf.for %c = %c0 to %channels step %c1 {
        %a = memref.load %in[%y, %left, %c] : memref<?x?x3xi32>
        %b = memref.load %in[%y, %right, %c] : memref<?x?x3xi32>
        %slope = arith.subi %b, %a : i32
        memref.store %slope, %out[%y, %x, %c] : memref<?x?x3xi32>
      }
    }
  }
  return
}

// -----

// A clamp to the wrong width fails in the first column that it does not hold back.
// run: --input 1x6x3xi32=1 --input 1x9x3xi32=0
func.func @too_wide(%in: memref<?x?x3xi32>, %out: memref<?x?x3xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %h = memref.dim %out, %c0 : memref<?x?x3xi32>
  %w = memref.dim %out, %c1 : memref<?x?x3xi32>
  %channels = memref.dim %out, %c2 : memref<?x?x3xi32>
  %last = arith.subi %w, %c1 : index
  scf.for %y = %c0 to %h step %c1 {
    scf.for %x = %c0 to %w step %c1 {
      %before = arith.subi %x, %c1 : index
      %after = arith.addi %x, %c2 : index
      %left = arith.maxsi %before, %c0 : index
      %right = arith.minsi %after, %last : index
      scf.for %c = %c0 to %channels step %c1 {
        %a = memref.load %in[%y, %left, %c] : memref<?x?x3xi32>
        %b = memref.load %in[%y, %right, %c] : memref<?x?x3xi32> // fails: index 6 is out of bounds for dimension 1 of size 6
        %slope = arith.subi %b, %a : i32
        memref.store %slope, %out[%y, %x, %c] : memref<?x?x3xi32>
      }
    }
  }
  return
}

// -----

// The number of channels is dynamic. In the second run the input has one more, which is skipped.
// run: --input 2x6x2xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8 --input 2x6x2xi32=0 --expect 2x6x2xi32=8,-8,4,-4,8,0,-8,4,-4,4,-8,0,-4,0,8,0,-8,4,-4,8,-8,0,8,-4
// run: --input 1x6x3xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0 --input 1x6x2xi32=0 --expect 1x6x2xi32=-4,-8,8,-4,-8,0,-4,4,-8,4,8,0
// explain:
// expect: borders are split from its interior
// expect: joined with the short loop inside it
// expect: vectorised
func.func @mirrored_and_periodic(%in: memref<?x?x?xi32>, %out: memref<?x?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %h = memref.dim %out, %c0 : memref<?x?x?xi32>
  %w = memref.dim %out, %c1 : memref<?x?x?xi32>
  %channels = memref.dim %out, %c2 : memref<?x?x?xi32>
  %last = arith.subi %w, %c1 : index
  scf.for %y = %c0 to %h step %c1 {
    scf.for %x = %c0 to %w step %c1 {
      %before = arith.subi %x, %c1 : index
      %after = arith.addi %x, %c2 : index
      %left = math.absi %before : index
      %right = arith.remui %after, %w : index
      scf.for %c = %c0 to %channels step %c1 {
        %a = memref.load %in[%y, %left, %c] : memref<?x?x?xi32>
        %b = memref.load %in[%y, %right, %c] : memref<?x?x?xi32>
        %slope = arith.subi %b, %a : i32
        memref.store %slope, %out[%y, %x, %c] : memref<?x?x?xi32>
      }
    }
  }
  return
}

// -----

// A border of zeros, tested in 32 bits, with a radius that is known only at run time.
// run: --input 2 --input 21xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0 --input 21xi32=0 --expect 21xi32=4,12,20,20,20,20,20,20,20,20,20,20,20,20,20,20,20,20,20,16,16
// run: --input 9 --input 3xi32=1,2,3 --input 3xi32=0 --expect 3xi32=6,6,6
// explain:
// expect: borders are split from its interior
// expect: vectorised
func.func @zeros(%radius: i32, %in: memref<?xi32>, %out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %in, %c0 : memref<?xi32>
  %length = arith.index_cast %n : index to i32
  %reach = arith.index_cast %radius : i32 to index
  %taps = affine.apply affine_map<()[r] -> (2 * r + 1)>()[%reach]
  scf.for %x = %c0 to %n step %c1 {
    %total = scf.for %tap = %c0 to %taps step %c1 iter_args(%sum = %zero) -> i32 {
      %far = arith.addi %x, %tap : index
      %narrow = arith.index_cast %far : index to i32
      %at = arith.subi %narrow, %radius : i32
      %has_begun = arith.cmpi sge, %at, %zero : i32
      %is_running = arith.cmpi slt, %at, %length : i32
      %is_inside = arith.andi %has_begun, %is_running : i1
      %value = scf.if %is_inside -> i32 {
        %index = arith.index_cast %at : i32 to index
        %element = memref.load %in[%index] : memref<?xi32>
        scf.yield %element : i32
      } else {
        scf.yield %zero : i32
      }
      %next = arith.addi %sum, %value : i32
      scf.yield %next : i32
    }
    memref.store %total, %out[%x] : memref<?xi32>
  }
  return
}

// -----

// The sum wraps around, and is then clamped to the first element and not to the last.
// run: --input 9223372036854775806 --input 4xi32=1,2,3,4 --input 4xi32=0 --expect 4xi32=4,4,1,1
// run: --input 1 --input 4xi32=1,2,3,4 --input 4xi32=0 --expect 4xi32=2,3,4,4
// explain:
// expect: borders are split from its interior
func.func @wraps(%shift: index, %in: memref<?xi32>, %out: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %in, %c0 : memref<?xi32>
  %last = arith.subi %n, %c1 : index
  scf.for %x = %c0 to %n step %c1 {
    %moved = arith.addi %x, %shift : index
    %raised = arith.maxsi %moved, %c0 : index
    %clamped = arith.minsi %raised, %last : index
    %value = memref.load %in[%clamped] : memref<?xi32>
    memref.store %value, %out[%x] : memref<?xi32>
  }
  return
}

// -----

// A clamp that is also the bound of an inner loop.
// run: --input 80xi32=1
// prints: 612
func.func @main(%x: memref<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %zero = arith.constant 0 : i32
  %n = memref.dim %x, %c0 : memref<?xi32>
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%before = %zero) -> i32 {
    %last = arith.minsi %i, %c7 : index
    %head = scf.for %j = %c0 to %last step %c1 iter_args(%sum = %before) -> i32 {
      %v = memref.load %x[%j] : memref<?xi32>
      %next = arith.addi %sum, %v : i32
      scf.yield %next : i32
    }
    %v = memref.load %x[%last] : memref<?xi32>
    %next = arith.addi %head, %v : i32
    scf.yield %next : i32
  }
  return %total : i32
}
