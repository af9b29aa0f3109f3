//! Builds the vector form of a loop's body.

use super::{Lanes, broadcast};
use crate::prelude::*;
use irjit_ir::dialects::vector::CombiningKind;

pub(super) struct Widener<'a> {
    pub lanes: &'a Lanes<'a>,
    pub width: i64,
    /// The copy of each value that is the same in all lanes, and the counter of the first lane.
    pub scalars: ValueMap,
    /// The vector for each value that varies.
    pub vectors: ValueMap,
    /// The lanes that are running, unless all are.
    pub mask: Option<Value>,
}

impl<'a> Widener<'a> {
    pub fn new(lanes: &'a Lanes<'a>, width: i64) -> Self {
        Self {
            lanes,
            width,
            scalars: ValueMap::default(),
            vectors: ValueMap::default(),
            mask: None,
        }
    }

    /// The iterations from `first` on. Gives the next `carried` values.
    pub fn body(mut self, b: &mut Builder, first: Value, carried: &[Value]) -> Values {
        let counted = self.lanes.counted;
        let step = counted.constant_step(b).unwrap_or(1);
        let distances = (0..self.width).map(|lane| Attr::index(lane * step));
        let distances = b.constant_of(Dense::new(self.ty(&Type::Index), distances).into());
        let firsts = broadcast(b, first, self.width);
        let counters = b.add(firsts, distances);
        self.scalars.insert(counted.counter, first);
        let Some(serial) = &self.lanes.serial else {
            return self.block(b, counted.body, &[&[counters], carried].concat());
        };
        self.vectors.insert(counted.counter, counters);
        let mut ops = b[counted.body].ops.clone();
        ops.pop();
        ops.retain(|op| !serial.contains(op));
        self.ops(b, ops);
        self.run_serially(b, serial, carried)
    }

    pub fn ty(&self, scalar: &Type) -> Type {
        Type::vector(&[self.width], scalar.clone())
    }

    pub fn scalar(&self, value: Value) -> Value {
        *self.scalars.get(&value).unwrap_or(&value)
    }

    pub fn vector(&self, b: &mut Builder, value: Value) -> Value {
        let known = self.vectors.get(&value).copied();
        known.unwrap_or_else(|| broadcast(b, self.scalar(value), self.width))
    }

    fn all_vectors(&self, b: &mut Builder, values: &[Value]) -> Values {
        values.iter().map(|&value| self.vector(b, value)).collect()
    }

    /// `args` are the vectors for the last arguments of `block`. Gives those for its terminator.
    fn block(&mut self, b: &mut Builder, block: Block, args: &[Value]) -> Values {
        self.vectors.extend(b[block].args.iter().copied().rev().zip(args.iter().copied().rev()));
        let mut ops = b[block].ops.clone();
        let Some(end) = ops.pop() else { return Values::new() };
        self.ops(b, ops);
        self.all_vectors(b, &b[end].operands.clone())
    }

    fn ops(&mut self, b: &mut Builder, ops: Vec<Op>) {
        for id in ops {
            let op = b[id].clone();
            let span = std::mem::replace(&mut b.span, op.span);
            let results = self.op(b, id, &op);
            self.vectors.extend(op.results.iter().copied().zip(results));
            b.span = span;
        }
    }

    /// Gives the vectors for the results, or nothing if they do not vary.
    fn op(&mut self, b: &mut Builder, id: Op, op: &Operation) -> Values {
        let varies = op.operands.iter().any(|&it| self.lanes.varies(it));
        if let Some((wins, pair)) = self.lanes.reductions.iter().find_map(|it| it.plain_extreme(op))
        {
            let [new, running] = pair.map(|it| self.vector(b, it));
            let wins = b.cmp_float(wins, new, running);
            return smallvec![b.select(wins, new, running)];
        }
        match op.kind {
            OpKind::Scf(Scf::For) => self.counted_loop(b, id, op),
            OpKind::Scf(Scf::If) if varies || self.mask.is_some() => self.masked_branches(b, id),
            OpKind::Scf(Scf::If) => self.branches(b, id),
            OpKind::Scf(Scf::While) => self.masked_loop(b, id, op),
            OpKind::MemRef(MemRef::Load | MemRef::Store) if varies => self.access(b, id),
            _ if varies => {
                let operands = self.all_vectors(b, &op.operands);
                let types: Vec<_> = op.results.iter().map(|&it| self.ty(b.ty(it))).collect();
                b.values(NewOp::new(op.kind).operands(&operands).results(types).inheriting(op))
            }
            _ => {
                b.copy(id, &mut self.scalars);
                Values::new()
            }
        }
    }

