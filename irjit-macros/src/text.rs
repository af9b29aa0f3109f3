//! The IR text of a macro call, and where each part of it was written.

use irjit_abi::trap::Position;
use irjit_ir::{Diagnostic, Program, Source, Span};
use std::path::{Path, PathBuf};
use std::{env, fs, thread};
use syn::LitStr;

/// The front end's limits keep it within this. rustc's own stack may be nearly used up.
const STACK_SIZE: usize = 128 << 20;

pub(crate) struct Text {
    /// The IR.
    pub(crate) source: Source,
    /// The absolute path of an included file.
    pub(crate) path: Option<String>,
    /// The IR as it stands in its file, which differs where a string literal has escapes.
    written: Source,
    /// The offsets in `source` and in `written` at the start, and after each escape.
    offsets: Vec<(u32, u32)>,
}

impl Text {
    pub(crate) fn inline(literal: &LitStr) -> Self {
        let token = literal.token().to_string();
        let open = token.find('"').map_or(0, |quote| quote + 1);
        let written = token.get(open..token.rfind('"').unwrap_or(0)).unwrap_or_default();
        // An editor's macro server may know neither the file nor the place.
        let span = literal.span().unwrap();
        let start = Position {
            line: span.line().max(1) as u32,
            column: (span.column().max(1) + open) as u32,
        };
        let source = |text: &str| Source::new(&span.file(), text).starting_at(start);
        let value = literal.value();
        let offsets = if token.starts_with('r') { vec![(0, 0)] } else { escapes(written, &value) };
        Self { source: source(&value), path: None, written: source(written), offsets }
    }

    pub(crate) fn included(literal: &LitStr) -> syn::Result<Self> {
        let fail = |message: String| syn::Error::new(literal.span(), message);
        let given = literal.value();
        let root = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
        let path = std::path::absolute(root.join(&given)).unwrap_or_default();
        let bytes = fs::read(&path).map_err(|error| {
            fail(format!("cannot read `{given}`, relative to the crate's Cargo.toml: {error}"))
        })?;
        // Cargo runs rustc in the folder to which its own messages are relative.
        let shown = env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
        let name = shown.and_then(Path::to_str).unwrap_or(&given);
        let source = Source::from_bytes(name, bytes).map_err(fail)?;
        let path = path.to_str().ok_or_else(|| fail(format!("{path:?} is not valid Unicode")))?;
        Ok(Self { written: source.clone(), source, path: Some(path.into()), offsets: vec![(0, 0)] })
    }

    /// Parses and verifies the IR.
    pub(crate) fn load(&self) -> Result<Program, Vec<Diagnostic>> {
        let load = || irjit_ir::load(&self.source).map_err(|diagnostics| diagnostics.to_vec());
        thread::scope(|scope| {
            match thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, load) {
                Ok(worker) => {
                    worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                }
                Err(_) => load(),
            }
        })
    }

    fn as_written(&self, span: Span) -> Span {
        let shift = |offset: u32| {
            let after = self.offsets.partition_point(|&(in_source, _)| in_source <= offset);
            let (in_source, in_written) = self.offsets[after - 1];
            in_written + (offset - in_source)
        };
        Span { start: shift(span.start), end: shift(span.end) }
    }

    /// `file:line:column`
    pub(crate) fn place(&self, span: Span) -> String {
        let Position { line, column } = self.written.position(self.as_written(span));
        format!("{}:{line}:{column}", self.written.name())
    }

    /// The lines and columns, in the IR and in the file, from which the two run side by side.
    pub(crate) fn anchors(&self) -> impl Iterator<Item = [Position; 2]> {
        let at = |offset| Span { start: offset, end: offset };
        self.offsets.iter().map(move |&(in_source, in_written)| {
            [self.source.position_in_text(at(in_source)), self.written.position(at(in_written))]
        })
    }

    /// The errors among `diagnostics`, each with its own place and snippet, because a span of
    /// rustc's cannot point into a literal.
    pub(crate) fn errors(&self, diagnostics: Vec<Diagnostic>, literal: &LitStr) -> syn::Error {
        let errors = diagnostics.into_iter().filter(Diagnostic::is_error).map(|mut error| {
            error.span = self.as_written(error.span);
            error.notes.iter_mut().for_each(|(span, _)| *span = self.as_written(*span));
            let rendered = error.render(&self.written, false);
            syn::Error::new(literal.span(), rendered.strip_prefix("error: ").unwrap_or(&rendered))
        });
        let all = errors.reduce(|mut all, next| {
            all.combine(next);
            all
        });
        all.expect("IR is refused only for an error")
    }
}

/// The offsets in a string's `value` and in the text `written` for it, at the start and after each
/// escape.
fn escapes(written: &str, value: &str) -> Vec<(u32, u32)> {
    let mut offsets = vec![(0, 0)];
    let (mut in_value, mut rest) = (0, written);
    while let Some((plain, escape)) = rest.split_once('\\') {
        in_value += plain.len();
        let len = match escape.as_bytes().first() {
            Some(b'x') => 3,
            Some(b'u') => escape.find('}').map_or(1, |brace| brace + 1),
            Some(b'\n' | b'\r') => {
                escape.len() - escape.trim_start_matches([' ', '\t', '\n', '\r']).len()
            }
            _ => 1,
        };
        if !escape.starts_with(['\n', '\r']) {
            let character = value.get(in_value..).and_then(|rest| rest.chars().next());
            in_value += character.map_or(0, char::len_utf8);
        }
        rest = escape.get(len..).unwrap_or_default();
        offsets.push((in_value as u32, (written.len() - rest.len()) as u32));
    }
    offsets
}

#[cfg(test)]
mod tests {
    #[test]
    fn offsets_meet_again_after_each_escape() {
        let offsets = super::escapes("a\\\"b\\u{e9}\\\n   c\\x41d", "a\"b\u{e9}cAd");
        assert_eq!(offsets, [(0, 0), (2, 3), (5, 10), (5, 15), (7, 20)]);
    }
}
