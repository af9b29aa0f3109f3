// run: --input 3xf32=1
func.func @main(%x: memref<?xf32, strided<[2]>>) { // fails: declare it with `strided<[?], offset: ?>`
  return
}

// -----
// The offset is rebased, and the stride of a dimension of size 1 does not matter.
// run: --input 1x2xi32=5,6 --entry-point-result void
// prints: 6
func.func @main(%x: memref<1x?xi32, strided<[100, 1], offset: 7>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = memref.load %x[%c0, %c1] : memref<1x?xi32, strided<[100, 1], offset: 7>>
  vector.print %v : i32
  return
}

// -----
// No stride of an empty view matters.
// run: --input 0x3xf32=0 --entry-point-result void
// prints: empty
func.func @main(%x: memref<?x3xf32, strided<[8, 2]>>) {
  vector.print str "empty\n"
  return
}

// -----
// lower: -e main --emit mlir --after wrap-for-rust
// expect: @irjit.entry.main
// expect: irjit.no_alias
// expect: but its type says 4
// expect: call @main
// expect: irjit.own
func.func @main(%x: memref<4xf32>) -> memref<4xf32> {
  return %x : memref<4xf32>
}

// -----
func.func @huge(%x: vector<100000xf32>) { // error: not supported: `func.func` that passes a vector beyond
  return
}

// -----
// The entry describes an argument's memory only for code that asks about it.
// lower: --emit llvm -e scale
// expect-not: alloca [40 x i8]
func.func @scale(%a: f32, %x: memref<?xf32>) {
  linalg.fill ins(%a : f32) outs(%x : memref<?xf32>)
  return
}

// -----

// C sees a narrow integer extended as the declaration says.
// run: -e main
// prints: 1
// lower: --emit llvm
// expect: i8 signext
func.func private @abs(i8 {llvm.signext}) -> i32
func.func @g(%arg0: i32) -> i32 attributes {no_inline} {
  %0 = arith.trunci %arg0 : i32 to i8
  %1 = call @abs(%0) : (i8) -> i32
  return %1 : i32
}
func.func @main() -> i32 {
  %c511_i32 = arith.constant 511 : i32
  %0 = call @g(%c511_i32) : (i32) -> i32
  return %0 : i32
}

// -----

// So it does without a sign, and through a function value.
// run: -e main --entry-point-result void
// prints: 255
// prints: 1
// lower: --emit llvm --target x86_64-pc-windows-msvc
// expect: @abs(i32 zeroext
func.func private @abs(i8 {llvm.zeroext}) -> i32
func.func private @toupper(i16 {llvm.signext}) -> i32
func.func @g(%wide: i32, %f: (i16) -> i32) attributes {no_inline} {
  %byte = arith.trunci %wide : i32 to i8
  %0 = call @abs(%byte) : (i8) -> i32
  vector.print %0 : i32
  %short = arith.trunci %wide : i32 to i16
  %1 = func.call_indirect %f(%short) : (i16) -> i32
  %2 = math.absi %1 : i32
  vector.print %2 : i32
  return
}
func.func @main() {
  %wide = arith.constant 0x1ffff : i32
  %f = func.constant @toupper : (i16) -> i32
  call @g(%wide, %f) : (i32, (i16) -> i32) -> ()
  return
}

// -----

// Handing a buffer back asks only counted storage for its size, so the entry describes no argument.
// lower: -e choose --emit llvm
// expect-not: = alloca
// run: --input 2xf32=1,2 --input 2xf32=3,4 --input 0
// prints: 1.000000e+00 2.000000e+00
// prints: 3.000000e+00 4.000000e+00
// prints: 0
// prints: 3.000000e+00 4.000000e+00
func.func @choose(%a: memref<2xf32>, %b: memref<2xf32>, %first: i1) -> memref<2xf32> {
  %chosen = arith.select %first, %a, %b : memref<2xf32>
  return %chosen : memref<2xf32>
}
