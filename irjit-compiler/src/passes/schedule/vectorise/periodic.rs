//! Quotients and remainders of the induction variable by a power of two, as in `a[i / 2]` or
//! `bits[i >> 3] >> (i & 7)`.
//!
//! In a vector that begins at a multiple of the divisor or of its own width, their lanes lie at known
//! distances from the first. So a load at one takes a few neighbours and repeats them, with no gather.

use super::{VectorLoop, Widener};
use crate::analysis::dependence::{Access, Loop};
use crate::analysis::loops::is_innermost;
use crate::prelude::*;

const LARGEST_DIVISOR: i64 = 1 << 16;

/// What an op makes of an induction variable that is not negative.
#[derive(Clone, Copy)]
pub(super) enum Periodic {
    Quotient(i64),
    Remainder(i64),
}

impl Periodic {
    /// For each such value in a loop.
    pub fn all_in(module: &Module, counted: Loop) -> FxHashMap<Value, Self> {
        if counted.constant_step(module) != Some(1) || !is_innermost(module, counted.op) {
            return FxHashMap::default();
        }
        let results = module.walk(counted.op).flat_map(|op| module[op].results.iter().copied());
        results.filter_map(|it| Some((it, Self::of(module, counted, it)?))).collect()
    }

    fn of(module: &Module, counted: Loop, value: Value) -> Option<Self> {
        use Arith::*;
        let op = &module[module.defining_op(value)?];
        let (OpKind::Arith(kind), arith::Binary { lhs, rhs }) =
            (op.kind, arith::Binary::cast(module, op)?)
        else {
            return None;
        };
        if kind == MinUI {
            // An affine `mod` is the lesser of a remainder and its sum with the divisor.
            let sum = arith::Binary::of(module, module.defined_by(rhs, AddI)?);
            module.defined_by(lhs, RemSI)?;
            let remainder = Self::of(module, counted, lhs)?;
            let is_mod =
                sum.lhs == lhs && module.constant_int(sum.rhs) == Some(remainder.divisor());
            return is_mod.then_some(remainder);
        }
        let constant = module.constant_int(rhs).filter(|it| (1..=LARGEST_DIVISOR).contains(it))?;
        let periodic = match kind {
            DivSI | DivUI | FloorDivSI => Self::Quotient(constant),
            ShRSI | ShRUI if constant <= LARGEST_DIVISOR.ilog2().into() => {
                Self::Quotient(1 << constant)
            }
            RemSI | RemUI => Self::Remainder(constant),
            AndI => Self::Remainder(constant + 1),
            _ => return None,
        };
        (lhs == counted.induction_var && periodic.divisor().count_ones() == 1).then_some(periodic)
    }

    fn divisor(self) -> i64 {
        let (Self::Quotient(divisor) | Self::Remainder(divisor)) = self;
        divisor
    }

    /// How much more it is in `lane` than in the first.
    pub fn distance(self, lane: i64) -> i64 {
        match self {
            Self::Quotient(divisor) => lane / divisor,
            Self::Remainder(divisor) => lane % divisor,
        }
    }
}

impl VectorLoop<'_> {
    /// Of what the first lane's induction variable must be a multiple, where the main loop has `width`
    /// lanes. It may not be negative either.
    pub(super) fn alignment(&self, width: i64) -> Option<i64> {
        self.periodic.values().map(|it| it.divisor().min(width)).max()
    }

    pub fn has_periods(&self) -> bool {
        !self.periodic.is_empty()
    }

    /// Whether `access` is a load that such a value alone moves, from element to element.
    pub fn is_periodic(&self, module: &Module, access: &Access) -> bool {
        self.period_of(module, access).is_some()
    }

    pub(super) fn period_of(&self, module: &Module, access: &Access) -> Option<Periodic> {
        let strides = module.ty(access.memref).strided()?.strides;
        let terms = access.subscripts().iter().zip(strides).flat_map(|(subscript, stride)| {
            subscript.terms.iter().map(move |&(value, factor)| (value, factor, stride))
        });
        let mut moving = terms.filter(|it| self.varies(it.0));
        let (Some((value, 1, Extent::Static(1))), None) = (moving.next(), moving.next()) else {
            return None;
        };
        let is_plain = !access.writes && !self.is_conditional(module, access);
        self.periodic.get(&value).copied().filter(|_| is_plain)
    }
}

impl Widener<'_> {
    /// The vector for `periodic`, in a loop with this induction variable.
    pub(super) fn periodic(&self, b: &mut Builder, periodic: Periodic, variable: Value) -> Value {
        let (first, width) = (self.scalar(variable), self.lanes.width);
        let base = match periodic {
            Periodic::Quotient(divisor) => {
                b.binary_imm(Arith::ShRUI, first, divisor.ilog2().into())
            }
            Periodic::Remainder(divisor) if divisor <= width => b.index(0),
            Periodic::Remainder(divisor) => b.binary_imm(Arith::AndI, first, divisor - 1),
        };
        let distances = (0..width).map(|lane| Attr::index(periodic.distance(lane)));
        let distances = b.constant_of(Dense::new(self.ty(&Type::Index), distances).into());
        let bases = b.splat(base, width);
        b.add(bases, distances)
    }
}
