//! [`Func`], a function value on the Rust side.

use super::boundary::{Callback, Output, Params, with_slots};
use super::record::{Handle, Record};
use super::types::Signature;
use crate::error::Error;
use std::fmt;
use std::marker::PhantomData;

/// A function value of MLIR: a compiled function or a Rust closure.
///
/// `A` is the tuple of its parameters and `R` is what it returns. It may borrow for `'a`, and it
/// keeps its code and its closure alive until its last clone is dropped. A view in `A` is lent for
/// one call at a time, although the type spells its lifetime `'static`.
///
/// ```
/// # use irjit_runtime::Func;
/// let gain = 3.0;
/// let amplify = Func::new(|x: f32| x * gain);
/// assert_eq!(amplify.call((2.0,))?, 6.0);
/// # Ok::<(), irjit_runtime::Error>(())
/// ```
///
/// It stays on its thread, because a closure need not be `Send`:
///
/// ```compile_fail,E0277
/// # use irjit_runtime::Func;
/// let double = Func::new(|x: f32| x * 2.0);
/// std::thread::spawn(move || double.call((2.0,)));
/// ```
#[repr(transparent)]
pub struct Func<'a, A, R> {
    handle: Handle,
    borrow: PhantomData<&'a ()>,
    signature: PhantomData<*mut (A, R)>,
}

impl<'a, A: Params, R: Output> Func<'a, A, R> {
    /// Wraps a closure, for a place where a function type is nested in another.
    pub fn new(closure: impl Callback<A, R> + 'a) -> Self {
        // SAFETY: the closure has this signature and lives long enough.
        unsafe { Self::from_handle(Handle::new(Record::closure(closure))) }
    }

    /// Calls the function with a tuple of arguments.
    ///
    /// # Errors
    /// As a kernel, if a check fails.
    ///
    /// # Panics
    /// If a closure that it calls panics.
    #[inline]
    pub fn call(&self, args: A::Lent<'_>) -> Result<R, Error> {
        with_slots::<A, R, _>(args, |slots, results| {
            // SAFETY: the slots are those of this function's signature.
            unsafe { self.handle.invoke(slots, |context| R::take(context, results)) }
        })
    }

    /// # Safety
    /// The function must have this signature and be valid for `'a`.
    pub(crate) unsafe fn from_handle(handle: Handle) -> Self {
        Self { handle, borrow: PhantomData, signature: PhantomData }
    }

    pub(crate) fn into_handle(self) -> Handle {
        let this = std::mem::ManuallyDrop::new(self);
        // SAFETY: `this` is not used or dropped afterwards.
        unsafe { std::ptr::read(&this.handle) }
    }
}

/// Dropping may drop the closure. This tells the borrow checker that `'a` must still be live then.
impl<A, R> Drop for Func<'_, A, R> {
    fn drop(&mut self) {}
}

impl<A, R> Clone for Func<'_, A, R> {
    fn clone(&self) -> Self {
        Self { handle: self.handle.clone(), borrow: PhantomData, signature: PhantomData }
    }
}

impl<A: Params, R: Output> fmt::Debug for Func<'_, A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Func({})", Signature::of::<A, R>())
    }
}
