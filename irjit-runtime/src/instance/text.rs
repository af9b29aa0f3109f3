//! A module's text and its parsed form, and the stack on which to work on them.

use super::blob::{Blob, restore};
use crate::error::{Error, ErrorKind, Result};
use crate::sync::lock;
use irjit_abi::origin::Origin;
use irjit_abi::scalar::Scalar;
use irjit_abi::trap::Position;
use irjit_ir::generic::Binding;
use irjit_ir::{Program, Source};
use std::sync::{Mutex, OnceLock};
use std::thread;

pub(crate) enum Text {
    Parsed(Program),
    /// A macro's. It is not even copied unless something has to be compiled.
    Embedded {
        text: &'static str,
        bindings: &'static [(&'static str, Scalar)],
        program: OnceLock<Program>,
        parsing: Mutex<()>,
    },
}

impl Text {
    pub(crate) fn embedded(
        text: &'static str,
        bindings: &'static [(&'static str, Scalar)],
    ) -> Self {
        Self::Embedded { text, bindings, program: OnceLock::new(), parsing: Mutex::new(()) }
    }

    pub(super) fn program(&self, origin: &Origin, blobs: &[Blob]) -> Result<&Program> {
        let (text, bindings, program, _parsing) = match self {
            Self::Parsed(program) => return Ok(program),
            Self::Embedded { text, bindings, program, parsing } => {
                (*text, *bindings, program, lock(parsing))
            }
        };
        if let Some(program) = program.get() {
            return Ok(program);
        }
        let (file, start) = origin.locate(Position { line: 1, column: 1 });
        let bindings = bindings.iter().map(|&(name, ty)| Binding::new(name, ty)).collect();
        let source = Source::new(file, restore(text, blobs)).starting_at(start);
        let parsed = parse(&source.with_bindings(bindings))?;
        Ok(program.get_or_init(|| parsed))
    }
}

pub(crate) fn parse(source: &Source) -> Result<Program> {
    on_large_stack(|| irjit_ir::load(source))?
        .map_err(|diagnostics| Error::new(ErrorKind::Compile, diagnostics.render(source, false)))
}

/// Runs `work` on a thread of its own, so that deep IR is safe however small the caller's stack is.
pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let builder =
        thread::Builder::new().name("irjit compiler".into()).stack_size(irjit_compiler::STACK_SIZE);
    thread::scope(|scope| {
        let worker = builder.spawn_scoped(scope, work).map_err(|error| {
            Error::new(
                ErrorKind::Unavailable,
                format!("cannot start the compiler's thread: {error}"),
            )
        })?;
        worker.join().map_err(|payload| {
            let formatted = payload.downcast_ref::<String>().map(String::as_str);
            let reason = formatted.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Error::new(ErrorKind::Compile, format!("internal error in irjit: {reason}"))
        })
    })
}
