// Each function returns a hash of all the bits of its result, which is the same at -O0 and at -O3.
// run: -e cholesky --input 75x75xf64=0 --input 75x75xf64=0
// prints: -9105308322216874887
// explain: -e cholesky
// expect: blocked along one axis
// run: -e solve --input 75x75xf64=0 --input 75x75xf64=0
// prints: -8707906324847915788
// explain: -e solve
// expect: blocked along one axis
// run: -e rank_update --input 75x75xf64=0 --input 75x75xf64=0
// prints: 6592152527829913576
// explain: -e rank_update
// expect: blocked along one axis
// run: -e in_place --input 75x75xf64=0 --input 75x75xf64=0
// prints: 6663641538893176870
// explain: -e in_place
// expect: blocked along one axis
// run: -e eliminate --input 75x75xf64=0 --input 75x75xf64=0
// prints: 7666087335246621555
// explain: -e eliminate
// expect: blocked along both axes
// run: -e symmetric --input 75x75xf64=0 --input 75x75xf64=0
// prints: 3518916094548948289
// explain: -e symmetric
// expect: blocked along one axis
// run: -e rank_two --input 75x75xf64=0 --input 75x75xf64=0
// prints: -9074677266401438060
// explain: -e rank_two
// expect: blocked along one axis
// run: -e reads_ahead --input 75x75xf64=0 --input 75x75xf64=0
// prints: -1535445928758134028
// explain: -e reads_ahead
// expect-not: blocked along
!matrix = memref<?x?xf64>
#at = affine_map<(i) -> (i)>
#next = affine_map<(i) -> (i + 1)>

// By rows, with the sums in memory.
func.func @cholesky(%a: !matrix, %c: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %c, %c0 : !matrix
  call @fill(%a) : (!matrix) -> ()
  call @fill(%c) : (!matrix) -> ()
  affine.for %i = 0 to %n {
    affine.for %j = 0 to #at(%i) {
      affine.for %k = 0 to #at(%j) {
        %x = affine.load %c[%i, %k] : !matrix
        %y = affine.load %c[%j, %k] : !matrix
        %term = arith.mulf %x, %y : f64
        %old = affine.load %c[%i, %j] : !matrix
        %new = arith.subf %old, %term : f64
        affine.store %new, %c[%i, %j] : !matrix
      }
      %rest = affine.load %c[%i, %j] : !matrix
      %pivot = affine.load %c[%j, %j] : !matrix
      %share = arith.divf %rest, %pivot : f64
      affine.store %share, %c[%i, %j] : !matrix
    }
    affine.for %k = 0 to #at(%i) {
      %x = affine.load %c[%i, %k] : !matrix
      %y = affine.load %c[%i, %k] : !matrix
      %term = arith.mulf %x, %y : f64
      %old = affine.load %c[%i, %i] : !matrix
      %new = arith.subf %old, %term : f64
      affine.store %new, %c[%i, %i] : !matrix
    }
    %square = affine.load %c[%i, %i] : !matrix
    %root = math.sqrt %square : f64
    affine.store %root, %c[%i, %i] : !matrix
  }
  %hash = call @hash(%c) : (!matrix) -> i64
  return %hash : i64
}

// A solve for many columns, with carried sums.
func.func @solve(%a: !matrix, %c: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %c, %c0 : !matrix
  call @fill(%a) : (!matrix) -> ()
  call @fill(%c) : (!matrix) -> ()
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %start = affine.load %c[%i, %j] : !matrix
      %sum = affine.for %k = 0 to #at(%i) iter_args(%total = %start) -> f64 {
        %x = affine.load %a[%i, %k] : !matrix
        %y = affine.load %c[%k, %j] : !matrix
        %term = arith.mulf %x, %y : f64
        %next = arith.subf %total, %term : f64
        affine.yield %next : f64
      }
      %pivot = affine.load %a[%i, %i] : !matrix
      %share = arith.divf %sum, %pivot : f64
      affine.store %share, %c[%i, %j] : !matrix
    }
  }
  %hash = call @hash(%c) : (!matrix) -> i64
  return %hash : i64
}

// The scaling must come before the rectangle, which reaches across the diagonal.
func.func @rank_update(%a: !matrix, %c: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %c, %c0 : !matrix
  call @fill(%a) : (!matrix) -> ()
  call @fill(%c) : (!matrix) -> ()
  affine.for %i = 0 to %n {
    affine.for %j = 0 to #next(%i) {
      %rest = affine.load %c[%i, %j] : !matrix
      %pivot = affine.load %a[%i, %i] : !matrix
      %share = arith.divf %rest, %pivot : f64
      affine.store %share, %c[%i, %j] : !matrix
    }
    affine.for %k = 0 to %n {
      affine.for %j = 0 to #next(%i) {
        %x = affine.load %a[%i, %k] : !matrix
        %y = affine.load %a[%j, %k] : !matrix
        %term = arith.mulf %x, %y : f64
        %old = affine.load %c[%i, %j] : !matrix
        %new = arith.addf %old, %term : f64
        affine.store %new, %c[%i, %j] : !matrix
      }
    }
  }
  %hash = call @hash(%c) : (!matrix) -> i64
  return %hash : i64
}

