//! The arithmetic of a contraction: what happens to two elements on their way into a sum.

use crate::prelude::*;
use irjit_ir::dialects::arith::FastMath;

/// One op with a single varying operand.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Step {
    kind: Arith,
    attrs: Attrs,
    result: Type,
    /// The position and value of the operand that never changes, if there are two.
    fixed: Option<(usize, Value)>,
}

/// Casts and arithmetic with fixed scalars, such as `alpha * x` or `extsi(x) - zero_point`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Chain(Vec<Step>);

/// Gives the value that stands for a scalar outside the loops, if it is the same in all of them.
pub(super) type Invariant<'a> = &'a dyn Fn(Value) -> Option<Value>;

impl Chain {
    /// The longest chain that ends in `value`, and the value that it starts from.
    fn ending_in(module: &Module, mut value: Value, invariant: Invariant) -> (Self, Value) {
        use Arith::*;
        let mut steps = Vec::new();
        while let Some(op) = module.defining_op(value).map(|op| &module[op])
            && let OpKind::Arith(kind) = op.kind
            && op.operands.iter().all(|&it| is_lane_type(module.ty(it)))
        {
            let (varying, fixed) = match (kind, &op.operands[..]) {
                (ExtSI | ExtUI | ExtF | TruncI | TruncF | SIToFP | UIToFP | NegF, &[x]) => {
                    (x, None)
                }
                (AddF | SubF | MulF | AddI | SubI | MulI, &[x, y]) => {
                    match (invariant(x), invariant(y)) {
                        (Some(x), None) => (y, Some((0, x))),
                        (None, Some(y)) => (x, Some((1, y))),
                        _ => break,
                    }
                }
                _ => break,
            };
            let result = module.ty(value).clone();
            steps.push(Step { kind, attrs: op.attrs.clone(), result, fixed });
            value = varying;
        }
        steps.reverse();
        (Self(steps), value)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Applies the chain to a scalar, or to each lane of a vector.
    pub fn apply(&self, b: &mut Builder, value: Value) -> Value {
        self.0.iter().fold(value, |value, step| {
            let mut operands = vec![value];
            let ty = b.ty(value).clone();
            if let Some((position, fixed)) = step.fixed {
                let is_vector = ty.is_vector();
                let spread = |b: &mut Builder| b.cast(Vector::Broadcast, fixed, ty.clone());
                operands.insert(position, if is_vector { spread(b) } else { fixed });
            }
            let op = NewOp::new(step.kind).operands(&operands).attrs(step.attrs.clone());
            b.value(op.result(ty.with_element(step.result.clone())))
        })
    }

    /// How the chain widens its integer, if that is all that it does.
    pub fn extension(&self) -> Option<Arith> {
        let kind = self.0.first()?.kind;
        let is_extension = matches!(kind, Arith::ExtSI | Arith::ExtUI);
        (is_extension && self.0.iter().all(|step| step.kind == kind)).then_some(kind)
    }
}

/// `sum ± scale(factors[0](x) * factors[1](y))`
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Product {
    pub factors: [Chain; 2],
    pub scale: Chain,
    /// The type of the product and of the sum.
    pub ty: Type,
    pub subtracts: bool,
    /// Whether the multiplication and the addition may round once.
    pub may_fuse: bool,
    /// Whether the terms may be added in any order.
    pub may_reorder: bool,
}

impl Product {
    /// How `next` comes from the running sum, which `is_sum` knows, with that sum and the two
    /// values that its factors start from.
    pub fn of(
        module: &Module,
        next: Value,
        is_sum: &dyn Fn(Value) -> bool,
        invariant: Invariant,
    ) -> Option<(Self, Value, [Value; 2])> {
        let ty = module.ty(next).clone();
        let add = &module[module.defining_op(next)?];
        let subtracts = add.is(Arith::SubF) || add.is(Arith::SubI);
        let adds = add.is(Arith::AddF) || add.is(Arith::AddI);
        let (sum, term) = match add.operands[..] {
            [sum, term] if (adds || subtracts) && is_sum(sum) => (sum, term),
            [term, sum] if adds && is_sum(sum) => (sum, term),
            _ => return None,
        };
        let (scale, product) = Chain::ending_in(module, term, invariant);
        let kind = if ty.is_float() { Arith::MulF } else { Arith::MulI };
        let multiply = module.defined_by(product, kind)?;
        let [(first, x), (second, y)] =
            multiply.first_operands().map(|it| Chain::ending_in(module, it, invariant));
        let allows = |op: &Operation, flag| {
            !ty.is_float()
                || op.attrs.keyword("fastmath").is_some_and(|it: FastMath| it.contains(flag))
        };
        let may_fuse = allows(add, FastMath::CONTRACT) && allows(multiply, FastMath::CONTRACT);
        let may_reorder = allows(add, FastMath::REASSOC);
        let is_native = is_lane_type(&ty) && !(ty.is_float() && ty.width() < Some(32));
        let fits = is_native && *module.ty(product) == ty && x != y && ![x, y].contains(&sum);
        let factors = [first, second];
        fits.then_some((Self { factors, scale, ty, subtracts, may_fuse, may_reorder }, sum, [x, y]))
    }

    /// The scalars from outside the loops.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let steps = self.factors.iter_mut().chain([&mut self.scale]).flat_map(|it| &mut it.0);
        steps.filter_map(|step| step.fixed.as_mut().map(|(_, value)| value))
    }

    /// The next sum, from scalars or vectors that have been through their factors' chains.
    pub fn accumulate(&self, b: &mut Builder, sum: Value, [x, y]: [Value; 2]) -> Value {
        if self.ty.is_float() && self.may_fuse && self.scale.is_empty() {
            let x = if self.subtracts { b.unary(Arith::NegF, x) } else { x };
            return b.value(NewOp::new(Math::Fma).operands(&[x, y, sum]).result(b.ty(sum).clone()));
        }
        let product = b.binary(if self.ty.is_float() { Arith::MulF } else { Arith::MulI }, x, y);
        let term = self.scale.apply(b, product);
        match (self.subtracts, self.ty.is_float()) {
            (true, true) => b.binary(Arith::SubF, sum, term),
            (true, false) => b.sub(sum, term),
            (false, _) => self.add(b, sum, term),
        }
    }

    pub fn add(&self, b: &mut Builder, x: Value, y: Value) -> Value {
        b.binary(if self.ty.is_float() { Arith::AddF } else { Arith::AddI }, x, y)
    }
}

/// Whether a vector of this scalar lies in memory as an array of it does.
pub(super) fn is_lane_type(ty: &Type) -> bool {
    (ty.is_float() || ty.is_signless_int()) && matches!(ty.width(), Some(8 | 16 | 32 | 64))
}
