//! The artifacts that are embedded for a kernel: the build script's, else those in the crate.
//!
//! A macro does not know the target, so it names the files of every platform, each under its
//! `cfg`. The runtime stops the build if none is left and there is no compiler.

use crate::input::Input;
use irjit_abi::artifact::lowered::{FOLDER, FileName, KernelId};
use irjit_abi::platform::Os;
use irjit_ir::Program;
use irjit_ir::interface::Kernel;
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

/// For each of `kernels`, a constant expression of the runtime's type `Prelowered`.
pub(crate) fn embed(
    input: &Input,
    program: &Program,
    kernels: &[&Kernel],
) -> syn::Result<Vec<TokenStream>> {
    let folders: Vec<Folder> = ROOTS.into_iter().filter_map(Folder::under).collect();
    let (krate, module) = (&input.krate, program.digest());
    let digest = Literal::byte_string(&module.0);
    let expression = |kernel: &&Kernel| {
        let artifacts = artifacts(&folders, KernelId { module, symbol: &kernel.symbol });
        let complaint = format!(
            "the pre-lowered code of `{}` is missing or stale, and irjit's `jit` feature is off: \
             run `cargo irjit lower`, with `--target` for another platform",
            kernel.name
        );
        let call = quote_spanned! {input.span()=>
            #krate::__private::Prelowered::new(#digest, &[#(#artifacts),*], #complaint)
        };
        quote!(unsafe { #call })
    };
    Ok(kernels.iter().map(expression).collect())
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
