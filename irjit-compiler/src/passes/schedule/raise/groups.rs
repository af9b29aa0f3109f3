//! Strip-mining by groups: a loop that divides its induction variable by a constant, as to find the scale of a
//! group of weights, becomes a loop over the groups and one within each. Its subscripts are then linear.

use super::is_counted;
use crate::Error;
use crate::analysis::dependence::Loop;
use crate::analysis::loops::{inner_loops, is_cold};
use crate::passes::check::{HOIST, PROVE};
use crate::passes::schedule::fuse::build_loops;
use crate::passes::simplify::SIMPLIFY;
use crate::prelude::*;
use crate::structured::Generic;

/// The fewest iterations in a group that fill vectors, and the most.
const SMALLEST: i64 = 16;
const LARGEST: i64 = 1 << 16;

pub(super) struct Groups {
    nest: Loop,
    counted: Loop,
    size: i64,
}

/// What an op makes of an induction variable.
#[derive(Clone, Copy)]
enum Part {
    Quotient,
    Remainder,
}

/// Makes loops of the contractions whose maps divide a reduction's index, so that they are raised again
/// in groups.
pub(super) fn expose(module: &mut Module, context: &Context) -> Result<(), Error> {
    let edits = module.edits();
    rewrite_inner_first(module, module.root, |b, op| {
        let generic = Generic::of(b, op).filter(|it| it.is_contraction(b) && !is_cold(b, op))?;
        let is_grouped = |subscript: &AffineExpr| {
            let AffineExpr::Binary(AffineOp::FloorDiv, sides) = subscript else { return false };
            sides.0.dim().is_some_and(|it| !generic.outputs[0].map.uses_dim(it))
                && sides.1.constant().is_some_and(|it| (SMALLEST..=LARGEST).contains(&it))
        };
        generic.inputs.iter().flat_map(|it| it.map.results.iter()).any(is_grouped).then(|| {
            build_loops(b, op);
            Values::new()
        })
    });
    // Such a subscript is checked inside the loops.
    let mut passes = [SIMPLIFY, PROVE, HOIST, SIMPLIFY].into_iter();
    match module.edits() == edits {
        true => Ok(()),
        false => passes.try_for_each(|it| it.run(module, context).map(drop)),
    }
}

impl Groups {
    /// Those of each loop in `nest` that counts from zero.
    pub fn all_in(module: &Module, context: &Context, nest: Loop) -> Vec<Self> {
        let loops = inner_loops(module, nest.op).filter_map(|op| Loop::of(module, op));
        let regular = loops.filter(|&it| {
            is_counted(module, it)
                && module.constant_int(it.lower) == Some(0)
                && nest.is_invariant(module, it.upper)
        });
        let grouped = regular.filter_map(|counted| {
            let mut ops = module[counted.body].ops.iter();
            let (_, size) = ops.find_map(|&op| division(module, counted, op))?;
            Some(Self { nest, counted, size })
        });
        grouped.filter(|it| context.chooser.takes(it.size >= SMALLEST)).collect()
    }

    /// Appends a test that the last group is whole.
    pub fn build_test(&self, b: &mut Builder) -> Value {
        let size = b.index(self.size);
        let left = b.divide(Arith::RemSI, self.counted.upper, size);
        b.cmp_imm(IntPredicate::Eq, left, 0)
    }

    /// Gives a copy of the nest with both loops. It is in no block.
    pub fn strip_mined(&self, b: &mut Builder) -> Op {
        let size = b.index(self.size);
        let count = b.divide(Arith::DivSI, self.counted.upper, size);
        let (groups, members) = (b.up_to(count, 1), b.up_to(size, 1));
        let mut map = ValueMap::default();
        let copy = b.copy_op(self.nest.op, &mut map);
        rewrite_inner_first(b, copy, |b, op| {
            let own = map[&self.counted.induction_var];
            let counted = Loop::of(b, op).filter(|it| it.induction_var == own)?;
            Some(b.for_loop(groups, &counted.inits(b), |b, group, carried| {
                b.for_loop(members, carried, |b, member, carried| {
                    self.copy_body(b, counted, [group, member], carried)
                })
            }))
        });
        copy
    }

    fn copy_body(
        &self,
        b: &mut Builder,
        counted: Loop,
        [group, member]: [Value; 2],
        carried: &[Value],
    ) -> Values {
        let first = b.mul_imm(group, self.size);
        let args = [&[b.add(first, member)], carried].concat();
        let mut map = ValueMap::from_iter(b[counted.body].args.iter().copied().zip(args));
        let ops = b[counted.body].ops.clone();
        for &op in &ops[..ops.len() - 1] {
            match division(b, counted, op).filter(|it| it.1 == self.size) {
                Some((Part::Quotient, _)) => _ = map.insert(b[op].result(), group),
                Some((Part::Remainder, _)) => _ = map.insert(b[op].result(), member),
                None => _ = b.copy(op, &mut map),
            }
        }
        b.yielded(counted.body).iter().map(|it| *map.get(it).unwrap_or(it)).collect()
    }
}

/// What `op` gives of the induction variable of `counted`, which is not negative, and the divisor.
fn division(module: &Module, counted: Loop, op: Op) -> Option<(Part, i64)> {
    use Arith::*;
    let OpKind::Arith(kind) = module[op].kind else { return None };
    let arith::Binary { lhs, rhs } = arith::Binary::cast(module, op)?;
    let constant = module.constant_int(rhs).filter(|it| (1..=LARGEST).contains(it))?;
    let (part, divisor) = match kind {
        _ if lhs != counted.induction_var => return None,
        DivSI | DivUI | FloorDivSI => (Part::Quotient, constant),
        RemSI | RemUI => (Part::Remainder, constant),
        ShRSI | ShRUI if constant <= LARGEST.ilog2().into() => (Part::Quotient, 1 << constant),
        AndI if (constant + 1).count_ones() == 1 => (Part::Remainder, constant + 1),
        _ => return None,
    };
    (divisor > 1).then_some((part, divisor))
}
