//! Values that are passed and returned whole.

use crate::Outcome;
use irjit::half::{bf16, f16};
use irjit::num_complex::Complex;
use irjit::{Buffer, Module};

irjit::kernels!(
    r#"
    func.func @add_integers(%a: i8, %b: i16, %c: i32, %d: i64, %e: i128, %f: index)
        -> (i8, i16, i32, i64, i128, index) {
      %0 = arith.addi %a, %a : i8
      %1 = arith.addi %b, %b : i16
      %2 = arith.addi %c, %c : i32
      %3 = arith.addi %d, %d : i64
      %4 = arith.addi %e, %e : i128
      %5 = arith.addi %f, %f : index
      return %0, %1, %2, %3, %4, %5 : i8, i16, i32, i64, i128, index
    }

    func.func @swap_signed(%a: si16, %b: ui8, %c: ui128) -> (ui128, ui8, si16) {
      return %c, %b, %a : ui128, ui8, si16
    }

    func.func @halve(%x: i32 {irjit.unsigned}) -> (i32 {irjit.unsigned}) {
      %two = arith.constant 2 : i32
      %half = arith.divui %x, %two : i32
      return %half : i32
    }

    func.func @quotient(%a: i128, %b: i128) -> i128 {
      %q = arith.divsi %a, %b : i128
      return %q : i128
    }

    func.func @negate(%x: i1) -> i1 {
      %true = arith.constant true
      %y = arith.addi %x, %true : i1
      return %y : i1
    }

    func.func @square_floats(%a: f16, %b: bf16, %c: f32, %d: f64) -> (f16, bf16, f32, f64) {
      %0 = arith.mulf %a, %a : f16
      %1 = arith.mulf %b, %b : bf16
      %2 = arith.mulf %c, %c : f32
      %3 = arith.mulf %d, %d : f64
      return %0, %1, %2, %3 : f16, bf16, f32, f64
    }

    func.func @multiply(%a: complex<f32>, %b: complex<f32>, %c: complex<f64>)
        -> (complex<f32>, complex<f64>) {
      %ab = complex.mul %a, %b : complex<f32>
      %cc = complex.conj %c : complex<f64>
      return %ab, %cc : complex<f32>, complex<f64>
    }

    func.func @double_lanes(%tag: i8, %a: vector<3xf32>, %b: vector<2x3xi16>)
        -> (i8, vector<3xf32>, vector<2x3xi16>) {
      %0 = arith.addf %a, %a : vector<3xf32>
      %1 = arith.addi %b, %b : vector<2x3xi16>
      return %tag, %0, %1 : i8, vector<3xf32>, vector<2x3xi16>
    }

    func.func @flip_lanes(%mask: vector<5xi1>) -> vector<5xi1> {
      %ones = arith.constant dense<true> : vector<5xi1>
      %flipped = arith.xori %mask, %ones : vector<5xi1>
      return %flipped : vector<5xi1>
    }

    func.func @swap_ends(%points: memref<2xvector<3xf32>>, %flags: memref<2xi1>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %p = memref.load %points[%c0] : memref<2xvector<3xf32>>
      %q = memref.load %points[%c1] : memref<2xvector<3xf32>>
      memref.store %q, %points[%c0] : memref<2xvector<3xf32>>
      memref.store %p, %points[%c1] : memref<2xvector<3xf32>>
      %flag = memref.load %flags[%c0] : memref<2xi1>
      memref.store %flag, %flags[%c1] : memref<2xi1>
      return
    }

    func.func @nothing() {
      return
    }

    func.func @mixed(%n: index, %v: vector<2xf64>) -> (vector<2xf64>, memref<?xi8>, i1, () -> ()) {
      %bytes = memref.alloc(%n) : memref<?xi8>
      %true = arith.constant true
      %f = func.constant @nothing : () -> ()
      return %v, %bytes, %true, %f : vector<2xf64>, memref<?xi8>, i1, () -> ()
    }

    func.func @seventeen(%a: i8, %z: i64)
        -> (i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i64) {
      return %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %a, %z
        : i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i8, i64
    }

    func.func @sine(%x: f64) -> f64 {
      %y = call @sin(%x) : (f64) -> f64
      return %y : f64
    }
    func.func private @sin(f64) -> f64
"#
);

#[test]
fn integers() -> Outcome {
    let sums = add_integers(100, -3, 1 << 20, -(1 << 40), 1 << 100, usize::MAX)?;
    assert_eq!(sums, (-56, -6, 1 << 21, -(1 << 41), 1 << 101, usize::MAX - 1));
    assert_eq!(swap_signed(-2i16, 255u8, u128::MAX)?, (u128::MAX, 255, -2));
    assert_eq!(halve(u32::MAX)?, u32::MAX / 2);
    assert_eq!(quotient(i128::MIN, 7)?, i128::MIN / 7);
    Ok(())
}

