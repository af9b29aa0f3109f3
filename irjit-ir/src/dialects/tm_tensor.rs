//! The ops that torch-mlir keeps beside `linalg`, on tensors.

use super::prelude::*;
use super::stablehlo::verify::{axis, body_maps, distinct_axes, has_shape, same_sizes, without};
use super::stablehlo::{ARRAY, INDICES};
use crate::require;
use crate::syntax::{Draft, Parsed, Parser, Syntax};
use crate::verify::{Subject, Verdict};

pub(super) const ENUMS: &[&EnumDef] = &[];

const DIMENSION: AttrDef = required_attr("dimension", AttrKind::I64);
const OP: OpDef = OpDef::new(Effects::Control)
    .operands(&[many("inputs", ARRAY), many("outputs", ARRAY)])
    .results(&[many("results", ARRAY).same_as("outputs")])
    .regions(&[region("region", Blocks::One).ended_by(OpKind::TmTensor(TmTensor::Yield))])
    .syntax(Syntax::Read(parse));

dialect! {
    /// The `tm_tensor` dialect.
    TmTensor "tm_tensor" {
        Scan "scan" => OP.attrs(&[DIMENSION, required_attr("inclusive", AttrKind::BOOL)]).verify(scan),
        Scatter "scatter" => OP
            .attrs(&[
                optional_attr("dimension_map", AttrKind::I64_ARRAY),
                optional_attr("unique_indices", AttrKind::BOOL),
            ])
            .verify(scatter),
        Sort "sort" => OP.attrs(&[DIMENSION]).verify(sort),
        TopK "topk" => OP.attrs(&[DIMENSION]).verify(top_k),
        Attention "attention" => OP.effects(Effects::Pure).regions(&[]).verify(attention),
        Yield "yield" => OpDef::new(Effects::Control)
            .operands(&[many("operands", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[
                OpKind::TmTensor(TmTensor::Scan),
                OpKind::TmTensor(TmTensor::Scatter),
                OpKind::TmTensor(TmTensor::Sort),
                OpKind::TmTensor(TmTensor::TopK),
            ])
            .format("attr-dict {$operands : type($operands)}"),
    }
}

/// `dimension(0) ins(…) outs(…) { … } -> types`
fn parse(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    p.attr_dict(&mut op.attrs)?;
    while let Some(def) = op.kind.def().attr(p.peek_word()) {
        p.word()?;
        p.expect("(")?;
        op.attrs.set(def.name, p.short_attribute(&def.kind)?);
        p.expect(")")?;
    }
    p.attr_dict(&mut op.attrs)?;
    for (keyword, group) in [("ins", "inputs"), ("outs", "outputs")] {
        if p.eat(keyword) {
            p.expect("(")?;
            p.typed_operands(op, group)?;
            p.expect(")")?;
        }
    }
    if !op.kind.def().regions.is_empty() {
        op.regions.push(p.region(&[])?);
    }
    op.result_types(if p.eat("->") { p.types()? } else { Vec::new() })
}

/// The types of the operands, which must be `inputs` inputs and the rest outputs.
fn operands<const N: usize>(
    op: &Subject<'_>,
    inputs: usize,
) -> Result<[Type; N], crate::Diagnostic> {
    let types = op.module.types(&op.operands);
    let is_plain =
        |ty: &Type| !matches!(ty.element(), Type::Int(_)) || ty.element().is_signless_int();
    if !types.iter().all(is_plain) {
        return Err(op.unsupported("on integers that are not signless"));
    }
    let types = types.try_into().ok().filter(|_| op.group(0).len() == inputs);
    types.ok_or_else(|| op.invalid(format!("needs {inputs} in `ins` and {} in `outs`", N - inputs)))
}

fn scan(op: &Subject<'_>) -> Verdict {
    let [input, output, total] = operands(op, 1)?;
    let (dim, element) = (axis(op, "dimension", input.rank())?, input.element());
    has_shape(op, "its output", &output, input.shape(), element)?;
    has_shape(op, "its accumulator", &total, &without(input.shape(), &[dim]), element)?;
    body_maps(op, 0, &[element.clone(), element.clone()], std::slice::from_ref(element))
}

fn scatter(op: &Subject<'_>) -> Verdict {
    let [updates, indices, original] = operands(op, 2)?;
    let dims = distinct_axes(op, &["dimension_map"], original.rank())?;
    require!(op, (INDICES.accepts)(&indices), "needs integers for its indices");
    require!(op, updates.rank() > 0, "needs updates of rank 1 or more");
    let listed = [updates.shape()[0], (dims.len() as i64).into()];
    has_shape(op, "its indices", &indices, &listed, indices.element())?;
    let fits = updates.rank() <= original.rank() + 1 && updates.element() == original.element();
    require!(op, fits, "cannot write slices of `{updates}` into `{original}`");
    let element = original.element();
    body_maps(op, 0, &[element.clone(), element.clone()], std::slice::from_ref(element))
}

fn sort(op: &Subject<'_>) -> Verdict {
    let types = op.module.types(&op.operands);
    require!(op, op.group(0).is_empty() && !types.is_empty(), "needs `outs` and no `ins`");
    axis(op, "dimension", types[0].rank())?;
    same_sizes(op, &op.operands)?;
    let pairs = types.iter().flat_map(|it| [it.element().clone(), it.element().clone()]);
    let pairs = Vec::from_iter(pairs);
    if pairs.iter().any(|it| matches!(it, Type::Int(_)) && !it.is_signless_int()) {
        return Err(op.unsupported("on integers that are not signless"));
    }
    body_maps(op, 0, &pairs, &[Type::I1])
}

fn top_k(op: &Subject<'_>) -> Verdict {
    let [input, values, indices] = match op.group(0).len() {
        2 => {
            let [input, given, values, indices] = operands(op, 2)?;
            has_shape(op, "its input's indices", &given, input.shape(), indices.element())?;
            [input, values, indices]
        }
        _ => operands(op, 1)?,
    };
    let mut shape = input.shape().to_vec();
    shape[axis(op, "dimension", input.rank())?] = Extent::Dynamic;
    has_shape(op, "its values", &values, &shape, input.element())?;
    require!(op, (INDICES.accepts)(&indices), "needs integers for its indices");
    same_sizes(op, op.group(1))?;
    body_maps(op, 0, &[input.element().clone(), input.element().clone()], &[Type::I1])
}

fn attention(op: &Subject<'_>) -> Verdict {
    let (mask, [query, key, value, output]) = match op.group(0).len() {
        4 => {
            let [query, key, value, mask, output] = operands(op, 4)?;
            (Some(mask), [query, key, value, output])
        }
        _ => (None, operands(op, 3)?),
    };
    let (rank, element) = (query.rank(), query.element());
    let fits = rank >= 2 && key.rank() == rank && value.rank() == rank && element.is_float();
    require!(op, fits, "needs floats of one rank, which is 2 or more");
    let matrix = |rows, columns| [&query.shape()[..rank - 2], &[rows, columns]].concat();
    let (queries, keys) = (query.shape()[rank - 2], key.shape()[rank - 2]);
    let width = value.shape()[rank - 1];
    has_shape(op, "its keys", &key, &matrix(keys, query.shape()[rank - 1]), element)?;
    has_shape(op, "its values", &value, &matrix(keys, width), element)?;
    if let Some(mask) = mask {
        let element = if *mask.element() == Type::I1 { &Type::I1 } else { element };
        has_shape(op, "its mask", &mask, &matrix(queries, keys), element)?;
    }
    has_shape(op, "its output", &output, &matrix(queries, width), element)
}
