//! Results have the same bits on any number of threads.

use crate::sandbox::Sandbox;

const SUMS: &str = "
func.func @total(%x: memref<?xf32>, %sum: memref<f32>) {
  linalg.reduce { arith.addf } ins(%x : memref<?xf32>) outs(%sum : memref<f32>) dimensions = [0]
  return
}

func.func @rows(%a: memref<?x?xf32>, %x: memref<?xf32>, %y: memref<?xf32>) {
  linalg.matvec ins(%a, %x : memref<?x?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}";

#[test]
fn a_split_reduction_does_not_depend_on_the_number_of_threads() {
    let sandbox = Sandbox::with(&[("k.mlir", SUMS)]);
    sandbox.irjit("explain k.mlir -e total").shows("split by its size and shared");
    sandbox.irjit("explain k.mlir -e rows").shows("vectorised along the reduction");
    for call in [
        "-e total --input 1500007xf32=random --input 0",
        "-e rows --input 203x5501xf32=random --input 5501xf32=random --input 203xf32=0",
    ] {
        let bits = |level, threads| {
            let args = format!("run k.mlir {level} {call} --output @out.npy");
            sandbox.irjit_with(&[("RAYON_NUM_THREADS", threads)], &args).exits(0);
            std::fs::read(sandbox.path("out.npy")).unwrap()
        };
        let alone = bits("-O3", "1");
        assert_ne!(alone, bits("-O0", "1"), "these numbers must show the order of a sum");
        for threads in ["2", "3", "7"] {
            assert_eq!(alone, bits("-O3", threads), "{call} on {threads} threads");
        }
    }
}

const TWO_NANS: &str = "
func.func @mix(%a: memref<?xf32>, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %a, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xf32>
    %y = arith.negf %x : f32
    %both = arith.addf %x, %y : f32
    %product = arith.mulf %both, %x : f32
    %more = arith.addf %product, %both : f32
    %most = arith.maximumf %more, %both : f32
    %sum = arith.addf %most, %product : f32
    affine.store %sum, %out[%i + 3] : memref<?xf32>
  }
  return
}";

#[test]
fn aligned_stores_pass_on_the_same_nans_on_any_number_of_threads() {
    let sandbox = Sandbox::with(&[("k.mlir", TWO_NANS)]);
    let inputs = "--input 1000000xf32=-nan --input 1000003xf32=0";
    let bits = |threads| {
        let args = format!("run k.mlir {inputs} --output @out.npy");
        sandbox.irjit_with(&[("RAYON_NUM_THREADS", threads)], &args).exits(0);
        std::fs::read(sandbox.path("out.npy")).unwrap()
    };
    let alone = bits("1");
    for threads in ["2", "3"] {
        assert!(alone == bits(threads), "on {threads} threads");
    }
}
