// The first grid is large enough for threads, and its steps are no multiple of those that pass together.
// run: --input 7 --input 400 --input 250
// prints: 1736942450
// run: --input 3 --input 4 --input 2
// prints: 1558110494
// explain:
// expect: tiled over its steps
// expect: shared among threads
func.func @two_grids(%steps: index, %h: index, %w: index) -> i32 {
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %last = affine.apply affine_map<()[h] -> (h - 1)>()[%h]
  %a = memref.alloc(%h, %w) : memref<?x?xi32>
  %b = memref.alloc(%h, %w) : memref<?x?xi32>
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %position = affine.apply affine_map<(y, x)[w] -> (y * w + x)>(%y, %x)[%w]
      %value = arith.index_cast %position : index to i32
      affine.store %value, %a[%y, %x] : memref<?x?xi32>
    }
  }
  affine.for %t = 0 to %steps {
    %time = arith.index_cast %t : index to i32
    affine.for %y = 1 to %last {
      affine.for %x = 0 to %w {
        %above = affine.load %a[%y - 1, %x] : memref<?x?xi32>
        %below = affine.load %a[%y + 1, %x] : memref<?x?xi32>
        %product = arith.muli %above, %below : i32
        %value = arith.addi %product, %time : i32
        affine.store %value, %b[%y, %x] : memref<?x?xi32>
      }
    }
    affine.for %y = 1 to %last {
      affine.for %x = 0 to %w {
        %above = affine.load %b[%y - 1, %x] : memref<?x?xi32>
        %below = affine.load %b[%y + 1, %x] : memref<?x?xi32>
        %value = arith.addi %above, %below : i32
        affine.store %value, %a[%y, %x] : memref<?x?xi32>
      }
    }
  }
  %hash = affine.for %y = 0 to %h iter_args(%before = %zero) -> i32 {
    %after = affine.for %x = 0 to %w iter_args(%old = %before) -> i32 {
      %value = affine.load %a[%y, %x] : memref<?x?xi32>
      %scaled = arith.muli %old, %factor : i32
      %new = arith.addi %scaled, %value : i32
      affine.yield %new : i32
    }
    affine.yield %after : i32
  }
  return %hash : i32
}

// -----

// Each row needs the new one above it, so there is one band.
// run: --input 7 --input 100 --input 5
// prints: -1007556693
// explain:
// expect: tiled over its steps
func.func @in_place(%steps: index, %h: index, %w: index) -> i32 {
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %last = affine.apply affine_map<()[h] -> (h - 1)>()[%h]
  %a = memref.alloc(%h, %w) : memref<?x?xi32>
  %b = memref.alloc(%h, %w) : memref<?x?xi32>
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %position = affine.apply affine_map<(y, x)[w] -> (y * w + x)>(%y, %x)[%w]
      %value = arith.index_cast %position : index to i32
      affine.store %value, %a[%y, %x] : memref<?x?xi32>
    }
  }
  affine.for %t = 0 to %steps {
    %time = arith.index_cast %t : index to i32
    affine.for %y = 1 to %last {
      affine.for %x = 0 to %w {
        %above = affine.load %a[%y - 1, %x] : memref<?x?xi32>
        %below = affine.load %a[%y + 1, %x] : memref<?x?xi32>
        %product = arith.muli %above, %below : i32
        %value = arith.addi %product, %time : i32
        affine.store %value, %b[%y, %x] : memref<?x?xi32>
      }
    }
    affine.for %y = 1 to %last {
      affine.for %x = 0 to %w {
        %above = affine.load %a[%y - 1, %x] : memref<?x?xi32>
        %below = affine.load %b[%y + 1, %x] : memref<?x?xi32>
        %value = arith.addi %above, %below : i32
        affine.store %value, %a[%y, %x] : memref<?x?xi32>
      }
    }
  }
  %hash = affine.for %y = 0 to %h iter_args(%before = %zero) -> i32 {
    %after = affine.for %x = 0 to %w iter_args(%old = %before) -> i32 {
      %value = affine.load %a[%y, %x] : memref<?x?xi32>
      %scaled = arith.muli %old, %factor : i32
      %new = arith.addi %scaled, %value : i32
      affine.yield %new : i32
    }
    affine.yield %after : i32
  }
  return %hash : i32
}

