//! The CPU that code is made for. Knowing it needs no LLVM.
//!
//! LLVM is given the architecture's baseline and exactly [`Target::features`]. The CPU's name only
//! tunes the code, so a machine that has those features runs it.

mod cpus;

use crate::{Error, Options};
use irjit_abi::artifact::Arch;

/// The bytes in a line of the data caches.
pub(crate) const CACHE_LINE: i64 = 64;

/// An architecture and a CPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The architecture.
    pub arch: Arch,
    /// The CPU, by LLVM's name, or [`Target::NATIVE`].
    pub cpu: String,
    /// The features beyond the baseline that code may use, by LLVM's names, sorted.
    pub features: Vec<String>,
}

impl Target {
    /// The name of the CPU that this process runs on.
    pub const NATIVE: &str = "native";

    /// The target that `options` ask for. If they name no CPU, `IRJIT_CPU` may name one for the
    /// host's architecture.
    pub fn of(options: &Options) -> Result<Self, Error> {
        let arch = options.arch.or(Arch::HOST).ok_or_else(|| {
            Error::Unavailable("irjit runs kernels only on Linux, on x86-64 and aarch64".into())
        })?;
        let is_host = Some(arch) == Arch::HOST;
        let setting = || options.settings.cpu.clone().filter(|_| is_host);
        let default = || if is_host { Self::NATIVE } else { cpus::baseline(arch) }.to_owned();
        let cpu = options.cpu.clone().or_else(setting).unwrap_or_else(default);
        let features = match cpu.as_str() {
            Self::NATIVE if is_host => cpus::host_features(arch),
            name => cpus::features(arch, name).ok_or_else(|| unknown_cpu(arch, name))?,
        };
        let mut features: Vec<_> = features.into_iter().map(String::from).collect();
        features.sort();
        Ok(Self { arch, cpu, features })
    }

    /// What passes should take a CUDA device for: it fuses, and converts `f16`, as a CPU with these
    /// features does.
    #[cfg(feature = "cuda")]
    pub(crate) fn of_device(&self) -> Self {
        Self { features: vec!["f16c".into(), "fma".into()], ..self.clone() }
    }

    /// The CPU that has only what every CPU of the architecture has.
    pub(crate) fn baseline(&self) -> &'static str {
        cpus::baseline(self.arch)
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

fn unknown_cpu(arch: Arch, name: &str) -> Error {
    let known: Vec<_> = cpus::names(arch).collect();
    Error::Options(format!("unknown CPU `{name}`; this architecture has {}", known.join(", ")))
}
