//! The reductions of `scf.parallel`, which were once ordinary ops of its body.

use super::{Rewrite, Spelling, renamed};
use crate::dialects::Scf;
use crate::ir::{NewOp, Op};
use crate::syntax::{Draft, Parsed, Parser};

pub(super) const REWRITES: &[(&str, Rewrite)] = &[("scf.reduce", reduce), ("loop.reduce", reduce)];

/// `scf.reduce(%x) : f32 { … }`
fn reduce(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let (true, Ok(operand), true) = (p.eat("("), p.operand(), p.eat(")")) else { return Ok(None) };
    renamed(p, old.span, "scf.reduce(%x) : type", "scf.reduce(%x : type)");
    let mut draft = old.becomes(p, Scf::Reduce);
    draft.add_operands(0, [operand]);
    draft.add_types(0, [p.colon_type()?]);
    draft.regions.push(p.region(&[])?);
    p.age.separate_reductions = true;
    p.emit(&mut draft).map(Some)
}

/// Ends the body with one `scf.reduce` that does the work of all, in place of a bare `scf.yield`.
pub(super) fn gather_reductions(p: &mut Parser<'_>, op: &mut Draft) {
    let Some(&body) = op.regions.first().and_then(|&it| p.module[it].blocks.first()) else {
        return;
    };
    let last = p.module[body].ops.last().map(|&last| &p.module[last]);
    if let Some(last) = last.filter(|last| last.is(Scf::Yield) && last.operands.is_empty()) {
        renamed(p, last.span, "scf.yield` in `scf.parallel", Scf::Reduce.name());
        p.module[body].ops.pop();
    } else if !p.age.separate_reductions {
        return;
    }
    let (mut operands, mut new) = (Vec::new(), NewOp::new(Scf::Reduce));
    for inner in p.module.take_ops(body) {
        if p.module[inner].is(Scf::Reduce) {
            operands.extend(&p.module[inner].operands);
            new.regions.extend(p.module[inner].regions.iter().copied());
        } else {
            p.module.push(body, inner);
        }
    }
    let reduce = p.module.create(new.group(&operands), op.span);
    p.module.push(body, reduce);
}
