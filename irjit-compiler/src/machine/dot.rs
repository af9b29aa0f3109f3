//! Instructions that multiply a group of narrow numbers pairwise, and sum each group into a 32-bit
//! lane.

use crate::Target;
use irjit_abi::artifact::Arch;

/// What a dot instruction takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Narrow {
    U8,
    S8,
    S16,
    /// Instructions on these flush subnormal factors and sums to zero.
    Bf16,
}

impl Narrow {
    pub fn bits(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 8,
            Self::S16 | Self::Bf16 => 16,
        }
    }

    /// The least and the greatest value of an integer.
    pub fn range(self) -> Option<[i128; 2]> {
        match self {
            Self::U8 => Some([0, 255]),
            Self::S8 => Some([-128, 127]),
            Self::S16 => Some([-32768, 32767]),
            Self::Bf16 => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DotInstruction {
    /// As the manuals have it.
    pub mnemonic: &'static str,
    /// As LLVM has it.
    pub intrinsic: &'static str,
    pub factors: [Narrow; 2],
    /// Whether it takes the accumulator, before the factors.
    pub accumulates: bool,
    /// Whether it rounds in another way than to nearest, which only `fastmath` can allow.
    pub is_approximate: bool,
    /// The instruction that must follow, where this one only sums pairs into 16 bits and saturates.
    pub widening: Option<&'static str>,
    /// Whether it sums distances and not products. Two groups then go into one lane, and none into the
    /// next.
    pub is_distance: bool,
}

impl DotInstruction {
    /// How many products go into each lane.
    pub fn group(&self) -> i64 {
        32 / i64::from(self.factors[0].bits())
    }
}

/// LLVM's names for the instructions that sum neighbouring lanes into fewer and wider ones.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NeighbourSums {
    /// The width of their registers.
    pub bytes: i64,
    /// It sums the distances between two vectors' bytes, eight into each lane of 64 bits.
    pub of_bytes: &'static str,
    /// It sums the products of 16-bit lanes, two into each lane of 32 bits.
    pub of_products: &'static str,
}

impl NeighbourSums {
    pub(super) fn of(target: &Target, bytes: i64) -> Option<Self> {
        let of_bytes = match (target.arch, bytes) {
            (Arch::X86_64, 64) => "llvm.x86.avx512.psad.bw.512",
            (Arch::X86_64, 32) => "llvm.x86.avx2.psad.bw",
            (Arch::X86_64, _) => "llvm.x86.sse2.psad.bw",
            (Arch::Aarch64, _) => return None,
        };
        let products =
            instructions(target, bytes).into_iter().find(|it| it.mnemonic == "pmaddwd")?;
        Some(Self { bytes, of_bytes, of_products: products.intrinsic })
    }

    /// The one for bytes, as a reduction that is spread over the lanes can use it.
    pub fn distances(self) -> DotInstruction {
        DotInstruction {
            mnemonic: "psadbw",
            intrinsic: self.of_bytes,
            factors: [Narrow::U8; 2],
            accumulates: false,
            is_approximate: false,
            widening: None,
            is_distance: true,
        }
    }
}

/// The instructions of `target` on registers of `bytes`, the fastest first.
pub(super) fn instructions(target: &Target, bytes: i64) -> Vec<DotInstruction> {
    use Narrow::{Bf16, S8, S16, U8};
    // An empty feature is the baseline's.
    let table: &[(&str, &str, [Narrow; 2], &str)] = match (target.arch, bytes) {
        (Arch::X86_64, 64) => &[
            ("avx512vnni", "vpdpbusd", [U8, S8], "llvm.x86.avx512.vpdpbusd.512"),
            ("", "pmaddubsw", [U8, S8], "llvm.x86.avx512.pmaddubs.w.512"),
            ("avx512vnni", "vpdpwssd", [S16, S16], "llvm.x86.avx512.vpdpwssd.512"),
            ("", "pmaddwd", [S16, S16], "llvm.x86.avx512.pmaddw.d.512"),
            ("avx512bf16", "vdpbf16ps", [Bf16, Bf16], "llvm.x86.avx512bf16.dpbf16ps.512"),
        ],
        (Arch::X86_64, 32) => &[
            ("avxvnni", "vpdpbusd", [U8, S8], "llvm.x86.avx512.vpdpbusd.256"),
            ("", "pmaddubsw", [U8, S8], "llvm.x86.avx2.pmadd.ub.sw"),
            ("avxvnni", "vpdpwssd", [S16, S16], "llvm.x86.avx512.vpdpwssd.256"),
            ("", "pmaddwd", [S16, S16], "llvm.x86.avx2.pmadd.wd"),
        ],
        (Arch::X86_64, _) => &[("", "pmaddwd", [S16, S16], "llvm.x86.sse2.pmadd.wd")],
        (Arch::Aarch64, _) => &[
            ("dotprod", "sdot", [S8, S8], "llvm.aarch64.neon.sdot.v4i32.v16i8"),
            ("dotprod", "udot", [U8, U8], "llvm.aarch64.neon.udot.v4i32.v16i8"),
            ("i8mm", "usdot", [U8, S8], "llvm.aarch64.neon.usdot.v4i32.v16i8"),
            ("bf16", "bfdot", [Bf16, Bf16], "llvm.aarch64.neon.bfdot.v4f32.v8bf16"),
        ],
    };
    let available = table.iter().filter(|(feature, ..)| feature.is_empty() || target.has(feature));
    let pmaddwd = table.iter().find(|it| it.1 == "pmaddwd").map(|it| it.3);
    available
        .map(|&(_, mnemonic, factors, intrinsic)| DotInstruction {
            mnemonic,
            intrinsic,
            factors,
            accumulates: !mnemonic.starts_with("pmadd"),
            is_approximate: mnemonic == "bfdot",
            widening: pmaddwd.filter(|_| mnemonic == "pmaddubsw"),
            is_distance: false,
        })
        .collect()
}
