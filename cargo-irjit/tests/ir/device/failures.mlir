// The others do not wait at a barrier or a reduction for a thread that has failed.
// run: --input=40xi32=1
func.func @main(%x: memref<?xi32>) {
  %c1 = arith.constant 1 : index
  %c41 = arith.constant 41 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c41, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<?xi32> // fails: index 40 is out of bounds for dimension 0 of size 40
    gpu.barrier
    %all = gpu.all_reduce add %v {} : (i32) -> i32
    gpu.terminator
  }
  return
}

// -----

// Nor do they loop for ever, waiting for what it would have written.
// run: --input=0xi32=0
func.func @main(%x: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
             workgroup(%flag: memref<i32, #gpu.address_space<workgroup>>) {
    scf.while : () -> () {
      %leads = arith.cmpi eq, %tx, %c0 : index
      scf.if %leads {
        %v = memref.load %x[%tx] : memref<?xi32> // fails: index 0 is out of bounds
        memref.store %v, %flag[] : memref<i32, #gpu.address_space<workgroup>>
      }
      gpu.barrier
      %seen = memref.load %flag[] : memref<i32, #gpu.address_space<workgroup>>
      %waits = arith.cmpi eq, %seen, %zero : i32
      scf.condition(%waits)
    } do {
      gpu.barrier
      scf.yield
    }
    gpu.terminator
  }
  return
}

// -----

// A check in a callee names its own line, and the host's checks keep their numbers.
// run: --input=4xi32=0
func.func private @invert(%v: i32) -> i32 {
  %one = arith.constant 1 : i32
  %q = arith.divsi %one, %v : i32 // fails: by zero
  return %q : i32
}

func.func @main(%x: memref<?xi32>) {
  %c1 = arith.constant 1 : index
  %first = memref.load %x[%c1] : memref<?xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %q = func.call @invert(%first) : (i32) -> i32
    memref.store %q, %x[%tx] : memref<?xi32>
    gpu.terminator
  }
  return
}

// -----

// A constant that comes in from the host is not written.
// not-on-card: such a launch stays on the CPU, which is an error where a card is asked for
// run: --input=1
memref.global "private" constant @fixed : memref<2xindex> = dense<[1, 2]>

func.func @main(%choice: i1) {
  %c1 = arith.constant 1 : index
  %fixed = memref.get_global @fixed : memref<2xindex>
  %fresh = memref.alloc() : memref<2xindex>
  %either = arith.select %choice, %fixed, %fresh : memref<2xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %tx, %either[%tx] : memref<2xindex> // fails: this writes to a constant
    gpu.terminator
  }
  return
}

// -----

// Nor in a loop that touches no memory, but whose step the failed thread would have given.
// run: --input=0xindex=0
func.func @main(%x: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
             workgroup(%shared: memref<index, #gpu.address_space<workgroup>>) {
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      %v = memref.load %x[%tx] : memref<?xindex> // fails: index 0 is out of bounds
      memref.store %v, %shared[] : memref<index, #gpu.address_space<workgroup>>
    }
    gpu.barrier
    %step = memref.load %shared[] : memref<index, #gpu.address_space<workgroup>>
    %end = scf.while (%i = %tx) : (index) -> index {
      %again = arith.cmpi ult, %i, %c4 : index
      scf.condition(%again) %i : index
    } do {
    ^next(%i: index):
      %next = arith.addi %i, %step : index
      scf.yield %next : index
    }
    vector.print %end : index
    gpu.terminator
  }
  return
}

// -----

// Part of a subgroup reaches a reduction, while the rest waits for it further on.
// run:
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %comes = arith.cmpi ult, %tx, %c2 : index
    scf.if %comes {
      %all = gpu.all_reduce add %one {} : (i32) -> i32 // fails: threads reach this reduction
    }
    %some = gpu.subgroup_reduce add %one : (i32) -> i32
    gpu.terminator
  }
  return
}

// -----

// A whole subgroup stays away.
// run:
func.func @main() {
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %c64 = arith.constant 64 : index
  %one = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %comes = arith.cmpi ult, %tx, %c32 : index
    scf.if %comes {
      %all = gpu.all_reduce add %one {} : (i32) -> i32 // fails: threads reach this reduction
    }
    %some = gpu.subgroup_reduce add %one : (i32) -> i32
    gpu.terminator
  }
  return
}
