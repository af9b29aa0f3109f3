//! Signatures equal those of MLIR's own lowering.

use super::*;
use std::collections::BTreeSet;

/// Each external function's result, name and parameter types.
fn signatures(llvm: &str) -> BTreeSet<String> {
    let signature = |line: &str| {
        let rest = line.strip_prefix("define ").or_else(|| line.strip_prefix("declare "))?;
        let words = rest[..=rest.rfind(')')?].replace([',', ')'], " ");
        let words: Vec<_> =
            words.split_whitespace().filter(|word| !word.starts_with('%')).collect();
        let is_local = ["private", "internal"].contains(&words[0]);
        (!is_local && rest.contains("k_")).then(|| words.join(" "))
    };
    llvm.lines().filter_map(signature).collect()
}

fn compare(module: &str, convention: &str, count: usize) {
    if has_upstream("comparing signatures") {
        let theirs = signatures(&upstream_llvm(module, convention));
        assert_eq!(theirs.len(), count, "{theirs:#?}");
        for level in ["-O0", "-O3"] {
            assert_eq!(signatures(&output(lower(convention, "llvm").arg(level), module)), theirs);
        }
    }
}

#[test]
fn descriptor() {
    compare(&(read("static_types.mlir") + &read("dynamic_types.mlir")), "descriptor", 24);
}

#[test]
fn bare_pointer() {
    compare(&read("static_types.mlir"), "bare-ptr", 11);
}

#[test]
fn headers_are_valid_c() {
    if has_tool("cc", "compiling headers") {
        let all = read("static_types.mlir") + &read("dynamic_types.mlir");
        for (module, convention) in [(all, "descriptor"), (read("static_types.mlir"), "bare-ptr")] {
            let header = output(&mut lower(convention, "header"), &module);
            assert!(
                header.contains("k_static(") && !header.contains(" k_small_results("),
                "{header}"
            );
            let source = header.replace("#pragma once", "");
            output(
                Command::new("cc").args(["-Wall", "-Werror", "-fsyntax-only", "-xc", "-"]),
                &source,
            );
        }
    }
}

#[test]
fn names_stay_text_in_headers() {
    let module = r#"
        func.func @a.b(%x: i64) -> (i64, i64) { return %x, %x : i64, i64 }
        func.func @"x*\\\0A/ #error from the IR /\\\0A*"() { return }
        func.func @"y*??/\0A/ #error from the IR"() { return }
        func.func @int64_t() { return }
        func.func @linux() { return }
        func.func @new(%x: i64) { return }"#;
    let header = output(&mut lower("descriptor", "header"), module);
    assert!(header.contains("#ifndef __cplusplus\nvoid new(int64_t arg0);\n#endif"), "{header}");
    if has_tool("cc", "compiling headers") {
        let source = header.replace("#pragma once", "");
        output(Command::new("cc").args(["-trigraphs", "-fsyntax-only", "-xc", "-"]), &source);
    }
}
