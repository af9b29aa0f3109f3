//! Run-time checks: they are added as ops, then proved or moved out of loops.

mod access;
mod allocation;
mod arithmetic;
pub(crate) mod guards;
mod hoist;
mod layout;
mod narrow;
mod prove;
mod views;

pub(crate) use access::check_same_shape;
pub(crate) use arithmetic::written_divisor;
pub(crate) use layout::{lies_within, padded, reach};

use crate::analysis::loops::is_loop;
use crate::passes::lower::memory::{REUSE, SKIP_ZEROING};
use crate::passes::simplify::{SHOW_SUBSCRIPTS, SIMPLIFY, UNROLL_SWAPS};
use crate::prelude::*;
use irjit_ir::interface::attributes::UNCHECKED;

/// Whatever can fail gets its check here. Ops that are made later have none.
pub(crate) const STAGE: Stage = Stage {
    name: "check",
    passes: &[
        // While slices are still `subview`s, whose bounds can be read.
        &[SKIP_ZEROING],
        INSERT,
        &[UNROLL_SWAPS, SIMPLIFY],
        SHOW_SUBSCRIPTS,
        &[REUSE, SKIP_ZEROING, SIMPLIFY, PROVE, HOIST, SIMPLIFY],
    ],
    is_legal,
};

pub(crate) fn is_legal(kind: OpKind) -> bool {
    use MemRef::*;
    match kind {
        OpKind::MemRef(Global | GetGlobal | Alloc | Alloca | Dealloc | Dim | Rank | Cast) => true,
        OpKind::MemRef(Load | Store | Copy | Prefetch) => true,
        OpKind::MemRef(AtomicRmw | GenericAtomicRmw | AtomicYield) => true,
        OpKind::MemRef(_) | OpKind::Cf(Cf::Assert) => false,
        _ => super::legalise::is_legal(kind),
    }
}

/// Runs before inlining, so that the same programs pass at every level of optimisation.
pub(crate) const NARROW_CASTS: Pass =
    Pass::required("narrow-casts", narrow::run).on(|op| op == MemRef::ReinterpretCast.into());
pub(crate) const INSERT: &[Pass] = &[
    Pass::required("check-allocations", allocation::run),
    Pass::required("check-views", views::run),
    Pass::required("check-accesses", access::run),
    Pass::required("check-arithmetic", arithmetic::run),
    Pass::required("drop-unwanted-checks", drop_unwanted).on(is_check),
];
pub(crate) const PROVE: Pass = Pass::optimising("prove-checks", prove::run).on(is_check);
pub(crate) const HOIST: Pass = Pass::optimising("hoist-checks", hoist::run).on(is_check);

fn is_check(kind: OpKind) -> bool {
    kind == Irjit::Check.into()
}

fn drop_unwanted(module: &mut Module, _: &Context) {
    for function in module.functions() {
        if module[function].attrs.has(UNCHECKED) {
            rewrite(module, function, |b, op| b[op].is(Irjit::Check).then(Values::new));
        }
    }
}

/// Says which checks still run each time round a loop.
pub(crate) fn remark_on_remaining(module: &Module, context: &Context) {
    for check in prove::live_checks(module, module.root) {
        if module.ancestors(check).any(|op| is_loop(&module[op])) {
            let message = irjit::Check::of(module, check).message.join("_");
            let text =
                format!("checks: one stays in the loop, as no bound is known before it: {message}");
            context.remark(module[check].span, text);
        }
    }
}
