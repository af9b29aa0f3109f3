//! The expansion of one macro call.
//!
//! The wrappers lie in a private module and are re-exported. None of the user's items is in scope
//! there, so a parameter `N` stays a parameter beside a `const N`. Only the calls of host functions
//! are written outside it.

use crate::input::{Handle, Input};
use crate::text::Text;
use crate::types::{self, MAX_ARITY, Types};
use crate::wrapper::Wrapper;
use crate::{blobs, docs, linked, names, prelowered};
use irjit_ir::interface::{Import, Interface, Provider, Signature};
use irjit_ir::{Diagnostic, Span};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::{BTreeSet, HashMap};

pub(crate) fn expand(input: &Input, text: &Text) -> syn::Result<TokenStream> {
    let program = text.load().map_err(|errors| text.errors(errors, &input.literal))?;
    let mut errors = Vec::new();
    let wrappers = wrappers(&program.interface, input, &mut errors);
    let hosts = hosts(&program.interface, &wrappers, &mut errors);
    if !errors.is_empty() {
        return Err(text.errors(errors, &input.literal));
    }
    let kernels: Vec<_> = wrappers.iter().map(|wrapper| wrapper.kernel).collect();
    let prelowered = prelowered::embed(input, &program, &kernels)?;
    let linked = linked::table(&program, &wrappers);
    Ok(Expansion { input, text, wrappers, hosts, linked, prelowered }.tokens())
}

fn wrappers<'p>(
    interface: &'p Interface,
    input: &Input,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Wrapper<'p>> {
    let mut taken = HashMap::new();
    let mut wrappers = Vec::new();
    for kernel in interface.kernels.iter().filter(|kernel| kernel.public) {
        let name = match kernel.has_weights() {
            true => names::spelling(&kernel.type_name()),
            false => names::spelling(&kernel.name),
        };
        if let Some(first) = taken.insert(name.clone(), kernel.span) {
            let error = Diagnostic::unsupported(kernel.span, format!("a second `{name}` in Rust"));
            let help = "rename one with `attributes {irjit.name = \"…\"}`, or make it private";
            errors.push(error.with_note(first, "the first is here").with_help(help));
        }
        match kernel.without(&kernel.marked_weights()) {
            Ok((params, signature)) if types::functions(&signature).all(types::fits_arity) => {
                let name = names::ident(&name, input.span());
                wrappers.push(Wrapper::new(kernel, &params, signature, name));
            }
            Ok(_) => errors.push(too_long(kernel.span)),
            Err(error) => errors.push(error.clone()),
        }
    }
    wrappers
}

/// The Rust functions that the wrappers may reach.
fn hosts<'p>(
    interface: &'p Interface,
    wrappers: &[Wrapper<'_>],
    errors: &mut Vec<Diagnostic>,
) -> Vec<(&'p Import, &'p Signature)> {
    let reached: BTreeSet<_> = wrappers.iter().flat_map(|each| &each.kernel.imports).collect();
    let mut hosts = Vec::new();
    for import in reached.into_iter().map(|&position| &interface.imports[position]) {
        match &import.provider {
            Provider::Host(Ok(ty)) if types::fits_arity(ty) => hosts.push((import, ty)),
            Provider::Host(Ok(_)) => errors.push(too_long(import.span)),
            Provider::Host(Err(error)) => errors.push(error.clone()),
            _ => {}
        }
    }
    hosts
}

fn too_long(span: Span) -> Diagnostic {
    let what = format!("a callback or function value with over {MAX_ARITY} parameters or results");
    Diagnostic::unsupported(span, what).with_help("pass them in a memref or a vector")
}

/// The lints that a kernel's names and signature can set off even inside another crate's macro.
/// To allow a lint that the user forbids is an error, so this names no others, and no group.
fn allowed_lints() -> TokenStream {
    quote! {
        #[allow(
            clippy::disallowed_names,
            clippy::duplicate_underscore_argument,
            clippy::extra_unused_lifetimes,
            clippy::impl_trait_in_params,
            clippy::too_many_arguments,
            clippy::type_complexity
        )]
    }
}

struct Expansion<'p> {
    input: &'p Input,
    text: &'p Text,
    wrappers: Vec<Wrapper<'p>>,
    hosts: Vec<(&'p Import, &'p Signature)>,
    linked: TokenStream,
    prelowered: Vec<TokenStream>,
}

