//! The peers in C and C++, which Clang compiles now for this CPU: see `peers/data.h`.

use super::{Entry, Peer, entry};
use crate::cases::Case;
use crate::data::Data;
use crate::{plain, tools};
use anyhow::{Result, ensure};
use std::ffi::{CStr, CString, c_char};
use std::process::Command;

type Version = extern "C" fn() -> *const c_char;
type Enter = unsafe extern "C" fn(*const c_char, &Data) -> Option<plain::Kernel>;

pub struct Compiled {
    version: String,
    enter: Enter,
}

impl Compiled {
    pub fn intrinsics() -> Result<Self> {
        Self::build("intrinsics.c", Command::new("clang-22").args(["-O3", "-ffp-contract=off"]))
    }

    pub fn onednn() -> Result<Self> {
        let home = std::path::absolute(tools::environment())?;
        let library = home.join("lib/libdnnl.so.3");
        ensure!(library.exists(), "there is no {}", library.display());
        let mut clang = Command::new("clang++-22");
        clang.args(["-O1", "-std=c++17", "-I"]).arg(home.join("include"));
        Self::build("onednn.cpp", clang.arg(library).arg("-rpath").arg(home.join("lib")))
    }

    fn build(source: &str, clang: &mut Command) -> Result<Self> {
        let library = tools::scratch_file(&format!("{source}.so"));
        clang.args(["-march=native", "-shared", "-fPIC", "-o"]).arg(&library);
        tools::output(clang.arg(tools::own_file("peers").join(source)), "")?;
        let library = tools::open(&library)?;
        // SAFETY: these are the types in `peers/data.h`, and a version is a C string.
        unsafe {
            let version = CStr::from_ptr(library.get::<Version>(b"peer_version")?());
            Ok(Self { version: version.to_str()?.into(), enter: *library.get(b"peer_enter")? })
        }
    }
}

impl Peer for Compiled {
    fn version(&self) -> String {
        self.version.clone()
    }

    fn enter(&self, case: &Case, data: &Data) -> Result<Entry> {
        let name = CString::new(case.kernel)?;
        // SAFETY: the name is a C string, and the data is that kernel's.
        let kernel = unsafe { (self.enter)(name.as_ptr(), data) };
        kernel.map_or(Ok(None), |kernel| entry(move |data| kernel(data)))
    }
}
