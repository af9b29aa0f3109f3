// Nests that are alike share a function. The seed makes the pass take this function for a large one.
// lower: --emit mlir --only outline --plan-seed 8
// expect: call @irjit.kernel.1(%n, %x)
// expect: call @irjit.kernel.1(%n, %
// expect-not: irjit.kernel.2
func.func @f(%n: index, %x: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %once = scf.for %i = %c0 to %n step %c1 iter_args(%v0 = %x) -> index {
    %v1 = arith.addi %v0, %i : index  %v2 = arith.muli %v1, %i : index  %v3 = arith.addi %v2, %i : index
    %v4 = arith.muli %v3, %i : index  %v5 = arith.addi %v4, %i : index  %v6 = arith.muli %v5, %i : index
    %v7 = arith.addi %v6, %i : index  %v8 = arith.muli %v7, %i : index  %v9 = arith.addi %v8, %i : index
    %v10 = arith.muli %v9, %i : index  %v11 = arith.addi %v10, %i : index  %v12 = arith.muli %v11, %i : index
    scf.yield %v12 : index
  }
  %twice = scf.for %i = %c0 to %n step %c1 iter_args(%v0 = %once) -> index {
    %v1 = arith.addi %v0, %i : index  %v2 = arith.muli %v1, %i : index  %v3 = arith.addi %v2, %i : index
    %v4 = arith.muli %v3, %i : index  %v5 = arith.addi %v4, %i : index  %v6 = arith.muli %v5, %i : index
    %v7 = arith.addi %v6, %i : index  %v8 = arith.muli %v7, %i : index  %v9 = arith.addi %v8, %i : index
    %v10 = arith.muli %v9, %i : index  %v11 = arith.addi %v10, %i : index  %v12 = arith.muli %v11, %i : index
    scf.yield %v12 : index
  }
  return %twice : index
}

// -----

// They do not if they can fail, since each error names its own line.
// lower: --emit mlir --only outline --plan-seed 8
// expect: call @irjit.kernel.1(
// expect: call @irjit.kernel.2(
func.func @f(%n: index, %x: index, %fine: i1) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %once = scf.for %i = %c0 to %n step %c1 iter_args(%v0 = %x) -> index {
    %v1 = arith.addi %v0, %i : index  %v2 = arith.muli %v1, %i : index  %v3 = arith.addi %v2, %i : index
    %v4 = arith.muli %v3, %i : index  %v5 = arith.addi %v4, %i : index  %v6 = arith.muli %v5, %i : index
    %v7 = arith.addi %v6, %i : index  %v8 = arith.muli %v7, %i : index  %v9 = arith.addi %v8, %i : index
    %v10 = arith.muli %v9, %i : index  %v11 = arith.addi %v10, %i : index  %v12 = arith.muli %v11, %i : index
    irjit.check assertion %fine, ["it is not fine"]()
    scf.yield %v12 : index
  }
  %twice = scf.for %i = %c0 to %n step %c1 iter_args(%v0 = %once) -> index {
    %v1 = arith.addi %v0, %i : index  %v2 = arith.muli %v1, %i : index  %v3 = arith.addi %v2, %i : index
    %v4 = arith.muli %v3, %i : index  %v5 = arith.addi %v4, %i : index  %v6 = arith.muli %v5, %i : index
    %v7 = arith.addi %v6, %i : index  %v8 = arith.muli %v7, %i : index  %v9 = arith.addi %v8, %i : index
    %v10 = arith.muli %v9, %i : index  %v11 = arith.addi %v10, %i : index  %v12 = arith.muli %v11, %i : index
    irjit.check assertion %fine, ["it is not fine"]()
    scf.yield %v12 : index
  }
  return %twice : index
}

// -----

