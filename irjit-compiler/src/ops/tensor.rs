//! Views of the `tensor` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::tensor::*;

views! {
    /// An op that makes a tensor from its sizes.
    Fresh for Tensor[Empty, Splat, Generate] {
        dynamic_sizes: Values = Operand("sizes"),
    }
    Splat for Tensor[Splat] {
        value: Value = Operand("input"),
    }
    Pad for Tensor[Pad] {
        source: Value = Operand("source"),
        low: Vec<Mixed> = List("low", "static_low"),
        high: Vec<Mixed> = List("high", "static_high"),
        body: Block = Entry("body"),
    }
    Concat for Tensor[Concat] {
        inputs: Values = Operand("inputs"),
        dim: usize = Attribute("dim"),
    }
    Dim for Tensor[Dim] {
        source: Value = Operand("source"),
        index: Value = Operand("index"),
    }
    Extract for Tensor[Extract] {
        tensor: Value = Operand("tensor"),
        indices: Values = Operand("indices"),
    }
    Insert for Tensor[Insert] {
        value: Value = Operand("scalar"),
        dest: Value = Operand("dest"),
        indices: Values = Operand("indices"),
    }
    Slice for Tensor[ExtractSlice, InsertSlice, ParallelInsertSlice] {
        source: Value = Operand("source"),
        offsets: Vec<Mixed> = List("offsets", "static_offsets"),
        sizes: Vec<Mixed> = List("sizes", "static_sizes"),
        strides: Vec<Mixed> = List("strides", "static_strides"),
    }
    /// An op that gives a tensor with some of its elements replaced.
    Update for Tensor[Insert, InsertSlice] {
        dest: Value = Operand("dest"),
    }
    InsertSlice for Tensor[InsertSlice, ParallelInsertSlice] {
        source: Value = Operand("source"),
        dest: Value = Operand("dest"),
    }
    Gather for Tensor[Gather] {
        source: Value = Operand("source"),
        indices: Value = Operand("indices"),
        dims: Vec<i64> = Attribute("gather_dims"),
    }
    Scatter for Tensor[Scatter] {
        source: Value = Operand("source"),
        dest: Value = Operand("dest"),
        indices: Value = Operand("indices"),
        dims: Vec<i64> = Attribute("scatter_dims"),
    }
    /// An op that gives one tensor another type or shape, or tells its rank.
    Derived for Tensor[Cast, Bitcast, Reshape, ExpandShape, CollapseShape, Rank] {
        source: Value = Operand("source|tensor"),
    }
    Reshape for Tensor[Reshape] {
        source: Value = Operand("source"),
        shape: Value = Operand("shape"),
    }
    ExpandShape for Tensor[ExpandShape] {
        source: Value = Operand("source"),
        reassociation: Vec<Vec<usize>> = Attribute("reassociation"),
        sizes: Vec<Mixed> = List("output_shape", "static_output_shape"),
    }
    CollapseShape for Tensor[CollapseShape] {
        source: Value = Operand("source"),
        reassociation: Vec<Vec<usize>> = Attribute("reassociation"),
    }
}
