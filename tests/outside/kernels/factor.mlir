func.func @factor() -> i32 {
  %x = arith.constant 5 : i32
  return %x : i32
}
