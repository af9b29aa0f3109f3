// A chain of maxima or minima passes on a NaN from any place, and orders the two zeros.
// run: --input=8xf32=nan,1,1,-0.0,0.0,-0.0,-3,inf --input=8xf32=1,nan,2,-0.0,-0.0,-1,-2,-inf --input=8xf32=2,3,nan,-0.0,-0.0,0.0,-5,0
// prints: ( 1, 1, 1, 0, 0, 0, 0, 0 )
// prints: ( 7, 7, 7, -0, 0, 0, -2, inf )
// prints: ( 1, 1, 1, 0, 0, 0, 0, 0 )
// prints: ( 7, 7, 7, -0, -0, -1, -5, -inf )
// prints: 0
// lower: --emit mlir --only float-extremes --target x86_64-unknown-linux-gnu --cpu x86-64-v3
// expect: arith.cmpf uno, %a, %b
// expect: arith.cmpf uno, %c, %c
func.func private @show(%x: vector<8xf32>) {
  %mark = arith.constant dense<7.0> : vector<8xf32>
  %is_nan = arith.cmpf uno, %x, %x : vector<8xf32>
  %shown = arith.select %is_nan, %mark, %x : vector<8xi1>, vector<8xf32>
  vector.print %is_nan : vector<8xi1>
  vector.print %shown : vector<8xf32>
  return
}
func.func @f(%as: memref<8xf32>, %bs: memref<8xf32>, %cs: memref<8xf32>) -> index {
  %c0 = arith.constant 0 : index
  %a = vector.load %as[%c0] : memref<8xf32>, vector<8xf32>
  %b = vector.load %bs[%c0] : memref<8xf32>, vector<8xf32>
  %c = vector.load %cs[%c0] : memref<8xf32>, vector<8xf32>
  %greater = arith.maximumf %a, %b : vector<8xf32>
  %greatest = arith.maximumf %greater, %c : vector<8xf32>
  call @show(%greatest) : (vector<8xf32>) -> ()
  %lesser = arith.minimumf %b, %c : vector<8xf32>
  %least = arith.minimumf %a, %lesser : vector<8xf32>
  call @show(%least) : (vector<8xf32>) -> ()
  return %c0 : index
}
