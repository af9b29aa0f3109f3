//! The type that stands for a kernel with weights: `new` takes those, and `call` the rest.

use crate::types::Types;
use irjit_ir::interface::{Boundary, Kernel};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{quote, quote_spanned};

/// The type `name` for the entry point at `position`, around its method `call`.
pub(crate) fn expand(
    kernel: &Kernel,
    name: &Ident,
    types: &Types<'_>,
    position: usize,
    call: &TokenStream,
) -> TokenStream {
    let krate = types.krate;
    let params = kernel.marked_weights().into_iter().map(|at| param(kernel, at, types));
    let prepare = quote! {
        let __irjit_params = [#(#params),*];
        let __irjit_bound = unsafe {
            #krate::__private::bind(
                &__IRJIT_KERNELS, &__IRJIT_ENTRIES[#position], &__irjit_params, weights,
            )
        }?;
        ::core::result::Result::Ok(Self { bound: __irjit_bound })
    };
    quote_spanned! {name.span()=>
        /// A kernel with its weights: make it with [`new`](Self::new), then [`call`](Self::call) it.
        ///
        /// Clones share the weights, and any number of threads may call it at once.
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        pub struct #name {
            bound: #krate::__private::Bound,
        }

        impl #name {
            /// Checks the weights, compiles the kernel if need be, and does whatever depends only
            /// on them. The result keeps what it needs of `weights`.
            ///
            /// # Errors
            /// `Signature` if a key is missing or an element type is wrong, `ShapeMismatch` if a
            /// shape is, and what compiling meets.
            pub fn new(
                weights: &#krate::Weights,
            ) -> ::core::result::Result<Self, #krate::Error> {
                #prepare
            }

            #call
        }
    }
}

/// The runtime's description of the weight at `position`.
fn param(kernel: &Kernel, position: usize, types: &Types<'_>) -> TokenStream {
    let Ok(Boundary::Array { element, shape: Some(shape), .. }) =
        kernel.signature.as_ref().map(|it| &it.params[position])
    else {
        unreachable!("a weight is a ranked array")
    };
    let sizes = shape.iter().map(|size| match size.known().map(Literal::i64_unsuffixed) {
        Some(size) => quote!(::core::option::Option::Some(#size)),
        None => quote!(::core::option::Option::None),
    });
    let (krate, element) = (types.krate, types.element(element));
    let (key, is_signless) = (kernel.key(position), kernel.is_signless(position));
    quote!(#krate::__private::WeightParam::of::<#element>(#key, &[#(#sizes),*], #is_signless))
}
