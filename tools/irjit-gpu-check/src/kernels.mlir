!matrix = memref<?x?xi32, strided<[?, ?], offset: ?>>
!part = memref<?xi32, strided<[1], offset: ?>>
!tile = memref<8x8xi32, #gpu.address_space<workgroup>>
!bytes = memref<?xi8, #gpu.address_space<workgroup>>
!scratch = memref<?xi32, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {

func.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %y, %c0 : memref<?xf32>
  %blocks = arith.ceildivui %n, %c256 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %inside = arith.cmpi ult, %i, %n : index
    scf.if %inside {
      %xi = memref.load %x[%i] : memref<?xf32>
      %yi = memref.load %y[%i] : memref<?xf32>
      %product = arith.mulf %a, %xi : f32
      %sum = arith.addf %product, %yi : f32
      memref.store %sum, %y[%i] : memref<?xf32>
    }
    gpu.terminator
  }
  return
}

/// Adds the elements of `x` to `total`.
func.func @sum(%blocks: index, %x: memref<?xf32>, %total: memref<f32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %first = gpu.global_id x
    %step = arith.muli %gx, %sx : index
    %zero = arith.constant 0.0 : f32
    %own = scf.for %i = %first to %n step %step iter_args(%so_far = %zero) -> f32 {
      %xi = memref.load %x[%i] : memref<?xf32>
      %next = arith.addf %so_far, %xi : f32
      scf.yield %next : f32
    }
    %of_block = gpu.all_reduce add %own uniform {} : (f32) -> f32
    %leads = arith.cmpi eq, %tx, %c0 : index
    scf.if %leads {
      %old = memref.atomic_rmw addf %of_block, %total[] : (f32, memref<f32>) -> f32
    }
    gpu.terminator
  }
  return
}

/// Adds `x` to `y`, with a block for each row.
func.func @add_to(%x: !matrix, %y: !matrix) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %rows = memref.dim %y, %c0 : !matrix
  %columns = memref.dim %y, %c1 : !matrix
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %rows, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    scf.for %j = %tx to %columns step %sx {
      %a = memref.load %x[%bx, %j] : !matrix
      %b = memref.load %y[%bx, %j] : !matrix
      %sum = arith.addi %a, %b : i32
      memref.store %sum, %y[%bx, %j] : !matrix
    }
    gpu.terminator
  }
  return
}

/// Transposes tiles of 8 x 8 through workgroup memory.
func.func @transpose(%x: memref<?x?xi32>, %y: memref<?x?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %rows = memref.dim %x, %c0 : memref<?x?xi32>
  %columns = memref.dim %x, %c1 : memref<?x?xi32>
  %down = arith.divui %rows, %c8 : index
  %across = arith.divui %columns, %c8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %across, %gy = %down, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c8, %sz = %c1)
             workgroup(%tile: !tile) {
    %i = gpu.global_id y
    %j = gpu.global_id x
    %value = memref.load %x[%i, %j] : memref<?x?xi32>
    memref.store %value, %tile[%ty, %tx] : !tile
    gpu.barrier
    %mirrored = memref.load %tile[%tx, %ty] : !tile
    %k = affine.apply affine_map<(block, thread) -> (block * 8 + thread)>(%bx, %ty)
    %l = affine.apply affine_map<(block, thread) -> (block * 8 + thread)>(%by, %tx)
    memref.store %mirrored, %y[%k, %l] : memref<?x?xi32>
    gpu.terminator
  }
  return
}

/// Reverses `x` through dynamic workgroup memory.
func.func @reverse(%x: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %n = memref.dim %x, %c0 : memref<?xi32>
  %last = arith.subi %n, %c1 : index
  %len = arith.muli %n, %c4 : index
  %size = arith.index_cast %len : index to i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1)
             dynamic_shared_memory_size %size {
    %bytes = gpu.dynamic_shared_memory : !bytes
    %scratch = memref.view %bytes[%c0][%n] : !bytes to !scratch
    scf.for %i = %tx to %n step %sx {
      %value = memref.load %x[%i] : memref<?xi32>
      %opposite = arith.subi %last, %i : index
      memref.store %value, %scratch[%opposite] : !scratch
    }
    gpu.barrier
    scf.for %i = %tx to %n step %sx {
      %value = memref.load %scratch[%i] : !scratch
      memref.store %value, %x[%i] : memref<?xi32>
    }
    gpu.terminator
  }
  return
}

