//! The `math` dialect: elementary functions.

use super::arith::{ELEMENTWISE, FLOAT_BINARY, FLOAT_UNARY, INT_BINARY};
use super::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

pub(super) const ENUMS: &[&EnumDef] = &[];

const CLASSIFY: OpDef = FLOAT_UNARY.results(&[one("result", BOOL_LIKE).mask_of("operand")]);
const INT_UNARY: OpDef = ELEMENTWISE
    .operands(&[one("operand", INT_LIKE)])
    .results(&[one("result", INT_LIKE).same_as("operand")])
    .format("$operand attr-dict : type($operand)");

dialect! {
    /// The ops of the `math` dialect.
    Math "math" {
        AbsF "absf" => FLOAT_UNARY,
        Acos "acos" => FLOAT_UNARY,
        Acosh "acosh" => FLOAT_UNARY,
        Asin "asin" => FLOAT_UNARY,
        Asinh "asinh" => FLOAT_UNARY,
        Atan "atan" => FLOAT_UNARY,
        Atanh "atanh" => FLOAT_UNARY,
        Cbrt "cbrt" => FLOAT_UNARY,
        Ceil "ceil" => FLOAT_UNARY,
        Cos "cos" => FLOAT_UNARY,
        Cosh "cosh" => FLOAT_UNARY,
        Erf "erf" => FLOAT_UNARY,
        Erfc "erfc" => FLOAT_UNARY,
        Exp "exp" => FLOAT_UNARY,
        Exp2 "exp2" => FLOAT_UNARY,
        ExpM1 "expm1" => FLOAT_UNARY,
        Floor "floor" => FLOAT_UNARY,
        Log "log" => FLOAT_UNARY,
        Log10 "log10" => FLOAT_UNARY,
        Log1p "log1p" => FLOAT_UNARY,
        Log2 "log2" => FLOAT_UNARY,
        Round "round" => FLOAT_UNARY,
        RoundEven "roundeven" => FLOAT_UNARY,
        Rsqrt "rsqrt" => FLOAT_UNARY,
        Sin "sin" => FLOAT_UNARY,
        Sinh "sinh" => FLOAT_UNARY,
        Sqrt "sqrt" => FLOAT_UNARY,
        Tan "tan" => FLOAT_UNARY,
        Tanh "tanh" => FLOAT_UNARY,
        Trunc "trunc" => FLOAT_UNARY,
        Atan2 "atan2" => FLOAT_BINARY,
        CopySign "copysign" => FLOAT_BINARY,
        PowF "powf" => FLOAT_BINARY,
        IsFinite "isfinite" => CLASSIFY,
        IsInf "isinf" => CLASSIFY,
        IsNaN "isnan" => CLASSIFY,
        IsNormal "isnormal" => CLASSIFY,
        AbsI "absi" => INT_UNARY,
        Ctlz "ctlz" => INT_UNARY,
        CtPop "ctpop" => INT_UNARY,
        Cttz "cttz" => INT_UNARY,
        IPowI "ipowi" => INT_BINARY.effects(Effects::Checked),
        FPowI "fpowi" => FLOAT_BINARY
            .operands(&[one("lhs", FLOAT_LIKE), one("rhs", INT_LIKE)])
            .format("$lhs, $rhs {fastmath<$fastmath>} attr-dict : type($lhs), type($rhs)")
            .verify(exponent_has_the_base_shape),
        SinCos "sincos" => FLOAT_UNARY
            .results(&[one("sin", FLOAT_LIKE).same_as("operand"), one("cos", FLOAT_LIKE).same_as("operand")]),
        Fma "fma" => FLOAT_BINARY
            .operands(&[
                one("lhs", FLOAT_LIKE),
                one("rhs", FLOAT_LIKE).same_as("lhs"),
                one("addend", FLOAT_LIKE).same_as("lhs"),
            ])
            .format("$lhs, $rhs, $addend {fastmath<$fastmath>} attr-dict : type($lhs)"),
        ClampF "clampf" => FLOAT_UNARY
            .operands(&[
                one("operand", FLOAT_LIKE),
                one("min", FLOAT_LIKE).same_as("operand"),
                one("max", FLOAT_LIKE).same_as("operand"),
            ])
            .format("$operand to [$min, $max] {fastmath<$fastmath>} attr-dict : type($operand)"),
    }
}

fn exponent_has_the_base_shape(op: &Subject) -> Verdict {
    let [base, exponent] = op.first_operands().map(|value| op.ty(value));
    require!(
        op,
        base.with_element(exponent.element().clone()) == *exponent,
        "needs an exponent with the shape of `{base}`, but has `{exponent}`"
    );
    Ok(())
}
