//! Fresh memory reads as zero. It need not be zeroed if each element is written before it is read.
//!
//! The pass follows the ops after an allocation, with the boxes of elements that are surely written.

mod boxes;
mod window;

use super::liveness::needed_roots;
use crate::analysis::linear::Linear;
use crate::analysis::roots::root;
use crate::prelude::*;
use crate::structured::Generic;
use boxes::{Bounds, Boxes, Interval};
use window::Window;

/// The most allocations that are followed through one op. It keeps the pass linear in time.
const MOST_FOLLOWED: usize = 32;

pub(super) fn run(module: &mut Module, _: &Context) {
    let blocks = module.walk(module.root).flat_map(|op| module.blocks(op));
    let overwritten: Vec<Op> = blocks.flat_map(|block| overwritten_in(module, block)).collect();
    for allocation in overwritten {
        module[allocation].facts.add(Fact::Uninitialised);
    }
}

/// The allocations in `block` whose zeros nothing reads.
fn overwritten_in(module: &Module, block: Block) -> Vec<Op> {
    let (mut overwritten, mut open) =
        (Vec::new(), FxHashMap::<Value, (Follower, Boxes)>::default());
    for &op in &module[block].ops {
        let mut needs = Vec::new();
        if !open.is_empty() {
            needs.extend(module.walk(op).flat_map(|it| needed_roots(module, &module[it])));
            needs.retain(|memory| open.contains_key(memory));
            needs.sort_unstable();
            needs.dedup();
        }
        for (count, memory) in needs.into_iter().enumerate() {
            let Some((mut follower, mut written)) = open.remove(&memory) else { continue };
            if count >= MOST_FOLLOWED || follower.op(op, &mut written).is_err() {
                continue;
            }
            if follower.is_written(&follower.whole, &written) {
                overwritten.push(follower.allocation);
            } else {
                open.insert(memory, (follower, written));
            }
        }
        if let Some(follower) = Follower::of(module, op) {
            open.insert(follower.memory, (follower, Boxes::default()));
        }
    }
    // In a region of several blocks, one block does not show every use.
    if module[module[block].parent].blocks.len() == 1 {
        let used = open.into_values().filter(|(follower, _)| follower.is_used);
        overwritten.extend(used.map(|(follower, _)| follower.allocation));
    }
    overwritten
}

/// An element may be read before it is written.
struct MayReadZero;

/// Follows one allocation through the ops that use it.
struct Follower<'m> {
    module: &'m Module,
    allocation: Op,
    memory: Value,
    whole: Bounds,
    is_used: bool,
    /// The largest magnitude of some sizes and induction variables, for sums that must not wrap.
    magnitudes: FxHashMap<Value, u64>,
}

impl<'m> Follower<'m> {
    /// No memory has more elements in one dimension, unless it is empty and so cannot be read.
    const LARGEST_SIZE: u64 = 1 << 57;
    /// The difference of two numbers of this magnitude does not wrap.
    const LARGEST_BOUND: u64 = 1 << 61;

    fn of(module: &'m Module, allocation: Op) -> Option<Self> {
        let dynamic_sizes = memref::Alloc::cast(module, allocation)?.dynamic_sizes;
        let memory = module[allocation].result();
        let ty = module.ty(memory);
        if module[allocation].facts.has(Fact::Uninitialised) || !ty.has_identity_layout() {
            return None;
        }
        let (mut whole, mut magnitudes) = (Bounds::new(), FxHashMap::default());
        for size in Mixed::merge(ty.shape().iter().copied(), &dynamic_sizes) {
            let size = window::linear(module, size);
            if let [(value, 1)] = size.terms[..] {
                let magnitude = Self::LARGEST_SIZE.saturating_add(size.constant.unsigned_abs());
                magnitudes.insert(value, magnitude);
            }
            whole.push(Interval { start: Linear::default(), end: size });
        }
        Some(Self { module, allocation, memory, whole, is_used: false, magnitudes })
    }

    fn is_written(&self, bounds: &Bounds, written: &Boxes) -> bool {
        written.cover(bounds, &self.whole)
    }

    /// Adds what `id` surely writes to `written`.
    fn op(&mut self, id: Op, written: &mut Boxes) -> Result<(), MayReadZero> {
        let (module, op) = (self.module, &self.module[id]);
        if let Some(for_op) = scf::For::cast(module, id) {
            self.operands(id, written)?;
            return self.for_loop(id, &for_op, written);
        }
        let mut after_regions = Vec::new();
        for block in module.blocks(id) {
            after_regions.push(self.block(block, written.clone())?);
        }
        self.operands(id, written)?;
        if let (true, [then, otherwise]) = (op.is(Scf::If), &after_regions[..]) {
            let in_both = then.iter().filter(|it| self.is_written(it, otherwise));
            in_both
                .filter(|it| self.is_known_outside(it, id))
                .for_each(|it| written.add(it.clone()));
        }
        Ok(())
    }

