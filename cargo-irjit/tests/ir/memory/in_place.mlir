// A carried tensor is updated in plain memory.
// lower: --emit mlir --after update-in-place
// expect-not: irjit.own
// expect-not: iter_args
// run: --input=5
// prints: 5
func.func @f(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %ones = tensor.splat %one[%n] : tensor<?xi32>
  %sums = scf.for %i = %c1 to %n step %c1 iter_args(%t = %ones) -> tensor<?xi32> {
    %before = arith.subi %i, %c1 : index
    %v = tensor.extract %t[%before] : tensor<?xi32>
    %w = arith.addi %v, %one : i32
    %u = tensor.insert %w into %t[%i] : tensor<?xi32>
    scf.yield %u : tensor<?xi32>
  }
  %last = arith.subi %n, %c1 : index
  %r = tensor.extract %sums[%last] : tensor<?xi32>
  return %r : i32
}

// -----

// If its first value is needed again, it is copied once, before the loop.
// lower: --emit mlir --after update-in-place
// expect: irjit.own
// expect: scf.for
// expect-not: iter_args
// run: --input=5
// prints: 4
func.func @f(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %ones = tensor.splat %one[%n] : tensor<?xi32>
  %sums = scf.for %i = %c1 to %n step %c1 iter_args(%t = %ones) -> tensor<?xi32> {
    %before = arith.subi %i, %c1 : index
    %v = tensor.extract %t[%before] : tensor<?xi32>
    %w = arith.addi %v, %one : i32
    %u = tensor.insert %w into %t[%i] : tensor<?xi32>
    scf.yield %u : tensor<?xi32>
  }
  %last = arith.subi %n, %c1 : index
  %r = tensor.extract %sums[%last] : tensor<?xi32>
  %old = tensor.extract %ones[%last] : tensor<?xi32>
  %d = arith.subi %r, %old : i32
  return %d : i32
}

// -----

// Slices of a view of a shared output are read before any is written.
// run: --input=4xi32=1,2,3,4 --expect=4xi32=3,4,1,2
func.func @f(%t: tensor<4xi32>) -> tensor<4xi32> {
  %r = scf.forall (%i) in (1) shared_outs(%o = %t) -> tensor<4xi32> {
    %rows = tensor.expand_shape %o [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
    %a = tensor.extract_slice %rows[0, 0] [1, 2] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
    %b = tensor.extract_slice %rows[1, 0] [1, 2] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %a into %o[2] [2] [1] : tensor<2xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %b into %o[0] [2] [1] : tensor<2xi32> into tensor<4xi32>
    }
  }
  return %r : tensor<4xi32>
}

// -----

// A layout must have room for the tensor.
// run: --input=2x2xi32=1,2,3,4
// prints: 4
func.func @f(%t: tensor<?x?xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %m = bufferization.to_buffer %t : tensor<?x?xi32> to memref<?x?xi32, strided<[2, 1]>>
  %v = memref.load %m[%c1, %c1] : memref<?x?xi32, strided<[2, 1]>>
  return %v : i32
}

// -----

// run: --input=2x3xi32=0
func.func @f(%t: tensor<?x?xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %m = bufferization.to_buffer %t : tensor<?x?xi32> to memref<?x?xi32, strided<[2, 1]>> // fails: elements overlap
  %v = memref.load %m[%c1, %c1] : memref<?x?xi32, strided<[2, 1]>>
  return %v : i32
}

// -----

// A carried memref is not a tensor: the first round writes the memory that came in.
// run: --input 2
// prints: 7
func.func @main(%n: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %a = memref.alloc() : memref<4xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%m = %a) -> memref<4xi32> {
    memref.store %seven, %m[%c0] : memref<4xi32>
    %c = bufferization.clone %m : memref<4xi32> to memref<4xi32>
    scf.yield %c : memref<4xi32>
  }
  %x = memref.load %a[%c0] : memref<4xi32>
  return %x : i32
}