impl Expansion<'_> {
    fn tokens(&self) -> TokenStream {
        let Self { input, text, wrappers, .. } = self;
        let module = self.module_name();
        let functions = wrappers.iter().enumerate().map(|(position, wrapper)| {
            wrapper.expand(&input.krate, position, &docs::lines(wrapper.kernel, text))
        });
        let names = wrappers.iter().map(|wrapper| &wrapper.name);
        let handle = input.handle.as_ref().map(|Handle { attributes, visibility, name, .. }| {
            quote!(#(#attributes)* #visibility use #module::__IRJIT_KERNELS as #name;)
        });
        let (statics, doc_scope, hosts) = (self.statics(), self.doc_scope(), self.hosts(&module));
        let lints = allowed_lints();
        quote_spanned! {input.span()=>
            #lints
            mod #module {
                #doc_scope
                #statics
                #(#functions)*
            }
            #[allow(clippy::pub_use)]
            pub use #module::{#(#names),*};
            #handle
            #lints
            #hosts
        }
    }

    /// A name that no other macro call in this scope or around it has.
    fn module_name(&self) -> Ident {
        let span = self.input.span();
        let first = self.wrappers.first().map_or("", |wrapper| &wrapper.kernel.name);
        let place = self.input.literal.span().unwrap();
        format_ident!("__irjit_{}_{}", names::spelling(first), place.line(), span = span)
    }

    /// Lets links in the docs name the user's items, but for those called as a parameter is.
    fn doc_scope(&self) -> TokenStream {
        let mut params: BTreeSet<_> = self.wrappers.iter().flat_map(|each| &each.params).collect();
        self.wrappers.iter().for_each(|wrapper| _ = params.remove(&wrapper.name));
        let params = params.into_iter();
        quote!(#[cfg(doc)] use {super::*, ::core::mem::{#(drop as #params),*}};)
    }

    fn statics(&self) -> TokenStream {
        let Self { input: Input { krate, handle, .. }, text, linked, .. } = self;
        let entries = self.wrappers.iter().zip(&self.prelowered).map(|(wrapper, prelowered)| {
            let kernel = wrapper.kernel;
            let (symbol, name) = (kernel.symbol.as_str(), names::spelling(&kernel.name));
            let is_specialized = !kernel.specialized.is_empty();
            let gpu = kernel.uses_gpu.then(|| quote!(.using_gpu(true)));
            quote!(#krate::__private::Entry::new(#symbol, #name, #is_specialized, #prelowered) #gpu)
        });
        let count = entries.len();
        let (ir, blobs) = blobs::embed(krate, text.embedded.source.text());
        let file = text.embedded.source.name();
        let anchors = text.embedded.anchors().map(|places| {
            let (lines, columns) = (places.map(|at| at.line), places.map(|at| at.column));
            quote!([#((#lines, #columns)),*])
        });
        let docs = match handle {
            Some(Handle { docs, .. }) if !docs.is_empty() => quote!(#(#docs)*),
            _ => quote!(#[doc = "These kernels, to compile them ahead of their first calls."]),
        };
        // Naming the file makes cargo rebuild the crate when it changes.
        let path = text.path.iter();
        quote! {
            #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#path);)*
            pub(super) enum __IrjitHosts {}
            static __IRJIT_ENTRIES: [#krate::__private::Entry; #count] = [#(#entries),*];
            #docs
            pub static __IRJIT_KERNELS: #krate::Kernels = unsafe {
                #krate::Kernels::new(
                    #ir, #blobs, #file, &[#(#anchors),*], __IrjitHosts::all, #linked, &__IRJIT_ENTRIES,
                )
            };
        }
    }

    /// Calls each host function from a safe function that is generic over the lifetimes of its
    /// views and function values. So rustc checks its types, that it is safe, and that it can keep
    /// none of its arguments.
    fn hosts(&self, module: &Ident) -> TokenStream {
        let (krate, span) = (&self.input.krate, self.input.span());
        let generic = Types { krate, functions: quote!('a) };
        let erased = Types { krate, functions: quote!('static) };
        let (mut shims, mut hosts) = (Vec::new(), Vec::new());
        for (position, (import, signature)) in self.hosts.iter().enumerate() {
            let (shim, symbol) = (format_ident!("host_{position}"), import.symbol.as_str());
            let name = names::spelling(symbol);
            let function = names::ident(&name, span);
            let args: Vec<_> = (0..signature.params.len())
                .map(|n| format_ident!("__irjit_argument_{n}_of_{name}", span = span))
                .collect();
            let types = signature.params.iter().map(|ty| generic.param(ty, &quote!('_)));
            let (arrow, generics) =
                (generic.arrow(&signature.results), erased.signature(signature));
            shims.push(quote_spanned! {span=>
                fn #shim<'a>(#(#args: #types),*) #arrow { #function(#(#args),*) }
            });
            hosts.push(
                quote!(unsafe { #krate::__private::Host::new::<#generics>(#symbol, Self::#shim) }),
            );
        }
        quote! {
            impl #module::__IrjitHosts {
                #(#shims)*
                fn all() -> #krate::__private::Vec<#krate::__private::Host> {
                    ::core::convert::From::from([#(#hosts),*])
                }
            }
        }
    }
}
