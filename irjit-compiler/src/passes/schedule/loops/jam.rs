//! Unroll-and-jam: several iterations of a loop share one run of the loops inside it.
//!
//! Between those loops, each stretch of ops runs for one iteration after another.

use crate::analysis::dependence::{Access, Accesses, Loop, carries_dependence, may_overtake};
use crate::analysis::effects::is_speculatable;
use crate::analysis::loops::{is_final, is_innermost};
use crate::analysis::uses::{backward_slice, inputs};
use crate::passes::schedule::nest::varying_values;
use crate::prelude::*;

pub(super) struct Jam {
    outer: Loop,
    /// The loops, and the conditionals around them, that take the same course in every iteration.
    shared: FxHashSet<Op>,
    /// Whether the iterations that run together come from equal parts of the range, and are not neighbours.
    pub is_spread: bool,
}

impl Jam {
    /// Gives `None` unless all the loops inside can be shared.
    pub fn of(module: &Module, outer: Loop, accesses: &Accesses) -> Option<Self> {
        outer
            .constant_step(module)
            .filter(|_| !accesses.can_fail && outer.inits(module).is_empty())?;
        let varying = varying_values(module, outer, |_| true);
        let mut shared = FxHashSet::default();
        for id in module.walk(outer.op).skip(1) {
            let op = &module[id];
            let course = match op.kind {
                OpKind::Scf(Scf::For) => {
                    Loop::of(module, id).map(|it| vec![it.lower, it.upper, it.step])?
                }
                OpKind::Scf(Scf::If) if !is_innermost(module, id) => op.operands.to_vec(),
                OpKind::Scf(Scf::While) => return None,
                _ => continue,
            };
            if course.iter().any(|it| varying.contains(it)) {
                return None;
            }
            shared.insert(id);
        }
        let jam = Self { outer, shared, is_spread: false };
        let stretches = jam.stretches(module);
        let overtakes = |(a, b): (&Access, &Access)| {
            may_overtake(module, a, b, stretches[&b.op] < stretches[&a.op])
        };
        (!accesses.conflicts().any(overtakes)).then_some(jam)
    }

    /// The same with its iterations far apart, if they may run in any order.
    pub fn spread(self, module: &Module, accesses: &Accesses) -> Option<Self> {
        (!carries_dependence(module, accesses)).then_some(Self { is_spread: true, ..self })
    }

    /// For each op, the number of its stretch in the order written.
    fn stretches(&self, module: &Module) -> FxHashMap<Op, usize> {
        let mut stretch = 0;
        let number = |id: Op| {
            let ends_shared = module[id].is(Scf::Yield)
                && module.parent_op(id).is_some_and(|it| self.shared.contains(&it));
            stretch += usize::from(ends_shared || self.shared.contains(&id));
            (id, stretch)
        };
        module.walk(self.outer.op).map(number).collect()
    }

    /// Appends a loop that does `copies` iterations at a time, then one for the rest.
    pub fn build(&self, b: &mut Builder, copies: i64) -> [Op; 2] {
        let outer = self.outer;
        let range = outer.whole_groups(b, outer.lower, copies);
        let (mut firsts, mut apart) = (range, outer.step);
        if self.is_spread {
            let (length, parts) = (b.sub(range[1], outer.lower), b.index(copies));
            apart = b.divide(Arith::DivUI, length, parts);
            firsts = [outer.lower, b.add(outer.lower, apart), outer.step];
        }
        let jammed = b.for_op(firsts, &[], |b, first, _| {
            let start = |copy| {
                let distance = b.mul_imm(apart, copy);
                ValueMap::from_iter([(outer.induction_var, b.add(first, distance))])
            };
            let mut maps: Vec<_> = (0..copies).map(start).collect();
            self.block(b, outer.body, &mut maps)
        });
        if b[outer.op].facts.has(Fact::Independent) {
            b[jammed].facts.add(Fact::Independent);
        }
        [jammed, outer.copy_over(b, [range[1], outer.upper], &[])]
    }

    /// Gives what each copy would yield, one copy after another.
    fn block(&self, b: &mut Builder, block: Block, maps: &mut [ValueMap]) -> Values {
        let mut ops = b[block].ops.clone();
        let Some(end) = ops.pop() else { return Values::new() };
        for stretch in ops.split_inclusive(|op| self.shared.contains(op)) {
            let shared = stretch.last().filter(|op| self.shared.contains(op));
            for map in maps.iter_mut() {
                for &op in stretch.iter().filter(|&op| Some(op) != shared) {
                    b.copy(op, map);
                }
            }
            match shared {
                Some(&op) if self.is_border(b, op) => self.one_after_another(b, op, maps),
                Some(&op) => self.share(b, op, maps),
                None => {}
            }
        }
        gather(&b[end].operands, maps)
    }

    /// Whether `op` is a loop that stays as it is, and needs nothing but arithmetic before it.
    fn is_border(&self, module: &Module, op: Op) -> bool {
        let is_arithmetic = |&it: &Op| is_speculatable(module, &module[it]);
        is_final(&module[op])
            && !self.is_spread
            && module[op].parent == Some(self.outer.body)
            && module[op].results.is_empty()
            && self.needed_by(module, op).iter().all(is_arithmetic)
    }

    fn needed_by(&self, module: &Module, op: Op) -> Vec<Op> {
        backward_slice(module, self.outer.body, &inputs(module, op)).0
    }

    /// Runs `op` for each iteration in a loop, which keeps the code small.
    fn one_after_another(&self, b: &mut Builder, op: Op, maps: &[ValueMap]) {
        let (outer, copies) = (self.outer, b.index(maps.len() as i64));
        let range = b.up_to(copies, 1);
        b.each(range, |b, copy| {
            let index = b.advance(maps[0][&outer.induction_var], copy, outer.step);
            let mut map = ValueMap::from_iter([(outer.induction_var, index)]);
            for op in self.needed_by(b, op).into_iter().chain([op]) {
                b.copy(op, &mut map);
            }
        });
    }

    fn share(&self, b: &mut Builder, id: Op, maps: &mut [ValueMap]) {
        let op = b[id].clone();
        let span = std::mem::replace(&mut b.span, op.span);
        let results = if let Some(inner) = scf::For::cast(b, id) {
            let (range, inits) = (gather(&inner.range(), &maps[..1]), gather(&inner.inits, maps));
            b.for_loop([range[0], range[1], range[2]], &inits, |b, index, carried| {
                maps.iter_mut().for_each(|map| _ = map.insert(inner.induction_var, index));
                scatter(&inner.carried, carried, maps);
                self.block(b, inner.body, maps)
            })
        } else {
            let scf::If { condition, then_block, else_block } = scf::If::of(b, id);
            let mut others = maps.to_vec();
            b.if_else(
                gather(&[condition], &maps[..1])[0],
                |b| self.block(b, then_block, maps),
                |b| else_block.map(|it| self.block(b, it, &mut others)).unwrap_or_default(),
            )
        };
        b.span = span;
        scatter(&op.results, &results, maps);
    }
}

fn gather(values: &[Value], maps: &[ValueMap]) -> Values {
    maps.iter().flat_map(|map| values.iter().map(|it| *map.get(it).unwrap_or(it))).collect()
}

fn scatter(originals: &[Value], copies: &[Value], maps: &mut [ValueMap]) {
    for (map, copies) in maps.iter_mut().zip(copies.chunks(originals.len().max(1))) {
        map.extend(originals.iter().copied().zip(copies.iter().copied()));
    }
}
