//! A small neural network in linalg-on-tensors: `cargo run --example neural_net`.

irjit::include_kernels!("examples/neural_net.mlir");

const CLASSES: [&str; 3] = ["horizontal", "vertical", "diagonal"];

const DRAWINGS: [[&str; 5]; 3] = [
    [".....", "#####", ".....", "..#..", "....."],
    ["...#.", "...#.", "#..#.", "...#.", "....."],
    ["....#", "...#.", "..#..", ".#...", "#...."],
];

fn pixels(row: &str) -> [f32; 5] {
    std::array::from_fn(|column| f32::from(row.as_bytes()[column] == b'#'))
}

fn main() -> Result<(), irjit::Error> {
    // Nested arrays go in as they are, and the result comes back as an owned buffer.
    let images = DRAWINGS.map(|drawing| drawing.map(pixels));
    let chances = classify(images)?;

    for (drawing, chances) in DRAWINGS.iter().zip(chances.as_slice().chunks(CLASSES.len())) {
        println!("{}", drawing.join("\n"));
        for (class, chance) in CLASSES.iter().zip(chances) {
            println!("  {class:<10} {:5.1}%", 100.0 * chance);
        }
    }
    Ok(())
}
