//! Runs the command and outside tools for the tests.

use std::io::Write;
use std::process::{Command, Stdio};

/// What a process left behind.
pub struct Finished {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl std::fmt::Display for Finished {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let status = self.status.map_or("a signal".to_owned(), |code| format!("status {code}"));
        write!(f, "it ended with {status}\n{}{}", self.stdout, self.stderr)
    }
}

/// The command under test, with every pass verified, no cache and no GPU.
pub fn irjit() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-irjit"));
    command.env("IRJIT_VERIFY_PASSES", "1").env("IRJIT_CACHE", "off");
    command.env("IRJIT_DEVICE", "cpu");
    command.env_remove("CLICOLOR_FORCE").env_remove("IRJIT_LOG");
    command
}

/// Runs `command` to its end, with `input` as its standard input.
pub fn finish(command: &mut Command, input: &str) -> Finished {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let mut stdin = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        // The process may end without reading.
        scope.spawn(move || stdin.write_all(input.as_bytes()).is_ok());
        child.wait_with_output().unwrap()
    });
    Finished {
        status: output.status.code(),
        stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
        stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
    }
}

/// Whether `tool` is installed. If not, says what is skipped, or fails under `IRJIT_REQUIRE_TOOLS=1`.
pub fn has_tool(tool: &str, skipped: &str) -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    if std::env::split_paths(&path).any(|folder| folder.join(tool).is_file()) {
        return true;
    }
    let required = std::env::var_os("IRJIT_REQUIRE_TOOLS").is_some_and(|value| value == "1");
    assert!(!required, "{tool} is not installed, and IRJIT_REQUIRE_TOOLS is set");
    // Unlike `eprintln!`, this shows even though the test passes.
    let notice = format!("SKIPPED, as {tool} is not installed: {skipped}\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
    false
}
