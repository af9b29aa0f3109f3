//! The records that Rust makes for function values, and counted references to them.

use super::boundary::{Callback, Output, Params};
use super::context::Context;
use super::forward::Forward;
use super::lent::check_views;
use super::types::Signature;
use crate::error::Result;
use crate::load::HostFunction;
use irjit_abi::call::{self as abi, FuncRecord, PackedFn, Slot, Status};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering};

#[repr(C)]
struct Header {
    abi: FuncRecord,
    /// Atomic, because all threads share the records of host functions.
    references: AtomicUsize,
    /// Frees a record on the heap. One on the stack keeps a reference to itself.
    free: unsafe fn(NonNull<Header>),
    /// The bytes of the whole record.
    size: u32,
    /// Whether the state is a [`Forward`].
    is_compiled: bool,
}

/// A function value with its state, such as a closure.
#[repr(C)]
pub struct Record<S> {
    header: Header,
    state: S,
}

impl<S> Record<S> {
    #[inline]
    fn new(call: PackedFn, is_compiled: bool, state: S) -> Self {
        let abi = FuncRecord { call, native: ptr::null() };
        let references = AtomicUsize::new(1);
        let size = size_of::<Self>().try_into().unwrap_or(u32::MAX);
        Self { header: Header { abi, references, free: Self::free, size, is_compiled }, state }
    }

    /// The record of a closure.
    #[inline]
    pub fn closure<A: Params, R: Output>(closure: S) -> Self
    where
        S: Callback<A, R>,
    {
        Self::new(call_closure::<S, A, R>, false, closure)
    }

    /// What a slot holds to pass this function without an allocation. That is sound only if no
    /// function value can outlast the call.
    #[inline]
    pub fn lend(&self) -> *const FuncRecord {
        ptr::from_ref(self).cast()
    }

    /// # Safety
    /// `record` must be a live `Record<S>`.
    pub(super) unsafe fn state<'r>(record: *const FuncRecord) -> &'r S {
        // SAFETY: the caller vouches for it.
        unsafe { &(*record.cast::<Self>()).state }
    }

    unsafe fn free(header: NonNull<Header>) {
        // SAFETY: only a record that `Handle::new` boxed loses its last reference.
        drop(unsafe { Box::from_raw(header.cast::<Self>().as_ptr()) });
    }
}

irjit_abi::in_artifact_convention! {
    /// The way from compiled code into a closure.
    unsafe fn call_closure<F: Callback<A, R>, A: Params, R: Output>(
        context: *mut abi::Context,
        callee: *const FuncRecord,
        slots: *const Slot,
    ) -> Status {
        // SAFETY: the callee is the record that names this function, and the slots fit it.
        unsafe {
            let (context, closure) = (Context::from_abi(context), Record::<F>::state(callee));
            context.call_back(|| {
                if A::VIEWS.iter().any(Option::is_some) {
                    check_views(A::VIEWS, slots)?;
                }
                closure.call_with(context, slots).give(context, slots.add(A::VIEWS.len()))
            })
        }
    }
}

/// A counted reference to a [`Record`], laid out as a slot holds a function. It knows neither the
/// function's type nor what the function borrows: its owner does.
#[repr(transparent)]
pub(crate) struct Handle(NonNull<Header>);

impl Handle {
    pub(crate) fn new<S>(record: Record<S>) -> Self {
        Self(NonNull::from(Box::leak(Box::new(record))).cast())
    }

    /// Takes a reference to the function in `slot`. One that compiled code made is wrapped, so
    /// that it keeps its code loaded and may be passed to other code.
    ///
    /// # Safety
    /// `slot` must hold a function of this signature, from a call in `context`.
    pub(crate) unsafe fn adopt(
        context: &Context<'_>,
        slot: Slot,
        signature: impl FnOnce() -> Signature,
    ) -> Self {
        // SAFETY: the slot points to a live record, which is one of ours if `native` is null.
        unsafe {
            let record = slot.cast::<NonNull<FuncRecord>>().read();
            if record.as_ref().native.is_null() {
                return Self::clone(&std::mem::ManuallyDrop::new(Self(record.cast())));
            }
            let forward = Forward::new(context.code().clone(), record, signature());
            Self::new(Record::new(Forward::call, true, forward))
        }
    }

    #[inline]
    pub(crate) fn record(&self) -> *const FuncRecord {
        self.0.as_ptr().cast()
    }

    /// The bytes of the record, without what its state owns elsewhere.
    pub(crate) fn size(&self) -> usize {
        self.header().size as usize
    }

    #[inline]
    fn header(&self) -> &Header {
        // SAFETY: this reference keeps the record alive.
        unsafe { self.0.as_ref() }
    }

    /// Calls the function from Rust.
    ///
    /// # Safety
    /// `slots` must hold what the packed convention asks for its signature.
    #[inline]
    pub(crate) unsafe fn invoke<R>(
        &self,
        slots: *const Slot,
        take: impl FnOnce(&Context<'_>) -> R,
    ) -> Result<R> {
        // SAFETY: the flag says what the state is, and the caller vouches for the slots.
        unsafe {
            if self.header().is_compiled {
                Record::<Forward>::state(self.record()).invoke(slots, take)
            } else {
                Context::invoke(None, self.header().abi.call, self.record(), slots, take)
            }
        }
    }
}

impl Clone for Handle {
    fn clone(&self) -> Self {
        // Leaked clones cannot overflow 64 bits in any lifetime, but they can overflow 32.
        if self.header().references.fetch_add(1, Ordering::Relaxed) > isize::MAX as usize {
            std::process::abort();
        }
        Self(self.0)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let free = self.header().free;
        if self.header().references.fetch_sub(1, Ordering::AcqRel) == 1 {
            // SAFETY: this was the last reference.
            unsafe { free(self.0) }
        }
    }
}

/// A Rust function that a declaration in the IR stands for.
#[derive(Clone)]
pub struct Host {
    pub(crate) name: String,
    pub(crate) signature: Signature,
    handle: Handle,
}

// SAFETY: the closure is `Send + Sync`, and the count is atomic.
unsafe impl Send for Host {}
// SAFETY: as above.
unsafe impl Sync for Host {}

impl Host {
    /// Binds `function` to the declaration called `name`.
    ///
    /// # Safety
    /// Each [`Func`](crate::Func) in `A` is passed with the lifetime that `A` spells. Either all
    /// function values given to the module live that long, or `function` works for any lifetime.
    pub unsafe fn new<A: Params, R: Output>(
        name: &str,
        function: impl Callback<A, R> + Send + Sync + 'static,
    ) -> Self {
        let handle = Handle::new(Record::closure(function));
        Self { name: name.to_owned(), signature: Signature::of::<A, R>(), handle }
    }

    pub(crate) fn boxed(self) -> Box<dyn HostFunction> {
        Box::new(self)
    }
}

impl HostFunction for Host {
    fn name(&self) -> &str {
        &self.name
    }

    fn record(&self) -> *const FuncRecord {
        self.handle.record()
    }
}
