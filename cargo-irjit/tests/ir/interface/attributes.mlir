func.func @f() attributes {irjit.uncheked} { // error: unknown attribute `irjit.uncheked`
  return
}

// -----

// The marks that passes trust cannot be forged.
func.func @f(%m: memref<?xi32>, %i: index) -> i32 {
  %v = memref.load %m[%i] {irjit.proven} : memref<?xi32> // error: unknown attribute `irjit.proven`
  return %v : i32
}

// -----

func.func @f(%m: memref<?xi32> {irjit.no_alias}) { // error: unknown attribute `irjit.no_alias`
  return
}

// -----

func.func @f(%x: f32 {irjit.unsigned}) { // error: holds signless integers
  return
}

// -----

func.func private @fits((i8, f32) -> ((i8) -> ()) {irjit.unsigned = [true, false, true]})
func.func private @short((i8, i8) -> () {irjit.unsigned = [true]}) // error: a list of booleans
func.func private @float((i8, f32) -> () {irjit.unsigned = [true, true]}) // error: a list of booleans
func.func private @scalar(i8 {irjit.unsigned = [true]}) // error: a list of booleans

// -----

func.func @f(%t: tensor<4xf32> {irjit.access = "write"}) { // error: on a memref argument
  return
}

// -----

func.func private @g() attributes {irjit.host, irjit.extern_c} // error: contradicts

// -----

func.func private @irjit.entry.f() // error: not supported: the symbol `@irjit.entry.f`

// -----

// An attribute does not make an op a function.
// run:
// prints: 7
func.func @main() -> i32 {
  %seven = arith.constant {function_type = !llvm.func<void ()>} 7 : i32
  return %seven : i32
}

// -----

// Only C takes `...`.
llvm.func @puts(i64, ...) attributes {irjit.host} // error: `irjit.host` contradicts `...`
