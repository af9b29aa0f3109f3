//! The CPUs that can be named, and those of their features that help a kernel.

use crate::Caches;
use irjit_abi::artifact::Arch;
use std::collections::BTreeSet;

type Features = &'static [&'static str];

const V2: Features = &["cx16", "popcnt", "sse3", "sse4.1", "sse4.2", "ssse3"];
const AVX: Features = &["avx"];
const V3: Features = &["avx", "avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe"];
const V4: Features = &["avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vl"];
const VNNI: Features = &["avx512vnni"];
const BYTES: Features = &["avx512bitalg", "avx512vbmi", "avx512vbmi2", "avx512vpopcntdq"];
const AVX_VNNI: Features = &["avxvnni"];
const BF16: Features = &["avx512bf16"];
const ARM_8_2: Features = &["dotprod", "fullfp16", "lse"];
const ARM_8_6: Features = &["bf16", "i8mm"];

/// CPUs that have the same features, with the groups of those.
type Family = (&'static [&'static str], &'static [Features]);

const X86_64: &[Family] = &[
    (&["x86-64"], &[]),
    (&["x86-64-v2", "nehalem", "westmere", "silvermont", "goldmont", "tremont"], &[V2]),
    (&["sandybridge", "ivybridge"], &[V2, AVX]),
    (&["x86-64-v3", "haswell", "broadwell", "skylake", "znver1", "znver2", "znver3"], &[V2, V3]),
    (&["alderlake", "raptorlake", "meteorlake", "arrowlake", "sierraforest"], &[V2, V3, AVX_VNNI]),
    (&["x86-64-v4", "skylake-avx512"], &[V2, V3, V4]),
    (&["cascadelake", "cooperlake"], &[V2, V3, V4, VNNI]),
    (&["icelake-client", "icelake-server", "tigerlake"], &[V2, V3, V4, VNNI, BYTES]),
    (&["znver4"], &[V2, V3, V4, VNNI, BYTES, BF16]),
    (
        &["sapphirerapids", "emeraldrapids", "graniterapids", "znver5"],
        &[V2, V3, V4, VNNI, BYTES, BF16, AVX_VNNI],
    ),
];

const AARCH64: &[Family] = &[
    (&["generic", "cortex-a53", "cortex-a57", "cortex-a72"], &[]),
    (&["cortex-a55", "cortex-a76", "cortex-a78", "neoverse-n1", "apple-m1"], &[ARM_8_2]),
    (&["neoverse-n2", "neoverse-v1", "neoverse-v2", "apple-m2", "apple-m3"], &[ARM_8_2, ARM_8_6]),
];

fn families(arch: Arch) -> &'static [Family] {
    match arch {
        Arch::X86_64 => X86_64,
        Arch::Aarch64 => AARCH64,
    }
}

pub(super) fn baseline(arch: Arch) -> &'static str {
    families(arch)[0].0[0]
}

pub(super) fn names(arch: Arch) -> impl Iterator<Item = &'static str> {
    families(arch).iter().flat_map(|(names, _)| names.iter().copied())
}

pub(super) fn features(arch: Arch, cpu: &str) -> Option<Vec<&'static str>> {
    let (_, groups) = families(arch).iter().find(|(names, _)| names.contains(&cpu))?;
    Some(groups.concat())
}

/// The caches of a CPU. For a name that stands for many, they are the smallest in wide use.
pub(super) fn caches(arch: Arch, cpu: &str, features: &[String]) -> Caches {
    match (cpu, arch) {
        ("znver5", _) => Caches::kib(48, 1024),
        ("icelake-server" | "tigerlake" | "alderlake" | "meteorlake", _) => Caches::kib(48, 1280),
        ("raptorlake" | "arrowlake" | "sapphirerapids" | "emeraldrapids" | "graniterapids", _) => {
            Caches::kib(48, 2048)
        }
        ("haswell" | "broadwell" | "skylake", _) => Caches::kib(32, 256),
        _ if cpu.starts_with("apple") => Caches::kib(128, 2048),
        _ if cpu.starts_with("neoverse") => Caches::kib(64, 1024),
        (_, Arch::X86_64) if features.iter().any(|it| it == "avx512f") => Caches::kib(32, 1024),
        _ => Caches::kib(32, 512),
    }
}

/// The features of this machine, of those that some CPU above has.
pub(super) fn host_features(arch: Arch) -> Vec<&'static str> {
    let groups = families(arch).iter().flat_map(|(_, groups)| groups.iter().copied());
    let known: BTreeSet<_> = groups.flatten().copied().collect();
    known.into_iter().filter(|name| irjit_abi::cpu::has(name)).collect()
}
