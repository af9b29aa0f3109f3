//! Chooses the final form of one loop, by the strides of its accesses and the loops inside it.

use super::jam::Jam;
use super::prefetch;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::chooser::Chooser;
use crate::machine::{Machine, cost};
use crate::passes::schedule::nest::{Stride, inner_loops, is_innermost, is_loop, varying_values};
use crate::passes::schedule::vectorise::{Remainder, VectorLoop, Widths, columns_together};
use crate::prelude::*;

/// The most ops in a loop that is vectorised, in one that is jammed, and in a transposition.
const MOST_VECTORISED: usize = 400;
const MOST_JAMMED: usize = 128;
const MOST_TRANSPOSED: usize = 64;
/// What it costs to load or store the lanes of a vector one by one, in ops per lane.
const COST_OF_A_GATHER: i64 = 4;

pub(super) enum Plan<'a> {
    /// Leave it to LLVM, for this reason if that is unlikely to vectorise it.
    Keep(Option<&'static str>),
    Vectorise(VectorLoop<'a>, Widths),
    /// Run this many iterations in each run of the loops inside it.
    Jam(Jam, i64),
    /// As `Jam`, so that the loop inside can read this many columns by rows, and transpose them.
    Transpose(Jam, i64),
}

impl Plan<'_> {
    /// How many iterations it runs together at most.
    pub fn width(&self) -> i64 {
        match self {
            Self::Keep(_) => 1,
            Self::Vectorise(_, widths) => widths.main,
            Self::Jam(_, copies) | Self::Transpose(_, copies) => *copies,
        }
    }
}

pub(super) struct Planner<'m, 'a> {
    pub module: &'m Module,
    pub machine: &'m Machine,
    pub chooser: &'m Chooser,
    pub counted: Loop,
    pub accesses: &'a Accesses,
    /// The most iterations that may run together.
    pub widest: i64,
}

