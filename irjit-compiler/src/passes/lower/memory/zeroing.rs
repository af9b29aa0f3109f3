//! Fresh memory reads as zero. It need not be zeroed if its first use writes all of it.

use super::liveness::needed_roots;
use crate::analysis::roots::without_casts;
use crate::prelude::*;
use crate::structured::Generic;

pub(super) fn run(module: &mut Module, _: &Context) {
    let mut overwritten = Vec::new();
    for block in module.walk(module.root).flat_map(|op| module.blocks(op)) {
        let mut untouched = FxHashMap::default();
        for &op in &module[block].ops {
            if !untouched.is_empty() {
                let needs: Vec<Value> =
                    module.walk(op).flat_map(|it| needed_roots(module, &module[it])).collect();
                for &memory in &needs {
                    let allocation = untouched.remove(&memory);
                    let is_only_use = || needs.iter().filter(|&&it| it == memory).count() == 1;
                    overwritten.extend(
                        allocation.filter(|_| is_only_use() && overwrites(module, op, memory)),
                    );
                }
            }
            if module[op].is(MemRef::Alloc) || module[op].is(MemRef::Alloca) {
                untouched.insert(module[op].result(), op);
            }
        }
    }
    for allocation in overwritten {
        module[allocation].facts.add(Fact::Uninitialised);
    }
}

/// Whether `op` writes every element of `memory`, and reads none.
fn overwrites(module: &Module, op: Op, memory: Value) -> bool {
    let is_whole = |value| without_casts(module, value) == memory;
    let Some(generic) = Generic::of(module, op) else {
        return memref::Copy::cast(module, op).is_some_and(|copy| is_whole(copy.target));
    };
    let mut outputs = (generic.inputs.len()..).zip(&generic.outputs);
    outputs.any(|(position, it)| {
        is_whole(it.value) && it.map.is_permutation() && !generic.reads(module, position)
    })
}
