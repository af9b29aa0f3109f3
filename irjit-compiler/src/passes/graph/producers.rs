//! An elementwise generic on tensors moves into the body of the generic that reads its result.

use crate::analysis::effects::is_speculatable;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// Bounds on a fused op keep the pass linear, and its streams within what a core can follow.
const MOST_OPS: usize = 128;
const MOST_INPUTS: usize = 12;
const MOST_INDEX_NODES: usize = 64;

pub(super) fn run(module: &mut Module, context: &Context) {
    let mut fuser = Fuser { context, uses: FxHashMap::default(), dead: FxHashSet::default() };
    for &operand in module.walk(module.root).flat_map(|op| &module[op].operands) {
        if module.ty(operand).is_tensor() {
            *fuser.uses.entry(operand).or_default() += 1;
        }
    }
    if fuser.uses.is_empty() {
        return;
    }
    for op in module.walk(module.root) {
        fuser.retire_if_unused(module, op);
    }
    rewrite_inner_first(module, module.root, |b, op| fuser.fuse_into(b, op));
    let blocks: FxHashSet<_> = fuser.dead.iter().filter_map(|&op| module[op].parent).collect();
    for block in blocks {
        module[block].ops.retain(|op| !fuser.dead.contains(op));
    }
}

struct Fuser<'c> {
    context: &'c Context<'c>,
    /// How often each tensor is used, leaving out the `dead` ops.
    uses: FxHashMap<Value, usize>,
    dead: FxHashSet<Op>,
}

impl Fuser<'_> {
    fn fuse_into(&mut self, b: &mut Builder, op: Op) -> Option<Values> {
        let mut consumer = Generic::of(b, op)?;
        if b[op].results.is_empty() || self.dead.contains(&op) {
            return None;
        }
        let original = consumer.body;
        while !is_contraction(&consumer) {
            let next = (0..consumer.inputs.len() + consumer.outputs.len())
                .find_map(|at| self.absorb(b, &consumer, at));
            let Some(next) = next else { break };
            consumer = next;
        }
        if consumer.body == original {
            return None;
        }
        let fused = consumer.build(b);
        for (&old, &new) in b[op].results.iter().zip(&b[fused].results) {
            self.uses.insert(new, self.uses.get(&old).copied().unwrap_or(0));
        }
        Some(b[fused].results.clone())
    }

    /// `consumer` with whatever makes its operand `at` inside it, if that is possible and pays.
    fn absorb(&mut self, b: &mut Builder, consumer: &Generic, at: usize) -> Option<Generic> {
        let operand = consumer.operands().nth(at)?;
        let maker = b.defining_op(operand.value).filter(|_| b.ty(operand.value).is_tensor())?;
        let (output, built) = (at.checked_sub(consumer.inputs.len()), b[b.block].ops.len());
        let fused = if is_unit_reshape(b, maker) && output.is_none() {
            through_reshape(b, consumer, at, maker)?
        } else {
            let producer = Generic::of(b, maker).filter(|_| is_elementwise(b, maker))?;
            let is_free = b[producer.body].ops.len() == 1;
            let own_uses = consumer.operands().filter(|&it| it == operand).count();
            let runs_once = self.uses.get(&operand.value) == Some(&own_uses)
                && b[maker].parent == Some(b.block)
                && visits_once(b, consumer, &operand.map);
            let is_small = b[producer.body].ops.len() + b[consumer.body].ops.len() <= MOST_OPS;
            let starts_each_element = output.is_none() || operand.map.is_permutation();
            if !((is_free || runs_once) && is_small && starts_each_element) {
                return None;
            }
            let fused = inline(b, consumer, at, &producer)?;
            if !is_free {
                self.context.remark(b[maker].span, "fused into the op that reads its result");
            }
            fused
        };
        let asked = b[b.block].ops[built..].iter().flat_map(|&op| b[op].operands.iter().copied());
        for value in fused.operands().map(|it| it.value).chain(asked) {
            *self.uses.entry(value).or_default() += 1;
        }
        self.release(b, consumer.operands().map(|it| it.value).collect());
        Some(fused)
    }

    fn retire_if_unused(&mut self, module: &Module, op: Op) {
        if self.retire(module, op) {
            self.release(module, module[op].operands.to_vec());
        }
    }

    /// Counts `op` as dead if it is not yet, nothing uses its result, and it cannot fail.
    fn retire(&mut self, module: &Module, op: Op) -> bool {
        let data = &module[op];
        let is_harmless = match data.kind {
            OpKind::Tensor(Tensor::ExpandShape) => data.facts.has(Fact::Proven),
            OpKind::Tensor(Tensor::CollapseShape) => true,
            _ => is_elementwise(module, op),
        };
        is_harmless
            && self.uses.get(&data.result()).is_none_or(|&it| it == 0)
            && self.dead.insert(op)
    }

    /// Takes away one use of each of `values`.
    fn release(&mut self, module: &Module, mut values: Vec<Value>) {
        while let Some(value) = values.pop() {
            let Some(uses) = self.uses.get_mut(&value).filter(|_| module.ty(value).is_tensor())
            else {
                continue;
            };
            *uses -= 1;
            if let Some(op) = module.defining_op(value).filter(|&op| self.retire(module, op)) {
                values.extend(&module[op].operands);
            }
        }
    }
}

