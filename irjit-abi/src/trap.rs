//! Run-time checks that can fail, as an artifact describes them.

/// Which rule a failed check enforces.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TrapKind {
    /// An access or a view outside its memref, tensor or vector.
    OutOfBounds = 0,
    /// Sizes or layouts that disagree.
    ShapeMismatch = 1,
    /// An integer division by zero, or one that overflows.
    Arithmetic = 2,
    /// A condition that the IR asserts or promises.
    Assertion = 3,
    /// A negative, overflowing or refused allocation.
    Allocation = 4,
    /// A call that would exhaust the stack.
    StackOverflow = 5,
    /// A launch that must run on a device, and cannot.
    Unavailable = 6,
}

impl TrapKind {
    /// Every kind, in the order of their codes.
    pub const ALL: [Self; 7] = [
        Self::OutOfBounds,
        Self::ShapeMismatch,
        Self::Arithmetic,
        Self::Assertion,
        Self::Allocation,
        Self::StackOverflow,
        Self::Unavailable,
    ];
}

/// A place in the IR's own text. The runtime adds the file, and where in it the text begins, so
/// that an artifact does not depend on either.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}

impl Position {
    /// This place in a file, given the place at which the text begins.
    pub fn within(self, start: Position) -> Position {
        let indent = if self.line == 1 { start.column.saturating_sub(1) } else { 0 };
        Position {
            line: self.line.saturating_add(start.line.saturating_sub(1)),
            column: self.column.saturating_add(indent),
        }
    }
}

/// One entry of an artifact's trap table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Trap {
    /// The rule that was broken.
    pub kind: TrapKind,
    /// The op that broke it.
    pub position: Position,
    /// The message, with one run-time value to go between each two fragments.
    pub fragments: Vec<String>,
}

impl Trap {
    /// How many values compiled code reports with this trap.
    pub fn value_count(&self) -> usize {
        self.fragments.len().saturating_sub(1)
    }

    /// The message with `values` filled in.
    pub fn message(&self, values: &[i64]) -> String {
        let mut values = values.iter().take(self.value_count());
        let mut message = String::new();
        for fragment in &self.fragments {
            message += fragment;
            message.extend(values.next().map(i64::to_string));
        }
        message
    }
}
