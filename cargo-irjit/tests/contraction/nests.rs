//! Contractions that are written as loops, and so must keep their order and rounding.

use crate::harness::{Arg, Data, Subject};

const SCHEDULED: &str = "contraction: ";

/// Runs `body` on square matrices `%A` to `%D` of size `%n`. `M` stands for their type.
#[track_caller]
fn check(contractions: usize, body: &str) {
    let text = format!(
        "func.func @f(%n: index, %A: M, %B: M, %C: M, %D: M) {{
           %zero = arith.constant 0.0 : f32
           %alpha = arith.constant 1.3 : f32
           {body}
           return
         }}"
    );
    let subject =
        Subject::new(&text.replace('M', "memref<?x?xf32>")).remarks(contractions, SCHEDULED);
    for size in [0, 1, 2, 9, 37] {
        let mut args = vec![Arg::Array("f32", vec![40, 40]); 5];
        args[0] = Arg::Index(size);
        subject.agrees(Data::Rounding, &args);
    }
}

/// `sum += a * b` in memory.
fn step(sum: &str, a: &str, b: &str) -> String {
    format!(
        "%a = affine.load {a} : M
         %b = affine.load {b} : M
         %c = affine.load {sum} : M
         %p = arith.mulf %a, %b : f32
         %s = arith.addf %c, %p : f32
         affine.store %s, {sum} : M"
    )
}

/// Loops over `%i` and `%j` in which `%sum` is carried from `%first`, and then `rest` follows.
fn carried(first: &str, rest: &str) -> String {
    format!(
        "affine.for %i = 0 to %n {{ affine.for %j = 1 to %n {{
           %old = affine.load %C[%i, %j] : M
           %sum = affine.for %k = 0 to %n iter_args(%acc = {first}) -> f32 {{
             %a = affine.load %A[%i, %k] : M
             %b = affine.load %B[%k + 2, %j - 1] : M
             %p = arith.mulf %a, %b : f32
             %s = arith.addf %acc, %p : f32
             affine.yield %s : f32
           }}
           {rest}
         }} }}"
    )
}

/// Loops over `%i`, `%j` and `%k`, with `before` and `after` beside the last.
fn matmul_between(before: &str, after: &str) -> String {
    let step = step("%C[%i, %j]", "%A[%i, %k]", "%B[%k, %j]");
    format!(
        "affine.for %i = 0 to %n {{ affine.for %j = 0 to %n {{
           {before}
           affine.for %k = 0 to %n {{ {step} }}
           {after}
         }} }}"
    )
}

#[test]
fn statements_around_the_sum() {
    let copy = "%v = affine.load %C[%i, %j] : M\naffine.store %v, %D[%j, %i] : M";
    check(1, &matmul_between("affine.store %alpha, %C[%i, %j] : M", copy));
    check(
        1,
        "affine.for %i = 0 to %n {
        affine.for %j = 0 to %n {
          %c = affine.load %C[%i, %j] : M
          %s = arith.mulf %c, %alpha : f32
          affine.store %s, %C[%i, %j] : M
        }
        affine.for %k = 3 to %n {
          %a = affine.load %A[%k, %i] : M
          %x = arith.mulf %alpha, %a : f32
          affine.for %j = 0 to %n {
            %b = affine.load %B[%k, %j] : M
            %p = arith.mulf %x, %b : f32
            %c = affine.load %C[%i, %j] : M
            %s = arith.subf %c, %p : f32
            affine.store %s, %C[%i, %j] : M
          }
        }
      }",
    );
}

#[test]
fn carried_sums() {
    check(1, &carried("%old", "affine.store %sum, %C[%i, %j] : M"));
    check(
        1,
        &carried("%zero", "%r = arith.divf %sum, %old : f32\naffine.store %r, %C[%i, %j] : M"),
    );
}

#[test]
fn two_sums_in_one_loop() {
    let by_rows = step("%C[0, %i]", "%A[%i, %j]", "%B[0, %j]");
    let by_columns = step("%D[1, %j]", "%A[%i, %j]", "%B[1, %i]");
    let renamed = ["%a", "%b", "%c", "%p", "%s"]
        .iter()
        .fold(by_columns, |text, it| text.replace(it, &format!("{it}2")));
    check(
        2,
        &format!(
            "affine.for %i = 0 to %n {{ affine.for %j = 0 to %n {{ {by_rows}\n{renamed} }} }}"
        ),
    );
}

#[test]
fn only_the_inner_loops_where_the_outer_one_carries_a_dependence() {
    let feed_next_row = "%v = affine.load %C[%i, %j] : M\naffine.store %v, %C[%i + 1, %j] : M";
    check(1, &matmul_between("", feed_next_row));
    let step = step("%C[0, %j]", "%A[%i, %k]", "%B[%k, %j]");
    check(
        1,
        &format!(
            "affine.for %i = 0 to %n {{
        affine.for %j = 0 to %n {{
          affine.store %zero, %C[0, %j] : M
          affine.for %k = 0 to %n {{ {step} }}
        }}
        affine.for %j = 0 to %n {{
          %v = affine.load %C[0, %j] : M
          affine.store %v, %A[%i, %j] : M
        }}
      }}"
        ),
    );
}

#[test]
fn dependences_that_forbid_it() {
    check(0, &matmul_between("affine.store %alpha, %A[%i, %j] : M", ""));
    check(0, &matmul_between("%v = affine.load %C[%j, %i] : M", "affine.store %v, %D[%i, %j] : M"));
    check(0, &carried("%zero", "affine.store %sum, %A[%i, %j] : M"));
    let step = step("%A[%i, %j]", "%A[%i, %k]", "%A[%k, %j]");
    check(
        0,
        &format!(
            "affine.for %i = 0 to %n {{ affine.for %j = 0 to %n {{ affine.for %k = 0 to %n {{ {step} }} }} }}"
        ),
    );
}
