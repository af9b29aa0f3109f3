//! The rules of `scf` ops that their rows cannot state.

use super::{FORALL_RANGES, Scf};
use crate::dialects::prelude::*;
use crate::verify::{Subject, Verdict};
use crate::{Diagnostic, require};

/// `block` has arguments of the types `wanted`.
fn arguments(op: &Subject, block: Block, wanted: &[Type]) -> Verdict {
    op.match_types("has a region that takes", &op.module[block].args, "needs", wanted)
}

/// The last op of `block`, which must be `kind`.
fn ending<'a>(op: &Subject<'a>, block: Block, kind: OpKind) -> Result<&'a Operation, Diagnostic> {
    let last = op.module[block].ops.last().map(|&last| &op.module[last]);
    last.filter(|last| last.is(kind))
        .ok_or_else(|| op.invalid(format!("needs a region that ends in `{kind}`")))
}

/// `block` takes `args`, and ends in a `terminator` of `results`.
pub(in crate::dialects) fn yielding_block(
    op: &Subject,
    block: Block,
    args: &[Type],
    terminator: impl Into<OpKind>,
    results: &[Type],
) -> Verdict {
    arguments(op, block, args)?;
    let terminator = ending(op, block, terminator.into())?;
    op.match_types("has a region that gives", &terminator.operands, "needs", results)
}

/// The body takes an `induction_var` and the carried values. The op's [`Flow`] covers what it yields.
pub(in crate::dialects) fn loop_body(op: &Subject, induction_var: &Type) -> Verdict {
    let args = [vec![induction_var.clone()], op.module.types(&op.results)].concat();
    arguments(op, op.module.body(op.id), &args)
}

/// No region takes arguments, and only without results may one be empty.
pub(in crate::dialects) fn alternatives(op: &Subject) -> Verdict {
    let is_whole = op.regions.iter().all(|&region| !op.module[region].blocks.is_empty());
    require!(op, is_whole || op.results.is_empty(), "has results, so it needs an `else` region");
    op.module.blocks(op.id).try_for_each(|block| arguments(op, block, &[]))
}

pub(super) fn for_loop(op: &Subject) -> Verdict {
    loop_body(op, op.ty(op.operands[0]))
}

pub(super) fn while_loop(op: &Subject) -> Verdict {
    ending(op, op.module.body(op.id), Scf::Condition.into())?;
    ending(op, op.module.entry(op.regions[1]), Scf::Yield.into()).map(drop)
}

pub(super) fn execute_region(op: &Subject) -> Verdict {
    require!(op, op.module.blocks(op.id).next().is_some(), "needs a block");
    arguments(op, op.module.body(op.id), &[])
}

pub(super) fn index_switch(op: &Subject) -> Verdict {
    let (mut cases, regions) = (op.attrs.ints("cases"), op.regions.len() - 1);
    require!(
        op,
        cases.len() == regions,
        "has {} cases, but {regions} regions for them",
        cases.len()
    );
    cases.sort_unstable();
    match cases.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => Err(op.invalid(format!("has the case {} twice", pair[0]))),
        None => alternatives(op),
    }
}

pub(super) fn parallel(op: &Subject) -> Verdict {
    let [lower, upper, steps] = op.groups();
    require!(op, !steps.is_empty(), "needs at least one counter");
    require!(
        op,
        lower.len() == steps.len() && upper.len() == steps.len(),
        "needs as many lower bounds as upper bounds and steps"
    );
    if let Some(step) =
        steps.iter().filter_map(|&it| op.module.constant_int(it)).find(|&it| it <= 0)
    {
        return Err(op.invalid(format!("needs positive steps, but has {step}")));
    }
    let (induction_vars, results) = (vec![Type::Index; steps.len()], op.module.types(&op.results));
    yielding_block(op, op.module.body(op.id), &induction_vars, Scf::Reduce, &results)?;
    match results.iter().find(|ty| ty.is_memref() || ty.as_function().is_some()) {
        Some(ty) => Err(op.unsupported(format!("with a reduction over `{ty}`"))),
        None => Ok(()),
    }
}

pub(super) fn reduce(op: &Subject) -> Verdict {
    let (wanted, found) = (op.operands.len(), op.regions.len());
    require!(op, wanted == found, "needs {wanted} regions, one for each value, but has {found}");
    for (&value, block) in op.operands.iter().zip(op.module.blocks(op.id)) {
        let pair = [op.ty(value).clone(), op.ty(value).clone()];
        yielding_block(op, block, &pair, Scf::ReduceReturn, &pair[..1])?;
    }
    Ok(())
}

pub(super) fn forall(op: &Subject) -> Verdict {
    let rank = op.attrs.ints(FORALL_RANGES[1]).len();
    for (group, name) in FORALL_RANGES.into_iter().enumerate() {
        let list = op.attrs.ints(name);
        let dynamic = list.iter().filter(|&&it| it == Extent::DYNAMIC_MARK).count();
        require!(
            op,
            list.len() == rank && dynamic == op.group(group).len(),
            "needs a lower bound, an upper bound and a step for each of its {rank} counters"
        );
    }
    let args = [vec![Type::Index; rank], op.module.types(&op.results)].concat();
    yielding_block(op, op.module.body(op.id), &args, Scf::InParallel, &[])?;
    let mapping = op.attrs.get("mapping").and_then(Attr::as_array).unwrap_or_default();
    let masks = mapping.iter().filter(|it| it.to_string().starts_with("#gpu.mask")).count();
    require!(op, masks <= 1, "may have only one mask in its `mapping`");
    require!(
        op,
        mapping.is_empty() || mapping.len() - masks == rank,
        "needs one entry in its `mapping` for each of its {rank} counters"
    );
    Ok(())
}

pub(super) fn in_parallel(op: &Subject) -> Verdict {
    let body = op.module.body(op.id);
    arguments(op, body, &[])?;
    for inner in op.module[body].ops.iter().map(|&inner| &op.module[inner]) {
        require!(
            op,
            inner.kind.name() == "tensor.parallel_insert_slice",
            "may hold only `tensor.parallel_insert_slice`, but holds `{}`",
            inner.kind
        );
        let target = inner.operands.get(1).map(|&target| op.module[target].def);
        require!(
            op,
            target == op.parent.map(Def::Argument),
            "may insert only into the shared outputs of its `scf.forall`"
        );
    }
    Ok(())
}
