// Tensors, vectors and affine loops in a thread, on both sides of a barrier.
// not-on-card: it has tensors
// run:
// prints: ( 4, 8, 12 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<3xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %empty = tensor.empty() : tensor<3xi32>
    %filled = linalg.fill ins(%id : i32) outs(%empty : tensor<3xi32>) -> tensor<3xi32>
    %own = tensor.extract %filled[%c2] : tensor<3xi32>
    %pair = vector.from_elements %own, %i1 : vector<2xi32>
    %last = affine.for %round = 0 to 2 iter_args(%sum = %pair) -> vector<2xi32> {
      gpu.barrier
      %doubled = arith.addi %sum, %sum : vector<2xi32>
      affine.yield %doubled : vector<2xi32>
    }
    %value = vector.reduction <add>, %last : vector<2xi32> into i32
    affine.store %value, %out[symbol(%tx)] : memref<3xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<3xi32>, vector<3xi32>
  vector.print %printed : vector<3xi32>
  return
}

// -----

// Barriers in a counted loop, which carries a value for each thread.
// run:
// prints: ( 12, 16, 12, 8 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<4xi32, 3>) {
    %id = arith.index_cast %tx : index to i32
    %after = arith.addi %tx, %c1 : index
    %right = arith.remui %after, %c4 : index
    %last = scf.for %round = %c0 to %c3 step %c1 iter_args(%own = %id) -> i32 {
      memref.store %own, %shared[%tx] : memref<4xi32, 3>
      gpu.barrier
      %theirs = memref.load %shared[%right] : memref<4xi32, 3>
      %sum = arith.addi %own, %theirs : i32
      gpu.barrier
      scf.yield %sum : i32
    }
    memref.store %last, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// The same loop made of branches.
// run:
// prints: ( 12, 16, 12, 8 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<4xi32, 3>) {
    %id = arith.index_cast %tx : index to i32
    %after = arith.addi %tx, %c1 : index
    %right = arith.remui %after, %c4 : index
    cf.br ^round(%c0, %id : index, i32)
^round(%round: index, %own: i32):
    memref.store %own, %shared[%tx] : memref<4xi32, 3>
    gpu.barrier
    %theirs = memref.load %shared[%right] : memref<4xi32, 3>
    %sum = arith.addi %own, %theirs : i32
    gpu.barrier
    %next = arith.addi %round, %c1 : index
    %again = arith.cmpi ult, %next, %c3 : index
    cf.cond_br %again, ^round(%next, %sum : index, i32), ^done
^done:
    memref.store %sum, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// A loop whose end all threads read from memory.
// run:
// prints: ( 12, 16, 12, 8 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i4 = arith.constant 4 : i32
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<4xi32, 3>) {
    %id = arith.index_cast %tx : index to i32
    %after = arith.addi %tx, %c1 : index
    %right = arith.remui %after, %c4 : index
    %last = scf.while (%own = %id) : (i32) -> i32 {
      memref.store %own, %shared[%tx] : memref<4xi32, 3>
      gpu.barrier
      %theirs = memref.load %shared[%right] : memref<4xi32, 3>
      %sum = arith.addi %own, %theirs : i32
      gpu.barrier
      %first = memref.load %shared[%c0] : memref<4xi32, 3>
      gpu.barrier
      %again = arith.cmpi ult, %first, %i4 : i32
      scf.condition(%again) %sum : i32
    } do {
^bb0(%sum: i32):
      scf.yield %sum : i32
    }
    memref.store %last, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// Blocks may differ in whether they meet.
// run:
// prints: ( 0, 1, 2, 3, 1, 3, 5, 3 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<4xi32, 3>) {
    %id = arith.index_cast %tx : index to i32
    %after = arith.addi %tx, %c1 : index
    %right = arith.remui %after, %c4 : index
    %odd = arith.cmpi eq, %bx, %c1 : index
    %value = scf.if %odd -> i32 {
      memref.store %id, %shared[%tx] : memref<4xi32, 3>
      gpu.barrier
      %theirs = memref.load %shared[%right] : memref<4xi32, 3>
      %sum = arith.addi %id, %theirs : i32
      gpu.barrier
      scf.yield %sum : i32
    } else {
      scf.yield %id : i32
    }
    %g = gpu.global_id x
    memref.store %value, %out[%g] : memref<8xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %printed : vector<8xi32>
  return
}

// -----

// Threads that have left are not waited for.
// run:
// prints: ( 1, 3, 5, 3, 0, 0 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %out = memref.alloc() : memref<6xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c6, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<4xi32, 3>) {
    %id = arith.index_cast %tx : index to i32
    %after = arith.addi %tx, %c1 : index
    %right = arith.remui %after, %c4 : index
    %spare = arith.cmpi uge, %tx, %c4 : index
    cf.cond_br %spare, ^leave, ^work
^leave:
    gpu.terminator
^work:
    memref.store %id, %shared[%tx] : memref<4xi32, 3>
    gpu.barrier
    %theirs = memref.load %shared[%right] : memref<4xi32, 3>
    %sum = arith.addi %id, %theirs : i32
    gpu.barrier
    memref.store %sum, %out[%tx] : memref<6xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<6xi32>, vector<6xi32>
  vector.print %printed : vector<6xi32>
  return
}

