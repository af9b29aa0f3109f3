//! Views that borrow elements and buffers that own them.
//!
//! [`strided`] does the address arithmetic for all of them, and [`footprint`] decides whether two
//! sets of elements overlap.

#[cfg(feature = "arrow")]
mod arrow;
mod buffer;
mod convert;
#[cfg(feature = "faer")]
mod faer;
pub(crate) mod footprint;
pub(crate) mod held;
#[cfg(feature = "image")]
mod image;
mod index;
mod iter;
#[cfg(feature = "nalgebra")]
mod nalgebra;
#[cfg(feature = "ndarray")]
mod ndarray;
pub(crate) mod shape;
pub(crate) mod storage;
mod strided;
pub(crate) mod unranked;
mod view;
mod view_mut;

pub use buffer::{Buffer, DynBuffer};
pub use convert::{AsView, AsViewMut};
pub use index::ViewIndex;
pub use iter::{Iter, IterMut};
pub use unranked::{DynView, DynViewMut};
pub use view::View;
pub(crate) use view::describe;
pub use view_mut::ViewMut;
