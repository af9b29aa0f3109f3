//! A macro's arguments: `$crate`, the text, then perhaps `, pub static NAME`.

use crate::text::{self, Inputs, Text};
use irjit_ir::embedded::{self, Macro};
use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Attribute, Token, Visibility};

pub(crate) struct Input {
    /// The path of `irjit`, whatever the user calls that crate.
    pub(crate) krate: TokenTree,
    pub(crate) text: Text,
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
    pub(crate) fn parse(which: Macro, tokens: TokenStream) -> syn::Result<Self> {
        let mut trees = tokens.into_iter();
        // The expansion's `unsafe` blocks trust the types and functions under this path.
        let is_irjit = |krate: &_| matches!(krate, TokenTree::Ident(name) if name == "$crate");
        let krate = trees.next().filter(is_irjit).ok_or_else(|| {
            let message =
                "this macro is internal: call `irjit::kernels!` or `irjit::include_kernels!`";
            syn::Error::new(Span::call_site(), message)
        })?;
        let trees = text::visible(trees.collect());
        let (tokens, mut inputs) = (trees.iter().map(text::token), Inputs::default());
        let arguments = embedded::arguments(which, &tokens.collect::<Vec<_>>(), &mut inputs)
            .map_err(|it| syn::Error::new(it.site.unwrap_or_else(Span::call_site), it.message))?;
        let handle = handle.parse2(trees[arguments.len..].iter().cloned().collect())?;
        Ok(Self { krate, text: Text { arguments, inputs }, handle })
    }

    /// The span of generated code: shown at the text, but a macro's own as far as lints go.
    pub(crate) fn span(&self) -> Span {
        Span::call_site().located_at(self.text.arguments.site)
    }
}

fn handle(input: ParseStream) -> syn::Result<Option<Handle>> {
    let has_more = input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty();
    has_more.then(|| input.parse()).transpose()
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
    use super::*;

    #[test]
    fn the_path_of_irjit_cannot_be_chosen() {
        for path in ["crate", "self", "irjit", "(mine)", "$"] {
            let tokens = format!("{path} \"\"").parse().unwrap();
            let error = Input::parse(Macro::Inline, tokens).err().unwrap();
            assert!(error.to_string().contains("internal"), "{error}");
        }
    }
}
