// Every elementwise op. The values are those that MLIR 22's own lowering gives.
// run: -e main
func.func @main() {
  %c0 = arith.constant 0 : index
  %f32 = arith.constant 0.0 : f32
  %i32 = arith.constant 0 : i32
  %x = arith.constant dense<[-2.5, 0.25, 1.5]> : tensor<3xf32>
  %y = arith.constant dense<[4.0, 0.25, 16.0]> : tensor<3xf32>
  %i = arith.constant dense<[-7, 8, 9]> : tensor<3xi32>
  %j = arith.constant dense<[2, -3, 4]> : tensor<3xi32>
  %pick = arith.constant dense<[true, false, true]> : tensor<3xi1>

  %exp_f32 = linalg.exp ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_exp_f32 = vector.transfer_read %exp_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_exp_f32 : vector<3xf32>
  // prints: ( 0.082085, 1.28403, 4.48169 )
  %abs_f32 = linalg.abs ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_abs_f32 = vector.transfer_read %abs_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_abs_f32 : vector<3xf32>
  // prints: ( 2.5, 0.25, 1.5 )
  %ceil_f32 = linalg.ceil ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_ceil_f32 = vector.transfer_read %ceil_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_ceil_f32 : vector<3xf32>
  // prints: ( -2, 1, 2 )
  %floor_f32 = linalg.floor ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_floor_f32 = vector.transfer_read %floor_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_floor_f32 : vector<3xf32>
  // prints: ( -3, 0, 1 )
  %negf_f32 = linalg.negf ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_negf_f32 = vector.transfer_read %negf_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_negf_f32 : vector<3xf32>
  // prints: ( 2.5, -0.25, -1.5 )
  %reciprocal_f32 = linalg.reciprocal ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_reciprocal_f32 = vector.transfer_read %reciprocal_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_reciprocal_f32 : vector<3xf32>
  // prints: ( -0.4, 4, 0.666667 )
  %round_f32 = linalg.round ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_round_f32 = vector.transfer_read %round_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_round_f32 : vector<3xf32>
  // prints: ( -3, 0, 2 )
  %square_f32 = linalg.square ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_square_f32 = vector.transfer_read %square_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_square_f32 : vector<3xf32>
  // prints: ( 6.25, 0.0625, 2.25 )
  %tanh_f32 = linalg.tanh ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_tanh_f32 = vector.transfer_read %tanh_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_tanh_f32 : vector<3xf32>
  // prints: ( -0.986614, 0.244919, 0.905148 )
  %erf_f32 = linalg.erf ins(%x : tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_erf_f32 = vector.transfer_read %erf_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_erf_f32 : vector<3xf32>
  // prints: ( -0.999593, 0.276326, 0.966105 )
  %log_f32 = linalg.log ins(%y : tensor<3xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  %lanes_log_f32 = vector.transfer_read %log_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_log_f32 : vector<3xf32>
  // prints: ( 1.38629, -1.38629, 2.77259 )
  %sqrt_f32 = linalg.sqrt ins(%y : tensor<3xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  %lanes_sqrt_f32 = vector.transfer_read %sqrt_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_sqrt_f32 : vector<3xf32>
  // prints: ( 2, 0.5, 4 )
  %rsqrt_f32 = linalg.rsqrt ins(%y : tensor<3xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  %lanes_rsqrt_f32 = vector.transfer_read %rsqrt_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_rsqrt_f32 : vector<3xf32>
  // prints: ( 0.5, 2, 0.25 )
  %add_f32 = linalg.add ins(%x, %y : tensor<3xf32>, tensor<3xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  %lanes_add_f32 = vector.transfer_read %add_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_add_f32 : vector<3xf32>
  // prints: ( 1.5, 0.5, 17.5 )
  %sub_f32 = linalg.sub ins(%x, %y : tensor<3xf32>, tensor<3xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  %lanes_sub_f32 = vector.transfer_read %sub_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_sub_f32 : vector<3xf32>
  // prints: ( -6.5, 0, -14.5 )
  %mul_f32 = linalg.mul ins(%x, %y : tensor<3xf32>, tensor<3xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  %lanes_mul_f32 = vector.transfer_read %mul_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_mul_f32 : vector<3xf32>
  // prints: ( -10, 0.0625, 24 )
  %div_f32 = linalg.div ins(%x, %y : tensor<3xf32>, tensor<3xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  %lanes_div_f32 = vector.transfer_read %div_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_div_f32 : vector<3xf32>
  // prints: ( -0.625, 1, 0.09375 )
  %max_f32 = linalg.max ins(%x, %y : tensor<3xf32>, tensor<3xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  %lanes_max_f32 = vector.transfer_read %max_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_max_f32 : vector<3xf32>
  // prints: ( 4, 0.25, 16 )
  %min_f32 = linalg.min ins(%x, %y : tensor<3xf32>, tensor<3xf32>) outs(%y : tensor<3xf32>) -> tensor<3xf32>
  %lanes_min_f32 = vector.transfer_read %min_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_min_f32 : vector<3xf32>
  // prints: ( -2.5, 0.25, 1.5 )
  %powf_f32 = linalg.powf ins(%y, %x : tensor<3xf32>, tensor<3xf32>) outs(%x : tensor<3xf32>) -> tensor<3xf32>
  %lanes_powf_f32 = vector.transfer_read %powf_f32[%c0], %f32 : tensor<3xf32>, vector<3xf32>
  vector.print %lanes_powf_f32 : vector<3xf32>
  // prints: ( 0.03125, 0.707107, 64 )
  %div_i32 = linalg.div ins(%i, %j : tensor<3xi32>, tensor<3xi32>) outs(%j : tensor<3xi32>) -> tensor<3xi32>
  %lanes_div_i32 = vector.transfer_read %div_i32[%c0], %i32 : tensor<3xi32>, vector<3xi32>
  vector.print %lanes_div_i32 : vector<3xi32>
  // prints: ( -3, -2, 2 )
  %div_unsigned_i32 = linalg.div_unsigned ins(%i, %j : tensor<3xi32>, tensor<3xi32>) outs(%j : tensor<3xi32>) -> tensor<3xi32>
  %lanes_div_unsigned_i32 = vector.transfer_read %div_unsigned_i32[%c0], %i32 : tensor<3xi32>, vector<3xi32>
  vector.print %lanes_div_unsigned_i32 : vector<3xi32>
  // prints: ( 2147483644, 0, 2 )
  %max_i32 = linalg.max ins(%i, %j : tensor<3xi32>, tensor<3xi32>) outs(%j : tensor<3xi32>) -> tensor<3xi32>
  %lanes_max_i32 = vector.transfer_read %max_i32[%c0], %i32 : tensor<3xi32>, vector<3xi32>
  vector.print %lanes_max_i32 : vector<3xi32>
  // prints: ( 2, 8, 9 )
  %min_i32 = linalg.min ins(%i, %j : tensor<3xi32>, tensor<3xi32>) outs(%j : tensor<3xi32>) -> tensor<3xi32>
  %lanes_min_i32 = vector.transfer_read %min_i32[%c0], %i32 : tensor<3xi32>, vector<3xi32>
  vector.print %lanes_min_i32 : vector<3xi32>
  // prints: ( -7, -3, 4 )
  %select_i32 = linalg.select ins(%pick, %i, %j : tensor<3xi1>, tensor<3xi32>, tensor<3xi32>) outs(%j : tensor<3xi32>) -> tensor<3xi32>
  %lanes_select_i32 = vector.transfer_read %select_i32[%c0], %i32 : tensor<3xi32>, vector<3xi32>
  vector.print %lanes_select_i32 : vector<3xi32>
  // prints: ( -7, -3, 9 )
  return
}
