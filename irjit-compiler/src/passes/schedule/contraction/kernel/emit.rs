//! What kernels are written with, besides the builder's own methods.
//!
//! A value of one lane is a scalar, so that one piece of code serves a loop and its tail.

use crate::prelude::*;

/// The type of `lanes` elements.
pub(in crate::passes::schedule::contraction) fn lanes_of(element: &Type, lanes: i64) -> Type {
    if lanes == 1 { element.clone() } else { Type::vector(&[lanes], element.clone()) }
}

pub(in crate::passes::schedule::contraction) trait Emit {
    fn add_imm(&mut self, value: Value, constant: i64) -> Value;
    fn mul_imm(&mut self, value: Value, constant: i64) -> Value;
    fn min_imm(&mut self, value: Value, constant: i64) -> Value;
    fn max_imm(&mut self, value: Value, constant: i64) -> Value;
    /// `base + count · stride`
    fn advance(&mut self, base: Value, count: Value, stride: Value) -> Value;
    /// The quotient, rounded up, of a count and a positive number.
    fn div_up(&mut self, count: Value, divisor: Value) -> Value;
    /// A count, rounded up to a multiple of a positive `unit`.
    fn round_up(&mut self, count: Value, unit: i64) -> Value;

    /// A view of the element `offset` after the first of `memref`. Accesses through it are
    /// unchecked, and reach that element's neighbours on either side.
    fn pointer(&mut self, memref: Value, offset: Value) -> Value;
    /// Room for `count` elements that the kernel writes before it uses them.
    fn scratch(&mut self, count: Value, element: &Type) -> Value;
    fn element_bytes(&self, pointer: Value) -> i64;
    /// `lanes` elements that lie side by side.
    fn read(&mut self, pointer: Value, offset: Value, lanes: i64) -> Value;
    fn write(&mut self, value: Value, pointer: Value, offset: Value);
    /// `lanes` elements that lie `stride` apart.
    fn read_strided(&mut self, pointer: Value, offset: Value, stride: Value, lanes: i64) -> Value;
    fn write_strided(&mut self, value: Value, pointer: Value, offset: Value, stride: Value);
    /// The elements that `mask` picks, and zeros.
    fn read_masked(&mut self, pointer: Value, offset: Value, mask: Value) -> Value;
    /// The mask of the lanes whose number, counted from `first`, is not negative and below `count`.
    fn lane_mask(&mut self, first: Value, count: Value, element: &Type, lanes: i64) -> Value;

    fn splat(&mut self, scalar: Value, lanes: i64) -> Value;

    /// As [`Builder::for_loop`], for a loop that nothing may transform further.
    fn fold(
        &mut self,
        range: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
    ) -> Values;
    /// As [`Self::fold`], with nothing carried.
    fn each(&mut self, range: [Value; 3], body: impl FnOnce(&mut Builder, Value));
    /// The range from zero to `end`.
    fn up_to(&mut self, end: Value, step: i64) -> [Value; 3];
    /// An `scf.if` with two sides and no results.
    fn either(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Builder),
        no: impl FnOnce(&mut Builder),
    );
}

