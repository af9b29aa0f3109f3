//! What a failed check says.

use crate::{Outcome, kind};
use irjit::ErrorKind;

irjit::kernels!(
    r#"
    func.func @pick(%x: memref<?xf32>, %i: index) -> f32 {
      %v = memref.load %x[%i] : memref<?xf32>
      return %v : f32
    }

    func.func @insist(%holds: i1) {
      cf.assert %holds, "100% {sure} \"quoted\""
      return
    }

    func.func @depth(%n: i64, %cell: memref<i64>) -> i64 {
      %zero = arith.constant 0 : i64
      %one = arith.constant 1 : i64
      %done = arith.cmpi eq, %n, %zero : i64
      cf.cond_br %done, ^end, ^deeper
    ^deeper:
      %m = arith.subi %n, %one : i64
      %below = call @depth(%m, %cell) : (i64, memref<i64>) -> i64
      memref.store %below, %cell[] : memref<i64>
      %here = arith.addi %below, %one : i64
      return %here : i64
    ^end:
      return %zero : i64
    }
"#
);

irjit::kernels!(
    "func.func @escaped(%holds: i1) {\n\n\n\
     cf.assert %holds, \"first\" return }"
);

/// `file:line:column` of the first `text` in this file.
fn place_of(text: &str) -> String {
    let mut lines = include_str!("errors.rs").lines().zip(1..);
    let (column, line) = lines.find_map(|(each, line)| Some((each.find(text)? + 1, line))).unwrap();
    format!("{}:{line}:{column}", file!())
}

#[test]
fn the_message_has_the_place_the_kernel_and_the_values() {
    let error = pick([0.0; 4], 7).unwrap_err();
    let message = "in kernel `pick`: index 7 is out of bounds for dimension 0 of size 4";
    assert_eq!(error.kind(), ErrorKind::OutOfBounds);
    assert_eq!(error.to_string(), format!("{}: {message}", place_of("memref.load")));
}

#[test]
fn escapes_in_the_literal_do_not_move_the_place() {
    let message = escaped(false).unwrap_err().to_string();
    assert!(message.starts_with(&place_of(r#"cf.assert %holds, \"first"#)), "{message}");
}

#[test]
fn an_assertion_keeps_its_text() -> Outcome {
    let error = insist(false).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Assertion);
    assert!(error.to_string().contains("100% {sure} \"quoted\""), "{error}");
    insist(true)
}

#[test]
fn endless_recursion_is_an_error_on_any_stack() {
    for stack_size in [128 << 10, 2 << 20] {
        let check = || {
            assert_eq!(kind(depth(-1, &mut 0)), ErrorKind::StackOverflow);
            assert_eq!(depth(50, &mut 0), Ok(50));
        };
        std::thread::Builder::new().stack_size(stack_size).spawn(check).unwrap().join().unwrap();
    }
}

#[test]
fn endless_recursion_through_rust_is_an_error() {
    irjit::kernels!(
        "func.func private @pong() -> i1
         func.func @ping() -> i1 {
           %overflowed = call @pong() : () -> i1
           return %overflowed : i1
         }"
    );
    fn pong() -> bool {
        ping().unwrap_or_else(|error| error.kind() == ErrorKind::StackOverflow)
    }
    assert_eq!(ping(), Ok(true));
}
