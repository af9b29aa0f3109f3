use irjit::{Error, ErrorKind, View};

irjit::include_kernels!("kernels.mlir");

fn step() -> i64 {
    1
}

#[unsafe(no_mangle)]
extern "C" fn fixture_blend(
    n: i32,
    x: f64,
    _allocated: *const f32,
    data: &[f32; 2],
    offset: i64,
    size: i64,
    stride: i64,
    a: i32,
    b: i32,
    c: i32,
    d: i32,
    scaled: extern "C" fn(f32, i32) -> f32,
) -> f64 {
    assert_eq!((offset, size, stride, [a, b, c, d]), (0, 2, 1, [3, 9, 3, 9]));
    x + f64::from(scaled(data[1], n))
}

/// The deepest recursion that succeeds on this thread.
fn deepest() -> i64 {
    let bits = (0..30).rev().map(|bit| 1 << bit);
    bits.fold(0, |depth, bit| if descend(depth + bit).is_ok() { depth + bit } else { depth })
}

fn main() -> Result<(), Error> {
    if std::env::args().any(|arg| arg == "depth") {
        println!("{}", deepest());
        return Ok(());
    }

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

    // SAFETY: the C function has the type that the IR declares.
    assert_eq!(unsafe { through_c(3, 0.5, &mut [1.0, 2.0]) }?, 6.5);

    assert_eq!(descend(1000)?, 1000);
    assert_eq!(descend(-1).unwrap_err().kind(), ErrorKind::StackOverflow);

    announce(7, 0.126)?;
    println!("right on {}", std::env::consts::ARCH);
    Ok(())
}
