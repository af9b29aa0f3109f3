//! What an op's row of the table says of its operands, results and attributes.

use super::{Subject, Verdict};
use crate::advice;
use crate::diagnostic::count;
use crate::ir::{Attr, Def, Type, Value};
use crate::require;
use crate::table::{Arity, Slot, Traits, TypeRule, group_sizes};

pub(super) fn check(op: &Subject<'_>) -> Verdict {
    counts(op)?;
    attributes(op)?;
    let def = op.def();
    let slots = 0..def.operands.len() + def.results.len();
    for at in slots.clone() {
        let Slot { name, constraint, .. } = def.slot(at);
        for &value in op.slot_values(at) {
            let ty = op.ty(value);
            if !(constraint.accepts)(ty) {
                let error = op.invalid(constraint.complaint(name, ty));
                return Err(advice::on_constraint(error, *constraint, ty));
            }
        }
    }
    for at in slots {
        type_rule(op, at)?;
    }
    if def.has(Traits::ELEMENTWISE) { elementwise(op) } else { Ok(()) }
}

fn counts(op: &Subject<'_>) -> Verdict {
    let def = op.def();
    let grouped = op.segments.iter().sum::<u32>() as usize == op.operands.len();
    require!(op, grouped && op.segments.len() == def.operands.len(), "has operands in no group");
    for (slot, &size) in def.operands.iter().zip(&op.segments) {
        let most = if slot.arity == Arity::One { "one" } else { "at most one" };
        let fits = slot.arity.allows(size as usize);
        require!(op, fits, "needs {most} operand for `{}`, but has {size}", slot.name);
    }
    let equal =
        !def.has(Traits::EQUAL_GROUPS) || op.segments.iter().all(|&it| it == op.segments[0]);
    require!(op, equal, "needs as many operands in each of its groups");
    let fits = group_sizes(def.results, op.results.len()).is_some();
    require!(op, fits, "cannot have {}", count(op.results.len(), "result"));
    let owned = op.results.iter().all(|&result| op.module[result].def == Def::Result(op.id));
    require!(op, owned, "lists a result that is not its own");
    Ok(())
}

fn attributes(op: &Subject<'_>) -> Verdict {
    for def in op.def().attrs {
        match op.attrs.get(def.name) {
            Some(attr) => require!(op, def.kind.contains(attr), "{}", def.complaint()),
            None => require!(op, !def.required, "needs the attribute `{}`", def.name),
        }
    }
    Ok(())
}

fn type_rule(op: &Subject<'_>, at: usize) -> Verdict {
    let slot = op.def().slot(at);
    let TypeRule::Derived { source, derive } = slot.rule else { return Ok(()) };
    let (name, values) = (slot.name, op.slot_values(at));
    let follows = |value: Value, from: &Type| {
        let (ty, Some(needed)) = (op.ty(value), derive(from)) else {
            return Err(op.invalid(format!("cannot take `{from}` for `{source}`")));
        };
        require!(
            op,
            *ty == needed,
            "needs `{name}` to be `{needed}` to go with `{source}`, but it is `{ty}`"
        );
        Ok(())
    };
    let from = match op.def().slot_number(source) {
        Some(from) if slot.pairs_with(op.def().slot(from)) => {
            let sources = op.slot_values(from);
            let (needed, found) = (sources.len(), values.len());
            require!(op, needed == found, "has {needed} `{source}`, but {found} `{name}`");
            return values
                .iter()
                .zip(sources)
                .try_for_each(|(&it, &from)| follows(it, op.ty(from)));
        }
        Some(from) => op.slot_values(from).first().map(|&value| op.ty(value).clone()),
        None => op.attrs.get(source).and_then(Attr::carried_type),
    };
    from.map_or(Ok(()), |from| values.iter().try_for_each(|&value| follows(value, &from)))
}

/// Scalar operands may stand beside vectors and tensors, as the condition of a select does.
fn elementwise(op: &Subject<'_>) -> Verdict {
    let is_mapped = |ty: &&Type| ty.is_vector() || ty.is_tensor();
    let operands = op.operands.iter().map(|&value| op.ty(value)).filter(is_mapped);
    let results = op.results.iter().map(|&value| op.ty(value));
    let Some(first) = operands.clone().next() else {
        let mapped = results.clone().find(is_mapped);
        return mapped
            .map_or(Ok(()), |ty| Err(op.invalid(format!("cannot make `{ty}` of scalars"))));
    };
    for ty in operands.chain(results) {
        let same_kind = std::mem::discriminant(ty) == std::mem::discriminant(first);
        let same_sizes = ty.rank() == first.rank()
            && ty.shape().iter().zip(first.shape()).all(|(one, &other)| one.admits(other));
        let agree = same_kind && (same_sizes || ty.is_unranked() || first.is_unranked());
        require!(op, agree, "works element by element, but `{first}` and `{ty}` differ in shape");
    }
    Ok(())
}
