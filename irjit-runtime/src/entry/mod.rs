//! An entry point, and its code once that is loaded.

mod bound;
mod listed;
#[cfg(feature = "jit")]
mod variants;

pub use bound::Bound;
pub use listed::Listed;

use crate::acquire::{self, Prelowered, Request};
use crate::call::context::Code;
use crate::cancel::CancelToken;
use crate::error::Result;
use crate::instance::Instance;
use crate::stack;
use crate::sync::lock;
use crate::weights::prepare::prepare;
use irjit_abi::call::Slot;
use std::borrow::Cow;
use std::sync::{Arc, Mutex, OnceLock};

/// One function of a module, as Rust calls it. It must always be used with the same instance.
pub struct Entry {
    pub(crate) symbol: Cow<'static, str>,
    /// What Rust calls it.
    pub(crate) name: Cow<'static, str>,
    prelowered: Prelowered,
    /// Whether an argument has `irjit.specialize`.
    is_specialized: bool,
    listed: &'static [Listed],
    /// Whether those fix every such argument, so that the compiler has nothing better to offer.
    listed_fix_all: bool,
    is_cancellable: bool,
    uses_gpu: bool,
    /// The positions of the arguments that are given once, if not those that have `irjit.weight`.
    pub(crate) weights: Option<Vec<usize>>,
    /// The code that takes any arguments. It is in the second place if there are variants, so that
    /// one look at the first tells a wrapper whether it can go ahead.
    generic: [OnceLock<Code>; 2],
    #[cfg(feature = "jit")]
    variants: OnceLock<Box<variants::Variants>>,
    /// Makes calls that race compile once. A failure is not kept, so a later call tries again.
    compiling: Mutex<()>,
}

impl Entry {
    /// The entry point of a macro's wrapper.
    pub const fn new(
        symbol: &'static str,
        name: &'static str,
        is_specialized: bool,
        prelowered: Prelowered,
    ) -> Self {
        Self::of(Cow::Borrowed(symbol), Cow::Borrowed(name), is_specialized, false, prelowered)
    }

    pub(crate) const fn of(
        symbol: Cow<'static, str>,
        name: Cow<'static, str>,
        is_specialized: bool,
        is_cancellable: bool,
        prelowered: Prelowered,
    ) -> Self {
        Self {
            symbol,
            name,
            prelowered,
            is_specialized: is_specialized && cfg!(feature = "jit"),
            listed: &[],
            listed_fix_all: false,
            is_cancellable,
            uses_gpu: false,
            weights: None,
            generic: [const { OnceLock::new() }; 2],
            #[cfg(feature = "jit")]
            variants: OnceLock::new(),
            compiling: Mutex::new(()),
        }
    }

    /// Says whether it reaches a `gpu` op. If not, the driver is never opened for it.
    #[must_use]
    pub const fn using_gpu(mut self, uses_gpu: bool) -> Self {
        self.uses_gpu = uses_gpu;
        self
    }

    /// Gives it pre-lowered variants.
    #[must_use]
    pub const fn listing(mut self, listed: &'static [Listed], fix_all: bool) -> Self {
        (self.is_specialized, self.listed, self.listed_fix_all) = (true, listed, fix_all);
        self
    }

    /// The code for every call, if it is loaded and there is nothing to choose.
    #[inline]
    pub(crate) fn loaded(&self) -> Option<&Code> {
        self.generic[0].get()
    }

    /// The code for a call with these arguments, compiled now if need be.
    ///
    /// # Safety
    /// `slots` must hold this function's arguments.
    pub(crate) unsafe fn select(&self, instance: &Instance, slots: *const Slot) -> Result<&Code> {
        // SAFETY: the caller vouches for the slots.
        let listed = unsafe { self.listed_variant(instance, slots) }?;
        #[cfg(feature = "jit")]
        if self.is_specialized && !(listed.is_some() && self.listed_fix_all) {
            // SAFETY: as above.
            if let Some(code) = unsafe { self.variant(instance, slots) }? {
                return Ok(code);
            }
        }
        listed.map_or_else(|| self.generic(instance), Ok)
    }

    /// The code that takes any arguments, compiled now if need be.
    pub(crate) fn generic(&self, instance: &Instance) -> Result<&Code> {
        self.once(&self.generic[usize::from(self.is_specialized)], || {
            self.acquire(&self.request(instance))
        })
    }

    /// Fills `cell` unless it is full. Only one thread at a time does so for this entry point.
    fn once<'c, T>(
        &self,
        cell: &'c OnceLock<T>,
        make: impl FnOnce() -> Result<T>,
    ) -> Result<&'c T> {
        if let Some(value) = cell.get() {
            return Ok(value);
        }
        let _compiling = lock(&self.compiling);
        match cell.get() {
            Some(value) => Ok(value),
            None => stack::with_room(make)?.map(|value| cell.get_or_init(|| value)),
        }
    }

    fn request<'r>(&'r self, instance: &'r Instance) -> Request<'r> {
        Request {
            instance,
            symbol: &self.symbol,
            name: &self.name,
            prelowered: &self.prelowered,
            uses_gpu: self.uses_gpu,
            #[cfg(feature = "jit")]
            options: irjit_compiler::Options {
                cancellable: self.is_cancellable,
                weights: self.weights.clone(),
                ..instance.options.clone()
            },
        }
    }

    fn acquire(&self, request: &Request<'_>) -> Result<Code> {
        let image = acquire::image(request).map_err(|error| error.in_kernel(&self.name))?;
        let code = Code::new(Arc::new(image), CancelToken::new());
        let preparation = &code.image.preparation;
        if preparation.held.is_empty() || preparation.needs_weights() {
            return Ok(code);
        }
        // SAFETY: it reads no weight.
        let held = unsafe { prepare(&code, &[]) }.map_err(|error| error.in_kernel(&self.name))?;
        Ok(code.holding(held))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{Error, ErrorKind};
    use std::sync::atomic::{AtomicUsize, Ordering};

    #[test]
    fn racing_threads_compile_once_and_failures_are_not_kept() {
        let (entry, cell) = (Entry::new("f", "f", false, Prelowered::NONE), OnceLock::new());
        assert!(entry.once(&cell, || Err(Error::new(ErrorKind::Unavailable, ""))).is_err());
        let compilations = AtomicUsize::new(0);
        let compile = || {
            (0..100).for_each(|_| std::thread::yield_now());
            Ok(compilations.fetch_add(1, Ordering::Relaxed))
        };
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert_eq!(entry.once(&cell, compile), Ok(&0)));
            }
        });
        assert_eq!(compilations.into_inner(), 1);
    }
}
