//! Standard output and standard error. A reader that has gone away is not an error.

use anstream::ColorChoice;
use anyhow::{Context, Result};
use clap::builder::styling::AnsiColor;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Lets `write` write to standard output.
pub fn print_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to standard output"),
    }
}

/// Writes a line to standard output.
pub fn print(line: impl Display) -> Result<()> {
    print_with(|out| writeln!(out, "{line}"))
}

/// Writes to the file at `path`, or to standard output if there is none or it is `-`.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result<()> {
    match path.filter(|path| *path != "-") {
        Some(path) => {
            std::fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
        }
        None => print_with(|out| out.write_all(bytes)),
    }
}

/// Whether standard error shows colour: it is a terminal, and the environment does not object.
pub fn has_color() -> bool {
    anstream::AutoStream::choice(&io::stderr()) != ColorChoice::Never
}

/// Writes a line to standard error.
pub fn say(line: impl Display) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(anstream::stderr().lock(), "{line}");
}

/// Writes an error that has no place in the IR.
pub fn error(message: impl Display) {
    let style = AnsiColor::BrightRed.on_default().bold();
    say(format_args!("{style}error{style:#}: {message}"));
}

/// Says what was done, as cargo does.
pub fn status(verb: &str, what: impl Display) {
    let style = AnsiColor::BrightGreen.on_default().bold();
    say(format_args!("{style}{verb:>12}{style:#} {what}"));
}

/// On a terminal, shows `line` in place of the last such line. An empty one clears it.
pub fn progress(line: impl Display) {
    if io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb") {
        let _ = io::stderr().write_all(format!("\r\x1b[K{line}").as_bytes());
    }
}

/// Does `work`, and on a terminal counts the seconds once it has taken one.
pub fn with_progress<T>(verb: &str, work: impl FnOnce() -> T) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        // Without a thread, the work merely goes unseen.
        let _ = std::thread::Builder::new().spawn_scoped(scope, move || {
            let mut seconds = 0;
            while ended.recv_timeout(Duration::from_secs(1)) == Err(RecvTimeoutError::Timeout) {
                seconds += 1;
                progress(format_args!("{verb:>12} {seconds} s"));
            }
            if seconds > 0 {
                progress("");
            }
        });
        let _running = running;
        work()
    })
}

/// `1 kernel`, `2 kernels`
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
