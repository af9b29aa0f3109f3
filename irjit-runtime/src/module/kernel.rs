//! [`Kernel`]: one function of a module, to look at and to call.

use super::Module;
use super::reflect::Function;
use crate::call::boundary::{Output, Params, with_slots};
use crate::call::context::Context;
use crate::call::types::Signature;
use crate::call::value::{Frame, Value};
use crate::cancel::CancelToken;
use crate::entry::{Bound, Entry};
use crate::error::{Error, ErrorKind, Result, cancelled};
use crate::weights::Weights;
use irjit_abi::call::Slot;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

/// One function of a [`Module`]. It keeps the module loaded.
#[derive(Clone)]
pub struct Kernel {
    module: Module,
    function: Arc<Function>,
    /// Whether it is safe, or a caller has vouched for it.
    is_trusted: bool,
    cancel: Option<CancelToken>,
    /// What it has prepared, once it has been given its weights.
    bound: Option<Bound>,
}

impl Kernel {
    pub(super) fn new(module: &Module, function: &Arc<Function>) -> Self {
        let is_trusted = function.hazard.is_none();
        Self {
            module: module.clone(),
            function: function.clone(),
            is_trusted,
            cancel: None,
            bound: None,
        }
    }

    /// Its `irjit.name`, or else its symbol.
    pub fn name(&self) -> &str {
        self.function.name()
    }

    /// The `///` lines above it, without their slashes.
    pub fn docs(&self) -> &str {
        &self.function.docs
    }

    /// The Rust types of its parameters and results.
    pub fn signature(&self) -> &Signature {
        &self.function.signature
    }

    /// The names of its parameters, without the `%`.
    pub fn param_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.function.param_names.iter().map(String::as_str)
    }

    /// The sizes that the IR declares for a parameter that is a ranked memref or tensor, with
    /// `None` for each `?`.
    pub fn param_shape(&self, position: usize) -> Option<&[Option<usize>]> {
        self.function.shapes[..self.signature().params.len()].get(position)?.as_deref()
    }

    /// As [`param_shape`](Self::param_shape), for a result.
    pub fn result_shape(&self, position: usize) -> Option<&[Option<usize>]> {
        self.function.shapes[self.signature().params.len()..].get(position)?.as_deref()
    }

    /// Why irjit cannot make this kernel safe, if it cannot: the op responsible, with its place.
    /// Such a kernel can be called only after [`assume_safe`](Self::assume_safe).
    pub fn unsafety(&self) -> Option<&str> {
        self.function.hazard.as_deref()
    }

    /// Allows calls of a kernel that irjit cannot make safe.
    ///
    /// # Safety
    /// No call through the result, its clones, or a function value that they hand out may have
    /// undefined behaviour in the op that [`unsafety`](Self::unsafety) names or in others like it.
    #[must_use]
    pub unsafe fn assume_safe(self) -> Self {
        Self { is_trusted: true, ..self }
    }

    /// Makes calls through the result stop once `token` is cancelled. They run a variant of the
    /// code that polls the token, so other calls pay nothing.
    #[must_use]
    pub fn cancelled_by(self, token: &CancelToken) -> Self {
        Self { cancel: Some(token.clone()), ..self }
    }

    /// The kernel of the arguments that remain once these are given: those that have `irjit.weight`,
    /// and each other ranked array that is only read and whose name is a key.
    ///
    /// It compiles the kernel, and does now whatever depends only on the weights. The result keeps
    /// what it needs of them.
    ///
    /// # Errors
    /// [`ErrorKind::Signature`] if a key is missing, an element type is wrong, or the kernel has
    /// its weights already; [`ErrorKind::ShapeMismatch`] if a shape is wrong; and what
    /// [`compile`](Self::compile) meets.
    pub fn with_weights(&self, weights: &Weights) -> Result<Self, Error> {
        if self.bound.is_some() {
            return Err(self.refuse("it has been given its weights already".into()));
        }
        let instance = &self.module.0.instance;
        let program = instance.program()?;
        let kernel = program.interface.kernel(&self.function.plain.symbol).expect("it was found");
        let positions = kernel.weights_among(|key| weights.contains(key));
        let param = |&at| self.function.weight(kernel, at).expect("a weight is a ranked view");
        let params: Vec<_> = positions.iter().map(param).collect();
        let function = self.function.remainder(kernel, &program.source, &positions);
        let rest = Self { function, ..self.clone() };
        // SAFETY: the entry point is compiled for weights at these positions. What it does with them
        // before a call is safe in any kernel.
        let bound = unsafe { rest.entry().bind(instance, &params, weights, self.cancel.as_ref()) }?;
        Ok(Self { bound: Some(bound), ..rest })
    }

    /// Makes the machine code now, instead of in the first call.
    ///
    /// # Errors
    /// What the first call would have met, such as [`ErrorKind::Unavailable`].
    pub fn compile(&self) -> Result<(), Error> {
        self.entry().generic(&self.module.0.instance).map(drop)
    }

    /// Calls the kernel with arguments whose types are checked now.
    ///
    /// # Errors
    /// [`ErrorKind::Signature`] if the arguments do not fit or the kernel is not safe, and the kind
    /// of any check that fails.
    pub fn call(&self, args: &mut [Value<'_>]) -> Result<Vec<Value<'static>>, Error> {
        let Prepared { frame, .. } = self.prepare(args)?;
        // SAFETY: the frame was checked against the signature, and the kernel is trusted.
        unsafe { self.invoke(frame.slots(), |context| frame.take_results(context)) }
    }

    /// Checks and packs arguments once, for many calls.
    #[doc(hidden)]
    pub fn prepare<'p>(&'p self, args: &'p mut [Value<'_>]) -> Result<Prepared<'p>, Error> {
        self.check_trusted()?;
        let frame = Frame::new(self.signature(), args).map_err(|e| e.in_kernel(self.name()))?;
        Ok(Prepared { kernel: self, frame })
    }

    /// Checks once that the kernel takes the tuple `A` and returns `R`, for calls that cost as
    /// little as those of a macro's wrapper.
    ///
    /// A function value among them is a [`Func`](crate::Func) that borrows nothing.
    ///
    /// # Errors
    /// [`ErrorKind::Signature`] if the types differ or the kernel is not safe.
    pub fn typed<A: Params + 'static, R: Output + 'static>(
        &self,
    ) -> Result<TypedKernel<A, R>, Error> {
        self.check_trusted()?;
        let (actual, asked) = (self.signature(), Signature::of::<A, R>());
        if *actual != asked {
            return Err(self.refuse(format!("its type is `{actual}`, not `{asked}`")));
        }
        Ok(TypedKernel { kernel: self.clone(), signature: PhantomData })
    }

    fn check_trusted(&self) -> Result<()> {
        match self.unsafety() {
            Some(reason) if !self.is_trusted => {
                Err(self.refuse(format!("it is not safe to call without `assume_safe`: {reason}")))
            }
            _ => Ok(()),
        }
    }

    fn refuse(&self, message: String) -> Error {
        Error::new(ErrorKind::Signature, message).in_kernel(self.name())
    }

    #[inline]
    fn entry(&self) -> &Entry {
        if self.cancel.is_some() { &self.function.cancellable } else { &self.function.plain }
    }

    /// # Safety
    /// The kernel must be trusted, and `slots` must fit its signature.
    #[inline]
    unsafe fn invoke<R>(
        &self,
        slots: *const Slot,
        take: impl FnOnce(&Context<'_>) -> R,
    ) -> Result<R> {
        let (holding, watching);
        let instance = &self.module.0.instance;
        let mut code = match (&self.bound, self.entry().loaded()) {
            (None, Some(code)) => code,
            // SAFETY: the caller vouches for the slots.
            (None, None) => unsafe { self.entry().select(instance, slots) }?,
            (Some(bound), _) => {
                // SAFETY: as above, and `with_weights` made it for this function.
                holding = unsafe { bound.select(self.entry(), instance, slots) }?;
                &*holding
            }
        };
        if let Some(token) = &self.cancel {
            if token.is_cancelled() {
                return Err(cancelled().in_kernel(self.name()));
            }
            watching = code.cancelled_by(token);
            code = &watching;
        }
        // SAFETY: the caller vouches for the slots and the kernel.
        unsafe { code.invoke(slots, take) }
    }
}

