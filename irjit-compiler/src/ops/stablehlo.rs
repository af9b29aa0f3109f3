//! Views of the `stablehlo` dialect and its companions.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::stablehlo::*;

views! {
    Constant for StableHlo[Constant] Chlo[Constant] Expect[EqConst, AlmostEqConst] {
        value: Attr = Attribute("value"),
    }
    Compare for StableHlo[Compare] {
        direction: Direction = Attribute("comparison_direction"),
        ordering: Option<Ordering> = Attribute("compare_type"),
    }
    ReducePrecision for StableHlo[ReducePrecision] {
        exponent_bits: i64 = Attribute("exponent_bits"),
        mantissa_bits: i64 = Attribute("mantissa_bits"),
    }
    Iota for StableHlo[Iota, DynamicIota] {
        dim: usize = Attribute("iota_dimension"),
    }
    /// An op that works along one dimension.
    Along for StableHlo[GetDimensionSize, Concatenate] TmTensor[Scan, Sort, TopK] {
        dim: usize = Attribute("dimension"),
    }
    BroadcastInDim for StableHlo[BroadcastInDim, DynamicBroadcastInDim] {
        operand: Value = Operand("operand"),
        dims: Vec<usize> = Attribute("broadcast_dimensions"),
    }
    Permute for StableHlo[Transpose] {
        operand: Value = Operand("operand"),
        permutation: Vec<usize> = Attribute("permutation"),
    }
    Reverse for StableHlo[Reverse] {
        operand: Value = Operand("operand"),
        dims: Vec<usize> = Attribute("dimensions"),
    }
    Pad for StableHlo[Pad] {
        low: Vec<i64> = Attribute("edge_padding_low"),
        high: Vec<i64> = Attribute("edge_padding_high"),
        interior: Vec<i64> = Attribute("interior_padding"),
    }
    Slice for StableHlo[Slice] {
        starts: Vec<i64> = Attribute("start_indices"),
        limits: Vec<i64> = Attribute("limit_indices"),
        strides: Vec<i64> = Attribute("strides"),
    }
    Gather for StableHlo[Gather, DynamicGather] {
        operand: Value = Operand("operand"),
        indices: Value = Operand("start_indices"),
        window_dims: Vec<usize> = Attribute("offset_dims"),
        collapsed_dims: Vec<usize> = Attribute("collapsed_slice_dims"),
        batching_dims: Vec<usize> = Attribute("operand_batching_dims"),
        index_batching_dims: Vec<usize> = Attribute("start_indices_batching_dims"),
        index_map: Vec<usize> = Attribute("start_index_map"),
        vector_dim: Option<usize> = Attribute("index_vector_dim"),
        slice_sizes: Vec<i64> = Attribute("slice_sizes"),
    }
    Scatter for StableHlo[Scatter] {
        window_dims: Vec<usize> = Attribute("update_window_dims"),
        collapsed_dims: Vec<usize> = Attribute("inserted_window_dims"),
        batching_dims: Vec<usize> = Attribute("input_batching_dims"),
        index_batching_dims: Vec<usize> = Attribute("scatter_indices_batching_dims"),
        index_map: Vec<usize> = Attribute("scatter_dims_to_operand_dims"),
        vector_dim: Option<usize> = Attribute("index_vector_dim"),
        body: Block = Entry("body"),
    }
    DotGeneral for StableHlo[DotGeneral] {
        lhs_batching: Vec<usize> = Attribute("lhs_batching_dimensions"),
        rhs_batching: Vec<usize> = Attribute("rhs_batching_dimensions"),
        lhs_contracting: Vec<usize> = Attribute("lhs_contracting_dimensions"),
        rhs_contracting: Vec<usize> = Attribute("rhs_contracting_dimensions"),
    }
    Convolution for StableHlo[Convolution, DynamicConv] {
        lhs: Value = Operand("lhs"),
        rhs: Value = Operand("rhs"),
        strides: Vec<i64> = Attribute("window_strides"),
        padding: Vec<i64> = Attribute("padding"),
        lhs_dilation: Vec<i64> = Attribute("lhs_dilation"),
        rhs_dilation: Vec<i64> = Attribute("rhs_dilation"),
        reversal: Vec<i64> = Attribute("window_reversal"),
        input_dims: Vec<usize> = Attribute("input_dimensions"),
        kernel_dims: Vec<usize> = Attribute("kernel_dimensions"),
        output_dims: Vec<usize> = Attribute("output_dimensions"),
        feature_groups: i64 = Attribute("feature_group_count"),
        batch_groups: i64 = Attribute("batch_group_count"),
    }
    Reduce for StableHlo[Reduce] {
        dims: Vec<usize> = Attribute("dimensions"),
    }
    Window for StableHlo[ReduceWindow, SelectAndScatter] {
        sizes: Vec<i64> = Attribute("window_dimensions"),
        strides: Vec<i64> = Attribute("window_strides"),
        base_dilations: Vec<i64> = Attribute("base_dilations"),
        dilations: Vec<i64> = Attribute("window_dilations"),
        padding: Vec<i64> = Attribute("padding"),
    }
    SelectAndScatter for StableHlo[SelectAndScatter] {
        operand: Value = Operand("operand"),
        source: Value = Operand("source"),
        init: Value = Operand("init_value"),
        select: Block = Entry("select"),
        scatter: Block = Entry("scatter"),
    }
    BatchNorm for StableHlo[BatchNormInference, BatchNormTraining, BatchNormGrad] {
        epsilon: Attr = Attribute("epsilon"),
        feature_dim: usize = Attribute("feature_index"),
    }
    Sort for StableHlo[Sort] {
        dim: Option<i64> = Attribute("dimension"),
        body: Block = Entry("body"),
    }
    TopK for Chlo[TopK] {
        k: i64 = Attribute("k"),
    }
    Fft for StableHlo[Fft] {
        operand: Value = Operand("operand"),
        kind: FftKind = Attribute("fft_type"),
        lengths: Vec<i64> = Attribute("fft_length"),
    }
    Cholesky for StableHlo[Cholesky] {
        lower: bool = Attribute("lower"),
    }
    TriangularSolve for StableHlo[TriangularSolve] {
        from_left: bool = Attribute("left_side"),
        lower: bool = Attribute("lower"),
        has_unit_diagonal: bool = Attribute("unit_diagonal"),
        transpose: Transpose = Attribute("transpose_a"),
    }
    RngBitGenerator for StableHlo[RngBitGenerator] {
        state: Value = Operand("initial_state"),
        generator: Generator = Attribute("rng_algorithm"),
    }
    While for StableHlo[While] {
        cond: Block = Entry("cond"),
        body: Block = Entry("body"),
    }
    CustomCall for StableHlo[CustomCall] {
        target: Name = Attribute("call_target_name"),
        computation: Option<Attr> = Attribute("computation"),
    }
    Tolerance for Expect[Eq, EqConst, AlmostEq, AlmostEqConst, Close] {
        distance: Option<Attr> = Attribute("tolerance"),
        least_ulps: Option<Attr> = Attribute("min_ulp_difference"),
        most_ulps: Option<Attr> = Attribute("max_ulp_difference"),
    }
    TorchScan for TmTensor[Scan] {
        is_inclusive: bool = Attribute("inclusive"),
    }
    TorchScatter for TmTensor[Scatter] {
        index_map: Vec<usize> = Attribute("dimension_map"),
    }
}
