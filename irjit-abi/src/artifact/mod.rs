//! One compiled entry point, as the JIT, the disk cache and pre-lowering all hold it.
//!
//! `docs/artifact-format.md` describes the bytes, the keys and the names of pre-lowered files.

mod encoding;
mod key;
pub mod lowered;
pub mod preparation;

pub use encoding::{DecodeError, FORMAT_VERSION, Header};
pub use key::{Digest, DigestBuilder, Key};

use crate::trap::Trap;
use std::sync::Arc;

/// An entry point with everything that it reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Artifact {
    /// The architecture that the object is for.
    pub arch: Arch,
    /// The CPU features that the code needs, by LLVM's names, sorted.
    pub features: Vec<String>,
    /// A position-independent ELF object. See [`symbol`](crate::symbol) for its symbols.
    pub object: Vec<u8>,
    /// The checks that can fail, by the number that the code reports.
    pub traps: Vec<Trap>,
    /// The globals that the runtime provides: all mutable ones, and constants too large for LLVM.
    pub globals: Vec<Global>,
    /// What is computed once, from weights and constants.
    pub preparation: preparation::Preparation,
}

/// An architecture that runs kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    /// 64-bit x86.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

impl Arch {
    /// Every architecture.
    pub const ALL: [Self; 2] = [Self::X86_64, Self::Aarch64];

    /// The architecture of this process, if kernels run on it.
    pub const HOST: Option<Self> = if !cfg!(target_os = "linux") {
        None
    } else if cfg!(target_arch = "x86_64") {
        Some(Self::X86_64)
    } else if cfg!(target_arch = "aarch64") {
        Some(Self::Aarch64)
    } else {
        None
    };

    /// The architecture of a target triple, if kernels run on that target.
    pub fn of_triple(triple: &str) -> Option<Self> {
        let mut parts = triple.split('-');
        let arch = Self::named(parts.next()?)?;
        let is_linux = triple == arch.name() || parts.any(|part| part == "linux");
        // The x32 and ilp32 variants have 32-bit pointers.
        (is_linux && !triple.ends_with("x32") && !triple.ends_with("ilp32")).then_some(arch)
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|arch| arch.name() == name)
    }

    /// The name that target triples begin with.
    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
        }
    }
}

/// Memory that outlives a call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    /// The symbol's name, after [`GLOBAL_PREFIX`](crate::symbol::GLOBAL_PREFIX).
    pub name: String,
    /// A mutable global exists once per module, and all its artifacts share it by name.
    pub mutable: bool,
    /// The size in bytes.
    pub size: u64,
    /// The alignment in bytes, a power of two.
    pub alignment: u64,
    /// The first contents, repeated to fill `size`. Empty stands for zeros.
    pub pattern: Arc<Vec<u8>>,
}

#[cfg(test)]
mod tests;
