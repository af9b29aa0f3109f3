// Arithmetic.
// run:
// prints: 18446744073709551598
// prints: 18446744073709551588
// prints: 18446744073709551501
// prints: 18446744073709551612
// prints: 3689348814741910318
// prints: 18446744073709551612
// prints: 3689348814741910319
// prints: 18446744073709551611
// prints: 18446744073709551613
// prints: 3
// prints: 5
// prints: 18446744073709551593
// prints: 18446744073709551593
// prints: 5
// prints: 18446744073709550880
// prints: 18446744073709551615
// prints: 576460752303423487
// prints: 1
// prints: 18446744073709551597
// prints: 18446744073709551596
// prints: 1
// prints: 0
// prints: 1
// prints: 64
// prints: -23
// prints: 233
func.func @main() {
  %a = index.constant -23
  %b = index.constant 5
  %r0 = index.add %a, %b
  vector.print %r0 : index
  %r1 = index.sub %a, %b
  vector.print %r1 : index
  %r2 = index.mul %a, %b
  vector.print %r2 : index
  %r3 = index.divs %a, %b
  vector.print %r3 : index
  %r4 = index.divu %a, %b
  vector.print %r4 : index
  %r5 = index.ceildivs %a, %b
  vector.print %r5 : index
  %r6 = index.ceildivu %a, %b
  vector.print %r6 : index
  %r7 = index.floordivs %a, %b
  vector.print %r7 : index
  %r8 = index.rems %a, %b
  vector.print %r8 : index
  %r9 = index.remu %a, %b
  vector.print %r9 : index
  %r10 = index.maxs %a, %b
  vector.print %r10 : index
  %r11 = index.maxu %a, %b
  vector.print %r11 : index
  %r12 = index.mins %a, %b
  vector.print %r12 : index
  %r13 = index.minu %a, %b
  vector.print %r13 : index
  %r14 = index.shl %a, %b
  vector.print %r14 : index
  %r15 = index.shrs %a, %b
  vector.print %r15 : index
  %r16 = index.shru %a, %b
  vector.print %r16 : index
  %r17 = index.and %a, %b
  vector.print %r17 : index
  %r18 = index.or %a, %b
  vector.print %r18 : index
  %r19 = index.xor %a, %b
  vector.print %r19 : index
  %r20 = index.cmp slt(%a, %b)
  vector.print %r20 : i1
  %r21 = index.cmp ult(%a, %b)
  vector.print %r21 : i1
  %r22 = index.bool.constant true
  vector.print %r22 : i1
  %r23 = index.sizeof
  vector.print %r23 : index
  %r24 = index.casts %a : index to i8
  vector.print %r24 : i8
  %r25 = index.castu %r24 : i8 to index
  vector.print %r25 : index
  return
}

// -----

// The op, not the type, says how to extend.
// run: --input 200
// prints: -56
func.func @f(%a: ui8) -> si32 {
  %i = index.casts %a : ui8 to index
  %r = index.casts %i : index to si32
  return %r : si32
}

// -----

// `divs` by zero.
// run: --input 7 --input 0
func.func @f(%a: index, %b: index) {
  %r = index.divs %a, %b // fails: zero
  return
}

// -----

// `divu` by zero.
// run: --input 7 --input 0
func.func @f(%a: index, %b: index) {
  %r = index.divu %a, %b // fails: zero
  return
}

// -----

// `ceildivs` by zero.
// run: --input 7 --input 0
func.func @f(%a: index, %b: index) {
  %r = index.ceildivs %a, %b // fails: zero
  return
}

// -----

// `ceildivu` by zero.
// run: --input 7 --input 0
func.func @f(%a: index, %b: index) {
  %r = index.ceildivu %a, %b // fails: zero
  return
}

// -----

// `floordivs` by zero.
// run: --input 7 --input 0
func.func @f(%a: index, %b: index) {
  %r = index.floordivs %a, %b // fails: zero
  return
}

// -----

// `rems` by zero.
// run: --input 7 --input 0
func.func @f(%a: index, %b: index) {
  %r = index.rems %a, %b // fails: zero
  return
}

// -----

// `remu` by zero.
// run: --input 7 --input 0
func.func @f(%a: index, %b: index) {
  %r = index.remu %a, %b // fails: zero
  return
}

// -----

func.func @f(%a: index) {
  %r = index.casts %a : index to index // error: on exactly one side
  return
}
