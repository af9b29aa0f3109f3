//! One compiled entry point, as the JIT, the disk cache and pre-lowering all hold it.
//!
//! `docs/artifact-format.md` describes the bytes, the keys and the names of pre-lowered files.

mod data;
mod encoding;
mod key;
pub mod lowered;
pub mod preparation;

pub use crate::platform::Arch;
pub use data::Data;
pub use encoding::{DecodeError, FORMAT_VERSION, Header};
pub use key::{Digest, DigestBuilder, Key};

use crate::platform::Os;
use crate::trap::Trap;

/// An entry point with everything that it reaches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Artifact {
    /// The architecture that the objects are for.
    pub arch: Arch,
    /// The only system that the code runs on, unless it runs on all.
    pub os: Option<Os>,
    /// The CPU features that the code needs, by LLVM's names, sorted.
    pub features: Vec<String>,
    /// Position-independent ELF objects, each of which may call into those before it. See
    /// [`symbol`](crate::symbol) for their symbols.
    pub objects: Vec<Vec<u8>>,
    /// The checks that can fail, by the number that the code reports.
    pub traps: Vec<Trap>,
    /// The globals that the runtime provides: all mutable ones, and constants too large for LLVM.
    pub globals: Vec<Global>,
    /// What is computed once, from weights and constants.
    pub preparation: preparation::Preparation,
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
    pub pattern: Data,
}

#[cfg(test)]
mod tests;
