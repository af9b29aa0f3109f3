#![doc = include_str!("guide.md")]
#![forbid(unsafe_code)]

mod macros;

#[doc(inline)]
pub use irjit_runtime::{
    AsView, AsViewMut, Buffer, Callback, CancelToken, DeviceBuffer, DynBuffer, DynView, DynViewMut,
    Element, ElementType, Error, ErrorKind, Func, Iter, IterMut, Kernels, Output, Param, Params,
    Signature, Type, Value, View, ViewIndex, ViewMut, Weights,
};
#[cfg(feature = "jit")]
#[doc(inline)]
pub use irjit_runtime::{Kernel, Module, ModuleBuilder, OptLevel, TypedKernel};
#[doc(no_inline)]
pub use irjit_runtime::{half, num_complex};

/// For the macros' expansions. Not part of the API.
#[doc(hidden)]
pub mod __private {
    pub use irjit_macros::{include_kernels, kernels};
    pub use irjit_runtime::__private::*;
}

#[cfg(all(doctest, feature = "jit"))]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "jit"))]
#[doc = include_str!("../docs/generic.md")]
struct Generic;

#[cfg(all(doctest, feature = "jit", feature = "arrow", feature = "image"))]
#[doc = include_str!("../docs/cookbook.md")]
struct Cookbook;
