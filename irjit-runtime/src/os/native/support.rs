//! The functions that LLVM calls on its own: memory routines, libm and compiler support.

use crate::os::{Routine, routine};
use half::{bf16, f16};

/// Makes `$find`, which looks among these functions of the C library.
macro_rules! linked {
    ($find:ident: $($params:tt -> $result:ty: $($name:ident)*;)*) => {
        fn $find(name: &str) -> Option<Routine> {
            unsafe extern "C" {
                $($(fn $name $params -> $result;)*)*
            }
            match name {
                $($(stringify!($name) => Some(linked!(@routine $name $params)),)*)*
                _ => None,
            }
        }
    };
    (@routine $name:ident ($($param:ident: $ty:ty),*)) => { routine!($name($($param),*)) };
}

linked! { libm:
    (x: f64) -> f64: acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 expm1 fabs
        floor log log10 log1p log2 nearbyint rint round sin sinh sqrt tan tanh tgamma trunc;
    (x: f32) -> f32: acosf acoshf asinf asinhf atanf atanhf cbrtf ceilf cosf coshf erff erfcf expf
        exp2f expm1f floorf logf log10f log1pf log2f nearbyintf rintf roundf sinf sinhf sqrtf tanf
        tanhf tgammaf truncf;
    (x: f64, y: f64) -> f64: atan2 copysign fdim fmax fmin fmod nextafter pow remainder;
    (x: f32, y: f32) -> f32: atan2f copysignf fdimf fmaxf fminf fmodf nextafterf powf remainderf;
    (x: f64, y: f64, z: f64) -> f64: fma;
    (x: f32, y: f32, z: f32) -> f32: fmaf;
    (x: f64, exponent: i32) -> f64: ldexp;
}

/// Makes `$find`, which looks among the functions that are defined here.
macro_rules! defined {
    ($find:ident: $($symbol:literal => |$($param:ident: $ty:ty),*| -> $result:ty $body:block)*) => {
        fn $find(name: &str) -> Option<Routine> {
            match name {
                $($symbol => {
                    unsafe extern "C" fn function($($param: $ty),*) -> $result $body
                    Some(routine!(function($($param),*)))
                })*
                _ => None,
            }
        }
    };
}

// A float of 16 bits travels in the low bits of a float register, which Rust can name as an `f32`.
// Compiled code checks a divisor before it divides.
defined! { compiler_support:
    "__ashlti3" => |x: i128, bits: u32| -> i128 { x.wrapping_shl(bits) }
    "__ashrti3" => |x: i128, bits: u32| -> i128 { x.wrapping_shr(bits) }
    "__lshrti3" => |x: u128, bits: u32| -> u128 { x.wrapping_shr(bits) }
    "__multi3" => |x: i128, y: i128| -> i128 { x.wrapping_mul(y) }
    "__divti3" => |x: i128, y: i128| -> i128 { x.wrapping_div(y) }
    "__modti3" => |x: i128, y: i128| -> i128 { x.wrapping_rem(y) }
    "__udivti3" => |x: u128, y: u128| -> u128 { x / y }
    "__umodti3" => |x: u128, y: u128| -> u128 { x % y }
    "__fixsfti" => |x: f32| -> i128 { x as i128 }
    "__fixdfti" => |x: f64| -> i128 { x as i128 }
    "__fixunssfti" => |x: f32| -> u128 { x as u128 }
    "__fixunsdfti" => |x: f64| -> u128 { x as u128 }
    "__floattisf" => |x: i128| -> f32 { x as f32 }
    "__floattidf" => |x: i128| -> f64 { x as f64 }
    "__floatuntisf" => |x: u128| -> f32 { x as f32 }
    "__floatuntidf" => |x: u128| -> f64 { x as f64 }
    "__powisf2" => |x: f32, n: i32| -> f32 { x.powi(n) }
    "__powidf2" => |x: f64, n: i32| -> f64 { x.powi(n) }
    "__extendhfsf2" => |x: f32| -> f32 { f16::from_bits(x.to_bits() as u16).into() }
    "__extendhfdf2" => |x: f32| -> f64 { f16::from_bits(x.to_bits() as u16).into() }
    "__truncsfhf2" => |x: f32| -> f32 { to_f16(x) }
    "__truncdfhf2" => |x: f64| -> f32 { to_f16(rounded_to_odd(x)) }
    "__truncsfbf2" => |x: f32| -> f32 { to_bf16(x) }
    "__truncdfbf2" => |x: f64| -> f32 { to_bf16(rounded_to_odd(x)) }
    "fabsf" => |x: f32| -> f32 { x.abs() }
    "hypot" => |x: f64, y: f64| -> f64 { x.hypot(y) }
    "hypotf" => |x: f32, y: f32| -> f32 { x.hypot(y) }
    "ldexpf" => |x: f32, n: i32| -> f32 { (f64::from(x) * 2f64.powi(n.clamp(-400, 400))) as f32 }
    "roundeven" => |x: f64| -> f64 { x.round_ties_even() }
    "roundevenf" => |x: f32| -> f32 { x.round_ties_even() }
}

