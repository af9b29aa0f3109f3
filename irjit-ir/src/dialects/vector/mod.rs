//! The `vector` dialect: values of many lanes.

mod lanes;
mod memory;
mod reductions;
mod syntax;
mod transfer;

pub(super) use lanes::shuffle as verify_shuffle;
pub use reductions::Contraction;
pub use transfer::Transfer;

use super::arith::FASTMATH;
use super::memref::ALIGNMENT;
use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[CombiningKind::DEF, IteratorType::DEF, Punctuation::DEF];

keyword_enum! {
    /// How a reduction combines lanes.
    CombiningKind "a kind of reduction"
    in Storage::Dialect { dialect: "vector", mnemonic: "kind", angled: true }; {
        Add "add", Mul "mul", MinUI "minui", MinSI "minsi", MinNumF "minnumf", MaxUI "maxui",
        MaxSI "maxsi", MaxNumF "maxnumf", And "and", Or "or", Xor "xor", MinimumF "minimumf",
        MaximumF "maximumf",
    }
}

keyword_enum! {
    /// What a dimension of a `vector.contract` does.
    IteratorType "an iterator type"
    in Storage::Dialect { dialect: "vector", mnemonic: "iterator_type", angled: true }; {
        Parallel "parallel", Reduction "reduction",
    }
}

keyword_enum! {
    /// What `vector.print` writes after its value: a newline by default.
    Punctuation "punctuation"
    in Storage::Dialect { dialect: "vector", mnemonic: "punctuation", angled: true }; {
        None "no_punctuation", NewLine "newline", Comma "comma", Open "open", Close "close",
    }
}

/// The position that stands for a lane with no particular value.
pub const POISON_POSITION: i64 = -1;

/// The sizes of a vector type. A scalar has none.
pub fn sizes(ty: &Type) -> Vec<i64> {
    ty.static_shape().unwrap_or_default()
}

fn is_ranked_vector(ty: &Type) -> bool {
    ty.is_vector() && ty.rank() > 0
}

constraints! {
    LANES "a vector of rank 1 or more" => when is_ranked_vector,
    MASKS "a vector of `i1` of rank 1 or more"
        => when |ty| is_ranked_vector(ty) && *ty.element() == Type::I1,
    BOOLS "a vector of `i1`" => when |ty| ty.is_vector() && *ty.element() == Type::I1,
    FLOATS "a vector of floats" => when |ty| ty.is_vector() && ty.element().is_float(),
    OFFSETS "a vector of integers or `index` of rank 1 or more"
        => when |ty| is_ranked_vector(ty) && ty.element().is_int_or_index(),
    STEPS "a vector of `index` of rank 1"
        => when |ty| ty.is_vector() && ty.rank() == 1 && *ty.element() == Type::Index,
    ARRAY "a ranked memref or tensor"
        => when |ty| (ty.is_memref() || ty.is_tensor()) && !ty.is_unranked(),
    PRINTABLE "an integer, an `index`, a float or a vector of them"
        => when |ty| !ty.is_memref() && !ty.is_tensor() && ty.element().width().is_some(),
}

const INDICES: Slot = many("indices", INDEX);
const READ: Slot = one("base", RANKED_MEMREF).read();
const WRITTEN: Slot = one("base", RANKED_MEMREF).written();
const MASK: Slot = one("mask", MASKS);
const PASS_THRU: Slot = one("pass_thru", LANES);
const STORED: Slot = one("valueToStore", LANES);

const POSITION: AttrDef = required_attr("static_position", AttrKind::I64_ARRAY);
const KIND: AttrDef = required_attr("kind", AttrKind::keyword(CombiningKind::DEF));
const ADD_BY_DEFAULT: AttrDef = AttrDef { required: false, ..KIND };
const SLICE_OFFSETS: AttrDef = required_attr("offsets", AttrKind::I64_LIST);
const SLICE_STRIDES: AttrDef = required_attr("strides", AttrKind::I64_LIST);
const ITERATORS: AttrKind = AttrKind::new("an array of iterator types", |it| {
    AttrKind::all(it, |it| IteratorType::from_attr(it).is_some())
});
const FLAGS: AttrKind = AttrKind::new("an array of `true` and `false`", |it| {
    AttrKind::all(it, |it| it.as_bool().is_some())
});

