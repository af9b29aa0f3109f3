//! Where to look for LLVM, in order.

use super::places::{self, major};
use irjit_abi::platform::{Os, Platform};
use irjit_abi::settings::Settings;
use std::cell::LazyCell;
use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The versions that irjit is tested with. A newer one is taken only if none of these is found.
const TESTED: RangeInclusive<u32> = OLDEST_VERSION..=23;
pub(super) const OLDEST_VERSION: u32 = 19;
/// The system's libraries are found by name, so the search needs an end.
const NEWER: RangeInclusive<u32> = *TESTED.end() + 1..=*TESTED.end() + 20;

type Load<'a> = &'a dyn Fn(&Path) -> Result<(), String>;
type Found = (PathBuf, &'static str);

/// The first library that `load` accepts and how it was found, or where it looked and what to do.
pub(super) fn first_usable(load: Load) -> Result<Found, String> {
    let Some(path) = Settings::get().llvm.clone() else {
        let os = Platform::HOST.map_or(Os::Linux, |host| host.os);
        return search(os, Toolchain::building(), Toolchain::current, load);
    };
    match load(&path) {
        Ok(()) => Ok((path, "IRJIT_LLVM")),
        Err(reason) => Err(format!(
            "IRJIT_LLVM names {}, which cannot be used: {reason}\nSet it to the shared \
             library of LLVM {OLDEST_VERSION} or later, or unset it to use the Rust toolchain's.",
            path.display()
        )),
    }
}

fn search(
    os: Os,
    building: Option<Toolchain>,
    current: impl FnOnce() -> Option<Toolchain>,
    load: Load,
) -> Result<Found, String> {
    // Asking for it starts two processes.
    let current = LazyCell::new(|| current().filter(|it| Some(it) != building.as_ref()));
    let toolchains = || building.iter().chain(std::iter::once(&current).flat_map(|it| it.as_ref()));
    let mut report = String::from("found no LLVM to compile with. Looked at:\n");
    for versions in [TESTED, NEWER] {
        for path in toolchains().flat_map(|it| it.libraries(os, &versions)) {
            match load(&path) {
                Ok(()) => return Ok((path, "the Rust toolchain")),
                Err(reason) => report += &format!("  {}: {reason}\n", path.display()),
            }
        }
        // A distribution's rustc uses one of the system's.
        let own = toolchains().find_map(|it| it.llvm);
        let mut majors: Vec<_> = versions.collect();
        majors.sort_by_key(|&major| preference(major, own));
        let mut names = majors.into_iter().flat_map(|major| places::of_version(os, major));
        if let Some(path) = names.find(|it| load(it).is_ok()) {
            return Ok((path, "the system"));
        }
    }
    for path in places::of_any_version(os) {
        match load(&path) {
            Ok(()) => return Ok((path, "the system")),
            Err(_) if !path.exists() => report += &format!("  {}: it is missing\n", path.display()),
            Err(reason) => report += &format!("  {}: {reason}\n", path.display()),
        }
    }
    for toolchain in
        toolchains().filter(|it| it.libraries(os, &(OLDEST_VERSION..=*NEWER.end())).is_empty())
    {
        let folder = toolchain.sysroot.join(places::toolchain_folder(os));
        report += &format!("  {}: the Rust toolchain has no libLLVM here\n", folder.display());
    }
    Err(format!(
        "{report}  the system's libraries: no libLLVM {OLDEST_VERSION} or later\n\
         {}, set IRJIT_LLVM to the library, or pre-lower the kernels with `cargo irjit lower`.",
        places::advice(os)
    ))
}

/// Sorts rustc's own version first, then the newest tested one, then the nearest to those.
fn preference(major: u32, own: Option<u32>) -> impl Ord {
    (Reverse(Some(major) == own), major.abs_diff(*TESTED.end()))
}

#[derive(PartialEq)]
struct Toolchain {
    sysroot: PathBuf,
    /// The major version of the LLVM that its rustc uses.
    llvm: Option<u32>,
}

impl Toolchain {
    /// From what `rustc --print sysroot` and `rustc -vV` print.
    fn new<'a>(sysroot: &str, version: impl IntoIterator<Item = &'a str>) -> Option<Self> {
        let llvm = version.into_iter().find_map(|line| major(line.strip_prefix("LLVM version: ")?));
        (!sysroot.is_empty()).then(|| Self { sysroot: sysroot.into(), llvm })
    }

    /// The one that built this program.
    fn building() -> Option<Self> {
        Self::new(env!("IRJIT_BUILD_SYSROOT"), env!("IRJIT_BUILD_RUSTC").split(';'))
    }

    /// The one on the `PATH`, for a program that was moved or whose own toolchain is gone.
    fn current() -> Option<Self> {
        let ask = |args: &[&str]| {
            let mut rustc = Command::new("rustc");
            // A `rust-toolchain.toml` in the working folder must not choose the code that is loaded.
            rustc.args(args).current_dir("/").env("RUSTUP_AUTO_INSTALL", "0");
            let output =
                rustc.stdin(Stdio::null()).output().ok().filter(|it| it.status.success())?;
            String::from_utf8(output.stdout).ok()
        };
        Self::new(ask(&["--print", "sysroot"])?.trim(), ask(&["-vV"]).unwrap_or_default().lines())
    }

    /// Its libraries of these versions, the best first. A prefix such as conda's may have several.
    fn libraries(&self, os: Os, versions: &RangeInclusive<u32>) -> Vec<PathBuf> {
        let folder = self.sysroot.join(places::toolchain_folder(os));
        let libraries = folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| {
            let major = places::version_of_file(os, entry.file_name().to_str()?, self.llvm)?;
            versions.contains(&major).then(|| (preference(major, self.llvm), entry.path()))
        });
        let mut libraries: Vec<_> = libraries.collect();
        libraries.sort();
        libraries.into_iter().map(|(_, path)| path).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The library chosen, if rustc uses LLVM `own`, and its prefix and the system have these.
    fn chosen(
        own: u32,
        in_prefix: &[u32],
        in_system: &[u32],
    ) -> Result<(u32, &'static str), String> {
        let sysroot = tempfile::tempdir().unwrap();
        let (folder, name) = (sysroot.path().join("lib"), |major| format!("libLLVM.so.{major}.1"));
        std::fs::create_dir(&folder).unwrap();
        in_prefix.iter().for_each(|&major| std::fs::write(folder.join(name(major)), "").unwrap());
        let load = |path: &Path| {
            let exists = path.starts_with(&folder)
                || in_system.iter().any(|&it| path == Path::new(&name(it)));
            exists.then_some(()).ok_or_else(String::new)
        };
        let version = format!("LLVM version: {own}.1.0");
        let toolchain = Toolchain::new(sysroot.path().to_str().unwrap(), [version.as_str()]);
        let (path, origin) = search(Os::Linux, toolchain, || None, &load)?;
        Ok((
            major(&path.file_name().unwrap().to_str().unwrap()["libLLVM.so.".len()..]).unwrap(),
            origin,
        ))
    }

    #[test]
    fn each_system_has_its_own_names_and_advice() {
        let brewed = "/opt/homebrew/opt/llvm/lib/libLLVM.dylib";
        let cases = [
            (Os::Macos, "lib/libLLVM.dylib", "`brew install llvm`"),
            (Os::Windows, "bin/libLLVM-22-rust-1.98.0-stable.dll", "`winget install LLVM.LLVM`"),
        ];
        for (os, name, command) in cases {
            let sysroot = tempfile::tempdir().unwrap();
            let file = sysroot.path().join(name);
            let find = |usable: &Path| {
                let load = |path: &Path| (path == usable).then_some(()).ok_or_else(String::new);
                let sysroot = sysroot.path().to_str().unwrap();
                search(os, Toolchain::new(sysroot, ["LLVM version: 22.1.0"]), || None, &load)
            };
            assert!(find(&file).unwrap_err().contains(command));
            assert_eq!(find(brewed.as_ref()).is_ok(), os == Os::Macos);
            std::fs::create_dir(file.parent().unwrap()).unwrap();
            std::fs::write(&file, "").unwrap();
            assert_eq!(find(&file), Ok((file.clone(), "the Rust toolchain")));
        }
    }

    #[test]
    fn rustcs_own_comes_first() {
        assert_eq!(chosen(21, &[20, 21, 23], &[22]), Ok((21, "the Rust toolchain")));
        assert_eq!(chosen(21, &[], &[20, 21, 23]), Ok((21, "the system")));
    }

    #[test]
    fn a_tested_version_comes_before_a_newer_one() {
        let next = *NEWER.start();
        assert_eq!(chosen(next, &[next], &[19, 22]), Ok((22, "the system")));
        assert_eq!(chosen(next, &[next], &[18]), Ok((next, "the Rust toolchain")));
    }

    #[test]
    fn the_system_may_have_any_version_that_a_toolchain_may() {
        for major in [OLDEST_VERSION, *TESTED.end(), *NEWER.start()] {
            assert_eq!(chosen(22, &[], &[major]), Ok((major, "the system")));
        }
        assert!(chosen(18, &[18], &[18]).unwrap_err().contains("no libLLVM 19 or later"));
    }
}
