// Forms that upstream's lowerings and its import of LLVM IR leave.
// run: -e main
// prints: 12
// prints: 7
llvm.func @never_defined(i32) -> i32 {}
llvm.mlir.global private constant @wide(dense<[[1, 2], [3, 4]]> : tensor<2x2xindex>) : !llvm.array<2 x array<2 x i64>>
llvm.mlir.global private constant @narrow(dense<7> : tensor<3xindex>) : !llvm.array<3 x i32>
llvm.func private coldcc @last() -> i64 {
  %all = llvm.mlir.addressof @wide : !llvm.ptr
  %place = llvm.getelementptr %all[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %x = llvm.load %place : !llvm.ptr -> i64
  llvm.return %x : i64
}
llvm.func internal unnamed_addr fastcc @thrice() -> i64 {
  %three = llvm.mlir.constant(3 : index) : i64
  %x = llvm.call coldcc @last() : () -> i64
  %y = llvm.mul %x, %three : i64
  llvm.return %y : i64
}
func.func @main() {
  %x = llvm.call fastcc tail @thrice() : () -> i64
  vector.print %x : i64
  %all = llvm.mlir.addressof @narrow : !llvm.ptr
  %place = llvm.getelementptr %all[2] : (!llvm.ptr) -> !llvm.ptr, i32
  %y = llvm.load %place : !llvm.ptr -> i32
  vector.print %y : i32
  return
}

// -----
// What is defined elsewhere must be called as C would.
llvm.func preserve_allcc @f() // error: not supported

// -----
// run:
// prints: ( 0, 2, 3, 0 )
// prints: ( 8, 1, 2, 5 )
// prints: ( 1, 7, 6, 4 )
// prints: ( 7, 6, 6, 4 )
llvm.mlir.global internal @row(dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>) : !llvm.array<4 x f32>
func.func @main() {
  %row = llvm.mlir.addressof @row : !llvm.ptr
  %inner = arith.constant dense<[false, true, true, false]> : vector<4xi1>
  %new = arith.constant dense<[8.0, 7.0, 6.0, 5.0]> : vector<4xf32>
  %masked = llvm.intr.masked.load %row, %inner {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  vector.print %masked : vector<4xf32>
  %expanded = "llvm.intr.masked.expandload"(%row, %inner, %new) : (!llvm.ptr, vector<4xi1>, vector<4xf32>) -> vector<4xf32>
  vector.print %expanded : vector<4xf32>
  llvm.intr.masked.store %new, %row, %inner {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  %stored = llvm.load %row : !llvm.ptr -> vector<4xf32>
  vector.print %stored : vector<4xf32>
  "llvm.intr.masked.compressstore"(%new, %row, %inner) : (vector<4xf32>, !llvm.ptr, vector<4xi1>) -> ()
  %packed = llvm.load %row : !llvm.ptr -> vector<4xf32>
  vector.print %packed : vector<4xf32>
  return
}
