//! What the macros expand to: a static for each module, and the call that each wrapper makes.

use crate::call::boundary::Output;
use crate::call::context::Code;
use crate::call::record::Host;
use crate::entry::{Bound, Entry};
use crate::error::{Error, ErrorKind, Result};
use crate::instance::{Blob, Instance};
use crate::load::{Environment, Linked};
use crate::weights::Weights;
use crate::weights::param::WeightParam;
use irjit_abi::call::Slot;
use irjit_abi::origin::{Anchor, Origin};
use irjit_abi::scalar::Scalar;
use std::collections::HashSet;
use std::mem::MaybeUninit;
use std::sync::{Arc, OnceLock};
use std::{fmt, ptr};

/// The kernels of one macro call, to compile them ahead of their first calls.
///
/// The macros declare one when asked: `kernels!(r#"…"#, pub static KERNELS)`.
pub struct Kernels {
    #[cfg(feature = "jit")]
    ir: &'static str,
    blobs: &'static [Blob],
    files: &'static [&'static str],
    anchors: &'static [Anchor],
    bindings: &'static [(&'static str, Scalar)],
    hosts: fn() -> Vec<Host>,
    linked: &'static [Linked],
    entries: &'static [Entry],
    instance: OnceLock<Instance>,
    /// A generic text has a module for each combination of types. The first holds the others.
    others: &'static [Kernels],
}

/// The text of one macro call. Without the compiler, its IR is not kept in the program.
pub struct MacroText {
    /// The IR, without its blobs.
    pub ir: &'static str,
    /// Its large constants.
    pub blobs: &'static [Blob],
    /// As in [`Origin`].
    pub files: &'static [&'static str],
    /// As in [`Origin`].
    pub anchors: &'static [Anchor],
}

impl Kernels {
    /// # Safety
    /// `entries` must be functions of `text` under `bindings` and belong to no other module, and
    /// `hosts` must have the signatures that it declares.
    #[doc(hidden)]
    pub const unsafe fn new(
        text: &MacroText,
        bindings: &'static [(&'static str, Scalar)],
        hosts: fn() -> Vec<Host>,
        linked: &'static [Linked],
        entries: &'static [Entry],
    ) -> Self {
        Self {
            #[cfg(feature = "jit")]
            ir: text.ir,
            blobs: text.blobs,
            files: text.files,
            anchors: text.anchors,
            bindings,
            hosts,
            linked,
            entries,
            instance: OnceLock::new(),
            others: &[],
        }
    }

    #[doc(hidden)]
    pub const fn followed_by(mut self, others: &'static [Self]) -> Self {
        self.others = others;
        self
    }

    /// The module for one combination of types.
    #[doc(hidden)]
    #[inline]
    pub fn nth(&self, number: usize) -> &Self {
        if number == 0 { self } else { &self.others[number - 1] }
    }

    /// Compiles the kernel whose wrapper is called `name`, unless that is done. A generic one is
    /// compiled for all its types, or for those that are named, as in `scale::<f32>`.
    ///
    /// A variant for an argument with `irjit.specialize` is still compiled by its first call.
    ///
    /// # Errors
    /// [`ErrorKind::Signature`] if there is no such kernel, and whatever its first call would
    /// have met, such as [`ErrorKind::Unavailable`].
    pub fn compile(&self, name: &str) -> Result<(), Error> {
        let is_wanted = |own: &str| {
            own.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with("::<"))
        };
        if !self.names().any(is_wanted) {
            return Err(no_such_kernel(name, self.names()));
        }
        let mut wanted = self.callable().filter(|(_, entry)| is_wanted(&entry.name));
        wanted.try_for_each(|(module, entry)| entry.generic(module.instance()).map(drop))
    }

    /// Compiles every kernel.
    ///
    /// # Errors
    /// The first that [`compile`](Self::compile) gives.
    pub fn compile_all(&self) -> Result<(), Error> {
        self.callable().try_for_each(|(module, entry)| entry.generic(module.instance()).map(drop))
    }

    /// The entry points that wrappers call. Where several instances have one under the same name,
    /// because it does not depend on the types in which they differ, that is the first.
    fn callable(&self) -> impl Iterator<Item = (&Self, &Entry)> {
        let modules = || std::iter::once(self).chain(self.others);
        let mut seen = HashSet::new();
        let all = modules().flat_map(|module| module.entries.iter().map(move |it| (module, it)));
        all.filter(move |&(_, entry)| seen.insert(&entry.name))
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.callable().map(|(_, entry)| &*entry.name)
    }

    fn instance(&self) -> &Instance {
        self.instance.get_or_init(|| {
            let files = self.files.iter().map(ToString::to_string).collect();
            self.instance_at(Origin { files, anchors: self.anchors.to_vec() })
        })
    }

    fn instance_at(&self, origin: Origin) -> Instance {
        Instance {
            #[cfg(feature = "jit")]
            is_cached: true,
            #[cfg(feature = "jit")]
            text: crate::instance::Text::embedded(self.ir, self.bindings),
            #[cfg(feature = "jit")]
            options: crate::instance::usual_options(&origin),
            blobs: self.blobs,
            environment: Arc::new(Environment {
                origin,
                hosts: (self.hosts)().into_iter().map(Host::boxed).collect(),
                linked: self.linked,
                ..Environment::default()
            }),
        }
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
