//! irjit's kernel macros: from a module's interface to Rust wrappers.
//!
//! | Module | Job |
//! |---|---|
//! | `input`, `text` | The macro's arguments, and the IR text with its place in a file |
//! | `module` | The expansion as a whole, with the module's statics and host functions |
//! | `wrapper`, `types`, `names`, `docs` | One kernel's function |
//! | `model` | The type around it, if it has weights |
//! | `blobs` | Large constants, as bytes |
//! | `generics` | The traits of type parameters, and the choice of an instance |
//! | `linked` | The C functions that the module declares |
//! | `prelowered` | The artifacts that are embedded for a kernel |
//!
//! This crate is an implementation detail of `irjit`, whose macros of the same names call these
//! with the path of that crate in front.

#![forbid(unsafe_code)]

mod blobs;
mod docs;
mod generics;
mod input;
mod linked;
mod model;
mod module;
mod names;
mod prelowered;
mod text;
mod types;
mod wrapper;

use input::Input;
use irjit_ir::embedded::Macro;
use proc_macro::TokenStream;

/// See `irjit::kernels`.
#[proc_macro]
pub fn kernels(input: TokenStream) -> TokenStream {
    expand(Macro::Inline, input)
}

/// See `irjit::include_kernels`.
#[proc_macro]
pub fn include_kernels(input: TokenStream) -> TokenStream {
    expand(Macro::Include, input)
}

fn expand(which: Macro, tokens: TokenStream) -> TokenStream {
    Input::parse(which, tokens.into())
        .and_then(|input| module::expand(&input))
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}
