//! Marks the loads beside which a vectorised loop should ask for memory that it needs later, where
//! the CPU's own prefetcher would miss that.

use crate::analysis::dependence::{Access, Accesses, Loop};

use crate::analysis::loops::{inner_loops, is_innermost};
use crate::passes::schedule::nest::{Stride, open_loop, varying_values};
use crate::prelude::*;

/// Rows that are known to be shorter than this follow one another closely enough.
const SHORTEST_ROW: i64 = 128;

/// Where a row is passed over several times, only the first pass waits for memory, and leaves the
/// prefetcher nothing to follow during the others. So the longest of those asks for the next row.
pub(super) fn rows(module: &mut Module, context: &Context) {
    let loops: Vec<_> = module.walk(module.root).filter_map(|op| open_loop(module, op)).collect();
    for outer in loops {
        for (load, distances) in next_rows(module, outer).unwrap_or_default() {
            context.remark(module[outer.op].span, "fetches the next row while it works on one");
            module[load].facts.add(Fact::Ahead(distances.into()));
        }
    }
}

fn next_rows(module: &Module, outer: Loop) -> Option<Vec<(Op, Vec<i64>)>> {
    let step = outer.constant_step(module)?;
    // It takes two passes.
    inner_loops(module, outer.op).nth(1)?;
    let accesses = Accesses::of(module, outer)?;
    let mut varying = FxHashMap::default();
    let reads_row = |access: &&Access| {
        let [_, pass] = access.loops[..] else { return false };
        let varying =
            varying.entry(pass.op).or_insert_with(|| varying_values(module, pass, |_| false));
        !access.writes
            && is_innermost(module, pass.op)
            && outer.is_invariant(module, access.memref)
            && pass.trips(module).is_none_or(|trips| trips >= SHORTEST_ROW)
            && pass.stride(module, access, |it| varying.contains(&it)) == Stride::Unit
    };
    let reads: Vec<_> = accesses.list.iter().filter(reads_row).collect();
    let work = |access: &Access| -> i64 {
        module.walk(access.loops[1].op).map(|op| crate::machine::cost(&module[op])).sum()
    };
    let next_row = |(at, first): (usize, &&Access)| {
        let is_same = |it: &&&Access| it.memref == first.memref;
        if reads[..at].iter().any(|it| is_same(&it)) {
            return None;
        }
        let later = reads[at..].iter().filter(is_same).filter(|it| it.loops != first.loops);
        let longest = later.max_by_key(|it| work(it))?;
        let distances =
            longest.indices.iter().flatten().map(|it| it.coefficient(outer.induction_var));
        let distances: Vec<_> = distances.map(|it| it.wrapping_mul(step)).collect();
        distances.iter().any(|&it| it != 0).then_some((longest.op, distances))
    };
    Some(reads.iter().enumerate().filter_map(next_row).collect())
}

pub(super) fn is_marked(access: &Operation) -> bool {
    access.facts.ahead().is_some()
}
