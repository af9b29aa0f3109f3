//! Which memory a memref views, as far as its definition shows.

use super::effects::is_speculatable;
use crate::prelude::*;

/// The memref that `view` is directly a view of.
pub(crate) fn viewed(module: &Module, view: Value) -> Option<Value> {
    let op = &module[module.defining_op(view)?];
    let mut sources = op.slotted_operands().filter(|(slot, _)| slot.role == Role::Viewed);
    let (_, source) = sources.next()?;
    (sources.next().is_none() && module.ty(source).is_memref()).then_some(source)
}

/// The memref that `view` comes from through any number of views.
pub(crate) fn root(module: &Module, mut view: Value) -> Value {
    while let Some(source) = viewed(module, view) {
        view = source;
    }
    view
}

/// Whether all elements of `memref` exist wherever it is defined, even if no access to it runs.
pub(crate) fn has_true_sizes(module: &Module, memref: Value) -> bool {
    let views = std::iter::successors(Some(memref), |&it| viewed(module, it));
    !views.filter_map(|it| module.defining_op(it)).any(|op| module[op].facts.has(Fact::Lifted))
}

/// Notes that `op` now stands for one that was written further in. That matters if it makes one
/// memref of another, and may be moved: a cast keeps to its check.
pub(crate) fn mark_lifted(module: &mut Module, op: Op) {
    let has_memref = |values: &[Value]| values.iter().any(|&it| module.ty(it).is_memref());
    let it = &module[op];
    if has_memref(&it.results) && has_memref(&it.operands) && is_speculatable(module, it) {
        module[op].facts.add(Fact::Lifted);
    }
}

/// The memref that `memref` comes from through any number of casts.
pub(crate) fn without_casts(module: &Module, mut memref: Value) -> Value {
    while let Some(cast) = memref::Cast::defining(module, memref) {
        memref = cast.source;
    }
    memref
}

/// Whether a root is memory that its op has just made.
pub(crate) fn is_fresh(module: &Module, root: Value) -> bool {
    module.defining_op(root).is_some_and(|op| module[op].def().effects == Effects::Allocates)
}

/// Whether a root is a function's argument of whose position `fact` is known.
pub(crate) fn argument_has(module: &Module, root: Value, fact: fn(usize) -> Fact) -> bool {
    module.argument_of(root).is_some_and(|(function, at)| module[function].facts.has(fact(at)))
}

/// Whether a write through one of two memrefs could change what the other holds.
pub(crate) fn may_alias(module: &Module, a: Value, b: Value) -> bool {
    let (Some(a), Some(b)) = (origins(module, a), origins(module, b)) else { return true };
    let global = |origin| memref::GetGlobal::defining(module, origin).map(|it| it.name);
    let is_apart = |origin| {
        is_fresh(module, origin)
            || is_held(module, origin)
            || argument_has(module, origin, Fact::NoAlias)
    };
    let may_be_same = |a, b| match (global(a), global(b)) {
        (Some(a), Some(b)) => a == b,
        _ if !is_known(module, a) => !is_made_after(module, b, a),
        _ if !is_known(module, b) => !is_made_after(module, a, b),
        _ => a == b || !(is_apart(a) || is_apart(b)),
    };
    a.iter().any(|&a| b.iter().any(|&b| may_be_same(a, b)))
}

/// Whether a root is an array that the runtime holds, which nothing writes.
fn is_held(module: &Module, root: Value) -> bool {
    module.defined_by(root, Irjit::Held).is_some()
}

/// Whether a root is an allocation, a global, a held array or a function's argument.
fn is_known(module: &Module, root: Value) -> bool {
    let is_global = module.defined_by(root, MemRef::GetGlobal).is_some();
    is_global
        || is_held(module, root)
        || is_fresh(module, root)
        || module.argument_of(root).is_some()
}

/// Whether `new` is memory that is made after the op which gives `old` has run.
fn is_made_after(module: &Module, new: Value, old: Value) -> bool {
    let order = || {
        let (new, old) = (module.defining_op(new)?, module.defining_op(old)?);
        let block = module[old].parent?;
        let around = module.ancestors(new).find(|&op| module[op].parent == Some(block))?;
        let first = *module[block].ops.iter().find(|&&op| op == old || op == around)?;
        Some(first != around)
    };
    is_fresh(module, new) && order() == Some(true)
}

/// The roots that `memref` may view, through selects, conditionals and loops, if they are few.
fn origins(module: &Module, memref: Value) -> Option<Values> {
    const MOST_STEPS: usize = 32;
    let (mut seen, mut origins) = (Values::new(), Values::new());
    let mut pending: Values = smallvec![memref];
    while let Some(root) = pending.pop().map(|it| root(module, it)) {
        if seen.contains(&root) {
            continue;
        }
        seen.push(root);
        match choices(module, root) {
            _ if seen.len() > MOST_STEPS => return None,
            Some(choices) => pending.extend(choices),
            None => origins.push(root),
        }
    }
    Some(origins)
}

/// The memrefs that a select, a conditional or a loop may give as `root`.
fn choices(module: &Module, root: Value) -> Option<Values> {
    let (id, list) = match module[root].def {
        Def::Result(op) => (op, &module[op].results),
        Def::Argument(block) => (module.owner(block)?, &module[block].args),
        Def::Pending => return None,
    };
    let from_end = list.iter().rev().position(|&it| it == root)?;
    let matching = |op: &Operation| op.operands.iter().rev().nth(from_end).copied();
    // A block that is being rewritten does not have its terminator yet.
    let end = |block: Block| {
        module[block].ops.last().map(|&op| &module[op]).filter(|op| op.is(Scf::Yield))
    };
    let yielded = module.blocks(id).map(|block| matching(end(block)?));
    match module[id].kind {
        OpKind::Arith(Arith::Select) => {
            let select = arith::Select::of(module, id);
            Some(smallvec![select.if_true, select.if_false])
        }
        OpKind::Scf(Scf::If) => yielded.collect(),
        OpKind::Scf(Scf::For) => yielded.chain([matching(&module[id])]).collect(),
        _ => None,
    }
}
