// Values and blocks may be used before they are defined, and results come in groups.
// run: -e main
// prints: 7
// prints: 30
func.func private @three() -> (i32, i32, i32) {
  %a = arith.constant 3 : i32
  %b = arith.constant 4 : i32
  %c = arith.constant 30 : i32
  return %a, %b, %c : i32, i32, i32
}
func.func @main() {
  cf.br ^define
^use:
  %sum = arith.addi %pair#0, %pair#1 : i32
  vector.print %sum : i32
  vector.print %last : i32
  return
^define:
  %pair:2, %last = call @three() : () -> (i32, i32, i32)
  cf.br ^use
}

// -----
// The generic form, with properties or without, and locations of every kind.
// lower: --emit mlir
// expect: func.func @f(%x: f32) -> f32 {
// expect: %y = arith.addf %x, %x : f32
// expect: cf.cond_br %c, ^bb1(%x : f32), ^bb1(%y : f32)
// expect-not: loc(
#early = loc("a.py":1:2 to :9)
"builtin.module"() ({
  "func.func"() <{function_type = (f32) -> f32, sym_name = "f"}> ({
  ^bb0(%x: f32 loc(#early)):
    %y = "arith.addf"(%x, %x) <{fastmath = #arith.fastmath<none>}> : (f32, f32) -> f32 loc(#late)
    %c = "arith.cmpf"(%x, %y) {predicate = 4} : (f32, f32) -> i1 loc(fused<"pass">[#early, unknown])
    "cf.cond_br"(%c, %x, %y)[^end, ^end] <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (i1, f32, f32) -> ()
  ^end(%r: f32):
    "func.return"(%r) : (f32) -> () loc(callsite("f"("b.py":3) at #late))
  }) : () -> ()
}) : () -> ()
#late = loc("name")

// -----
// run: --input 200
// prints: 2
func.func @switch(%flag: i32) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  cf.switch %flag : i32, [default: ^end(%flag : i32), -1: ^end(%one : i32), 200: ^end(%two : i32)]
^end(%r: i32):
  return %r : i32
}

// -----
// Nested modules become one.
// run: -e main
// prints: 2
// lower: --emit mlir
// expect: func.func @value() -> i32
// expect: func.func private @value_1() -> i32
// expect: call @value_1()
func.func private @printNewline()
func.func @value() -> i32 {
  %one = arith.constant 1 : i32
  return %one : i32
}
module @inner {
  func.func private @printNewline()
  func.func private @value() -> i32 {
    %two = arith.constant 2 : i32
    return %two : i32
  }
  func.func @main() {
    %v = call @value() : () -> i32
    vector.print %v : i32
    return
  }
}

// -----
ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64> // warning: is skipped
"ml_program.global"() <{sym_name = "steps", sym_visibility = "private", type = tensor<i32>, value = dense<1> : tensor<i32>}> : () -> ()
func.func @kept() {
  return
}

// -----
ml_program.global public @shown(dense<0> : tensor<i64>) : tensor<i64> // error: not supported: `ml_program.global`
ml_program.global private @seed(dense<0> : tensor<i64>) : tensor<i64> // warning: is skipped
func.func @reads() {
  %seed = ml_program.global_load_const @seed : tensor<i64> // error: not supported: `ml_program.global_load_const`
  return
}

// -----
module attributes {transform.with_named_sequence} {
  transform.named_sequence @__transform_main(%root: !transform.any_op) { // warning: is skipped
    %0 = transform.structured.match ops{["linalg.matmul"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
  func.func @kept() {
    return
  }
}

// -----
// A flag that is off may be spelled out. Names that repeat get the same suffixes in both forms.
// lower: --emit mlir
// expect: affine.linearize_index [%i, %i]
func.func @flags(%i: index) -> index {
  %r = scf.index_switch %i -> index
  case 1 {
    %v = "affine.linearize_index"(%i, %i)
      <{disjoint = false, operandSegmentSizes = array<i32: 2, 0>, static_basis = array<i64: 4>}> : (index, index) -> index
    scf.yield %v : index
  }
  default {
    %v = arith.constant 0 : index
    scf.yield %v : index
  }
  return %r : index
}

// -----

// As a bare name, this print would take `%one` for its operand.
// lower: --emit mlir
// expect: "vector.print"()
func.func @f() -> i32 {
  "vector.print"() : () -> ()
  %one = arith.constant 1 : i32
  return %one : i32
}
