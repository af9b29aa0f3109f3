//! One module at run time, whether a macro embedded its text or [`Module`](crate::Module) got it.

mod blob;
#[cfg(feature = "jit")]
mod text;

pub use blob::{Aligned, Blob};
#[cfg(feature = "jit")]
pub(crate) use text::{Text, on_large_stack, parse};

use crate::load::Environment;
use std::sync::Arc;

/// What the entry points of a module are compiled from and loaded into.
pub(crate) struct Instance {
    #[cfg(feature = "jit")]
    pub(crate) text: Text,
    #[cfg(feature = "jit")]
    pub(crate) options: irjit_compiler::Options,
    /// Whether its code may come from the disk cache, and go there.
    #[cfg(feature = "jit")]
    pub(crate) is_cached: bool,
    /// What a macro has taken out of the text.
    pub(crate) blobs: &'static [Blob],
    pub(crate) environment: Arc<Environment>,
}

/// The options for a program's own kernels. They have line tables in a debug build.
#[cfg(feature = "jit")]
pub(crate) fn usual_options(origin: &irjit_abi::origin::Origin) -> irjit_compiler::Options {
    let wanted = irjit_abi::settings::Settings::get().debug.unwrap_or(cfg!(debug_assertions));
    irjit_compiler::Options { line_tables: wanted.then(|| origin.clone()), ..Default::default() }
}

impl Instance {
    pub(crate) fn environment(&self) -> &Arc<Environment> {
        &self.environment
    }

    /// The verified IR. A macro's text is parsed when this is first needed.
    #[cfg(feature = "jit")]
    pub(crate) fn program(&self) -> crate::error::Result<&irjit_ir::Program> {
        self.text.program(&self.environment.origin, self.blobs)
    }
}
