//! The state of one call from Rust: what it has allocated, what it holds, and why it failed.
//!
//! A context lives on the stack and allocates nothing until the call needs it to.

use super::blocks::{Blocks, OwnedBlock};
use super::helpers::Helpers;
use super::record::Handle;
use crate::array::held::Held;
use crate::array::storage::Storage;
use crate::cancel::CancelToken;
use crate::device::{Card, Functions};
use crate::error::{Error, ErrorKind, Result, cancelled};
use crate::load::Image;
use crate::scratch::{self, Scratch};
use crate::stack;
use irjit_abi::call::{self as abi, FuncRecord, PackedFn, Slot, Status};
use irjit_abi::memory::Block;
use irjit_abi::trap::Position;
use std::any::Any;
use std::cell::{Cell, UnsafeCell};
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::panic::{self, AssertUnwindSafe};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Compiled code, as one caller uses it. Holding this keeps it loaded.
#[derive(Clone)]
pub(crate) struct Code {
    pub(crate) image: Arc<Image>,
    /// The image's, one load nearer.
    entry: PackedFn,
    /// Every call has one, so that starting a call takes no branch.
    cancel: CancelToken,
    /// What its calls read besides their arguments, and its address, or else zero.
    held: (Option<Arc<Held>>, usize),
}

impl Code {
    pub(crate) fn new(image: Arc<Image>, cancel: CancelToken) -> Self {
        Self { entry: image.entry(), image, cancel, held: (None, 0) }
    }

    /// The same code, whose calls read `held`.
    pub(crate) fn holding(&self, held: Arc<Held>) -> Self {
        assert_eq!(held.layout, self.image.layout);
        let address = held.address();
        Self { held: (Some(held), address), ..self.clone() }
    }

    /// The same code, whose calls watch `token`.
    pub(crate) fn cancelled_by(&self, token: &CancelToken) -> Self {
        Self { cancel: token.clone(), ..self.clone() }
    }

    /// Calls the entry point.
    ///
    /// # Safety
    /// As [`Context::invoke`]. If its preparation holds anything, it must be [`holding`](Self::holding).
    #[inline]
    pub(crate) unsafe fn invoke<R>(
        &self,
        slots: *const Slot,
        take: impl FnOnce(&Context<'_>) -> R,
    ) -> Result<R> {
        let held = ptr::with_exposed_provenance(self.held.1);
        // SAFETY: the entry point is this code's, and the caller vouches for the rest.
        unsafe { Context::invoke(Some(self), self.entry, held, slots, take) }
    }
}

/// Why a call failed.
pub(crate) enum Failure {
    Error(Error),
    /// A callback panicked.
    Panic(Box<dyn Any + Send>),
}

/// What few calls need.
#[derive(Default)]
struct Extras {
    failure: Option<Failure>,
    /// Compiled code does not count its references to these, so they last until the call ends.
    functions: Vec<Handle>,
    helpers: Option<Helpers>,
}

/// What the threads of a parallel loop share with the call that started it.
#[derive(Clone, Copy)]
pub(crate) struct Parent<'c> {
    code: Option<&'c Code>,
    live_bytes: &'c AtomicUsize,
    has_turn: bool,
}

/// One call's state. Compiled code sees its first field.
#[repr(C)]
pub struct Context<'c> {
    abi: UnsafeCell<abi::Context>,
    /// The only compiled code that runs in this context. `None` if Rust calls a Rust closure.
    code: Option<&'c Code>,
    parent: Option<&'c Parent<'c>>,
    blocks: Blocks,
    /// Counted only under a memory limit.
    live_bytes: AtomicUsize,
    extras: ManuallyDrop<Cell<Option<Box<Extras>>>>,
    /// Whether anything needs attention when the call ends.
    dirty: Cell<bool>,
    holds_turn: Cell<bool>,
    printed: Cell<bool>,
    /// The work in its parallel loops so far. The most stands for enough to wake helpers.
    parallel_work: Cell<u8>,
}

impl<'c> Context<'c> {
    #[inline]
    fn new(code: Option<&'c Code>, parent: Option<&'c Parent<'c>>) -> Self {
        let cancelled = code.map_or(ptr::null(), |code| code.cancel.flag());
        Self {
            abi: UnsafeCell::new(abi::Context { stack_limit: 0, cancelled }),
            code,
            parent,
            blocks: Blocks::new(),
            live_bytes: AtomicUsize::new(0),
            extras: ManuallyDrop::new(Cell::new(None)),
            dirty: Cell::new(false),
            holds_turn: Cell::new(false),
            printed: Cell::new(false),
            parallel_work: Cell::new(0),
        }
    }

