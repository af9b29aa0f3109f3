//! Whether vectors pay for a loop that may have them, how wide they are, and what does the remainder.

use super::{Plan, Planner};
use crate::analysis::dependence::Access;
use crate::analysis::effects::is_speculatable;
use crate::analysis::loops::{is_innermost, is_loop};
use crate::machine::cost;
use crate::passes::lower::quotients::divides_as_floats;
use crate::passes::schedule::nest::Stride;
use crate::passes::schedule::vectorise::{
    Refusal, Remainder, Stores, VectorLoop, Widths, is_lanewise,
};
use crate::prelude::*;

/// What it costs to load or store the lanes of a vector one by one, in ops per lane.
const COST_OF_A_GATHER: i64 = 4;
/// More spaced loads than this are a window, and not the channels of a pixel.
const INTERLEAVED_CHANNELS: i64 = 4;
/// The most that a body may cost for scalar iterations to beat a slow masked store.
const LIGHT_BODY: i64 = 8;

impl<'a> Planner<'_, 'a> {
    /// Refuses where gathers would cost more than vectors save, or the loop is too short.
    pub(super) fn vectorise(&self, mut vector: VectorLoop<'a>) -> Result<Plan<'a>, Refusal> {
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
        let streams = self.streams(&vector).min(main / narrow.max(unit)).max(1);
        vector.compress_where(module, |it| {
            [main, narrow].iter().all(|&lanes| self.machine.can_compress(it, lanes))
        });
        let stores =
            if narrow < main { self.stores(&vector, main, work) } else { Stores::Unaligned };
        // A row may be shorter than the main loop is wide, and then all its time is in the remainder.
        // Masks cost nothing on a machine that has them for bytes.
        let spares_masks = self.chooser.takes(
            self.is_row()
                && is_innermost(module, counted.op)
                && main >= 4 * narrow
                && !self.machine.can_mask(&Type::I8),
        );
        let widths = Widths { main, narrow, remainder, spares_masks, streams, stores };
        Ok(Plan::Vectorise(vector.into(), widths))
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
    pub(super) fn is_gather(&self, vector: &VectorLoop, access: &Access) -> bool {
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
    pub(super) fn remainder(&self, vector: &VectorLoop) -> Remainder {
        let masked = vector.can_mask_remainder(self.module).then_some(Remainder::Masked);
        let overlapping = vector.can_repeat(self.module).then_some(Remainder::Overlapping);
        let has_free_masks = self.machine.can_mask(&Type::I8);
        let scalar = Some(Remainder::Scalar);
        // A masked store may cost more than the few short iterations that it stands for.
        let work: i64 = self.module.walk(self.counted.op).map(|op| cost(&self.module[op])).sum();
        // It costs the most where the next row loads what it wrote.
        let light = if self.revisits_its_row(vector) { 4 * LIGHT_BODY } else { LIGHT_BODY };
        let order = match work <= light && self.accesses.list.iter().any(|it| it.writes) {
            _ if has_free_masks => [masked, overlapping, scalar],
            true => [overlapping, scalar, masked],
            false => [overlapping, masked, scalar],
        };
        let legal: Vec<_> = order.into_iter().flatten().collect();
        self.chooser.pick(legal[0], &legal)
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
            0 if self.is_light_update(vector, work) && !self.is_row() => 8,
            ..=4 if work <= 64 => 4,
            // A long formula is one chain, and few of its values are live at once.
            0 if self.machine.vector_registers >= 32 => 4,
            ..=10 => 2,
            _ => 1,
        }
    }
}
