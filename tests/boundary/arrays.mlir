func.func @sum(%x: memref<?xf32>) -> f32 {
  %any = memref.cast %x : memref<?xf32> to memref<?xf32, strided<[?], offset: ?>>
  %sum = call @sum_strided(%any) : (memref<?xf32, strided<[?], offset: ?>>) -> f32
  return %sum : f32
}

func.func @sum_strided(%x: memref<?xf32, strided<[?], offset: ?>>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32, strided<[?], offset: ?>>
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> f32 {
    %v = memref.load %x[%i] : memref<?xf32, strided<[?], offset: ?>>
    %next = arith.addf %acc, %v : f32
    scf.yield %next : f32
  }
  return %sum : f32
}

func.func @set_first(%value: f32, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  memref.store %value, %y[%c0] : memref<?xf32>
  return
}

func.func @copy(%from: memref<?x?xi32, strided<[?, ?], offset: ?>>,
                %to: memref<?x?xi32, strided<[?, ?], offset: ?>>) {
  memref.copy %from, %to
    : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  return
}

func.func @corner(%x: memref<2x2x2xi8>) -> i8 {
  %c1 = arith.constant 1 : index
  %v = memref.load %x[%c1, %c1, %c1] : memref<2x2x2xi8>
  return %v : i8
}

func.func @accumulate(%term: memref<i64>, %total: memref<i64>) {
  %a = memref.load %term[] : memref<i64>
  %b = memref.load %total[] : memref<i64>
  %sum = arith.addi %a, %b : i64
  memref.store %sum, %total[] : memref<i64>
  return
}

func.func @second(%x: memref<2xi8, strided<[2], offset: 7>> {irjit.unsigned}) -> (i8 {irjit.unsigned}) {
  %c1 = arith.constant 1 : index
  %v = memref.load %x[%c1] : memref<2xi8, strided<[2], offset: 7>>
  return %v : i8
}

func.func @between(%x: memref<2xi8, strided<[2]>>) -> i8 {
  %c1 = arith.constant 1 : index
  %all = memref.reinterpret_cast %x to offset: [0], sizes: [3], strides: [1]
    : memref<2xi8, strided<[2]>> to memref<3xi8>
  %v = memref.load %all[%c1] : memref<3xi8>
  return %v : i8
}

func.func @rank_of(%x: memref<*xf32>) -> index {
  %rank = memref.rank %x : memref<*xf32>
  return %rank : index
}

func.func @mark_corner(%x: memref<*xf32>) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1.0 : f32
  %matrix = memref.cast %x : memref<*xf32> to memref<?x?xf32>
  memref.store %one, %matrix[%c0, %c0] : memref<?x?xf32>
  return
}

func.func @same_unranked(%x: memref<*xf32>) -> memref<*xf32> {
  return %x : memref<*xf32>
}

func.func @with_first(%x: tensor<?xf32>, %value: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %y = tensor.insert %value into %x[%c0] : tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @same_tensor(%x: tensor<*xf32>) -> tensor<*xf32> {
  return %x : tensor<*xf32>
}

func.func @reserved(%y: memref<?xf32> {irjit.access = "write"}) {
  return
}

func.func @pick(%x: memref<?xi32> {irjit.specialize}, %i: index {irjit.specialize}) -> i32 {
  %v = memref.load %x[%i] : memref<?xi32>
  return %v : i32
}

func.func @widen(%x: i8 {irjit.specialize, irjit.unsigned}, %flag: i1 {irjit.specialize}) -> (i32, i1) {
  %y = arith.extui %x : i8 to i32
  return %y, %flag : i32, i1
}
