// Each mistake is told once, and what depends on it is not.
func.func @f(%input: f32, %n: i32) -> f32 {
  %a = arith.adf %input, %input : f32 // error: invalid MLIR: there is no op `arith.adf`
  %b = arith.mulf %a, %a : f32
  %c = arith.addf %b, %n : f32 // error: `%n` has type `i32`, but is used as `f32`
  %d = arith.addf %b %b : f32 // error: expected `,`, but found `%b`
  %e = arith.addf %inptu, %d : f32 // error: `%inptu` is not defined
  %b = arith.negf %e : f32 // error: `%b` is defined twice
  %f, %g = arith.negf %e : f32 // error: has 1 result, but the text names 2
  %h = arith.negf %g // error: expected `:`
  return %h : f32
}

// -----
func.func @f(%c: i1) {
  scf.if %c {
    %inner = arith.constant 1 : i32
  }
  vector.print %inner : i32 // error: `%inner` is not in scope
  vector.print %c#1 : i1 // error: `%c` has no result #1
  cf.br ^exti // error: `^exti` is not a block of this region
^exit:
  return
}

// -----
func.func @f() {
  cf.br ^a
^a:
  cf.br ^a
^a: // error: `^a` is defined twice
  return
}

// -----
func.func @f(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = onnx.Add %x, %x : tensor<4xf32> // error: not supported: `onnx.Add`, an op of the `onnx` dialect: lower it to linalg first
  %b = "tosa.abs"(%a) : (tensor<4xf32>) -> tensor<4xf32> // error: not supported: `tosa.abs`, an op of the `tosa` dialect
  %c = vector.vscale // error: not supported: the op `vector.vscale`
  %d = arit.addf %b, %b : tensor<4xf32> // error: invalid MLIR: there is no op `arit.addf`
  return %d : tensor<4xf32>
}

// -----
func.func @f(%c: i1, %x: f32) {
  %a = "arith.addf"(%x) : (f32) -> f32 // error: cannot have 1 operand
  %b = "arith.addf"(%x, %x) : (f32) -> f32 // error: has 2 operands but 1 type
  %m = "memref.alloc"() : () -> memref<f32> // error: needs `operandSegmentSizes`
  return loc(#nowhere) // error: the alias `#nowhere` is not defined
}

// -----
func.func @f(%m: memref<f32>) {
  irjit.release %m : memref<f32> // error: the compiler's own op
  return
}
