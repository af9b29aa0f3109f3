// run:
// prints: -8
// prints: ( 12, 23 )
// prints: 5
// prints: ( ( 10, 11, 9 ), ( 20, 24, 29 ) )
// prints: ( 9, 29 )
// prints: ( ( 1, -2, 3 ), ( 4, -10, -18 ) )
// prints: ( ( 71, -82, 93 ), ( 144, -155, 174 ) )
// prints: ( 3.75, 2 )
func.func @main() {
  %m = arith.constant dense<[[1, -2, 3], [4, 5, -6]]> : vector<2x3xi32>
  %tens = arith.constant dense<[10, 20]> : vector<2xi32>
  %row = arith.constant dense<[7, -8, 9]> : vector<3xi32>
  %zero = arith.constant 0 : i32
  %least = vector.reduction <minsi>, %row : vector<3xi32> into i32
  vector.print %least : i32
  %sums = vector.multi_reduction <add>, %m, %tens [1] : vector<2x3xi32> to vector<2xi32>
  vector.print %sums : vector<2xi32>
  %most = vector.multi_reduction #vector.kind<maxsi>, %m, %zero [0, 1] : vector<2x3xi32> to i32
  vector.print %most : i32
  %before:2 = vector.scan <add>, %m, %tens {inclusive = false, reduction_dim = 1} : vector<2x3xi32>, vector<2xi32>
  vector.print %before#0 : vector<2x3xi32>
  vector.print %before#1 : vector<2xi32>
  %through:2 = vector.scan <mul>, %m, %row {inclusive = true, reduction_dim = 0} : vector<2x3xi32>, vector<3xi32>
  vector.print %through#0 : vector<2x3xi32>
  %outer = vector.outerproduct %tens, %row, %m : vector<2xi32>, vector<3xi32>
  vector.print %outer : vector<2x3xi32>
  %x = arith.constant dense<[1.5, -2.0]> : vector<2xf32>
  %fused = vector.fma %x, %x, %x : vector<2xf32>
  vector.print %fused : vector<2xf32>
  return
}

// -----

#transposed = {
  indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (j, i)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

// A contraction widens its factors first, and a mask leaves out single products.
// run:
// prints: ( ( 9001, 121, 341 ), ( -199, 2, 2 ) )
// prints: ( ( 10001, 101, 1 ), ( -99, 0, 1 ) )
func.func @main() {
  %a = arith.constant dense<[[100, -100], [1, 2], [3, 4]]> : vector<3x2xi8>
  %b = arith.constant dense<[[100, 10], [-1, 1]]> : vector<2x2xi8>
  %acc = arith.constant dense<1> : vector<2x3xi32>
  %all = vector.contract #transposed %a, %b, %acc : vector<3x2xi8>, vector<2x2xi8> into vector<2x3xi32>
  vector.print %all : vector<2x3xi32>
  %mask = vector.constant_mask [2, 2, 1] : vector<3x2x2xi1>
  %some = vector.mask %mask {
    vector.contract #transposed %a, %b, %acc : vector<3x2xi8>, vector<2x2xi8> into vector<2x3xi32>
  } : vector<3x2x2xi1> -> vector<2x3xi32>
  vector.print %some : vector<2x3xi32>
  return
}

// -----

// Lanes that are masked off have no effect, whatever the kind.
// run:
// prints: -2
// prints: 6
// prints: 6
// prints: ( 3, 2, 9 )
// prints: ( -3, -2, 9 )
func.func @main() {
  %mask = vector.constant_mask [2] : vector<3xi1>
  %floats = arith.constant dense<[-3.0, -2.0, 9.0]> : vector<3xf32>
  %ints = arith.constant dense<[6, 7, 0]> : vector<3xi8>
  %max = vector.mask %mask { vector.reduction <maxnumf>, %floats : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %max : f32
  %min = vector.mask %mask { vector.reduction <minsi>, %ints : vector<3xi8> into i8 } : vector<3xi1> -> i8
  vector.print %min : i8
  %and = vector.mask %mask { vector.reduction <and>, %ints : vector<3xi8> into i8 } : vector<3xi1> -> i8
  vector.print %and : i8
  %scaled = vector.mask %mask { vector.outerproduct %floats, %max, %floats : vector<3xf32>, f32 } : vector<3xi1> -> vector<3xf32>
  vector.print %scaled : vector<3xf32>
  %chosen = vector.mask %mask, %scaled { vector.yield %floats : vector<3xf32> } : vector<3xi1> -> vector<3xf32>
  vector.print %chosen : vector<3xf32>
  return
}
