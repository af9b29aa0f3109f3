// Numbers keep their values, in the shortest text that does.
// lower: --emit mlir
// expect: a = -1 : i8, b = 255 : ui8, c = true, d = 16 : i64, e = -170141183460469231731687303715884105729 : i200
// expect: f = 0.1 : f32, g = 1.0e300 : f64, h = 0x7FC00000 : f32, i = -0.0 : f16, j = 1.0 : bf16
func.func private @numbers() attributes {
  a = 255 : i8, b = 0xFF : ui8, c = 1 : i1, d = 0x10, e = -170141183460469231731687303715884105729 : i200,
  f = 1.0e-1 : f32, g = 1.e300, h = 0x7FC00000 : f32, i = -0.0 : f16, j = 0x3F80 : bf16
}

// -----
// lower: --emit mlir
// expect: a = "tab\09\22\\\FF", b = @outer::@"an inner", c = [1, 2 : i32, unit, f32], d = {"a b", c = false}
// expect: e = array<i1: true, false>, f = array<f32: 1.5>, g = array<i64>, h = strided<[?, -1], offset: 3>
// expect: i = #arith.fastmath<nnan, ninf>, j = #llvm.linkage<external>, l = distinct[0]<1 : i64>
func.func private @others() attributes {
  a = "tab\t\"\\\ff", b = @outer::@"an inner", c = [1, 2 : i32, unit, f32], d = {c = false, "a b"},
  e = array<i1: true, false>, f = array<f32: 1.5>, g = array<i64>, h = strided<[?, -1], offset: 3>,
  i = #arith.fastmath<ninf,nnan>, j = #llvm.linkage<external>, l = distinct[0]<1>
}

// -----
// lower: --emit mlir
// expect: affine_map<(d0, d1)[s0] -> (d0 - d1 * 2 + s0 - 3, (d0 + 1) floordiv 2, d1 * s0 mod 4, 7)>
// expect: affine_set<(d0)[s0] : (s0 - d0 >= 0, d0 - 2 == 0)>
#map = affine_map<(i, j)[n] -> (i - 2 * j + n - 3, (1 + i) floordiv 2, (j * n) mod 4, 1 + 2 * 3)>
#set = affine_set<(i)[n] : (i <= n, i == 2)>
func.func private @affine() attributes {a = #map, b = #set}

// -----
// lower: --emit mlir
// expect: a = dense<[[1, 2], [3, -4]]> : tensor<2x2xi3>
// expect: b = dense<[1.0, 2.0]> : vector<2xf32>, c = dense<7> : tensor<3xi8>
// expect: d = dense<[true, false, true]> : tensor<3xi1>, e = dense<[(1.0, 2.0), (3.0, 4.0)]>
// expect: f = dense<> : tensor<0xf32>, g = dense<[[0, 5], [0, 0]]> : tensor<2x2xi32>
// expect: h = dense<[1, -1]> : tensor<2xi24>, i = dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
func.func private @elements() attributes {
  a = dense<[[1, 2], // a > comment
             [3, 4]]> : tensor<2x2xi3>,
  b = dense<"0x0000803F00000040"> : vector<2xf32>, c = dense<[7, 7, 7]> : tensor<3xi8>,
  d = dense<"0x05"> : tensor<3xi1>, e = dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>,
  f = dense<> : tensor<0xf32>, g = sparse<[[0, 1]], [5]> : tensor<2x2xi32>,
  h = dense<"0x010000FFFFFF"> : tensor<2xi24>, i = dense<((1, 2), (3, 4))> : tensor<2x2xi8>
}

// -----
// lower: --emit mlir
// expect: dense<[1, 2]> : tensor<2xi16>
// expect: dense<131073> : tensor<1xi32>
// {-# in a comment
func.func private @blobs() attributes {
  a = dense_resource<weights.0> : tensor<2xi16>, b = dense_resource<weights.0> : tensor<1xi32>
}
{-#
  dialect_resources: { builtin: { unused: "0x0100000007", weights.0: "0x0400000001000200" } }
#-}

// -----
#a = 256 : i8 // error: out of range for `i8`
#b = 128 : si8 // error: out of range for `si8`
#c = -1 : ui8 // error: out of range for `ui8`
#d = 1 : f32 // error: expected a float for `f32`, but found an integer
#e = 1.5 : i32 // error: expected an integer for `i32`
#f = 0x10000 : f16 // error: not the bits of an `f16`
#g = "\q" // error: unknown escape
#h = {a, a = 1} // error: the attribute `a` is given twice
#i = array<i3: 1> // error: an `array` cannot hold `i3`
#j = #arith.fastmath<nan> // error: `nan` is not fast-math flags
#k = affine_map<(i, j) -> (i * j)> // error: this is not affine
#l = affine_map<(i, i) -> (i)> // error: `i` is declared twice
#m = affine_map<(i) -> (k)> // error: `k` is not declared
#n = dense<[1, 2]> : tensor<3xi8> // error: this list has 2 items, but the type needs 3
#o = dense<"0x0102"> : tensor<3xi8> // error: the data has 2 bytes, but `tensor<3xi8>` needs 3
#p = dense<"0x0g"> : tensor<1xi8> // error: pairs of hex digits
#q = dense<1> : tensor<?xi8> // error: static sizes
#r = sparse<[[2]], [1]> : tensor<2xi8> // error: not an index into `tensor<2xi8>`
#s = dense_resource<__elided__> : tensor<2xi8> // error: not supported: the resource `__elided__`
#t = [#a, #missing]
#u = #missing // error: the alias `#missing` is not defined
#u = 1 // error: the alias `#u` is defined twice
