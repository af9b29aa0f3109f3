//! The IR text of a macro call, and where each part of it was written.

use irjit_abi::trap::Position;
use irjit_ir::embedded::Embedded;
use irjit_ir::{Diagnostic, Program, Source, Span};
use std::path::{Path, PathBuf};
use std::{env, thread};
use syn::LitStr;

/// The front end's limits keep it within this. rustc's own stack may be nearly used up.
const STACK_SIZE: usize = 128 << 20;

pub(crate) struct Text {
    pub(crate) embedded: Embedded,
    /// The absolute path of an included file.
    pub(crate) path: Option<String>,
}

impl Text {
    pub(crate) fn inline(literal: &LitStr) -> Self {
        // An editor's macro server may know neither the file nor the place.
        let span = literal.span().unwrap();
        let at = Position { line: span.line().max(1) as u32, column: span.column().max(1) as u32 };
        let token = literal.token().to_string();
        Self { embedded: Embedded::literal(&token, &literal.value(), &span.file(), at), path: None }
    }

    pub(crate) fn included(literal: &LitStr) -> syn::Result<Self> {
        let fail = |message: String| syn::Error::new(literal.span(), message);
        let given = literal.value();
        let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
        let path = std::path::absolute(root.join(&given)).unwrap_or_default();
        let bytes = Source::read_file(&path).map_err(|error| {
            fail(format!("cannot read `{given}`, relative to the crate's Cargo.toml: {error}"))
        })?;
        // Cargo runs rustc in the folder to which its own messages are relative.
        let shown = env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
        let name = shown.and_then(Path::to_str).unwrap_or(&given);
        let source = Source::from_bytes(name, bytes).map_err(fail)?;
        let path = path.to_str().ok_or_else(|| fail(format!("{path:?} is not valid Unicode")))?;
        Ok(Self { embedded: Embedded::file(source), path: Some(path.into()) })
    }

    /// Parses and verifies the IR.
    pub(crate) fn load(&self) -> Result<Program, Vec<Diagnostic>> {
        let load =
            || irjit_ir::load(&self.embedded.source).map_err(|diagnostics| diagnostics.to_vec());
        thread::scope(|scope| {
            match thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, load) {
                Ok(worker) => {
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(_) => load(),
            }
        })
    }

    /// `file:line:column`
    pub(crate) fn place(&self, span: Span) -> String {
        let written = &self.embedded.written;
        let Position { line, column } = written.position(self.embedded.as_written(span));
        format!("{}:{line}:{column}", written.name())
    }

    /// The errors among `diagnostics`, each with its own place and snippet, because a span of
    /// rustc's cannot point into a literal.
    pub(crate) fn errors(&self, diagnostics: Vec<Diagnostic>, literal: &LitStr) -> syn::Error {
        let errors = diagnostics.into_iter().filter(Diagnostic::is_error).map(|error| {
            let rendered = self.embedded.relocate(error).render(&self.embedded.written, false);
            syn::Error::new(literal.span(), rendered.strip_prefix("error: ").unwrap_or(&rendered))
        });
        let all = errors.reduce(|mut all, next| {
            all.combine(next);
            all
        });
        all.expect("IR is refused only for an error")
    }
}
