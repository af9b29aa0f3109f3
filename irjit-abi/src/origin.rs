//! Where a module's text was written.

use crate::trap::Position;

/// A line and column in the text, the number of a file, and the same place in that file.
pub type Anchor = ((u32, u32), usize, (u32, u32));

/// The files that a text comes from. Artifacts hold places in the text, and this maps them back.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    /// Their names.
    pub files: Vec<String>,
    /// In the order of the text, which runs as its file does from each to the next. There is one
    /// where a piece begins, and one after each escape of a string literal.
    pub anchors: Vec<Anchor>,
}

impl Origin {
    /// The file in which `position` in the text lies, and where in it.
    pub fn locate(&self, position: Position) -> (&str, Position) {
        let Position { line, column } = position;
        let after = self.anchors.partition_point(|&(in_text, ..)| in_text <= (line, column));
        let Some(&(in_text, file, in_file)) = self.anchors[..after].last() else {
            return (self.files.first().map_or("", String::as_str), position);
        };
        let position = match line - in_text.0 {
            0 => Position { line: in_file.0, column: in_file.1 + (column - in_text.1) },
            lines => Position { line: in_file.0 + lines, column },
        };
        (&self.files[file], position)
    }

    /// `file:line:column`
    pub fn place(&self, position: Position) -> String {
        let (file, Position { line, column }) = self.locate(position);
        format!("{file}:{line}:{column}")
    }
}
