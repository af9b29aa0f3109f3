//! IR text, and positions in it.

mod pieces;

use crate::generic::Binding;
use crate::limits::MAX_SOURCE_BYTES;
use encoding_rs::{Encoding, UTF_8};
use irjit_abi::trap::Position;
use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

const BYTE_ORDER_MARK: char = '\u{feff}';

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
    /// None if the text stands in its file as it is.
    pieces: Arc<[pieces::Piece]>,
    bindings: Arc<[Binding]>,
}

#[derive(Debug)]
struct Text {
    text: String,
    saved: Saved,
    line_starts: OnceLock<Vec<u32>>,
    /// The bytes that go on with a character, and so take no column.
    continuations: OnceLock<Vec<u32>>,
}

/// How a text lay in its file.
#[derive(Clone, Copy, Debug, Default)]
struct Saved {
    /// The bytes of its byte order mark.
    mark_len: usize,
    is_utf16: bool,
    /// Whether U+FFFD stands in for bytes that were not text.
    is_lossy: bool,
}

impl Source {
    /// The whole of a file.
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        Self::saved_as(name, text.into(), Saved::default())
    }

    fn saved_as(name: &str, mut text: String, saved: Saved) -> Self {
        if text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        let (line_starts, continuations) = Default::default();
        let text = Arc::new(Text { text, saved, line_starts, continuations });
        let (start, pieces, bindings) = (Position { line: 1, column: 1 }, [].into(), [].into());
        Self { name: name.into(), start, text, pieces, bindings }
    }

    /// The bytes of a file. One beyond the limit is not read, and gives `FileTooLarge`.
    pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        if file.metadata()?.len() > MAX_SOURCE_BYTES as u64 {
            let message = format!("it is beyond the limit of {MAX_SOURCE_BYTES} bytes");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        // A pipe has no length.
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(file.metadata()?.len() as usize)?;
        file.take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A file's bytes as an editor saved them, or why they are not MLIR text.
    pub fn from_bytes(name: &str, bytes: Vec<u8>) -> Result<Self, String> {
        // The name of the producer follows the version.
        if bytes.starts_with(b"ML\xefR") && bytes.get(5..14) == Some(b"StableHLO") {
            return Err(format!(
                "{name} is StableHLO's portable bytecode (VHLO), and irjit reads text: \
                 turn it into text with `stablehlo-translate --deserialize {name} -o text.mlir`"
            ));
        }
        if bytes.starts_with(b"ML\xefR") {
            return Err(format!(
                "{name} is MLIR bytecode, and irjit reads text: \
                 turn it into text with `mlir-opt {name} -o text.mlir`"
            ));
        }
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(format!("{name} is beyond the limit of {MAX_SOURCE_BYTES} bytes"));
        }
        let (decoded, encoding, is_lossy) = UTF_8.decode(&bytes);
        let mark_len = Encoding::for_bom(&bytes).map_or(0, |(_, len)| len);
        let saved = Saved { mark_len, is_utf16: encoding != UTF_8, is_lossy };
        let text = match decoded {
            Cow::Owned(text) => text,
            // A copy would double the memory that a model's weights take.
            Cow::Borrowed(_) => String::from_utf8(bytes).expect("only UTF-8 is borrowed"),
        };
        let has_only_returns = !text.contains('\n') && text.contains('\r');
        let text = if has_only_returns { text.replace('\r', "\n") } else { text };
        Ok(Self::saved_as(name, text, saved))
    }

    /// The parts between `// -----` lines, each at its true place in the file.
    pub fn split(&self) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut add = |range: Range<usize>| {
            let start = self.position(Span::new(range.clone()));
            parts.push(Self::new(&self.name, &self.text()[range]).starting_at(start));
        };
        let (mut start, mut end) = (0, 0);
        for line in self.text().split_inclusive('\n') {
            if line.trim() == "// -----" {
                add(start..end);
                start = end + line.len();
            }
            end += line.len();
        }
        add(start..end);
        parts
    }

    /// Says that the text begins at `start` in its file, as a macro's string does.
    pub fn starting_at(self, start: Position) -> Self {
        Self { start, ..self }
    }

    /// One instance of a generic text.
    pub fn with_bindings(self, bindings: Vec<Binding>) -> Self {
        Self { bindings: bindings.into(), ..self }
    }

    /// What its type parameters stand for.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// The name of the file in which the text begins.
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
        let continuations = self.text.continuations.get_or_init(|| {
            let bytes = if self.text().is_ascii() { "" } else { self.text() }.bytes().zip(0..);
            bytes.filter(|(byte, _)| byte & 0xc0 == 0x80).map(|(_, at)| at).collect()
        });
        let characters = |offset| offset - continuations.partition_point(|&at| at < offset) as u32;
        Position {
            line: line as u32,
            column: characters(span.start) - characters(starts[line - 1]) + 1,
        }
    }

    /// Where `span` begins in its file.
    pub fn position(&self, span: Span) -> Position {
        let (written, span) = self.as_written(span);
        written.position_in_text(span).within(written.start)
    }

    /// The name of the file in which `span` begins.
    pub fn file_of(&self, span: Span) -> &str {
        self.as_written(span).0.name()
    }

    /// `file:line:column`
    pub fn place(&self, span: Span) -> String {
        let Position { line, column } = self.position(span);
        format!("{}:{line}:{column}", self.file_of(span))
    }

    /// The byte at which `position` lies in the file that [`from_bytes`](Self::from_bytes) was given.
    pub fn byte_in_file(&self, position: Position) -> usize {
        let (text, Saved { mark_len, is_utf16, is_lossy }) = (self.text(), self.text.saved);
        let start = self.line_starts().get(position.line as usize - 1);
        let start = start.map_or(text.len(), |&it| it as usize);
        let found = text[start..].char_indices().nth(position.column as usize - 1);
        let before = &text[..found.map_or(text.len(), |(at, _)| start + at)];
        let len = if is_utf16 {
            2 * before.encode_utf16().count()
        } else if is_lossy {
            // In the encodings of one byte, a letter that is not ASCII becomes three bytes here.
            before.len() - 2 * before.matches(char::REPLACEMENT_CHARACTER).count()
        } else {
            before.len()
        };
        mark_len + len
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
