//! Arrays that never change, which kernels and their calls share: weights, and what is prepared.

use super::shape;
use super::storage::Storage;
use crate::error::{Result, refused};
use irjit_abi::MAX_RANK;
use irjit_abi::artifact::{Digest, DigestBuilder};
use irjit_abi::call::Slot;
use irjit_abi::memory::ALIGNMENT;
use std::slice;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Dense elements of a type that its owner knows.
pub(crate) struct Array {
    /// Two arrays with one identity have the same elements.
    pub(crate) identity: Digest,
    /// A [`ViewDescriptor`](irjit_abi::memory::ViewDescriptor): the address, sizes and strides.
    descriptor: Box<[usize]>,
    len: usize,
    storage: Storage,
}

impl Array {
    /// An array of `len` bytes, which `fill` gets as zeros.
    pub(crate) fn new(
        identity: Digest,
        shape: &[usize],
        len: usize,
        fill: impl FnOnce(&mut [u8]) -> Result<()>,
    ) -> Result<Self> {
        shape::checked_len(shape)?;
        let storage = Storage::new(0, len, ALIGNMENT, true).ok_or_else(|| refused(len))?;
        // SAFETY: the storage is fresh, and has this many zeroed bytes.
        fill(unsafe { slice::from_raw_parts_mut(storage.start(), len) })?;
        // SAFETY: as above.
        Ok(unsafe { Self::from_storage(identity, shape, len, storage) })
    }

    /// # Safety
    /// `storage` must have `len` bytes of data, and `shape` must be one that a view can have.
    pub(crate) unsafe fn from_storage(
        identity: Digest,
        shape: &[usize],
        len: usize,
        storage: Storage,
    ) -> Self {
        let strides = &mut [0; MAX_RANK][..shape.len()];
        shape::fill_dense_strides(shape, strides);
        let head = [storage.start().expose_provenance()].into_iter().chain(shape.iter().copied());
        let descriptor = head.chain(strides.iter().map(|it| it.cast_unsigned())).collect();
        Self { identity, descriptor, len, storage }
    }

    /// An identity that no other array of this process has.
    pub(crate) fn fresh_identity() -> Digest {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let number = COUNT.fetch_add(1, Ordering::Relaxed);
        DigestBuilder::new("irjit weight").field(number.to_le_bytes()).finish()
    }

    pub(crate) fn shape(&self) -> &[usize] {
        &self.descriptor[1..=self.descriptor.len() / 2]
    }

    /// The size in bytes.
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// # Safety
    /// It must have been made by [`Self::new`]. Compiled code leaves padding uninitialised.
    pub(crate) unsafe fn bytes(&self) -> &[u8] {
        // SAFETY: the storage has this many bytes, and nothing writes them.
        unsafe { slice::from_raw_parts(self.storage.start(), self.len) }
    }

    /// What passes it to a function that only reads it.
    pub(crate) fn slot(&self) -> Slot {
        self.descriptor.as_ptr().cast_mut().cast()
    }
}

/// The arrays that every call of an entry point reads.
pub(crate) struct Held {
    /// The digest of the preparation that they were made by.
    pub(crate) layout: Digest,
    /// The address of each one's descriptor.
    slots: Box<[usize]>,
    arrays: Vec<Arc<Array>>,
}

impl Held {
    pub(crate) fn new(layout: Digest, arrays: Vec<Arc<Array>>) -> Self {
        let slots = arrays.iter().map(|array| array.slot().expose_provenance()).collect();
        Self { layout, slots, arrays }
    }

    /// The size of all the arrays in bytes.
    pub(crate) fn len(&self) -> usize {
        self.arrays.iter().map(|array| array.len()).sum()
    }

    /// The address of a slot for each array, which is valid for as long as this lives.
    #[inline]
    pub(crate) fn address(&self) -> usize {
        self.slots.as_ptr().expose_provenance()
    }
}
