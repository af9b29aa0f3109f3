//! Rust identifiers for names from the IR, which may be any text.

use proc_macro2::{Ident, Span};
use std::collections::HashSet;
use unicode_ident::{is_xid_continue, is_xid_start};

/// The expansion's own names begin with this, in any case.
const RESERVED_PREFIX: &str = "__irjit";

/// `name` with `_` for each character that an identifier cannot have.
pub(crate) fn spelling(name: &str) -> String {
    let spelled: String = name.chars().map(|c| if is_xid_continue(c) { c } else { '_' }).collect();
    let starts_well = spelled.starts_with(|c| c == '_' || is_xid_start(c));
    match spelled.as_str() {
        "" => "__".into(),
        // Even a raw identifier cannot be one of these.
        "_" | "self" | "Self" | "super" | "crate" => spelled + "_",
        _ if !starts_well || spelled.to_lowercase().starts_with(RESERVED_PREFIX) => {
            format!("_{spelled}")
        }
        _ => spelled,
    }
}

/// The identifier that is spelled so, raw if it is a keyword.
pub(crate) fn ident(spelling: &str, span: Span) -> Ident {
    let is_keyword = spelling == "gen" || syn::parse_str::<syn::Ident>(spelling).is_err();
    if is_keyword { Ident::new_raw(spelling, span) } else { Ident::new(spelling, span) }
}

/// The names of one function's parameters.
pub(crate) struct Scope(HashSet<String>);

impl Scope {
    pub(crate) fn new() -> Self {
        // A parameter with one of the prelude's names would be a pattern.
        Self(["None", "Some", "Ok", "Err"].map(String::from).into())
    }

    pub(crate) fn reserve(&mut self, names: impl Iterator<Item = String>) {
        self.0.extend(names);
    }

    /// A name like `name` that is not taken yet.
    pub(crate) fn declare(&mut self, name: &str, span: Span) -> Ident {
        let is_number = name.starts_with(|c: char| c.is_ascii_digit());
        let wanted = spelling(&if is_number { format!("arg{name}") } else { name.to_owned() });
        let mut candidates =
            std::iter::once(wanted.clone()).chain((2..).map(|n| format!("{wanted}_{n}")));
        let free = candidates.find(|candidate| self.0.insert(candidate.clone()));
        ident(&free.expect("the candidates never end"), span)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_becomes_a_distinct_identifier() {
        let mut scope = Scope::new();
        let names =
            ["a.b", "a_b", "0", "type", "self", "None", "größe", "", "__IRJIT_KERNELS", "x y"];
        let idents = names.map(|name| scope.declare(name, Span::call_site()).to_string());
        assert_eq!(
            idents,
            [
                "a_b",
                "a_b_2",
                "arg0",
                "r#type",
                "self_",
                "None_2",
                "größe",
                "__",
                "___IRJIT_KERNELS",
                "x_y"
            ]
        );
    }
}
