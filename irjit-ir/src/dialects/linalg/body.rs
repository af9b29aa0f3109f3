//! The bodies of named ops, which their custom form leaves out.

use super::{Conversion, ElementwiseKind as Kind, Linalg};
use crate::diagnostic::count;
use crate::dialects::prelude::*;
use crate::dialects::{Arith, Complex, Math};
use crate::source::Span;
use std::cmp::Ordering;

/// What a named op computes from one element of each operand.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// The input.
    Same,
    /// The input, in the output's type.
    Convert,
    /// This function of the inputs.
    Apply(Kind),
    /// The function that the `kind` attribute names.
    ByKind,
    /// `out + a * b`, in the output's type.
    MulAdd,
    /// `out + (a - a_zero) * (b - b_zero)`, in the output's type.
    Quantised,
    /// This function of the output and the first input. The second only gives the window's size.
    Pool(Kind),
    /// A number between the first two inputs, from the indices and a seed.
    Random,
}

impl Formula {
    /// How many inputs it takes.
    pub fn input_count(self, attrs: &Attrs) -> usize {
        match self {
            Self::Same | Self::Convert => 1,
            Self::Apply(Kind::Select) | Self::Random => 3,
            Self::Apply(kind) => 1 + usize::from(kind.number() >= Kind::Add.number()),
            Self::ByKind => {
                attrs.keyword("kind").map_or(0, |it| Self::Apply(it).input_count(attrs))
            }
            Self::MulAdd | Self::Pool(_) => 2,
            Self::Quantised => 4,
        }
    }
}

/// Why a body cannot be built, in words that follow the op's name.
type Built<T = Value> = Result<T, String>;

/// A body that is being built.
pub(super) struct Body<'m> {
    module: &'m mut Module,
    block: Block,
    span: Span,
}

impl<'m> Body<'m> {
    /// An empty body whose arguments are elements of operands of these types.
    pub fn new(module: &'m mut Module, operands: &[Type], span: Span) -> Self {
        let region = module.new_region();
        let block = module.new_block(region, operands.iter().map(super::element_type).cloned());
        Self { module, block, span }
    }

    pub fn args(&self) -> Values {
        self.module[self.block].args.clone()
    }

    /// Appends an op that has one result.
    pub fn value(&mut self, new: NewOp) -> Value {
        let op = self.module.create(new, self.span);
        self.module.push(self.block, op);
        self.module[op].result()
    }

    /// Ends the body with a yield.
    pub fn finish(self, result: Value) -> Region {
        let op = self.module.create(NewOp::new(Linalg::Yield).operand(result), self.span);
        self.module.push(self.block, op);
        self.module[self.block].parent
    }

    /// Fills the body with `formula`.
    pub fn compute(mut self, formula: Formula, attrs: &Attrs) -> Built<Region> {
        let (args, wanted) = (self.args(), formula.input_count(attrs));
        if args.len() != wanted + 1 {
            let found = args.len();
            return Err(format!(
                "needs {} and one output, but has {found} operands",
                count(wanted, "input")
            ));
        }
        let (inputs, out) = (&args[..wanted], args[wanted]);
        let ty = self.module.ty(out).clone();
        let conversion = match formula {
            Formula::Pool(Kind::MaxUnsigned | Kind::MinUnsigned) => Conversion::Unsigned,
            _ => attrs.keyword("cast").unwrap_or(Conversion::Signed),
        };
        let input = |body: &mut Self, at: usize| body.convert(inputs[at], &ty, conversion);
        let result = match formula {
            Formula::Same => inputs[0],
            Formula::Convert => input(&mut self, 0)?,
            Formula::Apply(kind) => self.apply(kind, inputs)?,
            Formula::ByKind => {
                self.apply(attrs.keyword("kind").ok_or("needs a `kind`")?, inputs)?
            }
            Formula::MulAdd | Formula::Quantised => {
                let mut factors = [out; 2];
                for (at, factor) in factors.iter_mut().enumerate() {
                    *factor = input(&mut self, at)?;
                    if matches!(formula, Formula::Quantised) {
                        let zero = input(&mut self, at + 2)?;
                        *factor = self.apply(Kind::Sub, &[*factor, zero])?;
                    }
                }
                let product = self.apply(Kind::Mul, &factors)?;
                self.apply(Kind::Add, &[out, product])?
            }
            Formula::Pool(kind) => {
                let element = input(&mut self, 0)?;
                self.apply(kind, &[out, element])?
            }
            Formula::Random => {
                let number = self.random(inputs[0], inputs[1], inputs[2])?;
                self.convert(number, &ty, Conversion::Signed)?
            }
        };
        Ok(self.finish(result))
    }