// -----

// Threads that leave a loop of branches early wait for the rest at the barrier after it.
// run:
// prints: ( 1, 4, 9, 6 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<4xi32, 3>) {
    %id = arith.index_cast %tx : index to i32
    %after = arith.addi %tx, %c1 : index
    %right = arith.remui %after, %c4 : index
    cf.br ^count(%i0, %i0 : i32, i32)
^count(%n: i32, %total: i32):
    %next = arith.addi %n, %i1 : i32
    %more = arith.addi %total, %next : i32
    %again = arith.cmpi ult, %n, %id : i32
    cf.cond_br %again, ^count(%next, %more : i32, i32), ^meet
^meet:
    memref.store %total, %shared[%tx] : memref<4xi32, 3>
    gpu.barrier
    %theirs = memref.load %shared[%right] : memref<4xi32, 3>
    %sum = arith.addi %total, %theirs : i32
    gpu.barrier
    memref.store %sum, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// Threads go round a loop with a barrier different numbers of times, and its values change places.
// run:
// prints: ( 0, 1, 1, 2, 3, 5, 8 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %i0 = arith.constant 0 : i32
  %i1 = arith.constant 1 : i32
  %out = memref.alloc() : memref<7xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c7, %sy = %c1, %sz = %c1) {
    %a, %b = scf.for %round = %c0 to %tx step %c1 iter_args(%x = %i0, %y = %i1) -> (i32, i32) {
      gpu.barrier
      %sum = arith.addi %x, %y : i32
      scf.yield %y, %sum : i32, i32
    }
    memref.store %a, %out[%tx] : memref<7xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<7xi32>, vector<7xi32>
  vector.print %printed : vector<7xi32>
  return
}

// -----

// Two buffers change places, and a view of each thread outlasts a barrier.
// run:
// prints: ( 12, 16, 12, 8 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      workgroup(%one: memref<4xi32, 3>, %other: memref<4xi32, 3>) {
    %id = arith.index_cast %tx : index to i32
    %after = arith.addi %tx, %c1 : index
    %right = arith.remui %after, %c4 : index
    %cell = memref.subview %out[%tx] [1] [1] : memref<4xi32> to memref<i32, strided<[], offset: ?>>
    memref.store %id, %one[%tx] : memref<4xi32, 3>
    %last:2 = scf.for %round = %c0 to %c3 step %c1 iter_args(%from = %one, %to = %other)
        -> (memref<4xi32, 3>, memref<4xi32, 3>) {
      gpu.barrier
      %own = memref.load %from[%tx] : memref<4xi32, 3>
      %theirs = memref.load %from[%right] : memref<4xi32, 3>
      %sum = arith.addi %own, %theirs : i32
      memref.store %sum, %to[%tx] : memref<4xi32, 3>
      scf.yield %to, %from : memref<4xi32, 3>, memref<4xi32, 3>
    }
    %value = memref.load %last#0[%tx] : memref<4xi32, 3>
    memref.store %value, %cell[] : memref<i32, strided<[], offset: ?>>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// A switch, a loop with two entries, and a memref that only one path defines.
// run:
// prints: ( 15, 11, 7, 100 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i1 = arith.constant 1 : i32
  %i2 = arith.constant 2 : i32
  %i7 = arith.constant 7 : i32
  %i10 = arith.constant 10 : i32
  %i100 = arith.constant 100 : i32
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    cf.switch %id : i32, [default: ^done(%i100 : i32), 0: ^double(%i1 : i32), 1: ^add(%i1 : i32), 2: ^done(%i7 : i32)]
^double(%x: i32):
    %doubled = arith.muli %x, %i2 : i32
    cf.br ^add(%doubled : i32)
^add(%y: i32):
    %added = arith.addi %y, %i1 : i32
    %cell = memref.subview %out[%tx] [1] [1] : memref<4xi32> to memref<i32, strided<[], offset: ?>>
    %again = arith.cmpi ult, %added, %i10 : i32
    cf.cond_br %again, ^double(%added : i32), ^write
^write:
    memref.store %added, %cell[] : memref<i32, strided<[], offset: ?>>
    gpu.terminator
^done(%z: i32):
    memref.store %z, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// A loop with a barrier checks the step of each thread.
// run:
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    scf.for %round = %c0 to %c2 step %tx { // fails: step 0 is not positive
      gpu.barrier
    }
    gpu.terminator
  }
  return
}

// -----

// A function that is inlined keeps its failures.
// run:
func.func private @only_first() {
  %c1 = arith.constant 1 : index
  %tx = gpu.thread_id x
  %second = arith.cmpi eq, %tx, %c1 : index
  cf.cond_br %second, ^never, ^fine
^never:
  ub.unreachable // fails: was reached
^fine:
  return
}
func.func @run() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    func.call @only_first() : () -> ()
    gpu.terminator
  }
  return
}

// -----

// Only numbers, and views that can be made again, pass a barrier for each thread.
// refuse: --emit obj
// expect: not supported: a `memref<?xf32>` that differs between threads
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %own = memref.alloc(%tx) : memref<?xf32>
    gpu.barrier
    %value = memref.load %own[%c0] : memref<?xf32>
    gpu.terminator
  }
  return
}
