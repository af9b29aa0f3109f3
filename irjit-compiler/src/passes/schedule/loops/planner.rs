//! Chooses the final form of one loop, by the strides of its accesses and the loops inside it.

use super::jam::Jam;
use super::prefetch;
use super::unroll::is_window;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::effects::is_speculatable;
use crate::analysis::loops::is_loop;
use crate::chooser::Chooser;
use crate::machine::{CACHE_LINE, Machine, cost};
use crate::passes::lower::quotients::divides_as_floats;
use crate::passes::schedule::nest::{Stride, inner_loops, is_innermost, varying_values};
use crate::passes::schedule::vectorise::{
    Refusal, Remainder, Search, VectorLoop, Widths, columns_together, is_lanewise,
};
use crate::prelude::*;

/// The most ops in a loop that is vectorised, in one that is jammed, and in a transposition.
const MOST_VECTORISED: usize = 400;
const MOST_JAMMED: usize = 128;
const MOST_TRANSPOSED: usize = 64;
/// What it costs to load or store the lanes of a vector one by one, in ops per lane.
const COST_OF_A_GATHER: i64 = 4;
/// More spaced loads than this are a window, and not the channels of a pixel.
const INTERLEAVED_CHANNELS: i64 = 4;
/// The most that a body may cost for scalar iterations to beat a slow masked store.
const LIGHT_BODY: i64 = 8;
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
    pub accesses: &'a Accesses,
    /// The most iterations that may run together.
    pub widest: i64,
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
                Plan::Vectorise(
                    vector.into(),
                    Widths { main, narrow: width, remainder, streams: 1 },
                )
            }
        }
    }

    fn vector_loop(&self) -> Result<VectorLoop<'a>, Refusal> {
        VectorLoop::of(self.module, self.machine, self.counted, self.accesses)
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
        let kinds: Vec<_> =
            leaves.iter().map(|&leaf| Leaf::of(module, self.machine, leaf)).collect();
        let varying = varying_values(module, counted, |_| false);
        let stride = |it| (it, counted.stride(module, it, |value| varying.contains(&value)));
        let is_deep = |it: &&Access| module.ancestors(it.op).any(|op| leaves.contains(&op));
        let deep: Vec<_> = self.accesses.list.iter().filter(is_deep).map(stride).collect();

        let walks_rows = deep.iter().any(|it| it.1 == Stride::Unit)
            && deep.iter().all(|it| it.1 != Stride::Other)
            && kinds.iter().any(|&it| !matches!(it, Leaf::Streams | Leaf::Reduces));
        if self.chooser.takes(walks_rows || is_parent && kinds.iter().all(|&it| it == Leaf::Serial))
            && let Ok(plan) = self.vector_loop().and_then(|vector| self.vectorise(vector))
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
            let side = sides.max()?.min(1 << self.widest.checked_ilog2()?).max(4);
            return Some(Plan::Transpose(jam(side, MOST_TRANSPOSED)?, side));
        }
        if leaves == [Leaf::Reduces]
            && let Some(copies) = self.row_streams(deep)
        {
            return Some(Plan::Jam(
                jam(copies, MOST_JAMMED)?.spread(self.module, self.accesses)?,
                copies,
            ));
        }
        let updates_one_row = deep.iter().any(|(it, stride)| it.writes && *stride == Stride::Zero);
        let copies = if deep.len() <= 2 && self.widest >= 8 { 8 } else { 4 };
        let copies = self.chooser.pick(copies, &[2, 3]);
        let helps = self.chooser.takes(leaves.contains(&Leaf::Serial) || updates_one_row);
        Some(Plan::Jam(helps.then(|| jam(copies, MOST_JAMMED))??, copies))
    }

    /// How many rows to reduce at once, if they may have to come from beyond the core's own caches.
    fn row_streams(&self, deep: &[(&Access, Stride)]) -> Option<i64> {
        let rows: Vec<_> = deep.iter().filter(|it| it.1 == Stride::Other).map(|it| it.0).collect();
        let is_small = |it: &&Access| {
            let count = self.module.ty(it.memref).element_count();
            let bytes = count.zip(self.module.ty(it.memref).element().byte_size());
            bytes.is_some_and(|(count, each)| {
                count.saturating_mul(each as i64) <= self.machine.caches.l2
            })
        };
        let copies = self.streams_for(rows.len());
        (copies > 1 && self.chooser.takes(!rows.iter().all(is_small))).then_some(copies)
    }

    /// How many times over a loop that reads this many streams should do so. It is a power of two.
    fn streams_for(&self, own: usize) -> i64 {
        let times = (self.machine.streams / 2).checked_div(own as i64).unwrap_or(1);
        1 << self.chooser.pick(times, &[1, 2]).max(1).ilog2()
    }

    /// Refuses where gathers would cost more than vectors save, or the loop is too short.
    fn vectorise(&self, mut vector: VectorLoop<'a>) -> Result<Plan<'a>, Refusal> {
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
        // Integers of 64 bits are divided one by one, but by a constant.
        let divisions = work().filter(|&op| {
            let op = &module[op];
            is_lanewise(module, op)
                && !is_speculatable(module, op)
                && !divides_as_floats(module, op)
        });
        let divisions = divisions.map(|op| COST_OF_A_GATHER * weight(op));
        let gathers = gathers.map(|it| self.gather_cost(&vector, it) * weight(it.op));
        let gathers: i64 = gathers.chain(divisions).sum();
        if self.chooser.takes(gathers > work().map(|op| cost(&module[op]) * weight(op)).sum()) {
            return Err(Refusal::new("too much of its work would go lane by lane", true, accesses));
        }

        let narrow = vector.per_register(module);
        let work = work().map(|op| cost(&module[op])).sum();
        let unit = vector.lanes_for_sums().unwrap_or(1);
        let wanted = self.lanes(&vector, work, gathers > 0).max(2 * unit);
        let remainder = self.remainder(&vector);
        // A loop that is known to be short needs no more lanes than it has iterations.
        let longest = match remainder {
            Remainder::Masked if self.widest < narrow => {
                (self.widest as u64).next_power_of_two() as i64
            }
            _ => 1 << self.widest.max(1).ilog2(),
        };
        let main = self.chooser.pick(wanted.min(longest), &[2, 4, 8]);
        let is_needed = |trips: i64| remainder == Remainder::Masked || trips % main >= narrow;
        let narrow = if counted.trips(module).is_none_or(is_needed) {
            narrow.clamp(2, main.max(2))
        } else {
            main
        };
        let is_wide = main >= vector.per_register(module).clamp(2, 4);
        if main < 2 || !self.chooser.takes(is_wide) {
            return Err(Refusal::new("it has too few iterations", true, accesses));
        }
        let moving = accesses.list.iter().filter(|it| it.uses(counted.induction_var));
        let is_flat =
            |it: &Access| it.subscripts().len() == 1 && it.subscripts()[0].terms.len() == 1;
        let spreads = vector.can_spread()
            && is_innermost(module, counted.op)
            && self.chooser.takes(moving.clone().all(is_flat));
        let streams = if spreads {
            self.streams_for(moving.count()).min(main / narrow.max(unit)).max(1)
        } else {
            1
        };
        vector.compress_where(module, |it| {
            [main, narrow].iter().all(|&lanes| self.machine.can_compress(it, lanes))
        });
        Ok(Plan::Vectorise(vector.into(), Widths { main, narrow, remainder, streams }))
    }

    /// How many iterations the main loop should run together, where each costs `work`.
    fn lanes(&self, vector: &VectorLoop, work: i64, has_gathers: bool) -> i64 {
        let Self { module, machine, accesses, .. } = *self;
        let narrow = vector.per_register(module);
        let channels = |it: &Access| vector.interleaved(module, it).map_or(1, |it| it.count);
        // Each channel that is stored keeps a register until the last is ready.
        let waiting = accesses.list.iter().filter(|it| it.writes).map(channels).max().unwrap_or(1);
        let registers =
            self.registers(vector, work, has_gathers).min(self.registers_for_windows(vector));
        let registers = (registers >> (waiting / 2)).max(1);
        // Bytes that are computed with as wider numbers should still fill a register, if the sums fit.
        let bytes = |it: &Access| {
            let word = vector.interleaved(module, it).and_then(|it| it.word());
            word.as_ref().unwrap_or(module.ty(it.memref).element()).byte_size()
        };
        let full =
            machine.vector_bytes / accesses.list.iter().filter_map(bytes).max().unwrap_or(8) as i64;
        let spills = self.most_carried() * full / narrow > machine.vector_registers * 3 / 4;
        (narrow * registers).max(if spills { narrow } else { full })
    }

    /// Whether the lanes of an access are loaded or stored one by one.
    fn is_gather(&self, vector: &VectorLoop, access: &Access) -> bool {
        let is_masked = self.machine.can_mask(self.module.ty(access.memref).element());
        match vector.stride(self.module, access) {
            _ if vector.is_at_cursor(access) => false,
            Stride::Zero => false,
            Stride::Unit => {
                !is_masked
                    && vector.is_conditional(self.module, access)
                    && !vector.is_speculated(access)
            }
            Stride::Other => {
                let is_spaced =
                    vector.short_stride(self.module, access).is_some() && !access.writes;
                !(is_spaced && is_masked
                    || vector.interleaved(self.module, access).is_some()
                    || vector.is_periodic(self.module, access)
                    || vector.is_reversed(self.module, access))
            }
        }
    }

    /// An instruction gathers about as fast as a scalar loop loads, unless that also has to wait for
    /// what it carries.
    fn gather_cost(&self, vector: &VectorLoop, access: &Access) -> i64 {
        let is_instruction = !access.writes
            && vector.is_indirect(access)
            && self.machine.can_gather(self.module.ty(access.memref).element());
        match self.counted.inits(self.module).is_empty() {
            _ if !is_instruction || !is_innermost(self.module, self.counted.op) => COST_OF_A_GATHER,
            true => COST_OF_A_GATHER / 2,
            false => COST_OF_A_GATHER / 4,
        }
    }

    /// Masks come first where they cost nothing, as they do on a machine that has them for bytes.
    fn remainder(&self, vector: &VectorLoop) -> Remainder {
        let masked = vector.can_mask_remainder(self.module).then_some(Remainder::Masked);
        let overlapping = vector.can_repeat(self.module).then_some(Remainder::Overlapping);
        let has_free_masks = self.machine.can_mask(&Type::I8);
        let scalar = Some(Remainder::Scalar);
        // A masked store may cost more than the few short iterations that it stands for.
        let work: i64 = self.module.walk(self.counted.op).map(|op| cost(&self.module[op])).sum();
        let order = match work <= LIGHT_BODY && self.accesses.list.iter().any(|it| it.writes) {
            _ if has_free_masks => [masked, overlapping, scalar],
            true => [overlapping, scalar, masked],
            false => [overlapping, masked, scalar],
        };
        let legal: Vec<_> = order.into_iter().flatten().collect();
        self.chooser.pick(legal[0], &legal)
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
        if stores().any(|it| vector.interleaved(module, it).is_some())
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
        let is_row = module.ancestors(counted.op).skip(1).any(|op| is_loop(&module[op]));
        (is_move && !is_row && accesses.list.iter().all(is_plain))
            .then_some("it only copies or clears memory, as the C library does best")
    }

    /// Loads that take every other element need two registers each, and LLVM makes them all first.
    fn registers_for_windows(&self, vector: &VectorLoop) -> i64 {
        let is_spaced = |it: &&Access| {
            !it.writes
                && vector.short_stride(self.module, it).is_some()
                && !self.is_gather(vector, it)
        };
        let spaced = self.accesses.list.iter().filter(is_spaced).count() as i64;
        match spaced {
            ..=INTERLEAVED_CHANNELS => i64::MAX,
            _ => 1 << (self.machine.vector_registers / (2 * spaced)).max(1).ilog2(),
        }
    }

    /// The most values that the loop, or one inside it, carries.
    fn most_carried(&self) -> i64 {
        let loops = self.module.walk(self.counted.op).filter(|&it| is_loop(&self.module[it]));
        loops.map(|it| self.module[it].results.len() as i64).max().unwrap_or(0)
    }

    /// Enough registers side by side to hide latency, while what the loops carry still fits.
    fn registers(&self, vector: &VectorLoop, work: i64, has_gathers: bool) -> i64 {
        let Self { module, counted, .. } = *self;
        match self.most_carried() * 32 / self.machine.vector_registers {
            _ if work > 150 || vector.has_prefixes() => 1,
            _ if has_gathers => 2,
            1..=2 if work <= 4 && vector.only_reduces() && is_innermost(module, counted.op) => 8,
            ..=4 if work <= 64 => 4,
            // A long formula is one chain, and few of its values are live at once.
            0 if self.machine.vector_registers >= 32 => 4,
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
    /// The same, and it only reads, for reductions.
    Reduces,
    /// It vectorises and writes along rows, but reads across them.
    ReadsColumns,
    /// It vectorises, but only with gathers and scatters.
    Scatters,
    /// Each iteration waits for the one before.
    Serial,
}

impl Leaf {
    fn of(module: &Module, machine: &Machine, op: Op) -> Self {
        let classify = || {
            let counted = Loop::of(module, op)?;
            let accesses = Accesses::of(module, counted)?;
            let vector = VectorLoop::of(module, machine, counted, &accesses).ok()?;
            let far: Vec<_> = accesses
                .list
                .iter()
                .filter(|it| vector.stride(module, it) == Stride::Other && !vector.is_at_cursor(it))
                .filter(|it| !vector.is_periodic(module, it) && !vector.is_reversed(module, it))
                .collect();
            Some(match far.first() {
                None if is_window(module, counted) && counted.trips(module).is_none() => {
                    Self::Serial
                }
                None if vector.only_reduces() && vector.can_spread() => Self::Reduces,
                None => Self::Streams,
                _ if !counted.inits(module).is_empty() => Self::Serial,
                _ if far.iter().all(|it| !it.writes) => Self::ReadsColumns,
                _ => Self::Scatters,
            })
        };
        classify().unwrap_or_else(|| {
            if Search::of(module, op).is_ok() { Self::Streams } else { Self::Serial }
        })
    }
}
