func.func private @seen(i8 {llvm.signext}) -> i32
func.func private @wrapped(memref<f32>, i8 {llvm.zeroext}) -> i32 attributes {llvm.emit_c_interface}

func.func @signed_byte(%x: i32) -> (i8 {llvm.signext}) attributes {llvm.emit_c_interface} {
  %y = arith.trunci %x : i32 to i8
  return %y : i8
}

func.func @unsigned_short(%x: i32) -> (i16 {llvm.zeroext}) {
  %y = arith.trunci %x : i32 to i16
  return %y : i16
}

func.func @passed(%x: i32) -> i32 {
  %y = arith.trunci %x : i32 to i8
  %z = call @seen(%y) : (i8) -> i32
  return %z : i32
}

func.func @passed_to_interface(%x: i32) -> i32 {
  %y = arith.trunci %x : i32 to i8
  %m = memref.alloca() : memref<f32>
  %z = call @wrapped(%m, %y) : (memref<f32>, i8) -> i32
  return %z : i32
}

func.func @address() -> ((i8) -> i32) {
  %f = func.constant @seen : (i8) -> i32
  return %f : (i8) -> i32
}

func.func @passed_to_value(%f: (i8) -> i32, %x: i32) -> i32 {
  %y = arith.trunci %x : i32 to i8
  %z = func.call_indirect %f(%y) : (i8) -> i32
  return %z : i32
}

func.func @taken_signed(%x: i8 {llvm.signext}) -> i32 {
  %y = arith.extsi %x : i8 to i32
  return %y : i32
}

func.func @taken_unsigned(%x: i8 {llvm.zeroext}) -> i32 {
  %y = arith.extui %x : i8 to i32
  return %y : i32
}
