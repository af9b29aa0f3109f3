//! The expansion of one macro call.
//!
//! The wrappers lie in a private module and are re-exported. None of the user's items is in scope
//! there, so a parameter `N` stays a parameter beside a `const N`. Only the calls of host functions
//! are written outside it.

use crate::generics::Generics;
use crate::input::{Handle, Input};
use crate::prelowered::Embedded;
use crate::types::{self, MAX_ARITY, Types};
use crate::wrapper::Wrapper;
use crate::{blobs, docs, linked, names, prelowered};
use irjit_abi::origin::Origin;
use irjit_ir::interface::{Import, Interface, Provider, Signature};
use irjit_ir::{Diagnostic, Program, Span, generic};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use std::collections::{BTreeSet, HashMap};

pub(crate) fn expand(input: &Input) -> syn::Result<TokenStream> {
    let text = &input.text;
    let programs = text.load().map_err(|errors| text.errors(errors))?;
    let generics = &Generics { parameters: &text.arguments.parameters, span: input.span() };
    let mut errors = Vec::new();
    let wrappers = wrappers(&programs, generics, &mut errors);
    let mut instances = Vec::new();
    for program in &programs {
        if errors.is_empty() {
            let hosts = hosts(&program.interface, &wrappers, &mut errors);
            instances.push(Instance { program, hosts });
        }
    }
    if !errors.is_empty() {
        return Err(text.errors(errors));
    }
    Ok(Expansion { input, generics, wrappers, instances }.tokens())
}

fn wrappers<'p>(
    programs: &'p [Program],
    generics: &'p Generics<'p>,
    errors: &mut Vec<Diagnostic>,
) -> Vec<Wrapper<'p>> {
    let mut taken = HashMap::new();
    let mut wrappers = Vec::new();
    for kernel in programs[0].interface.kernels.iter().filter(|kernel| kernel.public) {
        let name = match kernel.has_weights() {
            true => names::spelling(&kernel.type_name()),
            false => names::spelling(&kernel.name),
        };
        if let Some(first) = taken.insert(name.clone(), kernel.span) {
            let error = Diagnostic::unsupported(kernel.span, format!("a second `{name}` in Rust"));
            let help = "rename one with `attributes {irjit.name = \"…\"}`, or make it private";
            errors.push(error.with_note(first, "the first is here").with_help(help));
        }
        match generic::signature(kernel, programs) {
            Ok(signature) if types::functions(&signature).all(types::fits_arity) => {
                let name = names::ident(&name, generics.span);
                wrappers.push(Wrapper::new(kernel, generics, signature, name));
            }
            Ok(_) => errors.push(too_long(kernel.span)),
            Err(error) => errors.push(error),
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
    generics: &'p Generics<'p>,
    wrappers: Vec<Wrapper<'p>>,
    instances: Vec<Instance<'p>>,
}

/// The module for one combination of types. All have the same functions.
struct Instance<'p> {
    program: &'p Program,
    hosts: Vec<(&'p Import, &'p Signature)>,
}

