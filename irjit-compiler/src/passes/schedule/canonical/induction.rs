//! Widens the induction variables of other integer types to `index`, which the analyses know.

use crate::analysis::loops::is_innermost;
use crate::analysis::uses::Uses;
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let view = scf::For::cast(b, op).filter(|it| !it.is_unsigned)?;
        let (narrow, ty) = (view.induction_var, b.ty(view.induction_var).clone());
        if ty == Type::Index || !matches!(ty.width(), Some(8..=64)) {
            return None;
        }
        // A subscript that is still computed in the narrow type may wrap, and would look like a gather.
        // LLVM knows better what to do with those.
        if is_innermost(b, op) && has_narrow_subscript(b, op, narrow)
            || b[op].facts != Facts::default()
        {
            return None;
        }
        let uses = Uses::within(b, op);
        let is_widening = |&&it: &&Op| b[it].is(Arith::IndexCast);
        let casts: Values =
            uses.of(narrow).iter().filter(is_widening).map(|&it| b[it].result()).collect();
        let range = view.range().map(|it| b.resize_int(it, &Type::Index, true));
        Some(b.for_loop(range, &view.inits, |b, index, carried| {
            b.substitute(op, &casts.iter().map(|&it| (it, index)).collect());
            let narrow = b.resize_int(index, &ty, true);
            b.move_body(view.body, &[&[narrow], carried].concat())
        }))
    });
}

/// Whether the loop `op` makes an `index` of some arithmetic on its `induction_var`.
fn has_narrow_subscript(module: &Module, op: Op, induction_var: Value) -> bool {
    let mut computed = FxHashSet::default();
    for op in module.walk(op).map(|it| &module[it]) {
        let is_computed = op.operands.iter().any(|it| computed.contains(it));
        match op.kind {
            OpKind::Arith(Arith::IndexCast | Arith::IndexCastUI) if is_computed => return true,
            OpKind::Arith(Arith::IndexCast | Arith::IndexCastUI | Arith::CmpI) => {}
            OpKind::Arith(_) if is_computed || op.operands.contains(&induction_var) => {
                computed.extend(op.results.iter().copied());
            }
            _ => {}
        }
    }
    false
}
