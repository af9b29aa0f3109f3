//! The arrays that were made from weights and constants, for as long as some kernel holds them.
//!
//! An array's identity hashes what made it and from what, so kernels of any modules find each
//! other's.

use crate::array::held::Array;
use crate::sync::lock;
use irjit_abi::artifact::Digest;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

struct Known {
    by_identity: BTreeMap<[u8; 32], Weak<Array>>,
    /// The count at which those that are gone are next forgotten.
    next_sweep: usize,
}

static KNOWN: Mutex<Known> = Mutex::new(Known { by_identity: BTreeMap::new(), next_sweep: 0 });

pub(super) fn find(identity: Digest) -> Option<Arc<Array>> {
    lock(&KNOWN).by_identity.get(&identity.0)?.upgrade()
}

/// Lets others find `array`. If another thread was first with its equal, gives that instead.
pub(super) fn offer(array: Array) -> Arc<Array> {
    let known = &mut *lock(&KNOWN);
    if known.by_identity.len() >= known.next_sweep {
        known.by_identity.retain(|_, array| array.strong_count() > 0);
        known.next_sweep = 2 * known.by_identity.len() + 1;
    }
    let place = known.by_identity.entry(array.identity.0).or_default();
    place.upgrade().unwrap_or_else(|| {
        let array = Arc::new(array);
        *place = Arc::downgrade(&array);
        array
    })
}
