// Memory is released after its last use, on whichever side that is.
// lower: --emit mlir --only count-references
// expect: scf.if
// expect: memref.load
// expect: irjit.release %m
// expect: else
// expect: irjit.release %m
// expect-not: irjit.retain
func.func @f(%read: i1, %n: index) -> i32 {
  %m = memref.alloc(%n) : memref<?xi32>
  %r = scf.if %read -> i32 {
    %v = memref.load %m[%n] : memref<?xi32>
    scf.yield %v : i32
  } else {
    %zero = arith.constant 0 : i32
    scf.yield %zero : i32
  }
  return %r : i32
}

// -----

// A result that is returned twice, and an argument, each need another reference.
// lower: --emit mlir --only count-references
// expect: irjit.retain %m
// expect: irjit.retain %x
// expect-not: irjit.release
func.func @f(%x: memref<4xi32>) -> (memref<4xi32>, memref<4xi32>, memref<4xi32>) {
  %m = memref.alloc() : memref<4xi32>
  return %m, %m, %x : memref<4xi32>, memref<4xi32>, memref<4xi32>
}

// -----

// A branch releases what only its other arm needs.
// lower: --emit mlir --only count-references
// expect: cf.cond_br
// expect: irjit.release %m
// expect-not: irjit.retain
func.func @f(%keep: i1) -> memref<4xi32> {
  %m = memref.alloc() : memref<4xi32>
  cf.cond_br %keep, ^done(%m : memref<4xi32>), ^other
^other:
  %new = memref.alloc() : memref<4xi32>
  cf.br ^done(%new : memref<4xi32>)
^done(%r: memref<4xi32>):
  return %r : memref<4xi32>
}

// -----

// An `alloca` that outlives its function, a use after `dealloc` and a second `dealloc` are harmless.
// run:
// prints: 7
func.func private @make() -> memref<i32> attributes {no_inline} {
  %seven = arith.constant 7 : i32
  %m = memref.alloca() : memref<i32>
  memref.store %seven, %m[] : memref<i32>
  return %m : memref<i32>
}
func.func @main() -> i32 {
  %m = call @make() : () -> memref<i32>
  memref.dealloc %m : memref<i32>
  memref.dealloc %m : memref<i32>
  %other = call @make() : () -> memref<i32>
  %zero = arith.constant 0 : i32
  memref.store %zero, %other[] : memref<i32>
  %v = memref.load %m[] : memref<i32>
  return %v : i32
}

// -----

// Only a kernel that may follow an address keeps the memory behind it.
// lower: --emit mlir --after count-references -e safe
// expect-not: irjit.retain
// lower: --emit mlir --after count-references -e unsafe
// expect: irjit.retain
func.func @safe(%n: index) -> index {
  %m = memref.alloc(%n) : memref<?xi32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<?xi32> -> index
  return %address : index
}
func.func @unsafe(%n: index) -> i32 {
  %address = call @safe(%n) : (index) -> index
  %int = arith.index_cast %address : index to i64
  %pointer = llvm.inttoptr %int : i64 to !llvm.ptr
  %v = llvm.load %pointer : !llvm.ptr -> i32
  return %v : i32
}

// -----

// A result that begins less than one element into its block is not that block.
// run:
// prints: 1 2 3 4
func.func @f() -> memref<vector<4xi32>> {
  %c4 = arith.constant 4 : index
  %bytes = memref.alloc() : memref<20xi8>
  %view = memref.view %bytes[%c4][] : memref<20xi8> to memref<vector<4xi32>>
  %lanes = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  memref.store %lanes, %view[] : memref<vector<4xi32>>
  return %view : memref<vector<4xi32>>
}
