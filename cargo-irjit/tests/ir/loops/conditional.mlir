// Stores to one element on both sides become one store of a select.
// lower: -e f --cpu x86-64-v3 --target x86_64-unknown-linux-gnu --emit mlir --after schedule
// expect: vector.store
// expect-not: maskedstore
func.func @f(%x: memref<4096xi8>, %out: memref<4096xi8>) {
  %limit = arith.constant 100 : i8
  %zero = arith.constant 0 : i8
  affine.for %i = 0 to 4096 {
    %v = memref.load %x[%i] : memref<4096xi8>
    %is_bright = arith.cmpi ugt, %v, %limit : i8
    scf.if %is_bright {
      memref.store %limit, %out[%i] : memref<4096xi8>
    } else {
      memref.store %zero, %out[%i] : memref<4096xi8>
    }
  }
  return
}

// -----

// A store on one side writes back what the other lanes held, unless the CPU has fast masks.
// lower: -e f --cpu x86-64-v3 --target x86_64-unknown-linux-gnu --emit mlir --after schedule
// expect: vector.store
// expect-not: maskedstore
// lower: -e f --cpu x86-64-v4 --target x86_64-unknown-linux-gnu --emit mlir --after schedule
// expect: vector.maskedstore
func.func @f(%text: memref<4096xi8>) {
  %a = arith.constant 97 : i8
  %case = arith.constant 32 : i8
  affine.for %i = 0 to 4096 {
    %v = memref.load %text[%i] : memref<4096xi8>
    %is_lower = arith.cmpi uge, %v, %a : i8
    scf.if %is_lower {
      %upper = arith.subi %v, %case : i8
      memref.store %upper, %text[%i] : memref<4096xi8>
    }
  }
  return
}

// -----

// Nothing is written back to memory that may be constant.
// run: --input 100
// prints: 0
memref.global constant @zeros : memref<100xi32> = dense<0>
func.func private @clear_negative(%x: memref<100xi32>, %n: index) attributes {no_inline} {
  %zero = arith.constant 0 : i32
  affine.for %i = 0 to %n {
    %v = memref.load %x[%i] : memref<100xi32>
    %is_negative = arith.cmpi slt, %v, %zero : i32
    scf.if %is_negative {
      memref.store %zero, %x[%i] : memref<100xi32>
    }
  }
  return
}
func.func @main(%n: index) -> i32 {
  %x = memref.get_global @zeros : memref<100xi32>
  call @clear_negative(%x, %n) : (memref<100xi32>, index) -> ()
  %last = affine.load %x[99] : memref<100xi32>
  return %last : i32
}

// -----

// A load that only its test keeps in bounds. The sum is that of 0 to 49, wherever they lie.
// run: --input 50 --input 0
// prints: 1225
// run: --input 50 --input 777
// prints: 1225
// run: --input 50 --input 990
// prints: 45
// run: --input 50 --input=-9223372036854775808
// prints: 0
func.func @main(%n: index, %shift: index) -> i32 {
  %x = memref.alloc(%n) : memref<?xi8>
  affine.for %i = 0 to %n {
    %v = arith.index_cast %i : index to i8
    memref.store %v, %x[%i] : memref<?xi8>
  }
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 1000 iter_args(%partial = %zero) -> i32 {
    %at = arith.subi %i, %shift : index
    %is_inside = arith.cmpi ult, %at, %n : index
    %term = scf.if %is_inside -> i32 {
      %v = memref.load %x[%at] : memref<?xi8>
      %wide = arith.extui %v : i8 to i32
      scf.yield %wide : i32
    } else {
      scf.yield %zero : i32
    }
    %next = arith.addi %partial, %term : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

// -----

// Nothing is written back at a subscript that wraps only in the iterations which fail its test. Threads
// would meet there.
// lower: -e f --cpu x86-64-v3 --target x86_64-unknown-linux-gnu --emit mlir --after schedule
// expect: irjit.parallel
// expect: vector.maskedstore
func.func @f(%out: memref<64xi32>, %x: memref<64xi32>, %count: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %step = arith.constant 32768 : index
  %far = arith.constant 268435456 : index
  %zero = arith.constant 0 : i32
  scf.for %j = %c0 to %count step %step {
    affine.for %i = 0 to 64 {
      %v = memref.load %x[%i] : memref<64xi32>
      %is_positive = arith.cmpi sgt, %v, %zero : i32
      scf.if %is_positive {
        %is_first = arith.cmpi slt, %j, %c1 : index
        scf.if %is_first {
          %row = arith.muli %j, %far : index
          %at = arith.addi %row, %i : index
          memref.store %v, %out[%at] : memref<64xi32>
        }
      }
    }
  }
  return
}
