//! The rules of `affine` ops that their rows cannot state.

use super::operands::{dims_then_symbols, no_dimensions};
use super::{Affine, YIELD};
use crate::dialects::arith::AtomicKind;
use crate::dialects::memref::Dma;
use crate::dialects::memref::verify::{self as memref, index_count};
use crate::dialects::prelude::*;
use crate::dialects::scf::verify::{alternatives, loop_body, yielding_block};
use crate::require;
use crate::verify::{Subject, Verdict};

fn input_count(op: &Subject, wanted: usize, operands: &[Value]) -> Verdict {
    require!(
        op,
        wanted == operands.len(),
        "needs {wanted} operands, one for each dimension and symbol, but has {}",
        operands.len()
    );
    Ok(())
}

pub(super) fn evaluation(op: &Subject) -> Verdict {
    let map = op.affine_map("map");
    input_count(op, map.input_count(), &op.operands)?;
    require!(op, !map.results.is_empty(), "needs a map with a result");
    if op.is(Affine::Apply) {
        require!(op, map.results.len() == 1, "needs a map with only one result");
        no_dimensions(op, &op.operands[map.dims as usize..])?;
    }
    Ok(())
}

pub(super) fn basis(op: &Subject) -> Verdict {
    let splits = op.is(Affine::DelinearizeIndex);
    let indices = if splits { op.results.len() } else { op.group(0).len() };
    let basis = op.attrs.ints("static_basis");
    require!(
        op,
        indices == basis.len() || indices == basis.len() + 1,
        "has a basis of {} sizes, so it needs as many indices or one more, but has {indices}",
        basis.len()
    );
    let dynamic = basis.iter().filter(|&&size| size == Extent::DYNAMIC_MARK).count();
    require!(op, dynamic == op.group(1).len(), "needs {dynamic} operands for its basis");
    require!(
        op,
        !splits || basis.iter().all(|&size| size > 0 || size == Extent::DYNAMIC_MARK),
        "needs a basis of positive sizes"
    );
    Ok(())
}

fn bound(op: &Subject, map: &AffineMap, operands: &[Value]) -> Verdict {
    input_count(op, map.input_count(), operands)?;
    dims_then_symbols(op, operands, map.dims as usize)
}

pub(super) fn for_loop(op: &Subject) -> Verdict {
    for (group, name) in ["lowerBoundMap", "upperBoundMap"].into_iter().enumerate() {
        let map = op.affine_map(name);
        require!(op, !map.results.is_empty(), "needs bounds whose maps have a result");
        bound(op, &map, op.group(group))?;
    }
    require!(op, op.attrs.int("step") > Some(0), "needs a positive step");
    loop_body(op, &Type::Index)
}

pub(super) fn parallel(op: &Subject) -> Verdict {
    let steps = op.attrs.ints("steps");
    require!(op, steps.iter().all(|&step| step > 0), "needs positive steps");
    let (lower, upper) = (op.affine_map("lowerBoundsMap"), op.affine_map("upperBoundsMap"));
    input_count(op, lower.input_count() + upper.input_count(), &op.operands)?;
    let (lower_operands, upper_operands) = op.operands.split_at(lower.input_count());
    for (map, name, operands) in
        [(lower, "lowerBoundsGroups", lower_operands), (upper, "upperBoundsGroups", upper_operands)]
    {
        let groups = op.attrs.ints(name);
        require!(
            op,
            groups.len() == steps.len()
                && groups.iter().all(|&size| size > 0)
                && groups.iter().sum::<i64>() == map.results.len() as i64,
            "needs a lower bound, an upper bound and a step for each counter"
        );
        bound(op, &map, operands)?;
    }
    let (results, kinds) = (op.module.types(&op.results), op.reductions());
    require!(op, kinds.len() == results.len(), "needs one reduction for each result");
    for (kind, ty) in kinds.into_iter().zip(&results) {
        let is_number = ty.is_float() || ty.is_signless_int();
        if !is_number && (kind == AtomicKind::Assign || matches!(ty, Type::Int(_))) {
            return Err(op.unsupported(format!("with a reduction over `{ty}`")));
        }
        require!(op, is_number && kind.accepts(ty), "has a reduction that cannot combine `{ty}`");
    }
    yielding_block(op, op.module.body(op.id), &vec![Type::Index; steps.len()], YIELD, &results)
}

pub(super) fn branches(op: &Subject) -> Verdict {
    if let Some(Attr::Set(set)) = op.attrs.get("condition") {
        input_count(op, (set.dims + set.symbols) as usize, &op.operands)?;
        dims_then_symbols(op, &op.operands, set.dims as usize)?;
    }
    alternatives(op)
}

/// The map called `name` turns `operands` into indices of `memref`.
fn place(op: &Subject, name: &str, memref: Value, operands: &[Value]) -> Verdict {
    let map = op.affine_map(name);
    input_count(op, map.input_count(), operands)?;
    index_count(op, op.ty(memref), map.results.len())?;
    // A DMA, as in MLIR, may pass a dimension for a symbol.
    dims_then_symbols(op, operands, if name == "map" { map.dims as usize } else { operands.len() })
}

/// The memref of a load, store or prefetch, and the operands of its map.
fn accessed<'a>(op: &'a Subject) -> (Value, &'a [Value]) {
    let last = op.segments.len() - 1;
    (op.group(last - 1)[0], op.group(last))
}

pub(super) fn access(op: &Subject) -> Verdict {
    let (memref, operands) = accessed(op);
    place(op, "map", memref, operands)
}

pub(super) fn vector_access(op: &Subject) -> Verdict {
    access(op)?;
    let memref = op.ty(accessed(op).0);
    let vector = op.ty(*op.results.first().unwrap_or(&op.operands[0]));
    require!(op, vector.rank() > 0, "needs a vector with a dimension, but has `{vector}`");
    require!(
        op,
        vector.element() == memref.element(),
        "needs one element type, but has `{memref}` and `{vector}`"
    );
    let last_stride = memref.strided().and_then(|layout| layout.strides.last()?.known());
    if vector.rank() > memref.rank() || last_stride != Some(1) {
        return Err(op.unsupported(format!("of `{vector}` in `{memref}`")));
    }
    Ok(())
}

pub(super) fn dma_start(op: &Subject) -> Verdict {
    memref::dma_start(op)?;
    let places = Dma::of(op.module, op).into_iter().flat_map(|dma| dma.places);
    places.zip(Dma::MAPS).try_for_each(|((memref, operands), map)| place(op, map, memref, operands))
}

pub(super) fn dma_wait(op: &Subject) -> Verdict {
    place(op, "tag_map", op.operands[0], op.group(1))
}
