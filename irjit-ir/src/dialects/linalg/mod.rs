//! The `linalg` dialect: structured ops over whole arrays.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[IteratorKind::DEF];

keyword_enum! {
    /// What a structured op says of one of its loops.
    IteratorKind "an iterator type"
    in Storage::Dialect { dialect: "linalg", mnemonic: "iterator_type", angled: true }; {
        Parallel "parallel", Reduction "reduction",
    }
}

dialect! {
    /// The ops of the `linalg` dialect.
    Linalg "linalg" {
        Generic "generic" => OpDef::new(Effects::Memory)
            .operands(&[many("inputs", ANY).read(), many("outputs", ANY).written()])
            .results(&[many("result_tensors", RANKED_TENSOR)])
            .attrs(&[required_attr("indexing_maps", AttrKind::MAPS), required_attr("iterator_types", AttrKind::ANY)])
            .regions(&[region("region", Blocks::One)]),
        Yield "yield" => OpDef::new(Effects::Control)
            .operands(&[many("values", ANY)])
            .with(Traits::TERMINATOR)
            .format("{$values} attr-dict {: type($values)}"),
        /// It cannot fail, but counts as checked so that nothing moves it out of its op.
        Index "index" => OpDef::new(Effects::Checked)
            .results(&[one("result", INDEX)])
            .attrs(&[required_attr("dim", AttrKind::I64)])
            .format("$dim attr-dict : type($result)"),
    }
}
