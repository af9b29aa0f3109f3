//! The `memref` dialect: memory and views of it.

pub(super) mod syntax;
pub(super) mod verify;
pub mod views;

use super::arith::AtomicKind;
use super::prelude::*;
use crate::table::constraint::constraints;
pub use views::dropped_dims;

pub(super) const ENUMS: &[&EnumDef] = &[];

/// The `alignment` attribute.
pub const ALIGNMENT: AttrDef = optional_attr("alignment", AttrKind::ALIGNMENT);
const INDICES: Slot = many("indices", INDEX);
const NONTEMPORAL: AttrDef = optional_attr("nontemporal", AttrKind::BOOL);
const ATOMIC: Slot = one("memref", NUMBERS).written();

pub(super) const IS_WRITE: AttrDef = required_attr("isWrite", AttrKind::BOOL);
pub(super) const IS_DATA_CACHE: AttrDef = required_attr("isDataCache", AttrKind::BOOL);
pub(super) const LOCALITY: AttrDef = required_attr(
    "localityHint",
    AttrKind::new("an `i32` from 0 to 3", |it| {
        AttrKind::I32.contains(it) && matches!(it.as_int(), Some(0..=3))
    }),
);

/// The operands of a DMA are one flat list. Its memrefs after the source are the target and the tag.
pub(super) const DMA_START: OpDef = OpDef::new(Effects::Memory)
    .operands(&[one("source", RANKED_MEMREF).read(), many("operands", ANY).written()])
    .syntax(syntax::DMA);

constraints! {
    FLAT "a memref of rank 1" => when |ty| ty.is_memref() && ty.rank() == 1,
    BYTES "a memref of `i8` of rank 1"
        => when |ty| ty.is_memref() && ty.rank() == 1 && *ty.element() == Type::I8,
    SIZES "a memref of signless integers or `index` of rank 1"
        => when |ty| ty.is_memref() && ty.rank() == 1 && is_signless_or_index(ty.element()),
    NUMBERS "a ranked memref of signless integers or floats" => when |ty| {
        ty.is_memref()
            && !ty.is_unranked()
            && (ty.element().is_signless_int() || ty.element().is_float())
    },
    WITH_DIMENSIONS "a memref that is unranked or has a dimension"
        => when |ty| ty.is_memref() && (ty.is_unranked() || ty.rank() > 0),
}

const ALLOCATION: OpDef = OpDef::new(Effects::Allocates)
    .operands(&[many("dynamicSizes", INDEX), many("symbolOperands", INDEX)])
    .results(&[one("memref", RANKED_MEMREF)])
    .attrs(&[ALIGNMENT])
    .format("($dynamicSizes){[$symbolOperands]} attr-dict : type($memref)")
    .verify(verify::allocation);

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

/// The `reassociation` attribute.
pub const REASSOCIATION: AttrDef = required_attr(
    "reassociation",
    AttrKind::new("an array of arrays of `i64`s", |it| {
        AttrKind::all(it, |group| AttrKind::I64_LIST.contains(group))
    }),
);

