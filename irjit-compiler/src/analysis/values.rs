//! The values that an op brings into being.

use crate::prelude::*;

/// The results of `op` and the arguments of its blocks.
pub(crate) fn defined_values(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    let args = module.blocks(op).flat_map(|block| &module[block].args);
    module[op].results.iter().chain(args).copied()
}

/// The exponent of a `math.fpowi`, if it is so small a constant that the power is a few products.
pub(crate) fn small_exponent(module: &Module, exponent: Value) -> Option<u64> {
    const LARGEST: u64 = 8;
    let constant = match module.constant(exponent) {
        Some(Attr::Dense(dense)) if dense.is_splat() => dense.get(0).as_int(),
        _ => module.constant_int(exponent),
    };
    u64::try_from(constant?).ok().filter(|&it| it <= LARGEST)
}

/// The constant that a scalar is, or that a vector has in every lane.
pub(crate) fn uniform_constant(module: &Module, value: Value) -> Option<Attr> {
    let source = vector::Broadcast::defining(module, value).map_or(value, |it| it.source);
    let constant = module.constant(source)?;
    match constant.as_dense() {
        Some(dense) => (dense.is_splat() && !dense.is_empty()).then(|| dense.get(0)),
        None => Some(constant.clone()),
    }
}

/// Whether a vector of this scalar lies in memory as an array of it does.
pub(crate) fn is_storable(ty: &Type) -> bool {
    (ty.is_float() || ty.is_signless_int()) && matches!(ty.width(), Some(8 | 16 | 32 | 64))
}

/// Whether `op` only computes, with floats or vectors.
pub(crate) fn computes_numbers(module: &Module, op: Op) -> bool {
    let is_number = |&value: &Value| module.ty(value).is_float() || module.ty(value).is_vector();
    let op = &module[op];
    op.def().effects == Effects::Pure && !op.results.is_empty() && op.operands.iter().any(is_number)
}
