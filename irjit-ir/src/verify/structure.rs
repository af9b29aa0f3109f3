//! Where an op stands, what its regions hold, and how values pass between blocks.

use super::{Subject, Verdict, in_words};
use crate::diagnostic::{Diagnostic, count};
use crate::dialects::OpKind;
use crate::ir::{Block, Def, Module, Operation, Region, Value};
use crate::require;
use crate::table::{Arity, Blocks, Flow, RegionDef, Role, Traits};
use std::fmt::Display;

pub(super) fn check(op: &Subject<'_>) -> Verdict {
    place(op)?;
    successors(op)?;
    let def = op.def();
    let fits = fills(def.regions.iter().map(|region| region.arity), op.regions.len());
    require!(op, fits, "cannot have {}", count(op.regions.len(), "region"));
    for (at, &region) in op.regions.iter().enumerate() {
        def.region(at).map_or(Ok(()), |def| blocks(op, region, def))?;
    }
    flow(op)
}

/// Whether `total` things fit places of these arities.
fn fills(arities: impl Iterator<Item = Arity> + Clone, total: usize) -> bool {
    let least = arities.clone().filter(|&arity| arity == Arity::One).count();
    total >= least && (total <= arities.clone().count() || arities.last() == Some(Arity::Many))
}

fn place(op: &Subject<'_>) -> Verdict {
    let (module, def) = (op.module, op.def());
    let (Some(block), Some(parent)) = (op.parent, module.parent_op(op.id)) else { return Ok(()) };
    if !def.parents.is_empty() && !def.parents.contains(&module[parent].kind) {
        let parents = Vec::from_iter(def.parents.iter().map(|kind| kind.name())).join("` or `");
        return Err(op.invalid(format!("must stand directly in `{parents}`")));
    }
    let is_last = module[block].ops.last() == Some(&op.id);
    require!(op, is_last || !def.has(Traits::TERMINATOR), "must be the last op of its block");
    let in_table = module[parent].def().has(Traits::SYMBOL_TABLE);
    require!(op, in_table || !def.has(Traits::SYMBOL), "must stand directly in a module");
    if let Some(visibility) = op.attrs.str("sym_visibility")
        && def.attr("sym_visibility").is_some()
    {
        let known = matches!(visibility, "public" | "private" | "nested");
        require!(op, known, "must be \"public\", \"private\" or \"nested\"");
    }
    Ok(())
}

fn successors(op: &Subject<'_>) -> Verdict {
    let (module, slots) = (op.module, op.def().successors);
    let fits = fills(slots.iter().map(|slot| slot.1), op.successors.len());
    require!(op, fits, "cannot have {}", count(op.successors.len(), "successor"));
    let Some(region) = op.parent.filter(|_| !slots.is_empty()).map(|it| module[it].parent) else {
        return Ok(());
    };
    if slots.iter().any(|slot| slot.1 == Arity::Many) {
        let sizes = op.attrs.ints("case_operand_segments");
        let total = op.segments.last().map_or(0, |&size| i64::from(size));
        let divides = sizes.len() + slots.len() == op.successors.len() + 1
            && sizes.iter().all(|size| (0..=total).contains(size))
            && sizes.iter().sum::<i64>() == total;
        require!(
            op,
            divides,
            "needs `case_operand_segments` to divide the operands among its cases"
        );
    }
    for (&block, range) in op.successors.iter().zip(op.successor_operands()) {
        require!(op, module[block].parent == region, "cannot branch to another region");
        require!(op, block != module.entry(region), "cannot branch to the entry block");
        agree(module, op, &op.operands[range], &module[block].args, "its destination")?;
    }
    Ok(())
}

