//! The `scf` dialect: loops and conditionals as regions.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

const YIELD: OpKind = OpKind::Scf(Scf::Yield);

dialect! {
    /// The ops of the `scf` dialect.
    Scf "scf" {
        For "for" => OpDef::new(Effects::Control)
            .operands(&[
                one("lowerBound", INT_OR_INDEX),
                one("upperBound", INT_OR_INDEX).same_as("lowerBound"),
                one("step", INT_OR_INDEX).same_as("lowerBound"),
                many("initArgs", ANY).carried(),
            ])
            .results(&[many("results", ANY).same_as("initArgs")])
            .attrs(&[optional_attr("unsignedCmp", AttrKind::UNIT)])
            .regions(&[region("region", Blocks::One).ended_by(YIELD)])
            .flow(Flow::Loop),
        If "if" => OpDef::new(Effects::Control)
            .operands(&[one("condition", I1)])
            .results(&[many("results", ANY)])
            .regions(&[
                region("thenRegion", Blocks::One).ended_by(YIELD),
                region("elseRegion", Blocks::AtMostOne).ended_by(YIELD),
            ])
            .flow(Flow::Yields),
        While "while" => OpDef::new(Effects::Control)
            .operands(&[many("inits", ANY).carried()])
            .results(&[many("results", ANY)])
            .regions(&[region("before", Blocks::One), region("after", Blocks::One)])
            .flow(Flow::While),
        Condition "condition" => OpDef::new(Effects::Control)
            .operands(&[one("condition", I1), many("args", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::Scf(Scf::While)])
            .format("($condition) attr-dict {$args : type($args)}"),
        ExecuteRegion "execute_region" => OpDef::new(Effects::Control)
            .results(&[many("results", ANY)])
            .attrs(&[optional_attr("no_inline", AttrKind::UNIT)])
            .regions(&[region("region", Blocks::Any)])
            .flow(Flow::Yields),
        Yield "yield" => OpDef::new(Effects::Control)
            .operands(&[many("results", ANY)])
            .with(Traits::TERMINATOR)
            .format("attr-dict {$results : type($results)}"),
    }
}
