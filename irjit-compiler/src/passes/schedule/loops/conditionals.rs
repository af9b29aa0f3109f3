//! If-conversion, which leaves one spelling of a conditional update of what a loop carries.
//!
//! A conditional step of an accumulator becomes a plain step by a term that may be the identity, and
//! a result of an `scf.if` that is cheap on both sides becomes a select.

use crate::analysis::effects::is_speculatable;
use crate::analysis::loops::{is_innermost, is_loop};
use crate::analysis::uses::backward_slice;
use crate::build::reduction::identity;
use crate::machine::cost;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;
use arith::FastMath;

/// The most that one side may cost to be computed whether or not it is taken.
const MOST_SPECULATED: i64 = 4;
/// How many steps an accumulator is followed back.
const LONGEST_CHAIN: u32 = 6;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let is_choice = b[op].is(Scf::If) || b[op].is(Arith::Select);
        let are_numbers = b[op].results.iter().all(|&it| b.ty(it).width().is_some());
        if !is_choice || b[op].results.is_empty() || !are_numbers || !is_innermost(b, op) {
            return None;
        }
        let around = b.ancestors(op).find(|&it| is_loop(&b[it]))?;
        let carried = open_loop(b, around).map(|it| scf::For::of(b, it.op).carried)?;
        if carried.is_empty() {
            return None;
        }
        let Some(select) = arith::Select::cast(b, op) else { return convert(b, op, &carried) };
        let (step, [yes, no]) = Step::of(b, [select.if_true, select.if_false], &carried)?;
        let term = b.select(select.condition, yes, no);
        Some(smallvec![step.build(b, term)])
    });
}

/// An op that combines an accumulator with a term.
struct Step {
    op: Operation,
    accumulator: Value,
}

impl Step {
    /// If one of `sides` is an accumulator and the other a step of it: that, and each side's term.
    fn of(b: &mut Builder, sides: [Value; 2], carried: &[Value]) -> Option<(Self, [Value; 2])> {
        [0, 1].into_iter().find_map(|kept| {
            let (accumulator, op) = (sides[kept], b[b.defining_op(sides[1 - kept])?].clone());
            let arith::Binary { lhs, rhs } = arith::Binary::cast(b, &op)?;
            let (OpKind::Arith(kind), ty) = (op.kind, b.ty(accumulator).clone()) else {
                return None;
            };
            let neutral = match (kind, &ty) {
                _ if lhs != accumulator && rhs != accumulator => None,
                (Arith::SubI | Arith::SubF, _) if lhs != accumulator => None,
                (Arith::SubF, Type::Float(kind)) => Some(Attr::float(0.0, *kind)),
                (Arith::SubI, _) => identity(Arith::AddI, &ty),
                _ => identity(kind, &ty),
            };
            let neutral =
                neutral.filter(|_| accumulates(b, accumulator, carried, LONGEST_CHAIN))?;
            let mut terms = [if lhs == accumulator { rhs } else { lhs }; 2];
            terms[kept] = b.constant_of(neutral);
            Some((Self { op, accumulator }, terms))
        })
    }

    fn build(&self, b: &mut Builder, term: Value) -> Value {
        let mut step = self.op.clone();
        if b.ty(term).is_float() {
            // What the step promises of its operands need not hold where it was not taken.
            let promises = FastMath::NNAN | FastMath::NINF | FastMath::NSZ;
            step.set(arith::Float::fastmath, Some(arith::fastmath(&step).difference(promises)));
        }
        let new = NewOp::new(step.kind).operands(&[self.accumulator, term]);
        b.value(new.result(b.ty(term).clone()).inheriting(&step))
    }
}

fn accumulates(module: &Module, value: Value, carried: &[Value], depth: u32) -> bool {
    let is_step = |step: arith::Binary| {
        depth > 0
            && [step.lhs, step.rhs].iter().any(|&it| accumulates(module, it, carried, depth - 1))
    };
    carried.contains(&value) || arith::Binary::defining(module, value).is_some_and(is_step)
}

/// Gives the results of an `scf.if`, of which a copy stays for whatever else it does.
fn convert(b: &mut Builder, op: Op, carried: &[Value]) -> Option<Values> {
    let copy = b.copy_op(op, &mut ValueMap::default());
    let scf::If { condition, then_block, else_block } = scf::If::of(b, copy);
    let (blocks, mut steps) = ([then_block, else_block?], Vec::new());
    let sides = |b: &Builder, at: usize| blocks.map(|it| b.yielded(it)[at]);
    for at in 0..b[copy].results.len() {
        let step = Step::of(b, sides(b, at), carried);
        for (block, term) in blocks.into_iter().zip(step.iter().flat_map(|it| it.1)) {
            let end = b.terminator(block);
            b[end].operands[at] = term;
        }
        steps.push(step.map(|it| it.0));
    }
    let selected: Vec<_> = (0..steps.len())
        .map(|at| {
            let slices = [0, 1].map(|side| cheap_slice(b, blocks[side], sides(b, at)[side]));
            let mut map = ValueMap::default();
            for op in slices.into_iter().collect::<Option<Vec<_>>>()?.concat() {
                b.copy(op, &mut map);
            }
            let [yes, no] = sides(b, at).map(|it| *map.get(&it).unwrap_or(&it));
            Some(b.select(condition, yes, no))
        })
        .collect();
    let only_computes =
        b.walk(copy).skip(1).all(|it| b[it].is(Scf::Yield) || is_speculatable(b, &b[it]));
    if !only_computes || selected.contains(&None) {
        b.append(copy);
    }
    let results = selected.into_iter().zip(b[copy].results.clone()).zip(steps);
    let result = |((selected, own), step): ((Option<Value>, Value), Option<Step>)| {
        let value = selected.unwrap_or(own);
        step.map_or(value, |it| it.build(b, value))
    };
    Some(results.map(result).collect())
}

/// The ops of `block` that compute `value`, if they may run when the block would not.
fn cheap_slice(module: &Module, block: Block, value: Value) -> Option<Vec<Op>> {
    let (ops, _) = backward_slice(module, block, &[value]);
    let is_cheap = ops.iter().map(|&op| cost(&module[op])).sum::<i64>() <= MOST_SPECULATED;
    (is_cheap && ops.iter().all(|&op| is_speculatable(module, &module[op]))).then_some(ops)
}
