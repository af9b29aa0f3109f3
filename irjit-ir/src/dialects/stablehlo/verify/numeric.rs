//! Ops that work element by element.

use super::{axis, first, gives, has_shape, same_sizes};
use crate::dialects::stablehlo::{Generator, Ordering, StableHlo};
use crate::dialects::{Expect, complex::part_of};
use crate::ir::{Attr, Extent, Type, Value};
use crate::require;
use crate::verify::{Subject, Verdict};

/// Checks that `operands` have one type, and that the result has their shape and holds `element`.
fn maps_to(op: &Subject<'_>, operands: &[Value], element: &Type) -> Verdict {
    let (shape, own) = (same_sizes(op, operands)?, op.ty(operands[0]).element());
    operands.iter().try_for_each(|&it| has_shape(op, "each operand", op.ty(it), &shape, own))?;
    gives(op, &shape, element)
}

pub(in crate::dialects) fn same_elements(op: &Subject<'_>) -> Verdict {
    maps_to(op, &op.operands, first(op).element())
}

pub(in crate::dialects) fn same_shapes(op: &Subject<'_>) -> Verdict {
    maps_to(op, &op.operands, op.ty(op.result()).element())
}

pub(in crate::dialects) fn test(op: &Subject<'_>) -> Verdict {
    maps_to(op, &op.operands, &Type::I1)
}

pub(in crate::dialects) fn real_result(op: &Subject<'_>) -> Verdict {
    let element = first(op).element();
    maps_to(op, &op.operands, &part_of(element).unwrap_or(element.clone()))
}

pub(in crate::dialects) fn complex(op: &Subject<'_>) -> Verdict {
    maps_to(op, &op.operands, &Type::Complex(first(op).element().clone().into()))
}

pub(in crate::dialects) fn remainder(op: &Subject<'_>) -> Verdict {
    match first(op).element() {
        Type::Complex(_) => Err(op.unsupported("of complex numbers")),
        _ => same_elements(op),
    }
}

pub(in crate::dialects) fn reduce_precision(op: &Subject<'_>) -> Verdict {
    require!(op, op.attrs.int("exponent_bits") >= Some(1), "needs an exponent of 1 bit or more");
    require!(op, op.attrs.int("mantissa_bits") >= Some(0), "needs a mantissa of 0 bits or more");
    same_elements(op)
}

pub(in crate::dialects) fn compare(op: &Subject<'_>) -> Verdict {
    let element = first(op).element();
    let fits = match op.attrs.keyword("compare_type") {
        Some(Ordering::Float) => !element.is_int_or_index(),
        Some(Ordering::Total) => element.is_float(),
        Some(Ordering::Signed | Ordering::Unsigned) => element.is_int_or_index(),
        Some(Ordering::Unstated) | None => true,
    };
    require!(op, fits, "has a `compare_type` that does not go with `{element}`");
    test(op)
}

/// Checks that the operand at `position` is a scalar or has the result's shape.
fn spreads(op: &Subject<'_>, position: usize, element: &Type) -> Verdict {
    let (ty, name) = (op.ty(op.operands[position]), op.def().operands[position].name);
    let shape = same_sizes(op, &[op.operands[1], op.result()])?;
    has_shape(op, &format!("`{name}`"), ty, if ty.rank() == 0 { &[] } else { &shape }, element)
}

pub(in crate::dialects) fn select(op: &Subject<'_>) -> Verdict {
    maps_to(op, &op.operands[1..], op.ty(op.operands[1]).element())?;
    spreads(op, 0, &Type::I1)
}

pub(in crate::dialects) fn clamp(op: &Subject<'_>) -> Verdict {
    let element = op.ty(op.operands[1]).element();
    maps_to(op, &op.operands[1..2], element)?;
    spreads(op, 0, element).and_then(|()| spreads(op, 2, element))
}

pub(in crate::dialects) fn bitcast_convert(op: &Subject<'_>) -> Verdict {
    let (from, to) = (first(op), op.ty(op.result()));
    let parts = [from, to].map(|ty| part_of(ty.element()));
    require!(op, parts[0].is_some() == parts[1].is_some(), "cannot turn `{from}` into `{to}`");
    let bits =
        |ty: &Type| part_of(ty.element()).unwrap_or(ty.element().clone()).width().unwrap_or(1);
    let (wide, narrow) = if bits(from) >= bits(to) { (from, to) } else { (to, from) };
    require!(op, bits(wide) % bits(narrow) == 0, "cannot turn `{from}` into `{to}`");
    let pieces = i64::from(bits(wide) / bits(narrow));
    let shape =
        Vec::from_iter(wide.shape().iter().copied().chain((pieces > 1).then(|| pieces.into())));
    has_shape(op, "the side with the narrower elements", narrow, &shape, narrow.element())
}

pub(in crate::dialects) fn expectation(op: &Subject<'_>) -> Verdict {
    let stated = op.operands.get(1).map(|&it| op.ty(it).clone());
    let expected = stated.or(op.attrs.get("value").and_then(Attr::ty)).unwrap_or(Type::None);
    require!(op, expected.is_tensor(), "needs a tensor for its expected value");
    let is_inexact = !first(op).element().is_int_or_index();
    require!(op, is_inexact || !op.is(Expect::Close), "needs floats or complex numbers");
    has_shape(op, "its expected value", &expected, first(op).shape(), first(op).element())
}

pub(in crate::dialects) fn batch_norm(op: &Subject<'_>) -> Verdict {
    // For each operand and then each result, whether it is a whole tensor or one number a feature.
    let (operands, results): (&[bool], &[bool]) = match op.kind {
        kind if kind == StableHlo::BatchNormInference.into() => {
            (&[true, false, false, false, false], &[true])
        }
        kind if kind == StableHlo::BatchNormTraining.into() => {
            (&[true, false, false], &[true, false, false])
        }
        _ => (&[true, false, false, false, true], &[true, false, false]),
    };
    let fits = op.operands.len() == operands.len() && op.results.len() == results.len();
    require!(op, fits, "needs {} operands and {} results", operands.len(), results.len());
    let (whole, element) = (first(op).shape(), first(op).element());
    let features = [whole[axis(op, "feature_index", whole.len())?]];
    let mut values = op.operands.iter().chain(&op.results).zip(operands.iter().chain(results));
    values.try_for_each(|(&value, &is_whole)| {
        has_shape(op, "a tensor", op.ty(value), if is_whole { whole } else { &features }, element)
    })
}

pub(in crate::dialects) fn rng_bit_generator(op: &Subject<'_>) -> Verdict {
    let (state, output) = (first(op), op.ty(op.results[1]));
    let longest =
        if op.attrs.keyword("rng_algorithm") == Some(Generator::ThreeFry) { 2 } else { 3 };
    let fits = matches!(state.shape(), [Extent::Static(len)] if (2..=longest).contains(len));
    require!(
        op,
        fits && state.element().width() == Some(64),
        "cannot take `{state}` for its state"
    );
    require!(op, output.static_shape().is_some(), "needs an output with a static shape");
    if !matches!(output.element().width(), Some(8 | 16 | 32 | 64)) {
        return Err(op.unsupported(format!("with an output of `{}`", output.element())));
    }
    gives(op, state.shape(), state.element())
}
