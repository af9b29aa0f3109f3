func.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    %xi = memref.load %x[%i] : memref<?xf32>
    %yi = memref.load %y[%i] : memref<?xf32>
    %product = arith.mulf %a, %xi : f32
    %sum = arith.addf %product, %yi : f32
    memref.store %sum, %y[%i] : memref<?xf32>
  }
  return
}

func.func @product(%a: memref<?x?xf32>, %b: memref<?x?xf32>) -> memref<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.dim %a, %c0 : memref<?x?xf32>
  %n = memref.dim %b, %c1 : memref<?x?xf32>
  %c = memref.alloc(%m, %n) : memref<?x?xf32>
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return %c : memref<?x?xf32>
}

memref.global "private" @counter : memref<i64> = dense<40>
func.func private @step() -> i64

func.func @count() -> i64 {
  %counter = memref.get_global @counter : memref<i64>
  %old = memref.load %counter[] : memref<i64>
  %step = call @step() : () -> i64
  %new = arith.addi %old, %step : i64
  memref.store %new, %counter[] : memref<i64>
  return %new : i64
}

func.func @mixed(%f: (f64) -> f64, %x: f64, %a: i128, %b: i128) -> (f64, i128) {
  %sine = math.sin %x : f64
  %y = func.call_indirect %f(%sine) : (f64) -> f64
  %quotient = arith.divsi %a, %b : i128
  return %y, %quotient : f64, i128
}
