//! The checks that let a generic access its operands with none of its own.

use super::Generic;
use crate::prelude::*;

/// Appends checks that the operands agree on each loop's size, and that every access is in bounds.
pub(super) fn check_shapes(b: &mut Builder, generic: &Generic) {
    let mut first_seen = vec![None; generic.loop_count()];
    let mut computed = Vec::new();
    for (at, operand) in generic.operands().enumerate() {
        for (dim, expr) in operand.map.results.iter().enumerate() {
            let (size, place) = (b.size_of(operand.value, dim), Place { operand: at, dim });
            match expr.dim().map(|it| &mut first_seen[it]) {
                Some(&mut Some((wanted, first))) => {
                    let message = format!("{place} has size {{}}, but {first} has size {{}}");
                    b.check_same_size(size, wanted, &message);
                }
                Some(unseen) => *unseen = Some((size, place)),
                None => computed.push((expr, size, place)),
            }
        }
    }
    if computed.is_empty() {
        return;
    }
    let loops: Vec<_> = first_seen.into_iter().flatten().map(|(size, _)| size).collect();
    let idle = b.is_empty(&loops);
    for (expr, size, place) in computed {
        let message = format!("the loops reach index {{}} in {place}, which has size {{}}");
        let check = |b: &mut Builder, index: Value, is_exact: Value| {
            let inside = b.cmp(IntPredicate::Ult, index, size);
            let inside = b.and(inside, is_exact);
            let fine = b.or(inside, idle);
            b.check(fine, Hazard::ShapeMismatch, &message, &[index, size]);
        };
        if let Some((ends, is_exact)) = extremes(b, expr, &loops) {
            ends.into_iter().for_each(|index| check(b, index, is_exact));
            continue;
        }
        // With `mod` and division, only trying every index is exact.
        let (one, busy, yes) = (b.index(1), b.not(idle), b.bool(true));
        let sizes = loops
            .iter()
            .enumerate()
            .map(|(dim, &size)| if expr.uses_dim(dim) { size } else { one });
        let sizes: Vec<_> = sizes.collect();
        b.if_then(busy, |b| {
            b.nest(&sizes, &mut |b, indices| {
                let index = b.affine(expr, indices, &[]);
                check(b, index, yes);
            });
        });
    }
}

#[derive(Clone, Copy)]
struct Place {
    operand: usize,
    dim: usize,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "dimension {} of operand {}", self.dim, self.operand)
    }
}

/// The least and the greatest value of a linear `expr` over loops that are not empty, and whether
/// they are too small to have overflowed.
fn extremes(b: &mut Builder, expr: &AffineExpr, loops: &[Value]) -> Option<([Value; 2], Value)> {
    let (coefficients, constant) = expr.linear(loops.len())?;
    let share = i64::MAX as u64 / (loops.len() as u64 + 1);
    let mut is_exact = b.bool(constant.unsigned_abs() <= share);
    let mut ends = [b.index(constant); 2];
    for (&size, coefficient) in loops.iter().zip(coefficients).filter(|it| it.1 != 0) {
        let last = b.binary_imm(Arith::SubI, size, 1);
        let small = b.cmp_imm(IntPredicate::Ule, last, (share / coefficient.unsigned_abs()) as i64);
        is_exact = b.and(is_exact, small);
        let (term, end) =
            (b.binary_imm(Arith::MulI, last, coefficient), usize::from(coefficient > 0));
        ends[end] = b.add(ends[end], term);
    }
    Some((ends, is_exact))
}
