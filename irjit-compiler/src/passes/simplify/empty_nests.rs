//! A nest with an empty loop takes no time, however long its other loops are.
//!
//! An array of 10¹⁵ by 0 elements is legal, and its long loop may be outside. So a nest that may
//! be both empty and long goes behind a test.

use crate::analysis::effects::is_speculatable;
use crate::prelude::*;
use crate::structured::Generic;

/// A loop of up to this many iterations may as well run with nothing to do.
const SHORT: i64 = 256;
/// How many ops deep the bound of an inner loop is looked into.
const BOUND_DEPTH: usize = 4;

/// Guards each `linalg.generic` on memrefs.
pub(super) fn guard_generics(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let generic = Generic::of(b, op)?;
        let extents = generic.extents(b);
        let is_long = |dim: usize| extents[dim].known().is_none_or(|size| size > SHORT);
        let needs_test = |&dim: &usize| {
            extents[dim].known().is_none_or(|size| size == 0)
                && (0..extents.len()).any(|other| other != dim && is_long(other))
        };
        let tested: Vec<_> = (0..extents.len()).filter(needs_test).collect();
        if tested.is_empty() {
            return None;
        }
        let sizes = generic.sizes(b);
        let empty = b.is_empty(&tested.iter().map(|&dim| sizes[dim]).collect::<Vec<_>>());
        unless(b, empty, op, Values::new())
    });
}

/// Guards each nest of `scf.for` whose outer loops do nothing but run the inner ones.
pub(super) fn guard_loops(module: &mut Module, _: &Context) {
    let mut covered = FxHashSet::default();
    for op in module.walk(module.root).collect::<Vec<_>>() {
        if !module[op].is(Scf::For) || covered.contains(&op) {
            continue;
        }
        // A test around a reduction would keep the loop around it from being vectorised.
        if !module[op].results.is_empty()
            && module.ancestors(op).skip(1).any(|it| module[it].is(Scf::For))
        {
            covered.insert(op);
        } else if let Some(idle) = Idle::of(module, op, op) {
            idle.cover(&mut covered);
        }
    }
    rewrite_inner_first(module, module.root, |b, op| {
        let is_outermost = b[op].is(Scf::For) && !covered.contains(&op);
        let body = is_outermost.then(|| Idle::of(b, op, op))??;
        if !body.has_long_loop(b, op) && !may_be_empty(b, op) {
            return None;
        }
        // Its own range counts too, as the schedulers may move this loop inwards.
        let whole = InnerLoop { op, is_testable: may_be_empty(b, op), body: Some(body) };
        let (idle, inits) = (whole.condition(b, op), scf::For::of(b, op).inits);
        unless(b, idle, op, inits)
    });
}

/// Runs `op` unless `condition` holds, and else gives `results` for its own.
fn unless(b: &mut Builder, condition: Value, op: Op, results: Values) -> Option<Values> {
    if b.constant_bool(condition) == Some(false) {
        return None;
    }
    let needed = b.not(condition);
    let run = |b: &mut Builder| {
        // The driver replaces each use of the old results, so the op needs new ones.
        let op = if results.is_empty() {
            b.append(op);
            op
        } else {
            b.copy(op, &mut ValueMap::default())
        };
        b[op].results.clone()
    };
    Some(b.if_else(needed, run, |_| results.clone()))
}

/// A loop's body does nothing if each of these inner loops does nothing.
struct Idle(Vec<InnerLoop>);

/// It does nothing if its range is empty, or if its own body is idle.
struct InnerLoop {
    op: Op,
    /// Whether its range is known before the nest, and may be empty.
    is_testable: bool,
    body: Option<Idle>,
}

impl Idle {
    /// When the body of the loop `op` is idle, in terms of values from before `nest`.
    fn of(module: &Module, op: Op, nest: Op) -> Option<Self> {
        let body = module.body(op);
        let (end, mut loops) = (module.terminator(body), Vec::new());
        Self::collect(module, body, nest, &mut loops)?;
        let carried = module[body].args[1..].iter().zip(&module[end].operands);
        let is_unchanged = carried.into_iter().all(|(&old, &new)| {
            let is_passed_on = |value: Value, it: &InnerLoop| {
                let at = module[it.op].results.iter().position(|&result| result == value);
                at.map_or(value, |at| scf::For::of(module, it.op).inits[at])
            };
            loops.iter().rev().fold(new, is_passed_on) == old
        });
        (is_unchanged && !loops.is_empty()).then_some(Self(loops))
    }

