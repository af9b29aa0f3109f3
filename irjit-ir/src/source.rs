//! IR text, and positions in it.

use crate::limits::MAX_SOURCE_BYTES;
use irjit_abi::trap::Position;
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
}

#[derive(Debug)]
struct Text {
    text: String,
    line_starts: OnceLock<Vec<u32>>,
    /// The bytes that go on with a character, and so take no column.
    continuations: OnceLock<Vec<u32>>,
}

impl Source {
    /// The whole of a file.
    pub fn new(name: &str, text: impl Into<String>) -> Self {
        let mut text = text.into();
        if text.starts_with(BYTE_ORDER_MARK) {
            text.remove(0);
        }
        let text =
            Arc::new(Text { text, line_starts: OnceLock::new(), continuations: OnceLock::new() });
        Self { name: name.into(), start: Position { line: 1, column: 1 }, text }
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
        if bytes.starts_with(b"ML\xefR") {
            return Err(format!(
                "{name} is MLIR bytecode, and irjit reads text: \
                 turn it into text with `mlir-opt {name} -o text.mlir`"
            ));
        }
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(format!("{name} is beyond the limit of {MAX_SOURCE_BYTES} bytes"));
        }
        let text = decode(bytes);
        let has_only_returns = !text.contains('\n') && text.contains('\r');
        Ok(Self::new(name, if has_only_returns { text.replace('\r', "\n") } else { text }))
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

/// UTF-16 if a byte order mark says so. Else UTF-8, with any byte that is not read as Latin-1.
fn decode(bytes: Vec<u8>) -> String {
    let unit = match bytes[..] {
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return String::from_utf8(bytes).unwrap_or_else(|error| latin1(error.as_bytes())),
    };
    String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit)))
}

fn latin1(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().copied().map(char::from));
    }
    text
}
