irjit::kernels!(r#"
    func.func @copy(%x: memref<?xf32>, %y: memref<?xf32>) {
      memref.copy %x, %y : memref<?xf32> to memref<?xf32>
      return
    }
"#);

fn shared(y: Vec<f32>) {
    _ = copy([1.0], &y);
}

fn overlapping(mut y: Vec<f32>) {
    _ = copy(&y, &mut y);
}

fn main() {}