// -----

// run: --input 7 --input 100 --input 5
func.func @too_far(%steps: index, %h: index, %w: index) -> i32 {
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %last = affine.apply affine_map<()[h] -> (h - 1)>()[%h]
  %a = memref.alloc(%h, %w) : memref<?x?xi32>
  %b = memref.alloc(%h, %w) : memref<?x?xi32>
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %position = affine.apply affine_map<(y, x)[w] -> (y * w + x)>(%y, %x)[%w]
      %value = arith.index_cast %position : index to i32
      affine.store %value, %a[%y, %x] : memref<?x?xi32>
    }
  }
  affine.for %t = 0 to %steps {
    %time = arith.index_cast %t : index to i32
    affine.for %y = 1 to %last {
      affine.for %x = 0 to %w {
        %above = affine.load %a[%y - 1, %x] : memref<?x?xi32>
        %below = affine.load %a[%y + 1, %x] : memref<?x?xi32>
        %product = arith.muli %above, %below : i32
        %value = arith.addi %product, %time : i32
        affine.store %value, %b[%y, %x] : memref<?x?xi32>
      }
    }
    affine.for %y = 1 to %h {
      affine.for %x = 0 to %w {
        %above = affine.load %b[%y - 1, %x] : memref<?x?xi32>
        %below = affine.load %b[%y + 1, %x] : memref<?x?xi32> // fails: index 100 is out of bounds for dimension 0 of size 100
        %value = arith.addi %above, %below : i32
        affine.store %value, %a[%y, %x] : memref<?x?xi32>
      }
    }
  }
  %hash = affine.for %y = 0 to %h iter_args(%before = %zero) -> i32 {
    %after = affine.for %x = 0 to %w iter_args(%old = %before) -> i32 {
      %value = affine.load %a[%y, %x] : memref<?x?xi32>
      %scaled = arith.muli %old, %factor : i32
      %new = arith.addi %scaled, %value : i32
      affine.yield %new : i32
    }
    affine.yield %after : i32
  }
  return %hash : i32
}

// -----

// The grids are swapped after each step, an odd and an even number of times.
// run: --input 7 --input 40x2xi32=0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4 --input 40x2xi32=1
// prints: 4420
// run: --input 4 --input 40x2xi32=0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4,0,1,2,3,4 --input 40x2xi32=1
// prints: 2644
// explain:
// expect: no longer swaps its memrefs
// expect: tiled over its steps
!grid = memref<?x?xi32>
func.func @swapped(%steps: index, %a: !grid, %b: !grid) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %h = memref.dim %a, %c0 : !grid
  %w = memref.dim %a, %c1 : !grid
  %last = arith.subi %h, %c1 : index
  %grids:2 = scf.for %t = %c0 to %steps step %c1 iter_args(%old = %a, %new = %b) -> (!grid, !grid) {
    %time = arith.index_cast %t : index to i32
    affine.for %y = 1 to %last {
      affine.for %x = 0 to %w {
        %above = affine.load %old[%y - 1, %x] : !grid
        %below = affine.load %old[%y + 1, %x] : !grid
        %slope = arith.subi %above, %below : i32
        %value = arith.addi %slope, %time : i32
        affine.store %value, %new[%y, %x] : !grid
      }
    }
    scf.yield %new, %old : !grid, !grid
  }
  %moment = affine.for %y = 0 to %h iter_args(%sum = %zero) -> i32 {
    %value = affine.load %grids#0[%y, 0] : !grid
    %weight = arith.index_cast %y : index to i32
    %term = arith.muli %value, %weight : i32
    %next = arith.addi %sum, %term : i32
    affine.yield %next : i32
  }
  return %moment : i32
}
