//! StableHLO, as `docs/spec.md` of openxla/stablehlo defines it.
//!
//! The fields of `#stablehlo.gather<…>` and its kin are attributes of the op here: see `attributes`.

mod attributes;
mod custom_call;
mod habits;
mod prepare;
pub(super) mod syntax;
mod tuples;
pub(super) mod verify;

pub(crate) use attributes::{normalise, structured_attribute};
pub use custom_call::{Lapack, Target, configured};
pub(crate) use habits::{conform, sharding_hint};
pub(crate) use prepare::{ARGUMENT_NAME, prepare};
pub(crate) use tuples::may_pass_tuple;

use super::prelude::*;
use crate::syntax::Syntax;
use verify::{contraction, control, indexing, layout, numeric, window};

pub(super) const ENUMS: &[&EnumDef] =
    &[Direction::DEF, Ordering::DEF, FftKind::DEF, Transpose::DEF, Generator::DEF];

const fn stored_as(mnemonic: &'static str) -> Storage {
    Storage::Dialect { dialect: "stablehlo", mnemonic, angled: false }
}

keyword_enum! {
    /// What `compare` asks.
    Direction "a direction of comparison" in stored_as("comparison_direction"); {
        Eq "EQ", Ne "NE", Ge "GE", Gt "GT", Le "LE", Lt "LT",
    }
}
keyword_enum! {
    /// The order that `compare` goes by.
    Ordering "a type of comparison" in stored_as("comparison_type"); {
        Unstated "NOTYPE", Float "FLOAT", Total "TOTALORDER", Signed "SIGNED", Unsigned "UNSIGNED",
    }
}
keyword_enum! {
    /// The direction of an `fft`, and whether one side is real.
    FftKind "a type of FFT" in stored_as("fft_type"); {
        Forward "FFT", Inverse "IFFT", RealForward "RFFT", RealInverse "IRFFT",
    }
}
keyword_enum! {
    /// How `triangular_solve` reads its matrix.
    Transpose "a kind of transpose" in stored_as("transpose"); {
        No "NO_TRANSPOSE", Yes "TRANSPOSE", Adjoint "ADJOINT",
    }
}
keyword_enum! {
    /// The algorithm of `rng_bit_generator`.
    Generator "a generator" in stored_as("rng_algorithm"); {
        Default "DEFAULT", ThreeFry "THREE_FRY", Philox "PHILOX",
    }
}

/// Whether `ty` is a ranked tensor whose elements pass `test`.
fn holds(ty: &Type, test: fn(&Type) -> bool) -> bool {
    ty.is_tensor() && !ty.is_unranked() && test(ty.element())
}

fn is_integer(ty: &Type) -> bool {
    matches!(ty, Type::Int(int) if (2..=64).contains(&int.width))
}

fn is_inexact(ty: &Type) -> bool {
    ty.is_float() || matches!(ty, Type::Complex(part) if part.width() >= Some(32))
}

fn is_element(ty: &Type) -> bool {
    is_integer(ty) || is_inexact(ty) || *ty == Type::I1
}

fn is_index(ty: &Type) -> bool {
    is_integer(ty) || *ty == Type::Index
}

constraints! {
    pub(super) ARRAY "a ranked tensor of booleans or numbers"
        => when |ty| holds(ty, |it| is_element(it) || *it == Type::Index),
    pub(super) ELEMENTS "a ranked tensor of booleans, integers, floats or complex numbers"
        => when |ty| holds(ty, is_element),
    pub(super) BOOLS "a ranked tensor of `i1`" => when |ty| holds(ty, |it| *it == Type::I1),
    pub(super) FLOATS "a ranked tensor of floats" => when |ty| holds(ty, Type::is_float),
    pub(super) INEXACT "a ranked tensor of floats or complex numbers" => when |ty| holds(ty, is_inexact),
    pub(super) INDICES "a ranked tensor of integers or indices" => when |ty| holds(ty, is_index),
    pub(super) INTEGERS "a ranked tensor of integers" => when |ty| holds(ty, is_integer),
    BITS "a ranked tensor of booleans or integers"
        => when |ty| holds(ty, |it| is_integer(it) || *it == Type::I1),
    NUMBERS "a ranked tensor of numbers" => when |ty| holds(ty, |it| is_integer(it) || is_inexact(it)),
    SIGNED "a ranked tensor of signed numbers"
        => when |ty| holds(ty, |it| is_integer(it) && !it.is_unsigned() || is_inexact(it)),
    VALUE "a ranked tensor, a token or a tuple" => when tuples::is_value,
}

