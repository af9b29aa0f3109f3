//! The `tensor` dialect: arrays as values.

mod verify;

pub(super) use verify::{shapes_agree, sizes_are_given, whole_list};

use super::memref::REASSOCIATION;
use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

constraints! {
    NUMBERS "a tensor of integers or floats"
        => when |ty| ty.is_tensor() && matches!(ty.element(), Type::Int(_) | Type::Float(_)),
    COORDINATES "a ranked tensor of signless integers or `index`"
        => when |ty| ty.is_tensor() && !ty.is_unranked() && is_signless_or_index(ty.element()),
    STATIC_TENSOR "a tensor with a static shape"
        => when |ty| ty.is_tensor() && ty.static_shape().is_some(),
    WITH_DIMENSIONS "a tensor of rank 1 or more"
        => when |ty| ty.is_tensor() && (ty.is_unranked() || ty.rank() > 0),
}

const SOURCE: Slot = one("source", RANKED_TENSOR);
const DEST: Slot = one("dest", RANKED_TENSOR);
const INDICES: Slot = many("indices", INDEX);
const OFFSETS: Slot = many("offsets", INDEX);
const SIZES: Slot = many("sizes", INDEX);
const STRIDES: Slot = many("strides", INDEX);
const UNIQUE: AttrDef = optional_attr("unique", AttrKind::UNIT);
const BODY: RegionDef = region("body", Blocks::One);

const MAKES: OpDef = OpDef::new(Effects::Checked).results(&[one("result", RANKED_TENSOR)]);
const UPDATES: OpDef = MAKES.results(&[one("result", RANKED_TENSOR).same_as("dest")]);
const CAST: OpDef = MAKES.format("$source attr-dict : type($source) to type($dest)");

const SLICE: OpDef = MAKES
    .attrs(&[
        required_attr("static_offsets", AttrKind::I64_ARRAY),
        required_attr("static_sizes", AttrKind::I64_ARRAY),
        required_attr("static_strides", AttrKind::I64_ARRAY),
    ])
    .verify(verify::slice);
const INSERT_SLICE: OpDef = SLICE.operands(&[SOURCE, DEST, OFFSETS, SIZES, STRIDES]).format(
    "$source into $dest[mixed($offsets, $static_offsets)] [mixed($sizes, $static_sizes)] \
     [mixed($strides, $static_strides)] attr-dict : type($source) into type($dest)",
);

