//! Input at each limit loads on a small stack, and input beyond it is refused.

use super::load_text;
use irjit_ir::limits::*;

/// Loads and prints `text`, then loads what was printed, on the stack that a thread has by default.
fn load_on_small_stack(text: String) -> Result<String, String> {
    let thread = std::thread::Builder::new().stack_size(2 << 20);
    thread.spawn(move || load_text(&load_text(&text)?)).unwrap().join().unwrap()
}

#[track_caller]
fn check(at_limit: usize, beyond: usize, text: impl Fn(usize) -> String) {
    if let Err(error) = load_on_small_stack(text(at_limit)) {
        panic!("{error}");
    }
    let error = load_on_small_stack(text(beyond)).unwrap_err();
    assert!(error.starts_with("error: not supported") && error.contains("the limit of"), "{error}");
    assert!(!error.contains("invalid MLIR"), "{error}");
}

fn nest(depth: usize, open: &str, middle: &str, close: &str) -> String {
    format!("{}{middle}{}", open.repeat(depth), close.repeat(depth))
}

fn with_attribute(attribute: String) -> String {
    format!("func.func private @f() attributes {{a = {attribute}}}")
}

#[test]
fn regions() {
    let kinds = [
        ("scf.if %c {\n", "}\n"),
        ("\"scf.execute_region\"() ({\n", "}) : () -> ()\nscf.yield\n"),
        ("memref.alloca_scope {\n", "}\n"),
    ];
    for (open, close) in kinds {
        let end = if open.starts_with('"') { "scf.yield\n" } else { "" };
        check(MAX_DEPTH - 4, 100_000, |depth| {
            let body = nest(depth, open, end, close);
            format!("func.func @f(%c: i1) {{\n{}return\n}}", body.strip_suffix(end).unwrap())
        });
    }
    check(MAX_DEPTH - 4, 100_000, |depth| nest(depth, "module {", "", "}"));
}

#[test]
fn dimensions_of_parallel_loops() {
    check(MAX_DEPTH / 2, MAX_DEPTH / 2 + 1, |count| {
        let head = |name: &str| {
            let counters: Vec<_> = (0..count).map(|at| format!("%{name}{at}")).collect();
            format!("scf.forall ({}) in ({})", counters.join(", "), vec!["2"; count].join(", "))
        };
        format!("func.func @f() {{\n{} {{\n{} {{\n}}\n}}\nreturn\n}}", head("i"), head("j"))
    });
}

#[test]
fn dimensions_of_generated_tensors() {
    check(MAX_DEPTH / MAX_RANK, MAX_DEPTH / MAX_RANK + 1, |depth| {
        let head = |level| {
            let indices = (0..MAX_RANK).map(|dim| format!("%i{level}_{dim}: index"));
            format!(
                "%t{level} = tensor.generate {{\n^body({}):\n",
                Vec::from_iter(indices).join(", ")
            )
        };
        let end = format!("tensor.yield %x : i8\n}} : tensor<{}i8>\n", "1x".repeat(MAX_RANK));
        let heads: String = (0..depth).map(head).collect();
        format!("func.func @f(%x: i8) {{\n{heads}{}return\n}}", end.repeat(depth))
    });
}

#[test]
fn passed_vectors_of_wide_elements() {
    check(1024, 1025, |lanes| format!("func.func @f(%v: vector<{lanes}xi128>) {{ return }}"));
}

#[test]
fn loops() {
    for head in
        ["scf.for %i# = %n to %n step %n", "affine.for %i# = 0 to 2", "scf.forall (%i#) in (2)"]
    {
        check(MAX_DEPTH - 4, 1000, |depth| {
            let heads = (0..depth).map(|at| head.replace('#', &at.to_string()) + " {\n");
            format!(
                "func.func @f(%n: index) {{\n{}{}return\n}}",
                String::from_iter(heads),
                "}\n".repeat(depth)
            )
        });
    }
}

