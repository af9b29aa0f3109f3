// A loop over a memref's own size needs no check.
// lower: --emit mlir --after prove-checks
// expect-not: irjit.check
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %size step %c1 iter_args(%acc = %zero) -> i32 {
    %v = memref.load %x[%i] : memref<?xi32>
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// Nor does an access under a condition that implies its bounds.
// lower: --emit mlir --after prove-checks
// expect-not: irjit.check
// run: --input=4xi32=10,11,12,13 --input=9
// prints: 46
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %j = arith.subi %i, %c1 : index
    %inside = arith.cmpi ult, %j, %size : index
    %v = scf.if %inside -> i32 {
      %e = memref.load %x[%j] : memref<?xi32>
      scf.yield %e : i32
    } else {
      scf.yield %zero : i32
    }
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// The error names the first index that fails, not the loop's last.
// explain:
// expect: hoisted
// expect-not: stays in the loop
// run: --input=4xi32=10,11,12,13 --input=3
// prints: 36
// run: --input=4xi32=10,11,12,13 --input=-5
// prints: 0
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %j = arith.addi %i, %c1 : index
    %v = memref.load %x[%j] : memref<?xi32>
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// run: --input=4xi32=10,11,12,13 --input=4
// run: --input=4xi32=10,11,12,13 --input=100
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %j = arith.addi %i, %c1 : index
    %v = memref.load %x[%j] : memref<?xi32> // fails: index 4 is out of bounds
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// A step may jump over the end.
// explain:
// expect: hoisted
// expect-not: stays in the loop
// run: --input=4xi32=10,11,12,13 --input=6 --input=3
// prints: 23
func.func @f(%x: memref<?xi32>, %n: index, %step: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %step iter_args(%acc = %zero) -> i32 {
    %v = memref.load %x[%i] : memref<?xi32>
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// run: --input=4xi32=10,11,12,13 --input=7 --input=3
func.func @f(%x: memref<?xi32>, %n: index, %step: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %step iter_args(%acc = %zero) -> i32 {
    %v = memref.load %x[%i] : memref<?xi32> // fails: index 6 is out of bounds
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// A product of a counter and a stride.
// explain:
// expect: hoisted
// expect-not: stays in the loop
// run: --input=4xi32=10,11,12,13 --input=2 --input=3
// prints: 23
// run: --input=4xi32=10,11,12,13 --input=9 --input=0
// prints: 90
// run: --input=4xi32=10,11,12,13 --input=1 --input=-7
// prints: 10
func.func @f(%x: memref<?xi32>, %n: index, %stride: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %j = arith.muli %i, %stride : index
    %v = memref.load %x[%j] : memref<?xi32>
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// run: --input=4xi32=10,11,12,13 --input=3 --input=2
// run: --input=4xi32=10,11,12,13 --input=2 --input=-1
// run: --input=4xi32=10,11,12,13 --input=5 --input=4611686018427387904
func.func @f(%x: memref<?xi32>, %n: index, %stride: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %j = arith.muli %i, %stride : index
    %v = memref.load %x[%j] : memref<?xi32> // fails: is out of bounds
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// A narrow counter that wraps is no longer in order.
// explain:
// expect: hoisted
// expect-not: stays in the loop
// run: --input=300xi32=1 --input=128
// prints: 128
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %byte = arith.index_cast %i : index to i8
    %j = arith.index_cast %byte : i8 to index
    %v = memref.load %x[%j] : memref<?xi32>
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// run: --input=300xi32=1 --input=129
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %byte = arith.index_cast %i : index to i8
    %j = arith.index_cast %byte : i8 to index
    %v = memref.load %x[%j] : memref<?xi32> // fails: index -128 is out of bounds
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// A quotient.
// explain:
// expect: hoisted
// expect-not: stays in the loop
// run: --input=4xi32=10,11,12,13 --input=12
// prints: 138
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %j = affine.apply affine_map<(i) -> (i floordiv 3)>(%i)
    %v = memref.load %x[%j] : memref<?xi32>
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// run: --input=4xi32=10,11,12,13 --input=13
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %j = affine.apply affine_map<(i) -> (i floordiv 3)>(%i)
    %v = memref.load %x[%j] : memref<?xi32> // fails: index 4 is out of bounds
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// An index from data keeps its check.
// explain:
// expect: stays in the loop
// run: --input=3xi32=2,0,3 --input=2
// prints: 5
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %j32 = memref.load %x[%i] : memref<?xi32>
    %j = arith.index_cast %j32 : i32 to index
    %v = memref.load %x[%j] : memref<?xi32>
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// run: --input=3xi32=2,0,3 --input=3
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %size = memref.dim %x, %c0 : memref<?xi32>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %j32 = memref.load %x[%i] : memref<?xi32>
    %j = arith.index_cast %j32 : i32 to index
    %v = memref.load %x[%j] : memref<?xi32> // fails: index 3 is out of bounds
    %next = arith.addi %acc, %v : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// The difference of two counters in a triangle.
// explain:
// expect: hoisted
// expect-not: stays in the loop
// run: --input=4xi32=10,11,12,13 --input=5
// prints: 110
func.func @f(%x: memref<?xi32>, %n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to %n iter_args(%outer = %zero) -> i32 {
    %row = affine.for %j = 0 to affine_map<(i) -> (i)>(%i) iter_args(%acc = %outer) -> i32 {
      %v = affine.load %x[%i - %j - 1] : memref<?xi32>
      %next = arith.addi %acc, %v : i32
      affine.yield %next : i32
    }
    affine.yield %row : i32
  }
  return %sum : i32
}

// -----

// lower: --emit mlir --after drop-unwanted-checks
// expect-not: irjit.check
func.func @f(%x: memref<?xi32>, %i: index) -> i32 attributes {irjit.unchecked} {
  %v = memref.load %x[%i] : memref<?xi32>
  return %v : i32
}

// -----

// A short loop that keeps its check is unrolled. An odd count still ends where it should.
// run: --input=3xindex=2,0,1 --input=3xf32=1,20,300
// prints: 3.210000e+02
// lower: --emit llvm -e f
// expect: fadd
// expect: fadd
func.func @f(%at: memref<?xindex>, %x: memref<?xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %at, %c0 : memref<?xindex>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%so_far = %zero) -> f32 {
    %j = memref.load %at[%i] : memref<?xindex>
    %v = memref.load %x[%j] : memref<?xf32>
    %next = arith.addf %so_far, %v : f32
    scf.yield %next : f32
  }
  return %sum : f32
}

// -----

// An array that is read only under a flag may be empty without it. The guard then holds too.
// run: --input 0xi32=0 --input 3xi32=7 --input 0 --expect 3xi32=7
// run: --input 3xi32=1,2,3 --input 3xi32=7 --input 1 --expect 3xi32=1,2,3
// lower: --emit mlir --after hoist-checks
// expect: arith.xori %is_given
// expect: arith.ori
// expect: scf.for
func.func @optional(%bias: memref<?xi32>, %out: memref<?xi32>, %is_given: i1) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %out, %c0 : memref<?xi32>
  affine.for %i = 0 to %n {
    scf.if %is_given {
      %x = memref.load %bias[%i] : memref<?xi32>
      memref.store %x, %out[%i] : memref<?xi32>
    }
  }
  return
}
