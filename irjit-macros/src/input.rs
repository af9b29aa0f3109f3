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
        let krate = input.parse()?;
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
        let (attributes, visibility) = (input.call(Attribute::parse_outer)?, input.parse()?);
        input.parse::<Token![static]>()?;
        let name = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { attributes, visibility, name })
    }
}
