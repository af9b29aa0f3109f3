// Memory that is read before it is written keeps its zeros.
// lower: --emit mlir --only skip-zeroing
// expect: %whole = memref.alloc() {irjit.uninitialised}
// expect: %read = memref.alloc() :
func.func @f(%x: memref<4xi32>) {
  %whole = memref.alloc() : memref<4xi32>
  %read = memref.alloc() : memref<4xi32>
  memref.copy %read, %whole : memref<4xi32> to memref<4xi32>
  memref.copy %x, %read : memref<4xi32> to memref<4xi32>
  return
}

// -----

// Loop nests that write every element, each beside one that nearly does.
// lower: --emit mlir --only skip-zeroing
// expect: %turned = memref.alloc(%m, %n) {irjit.uninitialised}
// expect: %summed = memref.alloc(%n, %m) {irjit.uninitialised}
// expect: %either = memref.alloc(%n, %m) {irjit.uninitialised}
// expect: %early = memref.alloc(%n, %m) :
// expect: %sometimes = memref.alloc(%n, %m) :
// expect: %diagonal = memref.alloc(%n, %n) :
// expect: %wider = memref.alloc(%n, %n) :
// expect: %late = memref.alloc(%n, %m) :
// expect: %stepped = memref.alloc(%n, %m) :
!m = memref<?x?xi32>
func.func @f(%n: index, %m: index, %v: i32, %c: i1) -> (!m, !m, !m, !m, !m, !m, !m, !m, !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %turned = memref.alloc(%m, %n) : !m
  %summed = memref.alloc(%n, %m) : !m
  %either = memref.alloc(%n, %m) : !m
  %early = memref.alloc(%n, %m) : !m
  %sometimes = memref.alloc(%n, %m) : !m
  %diagonal = memref.alloc(%n, %n) : !m
  %wider = memref.alloc(%n, %n) : !m
  %late = memref.alloc(%n, %m) : !m
  %stepped = memref.alloc(%n, %m) : !m
  scf.for %i = %c0 to %n step %c1 {
    scf.for %j = %c0 to %m step %c1 {
      memref.store %v, %turned[%j, %i] : !m
      memref.store %v, %summed[%i, %j] : !m
      scf.for %k = %c0 to %n step %c1 {
        %old = memref.load %summed[%i, %j] : !m
        %new = arith.addi %old, %v : i32
        memref.store %new, %summed[%i, %j] : !m
      }
      %zero = memref.load %early[%i, %j] : !m
      memref.store %zero, %early[%i, %j] : !m
      scf.if %c {
        memref.store %v, %either[%i, %j] : !m
        memref.store %v, %sometimes[%i, %j] : !m
      } else {
        memref.store %zero, %either[%i, %j] : !m
      }
      memref.store %v, %wider[%i, %j] : !m
    }
    memref.store %v, %diagonal[%i, %i] : !m
    scf.for %j = %c1 to %m step %c1 {
      memref.store %v, %late[%i, %j] : !m
    }
    scf.for %j = %c0 to %m step %c2 {
      memref.store %v, %stepped[%i, %j] : !m
    }
  }
  return %turned, %summed, %either, %early, %sometimes, %diagonal, %wider, %late, %stepped
    : !m, !m, !m, !m, !m, !m, !m, !m, !m
}

// -----

// Flat and interleaved subscripts, and a row that each round writes before it reads it.
// lower: --emit mlir --only skip-zeroing
// expect: %flat = memref.alloc() {irjit.uninitialised}
// expect: %gaps = memref.alloc() :
// expect: %row = memref.alloc() {irjit.uninitialised}
// expect: %unsure = memref.alloc() :
!m = memref<96xi32>
func.func @f(%n: index, %v: i32) -> (!m, !m, memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %c8 = arith.constant 8 : index
  %c16 = arith.constant 16 : index
  %flat = memref.alloc() : !m
  %gaps = memref.alloc() : !m
  %row = memref.alloc() : !m
  %unsure = memref.alloc() : memref<i32>
  scf.for %i = %c0 to %c6 step %c1 {
    scf.for %j = %c0 to %c8 step %c1 {
      %start = arith.muli %i, %c16 : index
      %pair = arith.muli %j, %c2 : index
      %even = arith.addi %start, %pair : index
      %odd = arith.addi %even, %c1 : index
      memref.store %v, %flat[%odd] : !m
      memref.store %v, %flat[%even] : !m
      memref.store %v, %gaps[%even] : !m
    }
  }
  scf.for %round = %c0 to %n step %c1 {
    memref.copy %flat, %row : !m to !m
    %w = memref.load %row[%round] : !m
    memref.store %w, %unsure[] : memref<i32>
  }
  return %flat, %gaps, %unsure : !m, !m, memref<i32>
}

