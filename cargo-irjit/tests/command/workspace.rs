//! The subcommands that find a workspace's kernels. Nothing here builds the workspace.

use crate::sandbox::{NO_LLVM, SAXPY, Sandbox, constant};
use serde_json::Value;

const LOWERED: &str = "blas/irjit-lowered";
const X86: &str = "--target x86_64-unknown-linux-gnu";
const ARM: &str = "--target aarch64-unknown-linux-gnu";

fn inline(ir: &str) -> String {
    format!("// Kernels.\nirjit::kernels!(r#\"\n{ir}\"#);\n")
}

fn workspace() -> Sandbox {
    let manifest = |name| format!("[package]\nname = '{name}'\nedition = '2024'\n[dependencies]\n");
    Sandbox::with(&[
        ("Cargo.toml", "[workspace]\nmembers = ['app', 'blas']\nresolver = '3'"),
        ("app/Cargo.toml", &(manifest("app") + "irjit = '0.1'")),
        ("app/src/main.rs", &inline(&constant("answer", "42", "i32"))),
        ("app/tests/twin.rs", &inline(&constant("answer", "43", "i32"))),
        ("blas/Cargo.toml", &(manifest("blas") + "mlir = { package = 'irjit', version = '0.1' }")),
        ("blas/src/lib.rs", "mlir::include_kernels!(\"saxpy.mlir\");"),
        ("blas/saxpy.mlir", SAXPY),
    ])
}

#[test]
fn check_finds_every_target_of_the_chosen_packages() {
    let sandbox = workspace();
    sandbox.irjit_with(&[NO_LLVM], "check").prints("").says("3 kernels in 2 packages");
    sandbox.write("app/examples/odd.rs", inline(&constant("nibble", "1", "i4")));
    sandbox.irjit("check --workspace").exits(1).says("app/examples/odd.rs:3:");
    sandbox.irjit("check -p blas").exits(0).says("1 kernel in 1 package");
    sandbox.irjit("check --exclude app").exits(0);
    sandbox.irjit("check -p lapack").exits(2).says("it has app, blas");
    let manifest = sandbox.path("Cargo.toml");
    Sandbox::with(&[]).irjit(&format!("check --manifest-path {}", manifest.display())).exits(1);
}

#[test]
fn stablehlo_is_refused_for_a_type_parameter_that_it_would_take_as_signed() {
    let sandbox = workspace();
    let larger = "func.func @f(%a: tensor<!T>, %b: tensor<!T>) -> tensor<!T> {
        %c = stablehlo.maximum %a, %b : tensor<!T>
        return %c : tensor<!T> }";
    sandbox.write("blas/k.mlir", larger);
    sandbox.write("blas/src/lib.rs", "mlir::include_kernels!(for T in [i8, f32]; \"k.mlir\");");
    sandbox.irjit("check").exits(0);
    sandbox.write("blas/src/lib.rs", "mlir::include_kernels!(for T in [i8, u8]; \"k.mlir\");");
    sandbox.irjit("check").exits(1).says("is unsigned (for T = u8)").says("k.mlir:2:");
}

#[test]
fn help_lists_only_cargos_flags_under_workspace() {
    for subcommand in ["check", "run", "bench", "explain", "lower", "list"] {
        let help = Sandbox::with(&[]).irjit(&format!("{subcommand} -h")).stdout;
        let (_, section) = help.split_once("Workspace:").unwrap();
        let flags: Vec<_> = section.split_whitespace().filter(|it| it.starts_with("--")).collect();
        assert_eq!(flags, ["--package", "--workspace", "--exclude", "--manifest-path"], "{help}");
    }
}

