//! Builds the vector form of scalar ops. What is the same in all lanes stays scalar.

use super::VectorLoop;
use super::exits::Exits;
use crate::analysis::effects::is_speculatable;
use crate::build::{Lanes, lanes_of};
use crate::machine::Machine;
use crate::prelude::*;

pub(crate) struct Widener<'a> {
    /// The loop that the ops are in. Without one, they touch no memory.
    within: Option<&'a VectorLoop<'a>>,
    pub(super) lanes: Lanes,
    /// Whether some lanes may lie beyond the loop's range.
    pub(super) is_remainder: bool,
    /// Whether the lanes have taken different branches, so that none may be running.
    is_divergent: bool,
    /// The copy of each value that is the same in all lanes, and the first lane's induction variable.
    pub(super) scalars: ValueMap,
    /// The vector for each value that varies.
    pub(super) vectors: ValueMap,
    pub(super) exits: Exits,
    /// A store, and the condition on which it is nontemporal.
    pub(super) nontemporal: Option<(Op, Value)>,
}

impl<'a> Widener<'a> {
    /// For ops that only compute. With a width of one, they are copied as they are.
    pub fn new(width: i64) -> Self {
        Self {
            within: None,
            lanes: Lanes::all(width),
            is_remainder: false,
            is_divergent: false,
            scalars: ValueMap::default(),
            vectors: ValueMap::default(),
            exits: Exits::default(),
            nontemporal: None,
        }
    }

    pub(super) fn in_loop(within: &'a VectorLoop<'a>, lanes: Lanes) -> Self {
        let is_remainder = lanes.mask.is_some();
        Self { within: Some(within), lanes, is_remainder, ..Self::new(lanes.width) }
    }

    /// Lets `new`, a vector or a scalar for all lanes, stand for `value`.
    pub fn define(&mut self, module: &Module, value: Value, new: Value) {
        let map = if module.ty(new).is_vector() { &mut self.vectors } else { &mut self.scalars };
        map.insert(value, new);
    }

