func.func @f(%n: i32 {irjit.weight}) { return } // error: goes on a ranked tensor or memref

// -----

func.func @f(%w: tensor<*xf32> {irjit.weight}) { return } // error: goes on a ranked tensor or memref

// -----

func.func @f(%w: tensor<2xf32> {irjit.weight = 3}) { return } // error: takes a key in quotes

// -----

func.func private @f(tensor<2xf32> {irjit.weight}) // error: of a function with a body

// -----

func.func @f(%w: memref<f32> {irjit.weight}, %x: f32) { // error: `%w` has `irjit.weight`, but `@f` may write it
  memref.store %x, %w[] : memref<f32>
  return
}

// -----

// Without weights, a marked argument is passed like any other.
// run: --input 2xf32=1,2 --expect 2xf32=-1,-2
func.func @f(%w: tensor<2xf32> {irjit.weight}) -> tensor<2xf32> {
  %y = arith.negf %w : tensor<2xf32>
  return %y : tensor<2xf32>
}
