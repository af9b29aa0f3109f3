//! Objects for C: their signatures, their answers, and that LLVM can make them of any op.

mod every_op;
mod linking;
mod signatures;
#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use support::{finish, has_tool, irjit};

fn file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/c_abi/files").join(name)
}

fn read(name: &str) -> String {
    std::fs::read_to_string(file(name)).unwrap()
}

/// The output of a command that must succeed.
#[track_caller]
fn output(command: &mut Command, input: &str) -> String {
    let finished = finish(command, input);
    assert_eq!(finished.status, Some(0), "{command:?}: {finished}");
    finished.stdout
}

fn lower(convention: &str, emit: &str) -> Command {
    let mut command = irjit();
    command.args(["lower", "-", "--convention", convention, "--emit", emit]);
    command
}

fn has_upstream(skipped: &str) -> bool {
    ["mlir-opt-22", "mlir-translate-22", "llc-22"].iter().all(|tool| has_tool(tool, skipped))
}

/// The LLVM IR that MLIR's own tools make of a module.
fn upstream_llvm(module: &str, convention: &str) -> String {
    let bare = format!(
        "--convert-func-to-llvm=use-bare-ptr-memref-call-conv={}",
        convention == "bare-ptr"
    );
    let mut opt = Command::new("mlir-opt-22");
    opt.args(["--expand-strided-metadata", "--lower-affine", "--convert-scf-to-cf"]);
    opt.args(["--convert-complex-to-llvm", "--finalize-memref-to-llvm", &bare]);
    opt.args(["--convert-arith-to-llvm", "--convert-cf-to-llvm", "--reconcile-unrealized-casts"]);
    output(Command::new("mlir-translate-22").arg("--mlir-to-llvmir"), &output(&mut opt, module))
}
