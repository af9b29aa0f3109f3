//! The loops and indexing maps of every structured op.

use super::{IteratorKind, Linalg, is_array};
use crate::dialects::prelude::*;

/// How a named op indexes its operands.
///
/// A pattern such as `m k, k n, m n` lists the indices of each operand, the output last. The loops
/// are in the order that it gives before a `:`, or else as the output and then the second operand
/// name them.
#[derive(Clone, Copy)]
pub(super) enum Indexing {
    /// Each array has the output's indices.
    Aligned,
    /// By `indexing_maps` if it is there, or else as `Aligned`.
    AlignedOrGiven,
    /// By a pattern.
    Fixed(&'static str),
    /// By `indexing_maps` if it is there, which may transpose and broadcast the pattern's inputs.
    FixedOrGiven(&'static str),
    /// By a pattern in which each `w+x` stands for `w * stride + x * dilation`.
    Window(&'static str),
    /// By `indexing_maps`.
    Given,
}

/// What a structured op would spell out as a `linalg.generic`.
#[derive(Clone, Debug)]
pub struct Structure {
    /// One for each operand.
    pub maps: Vec<AffineMap>,
    /// One for each loop.
    pub iterators: Vec<IteratorKind>,
}

impl Structure {
    /// The structure of `op`, if it is a structured op with an output.
    pub fn of(module: &Module, op: &Operation) -> Option<Self> {
        let OpKind::Linalg(kind) = op.kind else { return None };
        let given = || {
            let maps = op.attrs.get("indexing_maps")?.as_array()?;
            Some(maps.iter().filter_map(Attr::as_map).cloned().collect::<Vec<_>>())
        };
        if kind == Linalg::Generic {
            let iterators = op.attrs.get("iterator_types")?.as_array()?;
            let iterators = iterators.iter().filter_map(IteratorKind::from_attr).collect();
            return Some(Self { maps: given()?, iterators });
        }
        let rank = module.ty(*op.operands.last()?).rank();
        let aligned = || aligned_maps(op.operands.iter().map(|&it| module.ty(it)), rank);
        let maps = match (kind, kind.named().map(|row| row.0)) {
            (Linalg::Map, _) | (_, Some(Indexing::Aligned)) => aligned(),
            (_, Some(Indexing::AlignedOrGiven)) => given().unwrap_or_else(aligned),
            (_, Some(Indexing::FixedOrGiven(pattern))) => {
                given().unwrap_or_else(|| pattern_maps(pattern, &[], &[]))
            }
            (_, Some(Indexing::Fixed(pattern))) => pattern_maps(pattern, &[], &[]),
            (_, Some(Indexing::Window(pattern))) => {
                pattern_maps(pattern, &op.attrs.ints("strides"), &op.attrs.ints("dilations"))
            }
            (_, Some(Indexing::Given)) => given()?,
            (Linalg::Reduce, _) => {
                let rank = module.ty(op.operands[0]).rank();
                let inputs = op.group(0).iter().map(|_| AffineMap::identity(rank));
                inputs.chain(op.group(1).iter().map(|_| without_dimensions(op, rank))).collect()
            }
            (Linalg::Broadcast, _) => vec![without_dimensions(op, rank), AffineMap::identity(rank)],
            (Linalg::Transpose, _) => {
                let permutation = op.attrs.ints("permutation");
                let source = |dim| permutation.iter().position(|&it| it == dim);
                let input = AffineMap::projection(rank, (0..rank as i64).filter_map(source));
                vec![input, AffineMap::identity(rank)]
            }
            _ => return None,
        };
        let output = maps.last()?;
        let iterators = (0..output.dims as usize).map(|dim| match output.uses_dim(dim) {
            true => IteratorKind::Parallel,
            false => IteratorKind::Reduction,
        });
        Some(Self { iterators: iterators.collect(), maps })
    }
}

/// The identity for each array, and no indices for each scalar.
pub(super) fn aligned_maps<'t>(
    types: impl Iterator<Item = &'t Type>,
    rank: usize,
) -> Vec<AffineMap> {
    types.map(|ty| AffineMap::projection(rank, 0..if is_array(ty) { rank } else { 0 })).collect()
}

fn without_dimensions(op: &Operation, rank: usize) -> AffineMap {
    let left_out = op.attrs.ints("dimensions");
    AffineMap::projection(rank, (0..rank).filter(|&dim| !left_out.contains(&(dim as i64))))
}

/// The maps that a pattern stands for. Strides and dilations that are left out are 1.
pub(super) fn pattern_maps(pattern: &str, strides: &[i64], dilations: &[i64]) -> Vec<AffineMap> {
    let (order, operands) = pattern.split_once(':').unwrap_or(("", pattern));
    let operands: Vec<_> = operands.split(',').collect();
    let mut loops = Vec::new();
    for operand in [order, operands[operands.len() - 1], operands[1]] {
        for name in operand.split_whitespace() {
            if !loops.contains(&name) {
                loops.push(name);
            }
        }
    }
    let dim = |name| AffineExpr::Dim(loops.iter().take_while(|&&it| it != name).count() as u32);
    let (mut strides, mut dilations) = (strides.iter().copied(), dilations.iter().copied());
    let mut index = |text| match str::split_once(text, '+') {
        Some((position, offset)) => {
            dim(position) * strides.next().unwrap_or(1)
                + dim(offset) * dilations.next().unwrap_or(1)
        }
        None => dim(text),
    };
    let map = |operand| AffineMap::new(loops.len(), str::split_whitespace(operand).map(&mut index));
    operands.iter().copied().map(map).collect()
}
