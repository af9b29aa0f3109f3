//! Blocks, branches and the `scf` ops.

use super::prelude::*;
use crate::analysis::loops::is_final;
use irjit_ir::analysis::cfg::reverse_postorder;

/// A loop that runs at most this often does not look for cancellation itself.
const SHORT_LOOP: i64 = 1024;

/// LLVM's strength reduction takes up to a second over a loop with more accesses than this.
const MANY_ACCESSES: usize = 40;

impl<'c> Emitter<'c> {
    pub(super) fn join_for(&self, values: &[Value]) -> Join<'c> {
        self.join(&self.part_types(&self.ir.types(values)))
    }

    /// Emits a block with `args` up to its terminator, and gives the parts of that op's operands.
    pub(super) fn straight_block(&mut self, block: Block, args: &[Val<'c>]) -> Emitted<'c> {
        let (ir, terminator) = (self.ir, self.ir.terminator(block));
        self.define(&ir[block].args, args);
        ir[block].ops.iter().filter(|&&op| op != terminator).try_for_each(|&op| self.op(op))?;
        self.reach(ir[terminator].span);
        Ok(self.parts_of_all(&ir[terminator].operands))
    }

    /// Emits a region of any number of blocks, and gives what it yields or returns.
    pub(super) fn region(
        &mut self,
        region: Region,
        args: &[Val<'c>],
        results: &[Type],
    ) -> Emitted<'c> {
        let ir = self.ir;
        let order = reverse_postorder(ir, region);
        let joins: FxHashMap<_, _> =
            order.iter().skip(1).map(|&block| (block, self.join_for(&ir[block].args))).collect();
        let (exit, mut emitted) = (self.join(&self.part_types(results)), FxHashSet::default());
        let mut exits = false;
        for block in order {
            let args = joins.get(&block).map_or_else(|| args.to_vec(), |join| self.enter(join));
            let operands = self.straight_block(block, &args)?;
            let op = &ir[ir.terminator(block)];
            emitted.insert(block);
            if op.successors.iter().any(|successor| emitted.contains(successor)) {
                self.poll_in(region);
            }
            match op.kind {
                OpKind::Cf(kind) => self.branch_op(kind, op, &joins),
                OpKind::Ub(Ub::Unreachable) => {
                    self.fail(TrapKind::Assertion, vec!["reached `ub.unreachable`".into()], &[]);
                }
                _ => {
                    self.jump(&exit, &operands);
                    exits = true;
                }
            }
        }
        if !exits {
            // A block's arguments need at least one edge, be it from nowhere.
            self.start(self.label());
            self.jump(&exit, &results.iter().flat_map(|ty| self.zero(ty)).collect::<Vec<_>>());
        }
        Ok(self.enter(&exit))
    }

    fn branch_op(&self, kind: Cf, op: &Operation, joins: &FxHashMap<Block, Join<'c>>) {
        let from = self.here();
        // Each edge has a block of its own, since two may reach one target with different values.
        let edge = |(successor, operands): (&Block, std::ops::Range<usize>)| {
            let label = self.label();
            self.start(label);
            self.jump(&joins[successor], &self.parts_of_all(&op.operands[operands]));
            label
        };
        let edges: Vec<_> = op.successors.iter().zip(op.successor_operands()).map(edge).collect();
        self.builder.position_at_end(from);
        match kind {
            Cf::CondBr => {
                self.branch(self.one(cf::CondBr::of(self.ir, op).condition), edges[0], edges[1])
            }
            Cf::Switch => {
                let switch = cf::Switch::of(self.ir, op);
                let values = switch.case_values().into_iter();
                let mut seen = FxHashSet::default();
                let cases = values.zip(&edges[1..]).filter(|(value, _)| seen.insert(value.clone()));
                let case = |(value, &edge)| (self.number(&value).into_int_value(), edge);
                let cases: Vec<_> = cases.map(case).collect();
                let flag = self.one(switch.selector).into_int_value();
                built(self.builder.build_switch(flag, edges[0], &cases))
            }
            _ => self.goto(edges[0]),
        };
    }

    pub(super) fn structured(&mut self, kind: Scf, op: &'c Operation) -> Emitted<'c> {
        match kind {
            Scf::For => self.for_loop(op),
            Scf::If => self.if_else(op),
            Scf::While => self.while_loop(op),
            Scf::ExecuteRegion => self.region(op.regions[0], &[], &self.ir.types(&op.results)),
            _ => Err(self.not_core(op)),
        }
    }

    fn if_else(&mut self, op: &'c Operation) -> Emitted<'c> {
        let (sides, done) = ([self.label(), self.label()], self.join_for(&op.results));
        let scf::If { condition, else_block, .. } = scf::If::of(self.ir, op);
        let mut otherwise = else_block.iter().flat_map(|&it| &self.ir[it].ops);
        if otherwise.any(|&inner| self.ir[inner].facts.has(Fact::Cold)) {
            self.expect(self.one(condition), sides[1]);
            self.goto(sides[0]);
        } else {
            self.branch(self.one(condition), sides[0], sides[1]);
        }
        for (label, &region) in sides.into_iter().zip(&op.regions) {
            self.start(label);
            let results = match self.ir[region].blocks.first() {
                Some(&block) => self.straight_block(block, &[])?,
                None => vec![],
            };
            self.jump(&done, &results);
        }
        Ok(self.enter(&done))
    }

    fn while_loop(&mut self, op: &'c Operation) -> Emitted<'c> {
        let (head, body, done) = (self.join_for(&op.operands), self.label(), self.label());
        self.jump(&head, &self.parts_of_all(&op.operands));
        let args = self.enter(&head);
        self.poll_in(op.regions[0]);
        let passed = self.straight_block(self.ir.entry(op.regions[0]), &args)?;
        self.branch(passed[0], body, done);
        self.start(body);
        let next = self.straight_block(self.ir.entry(op.regions[1]), &passed[1..])?;
        self.hint_loop(self.jump(&head, &next), &self.loop_hints(op));
        self.start(done);
        Ok(passed[1..].to_vec())
    }

    /// The test comes before the induction variable's step, which therefore never wraps.
    fn for_loop(&mut self, op: &'c Operation) -> Emitted<'c> {
        let for_op = scf::For::of(self.ir, op);
        let [lower, upper, step] = for_op.range().map(|value| self.one(value));
        let signed = !for_op.is_unsigned;
        let (below, subtract) =
            if signed { (Cmp::SLT, "ssub.sat") } else { (Cmp::ULT, "usub.sat") };
        let by_one = self.ir.constant_int(for_op.step) == Some(1);
        let last = (!by_one).then(|| self.intrinsic(subtract, &[upper, step]));
        let inits = self.parts_of_all(&for_op.inits);
        let first = [&[lower], &inits[..]].concat();
        let (body, done) = (self.join_like(&first), self.join_like(&inits));
        let runs = self.cmp(below, lower, upper);
        self.branch(runs, self.edge(&body, &first), self.edge(&done, &inits));

        let args = self.enter(&body);
        if !self.is_short(op) {
            self.poll();
        }
        let mut seen = args.clone();
        if self.keeps_its_addresses(op) {
            let offsets = seen.iter_mut().filter(|it| it.get_type() == self.i64());
            offsets.for_each(|it| *it = self.opaque(*it));
        }
        let results = self.straight_block(self.ir.entry(op.regions[0]), &seen)?;
        let next = self.add_no_wrap(args[0], step, signed);
        let again = match last {
            Some(last) => self.cmp(below, args[0], last),
            None => self.cmp(below, next, upper),
        };
        let back = self.edge(&body, &[&[next], &results[..]].concat());
        self.hint_loop(self.branch(again, back, self.edge(&done, &results)), &self.loop_hints(op));
        Ok(self.enter(&done))
    }

    /// Whether a loop hides its induction variable and its offsets from LLVM's strength reduction.
    fn keeps_its_addresses(&self, op: &Operation) -> bool {
        let body = self.ir[self.ir.entry(op.regions[0])].ops.iter().map(|&it| &self.ir[it]);
        let is_access = |it: &&Operation| it.is(Vector::Load) || it.is(Vector::Store);
        op.facts.has(Fact::StrengthReduced)
            || op.facts.has(Fact::Scheduled) && body.filter(is_access).count() > MANY_ACCESSES
    }

    /// Whether an `scf.for` is soon over, with all the loops in it that do not poll either.
    fn is_short(&self, op: &Operation) -> bool {
        let [lower, upper, _] =
            scf::For::of(self.ir, op).range().map(|value| self.ir.constant_int(value));
        let span = lower.zip(upper).and_then(|(lower, upper)| upper.checked_sub(lower));
        let mut inside =
            self.ir[self.ir.entry(op.regions[0])].ops.iter().flat_map(|&it| self.ir.walk(it));
        span.is_some_and(|span| (0..=SHORT_LOOP).contains(&span))
            && !inside.any(|inner| self.ir[inner].is(Scf::For))
    }

    fn loop_hints(&self, op: &Operation) -> Vec<LoopHint<'c>> {
        if is_final(op) {
            let vectorised = ("llvm.loop.isvectorized", Some(self.int(self.i32(), 1)));
            let whole = ("llvm.loop.unswitch.nontrivial.disable", None);
            return vec![vectorised, whole, ("llvm.loop.unroll.disable", None)];
        }
        if self.is_tight_with_checks(op) {
            return vec![("llvm.loop.unroll.count", Some(self.int(self.i32(), 2)))];
        }
        vec![]
    }

    /// Whether a loop is a few plain ops, one of which is a check. Unasked, LLVM leaves it rolled,
    /// and its branches then set its pace.
    fn is_tight_with_checks(&self, op: &Operation) -> bool {
        const MOST_OPS: usize = 16;
        let body = &self.ir[self.ir.entry(op.regions[0])].ops;
        let ops = || body.iter().map(|&it| &self.ir[it]);
        body.len() <= MOST_OPS
            && ops().all(|it| it.regions.is_empty())
            && ops().any(|it| it.is(Irjit::Check))
    }
}