    fn counted_loop(&mut self, b: &mut Builder, id: Op, op: &Operation) -> Values {
        let (range, body) = (op.first_operands().map(|it| self.scalar(it)), b.body(id));
        let inits = self.all_vectors(b, op.group(3));
        let new = b.for_op(range, &inits, |b, counter, carried| {
            self.scalars.insert(b[body].args[0], counter);
            self.block(b, body, carried)
        });
        b[new].facts.add(Fact::Scheduled);
        b[new].results.clone()
    }

    fn branches(&mut self, b: &mut Builder, id: Op) -> Values {
        let (condition, mut blocks) =
            (self.scalar(b[id].operands[0]), Vec::from_iter(b.blocks(id)).into_iter());
        let types: Vec<_> = b[id].results.iter().map(|&it| self.ty(b.ty(it))).collect();
        let [yes, no] = [blocks.next(), blocks.next()].map(|block| {
            b.yielding_region(&[], |b, _| {
                block.map(|it| self.block(b, it, &[])).unwrap_or_default()
            })
        });
        b.values(NewOp::new(Scf::If).operand(condition).results(types).region(yes).region(no))
    }

    /// Runs `block` in those of the running lanes that `chosen` names.
    fn masked_block(
        &mut self,
        b: &mut Builder,
        block: Block,
        args: &[Value],
        chosen: Value,
    ) -> Values {
        let outer = self.mask;
        self.mask = Some(outer.map_or(chosen, |outer| b.and(outer, chosen)));
        let results = self.block(b, block, args);
        self.mask = outer;
        results
    }

    fn masked_branches(&mut self, b: &mut Builder, id: Op) -> Values {
        let (condition, blocks) = (self.vector(b, b[id].operands[0]), Vec::from_iter(b.blocks(id)));
        let yes = self.masked_block(b, blocks[0], &[], condition);
        let opposite = b.not(condition);
        let no =
            blocks.get(1).map(|&it| self.masked_block(b, it, &[], opposite)).unwrap_or_default();
        yes.into_iter().zip(no).map(|(yes, no)| b.select(condition, yes, no)).collect()
    }

    /// Goes round until no lane runs. The loop carries its own values, then the mask, then what each
    /// lane had when it stopped. Lanes that have stopped go on computing, but touch no memory.
    fn masked_loop(&mut self, b: &mut Builder, id: Op, op: &Operation) -> Values {
        let (before, after) = (b.body(id), b.entry(op.regions[1]));
        let results: Vec<_> = op.results.iter().map(|&it| self.ty(b.ty(it))).collect();
        let mut inits = self.all_vectors(b, &op.operands);
        inits.push(self.mask.unwrap_or_else(|| b.int(1, &self.ty(&Type::I1))));
        inits.extend(results.iter().map(|ty| b.number(0.0, ty)));

        let before = b.region(&b.types(&inits), |b, args| {
            let (own, running, kept) = split(args, op.operands.len());
            let mut passed = self.masked_block(b, before, own, running);
            let goes_on = b.and(running, passed.remove(0));
            let kept = passed.iter().zip(kept).map(|(&new, &old)| b.select(running, new, old));
            let kept: Values = kept.collect();
            let any =
                NewOp::new(Vector::Reduction).operand(goes_on).attr("kind", CombiningKind::Or);
            let any = b.value(any.result(Type::I1));
            let passed = [&passed[..], &[goes_on], &kept].concat();
            b.build(NewOp::new(Scf::Condition).operand(any).group(&passed));
        });
        let types = [&results[..], &[self.ty(&Type::I1)], &results].concat();
        let after = b.yielding_region(&types, |b, args| {
            let (own, running, _) = split(args, results.len());
            let mut next = self.masked_block(b, after, own, running);
            next.extend_from_slice(&args[own.len()..]);
            next
        });
        let all = b.values(
            NewOp::new(Scf::While).group(&inits).results(types).region(before).region(after),
        );
        split(&all, results.len()).2.into()
    }
}

fn split(values: &[Value], at: usize) -> (&[Value], Value, &[Value]) {
    (&values[..at], values[at], &values[at + 1..])
}
