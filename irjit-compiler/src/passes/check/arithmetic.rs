//! Checks on division, loop steps and assertions.

use crate::analysis::bounds::range;
use crate::prelude::*;
use irjit_ir::dialects::vector::CombiningKind;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite(module, module.root, |b, id| {
        match b[id].kind {
            _ if b[id].facts.has(Fact::Proven) => {}
            OpKind::Arith(kind) if kind.def().effects == Effects::Checked => {
                check_division(b, id, kind)
            }
            OpKind::Math(Math::IPowI) => {
                let math::Power { base, exponent: power } = math::Power::of(b, id);
                let base_is_fine = b.cmp_imm(IntPredicate::Ne, base, 0);
                let power_is_fine = b.cmp_imm(IntPredicate::Sge, power, 0);
                let fine = b.or(base_is_fine, power_is_fine);
                check_lanes(b, fine, "zero is raised to a negative power");
            }
            OpKind::Scf(Scf::For) => {
                let scf::For { step, is_unsigned, .. } = scf::For::of(b, id);
                let above = if is_unsigned { IntPredicate::Ugt } else { IntPredicate::Sgt };
                let positive = b.cmp_imm(above, step, 0);
                let shown = b.resize_int(step, &Type::Index, true);
                b.check(
                    positive,
                    Hazard::Assertion,
                    "the loop's step {} is not positive",
                    &[shown],
                );
            }
            OpKind::Cf(Cf::Assert) => {
                let cf::Assert { condition, message } = cf::Assert::of(b, id);
                let text = message.as_bytes().unwrap_or_default();
                let message = format!("assertion failed: {}", String::from_utf8_lossy(text));
                b.check_fragments(condition, Hazard::Assertion, [&*message], &[]);
                return Some(Values::new());
            }
            OpKind::Ub(Ub::Unreachable) => {
                let never = b.bool(false);
                b.check(never, Hazard::Assertion, "`ub.unreachable` was reached", &[]);
            }
            _ => {}
        }
        None
    });
}

fn check_division(b: &mut Builder, id: Op, kind: Arith) {
    let arith::Binary { lhs: dividend, rhs: divisor } = arith::Binary::of(b, id);
    let ty = b.ty(divisor).clone();
    b[id].facts.add(Fact::Proven);
    let splat = b.constant(divisor).and_then(Attr::as_dense).filter(|it| it.is_splat());
    if b.constant_int(divisor).or_else(|| splat?.get(0).as_int()).is_some_and(|it| it > 0) {
        return;
    }

    let not_zero = b.cmp_imm(IntPredicate::Ne, divisor, 0);
    let is_remainder = matches!(kind, Arith::RemSI | Arith::RemUI);
    check_lanes(b, not_zero, if is_remainder { "remainder by zero" } else { "division by zero" });
    match kind {
        Arith::DivSI | Arith::CeilDivSI | Arith::FloorDivSI => {
            let least = BigInt::from(1) << (ty.element().width().unwrap_or(1) - 1);
            let least = b.splat_of(Attr::big_int(least, ty.element().clone()), &ty);
            let not_least = b.cmp(IntPredicate::Ne, dividend, least);
            let not_minus_one = b.cmp_imm(IntPredicate::Ne, divisor, -1);
            let fits = b.or(not_least, not_minus_one);
            check_lanes(b, fits, "the least integer divided by -1 overflows");
        }
        // `MIN % -1` is zero, as is any remainder by 1, but the hardware traps on it.
        Arith::RemSI if ty.element().width() == Some(1) => b[id].kind = Arith::RemUI.into(),
        Arith::RemSI if range::of_value(b, divisor).is_none_or(|[least, _]| least < 0) => {
            let (is_minus_one, one) = (b.cmp_imm(IntPredicate::Eq, divisor, -1), b.int(1, &ty));
            let harmless = b.select(is_minus_one, one, divisor);
            b[id].set(arith::Binary::rhs, harmless);
        }
        _ => {}
    }
}

/// Checks that a condition holds, in every lane if it is a vector.
fn check_lanes(b: &mut Builder, mut holds: Value, message: &str) {
    if b.ty(holds).is_vector() {
        let flat = Type::vector(&[b.ty(holds).element_count().unwrap_or(1)], Type::I1);
        let lanes = b.cast(Vector::ShapeCast, holds, flat);
        holds = b.value(
            NewOp::new(Vector::Reduction)
                .operand(lanes)
                .with(vector::Reduction::kind, CombiningKind::And)
                .result(Type::I1),
        );
    }
    b.check(holds, Hazard::Arithmetic, message, &[]);
}

/// Looks through a select that replaces only -1, as a remainder's check puts before its `divisor`.
pub(crate) fn written_divisor(module: &Module, divisor: Value) -> Value {
    let written = || {
        let select = arith::Select::cast(module, module.defining_op(divisor)?)?;
        let test = module.defining_op(select.condition)?;
        let arith::Binary { lhs, rhs } = arith::Binary::cast(module, test)?;
        let is_equality = arith::CmpI::cast(module, test)?.predicate == IntPredicate::Eq;
        (is_equality && lhs == select.if_false && module.constant_int(rhs) == Some(-1))
            .then_some(lhs)
    };
    written().unwrap_or(divisor)
}
