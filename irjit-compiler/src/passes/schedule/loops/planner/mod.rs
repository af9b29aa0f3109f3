//! Chooses the final form of one loop, by the strides of its accesses and the loops inside it.

mod memory;
mod outer;
mod vectors;

pub(super) use memory::shows_nan_bits;

use super::jam::Jam;
use super::prefetch;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::loops::{is_innermost, is_loop};
use crate::chooser::Chooser;
use crate::machine::{CACHE_LINE, Machine, cost};
use crate::passes::schedule::nest::Stride;
use crate::passes::schedule::vectorise::{Refusal, Search, Stores, VectorLoop, Widths};
use crate::prelude::*;

/// The most ops in a loop that is vectorised.
const MOST_VECTORISED: usize = 400;
/// How many registers a search tests for each branch that it takes.
const PROBED_REGISTERS: i64 = 8;

pub(super) enum Plan<'a> {
    /// Leave it as it is. An innermost loop has a reason.
    Keep(Option<Refusal>),
    Vectorise(Box<VectorLoop<'a>>, Widths),
    /// Probe so many iterations at a time, and then so many.
    Search(Search, [i64; 2]),
    /// Run this many iterations in each run of the loops inside it.
    Jam(Jam, i64),
    /// As `Jam`, so that the loop inside can read this many columns by rows, and transpose them.
    Transpose(Jam, i64),
}

impl Plan<'_> {
    /// For a loop that may stop early, or in which little happens.
    pub fn search(
        module: &Module,
        machine: &Machine,
        chooser: &Chooser,
        op: Op,
    ) -> Result<Self, &'static str> {
        let search = Search::of(module, op)?;
        let narrow = chooser.pick(machine.vector_bytes / search.element_bytes, &[2, 4]).max(2);
        Ok(Self::Search(search, [narrow * chooser.pick(PROBED_REGISTERS, &[1, 2]), narrow]))
    }

    /// How many iterations it runs together at most.
    pub fn width(&self) -> i64 {
        match self {
            Self::Keep(_) => 1,
            Self::Vectorise(_, widths) => widths.main,
            Self::Search(_, [wide, _]) => *wide,
            Self::Jam(_, copies) | Self::Transpose(_, copies) => *copies,
        }
    }
}

pub(super) struct Planner<'m, 'a> {
    pub module: &'m Module,
    pub machine: &'a Machine,
    pub chooser: &'m Chooser,
    pub counted: Loop,
    /// The loop of which it is one thread's part, or else itself.
    pub whole: Loop,
    pub accesses: &'a Accesses,
    /// The most iterations that may run together.
    pub widest: i64,
    pub has_nontemporal_stores: bool,
    /// What [`shows_nan_bits`] says of the module.
    pub shows_nan_bits: bool,
}

