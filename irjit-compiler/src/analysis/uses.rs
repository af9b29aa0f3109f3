//! Who uses each value. This is a snapshot: it does not follow changes to the module.

use crate::prelude::*;
use smallvec::SmallVec;

/// The ops that use each value, once for each use, in the order written.
pub(crate) struct Uses(FxHashMap<Value, SmallVec<[Op; 2]>>);

impl Uses {
    /// The uses in `scope` and everything inside it.
    pub fn within(module: &Module, scope: Op) -> Self {
        let mut uses = FxHashMap::<_, SmallVec<_>>::default();
        for op in module.walk(scope) {
            for &operand in &module[op].operands {
                uses.entry(operand).or_default().push(op);
            }
        }
        Self(uses)
    }

    pub fn of(&self, value: Value) -> &[Op] {
        self.0.get(&value).map_or(&[], |users| users)
    }
}

/// The values from outside `op` that its regions use, each once, in order of first use.
pub(crate) fn captures(module: &Module, op: Op) -> Vec<Value> {
    let mut known = FxHashSet::default();
    for inner in module.walk(op) {
        known.extend(module[inner].results.iter().copied());
        known.extend(module.blocks(inner).flat_map(|block| module[block].args.iter().copied()));
    }
    let operands = module.walk(op).skip(1).flat_map(|inner| module[inner].operands.iter().copied());
    operands.filter(|&value| known.insert(value)).collect()
}

/// The operands of `op`, then what its regions use from outside.
pub(crate) fn inputs(module: &Module, op: Op) -> Vec<Value> {
    let captured = if module[op].regions.is_empty() { Vec::new() } else { captures(module, op) };
    module[op].operands.iter().copied().chain(captured).collect()
}

/// The ops of `block` that `values` depend on, in order, and the arguments of `block` that they do.
pub(crate) fn backward_slice(module: &Module, block: Block, values: &[Value]) -> (Vec<Op>, Values) {
    let (mut needed, mut ops) = (FxHashSet::from_iter(values.iter().copied()), Vec::new());
    for &op in module[block].ops.iter().rev() {
        if module[op].results.iter().any(|it| needed.contains(it)) {
            needed.extend(module.walk(op).flat_map(|it| module[it].operands.iter().copied()));
            ops.push(op);
        }
    }
    ops.reverse();
    (ops, module[block].args.iter().copied().filter(|it| needed.contains(it)).collect())
}