dialect! {
    /// The ops of the `memref` dialect.
    MemRef "memref" {
        Alloc "alloc" => ALLOCATION,
        Alloca "alloca" => ALLOCATION,
        Realloc "realloc" => OpDef::new(Effects::Allocates)
            .operands(&[one("source", FLAT).read(), optional("dynamicResultSize", INDEX)])
            .results(&[one("result", FLAT)])
            .attrs(&[ALIGNMENT])
            .format("$source{($dynamicResultSize)} attr-dict : type($source) to type($result)")
            .verify(verify::realloc),
        /// Does nothing: memory is freed after its last use.
        Dealloc "dealloc" => OpDef::new(Effects::Observable)
            .operands(&[one("memref", MEMREF)])
            .format("$memref attr-dict : type($memref)"),
        AllocaScope "alloca_scope" => OpDef::new(Effects::Control)
            .results(&[many("results", ANY)])
            .regions(&[region("body", Blocks::One).ended_by(OpKind::MemRef(MemRef::AllocaScopeReturn))])
            .flow(Flow::Yields)
            .syntax(super::scf::syntax::SCOPE)
            .verify(super::scf::verify::alternatives),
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
            .with(Traits::SYMBOL)
            .syntax(syntax::GLOBAL)
            .verify(verify::global),
        GetGlobal "get_global" => OpDef::new(Effects::Pure)
            .results(&[one("result", RANKED_MEMREF)])
            .attrs(&[required_attr("name", AttrKind::SYMBOL)])
            .format("$name : type($result) attr-dict")
            .verify(verify::get_global),

        Load "load" => OpDef::new(Effects::Memory)
            .operands(&[one("memref", RANKED_MEMREF).read(), INDICES])
            .results(&[one("result", ANY).element_of("memref")])
            .attrs(&[NONTEMPORAL, ALIGNMENT])
            .format("$memref[$indices] attr-dict : type($memref)")
            .verify(verify::access),
        Store "store" => OpDef::new(Effects::Memory)
            .operands(&[one("value", ANY).element_of("memref"), one("memref", RANKED_MEMREF).written(), INDICES])
            .attrs(&[NONTEMPORAL, ALIGNMENT])
            .format("$value, $memref[$indices] attr-dict : type($memref)")
            .verify(verify::access),
        Copy "copy" => OpDef::new(Effects::Memory)
            .operands(&[one("source", MEMREF).read(), one("target", MEMREF).written()])
            .format("$source, $target attr-dict : type($source) to type($target)")
            .verify(verify::copy),
        /// Copies at once.
        DmaStart "dma_start" => DMA_START.verify(verify::dma_start),
        /// Does nothing: the copy is done already.
        DmaWait "dma_wait" => OpDef::new(Effects::Observable)
            .operands(&[one("tag", RANKED_MEMREF), INDICES, one("numElements", INDEX)])
            .format("$tag[$indices], $numElements attr-dict : type($tag)")
            .verify(verify::access),
        AtomicRmw "atomic_rmw" => OpDef::new(Effects::Memory)
            .operands(&[one("value", ANY).element_of("memref"), ATOMIC, INDICES])
            .results(&[one("result", ANY).element_of("memref")])
            .attrs(&[required_attr("kind", AttrKind::keyword(AtomicKind::DEF))])
            .format("$kind $value, $memref[$indices] attr-dict : (type($value), type($memref)) -> type($result)")
            .verify(verify::atomic_rmw),
        GenericAtomicRmw "generic_atomic_rmw" => OpDef::new(Effects::Memory)
            .operands(&[ATOMIC, INDICES])
            .results(&[one("result", ANY).element_of("memref")])
            .regions(&[region("atomic_body", Blocks::One)])
            .syntax(syntax::ATOMIC)
            .verify(verify::generic_atomic_rmw),
        AtomicYield "atomic_yield" => OpDef::new(Effects::Control)
            .operands(&[one("result", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::MemRef(MemRef::GenericAtomicRmw)])
            .format("$result attr-dict : type($result)"),
        Prefetch "prefetch" => OpDef::new(Effects::Observable)
            .operands(&[one("memref", RANKED_MEMREF), INDICES])
            .attrs(&[IS_WRITE, LOCALITY, IS_DATA_CACHE])
            .directives(&[syntax::HINTS])
            .format("$memref[$indices], @hints attr-dict : type($memref)")
            .verify(verify::access),

        Dim "dim" => OpDef::new(Effects::Checked)
            .operands(&[one("source", WITH_DIMENSIONS), one("index", INDEX)])
            .results(&[one("result", INDEX)])
            .format("attr-dict $source, $index : type($source)"),
        Rank "rank" => OpDef::new(Effects::Pure)
            .operands(&[one("memref", MEMREF)])
            .results(&[one("result", INDEX)])
            .format("$memref attr-dict : type($memref)"),
        ExtractStridedMetadata "extract_strided_metadata" => OpDef::new(Effects::Checked)
            .operands(&[one("source", STRIDED_MEMREF).viewed()])
            .results(&[one("base_buffer", RANKED_MEMREF), many("metadata", INDEX)])
            .format("$source : type($source) -> type($base_buffer), type($metadata) attr-dict")
            .verify(verify::metadata),
        ExtractAlignedPointerAsIndex "extract_aligned_pointer_as_index" => OpDef::new(Effects::Pure)
            .operands(&[one("source", MEMREF)])
            .results(&[one("aligned_pointer", INDEX)])
            .format("$source : type($source) -> type($aligned_pointer) attr-dict"),

        Cast "cast" => VIEW.verify(views::cast),
        MemorySpaceCast "memory_space_cast" => VIEW.verify(views::memory_space_cast),
        Subview "subview" => STRIDED_VIEW.verify(views::subview).format(
            "$source[mixed($offsets, $static_offsets)] [mixed($sizes, $static_sizes)] \
             [mixed($strides, $static_strides)] attr-dict : type($source) to type($result)",
        ),
        ReinterpretCast "reinterpret_cast" => STRIDED_VIEW.verify(views::reinterpret_cast).format(
            "$source to offset: [mixed($offsets, $static_offsets)], sizes: [mixed($sizes, $static_sizes)], \
             strides: [mixed($strides, $static_strides)] attr-dict : type($source) to type($result)",
        ),
        View "view" => VIEW
            .operands(&[one("source", BYTES).viewed(), one("byte_shift", INDEX), many("sizes", INDEX)])
            .verify(views::view)
            .format("$source[$byte_shift][$sizes] attr-dict : type($source) to type($result)"),
        Reshape "reshape" => VIEW
            .operands(&[one("source", MEMREF).viewed(), one("shape", SIZES).read()])
            .verify(views::reshape)
            .effects(Effects::Memory)
            .format("$source($shape) attr-dict : (type($source), type($shape)) -> type($result)"),
        ExpandShape "expand_shape" => VIEW
            .operands(&[one("src", STRIDED_MEMREF).viewed(), many("output_shape", INDEX)])
            .attrs(&[REASSOCIATION, required_attr("static_output_shape", AttrKind::I64_ARRAY)])
            .verify(views::expand_shape)
            .format(
                "$src $reassociation output_shape [mixed($output_shape, $static_output_shape)] \
                 attr-dict : type($src) into type($result)",
            ),
        CollapseShape "collapse_shape" => VIEW
            .attrs(&[REASSOCIATION])
            .verify(views::collapse_shape)
            .format("$source $reassociation attr-dict : type($source) into type($result)"),
        Transpose "transpose" => VIEW
            .attrs(&[required_attr("permutation", AttrKind::MAP)])
            .directives(&[syntax::PERMUTATION])
            .format("$source @permutation attr-dict : type($source) to type($result)")
            .verify(views::transpose),
        AssumeAlignment "assume_alignment" => VIEW
            .results(&[one("result", MEMREF).same_as("source")])
            .attrs(&[required_attr("alignment", AttrKind::I32)])
            .format("$source, $alignment attr-dict : type($source)")
            .verify(verify::assume_alignment),
        /// The promise is ignored: each result is its operand.
        DistinctObjects "distinct_objects" => OpDef::new(Effects::Pure)
            .operands(&[many("operands", RANKED_MEMREF).viewed()])
            .results(&[many("results", RANKED_MEMREF).same_as("operands")])
            .format("$operands attr-dict : type($operands)")
            .verify(verify::distinct_objects),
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

/// The parts of the flat operand list of a `memref.dma_start` or an `affine.dma_start`.
pub struct Dma<'a> {
    /// The source, the target and the tag, each with its index operands.
    pub places: [(Value, &'a [Value]); 3],
    /// How many elements to copy.
    pub count: Value,
    /// In the slower memory: the distance between chunks, and the elements in each.
    pub chunks: Option<[Value; 2]>,
}

impl<'a> Dma<'a> {
    /// The maps of an `affine.dma_start`, in the order of [`Self::places`].
    pub const MAPS: [&'static str; 3] = ["src_map", "dst_map", "tag_map"];

    /// Gives `None` if the operands are too few or too many.
    pub fn of(module: &Module, op: &'a Operation) -> Option<Self> {
        let is_affine = !op.is(MemRef::DmaStart);
        let mut rest = &op.operands[..];
        let place = |rest: &mut &'a [Value], map: &str| {
            let memref = *rest.split_off_first()?;
            let count = match is_affine {
                true => op.attrs.get(map)?.as_map()?.input_count(),
                false => module.ty(memref).rank(),
            };
            Some((memref, rest.split_off(..count)?))
        };
        let (source, target) = (place(&mut rest, Self::MAPS[0])?, place(&mut rest, Self::MAPS[1])?);
        let early_count = if is_affine { None } else { Some(*rest.split_off_first()?) };
        let tag = place(&mut rest, Self::MAPS[2])?;
        let count = early_count.or_else(|| rest.split_off_first().copied())?;
        let chunks = if rest.is_empty() { None } else { Some(rest.try_into().ok()?) };
        Some(Self { places: [source, target, tag], count, chunks })
    }
}