    /// Calls `function` in a fresh context, and on success lets `take` move the results out of it.
    /// A callback's panic resumes here, once the context has released everything.
    ///
    /// # Safety
    /// `function` must be `code`'s if it is compiled, and `record` its record. `slots` must hold
    /// what the packed convention asks for its signature.
    #[inline]
    pub(crate) unsafe fn invoke<R>(
        code: Option<&Code>,
        function: PackedFn,
        record: *const FuncRecord,
        slots: *const Slot,
        take: impl FnOnce(&Context<'_>) -> R,
    ) -> Result<R> {
        // SAFETY: the caller vouches for the call.
        unsafe { Context::new(code, None).run(function, record, slots, take) }
    }

    /// As [`Self::invoke`], for a call that this one waits for. Within one module, the memory limit
    /// holds for both together.
    ///
    /// # Safety
    /// As [`Self::invoke`].
    pub(crate) unsafe fn invoke_nested<R>(
        &self,
        code: &Code,
        record: *const FuncRecord,
        slots: *const Slot,
        take: impl FnOnce(&Context<'_>) -> R,
    ) -> Result<R> {
        let inner = Context::new(Some(code), None);
        if ptr::eq(self.code().image.environment(), code.image.environment()) {
            inner.live_bytes.store(self.live_bytes().load(Ordering::Relaxed), Ordering::Relaxed);
        }
        // SAFETY: the caller vouches for the call.
        unsafe { inner.run((*record).call, record, slots, take) }
    }

    /// # Safety
    /// As [`Self::invoke`].
    #[inline]
    unsafe fn run<R>(
        &self,
        function: PackedFn,
        record: *const FuncRecord,
        slots: *const Slot,
        take: impl FnOnce(&Context<'_>) -> R,
    ) -> Result<R> {
        // SAFETY: the caller vouches for the call.
        let status = unsafe {
            match stack::has_room(self) {
                true => function(self.as_abi(), record, slots),
                false => self.call_with_room(function, record, slots),
            }
        };
        match status {
            Status::Ok => Ok(take(self)),
            Status::Failed => Err(self.end_in_failure()),
        }
    }

    /// # Safety
    /// As [`Self::invoke`].
    #[cold]
    #[inline(never)]
    unsafe fn call_with_room(
        &self,
        function: PackedFn,
        record: *const FuncRecord,
        slots: *const Slot,
    ) -> Status {
        // SAFETY: the caller vouches for the call.
        stack::with_room(|| unsafe { function(self.as_abi(), record, slots) })
            .unwrap_or_else(|error| self.fail(error))
    }

    /// All that a failed call has left to do, kept out of the wrappers.
    #[cold]
    #[inline(never)]
    fn end_in_failure(&self) -> Error {
        let failure = self.take_failure();
        self.release_all();
        match failure {
            Failure::Error(error) => error,
            Failure::Panic(payload) => panic::resume_unwind(payload),
        }
    }

    /// Runs part of a parallel loop on this thread, in a context of its own.
    pub(crate) fn run_child(
        parent: &Parent<'_>,
        body: impl FnOnce(*mut abi::Context) -> Status,
    ) -> Result<(), Failure> {
        let context = Context::new(parent.code, Some(parent));
        match body(context.as_abi()) {
            Status::Ok => Ok(()),
            Status::Failed => Err(context.take_failure()),
        }
    }

    /// Counts a parallel loop of `count` iterations, of which `wake` would repay waking helpers, and
    /// says whether this call's loops do so by now.
    pub(crate) fn repays_helpers(&self, count: usize, wake: usize) -> bool {
        let share = count.saturating_mul(u8::MAX.into()).checked_div(wake);
        let share = share.and_then(|it| it.try_into().ok()).unwrap_or(u8::MAX);
        self.parallel_work.update(|work| work.saturating_add(share));
        self.parallel_work.get() == u8::MAX
    }

    /// Runs `work` on this thread and on up to `count` helpers, which stay for the call's next loop.
    pub(crate) fn share(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        self.with_extras(|extras| Helpers::share(&mut extras.helpers, count, work));
    }

    pub(crate) fn as_parent(&self) -> Parent<'_> {
        Parent { code: self.code, live_bytes: self.live_bytes(), has_turn: self.has_turn() }
    }

    pub(crate) fn is_child(&self) -> bool {
        self.parent.is_some()
    }

    #[inline]
    pub(crate) fn as_abi(&self) -> *mut abi::Context {
        ptr::from_ref(self).cast_mut().cast()
    }

    /// # Safety
    /// `context` must come from [`as_abi`](Self::as_abi) on this thread, and still be live.
    #[inline]
    pub(crate) unsafe fn from_abi(context: *mut abi::Context) -> &'c Self {
        // SAFETY: the caller vouches for it.
        unsafe { &*context.cast() }
    }

    /// The code that is running. Only what compiled code has called or produced may ask.
    pub(crate) fn code(&self) -> &'c Code {
        self.code.expect("compiled code runs in a context that holds it")
    }

