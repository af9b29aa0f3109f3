//! An `scf.if` that only chooses a subscript, as `if x < 0 { 0 } else { x }` does, becomes a select,
//! which the analyses can see through.

use crate::analysis::effects::is_speculatable;
use crate::analysis::subscripts::behind_subscripts;
use crate::machine::cost;
use crate::prelude::*;

/// The most that both sides together may cost.
const MOST_SPECULATED: i64 = 8;

pub(super) fn run(module: &mut Module, _: &Context) {
    let Some(wanted) = behind_subscripts(module, Scf::If) else { return };
    rewrite_inner_first(module, module.root, |b, op| {
        let scf::If { condition, then_block, else_block } = scf::If::cast(b, op)?;
        if !b[op].results.iter().any(|it| wanted.contains(it)) || !is_cheap(b, op) {
            return None;
        }
        let [yes, no] = [then_block, else_block?].map(|it| b.move_body(it, &[]));
        Some(yes.into_iter().zip(no).map(|(yes, no)| b.select(condition, yes, no)).collect())
    });
}

/// Whether the `scf.if` gives integers, and may as well compute both sides.
fn is_cheap(module: &Module, choice: Op) -> bool {
    let mut inside =
        module.walk(choice).skip(1).map(|it| &module[it]).filter(|it| !it.is(Scf::Yield));
    let add = |sum: i64, op: &Operation| {
        let is_arithmetic = matches!(op.kind, OpKind::Arith(_)) && is_speculatable(module, op);
        Some(sum + cost(op)).filter(|&it| is_arithmetic && it <= MOST_SPECULATED)
    };
    module[choice].results.iter().all(|&it| module.ty(it).is_int_or_index())
        && inside.try_fold(0, add).is_some()
}
