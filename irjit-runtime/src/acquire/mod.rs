//! Where an entry point's code comes from.

use crate::error::{Error, ErrorKind, Result};
use crate::instance::Instance;
use crate::load::Image;
use irjit_abi::artifact::Artifact;

/// What a macro embeds for one kernel.
#[derive(Debug)]
pub struct Prelowered {
    /// Encoded artifacts.
    pub artifacts: &'static [&'static [u8]],
}

impl Prelowered {
    /// For a kernel that has no artifact.
    pub const NONE: Self = Self { artifacts: &[] };
}

/// One variant of one entry point.
pub(crate) struct Request<'r> {
    pub(crate) instance: &'r Instance,
    /// The function's name in the IR.
    pub(crate) symbol: &'r str,
    /// Its name in messages.
    pub(crate) name: &'r str,
    #[allow(dead_code)]
    pub(crate) prelowered: &'r Prelowered,
    /// The instance's options, with what sets this variant apart.
    #[cfg(feature = "jit")]
    pub(crate) options: irjit_compiler::Options,
}

/// Gets and loads the code for `request`.
pub(crate) fn image(request: &Request<'_>) -> Result<Image> {
    crate::load::host_arch()?;
    Image::load(&compile(request)?, request.name, request.instance.environment())
}

#[cfg(feature = "jit")]
fn compile(request: &Request<'_>) -> Result<Artifact> {
    let mut options = request.options.clone();
    options.cpu = options.cpu.or_else(|| std::env::var("IRJIT_CPU").ok().filter(|s| !s.is_empty()));
    let (program, symbol) = (request.instance.program()?, request.symbol);
    let compile = || irjit_compiler::compile_entry(program, symbol, &options);
    let mut artifact = crate::instance::on_large_stack(compile)?.map_err(|error| match error {
        irjit_compiler::Error::Unavailable(reason) => Error::new(ErrorKind::Unavailable, reason),
        irjit_compiler::Error::Refused(why) => {
            Error::new(ErrorKind::Compile, why.render(&program.source, false))
        }
        error => Error::new(ErrorKind::Compile, error),
    })?;
    if options.cpu.is_none() {
        // LLVM found these on this CPU, and knows more names than the loader does.
        artifact.features.clear();
    }
    Ok(artifact)
}

#[cfg(not(feature = "jit"))]
fn compile(_request: &Request<'_>) -> Result<Artifact> {
    let message = "it is not pre-lowered for this machine, and irjit's `jit` feature is off";
    Err(Error::new(ErrorKind::Unavailable, message))
}