// LLVM takes GNU's extensions for granted.
defined! { stand_ins:
    "exp10" => |x: f64| -> f64 { 10f64.powf(x) }
    "exp10f" => |x: f32| -> f32 { 10f32.powf(x) }
    "sincos" => |x: f64, sine: &mut Place<f64>, cosine: &mut Place<f64>| -> () {
        (*sine, *cosine) = (Place::new(x.sin()), Place::new(x.cos()));
    }
    "sincosf" => |x: f32, sine: &mut Place<f32>, cosine: &mut Place<f32>| -> () {
        (*sine, *cosine) = (Place::new(x.sin()), Place::new(x.cos()));
    }
}

type Place<T> = std::mem::MaybeUninit<T>;

fn memory(name: &str) -> Option<Routine> {
    Some(match name {
        "memcpy" => routine!(libc::memcpy(to, from, len)),
        "memmove" => routine!(libc::memmove(to, from, len)),
        "memset" => routine!(libc::memset(to, byte, len)),
        "memcmp" | "bcmp" => routine!(libc::memcmp(left, right, len)),
        "strlen" => routine!(libc::strlen(text)),
        _ => return None,
    })
}

pub(crate) fn support_routine(name: &str) -> Option<Routine> {
    let places = [memory, libm, compiler_support, super::system::system_routine, stand_ins];
    places.into_iter().find_map(|find| find(name))
}

fn to_f16(value: f32) -> f32 {
    f32::from_bits(f16::from_f32(value).to_bits().into())
}

fn to_bf16(value: f32) -> f32 {
    f32::from_bits(bf16::from_f32(value).to_bits().into())
}

/// With a last bit of one if it is inexact, so that rounding it further rounds as one step would.
fn rounded_to_odd(value: f64) -> f32 {
    let nearest = value as f32;
    let mut bits = nearest.to_bits();
    if !value.is_nan() && f64::from(nearest) != value {
        bits -= u32::from(f64::from(nearest).abs() > value.abs());
        bits |= 1;
    }
    f32::from_bits(bits)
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
            assert_eq!(to_bf16(rounded_to_odd(value)).to_bits(), bits, "{value}");
        }
    }

    /// Mixed arguments and wide results are where the conventions of x86-64 differ.
    #[test]
    fn routines_have_the_artifacts_convention() {
        use irjit_abi::in_artifact_convention;
        type Scale = in_artifact_convention!(unsafe fn(f64, i32) -> f64);
        type Divide = in_artifact_convention!(unsafe fn(i128, i128) -> i128);
        let find = |name| support_routine(name).unwrap().address();
        // SAFETY: these are the routines' types.
        unsafe {
            assert_eq!(std::mem::transmute::<usize, Scale>(find("ldexp"))(1.5, 3), 12.0);
            let divide = std::mem::transmute::<usize, Divide>(find("__divti3"));
            assert_eq!(divide(-(3 << 100), 3), -(1 << 100));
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
