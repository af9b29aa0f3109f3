//! The type that stands for a kernel with weights: `new` takes those, and `call` the rest.

use crate::types::Types;
use crate::wrapper::Wrapper;
use irjit_ir::generic::Number;
use irjit_ir::interface::{Boundary, Element, Kernel};
use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};

/// The type for the entry point at `position`, around its method `call`.
pub(crate) fn expand(
    wrapper: &Wrapper<'_>,
    types: &Types<'_>,
    position: usize,
    call: &TokenStream,
) -> TokenStream {
    let krate = types.krate;
    let Wrapper { kernel, name, generics, .. } = wrapper;
    let params = wrapper.weights.iter().map(|(at, ty)| param(kernel, *at, ty, types));
    let (target, bounds) = (wrapper.target(position), generics.bounds(kernel));
    let type_parameters = generics.names(kernel);
    let prepare = quote! {
        let __irjit_params = [#(#params),*];
        let __irjit_bound = unsafe {
            #krate::__private::bind(#target, &__irjit_params, weights)
        }?;
        ::core::result::Result::Ok(Self { bound: __irjit_bound, types: ::core::marker::PhantomData })
    };
    quote_spanned! {name.span()=>
        /// A kernel with its weights: make it with [`new`](Self::new), then [`call`](Self::call) it.
        ///
        /// Clones share the weights, and any number of threads may call it at once.
        #[derive(::core::clone::Clone, ::core::fmt::Debug)]
        pub struct #name<#bounds> {
            bound: #krate::__private::Bound,
            types: ::core::marker::PhantomData<(#(#type_parameters,)*)>,
        }

        impl<#bounds> #name<#(#type_parameters),*> {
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
fn param(
    kernel: &Kernel,
    position: usize,
    ty: &Boundary<Number>,
    types: &Types<'_>,
) -> TokenStream {
    let Boundary::Array { element, shape: Some(shape), .. } = ty else {
        unreachable!("a weight is a ranked array")
    };
    let sizes = shape.iter().map(|size| match size.known().map(Literal::i64_unsuffixed) {
        Some(size) => quote!(::core::option::Option::Some(#size)),
        None => quote!(::core::option::Option::None),
    });
    // A type parameter has a sign.
    let is_generic = matches!(element, Element::Scalar(Number::Parameter(_)));
    let (krate, element) = (types.krate, types.element(element));
    let (key, is_signless) = (kernel.key(position), kernel.is_signless(position) && !is_generic);
    quote!(#krate::__private::WeightParam::of::<#element>(#key, &[#(#sizes),*], #is_signless))
}
