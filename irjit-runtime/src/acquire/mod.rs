//! Where an entry point's code comes from: the artifacts that a macro embedded, else the disk
//! cache, else the compiler.

#[cfg(feature = "jit")]
mod cache;
#[cfg(feature = "jit")]
mod jit;
mod observe;
mod prelowered;

#[cfg(feature = "jit")]
pub use cache::{CacheStatus, cache_status};
#[cfg(feature = "jit")]
pub(crate) use observe::log;
pub use prelowered::Prelowered;

use crate::error::{Error, ErrorKind, Result};
use crate::instance::Instance;
use crate::load::Image;
use crate::{device, services};
use irjit_abi::artifact::Artifact;
use std::time::Instant;

/// One variant of one entry point.
pub(crate) struct Request<'r> {
    pub(crate) instance: &'r Instance,
    /// The function's name in the IR.
    pub(crate) symbol: &'r str,
    /// Its name in messages.
    pub(crate) name: &'r str,
    pub(crate) prelowered: &'r Prelowered,
    pub(crate) uses_gpu: bool,
    /// The instance's options, with what sets this variant apart.
    #[cfg(feature = "jit")]
    pub(crate) options: irjit_compiler::Options,
}

/// An artifact, and how it was got.
struct Acquired {
    artifact: Artifact,
    route: Route,
    cpu: String,
}

#[derive(Clone, Copy)]
enum Route {
    Prelowered,
    Cached,
    Compiled,
}

/// Gets and loads the code for `request`.
pub(crate) fn image(request: &Request<'_>) -> Result<Image> {
    crate::load::host_platform()?;
    let wants_card = request.uses_gpu && device::in_use()?.is_some();
    let start = Instant::now();
    let Acquired { artifact, route, cpu } = acquire(request)?;
    let image =
        Image::load(&artifact, request.name, request.instance.environment(), services::address)?;
    if wants_card && matches!(route, Route::Prelowered) && !image.has_device_code {
        note_missing_device_code(request)?;
    }
    let route = match route {
        Route::Prelowered => "loaded pre-lowered code",
        Route::Cached => "cache hit",
        Route::Compiled => "compiled",
    };
    let milliseconds = start.elapsed().as_secs_f64() * 1e3;
    observe::log(request.name, format_args!("{route} for {cpu} in {milliseconds:.2} ms"));
    observe::tell_perf(&image);
    observe::dump_code(&image);
    Ok(image)
}

/// The CPU may stand in for the card, unless that was asked for.
fn note_missing_device_code(request: &Request<'_>) -> Result<()> {
    let reason = "its pre-lowered code is for the CPU alone: either `irjit-build`'s `cuda` feature \
                  is off, or its launches cannot run on a card";
    observe::log(request.name, format_args!("{reason}"));
    if device::is_required() { Err(Error::new(ErrorKind::Unavailable, reason)) } else { Ok(()) }
}

/// Whether embedded code can serve `request`.
pub(crate) fn is_prelowered(request: &Request<'_>) -> bool {
    // Code is pre-lowered with the default options. It has no line tables, which counts only if they
    // were asked for.
    #[cfg(feature = "jit")]
    if (irjit_compiler::Options { line_tables: None, ..request.options.clone() })
        != Default::default()
        || irjit_abi::settings::Settings::get().debug == Some(true)
    {
        return false;
    }
    request.prelowered.runnable().next().is_some()
}

#[cfg(feature = "jit")]
fn acquire(request: &Request<'_>) -> Result<Acquired> {
    let embedded = is_prelowered(request)
        .then(|| request.prelowered.best(request.name, request.instance.blobs))
        .flatten();
    embedded.map_or_else(|| jit::acquire(request), Ok)
}

#[cfg(not(feature = "jit"))]
fn acquire(request: &Request<'_>) -> Result<Acquired> {
    request.prelowered.best(request.name, request.instance.blobs).ok_or_else(|| {
        let message = "this CPU lacks features that all its pre-lowered code needs, and irjit's \
                       `jit` feature is off: `cargo irjit lower` without `--cpu` serves every CPU";
        Error::new(ErrorKind::Unavailable, message)
    })
}
