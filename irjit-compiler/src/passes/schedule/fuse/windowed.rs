//! The temporaries that may become line buffers. What writes them must keep its loop over rows.

use super::order::small_window;
use crate::analysis::linear::Linear;
use crate::analysis::roots::{is_fresh, root};
use crate::passes::schedule::nest::known_bytes;
use crate::prelude::*;
use crate::structured::Generic;

/// The temporaries beyond the cache that are read through a window, or through several slices at once.
pub(super) fn temporaries(module: &Module, context: &Context) -> FxHashSet<Value> {
    let mut found = FxHashSet::default();
    for op in module.walk(module.root) {
        if let Some(load) = memref::Load::cast(module, op) {
            let is_shifted = |&index: &Value| {
                let sum = Linear::of(module, index);
                sum.terms.len() + usize::from(sum.constant != 0) > 1
            };
            let is_slice = irjit::View::defining(module, load.memref)
                .is_some_and(|it| module.constant_int(it.shift) != Some(0));
            let is_windowed = is_slice || load.indices.iter().any(is_shifted);
            found.extend(is_windowed.then(|| root(module, load.memref)));
        } else if let Some(generic) = Generic::of(module, op) {
            let has_window = small_window(module, &generic).is_some();
            let inputs = || generic.inputs.iter().map(|it| (it.value, root(module, it.value)));
            let has_sibling = |(value, whole)| inputs().any(|it| it.0 != value && it.1 == whole);
            found.extend(inputs().filter(|&it| has_window || has_sibling(it)).map(|it| it.1));
        }
    }
    found.retain(|&it| {
        is_fresh(module, it)
            && module.ty(it).rank() > 1
            && known_bytes(module, [it]).is_none_or(|bytes| bytes > context.machine.l2_share())
    });
    found
}