    fn block(&mut self, block: Block, mut written: Boxes) -> Result<Boxes, MayReadZero> {
        self.module[block].ops.iter().try_for_each(|&op| self.op(op, &mut written))?;
        Ok(written)
    }

    /// As [`Self::op`], for what `id` does outside its regions.
    fn operands(&mut self, id: Op, written: &mut Boxes) -> Result<(), MayReadZero> {
        let (module, op) = (self.module, &self.module[id]);
        if !needed_roots(module, op).any(|it| it == self.memory) {
            return Ok(());
        }
        self.is_used = true;
        let is_ours = |value| module.ty(value).is_memref() && root(module, value) == self.memory;
        let window = |value| Window::of(module, value, &self.whole);
        let all_of = |value| window(value).map(|window| window.bounds);
        let element = |value, indices: &[Value]| window(value)?.element(module, indices);
        // `None` stands for elements that are not known.
        let (mut reads, mut writes) = (Vec::new(), Vec::new());
        if let Some(load) = memref::Load::cast(module, id) {
            reads.push(element(load.memref, &load.indices));
        } else if let Some(store) = memref::Store::cast(module, id).filter(|it| !is_ours(it.value))
        {
            writes.push(element(store.memref, &store.indices));
        } else if let Some(memref::Copy { source, target }) = memref::Copy::cast(module, id) {
            reads.extend(is_ours(source).then(|| all_of(source)));
            writes.extend(is_ours(target).then(|| all_of(target)));
        } else if let Some(generic) = Generic::of(module, id) {
            for (at, operand) in generic.operands().enumerate().filter(|(_, it)| is_ours(it.value))
            {
                match at.checked_sub(generic.inputs.len()) {
                    Some(output) if generic.overwrites(module, output) => {
                        writes.push(all_of(operand.value));
                    }
                    _ => reads.push(all_of(operand.value)),
                }
            }
        } else if !matches!(
            op.kind,
            OpKind::MemRef(MemRef::Dealloc)
                | OpKind::Irjit(Irjit::Capacity | Irjit::IsLent | Irjit::IsWritable)
        ) {
            reads.push(None);
        }
        if !reads.iter().all(|it| self.is_written(it.as_ref().unwrap_or(&self.whole), written)) {
            return Err(MayReadZero);
        }
        writes.into_iter().flatten().for_each(|bounds| written.add(bounds));
        Ok(())
    }

    fn for_loop(
        &mut self,
        id: Op,
        for_op: &scf::For,
        written: &mut Boxes,
    ) -> Result<(), MayReadZero> {
        let (module, variable) = (self.module, for_op.induction_var);
        let [start, end] = [for_op.lower, for_op.upper].map(|it| Linear::of(module, it));
        let step = module.constant_int(for_op.step).filter(|step| (1..1 << 31).contains(step));
        let is_plain = step.is_some() && !for_op.is_unsigned && *module.ty(variable) == Type::Index;
        let magnitudes = self.magnitude(&start).zip(self.magnitude(&end)).filter(|_| is_plain);
        self.magnitudes.extend(magnitudes.map(|(start, end)| (variable, start.max(end))));
        let after = self.block(for_op.body, written.clone())?;
        let (Some(step), Some(_)) = (step, magnitudes) else { return Ok(()) };

        let range = Interval { start, end };
        let is_small = |bounds: &Bounds| boxes::ends(bounds).all(|it| self.magnitude(it).is_some());
        for bounds in after.iter().filter(|it| is_small(it)) {
            let swept = boxes::sweep(bounds, variable, &range, step);
            if let Some(swept) = swept.filter(|it| self.is_known_outside(it, id)) {
                written.add(swept);
            }
        }
        Ok(())
    }

    /// The most that `sum` can be from zero, if that is surely small.
    fn magnitude(&self, sum: &Linear) -> Option<u64> {
        let magnitude = sum.terms.iter().try_fold(sum.constant.unsigned_abs(), |total, term| {
            total.checked_add(self.magnitudes.get(&term.0)?.checked_mul(term.1.unsigned_abs())?)
        });
        magnitude.filter(|&it| it <= Self::LARGEST_BOUND)
    }

    fn is_known_outside(&self, bounds: &Bounds, op: Op) -> bool {
        let mut values = boxes::ends(bounds).flat_map(|end| &end.terms);
        values.all(|&(value, _)| !self.module.is_defined_in(value, op))
    }
}
