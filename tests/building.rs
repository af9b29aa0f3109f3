//! What users see when they build: compile errors, and a crate of their own.

#![cfg(feature = "jit")]

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs};

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

/// A copy of `tests/outside` in the system's temporary folder.
struct Crate {
    folder: PathBuf,
    /// Kept between runs, so that irjit is built once.
    target: PathBuf,
}

impl Crate {
    fn new() -> Self {
        let folder = env::temp_dir().join(format!("irjit-outside-{}", std::process::id()));
        for file in ["src/lib.rs", "src/main.rs", "kernels/factor.mlir"] {
            let to = folder.join(file);
            fs::create_dir_all(to.parent().unwrap()).unwrap();
            fs::copy(Path::new(REPOSITORY).join("tests/outside").join(file), to).unwrap();
        }
        let manifest = format!(
            "[package]\nname = 'outside'\nedition = '2021'\n[workspace]\n\
             [dependencies]\njit = {{ package = 'irjit', path = {REPOSITORY:?} }}\n"
        );
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(Path::new(REPOSITORY).join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self { folder, target: Path::new(env!("CARGO_TARGET_TMPDIR")).join("outside") }
    }

    /// Windows makes links only with a privilege, so there whole folders are left out.
    #[cfg(windows)]
    fn path_without_llvm(&self) -> OsString {
        let path = env::var_os("PATH").unwrap();
        let is_clean = |folder: &PathBuf| !folder.join("llvm-config.exe").exists();
        env::join_paths(env::split_paths(&path).filter(is_clean)).unwrap()
    }

    /// A `PATH` with everything that the real one has but `llvm-config`.
    #[cfg(unix)]
    fn path_without_llvm(&self) -> OsString {
        let tools = self.folder.join("tools");
        if fs::create_dir(&tools).is_ok() {
            let path = env::var_os("PATH").unwrap();
            let all = env::split_paths(&path).flat_map(fs::read_dir).flatten().flatten();
            for tool in all.filter(|tool| !tool.file_name().to_string_lossy().contains("llvm")) {
                // The first of each name wins, as on the real path.
                _ = std::os::unix::fs::symlink(tool.path(), tools.join(tool.file_name()));
            }
        }
        tools.into()
    }

    fn cargo(&self, args: &[&str]) -> Output {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(args).arg("--offline").current_dir(&self.folder);
        cargo.env("PATH", self.path_without_llvm()).env("CARGO_TARGET_DIR", &self.target);
        cargo.env("IRJIT_CACHE", "off").env("CARGO_TERM_QUIET", "false").output().unwrap()
    }

    fn must(&self, args: &[&str]) {
        let output = self.cargo(args);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    /// The program, with none of cargo's environment.
    fn program(&self) -> Command {
        let mut program = Command::new(self.target.join("debug/outside"));
        program.env_clear().env("IRJIT_CACHE", "off").current_dir(&self.folder);
        // Without these, Windows finds neither its own libraries nor an installed LLVM.
        for name in ["SystemRoot", "ProgramFiles"] {
            program.envs(env::var_os(name).map(|value| (name, value)));
        }
        program
    }
}

impl Drop for Crate {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
    }
}

fn text(bytes: &[u8]) -> &str {
    str::from_utf8(bytes).unwrap()
}

#[test]
fn a_crate_outside_the_repository_needs_only_rust() {
    let outside = Crate::new();
    outside.must(&["build"]);
    runs_outside_cargo(&outside);
    outlives_its_reader(&outside);
    has_doctests(&outside);
    is_rebuilt_when_its_kernels_change(&outside);
}

fn runs_outside_cargo(outside: &Crate) {
    let output = outside.program().output().unwrap();
    let errors = text(&output.stderr).replace('\\', "/");
    assert_eq!(text(&output.stdout), "15\nhey\nno line end", "{errors}");
    assert!(errors.starts_with("src/lib.rs:39:7: in kernel `shout`"), "{errors}");
}

fn outlives_its_reader(outside: &Crate) {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = outside.program().arg("1000").stdout(writer).stderr(Stdio::piped()).output();
    let Output { status, stderr, .. } = output.unwrap();
    assert!(status.success() && text(&stderr).contains("hoarse"), "{}", text(&stderr));
}

fn has_doctests(outside: &Crate) {
    let output = outside.cargo(&["test", "--doc"]);
    let report = text(&output.stdout);
    let verdict = |kernel: &str| {
        let line = report.lines().find(|line| line.starts_with("test ") && line.contains(kernel));
        line.and_then(|line| line.rsplit(' ').next())
    };
    let verdicts = [verdict("::triple "), verdict("::same ")];
    assert_eq!(verdicts, [Some("ok"), Some("FAILED")], "{report}{}", text(&output.stderr));
}

fn is_rebuilt_when_its_kernels_change(outside: &Crate) {
    let file = outside.folder.join("kernels/factor.mlir");
    let original = fs::read_to_string(&file).unwrap();
    fs::write(&file, original.replace('5', "7")).unwrap();
    outside.must(&["build"]);
    assert!(text(&outside.program().output().unwrap().stdout).starts_with("21\n"));

    fs::write(&file, original.replace("return %x", "return %y")).unwrap();
    let output = outside.cargo(&["build"]);
    assert!(text(&output.stderr).contains("kernels/factor.mlir:3:10"), "{}", text(&output.stderr));
}
