//! The region of a structured op, taken out of it so that a kernel can evaluate any part of it on
//! scalars or vectors.

use crate::analysis::fingerprint::Fingerprint;
use crate::machine::{Machine, cost};
use crate::passes::schedule::vectorise::{Widener, fits_a_lane, is_lanewise};
use crate::prelude::*;
use crate::structured::Generic;
use arith::FastMath;

/// The most ops in a region, each of which a register tile repeats many times.
const MOST_OPS: usize = 128;

/// A block of arithmetic that uses nothing from outside, and yields one value.
///
/// It has no `fastmath` flags: what they allow has been done. So an element gets the same bits in any
/// lane of any tile, and so on any number of threads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Formula {
    /// Its arguments are an element of each of `operands`, and then the `scalars`.
    block: Block,
    operands: Vec<usize>,
    pub scalars: Values,
}

/// Gives the lanes of an operand, or one scalar for all of them.
pub(super) type Reader<'r> = dyn FnMut(&mut Builder, usize) -> Value + 'r;

/// The blocks of the formulas so far. Equal ones share a block, so that they compare as equal.
#[derive(Default)]
pub(super) struct Formulas(FxHashMap<Fingerprint, Block>);

/// Whether the region of `generic` is arithmetic that works as well on vectors, and cannot fail.
pub(super) fn is_formula(module: &Module, generic: &Generic) -> bool {
    let Some((_, ops)) = module[generic.body].ops.split_last() else { return false };
    let is_plain = |op: &Operation| op.def().effects == Effects::Pure && is_lanewise(module, op);
    generic.outputs.len() == 1
        && ops.len() <= MOST_OPS
        && ops.iter().all(|&op| is_plain(&module[op]))
        && module[generic.body].args.iter().all(|&it| fits_a_lane(module.ty(it)))
}

impl Formulas {
    /// The formula of a generic that [is one](is_formula). `positions` says which operand of the
    /// iteration space each of its own is, where that is an array that the region reads.
    pub fn add(
        &mut self,
        b: &mut Builder,
        machine: &Machine,
        generic: &Generic,
        positions: &[Option<usize>],
    ) -> Formula {
        let region = b.new_region();
        let block = b.new_block(region, []);
        let mut copier = Copier {
            source: generic.body,
            has_fma: machine.has_fma,
            copies: ValueMap::default(),
            scalars: Values::new(),
        };
        let mut operands = Vec::new();
        let args = b[generic.body].args.clone();
        for (&arg, &position) in args.iter().zip(positions) {
            let Some(position) = position else { continue };
            if !operands.contains(&position) {
                operands.push(position);
                let ty = b.ty(arg).clone();
                b.add_argument(block, ty);
            }
            let at = operands.iter().position(|&it| it == position).unwrap_or(0);
            copier.copies.insert(arg, b[block].args[at]);
        }
        let b = &mut b.at_end_of(block);
        for (&arg, operand) in args.iter().zip(generic.operands()) {
            if !b.ty(operand.value).is_memref() {
                let copy = copier.copy(b, operand.value);
                copier.copies.insert(arg, copy);
            }
        }
        let result = copier.copy(b, generic.yielded(b)[0]);
        b.build(NewOp::new(Scf::Yield).group(&[result]));
        let block = *self.0.entry(Fingerprint::of(b, block)).or_insert(block);
        Formula { block, operands, scalars: copier.scalars }
    }
}

struct Copier {
    source: Block,
    has_fma: bool,
    copies: ValueMap,
    scalars: Values,
}

impl Copier {
    fn copy(&mut self, b: &mut Builder, value: Value) -> Value {
        if let Some(&known) = self.copies.get(&value) {
            return known;
        }
        // Constants and extensions from outside come along, since they show a value's range.
        let is_copied = |op: &Operation| {
            op.parent == Some(self.source)
                || matches!(op.kind, OpKind::Arith(Arith::Constant | Arith::ExtSI | Arith::ExtUI))
                    && is_lanewise(b, op)
        };
        let Some(id) = b.defining_op(value).filter(|&op| is_copied(&b[op])) else {
            let (block, ty) = (b.block, b.ty(value).clone());
            self.scalars.push(value);
            self.copies.insert(value, b.add_argument(block, ty));
            return self.copies[&value];
        };
        if let Some(fused) = self.fused(b, id) {
            self.copies.insert(value, fused);
            return fused;
        }
        for operand in b[id].operands.clone() {
            self.copy(b, operand);
        }
        let copy = b.copy(id, &mut self.copies);
        b[copy].attrs.remove(arith::FASTMATH.name);
        self.copies[&value]
    }

