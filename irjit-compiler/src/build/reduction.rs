//! The identities of reductions, and reductions across lanes.

use crate::prelude::*;

impl Builder<'_> {
    /// The constant of type `ty` that `combiner` can take with any value and give that value back.
    pub fn identity(&mut self, combiner: Arith, ty: &Type) -> Value {
        let element = identity(combiner, ty.element()).expect("the op combines a reduction");
        self.splat_of(element, ty)
    }

    /// Combines the lanes of each of `groups` equal parts of `vector`, until each has `width`. It
    /// goes by halves, so that the steps are few.
    pub fn fold_lanes(
        &mut self,
        mut vector: Value,
        groups: i64,
        width: i64,
        combine: &dyn Fn(&mut Builder, Value, Value) -> Value,
    ) -> Value {
        let mut length = self.ty(vector).element_count().unwrap_or(1) / groups;
        while length > width {
            length /= 2;
            let [low, high] = [0, length].map(|first| {
                let pick = |lane| lane / length * 2 * length + first + lane % length;
                self.shuffle(vector, vector, (0..groups * length).map(pick))
            });
            vector = combine(self, low, high);
        }
        vector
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
