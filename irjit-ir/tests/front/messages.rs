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