    fn constant(&mut self, value: Attr) -> Value {
        self.value(NewOp::new(Arith::Constant).results(value.ty()).attr("value", value))
    }

    fn op(&mut self, kind: impl Into<OpKind>, operands: &[Value], ty: &Type) -> Value {
        self.value(NewOp::new(kind).operands(operands).result(ty.clone()))
    }

    fn apply(&mut self, kind: Kind, operands: &[Value]) -> Built {
        let ty = self.module.ty(operands[operands.len() - 1]).clone();
        let compared = &operands[usize::from(kind == Kind::Select)..];
        let op =
            scalar_op(kind, &ty).filter(|_| compared.iter().all(|&it| *self.module.ty(it) == ty));
        let Some(op) = op else {
            let types: Vec<_> =
                operands.iter().map(|&it| format!("`{}`", self.module.ty(it))).collect();
            let name = Kind::DEF.cases[kind as usize].0;
            return Err(format!("cannot compute `{name}` of {}", types.join(" and ")));
        };
        Ok(match (kind, &ty) {
            (Kind::Square, _) => self.op(op, &[operands[0]; 2], &ty),
            (Kind::Reciprocal, &Type::Float(float)) => {
                let one = self.constant(Attr::float(1.0, float));
                self.op(op, &[one, operands[0]], &ty)
            }
            _ => self.op(op, operands, &ty),
        })
    }

    fn convert(&mut self, value: Value, to: &Type, conversion: Conversion) -> Built {
        let from = self.module.ty(value).clone();
        let pick =
            |signed, unsigned| if conversion == Conversion::Signed { signed } else { unsigned };
        let is_int = Type::is_signless_int;
        let op = match (&from, to, from.width().cmp(&to.width())) {
            _ if from == *to => return Ok(value),
            (_, Type::Complex(part), _) => return self.make_complex(value, part, to, conversion),
            (Type::Index, ..) if is_int(to) => Arith::IndexCast,
            (Type::Float(_), ..) if is_int(to) => pick(Arith::FPToSI, Arith::FPToUI),
            (_, Type::Float(_), _) if is_int(&from) => pick(Arith::SIToFP, Arith::UIToFP),
            (Type::Float(_), Type::Float(_), Ordering::Less) => Arith::ExtF,
            (Type::Float(_), Type::Float(_), Ordering::Greater) => Arith::TruncF,
            (.., Ordering::Less) if is_int(&from) && is_int(to) => pick(Arith::ExtSI, Arith::ExtUI),
            (.., Ordering::Greater) if is_int(&from) && is_int(to) => Arith::TruncI,
            _ => return Err(format!("cannot convert `{from}` to `{to}`")),
        };
        Ok(self.op(op, &[value], to))
    }

    fn make_complex(&mut self, value: Value, part: &Type, to: &Type, how: Conversion) -> Built {
        let &Type::Float(float) = part else { return Err(format!("cannot convert to `{to}`")) };
        let parts = match self.module.ty(value).clone() {
            Type::Complex(from) => {
                [Complex::Re, Complex::Im].map(|it| self.op(it, &[value], &from))
            }
            _ => [value, self.constant(Attr::float(0.0, float))],
        };
        let parts = [self.convert(parts[0], part, how)?, self.convert(parts[1], part, how)?];
        Ok(self.op(Complex::Create, &parts, to))
    }

    /// A linear congruential step for each index, scaled from the range of `i32` to `min..max`.
    fn random(&mut self, min: Value, max: Value, seed: Value) -> Built {
        let mut state = seed;
        for dim in 0..2 {
            let index = NewOp::new(Linalg::Index).attr("dim", Attr::i64(dim)).result(Type::Index);
            let index = self.value(index);
            let index = self.op(Arith::IndexCast, &[index], &Type::I32);
            state = self.apply(Kind::Add, &[index, state])?;
            for (kind, constant) in [(Kind::Mul, 1_103_515_245), (Kind::Add, 12_345)] {
                let constant = self.constant(Attr::int(constant, Type::I32));
                state = self.apply(kind, &[state, constant])?;
            }
        }
        let [half, scale] = [f64::from(i32::MAX), 2.328_306_4e-10]
            .map(|it| self.constant(Attr::float(it, FloatKind::F64)));
        let signed = self.op(Arith::SIToFP, &[state], &Type::F64);
        let steps = self.apply(Kind::Add, &[half, signed])?;
        let range = self.apply(Kind::Sub, &[max, min])?;
        let step = self.apply(Kind::Mul, &[range, scale])?;
        let offset = self.apply(Kind::Mul, &[steps, step])?;
        self.apply(Kind::Add, &[offset, min])
    }
}