impl<'a> Planner<'_, 'a> {
    pub fn plan(&self) -> Plan<'a> {
        let Self { module, machine, chooser, counted, accesses, .. } = *self;
        let is_innermost = is_innermost(module, counted.op);
        let keep = |refusal| Plan::Keep(Some(refusal).filter(|_| is_innermost));
        if accesses.list.iter().any(|it| it.lanes > 1) {
            return keep(Refusal::Scalar("it works on vectors as it is"));
        }
        if !self.has_at_most(MOST_VECTORISED) {
            return keep(Refusal::new("its body is very large", true, accesses));
        }
        if !is_innermost {
            return self.outer().unwrap_or(Plan::Keep(None));
        }
        let vector = match self.vector_loop() {
            Ok(vector) => vector,
            Err(refusal) => {
                return Plan::search(module, machine, chooser, counted.op).unwrap_or(keep(refusal));
            }
        };
        match self.suits_llvm(&vector).filter(|_| chooser.takes(true)) {
            Some(reason) => keep(Refusal::ForLlvm(reason)),
            None => self.vectorise(vector).unwrap_or_else(keep),
        }
    }

    /// For the loop inside a [`Plan::Transpose`], whose strided loads are not gathers.
    pub fn plan_transposing(&self) -> Plan<'a> {
        match self.vector_loop() {
            Err(reason) => Plan::Keep(Some(reason)),
            Ok(vector) => {
                let width = vector.per_register(self.module);
                let remainder = self.remainder(&vector);
                // Each row that is written gets a whole cache line, as far as the registers allow.
                let main = width * (CACHE_LINE / self.machine.vector_bytes).clamp(1, 2);
                let stores = Stores::Unaligned;
                let widths = Widths {
                    main,
                    narrow: width,
                    remainder,
                    spares_masks: false,
                    streams: 1,
                    stores,
                };
                Plan::Vectorise(vector.into(), widths)
            }
        }
    }

    fn vector_loop(&self) -> Result<VectorLoop<'a>, Refusal> {
        let mut vector = VectorLoop::of(self.module, self.machine, self.counted, self.accesses)?;
        vector.whole = self.whole;
        Ok(vector)
    }

    /// Whether it lies inside another loop.
    fn is_row(&self) -> bool {
        self.module.ancestors(self.counted.op).skip(1).any(|op| is_loop(&self.module[op]))
    }

    fn has_at_most(&self, ops: usize) -> bool {
        self.module.walk(self.counted.op).nth(ops).is_none()
    }

    /// How many times over a loop that reads this many streams should do so. It is a power of two.
    fn streams_for(&self, own: usize) -> i64 {
        let times = (self.machine.streams / 2).checked_div(own as i64).unwrap_or(1);
        1 << self.chooser.pick(times, &[1, 2]).max(1).ilog2()
    }

    /// Why LLVM does better on an innermost loop, if it does.
    fn suits_llvm(&self, vector: &VectorLoop) -> Option<&'static str> {
        let Self { module, counted, accesses, .. } = *self;
        let is_long = |op: Op| cost(&module[op]) > 10;
        if accesses.can_fail
            || !vector.only_counts(module)
            || module.walk(counted.op).any(|op| is_long(op) || prefetch::is_marked(&module[op]))
        {
            return None;
        }
        let has_counters = !counted.inits(module).is_empty();
        let is_strided = |it: &Access| {
            let is_apart = vector.stride(module, it) == Stride::Other && self.is_gather(vector, it);
            is_apart && (has_counters || !vector.is_indirect(it))
        };
        if accesses.list.iter().any(is_strided) {
            return Some("its accesses are strided");
        }
        let stored = |store: &Access| memref::Access::of(module, store.op).value;
        let is_moved = |it: Value| {
            counted.is_invariant(module, it) || module.defined_by(it, MemRef::Load).is_some()
        };
        let stores = || accesses.list.iter().filter(|it| it.writes);
        let is_only_group = |it: &Access| {
            vector.interleaved(module, it).is_some_and(|it| it.count == stores().count() as i64)
        };
        let is_rgb = |it: &Access| {
            vector.interleaved(module, it).is_some_and(|it| it.count == 3)
                && *module.ty(it.memref).element() == Type::I8
        };
        if (stores().any(is_only_group) || accesses.list.iter().any(|it| !it.writes && is_rgb(it)))
            && stores().filter_map(stored).all(is_moved)
            && !vector.has_periods()
        {
            return Some("it only rearranges channels");
        }
        let is_zero =
            |it: &Attr| it.as_int() == Some(0) || it.as_float().is_some_and(|it| it.to_bits() == 0);
        let is_move = match &accesses.list[..] {
            [store] => stored(store).and_then(|it| module.constant(it)).is_some_and(is_zero),
            [load, store] => {
                stored(store).is_some_and(|it| module.defining_op(it) == Some(load.op))
            }
            _ => false,
        };
        let is_plain = |it: &Access| {
            module[it.op].parent == Some(counted.body) && vector.stride(module, it) == Stride::Unit
        };
        (is_move && !self.is_row() && accesses.list.iter().all(is_plain))
            .then_some("it only copies or clears memory, as the C library does best")
    }
}
