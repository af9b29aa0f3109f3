//! Plain values: a tensor of rank 0 is a scalar, and integers are signless.
//!
//! Each lowered op converts its results back to the types that they had, and the next one looks
//! through that. So only the conversions that a function's signature or another dialect needs stay.

use crate::prelude::*;

pub(super) fn signless(element: &Type) -> Type {
    if let Type::Int(int) = element { Type::int(int.width) } else { element.clone() }
}

pub(super) fn plain_type(ty: &Type) -> Type {
    let element = signless(ty.element());
    if ty.rank() == 0 { element } else { ty.with_element(element) }
}

pub(super) fn plain(b: &mut Builder, mut value: Value) -> Value {
    let ty = b.ty(value).clone();
    if !ty.is_tensor() {
        return value;
    }
    let wanted = ty.with_element(signless(ty.element()));
    if wanted != ty {
        let source = b.defined_by(value, Tensor::Bitcast).map(|op| op.operands[0]);
        let source = source.filter(|&it| *b.ty(it) == wanted);
        value = source.unwrap_or_else(|| b.cast(Tensor::Bitcast, value, wanted));
    }
    if ty.rank() == 0 { super::arrays::element(b, value, &[]) } else { value }
}

/// A plain value, or a tensor of rank 0, as a value of the type `ty` that the program gives it.
pub(super) fn restore(b: &mut Builder, mut value: Value, ty: &Type) -> Value {
    let signless = ty.with_element(signless(ty.element()));
    value = match b.ty(value).is_tensor() {
        true => b.cast_tensor(value, &signless),
        false => b.cast(Tensor::FromElements, value, signless.clone()),
    };
    if signless == *ty { value } else { b.cast(Tensor::Bitcast, value, ty.clone()) }
}

/// Whether `block` only computes, but for the conversions that lowering has left in it.
pub(super) fn only_computes(module: &Module, block: Block) -> bool {
    let is_harmless = |op: &Operation| op.def().effects == Effects::Pure || op.is(Tensor::Bitcast);
    module[block].ops.iter().rev().skip(1).all(|&op| is_harmless(&module[op]))
}

/// Makes the arguments of the regions of StableHLO's ops plain.
pub(super) fn retype_regions(module: &mut Module) {
    let owners =
        module.walk(module.root).filter(|&op| matches!(module[op].kind, OpKind::StableHlo(_)));
    let blocks = owners.flat_map(|op| module.blocks(op).map(move |block| (op, block)));
    let mut restored = ValueMap::default();
    for (owner, block) in Vec::from_iter(blocks) {
        let (ops, span) = (module.take_ops(block), module[owner].span);
        let mut b = Builder::new(module, block, span);
        for old in std::mem::take(&mut b[block].args) {
            let ty = b.ty(old).clone();
            let new = b.add_argument(block, plain_type(&ty));
            restored.insert(old, restore(&mut b, new, &ty));
        }
        ops.into_iter().for_each(|op| b.append(op));
    }
    module.substitute(module.root, &restored);
}

pub(super) fn drop_unused_conversions(module: &mut Module) {
    let ops = Vec::from_iter(module.walk(module.root));
    let (mut used, mut unused) = (FxHashSet::default(), FxHashSet::default());
    // Blocks are in an order in which a definition comes before its uses.
    for &id in ops.iter().rev() {
        let op = &module[id];
        if (op.is(Tensor::FromElements) || op.is(Tensor::Bitcast)) && !used.contains(&op.result()) {
            unused.insert(id);
        } else {
            used.extend(op.operands.iter().copied());
        }
    }
    for block in Vec::from_iter(ops.iter().flat_map(|&op| module.blocks(op))) {
        module.retain_ops(block, |op| !unused.contains(op));
    }
}
