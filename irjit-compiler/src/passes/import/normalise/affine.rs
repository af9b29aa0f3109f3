//! The `affine` dialect becomes `scf`, `arith`, `memref` and `vector`.

use super::structured::parallel_nest;
use crate::prelude::*;
use irjit_ir::dialects::arith::AtomicKind;

pub(super) fn lower(b: &mut Builder, kind: Affine, id: Op) -> Option<Values> {
    let op = b[id].clone();
    match kind {
        Affine::Apply | Affine::Min | Affine::Max => {
            let pick = if kind == Affine::Max { Arith::MaxSI } else { Arith::MinSI };
            let affine::Apply { map, args } = affine::Apply::of(b, id);
            Some(smallvec![bound(b, &map, &args, pick)])
        }
        Affine::DelinearizeIndex => Some(delinearize(b, &op)),
        Affine::LinearizeIndex => Some(smallvec![linearize(b, &op)]),
        Affine::For => Some(for_loop(b, &op)),
        Affine::Parallel => Some(parallel(b, &op)),
        Affine::If => Some(branch(b, &op)),
        Affine::Yield => {
            b[id].kind = Scf::Yield.into();
            None
        }
        Affine::Load => access(b, id, MemRef::Load.into()),
        Affine::Store => access(b, id, MemRef::Store.into()),
        Affine::Prefetch => access(b, id, MemRef::Prefetch.into()),
        Affine::VectorLoad => access(b, id, Vector::Load.into()),
        Affine::VectorStore => access(b, id, Vector::Store.into()),
        Affine::DmaStart | Affine::DmaWait => None,
    }
}

/// Turns an access into `kind`, which takes the same operands but has no map.
fn access(b: &mut Builder, op: Op, kind: OpKind) -> Option<Values> {
    let affine::Access { map, args } = affine::Access::of(b, op);
    let indices = b.affine_map(&map, &args);
    let op = &mut b[op];
    op.set(affine::Access::args, indices.into());
    affine::Access::map.remove(op);
    op.kind = kind;
    None
}

/// The least or greatest of some values, as `pick` says.
fn extreme(b: &mut Builder, values: &[Value], pick: Arith) -> Value {
    values[1..].iter().fold(values[0], |best, &value| b.binary(pick, best, value))
}

fn bound(b: &mut Builder, map: &AffineMap, operands: &[Value], pick: Arith) -> Value {
    let values = b.affine_map(map, operands);
    extreme(b, &values, pick)
}

fn for_loop(b: &mut Builder, op: &Operation) -> Values {
    let affine::For { lower, lower_args, upper, upper_args, step, inits } = OpView::of(b, op);
    let range = [
        bound(b, &lower, &lower_args, Arith::MaxSI),
        bound(b, &upper, &upper_args, Arith::MinSI),
        b.index(step),
    ];
    let new = NewOp::new(Scf::For).operands(&range).group(&inits);
    let types = b.types(&op.results);
    b.values(new.results(types).region(op.regions[0]))
}

fn branch(b: &mut Builder, op: &Operation) -> Values {
    let affine::If { condition: set, args } = affine::If::of(b, op);
    let (dims, symbols) = args.split_at(set.dims as usize);
    let test = |constraint: &SetConstraint| {
        let (predicate, expr) = match constraint {
            SetConstraint::Zero(expr) => (IntPredicate::Eq, expr),
            SetConstraint::NotNegative(expr) => (IntPredicate::Sge, expr),
        };
        let value = b.affine(expr, dims, symbols);
        b.cmp_imm(predicate, value, 0)
    };
    let tests: Vec<_> = set.constraints.iter().map(test).collect();
    let new = NewOp::new(Scf::If).operand(b.all(&tests)).results(b.types(&op.results));
    b.values(new.region(op.regions[0]).region(op.regions[1]))
}

fn parallel(b: &mut Builder, op: &Operation) -> Values {
    let affine::Parallel { lower, lower_counts, upper, upper_counts, steps, args } =
        OpView::of(b, op);
    let (lower_operands, upper_operands) = args.split_at(lower.input_count());
    let mut bounds = |map, operands, counts: Vec<usize>, pick| -> Vec<_> {
        let mut values = b.affine_map(map, operands).into_iter();
        let group = |size| extreme(b, &Values::from_iter(values.by_ref().take(size)), pick);
        counts.into_iter().map(group).collect()
    };
    let lower = bounds(&lower, lower_operands, lower_counts, Arith::MaxSI);
    let upper = bounds(&upper, upper_operands, upper_counts, Arith::MinSI);
    let steps = steps.into_iter().enumerate();
    let ranges: Vec<_> = steps.map(|(at, step)| [lower[at], upper[at], b.index(step)]).collect();

    let (kinds, types, body) = (op.reductions(), b.types(&op.results), b.entry(op.regions[0]));
    let inits: Values =
        kinds.iter().zip(&types).map(|(&kind, ty)| empty_reduction(b, kind, ty)).collect();
    parallel_nest(b, &ranges, &[], &inits, &mut |b, induction_vars, carried| {
        let parts = b.move_body(body, induction_vars);
        let combine = |at: usize| match kinds[at].combiner() {
            Some(combiner) => b.binary(combiner, carried[at], parts[at]),
            None => parts[at],
        };
        (0..parts.len()).map(combine).collect()
    })
}

/// What a reduction over nothing gives.
fn empty_reduction(b: &mut Builder, kind: AtomicKind, ty: &Type) -> Value {
    match kind.combiner() {
        // An empty sum is `0.0`, where the identity is `-0.0`.
        None | Some(Arith::AddF) => b.number(0.0, ty),
        Some(combiner) => b.identity(combiner, ty),
    }
}

/// `value floordiv divisor` and `value mod divisor`, with a check that the divisor is positive.
pub(super) fn divide_with_remainder(
    b: &mut Builder,
    value: Value,
    divisor: Value,
) -> (Value, Value) {
    let mut apply = |op| {
        let expr = AffineExpr::binary(op, AffineExpr::Dim(0), AffineExpr::Symbol(0));
        b.affine(&expr, &[value], &[divisor])
    };
    (apply(AffineOp::FloorDiv), apply(AffineOp::Mod))
}

fn delinearize(b: &mut Builder, op: &Operation) -> Values {
    let affine::Delinearize { index, basis } = affine::Delinearize::of(b, op);
    let basis = b.mixed_list(&basis);
    let mut indices: Values = smallvec![index; op.results.len()];
    for (at, &size) in (1..indices.len()).rev().zip(basis.iter().rev()) {
        (indices[at - 1], indices[at]) = divide_with_remainder(b, indices[at], size);
    }
    indices
}

fn linearize(b: &mut Builder, op: &Operation) -> Value {
    let affine::Linearize { indices, basis } = affine::Linearize::of(b, op);
    let mut sizes = b.mixed_list(&basis);
    if sizes.len() < indices.len() {
        sizes.insert(0, b.index(1));
    }
    let strides = b.row_major_strides(&sizes);
    b.dot(&indices, &strides)
}
