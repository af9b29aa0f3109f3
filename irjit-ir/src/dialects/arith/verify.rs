//! The rules of `arith` ops that their rows cannot state.

use super::Arith;
use crate::dialects::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

pub(super) fn constant(op: &Subject) -> Verdict {
    let ty = op.ty(op.result());
    let has_sign = matches!(ty, Type::Int(_)) && !ty.is_signless_int();
    if has_sign {
        let error = op.invalid(format!("must give a signless integer, but gives `{ty}`"));
        return Err(crate::advice::on_sign(error, ty));
    }
    if ty.is_memref() {
        return Err(op.unsupported("of a memref (use `memref.global`)"));
    }
    Ok(())
}

pub(super) fn cast(op: &Subject) -> Verdict {
    let (from, to) = (op.ty(op.operands[0]), op.ty(op.result()));
    require!(
        op,
        from.with_element(to.element().clone()) == *to,
        "changes only the element type, so it cannot turn `{from}` into `{to}`"
    );
    let (old, new) = (from.element(), to.element());
    let (holds, rule) = match op.kind {
        OpKind::Arith(Arith::ExtSI | Arith::ExtUI | Arith::ExtF) => {
            (old.width() < new.width(), "a wider result")
        }
        OpKind::Arith(Arith::TruncI | Arith::TruncF) => {
            (old.width() > new.width(), "a narrower result")
        }
        OpKind::Arith(Arith::Bitcast) => (old.width() == new.width(), "types of one width"),
        OpKind::Arith(Arith::IndexCast | Arith::IndexCastUI) => {
            ((*old == Type::Index) != (*new == Type::Index), "`index` on exactly one side")
        }
        _ => (true, ""),
    };
    require!(op, holds, "needs {rule}, so it cannot turn `{from}` into `{to}`");
    if from.is_memref() {
        return Err(op.unsupported("of a memref"));
    }
    Ok(())
}

pub(super) fn select(op: &Subject) -> Verdict {
    let (condition, result) = (op.ty(op.operands[0]), op.ty(op.result()));
    require!(
        op,
        *condition == Type::I1 || *condition == result.with_element(Type::I1),
        "needs a condition that is `i1` or has the shape of `{result}`, but has `{condition}`"
    );
    Ok(())
}
