// Masks that live across calls, which LLVM 22 cannot copy at `-O0` for AVX-512.
// lower: --emit asm -O0 --cpu x86-64-v4 -e main
// expect: main
// run:
// prints: ( 0, 0, 0 )
!mask = vector<3xi1>
func.func private @second(%x: !mask, %y: !mask) -> !mask { return %y : !mask }
func.func @main() {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<3xi1>
  %none = vector.load %m[%c0] : memref<3xi1>, !mask
  %passed = call @second(%none, %none) : (!mask, !mask) -> !mask
  %least = arith.minui %passed, %passed : !mask
  %all = math.cttz %none : !mask
  %flipped = arith.xori %passed, %all : !mask
  %counts = math.ctpop %least : !mask
  %later = call @second(%all, %counts) : (!mask, !mask) -> !mask
  %most = arith.maxsi %flipped, %later : !mask
  %result = call @second(%most, %most) : (!mask, !mask) -> !mask
  vector.print %later : !mask
  return
}
