//! Terms that an instruction for the distances between bytes can sum.

use crate::analysis::interval;
use crate::prelude::*;

/// A term `|x - y|`, where `x + bias` and `y + bias` lie between 0 and 255.
#[derive(Clone, Copy)]
pub(super) struct ByteDistance {
    pub x: Value,
    /// Without one, the term is `x` itself.
    pub y: Option<Value>,
    pub bias: i64,
}

impl ByteDistance {
    pub fn of(module: &Module, term: Value) -> Option<Self> {
        Self::between_two(module, term).or_else(|| {
            let [least, most] = interval::of(module, term)?;
            (least >= 0 && most <= 255).then_some(Self { x: term, y: None, bias: 0 })
        })
    }

    fn between_two(module: &Module, term: Value) -> Option<Self> {
        let difference = math::Abs::of(module, module.defined_by(term, Math::AbsI)?).operand;
        let arith::Binary { lhs, rhs } =
            arith::Binary::of(module, module.defined_by(difference, Arith::SubI)?);
        let (x, y) = (interval::of(module, lhs)?, interval::of(module, rhs)?);
        let fits =
            |bias: &i64| x.iter().chain(&y).all(|it| (0..256).contains(&(it + i128::from(*bias))));
        [0, 128].into_iter().find(fits).map(|bias| Self { x: lhs, y: Some(rhs), bias })
    }
}
