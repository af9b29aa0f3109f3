//! The constant range of an integer, from its type and the op that makes it.

use super::polynomial::Polynomial;
use crate::prelude::*;

/// The least and the greatest signed value of an integer type of at most 64 bits.
pub(crate) fn of_type(ty: &Type) -> Option<[i128; 2]> {
    let width = ty.width().filter(|width| ty.is_int_or_index() && (1..=64).contains(width))?;
    Some([-1 << (width - 1), (1 << (width - 1)) - 1])
}

/// The least and the greatest signed value that `value` can have.
pub(crate) fn of_value(module: &Module, value: Value) -> Option<[i128; 2]> {
    let [least, most] = of_type(module.ty(value))?;
    let Some(op) = module.defining_op(value).map(|op| &module[op]) else {
        return Some([least, most]);
    };
    let constant = |value| module.constant_int(value).map(i128::from).filter(|&it| it >= 0);
    let narrower = match op.kind {
        OpKind::MemRef(MemRef::Dim | MemRef::Rank) | OpKind::Linalg(_) => Some(most),
        OpKind::Arith(Arith::ExtUI | Arith::IndexCastUI) => {
            of_type(module.ty(arith::Cast::of(module, op).input))
                .map(|[_, most]| 2 * most + 1)
                .filter(|&it| it <= most)
        }
        OpKind::Arith(Arith::AndI | Arith::MinUI) => {
            let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
            constant(rhs).or_else(|| constant(lhs))
        }
        OpKind::Arith(Arith::ShRUI) => {
            let by = constant(arith::Binary::of(module, op).rhs).filter(|it| (1..64).contains(it));
            by.filter(|&by| most >> (by - 1) > 0).map(|by| most >> (by - 1))
        }
        _ => None,
    };
    Some(narrower.map_or([least, most], |most| [0, most]))
}

/// The least value that a polynomial can have, by its variables' ranges alone.
pub(super) fn least_of(module: &Module, polynomial: &Polynomial) -> Option<i128> {
    polynomial.terms().iter().try_fold(0i128, |sum, (monomial, coefficient)| {
        let [least, _] = monomial.iter().try_fold([*coefficient; 2], |[a, b], &variable| {
            let [c, d] = of_value(module, variable)?;
            let corners =
                [a.checked_mul(c)?, a.checked_mul(d)?, b.checked_mul(c)?, b.checked_mul(d)?];
            Some([corners.into_iter().min()?, corners.into_iter().max()?])
        })?;
        sum.checked_add(least)
    })
}
