//! Barriers, shuffles and reductions.
//!
//! The hardware does not keep a subgroup's lanes together, so an exchange must name those that take
//! part. They are the lanes that have taken the same way through the conditionals and loops around
//! it, which a ballot at each of those finds out.
//!
//! A reduction combines lanes 16 apart, then 8 apart and so on, the lower on the left: the CPU's
//! order. Every lane does all the steps for itself, so no result has to be sent round.

use super::Obstacle;
use super::block::{Shared, Thread};
use crate::passes::import;
use crate::prelude::*;
use IntPredicate::{Eq, Ne, Slt, Ugt, Ult};
use irjit_ir::dialects::gpu::SUBGROUP_SIZE as LANES;

type Combine<'a> = &'a dyn Fn(&mut Builder, Value, Value) -> Value;

pub(super) fn lower(
    module: &mut Module,
    function: Op,
    thread: &Thread,
    shared: &mut Shared,
) -> Result<(), Obstacle> {
    let mut around = FxHashSet::default();
    for op in module.walk(function).collect::<Vec<_>>() {
        if module[op].is(Gpu::Barrier) {
            (module[op].kind, module[op].attrs) = (Irjit::Barrier.into(), Attrs::default());
        } else if let OpKind::Gpu(Gpu::Shuffle | Gpu::SubgroupReduce | Gpu::AllReduce) =
            module[op].kind
        {
            around.extend(module.ancestors(op));
        }
    }
    if around.is_empty() {
        return Ok(());
    }
    let (lane, present) = thread.at_start(module, |b| {
        let lane = b.binary_imm(Arith::AndI, thread.number, LANES - 1);
        let first = b.sub(thread.number, lane);
        let left = b.sub(thread.count, first);
        let is_whole = b.constant_int(thread.count).is_some_and(|count| count % LANES == 0);
        let count = if is_whole { b.index(LANES) } else { b.binary_imm(Arith::MinSI, left, LANES) };
        (b.resize_int(lane, &Type::I32, false), first_lanes(b, count))
    });
    let mut lowering =
        Lowering { function, thread, shared, around, lane, present, replaced: ValueMap::default() };
    lowering.block(module, module.body(function), &mut |_| present)?;
    module.substitute(function, &lowering.replaced);
    Ok(())
}

/// The mask of the first `count` lanes, from 1 to 32.
fn first_lanes(b: &mut Builder, count: Value) -> Value {
    let (count, all) = (b.resize_int(count, &Type::I32, false), b.int(-1, &Type::I32));
    let lanes = b.int(LANES, &Type::I32);
    let absent = b.sub(lanes, count);
    b.binary(Arith::ShRUI, all, absent)
}

fn shuffle(b: &mut Builder, lanes: Value, value: Value, source: Value) -> Value {
    let ty = b.ty(value).clone();
    b.value(NewOp::new(Irjit::Shuffle).operands(&[lanes, value, source]).result(ty))
}

fn ballot(b: &mut Builder, lanes: Value, condition: Value) -> Value {
    b.value(NewOp::new(Irjit::Ballot).operands(&[lanes, condition]).result(Type::I32))
}

/// Builds just before the terminator of `block`, and is given that op's operands.
fn at_end(b: &mut Builder, block: Block, build: impl FnOnce(&mut Builder, &[Value])) {
    let Some(end) = b[block].ops.pop() else { return };
    let operands = b[end].operands.clone();
    build(&mut b.at_end_of(block), &operands);
    b.push(block, end);
}

struct Lowering<'a> {
    function: Op,
    thread: &'a Thread,
    shared: &'a mut Shared,
    /// The shuffles and reductions, and the ops around them.
    around: FxHashSet<Op>,
    lane: Value,
    /// The mask of the lanes that the subgroup has.
    present: Value,
    replaced: ValueMap,
}

