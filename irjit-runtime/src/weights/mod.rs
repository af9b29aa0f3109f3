//! Arrays that a kernel is given once, and what it prepares from them.
//!
//! | Module | Job |
//! |---|---|
//! | `file` | Reads safetensors |
//! | [`param`] | Finds and checks the weight for an argument |
//! | `widen` | Converts floats that are stored narrower than their argument |
//! | [`prepare`] | Runs an artifact's steps |
//! | `shared` | Lets kernels use what others have made |

#[cfg(feature = "safetensors")]
mod file;
pub(crate) mod param;
pub(crate) mod prepare;
mod shared;
mod widen;

use crate::array::AsView;
use crate::array::held::Array;
use crate::element::{Element, ElementType};
use crate::error::Result;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::{fmt, ptr, slice};

/// Arrays by key, for the arguments that a kernel is given once.
///
/// A model keeps what it needs, so drop this once your models are made. Models that are made from
/// the same weights share their memory, and clones do too.
///
/// ```
/// # use irjit_runtime::{View, Weights};
/// let mut weights = Weights::new();
/// weights.insert("scale", [2.0f32, 3.0]);
/// weights.insert("matrix", View::new(&[1, 2, 3, 4, 5, 6], [3, 2])?);
/// assert!(weights.keys().eq(["matrix", "scale"]));
/// # Ok::<(), irjit_runtime::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Weights {
    /// An array that could not be had keeps its error for whoever asks for it.
    by_key: BTreeMap<String, Result<Weight>>,
}

#[derive(Clone)]
struct Weight {
    stored: Stored,
    /// Made by [`Array::new`], from valid elements of that type.
    array: Arc<Array>,
}

/// The type of a weight's elements.
#[derive(Clone, PartialEq)]
#[cfg_attr(not(feature = "safetensors"), allow(dead_code))]
enum Stored {
    Element(ElementType),
    Float8E4M3,
    Float8E5M2,
}

impl Weights {
    /// No weights.
    pub fn new() -> Self {
        Self::default()
    }

    /// Copies `array` in under `key`, in place of what was there. Models that exist are not changed.
    ///
    /// If the memory is refused, a model that needs this key fails with
    /// [`ErrorKind::Allocation`](crate::ErrorKind::Allocation).
    pub fn insert<T: Element, const N: usize>(
        &mut self,
        key: impl Into<String>,
        array: impl AsView<T, N>,
    ) {
        let view = array.as_view();
        let len = view.len().saturating_mul(size_of::<T>());
        let array = Array::new(Array::fresh_identity(), &view.shape(), len, |bytes| {
            for (place, element) in bytes.chunks_exact_mut(size_of::<T>().max(1)).zip(view.iter()) {
                // SAFETY: elements have no padding.
                place.copy_from_slice(unsafe {
                    slice::from_raw_parts(ptr::from_ref(element).cast(), size_of::<T>())
                });
            }
            Ok(())
        });
        let stored = Stored::Element(ElementType::of::<T>());
        self.by_key.insert(key.into(), array.map(|array| Weight { stored, array: array.into() }));
    }

    /// Whether there is an array under `key`.
    pub fn contains(&self, key: &str) -> bool {
        self.by_key.contains_key(key)
    }

    /// The keys, sorted.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &str> {
        self.by_key.keys().map(String::as_str)
    }
}

impl fmt::Debug for Weights {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Weights ")?;
        f.debug_list().entries(self.keys()).finish()
    }
}

impl fmt::Display for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Element(element) => element.fmt(f),
            Self::Float8E4M3 => f.write_str("f8E4M3FN"),
            Self::Float8E5M2 => f.write_str("f8E5M2"),
        }
    }
}
