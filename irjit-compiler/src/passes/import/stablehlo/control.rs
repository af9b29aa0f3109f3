//! Branches and loops.

use super::{Site, hlo, values};
use crate::prelude::*;

/// The last branch of a `case` takes every index that is out of range.
pub(super) fn branch(b: &mut Builder, site: &Site) -> Values {
    let mut regions = site.regions.clone();
    for &region in &regions {
        let end = b.terminator(b.entry(region));
        b[end].kind = Scf::Yield.into();
    }
    let new = if site.is(StableHlo::If) {
        NewOp::new(Scf::If).operand(site.operands[0])
    } else {
        regions.rotate_right(1);
        let index = b.resize_int(site.operands[0], &Type::Index, true);
        NewOp::new(Scf::IndexSwitch)
            .operand(index)
            .attr("cases", Attr::i64_array(0..regions.len() as i64 - 1))
    };
    b.values(NewOp { regions, ..new }.results(site.outputs.iter().map(values::plain_type)))
}

/// JAX carries all that a loop reads. Only what changes is carried here.
pub(super) fn while_loop(b: &mut Builder, site: &Site) -> Values {
    let hlo::While { cond, body } = site.view(b);
    let count = Count::of(b, site, cond, body);
    let changes = |&at: &usize| {
        b.yielded(body)[at] != b[body].args[at] && count.is_none_or(|it| it.position != at)
    };
    let changing = Vec::from_iter((0..site.operands.len()).filter(changes));
    let pick = |all: &[Value]| Values::from_iter(changing.iter().map(|&at| all[at]));
    let spread = |carried: &[Value]| {
        let mut all = site.operands.clone();
        changing.iter().zip(carried).for_each(|(&at, &value)| all[at] = value);
        all
    };
    let inits = pick(&site.operands);
    if let Some(Count { position, limit }) = count {
        let limit = b.constant(limit).cloned().map_or(limit, |attr| b.constant_of(attr));
        let (first, ty) = (site.operands[position], b.ty(limit).clone());
        let range = [
            b.resize_int(first, &Type::Index, true),
            b.resize_int(limit, &Type::Index, true),
            b.index(1),
        ];
        let mut results = spread(&b.for_loop(range, &inits, |b, index, carried| {
            let mut args = spread(carried);
            args[position] = b.resize_int(index, &ty, true);
            pick(&b.move_body(body, &args))
        }));
        results[position] = b.max(first, limit);
        return results;
    }
    let types = b.types(&inits);
    let before = b.region(&types, |b, carried| {
        let goes_on = b.move_body(cond, &spread(carried))[0];
        b.build(NewOp::new(Scf::Condition).operand(goes_on).group(carried));
    });
    let after = b.yielding_region(&types, |b, carried| pick(&b.move_body(body, &spread(carried))));
    spread(
        &b.values(NewOp::new(Scf::While).group(&inits).results(types).region(before).region(after)),
    )
}

/// The induction variable of a loop that counts up by one to a fixed limit.
#[derive(Clone, Copy)]
struct Count {
    /// Its place among the carried values.
    position: usize,
    /// A constant, or a value from before the loop.
    limit: Value,
}

impl Count {
    fn of(module: &Module, site: &Site, cond: Block, body: Block) -> Option<Self> {
        let test = module.defined_by(module.yielded(cond)[0], Arith::CmpI)?;
        let place = |value: Value| module[cond].args.iter().position(|&it| it == value);
        let (position, limit) = (place(test.operands[0])?, test.operands[1]);
        let step = module.defined_by(module.yielded(body)[position], Arith::AddI)?;
        let is_harmless =
            |&op: &Op| module[op].def().effects == Effects::Pure || op == module.terminator(cond);
        let counts = arith::CmpI::of(module, test).predicate == IntPredicate::Slt
            && step.operands[0] == module[body].args[position]
            && module.constant_int(step.operands[1]) == Some(1)
            && module[cond].ops.iter().all(is_harmless);
        let limit = match place(limit) {
            Some(at) => {
                (module.yielded(body)[at] == module[body].args[at]).then_some(site.operands[at])?
            }
            None if module.constant(limit).is_some()
                || module.defining_block(limit) != Some(cond) =>
            {
                limit
            }
            None => return None,
        };
        counts.then_some(Self { position, limit })
    }
}