impl Lowering<'_> {
    /// Lowers what is in `block`. `find_lanes` gives the mask of the lanes that run it, as does this.
    fn block(
        &mut self,
        module: &mut Module,
        block: Block,
        find_lanes: &mut dyn FnMut(&mut Builder) -> Value,
    ) -> Result<Value, Obstacle> {
        let ops = module.take_ops(block);
        let span = module[self.function].span;
        let mut b = Builder::new(module, block, span);
        let lanes = find_lanes(&mut b);
        for op in ops {
            b.span = b[op].span;
            if !self.around.contains(&op) {
                b.append(op);
            } else if let OpKind::Gpu(kind) = b[op].kind {
                let result = self.collective(&mut b, kind, op, lanes)?;
                self.replaced.insert(b[op].results[0], result);
            } else {
                self.control(&mut b, op, lanes)?;
                b.append(op);
            }
        }
        Ok(lanes)
    }

    /// Whether every thread has the same `value`, as far as that is plain.
    fn is_uniform(&self, module: &Module, value: Value) -> bool {
        module.constant(value).is_some() || !module.is_defined_in(value, self.function)
    }

    /// Lowers the regions of an op that `lanes` reach.
    fn control(&mut self, b: &mut Builder, id: Op, lanes: Value) -> Result<(), Obstacle> {
        let (op, blocks) = (b[id].clone(), b.blocks(id).collect::<Vec<_>>());
        let is_uniform = op.operands.iter().take(3).all(|&it| self.is_uniform(b, it));
        match (op.kind, &blocks[..]) {
            (OpKind::Scf(Scf::If), _) => {
                let taken =
                    if is_uniform { lanes } else { ballot(b, lanes, scf::If::of(b, id).condition) };
                let others = if is_uniform { lanes } else { b.binary(Arith::XOrI, lanes, taken) };
                for (&block, lanes) in blocks.iter().zip([taken, others]) {
                    self.block(b, block, &mut |_| lanes)?;
                }
            }
            (OpKind::Scf(Scf::For), &[body]) if !is_uniform => {
                self.for_loop(b, &op, body, lanes)?
            }
            (OpKind::Scf(Scf::For | Scf::ExecuteRegion), &[body]) => {
                self.block(b, body, &mut |_| lanes)?;
            }
            (OpKind::Scf(Scf::While), &[before, after]) => {
                let staying = variable(b, lanes);
                let here = self.block(b, before, &mut |b| b.load(staying, &[]))?;
                at_end(b, before, |b, passed| {
                    let next = ballot(b, here, passed[0]);
                    b.store(next, staying, &[]);
                });
                self.block(b, after, &mut |b| b.load(staying, &[]))?;
            }
            _ => {
                return Err(Obstacle::at(
                    &op,
                    format!("a shuffle or a reduction in `{}`", op.kind),
                ));
            }
        }
        Ok(())
    }

    fn for_loop(
        &mut self,
        b: &mut Builder,
        op: &Operation,
        body: Block,
        lanes: Value,
    ) -> Result<(), Obstacle> {
        let scf::For { lower, upper, step, is_unsigned, .. } = scf::For::of(b, op);
        let runs = b.cmp(if is_unsigned { Ult } else { Slt }, lower, upper);
        let first = ballot(b, lanes, runs);
        let staying = variable(b, first);
        let here = self.block(b, body, &mut |b| b.load(staying, &[]))?;
        at_end(b, body, |b, _| {
            let left = b.sub(upper, b[body].args[0]);
            let again = b.cmp(Ugt, left, step);
            let next = ballot(b, here, again);
            b.store(next, staying, &[]);
        });
        Ok(())
    }

    fn collective(
        &mut self,
        b: &mut Builder,
        kind: Gpu,
        id: Op,
        lanes: Value,
    ) -> Result<Value, Obstacle> {
        let (op, value) = (b[id].clone(), gpu::Exchange::of(b, id).value);
        if b.walk(id).skip(1).any(|inner| self.around.contains(&inner)) {
            return Err(Obstacle::at(&op, "a shuffle or a reduction inside a reduction"));
        }
        Ok(match kind {
            Gpu::Shuffle => {
                let lane = gpu::Shuffle::of(b, id).offset;
                // What a lane that does not take part gives is undefined.
                let bit = b.binary(Arith::ShRUI, lanes, lane);
                let takes_part = b.resize_int(bit, &Type::I1, false);
                let source = b.select(takes_part, lane, self.lane);
                shuffle(b, lanes, value, source)
            }
            Gpu::SubgroupReduce => {
                let gpu::SubgroupReduce { reduction: how, cluster_size, cluster_stride, .. } =
                    OpView::of(b, id);
                let (size, stride) = (cluster_size.unwrap_or(LANES), cluster_stride.unwrap_or(1));
                let combine = |b: &mut Builder, lhs, rhs| import::gpu::combine(b, how, lhs, rhs);
                self.reduce(b, lanes, value, (size - 1) * stride, &combine)
            }
            _ => self.reduce_block(b, id, lanes)?,
        })
    }

    /// Combines the values of those `lanes` whose numbers differ from this one's only in `bits`.
    fn reduce(
        &self,
        b: &mut Builder,
        lanes: Value,
        mut value: Value,
        bits: i64,
        combine: Combine,
    ) -> Value {
        let is_whole = b.constant_int(lanes) == Some(-1);
        // The lanes that differ only in `merged` agree by now. `class` has those that agree with 0.
        let (mut merged, mut class) = (0, 1_i64);
        for distance in [16, 8, 4, 2, 1].into_iter().filter(|it| bits & it != 0) {
            let opposite = b.binary_imm(Arith::XOrI, self.lane, distance);
            let (exists, source) = if is_whole {
                (b.bool(true), opposite)
            } else {
                let (first, pattern) =
                    (b.binary_imm(Arith::AndI, opposite, !merged), b.int(class, &Type::I32));
                let partners = b.binary(Arith::ShLI, pattern, first);
                let partners = b.and(partners, lanes);
                let (exists, lowest) = (b.cmp_imm(Ne, partners, 0), b.unary(Math::Cttz, partners));
                (exists, b.select(exists, lowest, self.lane))
            };
            let (other, is_lower) =
                (shuffle(b, lanes, value, source), b.cmp(Ult, self.lane, opposite));
            let both = |b: &mut Builder| {
                let (lhs, rhs) =
                    (b.select(is_lower, value, other), b.select(is_lower, other, value));
                smallvec![combine(b, lhs, rhs)]
            };
            value = b.if_else(exists, both, |_| smallvec![value])[0];
            (merged, class) = (merged | distance, class | class << distance);
        }
        value
    }

    /// Each subgroup leaves its result in shared memory, and the first reduces those.
    fn reduce_block(&mut self, b: &mut Builder, id: Op, lanes: Value) -> Result<Value, Obstacle> {
        let (value, body, Thread { number, count, .. }) =
            (gpu::AllReduce::of(b, id).value, b.body(id), self.thread);
        let combine = |b: &mut Builder, lhs, rhs| b.copy_body(body, &[lhs, rhs])[0];
        let places = Type::memref(&[Some(LANES + 1).into()], b.ty(value).clone());
        let (places, last) = (self.shared.allocate(b, places)?, b.index(LANES));
        let is_certain = b.owner(b.block) == Some(self.function);
        let arrivals = (!is_certain).then(|| self.arrive(b, lanes)).transpose()?;

        let part = self.reduce(b, lanes, value, LANES - 1, &combine);
        let leads = b.cmp_imm(Eq, self.lane, 0);
        b.if_then(leads, |b| {
            let subgroup = b.binary_imm(Arith::ShRUI, *number, LANES.ilog2().into());
            b.store(part, places, &[subgroup]);
        });
        b.build(NewOp::new(Irjit::Barrier));
        if let Some(arrivals) = arrivals {
            let arrived = b.load(arrivals, &[]);
            let arrived = b.resize_int(arrived, &Type::Index, false);
            let missing = b.divide(Arith::RemUI, arrived, *count);
            let is_complete = b.cmp_imm(Eq, missing, 0);
            let message = "only {} of the block's {} threads reach this reduction";
            b.check(is_complete, Hazard::Assertion, message, &[missing, *count]);
        }

        let padded = b.binary_imm(Arith::AddI, *count, LANES - 1);
        let subgroups = b.binary_imm(Arith::ShRUI, padded, LANES.ilog2().into());
        let has_part = b.cmp(Ult, *number, subgroups);
        let holders = ballot(b, lanes, has_part);
        b.if_then(has_part, |b| {
            let part = b.load(places, &[*number]);
            let most = b.constant_int(subgroups).unwrap_or(LANES).clamp(1, LANES) as u64;
            let whole =
                self.reduce(b, holders, part, most.next_power_of_two() as i64 - 1, &combine);
            b.if_then(leads, |b| _ = b.store(whole, places, &[last]));
        });
        b.build(NewOp::new(Irjit::Barrier));
        Ok(b.load(places, &[last]))
    }

    /// Adds `lanes` to a new count of the threads that have come here, over all rounds.
    fn arrive(&mut self, b: &mut Builder, lanes: Value) -> Result<Value, Obstacle> {
        // The lanes that stay away may be waiting for these in a shuffle, so these must not wait.
        let is_whole = b.cmp(Eq, lanes, self.present);
        let counts = [lanes, self.present].map(|mask| {
            let count = b.unary(Math::CtPop, mask);
            b.resize_int(count, &Type::Index, false)
        });
        let message = "only {} of a subgroup's {} threads reach this reduction";
        b.check(is_whole, Hazard::Assertion, message, &counts);

        let arrivals = self.shared.allocate(b, Type::memref(&[], Type::I64))?;
        let lowest = b.unary(Math::Cttz, lanes);
        let leads = b.cmp(Eq, self.lane, lowest);
        b.if_then(leads, |b| {
            let more = b.resize_int(counts[0], &Type::I64, false);
            let add = NewOp::new(MemRef::AtomicRmw).operands(&[more, arrivals]).result(Type::I64);
            b.build(add.with(memref::AtomicRmw::kind, arith::AtomicKind::AddI));
        });
        Ok(arrivals)
    }
}

/// A thread's own memory for a mask, which holds `first`.
fn variable(b: &mut Builder, first: Value) -> Value {
    let memory = b.value(NewOp::new(MemRef::Alloca).result(Type::memref(&[], Type::I32)));
    b.store(first, memory, &[]);
    memory
}
