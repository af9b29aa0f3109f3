//! Control flow, and the ops that call a region on elements.

use super::*;
use crate::dialects::stablehlo::{ELEMENTS, INDICES, StableHlo, configured};
use crate::dialects::{Func, OpKind};

fn condition() -> [Type; 1] {
    [Type::tensor(&[], Type::I1)]
}

pub(in crate::dialects) fn return_(op: &Subject<'_>) -> Verdict {
    let parent = op.module.parent_op(op.id).map(|it| op.module[it].kind);
    require!(
        op,
        matches!(parent, Some(OpKind::StableHlo(_))),
        "must stand directly in an op of `stablehlo`"
    );
    Ok(())
}

pub(in crate::dialects) fn branches(op: &Subject<'_>) -> Verdict {
    let element = if op.is(StableHlo::If) { Type::I1 } else { Type::I32 };
    has_shape(op, "its operand", first(op), &[], &element)?;
    require!(op, !op.regions.is_empty(), "needs a branch");
    (0..op.regions.len()).try_for_each(|at| body_maps(op, at, &[], &op.module.types(&op.results)))
}

pub(in crate::dialects) fn barrier(op: &Subject<'_>) -> Verdict {
    op.match_types("gives", &op.results, "its operands are", &op.module.types(&op.operands))
}

pub(in crate::dialects) fn while_(op: &Subject<'_>) -> Verdict {
    let carried = op.module.types(&op.operands);
    barrier(op)?;
    body_maps(op, 0, &carried, &condition())?;
    body_maps(op, 1, &carried, &carried)
}

pub(in crate::dialects) fn composite(op: &Subject<'_>) -> Verdict {
    let callee = &op.module[op.symbol("decomposition", Func::Func)?];
    let ty = callee.function_type().cloned().unwrap_or_default();
    op.match_types("passes", &op.operands, "its decomposition takes", &ty.inputs)?;
    op.match_types("gives", &op.results, "its decomposition gives", &ty.results)
}

pub(in crate::dialects) fn process_id(op: &Subject<'_>) -> Verdict {
    let result = op.ty(op.result());
    let fits = result.rank() == 0
        && result.element().is_unsigned()
        && result.element().width() == Some(32);
    require!(op, fits, "needs its result to be `tensor<ui32>`, not `{result}`");
    Ok(())
}

pub(in crate::dialects) fn map(op: &Subject<'_>) -> Verdict {
    require!(
        op,
        !op.operands.is_empty() && op.results.len() == 1,
        "needs an input, and one result"
    );
    let shape = same_sizes(op, &[&op.operands[..], &op.results].concat())?;
    let lists_all = op.attrs.ints("dimensions").into_iter().eq(0..shape.len() as i64);
    require!(op, lists_all, "needs `dimensions` to list every dimension in order");
    body_maps(op, 0, &scalars(op, &op.operands), &scalars(op, &op.results))
}

pub(in crate::dialects) fn sort(op: &Subject<'_>) -> Verdict {
    require!(op, !op.operands.is_empty(), "needs an input");
    let shape = same_sizes(op, &op.operands)?;
    let (dim, rank) = (op.attrs.int("dimension").unwrap_or(-1), shape.len() as i64);
    require!(op, (-rank..rank).contains(&dim), "has {dim} for `dimension`, but the rank is {rank}");
    require!(op, op.results.len() == op.operands.len(), "needs one result for each input");
    for (&input, &result) in op.operands.iter().zip(&op.results) {
        has_shape(op, "its result", op.ty(result), &shape, op.ty(input).element())?;
    }
    let pairs = scalars(op, &op.operands).into_iter().flat_map(|ty| [ty.clone(), ty]);
    body_maps(op, 0, &Vec::from_iter(pairs), &condition())
}

pub(in crate::dialects) fn top_k(op: &Subject<'_>) -> Verdict {
    let operand = first(op);
    let (true, [batch @ .., len]) = ((ELEMENTS.accepts)(operand), operand.shape()) else {
        return Err(op.invalid(format!("cannot take `{operand}` for its operand")));
    };
    let k = op.attrs.int("k").filter(|_| op.operands.len() == 1);
    let fits = k.is_none_or(|k| (0..=len.known().unwrap_or(i64::MAX)).contains(&k));
    require!(op, fits, "needs `k` to be from 0 to the last size of `{operand}`");
    let shape = [batch, &[k.into()]].concat();
    gives(op, &shape, operand.element())?;
    has_shape(op, "its indices", op.ty(op.results[1]), &shape, &Type::I32)
}

/// Its operands are the inputs, an initial value for each, and `k` if the results do not state it.
pub(in crate::dialects) fn approx_top_k(op: &Subject<'_>) -> Verdict {
    let inputs = &op.operands[..op.results.len()];
    let mut shape = same_sizes(op, inputs)?;
    let dim = configured(op, "reduction_dim").filter(|it| (0..shape.len() as i64).contains(it));
    let dim = dim.ok_or_else(|| op.invalid("needs a dimension for `reduction_dim`"))? as usize;
    let len = std::mem::replace(&mut shape[dim], Extent::Dynamic);
    for (&input, &result) in inputs.iter().zip(&op.results) {
        has_shape(op, "its result", op.ty(result), &shape, op.ty(input).element())?;
    }
    let stated = same_sizes(op, &op.results)?[dim].known();
    let fits = match op.operands.get(2 * inputs.len()).map(|&it| op.ty(it)) {
        Some(k) => k.rank() == 0 && (INDICES.accepts)(k),
        None => stated.is_some_and(|k| len.known().is_none_or(|len| k <= len)),
    };
    require!(op, fits, "needs a static size that its inputs have room for, or a scalar for `k`");
    let pairs = scalars(op, inputs).into_iter().flat_map(|ty| [ty.clone(), ty]);
    has_computation(op, &Type::function(pairs.collect(), condition().into()))
}

/// Checks the type of the function that a `custom_call` names in `called_computations`.
pub(super) fn has_computation(op: &Subject<'_>, needed: &Type) -> Verdict {
    require!(op, op.attrs.has("computation"), "needs one function in `called_computations`");
    let function = &op.module[op.symbol("computation", Func::Func)?];
    let fits = function.attrs.get("function_type").and_then(|it| it.as_type()) == Some(needed);
    require!(op, fits, "needs a computation of type `{needed}`");
    Ok(())
}
