//! Files as people save them.

use super::{load, load_text};
use irjit_ir::Source;

const TEXT: &str =
    "// Größe\nfunc.func @f() {\n  vector.print str \"é\" // a comment\n  return\n}\n";

fn load_bytes(bytes: impl IntoIterator<Item = u8>) -> Result<String, String> {
    load(&Source::from_bytes("test.mlir", bytes.into_iter().collect())?)
}

#[test]
fn every_encoding_gives_the_same_module() {
    let expected = load_text(TEXT);
    assert!(expected.as_ref().is_ok_and(|text| text.contains(r#""\C3\A9""#)), "{expected:?}");
    let marked = format!("\u{feff}{}", TEXT.replace('\n', "\r\n"));
    assert_eq!(load_text(&marked), expected);
    assert_eq!(load_bytes(marked.bytes()), expected);
    assert_eq!(load_bytes(marked.encode_utf16().flat_map(u16::to_le_bytes)), expected);
    assert_eq!(load_bytes(marked.encode_utf16().flat_map(u16::to_be_bytes)), expected);
    assert_eq!(load_bytes(TEXT.replace('\n', "\r").bytes()), expected);
    assert_eq!(load_bytes(TEXT.replace("  ", "\t").trim_end().bytes()), expected);
}

#[test]
fn bytes_that_are_not_utf8_matter_only_in_strings() {
    let latin1 = |text: &str| load_bytes(text.chars().map(|it| it as u8));
    assert_eq!(latin1(&TEXT.replace('é', r"\C3\A9")), load_text(TEXT));
    let error = latin1(TEXT).unwrap_err();
    assert!(
        error.contains("test.mlir:3:20") && error.contains("save the file as UTF-8"),
        "{error}"
    );
}

#[test]
fn bytecode_is_told_how_to_become_text() {
    let error = load_bytes(*b"ML\xefR\x0dMLIR22\0").unwrap_err();
    assert!(error.contains("bytecode") && error.contains("mlir-opt test.mlir"), "{error}");
}

#[test]
fn parts_keep_their_lines() {
    let parts = Source::new("test.mlir", "// one\r\n// -----\r\n\n  wrong\n// -----").split();
    assert_eq!(Vec::from_iter(parts.iter().map(Source::text)), ["// one\r\n", "\n  wrong\n", ""]);
    assert!(load(&parts[1]).unwrap_err().contains("test.mlir:4:3"));
}
