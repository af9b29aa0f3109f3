//! CHLO: the functions that StableHLO leaves to a library.

use super::prelude::*;
use super::stablehlo::verify::{control, layout, numeric};
use super::stablehlo::{ARRAY, DENSE, ELEMENTS, FLOATS, INDICES, INEXACT, INTEGERS, OP};

pub(super) const ENUMS: &[&EnumDef] = &[];

const MAPS: OpDef = OP.results(&[one("result", ARRAY)]).verify(numeric::same_elements);
const OF_INEXACT: OpDef = MAPS.operands(&[one("operand", INEXACT)]);
const OF_FLOATS: OpDef = MAPS.operands(&[one("operand", FLOATS)]);
const ON_FLOATS: OpDef = MAPS.operands(&[one("lhs", FLOATS), one("rhs", FLOATS)]);
const TESTS: OpDef = OF_FLOATS.verify(numeric::test);

dialect! {
    /// The `chlo` dialect.
    Chlo "chlo" {
        Acos "acos" => OF_INEXACT,
        Acosh "acosh" => OF_INEXACT,
        Asin "asin" => OF_INEXACT,
        Asinh "asinh" => OF_INEXACT,
        Atan "atan" => OF_INEXACT,
        Atanh "atanh" => OF_INEXACT,
        Conj "conj" => OF_INEXACT,
        Cosh "cosh" => OF_INEXACT,
        Sinh "sinh" => OF_INEXACT,
        Tan "tan" => OF_INEXACT,
        Square "square" => MAPS.operands(&[one("operand", ELEMENTS)]),
        BesselI1e "bessel_i1e" => OF_FLOATS,
        Digamma "digamma" => OF_FLOATS,
        Erf "erf" => OF_FLOATS,
        Erfc "erfc" => OF_FLOATS,
        ErfInv "erf_inv" => OF_FLOATS,
        Lgamma "lgamma" => OF_FLOATS,
        IsInf "is_inf" => TESTS,
        IsNegInf "is_neg_inf" => TESTS,
        IsPosInf "is_pos_inf" => TESTS,
        MulHi "mulhi" => MAPS.operands(&[one("lhs", INTEGERS), one("rhs", INTEGERS)]),
        NextAfter "next_after" => ON_FLOATS,
        Polygamma "polygamma" => ON_FLOATS,
        Zeta "zeta" => ON_FLOATS,
        Constant "constant" => MAPS.attrs(&[required_attr("value", DENSE)]).verify(layout::constant),
        TopK "top_k" => OP
            .operands(&[one("operand", ELEMENTS)])
            .results(&[one("values", ELEMENTS), one("indices", INDICES)])
            .attrs(&[required_attr("k", AttrKind::I64)])
            .verify(control::top_k),
    }
}
