//! How the command ends: 0 for success, 1 for bad IR or a failed kernel, 2 for wrong usage.

use crate::output;
use std::fmt;
use std::process::ExitCode;

/// An error that is not shown and given status 1, as all others are.
#[derive(Debug)]
pub enum Failure {
    /// The command line asks for something impossible.
    Usage(String),
    /// The messages are out already.
    Reported,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Usage(message) => f.write_str(message),
            Self::Reported => f.write_str("there were errors"),
        }
    }
}

impl std::error::Error for Failure {}

/// An error in the command line.
pub fn usage(message: impl fmt::Display) -> anyhow::Error {
    Failure::Usage(format!("{message:#}")).into()
}

/// Shows `error`, unless that is done.
pub fn show(error: &anyhow::Error) {
    if !matches!(error.downcast_ref(), Some(Failure::Reported)) {
        output::error(format_args!("{error:#}"));
    }
}

/// Shows `error`, and gives its exit status.
pub fn exit(error: &anyhow::Error) -> ExitCode {
    show(error);
    ExitCode::from(if matches!(error.downcast_ref(), Some(Failure::Usage(_))) { 2 } else { 1 })
}

/// Does `work` on every item, whichever fail. Only wrong usage stops it.
pub fn keep_going<T>(
    items: impl IntoIterator<Item = T>,
    mut work: impl FnMut(T) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let mut outcome = Ok(());
    for error in items.into_iter().filter_map(|item| work(item).err()) {
        if matches!(error.downcast_ref(), Some(Failure::Usage(_))) {
            return Err(error);
        }
        show(&error);
        outcome = Err(Failure::Reported.into());
    }
    outcome
}
