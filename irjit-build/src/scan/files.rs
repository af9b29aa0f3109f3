//! Walks a package's module tree as rustc does, and notes what each file imports and calls.

use crate::package::Package;
use irjit_ir::embedded::{Kind, Token as Argument};
use irjit_ir::{Source, Span};
use proc_macro2::{TokenStream, TokenTree};
use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Lit, Meta, Token, UseTree};

/// What matters of one source file.
pub(super) struct RustFile {
    pub path: PathBuf,
    pub source: Source,
    /// The bytes at its start that the parser did not see.
    skipped: usize,
    pub syntax_error: Option<(Span, String)>,
    pub imports: Vec<Import>,
    /// The modules and the macros that it defines.
    pub modules: Vec<String>,
    pub macros: Vec<String>,
    pub sites: Vec<Site>,
}

impl RustFile {
    fn span(&self, span: proc_macro2::Span) -> Span {
        let bytes = span.byte_range();
        Span::new(bytes.start + self.skipped..bytes.end + self.skipped)
    }

    /// Some of its tokens, as the reader of a macro's arguments takes them.
    pub fn arguments(&self, tokens: TokenStream) -> Vec<Argument<Span>> {
        let convert = |tree: TokenTree| {
            let span = self.span(tree.span());
            let kind = match tree {
                TokenTree::Group(group) => Kind::Group(self.arguments(group.stream())),
                TokenTree::Ident(word) => Kind::Word(word.to_string()),
                TokenTree::Punct(punct) => Kind::Punct(punct.as_char()),
                TokenTree::Literal(token) => self.literal(Lit::new(token), span),
            };
            Argument(kind, span)
        };
        tokens.into_iter().map(convert).collect()
    }

    fn literal(&self, literal: Lit, span: Span) -> Kind<Span> {
        let (name, at) = (self.source.name(), self.source.position(span));
        let token = &self.source.text()[span.range()];
        let other = |value: &str| Kind::Literal(Source::new(name, value).starting_at(at));
        match literal {
            Lit::Str(it) => {
                // rustc drops the carriage returns before a macro sees its text.
                let [token, value] = [token, &it.value()].map(|it| it.replace("\r\n", "\n"));
                Kind::Str(Source::literal(&token, &value, name, at))
            }
            Lit::Char(it) => other(&it.value().to_string()),
            Lit::Int(it) => other(it.base10_digits()),
            Lit::Float(it) => other(it.base10_digits()),
            _ => Kind::Word(token.to_owned()),
        }
    }
}

/// A `use` or an `extern crate`.
pub(super) struct Import {
    pub path: Vec<String>,
    /// The name that it brings in, or `None` for all those under `path`.
    pub name: Option<String>,
}

/// A call of any macro.
pub(super) struct Site {
    pub path: Vec<String>,
    pub span: Span,
    pub arguments: TokenStream,
}

/// A file to read, and the folder of the modules that it declares.
type Pending = (PathBuf, PathBuf);

/// Each file of each target, once, or its name and why it cannot be read. A module whose file is
/// missing may be off under some `cfg`.
pub(super) fn read_all(package: &Package) -> (Vec<RustFile>, Vec<(PathBuf, String)>) {
    let mut pending: Vec<Pending> = package.targets.iter().rev().map(|path| beside(path)).collect();
    let (mut files, mut unreadable, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    while let Some((path, folder)) = pending.pop() {
        let absence = path.symlink_metadata().err().map(|error| error.kind());
        if matches!(absence, Some(ErrorKind::NotFound | ErrorKind::NotADirectory))
            || !seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()))
        {
            continue;
        }
        match package.read(&path) {
            Ok(source) => {
                let reader = Reader::read(path, source, folder);
                pending.extend(reader.children.into_iter().rev());
                files.push(reader.file);
            }
            Err(reason) => unreadable.push((path, reason)),
        }
    }
    (files, unreadable)
}

/// A file whose modules lie beside it, as those of `lib.rs` and `mod.rs` do.
fn beside(path: &Path) -> Pending {
    (path.to_owned(), path.parent().unwrap_or(path).to_owned())
}

struct Reader {
    file: RustFile,
    /// The folder of the modules that are declared here.
    folder: PathBuf,
    /// The folder to which a `#[path]` is relative here.
    path_base: PathBuf,
    children: Vec<Pending>,
}

impl Reader {
    fn read(path: PathBuf, source: Source, folder: PathBuf) -> Self {
        let text = source.text();
        let is_script = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
        let text = if is_script { text.trim_start_matches(|it| it != '\n') } else { text };
        let (skipped, parsed) = (source.text().len() - text.len(), syn::parse_str(text));
        let path_base = beside(&path).1;
        let (imports, modules, macros, sites) = Default::default();
        let file =
            RustFile { path, source, skipped, syntax_error: None, imports, modules, macros, sites };
        let mut reader = Self { file, folder, path_base, children: Vec::new() };
        match parsed {
            Ok(syntax) => reader.visit_file(&syntax),
            Err(error) => {
                reader.file.syntax_error =
                    Some((reader.file.span(error.span()), error.to_string()));
            }
        }
        reader
    }

