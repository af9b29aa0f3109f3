//! What the macros expand to lives beside any code.

use crate::{Outcome, kind};
use irjit::ErrorKind;

/// Every name that the expansion might want is taken.
#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
#[forbid(unsafe_code)]
#[no_implicit_prelude]
mod crowded {
    const N: usize = 1;
    static x: u8 = 2;
    struct i32;
    struct Result;
    struct Vec;
    mod core {}
    mod irjit {}

    ::irjit::kernels!(
        r#"
        func.func @scale(%scale: i32, %N: i32, %x: i32, %None: i32, %self: i32, %type: i32, %0: i32,
                         %a.b: i32, %a_b: i32, %any: memref<*xf32>) -> i32 {
          %y = arith.muli %scale, %N : i32
          %z = arith.subi %y, %a_b : i32
          return %z : i32
        }
        func.func @"layer.0/relu"() { return }
        func.func @match() { return }
        func.func @main() attributes {irjit.name = "start"} { return }
        func.func private @odd(%x: i4) { return }
    "#
    );
}

#[test]
fn names_from_the_ir_clash_with_nothing() -> Outcome {
    assert_eq!(crowded::scale(2, 3, 0, 0, 0, 0, 0, 0, 1, [0.0f32])?, 5);
    crowded::layer_0_relu()?;
    crowded::r#match()?;
    crowded::start()
}

#[test]
fn a_macro_in_a_function_sees_that_functions_items() -> Outcome {
    fn answer() -> i32 {
        42
    }
    irjit::kernels!(
        "func.func private @answer() -> i32
         func.func @ask() -> i32 {
           %x = call @answer() : () -> i32
           return %x : i32
         }"
    );
    assert_eq!(ask()?, 42);
    Ok(())
}

#[test]
fn kernels_compile_ahead_of_their_first_call() -> Outcome {
    irjit::kernels!(
        "func.func @one() { return }
         func.func @two.b() { return }",
        static KERNELS
    );
    KERNELS.compile("two_b")?;
    KERNELS.compile_all()?;
    assert_eq!(kind(KERNELS.compile("three")), ErrorKind::Signature);
    one().and(two_b())
}

#[test]
fn the_static_can_be_configured_away() -> Outcome {
    irjit::kernels!(
        "func.func @stays() { return }",
        /// Not in tests.
        #[cfg(not(test))]
        static KERNELS
    );
    const KERNELS: Outcome = Ok(());
    KERNELS.and(stays())
}

/// Clippy refuses this module if the expansion allows a forbidden lint, or sets one off.
#[forbid(clippy::unwrap_used, clippy::indexing_slicing, clippy::undocumented_unsafe_blocks)]
#[forbid(clippy::missing_errors_doc, clippy::missing_safety_doc, clippy::todo)]
#[deny(clippy::pedantic, clippy::nursery)]
mod strict {
    irjit::kernels!(
        "func.func private @seven() -> i32
         func.func @busy(%foo: i1, %a: i1, %_a: i1, %b: i1, %c: i1, %x: memref<*xf32>,
                         %y: memref<?xf32> {irjit.access = \"write\"}, %f: (i32) -> i32)
             -> (i32, (i32) -> i32) {
           %seven = call @seven() : () -> i32
           return %seven, %f : i32, (i32) -> i32
         }"
    );

    const fn seven() -> i32 {
        7
    }
}

#[test]
fn lints_can_be_forbidden_around_the_macro() -> Outcome {
    let (seven, f) = strict::busy(true, true, true, true, true, 0.0f32, &mut [0.0], |x| x + 1)?;
    assert_eq!(f.call((seven,))?, 8);
    Ok(())
}

#[test]
fn what_cannot_be_checked_is_an_unsafe_fn() -> Outcome {
    irjit::kernels!(
        "func.func @first(%x: memref<?xi32>) -> i32 attributes {irjit.unchecked} {
           %c0 = arith.constant 0 : index
           %v = memref.load %x[%c0] : memref<?xi32>
           return %v : i32
         }
         func.func private @labs(i64) -> i64 attributes {irjit.extern_c}
         func.func @magnitude(%x: i64) -> i64 {
           %y = call @labs(%x) : (i64) -> i64
           return %y : i64
         }"
    );
    #[deny(unused_unsafe)]
    // SAFETY: the array has a first element.
    let element = unsafe { first([5]) }?;
    #[deny(unused_unsafe)]
    // SAFETY: C's `labs` has this type, and the magnitude fits.
    let magnitude = unsafe { magnitude(-3) }?;
    assert_eq!((element, magnitude), (5, 3));
    Ok(())
}

#[test]
fn c_symbols_are_linked_as_extern_blocks_are() -> Outcome {
    irjit::kernels!(
        "func.func private @irjit_test_next(i32) -> i32 attributes {irjit.extern_c}
         func.func private @irjit_test_first(memref<i32>) -> i32
           attributes {irjit.extern_c, llvm.emit_c_interface}
         func.func @after_first(%x: memref<i32>) -> i32 {
           %first = call @irjit_test_first(%x) : (memref<i32>) -> i32
           %next = call @irjit_test_next(%first) : (i32) -> i32
           return %next : i32
         }"
    );
    #[unsafe(no_mangle)]
    extern "C" fn irjit_test_next(x: i32) -> i32 {
        x + 1
    }
    #[repr(C)]
    struct Descriptor<'a> {
        allocated: *const i32,
        aligned: &'a i32,
    }
    #[unsafe(no_mangle)]
    extern "C" fn _mlir_ciface_irjit_test_first(descriptor: &Descriptor) -> i32 {
        *descriptor.aligned
    }
    // SAFETY: both functions have the types that the IR declares.
    assert_eq!(unsafe { after_first(&mut 4) }?, 5);
    Ok(())
}
