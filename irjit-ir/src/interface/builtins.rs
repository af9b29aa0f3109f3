//! The declarations that irjit provides itself: MLIR's runner utilities, and libm.

use crate::dialects::llvm;
use crate::ir::{FloatKind, FunctionType, Type};
use irjit_abi::symbol::{PrintStyle, PrintedElement};
use std::sync::Arc;

/// What a built-in function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// Prints its one memref or tensor.
    PrintMemRef(PrintedElement, PrintStyle),
    /// Prints its one argument as a signed integer, with no newline.
    PrintSigned,
    /// Prints its one argument as an unsigned integer, with no newline.
    PrintUnsigned,
    /// Prints its one float, with no newline.
    PrintFloat,
    /// Prints this text.
    PrintText(&'static str),
    /// Prints the C string that its pointer points to, which makes its callers unsafe.
    PrintString,
    /// Prints its one memref of `f32` as a list.
    PrintFloats,
    /// Would make memory known to a GPU, which needs no telling.
    Register,
    /// Counts the elements in which its two memrefs or tensors differ.
    VerifyMemRef {
        /// What they hold.
        element: PrintedElement,
        /// Whether their layouts must agree. That of a tensor is the compiler's own choice.
        same_layout: bool,
    },
    /// Reports a rate on standard error.
    PrintFlops,
    /// Gives the wall clock in seconds, as an `f64`.
    Clock,
    /// Gives a clock in nanoseconds, as an `i64`.
    NanoTime,
    /// Is the C function of the same name, whose arguments and result are all `f32` or all `f64`.
    Libm,
}

const LIBM_UNARY: &[&str] = &[
    "acos",
    "acosh",
    "asin",
    "asinh",
    "atan",
    "atanh",
    "cbrt",
    "ceil",
    "cos",
    "cosh",
    "erf",
    "erfc",
    "exp",
    "exp2",
    "expm1",
    "fabs",
    "floor",
    "log",
    "log10",
    "log1p",
    "log2",
    "nearbyint",
    "rint",
    "round",
    "sin",
    "sinh",
    "sqrt",
    "tan",
    "tanh",
    "tgamma",
    "trunc",
];
const LIBM_BINARY: &[&str] = &[
    "atan2",
    "copysign",
    "fdim",
    "fmax",
    "fmin",
    "fmod",
    "hypot",
    "nextafter",
    "pow",
    "remainder",
];

impl Builtin {
    /// The built-in with this name and type.
    pub fn find(name: &str, ty: &FunctionType) -> Option<Self> {
        let name = name.strip_prefix("_mlir_ciface_").unwrap_or(name);
        Some(match (name, &ty.inputs[..], &ty.results[..]) {
            ("printI64", [int], []) if is_64_bits(int) => Self::PrintSigned,
            ("printU64", [int], []) if is_64_bits(int) => Self::PrintUnsigned,
            ("printF16", [Type::Float(FloatKind::F16)], [])
            | ("printBF16", [Type::Float(FloatKind::BF16)], [])
            | ("printF32", [Type::Float(FloatKind::F32)], [])
            | ("printF64", [Type::Float(FloatKind::F64)], []) => Self::PrintFloat,
            ("printOpen", [], []) => Self::PrintText("( "),
            ("printClose", [], []) => Self::PrintText(" )"),
            ("printComma", [], []) => Self::PrintText(", "),
            ("printNewline", [], []) => Self::PrintText("\n"),
            ("printString", [text], []) if llvm::is_pointer(text) => Self::PrintString,
            ("printMemrefVector4x4xf32", [array], []) if is_matrix_of_4x4(array) => {
                Self::PrintMemRef(PrintedElement::Vector4x4F32, PrintStyle::Ranked)
            }
            ("mcuPrintFloat", [array], []) if is_list_of_floats(array) => Self::PrintFloats,
            (_, [array, ..], []) if array.is_memref() && is_registration(name) => Self::Register,
            ("printFlops", [Type::Float(FloatKind::F64)], []) => Self::PrintFlops,
            ("rtclock", [], [Type::Float(FloatKind::F64)]) => Self::Clock,
            ("nanoTime", [], [int]) if is_64_bits(int) => Self::NanoTime,
            (_, [array], []) => {
                // These were once called `print_memref_f32` and `print_memref_2d_f32`.
                if let Some(old) = name.strip_prefix("print_memref_") {
                    return Self::print_memref(&old.to_uppercase().replace("D_", "d"), array);
                }
                return Self::print_memref(name.strip_prefix("printMemref")?, array);
            }
            (_, inputs, [result]) if is_libm(name, inputs, result) => Self::Libm,
            (_, [actual, expected], [count])
                if actual == expected && actual.is_unranked() && is_64_bits(count) =>
            {
                let element = element_named(name.strip_prefix("verifyMemRef")?, actual)?;
                Self::VerifyMemRef { element, same_layout: actual.is_memref() }
            }
            _ => return None,
        })
    }

