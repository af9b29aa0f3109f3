//! Conditionals and loops in which threads meet, which the thread block goes through as a whole.
//!
//! Where threads part ways, a mask says which of them run, and a loop goes on until none is left.
//! So a barrier waits for just those threads that reach it together.

use super::phases::{Home, Threads, is_storable};
use crate::prelude::*;

/// How a value gets into or out of a region.
#[derive(Clone, Copy)]
pub(super) enum Passage {
    /// As one value for all threads.
    Shared,
    Buffer(Value),
    Lost,
}

impl Threads<'_> {
    pub(super) fn conditional(&mut self, b: &mut Builder, id: Op) {
        let op = b[id].clone();
        let (condition, blocks) = (scf::If::of(b, id).condition, Vec::from_iter(b.blocks(id)));
        let diverges = self.divergence.diverges_in(id);
        let mut passages = self.passages(b, &op.results, diverges);
        for (passage, &result) in passages.iter_mut().zip(&op.results) {
            *passage = if self.divergence.is_used(result) { *passage } else { Passage::Lost };
        }
        let side = |this: &mut Self, b: &mut Builder, block: Option<&Block>| {
            let yielded = block.map(|&block| this.block(b, block)).unwrap_or_default();
            this.send(b, &passages, &yielded)
        };
        if !diverges {
            self.flush(b);
            let [yes, no] =
                [0, 1].map(|at| b.yielding_region(&[], |b, _| side(self, b, blocks.get(at))));
            let types = b.types(&b[b.terminator(b.entry(yes))].operands);
            let results = b.values(
                NewOp::new(Scf::If).operand(condition).results(types).region(yes).region(no),
            );
            return self.receive(&passages, &op.results, &results);
        }
        let conditions = [condition, self.each(b, |b| b.not(condition))];
        let masks =
            Vec::from_iter(conditions[..blocks.len()].iter().map(|&it| self.new_mask(b, it)));
        self.flush(b);
        let outer = self.mask;
        for (block, mask) in blocks.iter().zip(masks) {
            let any = self.any_runs(b, mask);
            self.mask = Some(mask);
            b.if_then(any, |b| _ = side(self, b, Some(block)));
        }
        self.mask = outer;
        self.receive(&passages, &op.results, &[]);
    }

    pub(super) fn counted_loop(&mut self, b: &mut Builder, id: Op) {
        let (op, for_op) = (b[id].clone(), scf::For::of(b, id));
        if self.divergence.diverges_in(id) {
            let open = self.each(b, |b| as_open_loop(b, id));
            self.open_loop(b, open, true);
            let results = b[open].results[1..].iter().copied();
            return self.replaced.extend(op.results.iter().copied().zip(results));
        }
        let passages = self.passages(b, &for_op.carried, false);
        let inits = self.send(b, &passages, &for_op.inits);
        let shared = b.for_op(for_op.range(), &inits, |b, induction_var, carried| {
            self.replaced.insert(for_op.induction_var, induction_var);
            self.receive(&passages, &for_op.carried, carried);
            let next = self.block(b, for_op.body);
            self.send(b, &passages, &next)
        });
        b[shared].inherit(&op);
        self.receive(&passages, &op.results, &b[shared].results);
    }

    /// An `scf.while`. If threads `part`, they may leave it in different rounds.
    pub(super) fn open_loop(&mut self, b: &mut Builder, id: Op, part: bool) {
        let op = b[id].clone();
        let [before, after] = [0, 1].map(|at| b.entry(op.regions[at]));
        let [entering, leaving] =
            [before, after].map(|it| self.passages(b, &b[it].args.clone(), part));
        let staying = part.then(|| b.bool(true)).map(|all| self.new_mask(b, all));
        let inits = self.send(b, &entering, &op.operands);
        let (outer, mut types) = (self.mask, Vec::new());
        self.mask = staying.or(outer);
        let test = b.region(&b.types(&inits), |b, args| {
            self.receive(&entering, &b[before].args, args);
            let passed = self.block(b, before);
            staying.into_iter().for_each(|mask| self.put(b, passed[0], mask));
            let shared = self.send(b, &leaving, &passed[1..]);
            let again = staying.map_or(passed[0], |mask| self.any_runs(b, mask));
            types = b.types(&shared);
            b.build(NewOp::new(Scf::Condition).operand(again).group(&shared));
        });
        let step = b.yielding_region(&types, |b, args| {
            self.receive(&leaving, &b[after].args, args);
            let next = self.block(b, after);
            self.send(b, &entering, &next)
        });
        self.mask = outer;
        let results =
            b.values(NewOp::new(Scf::While).group(&inits).results(types).region(test).region(step));
        self.receive(&leaving, &op.results, &results);
    }

    /// A mask of the running threads for which `condition` holds, once the next phase is done.
    fn new_mask(&mut self, b: &mut Builder, condition: Value) -> Value {
        let mask = self.buffer(b, Type::I1);
        if self.mask.is_some() {
            let no = b.bool(false);
            self.fill(b, mask, no);
        }
        self.put(b, condition, mask);
        mask
    }

    fn any_runs(&self, b: &mut Builder, mask: Value) -> Value {
        let running = self.running(b, mask);
        b.cmp_imm(IntPredicate::Ne, running, 0)
    }

    pub(super) fn passages(
        &self,
        b: &mut Builder,
        values: &[Value],
        all_vary: bool,
    ) -> Vec<Passage> {
        let passage = |&value: &Value| match b.ty(value).clone() {
            _ if !all_vary && !self.divergence.varies(value) => Passage::Shared,
            ty if is_storable(&ty) => Passage::Buffer(self.buffer(b, ty)),
            _ => Passage::Lost,
        };
        values.iter().map(passage).collect()
    }

    /// Ends the phase with each thread storing its `values`, and gives those that are shared.
    pub(super) fn send(
        &mut self,
        b: &mut Builder,
        passages: &[Passage],
        values: &[Value],
    ) -> Values {
        let mut shared = Values::new();
        for (&passage, &value) in passages.iter().zip(values) {
            match passage {
                Passage::Shared => shared.push(value),
                Passage::Buffer(buffer) => self.put(b, value, buffer),
                Passage::Lost => {}
            }
        }
        self.flush(b);
        shared
    }

    /// Notes that `values` are what was sent.
    pub(super) fn receive(&mut self, passages: &[Passage], values: &[Value], shared: &[Value]) {
        let mut shared = shared.iter().copied();
        for (&passage, &value) in passages.iter().zip(values) {
            match passage {
                Passage::Shared => self.replaced.extend(shared.next().map(|it| (value, it))),
                Passage::Buffer(buffer) => _ = self.homes.insert(value, Home::Buffer(buffer)),
                Passage::Lost => _ = self.homes.insert(value, Home::Lost),
            }
        }
    }
}

