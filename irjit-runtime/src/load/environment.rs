//! What all the artifacts of one module share: globals, imports and limits.

use super::globals::Globals;
use super::turn::Turn;
use crate::error::{Error, ErrorKind, Result, unavailable};
use crate::os::{self, Library};
use crate::scratch::Scratch;
use irjit_abi::call::FuncRecord;
use irjit_abi::origin::Origin;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Mutex, OnceLock};

/// A C function that the program was linked with, and its symbol. Its type is not the real one.
pub type Linked = (&'static str, unsafe extern "C" fn());

/// A Rust function that a declaration in the IR stands for.
pub(crate) trait HostFunction: Send + Sync + UnwindSafe + RefUnwindSafe {
    /// The declaration's name.
    fn name(&self) -> &str;

    /// What compiled code calls it through, for as long as it lives.
    fn record(&self) -> *const FuncRecord;
}

/// It outlives every image and function value of its module.
#[derive(Default)]
pub(crate) struct Environment {
    pub(crate) origin: Origin,
    pub(crate) hosts: Vec<Box<dyn HostFunction>>,
    /// C symbols are looked for here, then in `libraries`, then in the process.
    pub(crate) linked: &'static [Linked],
    pub(crate) libraries: Vec<Library>,
    /// The most bytes that one call may hold, and that all the globals may take.
    pub(crate) memory_limit: Option<usize>,
    /// Under a limit, temporaries lie here and not in their thread's scratch memory.
    pub(crate) scratch: OnceLock<Scratch>,
    pub(crate) turn: Turn,
    pub(crate) globals: Mutex<Globals>,
}

impl Environment {
    pub(super) fn host(&self, name: &str) -> Result<usize> {
        let host = self.hosts.iter().find(|host| host.name() == name);
        host.map(|host| host.record().expose_provenance()).ok_or_else(|| {
            let message = format!("no host function was given for the declaration `@{name}`");
            Error::new(ErrorKind::Signature, message)
        })
    }

    pub(super) fn c_symbol(&self, name: &str) -> Result<usize> {
        let linked = self.linked.iter().find(|(symbol, _)| *symbol == name);
        (linked.map(|&(_, function)| (function as *const ()).expose_provenance()))
            .or_else(|| self.libraries.iter().find_map(|library| library.find(name)))
            .or_else(|| Library::find_in_process(name))
            .or_else(|| os::support_routine(name)?.for_c())
            .ok_or_else(|| {
                unavailable(format!("no shared library that is loaded has the C symbol `{name}`"))
            })
    }
}
