//! One kernel's Rust function: a signature, and a call into the runtime.

use crate::generics::Generics;
use crate::model;
use crate::names::Scope;
use crate::types::{self, Types};
use irjit_ir::generic::Number;
use irjit_ir::interface::{Access, Boundary, Kernel, Signature};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};

/// A public kernel that Rust can call.
pub(crate) struct Wrapper<'p> {
    pub(crate) kernel: &'p Kernel,
    /// Without its weights.
    pub(crate) signature: Signature<Number>,
    /// The types of its weights, each after its position.
    pub(crate) weights: Vec<(usize, Boundary<Number>)>,
    pub(crate) generics: &'p Generics<'p>,
    /// The function's, or the type's if it has weights.
    pub(crate) name: Ident,
    pub(crate) params: Vec<Ident>,
    /// For each parameter that is unranked, the const parameter that is its rank.
    ranks: Vec<Option<Ident>>,
}

/// How one parameter is declared, made ready, and passed.
struct Passing {
    ty: TokenStream,
    /// What the parameter becomes before the call.
    prepared: Option<TokenStream>,
    /// Its slot.
    lent: TokenStream,
}

impl<'p> Wrapper<'p> {
    pub(crate) fn new(
        kernel: &'p Kernel,
        generics: &'p Generics<'p>,
        Signature { params, results }: Signature<Number>,
        name: Ident,
    ) -> Self {
        let marked = kernel.marked_weights();
        let (weights, passed): (Vec<_>, Vec<_>) =
            params.into_iter().enumerate().partition(|(at, _)| marked.binary_search(at).is_ok());
        let (mut scope, span) = (Scope::new(), name.span());
        let params = passed.iter().map(|&(at, _)| scope.declare(&kernel.param_names[at], span));
        let params = params.collect();
        let signature = Signature { params: passed.into_iter().map(|it| it.1).collect(), results };
        scope.reserve(generics.parameters.iter().map(|it| it.name.clone()));
        let ranks = signature.params.iter().map(|ty| {
            matches!(ty, Boundary::Array { shape: None, .. }).then(|| scope.declare("N", span))
        });
        Self { kernel, ranks: ranks.collect(), signature, weights, generics, name, params }
    }

    /// Whether Rust code may be handed a function value that it can keep beyond the call. If not,
    /// closures stay on the stack.
    fn functions_escape(&self) -> bool {
        self.signature.results.iter().any(|ty| matches!(ty, Boundary::Function(_)))
            || types::functions(&self.signature)
                .any(|inner| types::functions(inner).next().is_some())
    }

