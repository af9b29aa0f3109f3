//! Kernels that are generic over types, and text that is put together.

use irjit::half::{bf16, f16};
use irjit::{ErrorKind, View, ViewMut, Weights};

irjit::kernels!(for T in [f32, f64]; r#"
    func.func @scale(%a: !T, %x: memref<?x!T>) {
      linalg.map ins(%x : memref<?x!T>) outs(%x : memref<?x!T>) (%v: !T, %_: !T) {
        %scaled = arith.mulf %a, %v : !T
        linalg.yield %scaled : !T
      }
      return
    }

    func.func @at(%x: memref<?x!T>, %i: index) -> (!T, f32) {
      %v = memref.load %x[%i] : memref<?x!T>
      %one = arith.constant 1.0 : f32
      return %v, %one : !T, f32
    }

    func.func @plain(%a: f32) -> f32 { return %a : f32 }

    func.func @weighted(%w: tensor<2x!T> {irjit.weight}, %i: index) -> !T {
      %v = tensor.extract %w[%i] : tensor<2x!T>
      return %v : !T
    }
"#, static FLOATS);

#[test]
fn one_function_serves_each_type() {
    let (mut singles, mut doubles) = (vec![1.0f32, 2.0], [0.1f64, 0.2]);
    scale(2.0, &mut singles).unwrap();
    scale(2.0, &mut doubles).unwrap();
    assert_eq!((singles, doubles), (vec![2.0, 4.0], [0.2, 0.4]));
    assert_eq!(plain(3.0), Ok(3.0));
}

#[test]
fn one_bound_serves_every_kernel_of_the_module() {
    fn square_first<T: ScaleT>(x: &mut [T]) -> T {
        scale(x[0], x).unwrap();
        at(&*x, 0).unwrap().0
    }
    assert_eq!((square_first(&mut [3.0f32]), square_first(&mut [1e100])), (9.0, 1e200));
}

#[test]
fn an_error_names_its_instance() {
    let error = at([1.0f64], 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OutOfBounds);
    assert!(error.to_string().contains("at::<f64>"), "{error}");
    assert!(error.to_string().contains("generic.rs:16:"), "{error}");
}

#[test]
fn instances_can_be_compiled_ahead() {
    let names = format!("{FLOATS:?}");
    assert!(names.contains("scale::<f64>") && names.matches("plain").count() == 1, "{names}");
    FLOATS.compile("at").unwrap();
    FLOATS.compile("scale::<f32>").unwrap();
    assert_eq!(FLOATS.compile("scale::<u8>").unwrap_err().kind(), ErrorKind::Signature);
}

#[test]
fn a_model_may_be_generic() {
    let mut weights = Weights::new();
    weights.insert("w", [0.1f64, 0.2]);
    assert_eq!(Weighted::<f64>::new(&weights).unwrap().call(1), Ok(0.2));
    assert_eq!(Weighted::<f32>::new(&weights).err().unwrap().kind(), ErrorKind::Signature);
}

#[test]
fn a_float_cast_does_whichever_fits() {
    irjit::kernels!(for A in [f16, f32, f64], B in [bf16, f32]; r#"
        func.func @convert(%a: !A) -> !B {
          %b = arith.extf %a : !A to !B
          return %b : !B
        }
    "#);
    assert_eq!(convert(f16::from_f32(1.5)), Ok(bf16::from_f32(1.5)));
    assert_eq!(convert(f16::from_f32(1.5)), Ok(1.5f32));
    assert_eq!(convert(0.1f32), Ok(0.1f32));
    assert_eq!(convert(0.1f64), Ok(0.1f32));
}

#[test]
fn an_integer_cast_does_whichever_fits() {
    irjit::kernels!(for T in [u8, i8, u32, u64]; r#"
        !T = i8
        !Row = memref<1x!T>
        func.func @casts(%row: !Row, %signed: i8) -> (i32, i32, i32) {
          %first = arith.constant 0 : index
          %v = memref.load %row[%first] : !Row
          %zeros = arith.extui %v : !T to i32
          %by_type = arith.trunci %v : !T to i32
          %other = arith.extsi %signed : i8 to i32
          return %zeros, %by_type, %other : i32, i32, i32
        }
    "#);
    assert_eq!(casts([255u8], -1), Ok((255, 255, -1)));
    assert_eq!(casts([-1i8], -1), Ok((255, -1, -1)));
    assert_eq!(casts([7u32], -1), Ok((7, 7, -1)));
    assert_eq!(casts([1u64 << 32 | 9], -1), Ok((9, 9, -1)));
}

#[test]
fn a_cast_keeps_its_rounding_mode_and_a_booleans_value() {
    irjit::kernels!(for F in [f16, f32], I in [bool, i8]; r#"
        func.func @chopped(%a: !F) -> bf16 {
          %b = arith.truncf %a toward_zero : !F to bf16
          return %b : bf16
        }
        func.func @widened(%a: !I) -> i32 {
          %b = arith.trunci %a : !I to i32
          return %b : i32
        }
    "#);
    let nearly_next = 1.0 + 7.0 / 1024.0;
    assert_eq!(chopped(nearly_next as f32), Ok(bf16::ONE));
    assert_eq!(chopped(f16::from_f64(nearly_next)), Ok(bf16::ONE));
    assert_eq!((widened(true), widened(-1i8)), (Ok(1), Ok(-1)));
}

#[test]
fn callbacks_and_host_functions_are_generic_too() {
    fn first<T: Copy + irjit::Element>(view: View<'_, T, 1>) -> T {
        view[0]
    }
    irjit::kernels!(for T in [u16, f32]; r#"
        func.func private @first(memref<?x!T>) -> !T
        func.func @through(%x: memref<?x!T>, %f: (!T) -> !T) -> !T {
          %v = func.call @first(%x) : (memref<?x!T>) -> !T
          %r = func.call_indirect %f(%v) : (!T) -> !T
          return %r : !T
        }
    "#);
    assert_eq!(through([40_000u16], |v| v + 1), Ok(40_001));
    assert_eq!(through([0.5f32], |v| v + 1.0), Ok(1.5));
}

#[test]
fn only_what_names_a_parameter_takes_its_sign() {
    irjit::kernels!(for T in [u8, u16, i16]; r#"
        !Inner = (i8, memref<?x!T>) -> i8
        func.func @mixed(%x: !T, %n: i8 {my.note = !T}, %f: (i8, !T) -> (!T, i8)) -> (!T, i8) {
          %y, %m = func.call_indirect %f(%n, %x) : (i8, !T) -> (!T, i8)
          return %y, %m : !T, i8
        }
        func.func @marked(%x: !T, %n: i8, %f: (i8, !T) -> () {irjit.unsigned}) {
          func.call_indirect %f(%n, %x) : (i8, !T) -> ()
          return
        }
        func.func @nested(%x: memref<?x!T>, %n: i8, %make: (i8) -> !Inner) -> i8 {
          %f = func.call_indirect %make(%n) : (i8) -> !Inner
          %m = func.call_indirect %f(%n, %x) : !Inner
          return %m : i8
        }
    "#);
    assert_eq!(mixed(200u8, -1i8, |n: i8, x| (x + 1, n - 1)), Ok((201, -2i8)));
    assert_eq!(mixed(-3i16, -1i8, |n: i8, x| (x + 1, n - 1)), Ok((-2, -2i8)));
    marked(-3i16, -1, |n: u8, x| assert_eq!((n, x), (255, -3))).unwrap();
    let make = |a: i8| irjit::Func::new(move |b: i8, x: View<'_, u16, 1>| a + b + x.len() as i8);
    assert_eq!(nested([40_000u16], -2, make), Ok(-3));
}

#[test]
fn a_parameter_that_only_the_body_names_is_given_by_hand() {
    irjit::kernels!(for Sum in [f32, f64]; r#"
        func.func @rounded(%a: f64) -> f64 {
          %narrow = arith.truncf %a : f64 to !Sum
          %wide = arith.extf %narrow : !Sum to f64
          return %wide : f64
        }
    "#);
    assert_eq!((rounded::<f32>(0.1), rounded::<f64>(0.1)), (Ok(0.1f32.into()), Ok(0.1)));
}

#[test]
fn text_may_be_put_together_and_each_part_keeps_its_place() {
    macro_rules! element_at {
        ($index:literal) => {
            irjit::kernels!(concat!(
                include_str!("../../examples/saxpy.mlir"),
                "func.func @element(%x: memref<?xf32>) -> f32 { %i = arith.constant ",
                $index,
                " : index\n %v = memref.load %x[%i] : memref<?xf32>\n return %v : f32 }"
            ));
        };
    }
    let line = line!() - 4;
    element_at!(2);
    assert_eq!(element([1.0, 2.0, 3.0]), Ok(3.0));
    let error = element([1.0]).unwrap_err().to_string();
    assert!(error.contains(&format!("generic.rs:{line}:")), "{error}");
    let error = saxpy(1.0, [1.0], &mut ViewMut::new(&mut [1.0, 2.0], [2]).unwrap()).unwrap_err();
    assert!(error.to_string().contains("saxpy.mlir:"), "{error}");
}

#[test]
fn a_path_may_be_put_together() {
    irjit::include_kernels!(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/saxpy.mlir"));
    let mut y = [1.0];
    saxpy(2.0, [3.0], &mut y).unwrap();
    assert_eq!(y, [7.0]);
}
