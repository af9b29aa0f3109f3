//! A copy becomes a generic where it can then be fused: that of a temporary which a generic has just
//! written, and that into one which may become a line buffer, as padding makes.

use super::sequences::touches_no_memory;
use crate::analysis::distinct::has_distinct_elements;
use crate::analysis::roots::{is_fresh, may_alias, root};
use crate::prelude::*;
use crate::structured::{Generic, Operand};

pub(super) fn run(module: &mut Module, context: &Context) {
    let windowed = super::windowed::temporaries(module, context);
    rewrite_inner_first(module, module.root, |b, op| {
        let memref::Copy { source, target } = memref::Copy::cast(b, op)?;
        let previous = b[b.block].ops.iter().rfind(|&&it| !touches_no_memory(&b[it]));
        let producer = previous.and_then(|&it| Generic::of(b, it)).filter(|_| is_fresh(b, source));
        let is_produced = producer.is_some_and(|it| it.outputs.iter().any(|it| it.value == source));
        if !(is_produced || windowed.contains(&root(b, target)))
            || b.ty(source).is_unranked()
            || b.ty(target).is_unranked()
            || b.ty(target).element().width().is_none()
            || may_alias(b, source, target)
            || !has_distinct_elements(b, target)
        {
            return None;
        }
        let [input, output] = [source, target].map(|it| vec![Operand::whole(b, it)]);
        Generic::new(b, input, output, |_, elements| smallvec![elements[0]]).build(b);
        Some(Values::new())
    });
}