/// Whether `op` is a generic that makes each element of one tensor once, and cannot fail.
fn is_elementwise(module: &Module, op: Op) -> bool {
    let is_harmless = |&it: &Op| {
        module[it].is(Linalg::Yield)
            || module[it].is(Linalg::Index)
            || is_speculatable(module, &module[it])
    };
    module[op].results.len() == 1
        && Generic::of(module, op).is_some_and(|it| {
            it.outputs[0].map.is_permutation() && module[it.body].ops.iter().all(is_harmless)
        })
}

/// Whether `op` is a generic that sets a tensor's elements to one value.
pub(super) fn is_fill(module: &Module, op: Op) -> bool {
    let is_constant = |it: Generic| {
        module[it.body].ops.len() == 1
            && it.inputs.iter().all(|input| !module.ty(input.value).is_tensor())
            && it.overwrites(module, 0)
    };
    is_elementwise(module, op) && Generic::of(module, op).is_some_and(is_constant)
}

/// Whether `op` only adds or removes dimensions of size 1.
pub(super) fn is_unit_reshape(module: &Module, op: Op) -> bool {
    let op = &module[op];
    let expanded = match op.kind {
        OpKind::Tensor(Tensor::ExpandShape) => op.result(),
        OpKind::Tensor(Tensor::CollapseShape) => tensor::Derived::of(module, op).source,
        _ => return false,
    };
    let is_long = |&&dim: &&usize| module.ty(expanded).shape()[dim] != 1.into();
    op.reassociation().iter().all(|group| group.iter().filter(is_long).count() <= 1)
}

/// Whether two inputs move with the reductions, and one of them is read many times over.
fn is_contraction(generic: &Generic) -> bool {
    let loops = || 0..generic.loop_count();
    let is_reduced = |dim| generic.outputs.iter().any(|it| !it.map.uses_dim(dim));
    let factors = generic
        .inputs
        .iter()
        .filter(|it| loops().any(|dim| is_reduced(dim) && it.map.uses_dim(dim)));
    factors.clone().count() >= 2
        && factors.clone().any(|it| it.map.results.len() < generic.loop_count())
}

/// Whether no two iterations give the same indices.
fn visits_once(module: &Module, generic: &Generic, map: &AffineMap) -> bool {
    let is_told = |dim| map.results.iter().any(|it| it.dim() == Some(dim));
    generic
        .extents(module)
        .into_iter()
        .enumerate()
        .all(|(dim, size)| size == 1.into() || is_told(dim))
}

/// `consumer` reading its input `at` straight from the source of a reshape.
fn through_reshape(b: &mut Builder, consumer: &Generic, at: usize, reshape: Op) -> Option<Generic> {
    let (old, source) = (&consumer.inputs[at], tensor::Derived::of(b, reshape).source);
    let indices = old.map.results.iter().zip(b.ty(old.value).shape());
    let mut long = indices.filter(|(_, size)| size.known() != Some(1)).map(|it| it.0.clone());
    let index = |size: &Extent| {
        if size.known() == Some(1) { Some(AffineExpr::Const(0)) } else { long.next() }
    };
    let indices = b.ty(source).shape().iter().map(index).collect::<Option<Vec<_>>>()?;
    let input = Operand::new(source, AffineMap::new(consumer.loop_count(), indices));
    replace_operand(b, consumer, at, &[input], |_, elements| elements[0])
}

