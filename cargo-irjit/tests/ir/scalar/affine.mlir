// Division rounds down or up, never towards zero.
// run:
// prints: 6
// prints: 4
// prints: 2
// prints: 12
// prints: 5
// prints: 23
// prints: 2
// prints: 0
// prints: 3
// prints: 23
func.func @main() {
  %a = arith.constant -23 : index
  %b = arith.constant 5 : index
  %r0 = affine.apply affine_map<(d)[s] -> (-(d floordiv 4))>(%a)[%b]
  vector.print %r0 : index
  %r1 = affine.apply affine_map<(d)[s] -> (-(d ceildiv s))>(%a)[%b]
  vector.print %r1 : index
  %r2 = affine.apply affine_map<(d)[s] -> (d mod s)>(%a)[%b]
  vector.print %r2 : index
  %r3 = affine.apply affine_map<(d)[s] -> (s * 7 + d)>(%a)[%b]
  vector.print %r3 : index
  %r4 = affine.min affine_map<(d)[s] -> (-d, s, 9)>(%a)[%b]
  vector.print %r4 : index
  %r5 = affine.max affine_map<(d)[s] -> (-d, s, 9)>(%a)[%b]
  vector.print %r5 : index
  %r6a, %r6b, %r6c = affine.delinearize_index %r5 into (2, %b) : index, index, index
  vector.print %r6a : index
  vector.print %r6b : index
  vector.print %r6c : index
  %r7 = affine.linearize_index disjoint [%r6a, %r6b, %r6c] by (9, 2, %b) : index
  vector.print %r7 : index
  return
}

// -----

// Bounds of several parts, steps, carried values and conditions.
// run:
// prints: 24
memref.global "private" constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = max affine_map<()[n] -> (n - 6, 0)>()[%c7] to min affine_map<()[n] -> (n * 2, 12)>()[%c7] step 2 iter_args(%acc = %zero) -> i32 {
    %next = affine.if affine_set<(d)[n] : (d - 3 >= 0, n + 2 - d >= 0)>(%i)[%c7] -> i32 {
      %v = affine.load %table[%i floordiv 4, %i mod 4] : memref<3x4xi32>
      %more = arith.addi %acc, %v : i32
      affine.yield %more : i32
    } else {
      affine.yield %acc : i32
    }
    affine.yield %next : i32
  }
  vector.print %sum : i32
  return
}

// -----

// Parallel reductions start from their identities.
// run:
// prints: 3465
// prints: 1
memref.global "private" constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

func.func @main() {
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %r:2 = affine.parallel (%i, %j) = (1, max(0, symbol(%c2) - 1)) to (3, min(4, symbol(%c2) + 9)) step (1, 2) reduce ("muli", "andi") -> (i32, i32) {
    %v = affine.load %table[%i, %j] : memref<3x4xi32>
    affine.yield %v, %v : i32, i32
  }
  vector.print %r#0 : i32
  vector.print %r#1 : i32
  return
}

// -----

// Vectors, prefetches and DMAs.
// run:
// prints: ( 9, 10, 11, 0, 7, 8 )
memref.global "private" constant @table : memref<3x4xi32> = dense<[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %table = memref.get_global @table : memref<3x4xi32>
  %out = memref.alloc() : memref<6xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  affine.prefetch %table[1, symbol(%c2)], read, locality<0>, data : memref<3x4xi32>
  %v = affine.vector_load %table[2, %c2 - 1] : memref<3x4xi32>, vector<3xi32>
  affine.vector_store %v, %out[0] : memref<6xi32, 1>, vector<3xi32>
  affine.dma_start %table[1, %c2 + 1], %out[%c2 * 2], %tag[0], %c2 : memref<3x4xi32>, memref<6xi32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %c2 : memref<1xi32>
  %all = vector.load %out[%c0] : memref<6xi32, 1>, vector<6xi32>
  vector.print %all : vector<6xi32>
  return
}

// -----

// A divisor in `affine.apply` that is not positive.
// run: --input 0
// run: --input -1
func.func @f(%n: index) {
  %r = affine.apply affine_map<()[s] -> (7 floordiv s)>()[%n] // fails: is not positive
  return
}

// -----

// A divisor in `affine.min` that is not positive.
// run: --input 0
// run: --input -1
func.func @f(%n: index) {
  %r = affine.min affine_map<()[s] -> (7 floordiv s)>()[%n] // fails: is not positive
  return
}

// -----

// A divisor in `affine.max` that is not positive.
// run: --input 0
// run: --input -1
func.func @f(%n: index) {
  %r = affine.max affine_map<()[s] -> (7 floordiv s)>()[%n] // fails: is not positive
  return
}

// -----

// A basis that is not positive.
// run: --input 0
func.func @f(%n: index) {
  %r:2 = affine.delinearize_index %n into (%n) : index, index // fails: is not positive
  return
}

// -----

// `affine.load` past the end.
// run: --input 4xi32=1 --input 4
func.func @f(%m: memref<?xi32>, %i: index) {
  %v = affine.load %m[%i] : memref<?xi32> // fails: out of bounds
  return
}

// -----

// `affine.store` past the end.
// run: --input 4xi32=1 --input 4
func.func @f(%m: memref<?xi32>, %i: index) {
  %v = arith.constant 1 : i32
  affine.store %v, %m[%i] : memref<?xi32> // fails: out of bounds
  return
}

// -----

// `affine.vector_load` past the end.
// run: --input 4xi32=1 --input 4
func.func @f(%m: memref<?xi32>, %i: index) {
  %v = affine.vector_load %m[%i - 1] : memref<?xi32>, vector<2xi32> // fails: out of bounds
  return
}

// -----

// `affine.vector_store` past the end.
// run: --input 4xi32=1 --input 4
func.func @f(%m: memref<?xi32>, %i: index) {
  %v = arith.constant dense<1> : vector<2xi32>
  affine.vector_store %v, %m[%i - 1] : memref<?xi32>, vector<2xi32> // fails: out of bounds
  return
}

// -----

// `affine.dma_start` past the end.
// run: --input 4xi32=1 --input 4
func.func @f(%m: memref<?xi32>, %i: index) {
  %out = memref.alloc() : memref<6xi32, 1>
  %tag = memref.alloca() : memref<1xi32>
  affine.dma_start %m[1], %out[0], %tag[0], %i : memref<?xi32>, memref<6xi32, 1>, memref<1xi32> // fails: out of bounds
  return
}

// -----

func.func @f(%m: memref<?xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    %v = affine.load %m[%i] : memref<?xf32> // error: cannot use `%i` as a dimension
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to %i {} // error: cannot use `%i` as a symbol
  }
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to affine_map<() -> (4, 5)>() {} // error: needs `min`
  return
}

// -----

func.func @f() {
  affine.for %i = 0 to 4 step 0 {} // error: needs a positive step
  return
}

// -----

func.func @f(%n: index) {
  %r = affine.apply affine_map<(a)[b] -> (a + b)>(%n, %n) // error: needs 1 dimensions
  return
}

// -----

func.func @f(%n: index) {
  %r = affine.delinearize_index %n into (2, 3, 4) : index // error: as many indices or one more
  return
}

// -----

func.func @f(%v: i32) {
  %r = affine.parallel (%i) = (0) to (4) reduce ("addf") -> i32 { affine.yield %v : i32 } // error: cannot combine `i32`
  return
}
