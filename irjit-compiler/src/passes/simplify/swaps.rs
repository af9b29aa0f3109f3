//! A loop that swaps two memrefs in each iteration, as one over time steps does with its grids, is
//! unrolled twice. Each access then names its memref, whose sizes and aliases are known.

use crate::analysis::dependence::Loop;
use crate::prelude::*;

/// The most ops in a loop that is worth having three times.
const MOST_OPS: usize = 400;

pub(super) fn run(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let counted = Loop::of(b, op).filter(|it| it.constant_step(b) == Some(1))?;
        let for_op = scf::For::of(b, op);
        let (&[first, second], &[front, back]) = (&for_op.inits[..], &for_op.carried[..]) else {
            return None;
        };
        if !b.ty(first).is_memref()
            || for_op.yielded(b) != [back, front]
            || b.walk(op).nth(MOST_OPS).is_some()
        {
            return None;
        }
        context.remark(b.span, "unrolled twice, so that it no longer swaps its memrefs");
        let end = b.max(counted.lower, counted.upper);
        let (count, two) = (b.sub(end, counted.lower), b.index(2));
        let pairs = b.divide(Arith::DivUI, count, two);
        let range = b.up_to(pairs, 1);
        b.for_op(range, &[], |b, pair, _| {
            let even = b.advance(counted.lower, pair, two);
            b.copy_body(counted.body, &[even, first, second]);
            let odd = b.add_imm(even, 1);
            b.copy_body(counted.body, &[odd, second, first]);
            Values::new()
        });
        let left = b.binary_imm(Arith::AndI, count, 1);
        let is_odd = b.cmp_imm(IntPredicate::Ne, left, 0);
        b.if_then(is_odd, |b| {
            let last = b.add_imm(end, -1);
            b.copy_body(counted.body, &[last, first, second]);
        });
        Some(smallvec![b.select(is_odd, second, first), b.select(is_odd, first, second)])
    });
}
