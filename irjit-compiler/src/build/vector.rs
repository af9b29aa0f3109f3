//! Moving the lanes of vectors of rank 1.

use crate::machine::SHUFFLE_BYTES;
use crate::prelude::*;

impl Builder<'_> {
    pub fn lane(&mut self, vector: Value, lane: i64) -> Value {
        self.lane_at(vector, Mixed::Static(lane))
    }

    pub fn lane_at(&mut self, vector: Value, lane: Mixed) -> Value {
        let (new, element) = (NewOp::new(Vector::Extract), self.ty(vector).element().clone());
        self.value(new.operand(vector).with(vector::Extract::position, vec![lane]).result(element))
    }

    /// The `picks` from the lanes of `first` followed by those of `second`.
    pub fn shuffle(
        &mut self,
        first: Value,
        second: Value,
        picks: impl IntoIterator<Item = i64>,
    ) -> Value {
        let picks = Vec::from_iter(picks);
        let ty = Type::vector(&[picks.len() as i64], self.ty(first).element().clone());
        let shuffle = NewOp::new(Vector::Shuffle).operands(&[first, second]);
        self.value(shuffle.with(vector::Shuffle::mask, picks).result(ty))
    }

    /// The lanes of `vector` that `mask` picks, side by side, and then zeros. It must be one
    /// instruction: where LLVM splits it, it makes an aligned store at a place that is not.
    pub fn compress(&mut self, vector: Value, mask: Value) -> Value {
        let ty = self.ty(vector).clone();
        let (lanes, bits) = (ty.element_count().unwrap_or(1), ty.element().width().unwrap_or(64));
        let ints = ty.with_element(Type::int(bits));
        let cast = if *ty.element() == Type::Index { Arith::IndexCast } else { Arith::Bitcast };
        let operands = [self.cast(cast, vector, ints.clone()), mask, self.int(0, &ints)];
        let name = format!("llvm.experimental.vector.compress.v{lanes}i{bits}");
        let packed = self.intrinsic(&name, &operands, ints);
        self.cast(cast, packed, ty)
    }

    /// A call of the LLVM intrinsic `name`, which only computes.
    pub fn intrinsic(&mut self, name: &str, operands: &[Value], result: Type) -> Value {
        let call = NewOp::new(Irjit::Intrinsic).group(operands);
        self.value(call.with(irjit::Intrinsic::name, name.into()).result(result))
    }

    /// Whether a condition holds in every lane. A scalar is given back.
    pub fn all_lanes(&mut self, condition: Value) -> Value {
        match self.ty(condition).is_vector() {
            true => self.reduce_lanes(vector::CombiningKind::And, condition),
            false => condition,
        }
    }

    /// The sum of the lanes of a mask or of unsigned bytes, as an integer of type `ty`. CPUs have
    /// instructions for both that widen no lane.
    pub fn count_lanes(&mut self, small: Value, ty: &Type) -> Value {
        let wide = self.resize_int(small, &self.ty(small).with_element(Type::I32), false);
        let count = self.reduce_lanes(vector::CombiningKind::Add, wide);
        self.resize_int(count, ty, false)
    }

    pub fn reduce_lanes(&mut self, kind: vector::CombiningKind, vector: Value) -> Value {
        let new = NewOp::new(Vector::Reduction).operand(vector).with(vector::Reduction::kind, kind);
        self.value(new.result(self.ty(vector).element().clone()))
    }

    /// The lanes of all `parts`, one after another.
    pub fn concatenate(&mut self, parts: &[Value]) -> Value {
        if let [whole] = parts {
            return *whole;
        }
        let total = parts.iter().filter_map(|&part| self.ty(part).element_count()).sum();
        let (first, second) = parts.split_at(parts.len().next_power_of_two() / 2);
        let (first, second) = (self.concatenate(first), self.concatenate(second));
        self.shuffle(first, second, 0..total)
    }

    /// The first lane of each of `parts`, then the second of each, and so on.
    pub fn zip_lanes(&mut self, parts: &[Value]) -> Value {
        let (count, width) = (parts.len() as i64, self.ty(parts[0]).element_count().unwrap_or(1));
        let (first, second) = parts.split_at(parts.len().div_ceil(2));
        let (first, second) = (self.concatenate(first), self.concatenate(second));
        self.shuffle(first, second, (0..count * width).map(|at| at % count * width + at / count))
    }

    /// Transposes each of the squares that lie side by side in `rows`. There is a power of two of rows,
    /// each of `width` lanes. Whole blocks move first, so that single lanes stay within theirs.
    pub fn transpose_squares(&mut self, rows: Vec<Value>, width: i64) -> Vec<Value> {
        let bytes = self.ty(rows[0]).element().byte_size().unwrap_or(1).max(1);
        let block = rows.len().min((SHUFFLE_BYTES as u64 / bytes).max(1) as usize);
        let blocks = |first: usize| {
            let spaced = rows[first..].iter().copied().step_by(block).collect();
            self.interleave(spaced, width, block as i64)
        };
        let blocks: Vec<_> = (0..block).map(blocks).collect();
        let lanes = |at: usize| self.interleave(blocks.iter().map(|it| it[at]).collect(), width, 1);
        (0..rows.len() / block).flat_map(lanes).collect()
    }

    /// Transposes squares whose elements are `unit` lanes each.
    fn interleave(&mut self, mut rows: Vec<Value>, width: i64, unit: i64) -> Vec<Value> {
        let side = rows.len() as i64;
        for _ in 0..side.ilog2() {
            let interleave = |row: i64| {
                let [upper, lower] = [row / 2, (row + side) / 2].map(|at| rows[at as usize]);
                let half = row % 2 * side / 2;
                let source =
                    |at: i64| at % 2 * width + (at / side * side + half + at % side / 2) * unit;
                self.shuffle(upper, lower, (0..width).map(|lane| source(lane / unit) + lane % unit))
            };
            rows = (0..side).map(interleave).collect();
        }
        rows
    }
}