const PURE: OpDef = OpDef::new(Effects::Pure);
const GIVES_VECTOR: OpDef = PURE.results(&[one("result", VECTOR)]);
const CAST: OpDef = GIVES_VECTOR
    .operands(&[one("source", VECTOR)])
    .format("$source attr-dict : type($source) to type($result)");
const ACCESS: OpDef = OpDef::new(Effects::Memory).attrs(&[ALIGNMENT]);
const PLAIN_ACCESS: OpDef =
    ACCESS.attrs(&[ALIGNMENT, optional_attr("nontemporal", AttrKind::BOOL)]).verify(memory::plain);
const MASKED_LOAD: OpDef = ACCESS
    .operands(&[READ, INDICES, MASK, PASS_THRU])
    .results(&[one("result", LANES).same_as("pass_thru")])
    .format(
        "$base[$indices], $mask, $pass_thru attr-dict \
         : type($base), type($mask), type($pass_thru) into type($result)",
    )
    .verify(memory::masked);
const MASKED_STORE: OpDef = ACCESS
    .operands(&[WRITTEN, INDICES, MASK, STORED])
    .format(
        "$base[$indices], $mask, $valueToStore attr-dict \
         : type($base), type($mask), type($valueToStore)",
    )
    .verify(memory::masked);
const TRANSFER: OpDef = OpDef::new(Effects::Memory)
    .attrs(&[required_attr("permutation_map", AttrKind::MAP), required_attr("in_bounds", FLAGS)])
    .syntax(syntax::TRANSFER)
    .verify(transfer::verify);