    /// A sum or difference with a product as one `math.fma`, if their flags allow that.
    fn fused(&mut self, b: &mut Builder, id: Op) -> Option<Value> {
        let may_fuse = |op: &Operation| arith::fastmath(op).contains(FastMath::CONTRACT);
        let arith::Binary { lhs, rhs } = arith::Binary::cast(b, id)?;
        let product = |value| {
            let op = b.defined_by(value, Arith::MulF)?;
            (may_fuse(op) && op.parent == Some(self.source)).then(|| arith::Binary::of(b, op))
        };
        let (addend, factors) = match b[id].kind {
            _ if !self.has_fma || !may_fuse(&b[id]) || b.ty(lhs).width() < Some(32) => return None,
            OpKind::Arith(Arith::AddF) if product(rhs).is_none() => (rhs, product(lhs)?),
            OpKind::Arith(Arith::AddF | Arith::SubF) => (lhs, product(rhs)?),
            _ => return None,
        };
        let [x, y, addend] = [factors.lhs, factors.rhs, addend].map(|it| self.copy(b, it));
        let x = if b[id].is(Arith::SubF) { b.unary(Arith::NegF, x) } else { x };
        Some(b.value(NewOp::new(Math::Fma).operands(&[x, y, addend]).result(b.ty(x).clone())))
    }
}

impl Formula {
    pub fn result(&self, module: &Module) -> Value {
        module.yielded(self.block)[0]
    }

    /// The argument for the element of `operand`, if the formula has one.
    pub fn element_of(&self, module: &Module, operand: usize) -> Option<Value> {
        Some(module[self.block].args[self.operands.iter().position(|&it| it == operand)?])
    }

    /// The operand whose element `value` is, if it is one.
    pub fn operand_at(&self, module: &Module, value: Value) -> Option<usize> {
        self.operands.get(module[self.block].args.iter().position(|&it| it == value)?).copied()
    }

    /// The ops, in order, and the arguments that `value` is computed from, unless through `given`.
    fn slice(&self, module: &Module, value: Value, given: &[Value]) -> (Vec<Op>, Values) {
        let mut needed = FxHashSet::from_iter([value]);
        let is_needed =
            |needed: &FxHashSet<Value>, it: &Value| needed.contains(it) && !given.contains(it);
        let mut ops = Vec::new();
        for &op in module[self.block].ops.iter().rev() {
            if module[op].results.iter().any(|it| is_needed(&needed, it)) {
                needed.extend(module[op].operands.iter().copied());
                ops.push(op);
            }
        }
        ops.reverse();
        (ops, module[self.block].args.iter().copied().filter(|it| is_needed(&needed, it)).collect())
    }

    /// The operands that `value` is computed from.
    pub fn sources(&self, module: &Module, value: Value) -> Vec<usize> {
        self.sources_besides(module, value, &[])
    }

    /// Those that are still needed once the values `given` are known.
    pub fn sources_besides(&self, module: &Module, value: Value, given: &[Value]) -> Vec<usize> {
        let (_, args) = self.slice(module, value, given);
        args.into_iter().filter_map(|arg| self.operand_at(module, arg)).collect()
    }

    /// The values that the rest of the formula takes of what is computed from `operands`, with no
    /// help but that of the `neutral` ones.
    pub fn frontier(&self, module: &Module, operands: &[usize], neutral: &[usize]) -> Values {
        let is_inside = |value| {
            let mut sources = self.sources(module, value);
            sources.retain(|it| !neutral.contains(it));
            !sources.is_empty() && sources.iter().all(|it| operands.contains(it))
        };
        let (mut frontier, mut pending) = (Values::new(), vec![self.result(module)]);
        let mut seen = FxHashSet::default();
        while let Some(value) = pending.pop() {
            match module.defining_op(value) {
                _ if !seen.insert(value) => {}
                _ if is_inside(value) => frontier.push(value),
                Some(op) => pending.extend(&module[op].operands),
                None => {}
            }
        }
        frontier
    }

    /// The cost of the result, once the values `given` are known.
    pub fn cost(&self, module: &Module, given: &[Value]) -> i64 {
        let (ops, _) = self.slice(module, self.result(module), given);
        ops.into_iter().map(|op| cost(&module[op])).sum::<i64>().max(1)
    }

    /// Appends what computes one of the formula's values in `width` lanes. Each pair in `given` is
    /// another of its values with what stands for that.
    pub fn evaluate(
        &self,
        b: &mut Builder,
        value: Value,
        width: i64,
        given: &[(Value, Value)],
        read: &mut Reader,
    ) -> Value {
        let (ops, args) = self.slice(b, value, &Values::from_iter(given.iter().map(|it| it.0)));
        let mut widener = Widener::new(width);
        for &(known, new) in given {
            widener.define(b, known, new);
        }
        for (at, arg) in b[self.block].args.clone().into_iter().enumerate() {
            let new = match self.operands.get(at) {
                _ if !args.contains(&arg) => continue,
                Some(&operand) => read(b, operand),
                None => self.scalars[at - self.operands.len()],
            };
            widener.define(b, arg, new);
        }
        widener.ops(b, &ops);
        widener.vector(b, value)
    }
}
