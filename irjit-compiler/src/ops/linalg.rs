//! Views of the `linalg` dialect. [`Structure`] has the loops and maps of any structured op.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::linalg::*;

views! {
    Generic for Linalg[Generic] {
        inputs: Values = Operand("inputs"),
        outputs: Values = Operand("outputs"),
        maps: Vec<AffineMap> = Attribute("indexing_maps"),
        iterators: Vec<IteratorKind> = Attribute("iterator_types"),
        body: Block = Entry("region"),
    }
    Index for Linalg[Index] {
        dim: usize = Attribute("dim"),
    }
    Softmax for Linalg[Softmax] {
        input: Value = Operand("input"),
        init: Value = Operand("init"),
        dim: usize = Attribute("dimension"),
    }
    Relayout for Linalg[Pack, Unpack] {
        source: Value = Operand("source"),
        dest: Value = Operand("dest"),
        padding: Option<Value> = Operand("padding_value"),
        tiles: Vec<Mixed> = List("inner_tiles", "static_inner_tiles"),
    }
}