    /// The function, for the entry point at `position` in the module's static.
    pub(crate) fn expand(
        &self,
        krate: &TokenTree,
        position: usize,
        docs: &[String],
    ) -> TokenStream {
        let Self { name, params, .. } = self;
        let types = Types { krate, functions: quote!('a) };
        let passing: Vec<_> = (0..params.len()).map(|at| self.pass(at, &types)).collect();
        let param_types = passing.iter().map(|each| &each.ty);
        let preparations = params.iter().zip(&passing).filter_map(|(param, each)| {
            each.prepared.as_ref().map(|prepared| quote!(let #param = #prepared;))
        });
        let lifetime = self.functions_escape().then(|| quote!('a,));
        let ranks = self.ranks.iter().flatten();
        let unsafety = self.kernel.hazard.as_ref().map(|_| quote!(unsafe));
        let results = types.results(&self.signature.results);
        let call = self.call(&types, position, &passing);
        let (function, receiver, bounds) = match self.kernel.has_weights() {
            true => (Ident::new("call", name.span()), Some(quote!(&self,)), None),
            false => (name.clone(), None, Some(self.generics.bounds(self.kernel))),
        };
        let function = quote_spanned! {name.span()=>
            #(#[doc = #docs])*
            #[inline]
            pub #unsafety fn #function<#lifetime #bounds #(const #ranks: ::core::primitive::usize),*>(
                #receiver #(#params: #param_types),*
            ) -> ::core::result::Result<#results, #krate::Error> {
                #(#preparations)*
                #call
            }
        };
        match receiver {
            Some(_) => model::expand(self, &types, position, &function),
            None => function,
        }
    }

    /// The arguments that tell the runtime which module and which entry point to use.
    pub(crate) fn target(&self, position: usize) -> TokenStream {
        let instance = self.generics.instance(self.kernel);
        quote!(__IRJIT_KERNELS.nth(#instance), &__IRJIT_ENTRIES[#instance][#position])
    }

    fn call(&self, types: &Types<'_>, position: usize, passing: &[Passing]) -> TokenStream {
        let krate = types.krate;
        let results: Vec<_> = self.signature.results.iter().map(|ty| types.result(ty)).collect();
        let output = types::nested(&results);
        let lent = passing.iter().map(|each| &each.lent);
        let room = results.iter().map(|_| quote!(#krate::__private::RESULT));
        let (call, bound) = match self.kernel.has_weights() {
            true => (quote!(call_bound), Some(quote!(&self.bound,))),
            false => (quote!(call), None),
        };
        let target = self.target(position);
        let call = quote! {
            unsafe {
                #krate::__private::#call::<#output>(
                    #bound
                    #target,
                    &mut [#(#lent,)* #(#room,)*],
                )
            }
        };
        if results.len() <= types::MAX_ARITY {
            return call;
        }
        let name = |n| format_ident!("__irjit_{n}", span = Span::mixed_site()).into_token_stream();
        let names: Vec<_> = (0..results.len()).map(name).collect();
        let (pattern, flat) = (types::nested(&names), types::group(&names));
        quote!(::core::result::Result::map(#call, |#pattern| #flat))
    }

    fn pass(&self, position: usize, types: &Types<'_>) -> Passing {
        let (krate, param) = (types.krate, &self.params[position]);
        let lent = quote!(#krate::__private::lend(&#param));
        match &self.signature.params[position] {
            Boundary::Value(element) => {
                Passing { ty: types.element(element), prepared: None, lent }
            }
            Boundary::Array { element, shape, access } => {
                let (element, generic) = (types.element(element), &self.ranks[position]);
                let rank = types::rank(shape).map_or_else(|| quote!({ #generic }), |n| quote!(#n));
                let (ty, view, unranked) = match access {
                    Access::Read => (
                        quote!(impl #krate::AsView<#element, #rank>),
                        quote!(#krate::AsView::<#element, #rank>::as_view(&#param)),
                        quote!(#krate::DynView<#element>),
                    ),
                    Access::Write => (
                        quote!(&mut (impl #krate::AsViewMut<#element, #rank> + ?::core::marker::Sized)),
                        quote!(#krate::AsViewMut::<#element, #rank>::as_view_mut(#param)),
                        quote!(#krate::DynViewMut<#element>),
                    ),
                };
                let erased = quote!(<#unranked as ::core::convert::From<_>>::from(#view));
                let lent = quote!(#krate::__private::lend_view(&mut { #param }));
                Passing { ty, prepared: Some(if shape.is_some() { view } else { erased }), lent }
            }
            Boundary::Function(signature) => self.pass_closure(param, signature, types),
        }
    }

    fn pass_closure(
        &self,
        param: &Ident,
        signature: &Signature<Number>,
        types: &Types<'_>,
    ) -> Passing {
        let krate = types.krate;
        let params = signature.params.iter().map(|ty| types.param(ty, &quote!('_)));
        let (arrow, generics) = (types.arrow(&signature.results), types.signature(signature));
        let ty = quote!(impl ::core::ops::Fn(#(#params),*) #arrow);
        if self.functions_escape() {
            let counted = quote!(#krate::Func::<'a, #generics>::new(#param));
            Passing {
                ty: quote!(#ty + 'a),
                prepared: Some(counted),
                lent: quote!(#krate::__private::lend(&#param)),
            }
        } else {
            let on_stack = quote!(#krate::__private::Record::closure::<#generics>(#param));
            Passing {
                ty,
                prepared: Some(on_stack),
                lent: quote!(#krate::__private::lend(&#param.lend())),
            }
        }
    }
}
