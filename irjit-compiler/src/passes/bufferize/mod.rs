//! Tensors become memrefs.
//!
//! A tensor is a reference-counted memref of its shape, and nothing writes one that anything else
//! can reach. An op that updates a tensor writes to an `irjit.own` of it, which the memory passes
//! make free wherever the old value is dead. So each op is rewritten alone.
//!
//! A tensor's memref may be any strided view. It is dense and has no layout where it is unranked,
//! and where it passes through a block argument, a call or a select.

pub(crate) mod boundary;
mod constants;
mod lifetimes;
mod ops;
mod views;

use crate::analysis::values::defined_values;
use crate::passes::import::normalise::FORALL;
use crate::passes::simplify::INLINE;
use crate::prelude::*;
use constants::Constants;
use lifetimes::Lifetimes;

pub(crate) const STAGE: Stage = Stage {
    name: "bufferize",
    passes: &[&[Pass::required("tensors-to-memrefs", run), FORALL], boundary::PASSES, &[INLINE]],
    is_legal,
};

pub(crate) fn is_legal(kind: OpKind) -> bool {
    match kind {
        OpKind::Tensor(_) | OpKind::Bufferization(_) => false,
        OpKind::Scf(Scf::Forall | Scf::InParallel) => false,
        _ => super::import::is_legal(kind),
    }
}

fn run(module: &mut Module, _: &Context) {
    let concerned: FxHashMap<_, _> = module
        .walk(module.root)
        .filter(|&op| mentions_tensors(module, op))
        .map(|op| (op, tensor_operands(module, op)))
        .collect();
    if concerned.is_empty() {
        return;
    }
    let mut pass = Bufferizer {
        lifetimes: Lifetimes::of(module),
        constants: Constants::new(module),
        empties: FxHashSet::default(),
    };
    rewrite(module, module.root, |b, op| {
        let site = Site { id: op, tensors: concerned.get(&op)?, op: b[op].clone() };
        pass.lower(b, &site).or_else(|| retype(b, &site))
    });
    pass.constants.define(module);
    remove_unused(module, pass.empties);
}

struct Bufferizer {
    lifetimes: Lifetimes,
    constants: Constants,
    /// The memory made for each `tensor.empty`. Updates make their own, so most goes unused.
    empties: FxHashSet<Value>,
}

/// An op whose tensor operands have been replaced by their memrefs. It dereferences to the op.
struct Site<'a> {
    id: Op,
    op: Operation,
    /// The tensor that each operand was, if it was one.
    tensors: &'a [Option<Value>],
}

impl std::ops::Deref for Site<'_> {
    type Target = Operation;

    fn deref(&self) -> &Operation {
        &self.op
    }
}

fn tensor_operands(module: &Module, op: Op) -> Vec<Option<Value>> {
    module[op].operands.iter().map(|&it| module.ty(it).is_tensor().then_some(it)).collect()
}

fn mentions_tensors(module: &Module, op: Op) -> bool {
    let values = module[op].operands.iter().copied().chain(defined_values(module, op));
    let signature = func::Function::cast(module, op).map(|it| it.ty);
    values.map(|it| module.ty(it)).chain(&signature).any(holds_tensors)
        || matches!(module[op].kind, OpKind::Bufferization(_))
}

fn holds_tensors(ty: &Type) -> bool {
    match ty {
        Type::Function(function) => {
            function.inputs.iter().chain(&function.results).any(holds_tensors)
        }
        _ => ty.is_tensor(),
    }
}

/// `ty` with a dense memref for each tensor in it.
fn buffer_type(ty: &Type) -> Type {
    let each = |types: &[Type]| types.iter().map(buffer_type).collect();
    match ty {
        Type::Tensor(shaped) => Type::MemRef(shaped.clone()),
        Type::Function(function) => Type::function(each(&function.inputs), each(&function.results)),
        _ => ty.clone(),
    }
}

/// Keeps an op that only reads tensors or passes them on, with memrefs in their place.
fn retype(b: &mut Builder, site: &Site) -> Option<Values> {
    // Its offsets may cross the ends of rows.
    let is_gather = site.is(Vector::Gather);
    for (at, (slot, buffer)) in site.slotted_operands().enumerate() {
        if site.tensors[at].is_some()
            && (slot.role != Role::Read || is_gather && b.ty(buffer).rank() > 1)
        {
            b[site.id].operands[at] = views::dense(b, buffer);
        }
    }
    for value in defined_values(b, site.id).collect::<Vec<_>>() {
        b[value].ty = buffer_type(b.ty(value));
    }
    let signature = func::Function::cast(b, site.id)?.ty;
    b[site.id].set(func::Function::ty, buffer_type(&signature));
    for (at, input) in site.function_type()?.inputs.iter().enumerate() {
        if input.is_tensor() && !b.is_declaration(site.id) {
            b[site.id].facts.add(Fact::OwnsArgument(at));
        }
    }
    None
}

fn remove_unused(module: &mut Module, mut values: FxHashSet<Value>) {
    for operand in module.walk(module.root).flat_map(|op| &module[op].operands) {
        values.remove(operand);
    }
    let is_unused = |op: &Operation| op.results.first().is_some_and(|it| values.contains(it));
    let blocks: FxHashSet<_> = values.iter().filter_map(|&it| module.defining_block(it)).collect();
    for block in blocks {
        let mut ops = module.take_ops(block);
        ops.retain(|&op| !is_unused(&module[op]));
        module[block].ops = ops;
    }
}
