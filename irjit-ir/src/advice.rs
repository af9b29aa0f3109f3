//! What to tell someone who knows Rust and is new to MLIR, for the mistakes that they make first.

use crate::diagnostic::Diagnostic;
use crate::ir::Type;
use crate::table::Constraint;

const UNSIGNED: &str = "integers have no sign in MLIR, and the op chooses one, as `arith.divui` does: \
    write `iN`, and mark the argument or result `{irjit.unsigned}` to get `uN` in Rust";

/// For a parser that wanted `expected`, where `rest` is what it found and `before` all that precedes.
pub(crate) fn for_syntax(expected: &str, before: &str, rest: &str) -> Option<String> {
    let is_name = |it: char| it.is_ascii_alphanumeric() || "_$.".contains(it);
    let follows_value = before.trim_end_matches(is_name).ends_with('%');
    let after_value = rest.strip_prefix('%').map(|name| name.trim_start_matches(is_name));
    // A list of indices seems to end before a literal.
    let in_indices = expected == "`]`" && (before.ends_with('[') || rest.starts_with(','));
    let rest = if in_indices { rest.trim_start_matches([',', ' ']) } else { rest };
    let number = rest.strip_prefix('-').unwrap_or(rest);
    let wants_value = in_indices || expected.starts_with("a value");
    if rest.starts_with('[') && follows_value || after_value.is_some_and(|it| it.starts_with('[')) {
        let help = "an element is read by an op of its own, as in `%x = memref.load %a[%i] : \
                    memref<?xf32>`, and written by `memref.store`. For a tensor, use `tensor.extract`";
        Some(help.into())
    } else if wants_value && number.starts_with(|it: char| it.is_ascii_digit()) {
        let len = rest.len() - number.trim_start_matches(is_name).len();
        let literal = &rest[..len.min(40)];
        let ty = if literal.contains('.') { "f32" } else { "index" };
        Some(format!(
            "an operand cannot be a literal: define it first, with the type that it needs, as in \
             `%c = arith.constant {literal} : {ty}`"
        ))
    } else if expected == "`:`" {
        let help = "types are not inferred: an op ends with its type, as in `arith.addf %a, %b : \
                    f32`, and an argument has one, as in `%a: f32`";
        Some(help.into())
    } else {
        None
    }
}

/// For a word that is a type in Rust or C.
pub(crate) fn for_type_name(word: &str) -> Option<String> {
    let ours = match word {
        "u8" | "u16" | "u32" | "u64" | "u128" => return Some(UNSIGNED.replace('N', &word[1..])),
        "usize" | "isize" => "index",
        "bool" => "i1",
        "int" => "i32",
        "float" => "f32",
        "double" => "f64",
        _ => return None,
    };
    Some(format!("MLIR calls it `{ours}`"))
}

/// Adds to an error on a value of type `ty` why an integer with a sign will not do, if it is one.
pub(crate) fn on_sign(error: Diagnostic, ty: &Type) -> Diagnostic {
    match ty.element() {
        element @ Type::Int(int) if !element.is_signless_int() => {
            error.with_help(UNSIGNED.replace('N', &int.width.to_string()))
        }
        _ => error,
    }
}

/// The same, for an error that `ty` does not meet `constraint`.
pub(crate) fn on_constraint(error: Diagnostic, constraint: Constraint, ty: &Type) -> Diagnostic {
    if constraint.what.contains("signless") { on_sign(error, ty) } else { error }
}

/// For an op that stands for an instruction of one kind of CPU.
pub(crate) fn for_intrinsic(name: &str) -> Option<&'static str> {
    const PREFIXES: &[&str] = &[
        "x86.",
        "x86vector.",
        "amx.",
        "avx512.",
        "arm_neon.",
        "arm_sve.",
        "arm_sme.",
        "llvm.x86.",
        "llvm.aarch64.",
        "llvm.call_intrinsic",
    ];
    PREFIXES.iter().any(|prefix| name.starts_with(prefix)).then_some(
        "a kernel must run on any CPU, so say what it computes with `arith`, `math`, `vector` or \
         `linalg` ops, from which irjit selects instructions. `cargo irjit lower --emit asm` shows which",
    )
}
