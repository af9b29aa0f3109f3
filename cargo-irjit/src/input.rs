//! IR from files and standard input.

use crate::failure::usage;
use anyhow::{Result, anyhow};
use irjit_ir::Source;
use irjit_ir::limits::MAX_SOURCE_BYTES;
use std::io::{self, Read};
use std::path::Path;

/// Reads the file at `path`, or standard input for `-`.
pub fn read(path: &Path) -> Result<Source> {
    let name = if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
    let bytes = if path == "-" { read_standard_input() } else { Source::read_file(path) };
    let bytes = bytes.map_err(|error| {
        let message = format!("cannot read {name}: {error}");
        if error.kind() == io::ErrorKind::FileTooLarge { anyhow!(message) } else { usage(message) }
    })?;
    Source::from_bytes(&name, bytes).map_err(|message| anyhow!(message))
}

fn read_standard_input() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    io::stdin().lock().take(MAX_SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The modules in `source`: the whole, or with `split` each part between `// -----` lines.
pub fn parts(source: Source, split: bool) -> Vec<Source> {
    if split { source.split() } else { vec![source] }
}
