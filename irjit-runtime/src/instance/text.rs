//! A module's text and its parsed form, and the stack on which to work on them.

use crate::error::{Error, ErrorKind, Result};
use crate::lock;
use irjit_ir::{Program, Source};
use std::sync::{Mutex, OnceLock};
use std::thread;

/// The front end's limits keep it and the compiler within this. Pages cost only once touched.
const STACK_SIZE: usize = 128 << 20;

pub(crate) struct Text {
    pub(crate) source: Source,
    program: OnceLock<Program>,
    parsing: Mutex<()>,
}

impl Text {
    pub(crate) fn program(&self) -> Result<&Program> {
        let _parsing = lock(&self.parsing);
        if let Some(program) = self.program.get() {
            return Ok(program);
        }
        parse(&self.source).map(|program| self.program.get_or_init(|| program))
    }
}

impl From<Source> for Text {
    fn from(source: Source) -> Self {
        Self { source, program: OnceLock::new(), parsing: Mutex::new(()) }
    }
}

impl From<Program> for Text {
    fn from(program: Program) -> Self {
        Self { source: program.source.clone(), program: program.into(), parsing: Mutex::new(()) }
    }
}

pub(crate) fn parse(source: &Source) -> Result<Program> {
    on_large_stack(|| irjit_ir::load(source))?
        .map_err(|diagnostics| Error::new(ErrorKind::Compile, diagnostics.render(source, false)))
}

/// Runs `work` on a thread of its own, so that deep IR is safe however small the caller's stack is.
pub(crate) fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let builder = thread::Builder::new().name("irjit compiler".into()).stack_size(STACK_SIZE);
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
