//! The rules of ops that combine lanes.

use super::lanes::{gives, same_element};
use super::{CombiningKind, IteratorType, sizes};
use crate::dialects::Arith;
use crate::ir::{Attr, Module, Operation, Type};
use crate::require;
use crate::table::Keyword;
use crate::verify::{Subject, Verdict};

impl CombiningKind {
    /// The op that combines two numbers of type `element`, if this kind applies to them.
    pub fn combiner(self, element: &Type) -> Option<Arith> {
        let (on_ints, on_floats) = match self {
            Self::Add => (Some(Arith::AddI), Some(Arith::AddF)),
            Self::Mul => (Some(Arith::MulI), Some(Arith::MulF)),
            Self::MinUI => (Some(Arith::MinUI), None),
            Self::MinSI => (Some(Arith::MinSI), None),
            Self::MaxUI => (Some(Arith::MaxUI), None),
            Self::MaxSI => (Some(Arith::MaxSI), None),
            Self::And => (Some(Arith::AndI), None),
            Self::Or => (Some(Arith::OrI), None),
            Self::Xor => (Some(Arith::XOrI), None),
            Self::MinNumF => (None, Some(Arith::MinNumF)),
            Self::MaxNumF => (None, Some(Arith::MaxNumF)),
            Self::MinimumF => (None, Some(Arith::MinimumF)),
            Self::MaximumF => (None, Some(Arith::MaximumF)),
        };
        if element.is_float() { on_floats } else { on_ints.filter(|_| element.is_int_or_index()) }
    }
}

/// Why the op's kind does not apply to its result, if it does not.
fn unsuitable_kind(op: &Subject) -> Option<String> {
    let (kind, element) = (op.combining_kind(), op.ty(op.result()).element());
    let name = CombiningKind::DEF.cases[kind as usize].0;
    kind.combiner(element).is_none().then(|| format!("`{name}` on `{element}`"))
}

fn kind_applies(op: &Subject) -> Verdict {
    unsuitable_kind(op).map_or(Ok(()), |why| Err(op.invalid(format_args!("cannot use {why}"))))
}

/// For the ops on which MLIR accepts any kind, though only some have a meaning.
fn kind_has_meaning(op: &Subject) -> Verdict {
    unsuitable_kind(op).map_or(Ok(()), |why| Err(op.unsupported(format_args!("with {why}"))))
}

/// A vector of this shape, or a scalar if it has no dimensions.
fn vector_or_scalar(shape: &[i64], element: &Type) -> Type {
    if shape.is_empty() { element.clone() } else { Type::vector(shape, element.clone()) }
}

pub(super) fn reduction(op: &Subject) -> Verdict {
    let source = op.ty(op.operands[0]);
    require!(op, source.rank() <= 1, "needs a vector of rank 0 or 1, but has `{source}`");
    kind_applies(op)
}

pub(super) fn multi_reduction(op: &Subject) -> Verdict {
    let (source, reduced) = (op.ty(op.operands[0]), op.attrs.ints("reduction_dims"));
    let kept = (0..).zip(sizes(source)).filter(|(dim, _)| !reduced.contains(dim));
    let kept: Vec<_> = kept.map(|(_, size)| size).collect();
    gives(op, &vector_or_scalar(&kept, source.element()))?;
    kind_has_meaning(op)
}

pub(super) fn scan(op: &Subject) -> Verdict {
    let [source, initial] = op.first_operands().map(|it| op.ty(it));
    let (dim, mut shape) = (op.attrs.int("reduction_dim").unwrap_or(0), sizes(source));
    require!(op, (dim as usize) < shape.len(), "cannot scan dimension {dim} of `{source}`");
    shape.remove(dim as usize);
    let expected = Type::vector(&shape, source.element().clone());
    require!(op, *initial == expected, "needs `{expected}` to start from, but has `{initial}`");
    kind_applies(op)
}

/// What an outer product of these gives.
pub(super) fn outer_product_type(lhs: &Type, rhs: &Type) -> Type {
    let shape: Vec<_> = [lhs, rhs].iter().filter_map(|ty| sizes(ty).first().copied()).collect();
    Type::vector(&shape, lhs.element().clone())
}

