//! How Rust types travel in the slots of the packed convention.
//!
//! Every parameter type is laid out as its slot is, so passing one is taking its address.

use super::context::Context;
use super::func::Func;
use super::lent::ViewParam;
use super::record::Handle;
use super::types::{Signature, Type};
use crate::array::{Buffer, DynBuffer, DynView, DynViewMut, View, ViewMut, unranked};
use crate::element::{Element, ElementType};
use crate::error::{Result, refused};
use irjit_abi::MAX_RANK;
use irjit_abi::call::{FuncRecord, Slot};
use irjit_abi::memory::{Block, BufferDescriptor, UnrankedBuffer, UnrankedView};
use std::mem::MaybeUninit;
use std::ptr;

/// The most parameters, and the most results, of a function whose type is written in Rust.
pub const MAX_ARITY: usize = 16;

/// A type that a function value or a typed kernel takes: an [`Element`], a [`View`], [`ViewMut`],
/// [`DynView`] or [`DynViewMut`] of elements, or a [`Func`]. The trait is sealed.
pub trait Param: sealed::Param {
    /// This type, with a view's lifetime replaced by `'v`. Views are lent for one call, whichever
    /// lifetime a signature spells for them.
    type Lent<'v>;
}

/// A tuple of at most 16 [`Param`]s. The trait is sealed.
pub trait Params: sealed::Params {
    /// The tuple of each parameter's [`Param::Lent`].
    type Lent<'v>;
}

/// What a function value or a typed kernel returns: an [`Element`], a [`Buffer`], a [`DynBuffer`],
/// a [`Func`], or a tuple of at most 16 of these, `()` included. The trait is sealed.
pub trait Output: sealed::Output {}

/// A closure or function that takes the parameters `A` and returns `R`. The trait is sealed.
pub trait Callback<A, R>: sealed::Callback<A, R> {}

impl<F: sealed::Callback<A, R>, A, R> Callback<A, R> for F {}

/// Each `unsafe fn` here requires slots, or a place, for the type that it is called on.
#[allow(clippy::missing_safety_doc)]
pub(crate) mod sealed {
    use super::{Context, Result, Slot, Type, ViewParam};

    pub trait Param: Sized {
        const VIEW: Option<ViewParam> = None;

        fn describe() -> Type;

        /// Reads a callback's argument as `Lent`, which must be `Self` but for a view's lifetime.
        #[inline]
        unsafe fn receive<Lent>(_context: &Context<'_>, slot: Slot) -> Lent {
            // SAFETY: the type is laid out as its slot is.
            unsafe { slot.cast::<Lent>().read() }
        }
    }

    pub trait Params {
        const VIEWS: &'static [Option<ViewParam>];

        fn describe() -> Vec<Type>;

        /// Points `slots` to the fields of `tuple`, which is `Self` but for the views' lifetimes.
        unsafe fn locate(tuple: *const (), slots: *mut Slot);
    }

    pub trait Output: Sized {
        /// How many slots it takes.
        const COUNT: usize = 1;
        /// What the slots point into.
        type Place;

        fn describe(types: &mut Vec<Type>);

        #[inline]
        unsafe fn locate(place: *mut Self::Place, slots: *mut Slot) {
            // SAFETY: there is one slot.
            unsafe { slots.write(place.cast()) }
        }

