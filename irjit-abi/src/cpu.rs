//! The features of this CPU, by the names that LLVM and artifacts give them.

/// Matches LLVM's name of a feature to the standard library's, where that differs.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! detect {
    ($name:expr, $detected:ident, same: [$($same:tt)*] renamed: $($llvm:literal = $rust:tt)*) => {
        match $name {
            $($same => std::arch::$detected!($same),)*
            $($llvm => std::arch::$detected!($rust),)*
            _ => false,
        }
    };
}

/// Whether this CPU has the feature that LLVM calls `name`.
#[cfg(target_arch = "x86_64")]
pub fn has(name: &str) -> bool {
    let extended = || std::arch::x86_64::__cpuid(0x8000_0001).ecx;
    match name {
        "64bit" | "cmov" | "cx8" | "fxsr" | "mmx" | "nopl" | "x87" => true,
        "sahf" => extended() & 1 != 0,
        "prfchw" => extended() & (1 << 8) != 0,
        _ => detect! {
            name, is_x86_feature_detected,
            same: ["adx" "aes" "avx" "avx2" "avx512bf16" "avx512bitalg" "avx512bw" "avx512cd"
                "avx512dq" "avx512f" "avx512fp16" "avx512ifma" "avx512vbmi" "avx512vbmi2"
                "avx512vl" "avx512vnni" "avx512vp2intersect" "avx512vpopcntdq" "avxifma"
                "avxneconvert" "avxvnni" "avxvnniint16" "avxvnniint8" "bmi2" "ermsb" "f16c" "fma"
                "gfni" "lzcnt" "movbe" "popcnt" "rdseed" "sha" "sse" "sse2" "sse3" "sse4.1"
                "sse4.2" "sse4a" "ssse3" "tbm" "vaes" "vpclmulqdq" "xsave" "xsavec" "xsaveopt"
                "xsaves"]
            renamed: "bmi" = "bmi1" "crc32" = "sse4.2" "cx16" = "cmpxchg16b" "evex512" = "avx512f"
                "pclmul" = "pclmulqdq" "rdrnd" = "rdrand"
        },
    }
}

/// Whether this CPU has the feature that LLVM calls `name`.
#[cfg(target_arch = "aarch64")]
pub fn has(name: &str) -> bool {
    detect! {
        name, is_aarch64_feature_detected,
        same: ["aes" "bf16" "crc" "dotprod" "f32mm" "f64mm" "flagm" "i8mm" "lse" "lse2" "neon"
            "rand" "rcpc" "rdm" "sha2" "sha3" "sm4" "sve" "sve2"]
        renamed: "complxnum" = "fcma" "fp-armv8" = "neon" "fp16fml" = "fhm" "fptoint" = "frintts"
            "fullfp16" = "fp16" "jsconv" = "jsconv" "rcpc-immo" = "rcpc2"
    }
}

/// Whether this CPU has the feature that LLVM calls `name`.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn has(_name: &str) -> bool {
    false
}