    fn print_memref(suffix: &str, array: &Type) -> Option<Self> {
        let ranked = format!("{}d", array.rank());
        let (style, element) = match (suffix.strip_prefix("Shape"), suffix.strip_prefix(&ranked)) {
            (Some(element), _) if array.is_unranked() => (PrintStyle::Shape, element),
            (_, Some(element)) if !array.is_unranked() => (PrintStyle::Ranked, element),
            _ if array.is_unranked() => (PrintStyle::Unranked, suffix),
            _ => return None,
        };
        Some(Self::PrintMemRef(element_named(element, array)?, style))
    }
}

/// The element type that a utility's name ends in, if `array` holds it.
fn element_named(suffix: &str, array: &Type) -> Option<PrintedElement> {
    let (element, ty) = match suffix {
        "I8" => (PrintedElement::I8, Type::I8),
        "I16" => (PrintedElement::I16, Type::I16),
        "I32" => (PrintedElement::I32, Type::I32),
        "I64" => (PrintedElement::I64, Type::I64),
        "Ind" => (PrintedElement::Index, Type::Index),
        "F16" => (PrintedElement::F16, Type::Float(FloatKind::F16)),
        "BF16" => (PrintedElement::BF16, Type::Float(FloatKind::BF16)),
        "F32" => (PrintedElement::F32, Type::F32),
        "F64" => (PrintedElement::F64, Type::F64),
        "C32" => (PrintedElement::Complex32, Type::Complex(Arc::new(Type::F32))),
        "C64" => (PrintedElement::Complex64, Type::Complex(Arc::new(Type::F64))),
        _ => return None,
    };
    let actual = array.element();
    let same_integer =
        actual.is_int_or_index() && ty.is_int_or_index() && actual.width() == ty.width();
    let is_array = array.is_memref() || array.is_tensor();
    (is_array && (*actual == ty || same_integer)).then_some(element)
}

fn is_list_of_floats(ty: &Type) -> bool {
    ty.is_memref() && ty.rank() == 1 && *ty.element() == Type::F32
}

/// `mcuMemHostRegister`, `mgpuMemHostRegisterFloat` and their kin.
fn is_registration(name: &str) -> bool {
    let verb = name.strip_prefix("mcuMemHost").or_else(|| name.strip_prefix("mgpuMemHost"));
    verb.is_some_and(|verb| verb.starts_with("Register") || verb.starts_with("Unregister"))
}

fn is_matrix_of_4x4(ty: &Type) -> bool {
    let is_4x4 = |vector: &Type| {
        matches!(vector, Type::Vector(it) if it.element == Type::F32)
            && vector.static_shape().is_some_and(|shape| shape[..] == [4, 4])
    };
    matches!(ty, Type::MemRef(it) if !ty.is_unranked() && ty.rank() == 2 && is_4x4(&it.element))
}

fn is_libm(name: &str, inputs: &[Type], result: &Type) -> bool {
    let base = match result {
        Type::Float(FloatKind::F32) => name.strip_suffix('f'),
        Type::Float(FloatKind::F64) => Some(name),
        _ => None,
    };
    let names: &[&str] = match inputs.len() {
        1 => LIBM_UNARY,
        2 => LIBM_BINARY,
        3 => &["fma"],
        _ => &[],
    };
    base.is_some_and(|base| names.contains(&base)) && inputs.iter().all(|input| input == result)
}

fn is_64_bits(ty: &Type) -> bool {
    ty.is_int_or_index() && ty.width() == Some(64)
}
