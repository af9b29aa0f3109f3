//! One walk that folds ops, merges equal ones, and moves invariant ones out of loops.

use crate::analysis::effects::{is_computation, is_speculatable};
use crate::analysis::roots::mark_lifted;
use crate::build::fold::fold;
use crate::prelude::*;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;
use std::hash::BuildHasher;

/// What makes two computations the same.
#[derive(PartialEq, Eq, Hash)]
struct Key<'m> {
    kind: OpKind,
    operands: &'m [Value],
    attrs: Option<&'m Attrs>,
    facts: SmallVec<[&'m Fact; 2]>,
    types: SmallVec<[&'m Type; 2]>,
}

pub(super) fn simplify(module: &mut Module, function: Op) {
    // The latest op with each hash of a key. Whole keys would soon outgrow the CPU's caches.
    let mut known = FxHashMap::<u64, Op>::default();
    rewrite(module, function, |b, id| {
        if let Some(values) = fold_op(b, id) {
            return Some(values);
        }
        if !is_shareable(b, &b[id]) {
            return None;
        }
        let hash = FxBuildHasher.hash_one(key_of(b, id));
        let earlier = *known.entry(hash).or_insert(id);
        if earlier != id && key_of(b, earlier) == key_of(b, id) && is_visible(b, earlier) {
            if b[earlier].parent != Some(b.block) || b[id].facts.has(Fact::Lifted) {
                mark_lifted(b, earlier);
            }
            return Some(b[earlier].results.clone());
        }
        known.insert(hash, id);
        let target = hoisting_target(b, &b[id])?;
        mark_lifted(b, id);
        b.push(target, id);
        Some(b[id].results.clone())
    });
}

fn fold_op(b: &mut Builder, id: Op) -> Option<Values> {
    let op = &b[id];

    match op.kind {
        OpKind::Irjit(Irjit::Check) => {
            b.constant_bool(irjit::Check::of(b, op).condition)?.then(Values::new)
        }
        OpKind::Scf(Scf::If) => {
            let scf::If { condition, then_block, else_block } = scf::If::of(b, op);
            let taken = if b.constant_bool(condition)? { Some(then_block) } else { else_block };
            Some(taken.map(|block| b.move_body(block, &[])).unwrap_or_default())
        }
        OpKind::Scf(Scf::ExecuteRegion) if b.blocks(id).count() == 1 => {
            let body = b.body(id);
            b[b.terminator(body)].is(Scf::Yield).then(|| b.move_body(body, &[]))
        }
        OpKind::Scf(Scf::For) => {
            let for_op = scf::For::cast(b, op).filter(|it| !it.is_unsigned)?;
            let [lower, upper, step] = for_op.range().map(|it| b.constant_int(it).map(i128::from));
            let (length, step) = (upper? - lower?, step.filter(|&step| step > 0)?);
            let args = [&[for_op.lower], &for_op.inits[..]].concat();
            match length {
                ..=0 => Some(for_op.inits),
                _ => (length <= step).then(|| b.move_body(for_op.body, &args)),
            }
        }
        _ => {
            let [result] = op.results[..] else { return None };
            let folded = fold(b, op.kind, &op.operands, &op.attrs, b.ty(result))?;
            Some(smallvec![b.materialise(folded)])
        }
    }
}

fn is_shareable(module: &Module, op: &Operation) -> bool {
    // Sharing a tensor would force a copy on whoever updates it.
    let gives_tensor = op.results.iter().any(|&result| module.ty(result).is_tensor());
    is_computation(op) && op.regions.is_empty() && !gives_tensor
}

fn key_of(module: &Module, id: Op) -> Key<'_> {
    let op = &module[id];
    let (operands, attrs) = match op.kind {
        // Once a condition is checked, no later check of it can fail, whatever its message.
        OpKind::Irjit(Irjit::Check) => (&op.operands[irjit::Check::condition.range(op)], None),
        _ => (&op.operands[..], Some(&op.attrs)),
    };
    let types = op.results.iter().map(|&result| module.ty(result)).collect();
    let facts = op.facts.iter().filter(|it| attrs.is_some() && **it != Fact::Lifted).collect();
    Key { kind: op.kind, operands, attrs, facts, types }
}

/// The builder's block, then each block around it within its function.
fn enclosing_blocks<'a>(b: &'a Builder) -> impl Iterator<Item = Block> + 'a {
    std::iter::successors(Some(b.block), |&block| {
        b[b.owner(block).filter(|&owner| !b[owner].def().has(Traits::ISOLATED))?].parent
    })
}

/// Whether an op that was seen earlier dominates the builder's place.
fn is_visible(b: &Builder, earlier: Op) -> bool {
    let home = b[earlier].parent;
    enclosing_blocks(b).any(|block| home == Some(block) || home == Some(b.entry(b[block].parent)))
}

/// The block before the outermost loop that `op` does not depend on. A constant leaves any region.
///
/// A view stays in its branch, where the vectoriser can still go by its sizes.
fn hoisting_target(b: &Builder, op: &Operation) -> Option<Block> {
    if !is_speculatable(b, op) {
        return None;
    }
    let defines_operand = |block: Block| {
        let home = |&value: &Value| b.defining_block(value).map(|home| b[home].parent);
        op.operands.iter().any(|value| home(value) == Some(b[block].parent))
    };
    let is_view = op.results.iter().any(|&it| b.ty(it).is_memref());
    let is_branch = |block: Block| b.owner(block).is_some_and(|it| b[it].is(Scf::If));
    let mut target = None;
    for (inner, outer) in enclosing_blocks(b).zip(enclosing_blocks(b).skip(1)) {
        if defines_operand(inner) || is_view && is_branch(inner) {
            break;
        }
        let repeats =
            b.owner(inner).is_some_and(|it| !b[it].is(Scf::If) && !b[it].is(Scf::ExecuteRegion));
        if repeats || op.def().has(Traits::CONSTANT) {
            target = Some(outer);
        }
    }
    target
}
