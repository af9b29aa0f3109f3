func.func @before() {
  %a = arith.addi %b, %b : i32 // error: uses `%b`, which is not defined on every path
  %b = arith.constant 1 : i32
  return
}
func.func @one_branch(%c: i1) -> i32 {
  cf.cond_br %c, ^left, ^join
^left:
  %a = arith.constant 1 : i32
  cf.br ^join
^join:
  return %a : i32 // error: uses `%a`
}
func.func @own_result() {
  %r = scf.execute_region -> i32 {
    scf.yield %r : i32 // error: uses `%r`
  }
  return
}
// The loop can be entered at either block.
func.func @two_entries(%c: i1) {
  cf.cond_br %c, ^first, ^second
^first:
  %a = arith.constant true
  cf.br ^second
^second:
  cf.cond_br %a, ^first, ^second // error: uses `%a`
}

// -----
// A block that cannot be reached may use anything, and is dropped.
// lower: --emit mlir
// expect-not: arith.addi
func.func @unreachable(%x: i32) -> i32 {
  return %x : i32
^dead:
  %a = arith.addi %b, %x : i32
  cf.br ^deader
^deader:
  %b = arith.addi %a, %x : i32
  return %b : i32
}
