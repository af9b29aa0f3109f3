//! Deals the ops of a block out to phases, and carries each thread's values from one to the next.

use super::divergence::{Divergence, inputs, is_repeatable};
use crate::analysis::effects::is_speculatable;
use crate::passes::import::gpu::thread_number;
use crate::prelude::*;
use irjit_ir::Diagnostic;
use irjit_ir::dialects::gpu::SUBGROUP_SIZE;

/// The longest chain of ops that is computed again rather than kept, and that of views, which
/// cannot be kept.
const LONGEST_CHAIN: usize = 16;
const LONGEST_CHAIN_OF_VIEWS: usize = 128;

/// The threads of a thread block, along x, y and z.
pub(super) struct Shape {
    pub ids: [Value; 3],
    pub sizes: [Value; 3],
    /// The most threads that there can be. There is no memory for each if the grid is one thread block.
    pub capacity: Option<i64>,
}

/// Where a thread finds its own copy of a value. One that has no home is the same for all.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Id,
    /// It runs this op, which ends a chain of this length.
    Computed(Op, usize),
    /// The phase with this number makes it, and stores it once another asks.
    Phase(usize),
    Buffer(Value),
    /// Nowhere, as memory cannot hold its type.
    Lost,
}

/// One thread's turn in a phase.
struct Turn {
    block: Block,
    number: Value,
    /// Where the loads from buffers go: before all else, as the phase may overwrite them.
    head: usize,
    values: ValueMap,
}

pub(super) struct Threads<'a> {
    /// The first value that could not be kept for a later phase.
    refusal: Option<Diagnostic>,
    pub divergence: &'a Divergence,
    pub shape: Shape,
    /// How many threads there are, and the number of each.
    pub count: Value,
    pub number: Value,
    /// The greatest value of each id and size.
    pub most: FxHashMap<Value, i64>,
    /// The ids that run the current ops, along each axis.
    pub range: [[Value; 2]; 3],
    /// A buffer that says which of those do.
    pub mask: Option<Value>,
    /// Whether threads meet in the current block of ops, so that it has several phases anyway.
    pub meet_here: bool,
    pub homes: FxHashMap<Value, Home>,
    /// What stands for the arguments and results of the ops that have been taken apart.
    pub replaced: ValueMap,
    /// The ops of the next phase.
    pending: Vec<Op>,
    phases: Vec<Turn>,
    /// The block that allocates the buffers.
    start: Block,
}

/// Whether a buffer can hold values of this type.
pub(super) fn is_storable(ty: &Type) -> bool {
    ty.byte_size().is_some()
}

impl<'a> Threads<'a> {
    /// Appends what all threads of one thread block do in `body`.
    pub fn run(
        b: &mut Builder,

        divergence: &'a Divergence,
        shape: Shape,
        most: FxHashMap<Value, i64>,
        body: Block,
    ) -> Result<(), Diagnostic> {
        let (zero, count, start) = (b.index(0), b.product(&shape.sizes), b.block);
        let (ids, sizes) = (shape.ids, shape.sizes);
        let mut threads = Self {
            refusal: None,
            divergence,
            shape,
            count,
            number: zero,
            most,
            range: sizes.map(|size| [zero, size]),
            mask: None,
            meet_here: divergence.has_meetings(),
            homes: ids.into_iter().map(|id| (id, Home::Id)).collect(),
            replaced: ValueMap::default(),
            pending: Vec::new(),
            phases: Vec::new(),
            start,
        };
        let phases = b.yielding_region(&[], |b, _| {
            threads.number = threads.each(b, |b| thread_number(b, &ids, &sizes));
            threads.block(b, body);
            threads.flush(b);
            Values::new()
        });
        b.move_body(b.entry(phases), &[]);
        threads.refusal.map_or(Ok(()), Err)
    }

    /// Takes the ops of `block`, and gives the operands of its terminator.
    pub fn block(&mut self, b: &mut Builder, block: Block) -> Values {
        let (end, span) = (b.terminator(block), b.span);
        for op in b.take_ops(block) {
            b.substitute(op, &self.replaced);
            b.span = b[op].span;
            if op != end {
                self.take(b, op);
            }
        }
        b.span = span;
        b[end].operands.clone()
    }

