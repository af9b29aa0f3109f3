//! Finds the allocations that cannot become results, which the runtime serves from scratch memory.

use super::placement::byte_size;
use crate::analysis::flow::Flow;
use crate::analysis::roots::{is_fresh, root};
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    let may_leave = may_leave(module);
    for id in module.walk(module.root).collect::<Vec<_>>() {
        let op = &module[id];
        if (op.is(MemRef::Alloc) || op.is(Irjit::Own)) && !may_leave.contains(&op.result()) {
            module[id].facts.add(Fact::Temporary);
        }
    }
}

/// The values whose memory may be handed to a caller outside the module.
fn may_leave(module: &Module) -> FxHashSet<Value> {
    let symbols = module.symbols(module.root);
    let named = |op: &Operation| symbols.get(op.referenced_function()?).copied();
    let (mut flow, mut leaving) = (Flow::of(module, module.root), Vec::new());
    let (mut called, mut address_taken) = (FxHashSet::default(), FxHashSet::default());
    for id in module.walk(module.root) {
        let op = &module[id];
        let callee = named(op).filter(|&it| op.is(Func::Call) && !module.is_declaration(it));
        if let Some(callee) = callee {
            called.insert(callee);
            let params = &module[module.body(callee)].args;
            op.operands.iter().zip(params).for_each(|(&arg, &param)| flow.add(arg, param));
            for end in returns(module, callee) {
                end.operands.iter().zip(&op.results).for_each(|(&from, &to)| flow.add(from, to));
            }
        } else if op.is(Func::Constant) {
            address_taken.extend(named(op));
        } else if let Some(own) = irjit::Own::cast(module, id) {
            if !is_part(module, own.source) {
                flow.add(own.source, op.result());
            }
        } else if loses_track(module, op) {
            leaving.extend(op.operands.iter().copied());
        }
    }
    for function in module.functions() {
        if !called.contains(&function) || address_taken.contains(&function) {
            leaving.extend(returns(module, function).flat_map(|end| end.operands.iter().copied()));
        }
    }
    flow.before(leaving)
}

fn returns(module: &Module, function: Op) -> impl Iterator<Item = &Operation> {
    let ends = module.blocks(function).map(|block| &module[module.terminator(block)]);
    ends.filter(|end| end.is(Func::Return))
}

/// Whether `op` may give a memref operand another name, in a way that [`Flow`] does not follow.
fn loses_track(module: &Module, op: &Operation) -> bool {
    let is_memref = |&value: &Value| module.ty(value).is_memref();
    match op.def().effects {
        Effects::Call => op.results.iter().any(is_memref),
        Effects::Unsafe => true,
        Effects::Memory => {
            op.slotted_operands().any(|(slot, value)| slot.role == Role::Plain && is_memref(&value))
        }
        _ => false,
    }
}

/// Whether `view` leaves room in its block for another of its elements, so that an `irjit.own` of it
/// always copies.
fn is_part(module: &Module, view: Value) -> bool {
    let whole = root(module, view);
    let spare = || byte_size(module.ty(whole))?.checked_sub(byte_size(module.ty(view))?);
    let sizes = spare().zip(module.ty(view).element().byte_size());
    is_fresh(module, whole)
        && module.ty(whole).has_identity_layout()
        && sizes.is_some_and(|(spare, element)| spare >= element.max(1))
}
