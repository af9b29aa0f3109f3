//! The artifacts that are embedded for a kernel: the build script's, else those in the crate.
//!
//! A macro does not know the target, so it names the files of every platform, each under its
//! `cfg`. The runtime stops the build if none is left and there is no compiler.

use crate::input::Input;
use irjit_abi::artifact::Digest;
use irjit_abi::artifact::lowered::{FOLDER, FileName, KernelId};
use irjit_abi::platform::Os;
use irjit_ir::Program;
use irjit_ir::generic::suffix;
use irjit_ir::interface::{Boundary, Element, Kernel, Variant};
use proc_macro2::{Literal, TokenStream};
use quote::{quote, quote_spanned};
use std::path::PathBuf;

/// Cargo's variables for the places that may have a folder of artifacts, the preferred one first.
const ROOTS: [&str; 2] = ["OUT_DIR", "CARGO_MANIFEST_DIR"];

struct Folder {
    root: &'static str,
    path: PathBuf,
    files: Vec<FileName>,
}

/// The code that lies ready for one kernel, as constant expressions.
pub(crate) struct Embedded {
    /// Of the runtime's type `Prelowered`.
    pub(crate) generic: TokenStream,
    /// Of the runtime's type `Listed`: the variants that have artifacts.
    pub(crate) listed: Vec<TokenStream>,
}

/// What lies ready for each of `kernels`.
pub(crate) fn embed(input: &Input, program: &Program, kernels: &[&Kernel]) -> Vec<Embedded> {
    let folders: Vec<Folder> = ROOTS.into_iter().filter_map(Folder::under).collect();
    let (krate, module) = (&input.krate, program.digest());
    let embed = |kernel: &&Kernel| {
        let find = |module: Digest| {
            let artifacts = artifacts(&folders, KernelId { module, symbol: &kernel.symbol });
            (Literal::byte_string(&module.0), artifacts)
        };
        let listed = kernel.variants.iter().filter_map(|variant| {
            let ((digest, artifacts), values) =
                (find(variant.digest(module)), values(kernel, variant));
            let prelowered =
                quote!(#krate::__private::Prelowered::optional(#digest, &[#(#artifacts),*]));
            let listed = quote!(unsafe { #krate::__private::Listed::new(#values, #prelowered) });
            (!artifacts.is_empty()).then_some(listed)
        });
        let complaint = format!(
            "the pre-lowered code of `{}`{} is missing or stale, and irjit's `jit` feature is off: \
             run `cargo irjit lower`, with `--target` for another platform",
            kernel.name,
            suffix(program.source.bindings())
        );
        let (digest, artifacts) = find(module);
        let call = match program.is_called(kernel) {
            true => quote_spanned! {input.span()=>
                #krate::__private::Prelowered::new(#digest, &[#(#artifacts),*], #complaint)
            },
            false => quote!(#krate::__private::Prelowered::optional(#digest, &[])),
        };
        Embedded { generic: quote!(unsafe { #call }), listed: listed.collect() }
    };
    kernels.iter().map(embed).collect()
}

/// The slot, the size and the value of each argument that `variant` fixes. Weights have no slots.
fn values(kernel: &Kernel, variant: &Variant) -> TokenStream {
    let weights = kernel.marked_weights();
    let values = variant.0.iter().map(|&(position, value)| {
        let ty = kernel.signature.as_ref().map(|it| &it.params[position]);
        let Ok(Boundary::Value(Element::Scalar(integer))) = ty else {
            unreachable!("only an integer lists values")
        };
        let (slot, size) =
            (position - weights.partition_point(|&it| it < position), integer.size());
        quote!((#slot, #size, #value))
    });
    quote!(&[#(#values),*])
}

impl Folder {
    fn under(root: &'static str) -> Option<Self> {
        let path = PathBuf::from(std::env::var_os(root)?).join(FOLDER);
        Some(Self { root, files: FileName::all_in(&path), path })
    }
}

/// The kernel's whole and current artifacts. For each architecture, they come from one folder.
fn artifacts(folders: &[Folder], kernel: KernelId<'_>) -> Vec<TokenStream> {
    let stem = kernel.stem();
    let mut found: Vec<(&str, &FileName, Option<Os>)> = Vec::new();
    for Folder { root, path, files } in folders {
        let served: Vec<_> = found.iter().map(|(_, file, _)| file.platform.arch).collect();
        let wanted =
            files.iter().filter(|it| it.stem == stem && !served.contains(&it.platform.arch));
        found.extend(
            wanted.filter_map(|file| Some((*root, file, kernel.verify(path, file).ok()?.os))),
        );
    }
    let include = |(root, file, os): (&str, &FileName, Option<Os>)| {
        let (arch, path) = (file.platform.arch.name(), format!("/{FOLDER}/{file}"));
        let os = os.map(|os| cfg(&os.predicate()));
        quote! {
            #[cfg(target_arch = #arch)]
            #os
            ::core::include_bytes!(::core::concat!(::core::env!(#root), #path))
        }
    };
    found.into_iter().map(include).collect()
}

/// The attribute for one of [`irjit_abi::platform`]'s predicates.
pub(crate) fn cfg(predicate: &str) -> TokenStream {
    let predicate: TokenStream = predicate.parse().expect("a predicate is made of tokens");
    quote!(#[cfg(#predicate)])
}
