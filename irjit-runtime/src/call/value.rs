//! [`Value`], and calls whose types are checked at run time.

use super::boundary::{Output, Params};
use super::context::Context;
use super::func::Func;
use super::record::Handle;
use super::types::{Signature, Type};
use crate::array::storage::Storage;
use crate::array::{Buffer, DynBuffer, DynView, DynViewMut, View, ViewMut, shape, unranked};
use crate::element::{Element, ElementType};
use crate::error::{Error, ErrorKind, Result, refused};
use irjit_abi::MAX_RANK;
use irjit_abi::call::Slot;
use irjit_abi::memory::{Block, UnrankedBuffer, UnrankedView};
use std::marker::PhantomData;
use std::{fmt, ptr, slice};

/// An argument or a result whose type is known only at run time.
///
/// Make one with `into()` from an [`Element`], any view or buffer, or a [`Func`]. A buffer can be
/// passed where a view is expected, to be read or written, so results can be arguments again.
pub struct Value<'a> {
    repr: Repr,
    borrow: PhantomData<&'a mut ()>,
}

enum Repr {
    Scalar(ElementType, Storage),
    View {
        element: ElementType,
        raw: Box<UnrankedView>,
        writable: bool,
    },
    Buffer {
        element: ElementType,
        shape: Box<[usize]>,
        storage: Storage,
    },
    /// It borrows nothing.
    Func(Signature, Handle),
}

impl Value<'static> {
    /// One element, from its bytes in this machine's order.
    ///
    /// # Errors
    /// As [`buffer_from_bytes`](Self::buffer_from_bytes).
    pub fn scalar_from_bytes(element: ElementType, bytes: &[u8]) -> Result<Self, Error> {
        let storage = copy_elements(&element, 1, bytes)?;
        Ok(Repr::Scalar(element, storage).into_value())
    }

    /// A buffer, from a copy of its elements' bytes in row-major order.
    ///
    /// # Errors
    /// [`ErrorKind::ShapeMismatch`] if the number of bytes is wrong, [`ErrorKind::Signature`] if
    /// a `bool` is not 0 or 1, and [`ErrorKind::Allocation`] if the memory is refused.
    pub fn buffer_from_bytes(
        element: ElementType,
        shape: &[usize],
        bytes: &[u8],
    ) -> Result<Self, Error> {
        let storage = copy_elements(&element, shape::checked_len(shape)?, bytes)?;
        Ok(Repr::Buffer { element, shape: shape.into(), storage }.into_value())
    }
}

fn copy_elements(element: &ElementType, count: usize, bytes: &[u8]) -> Result<Storage> {
    let len = bytes.len();
    if element.size().checked_mul(count) != Some(len) {
        let message = format!("{len} bytes are not {count} elements of type `{element}`");
        return Err(Error::new(ErrorKind::ShapeMismatch, message));
    }
    if *element.primitive() == ElementType::Bool && bytes.iter().any(|&byte| byte > 1) {
        return Err(Error::new(ErrorKind::Signature, "the byte of a `bool` must be 0 or 1"));
    }
    let storage = room(len)?;
    // SAFETY: the storage is fresh and has room.
    unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), storage.start(), len) };
    Ok(storage)
}

fn room(len: usize) -> Result<Storage> {
    Storage::new(0, len, irjit_abi::memory::ALIGNMENT, false).ok_or_else(|| refused(len))
}

