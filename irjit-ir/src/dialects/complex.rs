//! The `complex` dialect: complex numbers.

use super::arith::FASTMATH;
use super::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

pub(super) const ENUMS: &[&EnumDef] = &[];

/// The type of the two parts of a complex type.
pub fn part_of(ty: &Type) -> Option<Type> {
    if let Type::Complex(part) = ty { Some(Type::clone(part)) } else { None }
}

constraints! {
    COMPLEX "a complex number of floats" => when |ty| part_of(ty).is_some_and(|it| it.is_float()),
    ANY_COMPLEX "a complex number" => when |ty| part_of(ty).is_some(),
    SIGNLESS "a signless integer" => when Type::is_signless_int,
}

const PURE: OpDef = OpDef::new(Effects::Pure);
const UNARY: OpDef = PURE
    .operands(&[one("complex", COMPLEX)])
    .results(&[one("result", COMPLEX).same_as("complex")])
    .attrs(&[FASTMATH])
    .format("$complex {fastmath<$fastmath>} attr-dict : type($complex)");
const TO_FLOAT: OpDef = UNARY.results(&[one("result", FLOAT).derived("complex", part_of)]);
const BINARY: OpDef = PURE
    .operands(&[one("lhs", COMPLEX), one("rhs", COMPLEX).same_as("lhs")])
    .results(&[one("result", COMPLEX).same_as("lhs")])
    .attrs(&[FASTMATH])
    .format("$lhs, $rhs {fastmath<$fastmath>} attr-dict : type($lhs)");
const COMPARISON: OpDef =
    BINARY.results(&[one("result", I1)]).attrs(&[]).format("$lhs, $rhs attr-dict : type($lhs)");

dialect! {
    /// The ops of the `complex` dialect.
    Complex "complex" {
        Constant "constant" => PURE
            .results(&[one("complex", ANY_COMPLEX)])
            .attrs(&[required_attr("value", AttrKind::new("an array", |it| it.as_array().is_some()))])
            .format("$value attr-dict : type($complex)")
            .verify(constant),
        Create "create" => PURE
            .operands(&[
                one("real", FLOAT).derived("complex", part_of),
                one("imaginary", FLOAT).derived("complex", part_of),
            ])
            .results(&[one("complex", COMPLEX)])
            .format("$real, $imaginary attr-dict : type($complex)"),
        Bitcast "bitcast" => PURE
            .operands(&[one("operand", ANY)])
            .results(&[one("result", ANY)])
            .format("$operand attr-dict : type($operand) to type($result)")
            .verify(bitcast),
        Re "re" => TO_FLOAT,
        Im "im" => TO_FLOAT,
        Abs "abs" => TO_FLOAT,
        Angle "angle" => TO_FLOAT,
        Conj "conj" => UNARY,
        Cos "cos" => UNARY,
        Exp "exp" => UNARY,
        ExpM1 "expm1" => UNARY,
        Log "log" => UNARY,
        Log1p "log1p" => UNARY,
        Neg "neg" => UNARY,
        Rsqrt "rsqrt" => UNARY,
        Sign "sign" => UNARY,
        Sin "sin" => UNARY,
        Sqrt "sqrt" => UNARY,
        Tan "tan" => UNARY,
        Tanh "tanh" => UNARY,
        Add "add" => BINARY,
        Sub "sub" => BINARY,
        Mul "mul" => BINARY,
        Div "div" => BINARY,
        Atan2 "atan2" => BINARY,
        Pow "pow" => BINARY,
        PowI "powi" => BINARY
            .operands(&[one("lhs", COMPLEX), one("rhs", SIGNLESS)])
            .format("$lhs, $rhs {fastmath<$fastmath>} attr-dict : type($lhs), type($rhs)"),
        Eq "eq" => COMPARISON,
        Neq "neq" => COMPARISON,
    }
}

fn constant(op: &Subject) -> Verdict {
    let ty = op.ty(op.result());
    let parts = op.attrs.get("value").and_then(Attr::as_array).unwrap_or_default();
    require!(
        op,
        parts.len() == 2 && parts.iter().all(|part| part.ty() == part_of(ty)),
        "needs two numbers that have the type of the parts of `{ty}`"
    );
    float_parts(op, ty)
}

fn float_parts(op: &Subject, ty: &Type) -> Verdict {
    match (COMPLEX.accepts)(ty) {
        true => Ok(()),
        false => Err(op.unsupported(format_args!("of `{ty}`, whose parts are not floats"))),
    }
}

fn bitcast(op: &Subject) -> Verdict {
    let (from, to) = (op.ty(op.operands[0]), op.ty(op.result()));
    if from == to {
        return Ok(());
    }
    let (complex, bits) = if part_of(from).is_some() { (from, to) } else { (to, from) };
    let width = part_of(complex).and_then(|part| part.width()).map(|width| 2 * width);
    require!(
        op,
        width.is_some() && width == bits.width() && *bits != Type::Index,
        "needs a complex type and an integer or float of its width, but has `{from}` and `{to}`"
    );
    float_parts(op, complex)
}
