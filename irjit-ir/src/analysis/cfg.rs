//! The order of the blocks in a region.

use crate::ir::{Block, Module, Region};
use rustc_hash::FxHashSet;

/// The blocks that a block may branch to.
pub fn successors(module: &Module, block: Block) -> &[Block] {
    module[block].ops.last().map_or(&[], |&op| &module[op].successors)
}

/// The reachable blocks of a region, each after all that dominate it.
pub fn reverse_postorder(module: &Module, region: Region) -> Vec<Block> {
    let blocks = &module[region].blocks;
    if blocks.len() <= 1 {
        return blocks.to_vec();
    }
    let mut order = Vec::with_capacity(blocks.len());
    let mut seen = FxHashSet::from_iter([blocks[0]]);
    let mut path = vec![(blocks[0], successors(module, blocks[0]).iter().rev())];
    while let Some((block, rest)) = path.last_mut() {
        if let Some(&next) = rest.find(|&&next| seen.insert(next)) {
            path.push((next, successors(module, next).iter().rev()));
        } else {
            order.push(*block);
            path.pop();
        }
    }
    order.reverse();
    order
}
