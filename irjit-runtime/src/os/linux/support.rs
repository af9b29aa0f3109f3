//! The functions that LLVM calls on its own: memory routines, libm and compiler support.

use super::Library;
use half::bf16;
use std::path::Path;
use std::sync::LazyLock;

/// Links the functions by name. They are never called from Rust, so their types do not matter.
macro_rules! linked {
    ($($name:ident)*) => {
        fn linked(name: &str) -> Option<*const ()> {
            unsafe extern "C" {
                $(fn $name();)*
            }
            match name {
                $(stringify!($name) => Some($name as _),)*
                _ => None,
            }
        }
    };
}

linked! {
    acos acosf acosh acoshf asin asinf asinh asinhf atan atanf atan2 atan2f atanh atanhf
    cbrt cbrtf ceil ceilf copysign copysignf cos cosf cosh coshf erf erff erfc erfcf
    exp expf exp10 exp10f exp2 exp2f expm1 expm1f fabs fabsf fdim fdimf floor floorf fma fmaf
    fmax fmaxf fmin fminf fmod fmodf frexp frexpf hypot hypotf ldexp ldexpf lgamma lgammaf
    llrint llrintf llround llroundf log logf log10 log10f log1p log1pf log2 log2f
    lrint lrintf lround lroundf modf modff nearbyint nearbyintf nextafter nextafterf pow powf
    remainder remainderf rint rintf round roundf sin sinf sincos sincosf sinh sinhf sqrt sqrtf
    tan tanf tanh tanhf tgamma tgammaf trunc truncf
    __ashlti3 __ashrti3 __lshrti3 __multi3 __muloti4 __divti3 __modti3 __udivti3 __umodti3
    __fixsfti __fixdfti __fixunssfti __fixunsdfti __floattisf __floattidf __floatuntisf
    __floatuntidf __powisf2 __powidf2 __extendhfsf2 __truncsfhf2 __truncdfhf2
}

/// Where the rarer ones are, which not every C library has.
static SYSTEM_LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
    // SAFETY: these are the system's own libraries.
    let open = |name| unsafe { Library::open(Path::new(name)) }.ok();
    ["libm.so.6", "libgcc_s.so.1"].into_iter().filter_map(open).collect()
});

pub(crate) fn support_routine(name: &str) -> Option<usize> {
    let known = match name {
        "memcpy" => Some(libc::memcpy as _),
        "memmove" => Some(libc::memmove as _),
        "memset" => Some(libc::memset as _),
        "memcmp" | "bcmp" => Some(libc::memcmp as _),
        "snprintf" => Some(libc::snprintf as _),
        "strlen" => Some(libc::strlen as _),
        "roundeven" => Some(round_even_f64 as _),
        "roundevenf" => Some(round_even_f32 as _),
        "__truncsfbf2" => Some(f32_to_bf16 as _),
        "__truncdfbf2" => Some(f64_to_bf16 as _),
        "__extendhfdf2" => Some(f16_to_f64 as _),
        _ => linked(name),
    };
    let in_system = || SYSTEM_LIBRARIES.iter().find_map(|library| library.find(name));
    known.map(<*const ()>::expose_provenance).or_else(in_system)
}

extern "C" fn round_even_f64(value: f64) -> f64 {
    value.round_ties_even()
}

extern "C" fn round_even_f32(value: f32) -> f32 {
    value.round_ties_even()
}

// A float of 16 bits travels in the low bits of a float register, which Rust can name as an `f32`.

extern "C" fn f16_to_f64(register: f32) -> f64 {
    half::f16::from_bits(register.to_bits() as u16).into()
}

extern "C" fn f32_to_bf16(value: f32) -> f32 {
    f32::from_bits(bf16::from_f32(value).to_bits().into())
}

/// Rounds to odd on the way, so that the two steps round as one would.
extern "C" fn f64_to_bf16(value: f64) -> f32 {
    let nearest = value as f32;
    let mut bits = nearest.to_bits();
    if !value.is_nan() && f64::from(nearest) != value {
        bits -= u32::from(f64::from(nearest).abs() > value.abs());
        bits |= 1;
    }
    f32_to_bf16(f32::from_bits(bits))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn f64_rounds_to_bf16_once() {
        let halfway = 1.0 + 2f64.powi(-8);
        let tiny = 2f64.powi(-40);
        let cases = [
            (halfway, 0x3F80),
            (halfway + tiny, 0x3F81),
            (-halfway - tiny, 0xBF81),
            (halfway + 2f64.powi(-7) - tiny, 0x3F81),
            (1e300, 0x7F80),
            (1e-300, 0),
        ];
        for (value, bits) in cases {
            assert_eq!(f64_to_bf16(value).to_bits(), bits, "{value}");
        }
    }

    #[test]
    fn routines_are_found_by_name() {
        for name in ["memcpy", "sincosf", "__divti3", "__truncsfhf2", "__truncdfbf2"] {
            assert!(support_routine(name).is_some(), "{name}");
        }
        assert_eq!(support_routine("no_such_routine"), None);
    }
}
