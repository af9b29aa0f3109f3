//! The artifacts that are embedded for a kernel.

use crate::input::Input;
use irjit_ir::Program;
use irjit_ir::interface::Kernel;
use proc_macro2::TokenStream;
use quote::quote;

/// For each of `kernels`, a constant expression of the runtime's type `Prelowered`.
pub(crate) fn embed(
    input: &Input,
    _program: &Program,
    kernels: &[&Kernel],
) -> syn::Result<Vec<TokenStream>> {
    let krate = &input.krate;
    Ok(vec![quote!(#krate::__private::Prelowered::NONE); kernels.len()])
}
