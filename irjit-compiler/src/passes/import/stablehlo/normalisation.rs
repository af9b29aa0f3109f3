//! Batch normalisation and its gradient.

use super::writer::{Expr, write};
use super::{Site, arrays, hlo, reduction, scalar};
use crate::prelude::*;
use crate::structured::Operand;

type Formula = for<'s> fn(&[Expr<'s>]) -> Expr<'s>;

/// A tensor's shape, with the dimension that holds its features.
struct Batch {
    sizes: Vec<Value>,
    feature_dim: usize,
    element: Type,
}

impl Batch {
    /// Each of `arrays` is a whole tensor, has a number for each feature, or is a scalar.
    fn read(&self, b: &Builder, arrays: &[Value]) -> Vec<Operand> {
        let dims = |array| match b.ty(array).rank() {
            1 => vec![self.feature_dim],
            rank => Vec::from_iter(0..rank),
        };
        arrays
            .iter()
            .map(|&it| Operand::new(it, AffineMap::projection(self.sizes.len(), dims(it))))
            .collect()
    }

    fn map(&self, b: &mut Builder, arrays: &[Value], formula: Formula) -> Value {
        arrays::compute(b, self.read(b, arrays), &self.sizes, &self.element, &|b, args| {
            apply(b, args, formula)
        })
    }

    fn map_features(&self, b: &mut Builder, arrays: &[Value], formula: Formula) -> Value {
        arrays::map(b, arrays, &self.element, &|b, args| apply(b, args, formula))
    }

    /// For each feature, the sum of `formula` over the batch.
    fn sum(&self, b: &mut Builder, arrays: &[Value], formula: Formula) -> Value {
        let zero = b.number(0.0, &self.element);
        let zeros = arrays::fill(b, &[self.sizes[self.feature_dim]], zero);
        let sums = arrays::generic(b, self.read(b, arrays), self.read(b, &[zeros]), &|b, args| {
            let term = apply(b, args, formula);
            smallvec![b.binary(Arith::AddF, args[arrays.len()], term)]
        });
        sums[0]
    }
}

fn apply(b: &mut Builder, args: &[Value], formula: Formula) -> Value {
    write(b, |w| formula(&w.all(args)).value)
}

pub(super) fn lower(b: &mut Builder, site: &Site) -> Values {
    let hlo::BatchNorm { epsilon, feature_dim } = site.view(b);
    let (stored, element) = (site.element(), reduction::carried_as(&site.element()));
    let operands = Values::from_iter(
        site.operands.iter().map(|&it| scalar::convert_all(b, it, &stored, &element)),
    );
    let [x, scale, ref others @ ..] = operands[..] else { unreachable!("it is verified") };
    let epsilon = b.number(epsilon.as_float().unwrap_or(0.0), &element);
    let batch = Batch { sizes: b.sizes_of(x), feature_dim, element };
    let count = b.product(&arrays::without(&batch.sizes, &[feature_dim]));
    let count = b.resize_int(count, &Type::I64, true);
    let count = scalar::convert(b, count, &Type::I64, &batch.element);

    let is_gradient = site.is(StableHlo::BatchNormGrad);
    let [mean, variance] = match *others {
        [mean, variance, _gradient] if is_gradient => [mean, variance],
        [_offset, mean, variance] => [mean, variance],
        _ => {
            let mean = batch.sum(b, &[x, count], |it| it[0] / it[1]);
            [mean, batch.sum(b, &[x, mean, count], |it| (it[0] - it[1]) * (it[0] - it[1]) / it[2])]
        }
    };
    let deviation =
        batch.map_features(b, &[variance, epsilon], |it| (it[0] + it[1]).unary(Math::Sqrt));
    let normal = batch.map(b, &[x, mean, deviation], |it| (it[0] - it[1]) / it[2]);
    let results = if let (true, &[_, _, gradient]) = (is_gradient, others) {
        let of_scale = batch.sum(b, &[gradient, normal], |it| it[0] * it[1]);
        let of_offset = batch.sum(b, &[gradient], |it| it[0]);
        let inputs = [scale, deviation, gradient, of_offset, normal, of_scale, count];
        [
            batch.map(b, &inputs, |it| it[0] / it[1] * (it[2] - (it[3] + it[4] * it[5]) / it[6])),
            of_scale,
            of_offset,
        ]
    } else {
        [batch.map(b, &[normal, scale, others[0]], |it| it[0] * it[1] + it[2]), mean, variance]
    };
    results[..site.results.len()]
        .iter()
        .map(|&it| scalar::convert_all(b, it, &batch.element, &stored))
        .collect()
}
