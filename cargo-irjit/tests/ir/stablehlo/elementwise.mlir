// Integers: what StableHLO leaves open is as XLA has it.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %1 = stablehlo.constant dense<[7, -128, -7, 5]> : tensor<4xi8>
  %2 = stablehlo.constant dense<[0, -1, 2, 9]> : tensor<4xi8>
  %3 = stablehlo.add %1, %2 : tensor<4xi8>
  check.expect_eq_const %3, dense<[7, 127, -5, 14]> : tensor<4xi8>
  %4 = stablehlo.subtract %1, %2 : tensor<4xi8>
  check.expect_eq_const %4, dense<[7, -127, -9, -4]> : tensor<4xi8>
  %5 = stablehlo.multiply %1, %2 : tensor<4xi8>
  check.expect_eq_const %5, dense<[0, -128, -14, 45]> : tensor<4xi8>
  %6 = stablehlo.divide %1, %2 : tensor<4xi8>
  check.expect_eq_const %6, dense<[-1, -128, -3, 0]> : tensor<4xi8>
  %7 = stablehlo.remainder %1, %2 : tensor<4xi8>
  check.expect_eq_const %7, dense<[7, 0, -1, 5]> : tensor<4xi8>
  %8 = stablehlo.power %1, %2 : tensor<4xi8>
  check.expect_eq_const %8, dense<[1, 0, 49, 101]> : tensor<4xi8>
  %9 = stablehlo.and %1, %2 : tensor<4xi8>
  check.expect_eq_const %9, dense<[0, -128, 0, 1]> : tensor<4xi8>
  %10 = stablehlo.or %1, %2 : tensor<4xi8>
  check.expect_eq_const %10, dense<[7, -1, -5, 13]> : tensor<4xi8>
  %11 = stablehlo.xor %1, %2 : tensor<4xi8>
  check.expect_eq_const %11, dense<[7, 127, -5, 12]> : tensor<4xi8>
  %12 = stablehlo.maximum %1, %2 : tensor<4xi8>
  check.expect_eq_const %12, dense<[7, -1, 2, 9]> : tensor<4xi8>
  %13 = stablehlo.minimum %1, %2 : tensor<4xi8>
  check.expect_eq_const %13, dense<[0, -128, -7, 5]> : tensor<4xi8>
  %14 = stablehlo.shift_left %1, %2 : tensor<4xi8>
  check.expect_eq_const %14, dense<[7, 0, -28, 0]> : tensor<4xi8>
  %15 = stablehlo.shift_right_logical %1, %2 : tensor<4xi8>
  check.expect_eq_const %15, dense<[7, 0, 62, 0]> : tensor<4xi8>
  %16 = stablehlo.shift_right_arithmetic %1, %2 : tensor<4xi8>
  check.expect_eq_const %16, dense<[7, -1, -2, 0]> : tensor<4xi8>
  %17 = stablehlo.abs %2 : tensor<4xi8>
  check.expect_eq_const %17, dense<[0, 1, 2, 9]> : tensor<4xi8>
  %18 = stablehlo.negate %2 : tensor<4xi8>
  check.expect_eq_const %18, dense<[0, 1, -2, -9]> : tensor<4xi8>
  %19 = stablehlo.sign %2 : tensor<4xi8>
  check.expect_eq_const %19, dense<[0, -1, 1, 1]> : tensor<4xi8>
  %20 = stablehlo.not %2 : tensor<4xi8>
  check.expect_eq_const %20, dense<[-1, 0, -3, -10]> : tensor<4xi8>
  %21 = stablehlo.popcnt %2 : tensor<4xi8>
  check.expect_eq_const %21, dense<[0, 8, 1, 2]> : tensor<4xi8>
  %22 = stablehlo.count_leading_zeros %2 : tensor<4xi8>
  check.expect_eq_const %22, dense<[8, 0, 6, 4]> : tensor<4xi8>
  %23 = stablehlo.convert %1 : (tensor<4xi8>) -> tensor<4xui8>
  %24 = stablehlo.bitcast_convert %2 : (tensor<4xi8>) -> tensor<4xui8>
  %25 = stablehlo.divide %23, %24 : tensor<4xui8>
  check.expect_eq_const %25, dense<[255, 0, 124, 0]> : tensor<4xui8>
  %26 = stablehlo.compare GT, %23, %24, UNSIGNED : (tensor<4xui8>, tensor<4xui8>) -> tensor<4xi1>
  check.expect_eq_const %26, dense<[true, false, true, false]> : tensor<4xi1>
  %27 = stablehlo.select %26, %23, %24 : (tensor<4xi1>, tensor<4xui8>, tensor<4xui8>) -> tensor<4xui8>
  check.expect_eq_const %27, dense<[7, 255, 249, 9]> : tensor<4xui8>
  %28 = stablehlo.convert %23 : (tensor<4xui8>) -> tensor<4xf32>
  check.expect_eq_const %28, dense<[7.0, 128.0, 249.0, 5.0]> : tensor<4xf32>
  %29 = stablehlo.constant dense<-3> : tensor<i8>
  %30 = stablehlo.clamp %29, %1, %2 : (tensor<i8>, tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  check.expect_eq_const %30, dense<[0, -3, -3, 5]> : tensor<4xi8>
  %31 = stablehlo.bitcast_convert %23 : (tensor<4xui8>) -> tensor<ui32>
  check.expect_eq_const %31, dense<100237319> : tensor<ui32>
  %32 = stablehlo.bitcast_convert %31 : (tensor<ui32>) -> tensor<2xi16>
  check.expect_eq_const %32, dense<[-32761, 1529]> : tensor<2xi16>
  %33 = stablehlo.constant dense<[-1.0e9, 0x7FC00000, 300.0, -2.9]> : tensor<4xf32>
  %34 = stablehlo.convert %33 : (tensor<4xf32>) -> tensor<4xi8>
  check.expect_eq_const %34, dense<[-128, 0, 127, -2]> : tensor<4xi8>
  %35 = stablehlo.replica_id : () -> tensor<ui32>
  check.expect_eq_const %35, dense<0> : tensor<ui32>
  %36 = stablehlo.partition_id : () -> tensor<ui32>
  check.expect_eq_const %36, dense<0> : tensor<ui32>
  return
}

