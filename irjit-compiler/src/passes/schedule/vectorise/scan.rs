//! Prefix sums and counts: accumulators whose value each iteration may look at.
//!
//! The terms of all lanes are computed first, and accumulated in as many steps as the number of
//! lanes has bits. The ops that look at the accumulator wait until then.

use super::selection::Test;
use super::{VectorLoop, Widener};
use crate::analysis::effects::is_speculatable;
use crate::analysis::uses::{Uses, backward_slice};
use crate::passes::schedule::reduction::Combiner;
use crate::prelude::*;

pub(super) struct Scan {
    combiner: Combiner,
    pub accumulator: Value,
    /// The op that combines it with `term`.
    pub step: Op,
    pub term: Value,
    /// If it counts the iterations that pass a test, that. Then the vector loop carries a scalar.
    pub counted: Option<Test>,
    /// If it is a sum of unsigned bytes, the byte.
    pub byte: Option<Value>,
    /// Whether an op other than its step looks at it.
    pub is_observed: bool,
}

impl Scan {
    /// The scan that is the carried value numbered `at`.
    pub fn of(module: &Module, uses: &Uses, view: &scf::For, at: usize) -> Option<Self> {
        let (accumulator, next) = (view.carried[at], view.yielded(module)[at]);
        let step = module.defining_op(next)?;
        let (combiner, term) = Combiner::of_step(module, step, accumulator)?;
        let (_, args) = backward_slice(module, view.body, &[term]);
        let counted = one_or_zero(module, term).filter(|_| module[step].is(Arith::AddI));
        let byte = unsigned_byte(module, term).filter(|_| module[step].is(Arith::AddI));
        let is_observed = uses.of(accumulator).len() > 1 || uses.of(next).len() > 1;
        let scan = Self { combiner, accumulator, step, term, counted, byte, is_observed };
        args.iter().all(|&it| it == view.induction_var).then_some(scan)
    }
}

/// The byte that `value` is extended from with zeros.
fn unsigned_byte(module: &Module, value: Value) -> Option<Value> {
    let extension =
        module.defined_by(value, Arith::ExtUI).or(module.defined_by(value, Arith::IndexCastUI));
    Some(arith::Cast::of(module, extension?).input).filter(|&it| *module.ty(it) == Type::I8)
}

/// The test that makes `value` one where it is passed, and zero elsewhere.
fn one_or_zero(module: &Module, value: Value) -> Option<Test> {
    let op = &module[module.defining_op(value)?];
    if let Some(arith::Select { condition, if_true, if_false }) = arith::Select::cast(module, op) {
        return match [if_true, if_false].map(|it| module.constant_int(it)) {
            [Some(1), Some(0)] => Some(Test { condition, expected: true }),
            [Some(0), Some(1)] => Some(Test { condition, expected: false }),
            _ => None,
        };
    }
    let input = arith::Cast::cast(module, op)?.input;
    let is_unsigned = op.is(Arith::ExtUI) || op.is(Arith::IndexCastUI);
    match *module.ty(input) == Type::I1 {
        true => is_unsigned.then_some(Test { condition: input, expected: true }),
        false => one_or_zero(module, input)
            .filter(|_| module.ty(value).is_int_or_index() && *module.ty(value) != Type::I1),
    }
}

/// The ops of `body` that run before `scans` are accumulated and those that run after, without
/// their steps. Gives `None` if an op that waits must stay ahead of one that does not.
pub(super) fn phases(
    module: &Module,
    body: Block,
    scans: &[&Scan],
    is_unchanging_load: impl Fn(Op) -> bool,
) -> Option<[Vec<Op>; 2]> {
    let (_, ops) = module[body].ops.split_last()?;
    let gives_term = |&op: &Op| scans.iter().any(|it| module[op].results.contains(&it.term));
    let (head, tail) = ops.split_at(ops.iter().rposition(gives_term).map_or(0, |at| at + 1));
    let mut late: FxHashSet<Value> = scans.iter().map(|it| it.accumulator).collect();
    let (mut before, mut after, mut has_effects) = (Vec::new(), Vec::new(), false);
    for &id in head {
        let op = &module[id];
        if module.walk(id).flat_map(|it| &module[it].operands).any(|it| late.contains(it)) {
            late.extend(op.results.iter().copied());
            has_effects |= !is_speculatable(module, op);
            after.push(id);
        } else if !has_effects || is_speculatable(module, op) || is_unchanging_load(id) {
            before.push(id);
        } else {
            return None;
        }
    }
    after.extend(tail);
    after.retain(|&op| scans.iter().all(|it| it.step != op));
    Some([before, after])
}

impl Widener<'_> {
    /// Gives each lane its accumulator, before and after its step. Gives the next `carry`.
    pub(super) fn scan(&mut self, b: &mut Builder, scan: &Scan, carry: Value) -> Value {
        let (width, ty) = (self.lanes.width, b.ty(scan.accumulator).clone());
        let mut next = carry;
        if let Some(test) = scan.counted {
            let passed = self.passed(b, test);
            let count = b.count_lanes(passed, &ty);
            next = b.add(carry, count);
            self.scalars.insert(scan.accumulator, carry);
            if !scan.is_observed {
                return next;
            }
        }
        let (terms, identity) =
            (self.vector(b, scan.term), scan.combiner.identity(b, &self.ty(&ty)));
        let terms = self.lanes.mask.map_or(terms, |mask| b.select(mask, terms, identity));
        let [sums, total] = scan.combiner.prefixes(b, terms);
        let carries = if scan.counted.is_some() { b.splat(carry, width) } else { carry };
        let after = scan.combiner.apply(b, carries, sums);
        let before = match b[scan.step].is(Arith::AddI) {
            true => b.sub(after, terms),
            false => b.shuffle(carries, after, width - 1..2 * width - 1),
        };
        self.vectors.extend([(scan.accumulator, before), (b[scan.step].result(), after)]);
        if scan.counted.is_none() {
            // The next carry does not wait for `after`, so the chain has one op.
            next = scan.combiner.apply(b, carry, total);
        }
        next
    }

    /// The running lanes that pass `test`.
    pub(super) fn passed(&self, b: &mut Builder, test: Test) -> Value {
        let condition = self.vector(b, test.condition);
        let passed = test.passed(b, condition);
        self.lanes.mask.map_or(passed, |running| b.and(running, passed))
    }
}

impl VectorLoop<'_> {
    /// Whether an iteration looks at what those before it have accumulated.
    pub fn has_prefixes(&self) -> bool {
        self.carried.scans().any(|it| it.is_observed)
    }
}