/// For each element: that of the next lane, or -1, and the largest in its subgroup.
func.func @in_subgroups(%x: memref<64xi32>, %next: memref<64xi32>, %largest: memref<64xi32>) {
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %none = arith.constant -1 : i32
    %value = memref.load %x[%tx] : memref<64xi32>
    %other, %valid = gpu.shuffle down %value, %one, %width : i32
    %neighbour = arith.select %valid, %other, %none : i32
    memref.store %neighbour, %next[%tx] : memref<64xi32>
    %most = gpu.subgroup_reduce maxsi %value uniform : (i32) -> i32
    memref.store %most, %largest[%tx] : memref<64xi32>
    gpu.terminator
  }
  return
}

/// Counts each number of `x`, whose length is a multiple of 64, in its bin.
func.func @histogram(%x: memref<?xindex>, %bins: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %n = memref.dim %x, %c0 : memref<?xindex>
  %blocks = arith.divui %n, %c64 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %bin = memref.load %x[%i] : memref<?xindex>
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %bins[%bin] : (i32, memref<?xi32>) -> i32
    // A thread that has failed never gets here.
    gpu.barrier
    gpu.terminator
  }
  return
}

/// Writes each thread's number through one view of `x`, and reads through another, one further on.
func.func @shifted(%x: memref<?xi32>, %seen: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %seen, %c0 : memref<?xi32>
  %written = memref.subview %x[%c0] [%n] [1] : memref<?xi32> to !part
  %read = memref.subview %x[%c1] [%n] [1] : memref<?xi32> to !part
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %c1, %sz = %c1) {
    %number = arith.index_cast %tx : index to i32
    memref.store %number, %written[%tx] : !part
    gpu.barrier
    %value = memref.load %read[%tx] : !part
    memref.store %value, %seen[%tx] : memref<?xi32>
    gpu.terminator
  }
  return
}

memref.global "private" constant @steps : memref<4xi32> = dense<[1, 10, 100, 1000]>
memref.global "private" @counters : memref<4xi32> = dense<0>

func.func @count() -> memref<4xi32> {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %steps = memref.get_global @steps : memref<4xi32>
    %counters = memref.get_global @counters : memref<4xi32>
    %step = memref.load %steps[%tx] : memref<4xi32>
    %old = memref.load %counters[%tx] : memref<4xi32>
    %new = arith.addi %old, %step : i32
    memref.store %new, %counters[%tx] : memref<4xi32>
    gpu.terminator
  }
  %counters = memref.get_global @counters : memref<4xi32>
  return %counters : memref<4xi32>
}

gpu.module @elementwise {
  gpu.func @exp(%x: memref<?xf32>) kernel {
    %i = gpu.thread_id x
    %value = memref.load %x[%i] : memref<?xf32>
    %power = math.exp %value : f32
    memref.store %power, %x[%i] : memref<?xf32>
    gpu.return
  }
}

/// `exp(exp(x))`, in two launches on memory that stays on the device.
func.func @exp_twice(%x: memref<?xf32>) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  %y = gpu.alloc(%n) : memref<?xf32>
  gpu.memcpy %y, %x : memref<?xf32>, memref<?xf32>
  gpu.launch_func @elementwise::@exp blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
      args(%y : memref<?xf32>)
  gpu.launch_func @elementwise::@exp blocks in (%c1, %c1, %c1) threads in (%n, %c1, %c1)
      args(%y : memref<?xf32>)
  return %y : memref<?xf32>
}

/// Counts the threads of a launch with these sizes in y.
func.func @count_threads(%blocks: index, %threads: index, %total: memref<i32>) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %blocks, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %threads, %sz = %c1) {
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %total[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  return
}

func.func @greet(%number: i32, %fraction: f32) {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "%d and %.2f\n", %number, %fraction : i32, f32
    gpu.terminator
  }
  return
}

}

func.func private @tick()

/// No card can run the first launch, which calls Rust. The second needs `x` to have no gaps.
func.func @unsuited(%calls: i1, %x: memref<?xi32, strided<[?], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.if %calls {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      func.call @tick() : () -> ()
      gpu.terminator
    }
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %first = memref.reinterpret_cast %x to offset: [0], sizes: [1], strides: [1]
      : memref<?xi32, strided<[?], offset: ?>> to memref<1xi32>
    %one = arith.constant 1 : i32
    memref.store %one, %first[%c0] : memref<1xi32>
    gpu.terminator
  }
  return
}
