//! A macro's arguments: `$crate "literal"`, then perhaps `, pub static NAME`.

use proc_macro2::{Ident, Span, TokenTree};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, LitStr, Token, Visibility};

pub(crate) struct Input {
    /// The path of `irjit`, whatever the user calls that crate.
    pub(crate) krate: TokenTree,
    pub(crate) literal: LitStr,
    pub(crate) handle: Option<Handle>,
}

/// The name under which the user wants the module's static.
pub(crate) struct Handle {
    pub(crate) docs: Vec<Attribute>,
    /// The others are for the name alone, because the wrappers need the static whatever they say.
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) visibility: Visibility,
    pub(crate) name: Ident,
}

impl Input {
    /// The span of generated code: shown at the literal, but a macro's own as far as lints go.
    pub(crate) fn span(&self) -> Span {
        Span::call_site().located_at(self.literal.span())
    }
}

impl Parse for Input {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let krate: TokenTree = input.parse()?;
        // The expansion's `unsafe` blocks trust the types and functions under this path.
        if !matches!(&krate, TokenTree::Ident(name) if name == "$crate") {
            let message =
                "this macro is internal: call `irjit::kernels!` or `irjit::include_kernels!`";
            return Err(syn::Error::new(krate.span(), message));
        }
        let literal = input.parse().map_err(|error| {
            let message = "expected a string literal: MLIR text for `kernels!`, as in r#\"…\"#, \
                           or a path for `include_kernels!`";
            syn::Error::new(error.span(), message)
        })?;
        let has_more = input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty();
        Ok(Self { krate, literal, handle: has_more.then(|| input.parse()).transpose()? })
    }
}

impl Parse for Handle {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = input.call(Attribute::parse_outer)?.into_iter();
        let (docs, attributes) = attributes.partition(|each| each.path().is_ident("doc"));
        let visibility = input.parse()?;
        input.parse::<Token![static]>()?;
        let name = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { docs, attributes, visibility, name })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_path_of_irjit_cannot_be_chosen() {
        for path in ["crate", "self", "irjit", "(mine)", "$"] {
            let error = syn::parse_str::<super::Input>(&format!("{path} \"\"")).err().unwrap();
            assert!(error.to_string().contains("internal"), "{error}");
        }
    }
}