/// An op that is read in StableHLO's custom form.
pub(super) const OP: OpDef = OpDef::new(Effects::Pure).syntax(Syntax::Read(syntax::parse));
const MAKES: OpDef = OP.results(&[one("result", ARRAY)]);
const MAPS: OpDef = MAKES.verify(numeric::same_elements);
const MOVES: OpDef = MAKES.operands(&[OPERAND]);
const RESIZES: OpDef = MAKES.effects(Effects::Checked);
const PASSES: OpDef = OP.operands(&[many("operands", VALUE)]).results(&[many("results", VALUE)]);
const APPLIES: OpDef = OP
    .effects(Effects::Control)
    .operands(&[many("inputs", ELEMENTS)])
    .results(&[many("results", ELEMENTS)])
    .regions(&[BODY]);
const REDUCES: OpDef = APPLIES
    .operands(&[many("inputs", ELEMENTS), many("init_values", ELEMENTS)])
    .with(Traits::EQUAL_GROUPS);

const OF_INEXACT: OpDef = MAPS.operands(&[one("operand", INEXACT)]);
const OF_FLOATS: OpDef = MAPS.operands(&[one("operand", FLOATS)]);
const OF_INTEGERS: OpDef = MAPS.operands(&[one("operand", INTEGERS)]);
const ON_ANY: OpDef = MAPS.operands(&[one("lhs", ARRAY), one("rhs", ARRAY)]);
const ON_NUMBERS: OpDef = MAPS.operands(&[one("lhs", NUMBERS), one("rhs", NUMBERS)]);
const ON_INTEGERS: OpDef = MAPS.operands(&[one("lhs", INTEGERS), one("rhs", INTEGERS)]);
const ON_BITS: OpDef = MAPS.operands(&[one("lhs", BITS), one("rhs", BITS)]);
const MULTIPLIES: OpDef =
    OP.operands(&[one("lhs", ELEMENTS), one("rhs", ELEMENTS)]).results(&[one("result", ELEMENTS)]);
const NORMALISES: OpDef = OP
    .operands(&[many("operands", FLOATS)])
    .results(&[many("results", FLOATS)])
    .attrs(&[
        required_attr("epsilon", AttrKind::new("a float", |it| it.as_float().is_some())),
        number("feature_index"),
    ])
    .verify(numeric::batch_norm);

const OPERAND: Slot = one("operand", ARRAY);
const BODY: RegionDef = returning("body");

const fn returning(name: &'static str) -> RegionDef {
    region(name, Blocks::One).ended_by(OpKind::StableHlo(StableHlo::Return))
}

const fn list(name: &'static str) -> AttrDef {
    optional_attr(name, AttrKind::I64_ARRAY)
}

const fn number(name: &'static str) -> AttrDef {
    required_attr(name, AttrKind::I64)
}

const fn flag(name: &'static str) -> AttrDef {
    optional_attr(name, AttrKind::BOOL)
}

/// The dimensions of the input and the output are listed as batch, feature and then the spatial
/// ones, and those of the kernel as output feature, input feature and then the spatial ones.
const CONVOLUTION: &[AttrDef] = &[
    list("window_strides"),
    list("padding"),
    list("lhs_dilation"),
    list("rhs_dilation"),
    list("window_reversal"),
    list("input_dimensions"),
    list("kernel_dimensions"),
    list("output_dimensions"),
    number("feature_group_count"),
    number("batch_group_count"),
];
const GATHER: &[AttrDef] = &[
    list("offset_dims"),
    list("collapsed_slice_dims"),
    list("operand_batching_dims"),
    list("start_indices_batching_dims"),
    list("start_index_map"),
    optional_attr("index_vector_dim", AttrKind::I64),
    list("slice_sizes"),
];
const WINDOW: &[AttrDef] = &[
    list("window_dimensions"),
    list("window_strides"),
    list("base_dilations"),
    list("window_dilations"),
    list("padding"),
];

