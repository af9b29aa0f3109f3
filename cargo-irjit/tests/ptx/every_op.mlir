// A thread for each pair of ten values. Each runs every op, and the host prints what they got.

!e = $ELEMENT
!t = $TYPE
!mask = $MASK
!table = memref<14x!e>
!cells = memref<400x!e>
!out = memref<$COUNTx100x$WORDS>

memref.global "private" constant @floats : memref<14xf64> = dense<[
  0.0, -0.0, 0.49999997, -2.5, 3.0, 1.0e-40, -1.0e30, 0x7FF0000000000000, 0x7FF8000000000000,
  60001.7, 1.0e-310, -1.0, 8388609.0, 1.0e300
]>
memref.global "private" constant @integers : memref<14xi256> = dense<[
  0, 1, -1, 5, -128, 32767, -2147483648, 9223372036854775807, -77,
  1234567890123456789012345678901234567890123456789012345678901, 31, 2, -9, 64
]>
memref.global "private" constant @masks : memref<14xi1> = dense<[
  true, false, false, true, true, true, true, false, true, false, false, false, false, true
]>

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : index
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %floats = memref.get_global @floats : memref<14xf64>
  %integers = memref.get_global @integers : memref<14xi256>
  %masks = memref.get_global @masks : memref<14xi1>
  %table = memref.alloc() : !table
  %cells = memref.alloc() : !cells
  %out = memref.alloc() : !out
  affine.for %at = 0 to 14 {
    %float = memref.load %floats[%at] : memref<14xf64>
    %integer = memref.load %integers[%at] : memref<14xi256>
    %element = $CONVERT to !e
    memref.store %element, %table[%at] : !table
  }
  %captured = $LOAD %table[%c4] : !table $AS_T
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %j, %k) in (%sx = %c10, %sy = %c10, %sz = %c1) {
    %t = affine.apply affine_map<(i, j) -> (i + 10 * j)>(%i, %j)
    %own = arith.muli %t, %c4 : index
    %picked = affine.apply affine_map<(i) -> (i mod $LANES)>(%i)
    %x = $LOAD %table[%i] : !table $AS_T
    %y = $LOAD %table[%j] : !table $AS_T
    %mask = $LOAD %masks[%j] : memref<14xi1> $AS_MASK
$OPS
    gpu.terminator
  }
  affine.for %op = 0 to $COUNT {
    affine.for %t = 0 to 100 {
      %word = memref.load %out[%op, %t] : !out
      vector.print %word : $WORDS
    }
  }
  return
}
