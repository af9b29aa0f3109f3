//! An elementwise generic on tensors moves into the body of the generic that reads its result.
//!
//! A contraction takes in less than other ops do, as it reads each element many times: only what
//! moves elements or widens them, which its packing does on the way.

use super::inline::inline;
use super::prune::is_removable;
use super::query::{UseCounts, is_copy, is_elementwise, maker};
use crate::machine::cost;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// A bound on a fused op keeps the pass linear.
const MOST_OPS: usize = 128;
/// The most that a producer may cost if it runs more than once for each element.
const REPEATED_COST: i64 = 6;
/// How many producers in a row may make up one widening.
const LONGEST_WIDENING: u32 = 6;

pub(super) fn into_contractions(module: &mut Module, context: &Context) {
    run(module, context, true);
}

pub(super) fn into_others(module: &mut Module, context: &Context) {
    run(module, context, false);
}

fn run(module: &mut Module, context: &Context, contractions: bool) {
    let mut fuser = Fuser { context, contractions, uses: UseCounts::of(module) };
    rewrite_inner_first(module, module.root, |b, op| fuser.fuse_into(b, op));
}

struct Fuser<'c> {
    context: &'c Context<'c>,
    /// Whether the consumers are the contractions, or all other ops.
    contractions: bool,
    /// It leaves out the uses by producers that have moved into all their consumers.
    uses: UseCounts,
}

impl Fuser<'_> {
    fn fuse_into(&mut self, b: &mut Builder, op: Op) -> Option<Values> {
        let mut consumer = Generic::of(b, op).filter(|_| !b[op].results.is_empty())?;
        let original = consumer.body;
        while consumer.is_contraction(b) == self.contractions {
            let next =
                (0..consumer.operands().count()).find_map(|at| self.absorb(b, &consumer, at));
            let Some(next) = next else { break };
            consumer = next;
        }
        let results = (consumer.body != original).then(|| consumer.results(b))?;
        Some(self.uses.replace(b, op, results))
    }

    /// `consumer` with whatever makes its operand `at` inside it, if that is possible and pays.
    fn absorb(&mut self, b: &mut Builder, consumer: &Generic, at: usize) -> Option<Generic> {
        let operand = consumer.operands().nth(at)?;
        let made_by = b.defining_op(operand.value)?;
        let producer = Generic::of(b, made_by).filter(|it| is_elementwise(b, it))?;
        let is_small = b[producer.body].ops.len() + b[consumer.body].ops.len() <= MOST_OPS;
        let starts_each_element = at < consumer.inputs.len() || operand.map.is_permutation();
        if !(is_small && starts_each_element && self.pays(b, consumer, operand, &producer)) {
            return None;
        }
        let built = b[b.block].ops.len();
        let fused = inline(b, consumer, at, &producer)?;
        if self.contractions && !fused.is_contraction(b) {
            return None;
        }
        if self.contractions || !is_copy(b, &producer) {
            self.context.remark(b[made_by].span, "fused into the op that reads its result");
        }
        let asked = b[b.block].ops[built..].iter().flat_map(|&op| b[op].operands.iter().copied());
        fused.operands().map(|it| it.value).chain(asked).for_each(|it| self.uses.add(it));
        self.release(b, consumer.operands().map(|it| it.value).collect());
        Some(fused)
    }

    fn pays(&self, b: &Builder, consumer: &Generic, operand: &Operand, producer: &Generic) -> bool {
        let own_uses = consumer.operands().filter(|&it| it == operand).count();
        let is_only_reader = self.uses.get(operand.value) == own_uses
            && b.defining_block(operand.value) == Some(b.block);
        let has_window = operand.map.projected_dims().is_none();
        if !self.contractions {
            let visits_once = visits_once(b, consumer, &operand.map);
            return is_copy(b, producer)
                || visits_once && (is_only_reader || is_conversion(b, producer));
        }
        let (output, inputs) = (&producer.outputs[0], &producer.inputs);
        let is_strided = inputs
            .iter()
            .all(|it| it.map.results.iter().all(|it| it.linear(producer.loop_count()).is_some()));
        let transposes = inputs.iter().any(|it| it.map.is_permutation() && it.map != output.map);
        let is_moved =
            |it: Generic| is_copy(b, &it) && it.inputs.iter().any(|it| it.map.is_permutation());
        let moves = transposes || inputs.iter().any(|it| maker(b, it.value).is_some_and(is_moved));
        // No kernel reads a mask.
        let has_mask = inputs.iter().any(|it| bits(b, it.value) == 1);
        let is_cheap =
            is_cheap(b, producer) && (is_widening(b, operand.value) || moves && is_only_reader);
        is_strided && !has_mask && (is_copy(b, producer) || is_cheap && !has_window)
    }

    /// Takes away one use of each of `values`, and those of the producers that are then dead.
    fn release(&mut self, module: &Module, mut values: Vec<Value>) {
        while let Some(value) = values.pop() {
            let was_last = self.uses.get(value) == 1 && module.ty(value).is_tensor();
            self.uses.remove(value);
            let is_dead =
                |&op: &Op| was_last && module[op].results.len() == 1 && is_removable(module, op);
            values.extend(
                module
                    .defining_op(value)
                    .filter(is_dead)
                    .iter()
                    .flat_map(|&op| &module[op].operands),
            );
        }
    }
}

fn is_cheap(module: &Module, producer: &Generic) -> bool {
    let (_, ops) = module[producer.body].ops.split_last().expect("a body has its terminator");
    ops.iter().all(|&op| !module[op].is(Linalg::Index))
        && ops.iter().map(|&op| cost(&module[op])).sum::<i64>() <= REPEATED_COST
}

fn bits(module: &Module, tensor: Value) -> u32 {
    module.ty(tensor).element().width().unwrap_or(u32::MAX)
}

/// Whether a producer only widens its one input. Each reader does better to repeat that.
fn is_conversion(module: &Module, producer: &Generic) -> bool {
    matches!(&producer.inputs[..], [input] if bits(module, input.value) < bits(module, producer.outputs[0].value))
        && module[producer.body].ops.len() == 2
        && is_cheap(module, producer)
}

/// Whether `tensor` is made by cheap steps from one tensor of narrower numbers, and from small ones
/// such as scales.
pub(super) fn is_widening(module: &Module, mut tensor: Value) -> bool {
    let wide = bits(module, tensor);
    for _ in 0..LONGEST_WIDENING {
        let is_step = |it: &Generic| is_elementwise(module, it) && is_cheap(module, it);
        let Some(producer) = maker(module, tensor).filter(is_step) else { break };
        let is_broadcast = |it: &&Operand| {
            !it.map.is_permutation()
                || maker(module, it.value).is_some_and(|it| {
                    is_copy(module, &it) && it.inputs.iter().all(|it| !it.map.is_permutation())
                })
        };
        let mut whole = producer.inputs.iter().filter(|it| !is_broadcast(it));
        tensor = match (whole.next(), whole.next(), &producer.inputs[..]) {
            (Some(input), None, _) | (None, _, [input]) => input.value,
            _ => break,
        };
        if bits(module, tensor) < wide {
            return true;
        }
    }
    false
}

/// Whether no two iterations give the same indices.
fn visits_once(module: &Module, generic: &Generic, map: &AffineMap) -> bool {
    let is_told = |dim| map.results.iter().any(|it| it.dim() == Some(dim));
    let mut extents = generic.extents(module).into_iter().enumerate();
    extents.all(|(dim, size)| size == 1.into() || is_told(dim))
}
