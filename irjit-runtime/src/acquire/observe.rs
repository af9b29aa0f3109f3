//! What the runtime tells the outside about its code, when asked.

use crate::os::files;
use irjit_abi::settings::Settings;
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

/// Names `code` in the file that `perf` reads for this process, if `IRJIT_PERF_MAP` is set.
pub(super) fn tell_perf(kernel: &str, code: &Range<usize>) {
    if !Settings::get().perf_map {
        return;
    }
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let line = format!("{:x} {:x} {}\n", code.start, code.len(), kernel.escape_debug());
    let file = files::open(path.as_ref(), OpenOptions::new().create(true).append(true));
    if let Err(error) =
        file.and_then(|file| files::Appender::new(&file)?.write_all(line.as_bytes()))
    {
        log(kernel, format_args!("cannot write {path}: {error}"));
    }
}
