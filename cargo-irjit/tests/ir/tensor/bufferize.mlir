// A constant is a global, which an update leaves alone. A splat is a fill.
// run: --expect=2xi32=20,14
// lower: -e f --emit mlir --after tensors-to-memrefs
// expect: memref.global "private" constant
// expect: dense<[1, 2]>
// expect-not: dense<10>
func.func @f() -> tensor<2xi32> {
  %c0 = arith.constant 0 : index
  %list = arith.constant dense<[1, 2]> : tensor<2xi32>
  %tens = arith.constant dense<10> : tensor<2xi32>
  %nine = arith.constant 9 : i32
  %changed = tensor.insert %nine into %list[%c0] : tensor<2xi32>
  %sum = arith.addi %changed, %list : tensor<2xi32>
  %r = arith.addi %sum, %tens : tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// A slice that is only read is a view.
// run: --input=2x2xi32=1,2,3,4 --expect=2xi32=6,8
// lower: -e f --emit mlir --after tensors-to-memrefs
// expect: memref.subview
// expect-not: = irjit.own
func.func @f(%t: tensor<2x2xi32>) -> tensor<2xi32> {
  %s = tensor.extract_slice %t[1, 0] [1, 2] [1, 1] : tensor<2x2xi32> to tensor<2xi32>
  %r = arith.addi %s, %s : tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// Slices that outlast an update are copied, so that the whole need not be.
// run: --input=2x2xi32=1,2,3,4 --expect=2x2xi32=3,4,1,2
// lower: -e f --emit mlir --after tensors-to-memrefs
// expect: to memref<2xi32>
// expect: to memref<2xi32>
// expect: irjit.own %t
func.func @f(%t: tensor<?x2xi32>) -> tensor<?x2xi32> {
  %first = tensor.extract_slice %t[0, 0] [1, 2] [1, 1] : tensor<?x2xi32> to tensor<2xi32>
  %second = tensor.extract_slice %t[1, 0] [1, 2] [1, 1] : tensor<?x2xi32> to tensor<2xi32>
  %half = tensor.insert_slice %first into %t[1, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<?x2xi32>
  %r = tensor.insert_slice %second into %half[0, 0] [1, 2] [1, 1] : tensor<2xi32> into tensor<?x2xi32>
  return %r : tensor<?x2xi32>
}

// -----

// The iterations of a forall share one output, and its first value is unchanged.
// run: --input=4xi32=1,2,3,4 --expect=4xi32=0,2,6,12
func.func @f(%t: tensor<4xi32>) -> tensor<4xi32> {
  %squares = scf.forall (%i) = (0) to (4) step (2) shared_outs(%out = %t) -> tensor<4xi32> {
    %tile = tensor.extract_slice %out[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
    %squared = arith.muli %tile, %tile : tensor<2xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %squared into %out[%i] [2] [1] : tensor<2xi32> into tensor<4xi32>
    }
  }
  %r = arith.subi %squares, %t : tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// Tensors pass through function values and branches.
// run: --input=2xi32=1,2 --input=1 --expect=2xi32=10,4
// run: --input=2xi32=1,2 --input=0 --expect=2xi32=2,4
func.func private @set(%t: tensor<?xi32>) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %r = tensor.insert %nine into %t[%c0] : tensor<?xi32>
  return %r : tensor<?xi32>
}
func.func @f(%t: tensor<?xi32>, %change: i1) -> tensor<?xi32> {
  cf.cond_br %change, ^change, ^add(%t : tensor<?xi32>)
^change:
  %set = func.constant @set : (tensor<?xi32>) -> tensor<?xi32>
  %changed = func.call_indirect %set(%t) : (tensor<?xi32>) -> tensor<?xi32>
  cf.br ^add(%changed : tensor<?xi32>)
^add(%other: tensor<?xi32>):
  %r = arith.addi %other, %t : tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// A tensor keeps its value when its memref changes, whatever is promised.
// run: --input=2xi32=1,2 --expect=2xi32=1,2 --expect=2xi32=0
func.func @f(%m: memref<?xi32>) -> tensor<?xi32> {
  %t = bufferization.to_tensor %m restrict writable : memref<?xi32> to tensor<?xi32>
  %zero = arith.constant 0 : i32
  linalg.fill ins(%zero : i32) outs(%m : memref<?xi32>)
  %view = bufferization.to_buffer %t read_only : tensor<?xi32> to memref<?xi32>
  linalg.fill ins(%zero : i32) outs(%view : memref<?xi32>)
  %r = arith.ori %t, %t : tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// It is no copy where nothing is written while it is needed.
// run: --input=2xi32=1,2 --expect=2xi32=2,4
// lower: -e f --emit mlir --after tensors-to-memrefs
// expect-not: = irjit.own
func.func @f(%m: memref<?xi32>) {
  %t = bufferization.to_tensor %m : memref<?xi32> to tensor<?xi32>
  %twice = arith.addi %t, %t : tensor<?xi32>
  bufferization.materialize_in_destination %twice in writable %m : (tensor<?xi32>, memref<?xi32>) -> ()
  return
}

// -----

// A tensor as a destination gives only its shape.
// run: --input=2xi32=1,2 --input=2xi32=0 --expect=2xi32=1,2
func.func @f(%s: tensor<?xi32>, %t: tensor<?xi32>) -> tensor<?xi32> {
  %r = bufferization.materialize_in_destination %s in %t : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// That shape is checked.
// run: --input=2xi32=1,2 --input=3xi32=0
func.func @f(%s: tensor<?xi32>, %t: tensor<?xi32>) -> tensor<?xi32> {
  %r = bufferization.materialize_in_destination %s in %t : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32> // fails: dimension 0 has size 2 in the source, but 3 in the target
  return %r : tensor<?xi32>
}

// -----

// A clone is other memory, so freeing it passes on no ownership of the original.
// run: --input=2xi32=1,2 --expect=1 --expect=0
func.func @f(%m: memref<?xi32>) -> (i1, i1) {
  %true = arith.constant true
  %clone = bufferization.clone %m : memref<?xi32> to memref<?xi32>
  %owned:2 = bufferization.dealloc (%clone : memref<?xi32>) if (%true) retain (%clone, %m : memref<?xi32>, memref<?xi32>)
  return %owned#0, %owned#1 : i1, i1
}

// -----

// A tensor of one element, repeated.
// run: --input=1xi32=7 --input=2 --input=0 --expect=2xi32=7
func.func @f(%m: memref<1xi32>, %n: index, %step: index) -> tensor<?xi32> {
  %many = memref.subview %m[0] [%n] [%step] : memref<1xi32> to memref<?xi32, strided<[?]>>
  %r = bufferization.to_tensor %many : memref<?xi32, strided<[?]>> to tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// Its copy may be too large.
// run: --input=1xi32=7 --input=4611686018427387904 --input=0
func.func @f(%m: memref<1xi32>, %n: index, %step: index) -> tensor<?xi32> {
  %many = memref.subview %m[0] [%n] [%step] : memref<1xi32> to memref<?xi32, strided<[?]>>
  %r = bufferization.to_tensor %many : memref<?xi32, strided<[?]>> to tensor<?xi32> // fails: alloc
  return %r : tensor<?xi32>
}

// -----

// So may a clone.
// run: --input=1xi32=7 --input=4611686018427387904 --input=0
func.func @f(%m: memref<1xi32>, %n: index, %step: index) -> memref<?xi32, strided<[?]>> {
  %many = memref.subview %m[0] [%n] [%step] : memref<1xi32> to memref<?xi32, strided<[?]>>
  %r = bufferization.clone %many : memref<?xi32, strided<[?]>> to memref<?xi32, strided<[?]>> // fails: alloc
  return %r : memref<?xi32, strided<[?]>>
}

// -----

// So may a buffer.
// run: --input=1xi32=7 --input=4611686018427387904 --input=0
func.func @f(%m: tensor<1xi32>, %n: index, %step: index) -> memref<?xi32> {
  %many = tensor.extract_slice %m[0] [%n] [%step] : tensor<1xi32> to tensor<?xi32>
  %r = bufferization.to_buffer %many : tensor<?xi32> to memref<?xi32> // fails: alloc
  return %r : memref<?xi32>
}

// -----

// A buffer gets the layout that its type asks for, and freeing a tensor changes nothing.
// run: --input=2xi32=4,5
// prints: 5
func.func @f(%t: tensor<2xi32>) -> i32 {
  %c1 = arith.constant 1 : index
  %copy = bufferization.alloc_tensor() copy(%t) : tensor<2xi32>
  bufferization.dealloc_tensor %t : tensor<2xi32>
  %m = bufferization.to_buffer %copy : tensor<2xi32> to memref<2xi32, strided<[3], offset: 1>>
  %r = memref.load %m[%c1] : memref<2xi32, strided<[3], offset: 1>>
  return %r : i32
}

// -----

// run: --input 2x2xf32=1,2,3,4 --input 3xf32=1,2,3
func.func @f(%a: tensor<2x2xf32>, %b: tensor<3xf32>) -> index {
  %u = tensor.cast %a : tensor<2x2xf32> to tensor<*xf32>
  %w = tensor.cast %b : tensor<3xf32> to tensor<*xf32>
  %m = bufferization.materialize_in_destination %u in %w : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32> // fails: the source has rank 2, but the target has rank 1
  %r = tensor.rank %m : tensor<*xf32>
  return %r : index
}

// -----

// The columns interleave, but no two elements share a place.
// run: --input 3x2xf32=1,2,3,4,5,6 --expect 3x2xf32=1,2,3,4,5,6
func.func @f(%t: tensor<3x2xf32>) -> memref<3x2xf32, strided<[2, 3]>> {
  %m = bufferization.to_buffer %t : tensor<3x2xf32> to memref<3x2xf32, strided<[2, 3]>>
  return %m : memref<3x2xf32, strided<[2, 3]>>
}

// -----

// run: --expect 2xsi8=-3
func.func @f() -> tensor<2xsi8> {
  %r = "arith.constant"() {value = dense<-3> : tensor<2xsi8>} : () -> tensor<2xsi8>
  return %r : tensor<2xsi8>
}

// -----

// A long list to free is searched in a loop.
// run: --input true
// prints: 1
// prints: 0
!m = memref<1xi8>
func.func @main(%yes: i1) {
  %no = arith.constant false
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  %r:2 = bufferization.dealloc (%b, %b, %b, %b, %b, %b, %b, %b, %a : !m, !m, !m, !m, !m, !m, !m, !m, !m)
      if (%no, %no, %no, %no, %no, %no, %no, %no, %yes) retain (%a, %b : !m, !m)
  vector.print %r#0 : i1
  vector.print %r#1 : i1
  return
}
