//! irjit's runtime: everything on the Rust side of a call.
//!
//! Each module uses only those below it.
//!
//! | Module | Job |
//! |---|---|
//! | `embedded`, `module` | The two ways to hold IR: a macro's statics, and `Module` |
//! | `entry` | An entry point, its variants, and their code once that is loaded |
//! | `weights` | Arrays that are given once, and what is prepared from them |
//! | `acquire` | Where an entry point's artifact comes from |
//! | `instance` | A module's text and state |
//! | `services` | The functions that compiled code calls |
//! | `call` | One call: its context, its values, and the way back into Rust |
//! | `load` | From an artifact to code that can be called, and the globals that it shares |
//! | `device` | The GPU: the choice of it, its driver, its memory and its launches |
//! | `scratch` | Memory for temporaries, kept between calls |
//! | `array` | Views and buffers |
//! | `stack` | The stack that a call runs on |
//! | `element`, `error`, `cancel` | Small types that users handle |
//! | `os`, `sync` | What depends on the operating system, and locks |
//!
//! This crate is an implementation detail of `irjit`, which re-exports its stable parts.

// Without the compiler there is no `Module`, the only user of some of the machinery.
#![cfg_attr(not(feature = "jit"), allow(dead_code))]

mod acquire;
mod array;
mod call;
mod cancel;
mod device;
mod element;
mod embedded;
mod entry;
mod error;
mod instance;
mod load;
#[cfg(feature = "jit")]
mod module;
mod os;
mod scratch;
mod services;
mod stack;
mod sync;
mod weights;

pub use array::{
    AsView, AsViewMut, Buffer, DynBuffer, DynView, DynViewMut, Iter, IterMut, View, ViewIndex,
    ViewMut,
};
pub use call::boundary::{Callback, Output, Param, Params};
pub use call::func::Func;
pub use call::types::{Signature, Type};
pub use call::value::Value;
pub use cancel::CancelToken;
pub use device::DeviceBuffer;
pub use element::{Element, ElementType};
pub use embedded::Kernels;
pub use error::{Error, ErrorKind};
#[cfg(feature = "jit")]
pub use irjit_compiler::OptLevel;
#[cfg(feature = "jit")]
pub use module::{Kernel, Module, ModuleBuilder, TypedKernel};
pub use weights::Weights;
pub use {half, num_complex};

/// For the macros' expansions and irjit's own tools.
#[doc(hidden)]
pub mod __private {
    pub use crate::acquire::Prelowered;
    #[cfg(feature = "jit")]
    pub use crate::acquire::{CacheStatus, cache_status};
    pub use crate::call::record::{Host, Record};
    pub use crate::device::{choose as choose_device, describe as describe_device};
    pub use crate::embedded::{MacroText, RESULT, bind, call, call_bound, lend, lend_view};
    pub use crate::entry::Listed;
    pub use crate::entry::{Bound, Entry};
    pub use crate::instance::{Aligned, Blob};
    #[cfg(feature = "jit")]
    pub use crate::module::Prepared;
    pub use crate::services::general as format_general;
    pub use crate::services::{printing_through_c, sample_lines};
    pub use crate::weights::param::WeightParam;
    pub use irjit_abi::scalar::Scalar;
    pub use irjit_abi::settings::Device as DeviceChoice;
    pub use std::vec::Vec;
}
