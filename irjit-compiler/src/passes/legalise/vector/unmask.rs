//! `vector.mask` becomes the mask of a memory access, or a choice between lanes.

use super::combine::{self, signless};
use super::flat::reshape;
use crate::prelude::*;
use irjit_ir::dialects::vector::{CombiningKind, Contraction, Transfer, sizes};

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, id| b[id].is(Vector::Mask).then(|| unmask(b, id)));
}

fn unmask(b: &mut Builder, id: Op) -> Values {
    let vector::Mask { body, mask, pass_thru: passthru } = vector::Mask::of(b, id);
    let &[masked, _] = &b[body].ops[..] else {
        let results = b.move_body(body, &[]);
        return passthru.map_or(results.clone(), |it| smallvec![b.select(mask, results[0], it)]);
    };
    let op = b[masked].clone();
    b.span = op.span;
    let OpKind::Vector(kind) = op.kind else { return b.move_body(body, &[]) };
    match kind {
        Vector::Contract => return smallvec![contract(b, &op, mask)],
        Vector::Reduction | Vector::MultiReduction => {
            let terms =
                neutralise(b, op.combining_kind(), vector::Reducing::of(b, masked).source, mask);
            b[masked].set(vector::Reducing::source, terms);
        }
        Vector::Gather | Vector::TransferRead | Vector::TransferWrite => {
            let both = vector::Maskable::of(b, masked).mask.map_or(mask, |own| b.and(mask, own));
            b[masked].set(vector::Maskable::mask, Some(both));
        }
        _ => {}
    }
    let mut results = b.move_body(body, &[]);
    if let Some(passthru) = passthru {
        let mask = mask_of_result(b, &Transfer::of(&op), mask);
        results[0] = b.select(mask, results[0], passthru);
    } else if let Some(acc) = vector::OuterProduct::cast(b, &op).and_then(|it| it.acc) {
        results[0] = b.select(mask, results[0], acc);
    }
    results
}

/// `terms`, with those that `mask` leaves out made to have no effect.
fn neutralise(b: &mut Builder, kind: CombiningKind, terms: Value, mask: Value) -> Value {
    let (ty, terms) = (b.ty(terms).clone(), signless(b, terms));
    let neutral = combine::identity(b, kind, &b.ty(terms).clone());
    let terms = b.select(mask, terms, neutral);
    reshape(b, terms, &ty)
}

/// A vector of `shape` in which the dimensions of `value` are `dims`, and repeat along the others.
fn spread(b: &mut Builder, value: Value, dims: &[usize], shape: &[i64]) -> Value {
    let element = b.ty(value).element().clone();
    let mut order: Vec<_> = (0..shape.len()).filter(|dim| !dims.contains(dim)).collect();
    order.extend(dims);
    let stretched: Vec<_> = order.iter().map(|&dim| shape[dim]).collect();
    let stretched = b.cast(Vector::Broadcast, value, Type::vector(&stretched, element.clone()));
    let permutation = positions(&order, 0..shape.len());
    let transpose = NewOp::new(Vector::Transpose).operand(stretched);
    let transpose = transpose.with(vector::Transpose::permutation, permutation);
    b.value(transpose.result(Type::vector(shape, element)))
}

/// Where each of `dims` stands in `order`.
fn positions(order: &[usize], dims: impl IntoIterator<Item = usize>) -> Vec<usize> {
    dims.into_iter().filter_map(|dim| order.iter().position(|&it| it == dim)).collect()
}

fn mask_of_result(b: &mut Builder, transfer: &Transfer, mask: Value) -> Value {
    let dims = transfer.dims_in_base_order();
    let mask = if dims.is_empty() { reshape(b, mask, &Type::I1) } else { mask };
    spread(b, mask, &dims, &sizes(b.ty(transfer.vector)))
}

/// All the products, with the result's dimensions first, and then a masked reduction of them.
fn contract(b: &mut Builder, op: &Operation, mask: Value) -> Value {
    let Contraction { sizes, dims: [lhs, rhs, mut order] } =
        Contraction::of(b, op).expect("the verifier has read this contraction");
    let vector::Contract { lhs: left, rhs: right, acc } = vector::Contract::of(b, op);
    let (kind, kept) = (op.combining_kind(), order.len());
    order.extend((0..sizes.len()).filter(|dim| !order.contains(dim)).collect::<Vec<_>>());
    let shape: Vec<_> = order.iter().map(|&dim| sizes[dim]).collect();
    let spreads = [(left, lhs), (right, rhs), (mask, (0..sizes.len()).collect())];
    let [lhs, rhs, mask] =
        spreads.map(|(it, dims)| spread(b, it, &positions(&order, dims), &shape));
    let (ty, element) = (b.ty(acc).clone(), b.ty(acc).element().clone());
    let terms = combine::product(b, &[lhs, rhs], &element);
    let terms = neutralise(b, kind, terms, mask);
    let acc = if kept == 0 { reshape(b, acc, &element) } else { acc };
    let reduction = NewOp::new(Vector::MultiReduction)
        .operands(&[terms, acc])
        .with(vector::MultiReduction::kind, kind);
    let reduced = (kept..sizes.len()).collect();
    let result =
        b.value(reduction.with(vector::MultiReduction::dims, reduced).result(b.ty(acc).clone()));
    reshape(b, result, &ty)
}
