//! IR that a Rust crate holds, and where each part of it was written.

use crate::{Diagnostic, Source, Span};
use irjit_abi::trap::Position;

/// The text of a macro call: a string literal, or a file.
#[derive(Clone, Debug)]
pub struct Embedded {
    /// The IR.
    pub source: Source,
    /// The IR as it stands in its file, which differs where a string literal has escapes.
    pub written: Source,
    /// The offsets in `source` and in `written` at the start, and after each escape.
    offsets: Vec<(u32, u32)>,
}

impl Embedded {
    /// The whole of a file.
    pub fn file(source: Source) -> Self {
        Self { written: source.clone(), source, offsets: vec![(0, 0)] }
    }

    /// The string literal that is spelled `token`, stands for `value`, and begins at `at` in `file`.
    pub fn literal(token: &str, value: &str, file: &str, at: Position) -> Self {
        let open = token.find('"').map_or(0, |quote| quote + 1);
        let written = token.get(open..token.rfind('"').unwrap_or(0)).unwrap_or_default();
        let start = Position { column: at.column + open as u32, ..at };
        let source = |text: &str| Source::new(file, text).starting_at(start);
        let offsets = if token.starts_with('r') { vec![(0, 0)] } else { escapes(written, value) };
        Self { source: source(value), written: source(written), offsets }
    }

    /// The span in `written` of a span in `source`.
    pub fn as_written(&self, span: Span) -> Span {
        let shift = |offset: u32| {
            let after = self.offsets.partition_point(|&(in_source, _)| in_source <= offset);
            let (in_source, in_written) = self.offsets[after - 1];
            in_written + (offset - in_source)
        };
        Span { start: shift(span.start), end: shift(span.end) }
    }

    /// A diagnostic on `source` as one on `written`.
    pub fn relocate(&self, mut diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.span = self.as_written(diagnostic.span);
        diagnostic.notes.iter_mut().for_each(|(span, _)| *span = self.as_written(*span));
        diagnostic
    }

    /// The lines and columns, in the IR and in the file, from which the two run side by side.
    pub fn anchors(&self) -> impl Iterator<Item = [Position; 2]> {
        let at = |offset| Span { start: offset, end: offset };
        self.offsets.iter().map(move |&(in_source, in_written)| {
            [self.source.position_in_text(at(in_source)), self.written.position(at(in_written))]
        })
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