impl fmt::Debug for Kernel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.signature())
    }
}

/// Pins `T`'s lifetimes, without owning a `T`.
type Invariant<T> = fn(T) -> T;

/// A [`Kernel`] that is known to take the tuple `A` and return `R`.
pub struct TypedKernel<A, R> {
    kernel: Kernel,
    signature: PhantomData<(Invariant<A>, Invariant<R>)>,
}

impl<A: Params, R: Output> TypedKernel<A, R> {
    /// Calls the kernel with a tuple of arguments.
    ///
    /// # Errors
    /// The kind of any check that fails, or what compiling the kernel meets.
    #[inline]
    pub fn call(&self, args: A::Lent<'_>) -> Result<R, Error> {
        with_slots::<A, R, _>(args, |slots, results| {
            // SAFETY: `typed` checked the signature, and that the kernel is trusted.
            unsafe { self.kernel.invoke(slots, |context| R::take(context, results)) }
        })
    }
}

impl<A, R> Clone for TypedKernel<A, R> {
    fn clone(&self) -> Self {
        Self { kernel: self.kernel.clone(), signature: PhantomData }
    }
}

impl<A, R> fmt::Debug for TypedKernel<A, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.kernel.fmt(f)
    }
}

/// A call whose arguments are checked and packed.
pub struct Prepared<'p> {
    kernel: &'p Kernel,
    frame: Frame<'p>,
}

impl Prepared<'_> {
    /// Makes the call, and drops its results.
    #[inline]
    pub fn call(&mut self) -> Result<(), Error> {
        // SAFETY: `prepare` checked the frame, and that the kernel is trusted.
        unsafe { self.kernel.invoke(self.frame.slots(), |_| ()) }
    }
}