    /// Lets each thread do what `fill` builds.
    pub fn each<T>(&mut self, b: &mut Builder, fill: impl FnOnce(&mut Builder) -> T) -> T {
        let region = b.new_region();
        let block = b.new_block(region, []);
        let result = fill(&mut b.at_end_of(block));
        b.take_ops(block).into_iter().for_each(|op| self.take(b, op));
        result
    }

    fn take(&mut self, b: &mut Builder, op: Op) {
        if self.divergence.threads_meet_in(op) {
            return self.meeting(b, op);
        }
        let varying =
            Vec::from_iter(inputs(b, op).iter().filter_map(|it| self.homes.get(it).copied()));
        let is_pure = is_speculatable(b, &b[op]);
        let may_go_first = is_pure || self.meet_here || self.is_idle();
        if varying.is_empty() && may_go_first && is_repeatable(b, op, true) {
            if !is_pure {
                self.flush(b);
            }
            return b.append(op);
        }
        if self.private_memory(b, op).or_else(|| self.narrowed(b, op)).is_none() {
            self.defer(b, op, &varying);
        }
    }

    /// Leaves `op` to the next phase, or if it is cheap and has no effects, to each that needs it.
    pub fn defer(&mut self, b: &Builder, op: Op, varying: &[Home]) {
        let length = |home: &Home| match *home {
            Home::Id => 0,
            Home::Computed(_, length) => length,
            _ => LONGEST_CHAIN,
        };
        let length = 1 + varying.iter().map(length).max().unwrap_or(0);
        let is_pure = is_speculatable(b, &b[op]);
        let is_computed = match b[op].results.iter().all(|&it| is_storable(b.ty(it))) {
            true => is_pure && length <= LONGEST_CHAIN,
            false => length <= LONGEST_CHAIN_OF_VIEWS && is_repeatable(b, op, false),
        };
        let home =
            if is_computed { Home::Computed(op, length) } else { Home::Phase(self.phases.len()) };
        self.homes.extend(b[op].results.iter().map(|&result| (result, home)));
        self.pending.extend((!is_computed || !is_pure).then_some(op));
    }

    /// Memory of a thread's own outlasts a phase as its row of one allocation.
    fn private_memory(&mut self, b: &mut Builder, id: Op) -> Option<()> {
        let op = b[id].clone();
        let is_allocation = op.is(MemRef::Alloc) || op.is(MemRef::Alloca);
        let ty = (is_allocation && self.meet_here).then(|| b.ty(op.result()).clone())?;
        let (shape, bytes) = (ty.static_shape()?, ty.element().byte_size()? as i64);
        let length = ty.element_count().filter(|_| ty.has_identity_layout())?;
        // Bytes may be viewed as anything.
        let alignment =
            memref::Alloc::of(b, &op).alignment.unwrap_or(1).max(if bytes == 1 { 16 } else { 1 });
        let length = (length as u64)
            .checked_next_multiple_of((alignment >> bytes.trailing_zeros()).max(1) as u64)?;
        let length = b.index(length.try_into().ok()?);
        let rows = b.alloc(&[self.count, length], ty.element().clone());
        let allocation = b.defining_op(rows)?;
        b[allocation].inherit(&op);
        let number = self.number;
        let row = self.each(b, |b| {
            let sizes = Vec::from_iter(shape.iter().map(|&size| b.index(size)));
            let (shift, strides) = (b.mul(number, length), b.row_major_strides(&sizes));
            b.view_as(ty, rows, shift, &sizes, &strides)
        });
        self.replaced.insert(op.result(), row);
        Some(())
    }

    pub fn is_idle(&self) -> bool {
        self.pending.is_empty()
    }

    /// Whether later phases could get all that the next one makes.
    pub fn can_flush(&self, b: &Builder) -> bool {
        let can_pass = |&value: &Value| {
            !matches!(self.homes[&value], Home::Phase(_))
                || self.shape.capacity.is_some() && is_storable(b.ty(value))
        };
        self.pending.iter().all(|&op| b[op].results.iter().all(can_pass))
    }

    /// Appends the next phase, so that all threads have done all that came before.
    pub fn flush(&mut self, b: &mut Builder) {
        let Some(&first) = self.pending.first() else { return };
        let span = b.span;
        b.span = b[first].span;
        self.over_axes(b, 3, self.shape.ids);
        b.span = span;
    }

