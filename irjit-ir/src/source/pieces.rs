//! Text that is put together from string literals and files, and where each part was written.

use super::{Source, Span};
use irjit_abi::origin::Origin;
use irjit_abi::trap::Position;
use std::sync::Arc;

/// A stretch of the text that runs as its file does.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// Where in the text it begins.
    start: u32,
    /// The file or the literal as it was written, which has no pieces itself.
    written: Source,
    /// Where in that it begins.
    offset: u32,
}

impl Source {
    /// The string literal that is spelled `token`, stands for `value`, and begins at `at` in `file`.
    pub fn literal(token: &str, value: &str, file: &str, at: Position) -> Self {
        let open = token.find('"').map_or(0, |quote| quote + 1);
        let written = token.get(open..token.rfind('"').unwrap_or(0)).unwrap_or_default();
        let start = Position { column: at.column + open as u32, ..at };
        let source = |text: &str| Self::new(file, text).starting_at(start);
        if token.starts_with('r') {
            return source(value);
        }
        let (offsets, written) = (escapes(written, value), source(written));
        let piece = |(start, offset)| Piece { start, written: written.clone(), offset };
        Self { pieces: offsets.into_iter().map(piece).collect(), ..source(value) }
    }

    /// The texts of `parts`, one after the other.
    pub fn joined(parts: &[Self]) -> Self {
        let (mut text, mut pieces) = (String::new(), Vec::new());
        for part in parts {
            let shift = |piece: Piece| Piece { start: piece.start + text.len() as u32, ..piece };
            pieces.extend(part.pieces().into_iter().map(shift));
            text += part.text();
        }
        let whole = Self::new(parts.first().map_or("", Self::name), text);
        Self { pieces: pieces.into(), ..whole }
    }

    fn pieces(&self) -> Vec<Piece> {
        match &*self.pieces {
            [] => vec![Piece { start: 0, written: self.clone(), offset: 0 }],
            pieces => pieces.to_vec(),
        }
    }

    /// The file or the literal in which `span` begins, and the span in that.
    pub fn as_written(&self, span: Span) -> (&Self, Span) {
        let find = |offset: u32| {
            let after = self.pieces.partition_point(|piece| piece.start <= offset);
            let piece = self.pieces[..after].last()?;
            Some((&piece.written, piece.offset + (offset - piece.start)))
        };
        let Some((written, start)) = find(span.start) else { return (self, span) };
        let end = find(span.end).filter(|(other, _)| Arc::ptr_eq(&other.text, &written.text));
        (written, Span { start, end: end.map_or(written.text().len() as u32, |(_, end)| end) })
    }

    /// The map from places in the text to places in files.
    pub fn origin(&self) -> Origin {
        let mut origin = Origin::default();
        let at = |offset| Span { start: offset, end: offset };
        let pair = |Position { line, column }| (line, column);
        for Piece { start, written, offset } in self.pieces() {
            let known = origin.files.iter().position(|file| file == written.name());
            let file = known.unwrap_or(origin.files.len());
            origin.files.extend(known.is_none().then(|| written.name().to_owned()));
            let (in_text, in_file) =
                (self.position_in_text(at(start)), written.position(at(offset)));
            origin.anchors.push((pair(in_text), file, pair(in_file)));
        }
        origin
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
    use super::*;

    #[test]
    fn each_part_of_a_joined_text_keeps_its_place() {
        let literal =
            Source::literal(r#""c\td""#, "c\td", "lib.rs", Position { line: 7, column: 3 });
        let source = Source::joined(&[Source::new("a.mlir", "a\nb"), Source::new("", ""), literal]);
        for (letter, place) in [('b', "a.mlir:2:1"), ('c', "lib.rs:7:4"), ('d', "lib.rs:7:7")] {
            let at = source.text().find(letter).unwrap();
            let span = Span::new(at..at + 1);
            assert_eq!(source.place(span), place);
            assert_eq!(source.origin().place(source.position_in_text(span)), place);
        }
    }

    #[test]
    fn offsets_meet_again_after_each_escape() {
        let offsets = escapes("a\\\"b\\u{e9}\\\n   c\\x41d", "a\"b\u{e9}cAd");
        assert_eq!(offsets, [(0, 0), (2, 3), (5, 10), (5, 15), (7, 20)]);
    }
}