pub(super) fn outer_product(op: &Subject) -> Verdict {
    let [lhs, rhs] = op.first_operands().map(|it| op.ty(it));
    require!(op, lhs.rank() == 1, "needs a vector of rank 1 first, but has `{lhs}`");
    require!(
        op,
        rhs.shaped().is_none() || rhs.is_vector() && rhs.rank() == 1,
        "needs a scalar or a vector of rank 1 second, but has `{rhs}`"
    );
    same_element(op, lhs, rhs)?;
    gives(op, &outer_product_type(lhs, rhs))?;
    kind_applies(op)
}

/// The iteration space of a `vector.contract`.
#[derive(Clone, Debug)]
pub struct Contraction {
    /// The size of each dimension.
    pub sizes: Vec<i64>,
    /// The dimensions that index the two factors and the accumulator.
    pub dims: [Vec<usize>; 3],
}

impl Contraction {
    /// Reads a contraction. It gives `None` only for one that is not valid.
    pub fn of(module: &Module, op: &Operation) -> Option<Self> {
        let maps = op.attrs.get("indexing_maps")?.as_array()?;
        let dims: Option<Vec<_>> = maps.iter().map(|map| map.as_map()?.projected_dims()).collect();
        let dims: [Vec<usize>; 3] = dims?.try_into().ok()?;
        let size = |dim| {
            let at = |side: usize| dims[side].iter().position(|&it| it == dim);
            (0..2).find_map(|side| module.ty(op.operands[side]).shape().get(at(side)?)?.known())
        };
        let count = op.attrs.get("iterator_types")?.as_array()?.len();
        Some(Self { sizes: (0..count).map(size).collect::<Option<_>>()?, dims })
    }
}

fn contraction_maps(op: &Subject, iterators: usize) -> Verdict {
    let maps = op.attrs.get("indexing_maps").and_then(Attr::as_array).unwrap_or_default();
    require!(op, maps.len() == 3, "needs 3 indexing maps, but has {}", maps.len());
    for (at, (map, &operand)) in maps.iter().filter_map(Attr::as_map).zip(&op.operands).enumerate()
    {
        let rank = op.ty(operand).rank();
        require!(
            op,
            map.symbols == 0 && map.dims as usize == iterators,
            "needs indexing map {at} to take {iterators} dimensions and no symbols"
        );
        require!(
            op,
            map.projected_dims().is_some_and(|dims| dims.len() == rank),
            "needs indexing map {at} to give {rank} different dimensions"
        );
    }
    Ok(())
}

pub(super) fn contract(op: &Subject) -> Verdict {
    let [lhs, rhs, acc] = op.first_operands().map(|it| op.ty(it));
    same_element(op, lhs, rhs)?;
    require!(
        op,
        [lhs, acc]
            .iter()
            .all(|ty| !matches!(ty.element(), Type::Int(_)) || ty.element().is_signless_int()),
        "takes only signless integers"
    );
    let iterators = op.attrs.get("iterator_types").and_then(Attr::as_array).unwrap_or_default();
    contraction_maps(op, iterators.len())?;
    let Some(Contraction { sizes: space, dims }) = Contraction::of(op.module, op) else {
        return Err(op.invalid("needs each dimension to index one of the two factors"));
    };
    let reduces =
        |dim: &usize| IteratorType::from_attr(&iterators[*dim]) == Some(IteratorType::Reduction);
    require!(
        op,
        dims[0].iter().any(|dim| reduces(dim) && dims[1].contains(dim)),
        "needs a reduction dimension that indexes both factors"
    );
    let shape = |side: usize| dims[side].iter().map(|&dim| space[dim]).collect::<Vec<_>>();
    require!(op, shape(1) == sizes(rhs), "needs `{lhs}` and `{rhs}` to agree in shared dimensions");
    if !(acc.is_vector() && dims[2].is_empty() && dims[0].len() + dims[1].len() < 2 * space.len()) {
        gives(op, &vector_or_scalar(&shape(2), acc.element()))?;
    }
    kind_applies(op)?;
    if lhs.element().is_float() != acc.element().is_float() {
        return Err(op.unsupported("that mixes integers and floats"));
    }
    Ok(())
}
