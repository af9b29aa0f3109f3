//! The arguments of a case, in a layout that the peers in Rust and in C share: see `peers/data.h`.

use std::alloc::{self, Layout};
use std::slice::{ChunksExact, ChunksExactMut};

const MAX_RANK: usize = 4;
/// Every array starts a page, so that no peer is luckier with alignment than another.
const PAGE: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Kind {
    F16,
    Bf16,
    F32,
    F64,
    I8,
    U8,
    I32,
    I64,
}

impl Kind {
    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::F16 | Self::Bf16 => 2,
            Self::F32 | Self::I32 => 4,
            Self::F64 | Self::I64 => 8,
        }
    }
}

/// A number of the size of its `KIND`, for which all bytes are valid.
pub trait Number: Copy {
    const KIND: Kind;
}

macro_rules! numbers {
    ($($ty:ty => $kind:ident),*) => {$(impl Number for $ty { const KIND: Kind = Kind::$kind; })*};
}
numbers!(f32 => F32, f64 => F64, i8 => I8, u8 => U8, i32 => I32, i64 => I64);

/// Dense, row-major elements. A scalar has rank 0.
#[repr(C)]
pub struct Array {
    start: *mut u8,
    len: usize,
    sizes: [usize; MAX_RANK],
    rank: usize,
    kind: Kind,
}

impl Array {
    pub fn zeros(kind: Kind, shape: &[usize]) -> Self {
        let mut sizes = [1; MAX_RANK];
        sizes[..shape.len()].copy_from_slice(shape);
        let mut array = Self {
            start: std::ptr::null_mut(),
            len: shape.iter().product(),
            sizes,
            rank: shape.len(),
            kind,
        };
        // SAFETY: the layout is not empty.
        array.start = unsafe { alloc::alloc_zeroed(array.layout()) };
        if array.start.is_null() {
            alloc::handle_alloc_error(array.layout());
        }
        array
    }

    pub fn from_fn<T: Number>(shape: &[usize], mut element: impl FnMut(usize) -> T) -> Self {
        let mut array = Self::zeros(T::KIND, shape);
        array.get_mut().iter_mut().enumerate().for_each(|(at, it)| *it = element(at));
        array
    }

    fn layout(&self) -> Layout {
        Layout::from_size_align(self.len.max(1) * self.kind.size(), PAGE)
            .expect("a case fits in memory")
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    pub fn shape(&self) -> &[usize] {
        &self.sizes[..self.rank]
    }

    /// The first `N` sizes.
    pub fn sizes<const N: usize>(&self) -> [usize; N] {
        std::array::from_fn(|dim| self.sizes[dim])
    }

    pub fn get<T: Number>(&self) -> &[T] {
        assert!(self.kind == T::KIND);
        // SAFETY: the array owns `len` initialised elements of this type.
        unsafe { std::slice::from_raw_parts(self.start.cast(), self.len) }
    }

    pub fn get_mut<T: Number>(&mut self) -> &mut [T] {
        assert!(self.kind == T::KIND);
        // SAFETY: as in `get`.
        unsafe { std::slice::from_raw_parts_mut(self.start.cast(), self.len) }
    }

    /// The runs of elements along the last dimension.
    pub fn rows<T: Number>(&self) -> ChunksExact<'_, T> {
        self.get().chunks_exact(self.sizes[self.rank - 1])
    }

    pub fn rows_mut<T: Number>(&mut self) -> ChunksExactMut<'_, T> {
        let len = self.sizes[self.rank - 1];
        self.get_mut().chunks_exact_mut(len)
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: as in `get`, and numbers have no padding.
        unsafe { std::slice::from_raw_parts(self.start, self.len * self.kind.size()) }
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and any bytes are a number.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.len * self.kind.size()) }
    }
}

impl Drop for Array {
    fn drop(&mut self) {
        // SAFETY: it was allocated with this layout.
        unsafe { alloc::dealloc(self.start, self.layout()) }
    }
}

/// What a kernel reads, and the one array that it writes or returns.
#[repr(C)]
pub struct Data {
    /// Those from `count` on are not used.
    pub inputs: [Array; 4],
    pub count: usize,
    pub output: Array,
}

impl Data {
    pub fn new<const N: usize>(inputs: [Array; N], output: Array) -> Self {
        let mut inputs = inputs.into_iter();
        let next = |_| inputs.next().unwrap_or_else(|| Array::zeros(Kind::I8, &[0]));
        Self { inputs: std::array::from_fn(next), count: N, output }
    }

    pub fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.inputs[..self.count].iter().chain([&self.output])
    }
}

// SAFETY: an array owns its memory.
unsafe impl Send for Array {}
