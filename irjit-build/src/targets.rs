//! The architectures and CPUs that a package's kernels are pre-lowered for.

use crate::Error;
use crate::package::Package;
use irjit_abi::artifact::Arch;
use irjit_abi::artifact::lowered::{FOLDER, FileName};
use irjit_compiler::{DeviceCode, Options, Target};
use serde::Deserialize;

/// Pairs of an architecture and one of its CPUs.
pub type Targets = Vec<(Arch, String)>;

/// Architectures and CPUs, as the command line or the manifest lists them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `targets` and `cpus`")]
pub struct Request {
    /// The architectures of the target triples.
    #[serde(rename = "targets", deserialize_with = "arches_of_triples")]
    pub arches: Vec<Arch>,
    /// Each counts for the architecture that has it.
    pub cpus: Vec<String>,
}

/// The architecture of a target triple, or why kernels cannot be lowered for it.
pub fn arch_of(triple: &str) -> Result<Arch, String> {
    Arch::of_triple(triple)
        .ok_or_else(|| format!("kernels run on x86_64 and aarch64 Linux, not on `{triple}`"))
}

fn arches_of_triples<'de, D: serde::Deserializer<'de>>(list: D) -> Result<Vec<Arch>, D::Error> {
    let triples = Vec::<String>::deserialize(list)?;
    triples.iter().map(|triple| arch_of(triple).map_err(serde::de::Error::custom)).collect()
}

/// The targets of a package's own folder. `flags` add architectures and replace CPUs. The rest
/// comes from the manifest, and where that is silent, the folder keeps what it has.
pub fn of_package(package: &Package, flags: &Request) -> Result<Targets, Error> {
    let in_manifest = |error: &dyn std::fmt::Display| {
        let manifest = package.show(&package.root.join("Cargo.toml"));
        Error::new(format!("{manifest}: in `[package.metadata.irjit]`: {error}"))
    };
    let manifest = Option::<Request>::deserialize(&package.settings);
    let manifest = manifest.map_err(|error| in_manifest(&error))?.unwrap_or_default();

    let mut arches = [&flags.arches[..], &manifest.arches].concat();
    let mut kept = Vec::new();
    if manifest.arches.is_empty() {
        kept = FileName::all_in(&package.root.join(FOLDER));
        arches.extend(Arch::HOST.filter(|_| flags.arches.is_empty()));
        arches.extend(kept.iter().map(|file| file.arch));
    }
    let arches: Vec<_> = Arch::ALL.into_iter().filter(|arch| arches.contains(arch)).collect();
    if arches.is_empty() {
        return Err(Error::new("kernels do not run here: name a `--target`"));
    }

    let kept = kept.into_iter().map(|file| (file.arch, file.cpu)).collect();
    let listed = assign(&arches, &manifest.cpus).map_err(|error| in_manifest(&error))?;
    let choices = [assign(&arches, &flags.cpus)?, listed, kept];
    Ok(arches.into_iter().flat_map(|arch| first_choice(arch, &choices)).collect())
}

/// These CPUs of one architecture, or its default ones if there are none.
pub(crate) fn exactly(arch: Arch, cpus: &[String]) -> Result<Targets, Error> {
    Ok(first_choice(arch, &[assign(&[arch], cpus)?]))
}

/// Pairs each CPU with the architecture that has it.
fn assign(arches: &[Arch], cpus: &[String]) -> Result<Targets, Error> {
    let assign = |cpu: &String| {
        if cpu == Target::NATIVE {
            return Err(Error::new("`native` would differ between machines: name the CPU"));
        }
        let mut refusals = Vec::new();
        for &arch in arches {
            match Target::of(&options(arch, cpu)) {
                Ok(_) => return Ok((arch, cpu.clone())),
                Err(error) => refusals.push(format!("for {}: {error}", arch.name())),
            }
        }
        Err(Error::new(refusals.join("\n")))
    };
    cpus.iter().map(assign).collect()
}

/// The CPUs of `arch` in the first of `choices` that has any, or else its default ones.
fn first_choice(arch: Arch, choices: &[Targets]) -> Targets {
    let mut cpus: Vec<&str> = (choices.iter())
        .map(|choice| Vec::from_iter(choice.iter().filter(|it| it.0 == arch).map(|it| &*it.1)))
        .find(|cpus| !cpus.is_empty())
        .unwrap_or_else(|| default_cpus(arch).to_vec());
    cpus.sort_unstable();
    cpus.dedup();
    cpus.into_iter().map(|cpu| (arch, cpu.to_owned())).collect()
}

fn default_cpus(arch: Arch) -> &'static [&'static str] {
    match arch {
        Arch::X86_64 => &["x86-64", "x86-64-v3", "x86-64-v4"],
        Arch::Aarch64 => &["generic"],
    }
}

/// How the compiler is asked for pre-lowered code.
pub(crate) fn options(arch: Arch, cpu: &str) -> Options {
    let device_code = DeviceCode::WherePossible;
    Options { arch: Some(arch), cpu: Some(cpu.to_owned()), device_code, ..Options::default() }
}
