//! Safe Rust, compiled now for this CPU.

use super::{Entry, Peer, entry};
use crate::cases::Case;
use crate::data::Data;
use crate::{plain, tools};
use anyhow::Result;
use std::process::Command;
use std::sync::OnceLock;

pub struct Native(&'static libloading::Library);

fn rustc() -> Command {
    Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()))
}

impl Native {
    pub fn build() -> Result<Self> {
        static BUILT: OnceLock<&libloading::Library> = OnceLock::new();
        if let Some(library) = BUILT.get() {
            return Ok(Self(library));
        }
        let library = tools::scratch_file("native.so");
        let flags = "--edition=2024 --crate-type=cdylib -Copt-level=3 -Ctarget-cpu=native -Ccodegen-units=1 -Cpanic=abort -o";
        tools::output(
            rustc().args(flags.split(' ')).arg(&library).arg(tools::own_file("peers/native.rs")),
            "",
        )?;
        let library = tools::open(&library)?;
        Ok(Self(BUILT.get_or_init(|| library)))
    }

    /// A function that keeps the FMA units busy and counts its operations, if the CPU has any.
    pub fn fma_loop(&self) -> Option<extern "C" fn() -> usize> {
        // SAFETY: that is its type in `peers/native.rs`.
        unsafe { self.0.get(b"saturate_fma_units") }.ok().map(|it| *it)
    }
}

impl Peer for Native {
    fn version(&self) -> String {
        let text = tools::output(rustc().arg("--version"), "").unwrap_or_default();
        text.split(' ').nth(1).unwrap_or_default().into()
    }

    fn enter(&self, case: &Case, _: &Data) -> Result<Entry> {
        type Find = unsafe extern "C" fn(*const u8, usize) -> Option<plain::Kernel>;
        // SAFETY: that is its type in `peers/native.rs`, and it gets the parts of a `str`.
        let kernel =
            unsafe { self.0.get::<Find>(b"find_kernel")?(case.kernel.as_ptr(), case.kernel.len()) };
        kernel.map_or(Ok(None), |kernel| entry(move |data| kernel(data)))
    }
}
