// A product that lies halfway between two `bf16`s is rounded towards the addend, however small.
// run:
// prints: ( 262, 260, 260, -inf )
// prints: ( -260, -262, -260, -inf )
func.func @main() {
  %nine = arith.constant dense<9.0> : vector<4xbf16>
  %factor = arith.constant dense<29.0> : vector<4xbf16>
  %c = arith.constant dense<[1.0e-30, -1.0e-30, 0.0, 0xFF80]> : vector<4xbf16>
  %sum = math.fma %nine, %factor, %c : vector<4xbf16>
  vector.print %sum : vector<4xbf16>
  %minus = arith.negf %nine : vector<4xbf16>
  %difference = vector.fma %minus, %factor, %c : vector<4xbf16>
  vector.print %difference : vector<4xbf16>
  return
}
