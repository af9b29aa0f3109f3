//! The variants that `irjit.specialize = […]` lists. They are pre-lowered, so they need no compiler.

use super::Entry;
use crate::acquire::{self, Prelowered, Request};
use crate::call::context::Code;
use crate::error::Result;
use crate::instance::Instance;
use irjit_abi::call::Slot;
use std::sync::OnceLock;

/// One variant.
pub struct Listed {
    /// For each argument that it fixes: its slot, its size in bytes, and its value.
    values: &'static [(usize, usize, i128)],
    prelowered: Prelowered,
    /// `None` if it cannot be loaded, as on a CPU that it was not lowered for.
    code: OnceLock<Option<Code>>,
}

impl Listed {
    /// # Safety
    /// The artifacts must be those of the entry point that gets this, for these `values`.
    pub const unsafe fn new(
        values: &'static [(usize, usize, i128)],
        prelowered: Prelowered,
    ) -> Self {
        Self { values, prelowered, code: OnceLock::new() }
    }
}

/// Integers are signless in the IR, whose constants are written with a sign.
///
/// # Safety
/// `slot` must hold an integer of this size.
pub(super) unsafe fn read_integer(slot: Slot, bytes: usize) -> i128 {
    // SAFETY: the slot has the type that is read.
    unsafe {
        match bytes {
            1 => slot.cast::<i8>().read().into(),
            2 => slot.cast::<i16>().read().into(),
            4 => slot.cast::<i32>().read().into(),
            16 => slot.cast::<i128>().read(),
            _ => slot.cast::<i64>().read().into(),
        }
    }
}

impl Entry {
    /// The pre-lowered variant for these arguments, if there is one.
    ///
    /// # Safety
    /// `slots` must hold this function's arguments.
    pub(super) unsafe fn listed_variant(
        &self,
        instance: &Instance,
        slots: *const Slot,
    ) -> Result<Option<&Code>> {
        // SAFETY: each value describes the argument in its slot.
        let holds =
            |&(slot, bytes, value)| unsafe { read_integer(*slots.add(slot), bytes) == value };
        let Some(variant) = self.listed.iter().find(|it| it.values.iter().all(holds)) else {
            return Ok(None);
        };
        let load = || {
            let request = Request { prelowered: &variant.prelowered, ..self.request(instance) };
            if !acquire::is_prelowered(&request) {
                return Ok(None);
            }
            self.acquire(&request).map(Some)
        };
        Ok(self.once(&variant.code, load)?.as_ref())
    }
}