    fn import(&mut self, mut path: Vec<String>, tree: &UseTree) {
        let (last, rename) = match tree {
            UseTree::Path(step) => {
                path.push(name_of(&step.ident));
                return self.import(path, &step.tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|item| self.import(path.clone(), item));
            }
            UseTree::Glob(_) => return self.file.imports.push(Import { path, name: None }),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(name_of(&rename.rename))),
        };
        path.extend((last != "self").then(|| name_of(last)));
        let name = rename.or_else(|| path.last().cloned());
        self.file.imports.push(Import { path, name });
    }

    fn call(&mut self, path: Vec<String>, span: proc_macro2::Span, arguments: TokenStream) {
        if path.last().is_some_and(|name| name == "include")
            && let Some(TokenTree::Literal(token)) = arguments.clone().into_iter().next()
            && let Lit::Str(included) = Lit::new(token)
        {
            self.children.push(beside(&beside(&self.file.path).1.join(included.value())));
        }
        let span = self.file.span(span);
        self.file.sites.push(Site { path, span, arguments: arguments.clone() });
        self.search(arguments);
    }

    /// Looks through another macro's arguments or body, which need not be Rust.
    fn search(&mut self, tokens: TokenStream) {
        if let Ok(items) = syn::parse2::<syn::File>(tokens.clone()) {
            return self.visit_file(&items);
        }
        let tokens: Vec<TokenTree> = tokens.into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            let TokenTree::Group(group) = token else { continue };
            match &tokens[..at] {
                [before @ .., TokenTree::Ident(name), bang] if is_punct(bang, '!') => {
                    self.call(path_ending(before, name), name.span(), group.stream());
                }
                _ => self.search(group.stream()),
            }
        }
    }
}

impl Visit<'_> for Reader {
    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        let name = name_of(&module.ident);
        let paths: Vec<_> =
            path_attributes(&module.attrs).map(|it| self.path_base.join(it)).collect();
        let is_moved = module.attrs.iter().any(|attribute| attribute.path().is_ident("path"));
        let inner = self.folder.join(&name);
        if module.content.is_some() {
            let inner = paths.into_iter().next().unwrap_or(inner);
            let folder = std::mem::replace(&mut self.folder, inner.clone());
            let path_base = std::mem::replace(&mut self.path_base, inner);
            visit::visit_item_mod(self, module);
            (self.folder, self.path_base) = (folder, path_base);
        } else {
            self.children.extend(paths.iter().map(|path| beside(path)));
            if !is_moved {
                self.children.push((self.folder.join(format!("{name}.rs")), inner.clone()));
                self.children.push((inner.join("mod.rs"), inner));
            }
        }
        self.file.modules.push(name);
    }

    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(Vec::new(), &item.tree);
    }

    fn visit_item_extern_crate(&mut self, item: &syn::ItemExternCrate) {
        let path = vec![name_of(&item.ident)];
        if item.attrs.iter().any(|attribute| attribute.path().is_ident("macro_use")) {
            self.file.imports.push(Import { path: path.clone(), name: None });
        }
        let name = item.rename.as_ref().map_or(&item.ident, |(_, name)| name);
        self.file.imports.push(Import { path, name: Some(name_of(name)) });
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        self.file.macros.extend(item.ident.as_ref().map(name_of));
        self.visit_macro(&item.mac);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let path = call.path.segments.iter().map(|segment| name_of(&segment.ident)).collect();
        let span = call.path.segments.last().map_or(call.bang_token.span, |last| last.ident.span());
        self.call(path, span, call.tokens.clone());
    }
}

fn name_of(ident: &syn::Ident) -> String {
    ident.unraw().to_string()
}

fn is_punct(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}

/// The path that ends in `last`, given the tokens before it.
fn path_ending(mut before: &[TokenTree], last: &syn::Ident) -> Vec<String> {
    let mut path = vec![name_of(last)];
    while let [rest @ .., TokenTree::Ident(name), first, second] = before
        && is_punct(first, ':')
        && is_punct(second, ':')
    {
        path.insert(0, name_of(name));
        before = rest;
    }
    path
}

/// The files that `#[path = "…"]` names, also within `cfg_attr`.
fn path_attributes(attributes: &[Attribute]) -> impl Iterator<Item = String> {
    fn paths(meta: &Meta) -> Vec<String> {
        match meta {
            Meta::NameValue(pair) if pair.path.is_ident("path") => match &pair.value {
                Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) => vec![path.value()],
                _ => Vec::new(),
            },
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let inner = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
                inner.iter().flatten().skip(1).flat_map(paths).collect()
            }
            _ => Vec::new(),
        }
    }
    attributes.iter().flat_map(|attribute| paths(&attribute.meta))
}
