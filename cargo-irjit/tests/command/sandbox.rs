//! A folder to run the command in, and assertions on how it ends.

use crate::support::{Finished, finish, irjit};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

pub const NO_LLVM: (&str, &str) = ("IRJIT_LLVM", "/nowhere/libLLVM.so");
pub const CUDA: (&str, &str) = ("IRJIT_DEVICE", "cuda");

pub const SAXPY: &str = "\
func.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  affine.for %i = 0 to %n {
    %xi = affine.load %x[%i] : memref<?xf32>
    %yi = affine.load %y[%i] : memref<?xf32>
    %product = arith.mulf %a, %xi : f32
    %sum = arith.addf %product, %yi : f32
    affine.store %sum, %y[%i] : memref<?xf32>
  }
  return
}
";

/// A function of three lines that returns `value`.
pub fn constant(name: &str, value: &str, ty: &str) -> String {
    format!(
        "func.func @{name}() -> {ty} {{\n  %c = arith.constant {value} : {ty}\n  return %c : {ty} }}\n"
    )
}

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// The names and contents of the files in a folder.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let entries = self.path(folder).read_dir().into_iter().flatten().map(Result::unwrap);
        entries
            .map(|it| (it.file_name().into_string().unwrap(), fs::read(it.path()).unwrap()))
            .collect()
    }

    /// `cargo irjit` with the words of `args`.
    pub fn command(&self, args: &str) -> Command {
        let mut command = irjit();
        command.current_dir(&self.0).args(args.split_whitespace());
        command.env_remove("IRJIT_CPU").env_remove("IRJIT_CACHE_MIB");
        command
    }

    pub fn irjit(&self, args: &str) -> Finished {
        self.irjit_with(&[], args)
    }

    pub fn irjit_with(&self, settings: &[(&str, &str)], args: &str) -> Finished {
        finish(self.command(args).envs(settings.iter().copied()), "")
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(&self, status: i32) -> &Self {
        assert_eq!(self.status, Some(status), "{self}");
        self
    }

    /// It succeeded, and this is the whole of its standard output.
    #[track_caller]
    pub fn prints(&self, stdout: &str) -> &Self {
        assert_eq!(self.exits(0).stdout, stdout, "{self}");
        self
    }

    /// Its standard output has this text.
    #[track_caller]
    pub fn shows(&self, text: &str) -> &Self {
        assert!(self.stdout.contains(text), "`{text}` is not shown: {self}");
        self
    }

    /// Its standard error has this text.
    #[track_caller]
    pub fn says(&self, text: &str) -> &Self {
        assert!(self.stderr.contains(text), "`{text}` is not said: {self}");
        self
    }
}
