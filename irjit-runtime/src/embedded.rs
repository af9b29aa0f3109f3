//! What the macros expand to: a static for each module, and the call that each wrapper makes.

use crate::call::boundary::Output;
use crate::call::context::Code;
use crate::call::record::Host;
use crate::entry::{Bound, Entry};
use crate::error::{Error, ErrorKind, Result};
use crate::instance::{Blob, Instance};
use crate::load::{Environment, Linked, Origin};
use crate::weights::Weights;
use crate::weights::param::WeightParam;
use irjit_abi::call::Slot;
use std::borrow::Cow;
use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};
use std::{fmt, ptr};

/// The kernels of one macro call, to compile them ahead of their first calls.
///
/// The macros declare one when asked: `kernels!(r#"…"#, pub static KERNELS)`.
pub struct Kernels {
    #[cfg(feature = "jit")]
    text: &'static str,
    blobs: &'static [Blob],
    origin: Origin,
    hosts: fn() -> Vec<Host>,
    linked: &'static [Linked],
    entries: &'static [Entry],
    instance: OnceLock<Instance>,
}

impl Kernels {
    /// # Safety
    /// `entries` must be functions of `text` and belong to no other module, `blobs` must be its own, and `hosts` must have
    /// the signatures that `text` declares.
    #[doc(hidden)]
    pub const unsafe fn new(
        text: &'static str,
        blobs: &'static [Blob],
        file: &'static str,
        anchors: &'static [[(u32, u32); 2]],
        hosts: fn() -> Vec<Host>,
        linked: &'static [Linked],
        entries: &'static [Entry],
    ) -> Self {
        _ = text;
        Self {
            #[cfg(feature = "jit")]
            text,
            blobs,
            origin: Origin { file: Cow::Borrowed(file), anchors: Cow::Borrowed(anchors) },
            hosts,
            linked,
            entries,
            instance: OnceLock::new(),
        }
    }

    /// Compiles the kernel whose wrapper is called `name`, unless that is done.
    ///
    /// A variant for an argument with `irjit.specialize` is still compiled by its first call.
    ///
    /// # Errors
    /// [`ErrorKind::Signature`] if there is no such kernel, and whatever its first call would
    /// have met, such as [`ErrorKind::Unavailable`].
    pub fn compile(&self, name: &str) -> Result<(), Error> {
        let entry = self.entries.iter().find(|entry| entry.name == name);
        let entry = entry.ok_or_else(|| no_such_kernel(name, self.names()))?;
        entry.generic(self.instance()).map(drop)
    }

    /// Compiles every kernel.
    ///
    /// # Errors
    /// The first that [`compile`](Self::compile) gives.
    pub fn compile_all(&self) -> Result<(), Error> {
        self.entries.iter().try_for_each(|entry| entry.generic(self.instance()).map(drop))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| &*entry.name)
    }

    fn instance(&self) -> &Instance {
        self.instance.get_or_init(|| Instance {
            #[cfg(feature = "jit")]
            is_cached: true,
            #[cfg(feature = "jit")]
            text: crate::instance::Text::embedded(self.text),
            #[cfg(feature = "jit")]
            options: irjit_compiler::Options::default(),
            blobs: self.blobs,
            environment: Arc::new(Environment {
                origin: self.origin.clone(),
                hosts: (self.hosts)().into_iter().map(Host::boxed).collect(),
                linked: self.linked,
                ..Environment::default()
            }),
        })
    }

    /// # Safety
    /// As [`Entry::select`].
    #[cold]
    #[inline(never)]
    unsafe fn select<'e>(&self, entry: &'e Entry, slots: *const Slot) -> Result<&'e Code> {
        // SAFETY: the caller vouches for the slots.
        unsafe { entry.select(self.instance(), slots) }
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Kernels ")?;
        f.debug_list().entries(self.names()).finish()
    }
}

pub(crate) fn no_such_kernel<'n>(name: &str, names: impl Iterator<Item = &'n str>) -> Error {
    let names: Vec<_> = names.collect();
    Error::new(ErrorKind::Signature, format!("there is no kernel `{name}` among {names:?}"))
}

/// The slot of an argument.
#[inline]
pub fn lend<T>(argument: &T) -> Slot {
    ptr::from_ref(argument).cast_mut().cast()
}

/// The slot of a view.
///
/// # Safety
/// `V` must be one of the view types, which all begin with their pointer.
#[inline]
pub unsafe fn lend_view<V>(view: &mut V) -> Slot {
    let data = ptr::from_mut(view).cast::<*const u8>();
    // Stored on its own, so that LLVM does not copy a slice's pointer and length as one vector.
    // That load stalls for longer than the rest of the call if the two were only just written.
    // SAFETY: the pointer is written back as it is.
    unsafe { data.write_volatile(data.read()) };
    data.cast()
}

/// The slot of a result, which [`call`] fills in.
pub const RESULT: Slot = ptr::null_mut();

/// Calls a kernel, compiling it first if need be.
///
/// # Safety
/// `entry` must be one of `kernels`' entries and return `R`. `slots` must be its arguments, of the
/// types and with the access that its interface gives, then a [`RESULT`] for each result. If the
/// kernel is not safe, the caller answers for it.
#[inline]
pub unsafe fn call<R: Output>(kernels: &Kernels, entry: &Entry, slots: &mut [Slot]) -> Result<R> {
    let mut place = MaybeUninit::<R::Place>::uninit();
    let (first_result, slots) = (slots.len() - R::COUNT, slots.as_mut_ptr());
    // SAFETY: the caller vouches for the slots and the kernel.
    unsafe {
        let results = slots.add(first_result);
        R::locate(place.as_mut_ptr(), results);
        let code = match entry.loaded() {
            Some(code) => code,
            None => kernels.select(entry, slots)?,
        };
        code.invoke(slots, |context| R::take(context, results))
    }
}

/// Gives a kernel its weights, compiling it first if need be.
///
/// # Safety
/// `entry` must be one of `kernels`' entries, and `params` must describe its weights, in order.
pub unsafe fn bind(
    kernels: &Kernels,
    entry: &Entry,
    params: &[WeightParam<'_>],
    weights: &Weights,
) -> Result<Bound> {
    // SAFETY: the caller vouches for the parameters.
    unsafe { entry.bind(kernels.instance(), params, weights, None) }
}

/// As [`call`], for a kernel that has been given its weights.
///
/// # Safety
/// As [`call`], with no slots for the weights. `bound` must have been made for `entry`.
#[inline]
pub unsafe fn call_bound<R: Output>(
    bound: &Bound,
    kernels: &Kernels,
    entry: &Entry,
    slots: &mut [Slot],
) -> Result<R> {
    let mut place = MaybeUninit::<R::Place>::uninit();
    let (first_result, slots) = (slots.len() - R::COUNT, slots.as_mut_ptr());
    // SAFETY: the caller vouches for the slots and the kernel.
    unsafe {
        let results = slots.add(first_result);
        R::locate(place.as_mut_ptr(), results);
        let code = bound.select(entry, kernels.instance(), slots)?;
        code.invoke(slots, |context| R::take(context, results))
    }
}
