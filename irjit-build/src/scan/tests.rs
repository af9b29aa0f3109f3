use super::*;
use irjit_abi::trap::Position;

/// Scans a package whose library is the first of `files`, and which calls irjit `jit` too.
fn scan(files: &[(&str, &str)]) -> Scan {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().to_owned();
    for (name, text) in files {
        std::fs::create_dir_all(root.join(name).parent().unwrap()).unwrap();
        std::fs::write(root.join(name), text).unwrap();
    }
    Scan::of(&Package {
        targets: vec![root.join(files[0].0)],
        irjit_names: vec!["jit".into()],
        workspace_root: root.clone(),
        root,
        ..Package::default()
    })
}

fn texts(files: &[(&str, &str)]) -> String {
    let scan = scan(files);
    assert_eq!(scan.problems.first().map(ToString::to_string), None);
    scan.modules().map(|call| call.source().text()).collect::<Vec<_>>().join(" ")
}

#[test]
fn modules_are_found_where_rustc_finds_them() {
    let found = texts(&[
        (
            "src/lib.rs",
            r#"mod a; mod r#b; #[path = "far/c.rs"] mod c; mod inline { mod d; }
               #[cfg_attr(unix, path = "unix.rs")] mod os; #[cfg(windows)] mod absent;
               #[path = "lib.rs"] mod cycle; include!("pasted.rs");"#,
        ),
        ("src/a.rs", r#"mod child; #[path = "next.rs"] mod n; mod i { #[path = "p.rs"] mod p; }"#),
        ("src/a/child.rs", r#"jit::kernels!("child");"#),
        ("src/next.rs", r#"jit::kernels!("next");"#),
        ("src/a/i/p.rs", r#"jit::kernels!("p");"#),
        ("src/b/mod.rs", r#"fn f() { jit::kernels!("b"); }"#),
        ("src/far/c.rs", "mod sibling;"),
        (
            "src/far/sibling.rs",
            r#"jit::include_kernels!("k.mlir"); jit::include_kernels!("k.mlir");"#,
        ),
        ("k.mlir", "included"),
        ("src/inline/d.rs", r#"jit::kernels!("d");"#),
        ("src/unix.rs", r#"jit::kernels!("unix");"#),
        ("src/pasted.rs", r#"jit::kernels!("pasted");"#),
        ("src/c.rs", r#"jit::kernels!("not in the tree");"#),
    ]);
    assert_eq!(found, "child next p b included d unix pasted");
}

#[test]
fn macros_are_known_by_any_name() {
    let library = r#"
        use self::prelude::again as third;
        mod prelude { pub use crate::mlir as again; }
        use ::jit::{self as short, kernels as mlir};
        extern crate irjit as old;
        mlir!("1"); third!("2"); short::kernels! { "3", pub static K } old::kernels!["4"];
        crate::prelude::again!("5");
        cfg_if! { if #[cfg(a)] { mlir!("6"); } else { $x jit::kernels!("7") } }
        other::kernels!("no"); kernels!("no"); println!("no"); // jit::kernels!("no");
    "#;
    assert_eq!(texts(&[("lib.rs", library)]), "1 2 3 4 5 6 7");
}

#[test]
fn a_file_may_give_the_name_another_meaning() {
    let found = texts(&[
        ("lib.rs", r#"#[macro_use] extern crate irjit; mod a; mod b; mod c;"#),
        ("a.rs", r#"kernels!("yes");"#),
        ("b.rs", r#"use other::kernels; kernels!("no");"#),
        ("c.rs", r#"macro_rules! kernels { ($x:expr) => {} } kernels!("no");"#),
    ]);
    assert_eq!(found, "yes");
}

#[test]
fn errors_have_their_true_place() {
    for (library, place) in [
        ("\u{feff}// é\r\njit::kernels!(r#\"\r\n  oops\"#);", (3, 3)),
        ("#!/bin/run\n/* é */ jit::kernels!(r\"oops\");", (2, 25)),
        ("jit::kernels!(\"\\\n   \\n\\n oops\");", (2, 9)),
    ] {
        let scan = scan(&[("lib.rs", library)]);
        let call = &scan.calls[0];
        let Position { line, column } = call.source().position(call.load().unwrap_err()[0].span);
        assert_eq!((line, column), place, "{library}");
    }
}

#[test]
fn what_cannot_be_seen_is_said() {
    let library = "mod bad;\nmacro_rules! m { ($ir:tt) => { jit::kernels!($ir); } }\n\
                   jit::include_kernels!(\"gone.mlir\");";
    let scan = scan(&[("lib.rs", library), ("bad.rs", "\nfn 1() {}")]);
    let found = scan.problems.iter().map(|it| (it.trouble, it.source.position(it.span).line));
    let expected = [(Trouble::Hidden, 2), (Trouble::Unreadable, 3), (Trouble::BadRust, 2)];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn text_may_be_put_together() {
    let library = r#"
        jit::kernels!(concat!(include_str!("common.mlir"), " b", 1, ::std::concat!('c', -2.5,)));
        jit::include_kernels!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/common.mlir"), static K);
    "#;
    assert_eq!(texts(&[("src/lib.rs", library), ("src/common.mlir", "a")]), "a b1c-2.5 a");
}

#[test]
fn each_combination_of_types_is_an_instance() {
    let library = r#"
        jit::include_kernels!(for A in [u8, half::f16], B in [f32, f64]; "k.mlir");
        jit::include_kernels!(for A in [i8]; "k.mlir");
    "#;
    let scan = scan(&[("lib.rs", library), ("k.mlir", "")]);
    let instances = scan.modules().flat_map(|call| &call.instances);
    assert_eq!(
        String::from_iter(instances.map(|it| generic::suffix(it.bindings()))),
        " (for A = u8, B = f32) (for A = u8, B = f64) (for A = f16, B = f32) \
         (for A = f16, B = f64) (for A = i8)"
    );
}

#[test]
fn a_bad_call_is_told_at_its_token() {
    for (arguments, column, message) in [
        (r#"for T in [f32, str]; """#, 16, "expected one of the types bool, i8"),
        (r#"for T in [f32, f32]; """#, 16, "`f32` is listed twice"),
        (r#"for T in [f32], T in [f64]; """#, 17, "`T` is declared twice"),
        (r#"for T in []; """#, 12, "expected a type parameter"),
        (r#"for T in [f32] """#, 16, "expected `;`"),
        (r#"format!("")"#, 1, "expected a string literal"),
        (r#"env!("OUT_DIR")"#, 1, "`OUT_DIR` is not set: it needs a build script"),
    ] {
        let scan = scan(&[("lib.rs", &format!("jit::kernels!(\n{arguments});"))]);
        let found = scan.problems[0].to_string();
        assert!(found.starts_with(&format!("lib.rs:2:{column}: {message}")), "{found}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_not_taken_for_empty() {
    let scan = scan(&[("lib.rs", "mod folder; mod absent;"), ("folder.rs/file", "")]);
    let found: Vec<_> = scan.problems.iter().map(|it| (it.trouble, it.source.name())).collect();
    assert_eq!(found, [(Trouble::Unreadable, "folder.rs")]);
}
