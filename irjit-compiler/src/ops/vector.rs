//! Views of the `vector` dialect. Transfers and contractions have [`Transfer`] and [`Contraction`].

use super::prelude::*;
use irjit_ir::dialects::arith::FastMath;
pub(crate) use irjit_ir::dialects::vector::*;

views! {
    Print for Vector[Print] {
        source: Option<Value> = Operand("source"),
        punctuation: Option<Punctuation> = Attribute("punctuation"),
        text: Option<Attr> = Attribute("stringLiteral"),
    }
    /// An op that makes other lanes of one value.
    Unary for Vector[
        Broadcast, ShapeCast, BitCast, Held, ToElements, Deinterleave, Transpose, ExtractStridedSlice
    ] {
        source: Value = Operand("source"),
    }
    Broadcast for Vector[Broadcast] {
        source: Value = Operand("source"),
    }
    ConstantMask for Vector[ConstantMask] {
        sizes: Vec<i64> = Attribute("mask_dim_sizes"),
    }
    Extract for Vector[Extract] {
        source: Value = Operand("source"),
        position: Vec<Mixed> = List("dynamic_position", "static_position"),
    }
    Insert for Vector[Insert] {
        value: Value = Operand("valueToStore"),
        dest: Value = Operand("dest"),
        position: Vec<Mixed> = List("dynamic_position", "static_position"),
    }
    ExtractStridedSlice for Vector[ExtractStridedSlice] {
        source: Value = Operand("source"),
        offsets: Vec<i64> = Attribute("offsets"),
    }
    InsertStridedSlice for Vector[InsertStridedSlice] {
        value: Value = Operand("valueToStore"),
        dest: Value = Operand("dest"),
        offsets: Vec<i64> = Attribute("offsets"),
    }
    Shuffle for Vector[Shuffle] {
        first: Value = Operand("v1"),
        second: Value = Operand("v2"),
        mask: Vec<i64> = Attribute("mask"),
    }
    Interleave for Vector[Interleave] {
        lhs: Value = Operand("lhs"),
        rhs: Value = Operand("rhs"),
    }
    Transpose for Vector[Transpose] {
        source: Value = Operand("source"),
        permutation: Vec<usize> = Attribute("permutation"),
    }

    Fma for Vector[Fma] {
        lhs: Value = Operand("lhs"),
        rhs: Value = Operand("rhs"),
        acc: Value = Operand("acc"),
    }
    Reduction for Vector[Reduction] {
        kind: CombiningKind = Attribute("kind"),
        source: Value = Operand("vector"),
        acc: Option<Value> = Operand("acc"),
        fastmath: Option<FastMath> = Attribute("fastmath"),
    }
    MultiReduction for Vector[MultiReduction] {
        kind: CombiningKind = Attribute("kind"),
        source: Value = Operand("source"),
        acc: Value = Operand("acc"),
        dims: Vec<usize> = Attribute("reduction_dims"),
    }
    Scan for Vector[Scan] {
        kind: CombiningKind = Attribute("kind"),
        source: Value = Operand("source"),
        initial: Value = Operand("initial_value"),
        dim: usize = Attribute("reduction_dim"),
        is_inclusive: bool = Attribute("inclusive"),
    }
    /// An op that combines the lanes of one vector.
    Reducing for Vector[Reduction, MultiReduction] {
        source: Value = Operand("vector|source"),
    }
    Contract for Vector[Contract] {
        lhs: Value = Operand("lhs"),
        rhs: Value = Operand("rhs"),
        acc: Value = Operand("acc"),
    }
    OuterProduct for Vector[OuterProduct] {
        lhs: Value = Operand("lhs"),
        rhs: Value = Operand("rhs"),
        acc: Option<Value> = Operand("acc"),
    }
    Mask for Vector[Mask] {
        mask: Value = Operand("mask"),
        pass_thru: Option<Value> = Operand("passthru"),
        body: Block = Entry("maskRegion"),
    }

    TypeCast for Vector[TypeCast] {
        memref: Value = Operand("memref"),
    }
    TransferRead for Vector[TransferRead] {
        padding: Value = Operand("padding"),
    }
    /// An op that a `vector.mask` may hold, and that has a mask of its own.
    Maskable for Vector[Gather, TransferRead, TransferWrite] {
        mask: Option<Value> = Operand("mask"),
    }
    /// An op that reads or writes the lanes that its mask enables.
    MaskedAccess for Vector[MaskedLoad, MaskedStore, ExpandLoad, CompressStore, Gather, Scatter] {
        base: Value = Operand("base"),
        indices: Values = Operand("indices"),
        offsets: Option<Value> = Operand("offsets"),
        mask: Value = Operand("mask"),
        /// What it stores, or gives where the mask is off.
        data: Value = Operand("valueToStore|pass_thru"),
    }
    Store for Vector[Store] {
        value: Value = Operand("valueToStore"),
        base: Value = Operand("base"),
        indices: Values = Operand("indices"),
    }
    /// A plain load or store, of lanes or of one element.
    PlainAccess for Vector[Load, Store] MemRef[Load, Store] {
        stored: Option<Value> = Operand("valueToStore|value"),
        base: Value = Operand("base|memref"),
        indices: Values = Operand("indices"),
    }
    /// An op that reads or writes lanes in memory, other than a transfer.
    Access for Vector[
        Load, Store, MaskedLoad, MaskedStore, ExpandLoad, CompressStore, Gather, Scatter
    ] {
        base: Value = Operand("base"),
        indices: Values = Operand("indices"),
        offsets: Option<Value> = Operand("offsets"),
        mask: Option<Value> = Operand("mask"),
        pass_thru: Option<Value> = Operand("pass_thru"),
        value: Option<Value> = Operand("valueToStore"),
    }
}