// The terms within a block come first, while the rows that they read are as they were.
func.func @in_place(%a: !matrix, %c: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %c, %c0 : !matrix
  call @fill(%a) : (!matrix) -> ()
  call @fill(%c) : (!matrix) -> ()
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.for %k = #next(%i) to %n {
        %x = affine.load %a[%k, %i] : !matrix
        %y = affine.load %c[%k, %j] : !matrix
        %term = arith.mulf %x, %y : f64
        %old = affine.load %c[%i, %j] : !matrix
        %new = arith.addf %old, %term : f64
        affine.store %new, %c[%i, %j] : !matrix
      }
      %rest = affine.load %c[%i, %j] : !matrix
      %pivot = affine.load %a[%i, %i] : !matrix
      %share = arith.divf %rest, %pivot : f64
      affine.store %share, %c[%i, %j] : !matrix
    }
  }
  %hash = call @hash(%c) : (!matrix) -> i64
  return %hash : i64
}

// Gaussian elimination, whose multiplier is a value and not a load.
func.func @eliminate(%a: !matrix, %c: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %c, %c0 : !matrix
  call @fill(%a) : (!matrix) -> ()
  call @fill(%c) : (!matrix) -> ()
  affine.for %k = 0 to %n {
    affine.for %i = #next(%k) to %n {
      %rest = affine.load %c[%i, %k] : !matrix
      %pivot = affine.load %c[%k, %k] : !matrix
      %share = arith.divf %rest, %pivot : f64
      affine.store %share, %c[%i, %k] : !matrix
      affine.for %j = #next(%k) to %n {
        %y = affine.load %c[%k, %j] : !matrix
        %term = arith.mulf %share, %y : f64
        %old = affine.load %c[%i, %j] : !matrix
        %new = arith.subf %old, %term : f64
        affine.store %new, %c[%i, %j] : !matrix
      }
    }
  }
  %hash = call @hash(%c) : (!matrix) -> i64
  return %hash : i64
}

// Two products in one loop. The result of the first is what the second starts from.
func.func @symmetric(%a: !matrix, %c: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %c, %c0 : !matrix
  call @fill(%a) : (!matrix) -> ()
  call @fill(%c) : (!matrix) -> ()
  %zero = arith.constant 0.0 : f64
  %cell = memref.alloca() : memref<f64>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.store %zero, %cell[] : memref<f64>
      affine.for %k = 0 to #at(%i) {
        %x = affine.load %a[%i, %k] : !matrix
        %y = affine.load %a[%i, %j] : !matrix
        %term = arith.mulf %x, %y : f64
        %old = affine.load %c[%k, %j] : !matrix
        %new = arith.addf %old, %term : f64
        affine.store %new, %c[%k, %j] : !matrix
        %z = affine.load %a[%k, %j] : !matrix
        %mirrored = arith.mulf %x, %z : f64
        %total = affine.load %cell[] : memref<f64>
        %next = arith.addf %total, %mirrored : f64
        affine.store %next, %cell[] : memref<f64>
      }
      %sum = affine.load %cell[] : memref<f64>
      affine.store %sum, %c[%i, %j] : !matrix
    }
  }
  %hash = call @hash(%c) : (!matrix) -> i64
  return %hash : i64
}

// The triangle is spelled as a condition, and the columns have two factors.
func.func @rank_two(%a: !matrix, %c: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %c, %c0 : !matrix
  call @fill(%a) : (!matrix) -> ()
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.if affine_set<(i, j) : (i - j >= 0)>(%i, %j) {
        affine.for %k = 1 to %n {
          %w = affine.load %a[%i, %k] : !matrix
          %x = affine.load %a[%j, %k - 1] : !matrix
          %y = affine.load %a[%i, %k - 1] : !matrix
          %z = affine.load %a[%j, %k] : !matrix
          %first = arith.mulf %w, %x : f64
          %second = arith.mulf %y, %z : f64
          %term = arith.addf %first, %second : f64
          %old = affine.load %c[%i, %j] : !matrix
          %new = arith.addf %old, %term : f64
          affine.store %new, %c[%i, %j] : !matrix
        }
      }
    }
  }
  %hash = call @hash(%c) : (!matrix) -> i64
  return %hash : i64
}

