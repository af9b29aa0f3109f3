//! A `gpu.launch` on an NVIDIA card, or else on the CPU: `cargo run --example gpu --features cuda`.

use irjit::DeviceBuffer;

irjit::include_kernels!("examples/gpu.mlir");

fn main() -> Result<(), irjit::Error> {
    // Slices are copied to the card, and back if the kernel writes them.
    let mut y = vec![10.0; 4];
    saxpy(2.0, [1.0, 2.0, 3.0, 4.0], &mut y)?;
    println!("y = {y:?}");

    // Device buffers stay there between calls.
    let x = DeviceBuffer::new(&vec![1.0; 1000])?;
    let mut y = DeviceBuffer::zeros([1000])?;
    for _ in 0..10 {
        saxpy(0.5, &x, &mut y)?;
    }
    let place = if y.is_on_device() { "on the card" } else { "in the host's memory" };
    println!("y[999] = {}, {place}", y.as_slice()[999]);

    // A check that fails on the card is an error like any other, and the next launch works.
    if let Err(error) = saxpy(2.0, vec![1.0; 999], &mut y) {
        println!("{error}");
    }
    saxpy(2.0, &x, &mut y)
}