impl Value<'_> {
    /// The value's type. A view or a buffer reports the rank that it has.
    pub fn ty(&self) -> Type {
        let rank = self.shape().map(<[usize]>::len);
        match &self.repr {
            Repr::Scalar(element, _) => Type::Scalar(element.clone()),
            Repr::View { element, writable: false, .. } => {
                Type::View { element: element.clone(), rank }
            }
            Repr::View { element, writable: true, .. } => {
                Type::ViewMut { element: element.clone(), rank }
            }
            Repr::Buffer { element, .. } => Type::Buffer { element: element.clone(), rank },
            Repr::Func(signature, _) => Type::Func(signature.clone()),
        }
    }

    /// The size of each dimension of a view or a buffer.
    pub fn shape(&self) -> Option<&[usize]> {
        match &self.repr {
            Repr::View { raw, .. } => Some(&raw.sizes[..raw.rank]),
            Repr::Buffer { shape, .. } => Some(shape),
            Repr::Scalar(..) | Repr::Func(..) => None,
        }
    }

    /// The bytes of a scalar, or of a buffer's elements in row-major order.
    pub fn as_bytes(&self) -> Option<&[u8]> {
        let (storage, len) = match &self.repr {
            Repr::Scalar(element, storage) => (storage, element.size()),
            Repr::Buffer { element, shape, storage } => {
                (storage, shape::len(shape) * element.size())
            }
            Repr::View { .. } | Repr::Func(..) => return None,
        };
        // SAFETY: the storage holds these elements, and elements have no padding.
        Some(unsafe { slice::from_raw_parts(storage.start(), len) })
    }

    /// The scalar.
    ///
    /// # Errors
    /// [`ErrorKind::Signature`] unless it is a `T`.
    pub fn get<T: Element>(&self) -> Result<T, Error> {
        match &self.repr {
            Repr::Scalar(element, storage) if *element == ElementType::of::<T>() => {
                // SAFETY: the storage holds a `T`.
                Ok(unsafe { storage.start().cast::<T>().read() })
            }
            _ => Err(mismatch("the value", &ElementType::of::<T>(), &self.ty())),
        }
    }

    /// The buffer, without a copy. [`DynBuffer::into_ranked`] puts its rank in its type.
    ///
    /// # Errors
    /// [`ErrorKind::Signature`] unless it is a buffer of `T`s.
    pub fn into_buffer<T: Element>(self) -> Result<DynBuffer<T>, Error> {
        let (expected, found) = (ElementType::of::<T>(), self.ty());
        match self.repr {
            Repr::Buffer { element, shape, storage } if element == expected => {
                // SAFETY: the storage holds `T`s of this shape.
                Ok(unsafe { DynBuffer::from_storage(storage, &shape) })
            }
            _ => {
                Err(mismatch("the value", &Type::Buffer { element: expected, rank: None }, &found))
            }
        }
    }

    /// The function, with its signature in its type.
    ///
    /// # Errors
    /// [`ErrorKind::Signature`] unless it is a function of this signature.
    pub fn into_func<A: Params + 'static, R: Output + 'static>(
        self,
    ) -> Result<Func<'static, A, R>, Error> {
        let (expected, found) = (Signature::of::<A, R>(), self.ty());
        match self.repr {
            // SAFETY: it has this signature, and neither it nor what it takes or returns borrows.
            Repr::Func(signature, handle) if signature == expected => unsafe {
                Ok(Func::from_handle(handle))
            },
            _ => Err(mismatch("the value", &expected, &found)),
        }
    }

    /// Calls a function value.
    ///
    /// # Errors
    /// [`ErrorKind::Signature`] unless it is a function that takes `args`; then as a kernel.
    pub fn call(&self, args: &mut [Value<'_>]) -> Result<Vec<Value<'static>>, Error> {
        let Repr::Func(signature, handle) = &self.repr else {
            return Err(mismatch("the value", &"fn", &self.ty()));
        };
        let frame = Frame::new(signature, args)?;
        // SAFETY: the frame was checked against this function's signature.
        unsafe { handle.invoke(frame.slots(), |context| frame.take_results(context)) }
    }

    /// What a slot holds to pass this value as `param`, if it can be.
    fn lend(&mut self, param: &Type) -> Option<Argument> {
        let (element, raw, writable) = match (&self.repr, param) {
            (Repr::Scalar(element, storage), Type::Scalar(expected)) if element == expected => {
                return Some(Argument::At(storage.start().cast()));
            }
            (Repr::Func(signature, handle), Type::Func(expected)) if signature == expected => {
                return Some(Argument::At(ptr::from_ref(handle).cast_mut().cast()));
            }
            (Repr::View { element, raw, writable }, _) => (element, **raw, *writable),
            (Repr::Buffer { element, shape, storage }, _) => {
                (element, unranked::dense(storage.start(), shape), true)
            }
            _ => return None,
        };
        let rank = match param {
            Type::View { element: expected, rank } if element == expected => rank,
            Type::ViewMut { element: expected, rank } if element == expected && writable => rank,
            _ => return None,
        };
        match *rank {
            None => Some(Argument::Unranked(raw)),
            Some(rank) => (rank == raw.rank).then(|| Argument::Ranked(RankedView::new(&raw))),
        }
    }
}

fn mismatch(what: &str, expected: &dyn fmt::Display, found: &Type) -> Error {
    Error::new(ErrorKind::Signature, format!("{what} must be `{expected}`, but is `{found}`"))
}

impl Repr {
    fn into_value<'a>(self) -> Value<'a> {
        Value { repr: self, borrow: PhantomData }
    }

    fn view<T: Element>(raw: UnrankedView, writable: bool) -> Self {
        Self::View { element: ElementType::of::<T>(), raw: Box::new(raw), writable }
    }
}

impl<T: Element> From<T> for Value<'_> {
    fn from(scalar: T) -> Self {
        Repr::Scalar(ElementType::of::<T>(), vec![scalar].into()).into_value()
    }
}

impl<'a, T: Element> From<DynView<'a, T>> for Value<'a> {
    fn from(view: DynView<'a, T>) -> Self {
        Repr::view::<T>(view.into_raw(), false).into_value()
    }
}

impl<'a, T: Element> From<DynViewMut<'a, T>> for Value<'a> {
    fn from(view: DynViewMut<'a, T>) -> Self {
        Repr::view::<T>(view.into_raw(), true).into_value()
    }
}

impl<T: Element> From<DynBuffer<T>> for Value<'_> {
    fn from(buffer: DynBuffer<T>) -> Self {
        let (storage, shape) = buffer.into_parts();
        Repr::Buffer { element: ElementType::of::<T>(), shape, storage }.into_value()
    }
}

