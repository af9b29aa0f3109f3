//! The loader: from an [`Artifact`] to code that can be called. It needs no LLVM.
//!
//! [`elf`] lays an object's sections out and links them, [`relocate`] patches one place, and
//! [`Environment`] provides what the artifacts of one module share.

mod cpu;
mod elf;
mod environment;
mod globals;
mod relocate;
mod turn;

pub use environment::Linked;
pub(crate) use environment::{Environment, HostFunction};

use crate::device::Functions;
use crate::error::{Error, Result, unavailable};
use crate::os::{self, Routine};
use crate::sync::lock;
use irjit_abi::artifact::preparation::Preparation;
use irjit_abi::artifact::{Artifact, Digest};
use irjit_abi::call::PackedFn;
use irjit_abi::platform::Platform;
use irjit_abi::symbol::{self, RuntimeFn};
use irjit_abi::trap::Trap;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// Gives the address of each function that the runtime provides.
type Services = fn(RuntimeFn) -> Routine;

/// A loaded artifact. Its code is unmapped on drop.
pub(crate) struct Image {
    entry: PackedFn,
    /// What must be done before the entry point is called, its digest, and its steps' functions.
    pub(crate) preparation: Preparation,
    pub(crate) layout: Digest,
    pub(crate) steps: Vec<PackedFn>,
    /// The addresses and the symbol of each function, if `perf` is to be told of them.
    pub(crate) symbols: Vec<(Range<usize>, String)>,
    kernel: String,
    traps: Vec<Trap>,
    calls_c: bool,
    pub(crate) has_device_code: bool,
    pub(crate) functions: Functions,
    environment: Arc<Environment>,
    _pages: Vec<elf::Pages>,
}

impl Image {
    /// Maps and links `artifact`. Its structure is validated, but its code is trusted.
    pub(crate) fn load(
        artifact: &Artifact,
        kernel: &str,
        environment: &Arc<Environment>,
        services: Services,
    ) -> Result<Self> {
        cpu::check(artifact)?;
        let addresses =
            lock(&environment.globals).place(&artifact.globals, environment.memory_limit)?;
        let names = artifact.globals.iter().map(|global| global.name.as_str());
        let globals = names.zip(addresses.into_iter().map(<*mut u8>::expose_provenance)).collect();
        let (mut calls_c, mut has_device_code) = (false, false);
        let mut exports = HashMap::<String, *const u8>::new();
        let (mut pages, mut symbols) = (Vec::new(), Vec::new());
        for object in &artifact.objects {
            let linked = elf::link(object, artifact.arch, &mut |name| {
                calls_c |= name.starts_with(symbol::C_PREFIX);
                has_device_code |= matches!(
                    RuntimeFn::from_name(name),
                    Some(RuntimeFn::Place | RuntimeFn::AllocateForDevice)
                );
                match exports.get(name) {
                    Some(function) => Ok(function.expose_provenance()),
                    None => resolve(name, &globals, environment, services),
                }
            })?;
            exports.extend(linked.exports);
            symbols.extend(linked.symbols);
            pages.push(linked.pages);
        }
        let entry =
            *exports.get(symbol::ENTRY).ok_or_else(|| malformed("it has no entry point"))?;
        let step = |number| exports.get(&format!("{}{number}", symbol::STEP_PREFIX)).copied();
        let steps: Vec<_> = (0..).map_while(step).collect();
        if artifact.preparation.steps.iter().any(|step| step.function >= steps.len()) {
            return Err(malformed("a step has no function"));
        }
        // SAFETY: the entry point and the steps have the packed convention.
        let packed = |address| unsafe { std::mem::transmute::<*const u8, PackedFn>(address) };
        Ok(Self {
            entry: packed(entry),
            preparation: artifact.preparation.clone(),
            layout: artifact.preparation.digest(),
            steps: steps.into_iter().map(packed).collect(),
            symbols,
            kernel: kernel.to_owned(),
            traps: artifact.traps.clone(),
            calls_c,
            has_device_code,
            functions: Functions::default(),
            environment: environment.clone(),
            _pages: pages,
        })
    }

    #[inline]
    pub(crate) fn entry(&self) -> PackedFn {
        self.entry
    }

    /// The name of the entry point, for messages.
    pub(crate) fn kernel(&self) -> &str {
        &self.kernel
    }

    pub(crate) fn trap(&self, number: u32) -> &Trap {
        &self.traps[number as usize]
    }

    /// The error for a trap with these values.
    pub(crate) fn failed_check(&self, number: u32, values: &[i64]) -> Error {
        let trap = self.trap(number);
        let error = Error::new(trap.kind.into(), trap.message(values));
        error.at(self.environment.origin.place(trap.position))
    }

    pub(crate) fn calls_c(&self) -> bool {
        self.calls_c
    }

    #[inline]
    pub(crate) fn environment(&self) -> &Environment {
        &self.environment
    }
}

fn resolve(
    name: &str,
    globals: &HashMap<&str, usize>,
    environment: &Environment,
    services: Services,
) -> Result<usize> {
    let address = if let Some(function) = RuntimeFn::from_name(name) {
        Some(services(function).address())
    } else if name == symbol::IMAGE {
        // Compiled code only hands this back, and its context already says which image it is.
        Some(std::ptr::from_ref(environment).addr())
    } else if let Some(global) = name.strip_prefix(symbol::GLOBAL_PREFIX) {
        globals.get(global).copied()
    } else if let Some(host) = name.strip_prefix(symbol::HOST_PREFIX) {
        return environment.host(host);
    } else if let Some(function) = name.strip_prefix(symbol::C_PREFIX) {
        return environment.c_symbol(function);
    } else {
        os::support_routine(name).map(Routine::address)
    };
    address.ok_or_else(|| unavailable(format!("the code needs `{name}`, which this system lacks")))
}

/// The platform of this machine, if kernels run on it.
pub(crate) fn host_platform() -> Result<Platform> {
    let refuse = || unavailable(format!("kernels run only on {}", Platform::ALL_IN_WORDS));
    Platform::HOST.ok_or_else(refuse)
}

fn malformed(reason: impl std::fmt::Display) -> Error {
    unavailable(format!("the compiled code cannot be loaded: {reason}"))
}

#[cfg(all(test, feature = "jit"))]
mod tests;
