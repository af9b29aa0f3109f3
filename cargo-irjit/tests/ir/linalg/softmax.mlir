// The sum of a long row does not stall in `bf16`.
// run:
// prints: 0.000976562
func.func @main() {
  %c1 = arith.constant 1 : index
  %three = arith.constant 3.0 : bf16
  %x = tensor.splat %three : tensor<2x1024xbf16>
  %shares = linalg.softmax dimension(1) ins(%x : tensor<2x1024xbf16>) outs(%x : tensor<2x1024xbf16>) -> tensor<2x1024xbf16>
  %share = tensor.extract %shares[%c1, %c1] : tensor<2x1024xbf16>
  vector.print %share : bf16
  return
}

// -----
// Nor does it overflow `f16`, in place.
// run:
// prints: 7.62939e-06
func.func @main() {
  %c1 = arith.constant 1 : index
  %three = arith.constant 3.0 : f16
  %x = memref.alloc() : memref<131072x2xf16>
  linalg.fill ins(%three : f16) outs(%x : memref<131072x2xf16>)
  linalg.softmax dimension(0) ins(%x : memref<131072x2xf16>) outs(%x : memref<131072x2xf16>)
  %share = memref.load %x[%c1, %c1] : memref<131072x2xf16>
  vector.print %share : f16
  return
}
