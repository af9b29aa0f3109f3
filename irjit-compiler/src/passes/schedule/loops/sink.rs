//! Store sinking: where both sides of a conditional end by writing one element, they give the value
//! instead, and one store follows. A vector then needs a select, and no masked store.

use crate::analysis::dependence::Loop;
use crate::analysis::effects::is_speculatable;
use crate::analysis::linear::Linear;
use crate::passes::schedule::nest::open_loop;
use crate::prelude::*;

pub(super) fn run(module: &mut Module, _: &Context) {
    rewrite_inner_first(module, module.root, |b, op| {
        let scf::If { condition, then_block, else_block } = scf::If::cast(b, op)?;
        let sides = [then_block, else_block?];
        open_loop(b, b.ancestors(op).find(|&it| Loop::of(b, it).is_some())?)?;
        let (mut sunk, kept) = (Vec::new(), b[op].results.len());
        while let Some((stores, element)) = common_store(b, op, sides) {
            for (side, store) in sides.into_iter().zip(stores) {
                let (value, end) = (memref::Store::of(b, store).value, b.terminator(side));
                let yielded = [b.yielded(side), &[value]].concat();
                b[end].set(scf::Yield::values, yielded[..].into());
                b.retain_ops(side, |&it| it != store);
            }
            sunk.push(element);
        }
        if sunk.is_empty() {
            return None;
        }
        let [yes, no] = sides.map(|side| move |b: &mut Builder| b.move_body(side, &[]));
        let mut results = b.if_else(condition, yes, no);
        for (element, value) in sunk.iter().zip(results.drain(kept..)).rev() {
            let indices: Values =
                element.indices.iter().map(|it| b.linear(it, &ValueMap::default())).collect();
            b.store(value, element.memref, &indices);
        }
        Some(results)
    });
}

#[derive(PartialEq)]
struct Element {
    memref: Value,
    indices: Vec<Linear>,
}

/// The stores that the `sides` of `choice` end with, if they write one number that is known before it.
fn common_store(module: &Module, choice: Op, sides: [Block; 2]) -> Option<([Op; 2], Element)> {
    let last_store = |side: Block| {
        let (_, ops) = module[side].ops.split_last()?;
        let last = *ops.iter().rfind(|&&it| !is_speculatable(module, &module[it]))?;
        let memref::Store { memref, indices, .. } = memref::Store::cast(module, last)?;
        let indices = indices.iter().map(|&it| Linear::of(module, it)).collect();
        Some((last, Element { memref, indices }))
    };
    let ((yes, element), (no, other)) = (last_store(sides[0])?, last_store(sides[1])?);
    let terms = element.indices.iter().flat_map(|it| &it.terms).map(|it| it.0);
    let is_known = terms.chain([element.memref]).all(|it| !module.is_defined_in(it, choice));
    let is_number = module.ty(element.memref).element().width().is_some();
    (element == other && is_known && is_number).then_some(([yes, no], element))
}