    /// Adds the loops of `block`, or gives `None` if it does any other work.
    fn collect(module: &Module, block: Block, nest: Op, loops: &mut Vec<InnerLoop>) -> Option<()> {
        for &id in module[block].ops.split_last()?.1 {
            let op = &module[id];
            match op.kind {
                // Memory that only idle loops use need not be asked for. Its checks are other ops.
                OpKind::MemRef(MemRef::Alloc | MemRef::Alloca) => {}
                // An inner nest may have got its own test already.
                OpKind::Scf(Scf::If) if op.results.is_empty() => {
                    module.blocks(id).try_for_each(|it| Self::collect(module, it, nest, loops))?
                }
                _ if is_speculatable(module, op) => {}
                _ => loops.push(InnerLoop::of(module, id, nest)?),
            }
        }
        Some(())
    }

    fn cover(&self, covered: &mut FxHashSet<Op>) {
        // With several inner loops, one may be idle while another is not, so each needs its own test.
        if let [inner] = &self.0[..] {
            covered.insert(inner.op);
            inner.body.iter().for_each(|body| body.cover(covered));
        }
    }

    /// Whether a loop that has others inside it may be long.
    fn has_long_loop(&self, module: &Module, op: Op) -> bool {
        let is_long = |op: Op| constant_span(module, op).is_none_or(|span| span > SHORT);
        is_long(op)
            || self.0.iter().any(|inner| {
                inner.body.as_ref().is_some_and(|body| body.has_long_loop(module, inner.op))
            })
    }

    fn condition(&self, b: &mut Builder, nest: Op) -> Value {
        let each: Vec<_> = self.0.iter().map(|inner| inner.condition(b, nest)).collect();
        b.all(&each)
    }
}

impl InnerLoop {
    fn of(module: &Module, op: Op, nest: Op) -> Option<Self> {
        let scf::For { lower, upper, .. } = scf::For::cast(module, op)?;
        let is_testable =
            [lower, upper].iter().all(|&it| is_invariant(module, it, nest, BOUND_DEPTH))
                && may_be_empty(module, op);
        let body = Idle::of(module, op, nest);
        (is_testable || body.is_some()).then_some(Self { op, is_testable, body })
    }

    fn condition(&self, b: &mut Builder, nest: Op) -> Value {
        let mut idle = b.bool(false);
        if self.is_testable {
            let scf::For { lower, upper, is_unsigned, .. } = scf::For::of(b, self.op);
            let [lower, upper] = [lower, upper].map(|it| computed_before(b, it, nest));

            idle = b.cmp(
                if is_unsigned { IntPredicate::Uge } else { IntPredicate::Sge },
                lower,
                upper,
            );
        }
        let inside = self.body.as_ref().map(|body| body.condition(b, nest));
        inside.map_or(idle, |inside| b.or(idle, inside))
    }
}

/// Whether `value` can be had before `nest`. Nothing has moved it there at `-O0`.
fn is_invariant(module: &Module, value: Value, nest: Op, depth: usize) -> bool {
    !module.is_defined_in(value, nest)
        || depth > 0
            && module.defining_op(value).map(|op| &module[op]).is_some_and(|op| {
                is_speculatable(module, op)
                    && op.operands.iter().all(|&it| is_invariant(module, it, nest, depth - 1))
            })
}

/// A value that [`is_invariant`], or a copy of it if it is made inside `nest`.
fn computed_before(b: &mut Builder, value: Value, nest: Op) -> Value {
    let Some(op) = b.defining_op(value).filter(|_| b.is_defined_in(value, nest)) else {
        return value;
    };
    let operands = b[op].operands.clone();
    let mut map: ValueMap = operands.iter().map(|&it| (it, computed_before(b, it, nest))).collect();
    b.copy(op, &mut map);
    map[&value]
}

/// The distance between the bounds of a loop, if both are constant.
fn constant_span(module: &Module, op: Op) -> Option<i64> {
    let [lower, upper, _] = scf::For::of(module, op).range().map(|it| module.constant_int(it));
    upper?.checked_sub(lower?)
}

fn may_be_empty(module: &Module, op: Op) -> bool {
    constant_span(module, op).is_none_or(|span| span <= 0)
}
