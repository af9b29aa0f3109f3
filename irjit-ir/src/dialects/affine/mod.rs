//! The `affine` dialect: loops and accesses whose indices are affine functions.

mod operands;
mod syntax;
mod verify;

use super::arith::AtomicKind;
use super::memref::{DMA_START, IS_DATA_CACHE, IS_WRITE, LOCALITY};
use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

const YIELD: OpKind = OpKind::Affine(Affine::Yield);
const MAP: AttrDef = required_attr("map", AttrKind::MAP);
const INDICES: Slot = many("indices", INDEX);
const READ: Slot = one("memref", RANKED_MEMREF).read();
const WRITTEN: Slot = one("memref", RANKED_MEMREF).written();
const BASIS: AttrDef = required_attr("static_basis", AttrKind::I64_ARRAY);

const GROUPS: AttrKind = AttrKind::new("`dense` elements of `i32`", |it| {
    it.as_dense().is_some_and(|dense| *dense.ty.element() == Type::I32)
});
const REDUCTIONS: AttrKind = AttrKind::new("an array of kinds of update", |it| {
    AttrKind::all(it, |kind| AtomicKind::from_attr(kind).is_some())
});
const SET: AttrKind = AttrKind::new("an affine set", |it| matches!(it, Attr::Set(_)));

/// A divisor that is a symbol is checked.
const EVALUATION: OpDef = OpDef::new(Effects::Checked)
    .operands(&[many("operands", INDEX)])
    .results(&[one("result", INDEX)])
    .attrs(&[MAP])
    .syntax(syntax::EVALUATION)
    .verify(verify::evaluation);
const ACCESS: OpDef =
    OpDef::new(Effects::Memory).attrs(&[MAP]).directives(&[syntax::INDICES]).verify(verify::access);

dialect! {
    /// The ops of the `affine` dialect.
    Affine "affine" {
        Apply "apply" => EVALUATION,
        Min "min" => EVALUATION,
        Max "max" => EVALUATION,
        DelinearizeIndex "delinearize_index" => OpDef::new(Effects::Checked)
            .operands(&[one("linear_index", INDEX), many("dynamic_basis", INDEX)])
            .results(&[many("multi_index", INDEX)])
            .attrs(&[BASIS])
            .format(
                "$linear_index into (mixed($dynamic_basis, $static_basis)) attr-dict \
                 : type($multi_index)",
            )
            .verify(verify::basis),
        LinearizeIndex "linearize_index" => OpDef::new(Effects::Pure)
            .operands(&[many("multi_index", INDEX), many("dynamic_basis", INDEX)])
            .results(&[one("linear_index", INDEX)])
            .attrs(&[BASIS, optional_attr("disjoint", AttrKind::UNIT)])
            .format(
                "{disjoint $disjoint} [$multi_index] by (mixed($dynamic_basis, $static_basis)) \
                 attr-dict : type($linear_index)",
            )
            .verify(verify::basis),

        For "for" => OpDef::new(Effects::Control)
            .operands(&[
                many("lowerBoundOperands", INDEX),
                many("upperBoundOperands", INDEX),
                many("inits", ANY).carried(),
            ])
            .results(&[many("results", ANY).same_as("inits")])
            .attrs(&[
                required_attr("lowerBoundMap", AttrKind::MAP),
                required_attr("upperBoundMap", AttrKind::MAP),
                required_attr("step", AttrKind::INDEX),
            ])
            .regions(&[region("region", Blocks::One).ended_by(YIELD)])
            .flow(Flow::Loop)
            .syntax(syntax::FOR)
            .verify(verify::for_loop),
        /// What its body yields are numbers, which the `reductions` combine into its results.
        Parallel "parallel" => OpDef::new(Effects::Control)
            .operands(&[many("mapOperands", INDEX)])
            .results(&[many("results", ANY)])
            .attrs(&[
                required_attr("reductions", REDUCTIONS),
                required_attr("lowerBoundsMap", AttrKind::MAP),
                required_attr("lowerBoundsGroups", GROUPS),
                required_attr("upperBoundsMap", AttrKind::MAP),
                required_attr("upperBoundsGroups", GROUPS),
                required_attr("steps", AttrKind::I64_LIST),
            ])
            .regions(&[region("region", Blocks::One).ended_by(YIELD)])
            .syntax(syntax::PARALLEL)
            .verify(verify::parallel),
        If "if" => OpDef::new(Effects::Control)
            .operands(&[many("operands", INDEX)])
            .results(&[many("results", ANY)])
            .attrs(&[required_attr("condition", SET)])
            .regions(&[
                region("thenRegion", Blocks::One).ended_by(YIELD),
                region("elseRegion", Blocks::AtMostOne).ended_by(YIELD),
            ])
            .flow(Flow::Yields)
            .syntax(syntax::IF)
            .verify(verify::branches),
        Yield "yield" => OpDef::new(Effects::Control)
            .operands(&[many("operands", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[
                OpKind::Affine(Affine::For),
                OpKind::Affine(Affine::If),
                OpKind::Affine(Affine::Parallel),
            ])
            .format("attr-dict {$operands : type($operands)}"),

        Load "load" => ACCESS
            .operands(&[READ, INDICES])
            .results(&[one("result", ANY).element_of("memref")])
            .format("$memref @indices attr-dict : type($memref)"),
        Store "store" => ACCESS
            .operands(&[one("value", ANY).element_of("memref"), WRITTEN, INDICES])
            .format("$value, $memref @indices attr-dict : type($memref)"),
        VectorLoad "vector_load" => ACCESS
            .operands(&[READ, INDICES])
            .results(&[one("result", VECTOR)])
            .format("$memref @indices attr-dict : type($memref), type($result)")
            .verify(verify::vector_access),
        VectorStore "vector_store" => ACCESS
            .operands(&[one("value", VECTOR), WRITTEN, INDICES])
            .format("$value, $memref @indices attr-dict : type($memref), type($value)")
            .verify(verify::vector_access),
        Prefetch "prefetch" => ACCESS
            .effects(Effects::Observable)
            .operands(&[one("memref", RANKED_MEMREF), INDICES])
            .attrs(&[MAP, IS_WRITE, LOCALITY, IS_DATA_CACHE])
            .directives(&[syntax::INDICES, super::memref::syntax::HINTS])
            .format("$memref @indices, @hints attr-dict : type($memref)"),
        /// Copies at once. MLIR keeps the maps of both DMA ops among the discardable attributes.
        DmaStart "dma_start" => DMA_START.verify(verify::dma_start),
        /// Does nothing: the copy is done already.
        DmaWait "dma_wait" => OpDef::new(Effects::Observable)
            .operands(&[one("tag", RANKED_MEMREF), INDICES, one("numElements", INDEX)])
            .directives(&[syntax::INDICES])
            .format("$tag @indices, $numElements attr-dict : type($tag)")
            .verify(verify::dma_wait),
    }
}

impl Operation {
    /// The affine map in the attribute `name`, or else the map of nothing.
    pub fn affine_map(&self, name: &str) -> AffineMap {
        let map = self.attrs.get(name).and_then(Attr::as_map);
        map.cloned().unwrap_or_else(|| AffineMap::identity(0))
    }

    /// How an `affine.parallel` combines each of its results.
    pub fn reductions(&self) -> Vec<AtomicKind> {
        let kinds = self.attrs.get("reductions").and_then(Attr::as_array).unwrap_or_default();
        kinds.iter().filter_map(AtomicKind::from_attr).collect()
    }
}
