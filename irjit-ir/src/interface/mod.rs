//! What a module looks like from Rust: its functions' signatures, their safety, and its imports.

mod builtins;
mod types;

pub use builtins::Builtin;
pub use types::{Access, Boundary, Element, Scalar, Signature};

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir::{Module, Name, Type};
use crate::source::{Source, Span};

/// A module's functions, in the order written.
#[derive(Clone, Debug, Default)]
pub struct Interface {
    /// The functions that have a body, private ones too.
    pub kernels: Vec<Kernel>,
    /// The declarations.
    pub imports: Vec<Import>,
    /// The convention that `irjit.convention` on the module asks for towards C.
    pub convention: Option<Convention>,
}

/// How memrefs are passed to and from C.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Convention {
    /// As pointers, offset, sizes and strides.
    #[default]
    Descriptor,
    /// As one pointer.
    BarePointer,
}

/// A function with a body.
#[derive(Clone, Debug)]
pub struct Kernel {
    /// Its name in the IR.
    pub symbol: Name,
    /// Its `irjit.name`, or else its symbol. This need not be a valid Rust identifier.
    pub name: Name,
    /// Where it is defined.
    pub span: Span,
    /// Whether it gets a wrapper.
    pub public: bool,
    /// The `///` lines above it, without their slashes.
    pub docs: Vec<String>,
    /// Its MLIR type.
    pub ty: Type,
    /// The names of its arguments without the `%`. They need not be valid Rust identifiers.
    pub param_names: Vec<Name>,
    /// For each argument, what it may do to the elements.
    pub access: Vec<Access>,
    /// The positions of the arguments that have `irjit.specialize`.
    pub specialized: Vec<usize>,
    /// Its Rust signature, or the error to give if Rust is asked to call it.
    pub signature: Result<Signature, Diagnostic>,
    /// Why irjit cannot make it safe, if it cannot.
    pub hazard: Option<Unsafety>,
    /// The [`Import`]s that it may reach, by position.
    pub imports: Vec<usize>,
}

/// What makes a kernel unsafe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unsafety {
    /// The op responsible.
    pub span: Span,
    /// Names the op and the reason: "`llvm.load` uses a raw pointer".
    pub reason: String,
}

/// A function without a body.
#[derive(Clone, Debug)]
pub struct Import {
    /// Its name in the IR.
    pub symbol: Name,
    /// Where it is declared.
    pub span: Span,
    /// What provides it.
    pub provider: Provider,
}

/// What provides an [`Import`] when Rust calls the module.
#[derive(Clone, Debug)]
pub enum Provider {
    /// irjit does.
    Builtin(Builtin),
    /// A Rust function of this signature does, unless the type has no Rust form.
    Host(Result<Signature, Diagnostic>),
    /// A C symbol does.
    C,
}

impl Interface {
    /// Works out the interface of a verified module.
    pub fn of(_module: &Module, _source: &Source, _diagnostics: &mut Diagnostics) -> Self {
        Self::default()
    }

    /// The function with a body that is called `symbol`.
    pub fn kernel(&self, symbol: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| kernel.symbol == symbol)
    }

    /// The declaration that is called `symbol`.
    pub fn import(&self, symbol: &str) -> Option<&Import> {
        self.imports.iter().find(|import| import.symbol == symbol)
    }
}
