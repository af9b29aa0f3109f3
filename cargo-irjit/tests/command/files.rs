//! `check`, `lower`, `explain` and `doctor` on single files.

use crate::sandbox::{NO_LLVM, SAXPY, Sandbox, constant};
use crate::support::finish;

const MISSPELT: &str = "func.func @f(%a: i32) {\n  %b = arith.adi %a, %a : i32\n  return\n}\n";

#[test]
fn check_reports_on_every_file_and_needs_no_llvm() {
    let sandbox =
        Sandbox::with(&[("good.mlir", SAXPY), ("a.mlir", MISSPELT), ("b.mlir", MISSPELT)]);
    assert_eq!(sandbox.irjit_with(&[NO_LLVM], "irjit check good.mlir").prints("").stderr, "");
    let report = sandbox.irjit("check a.mlir good.mlir b.mlir");
    report.exits(1).says("a.mlir:2:").says("b.mlir:2:").says("%b = arith.adi");
    assert!(report.stderr.starts_with("error: ") && !report.stderr.contains('\x1b'), "{report}");
    sandbox.irjit_with(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "")], "check a.mlir").says("\x1b[");
    finish(&mut sandbox.command("check - --message-format short"), MISSPELT).says("<stdin>:2:");
}

#[test]
fn parts_of_a_file_keep_their_lines() {
    let one = constant("main", "1", "i32");
    let sandbox =
        Sandbox::with(&[("k.mlir", &format!("{one}// -----\n{MISSPELT}// -----\n{one}"))]);
    sandbox.irjit("check k.mlir --split-input-file").exits(1).says("k.mlir:6:");
    assert_eq!(sandbox.irjit("run k.mlir -split-input-file").exits(1).stdout, "1\n1\n");
}

#[test]
fn json_offsets_count_the_bytes_of_the_file() {
    let text = "// Größe\r\n// -----\r\nfunc.func @f() -> i32 {\r\n  return %oops : i32 }";
    type Encode = fn(&str) -> Vec<u8>;
    let encodings: [(&str, Encode); 4] = [
        ("", |text| text.into()),
        ("\u{feff}", |text| text.into()),
        ("\u{feff}", |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("", |text| text.chars().map(|it| it as u8).collect()),
    ];
    let sandbox = Sandbox::with(&[]);
    for (mark, encode) in encodings {
        let bytes = encode(&format!("{mark}{text}"));
        sandbox.write("k.mlir", &bytes);
        for flag in ["", "--split-input-file"] {
            let report = sandbox.irjit(&format!("check k.mlir --message-format json {flag}"));
            let message: serde_json::Value = report.exits(1).stdout.parse().unwrap();
            let byte = |key: &str| message["spans"][0][key].as_u64().unwrap() as usize;
            assert_eq!(bytes[byte("byte_start")..byte("byte_end")], encode("%oops"));
        }
    }
}

#[test]
fn wrong_usage_exits_with_2() {
    let sandbox = Sandbox::with(&[("k.mlir", SAXPY)]);
    for (args, message) in [
        ("frobnicate", "frobnicate"),
        ("check gone.mlir", "cannot read gone.mlir"),
        ("check", "could not find `Cargo.toml`"),
        ("check k.mlir --workspace", "cannot be used with"),
        ("lower --emit asm", "<FILE>"),
        ("lower k.mlir --check", "cannot be used with"),
        ("lower k.mlir --cpu 6502", "unknown CPU `6502`"),
        ("lower k.mlir --target wasm32-wasip1", "and Windows on x86-64, not on"),
        ("run k.mlir -O4", "0..=3"),
        ("run k.mlir -e saxpi", "did you mean `saxpy`?"),
        ("run k.mlir -entry-point-resul=void", "error"),
    ] {
        sandbox.irjit(args).exits(2).says(message);
    }
}

#[test]
fn lower_writes_each_form() {
    let sandbox = Sandbox::with(&[("k.mlir", SAXPY)]);
    sandbox.irjit_with(&[NO_LLVM], "lower k.mlir --emit mlir").exits(0).shows("affine.for");
    sandbox.irjit("lower k.mlir --emit llvm").exits(0).shows("define void @saxpy(float");
    sandbox.irjit("lower k.mlir --emit header").exits(0).shows("void saxpy(");
    sandbox
        .irjit("lower k.mlir --emit asm --target aarch64-unknown-linux-gnu")
        .exits(0)
        .shows("fmul");
    sandbox.irjit("lower k.mlir --emit obj -o k.o").prints("");
    assert!(sandbox.files("")["k.o"].starts_with(b"\x7fELF"));
    sandbox.irjit("lower k.mlir --convention bare-ptr").exits(1).says("memref<?xf32>");
    sandbox.irjit("lower k.mlir -o no/folder.ll").exits(1).says("cannot write no/folder.ll");
    sandbox.irjit_with(&[NO_LLVM], "lower k.mlir").exits(1).says(NO_LLVM.1);
}

#[test]
fn explain_quotes_the_lines_that_it_remarks_on() {
    let sandbox = Sandbox::with(&[("k.mlir", SAXPY)]);
    sandbox.irjit("explain k.mlir").exits(0).shows("@saxpy\n  k.mlir:").shows("\n    - ");
}

#[test]
fn doctor_says_what_is_missing() {
    let sandbox = Sandbox::with(&[("file", "")]);
    sandbox
        .irjit_with(&[("IRJIT_CACHE", "cache")], "doctor")
        .exits(0)
        .shows("of 256 MiB")
        .shows("right answer");
    sandbox.irjit_with(&[("IRJIT_CACHE", "file")], "doctor").exits(0).shows("cannot write to file");
    sandbox.irjit_with(&[NO_LLVM], "doctor").exits(1).shows(NO_LLVM.1).shows("unset it");
    sandbox.irjit_with(&[("IRJIT_CPU", "6502")], "doctor").exits(1).shows("unknown CPU `6502`");
}