// -----

// Functions of floats.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %1 = stablehlo.constant dense<[0.250000, 0.750000]> : tensor<2xf32>
  %2 = stablehlo.constant dense<[2.500000, -1.500000]> : tensor<2xf32>
  %3 = stablehlo.cbrt %1 : tensor<2xf32>
  check.expect_almost_eq_const %3, dense<[0.629961, 0.908560]> : tensor<2xf32>
  %4 = stablehlo.cosine %1 : tensor<2xf32>
  check.expect_almost_eq_const %4, dense<[0.968912, 0.731689]> : tensor<2xf32>
  %5 = stablehlo.exponential %1 : tensor<2xf32>
  check.expect_almost_eq_const %5, dense<[1.284025, 2.117000]> : tensor<2xf32>
  %6 = stablehlo.exponential_minus_one %1 : tensor<2xf32>
  check.expect_almost_eq_const %6, dense<[0.284025, 1.117000]> : tensor<2xf32>
  %7 = stablehlo.log %1 : tensor<2xf32>
  check.expect_almost_eq_const %7, dense<[-1.386294, -0.287682]> : tensor<2xf32>
  %8 = stablehlo.log_plus_one %1 : tensor<2xf32>
  check.expect_almost_eq_const %8, dense<[0.223144, 0.559616]> : tensor<2xf32>
  %9 = stablehlo.logistic %1 : tensor<2xf32>
  check.expect_almost_eq_const %9, dense<[0.562177, 0.679179]> : tensor<2xf32>
  %10 = stablehlo.rsqrt %1 : tensor<2xf32>
  check.expect_almost_eq_const %10, dense<[2.000000, 1.154701]> : tensor<2xf32>
  %11 = stablehlo.sine %1 : tensor<2xf32>
  check.expect_almost_eq_const %11, dense<[0.247404, 0.681639]> : tensor<2xf32>
  %12 = stablehlo.sqrt %1 : tensor<2xf32>
  check.expect_almost_eq_const %12, dense<[0.500000, 0.866025]> : tensor<2xf32>
  %13 = stablehlo.tan %1 : tensor<2xf32>
  check.expect_almost_eq_const %13, dense<[0.255342, 0.931596]> : tensor<2xf32>
  %14 = stablehlo.tanh %1 : tensor<2xf32>
  check.expect_almost_eq_const %14, dense<[0.244919, 0.635149]> : tensor<2xf32>
  %15 = stablehlo.ceil %2 : tensor<2xf32>
  check.expect_eq_const %15, dense<[3.0, -1.0]> : tensor<2xf32>
  %16 = stablehlo.floor %2 : tensor<2xf32>
  check.expect_eq_const %16, dense<[2.0, -2.0]> : tensor<2xf32>
  %17 = stablehlo.round_nearest_afz %2 : tensor<2xf32>
  check.expect_eq_const %17, dense<[3.0, -2.0]> : tensor<2xf32>
  %18 = stablehlo.round_nearest_even %2 : tensor<2xf32>
  check.expect_eq_const %18, dense<[2.0, -2.0]> : tensor<2xf32>
  %19 = stablehlo.sign %2 : tensor<2xf32>
  check.expect_eq_const %19, dense<[1.0, -1.0]> : tensor<2xf32>
  %20 = stablehlo.atan2 %1, %2 : tensor<2xf32>
  check.expect_almost_eq_const %20, dense<[0.099669, 2.677945]> : tensor<2xf32>
  %21 = stablehlo.constant dense<[0xFF800000, 1.0009, 70000.0, -0.0]> : tensor<4xf32>
  %22 = stablehlo.is_finite %21 : (tensor<4xf32>) -> tensor<4xi1>
  check.expect_eq_const %22, dense<[false, true, true, true]> : tensor<4xi1>
  %23 = stablehlo.reduce_precision %21, format = e5m10 : (tensor<4xf32>) -> tensor<4xf32>
  check.expect_eq_const %23, dense<[0xFF800000, 1.0009765625, 0x7F800000, 0.0]> : tensor<4xf32>
  %24 = stablehlo.constant dense<0.0> : tensor<4xf32>
  %25 = stablehlo.compare LT, %21, %24, TOTALORDER : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  check.expect_eq_const %25, dense<[true, false, false, true]> : tensor<4xi1>
  %26 = chlo.is_inf %21 : tensor<4xf32> -> tensor<4xi1>
  check.expect_eq_const %26, dense<[true, false, false, false]> : tensor<4xi1>
  %27 = chlo.is_neg_inf %21 : tensor<4xf32> -> tensor<4xi1>
  check.expect_eq_const %27, dense<[true, false, false, false]> : tensor<4xi1>
  %28 = chlo.is_pos_inf %21 : tensor<4xf32> -> tensor<4xi1>
  check.expect_eq_const %28, dense<[false, false, false, false]> : tensor<4xi1>
  %29 = chlo.next_after %1, %2 : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  check.expect_eq_const %29, dense<[0x3E800001, 0x3F3FFFFF]> : tensor<2xf32>
  return
}

