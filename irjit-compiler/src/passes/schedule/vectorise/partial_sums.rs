//! Sums of narrow integers. No lane of such a sum is seen by itself, so an instruction may add
//! neighbouring terms before it widens them, and leave zeros in the lanes that it has emptied.

use super::{VectorLoop, Widener};
use crate::analysis::interval;
use crate::build::lanes_of;
use crate::passes::schedule::distance::ByteDistance;
use crate::prelude::*;

/// A term whose lanes an instruction can sum.
#[derive(Clone, Copy)]
pub(super) enum NarrowTerm {
    Byte(ByteDistance),
    /// It is the product of these, which fit 16 bits with their signs.
    Product([Value; 2]),
}

impl NarrowTerm {
    fn of(module: &Module, term: Value) -> Option<Self> {
        let bits = module.ty(term).width().filter(|it| matches!(it, 32 | 64))?;
        if let Some(distance) = ByteDistance::of(module, term) {
            return Some(Self::Byte(distance));
        }
        let extension = module.defined_by(term, Arith::ExtSI);
        let product = extension.map_or(term, |it| arith::Cast::of(module, it).input);
        let arith::Binary { lhs, rhs } =
            arith::Binary::of(module, module.defined_by(product, Arith::MulI)?);
        let magnitude = |factor| {
            let [least, most] = interval::of(module, factor)?;
            (least >= i16::MIN.into() && most <= i16::MAX.into()).then_some(most.max(-least))
        };
        // The instruction's sum of two products wraps at 32 bits, and is then extended.
        let (largest, own) = (magnitude(lhs)? * magnitude(rhs)?, module.ty(product).width()?);
        let is_exact = largest < 1 << (own - 1) && 2 * largest <= i32::MAX.into();
        (is_exact || (own, bits) == (32, 32)).then_some(Self::Product([lhs, rhs]))
    }

    /// How many bytes each lane takes in the instruction's operands.
    pub fn bytes(self) -> i64 {
        match self {
            Self::Byte(_) => 1,
            Self::Product(_) => 2,
        }
    }
}

impl VectorLoop<'_> {
    /// The steps whose terms the machine's instructions can take, each with its accumulator.
    pub(super) fn steps_of_narrow_sums(
        &self,
        module: &Module,
    ) -> FxHashMap<Op, (Value, NarrowTerm)> {
        if self.machine.neighbour_sums.is_none() {
            return FxHashMap::default();
        }
        let steps = module[self.counted.body].ops.iter().filter(|&&op| module[op].is(Arith::AddI));
        let narrow = |&op: &Op| {
            let mut reductions = self.carried.reductions();
            let [sum, term] = reductions.find_map(|it| it.operands_of(module, &module[op]))?;
            Some((op, (sum, NarrowTerm::of(module, term).filter(|_| self.varies(term))?)))
        };
        steps.filter_map(narrow).collect()
    }

    /// How many lanes those instructions need.
    pub fn lanes_for_sums(&self) -> Option<i64> {
        let narrowest = self.narrow_steps.values().map(|it| it.1.bytes()).min()?;
        Some(self.machine.neighbour_sums?.bytes / narrowest)
    }
}

impl Widener<'_> {
    /// The result of `op`, if it is the step of such a sum and its lanes fill registers.
    pub(super) fn partial_sum(
        &self,
        b: &mut Builder,
        within: &VectorLoop,
        op: Op,
    ) -> Option<Value> {
        let (&(sum, term), instructions) =
            within.narrow_steps.get(&op).zip(within.machine.neighbour_sums)?;
        let (width, register) = (self.lanes.width, instructions.bytes / term.bytes());
        if self.lanes.mask.is_some() || width % register != 0 {
            return None;
        }
        let narrow = self.ty(&Type::int(8 * term.bytes() as u32));
        let mut narrowed = |value| {
            let vector = self.vector(b, value);
            b.resize_int(vector, &narrow, true)
        };
        let (name, operands, result) = match term {
            NarrowTerm::Byte(ByteDistance { x, y, bias }) => {
                let (x, y) = (narrowed(x), y.map(narrowed));
                let operands = [x, y.unwrap_or_else(|| b.int(0, &narrow))];
                let operands = operands.map(|it| b.add_imm(it, bias));
                (instructions.of_bytes, operands, lanes_of(&Type::I64, register / 8))
            }
            NarrowTerm::Product(factors) => (
                instructions.of_products,
                factors.map(narrowed),
                lanes_of(&Type::I32, register / 2),
            ),
        };
        let element = b.ty(sum).clone();
        let mut parts = Values::new();
        for first in (0..width).step_by(register as usize) {
            let operands = operands.map(|it| b.shuffle(it, it, first..first + register));
            let sums = b.intrinsic(name, &operands, result.clone());
            parts.push(match (term, element.width()) {
                // The upper half of each sum is a lane of zeros.
                (NarrowTerm::Byte(_), Some(32)) => {
                    b.cast(Vector::BitCast, sums, lanes_of(&element, register / 4))
                }
                _ => b.resize_int(sums, &result.with_element(element.clone()), true),
            });
        }
        let sums = b.concatenate(&parts);
        let (count, zeros) = (b.ty(sums).element_count()?, b.int(0, &b.ty(sums).clone()));
        let terms = b.shuffle(sums, zeros, (0..width).map(|lane| lane.min(count)));
        let sum = self.vector(b, sum);
        Some(b.add(sum, terms))
    }
}
