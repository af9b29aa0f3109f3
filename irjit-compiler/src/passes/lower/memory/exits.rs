//! Lets the branches to one block share their releases. Each of a function's early exits would
//! otherwise release every buffer by itself, and the code would grow as the square of the text.

use crate::prelude::*;

/// So few releases are left where they are.
const FEW: usize = 4;

/// Turns each long run of releases before a branch into a chain of blocks, with one in each. A block
/// is reached only from exits that held its memref, so that dominates it.
pub(super) fn share_releases(module: &mut Module, region: Region) {
    let mut links = FxHashMap::default();
    for block in module[region].blocks.clone() {
        let (&branch, ops) = module[block].ops.split_last().expect("a block has its terminator");
        let is_release = |op: &&Op| module[**op].is(Irjit::Release);
        let mut releases: Vec<_> = ops.iter().rev().take_while(is_release).copied().collect();
        if !module[branch].is(Cf::Br) || releases.len() <= FEW {
            continue;
        }
        let moved: FxHashSet<_> = releases.iter().copied().collect();
        module.retain_ops(block, |op| !moved.contains(op));
        // The oldest buffers are common to most exits, so they come last.
        releases.sort_by_key(|&op| module[op].operands.clone());
        let mut next = module[branch].successors[0];
        for release in releases {
            let key = (next, module[release].operands.clone());
            next = *links.entry(key).or_insert_with(|| link(module, region, release, next));
        }
        module[branch].successors[0] = next;
    }
}

/// A block that runs `release`, and passes its arguments on to `next`.
fn link(module: &mut Module, region: Region, release: Op, next: Block) -> Block {
    let block = module.new_block(region, module.types(&module[next].args));
    module.push(block, release);
    let (jump, span) = (NewOp::new(Cf::Br).group(&module[block].args), module[release].span);
    Builder::new(module, block, span).build(jump.successor(next));
    block
}
