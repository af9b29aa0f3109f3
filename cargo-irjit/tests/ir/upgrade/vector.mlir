// run: -e main
// prints: ( 2, 5, 2 )
// prints: 5
// prints: ( 3, 4 )
// prints: 9
// prints: 5
func.func @main() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2.0 : f32
  %five = arith.constant 5.0 : f32
  %larger = arith.maxf %two, %five : f32 // warning: `arith.maxf` is now spelled `arith.maximumf`
  %a = vector.splat %two : vector<3xf32> // warning: `vector.splat` is now spelled `vector.broadcast`
  %b = vector.insertelement %larger, %a[%one : i32] : vector<3xf32> // warning: `vector.insert`
  vector.print %b : vector<3xf32>
  %x = vector.extractelement %b[%one : i32] : vector<3xf32> // warning: `vector.extract`
  vector.print %x : f32
  %m = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : vector<2x2xf32>
  %row = vector.extract %m[1] : vector<2x2xf32> // warning: result from source
  vector.print %row : vector<2xf32>
  %sum = vector.reduction "add", %b : vector<3xf32> into f32 // warning: `vector.reduction <kind>`
  vector.print %sum : f32
  %max = vector.reduction <maxf>, %b : vector<3xf32> into f32 // warning: `maxf` is now spelled `maxnumf`
  vector.print %max : f32
  return
}

// -----
// The matrices are stored by columns: %a is [[1, 3, 5], [2, 4, 6]].
// run: -e main
// prints: ( 1, 3, 5, 2, 4, 6 )
// prints: ( 531, 642 )
func.func @main() {
  %a = arith.constant dense<[1, 2, 3, 4, 5, 6]> : vector<6xi32>
  %b = arith.constant dense<[1, 10, 100]> : vector<3xi32>
  %t = vector.flat_transpose %a {rows = 2 : i32, columns = 3 : i32} : vector<6xi32> -> vector<6xi32> // warning: `vector.transpose`
  vector.print %t : vector<6xi32>
  %p = vector.matrix_multiply %a, %b {lhs_rows = 2 : i32, lhs_columns = 3 : i32, rhs_columns = 1 : i32} // warning: `vector.contract`
    : (vector<6xi32>, vector<3xi32>) -> vector<2xi32>
  vector.print %p : vector<2xi32>
  return
}

// -----
// lower: --emit mlir
// expect: vector.extract %v[] : f32 from vector<f32>
// expect: vector.extract %w[1] : f32 from vector<2xf32>
// expect: in_bounds = [true]
func.func private @f(%v: vector<f32>, %w: vector<2xf32>, %m: memref<4xf32>, %i: index) {
  %a = "vector.extractelement"(%v) : (vector<f32>) -> f32 // warning: `vector.extract`
  %b = "vector.extract"(%w) {position = [1]} : (vector<2xf32>) -> f32 // warning: `static_position` // warning: `array<i64: …>`
  %c = vector.transfer_read %m[%i], %a {masked = [false]} : memref<4xf32>, vector<2xf32> // warning: `in_bounds = [true]`
  return
}
