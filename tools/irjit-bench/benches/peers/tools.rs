//! Files and other programs.

use anyhow::{Context, Result, ensure};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub fn own_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

/// The file of `kernels/` that has this name.
pub fn kernel_text(name: &str) -> Result<String> {
    Ok(std::fs::read_to_string(own_file(&format!("kernels/{name}.mlir")))?)
}

pub fn scratch_file(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// The Python environment that `install-peers` makes.
pub fn environment() -> PathBuf {
    std::env::var_os("IRJIT_BENCH_PEERS")
        .map_or_else(|| own_file("../../target/peers"), PathBuf::from)
}

pub fn python() -> Command {
    Command::new(environment().join("bin/python"))
}

/// What a program prints, given `input`. It must read all its input before it prints much.
pub fn output(command: &mut Command, input: &str) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let spawned =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run {name}"))?;
    child.stdin.take().context("no pipe")?.write_all(input.as_bytes())?;
    let done = child.wait_with_output()?;
    ensure!(
        done.status.success(),
        "{name} failed: {}",
        String::from_utf8_lossy(&done.stderr).trim()
    );
    Ok(String::from_utf8(done.stdout)?)
}

/// Opens a library, which then stays.
pub fn open(path: &Path) -> Result<&'static libloading::Library> {
    // SAFETY: the benchmark opens only its peers, whose initialisers are sound.
    Ok(Box::leak(Box::new(unsafe { libloading::Library::new(path) }?)))
}
