//! Loads and stores of a vector's lanes. They get no checks.
//!
//! A value of one lane is a scalar, so that one piece of code serves a loop and its remainder.

use crate::prelude::*;

/// The longest stride at which one wide load and a shuffle beat a load for each lane.
pub(crate) const LONGEST_SHORT_STRIDE: i64 = 4;

/// The lanes of a vector operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Lanes {
    pub width: i64,
    /// Those that take part, unless all do. The others touch no memory, and load as zero.
    pub mask: Option<Value>,
}

impl Lanes {
    pub const ONE: Self = Self::all(1);

    pub const fn all(width: i64) -> Self {
        Self { width, mask: None }
    }
}

/// The type of `width` elements.
pub(crate) fn lanes_of(element: &Type, width: i64) -> Type {
    if width == 1 { element.clone() } else { Type::vector(&[width], element.clone()) }
}

impl Builder<'_> {
    pub fn splat(&mut self, scalar: Value, width: i64) -> Value {
        let ty = lanes_of(self.ty(scalar), width);
        match self.constant(scalar).cloned() {
            _ if width == 1 => scalar,
            Some(constant) => self.splat_of(constant, &ty),
            None => self.cast(Vector::Broadcast, scalar, ty),
        }
    }

    /// The vector `0, step, 2 · step, …` of an integer type.
    pub fn steps(&mut self, element: &Type, width: i64, step: i64) -> Value {
        let steps = (0..width).map(|lane| Attr::int(lane * step, element.clone()));
        self.constant_of(Dense::new(Type::vector(&[width], element.clone()), steps).into())
    }

    /// The first `count` of `width` lanes, for vectors of `element`. The count is not negative.
    pub fn first_lanes(&mut self, count: Value, width: i64, element: &Type) -> Lanes {
        let count = self.binary_imm(Arith::MinUI, count, width);
        if self.constant_int(count) == Some(width) {
            return Lanes::all(width);
        }
        // Numbers as wide as the data need no conversion to be its mask.
        let least = if width > i64::from(u8::MAX) { 16 } else { 8 };
        let int = Type::int(element.width().unwrap_or(32).max(least));
        let count = self.resize_int(count, &int, false);
        let (numbers, counts) = (self.steps(&int, width, 1), self.splat(count, width));
        Lanes { width, mask: Some(self.cmp(IntPredicate::Ult, numbers, counts)) }
    }

    /// The elements from the one at `indices` on, which lie side by side in memory.
    pub fn load_lanes(&mut self, memref: Value, indices: &[Value], lanes: Lanes) -> Value {
        if lanes == Lanes::ONE {
            return self.load_proven(memref, indices);
        }
        let ty = lanes_of(self.ty(memref).element(), lanes.width);
        let load = match lanes.mask {
            None => NewOp::new(Vector::Load).operand(memref).group(indices),
            Some(mask) => {
                let load = NewOp::new(Vector::MaskedLoad).operand(memref).group(indices);
                load.operands(&[mask, self.number(0.0, &ty)])
            }
        };
        self.value(load.result(ty).fact(Fact::Proven))
    }

    /// As [`Self::load_lanes`], for elements that lie a short `stride` apart. Those between them
    /// may not be ours, and are masked off.
    pub fn load_spaced(
        &mut self,
        memref: Value,
        indices: &[Value],
        stride: i64,
        lanes: Lanes,
    ) -> Value {
        let (width, span) = (lanes.width, lanes.width * stride);
        let mask = match lanes.mask {
            None => {
                let wanted = (0..span).map(|at| Attr::bool(at % stride == 0));
                self.constant_of(Dense::new(lanes_of(&Type::I1, span), wanted).into())
            }
            Some(mask) => {
                let none = self.int(0, &self.ty(mask).clone());
                let pick = |at| if at % stride == 0 { at / stride } else { width };
                self.shuffle(mask, none, (0..span).map(pick))
            }
        };
        let all = self.load_lanes(memref, indices, Lanes { width: span, mask: Some(mask) });
        self.shuffle(all, all, (0..width).map(|lane| lane * stride))
    }

    /// Stores the lanes of `value` that `mask` picks, side by side from the element at `indices` on.
    pub fn store_lanes(
        &mut self,
        value: Value,
        memref: Value,
        indices: &[Value],
        mask: Option<Value>,
    ) {
        let store = match mask {
            _ if !self.ty(value).is_vector() => return self.store_proven(value, memref, indices),
            None => NewOp::new(Vector::Store).operands(&[value, memref]).group(indices),
            Some(mask) => {
                let store = NewOp::new(Vector::MaskedStore).operand(memref).group(indices);
                store.operands(&[mask, value])
            }
        };
        self.build(store.fact(Fact::Proven));
    }

    /// Stores a whole vector [past the caches](Fact::Nontemporal).
    pub fn store_nontemporal(&mut self, value: Value, memref: Value, indices: &[Value]) {
        let store = NewOp::new(Vector::Store).operands(&[value, memref]).group(indices);
        self.build(store.fact(Fact::Proven).fact(Fact::Nontemporal));
    }

    /// The vector of `width` scalars, which `element` makes one after another.
    pub fn collect_lanes(
        &mut self,
        width: i64,
        element: &mut dyn FnMut(&mut Builder, i64) -> Value,
    ) -> Value {
        let first = element(self, 0);
        let start = self.splat(first, width);
        (1..width).fold(start, |vector, lane| {
            let insert = NewOp::new(Vector::Insert).operands(&[element(self, lane), vector]);
            let insert = insert.with(vector::Insert::position, vec![Mixed::Static(lane)]);
            self.value(insert.result(self.ty(vector).clone()))
        })
    }
}
