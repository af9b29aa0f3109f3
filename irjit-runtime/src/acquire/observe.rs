//! What the runtime tells the outside about its code, when asked.

use crate::load::Image;
use crate::os::{files, jitdump};
use irjit_abi::settings::Settings;
use irjit_abi::symbol::{ENTRY, LINE_INFIX};
use irjit_abi::trap::Position;
use std::fmt;
use std::fs::OpenOptions;
use std::io::Write;
use std::ops::Range;

/// Writes a line to standard error, if `IRJIT_LOG` is set.
pub(crate) fn log(kernel: &str, event: fmt::Arguments<'_>) {
    if Settings::get().log {
        // One write keeps the line whole among other processes'.
        crate::os::write_error(format!("irjit: `{kernel}`: {event}\n").as_bytes());
    }
}

/// Names the image's functions in the file that `perf` reads for this process, if `IRJIT_PERF_MAP` is set.
pub(super) fn tell_perf(image: &Image) {
    if !Settings::get().perf_map {
        return;
    }
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let line = |(code, symbol): &(Range<usize>, String)| {
        format!("{:x} {:x} {}\n", code.start, code.len(), describe(image, symbol).escape_debug())
    };
    let lines: String = image.symbols.iter().map(line).collect();
    let file = files::open(path.as_ref(), OpenOptions::new().create(true).append(true));
    if let Err(error) =
        file.and_then(|file| files::Appender::new(&file)?.write_all(lines.as_bytes()))
    {
        log(image.kernel(), format_args!("cannot write {path}: {error}"));
    }
}

/// Records the image's machine code for `perf annotate`, if `IRJIT_JITDUMP` is set.
pub(super) fn dump_code(image: &Image) {
    if !Settings::get().jitdump {
        return;
    }
    // `perf` knows the file by this name.
    let path = std::env::temp_dir().join(format!("jit-{}.dump", std::process::id()));
    let add_function = |(addresses, symbol): &(Range<usize>, String)| {
        let start = std::ptr::with_exposed_provenance(addresses.start);
        // SAFETY: the image keeps its functions mapped and readable, and nothing writes them.
        let code = unsafe { std::slice::from_raw_parts(start, addresses.len()) };
        jitdump::add(&path, &describe(image, symbol), code)
    };
    if let Err(error) = image.symbols.iter().try_for_each(add_function) {
        log(image.kernel(), format_args!("cannot write {}: {error}", path.display()));
    }
}

/// The kernel's name for its entry point, and for another function its place too.
fn describe(image: &Image, symbol: &str) -> String {
    let (kernel, origin) = (image.kernel(), &image.environment().origin);
    // LLVM adds a number to a symbol that is taken.
    let placed = symbol
        .rsplit_once(LINE_INFIX)
        .and_then(|(name, rest)| Some((name, rest.split('.').next()?.parse().ok()?)));
    match placed {
        Some((name, line)) => {
            let (file, Position { line, .. }) = origin.locate(Position { line, column: 1 });
            format!("{kernel}: {} at {file}:{line}", name.trim_start_matches("mlir."))
        }
        None if symbol == ENTRY => kernel.to_owned(),
        None => format!("{kernel}: {symbol}"),
    }
}
