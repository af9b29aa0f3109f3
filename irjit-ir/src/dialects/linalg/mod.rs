//! The `linalg` dialect: structured ops over whole arrays.
//!
//! A structured op is a nest of loops, an indexing map for each operand, and a body. `generic`
//! spells all three out. A named op's row gives them as an `Indexing` and a `Formula`.

mod body;
mod relayout;
mod structure;
mod syntax;
mod verify;

pub use relayout::Tiling;
pub use structure::Structure;

use super::prelude::*;
use ElementwiseKind as Kind;
use Formula::{Apply, ByKind, Convert, MulAdd, Pool, Quantised, Random};
use Indexing::{Aligned, AlignedOrGiven, Fixed, FixedOrGiven, Given, Window};
use body::Formula;
use structure::Indexing;

pub(super) const ENUMS: &[&EnumDef] = &[IteratorKind::DEF, Kind::DEF, Conversion::DEF];

const fn stored_as(mnemonic: &'static str) -> Storage {
    Storage::Dialect { dialect: "linalg", mnemonic, angled: true }
}

keyword_enum! {
    /// What a structured op says of one of its loops.
    IteratorKind "an iterator type" in stored_as("iterator_type"); {
        Parallel "parallel", Reduction "reduction",
    }
}

keyword_enum! {
    /// What an elementwise op computes.
    ElementwiseKind "a kind of elementwise op" in stored_as("elementwise_kind"); {
        Exp "exp", Log "log", Abs "abs", Ceil "ceil", Floor "floor", NegF "negf",
        Reciprocal "reciprocal", Round "round", Sqrt "sqrt", Rsqrt "rsqrt", Square "square",
        Tanh "tanh", Erf "erf", Add "add", Sub "sub", Mul "mul", Div "div",
        DivUnsigned "div_unsigned", Max "max_signed", Min "min_signed", MaxUnsigned "max_unsigned",
        MinUnsigned "min_unsigned", PowF "powf", Select "select",
    }
}

keyword_enum! {
    /// How a named op reads the integers that it converts to its output's type.
    Conversion "a kind of cast" in stored_as("type_fn"); {
        Signed "cast_signed", Unsigned "cast_unsigned",
    }
}

keyword_enum! {
    /// The sizes of a Winograd transform's output tile and filter.
    WinogradSizes "Winograd sizes" in Storage::Int(32); {
        F2R3 "F_2_3", F4R3 "F_4_3", F2R5 "F_2_5",
    }
}

constraints! {
    ARRAY "a ranked tensor or memref" => when is_array,
    INPUT "a scalar, or a ranked tensor or memref" => when |ty| !ty.is_unranked(),
}

/// Whether a structured op takes an operand of this type element by element.
fn is_array(ty: &Type) -> bool {
    (ty.is_tensor() || ty.is_memref()) && !ty.is_unranked()
}

/// The type of the body's argument for an operand of type `ty`.
pub fn element_type(ty: &Type) -> &Type {
    if is_array(ty) { ty.element() } else { ty }
}

const MAPS: AttrDef = optional_attr("indexing_maps", AttrKind::MAPS);
const REQUIRED_MAPS: AttrDef = required_attr("indexing_maps", AttrKind::MAPS);
const CAST: AttrDef = optional_attr(
    "cast",
    AttrKind::new("a kind of cast", |it| Conversion::from_attr(it).is_some()),
);
const KIND: AttrDef = required_attr(
    "kind",
    AttrKind::new("a kind of elementwise op", |it| Kind::from_attr(it).is_some()),
);
const STEPS: AttrKind = AttrKind::new("`dense` elements of type `i64`", |it| {
    it.as_dense().is_some_and(|it| *it.ty.element() == Type::I64 && it.ty.rank() == 1)
});
const ITERATORS: AttrKind = AttrKind::new("an array of iterator types", |it| {
    AttrKind::all(it, |it| IteratorKind::from_attr(it).is_some())
});

const STRUCTURED: OpDef = OpDef::new(Effects::Memory)
    .operands(&[many("inputs", INPUT).read(), many("outputs", ARRAY).written()])
    .results(&[many("result_tensors", RANKED_TENSOR)])
    .regions(&[region("region", Blocks::One)]);
