// The ring has four rows, and goes round three times.
// run: --input 13x3xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8 --input 6x2xi32=0 --expect 6x2xi32=0,-4,-4,-8,-8,8,8,4,4,0,0,-4
// run: --input 13x3xi32=1 --input 0x2xi32=0 --expect 0x2xi32=0
// explain:
// expect: its output shrank to a line buffer
// expect: fused by rows with 1 other nest
// expect: shared among threads
func.func @halve(%in: memref<?x?xi32>, %out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %in, %c0 : memref<?x?xi32>
  %h = memref.dim %out, %c0 : memref<?x?xi32>
  %w = memref.dim %out, %c1 : memref<?x?xi32>
  %pairs = memref.alloc(%rows, %w) : memref<?x?xi32>
  affine.for %y = 0 to %rows {
    affine.for %x = 0 to %w {
      %left = affine.load %in[%y, %x] : memref<?x?xi32>
      %right = affine.load %in[%y, %x + 1] : memref<?x?xi32>
      %sum = arith.addi %left, %right : i32
      affine.store %sum, %pairs[%y, %x] : memref<?x?xi32>
    }
  }
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %above = affine.load %pairs[%y * 2, %x] : memref<?x?xi32>
      %below = affine.load %pairs[%y * 2 + 2, %x] : memref<?x?xi32>
      %difference = arith.subi %above, %below : i32
      affine.store %difference, %out[%y, %x] : memref<?x?xi32>
    }
  }
  return
}

// -----

// Both nests would fail, and the first does.
// run: --input 4x2xi32=1 --input 6x2xi32=0
func.func @narrow(%in: memref<?x?xi32>, %out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %in, %c0 : memref<?x?xi32>
  %h = memref.dim %out, %c0 : memref<?x?xi32>
  %w = memref.dim %out, %c1 : memref<?x?xi32>
  %pairs = memref.alloc(%rows, %w) : memref<?x?xi32>
  affine.for %y = 0 to %rows {
    affine.for %x = 0 to %w {
      %left = affine.load %in[%y, %x] : memref<?x?xi32>
      %right = affine.load %in[%y, %x + 1] : memref<?x?xi32> // fails: index 2 is out of bounds for dimension 1 of size 2
      %sum = arith.addi %left, %right : i32
      affine.store %sum, %pairs[%y, %x] : memref<?x?xi32>
    }
  }
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %above = affine.load %pairs[%y * 2, %x] : memref<?x?xi32>
      %below = affine.load %pairs[%y * 2 + 2, %x] : memref<?x?xi32>
      %difference = arith.subi %above, %below : i32
      affine.store %difference, %out[%y, %x] : memref<?x?xi32>
    }
  }
  return
}

// -----

// Rows that the first nest adds to, or leaves alone, read as zero in a slot that has been used before.
// run: --input 6x3xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0 --input 6x3xi32=0 --expect 6x3xi32=0,0,0,8,8,0,12,8,8,20,8,12,12,0,12,8,0,4
// explain:
// expect: line buffer
func.func @partly_written(%in: memref<?x?xi32>, %out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %h = memref.dim %in, %c0 : memref<?x?xi32>
  %w = memref.dim %in, %c1 : memref<?x?xi32>
  %last = arith.subi %h, %c1 : index
  %moved = memref.alloc(%h, %w) : memref<?x?xi32>
  affine.for %y = 1 to 4 {
    affine.for %x = 0 to %w {
      %old = affine.load %moved[%y + 1, %x] : memref<?x?xi32>
      %more = affine.load %in[%y, %x] : memref<?x?xi32>
      %new = arith.addi %old, %more : i32
      affine.store %new, %moved[%y + 1, %x] : memref<?x?xi32>
    }
  }
  scf.for %y = %c0 to %h step %c1 {
    scf.for %x = %c0 to %w step %c1 {
      %total = scf.for %tap = %c0 to %c3 step %c1 iter_args(%sum = %zero) -> i32 {
        %row = affine.apply affine_map<(y, tap) -> (y + tap - 1)>(%y, %tap)
        %raised = arith.maxsi %row, %c0 : index
        %clamped = arith.minsi %raised, %last : index
        %value = memref.load %moved[%clamped, %x] : memref<?x?xi32>
        %next = arith.addi %sum, %value : i32
        scf.yield %next : i32
      }
      memref.store %total, %out[%y, %x] : memref<?x?xi32>
    }
  }
  return
}

