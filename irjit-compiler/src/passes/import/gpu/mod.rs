//! The `gpu` dialect: one form of launch for both devices, and loops that run it on the CPU.
//!
//! After [`NORMALISE`] there are no tokens, and memory is handled by `memref` ops. A `gpu.launch`
//! has sizes that are checked and not zero. Its body is one block of structured control flow, which
//! gets its ids as arguments, its sizes from outside, and all its static workgroup memory as
//! attributions. Every function that needs a launch is inlined there. These ops are left:
//!
//! - `gpu.barrier` and `gpu.dynamic_shared_memory`.
//! - `gpu.shuffle idx %value, %lane, %width`, whose second result is unused. The first `width` lanes
//!   exist, and each reads one of them. For the others, `lane` is their own.
//! - `gpu.subgroup_reduce`, over the lanes that reach it, and `gpu.all_reduce` with a body, which
//!   every thread of the thread block must reach. For `d` = 16, 8, 4, 2, 1, as far as the cluster
//!   spans, lane `l` combines its value with that of lane `l + d`, if that exists. `all_reduce` then
//!   combines the results of the subgroups in the same way.
//! - `gpu.printf`, anywhere. Its operands are `i64`, `f64`, or `i32` for `%c`, as its format says.

mod loops;
mod normalise;

use crate::prelude::*;
use irjit_ir::dialects::gpu::Reduction;

pub(crate) const NORMALISE: &[Pass] = &[Pass::fallible("normalise-gpu", normalise::run)];
pub(crate) const TO_LOOPS: &[Pass] =
    &[Pass::fallible("launches-to-loops", loops::run).on(|op| op == Gpu::Launch.into())];

fn combiner(reduction: Reduction, ty: &Type) -> Arith {
    reduction.kind().combiner(ty.element()).expect("the verifier has matched kind and type")
}

pub(crate) fn combine(b: &mut Builder, reduction: Reduction, lhs: Value, rhs: Value) -> Value {
    b.binary(combiner(reduction, b.ty(lhs)), lhs, rhs)
}

/// The number of a thread in its thread block, where x counts fastest.
fn thread_number(b: &mut Builder, ids: &[Value], sizes: &[Value]) -> Value {
    [1, 0].into_iter().fold(ids[2], |outer, axis| {
        let before = b.mul(outer, sizes[axis]);
        b.add(before, ids[axis])
    })
}