const ONE_TO_ONE: OpDef =
    STRUCTURED.operands(&[one("input", ARRAY).read(), one("init", ARRAY).written()]);

const fn named(indexing: Indexing, formula: Formula) -> OpDef {
    const WINDOW: &[AttrDef] =
        &[optional_attr("strides", STEPS), optional_attr("dilations", STEPS)];
    STRUCTURED.syntax(syntax::NAMED).verify(verify::named).attrs(match (indexing, formula) {
        (Window(_), _) => WINDOW,
        (FixedOrGiven(_), _) => &[MAPS, CAST],
        (Given, _) => &[REQUIRED_MAPS, CAST],
        (AlignedOrGiven, _) => &[KIND, MAPS],
        (_, Convert) => &[CAST],
        _ => &[],
    })
}

const RELAYOUT: OpDef = OpDef::new(Effects::Checked)
    .results(&[one("result", RANKED_TENSOR).same_as("dest")])
    .attrs(&[
        optional_attr("outer_dims_perm", AttrKind::I64_ARRAY),
        required_attr("inner_dims_pos", AttrKind::I64_ARRAY),
        required_attr("static_inner_tiles", AttrKind::I64_ARRAY),
    ])
    .verify(relayout::verify);

const WINOGRAD: OpDef = OpDef::new(Effects::Checked)
    .operands(&[one("input", RANKED_TENSOR), one("output", RANKED_TENSOR)])
    .results(&[one("result", RANKED_TENSOR)])
    .attrs(&[required_attr("fmr", AttrKind::keyword(WinogradSizes::DEF))])
    .format(
        "attr-dict fmr($fmr) ins($input : type($input)) outs($output : type($output)) \
         -> type($result)",
    )
    .with(Traits::REFUSED)
    .verify(|op| Err(op.unsupported("has no lowering; write the convolution itself")));

/// Adds the named ops to the table, and keeps what their rows say.
macro_rules! with_named_ops {
    ({$($other:tt)*} $($op:ident $name:literal => $indexing:expr, $formula:expr;)*) => {
        dialect! {
            /// The ops of the `linalg` dialect.
            Linalg "linalg" { $($other)* $($op $name => named($indexing, $formula),)* }
        }

        impl Linalg {
            /// Whether the op is a row of indexing and formula. All such share their checks.
            pub fn is_named(self) -> bool {
                self.named().is_some()
            }

            fn named(self) -> Option<(Indexing, Formula)> {
                match self {
                    $(Self::$op => Some(($indexing, $formula)),)*
                    _ => None,
                }
            }
        }
    };
}

