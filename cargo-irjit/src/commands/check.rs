//! `cargo irjit check`

use crate::failure::keep_going;
use crate::report::MessageFormat;
use crate::workspace::{Selection, public};
use crate::{input, output};
use anyhow::Result;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "Without a FILE, it reads the workspace's sources. So it checks kernels under \
    any `cfg`, and cannot see those in doctests, in generated Rust, or that another macro makes. \
    It runs a build script only if a macro's argument names a variable such as `OUT_DIR`."
)]
pub struct Check {
    /// MLIR files; `-` is standard input [default: every kernel in the workspace]
    #[arg(value_name = "FILE", conflicts_with = "Selection")]
    files: Vec<PathBuf>,
    /// How to show errors and warnings
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: MessageFormat,
    /// Treat each part between `// -----` lines as a file of its own
    #[arg(long, requires = "files")]
    split_input_file: bool,
    #[command(flatten)]
    selection: Selection,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        if self.files.is_empty() {
            return self.check_workspace();
        }
        keep_going(&self.files, |path| {
            let file = input::read(path)?;
            let parts = input::parts(file.clone(), self.split_input_file);
            keep_going(parts, |part| self.message_format.load_within(&file, &part).map(drop))
        })
    }

    fn check_workspace(&self) -> Result<()> {
        let (members, mut programs) = (self.selection.members()?, Vec::new());
        keep_going(&members, |member| member.load(self.message_format, &mut programs))?;
        let kernels = output::count(programs.iter().flat_map(public).count(), "kernel");
        let packages = output::count(members.len(), "package");
        output::status("Checked", format_args!("{kernels} in {packages}"));
        Ok(())
    }
}
