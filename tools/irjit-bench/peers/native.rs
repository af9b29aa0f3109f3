//! The peers in Rust, as a library that the benchmark compiles for the CPU it runs on.

#![allow(dead_code)]

#[path = "../benches/peers/data.rs"]
mod data;
#[path = "../benches/peers/plain/mod.rs"]
mod plain;

/// The kernel whose name is these bytes.
#[unsafe(no_mangle)]
unsafe extern "C" fn find_kernel(name: *const u8, len: usize) -> Option<plain::Kernel> {
    // SAFETY: the caller passes the parts of a `str`.
    plain::find(str::from_utf8(unsafe { std::slice::from_raw_parts(name, len) }).ok()?)
}

/// Does nothing but independent fused multiply-adds in the widest registers, and gives the number
/// of floating-point operations.
#[cfg(any(target_feature = "fma", target_arch = "aarch64"))]
#[unsafe(no_mangle)]
extern "C" fn saturate_fma_units() -> usize {
    #[cfg(target_arch = "aarch64")]
    use std::arch::aarch64::{vdupq_n_f32 as splat, vfmaq_f32 as fma};
    #[cfg(all(target_arch = "x86_64", not(target_feature = "avx512f")))]
    use std::arch::x86_64::{_mm256_fmadd_ps as fma, _mm256_set1_ps as splat};
    #[cfg(target_feature = "avx512f")]
    use std::arch::x86_64::{_mm512_fmadd_ps as fma, _mm512_set1_ps as splat};
    use std::hint::black_box;

    const CHAINS: usize = if cfg!(target_arch = "aarch64") { 24 } else { 12 };
    const ROUNDS: usize = 100_000;
    // SAFETY: this library is compiled for the host, which has these instructions.
    unsafe {
        let half = black_box(splat(0.5));
        let mut chains = black_box([splat(1.0); CHAINS]);
        for _ in 0..ROUNDS {
            chains = chains.map(|chain| fma(chain, half, half));
        }
        2 * ROUNDS * size_of_val(&black_box(chains)) / size_of::<f32>()
    }
}
