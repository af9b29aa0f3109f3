//! The part of a loop's range that vectors can take. Scalar loops do what lies before and after it.

use super::VectorLoop;
use crate::analysis::dependence::Access;
use crate::prelude::*;

/// Iterations, as unsigned distances from the first of a loop whose step is one.
#[derive(Clone, Copy)]
struct Distances {
    start: Value,
    end: Value,
}

impl VectorLoop<'_> {
    /// Whether scalar loops may have to do the iterations at the start of its range.
    pub fn has_prologue(&self) -> bool {
        self.has_periods() || !self.speculated.is_empty()
    }

    /// The bounds for vectors of up to `width` lanes, unless they are the loop's own.
    pub(super) fn vector_range(&self, b: &mut Builder, width: i64) -> Option<[Value; 2]> {
        let (lower, alignment) = (self.counted.lower, self.alignment(width));
        if !self.has_prologue() {
            return None;
        }
        let length = self.counted.length_from(b, lower);
        let whole = Distances { start: b.index(0), end: length };
        let Distances { mut start, mut end } =
            self.speculated.iter().fold(whole, |range, it| self.in_bounds(b, range, it));
        if let Some(alignment) = alignment {
            start = not_negative(b, start, lower);
            let first = b.add(lower, start);
            let negated = b.mul_imm(first, -1);
            let padding = b.binary_imm(Arith::AndI, negated, alignment - 1);
            start = b.add(start, padding);
        }
        if b.constant_int(start) != Some(0) {
            start = b.binary(Arith::MinUI, start, length);
            end = b.binary(Arith::MaxUI, start, end);
        }
        let upper = if self.speculated.is_empty() { self.counted.upper } else { b.add(lower, end) };
        Some([b.add(lower, start), upper])
    }

    /// Narrows `range` to where each subscript of `access` lies within its dimension.
    fn in_bounds(&self, b: &mut Builder, mut range: Distances, access: &Access) -> Distances {
        let (counted, zero) = (self.counted, b.index(0));
        let at_start = ValueMap::from_iter([(counted.induction_var, counted.lower)]);
        for (dim, subscript) in access.subscripts().iter().enumerate() {
            let (first, size) = (b.linear(subscript, &at_start), b.size(access.memref, dim));
            if subscript.coefficient(counted.induction_var) == 0 {
                let is_inside = b.cmp(IntPredicate::Ult, first, size);
                range.end = b.select(is_inside, range.end, zero);
                continue;
            }
            let limit = b.max(size, first);
            let room = b.sub(limit, first);
            range.end = b.binary(Arith::MinUI, range.end, room);
            range.start = not_negative(b, range.start, first);
        }
        range
    }
}

/// `start`, or the later distance from which a count that begins with `first` is not negative.
fn not_negative(b: &mut Builder, start: Value, first: Value) -> Value {
    let below = b.min_imm(first, 0);
    let skipped = b.mul_imm(below, -1);
    b.binary(Arith::MaxUI, start, skipped)
}