// -----

// The second nest overwrites what the first reads, so the first must run to its end.
// run: --input 6x3xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0 --input 6x3xi32=0 --expect 6x3xi32=0,0,0,8,8,0,12,8,8,20,8,12,12,0,12,8,0,4
// explain:
// expect-not: fused by rows
func.func @in_place(%in: memref<?x?xi32>, %out: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %h = memref.dim %in, %c0 : memref<?x?xi32>
  %w = memref.dim %in, %c1 : memref<?x?xi32>
  %last = arith.subi %h, %c1 : index
  %moved = memref.alloc(%h, %w) : memref<?x?xi32>
  affine.for %y = 1 to 4 {
    affine.for %x = 0 to %w {
      %old = affine.load %moved[%y + 1, %x] : memref<?x?xi32>
      %more = affine.load %in[%y, %x] : memref<?x?xi32>
      %new = arith.addi %old, %more : i32
      affine.store %new, %moved[%y + 1, %x] : memref<?x?xi32>
    }
  }
  scf.for %y = %c0 to %h step %c1 {
    scf.for %x = %c0 to %w step %c1 {
      %total = scf.for %tap = %c0 to %c3 step %c1 iter_args(%sum = %zero) -> i32 {
        %row = affine.apply affine_map<(y, tap) -> (y + tap - 1)>(%y, %tap)
        %raised = arith.maxsi %row, %c0 : index
        %clamped = arith.minsi %raised, %last : index
        %value = memref.load %moved[%clamped, %x] : memref<?x?xi32>
        %next = arith.addi %sum, %value : i32
        scf.yield %next : i32
      }
      memref.store %total, %in[%y, %x] : memref<?x?xi32>
    }
  }
  return
}

// -----

// On tensors, where the fill and the window are one pass.
// run: --input 9x5xi32=0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8,0,4,0,8,8 --expect 7x4xi32=48,48,192,384,48,48,192,384,48,48,192,384,48,48,192,384,48,48,192,384,48,48,192,384,48,48,192,384
// explain:
// expect: fused by rows with 1 other nest
#box = {
  indexing_maps = [affine_map<(y, x, i, j) -> (y + i, x + j)>, affine_map<(y, x, i, j) -> (i, j)>,
                   affine_map<(y, x, i, j) -> (y, x)>],
  iterator_types = ["parallel", "parallel", "reduction", "reduction"]
}
func.func @box(%in: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %zero = arith.constant 0 : i32
  %rows = tensor.dim %in, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %in, %c1 : tensor<?x?xi32>
  %h = arith.subi %rows, %c2 : index
  %w = arith.subi %columns, %c1 : index
  %squares = arith.muli %in, %in : tensor<?x?xi32>
  %window = tensor.empty() : tensor<3x2xi32>
  %zeros = tensor.splat %zero[%h, %w] : tensor<?x?xi32>
  %sums = linalg.generic #box ins(%squares, %window : tensor<?x?xi32>, tensor<3x2xi32>) outs(%zeros : tensor<?x?xi32>) {
  ^bb0(%value: i32, %unused: i32, %sum: i32):
    %next = arith.addi %sum, %value : i32
    linalg.yield %next : i32
  } -> tensor<?x?xi32>
  return %sums : tensor<?x?xi32>
}

// -----

// Padding, and a window that is spelled as slices.
// run: --input 6x4xi32=0,5,3,1,1,0,6,5,4,4,4,4,2,3,4,5,2,4,6,1,4,0,3,6 --expect 6x4xi32=72,81,4,-3,36,26,4,30,-9,50,6,23,27,34,5,32,18,34,16,-6,27,50,9,78
// explain:
// expect: line buffer
func.func @padded(%in: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %h = tensor.dim %in, %c0 : tensor<?x?xi32>
  %w = tensor.dim %in, %c1 : tensor<?x?xi32>
  %padded = tensor.pad %in low[1, 2] high[1, 1] {
  ^bb0(%y: index, %x: index):
    tensor.yield %nine : i32
  } : tensor<?x?xi32> to tensor<?x?xi32>
  %above = tensor.extract_slice %padded[0, 3] [%h, %w] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
  %level = tensor.extract_slice %padded[1, 1] [%h, %w] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
  %below = tensor.extract_slice %padded[2, 0] [%h, %w] [1, 1] : tensor<?x?xi32> to tensor<?x?xi32>
  %product = arith.muli %above, %below : tensor<?x?xi32>
  %result = arith.subi %product, %level : tensor<?x?xi32>
  return %result : tensor<?x?xi32>
}

