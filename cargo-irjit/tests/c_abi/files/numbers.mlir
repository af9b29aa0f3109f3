// Operations that irjit builds from simpler ones, for numbers.c to compare with C's own.
func.func @widen(%a: f16) -> f32 {
  %r = arith.extf %a : f16 to f32
  return %r : f32
}
func.func @narrow(%a: f32) -> f16 {
  %r = arith.truncf %a : f32 to f16
  return %r : f16
}
func.func @narrow_double(%a: f64) -> f16 {
  %r = arith.truncf %a : f64 to f16
  return %r : f16
}
func.func @half_of_long(%a: i64) -> f16 {
  %r = arith.sitofp %a : i64 to f16
  return %r : f16
}
func.func @float_of_wide(%a: i128) -> f32 {
  %r = arith.sitofp %a : i128 to f32
  return %r : f32
}
func.func @double_of_wide(%a: i128) -> f64 {
  %r = arith.uitofp %a : i128 to f64
  return %r : f64
}
func.func @wide_of_double(%a: f64) -> i128 {
  %r = arith.fptosi %a : f64 to i128
  return %r : i128
}
func.func @half_product(%a: f16, %b: f16) -> f16 {
  %r = arith.mulf %a, %b : f16
  return %r : f16
}
func.func @wide_quotient(%a: i128, %b: i128) -> i128 {
  %r = arith.divsi %a, %b : i128
  return %r : i128
}
func.func @wide_remainder(%a: i128, %b: i128) -> i128 {
  %r = arith.remui %a, %b : i128
  return %r : i128
}
func.func @same_bf16(%a: bf16) -> bf16 {
  %r = arith.maximumf %a, %a : bf16
  return %r : bf16
}
