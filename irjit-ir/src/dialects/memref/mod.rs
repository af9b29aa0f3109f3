//! The `memref` dialect: memory and views of it.

use super::arith::AtomicKind;
use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

/// The `alignment` attribute.
pub const ALIGNMENT: AttrDef = optional_attr("alignment", AttrKind::ALIGNMENT);
const INDICES: Slot = many("indices", INDEX);

const ALLOCATION: OpDef = OpDef::new(Effects::Allocates)
    .operands(&[many("dynamicSizes", INDEX), many("symbolOperands", INDEX)])
    .results(&[one("memref", RANKED_MEMREF)])
    .attrs(&[ALIGNMENT])
    .format("($dynamicSizes){[$symbolOperands]} attr-dict : type($memref)");

const VIEW: OpDef = OpDef::new(Effects::Checked)
    .operands(&[one("source", MEMREF).viewed()])
    .results(&[one("result", MEMREF)])
    .format("$source attr-dict : type($source) to type($result)");

const STRIDED_VIEW: OpDef = VIEW
    .operands(&[
        one("source", MEMREF).viewed(),
        many("offsets", INDEX),
        many("sizes", INDEX),
        many("strides", INDEX),
    ])
    .attrs(&[
        required_attr("static_offsets", AttrKind::I64_ARRAY),
        required_attr("static_sizes", AttrKind::I64_ARRAY),
        required_attr("static_strides", AttrKind::I64_ARRAY),
    ]);

const REASSOCIATION: AttrDef = required_attr("reassociation", AttrKind::ANY);