#[test]
fn json_messages_have_rustcs_shape() {
    let sandbox = workspace();
    let source = inline("func.func @f() -> i32 {\n  return %oops : i32\n}\n");
    let source = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    sandbox.write("app/src/main.rs", &source);
    sandbox.write("blas/src/lib.rs", "mlir::include_kernels!(\"gone.mlir\");");
    let report = sandbox.irjit("check --message-format json");
    let lines = report.exits(1).stdout.lines();
    let messages: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    let [undefined, missing] = &messages[..] else { panic!("{report}") };

    let span = &undefined["spans"][0];
    let number = |key: &str| span[key].as_u64().unwrap() as usize;
    assert_eq!(
        (&undefined["level"], &span["file_name"]),
        (&"error".into(), &"app/src/main.rs".into())
    );
    assert_eq!((number("line_start"), number("column_start"), number("column_end")), (4, 10, 15));
    assert_eq!(&source[number("byte_start")..number("byte_end")], "%oops");
    assert_eq!(missing["level"], "error");
    assert!(missing["rendered"].as_str().unwrap().contains("blas/src/lib.rs:1:24"));
}

#[test]
fn list_gives_places_signatures_and_safety() {
    let sandbox = workspace();
    sandbox.write(
        "app/tests/twin.rs",
        inline("func.func @risky() attributes {irjit.unchecked} { return }"),
    );
    (sandbox.irjit("list").exits(0))
        .shows("app/src/main.rs:3:1: fn answer() -> Result<i32, Error>\n    safe\n")
        .shows("fn saxpy(a: f32, x: impl AsView<f32, 1>, y: &mut impl AsViewMut<f32, 1>)")
        .shows("app/tests/twin.rs:3:1: unsafe fn risky()")
        .shows("irjit.unchecked");
}

#[test]
fn run_finds_a_kernel_by_name() {
    let sandbox = workspace();
    sandbox
        .irjit("run saxpy --input 2 --input 1xf32=3 --input 1xf32=4 --expect 1xf32=10")
        .prints("");
    sandbox
        .irjit("run answer")
        .exits(2)
        .says("answer@app/src/main.rs:3")
        .says("answer@app/tests/twin.rs:3");
    sandbox.irjit("run answer@app/tests/twin.rs").prints("43\n");
    sandbox.irjit("run saxpi").exits(2).says("did you mean `saxpy`?");
    sandbox.write("blas/saxpy.mlir", "func.func @saxpy(");
    sandbox.irjit("run saxpy").exits(1).says("blas/saxpy.mlir:1:");
}

#[test]
fn lowering_gives_the_same_bytes_in_any_folder() {
    let [first, second] = [workspace(), workspace()];
    first
        .irjit(&format!("lower -p blas {X86}"))
        .prints("")
        .says("Wrote 3 files in blas/irjit-lowered");
    second.irjit_with(&[("IRJIT_CPU", "znver3")], &format!("lower -p blas {X86}")).exits(0);
    let files = first.files(LOWERED);
    assert!(files == second.files(LOWERED));
    let cpus: Vec<_> = files.keys().map(|name| name.split('.').nth(2).unwrap()).collect();
    assert_eq!(cpus, ["x86-64-v3", "x86-64-v4", "x86-64"]);

    let modified = || first.path("blas/src/lib.rs").metadata().unwrap().modified().unwrap();
    let before = modified();
    assert!(!first.irjit(&format!("lower -p blas {X86}")).exits(0).stderr.contains("Wrote"));
    assert_eq!(modified(), before);
}

#[test]
fn only_irjits_own_stale_files_are_named_and_removed() {
    let sandbox = workspace();
    let lower = format!("lower -p blas {X86} --cpu x86-64");
    let check = || sandbox.irjit_with(&[NO_LLVM], &format!("{lower} --check"));
    check().exits(1).says("`saxpy` (blas/saxpy.mlir:1)").says("it is missing");
    assert!(!sandbox.path(LOWERED).exists());

    sandbox.irjit(&format!("lower -p blas {ARM}")).exits(0);
    sandbox.irjit(&lower).exits(0);
    check().exits(0);
    let (name, bytes) = sandbox.files(LOWERED).pop_last().unwrap();
    assert_eq!(sandbox.files(LOWERED).len(), 2);
    sandbox.write(&format!("{LOWERED}/{name}"), &bytes[..bytes.len() - 1]);
    check().exits(1).says("it is damaged");

    sandbox.write(&format!("{LOWERED}/notes.irjit"), "mine");
    sandbox.write("blas/saxpy.mlir", SAXPY.replace("addf", "subf"));
    check().exits(1).says("run `cargo irjit lower`").says(&format!("{name} is left over"));
    sandbox.irjit(&lower).exits(0).says("Removed 2 stale files");
    check().exits(0);
    assert_eq!(sandbox.files(LOWERED).len(), 3);
    assert!(sandbox.files(LOWERED).contains_key("notes.irjit"));
}

