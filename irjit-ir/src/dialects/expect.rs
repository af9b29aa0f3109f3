//! The `check` dialect, with which StableHLO's tests state their answers.

use super::prelude::*;
use super::stablehlo::verify::numeric;
use super::stablehlo::{ARRAY, DENSE, OP};

pub(super) const ENUMS: &[&EnumDef] = &[];

const TOLERANCE: AttrDef =
    optional_attr("tolerance", AttrKind::new("a float", |it| it.as_float().is_some()));
const VALUE: AttrDef = required_attr("value", DENSE);
const COUNT: AttrKind = AttrKind::new("an integer", |it| it.as_int().is_some());

const COMPARES: OpDef = OP
    .effects(Effects::Checked)
    .operands(&[one("actual", ARRAY), one("expected", ARRAY)])
    .verify(numeric::expectation);
const WITH_CONSTANT: OpDef = COMPARES.operands(&[one("actual", ARRAY)]);

dialect! {
    /// The `check` dialect.
    Expect "check" {
        Eq "expect_eq" => COMPARES,
        EqConst "expect_eq_const" => WITH_CONSTANT.attrs(&[VALUE]),
        AlmostEq "expect_almost_eq" => COMPARES.attrs(&[TOLERANCE]),
        AlmostEqConst "expect_almost_eq_const" => WITH_CONSTANT.attrs(&[VALUE, TOLERANCE]),
        Close "expect_close" => COMPARES.attrs(&[
            optional_attr("min_ulp_difference", COUNT),
            optional_attr("max_ulp_difference", COUNT),
        ]),
    }
}
