func.func @ints(%a: i8, %b: i32) -> (i32, i8) {
  return %b, %a : i32, i8
}
func.func @floats(%a: f32, %b: f32) -> (f32, f32) {
  return %b, %a : f32, f32
}
