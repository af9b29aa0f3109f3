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

// Its arguments go in registers of both kinds and on the stack, differently on each system.
func.func private @fixture_blend(i32, f64, memref<?xf32>, i32, i32, i32, i32, (f32, i32) -> f32) -> f64
  attributes {irjit.extern_c}

func.func private @scaled(%x: f32, %n: i32) -> f32 {
  %factor = arith.sitofp %n : i32 to f32
  %y = arith.mulf %x, %factor : f32
  return %y : f32
}

func.func @through_c(%n: i32, %x: f64, %data: memref<?xf32>) -> f64 {
  %square = arith.muli %n, %n : i32
  %f = func.constant @scaled : (f32, i32) -> f32
  %y = call @fixture_blend(%n, %x, %data, %n, %square, %n, %square, %f)
    : (i32, f64, memref<?xf32>, i32, i32, i32, i32, (f32, i32) -> f32) -> f64
  return %y : f64
}

func.func @announce(%n: i32, %x: f64) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "%+04d %.2f\n", %n, %x : i32, f64
    gpu.terminator
  }
  return
}

func.func @descend(%n: i64) -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %done = arith.cmpi eq, %n, %zero : i64
  %depth = scf.if %done -> i64 {
    scf.yield %zero : i64
  } else {
    %m = arith.subi %n, %one : i64
    %below = func.call @descend(%m) : (i64) -> i64
    // Taking the larger keeps the recursion from becoming a loop.
    %next = arith.addi %below, %one : i64
    %larger = arith.maxsi %next, %m : i64
    scf.yield %larger : i64
  }
  return %depth : i64
}
