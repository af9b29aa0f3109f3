// Memory that may become a result is no temporary, whichever way it gets there.
// lower: --emit mlir --only find-temporaries
// expect: %inner = memref.alloc() :
// expect: %chosen = memref.alloc() :
// expect: %passed = memref.alloc() :
// expect: %given = memref.alloc() :
// expect: %read = memref.alloc() {irjit.temporary}
// expect: %sliced = memref.alloc() {irjit.temporary}
!m = memref<8xi32>
func.func private @either(%c: i1, %m: !m) -> !m {
  %inner = memref.alloc() : !m
  %r = arith.select %c, %m, %inner : !m
  return %r : !m
}
func.func @f(%c: i1, %g: (!m) -> !m) -> (!m, !m, memref<4xi32>) {
  %chosen = memref.alloc() : !m
  %passed = memref.alloc() : !m
  %given = memref.alloc() : !m
  %read = memref.alloc() : !m
  %sliced = memref.alloc() : !m
  memref.copy %read, %chosen : !m to !m
  %a = scf.if %c -> !m {
    scf.yield %chosen : !m
  } else {
    %r = func.call @either(%c, %passed) : (i1, !m) -> !m
    scf.yield %r : !m
  }
  %b = func.call_indirect %g(%given) : (!m) -> !m
  %half = memref.subview %sliced[0] [4] [1] : !m to memref<4xi32, strided<[1]>>
  %copy = irjit.own %half : memref<4xi32, strided<[1]>> to memref<4xi32>
  return %a, %b, %copy : !m, !m, memref<4xi32>
}

// -----

// A temporary that takes over the memory of another is zero.
// run: --input 5000
// prints: 0
// lower: -e f --emit llvm
// expect: irjit_allocate_temporary
func.func @f(%n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %total = affine.for %round = 0 to 3 iter_args(%before = %zero) -> i32 {
    %m = memref.alloc(%n) : memref<?xi32>
    %after = affine.for %i = 0 to %n iter_args(%sum = %before) -> i32 {
      %old = memref.load %m[%i] : memref<?xi32>
      memref.store %one, %m[%i] : memref<?xi32>
      %next = arith.addi %sum, %old : i32
      affine.yield %next : i32
    }
    affine.yield %after : i32
  }
  return %total : i32
}

// -----

// A view that leaves less than one element of its block may be taken over, and so become a result.
// run: --input=7 --expect=2000xi32=7
func.func @f(%x: i32) -> memref<2000xi32> {
  %c0 = arith.constant 0 : index
  %bytes = memref.alloc() : memref<8003xi8>
  %words = memref.view %bytes[%c0][] : memref<8003xi8> to memref<2000xi32>
  linalg.fill ins(%x : i32) outs(%words : memref<2000xi32>)
  %r = bufferization.clone %words : memref<2000xi32> to memref<2000xi32>
  return %r : memref<2000xi32>
}
