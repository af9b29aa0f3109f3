//! The values that subscripts are made of.

use crate::prelude::*;

/// The most values that a loop or a branch may give, for each of them to be looked into.
pub(crate) const MOST_CARRIED: usize = 16;

/// Follows arithmetic, the results of an `scf.if`, and what an `scf.for` carries.
/// Gives `None`, without looking, if no op of `kind` gives an integer.
pub(crate) fn behind_subscripts(module: &Module, kind: Scf) -> Option<FxHashSet<Value>> {
    let ops = module.walk(module.root).filter(|&op| module[op].is(kind));
    ops.flat_map(|op| &module[op].results).find(|&&it| module.ty(it).is_int_or_index())?;
    let accesses = module.walk(module.root).filter_map(|op| memref::Access::cast(module, op));
    let (mut pending, mut seen) =
        (Vec::from_iter(accesses.flat_map(|it| it.indices)), FxHashSet::default());
    while let Some(value) = pending.pop() {
        if seen.insert(value) {
            pending.extend(sources(module, value).unwrap_or_default());
        }
    }
    Some(seen)
}

fn sources(module: &Module, value: Value) -> Option<Values> {
    let position = |among: &[Value]| among.iter().position(|&it| it == value);
    let op = module.defining_op(value).or_else(|| module.owner(module.defining_block(value)?))?;
    match module[op].kind {
        _ if module[op].results.len() > MOST_CARRIED => None,
        OpKind::Arith(_) => Some(module[op].operands.clone()),
        OpKind::Scf(Scf::If) => {
            let at = position(&module[op].results)?;
            Some(module.blocks(op).map(|it| module.yielded(it)[at]).collect())
        }
        OpKind::Scf(Scf::For) => {
            let view = scf::For::of(module, op);
            let at = position(&view.carried).or_else(|| position(&module[op].results))?;
            Some(smallvec![view.inits[at], view.carried[at], view.yielded(module)[at]])
        }
        _ => None,
    }
}
