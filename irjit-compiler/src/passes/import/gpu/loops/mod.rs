//! Runs a launch on the CPU: a loop over its thread blocks, and in it loops over their threads.
//!
//! The threads of a thread block go through the body together, phase by phase. A phase is one loop over
//! the threads, and ends where they meet. What is the same for all threads is done once, between
//! phases. The checks, vectors and threads then come from the passes that serve any loop.
//!
//! This runs before any optional pass, so the order of threads is the same at every level.

mod collective;
mod control;
mod divergence;
mod global_ids;
mod phases;
mod ranges;

use crate::Error;
use crate::cuda::{LARGEST_SIZES, MOST_THREADS};
use crate::prelude::*;
use divergence::Divergence;
use irjit_ir::Diagnostic;
use irjit_ir::dialects::gpu::LAUNCH_ARGS;
use phases::{Shape, Threads};

const SMALL_ID: i64 = i32::MAX as i64;

pub(super) fn run(module: &mut Module, context: &Context) -> Result<(), Error> {
    let has_launch =
        |module: &Module, function| module.walk(function).any(|it| module[it].is(Gpu::Launch));
    for function in module.functions() {
        if has_launch(module, function) {
            try_rewrite_inner_first(module, function, |b, op| {
                b[op]
                    .is(Gpu::Launch)
                    .then(|| lower(b, context, op).map(|()| Values::new()))
                    .transpose()
            })?;
        }
    }
    Ok(())
}

fn lower(b: &mut Builder, context: &Context, launch: Op) -> Result<(), Diagnostic> {
    let sizes = b[launch].launch_sizes();
    let limits = std::array::from_fn(|at| b.constant_int(sizes[at]).unwrap_or(LARGEST_SIZES[at]));
    let mut grid = Grid { sizes, limits, is_merged: false };
    global_ids::mergeable_axes(b, launch).into_iter().for_each(|axis| grid.merge(b, axis));
    if grid.limits[3] <= SMALL_ID || !global_ids::narrows_id(b, launch) {
        return grid.run(b, context, launch);
    }
    // Ids of 32 bits make a plain loop only where they cannot wrap.
    let mut small = grid.clone();
    small.limits[3] = SMALL_ID;
    let copy = b.copy_op(launch, &mut ValueMap::default());
    let mut outcomes = [Ok(()), Ok(())];
    let [for_plain, for_wrapping] = &mut outcomes;
    let mut plain = |b: &mut Builder| {
        *for_plain = small.run(b, context, copy);
        Values::new()
    };
    let mut wrapping = |b: &mut Builder| {
        *for_wrapping = grid.run(b, context, launch);
        let ops = Vec::from_iter(b[b.block].ops.iter().flat_map(|&op| b.walk(op)));
        for op in ops {
            if b[op].is(Scf::For) {
                b[op].facts.add(Fact::Cold);
            }
        }
        Values::new()
    };
    let is_small = b.cmp_imm(IntPredicate::Sle, grid.sizes[3], SMALL_ID);
    let [plain, wrapping] =
        [b.yielding_region(&[], |b, _| plain(b)), b.yielding_region(&[], |b, _| wrapping(b))];
    b.build(NewOp::new(Scf::If).operand(is_small).region(plain).region(wrapping));
    outcomes.into_iter().collect()
}

/// The sizes of the grid and then of a thread block, as the loops have them.
#[derive(Clone)]
struct Grid {
    sizes: [Value; 6],
    /// The most that each can be.
    limits: [i64; 6],
    is_merged: bool,
}

impl Grid {
    /// Makes all thread blocks along an axis one.
    fn merge(&mut self, b: &mut Builder, axis: usize) {
        self.sizes[3 + axis] = b.mul(self.sizes[axis], self.sizes[3 + axis]);
        self.limits[3 + axis] = self.limits[axis].saturating_mul(self.limits[3 + axis]);
        (self.sizes[axis], self.limits[axis], self.is_merged) = (b.index(1), 1, true);
    }

    fn run(&self, b: &mut Builder, context: &Context, launch: Op) -> Result<(), Diagnostic> {
        let (body, zero) = (b.body(launch), b.index(0));
        let args = b[body].args.clone();
        let fixed = (0..6).filter(|&at| self.limits[at] == 1).map(|at| (args[at], zero));
        b.substitute(launch, &fixed.collect());
        let divergence = Divergence::of(b, launch);
        context.remark(
            b.span,
            match divergence.has_meetings() {
                true => "on the CPU: loops over blocks, and over their threads between barriers",
                false if self.is_merged => "on the CPU: loops over global ids",
                false => "on the CPU: loops over blocks and their threads",
            },
        );

        let [x, y, z, sizes @ ..] = self.sizes;
        let threads = self.limits[3..].iter().fold(1i64, |all, &it| all.saturating_mul(it));
        let capacity = (!self.is_merged).then_some(threads.clamp(1, MOST_THREADS));
        let mut outcome = Ok(());
        b.nest(&[z, y, x], &mut |b, induction_vars| {
            let (block_ids, ids) = (
                [induction_vars[2], induction_vars[1], induction_vars[0]],
                [args[3], args[4], args[5]],
            );
            let mut most =
                FxHashMap::from_iter(b[launch].launch_sizes().into_iter().zip(LARGEST_SIZES));
            most.extend(block_ids.into_iter().chain(ids).zip(self.limits.map(|it| it.max(1) - 1)));
            let mut given = ValueMap::from_iter(args.iter().copied().zip(block_ids));
            for &memory in &args[LAUNCH_ARGS..] {
                given.insert(
                    memory,
                    b.value(NewOp::new(MemRef::Alloca).result(b.ty(memory).clone())),
                );
            }
            b.substitute(launch, &given);
            provide_dynamic_memory(b, launch);
            outcome = Threads::run(b, &divergence, Shape { ids, sizes, capacity }, most, body);
        });
        outcome
    }
}

fn provide_dynamic_memory(b: &mut Builder, launch: Op) {
    let is_request = |op: &Operation| op.is(Gpu::DynamicSharedMemory);
    let Some(request) = b.walk(launch).find(|&op| is_request(&b[op])) else { return };
    let size = b[launch].dynamic_shared_size().unwrap_or_else(|| b.index(0));
    let size = b.resize_int(size, &Type::Index, true);
    let memory = b.alloc_as(b.ty(b[request].result()).clone(), &[size]);
    rewrite(b, launch, |b, op| is_request(&b[op]).then(|| smallvec![memory]));
}
