//! Untyped memory from the global allocator, or from elsewhere.

use crate::element::Element;
use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::ptr::NonNull;

/// Memory that the host can use, but that lives elsewhere, such as on a card. It is freed on drop.
pub(crate) trait Foreign: UnwindSafe + RefUnwindSafe {
    fn start(&self) -> NonNull<u8>;

    /// Tells its owner that the host is about to use it.
    fn note_host_access(&self);
}

/// An allocation, and the place in it where the data begins.
pub(crate) struct Storage {
    /// Dangling if `layout` is empty.
    base: NonNull<u8>,
    layout: Layout,
    start: NonNull<u8>,
    /// Holds the data, if that lives elsewhere. The allocation then has only the header.
    foreign: Option<Box<dyn Foreign>>,
}

// SAFETY: it owns plain bytes.
unsafe impl Send for Storage {}
// SAFETY: as above.
unsafe impl Sync for Storage {}

impl Storage {
    /// The alignment of [`Storage::header`]. Asking the allocator for no more than it gives anyway
    /// lets it hand out zeroed pages without touching them.
    pub(crate) const HEADER_ALIGNMENT: usize = 16;

    /// Room for `header` bytes, then for `len` bytes at a multiple of `alignment`.
    pub(crate) fn new(header: usize, len: usize, alignment: usize, zeroed: bool) -> Option<Self> {
        let alignment = alignment.checked_next_power_of_two()?;
        let size = header.checked_add(len)?.checked_add(alignment)?;
        let layout = Layout::from_size_align(size, Self::HEADER_ALIGNMENT).ok()?;
        // SAFETY: the size includes the alignment, so it is not zero.
        let base =
            unsafe { if zeroed { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) } };
        let base = NonNull::new(base)?;
        let address = base.addr().get();
        let offset = (address + header).next_multiple_of(alignment) - address;
        // SAFETY: the offset is less than `header + alignment`.
        Some(Self { base, layout, start: unsafe { base.add(offset) }, foreign: None })
    }

    /// Room for `header` bytes, with the data in `foreign`.
    pub(crate) fn around(header: usize, foreign: Box<dyn Foreign>) -> Option<Self> {
        let mut storage = Self::new(header, 0, 1, false)?;
        storage.start = foreign.start();
        storage.foreign = Some(foreign);
        Some(storage)
    }

    pub(crate) fn foreign(&self) -> Option<&dyn Foreign> {
        self.foreign.as_deref()
    }

    /// The first of the header's bytes.
    pub(crate) fn header(&self) -> NonNull<u8> {
        self.base
    }

    /// The first of the data's bytes.
    #[inline]
    pub(crate) fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    /// Copies the elements only if the storage did not come from a vector.
    ///
    /// # Safety
    /// The data must be `len` values of type `T`.
    pub(crate) unsafe fn into_vec<T: Element>(self, len: usize) -> Vec<T> {
        let data = self.start().cast::<T>();
        let capacity = self.layout.size().checked_div(size_of::<T>()).unwrap_or(0);
        if self.start == self.base
            && capacity > 0
            && Layout::array::<T>(capacity) == Ok(self.layout)
        {
            std::mem::forget(self);
            // SAFETY: the allocation has the layout of such a vector, and now no other owner.
            return unsafe { Vec::from_raw_parts(data, len, capacity) };
        }
        // SAFETY: the caller vouches for the elements.
        unsafe { std::slice::from_raw_parts(data, len) }.to_vec()
    }
}

impl<T: Element> From<Vec<T>> for Storage {
    fn from(vec: Vec<T>) -> Self {
        let mut vec = ManuallyDrop::new(vec);
        let layout = Layout::array::<T>(vec.capacity()).expect("a vector's capacity has a layout");
        let base = NonNull::new(vec.as_mut_ptr()).expect("a vector's pointer is not null").cast();
        Self { base, layout, start: base, foreign: None }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if self.layout.size() > 0 {
            // SAFETY: the global allocator gave `base` for this layout.
            unsafe { alloc::dealloc(self.base.as_ptr(), self.layout) }
        }
    }
}
