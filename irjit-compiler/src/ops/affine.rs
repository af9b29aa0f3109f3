//! Views of the `affine` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::affine::*;

views! {
    /// An op that evaluates a map.
    Apply for Affine[Apply, Min, Max] {
        map: AffineMap = Attribute("map"),
        args: Values = Operand("operands"),
    }
    Access for Affine[Load, Store, VectorLoad, VectorStore, Prefetch] {
        map: AffineMap = Attribute("map"),
        args: Values = Operand("indices"),
    }
    For for Affine[For] {
        lower: AffineMap = Attribute("lowerBoundMap"),
        lower_args: Values = Operand("lowerBoundOperands"),
        upper: AffineMap = Attribute("upperBoundMap"),
        upper_args: Values = Operand("upperBoundOperands"),
        step: i64 = Attribute("step"),
        inits: Values = Operand("inits"),
    }
    Parallel for Affine[Parallel] {
        lower: AffineMap = Attribute("lowerBoundsMap"),
        /// How many of the map's results bound each loop.
        lower_counts: Vec<usize> = Attribute("lowerBoundsGroups"),
        upper: AffineMap = Attribute("upperBoundsMap"),
        upper_counts: Vec<usize> = Attribute("upperBoundsGroups"),
        steps: Vec<i64> = Attribute("steps"),
        /// The arguments of `lower`, then those of `upper`.
        args: Values = Operand("mapOperands"),
    }
    If for Affine[If] {
        condition: IntegerSet = Attribute("condition"),
        args: Values = Operand("operands"),
    }
    Delinearize for Affine[DelinearizeIndex] {
        index: Value = Operand("linear_index"),
        basis: Vec<Mixed> = List("dynamic_basis", "static_basis"),
    }
    Linearize for Affine[LinearizeIndex] {
        indices: Values = Operand("multi_index"),
        basis: Vec<Mixed> = List("dynamic_basis", "static_basis"),
    }
}
