//! The platforms and CPUs that a package's kernels are pre-lowered for.

use crate::Error;
use crate::package::Package;
use irjit_abi::artifact::lowered::{FOLDER, FileName};
use irjit_abi::platform::{Arch, Platform};
use irjit_compiler::{DeviceCode, Options, Target};
use serde::Deserialize;

/// Pairs of a platform and a CPU of its architecture.
pub type Targets = Vec<(Platform, String)>;

/// Pairs of an architecture and one of its CPUs.
type Cpus = Vec<(Arch, String)>;

/// Platforms and CPUs, as the command line or the manifest lists them.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table with `targets` and `cpus`")]
pub struct Request {
    /// The platforms of the target triples.
    #[serde(rename = "targets", deserialize_with = "platforms_of_triples")]
    pub platforms: Vec<Platform>,
    /// Each counts for the architecture that has it.
    pub cpus: Vec<String>,
}

/// The platform of a target triple, or why kernels cannot be lowered for it.
pub fn platform_of(triple: &str) -> Result<Platform, String> {
    Platform::of_triple(triple)
        .ok_or_else(|| format!("kernels run on {}, not on `{triple}`", Platform::ALL_IN_WORDS))
}

fn platforms_of_triples<'de, D: serde::Deserializer<'de>>(
    list: D,
) -> Result<Vec<Platform>, D::Error> {
    let triples = Vec::<String>::deserialize(list)?;
    triples.iter().map(|triple| platform_of(triple).map_err(serde::de::Error::custom)).collect()
}

/// The targets of a package's own folder. `flags` add platforms and replace CPUs. The rest
/// comes from the manifest, and where that is silent, the folder keeps what it has.
pub fn of_package(package: &Package, flags: &Request) -> Result<Targets, Error> {
    let in_manifest = |error: &dyn std::fmt::Display| {
        let manifest = package.show(&package.root.join("Cargo.toml"));
        Error::new(format!("{manifest}: in `[package.metadata.irjit]`: {error}"))
    };
    let manifest = Option::<Request>::deserialize(&package.settings);
    let manifest = manifest.map_err(|error| in_manifest(&error))?.unwrap_or_default();

    let mut platforms = [&flags.platforms[..], &manifest.platforms].concat();
    let mut kept = Vec::new();
    if manifest.platforms.is_empty() {
        kept = FileName::all_in(&package.root.join(FOLDER));
        platforms.extend(Platform::HOST.filter(|_| flags.platforms.is_empty()));
        platforms.extend(kept.iter().map(|file| file.platform));
    }
    let platforms: Vec<_> = Platform::ALL.into_iter().filter(|it| platforms.contains(it)).collect();
    if platforms.is_empty() {
        return Err(Error::new("kernels do not run here: name a `--target`"));
    }

    let kept = kept.into_iter().map(|file| (file.platform.arch, file.cpu)).collect();
    let listed = assign(&platforms, &manifest.cpus).map_err(|error| in_manifest(&error))?;
    let choices = [assign(&platforms, &flags.cpus)?, listed, kept];
    Ok(platforms.into_iter().flat_map(|platform| first_choice(platform, &choices)).collect())
}

/// These CPUs of one platform, or its default ones if there are none.
pub(crate) fn exactly(platform: Platform, cpus: &[String]) -> Result<Targets, Error> {
    Ok(first_choice(platform, &[assign(&[platform], cpus)?]))
}

/// Pairs each CPU with the architecture that has it.
fn assign(platforms: &[Platform], cpus: &[String]) -> Result<Cpus, Error> {
    let assign = |cpu: &String| {
        if cpu == Target::NATIVE {
            return Err(Error::new("`native` would differ between machines: name the CPU"));
        }
        let mut refusals = Vec::new();
        for &platform in platforms {
            match Target::of(&options(platform, cpu)) {
                Ok(_) => return Ok((platform.arch, cpu.clone())),
                Err(error) => refusals.push(format!("for {}: {error}", platform.arch.name())),
            }
        }
        refusals.dedup();
        Err(Error::new(refusals.join("\n")))
    };
    cpus.iter().map(assign).collect()
}

/// The CPUs of the platform's architecture in the first of `choices` that has any, or else its
/// default ones.
fn first_choice(platform: Platform, choices: &[Cpus]) -> Targets {
    let arch = platform.arch;
    let mut cpus: Vec<&str> = (choices.iter())
        .map(|choice| Vec::from_iter(choice.iter().filter(|it| it.0 == arch).map(|it| &*it.1)))
        .find(|cpus| !cpus.is_empty())
        .unwrap_or_else(|| default_cpus(arch).to_vec());
    cpus.sort_unstable();
    cpus.dedup();
    cpus.into_iter().map(|cpu| (platform, cpu.to_owned())).collect()
}

fn default_cpus(arch: Arch) -> &'static [&'static str] {
    match arch {
        Arch::X86_64 => &["x86-64", "x86-64-v3", "x86-64-v4"],
        Arch::Aarch64 => &["generic"],
    }
}

/// How the compiler is asked for pre-lowered code.
pub(crate) fn options(platform: Platform, cpu: &str) -> Options {
    let device_code = DeviceCode::WherePossible;
    Options {
        platform: Some(platform),
        cpu: Some(cpu.to_owned()),
        device_code,
        ..Options::default()
    }
}