// A deep nest is cut into parts.
// run: --input=2 --input=2xi32=1,2 --expect=2xi32=513,514
// lower: -e f --emit mlir --after outline
// expect: call @irjit.kernel.
!m = memref<?xi32>
func.func @f(%n: index, %m: !m) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i0 = %c0 to %n step %c1 {
    scf.for %i1 = %c0 to %n step %c1 {
      scf.for %i2 = %c0 to %n step %c1 {
        scf.for %i3 = %c0 to %n step %c1 {
          scf.for %i4 = %c0 to %n step %c1 {
            scf.for %i5 = %c0 to %n step %c1 {
              scf.for %i6 = %c0 to %n step %c1 {
                scf.for %i7 = %c0 to %n step %c1 {
                  scf.for %i8 = %c0 to %n step %c1 {
                    scf.for %i9 = %c0 to %n step %c1 {
                      scf.for %i10 = %c0 to %n step %c1 {
                        %old = memref.load %m[%i10] : !m
                        %word = arith.index_cast %i0 : index to i32
                        %new = arith.addi %old, %word : i32
                        memref.store %new, %m[%i10] : !m
                      }
                    }
                  }
                }
              }
            }
          }
        }
      }
    }
  }
  return
}

// -----

// A constant that begins a part stays for the ops after it. The seed makes 25 accesses a long block.
// lower: --emit mlir --only outline --plan-seed 2
// expect: call @irjit.kernel.1(%m)
// expect: %x = arith.constant 7
// expect: return %x
!m = memref<i32>
func.func @f(%m: !m) -> i32 {
  %x = arith.constant 7 : i32
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m
  return %x : i32
}

// -----

// A view that one part makes is passed to the next, which could not reach its operands.
// lower: --emit mlir --only outline --plan-seed 2
// expect: call @irjit.kernel.1(%i, %all, %x) : (index, memref<?xi32>, i32) -> memref<i32, strided<[], offset: ?>>
// expect: : (i32, memref<i32, strided<[], offset: ?>>) -> ()
!m = memref<i32, strided<[], offset: ?>>
func.func @f(%all: memref<?xi32>, %i: index, %x: i32) {
  %at = arith.muli %i, %i : index
  %m = irjit.view %all + %at offset %at sizes[] strides[] : memref<?xi32> to !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  return
}

// -----

// Stack memory stays in its frame, even behind a raw pointer.
// lower: --emit mlir --only outline --plan-seed 2
// expect: llvm.alloca
// expect: llvm.load
// expect-not: irjit.kernel.
!m = memref<i32>
func.func @f(%m: !m, %x: i32, %count: i64) -> i32 {
  %pointer = llvm.alloca %count x i32 : (i64) -> !llvm.ptr
  llvm.store %x, %pointer : i32, !llvm.ptr
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m  memref.store %x, %m[] : !m
  memref.store %x, %m[] : !m
  %r = llvm.load %pointer : !llvm.ptr -> i32
  return %r : i32
}

// -----

// In a large function, a nest takes its own stack memory with it, and a long formula goes too.
// lower: --emit mlir --only outline --plan-seed 8
// expect: call @irjit.kernel.1(%n, %x)
// expect: call @irjit.kernel.2(
// expect: func.func private @irjit.kernel.1
// expect: memref.alloca
func.func @f(%n: index, %x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v0 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %x) -> f32 {
    %cell = memref.alloca() : memref<f32>
    memref.store %sum, %cell[] : memref<f32>
    %next = memref.load %cell[] : memref<f32>
    scf.yield %next : f32
  }
  %v1 = arith.mulf %v0, %x : f32  %v2 = arith.mulf %v1, %x : f32  %v3 = arith.mulf %v2, %x : f32
  %v4 = arith.mulf %v3, %x : f32  %v5 = arith.mulf %v4, %x : f32  %v6 = arith.mulf %v5, %x : f32
  %v7 = arith.mulf %v6, %x : f32  %v8 = arith.mulf %v7, %x : f32  %v9 = arith.mulf %v8, %x : f32
  %v10 = arith.mulf %v9, %x : f32  %v11 = arith.mulf %v10, %x : f32  %v12 = arith.mulf %v11, %x : f32
  %v13 = arith.mulf %v12, %x : f32  %v14 = arith.mulf %v13, %x : f32  %v15 = arith.mulf %v14, %x : f32
  return %v15 : f32
}
