//! Chooses the ops before which a profiled kernel says what line it has reached.
//!
//! Outlined kernels serve many ops, so their time goes to the line of each call.

use crate::build::Function;
use crate::prelude::*;

pub(super) const PASS: Pass = Pass::required("mark-lines", run);

fn run(module: &mut Module, context: &Context) {
    if !context.options.profile {
        return;
    }
    let line = |op: Op| context.program.source.position_in_text(module[op].span).line;
    let mut pending = module.functions();
    pending.retain(|&it| !module[it].symbol_name().starts_with(Function::PREFIX));
    let mut marked = Vec::<Op>::new();
    while let Some(around) = pending.pop() {
        let inside = outermost_work(module, around);
        // A loop that does one thing is timed as a whole, which leaves its inner loops undisturbed.
        if module[around].is(Func::Func) || inside.iter().any(|&it| line(it) != line(inside[0])) {
            marked.extend(&inside);
        }
        pending.extend(inside);
    }
    for op in marked {
        module[op].facts.add(Fact::Profiled);
    }
}

/// The loops, calls and allocations in `around` that lie in no other loop there.
fn outermost_work(module: &Module, around: Op) -> Vec<Op> {
    let ops = module.blocks(around).flat_map(|block| &module[block].ops);
    let work = |&op: &Op| match module[op].kind {
        OpKind::Scf(Scf::For | Scf::While)
        | OpKind::Func(Func::Call | Func::CallIndirect)
        | OpKind::Irjit(Irjit::Parallel | Irjit::Launch)
        | OpKind::MemRef(MemRef::Alloc) => vec![op],
        _ => outermost_work(module, op),
    };
    ops.flat_map(work).collect()
}