        /// Moves the results of a call that succeeded out of its context.
        unsafe fn take(context: &Context<'_>, slots: *const Slot) -> Self;

        /// Moves a callback's results into the context of the call.
        unsafe fn give(self, context: &Context<'_>, slots: *const Slot) -> Result<()>;
    }

    pub trait Callback<A, R> {
        /// The views in `slots` must have passed their checks.
        unsafe fn call_with(&self, context: &Context<'_>, slots: *const Slot) -> R;
    }
}

impl Signature {
    pub(crate) fn of<A: Params, R: Output>() -> Self {
        let mut results = Vec::new();
        R::describe(&mut results);
        Self { params: A::describe(), results }
    }
}

/// Fills slots from `args` and room for an `R`, and passes them to `call`.
#[inline]
pub(crate) fn with_slots<A: Params, R: Output, T>(
    args: A::Lent<'_>,
    call: impl FnOnce(*const Slot, *const Slot) -> T,
) -> T {
    const { assert!(R::COUNT <= MAX_ARITY, "a function has at most 16 results here") };
    let mut place = MaybeUninit::<R::Place>::uninit();
    let mut slots = MaybeUninit::<[Slot; 2 * MAX_ARITY]>::uninit();
    let slots = slots.as_mut_ptr().cast::<Slot>();
    // SAFETY: there is room for the most parameters and the most results.
    let results = unsafe {
        let results = slots.add(A::VIEWS.len());
        A::locate((&raw const args).cast(), slots);
        R::locate(place.as_mut_ptr(), results);
        results
    };
    call(slots, results)
}

impl<T: Element> Param for T {
    type Lent<'v> = T;
}

impl<T: Element> sealed::Param for T {
    fn describe() -> Type {
        Type::Scalar(ElementType::of::<T>())
    }
}

impl<T: Element> Output for T {}

impl<T: Element> sealed::Output for T {
    type Place = T;

    fn describe(types: &mut Vec<Type>) {
        types.push(Type::Scalar(ElementType::of::<T>()));
    }

    #[inline]
    unsafe fn take(_: &Context<'_>, slots: *const Slot) -> T {
        // SAFETY: the slot holds a `T`.
        unsafe { (*slots).cast::<T>().read() }
    }

    #[inline]
    unsafe fn give(self, _: &Context<'_>, slots: *const Slot) -> Result<()> {
        // SAFETY: the slot has room for a `T`.
        unsafe { (*slots).cast::<T>().write(self) };
        Ok(())
    }
}

macro_rules! view_params {
    ($($ranked:ident $unranked:ident $writable:literal,)*) => {$(
        impl<T: Element, const N: usize> Param for $ranked<'_, T, N> {
            type Lent<'v> = $ranked<'v, T, N>;
        }

        impl<T: Element, const N: usize> sealed::Param for $ranked<'_, T, N> {
            const VIEW: Option<ViewParam> = Some(ViewParam::of::<T>(Some(N), $writable));

            fn describe() -> Type {
                Type::$ranked { element: ElementType::of::<T>(), rank: Some(N) }
            }
        }

        impl<T: Element> Param for $unranked<'_, T> {
            type Lent<'v> = $unranked<'v, T>;
        }

        impl<T: Element> sealed::Param for $unranked<'_, T> {
            const VIEW: Option<ViewParam> = Some(ViewParam::of::<T>(None, $writable));

            fn describe() -> Type {
                Type::$ranked { element: ElementType::of::<T>(), rank: None }
            }

            unsafe fn receive<Lent>(_: &Context<'_>, slot: Slot) -> Lent {
                // SAFETY: the slot holds an unranked view, which is what `Lent` wraps.
                unsafe {
                    let UnrankedView { data, rank, sizes, strides, .. } = &*slot.cast();
                    let rebased = unranked::strided(*data, &sizes[..*rank], &strides[..*rank]);
                    std::mem::transmute_copy(&rebased)
                }
            }
        }
    )*};
}

view_params! {
    View DynView false,
    ViewMut DynViewMut true,
}

/// Copies a callback's result to a block, which unlike a vector is aligned as kernels expect.
fn copy_to_block<T: Element>(context: &Context<'_>, elements: &[T]) -> Result<*mut Block> {
    let len = size_of_val(elements);
    let block = context.allocate(len, align_of::<T>(), false).ok_or_else(|| refused(len))?;
    // SAFETY: the block is fresh and has room for the elements.
    unsafe { ptr::copy_nonoverlapping(elements.as_ptr(), (*block).start.cast(), elements.len()) };
    Ok(block)
}

