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
