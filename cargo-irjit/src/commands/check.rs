//! `cargo irjit check`

use crate::failure::keep_going;
use crate::input;
use crate::report::MessageFormat;
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Check {
    /// MLIR files; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// How to show errors and warnings
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
    /// Treat each part between `// -----` lines as a file of its own
    #[arg(long)]
    split_input_file: bool,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        keep_going(&self.files, |file| {
            let parts = input::parts(input::read(file)?, self.split_input_file);
            keep_going(parts, |source| self.message_format.load(&source).map(drop))
        })
    }
}