#[test]
fn types_and_attributes() {
    let kinds = [
        ("[", "1", "]"),
        ("{a = ", "1", "}"),
        ("tuple<", "i1", ">"),
        ("memref<", "i1", ">"),
        ("(", "i1", ") -> ()"),
        ("!llvm.array<1 x ", "i1", ">"),
        ("tensor<1xi1, ", "1", ">"),
    ];
    for (open, middle, close) in kinds {
        check(MAX_DEPTH - 4, 100_000, |depth| with_attribute(nest(depth, open, middle, close)));
    }
    check(MAX_DEPTH - 4, 100_000, |depth| {
        with_attribute(format!("loc({})", nest(depth, "fused[", "unknown", "]")))
    });
}

#[test]
fn affine_expressions() {
    let map = |expr: String| with_attribute(format!("affine_map<(i, j) -> ({expr})>"));
    check(MAX_DEPTH - 4, 100_000, |depth| map(nest(depth, "(j + ", "i", ")")));
    check(MAX_DEPTH - 4, 100_000, |depth| map(nest(depth, "- ", "i", "")));
    check(MAX_AFFINE_DEPTH, 100_000, |depth| map(nest(depth, "", "i", " mod 7")));
    check(MAX_AFFINE_INPUTS, MAX_AFFINE_INPUTS + 1, |count| {
        let dims = Vec::from_iter((0..count).map(|at| format!("d{at}"))).join(", ");
        with_attribute(format!("affine_map<({dims}) -> ()>"))
    });
    let long_sum = load_text(&map(nest(20_000, "i - j + ", "1", ""))).unwrap();
    assert_eq!(load_on_small_stack(long_sum.clone()), Ok(long_sum));
}

#[test]
fn sizes_in_types() {
    for beyond in [MAX_RANK + 1, 1_000_000] {
        check(MAX_RANK, beyond, |rank| with_attribute(format!("tensor<{}i1>", "1x".repeat(rank))));
    }
    let (width, lanes) = (MAX_INT_WIDTH as usize, MAX_VECTOR_LANES as usize);
    check(width, width + 1, |width| with_attribute(format!("-1 : i{width}")));
    check(lanes, lanes + 1, |lanes| with_attribute(format!("dense<1> : vector<{lanes}xi8>")));
    let passed = MAX_PASSED_LANES as usize;
    check(passed, passed + 1, |lanes| format!("func.func private @f(() -> vector<{lanes}xi8>)"));
    check(1000, 1 << 40, |len| with_attribute(format!("sparse<[[1]], [1]> : tensor<{len}xi8>")));
}

#[test]
fn results() {
    check(2, 4_000_000_000, |count| {
        format!(
            "func.func @f(%i: index) {{\n%r:{count} = affine.delinearize_index %i into (2, 2) : index, index\nreturn\n}}"
        )
    });
}

#[test]
fn aliases() {
    let chain = |count: usize, step: &str| {
        let steps = (0..count)
            .map(|at| format!("#a{} = {}\n", at + 1, step.replace('@', &format!("#a{at}"))));
        format!("#a0 = 1\n{}{}", String::from_iter(steps), with_attribute(format!("#a{count}")))
    };
    check(MAX_DEPTH - 4, 100_000, |count| chain(count, "[@]"));
    check(10, 100, |count| chain(count, "[@, @]"));
    check(10, 100, |count| chain(count, "#test.pair<@, @>"));
}

#[test]
fn a_file_that_is_too_long_is_not_read() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("too-long.mlir");
    std::fs::File::create(&path).unwrap().set_len(MAX_SOURCE_BYTES as u64 + 1).unwrap();
    let outcome = irjit_ir::Source::read_file(&path).map(|bytes| bytes.len());
    std::fs::remove_file(path).unwrap();
    assert_eq!(outcome.unwrap_err().kind(), std::io::ErrorKind::FileTooLarge);
}

#[test]
fn errors_stop_at_their_limit() {
    let error =
        load_text(&format!("func.func @f() {{\n{}}}", "arith.wrong\n".repeat(1000))).unwrap_err();
    assert_eq!(error.matches("error: ").count(), MAX_ERRORS);
}