dialect! {
    /// The ops of the `memref` dialect.
    MemRef "memref" {
        Alloc "alloc" => ALLOCATION,
        Alloca "alloca" => ALLOCATION,
        Realloc "realloc" => OpDef::new(Effects::Allocates)
            .operands(&[one("source", RANKED_MEMREF).read(), optional("dynamicResultSize", INDEX)])
            .results(&[one("result", RANKED_MEMREF)])
            .attrs(&[ALIGNMENT])
            .format("$source{($dynamicResultSize)} attr-dict : type($source) to type($result)"),
        /// Does nothing: memory is freed after its last use.
        Dealloc "dealloc" => OpDef::new(Effects::Observable)
            .operands(&[one("memref", MEMREF)])
            .format("$memref attr-dict : type($memref)"),
        AllocaScope "alloca_scope" => OpDef::new(Effects::Control)
            .results(&[many("results", ANY)])
            .regions(&[region("body", Blocks::One).ended_by(OpKind::MemRef(MemRef::AllocaScopeReturn))])
            .flow(Flow::Yields),
        AllocaScopeReturn "alloca_scope.return" => OpDef::new(Effects::Control)
            .operands(&[many("results", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::MemRef(MemRef::AllocaScope)])
            .format("attr-dict {$results : type($results)}"),
        Global "global" => OpDef::new(Effects::Pure)
            .attrs(&[
                required_attr("sym_name", AttrKind::SYMBOL_NAME),
                optional_attr("sym_visibility", AttrKind::STRING),
                required_attr("type", AttrKind::TYPE),
                optional_attr("initial_value", AttrKind::ANY),
                optional_attr("constant", AttrKind::UNIT),
                ALIGNMENT,
            ])
            .with(Traits::SYMBOL),
        GetGlobal "get_global" => OpDef::new(Effects::Pure)
            .results(&[one("result", RANKED_MEMREF)])
            .attrs(&[required_attr("name", AttrKind::SYMBOL)])
            .format("$name : type($result) attr-dict"),

        Load "load" => OpDef::new(Effects::Memory)
            .operands(&[one("memref", RANKED_MEMREF).read(), INDICES])
            .results(&[one("result", ANY).element_of("memref")])
            .attrs(&[ALIGNMENT])
            .format("$memref[$indices] attr-dict : type($memref)"),
        Store "store" => OpDef::new(Effects::Memory)
            .operands(&[one("value", ANY).element_of("memref"), one("memref", RANKED_MEMREF).written(), INDICES])
            .attrs(&[ALIGNMENT])
            .format("$value, $memref[$indices] attr-dict : type($memref)"),
        Copy "copy" => OpDef::new(Effects::Memory)
            .operands(&[one("source", MEMREF).read(), one("target", MEMREF).written()])
            .format("$source, $target attr-dict : type($source) to type($target)"),
        AtomicRmw "atomic_rmw" => OpDef::new(Effects::Memory)
            .operands(&[one("value", ANY).element_of("memref"), one("memref", RANKED_MEMREF).written(), INDICES])
            .results(&[one("result", ANY).element_of("memref")])
            .attrs(&[required_attr("kind", AttrKind::keyword(AtomicKind::DEF))])
            .format("$kind $value, $memref[$indices] attr-dict : (type($value), type($memref)) -> type($result)"),
        GenericAtomicRmw "generic_atomic_rmw" => OpDef::new(Effects::Memory)
            .operands(&[one("memref", RANKED_MEMREF).written(), INDICES])
            .results(&[one("result", ANY).element_of("memref")])
            .regions(&[region("atomic_body", Blocks::One)]),
        AtomicYield "atomic_yield" => OpDef::new(Effects::Control)
            .operands(&[one("result", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::MemRef(MemRef::GenericAtomicRmw)])
            .format("$result attr-dict : type($result)"),
        Prefetch "prefetch" => OpDef::new(Effects::Observable)
            .operands(&[one("memref", RANKED_MEMREF), INDICES])
            .attrs(&[
                required_attr("isWrite", AttrKind::BOOL),
                required_attr("localityHint", AttrKind::I32),
                required_attr("isDataCache", AttrKind::BOOL),
            ]),

        Dim "dim" => OpDef::new(Effects::Checked)
            .operands(&[one("source", MEMREF), one("index", INDEX)])
            .results(&[one("result", INDEX)])
            .format("attr-dict $source, $index : type($source)"),
        Rank "rank" => OpDef::new(Effects::Pure)
            .operands(&[one("memref", MEMREF)])
            .results(&[one("result", INDEX)])
            .format("$memref attr-dict : type($memref)"),
        ExtractStridedMetadata "extract_strided_metadata" => OpDef::new(Effects::Pure)
            .operands(&[one("source", STRIDED_MEMREF).viewed()])
            .results(&[one("base_buffer", RANKED_MEMREF), many("metadata", INDEX)])
            .format("$source : type($source) -> type($base_buffer), type($metadata) attr-dict"),
        ExtractAlignedPointerAsIndex "extract_aligned_pointer_as_index" => OpDef::new(Effects::Pure)
            .operands(&[one("source", MEMREF)])
            .results(&[one("aligned_pointer", INDEX)])
            .format("$source : type($source) -> type($aligned_pointer) attr-dict"),

        Cast "cast" => VIEW,
        MemorySpaceCast "memory_space_cast" => VIEW,
        Subview "subview" => STRIDED_VIEW.format(
            "$source[mixed($offsets, $static_offsets)] [mixed($sizes, $static_sizes)] \
             [mixed($strides, $static_strides)] attr-dict : type($source) to type($result)",
        ),
        ReinterpretCast "reinterpret_cast" => STRIDED_VIEW.format(
            "$source to offset: [mixed($offsets, $static_offsets)], sizes: [mixed($sizes, $static_sizes)], \
             strides: [mixed($strides, $static_strides)] attr-dict : type($source) to type($result)",
        ),
        View "view" => VIEW
            .operands(&[one("source", RANKED_MEMREF).viewed(), one("byte_shift", INDEX), many("sizes", INDEX)])
            .format("$source[$byte_shift][$sizes] attr-dict : type($source) to type($result)"),
        Reshape "reshape" => VIEW
            .operands(&[one("source", MEMREF).viewed(), one("shape", RANKED_MEMREF).read()])
            .effects(Effects::Memory)
            .format("$source($shape) attr-dict : (type($source), type($shape)) -> type($result)"),
        ExpandShape "expand_shape" => VIEW
            .operands(&[one("src", STRIDED_MEMREF).viewed(), many("output_shape", INDEX)])
            .attrs(&[REASSOCIATION, required_attr("static_output_shape", AttrKind::I64_ARRAY)])
            .format(
                "$src $reassociation output_shape [mixed($output_shape, $static_output_shape)] \
                 attr-dict : type($src) into type($result)",
            ),
        CollapseShape "collapse_shape" => VIEW
            .attrs(&[REASSOCIATION])
            .format("$source $reassociation attr-dict : type($source) into type($result)"),
        Transpose "transpose" => VIEW.attrs(&[required_attr("permutation", AttrKind::MAP)]),
        AssumeAlignment "assume_alignment" => VIEW
            .results(&[one("result", MEMREF).same_as("source")])
            .attrs(&[required_attr("alignment", AttrKind::I32)])
            .format("$source, $alignment attr-dict : type($source)"),
        /// The promise is ignored: each result is its operand.
        DistinctObjects "distinct_objects" => OpDef::new(Effects::Pure)
            .operands(&[many("operands", RANKED_MEMREF).viewed()])
            .results(&[many("results", RANKED_MEMREF).same_as("operands")])
            .format("$operands attr-dict : type($operands)"),
    }
}

impl Operation {
    /// The groups of dimensions in a `reassociation` attribute.
    pub fn reassociation(&self) -> Vec<Vec<usize>> {
        let groups = self.attrs.get("reassociation").and_then(Attr::as_array).unwrap_or_default();
        let dims =
            |group: &Attr| group.as_ints().into_iter().flatten().map(|dim| dim as usize).collect();
        groups.iter().map(dims).collect()
    }
}

/// Which of a slice's `sizes` a result of shape `kept` leaves out. Only static ones can be, and
/// where there is a choice, the `strides` of the slice and the result decide.
pub fn dropped_dims(
    sizes: &[Extent],
    kept: &[Extent],
    strides: Option<(&[Extent], &[Extent])>,
) -> Option<Vec<bool>> {
    let mut next = 0;
    let mut dropped = Vec::with_capacity(sizes.len());
    for (dim, &size) in sizes.iter().enumerate() {
        let same_stride = strides.is_none_or(|(all, kept)| kept.get(next) == all.get(dim));
        let keep = kept.get(next) == Some(&size) && (size != Extent::Static(1) || same_stride);
        if !keep && size != Extent::Static(1) {
            return None;
        }
        next += usize::from(keep);
        dropped.push(!keep);
    }
    (next == kept.len()).then_some(dropped)
}
