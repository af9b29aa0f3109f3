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

// -----

// An attribute does not make two globals one function.
// run: -e f --input 0
// prints: 0
memref.global "private" @g : memref<1xi64> = dense<1> {function_type = 0}
module {
  memref.global "private" @g : memref<100xi64> = uninitialized {function_type = 0}
  func.func @f(%i: index) -> i64 {
    %g = memref.get_global @g : memref<100xi64>
    %v = memref.load %g[%i] : memref<100xi64>
    return %v : i64
  }
}

// -----

memref.global "private" @g : memref<1xi64> = dense<1> {function_type = !llvm.func<void ()>}
func.func @f() {
  llvm.call @g() : () -> () // error: must name an `llvm.func`
  return
}

// -----

// Nor does it make a global with a body a function.
// run: -e f
llvm.mlir.global internal @g() {function_type = (memref<4xf32>) -> ()} : i32 {
  %c = llvm.mlir.constant(1 : i32) : i32
  llvm.return %c : i32
}
func.func @f() { return }

// -----

// The inner `@h` needs a new name, which must not be that of the declaration.
// lower: --emit mlir
// expect: func.func private @h_2(
// expect: func.func private @h_1(i32)
func.func private @h(%a: i32) -> i32 { return %a : i32 }
module {
  func.func private @h(%a: i32) -> i32 { return %a : i32 }
  func.func private @h_1(i32) -> i32 attributes {irjit.host}
}
