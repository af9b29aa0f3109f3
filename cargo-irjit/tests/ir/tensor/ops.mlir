// An empty tensor holds zeros.
// run: --input=2 --expect=2xi32=0
// run: --input=0 --expect=0xi32=0
func.func @f(%n: index) -> tensor<?xi32> {
  %r = tensor.empty(%n) : tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// Its size is checked, even if only the size is used.
// run: --input=0
func.func @f(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %less = arith.subi %n, %c1 : index
  %t = tensor.empty(%less) : tensor<?xi32> // fails: the size -1 is negative
  %r = tensor.dim %t, %c0 : tensor<?xi32>
  return %r : index
}

// -----

// The last element.
// run: --input=2xi32=4,5 --input=1 --expect=2xi32=4,9
func.func @f(%t: tensor<?xi32>, %i: index) -> tensor<?xi32> {
  %nine = arith.constant 9 : i32
  %r = tensor.insert %nine into %t[%i] : tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// One past it.
// run: --input=2xi32=4,5 --input=2
func.func @f(%t: tensor<?xi32>, %i: index) -> tensor<?xi32> {
  %nine = arith.constant 9 : i32
  %r = tensor.insert %nine into %t[%i] : tensor<?xi32> // fails: index 2 is out of bounds
  return %r : tensor<?xi32>
}

// -----

// A strided slice of a column.
// run: --input=3x2xi32=1,2,3,4,5,6 --input=2 --expect=2xi32=2,6
func.func @f(%t: tensor<?x?xi32>, %n: index) -> tensor<?xi32> {
  %r = tensor.extract_slice %t[0, 1] [%n, 1] [2, 1] : tensor<?x?xi32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// The stride takes it past the end.
// run: --input=3x2xi32=1 --input=3
func.func @f(%t: tensor<?x?xi32>, %n: index) -> tensor<?xi32> {
  %r = tensor.extract_slice %t[0, 1] [%n, 1] [2, 1] : tensor<?x?xi32> to tensor<?xi32> // fails: out of bounds
  return %r : tensor<?xi32>
}

// -----

// A slice is inserted.
// run: --input=2xi32=8,9 --input=3xi32=1 --input=2 --expect=3xi32=1,8,9
func.func @f(%s: tensor<?xi32>, %t: tensor<?xi32>, %n: index) -> tensor<?xi32> {
  %r = tensor.insert_slice %s into %t[1] [%n] [1] : tensor<?xi32> into tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// Its size must be the one given.
// run: --input=2xi32=8,9 --input=3xi32=1 --input=1
func.func @f(%s: tensor<?xi32>, %t: tensor<?xi32>, %n: index) -> tensor<?xi32> {
  %r = tensor.insert_slice %s into %t[1] [%n] [1] : tensor<?xi32> into tensor<?xi32> // fails: size
  return %r : tensor<?xi32>
}

// -----

// Concatenation.
// run: --input=2x1xi32=1,2 --input=2x2xi32=3,4,5,6 --expect=2x3xi32=1,3,4,2,5,6
// run: --input=2x0xi32=0 --input=2x1xi32=7 --expect=2x1xi32=7
func.func @f(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = tensor.concat dim(1) %a, %b : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// The other sizes must agree.
// run: --input=2x1xi32=1 --input=1x1xi32=1
func.func @f(%a: tensor<?x?xi32>, %b: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %r = tensor.concat dim(1) %a, %b : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32> // fails: input 1 has size 1 in dimension 0
  return %r : tensor<?x?xi32>
}

// -----

// A pad's body runs on the border only, so it never divides by zero here.
// run: --input=1xi32=7 --input=2 --expect=4xi32=-6,7,6,3
func.func @f(%t: tensor<?xi32>, %high: index) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %six = arith.constant 6 : i32
  %r = tensor.pad %t low[1] high[%high] {
  ^bb0(%i: index):
    %distance = arith.subi %i, %c1 : index
    %divisor = arith.index_cast %distance : index to i32
    %quotient = arith.divsi %six, %divisor : i32
    tensor.yield %quotient : i32
  } : tensor<?xi32> to tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// The result must have its type's size.
// run: --input=1xi32=7 --input=1
func.func @f(%t: tensor<?xi32>, %high: index) -> tensor<4xi32> {
  %c1 = arith.constant 1 : index
  %six = arith.constant 6 : i32
  %r = tensor.pad %t low[1] high[%high] { // fails: 3
  ^bb0(%i: index):
    %distance = arith.subi %i, %c1 : index
    %divisor = arith.index_cast %distance : index to i32
    %quotient = arith.divsi %six, %divisor : i32
    tensor.yield %quotient : i32
  } : tensor<?xi32> to tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// A gather of rows.
// run: --input=3x2xi32=1,2,3,4,5,6 --input=2x1xi32=2,0 --expect=2x2xi32=5,6,1,2
func.func @f(%t: tensor<?x?xi32>, %rows: tensor<?x1xi32>) -> tensor<?x?xi32> {
  %r = tensor.gather %t[%rows] gather_dims([0]) : (tensor<?x?xi32>, tensor<?x1xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// There is no such row.
// run: --input=3x2xi32=1 --input=1x1xi32=3
func.func @f(%t: tensor<?x?xi32>, %rows: tensor<?x1xi32>) -> tensor<?x?xi32> {
  %r = tensor.gather %t[%rows] gather_dims([0]) : (tensor<?x?xi32>, tensor<?x1xi32>) -> tensor<?x?xi32> // fails: index 3 is out of bounds
  return %r : tensor<?x?xi32>
}

// -----

// A scatter of columns.
// run: --input=1x2x1xi32=8,9 --input=2x2xi32=0 --input=1x1xi32=1 --expect=2x2xi32=0,8,0,9
func.func @f(%s: tensor<?x?x1xi32>, %t: tensor<?x?xi32>, %at: tensor<?x1xi32>) -> tensor<?x?xi32> {
  %r = tensor.scatter %s into %t[%at] scatter_dims([1]) unique : (tensor<?x?x1xi32>, tensor<?x?xi32>, tensor<?x1xi32>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// The slices must be as long as the columns.
// run: --input=1x1x1xi32=8 --input=2x2xi32=0 --input=1x1xi32=1
func.func @f(%s: tensor<?x?x1xi32>, %t: tensor<?x?xi32>, %at: tensor<?x1xi32>) -> tensor<?x?xi32> {
  %r = tensor.scatter %s into %t[%at] scatter_dims([1]) unique : (tensor<?x?x1xi32>, tensor<?x?xi32>, tensor<?x1xi32>) -> tensor<?x?xi32> // fails: the source has size 1 in dimension 1, but needs 2
  return %r : tensor<?x?xi32>
}

// -----

// A reshape by a list of sizes.
// run: --input=4xi32=1,2,3,4 --input=2 --expect=2x2xi32=1,2,3,4
func.func @f(%t: tensor<?xi32>, %n: index) -> tensor<?x?xi32> {
  %c2 = arith.constant 2 : index
  %shape = tensor.from_elements %n, %c2 : tensor<2xindex>
  %r = tensor.reshape %t(%shape) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32>
  return %r : tensor<?x?xi32>
}

// -----

// It must keep every element.
// run: --input=4xi32=1 --input=1
func.func @f(%t: tensor<?xi32>, %n: index) -> tensor<?x?xi32> {
  %c2 = arith.constant 2 : index
  %shape = tensor.from_elements %n, %c2 : tensor<2xindex>
  %r = tensor.reshape %t(%shape) : (tensor<?xi32>, tensor<2xindex>) -> tensor<?x?xi32> // fails: the new shape has 2 elements
  return %r : tensor<?x?xi32>
}

// -----

// A dimension of size 1 is added.
// run: --input=2xi32=1,2 --input=2 --expect=2x1xi32=2,4
func.func @f(%t: tensor<?xi32>, %n: index) -> tensor<?x1xi32> {
  %column = tensor.expand_shape %t [[0, 1]] output_shape [%n, 1] : tensor<?xi32> into tensor<?x1xi32>
  %r = arith.addi %column, %column : tensor<?x1xi32>
  return %r : tensor<?x1xi32>
}

// -----

// The given size is checked, even where fusion removes the reshape.
// run: --input=2xi32=1 --input=3
func.func @f(%t: tensor<?xi32>, %n: index) -> tensor<?x1xi32> {
  %column = tensor.expand_shape %t [[0, 1]] output_shape [%n, 1] : tensor<?xi32> into tensor<?x1xi32> // fails: 3
  %r = arith.addi %column, %column : tensor<?x1xi32>
  return %r : tensor<?x1xi32>
}

// -----

// A slice with gaps is copied to be collapsed.
// run: --input=2x3xi32=1,2,3,4,5,6 --expect=4xi32=2,3,5,6
func.func @f(%t: tensor<?x?xi32>) -> tensor<4xi32> {
  %s = tensor.extract_slice %t[0, 1] [2, 2] [1, 1] : tensor<?x?xi32> to tensor<2x2xi32>
  %r = tensor.collapse_shape %s [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// A bitcast, of an unranked tensor too.
// run: --input=1xf32=1 --expect=1xi32=1065353216
func.func @f(%t: tensor<?xf32>) -> tensor<?xi32> {
  %unsigned = tensor.bitcast %t : tensor<?xf32> to tensor<*xui32>
  %r = tensor.bitcast %unsigned : tensor<*xui32> to tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// The last dimension.
// run: --input=2x3xi32=0 --input=1
// prints: 3
func.func @f(%t: tensor<?x?xi32>, %i: index) -> index {
  %r = tensor.dim %t, %i : tensor<?x?xi32>
  return %r : index
}

// -----

// There is no other.
// run: --input=2x3xi32=0 --input=2
func.func @f(%t: tensor<?x?xi32>, %i: index) -> index {
  %r = tensor.dim %t, %i : tensor<?x?xi32> // fails: 2
  return %r : index
}

// -----

// The last element is read.
// run: --input=2xi32=4,5 --input=1
// prints: 5
func.func @f(%t: tensor<?xi32>, %i: index) -> i32 {
  %r = tensor.extract %t[%i] : tensor<?xi32>
  return %r : i32
}

// -----

// One past it is not.
// run: --input=2xi32=4,5 --input=2
func.func @f(%t: tensor<?xi32>, %i: index) -> i32 {
  %r = tensor.extract %t[%i] : tensor<?xi32> // fails: index 2 is out of bounds
  return %r : i32
}

// -----

// A cast to the true size.
// run: --input=2xi32=4,5 --expect=2xi32=4,5
func.func @f(%t: tensor<?xi32>) -> tensor<2xi32> {
  %r = tensor.cast %t : tensor<?xi32> to tensor<2xi32>
  return %r : tensor<2xi32>
}

// -----

// And to another.
// run: --input=3xi32=0
func.func @f(%t: tensor<?xi32>) -> tensor<2xi32> {
  %r = tensor.cast %t : tensor<?xi32> to tensor<2xi32> // fails: 3
  return %r : tensor<2xi32>
}

// -----

// A bitcast checks sizes as a cast does.
// run: --input=3xi32=0
func.func @f(%t: tensor<?xi32>) -> tensor<2xf32> {
  %r = tensor.bitcast %t : tensor<?xi32> to tensor<2xf32> // fails: 3
  return %r : tensor<2xf32>
}

// -----

// `tensor.splat` may make an empty tensor.
// run: --input=1 --input=7 --expect=0xi32=0
func.func @f(%n: index, %v: i32) -> tensor<?xi32> {
  %c1 = arith.constant 1 : index
  %less = arith.subi %n, %c1 : index
  %r = tensor.splat %v[%less] : tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// It may not make a smaller one.
// run: --input=0 --input=7
func.func @f(%n: index, %v: i32) -> tensor<?xi32> {
  %c1 = arith.constant 1 : index
  %less = arith.subi %n, %c1 : index
  %r = tensor.splat %v[%less] : tensor<?xi32> // fails: the size -1 is negative
  return %r : tensor<?xi32>
}

// -----

// `bufferization.alloc_tensor` may make an empty tensor.
// run: --input=1 --input=7 --expect=0xi32=0
func.func @f(%n: index, %v: i32) -> tensor<?xi32> {
  %c1 = arith.constant 1 : index
  %less = arith.subi %n, %c1 : index
  %r = bufferization.alloc_tensor(%less) : tensor<?xi32>
  return %r : tensor<?xi32>
}

// -----

// It may not make a smaller one.
// run: --input=0 --input=7
func.func @f(%n: index, %v: i32) -> tensor<?xi32> {
  %c1 = arith.constant 1 : index
  %less = arith.subi %n, %c1 : index
  %r = bufferization.alloc_tensor(%less) : tensor<?xi32> // fails: the size -1 is negative
  return %r : tensor<?xi32>
}

// -----

// A tensor with no elements may still have sizes too large to merge.
// run: --input=4294967296
func.func @f(%n: index) -> tensor<0x?xi32> {
  %t = tensor.empty(%n, %n) : tensor<0x?x?xi32>
  %r = tensor.collapse_shape %t [[0], [1, 2]] : tensor<0x?x?xi32> into tensor<0x?xi32> // fails: size
  return %r : tensor<0x?xi32>
}

// -----

// A coordinate beyond 64 bits does not wrap into range.
// run: --input 4xf32=1,2,3,4
func.func @f(%t: tensor<4xf32>) -> tensor<1xf32> {
  %i = arith.constant dense<18446744073709551617> : tensor<1x1xi128>
  %v = tensor.gather %t[%i] gather_dims([0]) : (tensor<4xf32>, tensor<1x1xi128>) -> tensor<1xf32> // fails: index 9223372036854775807 is out of bounds
  return %v : tensor<1xf32>
}