#[test]
fn booleans_are_zero_or_one() -> Outcome {
    assert_eq!([negate(false)?, negate(true)?].map(u8::from), [1, 0]);
    assert_eq!(flip_lanes([true, false, false, true, false])?.map(u8::from), [0, 1, 1, 0, 1]);
    Ok(())
}

#[test]
fn floats() -> Outcome {
    let squares = square_floats(f16::from_f32(1.5), bf16::from_f32(-3.0), 0.1, 1e100)?;
    assert_eq!(squares, (f16::from_f32(2.25), bf16::from_f32(9.0), 0.1 * 0.1, 1e100 * 1e100));
    assert!((sine(1.0)? - 1f64.sin()).abs() < 1e-15);
    Ok(())
}

#[test]
fn complex_numbers() -> Outcome {
    let found = multiply(Complex::new(1.0, 2.0), Complex::new(3.0, 4.0), Complex::new(5.0, 6.0))?;
    assert_eq!(found, (Complex::new(-5.0, 10.0), Complex::new(5.0, -6.0)));
    Ok(())
}

#[test]
fn vectors_are_arrays_without_padding() -> Outcome {
    let doubled = double_lanes(7, [1.0, 2.0, 3.0], [[1, 2, 3], [4, 5, 6]])?;
    assert_eq!(doubled, (7, [2.0, 4.0, 6.0], [[2, 4, 6], [8, 10, 12]]));
    let (mut points, mut flags) = (vec![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]], [true, false]);
    swap_ends(&mut points, &mut flags)?;
    assert_eq!((points, flags), (vec![[4.0, 5.0, 6.0], [1.0, 2.0, 3.0]], [true, true]));
    Ok(())
}

#[test]
fn none_one_or_several_results() -> Outcome {
    let (): () = nothing()?;
    let (vector, bytes, flag, function) = mixed(3, [1.0, 2.0])?;
    assert_eq!((vector, bytes, flag), ([1.0, 2.0], Buffer::from(vec![0; 3]), true));
    function.call(())?;
    let many = seventeen(1, 2)?;
    assert_eq!((many.0, many.15, many.16), (1, 1, 2));
    Ok(())
}

/// Passes `value` through a `Module` by value and in a memref, with typed and dynamic calls.
fn round_trip<T: irjit::Element + PartialEq + std::fmt::Debug>(mlir: &str, value: T) -> Outcome {
    let module = Module::compile(&format!(
        "func.func @both(%x: {mlir}) -> ({mlir}, memref<{mlir}>) {{
           %cell = memref.alloc() : memref<{mlir}>
           memref.store %x, %cell[] : memref<{mlir}>
           return %x, %cell : {mlir}, memref<{mlir}>
         }}"
    ))?;
    let kernel = module.kernel("both")?;
    let (same, cell) = kernel.typed::<(T,), (T, Buffer<T, 0>)>()?.call((value,))?;
    assert_eq!((same, cell[[]]), (value, value), "{mlir}");
    let mut results = kernel.call(&mut [value.into()])?;
    assert_eq!(results.remove(0).get::<T>()?, value, "{mlir}");
    assert_eq!(results.remove(0).into_buffer::<T>()?.as_slice(), [value], "{mlir}");
    Ok(())
}

#[test]
fn every_element_type_crosses_a_module() -> Outcome {
    round_trip("i1", true)?;
    round_trip("i8", i8::MIN)?;
    round_trip("i16", i16::MIN)?;
    round_trip("si32", i32::MIN)?;
    round_trip("i64", i64::MIN)?;
    round_trip("i128", i128::MIN + 1)?;
    round_trip("ui8", u8::MAX)?;
    round_trip("ui16", u16::MAX)?;
    round_trip("ui32", u32::MAX)?;
    round_trip("ui64", u64::MAX)?;
    round_trip("ui128", u128::MAX - 1)?;
    round_trip("index", usize::MAX)?;
    round_trip("f16", f16::MAX)?;
    round_trip("bf16", bf16::MAX)?;
    round_trip("f32", f32::MAX)?;
    round_trip("f64", f64::MAX)?;
    round_trip("complex<f64>", Complex::new(1.0f64, -2.0))?;
    round_trip("vector<2x3xi1>", [[true, false, true], [false, false, true]])?;
    round_trip("vector<3xf64>", [1.0f64, 2.0, 3.0])
}