dialect! {
    /// The `stablehlo` dialect.
    StableHlo "stablehlo" {
        Abs "abs" => MAKES.operands(&[one("operand", SIGNED)]).verify(numeric::real_result),
        Real "real" => OF_INEXACT.verify(numeric::real_result),
        Imag "imag" => OF_INEXACT.verify(numeric::real_result),
        Cbrt "cbrt" => OF_INEXACT,
        Cosine "cosine" => OF_INEXACT,
        Exponential "exponential" => OF_INEXACT,
        ExponentialMinusOne "exponential_minus_one" => OF_INEXACT,
        Log "log" => OF_INEXACT,
        LogPlusOne "log_plus_one" => OF_INEXACT,
        Logistic "logistic" => OF_INEXACT,
        Rsqrt "rsqrt" => OF_INEXACT,
        Sine "sine" => OF_INEXACT,
        Sqrt "sqrt" => OF_INEXACT,
        Tan "tan" => OF_INEXACT,
        Tanh "tanh" => OF_INEXACT,
        Ceil "ceil" => OF_FLOATS,
        Floor "floor" => OF_FLOATS,
        RoundNearestAfz "round_nearest_afz" => OF_FLOATS,
        RoundNearestEven "round_nearest_even" => OF_FLOATS,
        IsFinite "is_finite" => OF_FLOATS.verify(numeric::test),
        ReducePrecision "reduce_precision" => OF_FLOATS
            .attrs(&[
                required_attr("exponent_bits", AttrKind::I32),
                required_attr("mantissa_bits", AttrKind::I32),
            ])
            .verify(numeric::reduce_precision),
        CountLeadingZeros "count_leading_zeros" => OF_INTEGERS,
        Popcnt "popcnt" => OF_INTEGERS,
        Negate "negate" => MAPS.operands(&[one("operand", NUMBERS)]),
        Sign "sign" => MAPS.operands(&[one("operand", SIGNED)]),
        Not "not" => MAPS.operands(&[one("operand", BITS)]),
        Convert "convert" => MULTIPLIES.operands(&[one("operand", ELEMENTS)]).verify(numeric::same_shapes),
        BitcastConvert "bitcast_convert" => MULTIPLIES
            .operands(&[one("operand", ELEMENTS)])
            .verify(numeric::bitcast_convert),

        Add "add" => ON_ANY,
        Multiply "multiply" => ON_ANY,
        Maximum "maximum" => ON_ANY,
        Minimum "minimum" => ON_ANY,
        Subtract "subtract" => ON_NUMBERS,
        Divide "divide" => ON_NUMBERS,
        Power "power" => ON_NUMBERS,
        Remainder "remainder" => ON_NUMBERS.verify(numeric::remainder),
        Atan2 "atan2" => MAPS.operands(&[one("lhs", INEXACT), one("rhs", INEXACT)]),
        And "and" => ON_BITS,
        Or "or" => ON_BITS,
        Xor "xor" => ON_BITS,
        ShiftLeft "shift_left" => ON_INTEGERS,
        ShiftRightArithmetic "shift_right_arithmetic" => ON_INTEGERS,
        ShiftRightLogical "shift_right_logical" => ON_INTEGERS,
        Complex "complex" => MAKES
            .operands(&[one("lhs", FLOATS), one("rhs", FLOATS)])
            .verify(numeric::complex),
        Compare "compare" => ON_ANY
            .attrs(&[
                required_attr("comparison_direction", AttrKind::keyword(Direction::DEF)),
                optional_attr("compare_type", AttrKind::keyword(Ordering::DEF)),
            ])
            .verify(numeric::compare),
        Select "select" => MAKES
            .operands(&[one("pred", BOOLS), one("on_true", ARRAY), one("on_false", ARRAY)])
            .verify(numeric::select),
        Clamp "clamp" => MAKES
            .operands(&[one("min", ARRAY), OPERAND, one("max", ARRAY)])
            .verify(numeric::clamp),

        Constant "constant" => MAKES
            .with(Traits::CONSTANT)
            .attrs(&[required_attr("value", DENSE)])
            .verify(layout::constant),
        Iota "iota" => OP
            .results(&[one("result", NUMBERS)])
            .attrs(&[number("iota_dimension")])
            .verify(layout::iota),
        DynamicIota "dynamic_iota" => RESIZES
            .operands(&[one("output_shape", INDICES)])
            .results(&[one("result", NUMBERS)])
            .attrs(&[number("iota_dimension")])
            .verify(layout::iota),
        GetDimensionSize "get_dimension_size" => MOVES
            .effects(Effects::Checked)
            .attrs(&[number("dimension")])
            .verify(layout::get_dimension_size),
        Broadcast "broadcast" => MOVES.attrs(&[list("broadcast_sizes")]).verify(layout::broadcast),
        BroadcastInDim "broadcast_in_dim" => MOVES
            .attrs(&[list("broadcast_dimensions")])
            .verify(layout::broadcast_in_dim),
        DynamicBroadcastInDim "dynamic_broadcast_in_dim" => RESIZES
            .operands(&[OPERAND, one("output_dimensions", INDICES)])
            .attrs(&[list("broadcast_dimensions")])
            .verify(layout::broadcast_in_dim),
        Reshape "reshape" => MOVES.verify(layout::reshape),
        DynamicReshape "dynamic_reshape" => RESIZES
            .operands(&[OPERAND, one("output_shape", INDICES)])
            .verify(layout::reshape),
        Transpose "transpose" => MOVES.attrs(&[list("permutation")]).verify(layout::transpose),
        Reverse "reverse" => MOVES.attrs(&[list("dimensions")]).verify(layout::reverse),
        Concatenate "concatenate" => MAKES
            .operands(&[many("inputs", ARRAY)])
            .attrs(&[number("dimension")])
            .verify(layout::concatenate),
        Pad "pad" => MAKES
            .operands(&[OPERAND, one("padding_value", ARRAY)])
            .attrs(&[list("edge_padding_low"), list("edge_padding_high"), list("interior_padding")])
            .verify(layout::pad),
        DynamicPad "dynamic_pad" => RESIZES
            .operands(&[
                OPERAND,
                one("padding_value", ARRAY),
                one("edge_padding_low", INDICES),
                one("edge_padding_high", INDICES),
                one("interior_padding", INDICES),
            ])
            .verify(layout::pad),
        Slice "slice" => MOVES
            .attrs(&[list("start_indices"), list("limit_indices"), list("strides")])
            .verify(indexing::slice),
        RealDynamicSlice "real_dynamic_slice" => RESIZES
            .operands(&[
                OPERAND,
                one("start_indices", INDICES),
                one("limit_indices", INDICES),
                one("strides", INDICES),
            ])
            .verify(indexing::real_dynamic_slice),
        DynamicSlice "dynamic_slice" => MAKES
            .operands(&[OPERAND, many("start_indices", INTEGERS)])
            .attrs(&[list("slice_sizes")])
            .verify(indexing::dynamic_slice),
        DynamicUpdateSlice "dynamic_update_slice" => MAKES
            .operands(&[OPERAND, one("update", ARRAY), many("start_indices", INTEGERS)])
            .verify(indexing::dynamic_update_slice),
        Gather "gather" => MAKES
            .operands(&[OPERAND, one("start_indices", INTEGERS)])
            .attrs(GATHER)
            .verify(indexing::gather),
        DynamicGather "dynamic_gather" => RESIZES
            .operands(&[OPERAND, one("start_indices", INTEGERS), one("sizes", INDICES)])
            .attrs(GATHER)
            .verify(indexing::gather),
        /// Its operands are the inputs, the indices, and an update for each input.
        Scatter "scatter" => APPLIES
            .attrs(&[
                list("update_window_dims"),
                list("inserted_window_dims"),
                list("input_batching_dims"),
                list("scatter_indices_batching_dims"),
                list("scatter_dims_to_operand_dims"),
                optional_attr("index_vector_dim", AttrKind::I64),
            ])
            .verify(indexing::scatter),

        Dot "dot" => MULTIPLIES.verify(contraction::dot),
        DotGeneral "dot_general" => MULTIPLIES
            .attrs(&[
                list("lhs_batching_dimensions"),
                list("rhs_batching_dimensions"),
                list("lhs_contracting_dimensions"),
                list("rhs_contracting_dimensions"),
            ])
            .verify(contraction::dot_general),
        Convolution "convolution" => MULTIPLIES.attrs(CONVOLUTION).verify(window::convolution),
        DynamicConv "dynamic_conv" => MULTIPLIES
            .operands(&[one("lhs", ELEMENTS), one("rhs", ELEMENTS), one("edges", INTEGERS)])
            .attrs(CONVOLUTION)
            .verify(window::convolution),
        Reduce "reduce" => REDUCES.attrs(&[list("dimensions")]).verify(window::reduce),
        ReduceWindow "reduce_window" => REDUCES.attrs(WINDOW).verify(window::reduce_window),
        SelectAndScatter "select_and_scatter" => APPLIES
            .operands(&[one("operand", ELEMENTS), one("source", ELEMENTS), one("init_value", ELEMENTS)])
            .results(&[one("result", ELEMENTS)])
            .attrs(WINDOW)
            .regions(&[returning("select"), returning("scatter")])
            .verify(window::select_and_scatter),
        BatchNormInference "batch_norm_inference" => NORMALISES,
        BatchNormTraining "batch_norm_training" => NORMALISES,
        BatchNormGrad "batch_norm_grad" => NORMALISES,

        Map "map" => APPLIES.attrs(&[list("dimensions")]).verify(control::map),
        Sort "sort" => APPLIES
            .attrs(&[optional_attr("dimension", AttrKind::I64), flag("is_stable")])
            .verify(control::sort),
        Fft "fft" => OF_INEXACT
            .attrs(&[required_attr("fft_type", AttrKind::keyword(FftKind::DEF)), list("fft_length")])
            .verify(contraction::fft),
        Cholesky "cholesky" => OF_INEXACT.attrs(&[flag("lower")]).verify(contraction::cholesky),
        TriangularSolve "triangular_solve" => MAKES
            .operands(&[one("a", INEXACT), one("b", INEXACT)])
            .attrs(&[
                flag("left_side"),
                flag("lower"),
                flag("unit_diagonal"),
                required_attr("transpose_a", AttrKind::keyword(Transpose::DEF)),
            ])
            .verify(contraction::triangular_solve),
        RngBitGenerator "rng_bit_generator" => OP
            .operands(&[one("initial_state", INTEGERS)])
            .results(&[one("output_state", INTEGERS), one("output", NUMBERS)])
            .attrs(&[required_attr("rng_algorithm", AttrKind::keyword(Generator::DEF))])
            .verify(numeric::rng_bit_generator),

        If "if" => PASSES
            .effects(Effects::Control)
            .operands(&[one("pred", BOOLS)])
            .regions(&[returning("true_branch"), returning("false_branch")])
            .verify(control::branches),
        Case "case" => PASSES
            .effects(Effects::Control)
            .operands(&[one("index", INTEGERS)])
            .regions(&[returning("branches").repeated()])
            .verify(control::branches),
        While "while" => PASSES
            .effects(Effects::Control)
            .regions(&[returning("cond"), BODY])
            .verify(control::while_),
        Return "return" => PASSES
            .effects(Effects::Control)
            .results(&[])
            .with(Traits::TERMINATOR)
            .verify(control::return_),
        OptimizationBarrier "optimization_barrier" => PASSES.verify(control::barrier),
        Composite "composite" => PASSES
            .effects(Effects::Observable)
            .attrs(&[required_attr("decomposition", AttrKind::SYMBOL)])
            .verify(control::composite),
        /// `computation` is the one of its `called_computations`.
        CustomCall "custom_call" => PASSES
            .effects(Effects::Observable)
            .attrs(&[
                required_attr("call_target_name", AttrKind::SYMBOL_NAME),
                optional_attr("computation", AttrKind::SYMBOL),
            ])
            .verify(custom_call::verify),
        Tuple "tuple" => PASSES.results(&[one("result", VALUE)]).verify(tuples::verify_tuple),
        GetTupleElement "get_tuple_element" => OP
            .operands(&[one("operand", VALUE)])
            .results(&[one("result", VALUE)])
            .attrs(&[required_attr("index", AttrKind::I32)])
            .verify(tuples::verify_element),
        AfterAll "after_all" => PASSES.verify(tuples::verify_tokens),
        CreateToken "create_token" => PASSES.operands(&[]).verify(tuples::verify_tokens),
        ReplicaId "replica_id" => MAKES.verify(control::process_id),
        PartitionId "partition_id" => MAKES.verify(control::process_id),
    }
}

pub(super) const DENSE: AttrKind = AttrKind::new("`dense` elements", |it| it.as_dense().is_some());