with_named_ops! {
    {
        Generic "generic" => STRUCTURED
            .attrs(&[
                REQUIRED_MAPS,
                required_attr("iterator_types", ITERATORS),
                optional_attr("doc", AttrKind::STRING),
                optional_attr("library_call", AttrKind::STRING),
            ])
            .syntax(syntax::GENERIC)
            .verify(verify::structured),
        Map "map" => STRUCTURED
            .operands(&[many("inputs", ARRAY).read(), one("init", ARRAY).written()])
            .syntax(syntax::WITH_PAYLOAD)
            .verify(verify::map),
        Reduce "reduce" => STRUCTURED
            .operands(&[many("inputs", ARRAY).read(), many("inits", ARRAY).written()])
            .attrs(&[required_attr("dimensions", AttrKind::I64_ARRAY)])
            .syntax(syntax::WITH_PAYLOAD)
            .with(Traits::EQUAL_GROUPS)
            .verify(verify::reduce),
        Broadcast "broadcast" => ONE_TO_ONE
            .attrs(&[required_attr("dimensions", AttrKind::I64_ARRAY)])
            .syntax(syntax::REARRANGING)
            .verify(verify::broadcast),
        Transpose "transpose" => ONE_TO_ONE
            .attrs(&[required_attr("permutation", AttrKind::I64_ARRAY)])
            .syntax(syntax::REARRANGING)
            .verify(verify::transpose),
        Yield "yield" => OpDef::new(Effects::Control)
            .operands(&[many("values", ANY)])
            .with(Traits::TERMINATOR)
            .format("{$values} attr-dict {: type($values)}")
            .verify(verify::yielded),
        /// It cannot fail, but counts as checked so that nothing moves it out of its op.
        Index "index" => OpDef::new(Effects::Checked)
            .results(&[one("result", INDEX)])
            .attrs(&[required_attr("dim", AttrKind::I64)])
            .format("$dim attr-dict : type($result)")
            .verify(verify::index),

        Softmax "softmax" => ONE_TO_ONE
            .regions(&[])
            .attrs(&[required_attr("dimension", AttrKind::I64)])
            .format(
                "attr-dict dimension($dimension) ins($input : type($input)) \
                 outs($init : type($init)) {-> type($result_tensors)}",
            )
            .verify(verify::softmax),
        Pack "pack" => RELAYOUT
            .operands(&[
                one("source", RANKED_TENSOR),
                one("dest", RANKED_TENSOR),
                optional("padding_value", ANY),
                many("inner_tiles", INDEX),
            ])
            .format(
                "$source {padding_value($padding_value : type($padding_value))} \
                 {outer_dims_perm = $outer_dims_perm} inner_dims_pos = $inner_dims_pos \
                 inner_tiles = [mixed($inner_tiles, $static_inner_tiles)] into $dest attr-dict \
                 : type($source) -> type($dest)",
            ),
        Unpack "unpack" => RELAYOUT
            .operands(&[one("source", RANKED_TENSOR), one("dest", RANKED_TENSOR), many("inner_tiles", INDEX)])
            .format(
                "$source {outer_dims_perm = $outer_dims_perm} inner_dims_pos = $inner_dims_pos \
                 inner_tiles = [mixed($inner_tiles, $static_inner_tiles)] into $dest attr-dict \
                 : type($source) -> type($dest)",
            ),
        WinogradFilterTransform "winograd_filter_transform" => WINOGRAD,
        WinogradInputTransform "winograd_input_transform" => WINOGRAD,
        WinogradOutputTransform "winograd_output_transform" => WINOGRAD,
    }

    Copy "copy" => Aligned, Convert;
    Fill "fill" => Aligned, Formula::Same;
    FillRng2d "fill_rng_2d" => Fixed(", , , i j"), Random;
    Elementwise "elementwise" => AlignedOrGiven, ByKind;
    Exp "exp" => Aligned, Apply(Kind::Exp);
    Log "log" => Aligned, Apply(Kind::Log);
    Abs "abs" => Aligned, Apply(Kind::Abs);
    Ceil "ceil" => Aligned, Apply(Kind::Ceil);
    Floor "floor" => Aligned, Apply(Kind::Floor);
    NegF "negf" => Aligned, Apply(Kind::NegF);
    Reciprocal "reciprocal" => Aligned, Apply(Kind::Reciprocal);
    Round "round" => Aligned, Apply(Kind::Round);
    Sqrt "sqrt" => Aligned, Apply(Kind::Sqrt);
    Rsqrt "rsqrt" => Aligned, Apply(Kind::Rsqrt);
    Square "square" => Aligned, Apply(Kind::Square);
    Tanh "tanh" => Aligned, Apply(Kind::Tanh);
    Erf "erf" => Aligned, Apply(Kind::Erf);
    Add "add" => Aligned, Apply(Kind::Add);
    Sub "sub" => Aligned, Apply(Kind::Sub);
    Mul "mul" => Aligned, Apply(Kind::Mul);
    Div "div" => Aligned, Apply(Kind::Div);
    DivUnsigned "div_unsigned" => Aligned, Apply(Kind::DivUnsigned);
    Max "max" => Aligned, Apply(Kind::Max);
    Min "min" => Aligned, Apply(Kind::Min);
    PowF "powf" => Aligned, Apply(Kind::PowF);
    Select "select" => Aligned, Apply(Kind::Select);

    Contract "contract" => Given, MulAdd;
    Matmul "matmul" => FixedOrGiven("m k, k n, m n"), MulAdd;
    BatchMatmul "batch_matmul" => FixedOrGiven("b m k, b k n, b m n"), MulAdd;
    BatchReduceMatmul "batch_reduce_matmul" => FixedOrGiven("b m n k: b m k, b k n, m n"), MulAdd;
    Dot "dot" => Fixed("k, k,"), MulAdd;
    Matvec "matvec" => Fixed("m k, k, m"), MulAdd;
    Vecmat "vecmat" => Fixed("k, k n, n"), MulAdd;
    BatchMatvec "batch_matvec" => Fixed("b m k, b k, b m"), MulAdd;
    BatchVecmat "batch_vecmat" => Fixed("b k, b k n, b n"), MulAdd;
    Mmt4d "mmt4d" => Fixed("M N K m n k: M K m k, N K n k, M N m n"), MulAdd;
    BatchMmt4d "batch_mmt4d" => Fixed("b M N K m n k: b M K m k, b N K n k, b M N m n"), MulAdd;
    QuantizedMatmul "quantized_matmul" => Fixed("m k, k n, , , m n"), Quantised;
    QuantizedBatchMatmul "quantized_batch_matmul" => Fixed("b m k, b k n, , , b m n"), Quantised;

    Conv1d "conv_1d" => Fixed("w+x, x, w"), MulAdd;
    Conv2d "conv_2d" => Fixed("h+y w+x, y x, h w"), MulAdd;
    Conv3d "conv_3d" => Fixed("d+z h+y w+x, z y x, d h w"), MulAdd;
    Conv1dNwcWcf "conv_1d_nwc_wcf" => Window("n w+x c, x c f, n w f"), MulAdd;
    Conv1dNcwFcw "conv_1d_ncw_fcw" => Window("n c w+x, f c x, n f w"), MulAdd;
    Conv2dNhwcHwcf "conv_2d_nhwc_hwcf" => Window("n h+y w+x c, y x c f, n h w f"), MulAdd;
    Conv2dNhwcHwcfQ "conv_2d_nhwc_hwcf_q" => Window("n h+y w+x c, y x c f, , , n h w f"), Quantised;
    Conv2dNhwcFhwc "conv_2d_nhwc_fhwc" => Window("n h+y w+x c, f y x c, n h w f"), MulAdd;
    Conv2dNhwcFhwcQ "conv_2d_nhwc_fhwc_q" => Window("n h+y w+x c, f y x c, , , n h w f"), Quantised;
    Conv2dNchwFchw "conv_2d_nchw_fchw" => Window("n c h+y w+x, f c y x, n f h w"), MulAdd;
    Conv2dNchwFchwQ "conv_2d_nchw_fchw_q" => Window("n c h+y w+x, f c y x, , , n f h w"), Quantised;
    Conv2dNgchwFgchw "conv_2d_ngchw_fgchw" => Window("n g c h+y w+x, f g c y x, n g f h w"), MulAdd;
    Conv2dNgchwGfchw "conv_2d_ngchw_gfchw" => Window("n g c h+y w+x, g f c y x, n g f h w"), MulAdd;
    Conv2dNgchwGfchwQ "conv_2d_ngchw_gfchw_q" => Window("n g c h+y w+x, g f c y x, , , n g f h w"), Quantised;
    Conv2dNhwgcGfhwc "conv_2d_nhwgc_gfhwc" => Window("n h+y w+x g c, g f y x c, n h w g f"), MulAdd;
    Conv2dNhwgcGfhwcQ "conv_2d_nhwgc_gfhwc_q" => Window("n h+y w+x g c, g f y x c, , , n h w g f"), Quantised;
    Conv3dNdhwcDhwcf "conv_3d_ndhwc_dhwcf" => Window("n d+z h+y w+x c, z y x c f, n d h w f"), MulAdd;
    Conv3dNdhwcDhwcfQ "conv_3d_ndhwc_dhwcf_q" => Window("n d+z h+y w+x c, z y x c f, , , n d h w f"), Quantised;
    Conv3dNcdhwFcdhw "conv_3d_ncdhw_fcdhw" => Window("n c d+z h+y w+x, f c z y x, n f d h w"), MulAdd;
    DepthwiseConv1dNwcWc "depthwise_conv_1d_nwc_wc" => Window("n w+x c, x c, n w c"), MulAdd;
    DepthwiseConv1dNcwCw "depthwise_conv_1d_ncw_cw" => Window("n c w+x, c x, n c w"), MulAdd;
    DepthwiseConv1dNwcWcm "depthwise_conv_1d_nwc_wcm" => Window("n w+x c, x c m, n w c m"), MulAdd;
    DepthwiseConv2dNhwcHwc "depthwise_conv_2d_nhwc_hwc" => Window("n h+y w+x c, y x c, n h w c"), MulAdd;
    DepthwiseConv2dNhwcHwcQ "depthwise_conv_2d_nhwc_hwc_q" => Window("n h+y w+x c, y x c, , , n h w c"), Quantised;
    DepthwiseConv2dNchwChw "depthwise_conv_2d_nchw_chw" => Window("n c h+y w+x, c y x, n c h w"), MulAdd;
    DepthwiseConv2dNhwcHwcm "depthwise_conv_2d_nhwc_hwcm" => Window("n h+y w+x c, y x c m, n h w c m"), MulAdd;
    DepthwiseConv2dNhwcHwcmQ "depthwise_conv_2d_nhwc_hwcm_q" => Window("n h+y w+x c, y x c m, , , n h w c m"), Quantised;
    DepthwiseConv3dNdhwcDhwc "depthwise_conv_3d_ndhwc_dhwc" => Window("n d+z h+y w+x c, z y x c, n d h w c"), MulAdd;
    DepthwiseConv3dNcdhwCdhw "depthwise_conv_3d_ncdhw_cdhw" => Window("n c d+z h+y w+x, c z y x, n c d h w"), MulAdd;
    DepthwiseConv3dNdhwcDhwcm "depthwise_conv_3d_ndhwc_dhwcm" => Window("n d+z h+y w+x c, z y x c m, n d h w c m"), MulAdd;

    PoolingNwcSum "pooling_nwc_sum" => Window("n w+x c, x, n w c"), Pool(Kind::Add);
    PoolingNwcMax "pooling_nwc_max" => Window("n w+x c, x, n w c"), Pool(Kind::Max);
    PoolingNwcMaxUnsigned "pooling_nwc_max_unsigned" => Window("n w+x c, x, n w c"), Pool(Kind::MaxUnsigned);
    PoolingNwcMin "pooling_nwc_min" => Window("n w+x c, x, n w c"), Pool(Kind::Min);
    PoolingNwcMinUnsigned "pooling_nwc_min_unsigned" => Window("n w+x c, x, n w c"), Pool(Kind::MinUnsigned);
    PoolingNcwSum "pooling_ncw_sum" => Window("n c w+x, x, n c w"), Pool(Kind::Add);
    PoolingNcwMax "pooling_ncw_max" => Window("n c w+x, x, n c w"), Pool(Kind::Max);
    PoolingNhwcSum "pooling_nhwc_sum" => Window("n h+y w+x c, y x, n h w c"), Pool(Kind::Add);
    PoolingNhwcMax "pooling_nhwc_max" => Window("n h+y w+x c, y x, n h w c"), Pool(Kind::Max);
    PoolingNhwcMaxUnsigned "pooling_nhwc_max_unsigned" => Window("n h+y w+x c, y x, n h w c"), Pool(Kind::MaxUnsigned);
    PoolingNhwcMin "pooling_nhwc_min" => Window("n h+y w+x c, y x, n h w c"), Pool(Kind::Min);
    PoolingNhwcMinUnsigned "pooling_nhwc_min_unsigned" => Window("n h+y w+x c, y x, n h w c"), Pool(Kind::MinUnsigned);
    PoolingNchwSum "pooling_nchw_sum" => Window("n c h+y w+x, y x, n c h w"), Pool(Kind::Add);
    PoolingNchwMax "pooling_nchw_max" => Window("n c h+y w+x, y x, n c h w"), Pool(Kind::Max);
    PoolingNdhwcSum "pooling_ndhwc_sum" => Window("n d+z h+y w+x c, z y x, n d h w c"), Pool(Kind::Add);
    PoolingNdhwcMax "pooling_ndhwc_max" => Window("n d+z h+y w+x c, z y x, n d h w c"), Pool(Kind::Max);
    PoolingNdhwcMin "pooling_ndhwc_min" => Window("n d+z h+y w+x c, z y x, n d h w c"), Pool(Kind::Min);
}
