//! The values that an op brings into being.

use crate::prelude::*;

/// The results of `op` and the arguments of its blocks.
pub(crate) fn defined_values(module: &Module, op: Op) -> impl Iterator<Item = Value> {
    let args = module.blocks(op).flat_map(|block| &module[block].args);
    module[op].results.iter().chain(args).copied()
}
