// run: -e main
// prints: 12
// prints: 5
extfunc @printNewline() // warning: `extfunc` is now spelled `func.func`
cfgfunc @both(affineint) -> (index, index) { // warning: `cfgfunc` is now // warning: `affineint` is now spelled `index`
bb0(%n: index): // warning: `bbN` is now spelled `^bbN`
  %m = alloc(%n) {tag: 1} : memref<?xf32> // warning: `alloc` is now spelled `memref.alloc` // warning: `{name = value}`
  %size = dim %m, 0 : memref<?xf32> // warning: `dim` is now spelled `memref.dim`
  %seven = constant 7 : index // warning: `constant` is now spelled `arith.constant`
  %less = cmpi "slt", %size, %seven : index // warning: `arith.cmpi`
  cond_br %less, bb2(%seven : index), bb2(%size : index) // warning: `cf.cond_br`
bb2(%larger: index):
  %sum = addi %larger, %size : index // warning: `arith.addi`
  return %sum, %size : index, index
}
cfgfunc @main() {
bb0:
  %five = constant 5 : index
  %r = call @both(%five) : (index) -> (index, index) // warning: one name for several results
  vector.print %r#0 : index
  vector.print %r#1 : index
  return
}

// -----
// lower: --emit mlir
// expect: func.func private @declared(memref<4x4xf32, strided<[8, 1], offset: ?>> {llvm.noalias})
// expect: affine.apply affine_map<(d0) -> (d0 + 1)>
// expect: func.constant @f
// expect: arith.divsi
// expect: tensor.dim
#next = (d0) -> (d0 + 1) // warning: `affine_map<(…) -> (…)>`
!view = type memref<4x4xf32, offset: ?, strides: [8, 1]> // warning: `!name = …` // warning: `strided<[…], offset: …>`
func @declared(!view {llvm.noalias = true}) // warning: `llvm.noalias = true` is now // warning: `func` is now spelled `func.func`
func @f(%i: index, %t: tensor<?xf32>) {
  %a = affine.apply #next(%i)
  %f = constant @f : (index, tensor<?xf32>) -> ()
  %b = "std.divi_signed"(%a, %i) : (index, index) -> index // warning: `std.divi_signed` is now spelled `arith.divsi`
  %c = dim %t, %b : tensor<?xf32> // warning: `tensor.dim`
  std.return // warning: `func.return`
}

// -----
// What would hide a mistake in today's IR is not taken there.
func.func private @two() -> (i32, i32)
func.func @f() {
  %r = call @two() : () -> (i32, i32) // error: has 2 results, but the text names 1
  return
}

// -----
// run: -e main
// prints: 6
// prints: 3
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r:2 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%c0, %c0) -> (index, index) {
    scf.reduce(%i) : index { // warning: `scf.reduce(%x : type)`
    ^bb0(%a: index, %b: index):
      %sum = arith.addi %a, %b : index
      scf.reduce.return %sum : index
    }
    scf.reduce(%i) : index {
    ^bb0(%a: index, %b: index):
      %max = arith.maxsi %a, %b : index
      scf.reduce.return %max : index
    }
    scf.yield // warning: is now spelled `scf.reduce`
  }
  vector.print %r#0 : index
  vector.print %r#1 : index
  return
}
