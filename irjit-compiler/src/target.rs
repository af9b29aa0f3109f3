//! The CPU that code is made for, as far as passes need to know it.

use crate::{Error, Options};
use irjit_abi::artifact::Arch;

/// An architecture and a CPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The architecture.
    pub arch: Arch,
    /// The CPU, by LLVM's name.
    pub cpu: String,
    /// The features that code may use, by LLVM's names, sorted.
    pub features: Vec<String>,
}

impl Target {
    /// The target that `options` ask for.
    pub fn of(options: &Options) -> Result<Self, Error> {
        Ok(Self {
            arch: options.arch.unwrap_or(Arch::X86_64),
            cpu: "x86-64".into(),
            features: vec![],
        })
    }

    /// Whether code may use a feature.
    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|it| it == feature)
    }

    /// The width of a vector register in bytes.
    pub fn vector_bytes(&self) -> i64 {
        if self.has("avx512f") {
            64
        } else if self.has("avx") {
            32
        } else {
            16
        }
    }

    /// How many vector registers there are.
    pub fn vector_registers(&self) -> i64 {
        if self.arch == Arch::Aarch64 || self.has("avx512f") { 32 } else { 16 }
    }

    /// Whether a fused multiply-add is one instruction.
    pub fn has_fma(&self) -> bool {
        self.arch == Arch::Aarch64 || self.has("fma")
    }
}
