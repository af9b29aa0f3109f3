//! Large constants go into the binary as bytes, which the text and all artifacts refer to.

use irjit_ir::blobs::{Blob, find};
use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::quote;

/// The text without its blobs' digits, and a slice of the runtime's type `Blob`.
pub(crate) fn embed(krate: &TokenTree, text: &str) -> (String, TokenStream) {
    let (mut rest, mut blobs, mut done) = (String::new(), Vec::new(), 0);
    for Blob { digits, is_upper_case, bytes } in find(text) {
        rest += &text[done..digits.start];
        done = digits.end;
        let (at, len, literal) = (rest.len(), bytes.len(), Literal::byte_string(&bytes));
        blobs.push(quote!({
            static BYTES: #krate::__private::Aligned<#len> = #krate::__private::Aligned(*#literal);
            #krate::__private::Blob { at: #at, is_upper_case: #is_upper_case, bytes: &BYTES.0 }
        }));
    }
    (rest + &text[done..], quote!(&[#(#blobs),*]))
}
