//! Fits a line with a function and its gradient as JAX exports them: `cargo run --example jax`.
//! `docs/jax.md` has the Python that made the two files.

mod loss {
    irjit::include_kernels!("examples/jax_loss.mlir");
}

mod gradient {
    irjit::include_kernels!("examples/jax_gradient.mlir");
}

fn main() -> Result<(), irjit::Error> {
    let x = [0.0f32, 1.0, 2.0, 3.0];
    let y = x.map(|x| 2.0 * x - 1.0);
    let mut line = [0.0f32; 2];
    for _ in 0..200 {
        let slopes = gradient::main(line, x, y)?;
        line.iter_mut().zip(slopes.as_slice()).for_each(|(it, slope)| *it -= 0.1 * slope);
    }
    let error = loss::main(line, x, y)?;
    println!("y = {:.3} x + {:.3}, with an error of {:.1e}", line[0], line[1], error.as_slice()[0]);
    Ok(())
}