// -----

// A border whose sides overlap, around an interior. Without its right side, zeros show.
// lower: --emit mlir --only skip-zeroing
// expect: %framed = memref.alloc(%rows) {irjit.uninitialised}
// expect: %open = memref.alloc(%rows) :
!m = memref<?x6xi32>
!row = memref<6xi32, strided<[1], offset: ?>>
!part = memref<?x?xi32, strided<[6, 1], offset: ?>>
func.func @f(%n: index, %v: i32, %x: memref<?x?xi32>) -> (!m, !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %rows = arith.addi %n, %c2 : index
  %last = arith.addi %n, %c1 : index
  %framed = memref.alloc(%rows) : !m
  %top = memref.subview %framed[%c0, 0] [1, 6] [1, 1] : !m to !row
  %bottom = memref.subview %framed[%last, 0] [1, 6] [1, 1] : !m to !row
  %left = memref.subview %framed[%c0, 0] [%rows, %c1] [1, 1] : !m to !part
  %right = memref.subview %framed[%c0, %c5] [%rows, %c1] [1, 1] : !m to !part
  %inside = memref.subview %framed[%c1, 1] [%n, %c4] [1, 1] : !m to !part
  linalg.generic {indexing_maps = [affine_map<(j) -> (j)>, affine_map<(j) -> (j)>], iterator_types = ["parallel"]}
      outs(%top, %bottom : !row, !row) {
  ^bb0(%a: i32, %b: i32):
    linalg.yield %v, %v : i32, i32
  }
  memref.copy %x, %left : memref<?x?xi32> to !part
  memref.copy %x, %right : memref<?x?xi32> to !part
  memref.copy %x, %inside : memref<?x?xi32> to !part

  %open = memref.alloc(%rows) : !m
  %most = memref.subview %open[%c0, 0] [%rows, %c5] [1, 1] : !m to !part
  memref.copy %x, %most : memref<?x?xi32> to !part
  return %framed, %open : !m, !m
}

// -----

// Slices that cover a tensor between them.
// run: --input 2xi32=1,2 --input 3xi32=3,4,5
// prints: 1 2
// prints: 3 4 5
// prints: 1 2 3 4 5
// lower: -e f --emit mlir --after check
// expect: irjit.uninitialised
func.func @f(%a: tensor<?xi32>, %b: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %m = tensor.dim %b, %c0 : tensor<?xi32>
  %both = arith.addi %n, %m : index
  %empty = tensor.empty(%both) : tensor<?xi32>
  %half = tensor.insert_slice %b into %empty[%n] [%m] [1] : tensor<?xi32> into tensor<?xi32>
  %whole = tensor.insert_slice %a into %half[0] [%n] [1] : tensor<?xi32> into tensor<?xi32>
  return %whole : tensor<?xi32>
}

// -----

// The size wraps to a small number while the loop does not run, and nothing writes.
// lower: --emit mlir --only skip-zeroing
// expect: %m = memref.alloc(%size) :
func.func @f(%from: index, %to: index, %v: i32) -> memref<?xi32> {
  %c1 = arith.constant 1 : index
  %size = arith.subi %to, %from : index
  %m = memref.alloc(%size) : memref<?xi32>
  scf.for %i = %from to %to step %c1 {
    %at = arith.subi %i, %from : index
    memref.store %v, %m[%at] : memref<?xi32>
  }
  return %m : memref<?xi32>
}
