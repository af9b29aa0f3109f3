//! Compiles a kernel, unless the disk cache has it. A hit neither parses IR nor opens LLVM.

use super::cache::Cache;
use super::{Acquired, Request, Route, observe};
use crate::error::{Error, ErrorKind, Result};
use crate::instance::on_large_stack;
use crate::os::files;
use irjit_abi::artifact::{Artifact, Digest, Key};
use irjit_abi::platform::Platform;
use irjit_abi::settings::Settings;
use irjit_compiler::{Options, Target};
use std::io;

pub(super) fn acquire(request: &Request<'_>) -> Result<Acquired> {
    let mut options = request.options.clone();
    if request.uses_gpu {
        options.device_code = crate::device::wanted_code(options.cancellable)?;
    }
    let request = &Request { options, ..*request };
    let target = Target::of(&request.options).map_err(convert)?;
    let done = |artifact, route| Ok(Acquired { artifact, route, cpu: target.cpu.clone() });
    let Some(cache) = Cache::chosen()?.filter(|_| request.instance.is_cached) else {
        return done(compile(request)?, Route::Compiled);
    };
    let complain = |doing: &str, error: io::Error| {
        let folder = cache.folder.display();
        observe::log(request.name, format_args!("cannot {doing} the cache in {folder}: {error}"));
    };
    let key = key(request, &target)?;
    match cache.load(key) {
        Ok(artifact) => return done(artifact, Route::Cached),
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => complain("load it from", error),
    }
    let artifact = compile(request)?;
    if let Err(error) = cache.store(key, &target.cpu, &artifact) {
        complain("save it to", error);
    }
    done(artifact, Route::Compiled)
}

/// The LLVM in use is no part of it: learning its version would mean opening it.
fn key(request: &Request<'_>, target: &Target) -> Result<Digest> {
    let module = match request.prelowered.module {
        Some(digest) => digest,
        None => request.instance.program()?.digest(),
    };
    // Machines may share a home folder, and each wants code tuned for itself.
    let cpu = if target.cpu == Target::NATIVE { &files::cpu_model() } else { &target.cpu };
    // The target counts, not how it was chosen. No other setting bears on the code.
    let platform = Some(Platform { arch: target.arch, os: target.os });
    let options =
        Options { settings: Settings::unset(), platform, cpu: None, ..request.options.clone() };
    let key = Key {
        module,
        symbol: request.symbol,
        arch: target.arch,
        cpu,
        features: &target.features,
        options: &format!("{options:?} {:?}", target.caches),
        compiler: irjit_compiler::BUILD,
    };
    Ok(key.digest())
}

fn compile(request: &Request<'_>) -> Result<Artifact> {
    let (program, symbol, options) =
        (request.instance.program()?, request.symbol, &request.options);
    let compiled = on_large_stack(|| irjit_compiler::compile_entry(program, symbol, options))?;
    compiled.map_err(|error| match &error {
        irjit_compiler::Error::Refused(diagnostic) => {
            let position = program.source.position_in_text(diagnostic.span);
            convert(error).at(request.instance.environment().origin.place(position))
        }
        _ => convert(error),
    })
}

fn convert(error: irjit_compiler::Error) -> Error {
    match error {
        irjit_compiler::Error::Unavailable(reason) => Error::new(ErrorKind::Unavailable, reason),
        error => Error::new(ErrorKind::Compile, error),
    }
}
