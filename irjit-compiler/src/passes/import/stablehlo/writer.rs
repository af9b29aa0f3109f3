//! Loops, memory and complex numbers for [`Expr`], so that a routine reads as the algorithm does.

pub(super) use crate::passes::lower::math::expr::{Expr, Term};

use super::scalar;
use crate::passes::lower::math::expr::Sink;
use crate::prelude::*;
use irjit_ir::dialects::complex::part_of;
use std::cell::RefCell;

/// Where the expressions and statements of a routine go.
#[derive(Clone, Copy)]
pub(super) struct Writer<'s>(&'s dyn Sink);

pub(super) fn write<T>(b: &mut Builder, routine: impl FnOnce(Writer) -> T) -> T {
    routine(Writer(&RefCell::new(b)))
}

impl<'s> Writer<'s> {
    pub fn of(self, value: Value) -> Expr<'s> {
        Expr::new(self.0, value)
    }

    pub fn all(self, values: &[Value]) -> Vec<Expr<'s>> {
        values.iter().map(|&it| self.of(it)).collect()
    }

    /// What `build` makes with the builder itself.
    pub fn make(self, build: &dyn Fn(&mut Builder) -> Value) -> Expr<'s> {
        let mut made = None;
        self.0.with(&mut |b| made = Some(build(b)));
        self.of(made.expect("a sink calls what it is given"))
    }

    pub fn index(self, number: i64) -> Expr<'s> {
        self.make(&|b| b.index(number))
    }

    pub fn bool(self, value: bool) -> Expr<'s> {
        self.make(&|b| b.bool(value))
    }

    pub fn number(self, number: f64, ty: &Type) -> Expr<'s> {
        self.make(&|b| scalar::number(b, number, ty))
    }

    /// A loop from `lower` up to `upper`. `body` gets the index and the carried values.
    pub fn fold(
        self,
        [lower, upper]: [Expr<'s>; 2],
        inits: &[Expr<'s>],
        body: &dyn Fn(Expr<'s>, &[Expr<'s>]) -> Vec<Expr<'s>>,
    ) -> Vec<Expr<'s>> {
        let (mut blocks, mut args, mut results) = (None, Values::new(), Values::new());
        self.0.with(&mut |b| {
            let range = [lower.value, upper.value, b.index(1)];
            let op = b.for_op(range, &values(inits), |_, _, carried| carried.into());
            let inner = b.body(op);
            (args, results) = (b[inner].args.clone(), b[op].results.clone());
            b.take_ops(inner);
            blocks = Some(std::mem::replace(&mut b.block, inner));
        });
        let next = values(&body(self.of(args[0]), &self.all(&args[1..])));
        self.leave(blocks, &next);
        self.all(&results)
    }

    pub fn each(self, range: [Expr<'s>; 2], body: &dyn Fn(Expr<'s>)) {
        self.fold(range, &[], &|index, _| {
            body(index);
            Vec::new()
        });
    }

    /// Statements that run only if `condition` holds.
    pub fn when(self, condition: Expr<'s>, body: &dyn Fn()) {
        let mut outer = None;
        self.0.with(&mut |b| {
            let [yes, no] = [(); 2].map(|()| b.yielding_region(&[], |_, _| Values::new()));
            b.build(NewOp::new(Scf::If).operand(condition.value).region(yes).region(no));
            let inner = b.entry(yes);
            b.take_ops(inner);
            outer = Some(std::mem::replace(&mut b.block, inner));
        });
        body();
        self.leave(outer, &[]);
    }

    /// Ends the current block, and goes on in `outer`.
    fn leave(self, outer: Option<Block>, yielded: &[Value]) {
        self.0.with(&mut |b| {
            b.build(NewOp::new(Scf::Yield).group(yielded));
            b.block = outer.unwrap_or(b.block);
        });
    }

    /// A loop over the indices below a constant.
    pub fn times(self, count: i64, body: &dyn Fn(Expr<'s>)) {
        if count == 1 {
            body(self.index(0))
        } else {
            self.each([self.index(0), self.index(count)], body)
        }
    }

    /// `start` plus the sum of `term` over a range.
    pub fn sum(
        self,
        range: [Expr<'s>; 2],
        start: Expr<'s>,
        term: &dyn Fn(Expr<'s>) -> Expr<'s>,
    ) -> Expr<'s> {
        self.fold(range, &[start], &|index, sum| vec![sum[0] + term(index)])[0]
    }
}

pub(super) fn values(list: &[Expr]) -> Values {
    list.iter().map(|it| it.value).collect()
}

/// Calls `routine` for each position below `sizes`.
pub(super) fn for_each(
    b: &mut Builder,
    sizes: &[Value],
    routine: &dyn for<'s> Fn(Writer<'s>, &[Expr<'s>]),
) {
    b.nest(sizes, &mut |b, position| write(b, |w| routine(w, &w.all(position))));
}

/// Memory of its own with the elements of a tensor.
pub(super) fn to_memory(b: &mut Builder, tensor: Value) -> Value {
    let ty = Type::memref(b.ty(tensor).shape(), b.ty(tensor).element().clone());
    b.cast(Bufferization::ToBuffer, tensor, ty)
}

pub(super) fn to_tensor(b: &mut Builder, memory: Value) -> Value {
    let ty = Type::tensor(b.ty(memory).shape(), b.ty(memory).element().clone());
    b.cast(Bufferization::ToTensor, memory, ty)
}

impl<'s> Expr<'s> {
    /// An element of this tensor or memref.
    pub(super) fn at(self, position: &[Self]) -> Self {
        let position = values(position);
        self.then(|b, it| {
            if b.ty(it).is_tensor() { b.extract(it, &position) } else { b.load(it, &position) }
        })
    }

    /// Stores an element of this memref.
    pub(super) fn set(self, position: &[Self], element: Self) {
        self.then(|b, it| {
            b.store(element.value, it, &values(position));
            it
        });
    }

    /// This integer as another type, extended with zeros.
    pub(super) fn resized(self, ty: Type) -> Self {
        self.then(|b, it| b.resize_int(it, &ty, false))
    }

    pub(super) fn least(self, other: impl Term<'s>) -> Self {
        self.binary(Arith::MinSI, other)
    }

    pub(super) fn shift_right(self, bits: i64) -> Self {
        self.binary(Arith::ShRUI, bits)
    }

    /// The quotient and the remainder of an index and a positive number.
    pub(super) fn divided(self, divisor: impl Term<'s>) -> (Self, Self) {
        let divisor = divisor.beside(self).value;
        let [quotient, remainder] =
            [Arith::DivUI, Arith::RemUI].map(|kind| self.then(|b, it| b.divide(kind, it, divisor)));
        (quotient, remainder)
    }

    pub(super) fn is_complex(self) -> bool {
        matches!(self.element(), Type::Complex(_))
    }

    /// The complex number whose real part this is.
    pub(super) fn plus_i(self, im: impl Term<'s>) -> Self {
        let im = im.beside(self).value;
        self.then(|b, re| scalar::complex(b, re, im))
    }

    fn part(self, kind: Complex, otherwise: Self) -> Self {
        let Some(ty) = part_of(&self.element()) else { return otherwise };
        self.then(|b, it| match b.defined_by(it, Complex::Create) {
            Some(parts) => parts.operands[usize::from(kind == Complex::Im)],
            None => b.cast(kind, it, ty.clone()),
        })
    }

    pub(super) fn re(self) -> Self {
        self.part(Complex::Re, self)
    }

    pub(super) fn im(self) -> Self {
        if self.is_complex() { self.part(Complex::Im, self) } else { self.like(0.0) }
    }

    pub(super) fn conj(self) -> Self {
        if self.is_complex() { self.re().plus_i(-self.im()) } else { self }
    }

    /// This number or this complex one, as a number of the type `ty`.
    pub(super) fn converted(self, ty: &Type) -> Self {
        let own = self.element();
        self.then(|b, it| scalar::convert(b, it, &own, ty))
    }

    /// The polynomial with these coefficients, the highest first.
    pub(super) fn polynomial(self, coefficients: &[f64]) -> Self {
        coefficients[1..].iter().fold(self.like(coefficients[0]), |sum, &next| sum * self + next)
    }
}
