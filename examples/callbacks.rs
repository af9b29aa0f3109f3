//! Closures go into kernels, and functions come out: `cargo run --example callbacks`.

use irjit::View;

irjit::kernels!(
    r#"
    // A declaration is the Rust function of the same name.
    func.func private @report(memref<?xf32>)

    /// Replaces each element `v` of `y` with `f(v)`, and reports the result.
    func.func @map_in_place(%f: (f32) -> f32, %y: memref<?xf32>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = memref.dim %y, %c0 : memref<?xf32>
      scf.for %i = %c0 to %n step %c1 {
        %v = memref.load %y[%i] : memref<?xf32>
        %w = func.call_indirect %f(%v) : (f32) -> f32
        memref.store %w, %y[%i] : memref<?xf32>
      }
      call @report(%y) : (memref<?xf32>) -> ()
      return
    }

    func.func private @relu(%x: f32) -> f32 {
      %zero = arith.constant 0.0 : f32
      %y = arith.maximumf %x, %zero : f32
      return %y : f32
    }

    /// The compiled function `relu` if `rectify` is set, and else `other`.
    func.func @activation(%rectify: i1, %other: (f32) -> f32) -> ((f32) -> f32) {
      %relu = func.constant @relu : (f32) -> f32
      %chosen = arith.select %rectify, %relu, %other : (f32) -> f32
      return %chosen : (f32) -> f32
    }
"#
);

fn report(y: View<f32, 1>) {
    println!("the kernel reports {:?}", y.to_vec());
}

fn main() -> Result<(), irjit::Error> {
    let (gain, mut y) = (1.5, [-2.0, 0.0, 4.0]);
    map_in_place(|v| v * gain, &mut y)?;

    for rectify in [true, false] {
        let f = activation(rectify, f32::tanh)?;
        println!("rectify = {rectify}: f(-1) = {}", f.call((-1.0,))?);
    }
    Ok(())
}