// -----

// The sink asks for a size of the temporary, which a ring would not have.
// run: --input 5x2xi32=1 --input 5x2xi32=0 --input 0 --expect 5x2xi32=0,0,6,6,6,6,6,6,6,6
func.func @size(%in: memref<?x?xi32>, %out: memref<?x?xi32>, %dim: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = memref.dim %in, %c0 : memref<?x?xi32>
  %w = memref.dim %in, %c1 : memref<?x?xi32>
  %copy = memref.alloc(%h, %w) : memref<?x?xi32>
  affine.for %y = 0 to %h {
    affine.for %x = 0 to %w {
      %element = affine.load %in[%y, %x] : memref<?x?xi32>
      affine.store %element, %copy[%y, %x] : memref<?x?xi32>
    }
  }
  affine.for %y = 1 to %h {
    affine.for %x = 0 to %w {
      %above = affine.load %copy[%y - 1, %x] : memref<?x?xi32>
      %size = memref.dim %copy, %dim : memref<?x?xi32>
      %narrow = arith.index_cast %size : index to i32
      %sum = arith.addi %above, %narrow : i32
      affine.store %sum, %out[%y, %x] : memref<?x?xi32>
    }
  }
  return
}

// -----

// The temporary's elements have a sign in their type, and its first column is read as zero.
// run: --input 4x2xui8=1,2,3,4,5,6,7,8 --input 4x2xui8=9 --expect 4x2xui8=9,9,0,2,0,4,0,6
func.func @unsigned(%in: memref<?x?xui8>, %out: memref<?x?xui8>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %h = memref.dim %in, %c0 : memref<?x?xui8>
  %w = memref.dim %in, %c1 : memref<?x?xui8>
  %copy = memref.alloc(%h, %w) : memref<?x?xui8>
  affine.for %y = 0 to %h {
    affine.for %x = 1 to %w {
      %element = affine.load %in[%y, %x] : memref<?x?xui8>
      affine.store %element, %copy[%y, %x] : memref<?x?xui8>
    }
  }
  affine.for %y = 1 to %h {
    affine.for %x = 0 to %w {
      %above = affine.load %copy[%y - 1, %x] : memref<?x?xui8>
      affine.store %above, %out[%y, %x] : memref<?x?xui8>
    }
  }
  return
}

// -----

// The sink also reads the temporary through a view that it makes itself.
// run: --input true
// prints: 5
func.func @viewed(%runs: i1) -> i32 {
  %in = memref.alloc() : memref<2048x1024xi32>
  %out = memref.alloc() : memref<2048x1024xi32>
  %two = arith.constant 2 : i32
  %three = arith.constant 3 : i32
  affine.store %two, %in[6, 1] : memref<2048x1024xi32>
  affine.store %three, %in[7, 1] : memref<2048x1024xi32>
  %copy = memref.alloc() : memref<2048x1024xi32>
  affine.for %y = 0 to 2048 {
    affine.for %x = 0 to 1024 {
      %element = affine.load %in[%y, %x] : memref<2048x1024xi32>
      affine.store %element, %copy[%y, %x] : memref<2048x1024xi32>
    }
  }
  scf.if %runs {
    %turned = memref.transpose %copy (y, x) -> (x, y) : memref<2048x1024xi32> to memref<1024x2048xi32, strided<[1, 1024]>>
    affine.for %y = 1 to 2048 {
      affine.for %x = 0 to 1024 {
        %above = affine.load %copy[%y - 1, %x] : memref<2048x1024xi32>
        %here = affine.load %turned[%x, %y] : memref<1024x2048xi32, strided<[1, 1024]>>
        %sum = arith.addi %above, %here : i32
        affine.store %sum, %out[%y, %x] : memref<2048x1024xi32>
      }
    }
  }
  %result = affine.load %out[7, 1] : memref<2048x1024xi32>
  return %result : i32
}
