//! The expectations of StableHLO's own tests, with the tolerances of its interpreter.

use super::writer::{Expr, write};
use super::{Site, arrays, hlo, layout};
use crate::prelude::*;

#[derive(Clone, Copy)]
enum Tolerance {
    Exact,
    Distance(f64),
    Ulps { least: i64, most: i64 },
}

impl Tolerance {
    fn of(module: &Module, site: &Site, kind: Expect) -> Self {
        // As a `custom_call`, an expectation is looser than as an op.
        let stated = hlo::Tolerance::cast(module, &site.op);
        match (kind, stated) {
            _ if site.inputs[0].element().is_int_or_index() => Self::Exact,
            (Expect::Eq | Expect::EqConst, _) => Self::Exact,
            (Expect::Close, None) => Self::Ulps { least: 0, most: 3 },
            (Expect::Close, Some(it)) => Self::Ulps {
                least: it.least_ulps.and_then(|it| it.as_int()).unwrap_or(0),
                most: it.most_ulps.and_then(|it| it.as_int()).unwrap_or(1),
            },
            (_, None) => Self::Distance(1e-3),
            (_, Some(it)) => {
                Self::Distance(it.distance.and_then(|it| it.as_float()).unwrap_or(1e-4))
            }
        }
    }

    fn admits<'s>(self, found: Expr<'s>, wanted: Expr<'s>) -> Expr<'s> {
        match self {
            _ if found.is_complex() => {
                self.admits(found.re(), wanted.re()) & self.admits(found.im(), wanted.im())
            }
            Self::Exact => found.eq(wanted),
            Self::Distance(most) => {
                let distance = (found.to_float(Type::F64) - wanted.to_float(Type::F64)).abs();
                distance.like(most).ge(distance)
                    | found.eq(wanted)
                    | (found.is_nan() & wanted.is_nan())
            }
            Self::Ulps { least, most } => {
                let rank = |x: Expr<'s>| {
                    let magnitude = x.abs().bits().resized(Type::I128);
                    magnitude.or_if(x.lt(0.0), magnitude * -1)
                };
                let distance = (rank(found) - rank(wanted)).unary(Math::AbsI);
                let is_near = distance.ge(least) & !distance.gt(most);
                let is_same = found.eq(wanted) | (found.is_nan() & wanted.is_nan());
                is_same.or_if(found.is_finite() & wanted.is_finite(), is_near)
            }
        }
    }
}

pub(super) fn lower(b: &mut Builder, site: &Site, kind: Expect) -> Values {
    let found = site.operand();
    let wanted = site.operands.get(1).copied().unwrap_or_else(|| layout::constant(b, site));
    let (sizes, tolerance) =
        (arrays::common_sizes(b, &[found, wanted]), Tolerance::of(b, site, kind));
    let message = match tolerance {
        Tolerance::Exact => "element {} differs from the expected value".to_owned(),
        Tolerance::Distance(most) => {
            format!("element {{}} is not within {most} of the expected value")
        }
        Tolerance::Ulps { least, most } => {
            format!("element {{}} is not {least} to {most} ULP from the expected value")
        }
    };
    b.nest(&sizes, &mut |b, position| {
        let pair = [found, wanted].map(|it| arrays::element(b, it, position));
        let holds = write(b, |w| tolerance.admits(w.of(pair[0]), w.of(pair[1])).value);
        let offset = arrays::offset(b, position, &sizes);
        b.check(holds, Hazard::Assertion, &message, &[offset]);
    });
    Values::new()
}
