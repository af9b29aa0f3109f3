func.func private @square(f32) -> f32
memref.global "private" @table : memref<4xf32> = uninitialized
func.func @f(%x: f32, %i: i32) {
  %a = call @sqare(%x) : (f32) -> f32 // error: names `@sqare`, which is not defined
  %b = call @square(%i) : (i32) -> f32 // error: passes `i32`, but the callee takes `f32`
  call @square(%x) : (f32) -> () // error: expects nothing, but the callee returns `f32`
  call @table() : () -> () // error: needs a `func.func`, but `@table` is a `memref.global`
  %c = func.constant @square : (i32) -> i32 // error: but `@square` is `(f32) -> f32`
  return
}
func.func private @square(f32) -> f32 // error: `@square` is defined twice
func.func @exported() // error: has no body, so it cannot be public
func.func private @plain(i32 {name}) // error: needs a dialect's prefix on the attribute `name`
func.func @body(i32) { // error: has a body that takes `f32`, but its signature has `i32`
^entry(%x: f32):
  return
}

// -----
func.func private @f(i32)
module {
  func.func private @f(f32) // error: not supported: `@f` with different types in different modules
}
