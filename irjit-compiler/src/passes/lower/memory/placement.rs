//! Chooses between the stack and the heap, whichever the source asked for.
//!
//! Only small, static memory that stays in sight goes on the stack. So an `alloca` can neither
//! exhaust the stack nor outlive its frame.

use super::liveness::{escaping_roots, needed_roots};
use crate::machine::CACHE_LINE;
use crate::prelude::*;

/// Bytes in the largest `alloca` that stays on the stack.
const LARGEST_ALLOCA: u64 = 32 << 10;
/// Bytes in the largest `alloc` that moves to the stack.
const LARGEST_ALLOC: u64 = 4 << 10;
/// Bytes of stack memory in one function.
const FRAME_BUDGET: u64 = 64 << 10;

pub(super) fn run(module: &mut Module, _: &Context) {
    for function in module.functions() {
        let ops: Vec<Op> = module.walk(function).collect();
        let escaping: FxHashSet<Value> =
            ops.iter().flat_map(|&op| escaping_roots(module, &module[op])).collect();
        // Memory that is handed on is worth more on the heap, where it can change owner.
        let hands_on = |op: &&Operation| {
            op.def().effects == Effects::Call || op.is(Irjit::Own) || op.is(Irjit::Retain)
        };
        let handing = ops.iter().map(|&op| &module[op]).filter(hands_on);
        let handed_on: FxHashSet<Value> = handing.flat_map(|op| needed_roots(module, op)).collect();

        let mut budget = FRAME_BUDGET;
        for id in ops {
            let op = &module[id];
            let limit = match op.kind {
                OpKind::MemRef(MemRef::Alloca) => LARGEST_ALLOCA,
                OpKind::MemRef(MemRef::Alloc) if !handed_on.contains(&op.result()) => LARGEST_ALLOC,
                _ => continue,
            };
            let alignment = memref::Alloc::of(module, op).alignment.map_or(0, |it| it as u64);
            let bytes = byte_size(module.ty(op.result()));
            let fits = |&bytes: &u64| {
                bytes.saturating_add(alignment) <= limit.min(budget)
                    && !escaping.contains(&op.result())
            };
            let Some(bytes) = bytes.filter(fits) else {
                module[id].kind = MemRef::Alloc.into();
                continue;
            };
            budget -= bytes + alignment;
            let alignment = alignment.max(bytes.next_power_of_two().min(CACHE_LINE as u64));
            module[id].kind = MemRef::Alloca.into();
            module[id].set(memref::Alloc::alignment, Some(alignment as i64));
        }
    }
}

pub(super) fn byte_size(ty: &Type) -> Option<u64> {
    ty.static_shape()?;
    ty.element().byte_size()?.checked_mul(ty.element_count()?.try_into().ok()?)
}
