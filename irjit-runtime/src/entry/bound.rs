//! An entry point together with its weights.

use super::Entry;
use crate::array::held::Held;
use crate::call::context::Code;
use crate::cancel::CancelToken;
use crate::error::{Result, unavailable};
use crate::instance::Instance;
use crate::weights::Weights;
use crate::weights::param::WeightParam;
use crate::weights::prepare::prepare;
use irjit_abi::call::Slot;
use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

/// What an entry point has prepared from one set of weights.
#[derive(Clone)]
pub struct Bound {
    held: Arc<Held>,
    /// The code that prepared it, holding it.
    code: Code,
}

impl Entry {
    /// Checks `weights`, compiles the code if need be, and prepares what its calls read.
    ///
    /// # Safety
    /// `params` must describe this entry point's weights, in order.
    pub(crate) unsafe fn bind(
        &self,
        instance: &Instance,
        params: &[WeightParam<'_>],
        weights: &Weights,
        cancel: Option<&CancelToken>,
    ) -> Result<Bound> {
        let bind = || {
            let found = params.iter().map(|it| it.find(weights)).collect::<Result<Vec<_>>>()?;
            let code = self.generic(instance)?;
            let watching = cancel.map(|token| code.cancelled_by(token));
            // SAFETY: the weights fit the parameters, for which the caller vouches.
            let held = unsafe { prepare(watching.as_ref().unwrap_or(code), &found) }?;
            Ok(Bound { code: code.holding(held.clone()), held })
        };
        bind().map_err(|error: crate::Error| error.in_kernel(&self.name))
    }
}

impl Bound {
    /// The code for a call with these arguments, holding what was prepared.
    ///
    /// # Safety
    /// `entry` must be the function that this was made for, with the same weights, and `slots` must
    /// hold its other arguments.
    #[inline]
    pub(crate) unsafe fn select(
        &self,
        entry: &Entry,
        instance: &Instance,
        slots: *const Slot,
    ) -> Result<Cow<'_, Code>> {
        if entry.loaded().is_some_and(|code| Arc::ptr_eq(&code.image, &self.code.image)) {
            return Ok(Cow::Borrowed(&self.code));
        }
        // A variant that the JIT makes may want other layouts than pre-lowered code has prepared.
        let fits = |code: &&Code| code.image.layout == self.held.layout;
        // SAFETY: the caller vouches for the slots.
        let code = match Some(unsafe { entry.select(instance, slots) }?).filter(fits) {
            Some(code) => Some(code),
            None => Some(entry.generic(instance)?).filter(fits),
        };
        let code = code.ok_or_else(|| unavailable("its weights were prepared for other code"))?;
        Ok(Cow::Owned(code.holding(self.held.clone())))
    }
}

impl fmt::Debug for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.held.len())
    }
}