impl Emit for Builder<'_> {
    fn add_imm(&mut self, value: Value, constant: i64) -> Value {
        self.binary_imm(Arith::AddI, value, constant)
    }

    fn mul_imm(&mut self, value: Value, constant: i64) -> Value {
        self.binary_imm(Arith::MulI, value, constant)
    }

    fn min_imm(&mut self, value: Value, constant: i64) -> Value {
        self.binary_imm(Arith::MinSI, value, constant)
    }

    fn max_imm(&mut self, value: Value, constant: i64) -> Value {
        self.binary_imm(Arith::MaxSI, value, constant)
    }

    fn advance(&mut self, base: Value, count: Value, stride: Value) -> Value {
        let distance = self.mul(count, stride);
        self.add(base, distance)
    }

    fn div_up(&mut self, count: Value, divisor: Value) -> Value {
        let slack = self.add_imm(divisor, -1);
        let padded = self.add(count, slack);
        self.divide(Arith::DivUI, padded, divisor)
    }

    fn round_up(&mut self, count: Value, unit: i64) -> Value {
        let unit = self.index(unit);
        let units = self.div_up(count, unit);
        self.mul(units, unit)
    }

    fn pointer(&mut self, memref: Value, offset: Value) -> Value {
        let ty = Type::memref(&[1.into()], self.ty(memref).element().clone());
        let (zero, one) = (self.index(0), self.index(1));
        let view = NewOp::new(Irjit::View).operands(&[memref, offset, zero, one, one]);
        self.value(view.result(ty))
    }

    fn scratch(&mut self, count: Value, element: &Type) -> Value {
        let memory = self.alloc(&[count], element.clone());
        if let Some(op) = self.defining_op(memory).filter(|_| self.constant(count).is_some()) {
            self[op].kind = MemRef::Alloca.into();
        }
        self.marked(memory, Fact::Uninitialised);
        let zero = self.index(0);
        self.pointer(memory, zero)
    }

    fn element_bytes(&self, pointer: Value) -> i64 {
        self.ty(pointer).element().byte_size().map_or(1, |it| it as i64)
    }

    fn read(&mut self, pointer: Value, offset: Value, lanes: i64) -> Value {
        let ty = lanes_of(self.ty(pointer).element(), lanes);
        let kind: OpKind = if lanes == 1 { MemRef::Load.into() } else { Vector::Load.into() };
        self.value(NewOp::new(kind).operands(&[pointer, offset]).result(ty).fact(Fact::Proven))
    }

    fn write(&mut self, value: Value, pointer: Value, offset: Value) {
        let is_vector = self.ty(value).is_vector();
        let kind: OpKind = if is_vector { Vector::Store.into() } else { MemRef::Store.into() };
        self.build(NewOp::new(kind).operands(&[value, pointer, offset]).fact(Fact::Proven));
    }

    fn read_strided(&mut self, pointer: Value, offset: Value, stride: Value, lanes: i64) -> Value {
        if lanes == 1 || self.constant_int(stride) == Some(1) {
            return self.read(pointer, offset, lanes);
        }
        if self.constant_int(stride) == Some(0) {
            let element = self.read(pointer, offset, 1);
            return self.splat(element, lanes);
        }
        let ty = lanes_of(self.ty(pointer).element(), lanes);
        let zeros = self.number(0.0, &ty);
        (0..lanes).fold(zeros, |vector, lane| {
            let distance = self.mul_imm(stride, lane);
            let stream = self.pointer(pointer, distance);
            let element = self.read(stream, offset, 1);
            let insert = NewOp::new(Vector::Insert).operands(&[element, vector]);
            self.value(insert.mixed("static_position", &[Mixed::Static(lane)]).result(ty.clone()))
        })
    }

    fn write_strided(&mut self, value: Value, pointer: Value, offset: Value, stride: Value) {
        if !self.ty(value).is_vector() || self.constant_int(stride) == Some(1) {
            return self.write(value, pointer, offset);
        }
        for lane in 0..self.ty(value).element_count().unwrap_or(0) {
            let (element, count) = (self.lane(value, lane), self.index(lane));
            let offset = self.advance(offset, count, stride);
            self.write(element, pointer, offset);
        }
    }

    fn read_masked(&mut self, pointer: Value, offset: Value, mask: Value) -> Value {
        let ty = self.ty(mask).with_element(self.ty(pointer).element().clone());
        let zeros = self.number(0.0, &ty);
        self.value(
            NewOp::new(Vector::MaskedLoad).operands(&[pointer, offset, mask, zeros]).result(ty),
        )
    }

    fn lane_mask(&mut self, first: Value, count: Value, element: &Type, lanes: i64) -> Value {
        // Lanes as wide as the data need no conversion to be its mask.
        let int = Type::int(element.width().unwrap_or(32).max(32));
        let [first, count] = [first, count].map(|it| {
            let narrow = self.resize_int(it, &int, true);
            self.splat(narrow, lanes)
        });
        let steps = (0..lanes).map(|lane| Attr::int(lane, int.clone()));
        let steps = self.constant_of(Dense::new(lanes_of(&int, lanes), steps).into());
        let numbers = self.add(first, steps);
        self.cmp(IntPredicate::Ult, numbers, count)
    }

    fn splat(&mut self, scalar: Value, lanes: i64) -> Value {
        let ty = lanes_of(self.ty(scalar), lanes);
        if lanes == 1 { scalar } else { self.cast(Vector::Broadcast, scalar, ty) }
    }

    fn fold(
        &mut self,
        range: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Builder, Value, &[Value]) -> Values,
    ) -> Values {
        match range.map(|it| self.constant_int(it)) {
            [Some(begin), Some(end), _] if end <= begin => inits.into(),
            [Some(begin), Some(end), Some(step)] if end - begin <= step => {
                body(self, range[0], inits)
            }
            _ => {
                let op = self.for_op(range, inits, body);
                self[op].facts.add(Fact::Scheduled);
                self[op].results.clone()
            }
        }
    }

    fn each(&mut self, range: [Value; 3], body: impl FnOnce(&mut Builder, Value)) {
        self.fold(range, &[], |b, counter, _| {
            body(b, counter);
            Values::new()
        });
    }

    fn up_to(&mut self, end: Value, step: i64) -> [Value; 3] {
        [self.index(0), end, self.index(step)]
    }

    fn either(
        &mut self,
        condition: Value,
        yes: impl FnOnce(&mut Builder),
        no: impl FnOnce(&mut Builder),
    ) {
        let yes = |b: &mut Builder| {
            yes(b);
            Values::new()
        };
        self.if_else(condition, yes, |b| {
            no(b);
            Values::new()
        });
    }
}
