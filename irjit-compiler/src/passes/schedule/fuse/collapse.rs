//! Neighbouring loops of a generic become one where they walk every operand without a gap, so that
//! short rows, such as the three channels of a pixel, still fill vectors. No iteration moves.

use crate::analysis::roots::root;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// Fewer iterations than this are better unrolled as they are.
const FEWEST_ITERATIONS: i64 = 256;

pub(super) fn run(module: &mut Module, context: &Context) {
    let windowed = super::windowed::temporaries(module, context);
    rewrite_inner_first(module, module.root, |b, op| {
        let generic = Generic::of(b, op)?;
        let iterations = generic.extents(b).into_iter().fold(Extent::Static(1), |all, it| all * it);
        if iterations.known().is_some_and(|it| it < FEWEST_ITERATIONS)
            || generic.outputs.iter().any(|it| windowed.contains(&root(b, it.value)))
            || generic.body_ops(b).any(|it| b[it].is(Linalg::Index))
        {
            return None;
        }
        // For each loop, whether it becomes part of the one before.
        let joins: Vec<_> = (0..generic.loop_count()).map(|it| can_join(b, &generic, it)).collect();
        if !joins.contains(&true) {
            return None;
        }
        context.remark(b.span, "its loops over dense memory are joined");
        let mut known: Vec<(&Operand, Operand)> = Vec::new();
        let mut all = Vec::new();
        for operand in generic.operands() {
            // An operand that is updated in place must stay recognisable as that.
            let earlier = known.iter().find(|it| it.0 == operand).map(|it| it.1.clone());
            all.push(earlier.unwrap_or_else(|| collapse(b, operand, &joins)));
            known.extend(all.last().map(|it| (operand, it.clone())));
        }
        let outputs = all.split_off(generic.inputs.len());
        let kept = generic.iterators.iter().zip(&joins).filter(|it| !it.1).map(|it| *it.0);
        Generic { inputs: all, outputs, iterators: kept.collect(), body: generic.body }.build(b);
        Some(Values::new())
    });
}

fn can_join(module: &Module, generic: &Generic, inner: usize) -> bool {
    let Some(outer) = inner.checked_sub(1) else { return false };
    let is_gapless = |Operand { value, map }: &Operand| {
        let places = |dim| (0..map.results.len()).filter(move |&at| map.results[at].uses_dim(dim));
        let is_plain = |at: usize| map.results[at].dim().is_some();
        match [outer, inner].map(|dim| Vec::from_iter(places(dim))).each_ref().map(Vec::as_slice) {
            [[], []] => true,
            [&[first], &[second]] => {
                second == first + 1
                    && is_plain(first)
                    && is_plain(second)
                    && module.ty(*value).has_identity_layout()
            }
            _ => false,
        }
    };
    generic.iterators[outer] == generic.iterators[inner] && generic.operands().all(is_gapless)
}

/// The same elements in the same order, for the loops that are left.
fn collapse(b: &mut Builder, operand: &Operand, joins: &[bool]) -> Operand {
    let kept_before = |end: usize| joins[..end].iter().filter(|&&it| !it).count();
    let renumbered = |dim: usize| AffineExpr::Dim(kept_before(dim) as u32);
    let is_joined = |expr: &AffineExpr| expr.dim().is_some_and(|dim| joins[dim]);
    let kept = operand.map.results.iter().filter(|it| !is_joined(it));
    let map = AffineMap::new(kept_before(joins.len()), kept.map(|it| it.map_dims(&renumbered)));
    if map.results.len() == operand.map.results.len() {
        return Operand::new(operand.value, map);
    }
    let mut sizes: Vec<Value> = Vec::new();
    for (size, expr) in b.sizes(operand.value).into_iter().zip(operand.map.results.iter()) {
        let outer = sizes.pop_if(|_| is_joined(expr));
        sizes.push(outer.map_or(size, |outer| b.mul(outer, size)));
    }
    let (zero, strides) = (b.index(0), b.row_major_strides(&sizes));
    let ty = b.ty(operand.value).with_shape(&b.extents(&sizes));
    Operand::new(b.view_as(ty, operand.value, zero, &sizes, &strides), map)
}
