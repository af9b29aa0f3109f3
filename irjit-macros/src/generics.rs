//! Type parameters in Rust: a sealed trait for each, whose constant picks the instance.

use crate::names;
use crate::types::Types;
use irjit_ir::generic::Parameter;
use irjit_ir::interface::Kernel;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

/// The type parameters of a module.
pub(crate) struct Generics<'p> {
    pub(crate) parameters: &'p [Parameter],
    pub(crate) span: Span,
}

impl Generics<'_> {
    /// The parameters that `kernel` depends on, each after its position.
    fn of(&self, kernel: &Kernel) -> impl Iterator<Item = (usize, Ident)> {
        let name = |at: usize| names::ident(&self.parameters[at].name, self.span);
        kernel.type_parameters.iter().map(move |&at| (at, name(at)))
    }

    /// `T, U`
    pub(crate) fn names(&self, kernel: &Kernel) -> Vec<Ident> {
        self.of(kernel).map(|(_, name)| name).collect()
    }

    /// `ScaleT, ScaleU`
    pub(crate) fn traits(&self, kernel: &Kernel) -> Vec<Ident> {
        let spelling = |name| names::spelling(&format!("{}{name}", kernel.type_name()));
        self.of(kernel).map(|(_, name)| names::ident(&spelling(name), self.span)).collect()
    }

    /// `T: ScaleT, U: ScaleU,`
    pub(crate) fn bounds(&self, kernel: &Kernel) -> TokenStream {
        let (names, traits) = (self.names(kernel), self.traits(kernel));
        quote!(#(#names: #traits,)*)
    }

    /// The number of the instance that serves a call of `kernel`, as an expression.
    pub(crate) fn instance(&self, kernel: &Kernel) -> TokenStream {
        let terms = self.of(kernel).map(|(at, name)| {
            let step: usize = self.parameters[at + 1..].iter().map(|it| it.types.len()).product();
            let sealed = sealed(at);
            quote!(#step * <#name as __irjit_sealed::#sealed>::POSITION)
        });
        if kernel.type_parameters.is_empty() { quote!(0) } else { quote!(#(#terms)+*) }
    }

    /// The traits. Each lies in the expansion under the name that its first kernel gives it, and
    /// the kernels share it so that one bound in the user's code serves them all.
    pub(crate) fn declarations(&self, kernels: &[&Kernel], types: &Types<'_>) -> TokenStream {
        let krate = types.krate;
        let (mut private, mut public) = (Vec::new(), Vec::new());
        for (at, parameter) in self.parameters.iter().enumerate() {
            let mut names = kernels.iter().filter_map(|kernel| {
                let own = kernel.type_parameters.iter().position(|&it| it == at)?;
                Some(self.traits(kernel).swap_remove(own))
            });
            let Some(name) = names.next() else { continue };
            let (sealed, positions) = (sealed(at), 0..parameter.types.len());
            let list: Vec<_> = parameter.types.iter().map(|ty| types.scalar(*ty)).collect();
            let spelled: Vec<_> = parameter.types.iter().map(|ty| ty.rust_name()).collect();
            let docs = format!(
                " The types that `{}` may stand for: `{}`. The trait is sealed.",
                parameter.name,
                spelled.join("`, `")
            );
            private.push(quote! {
                pub trait #sealed { const POSITION: ::core::primitive::usize; }
                #(impl #sealed for #list { const POSITION: ::core::primitive::usize = #positions; })*
            });
            public.push(quote_spanned! {self.span=>
                #[doc = #docs]
                pub trait #name: #krate::Element + __irjit_sealed::#sealed {}
                #(impl #name for #list {})*
                #(pub use self::#name as #names;)*
            });
        }
        // The wrappers' `unsafe` blocks trust these constants, and no code outside can name them.
        let private = (!private.is_empty()).then(|| quote!(mod __irjit_sealed { #(#private)* }));
        quote!(#private #(#public)*)
    }
}

fn sealed(position: usize) -> Ident {
    format_ident!("Parameter{position}")
}
