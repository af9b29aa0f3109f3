//! Filters: stores at a cursor, which is the count of the iterations that have passed a test. The
//! lanes that pass are packed together and stored side by side.

use super::carried::Carried;
use super::memory::has_dense_rows;
use super::selection::Test;
use super::{VectorLoop, Widener};
use crate::analysis::dependence::memory::has_distinct_elements;
use crate::analysis::dependence::{Access, Loop, lone};
use crate::analysis::linear::Linear;
use crate::prelude::*;

/// A place that moves on by one after each iteration that passes a test.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    count: Value,
    /// The count as an `index`.
    place: Value,
    test: Test,
    /// Whether the op that uses it runs in every iteration. Then what fails the test is stored too,
    /// and the next iteration overwrites it.
    is_unconditional: bool,
    /// Whether an instruction packs the lanes of the store that uses it.
    is_compressed: bool,
}

/// The stores at cursors in a loop, and the checks of their indices.
pub(super) fn cursors(
    module: &Module,
    counted: Loop,
    carried: &Carried,
    varies: impl Fn(Value) -> bool,
) -> FxHashMap<Op, Cursor> {
    let cursor = |op: Op| {
        let index = moving_index(module, op, &varies)?;
        let mut moving = index.terms.iter().filter(|it| varies(it.0));
        let (Some(&(place, 1)), None) = (moving.next(), moving.next()) else { return None };
        let cast = module
            .defined_by(place, Arith::IndexCast)
            .or(module.defined_by(place, Arith::IndexCastUI));
        let count = cast.map_or(place, |it| arith::Cast::of(module, it).input);
        let test = carried.scans().find(|it| it.accumulator == count)?.counted?;
        let is_unconditional = module[op].parent == Some(counted.body);
        let is_on_passing = scf::If::cast(module, module.parent_op(op)?).is_some_and(|it| {
            it.condition == test.condition
                && test.expected == (module[op].parent == Some(it.then_block))
                && module.ancestors(op).nth(2) == Some(counted.op)
        });
        ((is_unconditional || is_on_passing) && module.ty(count).width()? >= 32)
            .then_some((op, Cursor { count, place, test, is_unconditional, is_compressed: false }))
    };
    module.walk(counted.op).filter_map(cursor).collect()
}

/// The index along a dense row that a store has, or that a check compares with a fixed size.
fn moving_index(module: &Module, op: Op, varies: impl Fn(Value) -> bool) -> Option<Linear> {
    if let Some(check) = irjit::Check::cast(module, op) {
        let arith::CmpI { predicate, lhs, rhs } = arith::CmpI::defining(module, check.condition)?;
        let is_of_index = predicate == IntPredicate::Ult && *module.ty(lhs) == Type::Index;
        return (is_of_index && !varies(rhs)).then(|| Linear::of(module, lhs));
    }
    let memref::Store { memref, indices, .. } = memref::Store::cast(module, op)?;
    let (&last, others) = indices.split_last()?;
    let is_along_row = has_dense_rows(module, memref) && !others.iter().any(|&it| varies(it));
    is_along_row.then(|| Linear::of(module, last))
}

impl VectorLoop<'_> {
    pub fn is_filter(&self) -> bool {
        !self.cursors.is_empty()
    }

    /// Lets an instruction pack the lanes of each store whose element passes `can_compress`.
    pub fn compress_where(&mut self, module: &Module, can_compress: impl Fn(&Type) -> bool) {
        // The lanes are cast for it, and `arith` takes no `siN` or `uiN`.
        let has_sign = |ty: &Type| matches!(ty, Type::Int(_)) && !ty.is_signless_int();
        for (&op, cursor) in &mut self.cursors {
            let element = memref::Store::cast(module, op).map(|it| module.ty(it.value));
            cursor.is_compressed = element.is_some_and(|it| !has_sign(it) && can_compress(it));
        }
    }

    /// Whether `store` is at a cursor, and the lanes cannot disturb `other` by it. That holds of the
    /// store itself, and of the load of a filter in place, which the cursor never gets ahead of.
    pub(super) fn trails(&self, module: &Module, store: &Access, other: &Access) -> bool {
        let Some(cursor) = self.cursors.get(&store.op) else { return false };
        let view = scf::For::of(module, self.counted.op);
        let starts_behind = |(&carried, &init): (&Value, &Value)| {
            let constants = module.constant_int(init).zip(module.constant_int(view.lower));
            carried == cursor.count
                && (init == view.lower || constants.is_some_and(|it| it.0 <= it.1))
        };
        let reads_ahead = || {
            let (written, read) =
                (store.subscripts().split_last()?, other.subscripts().split_last()?);
            Some(
                *written.0 == lone(cursor.place)
                    && *read.0 == lone(view.induction_var)
                    && written.1 == read.1,
            )
        };
        store.op == other.op
            || !other.writes
                && other.memref == store.memref
                && self.place(other.op) < self.place(store.op)
                && has_distinct_elements(module, store.memref)
                && reads_ahead() == Some(true)
                && view.carried.iter().zip(&view.inits).any(starts_behind)
    }
}

