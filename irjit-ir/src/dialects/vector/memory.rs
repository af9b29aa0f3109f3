//! The rules of loads, stores and `vector.mask`.

use super::lanes::same_element;
use super::{Contraction, Transfer, Vector, sizes};
use crate::dialects::OpKind;
use crate::ir::{Extent, Module, Operation, Strided, Type, Value};
use crate::require;
use crate::verify::{Subject, Verdict};

pub(super) fn one_index_each(op: &Subject, base: &Type, indices: &[Value]) -> Verdict {
    require!(
        op,
        indices.len() == base.rank(),
        "needs {} indices for `{base}`, but has {}",
        base.rank(),
        indices.len()
    );
    if base.is_memref() && base.strided().is_none() {
        return Err(op.unsupported("on a memref whose layout is not strided"));
    }
    Ok(())
}

/// A write gives the updated tensor, or nothing.
pub(super) fn updates_its_tensor(op: &Subject, base: &Type) -> Verdict {
    match op.results.first().map(|&result| op.ty(result)) {
        Some(result) if result != base => {
            Err(op.unsupported(format_args!("that writes `{base}` but gives `{result}`")))
        }
        None if base.is_tensor() => Err(op.unsupported("on a tensor with no result")),
        _ => Ok(()),
    }
}

pub(super) fn plain(op: &Subject) -> Verdict {
    let at = usize::from(op.is(Vector::Store));
    let vector = op.ty(op.results.first().copied().unwrap_or(op.operands[0]));
    let base = op.ty(op.operands[at]);
    one_index_each(op, base, op.group(at + 1))?;
    let last_stride = base.strided().map(|it| it.strides.last().copied().unwrap_or(1.into()));
    require!(
        op,
        vector.element_count() == Some(1) || last_stride == Some(Extent::Static(1)),
        "needs a stride of 1 in the last dimension of `{base}`"
    );
    if base.element().is_vector() {
        require!(op, base.element() == vector, "needs `{vector}` to be the element of `{base}`");
        return Ok(());
    }
    same_element(op, base, vector)?;
    require!(op, vector.rank() <= base.rank(), "needs `{base}` to have the rank of `{vector}`");
    Ok(())
}

/// For the ops whose operands are a base, its indices, and vectors of one shape.
pub(super) fn masked(op: &Subject) -> Verdict {
    let [base, indices] = op.groups();
    let (base, vectors) = (op.ty(base[0]), &op.operands[1 + indices.len()..]);
    let data = op.ty(vectors[vectors.len() - 1]);
    same_element(op, base, data)?;
    one_index_each(op, base, indices)?;
    for other in vectors.iter().map(|&it| op.ty(it)) {
        require!(
            op,
            other.shape() == data.shape(),
            "needs `{other}` to have the shape of `{data}`"
        );
    }
    if op.is(Vector::Scatter) {
        updates_its_tensor(op, base)?;
    } else if !op.is(Vector::Gather) && data.rank() > base.rank().max(1) {
        return Err(op.unsupported("of more dimensions than its memref has"));
    }
    Ok(())
}

pub(super) fn type_cast(op: &Subject) -> Verdict {
    let (source, result) = (op.ty(op.operands[0]), op.ty(op.result()));
    for ty in [source, result] {
        require!(
            op,
            ty.static_shape().is_some() && ty.strided() == Some(Strided::row_major(ty.shape())),
            "needs static sizes and no layout, but has `{ty}`"
        );
    }
    let flattened = |ty: &Type| {
        let space = ty.shaped().and_then(|it| it.space.clone());
        ([sizes(ty), sizes(ty.element())].concat(), ty.element().element().clone(), space)
    };
    require!(
        op,
        flattened(source) == flattened(result),
        "needs `{source}` and `{result}` to have the same sizes, scalars and memory space"
    );
    Ok(())
}

/// The type of the mask that an op can take, if it can take one.
fn expected_mask(module: &Module, op: &Operation) -> Option<Type> {
    let OpKind::Vector(kind) = op.kind else { return None };
    Some(match kind {
        Vector::Reduction | Vector::MultiReduction => {
            module.ty(op.operands[0]).with_element(Type::I1)
        }
        Vector::OuterProduct | Vector::Gather => module.ty(op.result()).with_element(Type::I1),
        Vector::TransferRead | Vector::TransferWrite => Transfer::of(op).mask_type(module),
        Vector::Contract => Type::vector(&Contraction::of(module, op)?.sizes, Type::I1),
        _ => return None,
    })
}

pub(super) fn mask_yield(op: &Subject) -> Verdict {
    match op.module.parent_op(op.id).is_some_and(|parent| op.module[parent].is(Vector::Mask)) {
        true => Ok(()),
        false => Err(op.unsupported("outside `vector.mask`")),
    }
}

pub(super) fn mask(op: &Subject) -> Verdict {
    let module = op.module;
    let body = &module[module.body(op.id)];
    require!(op, body.args.is_empty(), "takes no arguments in its region");
    let (masked, end) = match body.ops[..] {
        [end] => (None, &module[end]),
        [masked, end] => (Some(&module[masked]), &module[end]),
        _ => return Err(op.invalid("can mask only one op")),
    };
    require!(op, end.is(Vector::Yield), "must end its region with `vector.yield`");
    let results = module.types(&op.results);
    require!(op, module.types(&end.operands) == results, "must give what its region yields");
    let mask = op.ty(op.operands[0]);
    if let Some(&passthru) = op.operands.get(1) {
        let passthru = op.ty(passthru);
        require!(op, results == [passthru.clone()], "must give one result of its passthru's type");
        match masked {
            Some(masked) => require!(
                op,
                masked.is(Vector::TransferRead),
                "takes no passthru for `{}`",
                masked.kind
            ),
            None if passthru.is_vector() && passthru.shape() == mask.shape() => {}
            None => return Err(op.unsupported("whose passthru has another shape than its mask")),
        }
    }
    let Some(masked) = masked else { return Ok(()) };
    let Some(expected) = expected_mask(module, masked) else {
        return Err(op.invalid(format_args!("cannot mask `{}`", masked.kind)));
    };
    require!(op, end.operands == masked.results, "must yield the results of the op that it masks");
    require!(op, *mask == expected, "needs a mask of type `{expected}`, but has `{mask}`");
    if masked.operands.iter().any(|&it| op.ty(it).element().is_vector()) {
        return Err(op.unsupported("over elements that are vectors"));
    }
    Ok(())
}
