//! A nest as a tree of loops whose leaves are updates of memory.

use super::domain::{Bound, Ranges};
use super::product::Product;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::passes::schedule::raise::is_counted;
use crate::passes::schedule::raise::statement::{Accumulator, Statement};
use crate::prelude::*;

/// The most accesses in a nest. Each pair is tested several times.
const MOST_ACCESSES: usize = 40;

pub(super) struct Nest<'a> {
    pub root: Loop,
    pub accesses: &'a Accesses,
    /// The bounds of the loops of the tree, which carry nothing.
    pub bounds: Vec<(Loop, Vec<Bound>)>,
    /// In the order that their rectangles run in. There is at least one.
    pub products: Vec<Product<'a>>,
    pub updates: Vec<Update<'a>>,
}

/// An op that writes memory and stands directly in a loop of the tree. It moves as a whole.
pub(super) struct Update<'a> {
    pub op: Op,
    pub role: Role,
    /// From the outside in.
    pub loops: Vec<Loop>,
    /// The op, and the ops directly in loops of the tree that it and its loops need.
    pub slice: FxHashSet<Op>,
    /// Its first write.
    pub target: &'a Access,
}

/// What an update is to the product with this number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Other,
    /// It is the store of the accumulator.
    Store(usize),
    /// It is the loop that carries the accumulator, and writes that to the block's scratch memory.
    Start(usize),
}

impl<'a> Nest<'a> {
    /// The nest, if it has a triangular product and all its bounds are simple. If it `reorders`, some
    /// product must gain from that.
    pub fn of(module: &Module, root: Loop, accesses: &'a Accesses, reorders: bool) -> Option<Self> {
        let statements = Statement::all_in(module, root, accesses);
        let mut products: Vec<_> = statements.filter_map(|it| Product::of(module, it)).collect();
        // A carried sum may be what a stored one starts from.
        products.sort_by_key(|it| matches!(it.statement.accumulator, Accumulator::Stored(_)));
        if reorders {
            let may_wait =
                |it: &&mut Product| it.starts_early && it.statement.is_reorderable(module);
            let waiting: Vec<_> = products.iter_mut().filter(may_wait).collect();
            waiting.first()?;
            waiting.into_iter().for_each(|it| it.starts_early = false);
        }
        let mut loops = module.walk(root.op).filter(|&op| module[op].is(Scf::For));
        if products.iter().all(|it| it.statement.is_rectangular(module))
            || accesses.list.len() > MOST_ACCESSES
            || !loops.all(|op| Loop::of(module, op).is_some_and(|it| is_counted(module, it)))
        {
            return None;
        }
        let mut nest = Self { root, accesses, bounds: Vec::new(), products, updates: Vec::new() };
        nest.add_loop(module, &[], root)?;
        for number in 0..nest.products.len() {
            nest.add_product(module, number)?;
        }
        Some(nest)
    }

    fn add_loop(&mut self, module: &Module, around: &[Loop], counted: Loop) -> Option<()> {
        self.bounds.push((counted, Bound::all_of(module, self.root, around, counted)?));
        let loops = [around, &[counted]].concat();
        let is_number = |&it: &Value| {
            let ty = module.ty(it);
            ty.is_float() || ty.is_signless_int() || *ty == Type::Index
        };
        for &op in &module[counted.body].ops {
            let results = &module[op].results;
            let target = self.accesses_in(module, op).find(|it| it.writes);
            match (Loop::of(module, op).filter(|_| results.is_empty()), target) {
                (Some(inner), _) => self.add_loop(module, &loops, inner)?,
                (None, Some(target)) if results.is_empty() => {
                    let (slice, loops) = (self.slice(module, &loops, Some(op)), loops.clone());
                    self.updates.push(Update { op, role: Role::Other, loops, slice, target });
                }
                (None, None) if results.iter().all(is_number) => {}
                _ => return None,
            }
        }
        Some(())
    }

    fn add_product(&mut self, module: &Module, number: usize) -> Option<()> {
        let product = &self.products[number];
        if let Accumulator::Stored(store) = product.statement.accumulator {
            self.updates.iter_mut().find(|it| it.op == store.op)?.role = Role::Store(number);
            return Some(());
        }
        let (op, loops) = (product.reduced.op, product.statement.loops[..2].to_vec());
        let target = self.updates.iter().find(|it| it.slice.contains(&op))?.target;
        let init = module.defining_op(product.reduced.inits(module)[0]);
        let mut slice =
            self.slice(module, &loops, if product.starts_early { Some(op) } else { init });
        slice.insert(op);
        self.updates.push(Update { op, role: Role::Start(number), loops, slice, target });
        Some(())
    }

    /// `op`, and what gives it and `loops` their operands, as far as that stands directly in them.
    fn slice(&self, module: &Module, loops: &[Loop], op: Option<Op>) -> FxHashSet<Op> {
        let bounds = loops.iter().flat_map(|it| [it.lower, it.upper, it.step]);
        let mut pending: Vec<_> =
            bounds.filter_map(|it| module.defining_op(it)).chain(op).collect();
        let mut slice = FxHashSet::default();
        while let Some(op) = pending.pop() {
            if loops.iter().any(|it| module[op].parent == Some(it.body)) && slice.insert(op) {
                let operands = module.walk(op).flat_map(|it| &module[it].operands);
                pending.extend(operands.filter_map(|&it| module.defining_op(it)));
            }
        }
        slice
    }

    pub fn accesses_in(&self, module: &Module, op: Op) -> impl Iterator<Item = &'a Access> {
        let accesses = self.accesses;
        module.walk(op).filter_map(move |it| accesses.of_op(it))
    }

    /// The bounds of a loop of the tree, or none for any other op.
    pub fn bounds_of(&self, op: Op) -> Option<&(Loop, Vec<Bound>)> {
        self.bounds.iter().find(|it| it.0.op == op)
    }

    /// The bounds of every loop of the tree or of a product, each after those of the loops around it.
    pub fn all_bounds(&self) -> impl Iterator<Item = (Value, &Bound)> {
        let carrying = self.products.iter().filter(|it| self.bounds_of(it.reduced.op).is_none());
        let carrying = carrying.map(|it| (it.reduced, &it.reduced_bounds));
        let all = self.bounds.iter().map(|it| (it.0, &it.1)).chain(carrying);
        all.flat_map(|(counted, bounds)| bounds.iter().map(move |it| (counted.induction_var, it)))
    }

    /// Ranges that the induction variables never leave. All have both ends.
    pub fn hulls(&self, b: &mut Builder) -> Ranges {
        let mut ranges = Ranges::default();
        self.all_bounds().for_each(|(variable, bound)| bound.narrow(b, variable, &mut ranges));
        ranges
    }
}
