// Exits that hold the same buffers share one chain of releases, which passes their values on.
// lower: --emit mlir --only count-references
// expect: return
// expect: cf.br ^bb12(%n : index)
// expect: cf.br ^bb13(%at : index)
// expect: ^bb12(%4: index):
// expect: irjit.release %m4
// expect: ^bb13(%5: index):
// expect: irjit.release %m5
// expect: cf.br ^bb12(%5 : index)
!m = memref<?xindex>
func.func @f(%n: index, %at: index, %early: i1, %late: i1) -> index {
  %m0 = memref.alloc(%n) : !m
  %m1 = memref.alloc(%n) : !m
  %m2 = memref.alloc(%n) : !m
  %m3 = memref.alloc(%n) : !m
  %m4 = memref.alloc(%n) : !m
  cf.cond_br %early, ^done(%n : index), ^more
^more:
  %m5 = memref.alloc(%n) : !m
  cf.cond_br %late, ^done(%at : index), ^sum
^sum:
  %v0 = memref.load %m0[%at] : !m
  %v1 = memref.load %m1[%at] : !m
  %v2 = memref.load %m2[%at] : !m
  %v3 = memref.load %m3[%at] : !m
  %v4 = memref.load %m4[%at] : !m
  %v5 = memref.load %m5[%at] : !m
  %s1 = arith.addi %v0, %v1 : index
  %s2 = arith.addi %s1, %v2 : index
  %s3 = arith.addi %s2, %v3 : index
  %s4 = arith.addi %s3, %v4 : index
  %s5 = arith.addi %s4, %v5 : index
  cf.br ^done(%s5 : index)
^done(%r: index):
  return %r : index
}

// -----

// Each exit of a loop gives its own buffer, which outlives the shared releases of the others.
// run: --input=2 --input=0 --expect=2xindex=10,0
// run: --input=2 --input=1 --expect=2xindex=0,11
// run: --input=2 --input=2 --expect=2xindex=12,0
// run: --input=2 --input=9 --expect=2xindex=0,19
!m = memref<?xindex>
func.func @f(%n: index, %stop: index) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %m0 = memref.alloc(%n) : !m
  %m1 = memref.alloc(%n) : !m
  %m2 = memref.alloc(%n) : !m
  %m3 = memref.alloc(%n) : !m
  %m4 = memref.alloc(%n) : !m
  cf.br ^even(%c0 : index)
^even(%i: index):
  %first = memref.alloc(%n) : !m
  %ten_on = arith.addi %i, %c10 : index
  memref.store %ten_on, %first[%c0] : !m
  %is_i = arith.cmpi eq, %i, %stop : index
  cf.cond_br %is_i, ^done(%first : !m), ^odd
^odd:
  %j = arith.addi %i, %c1 : index
  %second = memref.alloc(%n) : !m
  %eleven_on = arith.addi %j, %c10 : index
  memref.store %eleven_on, %second[%c1] : !m
  %is_j = arith.cmpi eq, %j, %stop : index
  cf.cond_br %is_j, ^done(%second : !m), ^next
^next:
  memref.copy %first, %m0 : !m to !m
  memref.copy %m0, %m1 : !m to !m
  memref.copy %m1, %m2 : !m to !m
  memref.copy %m2, %m3 : !m to !m
  memref.copy %m3, %m4 : !m to !m
  %k = arith.addi %j, %c1 : index
  cf.br ^even(%k : index)
^done(%r: !m):
  return %r : !m
}
