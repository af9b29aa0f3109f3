//! Why compiling can fail.

use irjit_ir::Diagnostic;

/// Why a program that the front end accepted was not compiled.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is no usable LLVM. The text says where irjit looked and what to do.
    #[error("{0}")]
    Unavailable(String),
    /// An option names something that does not exist: a function, a CPU or a pass.
    #[error("{0}")]
    Options(String),
    /// The options cannot express a part of the program.
    #[error("{}", .0.headline())]
    Refused(Box<Diagnostic>),
    /// A fault in irjit.
    #[error("internal compiler error, please report it: {0}")]
    Internal(String),
}

impl From<Diagnostic> for Error {
    fn from(refusal: Diagnostic) -> Self {
        Self::Refused(Box::new(refusal))
    }
}