    fn over_axes(&mut self, b: &mut Builder, left: usize, mut ids: [Value; 3]) {
        if let Some(axis) = left.checked_sub(1) {
            let [lower, upper] = self.range[axis];
            if axis > 0 && [lower, upper].map(|it| b.constant_int(it)) == [Some(0), Some(1)] {
                ids[axis] = lower;
                return self.over_axes(b, axis, ids);
            }
            let range = [lower, upper, b.index(1)];
            let phase = b.for_op(range, &[], |b, id, _| {
                ids[axis] = id;
                self.over_axes(b, axis, ids);
                Values::new()
            });
            if self.divergence.has_meetings() {
                b[phase].facts.add(Fact::BetweenBarriers);
            }
            return;
        }
        let number = thread_number(b, &ids, &self.shape.sizes);
        let runs =
            self.mask.map(|mask| b.load_proven(mask, &[number])).unwrap_or_else(|| b.bool(true));
        b.if_then(runs, |b| {
            let values = self.shape.ids.into_iter().zip(ids).collect();
            let mut turn = Turn { block: b.block, number, head: b[b.block].ops.len(), values };
            for op in std::mem::take(&mut self.pending) {
                self.copy(b, op, &mut turn);
            }
            self.phases.push(turn);
        });
    }

    fn copy(&mut self, b: &mut Builder, op: Op, turn: &mut Turn) {
        for value in inputs(b, op) {
            self.fetch(b, value, turn);
        }
        b.copy(op, &mut turn.values);
    }

    fn fetch(&mut self, b: &mut Builder, value: Value, turn: &mut Turn) {
        let Some(&home) = self.homes.get(&value).filter(|_| !turn.values.contains_key(&value))
        else {
            return;
        };
        let buffer = match home {
            Home::Computed(op, _) => return self.copy(b, op, turn),
            Home::Buffer(buffer) => buffer,
            Home::Phase(phase) if is_storable(b.ty(value)) => self.keep(b, value, phase),
            _ => {
                let span = b.defining_op(value).map_or(b.span, |op| b[op].span);
                let message = format!(
                    "a `{}` that differs between threads, and is used after they meet",
                    b.ty(value)
                );
                self.refusal.get_or_insert(Diagnostic::unsupported(span, message));
                return;
            }
        };
        turn.values.insert(value, b.load_proven(buffer, &[turn.number]));
        b[turn.block].ops[turn.head..].rotate_right(1);
    }

    /// Lets an earlier phase store `value`, and gives the buffer.
    fn keep(&mut self, b: &mut Builder, value: Value, phase: usize) -> Value {
        let buffer = self.buffer(b, b.ty(value).clone());
        let turn = &self.phases[phase];
        b.at_end_of(turn.block).store_proven(turn.values[&value], buffer, &[turn.number]);
        let ops = &mut b[turn.block].ops;
        let last = ops.len() - 1;
        ops.swap(last - 1, last);
        self.homes.insert(value, Home::Buffer(buffer));
        buffer
    }

    /// Memory with an element for each thread, which must be written before it is read.
    pub fn buffer(&self, b: &mut Builder, element: Type) -> Value {
        let capacity = self.shape.capacity.expect("a grid that is one block keeps no values");
        let length = (capacity as u64).next_multiple_of(SUBGROUP_SIZE as u64) as i64;
        let alloca = NewOp::new(MemRef::Alloca).fact(Fact::Uninitialised);
        b.at_end_of(self.start).value(alloca.result(Type::memref(&[length.into()], element)))
    }

    /// Sets the elements of all threads, whether or not they run.
    pub fn fill(&self, b: &mut Builder, buffer: Value, value: Value) {
        b.nest(&[self.count], &mut |b, at| b.store_proven(value, buffer, at));
    }

    /// Lets each thread store its `value`.
    pub fn put(&mut self, b: &mut Builder, value: Value, buffer: Value) {
        let number = self.number;
        self.each(b, |b| b.store_proven(value, buffer, &[number]));
    }

    /// How many threads a mask lets run.
    pub fn running(&self, b: &mut Builder, mask: Value) -> Value {
        let (zero, range) = (b.int(0, &Type::I32), [b.index(0), self.count, b.index(1)]);
        let sum = b.for_loop(range, &[zero], |b, at, sum| {
            let runs = b.load_proven(mask, &[at]);
            let one = b.resize_int(runs, &Type::I32, false);
            smallvec![b.add(sum[0], one)]
        });
        b.resize_int(sum[0], &Type::Index, false)
    }
}
