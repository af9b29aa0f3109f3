//! IR text, and positions in it.

use irjit_abi::trap::Position;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// The span of these bytes. Sources are limited in size, so that offsets fit.
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    /// The bytes, for slicing.
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// MLIR text with the name of its file. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Source {
    name: Arc<str>,
    start: Position,
    text: Arc<Text>,
}

#[derive(Debug)]
struct Text {
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// The whole of a file.
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        let text = Arc::new(Text { text: text.into(), line_starts: OnceLock::new() });
        Self { name: name.into(), start: Position { line: 1, column: 1 }, text }
    }

    /// A file's bytes as an editor saved them, or why they are not MLIR text.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, String> {
        let text = String::from_utf8(bytes).map_err(|error| format!("{name}: {error}"))?;
        Ok(Self::new(name, text))
    }

    /// Says that the text begins at `start` in its file, as a macro's string does.
    pub fn starting_at(self, start: Position) -> Self {
        Self { start, ..self }
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where in its file the text begins.
    pub fn start(&self) -> Position {
        self.start
    }

    /// The text.
    pub fn text(&self) -> &str {
        &self.text.text
    }

    /// Where `span` begins, counted from the start of the text.
    pub fn position_in_text(&self, span: Span) -> Position {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= span.start);
        let before = self.text().get(starts[line - 1] as usize..span.start as usize);
        Position { line: line as u32, column: before.map_or(0, |s| s.chars().count()) as u32 + 1 }
    }

    /// Where `span` begins in the file.
    pub fn position(&self, span: Span) -> Position {
        self.position_in_text(span).within(self.start)
    }

    /// The bytes of the line on which `offset` lies, without its ending.
    pub fn line_at(&self, offset: u32) -> Range<usize> {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        let start = starts[line - 1] as usize;
        let end = starts.get(line).map_or(self.text().len(), |&next| next as usize);
        start..start + self.text()[start..end].trim_end_matches(['\r', '\n']).len()
    }

    fn line_starts(&self) -> &[u32] {
        self.text.line_starts.get_or_init(|| {
            let breaks = self.text().match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(breaks).collect()
        })
    }
}