impl<'a> Planner<'_, 'a> {
    pub fn plan(&self) -> Plan<'a> {
        if !self.has_at_most(MOST_VECTORISED) || self.accesses.list.iter().any(|it| it.lanes > 1) {
            return Plan::Keep(None);
        }
        if !is_innermost(self.module, self.counted.op) {
            return self.outer().unwrap_or(Plan::Keep(None));
        }
        match self.vector_loop() {
            Err(reason) => Plan::Keep(Some(reason)),
            Ok(vector) if self.chooser.takes(self.suits_llvm(&vector)) => Plan::Keep(None),
            Ok(vector) => self.vectorise(vector).unwrap_or(Plan::Keep(None)),
        }
    }

    /// For the loop inside a [`Plan::Transpose`], whose strided loads are not gathers.
    pub fn plan_transposing(&self) -> Plan<'a> {
        match self.vector_loop() {
            Err(reason) => Plan::Keep(Some(reason)),
            Ok(vector) => {
                let width = vector.per_register(self.module, self.machine);
                let remainder = self.remainder(&vector);
                Plan::Vectorise(vector, Widths { main: width, narrow: width, remainder })
            }
        }
    }

    fn vector_loop(&self) -> Result<VectorLoop<'a>, &'static str> {
        VectorLoop::of(self.module, self.counted, self.accesses)
    }

    fn has_at_most(&self, ops: usize) -> bool {
        self.module.walk(self.counted.op).nth(ops).is_none()
    }

    /// An outer loop steps in where those inside it do badly by themselves.
    fn outer(&self) -> Option<Plan<'a>> {
        let Self { module, counted, .. } = *self;
        let leaves: Vec<_> =
            inner_loops(module, counted.op).filter(|&it| is_innermost(module, it)).collect();
        let is_parent = leaves.len() == inner_loops(module, counted.op).count();
        let kinds: Vec<_> = leaves.iter().map(|&leaf| Leaf::of(module, leaf)).collect();
        let varying = varying_values(module, counted, |_| false);
        let stride = |it| (it, counted.stride(module, it, |value| varying.contains(&value)));
        let is_deep = |it: &&Access| module.ancestors(it.op).any(|op| leaves.contains(&op));
        let deep: Vec<_> = self.accesses.list.iter().filter(is_deep).map(stride).collect();

        let walks_rows = deep.iter().any(|it| it.1 == Stride::Unit)
            && deep.iter().all(|it| it.1 != Stride::Other)
            && kinds.iter().any(|&it| it != Leaf::Streams);
        if self.chooser.takes(walks_rows || is_parent && kinds.iter().all(|&it| it == Leaf::Serial))
            && let Some(plan) = self.vector_loop().ok().and_then(|vector| self.vectorise(vector))
        {
            return Some(plan);
        }
        is_parent.then(|| self.jam(&kinds, &deep))?
    }

    /// `deep` has the accesses in the `leaves`, each with its stride in this loop.
    fn jam(&self, leaves: &[Leaf], deep: &[(&Access, Stride)]) -> Option<Plan<'a>> {
        let jam = |copies: i64, most_ops| {
            let fits = copies <= self.widest && self.has_at_most(most_ops);
            fits.then(|| Jam::of(self.module, self.counted, self.accesses))?
        };
        if leaves == [Leaf::ReadsColumns] {
            let columns = deep.iter().filter(|(it, stride)| !it.writes && *stride == Stride::Unit);
            let sides =
                columns.map(|(it, _)| columns_together(self.module.ty(it.memref).element()));
            let side = sides.max()?.max(4);
            return Some(Plan::Transpose(jam(side, MOST_TRANSPOSED)?, side));
        }
        let updates_one_row = deep.iter().any(|(it, stride)| it.writes && *stride == Stride::Zero);
        let copies = if deep.len() <= 2 && self.widest >= 8 { 8 } else { 4 };
        let copies = self.chooser.pick(copies, &[2, 3]);
        let helps = self.chooser.takes(leaves.contains(&Leaf::Serial) || updates_one_row);
        Some(Plan::Jam(helps.then(|| jam(copies, MOST_JAMMED))??, copies))
    }

    /// Gives `None` where gathers would cost more than vectors save, or the loop is too short.
    fn vectorise(&self, vector: VectorLoop<'a>) -> Option<Plan<'a>> {
        let Self { module, counted, accesses, .. } = *self;
        let weight = |op: Op| {
            let around = module.ancestors(op).take_while(|&it| it != counted.op);
            8i64.pow(around.filter(|&it| is_loop(&module[it])).take(6).count() as u32)
        };
        let is_work = |&op: &Op| {
            let is_data = |&it: &Value| vector.varies(it) && *module.ty(it) != Type::Index;
            module[op].results.iter().any(is_data) && !module[op].is(MemRef::Load)
        };
        let work = || module.walk(counted.op).filter(is_work);
        let gathers = accesses.list.iter().filter(|it| self.is_gather(&vector, it));
        let gathers: i64 = gathers.map(|it| COST_OF_A_GATHER * weight(it.op)).sum();
        if self.chooser.takes(gathers > work().map(|op| cost(&module[op]) * weight(op)).sum()) {
            return None;
        }

        let narrow = vector.per_register(module, self.machine);
        let registers = self.registers(work().map(|op| cost(&module[op])).sum(), gathers > 0);
        // Bytes that are computed with as wider numbers should still fill a register.
        let bytes =
            accesses.list.iter().filter_map(|it| module.ty(it.memref).element().byte_size());
        let full = self.machine.vector_bytes / bytes.max().unwrap_or(8) as i64;
        let remainder = self.remainder(&vector);
        // A loop that is known to be short needs no more lanes than it has iterations.
        let longest = match remainder {
            Remainder::Masked if self.widest < narrow => {
                (self.widest as u64).next_power_of_two() as i64
            }
            _ => 1 << self.widest.checked_ilog2()?,
        };
        let main = self.chooser.pick((narrow * registers).max(full).min(longest), &[2, 4, 8]);
        let is_needed = |trips: i64| remainder == Remainder::Masked || trips % main >= narrow;
        let narrow = if counted.trips(module).is_none_or(is_needed) {
            narrow.clamp(2, main.max(2))
        } else {
            main
        };
        let is_wide = main >= vector.per_register(module, self.machine).clamp(2, 4);
        (main > 1 && self.chooser.takes(is_wide))
            .then_some(Plan::Vectorise(vector, Widths { main, narrow, remainder }))
    }

    /// Whether the lanes of an access are loaded or stored one by one.
    fn is_gather(&self, vector: &VectorLoop, access: &Access) -> bool {
        let is_masked = self.machine.can_mask(self.module.ty(access.memref).element());
        vector.stride(self.module, access) == Stride::Other
            && vector.short_stride(self.module, access).is_none_or(|_| !is_masked)
    }

    /// Masks come first where they cost nothing, as they do on a machine that has them for bytes.
    fn remainder(&self, vector: &VectorLoop) -> Remainder {
        let masked =
            vector.can_mask_remainder(self.module, self.machine).then_some(Remainder::Masked);
        let overlapping = vector.can_repeat(self.module).then_some(Remainder::Overlapping);
        let has_free_masks = self.machine.can_mask(&Type::I8);
        let order = if has_free_masks { [masked, overlapping] } else { [overlapping, masked] };
        let legal: Vec<_> = order.into_iter().flatten().chain([Remainder::Scalar]).collect();
        self.chooser.pick(legal[0], &legal)
    }

    /// Whether LLVM does at least as well on an innermost loop. It gives reductions and long bodies
    /// too few chains of work, and where a memref is reached in several places it adds tests and
    /// shuffles. But it knows interleaved data.
    fn suits_llvm(&self, vector: &VectorLoop) -> bool {
        let Self { module, counted, accesses, .. } = *self;
        let is_long = |op: Op| cost(&module[op]) > 10;
        let is_elsewhere = |a: &Access, b: &Access| a.memref == b.memref && a.indices != b.indices;
        let revisits =
            accesses.list.iter().any(|a| accesses.list.iter().any(|b| is_elsewhere(a, b)));
        let gathers = accesses.list.iter().any(|it| self.is_gather(vector, it));
        counted.inits(module).is_empty()
            && !module.walk(counted.op).any(|op| is_long(op) || prefetch::is_marked(&module[op]))
            && (gathers || !revisits)
    }

    /// Enough registers side by side to hide latency, while what the loops carry still fits.
    fn registers(&self, work: i64, has_gathers: bool) -> i64 {
        let Self { module, counted, .. } = *self;
        let loops = module.walk(counted.op).filter(|&it| is_loop(&module[it]));
        let carried = loops.map(|it| module[it].results.len() as i64).max().unwrap_or(0);
        match carried * 32 / self.machine.vector_registers {
            _ if work > 150 => 1,
            _ if has_gathers => 2,
            1..=2 if work <= 4 && is_innermost(module, counted.op) => 8,
            ..=4 if work <= 64 => 4,
            ..=10 => 2,
            _ => 1,
        }
    }
}

/// How well an innermost loop does by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leaf {
    /// It vectorises, along rows.
    Streams,
    /// It vectorises and writes along rows, but reads across them.
    ReadsColumns,
    /// It vectorises, but only with gathers and scatters.
    Scatters,
    /// Each iteration waits for the one before.
    Serial,
}

impl Leaf {
    fn of(module: &Module, op: Op) -> Self {
        let classify = || {
            let counted = Loop::of(module, op)?;
            let accesses = Accesses::of(module, counted)?;
            let vector = VectorLoop::of(module, counted, &accesses).ok()?;
            let far: Vec<_> = accesses
                .list
                .iter()
                .filter(|it| vector.stride(module, it) == Stride::Other)
                .collect();
            Some(match far.first() {
                None => Self::Streams,
                _ if !counted.inits(module).is_empty() => Self::Serial,
                _ if far.iter().all(|it| !it.writes) => Self::ReadsColumns,
                _ => Self::Scatters,
            })
        };
        classify().unwrap_or(Self::Serial)
    }
}
