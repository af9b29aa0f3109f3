// Memory of the device, with tokens that pass through a function and a loop.
// run:
// prints: ( 5, 6, 7 )
func.func private @after(%t: !gpu.async.token) -> !gpu.async.token {
  %next = gpu.wait async [%t]
  return %next : !gpu.async.token
}
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i0 = arith.constant 0 : i32
  %i5 = arith.constant 5 : i32
  gpu.set_default_device %i0
  %start = gpu.wait async
  %data, %made = gpu.alloc async [%start] (%c3) : memref<?xi32, #gpu.address_space<global>>
  %set = gpu.memset async [%made] %data, %i5 : memref<?xi32, #gpu.address_space<global>>, i32
  %t = scf.for %round = %c0 to %c2 step %c1 iter_args(%before = %set) -> !gpu.async.token {
    %next = func.call @after(%before) : (!gpu.async.token) -> !gpu.async.token
    scf.yield %next : !gpu.async.token
  }
  %ran = gpu.launch async [%t] blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %old = memref.atomic_rmw addi %id, %data[%tx] : (i32, memref<?xi32, #gpu.address_space<global>>) -> i32
    gpu.terminator
  }
  %out = gpu.alloc host_shared () : memref<3xi32>
  %any = memref.cast %out : memref<3xi32> to memref<*xi32>
  gpu.host_register %any : memref<*xi32>
  %copied = gpu.memcpy async [%ran] %out, %data : memref<3xi32>, memref<?xi32, #gpu.address_space<global>>
  %freed = gpu.dealloc async [%copied] %data : memref<?xi32, #gpu.address_space<global>>
  gpu.wait [%freed]
  gpu.host_unregister %any : memref<*xi32>
  %printed = vector.load %out[%c0] : memref<3xi32>, vector<3xi32>
  vector.print %printed : vector<3xi32>
  return
}

// -----

// Fresh memory is zero.
// run: --input 2
// prints: 2
// prints: 0 0
func.func @run(%n: index) -> memref<?xi32> {
  %m = gpu.alloc (%n) : memref<?xi32>
  return %m : memref<?xi32>
}

// -----

// A negative size.
// run: --input -1
func.func @run(%n: index) {
  %m = gpu.alloc (%n) : memref<?xi32> // fails: -1
  return
}

// -----

// A copy between sizes that differ.
// run: --input 3xf32=0 --input 4xf32=0
func.func @run(%to: memref<?xf32>, %from: memref<?xf32>) {
  gpu.memcpy %to, %from : memref<?xf32>, memref<?xf32> // fails: size
  return
}

// -----

// A constant cannot be set.
// run:
memref.global "private" constant @table : memref<2xi32> = dense<1>
func.func @run() {
  %i0 = arith.constant 0 : i32
  %table = memref.get_global @table : memref<2xi32>
  gpu.memset %table, %i0 : memref<2xi32>, i32 // fails: constant
  return
}

// -----

// Each block begins with workgroup memory of zeros, and each thread with private memory of zeros.
// run:
// prints: ( 30, 31, 32, 30, 31, 32 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %i10 = arith.constant 10 : i32
  %out = memref.alloc() : memref<6xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1)
      workgroup(%shared: memref<i32, #gpu.address_space<workgroup>>) private(%own: memref<2xi32, 5>) {
    %id = arith.index_cast %tx : index to i32
    %a = memref.atomic_rmw addi %i10, %shared[] : (i32, memref<i32, #gpu.address_space<workgroup>>) -> i32
    %fresh = memref.load %own[%c1] : memref<2xi32, 5>
    %b = arith.addi %fresh, %id : i32
    memref.store %b, %own[%c1] : memref<2xi32, 5>
    gpu.barrier
    %all = memref.load %shared[] : memref<i32, #gpu.address_space<workgroup>>
    %mine = memref.load %own[%c1] : memref<2xi32, 5>
    %sum = arith.addi %all, %mine : i32
    %g = gpu.global_id x
    memref.store %sum, %out[%g] : memref<6xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<6xi32>, vector<6xi32>
  vector.print %printed : vector<6xi32>
  return
}

// -----

// A global and an allocation in workgroup memory belong to the block too, even in a callee.
// run:
// prints: ( 22, 22, 22, 22 )
memref.global "private" @counter : memref<i32, 3> = uninitialized
func.func private @count() {
  %i1 = arith.constant 1 : i32
  %counter = memref.get_global @counter : memref<i32, 3>
  %old = memref.atomic_rmw addi %i1, %counter[] : (i32, memref<i32, 3>) -> i32
  return
}
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %i10 = arith.constant 10 : i32
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    func.call @count() : () -> ()
    %local = memref.alloc() : memref<i32, 3>
    %old = memref.atomic_rmw addi %i10, %local[] : (i32, memref<i32, 3>) -> i32
    gpu.barrier
    %counter = memref.get_global @counter : memref<i32, 3>
    %a = memref.load %counter[] : memref<i32, 3>
    %b = memref.load %local[] : memref<i32, 3>
    %sum = arith.addi %a, %b : i32
    %g = gpu.global_id x
    memref.store %sum, %out[%g] : memref<4xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %printed : vector<4xi32>
  return
}