impl<T: Element, const N: usize> Output for Buffer<T, N> {}

impl<T: Element, const N: usize> sealed::Output for Buffer<T, N> {
    type Place = BufferDescriptor<N>;

    fn describe(types: &mut Vec<Type>) {
        types.push(Type::Buffer { element: ElementType::of::<T>(), rank: Some(N) });
    }

    #[inline]
    unsafe fn take(context: &Context<'_>, slots: *const Slot) -> Self {
        // SAFETY: the slot describes dense elements in a block that nothing else refers to.
        unsafe {
            let BufferDescriptor { block, sizes } = (*slots).cast::<Self::Place>().read();
            Self::from_storage(context.take_storage(block), sizes)
        }
    }

    unsafe fn give(self, context: &Context<'_>, slots: *const Slot) -> Result<()> {
        let block = copy_to_block(context, self.as_slice())?;
        // SAFETY: the slot has room for the descriptor.
        unsafe {
            (*slots).cast::<Self::Place>().write(BufferDescriptor { block, sizes: self.shape() })
        };
        Ok(())
    }
}

impl<T: Element> Output for DynBuffer<T> {}

impl<T: Element> sealed::Output for DynBuffer<T> {
    type Place = UnrankedBuffer;

    fn describe(types: &mut Vec<Type>) {
        types.push(Type::Buffer { element: ElementType::of::<T>(), rank: None });
    }

    unsafe fn take(context: &Context<'_>, slots: *const Slot) -> Self {
        // SAFETY: the slot describes dense elements in a block that nothing else refers to.
        unsafe {
            let place = (*slots).cast::<Self::Place>();
            let UnrankedBuffer { block, rank, sizes } = &*place;
            Self::from_storage(context.take_storage(*block), &sizes[..*rank])
        }
    }

    unsafe fn give(self, context: &Context<'_>, slots: *const Slot) -> Result<()> {
        let (block, rank) = (copy_to_block(context, self.as_slice())?, self.rank());
        let mut sizes = [1; MAX_RANK];
        sizes[..rank].copy_from_slice(self.shape());
        // SAFETY: the slot has room for the descriptor.
        unsafe { (*slots).cast::<Self::Place>().write(UnrankedBuffer { block, rank, sizes }) };
        Ok(())
    }
}

impl<A: Params, R: Output> Param for Func<'_, A, R> {
    type Lent<'v> = Self;
}

impl<A: Params, R: Output> sealed::Param for Func<'_, A, R> {
    fn describe() -> Type {
        Type::Func(Signature::of::<A, R>())
    }

    unsafe fn receive<Lent>(context: &Context<'_>, slot: Slot) -> Lent {
        // SAFETY: a function is the same as an argument and as a result, and `Lent` is `Self`.
        unsafe {
            let function = <Self as sealed::Output>::take(context, &raw const slot);
            std::mem::transmute_copy(&std::mem::ManuallyDrop::new(function))
        }
    }
}

impl<A: Params, R: Output> Output for Func<'_, A, R> {}

impl<A: Params, R: Output> sealed::Output for Func<'_, A, R> {
    type Place = *const FuncRecord;

    fn describe(types: &mut Vec<Type>) {
        types.push(Type::Func(Signature::of::<A, R>()));
    }

    unsafe fn take(context: &Context<'_>, slots: *const Slot) -> Self {
        // SAFETY: the slot holds a function of this type, from this context.
        unsafe { Self::from_handle(Handle::adopt(context, *slots, Signature::of::<A, R>)) }
    }

    unsafe fn give(self, context: &Context<'_>, slots: *const Slot) -> Result<()> {
        let record = context.hold(self.into_handle())?;
        // SAFETY: the slot has room for the pointer.
        unsafe { (*slots).cast::<Self::Place>().write(record) };
        Ok(())
    }
}