// Each row reads rows on both sides of it, so no rectangle can be taken out.
func.func @reads_ahead(%a: !matrix, %c: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %n = memref.dim %c, %c0 : !matrix
  call @fill(%a) : (!matrix) -> ()
  call @fill(%c) : (!matrix) -> ()
  affine.for %i = 0 to %n {
    affine.for %k = 0 to %n {
      affine.for %j = 0 to #at(%i) {
        %x = affine.load %a[%i, %k] : !matrix
        %y = affine.load %c[%k, %j] : !matrix
        %term = arith.mulf %x, %y : f64
        %old = affine.load %c[%i, %j] : !matrix
        %new = arith.subf %old, %term : f64
        affine.store %new, %c[%i, %j] : !matrix
      }
    }
  }
  %hash = call @hash(%c) : (!matrix) -> i64
  return %hash : i64
}

// Hilbert's matrix, plus the identity.
func.func private @fill(%m: !matrix) {
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} outs(%m : !matrix) {
  ^bb0(%old: f64):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %place = affine.apply affine_map<(i, j) -> (i + j + 1)>(%i, %j)
    %int = arith.index_cast %place : index to i32
    %float = arith.sitofp %int : i32 to f64
    %one = arith.constant 1.0 : f64
    %inverse = arith.divf %one, %float : f64
    %is_diagonal = arith.cmpi eq, %i, %j : index
    %unit = arith.uitofp %is_diagonal : i1 to f64
    %new = arith.addf %inverse, %unit : f64
    linalg.yield %new : f64
  }
  return
}

func.func private @hash(%m: !matrix) -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seed = arith.constant 1 : i64
  %prime = arith.constant 16777619 : i64
  %flat = memref.collapse_shape %m [[0, 1]] : !matrix into memref<?xf64>
  %count = memref.dim %flat, %c0 : memref<?xf64>
  %hash = scf.for %at = %c0 to %count step %c1 iter_args(%h = %seed) -> i64 {
    %element = memref.load %flat[%at] : memref<?xf64>
    %bits = arith.bitcast %element : f64 to i64
    %scaled = arith.muli %h, %prime : i64
    %next = arith.addi %scaled, %bits : i64
    scf.yield %next : i64
  }
  return %hash : i64
}

// -----

// A back substitution starts each sum with the terms that are ready last. It can be blocked only
// where they may be reordered.
// lower: --emit mlir --only raise-contractions
// expect: linalg.generic
func.func @free(%a: memref<?x?xf32>, %x: memref<?x?xf32>) attributes {irjit.no_alias = array<i64: 0, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?x?xf32>
  scf.for %done = %c0 to %n step %c1 {
    %below = arith.subi %n, %done : index
    %i = arith.subi %below, %c1 : index
    scf.for %k = %below to %n step %c1 {
      scf.for %j = %c0 to %n step %c1 {
        %u = memref.load %a[%i, %k] : memref<?x?xf32>
        %known = memref.load %x[%k, %j] : memref<?x?xf32>
        %old = memref.load %x[%i, %j] : memref<?x?xf32>
        %term = arith.mulf %u, %known : f32
        %new = arith.subf %old, %term fastmath<reassoc> : f32
        memref.store %new, %x[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// -----

// lower: --emit mlir --only raise-contractions
// expect-not: linalg.generic
func.func @ordered(%a: memref<?x?xf32>, %x: memref<?x?xf32>) attributes {irjit.no_alias = array<i64: 0, 1>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?x?xf32>
  scf.for %done = %c0 to %n step %c1 {
    %below = arith.subi %n, %done : index
    %i = arith.subi %below, %c1 : index
    scf.for %k = %below to %n step %c1 {
      scf.for %j = %c0 to %n step %c1 {
        %u = memref.load %a[%i, %k] : memref<?x?xf32>
        %known = memref.load %x[%k, %j] : memref<?x?xf32>
        %old = memref.load %x[%i, %j] : memref<?x?xf32>
        %term = arith.mulf %u, %known : f32
        %new = arith.subf %old, %term : f32
        memref.store %new, %x[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// -----

// The checks stay exact: the error names the first access that is out of bounds.
// run: --input 40x3xf32=1 --input 40x39xf32=0
func.func @main(%a: memref<?x?xf32>, %c: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?x?xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i) -> (i + 1)>(%i) {
      affine.for %k = 0 to 3 {
        %x = affine.load %a[%i, %k] : memref<?x?xf32>
        %y = affine.load %a[%j, %k] : memref<?x?xf32>
        %old = affine.load %c[%i, %j] : memref<?x?xf32> // fails: index 39 is out of bounds for dimension 1 of size 39
        %term = arith.mulf %x, %y : f32
        %new = arith.addf %old, %term : f32
        affine.store %new, %c[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
