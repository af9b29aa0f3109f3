//! The identities of reductions.

use crate::prelude::*;

impl Builder<'_> {
    /// The constant of type `ty` that `combiner` can take with any value and give that value back.
    pub fn identity(&mut self, combiner: Arith, ty: &Type) -> Value {
        let element = identity(combiner, ty.element()).expect("the op combines a reduction");
        self.splat_of(element, ty)
    }
}

/// The identity of `combiner` on the scalar type `ty`, if it has one.
pub(crate) fn identity(combiner: Arith, ty: &Type) -> Option<Attr> {
    use Arith::*;
    if let Type::Float(kind) = ty {
        let value = match combiner {
            // `0.0 + -0.0` is `0.0`, so a plain zero would lose the sign of a sum of `-0.0`.
            AddF => -0.0,
            MulF => 1.0,
            MinNumF | MaxNumF => f64::NAN,
            MinimumF => f64::INFINITY,
            MaximumF => f64::NEG_INFINITY,
            _ => return None,
        };
        return Some(Attr::float(value, *kind));
    }
    let sign_bit = BigInt::from(1) << ty.width()?.saturating_sub(1);
    let value = match combiner {
        AddI | OrI | XOrI | MaxUI => 0.into(),
        MulI => 1.into(),
        AndI | MinUI => (-1).into(),
        MinSI => sign_bit - 1,
        MaxSI => sign_bit,
        _ => return None,
    };
    Some(Attr::big_int(value, ty.clone()))
}
