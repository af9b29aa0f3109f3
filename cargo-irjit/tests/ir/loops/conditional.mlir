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

// -----

// A masked load stays before the store that follows it, though a select on its mask comes later.
// run: --input 4xi32=1,2,3,4 --input 2
// prints: ( 1, 2, 7, 7 )
// prints: 9 9 3 4
// prints: 2
func.func @swap(%x: memref<4xi32>, %count: index) {
  %c0 = arith.constant 0 : index
  %mask = vector.create_mask %count : vector<4xi1>
  %ones = arith.constant dense<1> : vector<4xi32>
  %nines = arith.constant dense<9> : vector<4xi32>
  %sevens = arith.constant dense<7> : vector<4xi32>
  %old = vector.maskedload %x[%c0], %mask, %ones : memref<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
  vector.maskedstore %x[%c0], %mask, %nines : memref<4xi32>, vector<4xi1>, vector<4xi32>
  %chosen = arith.select %mask, %old, %sevens : vector<4xi1>, vector<4xi32>
  vector.print %chosen : vector<4xi32>
  return
}

// -----

// The same holds in a loop, whether irjit vectorises it or LLVM does, as under some of these plans. Each
// odd number is taken from its place, and the sum of them all is returned.
// run: --input 1000
// prints: 250000
// run: --input 1000 --plan-seed 1
// prints: 250000
// run: --input 1000 --plan-seed 3
// prints: 250000
// run: --input 1000 --plan-seed 4
// prints: 250000
// run: --input 1000 --plan-seed 5
// prints: 250000
func.func @main(%n: index) -> i32 {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %x = memref.alloc(%n) : memref<?xi32>
  %bits = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to %n {
    %v = arith.index_cast %i : index to i32
    %bit = arith.andi %v, %one : i32
    affine.store %v, %x[%i] : memref<?xi32>
    affine.store %bit, %bits[%i] : memref<?xi32>
  }
  affine.for %i = 0 to %n {
    %bit = affine.load %bits[%i] : memref<?xi32>
    %is_odd = arith.cmpi sgt, %bit, %zero : i32
    %taken = scf.if %is_odd -> i32 {
      %v = memref.load %x[%i] : memref<?xi32>
      memref.store %bit, %x[%i] : memref<?xi32>
      scf.yield %v : i32
    } else {
      scf.yield %bit : i32
    }
    affine.store %taken, %bits[%i] : memref<?xi32>
  }
  %sum = affine.for %i = 0 to %n iter_args(%partial = %zero) -> i32 {
    %v = affine.load %bits[%i] : memref<?xi32>
    %next = arith.addi %partial, %v : i32
    affine.yield %next : i32
  }
  return %sum : i32
}

// -----

// A view lies within its memory only in its branch, so no lane outside that may go by its sizes.
// run: --input 4000000xf32=2 --input 0xf32=0
// prints: 0
// run: --input 40xf32=2 --input 41xf32=0
// prints: 1
func.func @view_in_a_branch(%a: memref<?xf32>, %memory: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %room = memref.dim %memory, %c0 : memref<?xf32>
  %fits = arith.cmpi slt, %n, %room : index
  affine.for %i = 0 to %n {
    %x = memref.load %a[%i] : memref<?xf32>
    %is_positive = arith.cmpf ogt, %x, %zero : f32
    scf.if %is_positive {
      scf.if %fits {
        %view = memref.subview %memory[1] [%n] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: 1>>
        memref.store %x, %view[%i] : memref<?xf32, strided<[1], offset: 1>>
      }
    }
  }
  %result = arith.extui %fits : i1 to i32
  return %result : i32
}

// -----

// The first view is proved by its loop's bound, and leaves that loop. The second is then merged with it.
// run: --input 4000000xf32=2 --input 0xf32=0
// prints: 0
// run: --input 40xf32=2 --input 41xf32=0
// prints: 1
func.func @view_from_an_empty_loop(%a: memref<?xf32>, %memory: memref<?xf32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %a, %c0 : memref<?xf32>
  %room = memref.dim %memory, %c0 : memref<?xf32>
  %fits = arith.cmpi slt, %n, %room : index
  scf.for %j = %c0 to %room step %c1 {
    %length = arith.minsi %j, %n : index
    %window = memref.subview %memory[0] [%length] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
    %sum = scf.for %t = %c0 to %length step %c1 iter_args(%so_far = %zero) -> f32 {
      %term = memref.load %window[%t] : memref<?xf32, strided<[1]>>
      %next = arith.addf %so_far, %term : f32
      scf.yield %next : f32
    }
    memref.store %sum, %memory[%j] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    %x = memref.load %a[%i] : memref<?xf32>
    %is_positive = arith.cmpf ogt, %x, %zero : f32
    scf.if %is_positive {
      scf.if %fits {
        %view = memref.subview %memory[0] [%n] [1] : memref<?xf32> to memref<?xf32, strided<[1]>>
        memref.store %x, %view[%i] : memref<?xf32, strided<[1]>>
      }
    }
  }
  %result = arith.extui %fits : i1 to i32
  return %result : i32
}

// -----

// Whatever has made the outer view, a use that is merged into it may not go by its sizes.
// lower: --emit mlir --only simplify
// expect: irjit.lifted
// expect: scf.if
func.func @merged_views(%memory: memref<?xf32>, %n: index, %fits: i1, %x: f32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %outer = irjit.view %memory + %c0 offset %c0 sizes[%n] strides[%c1] : memref<?xf32> to memref<?xf32, strided<[1]>>
  %address = irjit.address %outer : memref<?xf32, strided<[1]>>
  scf.if %fits {
    %inner = irjit.view %memory + %c0 offset %c0 sizes[%n] strides[%c1] : memref<?xf32> to memref<?xf32, strided<[1]>>
    memref.store %x, %inner[%c0] : memref<?xf32, strided<[1]>>
  }
  return %address : index
}

// -----

// A lifted view keeps its mark when it is merged with one that stands before it in the same block.
// lower: --emit mlir --only simplify
// expect: irjit.lifted
// expect: irjit.address
func.func @merged_in_one_block(%memory: memref<?xf32>, %n: index, %x: f32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %first = irjit.view %memory + %c0 offset %c0 sizes[%n] strides[%c1] : memref<?xf32> to memref<?xf32, strided<[1]>>
  %address = irjit.address %first : memref<?xf32, strided<[1]>>
  %second = irjit.view %memory + %c0 offset %c0 sizes[%n] strides[%c1] {irjit.lifted} : memref<?xf32> to memref<?xf32, strided<[1]>>
  memref.store %x, %second[%c0] : memref<?xf32, strided<[1]>>
  return %address : index
}
