// A view may reach all the memory behind its source.
// run:
// prints: ( 0, 1, 2, 3, 4, 5 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %all = memref.alloc() : memref<6xindex>
  %part = memref.subview %all[2][2][1] : memref<6xindex> to memref<2xindex, strided<[1], offset: 2>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c6, %sy = %c1, %sz = %c1) {
    %wide = memref.reinterpret_cast %part to offset: [0], sizes: [%sx], strides: [1]
      : memref<2xindex, strided<[1], offset: 2>> to memref<?xindex>
    memref.store %tx, %wide[%tx] : memref<?xindex>
    gpu.terminator
  }
  %v = vector.load %all[%c0] : memref<6xindex>, vector<6xindex>
  vector.print %v : vector<6xindex>
  return
}

// -----

// But no more.
// run:
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %all = memref.alloc() : memref<6xindex>
  %part = memref.subview %all[2][2][1] : memref<6xindex> to memref<2xindex, strided<[1], offset: 2>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c7, %sy = %c1, %sz = %c1) {
    %wide = memref.reinterpret_cast %part to offset: [0], sizes: [%sx], strides: [1] // fails: reaches memory that was not lent or allocated
      : memref<2xindex, strided<[1], offset: 2>> to memref<?xindex>
    memref.store %tx, %wide[%tx] : memref<?xindex>
    gpu.terminator
  }
  %v = vector.load %all[%c0] : memref<6xindex>, vector<6xindex>
  vector.print %v : vector<6xindex>
  return
}

// -----

// Globals: a small constant, a large one, and a mutable one, all reached through a call.
// run:
// prints: ( 20, 22, 24 )
memref.global "private" constant @small : memref<3xi32> = dense<[3, 4, 5]>
memref.global "private" constant @large : memref<9000xi32> = dense<7>
memref.global "private" @state : memref<3xi32> = dense<0>

func.func private @step(%at: index) {
  %small = memref.get_global @small : memref<3xi32>
  %large = memref.get_global @large : memref<9000xi32>
  %state = memref.get_global @state : memref<3xi32>
  %a = memref.load %small[%at] : memref<3xi32>
  %b = memref.load %large[%at] : memref<9000xi32>
  %c = memref.load %state[%at] : memref<3xi32>
  %ab = arith.addi %a, %b : i32
  %abc = arith.addi %ab, %c : i32
  memref.store %abc, %state[%at] : memref<3xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    func.call @step(%tx) : (index) -> ()
    func.call @step(%tx) : (index) -> ()
    gpu.terminator
  }
  %state = memref.get_global @state : memref<3xi32>
  %v = vector.load %state[%c0] : memref<3xi32>, vector<3xi32>
  vector.print %v : vector<3xi32>
  return
}

// -----

// Two buffers swap roles in a loop, so both are copied back.
// run:
// prints: ( 6, 6 )
// prints: ( 5, 5 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %a = memref.alloc() : memref<2xindex>
  %b = memref.alloc() : memref<2xindex>
  scf.for %round = %c0 to %c3 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
      %last:2 = scf.for %i = %c0 to %c2 step %c1 iter_args(%from = %a, %to = %b)
          -> (memref<2xindex>, memref<2xindex>) {
        %v = memref.load %from[%tx] : memref<2xindex>
        %next = arith.addi %v, %c1 : index
        memref.store %next, %to[%tx] : memref<2xindex>
        scf.yield %to, %from : memref<2xindex>, memref<2xindex>
      }
      gpu.terminator
    }
  }
  %va = vector.load %a[%c0] : memref<2xindex>, vector<2xindex>
  %vb = vector.load %b[%c0] : memref<2xindex>, vector<2xindex>
  vector.print %va : vector<2xindex>
  vector.print %vb : vector<2xindex>
  return
}

// -----

// Complex numbers come in as arguments, and their functions need no library.
// run:
// prints: 5
// prints: 0.927295
func.func @main() {
  %c1 = arith.constant 1 : index
  %memory = memref.alloc() : memref<complex<f64>>
  %constant = complex.constant [3.0, 4.0] : complex<f64>
  memref.store %constant, %memory[] : memref<complex<f64>>
  %z = memref.load %memory[] : memref<complex<f64>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %log = complex.log %z : complex<f64>
    %back = complex.exp %log : complex<f64>
    %length = complex.abs %back : complex<f64>
    %angle = complex.im %log : complex<f64>
    vector.print %length : f64
    vector.print %angle : f64
    gpu.terminator
  }
  return
}
