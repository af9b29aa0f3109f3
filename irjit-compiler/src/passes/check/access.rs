//! Checks on reading and writing memrefs.

use super::layout::{has_no_elements, padded, rank_of};
use crate::analysis::effects::written_operands;
use crate::analysis::roots::{argument_has, is_fresh, root};
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    let mut constants = module.symbols(module.root);
    constants.retain(|_, &mut global| {
        memref::Global::cast(module, global).is_some_and(|it| it.is_constant)
    });
    rewrite(module, module.root, |b, id| {
        if !constants.is_empty() {
            for memref in written_operands(b, &b[id]).collect::<Values>() {
                check_writable(b, memref, &constants);
            }
        }
        let OpKind::MemRef(kind) = b[id].kind else { return None };

        match kind {
            _ if b[id].facts.has(Fact::Proven) => {}
            MemRef::Load | MemRef::Store | MemRef::AtomicRmw | MemRef::GenericAtomicRmw => {
                let memref::Access { memref, indices, .. } = memref::Access::of(b, id);
                check_indices(b, memref, &indices)
            }
            MemRef::Dim => {
                let memref::Dim { source: memref, index: dim } = memref::Dim::of(b, id);
                let rank = rank_of(b, memref);
                let exists = b.cmp(IntPredicate::Ult, dim, rank);
                b.check(
                    exists,
                    Hazard::OutOfBounds,
                    "there is no dimension {} in rank {}",
                    &[dim, rank],
                );
            }
            MemRef::Copy => {
                let memref::Copy { source, target } = memref::Copy::of(b, id);
                check_same_shape(b, source, target)
            }
            _ => {}
        }
        None
    });
}

fn check_indices(b: &mut Builder, memref: Value, indices: &[Value]) {
    for (dim, &index) in indices.iter().enumerate() {
        let size = b.size(memref, dim);
        b.check_index(index, dim, size);
    }
}

/// Fails the call unless two memrefs, ranked or not, have one shape.
pub(crate) fn check_same_shape(b: &mut Builder, source: Value, target: Value) {
    let [source_rank, target_rank] = [source, target].map(|it| rank_of(b, it));
    b.check_same_size(
        source_rank,
        target_rank,
        "the source has rank {}, but the target has rank {}",
    );
    let [source, target] = [source, target].map(|it| padded(b, it));
    for (dim, (from, to)) in b.sizes(source).into_iter().zip(b.sizes(target)).enumerate() {
        let message =
            format!("dimension {dim} has size {{}} in the source, but {{}} in the target");
        b.check_same_size(from, to, &message);
    }
}

fn check_writable(b: &mut Builder, memref: Value, constants: &FxHashMap<Name, Op>) {
    let root = root(b, memref);
    let global = memref::GetGlobal::defining(b, root);
    let writable = match global.map(|it| !constants.contains_key(&it.name)) {
        Some(writable) => b.bool(writable),
        None if is_fresh(b, root) || argument_has(b, root, Fact::NoAlias) => return,
        None => b.cast(Irjit::IsWritable, root, Type::I1),
    };
    let empty = has_no_elements(b, memref);
    let harmless = b.or(writable, empty);
    b.check(harmless, Hazard::Assertion, "this writes to a constant", &[]);
}
