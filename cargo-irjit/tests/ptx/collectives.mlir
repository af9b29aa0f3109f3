// Shuffles and reductions of floats whose sums depend on their order, among lanes that have gone
// different ways. It prints the bits that each thread ends with.

func.func private @mix(%a: f32, %b: f32) -> f32 {
  %half = arith.constant 0.37 : f32
  %scaled = arith.mulf %a, %half : f32
  %mixed = arith.subf %scaled, %b : f32
  return %mixed : f32
}

func.func @main(%wide: index, %high: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %count = arith.muli %wide, %high : index
  %out = memref.alloc(%count) : memref<?xvector<6xi32>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %wide, %sy = %high, %sz = %c1) {
    %row = arith.muli %ty, %sx : index
    %t = arith.addi %row, %tx : index
    %number = arith.index_cast %t : index to i32
    %float = arith.sitofp %number : i32 to f32
    %v = math.sqrt %float : f32
    %square = arith.muli %t, %t : index
    %trips = arith.remui %square, %c5 : index

    %is_few = arith.cmpi ult, %trips, %c2 : index
    %branched = scf.if %is_few -> f32 {
      %sum = gpu.subgroup_reduce add %v : (f32) -> f32
      scf.yield %sum : f32
    } else {
      %sum = gpu.subgroup_reduce add %v cluster(size = 4, stride = 2) : (f32) -> f32
      scf.yield %sum : f32
    }

    %looped = scf.for %i = %c0 to %trips step %c3 iter_args(%so_far = %v) -> f32 {
      %sum = gpu.subgroup_reduce add %so_far : (f32) -> f32
      %next = func.call @mix(%sum, %v) : (f32, f32) -> f32
      scf.yield %next : f32
    }

    %waited:2 = scf.while (%so_far = %v, %i = %c0) : (f32, index) -> (f32, index) {
      %sum = gpu.subgroup_reduce add %so_far cluster(size = 8) : (f32) -> f32
      %again = arith.cmpi ult, %i, %trips : index
      scf.condition(%again) %sum, %i : f32, index
    } do {
    ^next(%sum: f32, %i: index):
      %most = gpu.subgroup_reduce maximumf %sum : (f32) -> f32
      %next = func.call @mix(%most, %v) : (f32, f32) -> f32
      %later = arith.addi %i, %c1 : index
      scf.yield %next, %later : f32, index
    }

    // The body is neither associative nor commutative.
    %whole = scf.for %i = %c0 to %c2 step %c1 iter_args(%so_far = %v) -> f32 {
      %all = gpu.all_reduce %so_far {
      ^combine(%a: f32, %b: f32):
        %double = arith.addf %b, %b : f32
        %difference = arith.subf %a, %double : f32
        gpu.yield %difference : f32
      } : (f32) -> f32
      %next = func.call @mix(%all, %v) : (f32, f32) -> f32
      scf.yield %next : f32
    }

    %five = arith.constant 5 : i32
    %twenty = arith.constant 20 : i32
    %across, %valid = gpu.shuffle xor %v, %five, %twenty : f32
    %down, %also_valid = gpu.shuffle down %v, %five, %twenty : f32

    %all = vector.from_elements %branched, %looped, %waited#0, %whole, %across, %down : vector<6xf32>
    %bits = arith.bitcast %all : vector<6xf32> to vector<6xi32>
    memref.store %bits, %out[%t] : memref<?xvector<6xi32>>
    gpu.terminator
  }
  scf.for %t = %c0 to %count step %c1 {
    %bits = memref.load %out[%t] : memref<?xvector<6xi32>>
    vector.print %bits : vector<6xi32>
  }
  return
}