/// `consumer` computing the elements of its operand `at` as `producer` would.
fn inline(b: &mut Builder, consumer: &Generic, at: usize, producer: &Generic) -> Option<Generic> {
    let (read, written) =
        (&consumer.operands().nth(at)?.map, producer.outputs[0].map.projected_dims()?);
    let position = |dim| written.iter().position(|&it| it == dim);
    let counters = (0..written.len()).filter_map(position).map(|it| read.results[it].clone());
    let counters = AffineMap::new(consumer.loop_count(), counters);
    let needed = producer.inputs.len() + usize::from(!producer.overwrites(b, 0));
    let inputs = producer.operands().take(needed);
    let inputs = inputs.map(|it| Some(Operand::new(it.value, compose(&it.map, &counters)?)));
    let inputs: Vec<_> = inputs.collect::<Option<_>>()?;
    replace_operand(b, consumer, at, &inputs, |b, elements| {
        let mut counter = |b: &mut Builder, dim: usize| {
            let outer: Values = (0..consumer.loop_count()).map(|it| b.loop_index(it)).collect();
            b.affine(&counters.results[dim], &outer, &[])
        };
        producer.copy_body_with(b, elements, &mut counter)[0]
    })
}

/// `outer` after `inner`, unless that is large, or simplifies an index to a bare loop. That would
/// say that the dimension is as long as the loop, where it is only known to be long enough.
fn compose(outer: &AffineMap, inner: &AffineMap) -> Option<AffineMap> {
    let composed = outer.compose(inner);
    let is_fine = |(old, new): (&AffineExpr, &AffineExpr)| {
        let was_bare = old.dim().is_some_and(|dim| inner.results[dim].dim().is_some());
        let nodes = std::cell::Cell::new(0);
        let is_large = new.any(&|_| nodes.replace(nodes.get() + 1) == MOST_INDEX_NODES);
        !is_large && (was_bare || new.dim().is_none())
    };
    outer.results.iter().zip(composed.results.iter()).all(is_fine).then_some(composed)
}

/// `consumer` with the element of its operand `at` given by `element`, from those of `added`.
fn replace_operand(
    b: &mut Builder,
    consumer: &Generic,
    at: usize,
    added: &[Operand],
    element: impl FnOnce(&mut Builder, &[Value]) -> Value,
) -> Option<Generic> {
    let replaced = consumer.operands().nth(at)?;
    let mut inputs = Vec::new();
    for input in consumer.inputs.iter().filter(|&it| it != replaced).chain(added) {
        if !inputs.contains(input) {
            inputs.push(input.clone());
        }
    }
    let mut outputs = consumer.outputs.clone();
    let gives_size = |dim| {
        inputs.iter().chain(&outputs).any(|it| it.map.results.contains(&AffineExpr::Dim(dim)))
    };
    if inputs.len() > MOST_INPUTS || !(0..consumer.loop_count() as u32).all(gives_size) {
        return None;
    }
    if let Some(output) = at.checked_sub(consumer.inputs.len()) {
        let sizes = b.sizes_of(replaced.value);
        outputs[output].value = b.empty_as(b.ty(replaced.value).clone(), &sizes);
    }
    let fused = Generic::new(b, inputs.clone(), outputs, |b, args| {
        let arg = |operand: &Operand| inputs.iter().position(|it| it == operand).map(|it| args[it]);
        let made = element(b, &added.iter().filter_map(arg).collect::<Values>());
        let mut elements: Values =
            consumer.inputs.iter().map(|it| arg(it).unwrap_or(made)).collect();
        elements.extend_from_slice(&args[inputs.len()..]);
        elements[at] = made;
        consumer.copy_body_with(b, &elements, &mut |b, dim| b.loop_index(dim))
    });
    Some(Generic { iterators: consumer.iterators.clone(), ..fused })
}
