// The IR can be seen after each stage.
// lower: -e f --emit mlir --after import
// expect: linalg.generic
// expect: tensor<4xf32>
// expect-not: linalg.add
// lower: -e f --emit mlir --after bufferize
// expect: irjit.entry
// expect: linalg.generic
// expect-not: tensor<
// lower: -e f --emit mlir --after schedule
// expect-not: linalg.
// lower: -e f --emit mlir --after lower
// expect-not: irjit.own %
func.func @f(%a: tensor<4xf32>) -> tensor<4xf32> {
  %sum = linalg.add ins(%a, %a : tensor<4xf32>, tensor<4xf32>) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  return %sum : tensor<4xf32>
}

// -----

// A test of one pass may state facts as they are printed. Only the access without one is checked.
// lower: --emit mlir --only check-accesses
// expect: irjit.no_alias = array<i64: 0>
// expect: memref.load %m[%i] {irjit.proven}
// expect: arith.cmpi ult, %j
// expect-not: arith.cmpi ult, %i
func.func @f(%m: memref<?xi32>, %i: index, %j: index) attributes {irjit.no_alias = array<i64: 0>} {
  %v = memref.load %m[%i] {irjit.proven} : memref<?xi32>
  memref.store %v, %m[%j] : memref<?xi32>
  return
}

// -----

// At -O1 only the entry point is inlined, into its wrapper.
// lower: -e f -O1 --emit mlir --after inline
// expect: call @helper
// expect-not: call @f
func.func @f(%x: i32) -> i32 {
  %y = call @helper(%x) : (i32) -> i32
  return %y : i32
}

func.func private @helper(%x: i32) -> i32 {
  %y = arith.muli %x, %x : i32
  return %y : i32
}
