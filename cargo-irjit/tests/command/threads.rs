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
