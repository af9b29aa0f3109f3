//! Views of the `memref` dialect.

use super::prelude::*;
use irjit_ir::dialects::arith::AtomicKind;
pub(crate) use irjit_ir::dialects::memref::*;

views! {
    Alloc for MemRef[Alloc, Alloca] {
        dynamic_sizes: Values = Operand("dynamicSizes"),
        symbols: Values = Operand("symbolOperands"),
        alignment: Option<i64> = Attribute("alignment"),
    }
    Realloc for MemRef[Realloc] {
        source: Value = Operand("source"),
        size: Option<Value> = Operand("dynamicResultSize"),
        alignment: Option<i64> = Attribute("alignment"),
    }
    Dealloc for MemRef[Dealloc] {
        memref: Value = Operand("memref"),
    }
    /// An op that states an alignment, or may.
    Aligned for MemRef[Alloc, Alloca, Realloc, Global, AssumeAlignment] {
        alignment: Option<i64> = Attribute("alignment"),
    }
    Global for MemRef[Global] {
        name: Name = Attribute("sym_name"),
        visibility: Option<Name> = Attribute("sym_visibility"),
        ty: Type = Attribute("type"),
        initial_value: Option<Attr> = Attribute("initial_value"),
        is_constant: bool = Attribute("constant"),
        alignment: Option<i64> = Attribute("alignment"),
    }
    GetGlobal for MemRef[GetGlobal] {
        name: Name = Attribute("name"),
    }

    Load for MemRef[Load] {
        memref: Value = Operand("memref"),
        indices: Values = Operand("indices"),
    }
    Store for MemRef[Store] {
        value: Value = Operand("value"),
        memref: Value = Operand("memref"),
        indices: Values = Operand("indices"),
    }
    /// An op on one element.
    Access for MemRef[Load, Store, AtomicRmw, GenericAtomicRmw, Prefetch] {
        value: Option<Value> = Operand("value"),
        memref: Value = Operand("memref"),
        indices: Values = Operand("indices"),
    }
    AtomicRmw for MemRef[AtomicRmw] {
        kind: AtomicKind = Attribute("kind"),
        value: Value = Operand("value"),
        memref: Value = Operand("memref"),
        indices: Values = Operand("indices"),
    }
    Prefetch for MemRef[Prefetch] {
        is_write: bool = Attribute("isWrite"),
        locality: i64 = Attribute("localityHint"),
        is_data: bool = Attribute("isDataCache"),
    }
    Copy for MemRef[Copy] {
        source: Value = Operand("source"),
        target: Value = Operand("target"),
    }

    Dim for MemRef[Dim] {
        source: Value = Operand("source"),
        index: Value = Operand("index"),
    }
    Cast for MemRef[Cast] {
        source: Value = Operand("source"),
    }
    /// Any op of the dialect that gives a view of one memref, or a number that describes it.
    Derived for MemRef[
        Cast, MemorySpaceCast, Subview, ReinterpretCast, View, Reshape, ExpandShape, CollapseShape,
        Transpose, AssumeAlignment, ExtractStridedMetadata, ExtractAlignedPointerAsIndex, Dim, Rank
    ] {
        source: Value = Operand("source|src|memref"),
    }
    Subview for MemRef[Subview, ReinterpretCast] {
        source: Value = Operand("source"),
        offsets: Vec<Mixed> = List("offsets", "static_offsets"),
        sizes: Vec<Mixed> = List("sizes", "static_sizes"),
        strides: Vec<Mixed> = List("strides", "static_strides"),
    }
    View for MemRef[View] {
        source: Value = Operand("source"),
        byte_shift: Value = Operand("byte_shift"),
        dynamic_sizes: Values = Operand("sizes"),
    }
    Reshape for MemRef[Reshape] {
        source: Value = Operand("source"),
        shape: Value = Operand("shape"),
    }
    ExpandShape for MemRef[ExpandShape] {
        source: Value = Operand("src"),
        reassociation: Vec<Vec<usize>> = Attribute("reassociation"),
        sizes: Vec<Mixed> = List("output_shape", "static_output_shape"),
    }
    CollapseShape for MemRef[CollapseShape] {
        source: Value = Operand("source"),
        reassociation: Vec<Vec<usize>> = Attribute("reassociation"),
    }
    Transpose for MemRef[Transpose] {
        source: Value = Operand("source"),
        permutation: AffineMap = Attribute("permutation"),
    }
    AssumeAlignment for MemRef[AssumeAlignment] {
        source: Value = Operand("source"),
        alignment: i64 = Attribute("alignment"),
    }
}

/// A private global that holds `elements`, and is never written.
pub(crate) fn constant_global(name: &str, ty: Type, elements: Dense) -> NewOp {
    NewOp::new(MemRef::Global)
        .with(Global::name, name.into())
        .with(Global::visibility, Some("private".into()))
        .with(Global::ty, ty)
        .with(Global::initial_value, Some(elements.into()))
        .with(Global::is_constant, true)
}