/// An `index` with a bit for each lane of a mask, of which there are at most 64.
fn bits_of(b: &mut Builder, mask: Value) -> Value {
    let ty = Type::int(b.ty(mask).element_count().unwrap_or(1) as u32);
    let packed = b.cast(Vector::BitCast, mask, Type::vector(&[1], ty));
    let bits = b.lane(packed, 0);
    b.resize_int(bits, &Type::Index, false)
}

impl Widener<'_> {
    /// The lanes that have a slot of their own, how many they are, and the index of the first slot.
    fn slots(&mut self, b: &mut Builder, cursor: Cursor, index: Value) -> [Value; 3] {
        let (count, width) = (self.scalar(cursor.count), self.lanes.width);
        if cursor.place != cursor.count {
            // A narrow count that wraps within the vector is left to the scalar loop.
            let most = i64::MAX >> (64 - b.ty(count).width().unwrap_or(64));
            let has_room = b.cmp_imm(IntPredicate::Ule, count, most - width);
            self.exits.unless(b, has_room);
            self.scalars.insert(cursor.place, b.resize_int(count, &Type::Index, false));
        }
        let mut lanes = self.passed(b, cursor.test);
        if cursor.is_unconditional {
            let last = (0..width).map(|lane| Attr::bool(lane == width - 1));
            let last = b.constant_of(Dense::new(self.ty(&Type::I1), last).into());
            lanes = b.or(lanes, last);
        }
        let first = b.linear(&Linear::of(b, index), &self.scalars);
        let bits = bits_of(b, lanes);
        [lanes, b.cast(Math::CtPop, bits, Type::Index), first]
    }

    pub(super) fn check_cursor(&mut self, b: &mut Builder, cursor: Cursor, condition: Value) {
        let Some(test) = arith::CmpI::defining(b, condition) else { return };
        let ([_, count, first], size) = (self.slots(b, cursor, test.lhs), self.scalar(test.rhs));
        let starts_inside = b.cmp(IntPredicate::Ule, first, size);
        self.exits.unless(b, starts_inside);
        let room = b.sub(size, first);
        let fits = b.cmp(IntPredicate::Ule, count, room);
        self.exits.unless(b, fits);
    }

    pub(super) fn store_at_cursor(&mut self, b: &mut Builder, cursor: Cursor, op: Op) {
        let memref::Store { value, memref, indices, .. } = memref::Store::of(b, op);
        let Some((&last, others)) = indices.split_last() else { return };
        let ([lanes, count, first], width) = (self.slots(b, cursor, last), self.lanes.width);
        let at =
            |index| -> Values { others.iter().map(|&it| self.scalar(it)).chain([index]).collect() };
        let (memref, values) = (self.scalar(memref), self.vector(b, value));
        if cursor.is_compressed {
            // The instruction that packs straight into memory is very slow on some CPUs.
            let (packed, taken) =
                (b.compress(values, lanes), b.first_lanes(count, width, &b.ty(value).clone()));
            return b.store_lanes(packed, memref, &at(first), taken.mask);
        }
        // Every lane is stored, with no branch. One that has no slot takes that of the next that has,
        // or else the last, which is therefore stored again.
        let has_any = b.cmp_imm(IntPredicate::Ne, count, 0);
        b.if_then(has_any, |b| {
            let bits = bits_of(b, lanes);
            let (above, one) = (b.cast(Math::Ctlz, bits, Type::Index), b.index(1));
            let highest = b.binary_imm(Arith::XOrI, above, 63);
            let highest = b.binary_imm(Arith::AndI, highest, width - 1);
            let own = b.binary(Arith::ShLI, one, highest);
            let (steps, mut index) = (b.binary(Arith::XOrI, bits, own), first);
            for lane in 0..width {
                let element = b.lane(values, lane);
                b.store_proven(element, memref, &at(index));
                let shifted = b.binary_imm(Arith::ShRUI, steps, lane);
                let step = b.and(shifted, one);
                index = b.add(index, step);
            }
            let element = b.lane_at(values, Mixed::Dynamic(highest));
            b.store_proven(element, memref, &at(index));
        });
    }
}