    /// What the card holds of the code that is running.
    pub(crate) fn functions(&self) -> &'c Functions {
        &self.code().image.functions
    }

    fn with_extras<R>(&self, action: impl FnOnce(&mut Extras) -> R) -> R {
        let mut extras = self.extras.take().unwrap_or_default();
        let result = action(&mut extras);
        self.extras.set(Some(extras));
        self.dirty.set(true);
        result
    }

    /// Records why the call fails. The first reason is kept.
    #[cold]
    pub(crate) fn fail(&self, failure: impl Into<Failure>) -> Status {
        self.with_extras(|extras| _ = extras.failure.get_or_insert(failure.into()));
        Status::Failed
    }

    /// Names the op at which the call has failed.
    #[cold]
    pub(crate) fn locate_failure(&self, position: Position) {
        let place = self.code().image.environment().origin.place(position);
        self.with_extras(|Extras { failure, .. }| {
            if let Some(Failure::Error(error)) = failure {
                *error = error.clone().at(place);
            }
        });
    }

    #[cold]
    fn take_failure(&self) -> Failure {
        // Code that sees the flag returns without a word.
        let failure = self.with_extras(|extras| extras.failure.take());
        match (failure.unwrap_or_else(|| cancelled().into()), self.code) {
            (Failure::Error(error), Some(code)) => error.in_kernel(code.image.kernel()).into(),
            (failure, _) => failure,
        }
    }

    /// Runs Rust code for compiled code, so that nothing unwinds into it.
    #[inline]
    pub(crate) fn call_back(&self, callback: impl FnOnce() -> Result<()>) -> Status {
        if let Err(error) = stack::check_callback(self.stack_limit()) {
            return self.fail(error);
        }
        match panic::catch_unwind(AssertUnwindSafe(callback)) {
            Ok(Ok(())) => Status::Ok,
            Ok(Err(error)) => self.fail(error),
            Err(payload) => self.fail(Failure::Panic(payload)),
        }
    }

    #[inline]
    fn stack_limit(&self) -> usize {
        // SAFETY: only this thread uses the field, and its compiled code is waiting for us.
        let limit = unsafe { &mut (*self.abi.get()).stack_limit };
        if *limit == 0 {
            *limit = stack::limit();
        }
        *limit
    }

    /// Keeps a function alive until the call ends, and gives the record for compiled code. It
    /// counts against the memory limit for as long.
    pub(crate) fn hold(&self, function: Handle) -> Result<*const FuncRecord> {
        let (record, len) = (function.record(), size_of::<Handle>() + function.size());
        // A function that is not kept is dropped afterwards, because that runs the user's code.
        let mut function = Some(function);
        self.with_extras(|Extras { functions, .. }| {
            if functions.last().is_none_or(|last| last.record() != record) {
                if functions.try_reserve(1).is_err() || !self.charge(len) {
                    let message = "no memory is left for the functions that callbacks returned";
                    return Err(Error::new(ErrorKind::Allocation, message));
                }
                functions.extend(function.take());
            }
            Ok(record)
        })
    }

    fn has_turn(&self) -> bool {
        self.holds_turn.get() || self.parent.is_some_and(|parent| parent.has_turn)
    }

    /// Waits for the module's mutable globals, unless this call has them already.
    pub(crate) fn take_turn(&self) -> Result<()> {
        if !self.has_turn() {
            let code = self.code();
            code.image.environment().turn.take(&code.cancel)?;
            self.holds_turn.set(true);
            self.dirty.set(true);
        }
        Ok(())
    }

    /// Has standard output flushed when the call ends.
    pub(crate) fn note_printing(&self) {
        self.printed.set(true);
        self.dirty.set(true);
    }

    fn live_bytes(&self) -> &AtomicUsize {
        self.parent.map_or(&self.live_bytes, |parent| parent.live_bytes)
    }

    fn memory_limit(&self) -> Option<usize> {
        self.code?.image.environment().memory_limit
    }

    /// Counts `len` bytes against the memory limit, if they fit. Idle scratch memory makes way.
    fn charge(&self, len: usize) -> bool {
        self.memory_limit().is_none_or(|limit| {
            let add = |live: usize| live.checked_add(len).filter(|&total| total <= limit);
            let before = self.live_bytes().fetch_update(Ordering::Relaxed, Ordering::Relaxed, add);
            if let (Ok(live), Some(scratch)) =
                (before, self.code().image.environment().scratch.get())
            {
                scratch.keep_at_most(limit - (live + len));
            }
            before.is_ok()
        })
    }

    fn refund(&self, len: usize) {
        if self.memory_limit().is_some() {
            self.live_bytes().fetch_sub(len, Ordering::Relaxed);
        }
    }

    /// A block with one reference, unless the allocator or the memory limit refuses.
    pub(crate) fn allocate(
        &self,
        len: usize,
        alignment: usize,
        zeroed: bool,
    ) -> Option<*mut Block> {
        self.allocate_for(None, len, alignment, zeroed)
    }

    /// As [`allocate`](Self::allocate), on `card` if there is one that can keep it.
    pub(crate) fn allocate_for(
        &self,
        card: Option<&'static Card>,
        len: usize,
        alignment: usize,
        zeroed: bool,
    ) -> Option<*mut Block> {
        let cost = OwnedBlock::cost_of(len, alignment);
        if !self.charge(cost) {
            return None;
        }
        let block = OwnedBlock::new(card, len, alignment, zeroed);
        if block.is_none() {
            self.refund(cost);
        }
        Some(self.insert(block?))
    }

    /// As [`allocate`](Self::allocate), for a block that never becomes a result.
    pub(crate) fn allocate_temporary(
        &self,
        len: usize,
        alignment: usize,
        zeroed: bool,
    ) -> Option<*mut Block> {
        let suits = scratch::suits(len, zeroed) && alignment.is_power_of_two();
        let Some(scratch) = suits.then(|| self.scratch()).flatten() else {
            return self.allocate(len, alignment, zeroed);
        };
        let cost = OwnedBlock::cost_of(len, alignment);
        // First, so that the charge does not give back the very memory that is wanted.
        let reused = scratch.reuse(cost);
        if !self.charge(cost) {
            return None;
        }
        let Some(piece) = reused.or_else(|| scratch.grow(cost)) else {
            self.refund(cost);
            return self.allocate(len, alignment, zeroed);
        };
        // SAFETY: the piece has this block's cost, and the alignment was tested.
        Some(self.insert(unsafe { OwnedBlock::in_piece(piece, len, alignment, zeroed) }))
    }

    fn scratch(&self) -> Option<Scratch> {
        let environment = self.code().image.environment();
        match environment.memory_limit {
            Some(_) => Some(environment.scratch.get_or_init(Scratch::for_limit).clone()),
            None => Scratch::of_thread(),
        }
    }

    /// Makes `block` this call's, unless the memory limit refuses.
    pub(crate) fn adopt(&self, block: OwnedBlock) -> Option<*mut Block> {
        self.charge(block.cost()).then(|| self.insert(block))
    }

    fn insert(&self, block: OwnedBlock) -> *mut Block {
        self.dirty.set(true);
        self.blocks.insert(block)
    }

    /// Takes `block` away from this call. A block of the call that started this parallel loop
    /// stays there until that call ends.
    ///
    /// # Safety
    /// `block` must be a live, counted block.
    pub(crate) unsafe fn release(&self, block: *mut Block) -> Option<OwnedBlock> {
        // SAFETY: a counted block is in a list, and a parent's list rests while its loop runs.
        unsafe { self.blocks.remove(block) }.inspect(|block| self.refund(block.cost()))
    }

    /// Takes a result's block away from this call.
    ///
    /// # Safety
    /// `block` must be a live, counted block.
    pub(crate) unsafe fn take_result(&self, block: *mut Block) -> OwnedBlock {
        // SAFETY: the caller vouches for it.
        unsafe { self.release(block) }.expect("a result is a block of its call")
    }

    /// Takes the memory of a result away from this call.
    ///
    /// # Safety
    /// `block` must be a live, counted block.
    pub(crate) unsafe fn take_storage(&self, block: *mut Block) -> Storage {
        // SAFETY: the caller vouches for it.
        unsafe { self.take_result(block) }.into_storage()
    }

    #[cold]
    fn release_all(&self) {
        self.dirty.set(false);
        while let Some(block) = self.blocks.pop() {
            self.refund(block.cost());
        }
        if !self.is_child() {
            // Calls that ran side by side may together have left more than the limit allows.
            self.charge(0);
            scratch::end_call();
        }
        if self.holds_turn.get() {
            self.code().image.environment().turn.release();
        }
        if self.printed.get() {
            _ = io::stdout().flush();
        }
        // Last, because dropping a closure runs the user's code, which may panic or call again.
        drop(self.extras.take());
    }
}

impl Drop for Context<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.dirty.get() {
            self.release_all();
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
