//! The rules of `memref` ops other than views that their rows cannot state.

use super::views::{no_layout, same_element, same_space};
use super::{Dma, MemRef};
use crate::dialects::arith::AtomicKind;
use crate::dialects::prelude::*;
use crate::dialects::scf::verify::yielding_block;
use crate::require;
use crate::verify::{Subject, Verdict};

/// There is one operand in `sizes` for each `?` in the shape of the result.
pub(super) fn dynamic_sizes(op: &Subject, sizes: &[Value]) -> Verdict {
    let ty = op.ty(op.result());
    let wanted = ty.shape().iter().filter(|size| size.is_dynamic()).count();
    require!(
        op,
        sizes.len() == wanted,
        "needs {wanted} sizes, one for each `?` of `{ty}`, but has {}",
        sizes.len()
    );
    Ok(())
}

pub(super) fn allocation(op: &Subject) -> Verdict {
    let ([sizes, symbols], ty) = (op.groups(), op.ty(op.result()));
    dynamic_sizes(op, sizes)?;
    let wanted = match ty.shaped().map(|it| &it.layout) {
        Some(Layout::Map(map)) => map.symbols as usize,
        Some(Layout::Strided(layout)) => {
            layout.strides.iter().chain([&layout.offset]).filter(|it| it.is_dynamic()).count()
        }
        _ => 0,
    };
    require!(
        op,
        symbols.len() == wanted,
        "needs {wanted} symbols for the layout of `{ty}`, but has {}",
        symbols.len()
    );
    Ok(())
}

pub(super) fn realloc(op: &Subject) -> Verdict {
    let (source, result) = (op.ty(op.operands[0]), op.ty(op.result()));
    for ty in [source, result] {
        no_layout(op, ty)?;
    }
    same_space(op, source, result)?;
    same_element(op, source, result)?;
    dynamic_sizes(op, op.group(1))
}

pub(super) fn global(op: &Subject) -> Verdict {
    let ty = op.attrs.get("type").and_then(Attr::as_type).unwrap_or(&Type::None);
    require!(
        op,
        ty.is_memref() && ty.static_shape().is_some(),
        "must be a memref with a static shape, but is `{ty}`"
    );
    if ty.strided() != Some(Strided::row_major(ty.shape())) {
        return Err(op.unsupported("whose layout is not dense and row-major"));
    }
    match op.attrs.get("initial_value") {
        None | Some(Attr::Unit) => Ok(()),
        Some(Attr::Dense(dense)) => {
            require!(
                op,
                dense.ty.shape() == ty.shape() && dense.ty.element() == ty.element(),
                "of type `{ty}` cannot start with elements of type `{}`",
                dense.ty
            );
            Ok(())
        }
        Some(Attr::Opaque(_)) => Err(op.unsupported("whose initial value is not `dense`")),
        Some(other) => {
            Err(op.invalid(format!("must be `uninitialized` or have elements, but has `{other}`")))
        }
    }
}

pub(super) fn get_global(op: &Subject) -> Verdict {
    let global = &op.module[op.symbol("name", MemRef::Global)?];
    let declared = global.attrs.get("type").and_then(Attr::as_type).cloned();
    op.match_types("gives", &op.results, "the global is", declared.as_slice())
}

/// `count` indices suit the memref `ty`.
pub(in crate::dialects) fn index_count(op: &Subject, ty: &Type, count: usize) -> Verdict {
    require!(op, count == ty.rank(), "needs {} indices for `{ty}`, but has {count}", ty.rank());
    Ok(())
}

/// The group `indices` has one for each dimension of the memref before it.
pub(super) fn access(op: &Subject) -> Verdict {
    let group = op.def().operands.iter().position(|slot| slot.name == "indices").unwrap_or(1);
    index_count(op, op.ty(op.group(group - 1)[0]), op.group(group).len())
}

pub(super) fn copy(op: &Subject) -> Verdict {
    let [source, target] = op.first_operands().map(|value| op.ty(value));
    same_element(op, source, target)?;
    let agree = source.rank() == target.rank()
        && source.shape().iter().zip(target.shape()).all(|(a, &b)| a.admits(b));
    require!(
        op,
        agree || source.is_unranked() || target.is_unranked(),
        "needs memrefs of one shape, but has `{source}` and `{target}`"
    );
    Ok(())
}

pub(in crate::dialects) fn dma_start(op: &Subject) -> Verdict {
    let Some(dma) = Dma::of(op.module, op) else {
        return Err(op.invalid(
            "needs a source, a target and a tag with their indices, a count, \
             and either no stride or a stride with its length",
        ));
    };
    for (memref, _) in dma.places {
        let ty = op.ty(memref);
        require!(op, (RANKED_MEMREF.accepts)(ty), "needs a ranked memref where it has `{ty}`");
    }
    let indices = dma.places.iter().flat_map(|place| place.1);
    for &value in indices.chain([&dma.count]).chain(dma.chunks.iter().flatten()) {
        require!(op, *op.ty(value) == Type::Index, "needs `index` where it has `{}`", op.ty(value));
    }
    if op.ty(dma.places[0].0).element() != op.ty(dma.places[1].0).element() {
        return Err(op.unsupported("between different element types"));
    }
    Ok(())
}

pub(super) fn atomic_rmw(op: &Subject) -> Verdict {
    let ty = op.ty(op.result());
    let kind = op.attrs.keyword::<AtomicKind>("kind");
    require!(op, kind.is_some_and(|kind| kind.accepts(ty)), "of this kind cannot update `{ty}`");
    access(op)
}

pub(super) fn generic_atomic_rmw(op: &Subject) -> Verdict {
    let ty = op.module.types(&op.results);
    yielding_block(op, op.module.body(op.id), &ty, MemRef::AtomicYield, &ty)?;
    let mut inside = op.module.walk(op.id).skip(1).map(|inner| &op.module[inner]);
    let is_quiet = |it: &Operation| {
        matches!(it.def().effects, Effects::Pure | Effects::Checked | Effects::Control)
    };
    match inside.find(|inner| !is_quiet(inner)) {
        Some(inner) => Err(op.invalid(format!("may have no effects, but holds `{}`", inner.kind))),
        None => access(op),
    }
}

pub(super) fn metadata(op: &Subject) -> Verdict {
    let source = op.ty(op.operands[0]);
    let (base, count) = (source.with_shape(&[]), 1 + 2 * source.rank());
    require!(
        op,
        *op.ty(op.result()) == base && op.results.len() == 1 + count,
        "of `{source}` must give `{base}` and {count} `index` values"
    );
    Ok(())
}

pub(super) fn assume_alignment(op: &Subject) -> Verdict {
    let alignment = op.attrs.int("alignment").unwrap_or(0);
    require!(
        op,
        alignment > 0 && alignment.count_ones() == 1,
        "needs an alignment that is a power of two, but has {alignment}"
    );
    Ok(())
}

pub(super) fn distinct_objects(op: &Subject) -> Verdict {
    require!(op, !op.operands.is_empty(), "needs at least one memref");
    Ok(())
}