/// A body, with the module that it is in.
type Placed<'m> = (&'m Module, Block);

/// Whether the body `found` computes as `usual` does. Its constants may stand outside it.
pub(super) fn is_same(usual: Placed<'_>, found: Placed<'_>) -> bool {
    let steps = |(module, block): Placed<'_>| {
        module[block].ops.iter().filter(|&&op| !module[op].is(Arith::Constant)).count()
    };
    let yielded =
        |(module, block): Placed<'_>| module[module.terminator(block)].operands.first().copied();
    // A yield of the wrong number of values is an error of its own.
    steps(usual) == steps(found)
        && yielded(usual).zip(yielded(found)).is_none_or(|(a, b)| is_same_value(usual, a, found, b))
}

fn is_same_value(usual: Placed<'_>, a: Value, found: Placed<'_>, b: Value) -> bool {
    let position =
        |(module, block): Placed<'_>, value| module[block].args.iter().position(|&it| it == value);
    let Some((x, y)) = usual.0.defining_op(a).zip(found.0.defining_op(b)) else {
        return position(usual, a).is_some() && position(usual, a) == position(found, b);
    };
    let (x, y) = (&usual.0[x], &found.0[y]);
    let same = |(&a, &b): (&Value, &Value)| is_same_value(usual, a, found, b);
    x.kind == y.kind
        && usual.0.ty(a) == found.0.ty(b)
        && x.attrs.iter().all(|(name, value)| y.attrs.get(name) == Some(value))
        && (x.operands.iter().zip(&y.operands).all(same)
            || x.def().has(Traits::COMMUTATIVE)
                && x.operands.iter().rev().zip(&y.operands).all(same))
}

/// The op that computes `kind` on numbers of type `ty`.
fn scalar_op(kind: Kind, ty: &Type) -> Option<OpKind> {
    Some(match (kind, ty) {
        (Kind::Select, _) => Arith::Select.into(),
        (Kind::Add, Type::Complex(_)) => Complex::Add.into(),
        (Kind::Sub, Type::Complex(_)) => Complex::Sub.into(),
        (Kind::Mul, Type::Complex(_)) => Complex::Mul.into(),
        (Kind::Div, Type::Complex(_)) => Complex::Div.into(),
        (_, Type::Float(_)) => return float_op(kind),
        (Kind::Add, &Type::I1) => Arith::OrI.into(),
        (Kind::Mul, &Type::I1) => Arith::AndI.into(),
        (Kind::Sub | Kind::Div | Kind::DivUnsigned, &Type::I1) => return None,
        _ if !ty.is_signless_int() => return None,
        (Kind::Add, _) => Arith::AddI.into(),
        (Kind::Sub, _) => Arith::SubI.into(),
        (Kind::Mul, _) => Arith::MulI.into(),
        (Kind::Div, _) => Arith::DivSI.into(),
        (Kind::DivUnsigned, _) => Arith::DivUI.into(),
        (Kind::Max, _) => Arith::MaxSI.into(),
        (Kind::Min, _) => Arith::MinSI.into(),
        (Kind::MaxUnsigned, _) => Arith::MaxUI.into(),
        (Kind::MinUnsigned, _) => Arith::MinUI.into(),
        _ => return None,
    })
}

fn float_op(kind: Kind) -> Option<OpKind> {
    Some(match kind {
        Kind::Exp => Math::Exp.into(),
        Kind::Log => Math::Log.into(),
        Kind::Abs => Math::AbsF.into(),
        Kind::Ceil => Math::Ceil.into(),
        Kind::Floor => Math::Floor.into(),
        Kind::Round => Math::Round.into(),
        Kind::Sqrt => Math::Sqrt.into(),
        Kind::Rsqrt => Math::Rsqrt.into(),
        Kind::Tanh => Math::Tanh.into(),
        Kind::Erf => Math::Erf.into(),
        Kind::PowF => Math::PowF.into(),
        Kind::NegF => Arith::NegF.into(),
        Kind::Add => Arith::AddF.into(),
        Kind::Sub => Arith::SubF.into(),
        Kind::Mul | Kind::Square => Arith::MulF.into(),
        Kind::Div | Kind::Reciprocal => Arith::DivF.into(),
        Kind::Max | Kind::MaxUnsigned => Arith::MaximumF.into(),
        Kind::Min | Kind::MinUnsigned => Arith::MinimumF.into(),
        Kind::DivUnsigned | Kind::Select => return None,
    })
}