    pub(super) fn machine(&self) -> Option<&'a Machine> {
        self.within.map(|it| it.machine)
    }

    pub(super) fn ty(&self, scalar: &Type) -> Type {
        lanes_of(scalar, self.lanes.width)
    }

    pub(super) fn varies(&self, value: Value) -> bool {
        self.vectors.contains_key(&value)
    }

    pub(super) fn scalar(&self, value: Value) -> Value {
        *self.scalars.get(&value).unwrap_or(&value)
    }

    /// What each lane has for `value`.
    pub fn vector(&self, b: &mut Builder, value: Value) -> Value {
        let known = self.vectors.get(&value).copied();
        known.unwrap_or_else(|| b.splat(self.scalar(value), self.lanes.width))
    }

    pub(super) fn all_vectors(&self, b: &mut Builder, values: &[Value]) -> Values {
        values.iter().map(|&value| self.vector(b, value)).collect()
    }

    pub(super) fn result_types(&self, module: &Module, op: &Operation) -> Vec<Type> {
        op.results.iter().map(|&it| self.ty(module.ty(it))).collect()
    }

    /// `args` are the vectors for the last arguments of `block`. Gives those for its terminator.
    fn block(&mut self, b: &mut Builder, block: Block, args: &[Value]) -> Values {
        self.vectors.extend(b[block].args.iter().copied().rev().zip(args.iter().copied().rev()));
        let mut ops = b[block].ops.clone();
        let Some(end) = ops.pop() else { return Values::new() };
        self.ops(b, &ops);
        self.all_vectors(b, &b[end].operands.clone())
    }

    pub fn ops(&mut self, b: &mut Builder, ops: &[Op]) {
        for &id in ops {
            let op = b[id].clone();
            let span = std::mem::replace(&mut b.span, op.span);
            let results = self.op(b, id, &op);
            self.vectors.extend(op.results.iter().copied().zip(results));
            b.span = span;
        }
    }

    /// Gives the vectors for the results, or nothing if they do not vary.
    fn op(&mut self, b: &mut Builder, id: Op, op: &Operation) -> Values {
        if let Some(result) = self.special_form(b, id, op) {
            return smallvec![result];
        }
        let varies = op.operands.iter().any(|&it| self.varies(it));
        match (op.kind, self.within) {
            (OpKind::Scf(Scf::For), _) => self.uniform_loop(b, id),
            (OpKind::Scf(Scf::If), _) if varies || self.is_divergent => {
                self.divergent_branches(b, id)
            }
            (OpKind::Scf(Scf::If), _) => self.uniform_branches(b, id),
            (OpKind::Scf(Scf::While), _) => self.divergent_loop(b, op),
            (OpKind::Irjit(Irjit::Check), Some(within)) if varies || self.is_divergent => {
                self.check(b, within, id);
                Values::new()
            }
            (OpKind::MemRef(MemRef::Load | MemRef::Store), Some(within)) if varies => {
                self.access(b, within, id)
            }
            _ if varies => {
                let (mut operands, types) =
                    (self.all_vectors(b, &op.operands), self.result_types(b, op));
                let divides = matches!(op.kind, OpKind::Arith(_)) && !is_speculatable(b, op);
                if let Some(running) = self.lanes.mask.filter(|_| divides) {
                    // The divisor of an idle lane has had no check.
                    let one = b.int(1, &types[0]);
                    operands[1] = b.select(running, operands[1], one);
                }
                b.values(NewOp::new(op.kind).operands(&operands).results(types).inheriting(op))
            }
            _ => {
                b.copy(id, &mut self.scalars);
                Values::new()
            }
        }
    }

    /// Leaves the loop unless a check passes in every lane that runs.
    fn check(&mut self, b: &mut Builder, within: &VectorLoop, id: Op) {
        let condition = irjit::Check::of(b, id).condition;
        if let Some(&cursor) = within.cursors.get(&id) {
            return self.check_cursor(b, cursor, condition);
        }
        let mut passes = self.vector(b, condition);
        if let Some(running) = self.lanes.mask {
            let idle = b.not(running);
            passes = b.or(passes, idle);
        }
        self.exits.unless(b, passes);
    }

    /// The result of an op for which its place in the loop allows something better.
    fn special_form(&self, b: &mut Builder, id: Op, op: &Operation) -> Option<Value> {
        let within = self.within?;
        if let Some(&periodic) = within.periodic.get(op.results.first()?) {
            return Some(self.periodic(b, periodic, within.counted.induction_var));
        }
        self.partial_sum(b, within, id).or_else(|| self.plain_extreme(b, op))
    }

    /// The step of a reduction that a comparison and a select can do.
    fn plain_extreme(&self, b: &mut Builder, op: &Operation) -> Option<Value> {
        let mut plain =
            self.within?.carried.reductions().filter(|it| it.combiner.comparison().is_some());
        let (combiner, pair) = plain.find_map(|it| Some((it.combiner, it.operands_of(b, op)?)))?;
        let [accumulator, new] = pair.map(|it| self.vector(b, it));
        Some(combiner.apply(b, accumulator, new))
    }

    fn uniform_loop(&mut self, b: &mut Builder, id: Op) -> Values {
        let inner = scf::For::of(b, id);
        let (range, inits) =
            (inner.range().map(|it| self.scalar(it)), self.all_vectors(b, &inner.inits));
        b.scheduled_loop(range, &inits, |b, index, carried| {
            self.scalars.insert(inner.induction_var, index);
            self.block(b, inner.body, carried)
        })
    }

    fn uniform_branches(&mut self, b: &mut Builder, id: Op) -> Values {
        let scf::If { condition, then_block, else_block } = scf::If::of(b, id);
        let types = self.result_types(b, &b[id]);
        let [yes, no] = [Some(then_block), else_block].map(|block| {
            b.yielding_region(&[], |b, _| {
                block.map(|it| self.block(b, it, &[])).unwrap_or_default()
            })
        });
        let choice = NewOp::new(Scf::If).operand(self.scalar(condition));
        b.values(choice.results(types).region(yes).region(no))
    }

    /// Runs `block` in those of the running lanes that `chosen` names.
    pub(super) fn masked_block(
        &mut self,
        b: &mut Builder,
        block: Block,
        args: &[Value],
        chosen: Value,
    ) -> Values {
        let outer = (self.lanes, self.is_divergent);
        self.lanes.mask = Some(self.lanes.mask.map_or(chosen, |running| b.and(running, chosen)));
        self.is_divergent = true;
        let results = self.block(b, block, args);
        (self.lanes, self.is_divergent) = outer;
        results
    }

    fn divergent_branches(&mut self, b: &mut Builder, id: Op) -> Values {
        let scf::If { condition, then_block, else_block } = scf::If::of(b, id);
        let condition = self.vector(b, condition);
        let yes = self.masked_block(b, then_block, &[], condition);
        let opposite = b.not(condition);
        let no = else_block.map(|it| self.masked_block(b, it, &[], opposite)).unwrap_or_default();
        yes.into_iter().zip(no).map(|(yes, no)| b.select(condition, yes, no)).collect()
    }
}
