//! The ops of `tm_tensor`, by the lowerings that StableHLO's have.

use super::writer::write;
use super::{Site, arrays, hlo, reduction, routines::sort, scalar};
use crate::prelude::*;
use crate::structured::Operand;

pub(super) fn lower(b: &mut Builder, site: &Site, kind: TmTensor) -> Values {
    match kind {
        TmTensor::Scan => scan(b, site),
        TmTensor::Scatter => scatter(b, site),
        TmTensor::TopK => top_k(b, site),
        TmTensor::Attention => smallvec![attention(b, site)],
        _ => {
            // The region says whether two elements may stay in their order.
            let (dim, body) = (site.view::<hlo::Along>(b).dim, site.body(b));
            sort::along(b, &site.operands, dim, &|b, later, earlier| {
                let may_stay = b.copy_body(body, &sort::interleaved(earlier, later))[0];
                b.not(may_stay)
            })
        }
    }
}

/// An inclusive scan starts from the first element, and an exclusive one from the accumulator.
/// The accumulator ends as the last element of the result.
fn scan(b: &mut Builder, site: &Site) -> Values {
    let (dim, body) = (site.view::<hlo::Along>(b).dim, site.body(b));
    let [input, output, total] = site.first_operands();
    let (sizes, is_inclusive) =
        (arrays::common_sizes(b, &[input, output]), site.view::<hlo::TorchScan>(b).is_inclusive);
    reduction::scan(b, &[input], &[total], dim, &|b, args| {
        let (index, next) = (b.loop_index(dim), b.copy_body(body, args)[0]);
        if is_inclusive {
            let is_first = b.cmp_imm(IntPredicate::Eq, index, 0);
            return smallvec![b.select(is_first, args[1], next); 2];
        }
        let end = b.add_imm(index, 1);
        let is_last = b.cmp(IntPredicate::Eq, end, sizes[dim]);
        smallvec![args[0], b.select(is_last, args[0], next)]
    })
}

/// As in PyTorch, an index that is out of range is an error.
fn scatter(b: &mut Builder, site: &Site) -> Values {
    let (index_map, body) = (site.view::<hlo::TorchScatter>(b).index_map, site.body(b));
    let [updates, indices, original] = site.first_operands();
    let (sizes, rank) = (b.sizes_of(updates), b.ty(original).rank());
    let ranges = arrays::below(b, &sizes);
    arrays::nest(b, &ranges, &[], &[original], &|b, position, result| {
        let mut target = [&vec![b.index(0); rank + 1 - sizes.len()], &position[1..]].concat();
        for (at, &dim) in index_map.iter().enumerate() {
            let at = b.index(at as i64);
            let start = b.extract(indices, &[position[0], at]);
            let start = b.nearest_index(start, true);
            target[dim] = b.add(target[dim], start);
        }
        let args = [b.extract(updates, position), arrays::element(b, result[0], &target)];
        let combined = b.copy_body(body, &args)[0];
        smallvec![arrays::insert(b, result[0], &target, combined)]
    })
}

fn top_k(b: &mut Builder, site: &Site) -> Values {
    let (dim, body) = (site.view::<hlo::Along>(b).dim, site.body(b));
    let [inputs, outputs] = site.groups();
    let positions = inputs.get(1).copied().unwrap_or_else(|| {
        sort::positions(b, inputs[0], dim, &arrays::element_type(b, outputs[1]))
    });
    let k = b.size_of(outputs[0], dim);
    sort::first_along(b, &[inputs[0], positions], dim, k, &|b, one, other| {
        b.copy_body(body, &[one[0], other[0]])[0]
    })
}

/// `softmax(query · keyᵀ / √depth + mask) · value`. A row with nothing to attend to is zero.
fn attention(b: &mut Builder, site: &Site) -> Value {
    let (stored, element) = (site.element(), reduction::carried_as(&site.element()));
    let [query, key, value] =
        site.first_operands().map(|it| scalar::convert_all(b, it, &stored, &element));
    let sizes = b.sizes_of(query);
    let batch = sizes.len() - 2;
    // After those of the batch, the loops are a row, a column and what is summed over.
    let read = |array, loops: usize, dims: &[usize]| {
        Operand::new(
            array,
            AffineMap::projection(
                batch + loops,
                (0..batch).chain(dims.iter().map(|it| batch + it)),
            ),
        )
    };
    let filled = |b: &mut Builder, number: f64, last: &[Value]| {
        let number = b.number(number, &element);
        arrays::fill(b, &[&sizes[..batch + 1], last].concat(), number)
    };
    let multiply = |b: &mut Builder, lhs, rhs, dims: [usize; 2], columns| {
        let (factors, zeros) =
            (vec![read(lhs, 3, &[0, 2]), read(rhs, 3, &dims)], filled(b, 0.0, &[columns]));
        let step = |b: &mut Builder, it: &[Value]| {
            smallvec![write(b, |w| (w.of(it[2]) + w.of(it[0]) * w.of(it[1])).value)]
        };
        arrays::generic(b, factors, vec![read(zeros, 3, &[0, 1])], &step)[0]
    };
    let reduce_rows = |b: &mut Builder, array, start: f64, kind: Arith| {
        let output = read(filled(b, start, &[]), 2, &[0]);
        arrays::generic(b, vec![read(array, 2, &[0, 1])], vec![output], &|b, it| {
            smallvec![b.binary(kind, it[1], it[0])]
        })[0]
    };
    let with_rows = |b: &mut Builder, array, rows, formula: arrays::Formula| {
        let sizes = b.sizes_of(array);
        arrays::compute(
            b,
            vec![read(array, 2, &[0, 1]), read(rows, 2, &[0])],
            &sizes,
            &element,
            formula,
        )
    };

    let (keys, width) = (b.size_of(key, batch), b.size_of(value, batch + 1));
    let scores = multiply(b, query, key, [1, 2], keys);
    let depth = b.resize_int(sizes[batch + 1], &Type::I64, true);
    let depth = scalar::convert(b, depth, &Type::I64, &element);
    let inputs = [&[scores, b.unary(Math::Sqrt, depth)], &site.group(0)[3..]].concat();
    let scores = arrays::map(b, &inputs, &element, &|b, it| {
        write(b, |w| {
            let score = w.of(it[0]) / w.of(it[1]);
            match it.get(2).map(|&mask| w.of(mask)) {
                Some(mask) if mask.element() == Type::I1 => {
                    score.or_if(!mask, f64::NEG_INFINITY).value
                }
                Some(mask) => (score + mask.to_float(element.clone())).value,
                None => score.value,
            }
        })
    });
    let greatest = reduce_rows(b, scores, f32::MIN.into(), Arith::MaximumF);
    let weights = with_rows(b, scores, greatest, &|b, it| {
        write(b, |w| (w.of(it[0]) - w.of(it[1])).unary(Math::Exp).value)
    });
    let (totals, sums) =
        (reduce_rows(b, weights, 0.0, Arith::AddF), multiply(b, weights, value, [2, 1], width));
    let means = with_rows(b, sums, totals, &|b, it| {
        write(b, |w| (w.of(it[0]) / w.of(it[1])).or_if(w.of(it[1]).eq(0.0), 0.0).value)
    });
    scalar::convert_all(b, means, &element, &stored)
}
