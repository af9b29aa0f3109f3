//! Lets the ops that make a temporary write where it is copied to, such as the inside of a padded
//! array or a part of a concatenation.

use super::structured::is_bystander;
use crate::analysis::distinct::has_distinct_elements;
use crate::analysis::roots::may_alias;
use crate::analysis::uses::Uses;
use crate::prelude::*;
use crate::structured::Generic;

/// How many ops, most of them checks, may lie between the first that makes it and the copy.
const DISTANCE: usize = 512;

pub(super) fn run(module: &mut Module, context: &Context) {
    let uses = Uses::within(module, module.root);
    rewrite_inner_first(module, module.root, |b, op| {
        let memref::Copy { source, target } = OpView::cast(b, op)?;
        let (block, allocation) = (b.block, b.defined_by(source, MemRef::Alloc)?);
        let makers: Vec<_> = uses.of(source).iter().copied().filter(|&it| it != op).collect();
        if allocation.parent != Some(block)
            || !allocation.facts.has(Fact::Uninitialised)
            || b.ty(target).is_unranked()
            || b.ty(source).shape() != b.ty(target).shape()
            || !has_distinct_elements(b, target)
        {
            return None;
        }
        let ops = &b[block].ops;
        let first = ops.len()
            - 1
            - ops.iter().rev().take(DISTANCE).position(|it| Some(it) == makers.first())?;
        // The target's view and its checks go first, and all generics from the first maker on follow.
        let (generics, others): (Vec<_>, Vec<_>) =
            ops[first..].iter().partition(|&&it| b[it].is(Linalg::Generic));
        let is_apart = |&it: &Op| {
            let mut operands = b.walk(it).flat_map(|inner| &b[inner].operands);
            Generic::of(b, it).is_some_and(|generic| generic.has_separate_outputs(b))
                && b.walk(it).all(|inner| !b[inner].is(Irjit::Check))
                && operands.all(|&it| !b.ty(it).is_memref() || !may_alias(b, it, target))
        };
        if !makers.iter().all(|it| generics.contains(it))
            || !generics.iter().all(is_apart)
            || !others.iter().all(|&it| is_bystander(&b[it]))
        {
            return None;
        }
        let map = ValueMap::from_iter([(source, target)]);
        for &maker in &makers {
            b.substitute(maker, &map);
        }
        context.remark(b.span, "not copied: its source is made in place");
        b[block].ops.splice(first.., others.into_iter().chain(generics));
        Some(Values::new())
    });
}
