//! A nest that names the channels of each pixel one by one gets a version for when the array has
//! just those. Its last size is static there, so the pixels lie at a known stride.

use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::loops::is_innermost;
use crate::build::LONGEST_SHORT_STRIDE;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

/// The most ops in a nest that is worth having twice.
const MOST_OPS: usize = 400;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut versions = FxHashSet::default();
    rewrite(module, module.root, |b, op| {
        let counted = open_loop(b, op).filter(|_| b.walk(op).nth(MOST_OPS).is_none())?;
        if b.ancestors(op).any(|it| versions.contains(&it)) {
            return None;
        }
        let guesses = guesses(b, counted)?;
        context.remark(b.span, "has a version for arrays with just the channels that it names");
        let has_channels = |&(memref, count): &(Value, i64)| {
            let size = b.size(memref, b.ty(memref).rank() - 1);
            b.cmp_imm(IntPredicate::Eq, size, count)
        };
        let conditions: Values = guesses.iter().map(has_channels).collect();
        let holds = b.all(&conditions);
        let [known, any] = [&guesses[..], &[]].map(|guesses| {
            b.yielding_region(&[], |b, _| {
                let casts = guesses.iter().map(|&(it, count)| (it, with_channels(b, it, count)));
                let mut casts = casts.collect();
                let copy = b.copy(op, &mut casts);
                versions.insert(copy);
                b[copy].results.clone()
            })
        });
        let choice = NewOp::new(Scf::If).operand(holds).results(b.types(&b[op].results));
        Some(b.values(choice.region(known).region(any)))
    });
}

/// The memrefs whose last size a nest suggests, each with that size, if there are any.
fn guesses(module: &Module, counted: Loop) -> Option<Vec<(Value, i64)>> {
    let is_open = |op: Op| {
        memref::Access::cast(module, op).is_some_and(|it| {
            let ty = module.ty(it.memref);
            ty.rank() > 1 && ty.shape()[ty.rank() - 1].is_dynamic() && ty.has_identity_layout()
        })
    };
    module.walk(counted.op).find(|&op| is_open(op))?;
    let (accesses, mut guesses) = (Accesses::of(module, counted)?, Vec::new());
    for first in accesses.list.iter().filter(|it| is_open(it.op)) {
        if guesses.iter().all(|it: &(Value, i64)| it.0 != first.memref) {
            guesses.extend(channel_count(module, &accesses, first).map(|it| (first.memref, it)));
        }
    }
    Some(guesses).filter(|it| !it.is_empty())
}

/// How many channels the memref of `first` is likely to have, if an innermost loop goes over its pixels.
fn channel_count(module: &Module, accesses: &Accesses, first: &Access) -> Option<i64> {
    let (nest, inner, memref) = (first.loops[0], *first.loops.last()?, first.memref);
    let [.., pixel, _] = first.subscripts() else { return None };
    let own = accesses.list.iter().filter(|it| it.memref == memref);
    let channels: Vec<_> =
        own.map(|it| it.subscripts().last()?.as_constant()).collect::<Option<_>>()?;
    let count = channels.iter().max()?.checked_add(1)?;
    // A cast has another type, so it cannot be passed on in place of its source.
    let takes_a_cast = |op: &Operation| {
        let is_stored_to = memref::Store::cast(module, op).is_some_and(|it| it.value != memref);
        op.is(MemRef::Load) || op.is(MemRef::Dim) || is_stored_to
    };
    let mut users = module.walk(nest.op).filter(|&op| module[op].operands.contains(&memref));
    let suits = (2..=LONGEST_SHORT_STRIDE).contains(&count)
        && (0..count).all(|it| channels.contains(&it))
        && pixel.coefficient(inner.induction_var) == 1
        && is_innermost(module, inner.op)
        && nest.is_invariant(module, memref)
        && users.all(|op| takes_a_cast(&module[op]));
    suits.then_some(count)
}

fn with_channels(b: &mut Builder, memref: Value, count: i64) -> Value {
    let mut shape = b.ty(memref).shape().to_vec();
    shape.pop();
    shape.push(count.into());
    let ty = b.ty(memref).with_shape(&shape);
    b.value(NewOp::new(MemRef::Cast).operand(memref).result(ty).fact(Fact::Proven))
}
