use irjit::{Error, ErrorKind, View};

irjit::include_kernels!("kernels.mlir");

fn step() -> i64 {
    1
}

fn main() -> Result<(), Error> {
    let x: Vec<f32> = (0..67 * 45).map(|i| (i % 11) as f32).collect();
    let mut y = vec![1.0; x.len()];
    saxpy(2.0, &x, &mut y)?;
    assert!(x.iter().zip(&y).all(|(x, y)| *y == 2.0 * x + 1.0));

    let error = saxpy(2.0, &x, &mut y[..3]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfBounds);
    assert!(error.to_string().starts_with("kernels.mlir:7:"), "{error}");

    let c = product(View::new(&x, [67, 45])?, View::new(&y, [45, 67])?)?;
    for (at, &found) in c.as_slice().iter().enumerate() {
        assert_eq!(found, (0..45).map(|k| x[at / 67 * 45 + k] * y[k * 67 + at % 67]).sum());
    }
    assert_eq!(c.shape(), [67, 67]);

    assert_eq!((count()?, count()?), (41, 42));

    let (doubled, quotient) = mixed(|it| 2.0 * it, 0.5, -(3 << 100), 3)?;
    assert!((doubled - 2.0 * 0.5f64.sin()).abs() < 1e-14);
    assert_eq!(quotient, -(1 << 100));

    println!("right on {}", std::env::consts::ARCH);
    Ok(())
}
