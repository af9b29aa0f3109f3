//! What JAX writes beyond the specification, turned into what the specification has.

use super::{StableHlo, Target};
use crate::dialects::Func;
use crate::ir::{Module, Op, Operation};
use crate::source::Span;
use crate::syntax::{Draft, Parsed, Parser};

/// Parses `%x <sharding> : type`, a hint of Shardy's. On one device it only passes its operand on.
pub(crate) fn sharding_hint(p: &mut Parser<'_>, span: Span) -> Parsed<Op> {
    let mut op = Draft::new(StableHlo::OptimizationBarrier, span);
    op.add_operands(0, [p.operand()?]);
    if !p.at("<") {
        return Err(p.expected("`<`"));
    }
    p.balanced()?;
    p.attr_dict(&mut op.attrs)?;
    let ty = p.colon_type()?;
    op.operand_types(vec![ty.clone()])?;
    op.result_types(vec![ty])?;
    p.emit(&mut op)
}

/// Runs before the verifier.
pub(crate) fn conform(module: &mut Module) {
    let is_touched =
        |&op: &Op| module[op].is(StableHlo::Return) || module[op].is(StableHlo::CustomCall);
    for op in Vec::from_iter(module.walk(module.root).filter(is_touched)) {
        if module[op].is(StableHlo::CustomCall) {
            drop_shape_operands(&mut module[op]);
        } else if module.parent_op(op).is_some_and(|it| module[it].is(Func::Func)) {
            // The comparator of `approx_max_k` ends so.
            module[op].kind = Func::Return.into();
        }
    }
}

/// With symbolic sizes, the last operands of a call give the shapes of its results. A built-in
/// target works those out for itself.
fn drop_shape_operands(call: &mut Operation) {
    const POSITIONS: &str = "indices_of_shape_operands";
    let is_built_in = call.attrs.str("call_target_name").and_then(Target::called).is_some();
    let (positions, total) = (call.attrs.ints(POSITIONS), call.operands.len());
    let kept = total.saturating_sub(positions.len());
    if is_built_in && positions.into_iter().eq(kept as i64..total as i64) {
        call.attrs.remove(POSITIONS);
        call.operands.truncate(kept);
        call.segments.iter_mut().for_each(|size| *size = kept as u32);
    }
}
