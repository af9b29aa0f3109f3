//! What the runtime tells the outside about its code, when asked.

use crate::load::Image;
use crate::os::files;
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

/// The kernel's name for its entry point, and for another function its place too.
pub(super) fn describe(image: &Image, symbol: &str) -> String {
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
