//! How errors are shown.

use super::load_text;

#[test]
fn a_misspelling_is_told_the_near_name() {
    let cases = [
        ("%y = arith.ngef %value : f32", "arith.negf"),
        ("%y = arith.negf %valeu : f32", "%value"),
        ("cf.br ^exti\n^exit:", "^exit"),
        ("call @kernle(%value) : (f32) -> ()", "@kernel"),
        ("%y = arith.negf %value : !scalra", "!scalar"),
        ("%y = memref.alloc() : memerf<f32>", "memref"),
        ("%y = arith.negf %value fastmath<reasoc> : f32", "reassoc"),
    ];
    for (line, near) in cases {
        let text = format!("!scalar = f32\nfunc.func @kernel(%value: f32) {{\n{line}\nreturn\n}}");
        let error = load_text(&text).unwrap_err();
        assert!(error.contains("test.mlir:3:"), "{error}");
        assert!(error.contains(&format!("did you mean `{near}`?")), "{error}");
    }
}

#[test]
fn columns_count_characters() {
    let error = load_text("#a = [\"ééé\", wrong]").unwrap_err();
    assert!(error.contains("test.mlir:1:14"), "{error}");
}

#[test]
fn an_error_in_a_long_line_is_short() {
    let zeros = "0, ".repeat(100_000);
    for (text, place) in
        [(format!("#a = [x, {zeros}]"), ":1:7"), (format!("#a = [{zeros}x]"), ":1:300007")]
    {
        let error = load_text(&text).unwrap_err();
        assert!(error.len() < 1000 && error.contains(place), "{error}");
    }
}

#[test]
fn a_newcomer_is_told_how_mlir_says_it() {
    let cases = [
        ("%y = arith.mulf %f, 2.0 : f32", "`%c = arith.constant 2.0 : f32`"),
        ("%y = memref.load %a[0] : memref<?xf32>", "`%c = arith.constant 0 : index`"),
        ("%y = memref.load %a[%i, 1] : memref<?x?xf32>", "`%c = arith.constant 1 : index`"),
        ("%y = arith.mulf %a[0], %f : f32", "`%x = memref.load %a[%i]"),
        ("%y = arith.mulf %f, %a[0] : f32", "`%x = memref.load %a[%i]"),
        ("%y = %a[0]", "`%x = memref.load %a[%i]"),
        (
            "%y = arith.addi %u, %u : u8",
            "write `i8`, and mark the argument or result `{irjit.unsigned}`",
        ),
        ("%y = arith.addi %u, %u : ui8", "`{irjit.unsigned}` to get `u8`"),
        ("%y = arith.addi %u, %u : i8", "`{irjit.unsigned}` to get `u8`"),
        ("%y = arith.constant 1 : ui16", "`{irjit.unsigned}` to get `u16`"),
        ("%y = arith.constant 1 : usize", "MLIR calls it `index`"),
        ("%y = arith.addf %f, %f", "types are not inferred"),
        ("%y = x86vector.avx.rsqrt %f : vector<8xf32>", "must run on any CPU"),
        ("%y = arm_neon.intr.smull %f, %f : f32", "must run on any CPU"),
    ];
    for (line, help) in cases {
        let text =
            format!("func.func @f(%f: f32, %u: ui8, %a: memref<?xf32>) {{\n{line}\nreturn\n}}");
        let error = load_text(&text).unwrap_err();
        assert!(error.contains("test.mlir:2:") && error.contains(help), "{error}");
    }
}
