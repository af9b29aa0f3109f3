//! Runs a launch on the CPU: a loop over its blocks, and in it loops over their threads.
//!
//! The threads of a block go through the body together, stage by stage. A stage is one loop over
//! the threads, and ends where they meet. What is the same for all threads is done once, between
//! stages. The checks, vectors and threads then come from the passes that serve any loop.
//!
//! This runs before any optional pass, so the order of threads is the same at every level.

mod collective;
mod control;
mod global_ids;
mod ranges;
mod stages;
mod variance;

use super::{LARGEST_SIZES, MOST_THREADS};
use crate::passes::prelude::*;
use irjit_ir::dialects::gpu::LAUNCH_ARGS;
use stages::Threads;
use variance::Variance;

pub(super) fn run(module: &mut Module, context: &Context) {
    let has_launch =
        |module: &Module, function| module.walk(function).any(|it| module[it].is(Gpu::Launch));
    for function in module.functions() {
        if has_launch(module, function) {
            rewrite_inner_first(module, function, |b, op| {
                b[op].is(Gpu::Launch).then(|| lower(b, context, op)).map(|()| Values::new())
            });
        }
    }
}

fn lower(b: &mut Builder, context: &Context, launch: Op) {
    let (body, mut sizes) = (b.body(launch), b[launch].launch_sizes());
    let args = b[body].args.clone();
    let mut most = FxHashMap::from_iter(sizes.into_iter().zip(LARGEST_SIZES).rev());
    let mut limits =
        [0, 1, 2, 3, 4, 5].map(|at| b.constant_int(sizes[at]).unwrap_or(LARGEST_SIZES[at]));
    let mut is_merged = false;
    for axis in global_ids::mergeable_axes(b, launch) {
        sizes[3 + axis] = b.mul(sizes[axis], sizes[3 + axis]);
        sizes[axis] = b.index(1);
        (limits[3 + axis], limits[axis]) = (limits[axis].saturating_mul(limits[3 + axis]), 1);
        is_merged = true;
    }
    let zero = b.index(0);
    let fixed = (0..6).filter(|&at| limits[at] == 1).map(|at| (args[at], zero));
    let fixed = ValueMap::from_iter(fixed);
    b.substitute(launch, &fixed);
    let variance = Variance::of(b, launch);
    context.remark(
        b.span,
        match variance.has_meetings() {
            true => "on the CPU: loops over blocks, and over their threads between barriers",
            false if is_merged => "on the CPU: loops over global ids",
            false => "on the CPU: loops over blocks and their threads",
        },
    );

    b.nest(&[sizes[2], sizes[1], sizes[0]], &mut |b, counters| {
        let block_ids = [counters[2], counters[1], counters[0]];
        let ids = block_ids.into_iter().chain(args[3..6].iter().copied());
        most.extend(ids.zip(limits).map(|(id, limit)| (id, limit.max(1) - 1)));
        let mut given = ValueMap::from_iter(args.iter().copied().zip(block_ids));
        given.extend(args[LAUNCH_ARGS..].iter().map(|&memory| {
            (memory, b.value(NewOp::new(MemRef::Alloca).result(b.ty(memory).clone())))
        }));
        b.substitute(launch, &given);
        provide_dynamic_memory(b, launch);
        let shape = stages::Shape {
            ids: [args[3], args[4], args[5]],
            sizes: [sizes[3], sizes[4], sizes[5]],
            capacity: (!is_merged).then(|| {
                let threads = limits[3..].iter().fold(1i64, |all, &it| all.saturating_mul(it));
                threads.clamp(1, MOST_THREADS)
            }),
        };
        Threads::run(b, context, &variance, shape, std::mem::take(&mut most), body);
    });
}

fn provide_dynamic_memory(b: &mut Builder, launch: Op) {
    let is_request = |op: &Operation| op.is(Gpu::DynamicSharedMemory);
    let Some(request) = b.walk(launch).find(|&op| is_request(&b[op])) else { return };
    let size = b[launch].dynamic_shared_size().unwrap_or_else(|| b.index(0));
    let size = b.resize_int(size, &Type::Index, true);
    let memory = b.alloc_as(b.ty(b[request].result()).clone(), &[size]);
    rewrite(b, launch, |b, op| is_request(&b[op]).then(|| smallvec![memory]));
}
