//! Run-time checks: they are added as ops, then proved or moved out of loops.

mod access;
mod allocation;
mod arithmetic;
mod hoist;
mod layout;
mod prove;
mod views;

pub(crate) use access::check_same_shape;
pub(crate) use layout::padded;

use crate::prelude::*;
use irjit_ir::interface::attributes::UNCHECKED;

pub(crate) const INSERT: &[Pass] = &[
    Pass::required("check-allocations", allocation::run),
    Pass::required("check-views", views::run),
    Pass::required("check-accesses", access::run),
    Pass::required("check-arithmetic", arithmetic::run),
    Pass::required("drop-unwanted-checks", drop_unwanted),
];
pub(crate) const PROVE: Pass = Pass::optimising("prove-checks", prove::run);
pub(crate) const HOIST: Pass = Pass::optimising("hoist-checks", hoist::run);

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
        if module.ancestors(check).any(|op| module[op].is(Scf::For) || module[op].is(Scf::While)) {
            let fragments =
                module[check].attrs.get("message").and_then(Attr::as_array).unwrap_or_default();
            let message = fragments.iter().filter_map(Attr::as_str).collect::<Vec<_>>().join("_");
            let text =
                format!("checks: one stays in the loop, as no bound is known before it: {message}");
            context.remark(module[check].span, text);
        }
    }
}