impl Expansion<'_> {
    fn tokens(&self) -> TokenStream {
        let Self { input, generics, wrappers, instances } = self;
        let module = self.module_name();
        let functions = wrappers.iter().enumerate().map(|(position, wrapper)| {
            wrapper.expand(
                &input.krate,
                position,
                &docs::lines(wrapper.kernel, instances[0].program),
            )
        });
        let kernels: Vec<_> = wrappers.iter().map(|wrapper| wrapper.kernel).collect();
        let traits =
            generics.declarations(&kernels, &Types { krate: &input.krate, functions: quote!() });
        let names = wrappers.iter().map(|wrapper| wrapper.name.clone());
        let names = names.chain(kernels.iter().flat_map(|kernel| generics.traits(kernel)));
        let handle = input.handle.as_ref().map(|Handle { attributes, visibility, name, .. }| {
            quote!(#(#attributes)* #visibility use #module::__IRJIT_KERNELS as #name;)
        });
        let (statics, doc_scope, lints) = (self.statics(), self.doc_scope(), allowed_lints());
        let hosts = (0..instances.len()).map(|number| self.hosts(&module, number));
        quote_spanned! {input.span()=>
            #lints
            mod #module {
                #doc_scope
                #statics
                #traits
                #(#functions)*
            }
            #[allow(clippy::pub_use)]
            pub use #module::{#(#names),*};
            #handle
            #(#lints #hosts)*
        }
    }

    /// A name that no other macro call in this scope or around it has.
    fn module_name(&self) -> Ident {
        let span = self.input.span();
        let first = self.wrappers.first().map_or("", |wrapper| &wrapper.kernel.name);
        let place = self.input.text.arguments.site.unwrap();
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
        let Input { krate, text, handle } = self.input;
        let (count, instances) = (self.wrappers.len(), self.instances.len());
        let entries = self.instances.iter().map(|instance| self.entries(instance.program));
        let (ir, blobs) = blobs::embed(krate, text.source().text());
        let Origin { files, anchors } = text.source().origin();
        let anchors = anchors.iter().map(|((line, column), file, (file_line, file_column))| {
            quote!(((#line, #column), #file, (#file_line, #file_column)))
        });
        let anchors = quote!(&[#(#anchors),*]);
        let mut modules =
            self.instances.iter().enumerate().map(|(number, Instance { program, .. })| {
                let linked = linked::table(program, &self.wrappers);
                let bindings = program.source.bindings().iter().map(|binding| {
                    let (name, ty) =
                        (binding.name(), format_ident!("{}", format!("{:?}", binding.ty)));
                    quote!((#name, #krate::__private::Scalar::#ty))
                });
                quote! {
                    unsafe {
                        #krate::Kernels::new(
                            &__IRJIT_TEXT,
                            &[#(#bindings),*],
                            __IrjitHosts::<#number>::all,
                            #linked,
                            &__IRJIT_ENTRIES[#number],
                        )
                    }
                }
            });
        let first = modules.next();
        let docs = match handle {
            Some(Handle { docs, .. }) if !docs.is_empty() => quote!(#(#docs)*),
            _ => quote!(#[doc = "These kernels, to compile them ahead of their first calls."]),
        };
        let (tracking, others) = (text.inputs.tracking(), instances - 1);
        quote! {
            #tracking
            pub(super) enum __IrjitHosts<const INSTANCE: ::core::primitive::usize> {}
            const __IRJIT_TEXT: #krate::__private::MacroText = #krate::__private::MacroText {
                ir: #ir, blobs: #blobs, files: &[#(#files),*], anchors: #anchors,
            };
            static __IRJIT_ENTRIES: [[#krate::__private::Entry; #count]; #instances] = [#(#entries),*];
            static __IRJIT_OTHERS: [#krate::Kernels; #others] = [#(#modules),*];
            #docs
            pub static __IRJIT_KERNELS: #krate::Kernels = #krate::Kernels::followed_by(#first, &__IRJIT_OTHERS);
        }
    }

    /// The entry points of one instance, as an array.
    fn entries(&self, program: &Program) -> TokenStream {
        let krate = &self.input.krate;
        let kernels: Vec<_> = program.interface.kernels.iter().filter(|it| it.public).collect();
        let prelowered = prelowered::embed(self.input, program, &kernels);
        let entries = kernels.iter().zip(prelowered).map(|(kernel, Embedded { generic, listed })| {
            let (symbol, mut name) = (kernel.symbol.as_str(), names::spelling(&kernel.name));
            let types = kernel.type_parameters.iter().map(|&at| program.source.bindings()[at].ty.rust_name());
            if !kernel.type_parameters.is_empty() {
                name += &format!("::<{}>", Vec::from_iter(types).join(", "));
            }
            let is_specialized = !kernel.specialized.is_empty();
            let gpu = kernel.uses_gpu.then(|| quote!(.using_gpu(true)));
            let listing = (!listed.is_empty()).then(|| {
                let (count, fixes_all) = (listed.len(), kernel.variants[0].0.len() == kernel.specialized.len());
                let listed = quote!(static LISTED: [#krate::__private::Listed; #count] = [#(#listed),*];);
                quote!(.listing({ #listed &LISTED }, #fixes_all))
            });
            quote!(#krate::__private::Entry::new(#symbol, #name, #is_specialized, #generic) #gpu #listing)
        });
        quote!([#(#entries),*])
    }

    /// Calls each host function from a safe function that is generic over the lifetimes of its
    /// views and function values. So rustc checks its types, that it is safe, and that it can keep
    /// none of its arguments.
    fn hosts(&self, module: &Ident, number: usize) -> TokenStream {
        let (krate, span) = (&self.input.krate, self.input.span());
        let generic = Types { krate, functions: quote!('a) };
        let erased = Types { krate, functions: quote!('static) };
        let (mut shims, mut hosts) = (Vec::new(), Vec::new());
        for (position, (import, signature)) in self.instances[number].hosts.iter().enumerate() {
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
            impl #module::__IrjitHosts<#number> {
                #(#shims)*
                fn all() -> #krate::__private::Vec<#krate::__private::Host> {
                    ::core::convert::From::from([#(#hosts),*])
                }
            }
        }
    }
}