impl<'a, T: Element, const N: usize> From<View<'a, T, N>> for Value<'a> {
    fn from(view: View<'a, T, N>) -> Self {
        DynView::from(view).into()
    }
}

impl<'a, T: Element, const N: usize> From<ViewMut<'a, T, N>> for Value<'a> {
    fn from(view: ViewMut<'a, T, N>) -> Self {
        DynViewMut::from(view).into()
    }
}

impl<T: Element, const N: usize> From<Buffer<T, N>> for Value<'_> {
    fn from(buffer: Buffer<T, N>) -> Self {
        DynBuffer::from(buffer).into()
    }
}

impl<A: Params + 'static, R: Output + 'static> From<Func<'static, A, R>> for Value<'_> {
    fn from(function: Func<'static, A, R>) -> Self {
        Repr::Func(Signature::of::<A, R>(), function.into_handle()).into_value()
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Value({})", self.ty())
    }
}

/// A [`ViewDescriptor`](irjit_abi::memory::ViewDescriptor) of any rank.
#[repr(C)]
struct RankedView {
    data: *mut u8,
    sizes_then_strides: [usize; 2 * MAX_RANK],
}

impl RankedView {
    fn new(view: &UnrankedView) -> Self {
        let mut sizes_then_strides = [0; _];
        for axis in 0..view.rank {
            sizes_then_strides[axis] = view.sizes[axis];
            sizes_then_strides[view.rank + axis] = view.strides[axis].cast_unsigned();
        }
        Self { data: view.data, sizes_then_strides }
    }
}

enum Argument {
    At(Slot),
    Ranked(RankedView),
    Unranked(UnrankedView),
}

/// The slots of a dynamic call, with what they point to. It borrows the arguments exclusively.
pub(crate) struct Frame<'f> {
    results: &'f [Type],
    slots: Vec<Slot>,
    _arguments: Vec<Argument>,
    places: std::cell::RefCell<Vec<Storage>>,
}

impl<'f> Frame<'f> {
    pub(crate) fn new(signature: &'f Signature, args: &'f mut [Value<'_>]) -> Result<Self> {
        let Signature { params, results } = signature;
        if args.len() != params.len() {
            let (expected, found) = (params.len(), args.len());
            let message = format!("`{signature}` takes {expected} arguments, but got {found}");
            return Err(Error::new(ErrorKind::Signature, message));
        }
        let arguments = (args.iter_mut().zip(params).enumerate())
            .map(|(position, (arg, param))| {
                let argument = arg.lend(param);
                argument.ok_or_else(|| mismatch(&format!("argument {position}"), param, &arg.ty()))
            })
            .collect::<Result<Vec<_>>>()?;
        let places = (results.iter())
            .map(|ty| match ty {
                Type::Scalar(element) => room(element.size()),
                _ => room(size_of::<UnrankedBuffer>()),
            })
            .collect::<Result<Vec<_>>>()?;
        let lent = arguments.iter().map(|argument| match argument {
            Argument::At(slot) => *slot,
            Argument::Ranked(view) => ptr::from_ref(view).cast_mut().cast(),
            Argument::Unranked(view) => ptr::from_ref(view).cast_mut().cast(),
        });
        let slots = lent.chain(places.iter().map(|place| place.start().cast())).collect();
        Ok(Self { results, slots, _arguments: arguments, places: places.into() })
    }

    pub(crate) fn slots(&self) -> *const Slot {
        self.slots.as_ptr()
    }

    /// # Safety
    /// A call with these slots must have succeeded in `context`.
    pub(crate) unsafe fn take_results(&self, context: &Context<'_>) -> Vec<Value<'static>> {
        let results = self.results.iter().zip(self.places.take());
        // SAFETY: each place holds a result of its type.
        results.map(|(ty, place)| unsafe { take_result(context, ty, place) }.into_value()).collect()
    }
}

/// # Safety
/// `place` must hold a result of type `ty` from a call in `context`.
unsafe fn take_result(context: &Context<'_>, ty: &Type, place: Storage) -> Repr {
    let slot: Slot = place.start().cast();
    match ty {
        Type::Scalar(element) => Repr::Scalar(element.clone(), place),
        Type::Func(signature) => {
            // SAFETY: the slot holds a function of this signature.
            let handle = unsafe { Handle::adopt(context, slot, || signature.clone()) };
            Repr::Func(signature.clone(), handle)
        }
        // SAFETY: a descriptor is its block, then its rank unless the type has one, then its sizes.
        Type::Buffer { element, rank } => unsafe {
            let block = slot.cast::<*mut Block>();
            let words = block.add(1).cast::<usize>();
            let shape = match *rank {
                Some(rank) => slice::from_raw_parts(words, rank),
                None => slice::from_raw_parts(words.add(1), *words),
            };
            let storage = context.take_storage(*block);
            Repr::Buffer { element: element.clone(), shape: shape.into(), storage }
        },
        Type::View { .. } | Type::ViewMut { .. } => unreachable!("a view is never a result"),
    }
}
