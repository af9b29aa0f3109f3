//! The sizes of a core's data caches.

use std::sync::LazyLock;

/// The bytes in a core's data caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Caches {
    /// In the first level.
    pub l1: i64,
    /// In the second level.
    pub l2: i64,
    /// In the third level, which it shares with other cores.
    pub l3: i64,
}

impl Caches {
    /// The third level of a CPU that does not tell its own.
    const USUAL_L3: i64 = 32 << 20;

    /// The first two levels of these sizes in KiB.
    pub(crate) const fn kib(l1: i64, l2: i64) -> Self {
        Self { l1: l1 << 10, l2: l2 << 10, l3: Self::USUAL_L3 }
    }

    /// This machine's, if it tells them and they are believable: a hypervisor may make them up.
    pub(crate) fn of_host() -> Option<Self> {
        static HOST: LazyLock<Option<Caches>> = LazyLock::new(|| {
            let l3 = data_cache(3).filter(|&it| it >= 2 << 20).unwrap_or(Caches::USUAL_L3);
            let caches = Caches { l1: data_cache(1)?, l2: data_cache(2)?, l3 };
            ((8 << 10..=256 << 10).contains(&caches.l1) && caches.l2 > caches.l1)
                // A larger one is shared by a cluster of cores.
                .then(|| Caches { l2: caches.l2.min(2 << 20), ..caches })
        });
        *HOST
    }
}

/// Intel and AMD describe their caches in one form, under different leaves.
#[cfg(target_arch = "x86_64")]
fn data_cache(level: u32) -> Option<i64> {
    use std::arch::x86_64::{__cpuid, __cpuid_count};
    const KINDS_WITH_DATA: [u32; 2] = [1, 3];
    let leaves = [4, 0x8000_001d].into_iter().filter(|&leaf| __cpuid(leaf & 1 << 31).eax >= leaf);
    let mut caches = leaves.flat_map(|leaf| (0..4).map(move |at| __cpuid_count(leaf, at)));
    let cache =
        caches.find(|it| KINDS_WITH_DATA.contains(&(it.eax & 31)) && it.eax >> 5 & 7 == level)?;
    let [ways, partitions, line, sets] =
        [cache.ebx >> 22, cache.ebx >> 12 & 0x3ff, cache.ebx & 0xfff, cache.ecx];
    [ways, partitions, line, sets]
        .iter()
        .try_fold(1i64, |all, &it| all.checked_mul(i64::from(it) + 1))
}

/// ARM's own registers are privileged, so only the system can say. Linux does.
#[cfg(not(target_arch = "x86_64"))]
fn data_cache(level: u32) -> Option<i64> {
    (0..4).find_map(|at| {
        let folder = format!("/sys/devices/system/cpu/cpu0/cache/index{at}");
        let read = |name| std::fs::read_to_string(format!("{folder}/{name}")).ok();
        let is_wanted =
            read("level")?.trim() == level.to_string() && read("type")?.trim() != "Instruction";
        let kib: u32 = read("size")?.trim().strip_suffix('K')?.parse().ok()?;
        is_wanted.then_some(i64::from(kib) << 10)
    })
}