// -----

// Dynamic shared memory that just suffices.
// run: --input 16
// prints: ( 1, 0 )
func.func @run(%size: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<2xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %size {
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %pair = memref.view %bytes[%c8][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<2xi32, #gpu.address_space<workgroup>>
    %id = arith.index_cast %tx : index to i32
    memref.store %id, %pair[%tx] : memref<2xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %other = arith.subi %c1, %tx : index
    %theirs = memref.load %pair[%other] : memref<2xi32, #gpu.address_space<workgroup>>
    memref.store %theirs, %out[%tx] : memref<2xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %printed : vector<2xi32>
  return
}

// -----

// A byte too little.
// run: --input 15
func.func @run(%size: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<2xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %size {
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %pair = memref.view %bytes[%c8][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<2xi32, #gpu.address_space<workgroup>> // fails: 15
    %id = arith.index_cast %tx : index to i32
    memref.store %id, %pair[%tx] : memref<2xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %other = arith.subi %c1, %tx : index
    %theirs = memref.load %pair[%other] : memref<2xi32, #gpu.address_space<workgroup>>
    memref.store %theirs, %out[%tx] : memref<2xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %printed : vector<2xi32>
  return
}

// -----

// A negative size.
// run: --input -1
func.func @run(%size: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<2xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) // fails: cannot share -1 bytes
      threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1)
      dynamic_shared_memory_size %size {
    %bytes = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
    %pair = memref.view %bytes[%c8][] : memref<?xi8, #gpu.address_space<workgroup>> to memref<2xi32, #gpu.address_space<workgroup>>
    %id = arith.index_cast %tx : index to i32
    memref.store %id, %pair[%tx] : memref<2xi32, #gpu.address_space<workgroup>>
    gpu.barrier
    %other = arith.subi %c1, %tx : index
    %theirs = memref.load %pair[%other] : memref<2xi32, #gpu.address_space<workgroup>>
    memref.store %theirs, %out[%tx] : memref<2xi32>
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %printed : vector<2xi32>
  return
}

// -----

// A thread cannot reach its neighbour's private memory by an index.
// run: --input 2
func.func @run(%at: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %i1 = arith.constant 1 : i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1)
      private(%own: memref<2xi32, 5>) {
    gpu.barrier
    memref.store %i1, %own[%at] : memref<2xi32, 5> // fails: index 2 is out of bounds
    gpu.terminator
  }
  return
}

// -----

// Atomic updates from many blocks.
// run:
// prints: ( 20476800, 6399, 12800 )
func.func @run() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c64 = arith.constant 64 : index
  %c100 = arith.constant 100 : index
  %i2 = arith.constant 2 : i32
  %out = memref.alloc() : memref<3xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c100, %gy = %c1, %gz = %c1)
      threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %g = gpu.global_id x
    %value = arith.index_cast %g : index to i32
    %a = memref.atomic_rmw addi %value, %out[%c0] : (i32, memref<3xi32>) -> i32
    %b = memref.atomic_rmw maxs %value, %out[%c1] : (i32, memref<3xi32>) -> i32
    %c = memref.generic_atomic_rmw %out[%c2] : memref<3xi32> {
^bb0(%old: i32):
      %new = arith.addi %old, %i2 : i32
      memref.atomic_yield %new : i32
    }
    gpu.terminator
  }
  %printed = vector.load %out[%c0] : memref<3xi32>, vector<3xi32>
  vector.print %printed : vector<3xi32>
  return
}
