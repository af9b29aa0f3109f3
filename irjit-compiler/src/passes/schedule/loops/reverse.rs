//! Loop reversal, for a transposition that also mirrors, as turning an image does. Each loop of the
//! pair then goes forwards along the rows that it walks.

use super::interchange::{Pair, perfect_pair};
use crate::analysis::dependence::{Access, Loop, may_meet};
use crate::analysis::loops::is_innermost;
use crate::passes::schedule::nest::{Stride, varying_values};
use crate::prelude::*;
use std::cmp::Ordering;

pub(super) fn run(module: &mut Module, context: &Context) {
    for op in Vec::from_iter(module.walk(module.root).filter(|&op| module[op].is(Scf::For))) {
        for counted in backward_loops(module, op).unwrap_or_default() {
            context.remark(module[counted.op].span, "reversed, so that it goes along rows");
            reverse(module, counted);
        }
    }
}

/// Those of a pair that only go backwards along rows which the other one crosses.
fn backward_loops(module: &Module, op: Op) -> Option<Vec<Loop>> {
    let (outer, inner) = perfect_pair(module, op).filter(|it| is_innermost(module, it.1.op))?;
    let (pair, loops) = (Pair::of(module, outer, inner)?, [outer, inner]);
    let runs_backwards = |&own: &usize| {
        let varying = varying_values(module, loops[own], |_| false);
        let crosses = |(access, strides): (&Access, &[Stride; 2])| {
            strides[1 - own] == Stride::Other
                && loops[own].constant_stride(module, access, |it| varying.contains(&it))
                    == Some(-1)
        };
        loops[own].constant_step(module) == Some(1)
            && pair.strides.iter().all(|it| it[own] != Stride::Unit)
            && pair.accesses.list.iter().zip(&pair.strides).any(crosses)
    };
    let is_carried = |&own: &usize| {
        // An order has an entry for each loop from the outer one to this one.
        let order = &[Ordering::Equal, Ordering::Less][1 - own..];
        pair.accesses.conflicts().any(|(a, b)| may_meet(module, a, b, order))
    };
    Some((0..2).filter(runs_backwards).filter(|it| !is_carried(it)).map(|it| loops[it]).collect())
}

/// The loop keeps its range, and its body sees the iterations from the last to the first.
fn reverse(module: &mut Module, counted: Loop) {
    let (ops, span) = (module.take_ops(counted.body), module[counted.op].span);
    let mut b = Builder::new(module, counted.body, span);
    let (done, last) = (b.sub(counted.induction_var, counted.lower), b.add_imm(counted.upper, -1));
    let map = ValueMap::from_iter([(counted.induction_var, b.sub(last, done))]);
    for op in ops {
        b.substitute(op, &map);
        b.append(op);
    }
}