dialect! {
    /// The ops of the `vector` dialect.
    Vector "vector" {
        Print "print" => OpDef::new(Effects::Observable)
            .operands(&[optional("source", PRINTABLE)])
            .attrs(&[
                optional_attr("punctuation", AttrKind::keyword(Punctuation::DEF)),
                optional_attr("stringLiteral", AttrKind::STRING),
            ])
            .format("{$source : type($source)} {str $stringLiteral} {punctuation <$punctuation>} attr-dict")
            .verify(lanes::print),

        Broadcast "broadcast" => CAST.operands(&[one("source", ANY)]).verify(lanes::broadcast),
        Step "step" => PURE.results(&[one("result", STEPS)]).format("attr-dict : type($result)"),
        ConstantMask "constant_mask" => PURE
            .results(&[one("result", BOOLS)])
            .attrs(&[required_attr("mask_dim_sizes", AttrKind::I64_ARRAY)])
            .format("$mask_dim_sizes attr-dict : type($result)")
            .verify(lanes::constant_mask),
        CreateMask "create_mask" => PURE
            .operands(&[many("operands", INDEX)])
            .results(&[one("result", BOOLS)])
            .format("$operands attr-dict : type($result)")
            .verify(lanes::create_mask),
        FromElements "from_elements" => GIVES_VECTOR
            .operands(&[many("elements", ANY)])
            .directives(&[syntax::ELEMENTS])
            .format("$elements attr-dict : type($result)@elements")
            .verify(|op| lanes::elements(op, op.result(), &op.operands)),
        ToElements "to_elements" => PURE
            .operands(&[one("source", VECTOR)])
            .results(&[many("elements", ANY)])
            .directives(&[syntax::ELEMENTS])
            .format("$source attr-dict : type($source)@elements")
            .verify(|op| lanes::elements(op, op.operands[0], &op.results)),

        Extract "extract" => OpDef::new(Effects::Checked)
            .operands(&[one("source", VECTOR), many("dynamic_position", INDEX)])
            .results(&[one("result", ANY)])
            .attrs(&[POSITION])
            .format(
                "$source[mixed($dynamic_position, $static_position)] attr-dict \
                 : type($result) from type($source)",
            )
            .verify(lanes::extract),
        Insert "insert" => OpDef::new(Effects::Checked)
            .operands(&[one("valueToStore", ANY), one("dest", VECTOR), many("dynamic_position", INDEX)])
            .results(&[one("result", VECTOR).same_as("dest")])
            .attrs(&[POSITION])
            .format(
                "$valueToStore, $dest[mixed($dynamic_position, $static_position)] attr-dict \
                 : type($valueToStore) into type($dest)",
            )
            .verify(lanes::insert),
        ExtractStridedSlice "extract_strided_slice" => CAST
            .operands(&[one("source", LANES)])
            .attrs(&[SLICE_OFFSETS, required_attr("sizes", AttrKind::I64_LIST), SLICE_STRIDES])
            .verify(lanes::extract_slice),
        InsertStridedSlice "insert_strided_slice" => PURE
            .operands(&[STORED, one("dest", LANES)])
            .results(&[one("result", LANES).same_as("dest")])
            .attrs(&[SLICE_OFFSETS, SLICE_STRIDES])
            .format("$valueToStore, $dest attr-dict : type($valueToStore) into type($dest)")
            .verify(lanes::insert_slice),
        Shuffle "shuffle" => GIVES_VECTOR
            .operands(&[one("v1", VECTOR), one("v2", VECTOR)])
            .attrs(&[required_attr("mask", AttrKind::I64_ARRAY)])
            .directives(&[syntax::SHUFFLED])
            .format("$v1, $v2 $mask attr-dict : type($v1), type($v2)@shuffled")
            .verify(lanes::shuffle),
        Interleave "interleave" => PURE
            .operands(&[one("lhs", VECTOR), one("rhs", VECTOR).same_as("lhs")])
            .results(&[one("result", LANES).derived("lhs", lanes::doubled)])
            .format("$lhs, $rhs attr-dict : type($lhs) -> type($result)"),
        Deinterleave "deinterleave" => PURE
            .operands(&[one("source", LANES)])
            .results(&[
                one("res1", LANES).derived("source", lanes::halved),
                one("res2", LANES).derived("source", lanes::halved),
            ])
            .format("$source attr-dict : type($source) -> type($res1)"),
        Transpose "transpose" => CAST
            .attrs(&[required_attr("permutation", AttrKind::I64_ARRAY)])
            .format("$source, $permutation attr-dict : type($source) to type($result)")
            .verify(lanes::transpose),
        ShapeCast "shape_cast" => CAST.verify(lanes::shape_cast),
        BitCast "bitcast" => CAST.verify(lanes::bitcast),

        Fma "fma" => PURE
            .operands(&[one("lhs", FLOATS), one("rhs", FLOATS).same_as("lhs"), one("acc", FLOATS).same_as("lhs")])
            .results(&[one("result", FLOATS).same_as("lhs")])
            .with(Traits::ELEMENTWISE)
            .format("$lhs, $rhs, $acc attr-dict : type($lhs)"),
        Reduction "reduction" => PURE
            .operands(&[one("vector", VECTOR), optional("acc", ANY).element_of("vector")])
            .results(&[one("dest", ANY).element_of("vector")])
            .attrs(&[KIND, FASTMATH])
            .directives(&[syntax::KIND])
            .format("@kind, $vector{, $acc} {fastmath<$fastmath>} attr-dict : type($vector) into type($dest)")
            .verify(reductions::reduction),
        MultiReduction "multi_reduction" => PURE
            .operands(&[one("source", LANES), one("acc", ANY).same_as("dest")])
            .results(&[one("dest", ANY)])
            .attrs(&[KIND, required_attr("reduction_dims", AttrKind::I64_ARRAY)])
            .directives(&[syntax::KIND])
            .format("@kind, $source, $acc attr-dict $reduction_dims : type($source) to type($dest)")
            .verify(reductions::multi_reduction),
        Scan "scan" => PURE
            .operands(&[one("source", LANES), one("initial_value", VECTOR)])
            .results(&[
                one("dest", LANES).same_as("source"),
                one("accumulated_value", VECTOR).same_as("initial_value"),
            ])
            .attrs(&[
                KIND,
                required_attr("reduction_dim", AttrKind::I64),
                required_attr("inclusive", AttrKind::BOOL),
            ])
            .directives(&[syntax::KIND])
            .format("@kind, $source, $initial_value attr-dict : type($source), type($initial_value)")
            .verify(reductions::scan),
        OuterProduct "outerproduct" => PURE
            .operands(&[one("lhs", LANES), one("rhs", ANY), optional("acc", LANES).same_as("result")])
            .results(&[one("result", LANES)])
            .attrs(&[ADD_BY_DEFAULT])
            .syntax(syntax::OUTER_PRODUCT)
            .verify(reductions::outer_product),
        Contract "contract" => PURE
            .operands(&[one("lhs", LANES), one("rhs", LANES), one("acc", ANY).same_as("result")])
            .results(&[one("result", ANY)])
            .attrs(&[
                required_attr("indexing_maps", AttrKind::MAPS),
                required_attr("iterator_types", ITERATORS),
                ADD_BY_DEFAULT,
            ])
            .syntax(syntax::CONTRACT)
            .verify(reductions::contract),

        Mask "mask" => OpDef::new(Effects::Control)
            .operands(&[MASK, optional("passthru", ANY)])
            .results(&[many("results", ANY)])
            .regions(&[region("maskRegion", Blocks::One)])
            .flow(Flow::Yields)
            .syntax(syntax::MASK)
            .verify(memory::mask),
        Yield "yield" => OpDef::new(Effects::Control)
            .operands(&[many("operands", ANY)])
            .with(Traits::TERMINATOR)
            .format("attr-dict {$operands : type($operands)}")
            .verify(memory::mask_yield),

        Load "load" => PLAIN_ACCESS
            .operands(&[READ, INDICES])
            .results(&[one("result", VECTOR)])
            .format("$base[$indices] attr-dict : type($base), type($result)"),
        Store "store" => PLAIN_ACCESS
            .operands(&[one("valueToStore", VECTOR), WRITTEN, INDICES])
            .format("$valueToStore, $base[$indices] attr-dict : type($base), type($valueToStore)"),
        MaskedLoad "maskedload" => MASKED_LOAD,
        MaskedStore "maskedstore" => MASKED_STORE,
        ExpandLoad "expandload" => MASKED_LOAD,
        CompressStore "compressstore" => MASKED_STORE,
        Gather "gather" => MASKED_LOAD
            .operands(&[one("base", ARRAY).read(), INDICES, one("offsets", OFFSETS), MASK, PASS_THRU])
            .format(
                "$base[$indices] [$offsets], $mask, $pass_thru attr-dict \
                 : type($base), type($offsets), type($mask), type($pass_thru) into type($result)",
            ),
        Scatter "scatter" => MASKED_STORE
            .operands(&[one("base", ARRAY).written(), INDICES, one("offsets", OFFSETS), MASK, STORED])
            .results(&[optional("result", RANKED_TENSOR)])
            .format(
                "$base[$indices] [$offsets], $mask, $valueToStore attr-dict \
                 : type($base), type($offsets), type($mask), type($valueToStore) {-> type($result)}",
            ),
        TransferRead "transfer_read" => TRANSFER
            .operands(&[
                one("base", ARRAY).read(),
                INDICES,
                one("padding", ANY).element_of("base"),
                optional("mask", MASKS),
            ])
            .results(&[one("vector", VECTOR)]),
        TransferWrite "transfer_write" => TRANSFER
            .operands(&[one("valueToStore", VECTOR), one("base", ARRAY).written(), INDICES, optional("mask", MASKS)])
            .results(&[optional("result", RANKED_TENSOR)]),
        TypeCast "type_cast" => PURE
            .operands(&[one("memref", RANKED_MEMREF).viewed()])
            .results(&[one("result", RANKED_MEMREF)])
            .format("$memref attr-dict : type($memref) to type($result)")
            .verify(memory::type_cast),
        /// The buffer that will hold a big vector, or the vector that a buffer holds. It lasts
        /// only while vectors are being lowered.
        Held "held" => CAST
            .operands(&[one("source", ANY)])
            .results(&[one("result", ANY)])
            .with(Traits::INTERNAL),
    }
}

impl Operation {
    /// How a `vector` op that reduces combines lanes.
    pub fn combining_kind(&self) -> CombiningKind {
        self.attrs.keyword("kind").unwrap_or(CombiningKind::Add)
    }
}
