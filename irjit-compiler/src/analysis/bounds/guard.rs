//! Conditions under which a check is sure to pass, and the code that tests them.

use super::polynomial::Polynomial;
use crate::analysis::loops::counting_loop;
use crate::prelude::*;

/// A condition on values that are known before a loop starts. "Never" is `None` wherever one is given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Guard {
    /// This `i1` has that value.
    Is(Value, bool),
    /// This is not negative. An induction variable in it, or a quotient of one, stands for its last value.
    NotNegative(Polynomial),
    /// All of these hold: always, if there are none.
    All(Vec<Guard>),
    /// Either holds.
    Either(Box<[Guard; 2]>),
}

/// Bits that a coefficient may have, and that a monomial may have, so that no sum overflows `i128`.
const COEFFICIENT_BITS: u32 = 40;
const MONOMIAL_BITS: usize = 80;

impl Guard {
    pub const ALWAYS: Self = Self::All(Vec::new());

    /// `polynomial ≥ 0`, if that can be tested.
    pub fn not_negative(polynomial: Polynomial) -> Option<Self> {
        let limit = |is_constant| if is_constant { 120 } else { COEFFICIENT_BITS };
        let fits = polynomial
            .terms()
            .iter()
            .all(|(monomial, it)| it.unsigned_abs() >> limit(monomial.is_empty()) == 0);
        fits.then_some(Self::NotNegative(polynomial))
    }

    pub fn and(self, other: Self) -> Self {
        let parts = |guard| if let Self::All(parts) = guard { parts } else { vec![guard] };
        let mut all = parts(self);
        all.extend(parts(other));
        Self::All(all)
    }

    /// One or the other. `second` is not worked out if `first` always holds.
    pub fn either(first: Option<Self>, second: impl FnOnce() -> Option<Self>) -> Option<Self> {
        if first == Some(Self::ALWAYS) {
            return first;
        }
        match (first, second()) {
            (Some(first), Some(second)) if second != Self::ALWAYS => {
                Some(Self::Either(Box::new([first, second])))
            }
            (first, second) => second.or(first),
        }
    }

    /// Builds the test. `stands_for` gives the value of each variable that is no such quotient.
    pub fn build(
        &self,
        b: &mut Builder,
        stands_for: &mut dyn FnMut(&mut Builder, Value) -> Value,
    ) -> Value {
        match self {
            Self::Is(condition, true) => *condition,
            Self::Is(condition, false) => b.not(*condition),
            Self::NotNegative(polynomial) => build_comparison(b, polynomial, stands_for)
                .unwrap_or_else(|| build_sign_test(b, polynomial, stands_for)),
            Self::All(parts) => {
                let tests: Vec<_> =
                    strongest(parts).into_iter().map(|part| part.build(b, stands_for)).collect();
                b.all(&tests)
            }
            Self::Either(sides) => {
                let (first, second) =
                    (sides[0].build(b, stands_for), sides[1].build(b, stands_for));
                b.or(first, second)
            }
        }
    }
}

/// The loop whose induction variable, divided by a constant, is `value`. The quotient rises with it,
/// unless the division is unsigned and the loop begins below zero.
pub(super) fn quotient_of_loop(module: &Module, value: Value) -> Option<scf::For> {
    use Arith::*;
    let op = module.defining_op(value)?;
    let arith::Binary { lhs, rhs } = arith::Binary::cast(module, op)?;
    let constant = module.constant_int(rhs)?;
    let is_division = match module[op].kind {
        OpKind::Arith(DivSI | DivUI | FloorDivSI) => constant > 0,
        OpKind::Arith(ShRSI | ShRUI) => (0..module.ty(lhs).width()?.into()).contains(&constant),
        _ => false,
    };
    counting_loop(module, lhs).filter(|it| is_division && !it.is_unsigned)
}

fn value_of(
    b: &mut Builder,
    variable: Value,
    stands_for: &mut dyn FnMut(&mut Builder, Value) -> Value,
) -> Value {
    let Some(op) = quotient_of_loop(b, variable).and(b.defining_op(variable)) else {
        return stands_for(b, variable);
    };
    let arith::Binary { lhs, rhs } = arith::Binary::of(b, op);
    let (constant, ty) = (b.constant_int(rhs).unwrap_or(1), b.ty(rhs).clone());
    let mut map = ValueMap::from_iter([(lhs, stands_for(b, lhs)), (rhs, b.int(constant, &ty))]);
    let copy = b.copy(op, &mut map);
    b[copy].result()
}

/// Leaves out each part that another implies by having a smaller constant.
fn strongest(parts: &[Guard]) -> Vec<&Guard> {
    let mut kept = Vec::<&Guard>::new();
    let mut least = FxHashMap::default();
    for part in parts {
        let Guard::NotNegative(polynomial) = part else {
            kept.push(part);
            continue;
        };
        let (constant, variable) = polynomial.constant_and_rest();
        let (at, smallest) = least.entry(variable).or_insert_with(|| {
            kept.push(part);
            (kept.len() - 1, constant)
        });
        if constant < *smallest {
            (kept[*at], *smallest) = (part, constant);
        }
    }
    kept
}

/// Most guards only compare two values, or one with a constant, which needs no wide arithmetic.
fn build_comparison(
    b: &mut Builder,
    polynomial: &Polynomial,
    stands_for: &mut dyn FnMut(&mut Builder, Value) -> Value,
) -> Option<Value> {
    let (constant, terms) = polynomial.constant_and_rest();
    let constant = i64::try_from(constant).ok().filter(|&it| it != i64::MIN)?;
    terms.iter().all(|(monomial, _)| monomial.len() == 1).then_some(())?;
    let mut value = |b: &mut Builder, monomial: &[Value]| {
        let value = value_of(b, monomial[0], stands_for);
        b.resize_int(value, &Type::Index, true)
    };
    let (larger, smaller) = match (terms, constant) {
        ([(larger, 1)], _) => (value(b, larger), b.index(-constant)),
        ([(smaller, -1)], _) => (b.index(constant), value(b, smaller)),
        ([(larger, 1), (smaller, -1)] | [(smaller, -1), (larger, 1)], -1 | 0) => {
            (value(b, larger), value(b, smaller))
        }
        _ => return None,
    };
    let strictly = terms.len() == 2 && constant == -1;
    Some(b.cmp(if strictly { IntPredicate::Sgt } else { IntPredicate::Sge }, larger, smaller))
}

fn build_sign_test(
    b: &mut Builder,
    polynomial: &Polynomial,
    stands_for: &mut dyn FnMut(&mut Builder, Value) -> Value,
) -> Value {
    let mut tests = Vec::new();
    let mut sum = b.int(0, &Type::I128);
    for (monomial, coefficient) in polynomial.terms() {
        let mut term = b.int(*coefficient, &Type::I128);
        for &variable in monomial {
            let value = value_of(b, variable, stands_for);
            let value = b.resize_int(value, &Type::I64, true);
            if monomial.len() > 1 {
                let half = 1 << (MONOMIAL_BITS / monomial.len());
                let shifted = b.binary_imm(Arith::AddI, value, half);
                tests.push(b.cmp_imm(IntPredicate::Ult, shifted, 2 * half));
            }
            let wide = b.resize_int(value, &Type::I128, true);
            term = b.mul(wide, term);
        }
        sum = b.add(sum, term);
    }
    tests.push(b.cmp_imm(IntPredicate::Sge, sum, 0));
    b.all(&tests)
}
