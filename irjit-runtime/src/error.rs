//! The one error type of every fallible operation.

use irjit_abi::trap::TrapKind;
use std::fmt;

/// What went wrong, for code that handles errors. [`Error`]'s message has the details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An index, slice or view reaches outside its memory.
    OutOfBounds,
    /// Sizes or layouts disagree.
    ShapeMismatch,
    /// An integer division by zero, or one that overflows.
    Arithmetic,
    /// A condition that the IR asserts or promises is false.
    Assertion,
    /// An allocation is negative, overflows, or was refused.
    Allocation,
    /// Recursion would exhaust the stack.
    StackOverflow,
    /// The elements of a mutable view overlap each other or another view.
    Aliasing,
    /// A call needs mutable globals that are held by a call that is waiting for it.
    Reentrant,
    /// The IR is invalid or not supported.
    Compile,
    /// There is no such kernel or host function, or its types are not the ones given.
    Signature,
    /// This machine cannot run the kernel: it lacks LLVM, a CPU feature, a library or a device.
    Unavailable,
    /// The call was cancelled.
    Cancelled,
    /// A file of weights cannot be read, or is damaged.
    Weights,
}

impl From<TrapKind> for ErrorKind {
    fn from(kind: TrapKind) -> Self {
        match kind {
            TrapKind::OutOfBounds => Self::OutOfBounds,
            TrapKind::ShapeMismatch => Self::ShapeMismatch,
            TrapKind::Arithmetic => Self::Arithmetic,
            TrapKind::Assertion => Self::Assertion,
            TrapKind::Allocation => Self::Allocation,
            TrapKind::StackOverflow => Self::StackOverflow,
            TrapKind::Unavailable => Self::Unavailable,
        }
    }
}

/// Why a kernel could not be compiled or called, or a view could not be made.
///
/// The message of a failed check names the op's place, the kernel and the values:
///
/// ```text
/// src/lib.rs:14:10: in kernel `pick`: index 7 is out of bounds for dimension 0 of size 4
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    kernel: Option<String>,
    /// `file:line:column`
    place: Option<String>,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Details { kind, message: message.to_string(), kernel: None, place: None }))
    }

    /// Names the kernel, unless an inner one is named already.
    pub(crate) fn in_kernel(mut self, kernel: &str) -> Self {
        self.0.kernel.get_or_insert_with(|| kernel.to_owned());
        self
    }

    /// Names the place, unless an inner one is named already.
    pub(crate) fn at(mut self, place: String) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    /// The kind of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.0.place {
            write!(f, "{place}: ")?;
        }
        if let Some(kernel) = &self.0.kernel {
            write!(f, "in kernel `{kernel}`: ")?;
        }
        f.write_str(&self.0.message)
    }
}

/// Readable, because `unwrap` and `main` show this form.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}

pub(crate) fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "the call was cancelled")
}

pub(crate) fn refused(len: usize) -> Error {
    Error::new(ErrorKind::Allocation, format!("an allocation of {len} bytes was refused"))
}

pub(crate) fn unavailable(message: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Unavailable, message)
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;
