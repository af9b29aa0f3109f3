//! Which memory a memref views, as far as its definition shows.

use crate::passes::prelude::*;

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

/// The memref that `memref` comes from through any number of casts.
pub(crate) fn without_casts(module: &Module, mut memref: Value) -> Value {
    while let Some(cast) = module.defined_by(memref, MemRef::Cast) {
        memref = cast.operands[0];
    }
    memref
}

/// Whether a root is memory that its op has just made.
pub(crate) fn is_fresh(module: &Module, root: Value) -> bool {
    module.defining_op(root).is_some_and(|op| module[op].def().effects == Effects::Allocates)
}

/// Whether a root is a function's argument and has the attribute `mark`.
pub(crate) fn is_argument_marked(module: &Module, root: Value, mark: &str) -> bool {
    argument_of(module, root)
        .and_then(|(function, position)| module[function].arg_attrs(position))
        .is_some_and(|attrs| attrs.has(mark))
}

/// The function whose argument `value` is, and its position.
pub(crate) fn argument_of(module: &Module, value: Value) -> Option<(Op, usize)> {
    let Def::Argument(block) = module[value].def else { return None };
    let function =
        module.owner(block).filter(|&op| module[op].is(Func::Func) && module.body(op) == block)?;
    Some((function, module[block].args.iter().position(|&arg| arg == value)?))
}

/// Whether a write through one of two memrefs could change what the other holds.
pub(crate) fn may_alias(module: &Module, a: Value, b: Value) -> bool {
    let (a, b) = (root(module, a), root(module, b));
    let global = |root| module.defined_by(root, MemRef::GetGlobal).map(|op| op.attrs.get("name"));
    if a == b {
        return true;
    }
    if let (Some(a), Some(b)) = (global(a), global(b)) {
        return a == b;
    }
    // Any other root, such as a loop's argument or a call's result, may stand for either.
    let is_origin = |root| {
        is_fresh(module, root) || global(root).is_some() || argument_of(module, root).is_some()
    };
    let is_apart =
        |root| is_fresh(module, root) || is_argument_marked(module, root, mark::NO_ALIAS);
    !(is_origin(a) && is_origin(b) && (is_apart(a) || is_apart(b)))
}