dialect! {
    /// The ops of the `tensor` dialect.
    Tensor "tensor" {
        /// Its elements are zero.
        Empty "empty" => MAKES
            .operands(&[SIZES])
            .format("($sizes) attr-dict : type($result)")
            .verify(|op| sizes_are_given(op, 0)),
        Splat "splat" => MAKES
            .operands(&[one("input", ANY).element_of("result"), SIZES])
            .format("$input{[$sizes]} attr-dict : type($result)")
            .verify(|op| sizes_are_given(op, 1)),
        FromElements "from_elements" => OpDef::new(Effects::Pure)
            .operands(&[many("elements", ANY).element_of("result")])
            .results(&[one("result", STATIC_TENSOR)])
            .format("$elements attr-dict : type($result)")
            .verify(verify::from_elements),
        Generate "generate" => MAKES
            .effects(Effects::Control)
            .operands(&[SIZES])
            .regions(&[BODY])
            .format("$sizes $body attr-dict : type($result)")
            .verify(|op| sizes_are_given(op, 0).and_then(|()| verify::body(op))),
        Pad "pad" => MAKES
            .effects(Effects::Control)
            .operands(&[SOURCE, many("low", INDEX), many("high", INDEX)])
            .attrs(&[
                required_attr("static_low", AttrKind::I64_ARRAY),
                required_attr("static_high", AttrKind::I64_ARRAY),
                optional_attr("nofold", AttrKind::UNIT),
            ])
            .regions(&[BODY])
            .format(
                "$source {nofold $nofold} low[mixed($low, $static_low)] high[mixed($high, $static_high)] \
                 $body attr-dict : type($source) to type($result)",
            )
            .verify(verify::pad),
        Yield "yield" => OpDef::new(Effects::Control)
            .operands(&[one("value", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::Tensor(Tensor::Generate), OpKind::Tensor(Tensor::Pad)])
            .format("$value attr-dict : type($value)"),
        Concat "concat" => MAKES
            .operands(&[many("inputs", RANKED_TENSOR)])
            .attrs(&[required_attr("dim", AttrKind::I64)])
            .format("dim($dim) $inputs attr-dict : functional-type(operands, results)")
            .verify(verify::concat),

        Dim "dim" => OpDef::new(Effects::Checked)
            .operands(&[one("source", WITH_DIMENSIONS), one("index", INDEX)])
            .results(&[one("result", INDEX)])
            .format("attr-dict $source, $index : type($source)"),
        Rank "rank" => OpDef::new(Effects::Pure)
            .operands(&[one("tensor", TENSOR)])
            .results(&[one("result", INDEX)])
            .format("$tensor attr-dict : type($tensor)"),
        Extract "extract" => OpDef::new(Effects::Checked)
            .operands(&[one("tensor", RANKED_TENSOR), INDICES])
            .results(&[one("result", ANY).element_of("tensor")])
            .format("$tensor[$indices] attr-dict : type($tensor)")
            .verify(|op| verify::one_index_per_dimension(op, 0)),
        Insert "insert" => UPDATES
            .operands(&[one("scalar", ANY).element_of("dest"), DEST, INDICES])
            .format("$scalar into $dest[$indices] attr-dict : type($dest)")
            .verify(|op| verify::one_index_per_dimension(op, 1)),
        ExtractSlice "extract_slice" => SLICE.operands(&[SOURCE, OFFSETS, SIZES, STRIDES]).format(
            "$source[mixed($offsets, $static_offsets)] [mixed($sizes, $static_sizes)] \
             [mixed($strides, $static_strides)] attr-dict : type($source) to type($result)",
        ),
        InsertSlice "insert_slice" => INSERT_SLICE.results(UPDATES.results),
        /// It has no result, but is what its `scf.forall` is run for.
        ParallelInsertSlice "parallel_insert_slice" => INSERT_SLICE
            .effects(Effects::Observable)
            .results(&[])
            .parents(&[OpKind::Scf(super::Scf::InParallel)]),
        Gather "gather" => MAKES
            .operands(&[SOURCE, one("indices", COORDINATES)])
            .attrs(&[required_attr("gather_dims", AttrKind::I64_ARRAY), UNIQUE])
            .format(
                "$source[$indices] gather_dims($gather_dims) {unique $unique} attr-dict \
                 : functional-type(operands, results)",
            )
            .verify(verify::gather),
        Scatter "scatter" => MAKES
            .operands(&[SOURCE, DEST, one("indices", COORDINATES)])
            .attrs(&[required_attr("scatter_dims", AttrKind::I64_ARRAY), UNIQUE])
            .format(
                "$source into $dest[$indices] scatter_dims($scatter_dims) {unique $unique} attr-dict \
                 : functional-type(operands, results)",
            )
            .verify(verify::scatter),

        Cast "cast" => CAST
            .operands(&[one("source", TENSOR)])
            .results(&[one("dest", TENSOR)])
            .verify(verify::cast),
        Bitcast "bitcast" => CAST
            .operands(&[one("source", NUMBERS)])
            .results(&[one("dest", NUMBERS)])
            .verify(verify::cast),
        Reshape "reshape" => MAKES
            .operands(&[one("source", TENSOR), one("shape", COORDINATES)])
            .results(&[one("result", TENSOR)])
            .format("$source($shape) attr-dict : functional-type(operands, results)")
            .verify(verify::reshape),
        ExpandShape "expand_shape" => MAKES
            .operands(&[SOURCE, many("output_shape", INDEX)])
            .attrs(&[REASSOCIATION, required_attr("static_output_shape", AttrKind::I64_ARRAY)])
            .format(
                "$source $reassociation output_shape [mixed($output_shape, $static_output_shape)] \
                 attr-dict : type($source) into type($result)",
            )
            .verify(verify::expand_shape),
        CollapseShape "collapse_shape" => MAKES
            .operands(&[SOURCE])
            .attrs(&[REASSOCIATION])
            .format("$source $reassociation attr-dict : type($source) into type($result)")
            .verify(verify::collapse_shape),
    }
}
