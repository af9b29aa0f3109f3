// Results that the caller must be able to free, wherever they come from.
memref.global "private" constant @table : memref<2xi32> = dense<[7, 8]>

func.func @three_ways(%a: memref<?xi32>) -> (memref<?xi32>, memref<2xi32>, memref<1xi32>, memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %nine = arith.constant 9 : i32
  %global = memref.get_global @table : memref<2xi32>
  %fresh = memref.alloc() : memref<1xi32>
  memref.store %nine, %fresh[%c0] : memref<1xi32>
  return %a, %global, %fresh, %fresh : memref<?xi32>, memref<2xi32>, memref<1xi32>, memref<1xi32>
}
func.func @odd_ones(%a: memref<4xi32>) -> memref<2xi32, strided<[2], offset: 1>> attributes {llvm.emit_c_interface} {
  %odd = memref.subview %a[1] [2] [2] : memref<4xi32> to memref<2xi32, strided<[2], offset: 1>>
  return %odd : memref<2xi32, strided<[2], offset: 1>>
}

func.func private @pass_through(memref<*xi32>) -> memref<*xi32> attributes {llvm.emit_c_interface}
func.func @round_trip(%a: memref<*xi32>) -> memref<*xi32> attributes {llvm.emit_c_interface} {
  %b = call @pass_through(%a) : (memref<*xi32>) -> memref<*xi32>
  return %b : memref<*xi32>
}

func.func @pick(%a: memref<?xi32>, %i: index) -> i32 {
  %x = memref.load %a[%i] : memref<?xi32>
  return %x : i32
}
