//! Brings a contraction's sum into the form that is fastest.
//!
//! One that starts from a broadcast starts from zero instead, and the broadcast is added afterwards,
//! in its epilogue. One of 64-bit integers that fit 32 bits is taken in those, as dot instructions do.

use super::query::{fill_value, is_copy, maker, on_tensors, sum_term};
use crate::analysis::interval;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

pub(super) fn run(module: &mut Module, context: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let generic = on_tensors(b, op).filter(|it| it.is_contraction(b))?;
        let (addition, term) = sum_term(b, &generic)?;
        if let Some(result) = narrowed(b, &generic, term) {
            context.remark(b.span, "its sums fit 32 bits, and are taken in those");
            return Some(smallvec![result]);
        }
        Some(smallvec![bias_last(b, generic, addition)?])
    });
}

fn narrowed(b: &mut Builder, generic: &Generic, term: Value) -> Option<Value> {
    let output = &generic.outputs[0];
    if *b.ty(term) != Type::I64 || b.constant_int(fill_value(b, output.value)?)? != 0 {
        return None;
    }
    let extents =
        generic.extents(b).into_iter().enumerate().filter(|it| !output.map.uses_dim(it.0));
    let terms = extents.fold(Extent::Static(1), |all, it| all * it.1).known()?;
    let [least, most] = interval::of(b, term)?;
    i32::try_from(most.max(-least).checked_mul(terms.into())?).ok()?;

    let (sizes, ty) = (b.sizes_of(output.value), b.ty(output.value).clone());
    let (empty, zero) = (b.empty_as(ty.with_element(Type::I32), &sizes), b.int(0, &Type::I32));
    let zeros = Operand::new(b.fill(empty, zero), output.map.clone());
    let sums = b.compute(generic.inputs.clone(), zeros, |b, args| {
        let (inputs, accumulator) = (&args[..args.len() - 1], args[args.len() - 1]);
        let nothing = b.int(0, &Type::I64);
        let elements = [inputs, &[nothing]].concat();
        let sum = generic.copy_body_with(b, &elements, &mut |b, dim| b.loop_index(dim))[0];
        let wide = b
            .defined_by(sum, Arith::AddI)
            .and_then(|it| it.operands.iter().find(|&&it| it != nothing));
        let term = truncated(b, *wide.unwrap_or(&sum), 4);
        b.add(accumulator, term)
    });
    let empty = b.empty_as(ty, &sizes);
    Some(b.compute(vec![Operand::whole(b, sums)], Operand::whole(b, empty), |b, elements| {
        b.resize_int(elements[0], &Type::I64, true)
    }))
}

/// The low 32 bits of `value`, computed in 32 bits for up to `depth` steps.
fn truncated(b: &mut Builder, value: Value, depth: u32) -> Value {
    match b.defining_op(value).map(|op| (op, b[op].kind)).filter(|_| depth > 0) {
        Some((op, OpKind::Arith(kind @ (Arith::AddI | Arith::SubI | Arith::MulI)))) => {
            let arith::Binary { lhs, rhs } = arith::Binary::of(b, op);
            let [lhs, rhs] = [lhs, rhs].map(|it| truncated(b, it, depth - 1));
            b.binary(kind, lhs, rhs)
        }
        Some((op, OpKind::Arith(kind @ (Arith::ExtSI | Arith::ExtUI)))) => {
            let input = arith::Cast::of(b, op).input;
            b.resize_int(input, &Type::I32, kind == Arith::ExtSI)
        }
        _ => b.resize_int(value, &Type::I32, true),
    }
}

fn bias_last(b: &mut Builder, mut generic: Generic, addition: Arith) -> Option<Value> {
    let bias = generic.outputs[0].value;
    let broadcast = maker(b, bias).filter(|it| is_copy(b, it) && fill_value(b, bias).is_none())?;
    if !broadcast.overwrites(b, 0) || broadcast.inputs.iter().any(|it| it.map.is_permutation()) {
        return None;
    }
    let (sizes, ty) = (b.sizes_of(bias), b.ty(bias).clone());
    let (empty, nothing) = (b.empty_as(ty.clone(), &sizes), b.identity(addition, ty.element()));
    generic.outputs[0].value = b.fill(empty, nothing);
    let (sums, empty) = (generic.results(b)[0], b.empty_as(ty, &sizes));
    let inputs = [sums, bias].map(|it| Operand::whole(b, it)).into();
    Some(b.compute(inputs, Operand::whole(b, empty), |b, terms| {
        b.binary(addition, terms[0], terms[1])
    }))
}
