// A store that never runs must not move to after the loop, where it would write to a constant.
// run: --input 9
// prints: 7
memref.global "private" constant @best : memref<1xi32> = dense<7>

func.func @f(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %best = memref.get_global @best : memref<1xi32>
  scf.for %i = %c0 to %n step %c1 {
    %old = memref.load %best[%c0] : memref<1xi32>
    %wide = arith.index_cast %i : index to i32
    %new = arith.shrui %wide, %old : i32
    %wins = arith.cmpi sgt, %new, %old : i32
    scf.if %wins {
      memref.store %new, %best[%c0] : memref<1xi32>
    }
  }
  %r = memref.load %best[%c0] : memref<1xi32>
  return %r : i32
}

// -----

// The accumulator is one of the elements that are summed, so it must stay in memory.
// run: --input 4xi32=1,2,3,4 --input 2
// prints: 16
func.func @f(%a: memref<?xi32>, %k: index) -> i32 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xi32>
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xi32>
    %old = affine.load %a[symbol(%k)] : memref<?xi32>
    %new = arith.addi %old, %x : i32
    affine.store %new, %a[symbol(%k)] : memref<?xi32>
  }
  %r = memref.load %a[%k] : memref<?xi32>
  return %r : i32
}

// -----

// To store a memref is not to store into it.
// run: --input 3
// prints: 3
func.func @main(%x: i32) -> i32 {
  %m = memref.alloca() : memref<i32>
  %mm = memref.alloca() : memref<1xmemref<i32>>
  %c0 = arith.constant 0 : index
  memref.store %x, %m[] : memref<i32>
  memref.store %m, %mm[%c0] : memref<1xmemref<i32>>
  %p = memref.load %mm[%c0] : memref<1xmemref<i32>>
  %v = memref.load %p[] : memref<i32>
  return %v : i32
}

// -----

// There are no constants of an unsigned type.
// run: --input 2xui32=3 --expect 2xui32=0,3
func.func @main(%x: memref<2xui32>) {
  %m = memref.alloca() : memref<ui32>
  %c0 = arith.constant 0 : index
  %v = memref.load %m[] : memref<ui32>
  memref.store %v, %x[%c0] : memref<2xui32>
  return
}
