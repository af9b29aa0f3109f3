func.func private @same(%m: memref<f32>) -> memref<f32> {
  return %m : memref<f32>
}

func.func private @fresh(%m: memref<f32>) -> memref<f32> {
  %new = memref.alloc() : memref<f32>
  return %new : memref<f32>
}

// What is stored through the result of `%f` shows in its argument only if they are one.
func.func @seen(%f: (memref<f32>) -> memref<f32>, %x: f32) -> f32 {
  %m = memref.alloc() : memref<f32>
  %result = func.call_indirect %f(%m) : (memref<f32>) -> memref<f32>
  memref.store %x, %result[] : memref<f32>
  %y = memref.load %m[] : memref<f32>
  return %y : f32
}

func.func private @big(%m: memref<f32>, %v: vector<300xf32>) -> (vector<300xf32>, memref<f32>) {
  return %v, %m : vector<300xf32>, memref<f32>
}

func.func @answer() -> f32 {
  %hundreds = arith.constant 700.0 : f32
  %tens = arith.constant dense<30.0> : vector<300xf32>
  %ones = arith.constant 5.0 : f32
  %same = func.constant @same : (memref<f32>) -> memref<f32>
  %fresh = func.constant @fresh : (memref<f32>) -> memref<f32>
  %a = call @seen(%same, %hundreds) : ((memref<f32>) -> memref<f32>, f32) -> f32
  %zero = call @seen(%fresh, %hundreds) : ((memref<f32>) -> memref<f32>, f32) -> f32

  %m = memref.alloc() : memref<f32>
  %v, %alias = call @big(%m, %tens) : (memref<f32>, vector<300xf32>) -> (vector<300xf32>, memref<f32>)
  memref.store %ones, %alias[] : memref<f32>
  %b = vector.extract %v[299] : f32 from vector<300xf32>
  %c = memref.load %m[] : memref<f32>

  %a0 = arith.addf %a, %zero : f32
  %ab = arith.addf %a0, %b : f32
  %sum = arith.addf %ab, %c : f32
  return %sum : f32
}
