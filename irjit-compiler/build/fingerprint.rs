//! Identifies this build of the compiler, so that the disk cache never serves another's code.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{env, fs, io};

/// A checkout has the sibling crates beside this one. Published ones are pinned by their version.
const SOURCES: [&str; 3] = ["src", "../irjit-ir/src", "../irjit-abi/src"];

/// Sets `IRJIT_COMPILER_BUILD` to the version, with a hash of the sources and the toolchain.
pub fn emit() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for folder in SOURCES.into_iter().filter(|folder| Path::new(folder).is_dir()) {
        println!("cargo::rerun-if-changed={folder}");
        hash_files(Path::new(folder), &mut hasher)?;
    }
    // The toolchain brings the default LLVM.
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    std::process::Command::new(rustc).arg("--version").output()?.stdout.hash(&mut hasher);
    let version = env!("CARGO_PKG_VERSION");
    println!("cargo::rustc-env=IRJIT_COMPILER_BUILD={version}+{:016x}", hasher.finish());
    Ok(())
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        (path, fs::read(path)?).hash(hasher);
    } else if path.is_dir() {
        let mut entries =
            path.read_dir()?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        entries.iter().try_for_each(|entry| hash_files(entry, hasher))?;
    }
    Ok(())
}
