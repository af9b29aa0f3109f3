//! Boundary types as Rust writes them. Every path is absolute, so that no user's name can change one.

use crate::names;
use irjit_ir::generic::Number;
use irjit_ir::interface::{Access, Boundary, Element, Scalar, Signature};
use proc_macro2::{Literal, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};

/// The longest tuple that the runtime's traits cover.
pub(crate) const MAX_ARITY: usize = 16;

/// Writes types, given the path of `irjit`.
pub(crate) struct Types<'k> {
    pub(crate) krate: &'k TokenTree,
    /// The lifetime of function values.
    pub(crate) functions: TokenStream,
}

/// What stands for a type of number in a signature.
pub(crate) trait Spell {
    fn spell(&self, types: &Types<'_>) -> TokenStream;
}

impl Spell for Scalar {
    fn spell(&self, types: &Types<'_>) -> TokenStream {
        types.scalar(*self)
    }
}

impl Spell for Number {
    fn spell(&self, types: &Types<'_>) -> TokenStream {
        match self {
            Self::Fixed(scalar) => types.scalar(*scalar),
            Self::Parameter(name) => names::ident(name, Span::call_site()).into_token_stream(),
        }
    }
}

impl Types<'_> {
    pub(crate) fn element(&self, element: &Element<impl Spell>) -> TokenStream {
        let krate = self.krate;
        match element {
            Element::Scalar(scalar) => scalar.spell(self),
            Element::Complex(part) => {
                let part = part.spell(self);
                quote!(#krate::num_complex::Complex<#part>)
            }
            Element::Vector(lane, lengths) => {
                let lengths = lengths.iter().rev().map(|&length| Literal::usize_unsuffixed(length));
                lengths.fold(lane.spell(self), |inner, length| quote!([#inner; #length]))
            }
        }
    }

    pub(crate) fn scalar(&self, scalar: Scalar) -> TokenStream {
        let (krate, name) = (self.krate, format_ident!("{}", scalar.rust_name()));
        match scalar {
            Scalar::F16 | Scalar::BF16 => quote!(#krate::half::#name),
            _ => quote!(::core::primitive::#name),
        }
    }

    /// A callback's parameter, whose view has the lifetime `views`.
    pub(crate) fn param(&self, ty: &Boundary<impl Spell>, views: &TokenStream) -> TokenStream {
        let krate = self.krate;
        let Boundary::Array { element, shape, access } = ty else { return self.result(ty) };
        let element = self.element(element);
        match (rank(shape), access) {
            (Some(rank), Access::Read) => quote!(#krate::View<#views, #element, #rank>),
            (Some(rank), Access::Write) => quote!(#krate::ViewMut<#views, #element, #rank>),
            (None, Access::Read) => quote!(#krate::DynView<#views, #element>),
            (None, Access::Write) => quote!(#krate::DynViewMut<#views, #element>),
        }
    }

    pub(crate) fn result(&self, ty: &Boundary<impl Spell>) -> TokenStream {
        let Self { krate, functions } = self;
        match ty {
            Boundary::Value(element) => self.element(element),
            Boundary::Array { element, shape, .. } => match (self.element(element), rank(shape)) {
                (element, Some(rank)) => quote!(#krate::Buffer<#element, #rank>),
                (element, None) => quote!(#krate::DynBuffer<#element>),
            },
            Boundary::Function(signature) => {
                let signature = self.signature(signature);
                quote!(#krate::Func<#functions, #signature>)
            }
        }
    }

    /// `()`, one type, or a tuple.
    pub(crate) fn results(&self, results: &[Boundary<impl Spell>]) -> TokenStream {
        group(&results.iter().map(|ty| self.result(ty)).collect::<Vec<_>>())
    }

    /// The generic arguments `A, R` that stand for a signature.
    pub(crate) fn signature(
        &self,
        Signature { params, results }: &Signature<impl Spell>,
    ) -> TokenStream {
        let params = params.iter().map(|ty| self.param(ty, &quote!('static)));
        let results = self.results(results);
        quote!((#(#params,)*), #results)
    }

    /// `-> R`, unless there is no result.
    pub(crate) fn arrow(&self, results: &[Boundary<impl Spell>]) -> Option<TokenStream> {
        let ty = self.results(results);
        (!results.is_empty()).then(|| quote!(-> #ty))
    }
}

pub(crate) fn rank<T>(shape: &Option<Vec<T>>) -> Option<Literal> {
    shape.as_ref().map(|shape| Literal::usize_unsuffixed(shape.len()))
}

/// One item as it is, and any other number as a tuple.
pub(crate) fn group(items: &[TokenStream]) -> TokenStream {
    match items {
        [item] => item.clone(),
        _ => quote!((#(#items),*)),
    }
}

/// As [`group`], with tuples nested so that none is too long.
pub(crate) fn nested(items: &[TokenStream]) -> TokenStream {
    match items.len() {
        0..=MAX_ARITY => group(items),
        _ => nested(&items.chunks(MAX_ARITY).map(group).collect::<Vec<_>>()),
    }
}

/// The function types among a signature's parameters and results.
pub(crate) fn functions<S>(signature: &Signature<S>) -> impl Iterator<Item = &Signature<S>> {
    signature.params.iter().chain(&signature.results).filter_map(|ty| match ty {
        Boundary::Function(signature) => Some(signature),
        _ => None,
    })
}

/// Whether a function value can have this signature.
pub(crate) fn fits_arity<S>(signature: &Signature<S>) -> bool {
    signature.params.len().max(signature.results.len()) <= MAX_ARITY
        && functions(signature).all(fits_arity)
}