/// An `scf.while`, in no block, that does what the `scf.for` `id` does. The induction variable
/// comes first.
fn as_open_loop(b: &mut Builder, id: Op) -> Op {
    let op = b[id].clone();
    let scf::For { lower, upper, step, inits, is_unsigned, body, .. } = scf::For::of(b, id);
    let below = if is_unsigned { IntPredicate::Ult } else { IntPredicate::Slt };
    let (zero, shown) = (b.int(0, &b.ty(step).clone()), b.resize_int(step, &Type::Index, true));
    let positive = b.cmp(below, zero, step);
    b.check(positive, Hazard::Assertion, "the loop's step {} is not positive", &[shown]);

    let inits = [&[lower], &inits[..]].concat();
    let types = b.types(&inits);
    let test = b.region(&types, |b, args| {
        let again = b.cmp(below, args[0], upper);
        b.build(NewOp::new(Scf::Condition).operand(again).group(args));
    });
    let round = b.yielding_region(&types, |b, args| {
        let mut next = b.move_body(body, args);
        // The induction variable stops at the bound, so it cannot wrap.
        let left = b.sub(upper, args[0]);
        let advance = b.binary(Arith::MinUI, left, step);
        next.insert(0, b.add(args[0], advance));
        next
    });
    b.create(
        NewOp::new(Scf::While).group(&inits).results(types).region(test).region(round),
        op.span,
    )
}