// -----

// CHLO's functions.
// not-upstream: `mlir-opt` lacks these dialects
// run:
func.func @main() {
  %1 = stablehlo.constant dense<[0.250000, 0.750000]> : tensor<2xf64>
  %2 = stablehlo.constant dense<[2.500000, -1.500000]> : tensor<2xf64>
  %3 = chlo.constant dense<[2.0, 3.0]> : tensor<2xf64>
  %4 = chlo.acos %1 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %4, dense<[1.318116, 0.722734]> : tensor<2xf64>
  %5 = chlo.asin %1 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %5, dense<[0.252680, 0.848062]> : tensor<2xf64>
  %6 = chlo.atan %1 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %6, dense<[0.244979, 0.643501]> : tensor<2xf64>
  %7 = chlo.atanh %1 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %7, dense<[0.255413, 0.972955]> : tensor<2xf64>
  %8 = chlo.erf %1 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %8, dense<[0.276326, 0.711156]> : tensor<2xf64>
  %9 = chlo.erfc %1 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %9, dense<[0.723674, 0.288844]> : tensor<2xf64>
  %10 = chlo.erf_inv %1 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %10, dense<[0.225312, 0.813420]> : tensor<2xf64>
  %11 = chlo.tan %1 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %11, dense<[0.255342, 0.931596]> : tensor<2xf64>
  %12 = chlo.asinh %2 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %12, dense<[1.647231, -1.194763]> : tensor<2xf64>
  %13 = chlo.cosh %2 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %13, dense<[6.132289, 2.352410]> : tensor<2xf64>
  %14 = chlo.sinh %2 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %14, dense<[6.050204, -2.129279]> : tensor<2xf64>
  %15 = chlo.square %2 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %15, dense<[6.250000, 2.250000]> : tensor<2xf64>
  %16 = chlo.lgamma %2 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %16, dense<[0.284683, 0.860047]> : tensor<2xf64>
  %17 = chlo.digamma %2 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %17, dense<[0.703157, 0.703157]> : tensor<2xf64>
  %18 = chlo.bessel_i1e %2 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %18, dense<[0.206585, -0.219039]> : tensor<2xf64>
  %19 = chlo.acosh %3 : tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %19, dense<[1.316958, 1.762747]> : tensor<2xf64>
  %20 = chlo.zeta %3, %1 : tensor<2xf64>, tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %20, dense<[17.197329, 2.651317]> : tensor<2xf64>
  %21 = chlo.polygamma %3, %1 : tensor<2xf64>, tensor<2xf64> -> tensor<2xf64>
  check.expect_almost_eq_const %21, dense<[-129.327740, 19.763313]> : tensor<2xf64>
  %22 = stablehlo.complex %2, %1 : (tensor<2xf64>, tensor<2xf64>) -> tensor<2xcomplex<f64>>
  %23 = chlo.asin %22 : tensor<2xcomplex<f64>> -> tensor<2xcomplex<f64>>
  check.expect_almost_eq_const %23, dense<[(1.46224, 1.57324), (-1.02429, 1.16279)]> : tensor<2xcomplex<f64>>
  %24 = chlo.acos %22 : tensor<2xcomplex<f64>> -> tensor<2xcomplex<f64>>
  check.expect_almost_eq_const %24, dense<[(0.10856, -1.57324), (2.59508, -1.16279)]> : tensor<2xcomplex<f64>>
  %25 = chlo.acosh %22 : tensor<2xcomplex<f64>> -> tensor<2xcomplex<f64>>
  check.expect_almost_eq_const %25, dense<[(1.57324, 0.10856), (1.16279, 2.59508)]> : tensor<2xcomplex<f64>>
  %26 = chlo.asinh %22 : tensor<2xcomplex<f64>> -> tensor<2xcomplex<f64>>
  check.expect_almost_eq_const %26, dense<[(1.65122, 0.09264), (-1.26508, 0.40291)]> : tensor<2xcomplex<f64>>
  %27 = chlo.atan %22 : tensor<2xcomplex<f64>> -> tensor<2xcomplex<f64>>
  check.expect_almost_eq_const %27, dense<[(1.19324, 0.03424), (-1.05714, 0.20793)]> : tensor<2xcomplex<f64>>
  %28 = chlo.conj %22 : tensor<2xcomplex<f64>> -> tensor<2xcomplex<f64>>
  check.expect_almost_eq_const %28, dense<[(2.50000, -0.25000), (-1.50000, -0.75000)]> : tensor<2xcomplex<f64>>
  %29 = stablehlo.real %22 : (tensor<2xcomplex<f64>>) -> tensor<2xf64>
  check.expect_eq_const %29, dense<[2.500000, -1.500000]> : tensor<2xf64>
  %30 = stablehlo.imag %22 : (tensor<2xcomplex<f64>>) -> tensor<2xf64>
  check.expect_eq_const %30, dense<[0.250000, 0.750000]> : tensor<2xf64>
  return
}
