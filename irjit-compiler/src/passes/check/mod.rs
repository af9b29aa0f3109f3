//! Run-time checks: they are added as ops, then proved or moved out of loops.

mod access;
mod allocation;
mod arithmetic;
mod hoist;
mod layout;
mod prove;
mod views;

pub(crate) use layout::padded;

use crate::passes::prelude::*;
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