fn blocks(op: &Subject<'_>, region: Region, def: &RegionDef) -> Verdict {
    let (blocks, name) = (&op.module[region].blocks, def.name);
    require!(op, op.module[region].parent == Some(op.id), "lists a region that is not its own");
    let (fits, needed) = match def.blocks {
        Blocks::One => (blocks.len() == 1, "one block"),
        Blocks::AtMostOne => (blocks.len() <= 1, "at most one block"),
        Blocks::Any => (true, ""),
    };
    require!(op, fits, "needs {needed} in its region `{name}`, but has {}", blocks.len());
    for &block in blocks {
        let data = &op.module[block];
        let owned = data.parent == region
            && data.args.iter().all(|&arg| op.module[arg].def == Def::Argument(block))
            && data.ops.iter().all(|&inner| op.module[inner].parent == Some(block));
        require!(op, owned, "holds a block, an argument or an op that belongs elsewhere");
        ending(op, block, def.implicit_terminator)?;
    }
    Ok(())
}

fn ending(op: &Subject<'_>, block: Block, needed: Option<OpKind>) -> Verdict {
    let last = op.module[block].ops.last().map(|&last| &op.module[last]);
    let ends = |last: &Operation| match needed {
        Some(kind) => last.kind == kind,
        None => last.def().has(Traits::TERMINATOR),
    };
    if op.def().has(Traits::NO_TERMINATOR) || last.is_some_and(ends) {
        return Ok(());
    }
    let needed = needed.map_or("a terminator".to_owned(), |kind| format!("`{kind}`"));
    let message = format!("a block of `{}` must end with {needed}", op.kind);
    Err(match last {
        Some(last) => {
            Diagnostic::invalid(last.span, format!("{message}, not with `{}`", last.kind))
        }
        None => Diagnostic::invalid(op.span, format!("{message}, but is empty")),
    })
}

fn flow(op: &Subject<'_>) -> Verdict {
    let module = op.module;
    if op.def().flow == Flow::None {
        return Ok(());
    }
    let carried = op.operands_with(Role::Carried);
    let results = format_args!("its `{}`", op.kind);
    let entry_args =
        |at: usize| module[op.regions[at]].blocks.first().map_or(&[][..], |&it| &module[it].args);
    let leave = |at: usize, to: &[Value]| {
        exits(module, op.regions[at]).try_for_each(|exit| {
            let passed =
                exit.segments.len().checked_sub(1).map_or(&[][..], |last| exit.group(last));
            agree(module, exit, passed, to, results)
        })
    };
    match op.def().flow {
        Flow::None | Flow::Yields => {
            (0..op.regions.len()).try_for_each(|at| leave(at, &op.results))
        }
        Flow::Loop => {
            let last_args = &entry_args(0)[entry_args(0).len().saturating_sub(carried.len())..];
            agree(module, op, &carried, last_args, "its body")?;
            agree(module, op, &carried, &op.results, "its list of results")?;
            leave(0, &op.results)
        }
        Flow::While => {
            agree(module, op, &carried, entry_args(0), "its first region")?;
            leave(0, &op.results)?;
            agree(module, op, &op.results, entry_args(1), "its second region")?;
            leave(1, &carried)
        }
    }
}

/// The terminators that hand values to the op around a region.
fn exits(module: &Module, region: Region) -> impl Iterator<Item = &Operation> {
    let last = module[region].blocks.iter().filter_map(|&block| module[block].ops.last());
    last.map(|&op| &module[op]).filter(|op| {
        op.def().has(Traits::TERMINATOR)
            && op.successors.is_empty()
            && !op.def().operands.is_empty()
    })
}

/// Fails unless what `from` passes has the types of what `receiver` takes.
fn agree(
    module: &Module,
    from: &Operation,
    passed: &[Value],
    taken: &[Value],
    receiver: impl Display,
) -> Verdict {
    if passed.iter().map(|&it| module.ty(it)).eq(taken.iter().map(|&it| module.ty(it))) {
        return Ok(());
    }
    let (passed, taken) = (in_words(&module.types(passed)), in_words(&module.types(taken)));
    let message = format!("`{}` passes {passed}, but {receiver} takes {taken}", from.kind);
    Err(Diagnostic::invalid(from.span, message))
}
