//! The C functions that a module declares. They are linked as an `extern` block's are, because
//! those of a static library or of the program itself cannot be looked up at run time.

use crate::prelowered::cfg;
use crate::wrapper::Wrapper;
use irjit_abi::platform::Platform;
use irjit_ir::Program;
use irjit_ir::interface::{Convention, Provider};
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use std::collections::BTreeSet;

/// An expression that lists the C functions that `wrappers` may reach, each with its symbol.
pub(crate) fn table(program: &Program, wrappers: &[Wrapper<'_>]) -> TokenStream {
    let symbols = symbols(program, wrappers);
    if symbols.is_empty() {
        return quote!(&[]);
    }
    let symbols: Vec<_> = symbols.iter().collect();
    let functions: Vec<_> = (0..symbols.len()).map(|n| format_ident!("function_{n}")).collect();
    // Where kernels do not run, the crate must still link.
    let runs_kernels = cfg(&Platform::predicate_of_all());
    quote! {{
        #runs_kernels
        unsafe extern "C" {
            #(#[link_name = #symbols] fn #functions();)*
        }
        &[#(#runs_kernels (#symbols, #functions)),*]
    }}
}

fn symbols(
    Program { module, interface, .. }: &Program,
    wrappers: &[Wrapper<'_>],
) -> BTreeSet<String> {
    let declarations = module.symbols(module.root);
    let is_bare = interface.convention == Some(Convention::BarePointer);
    let reached = wrappers.iter().flat_map(|wrapper| &wrapper.kernel.imports);
    reached
        .map(|&position| &interface.imports[position])
        .filter(|import| matches!(import.provider, Provider::C))
        .filter_map(|import| {
            let attrs = &module[*declarations.get(&import.symbol)?].attrs;
            let has_interface = attrs.has("llvm.emit_c_interface") && !is_bare;
            Some(format!("{}{}", if has_interface { "_mlir_ciface_" } else { "" }, import.symbol))
        })
        // rustc gives some other names a meaning of its own. Those are looked up at run time.
        .filter(|name| {
            !name.is_empty() && name.chars().all(|c| c == '_' || c.is_ascii_alphanumeric())
        })
        .collect()
}
