// not-upstream: the dialect is IREE's
// run: --input 2xf32=1,2 --input 2xf32=10,20 --expect 2xf32=33,88
// lower: -e main --emit mlir --after prune
// expect: {irjit.weight = "layer.bias"}
util.global private @__auto.bias = #stream.parameter.named<"model"::"layer.bias"> : tensor<2xf32>
util.global private @scale {noinline} = dense<[3.0, 4.0]> : tensor<2xf32>

func.func private @shift(%x: tensor<2xf32>) -> tensor<2xf32> {
  %bias = util.global.load immutable @__auto.bias : tensor<2xf32>
  %y = arith.addf %x, %bias : tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %scale = util.global.load @scale : tensor<2xf32>
  %shifted = call @shift(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %y = arith.mulf %shifted, %scale : tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

util.global private mutable @state = dense<0.0> : tensor<2xf32> // error: that is `mutable`

// -----

util.global private @later : tensor<2xf32> // error: neither a constant nor a named parameter

// -----

util.global private @w = #flow.parameter.named<"w"> : tensor<2xf32>

func.func private @get() -> tensor<2xf32> {
  %w = util.global.load @w : tensor<2xf32> // error: used other than by `func.call`
  return %w : tensor<2xf32>
}

func.func @main() -> (() -> tensor<2xf32>) {
  %get = func.constant @get : () -> tensor<2xf32>
  return %get : () -> tensor<2xf32>
}
