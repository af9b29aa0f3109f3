//! A kernel from a file, called as a Rust function: `cargo run --example saxpy`.

irjit::include_kernels!("examples/saxpy.mlir");

fn main() -> Result<(), irjit::Error> {
    let x = [1.0, 2.0, 3.0, 4.0];
    let mut y = vec![10.0; 4];
    saxpy(2.0, x, &mut y)?;
    println!("y = {y:?}");

    // A mistake is an error with its place in the IR, never a stray access.
    if let Err(error) = saxpy(2.0, x, &mut y[..3]) {
        println!("{error}");
    }
    Ok(())
}