/// The architecture and CPU of each pre-lowered file.
fn lowered_for(sandbox: &Sandbox) -> Vec<String> {
    let target = |name: &str| name.split('.').skip(1).take(2).collect::<Vec<_>>().join(" ");
    sandbox.files(LOWERED).keys().map(|name| target(name)).collect()
}

#[test]
fn an_edit_renews_the_code_of_every_target_in_the_folder() {
    let sandbox = workspace();
    sandbox.irjit(&format!("lower -p blas {X86} --cpu znver3")).exits(0);
    sandbox.irjit(&format!("lower -p blas {ARM} --cpu neoverse-n1")).exits(0);
    let old = sandbox.files(LOWERED);
    sandbox.write("blas/saxpy.mlir", SAXPY.replace("addf", "subf"));
    sandbox.irjit("lower -p blas --check").exits(1).says("neoverse-n1.irjit, but it is missing");
    sandbox.irjit("lower -p blas").exits(0).says("x86_64 (znver3), aarch64 (neoverse-n1)");
    assert_eq!(lowered_for(&sandbox), ["aarch64 neoverse-n1", "x86_64 znver3"]);
    assert!(sandbox.files(LOWERED).keys().all(|name| !old.contains_key(name)));
    sandbox.irjit("lower -p blas --check").exits(0);

    sandbox.irjit("lower -p blas --cpu generic").exits(0);
    assert_eq!(lowered_for(&sandbox), ["aarch64 generic", "x86_64 znver3"]);
}

#[test]
fn the_manifest_names_the_targets() {
    let sandbox = workspace();
    let manifest = std::fs::read_to_string(sandbox.path("blas/Cargo.toml")).unwrap();
    let set = |settings: &str| {
        sandbox
            .write("blas/Cargo.toml", format!("{manifest}\n[package.metadata.irjit]\n{settings}"))
    };
    set(
        "targets = ['x86_64-unknown-linux-gnu', 'aarch64-unknown-linux-musl']\ncpus = ['x86-64-v3']",
    );
    sandbox.irjit("lower -p blas").exits(0);
    assert_eq!(lowered_for(&sandbox), ["aarch64 generic", "x86_64 x86-64-v3"]);
    let check = || sandbox.irjit_with(&[NO_LLVM], "lower -p blas --check");
    check().exits(0);
    let (arm, _) = sandbox.files(LOWERED).pop_first().unwrap();
    std::fs::remove_file(sandbox.path(LOWERED).join(&arm)).unwrap();
    check().exits(1).says(&format!("{arm}, but it is missing"));

    set("targets = ['aarch64-unknown-linux-gnu']");
    check().exits(1).says("x86-64-v3.irjit is left over");
    sandbox.irjit("lower -p blas").exits(0);
    for (settings, reason) in [
        ("target = []", "unknown field `target`"),
        ("targets = 'aarch64-unknown-linux-gnu'", "expected a sequence"),
        ("targets = ['wasm32-wasip1']", "not on `wasm32-wasip1`"),
        ("cpus = ['6502']", "unknown CPU `6502`"),
        ("cpus = ['native']", "would differ between machines"),
    ] {
        set(settings);
        sandbox.irjit("lower -p blas").exits(2).says("blas/Cargo.toml: in `[package").says(reason);
    }
    assert_eq!(lowered_for(&sandbox), ["aarch64 generic"]);
}

#[test]
fn a_package_that_cannot_be_read_keeps_its_files() {
    let sandbox = workspace();
    sandbox.irjit("lower -p blas").exits(0);
    let before = sandbox.files(LOWERED);
    sandbox.write("blas/src/lib.rs", "fn (");
    sandbox.irjit("lower -p blas").exits(1).says("blas/src/lib.rs:1:");
    assert!(!before.is_empty() && before == sandbox.files(LOWERED));
}
