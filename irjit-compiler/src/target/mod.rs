//! The CPU that code is made for. Knowing it needs no LLVM.
//!
//! LLVM is given the architecture's baseline and exactly [`Target::features`]. The CPU's name only
//! tunes the code, so a machine that has those features runs it.

mod cpus;

use crate::{Caches, Error, Options};
use irjit_abi::platform::{Arch, Os, Platform};
use irjit_ir::Program;
use irjit_ir::dialects::OpKind;
use irjit_ir::interface::Provider;

/// A platform and a CPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The architecture.
    pub arch: Arch,
    /// The system, which matters only to code that meets C.
    pub os: Os,
    /// The CPU, by LLVM's name, or [`Target::NATIVE`].
    pub cpu: String,
    /// The features beyond the baseline that code may use, by LLVM's names, sorted.
    pub features: Vec<String>,
    /// The host's own caches, or those that CPUs of this name usually have.
    pub caches: Caches,
}

impl Target {
    /// The name of the CPU that this process runs on.
    pub const NATIVE: &str = "native";

    /// The target that `options` ask for. If they name no CPU, `IRJIT_CPU` may name one for the
    /// host's platform.
    pub fn of(options: &Options) -> Result<Self, Error> {
        let platform = options.platform.or(Platform::HOST).ok_or_else(|| {
            Error::Unavailable(format!("irjit runs kernels only on {}", Platform::ALL_IN_WORDS))
        })?;
        let (Platform { arch, os }, is_host) = (platform, Some(platform) == Platform::HOST);
        let setting = || options.settings.cpu.clone().filter(|_| is_host);
        let default = || if is_host { Self::NATIVE } else { cpus::baseline(arch) }.to_owned();
        let cpu = options.cpu.clone().or_else(setting).unwrap_or_else(default);
        let features = match cpu.as_str() {
            Self::NATIVE if is_host => cpus::host_features(arch),
            name => cpus::features(arch, name).ok_or_else(|| unknown_cpu(arch, name))?,
        };
        let mut features: Vec<_> = features.into_iter().map(String::from).collect();
        features.sort();
        let own = (cpu == Self::NATIVE).then(Caches::of_host).flatten();
        let is_apple_silicon = platform == Platform { arch: Arch::Aarch64, os: Os::Macos };
        let like = if cpu == Self::NATIVE && is_apple_silicon { "apple-m1" } else { &cpu };
        let caches = own.unwrap_or_else(|| cpus::caches(arch, like, &features));
        Ok(Self { arch, os, cpu, features, caches })
    }

    /// The CPU that has only what every CPU of the architecture has.
    pub(crate) fn baseline(&self) -> &'static str {
        cpus::baseline(self.arch)
    }

    /// Whether code may use a feature.
    pub fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|it| it == feature)
    }
}

/// Whether the function `symbol` may call C, so that its code is for one system alone.
pub fn calls_c(Program { module, interface, .. }: &Program, symbol: &str) -> bool {
    let Some(kernel) = interface.kernel(symbol) else { return false };
    // The `llvm` dialect's function pointers are C's.
    let has_pointers =
        || module.walk(module.root).any(|op| matches!(module[op].kind, OpKind::Llvm(_)));
    kernel.imports.iter().any(|&at| matches!(interface.imports[at].provider, Provider::C))
        || (kernel.hazard.is_some() && has_pointers())
}

fn unknown_cpu(arch: Arch, name: &str) -> Error {
    let known: Vec<_> = cpus::names(arch).collect();
    Error::Options(format!("unknown CPU `{name}`; this architecture has {}", known.join(", ")))
}
