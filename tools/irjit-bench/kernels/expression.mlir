/// a * k + b over columns, as a query engine would write it. Only its compiling is timed.
func.func @expression(%a: memref<?xf64>, %k: f64, %b: memref<?xf64>, %out: memref<?xf64>) {
  linalg.map ins(%a, %b : memref<?xf64>, memref<?xf64>) outs(%out : memref<?xf64>)
    (%x: f64, %y: f64, %unused: f64) {
      %product = arith.mulf %x, %k : f64
      %sum = arith.addf %product, %y : f64
      linalg.yield %sum : f64
    }
  return
}
