//! Elementary functions become arithmetic that vectorises.
//!
//! No formula has a branch, a table or a fast-math flag, so a value's result is the same in a
//! vector and alone, at every level of optimisation. `docs/math.md` has their error bounds.

#[cfg(feature = "cuda")]
mod device;
mod exponential;
pub(crate) mod expr;
mod logarithm;
mod sine;

#[cfg(feature = "cuda")]
pub(crate) use device::{FOR_DEVICE, is_device_instruction};

use crate::prelude::*;
use expr::{Expr, Term};
use std::cell::RefCell;

pub(crate) const PASSES: &[Pass] =
    &[Pass::required("math", run).on(|op| matches!(op, OpKind::Math(_)))];

fn run(module: &mut Module, context: &Context) {
    let formulas = Formulas { has_fma: context.machine.has_fma };
    rewrite_inner_first(module, module.root, |b, id| {
        let OpKind::Math(kind) = b[id].kind else { return None };
        let (operands, element) =
            (b[id].operands.clone(), b.ty(b[id].operands[0]).element().clone());
        if !is_inlined(kind, &element) {
            return None;
        }
        let working = if element == Type::F64 { Type::F64 } else { Type::F32 };
        let sink = RefCell::new(b);
        let args: Vec<_> =
            operands.iter().map(|&it| Expr::new(&sink, it).to_float(working.clone())).collect();
        let results = formulas.apply(kind, &args);
        Some(results.into_iter().map(|it| it.to_float(element.clone()).value).collect())
    });
}

/// The rest are left to the C library.
fn is_inlined(kind: Math, element: &Type) -> bool {
    use Math::{Cos, Erf, Exp, Exp2, ExpM1, Log, Log1p, Log2, Log10, PowF, Sin, SinCos, Tanh};
    matches!(kind, Exp | Exp2 | ExpM1 | Log | Tanh)
        || *element != Type::F64
            && matches!(kind, Log2 | Log10 | Log1p | PowF | Erf | Sin | Cos | SinCos)
}

/// The functions, on `f32` and `f64`.
#[derive(Clone, Copy)]
struct Formulas {
    has_fma: bool,
}

impl Formulas {
    fn apply<'s>(self, kind: Math, args: &[Expr<'s>]) -> Vec<Expr<'s>> {
        let x = args[0];
        vec![match kind {
            Math::Exp => self.exp(x),
            Math::Exp2 => self.exp2(x),
            Math::ExpM1 => self.exp_minus_one(x),
            Math::Tanh => self.tanh(x),
            Math::Erf => self.erf(x),
            Math::Log => self.log(x),
            Math::Log2 => self.log2(x),
            Math::Log10 => self.log10(x),
            Math::Log1p => self.log_of_one_plus(x),
            Math::PowF => self.pow(x, args[1]),
            Math::Sin => self.sin(x),
            Math::Cos => self.cos(x),
            Math::SinCos => return vec![self.sin(x), self.cos(x)],
            _ => unreachable!("`{}` has no formula", kind.name()),
        }]
    }

    /// `x · factor + term`, rounded once if the CPU can.
    fn mul_add<'s>(self, x: Expr<'s>, factor: impl Term<'s>, term: impl Term<'s>) -> Expr<'s> {
        if self.has_fma { x.mul_add(factor, term) } else { x * factor + term }
    }

    /// The polynomial with these coefficients, the constant first.
    fn polynomial<'s>(self, x: Expr<'s>, coefficients: &[f64]) -> Expr<'s> {
        let terms = coefficients.iter().rev().map(|&it| x.like(it));
        terms.reduce(|sum, term| self.mul_add(sum, x, term)).unwrap_or(x)
    }
}

/// What the formulas need to know of `f32` or `f64`.
pub(super) struct Format {
    pub fraction_bits: i64,
    pub bias: i64,
    /// `ln 2` as a sum. The first part is so short that its product with an exponent is exact.
    ln2: [f64; 2],
}

impl Format {
    const SINGLE: Self =
        Self { fraction_bits: 23, bias: 127, ln2: [0.693145751953125, 1.4286068203094173e-6] };
    const DOUBLE: Self =
        Self { fraction_bits: 52, bias: 1023, ln2: [0.6931471803691238, 1.9082149292705877e-10] };

    pub fn of(x: Expr) -> Self {
        if x.element() == Type::F64 { Self::DOUBLE } else { Self::SINGLE }
    }

    fn is_double(&self) -> bool {
        self.bias == Self::DOUBLE.bias
    }

    /// Adding this to a smaller number rounds it to an integer, which the sum has in its low bits.
    fn rounder(&self) -> f64 {
        (3i64 << (self.fraction_bits - 1)) as f64
    }
}

/// `x`, or `limit` if that is less. A NaN stays. This form is one instruction on x86-64.
fn at_most(x: Expr, limit: f64) -> Expr {
    x.or_if(x.gt(limit), limit)
}

fn at_least(x: Expr, limit: f64) -> Expr {
    x.or_if(x.lt(limit), limit)
}
