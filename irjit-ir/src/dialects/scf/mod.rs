//! The `scf` dialect: loops and conditionals as regions.

pub(super) mod syntax;
pub(super) mod verify;

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

const YIELD: OpKind = OpKind::Scf(Scf::Yield);

/// The attributes with the lower bounds, upper bounds and steps of an `scf.forall`, whose dynamic
/// entries are its first three groups of operands.
pub const FORALL_RANGES: [&str; 3] = ["staticLowerBound", "staticUpperBound", "staticStep"];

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
            .flow(Flow::Loop)
            .syntax(syntax::FOR)
            .verify(verify::for_loop),
        If "if" => OpDef::new(Effects::Control)
            .operands(&[one("condition", I1)])
            .results(&[many("results", ANY)])
            .regions(&[
                region("thenRegion", Blocks::One).ended_by(YIELD),
                region("elseRegion", Blocks::AtMostOne).ended_by(YIELD),
            ])
            .flow(Flow::Yields)
            .syntax(syntax::IF)
            .verify(verify::alternatives),
        While "while" => OpDef::new(Effects::Control)
            .operands(&[many("inits", ANY).carried()])
            .results(&[many("results", ANY)])
            .regions(&[region("before", Blocks::One), region("after", Blocks::One)])
            .flow(Flow::While)
            .syntax(syntax::WHILE)
            .verify(verify::while_loop),
        Condition "condition" => OpDef::new(Effects::Control)
            .operands(&[one("condition", I1), many("args", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::Scf(Scf::While)])
            .format("($condition) attr-dict {$args : type($args)}"),
        ExecuteRegion "execute_region" => OpDef::new(Effects::Control)
            .results(&[many("results", ANY)])
            .attrs(&[optional_attr("no_inline", AttrKind::UNIT)])
            .regions(&[region("region", Blocks::Any)])
            .flow(Flow::Yields)
            .syntax(syntax::SCOPE)
            .verify(verify::execute_region),
        IndexSwitch "index_switch" => OpDef::new(Effects::Control)
            .operands(&[one("arg", INDEX)])
            .results(&[many("results", ANY)])
            .attrs(&[required_attr("cases", AttrKind::I64_ARRAY)])
            .regions(&[
                region("defaultRegion", Blocks::One).ended_by(YIELD),
                region("caseRegions", Blocks::One).ended_by(YIELD).repeated(),
            ])
            .flow(Flow::Yields)
            .syntax(syntax::SWITCH)
            .verify(verify::index_switch),

        /// Its reductions cannot be over memrefs or functions, so nothing flows through it.
        Parallel "parallel" => OpDef::new(Effects::Control)
            .operands(&[
                many("lowerBound", INDEX),
                many("upperBound", INDEX),
                many("step", INDEX),
                many("initVals", ANY),
            ])
            .results(&[many("results", ANY).same_as("initVals")])
            .regions(&[region("region", Blocks::One).ended_by(OpKind::Scf(Scf::Reduce))])
            .syntax(syntax::PARALLEL)
            .verify(verify::parallel),
        Reduce "reduce" => OpDef::new(Effects::Control)
            .operands(&[many("operands", ANY)])
            .regions(&[region("reductions", Blocks::One).repeated()])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::Scf(Scf::Parallel)])
            .syntax(syntax::REDUCE)
            .verify(verify::reduce),
        ReduceReturn "reduce.return" => OpDef::new(Effects::Control)
            .operands(&[one("result", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::Scf(Scf::Reduce)])
            .format("$result attr-dict : type($result)"),
        /// The arguments of its body are the induction variables, then the shared outputs.
        Forall "forall" => OpDef::new(Effects::Control)
            .operands(&[
                many("dynamicLowerBound", INDEX),
                many("dynamicUpperBound", INDEX),
                many("dynamicStep", INDEX),
                many("outputs", RANKED_TENSOR),
            ])
            .results(&[many("results", ANY).same_as("outputs")])
            .attrs(&[
                required_attr(FORALL_RANGES[0], AttrKind::I64_ARRAY),
                required_attr(FORALL_RANGES[1], AttrKind::I64_ARRAY),
                required_attr(FORALL_RANGES[2], AttrKind::I64_ARRAY),
                optional_attr("mapping", AttrKind::new("an array", |it| it.as_array().is_some())),
            ])
            .regions(&[region("region", Blocks::One).ended_by(OpKind::Scf(Scf::InParallel))])
            .syntax(syntax::FORALL)
            .verify(verify::forall),
        InParallel "forall.in_parallel" => OpDef::new(Effects::Control)
            .regions(&[region("region", Blocks::One)])
            .with(Traits::TERMINATOR.union(Traits::NO_TERMINATOR))
            .parents(&[OpKind::Scf(Scf::Forall)])
            .format("$region attr-dict")
            .verify(verify::in_parallel),

        Yield "yield" => OpDef::new(Effects::Control)
            .operands(&[many("results", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[
                OpKind::Scf(Scf::ExecuteRegion),
                OpKind::Scf(Scf::For),
                OpKind::Scf(Scf::If),
                OpKind::Scf(Scf::IndexSwitch),
                OpKind::Scf(Scf::While),
                OpKind::Irjit(super::Irjit::Parallel),
            ])
            .format("attr-dict {$results : type($results)}"),
    }
}
