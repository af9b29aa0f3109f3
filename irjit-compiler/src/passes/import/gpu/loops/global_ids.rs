//! Finds the axes along which a kernel knows only `block * size + thread`. There, the grid runs as
//! one long thread block, which gives the loop that one would have written by hand.

use super::divergence::is_collective;
use crate::prelude::*;
use irjit_ir::dialects::gpu::LAUNCH_ARGS;

pub(super) fn mergeable_axes(module: &Module, launch: Op) -> Vec<usize> {
    let body = &module[module.body(launch)];
    let needs_blocks = |op: &Operation| is_collective(op) || op.is(Gpu::DynamicSharedMemory);
    // Such a loop is run for a thread block's threads side by side, which takes memory for each.
    let accumulates_in_strides = |op: &Operation| {
        scf::For::cast(module, op).is_some_and(|it| {
            !it.inits.is_empty()
                && module.constant(it.lower).is_none()
                && module.constant_int(it.step) != Some(1)
        })
    };
    if body.args.len() > LAUNCH_ARGS
        || module.walk(launch).any(|op| needs_blocks(&module[op]))
        || body.ops.iter().any(|&op| accumulates_in_strides(&module[op]))
    {
        return Vec::new();
    }
    (0..3).filter(|&axis| uses_only_global_id(module, launch, axis)).collect()
}

/// Whether a kernel computes with its id along x in 32 bits.
pub(super) fn narrows_id(module: &Module, launch: Op) -> bool {
    let mut derived = FxHashSet::from_iter([module[module.body(launch)].args[3]]);
    module.walk(launch).map(|op| &module[op]).any(|op| {
        let is_derived = op.operands.iter().any(|it| derived.contains(it));
        derived.extend((is_derived && op.is(Arith::AddI)).then(|| op.result()));
        is_derived && narrowed(module, op).is_some() && *module.ty(op.result()) == Type::I32
    })
}

/// How often a sum holds the id of the thread block, that id times the thread block's size, and the
/// thread's id.
type Weights = [i64; 3];

fn uses_only_global_id(module: &Module, launch: Op, axis: usize) -> bool {
    let (ids, size) = (&module[module.body(launch)].args, module[launch].launch_sizes()[3 + axis]);
    let fixed_size = module.constant_int(size);
    let is_global = |[block, scaled, thread]: Weights| match fixed_size {
        Some(size) => block == size.wrapping_mul(thread.wrapping_sub(scaled)),
        None => block == 0 && scaled == thread,
    };
    // The values that depend on the two ids in some other way than through the global one.
    let mut partial = FxHashMap::from_iter([(ids[axis], [1, 0, 0]), (ids[3 + axis], [0, 0, 1])]);
    let mut is_used = false;
    for op in module.walk(launch).map(|op| &module[op]) {
        if op.operands.iter().any(|it| partial.contains_key(it)) {
            let of = |value| partial.get(&value).copied().unwrap_or_default();
            let Some(weights) = weigh(module, op, size, of) else { return false };
            partial.extend((!is_global(weights)).then_some((op.result(), weights)));
            is_used = true;
        }
    }
    is_used
}

/// The weights of the result of `op`, if it is a sum modulo its width.
fn weigh(
    module: &Module,
    op: &Operation,
    size: Value,
    of: impl Fn(Value) -> Weights,
) -> Option<Weights> {
    let OpKind::Arith(kind) = op.kind else { return None };
    let plus = |a: Weights, scale: i64, b: Weights| {
        [0, 1, 2].map(|at| a[at].wrapping_add(b[at].wrapping_mul(scale)))
    };
    let Some(arith::Binary { lhs: a, rhs: b }) = arith::Binary::cast(module, op) else {
        return narrowed(module, op).map(of);
    };
    match kind {
        Arith::AddI => Some(plus(of(a), 1, of(b))),
        Arith::SubI => Some(plus(of(a), -1, of(b))),
        Arith::MulI => [(a, b), (b, a)].into_iter().find_map(|(sum, factor)| {
            let cast = module.defining_op(factor).map(|it| &module[it]);
            let is_size =
                factor == size || cast.is_some_and(|it| narrowed(module, it) == Some(size));
            match (module.constant_int(factor), of(sum)) {
                (Some(factor), weights) => Some(plus([0; 3], factor, weights)),
                (None, [block, 0, 0]) if is_size => Some([0, block, 0]),
                _ => None,
            }
        }),
        _ => None,
    }
}

/// The operand of a cast that only drops high bits, or none.
fn narrowed(module: &Module, op: &Operation) -> Option<Value> {
    let is_cast =
        matches!(op.kind, OpKind::Arith(Arith::IndexCast | Arith::IndexCastUI | Arith::TruncI));
    let source = arith::Cast::cast(module, op).filter(|_| is_cast)?.input;
    (module.ty(op.result()).width()? <= module.ty(source).width()?).then_some(source)
}
