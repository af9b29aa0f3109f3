//! The IR text of a macro call, and the files and variables that it comes from.

use irjit_abi::trap::Position;
use irjit_ir::embedded::{Arguments, Kind, Surroundings, Token};
use irjit_ir::{Diagnostic, Program, Source};
use proc_macro2::{Delimiter, Literal, Span, TokenStream, TokenTree};
use quote::quote;
use std::path::{Path, PathBuf};
use std::{env, thread};
use syn::Lit;

/// The front end's limits keep it within this. rustc's own stack may be nearly used up.
const STACK_SIZE: usize = 128 << 20;

pub(crate) struct Text {
    pub(crate) arguments: Arguments<Span>,
    pub(crate) inputs: Inputs,
}

/// What has been read, besides the macro's tokens.
#[derive(Default)]
pub(crate) struct Inputs {
    paths: Vec<String>,
    variables: Vec<String>,
}

impl Text {
    /// The text, whichever the instance.
    pub(crate) fn source(&self) -> &Source {
        &self.arguments.instances[0]
    }

    /// Parses and verifies each instance. The first that fails would mostly speak for the others.
    pub(crate) fn load(&self) -> Result<Vec<Program>, Vec<Diagnostic>> {
        let instances = &self.arguments.instances;
        let load = || instances.iter().map(irjit_ir::load).collect::<Result<_, _>>();
        let loaded = thread::scope(|scope| {
            match thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, load) {
                Ok(worker) => {
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(_) => load(),
            }
        });
        loaded.map_err(|diagnostics| diagnostics.to_vec())
    }

    /// The errors among `diagnostics`, each with its own place and snippet, because a span of
    /// rustc's cannot point into a literal.
    pub(crate) fn errors(&self, diagnostics: Vec<Diagnostic>) -> syn::Error {
        let errors = diagnostics.into_iter().filter(Diagnostic::is_error).map(|error| {
            let rendered = error.render(self.source(), false);
            let message = rendered.strip_prefix("error: ").unwrap_or(&rendered);
            syn::Error::new(self.arguments.site, message)
        });
        let all = errors.reduce(|mut all, next| {
            all.combine(next);
            all
        });
        all.expect("IR is refused only for an error")
    }
}

impl Inputs {
    /// Items that name them all, so that cargo rebuilds the crate when one changes.
    pub(crate) fn tracking(&self) -> TokenStream {
        let Self { paths, variables } = self;
        quote! {
            #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#paths);)*
            #(const _: &::core::primitive::str = ::core::env!(#variables);)*
        }
    }
}

impl Surroundings<Span> for Inputs {
    fn read(&mut self, given: &Path, beside: Option<&Span>) -> Result<Source, String> {
        let folder = match beside.filter(|_| given.is_relative()) {
            Some(span) => {
                let file = span.unwrap().local_file().ok_or("this call lies in no file")?;
                file.parent().map(Path::to_owned).unwrap_or_default()
            }
            None => env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default(),
        };
        let path = std::path::absolute(folder.join(given)).unwrap_or_default();
        let bytes = Source::read_file(&path).map_err(|error| error.to_string())?;
        // Cargo runs rustc in the folder to which its own messages are relative.
        let shown = env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
        let source = Source::from_bytes(&shown.unwrap_or(given).to_string_lossy(), bytes)?;
        self.paths.push(path.to_str().ok_or("its path is not valid Unicode")?.into());
        Ok(source)
    }

    fn variable(&mut self, name: &str) -> Option<String> {
        env::var(name).ok().inspect(|_| self.variables.push(name.into()))
    }
}

/// The tokens, without the invisible brackets around a fragment of a `macro_rules!`.
pub(crate) fn visible(tokens: TokenStream) -> Vec<TokenTree> {
    let open = |tree| match tree {
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => visible(group.stream()),
        tree => vec![tree],
    };
    tokens.into_iter().flat_map(open).collect()
}

pub(crate) fn token(tree: &TokenTree) -> Token<Span> {
    let kind = match tree {
        TokenTree::Group(group) => Kind::Group(visible(group.stream()).iter().map(token).collect()),
        TokenTree::Ident(word) => Kind::Word(word.to_string()),
        TokenTree::Punct(punct) => Kind::Punct(punct.as_char()),
        TokenTree::Literal(token) => literal(token),
    };
    Token(kind, tree.span())
}

fn literal(token: &Literal) -> Kind<Span> {
    // An editor's macro server may know neither the file nor the place.
    let span = token.span().unwrap();
    let at = Position { line: span.line().max(1) as u32, column: span.column().max(1) as u32 };
    let other = |value: &str| Kind::Literal(Source::new(&span.file(), value).starting_at(at));
    match Lit::new(token.clone()) {
        Lit::Str(it) => {
            Kind::Str(Source::literal(&token.to_string(), &it.value(), &span.file(), at))
        }
        Lit::Char(it) => other(&it.value().to_string()),
        Lit::Int(it) => other(it.base10_digits()),
        Lit::Float(it) => other(it.base10_digits()),
        _ => Kind::Word(token.to_string()),
    }
}
