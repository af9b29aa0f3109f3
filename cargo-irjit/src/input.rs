//! IR from files and standard input.

use crate::failure::usage;
use anyhow::{Result, anyhow, ensure};
use irjit_ir::Source;
use irjit_ir::limits::MAX_SOURCE_BYTES;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

/// Reads the file at `path`, or standard input for `-`.
pub fn read(path: &Path) -> Result<Source> {
    let name = if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() };
    let bytes = read_bytes(path).map_err(|error| usage(format!("cannot read {name}: {error}")))?;
    ensure!(bytes.len() <= MAX_SOURCE_BYTES, "{name} is over {MAX_SOURCE_BYTES} bytes long");
    Source::from_bytes(&name, bytes).map_err(|message| anyhow!(message))
}

fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let limit = MAX_SOURCE_BYTES as u64 + 1;
    let mut bytes = Vec::new();
    if path == "-" {
        io::stdin().lock().take(limit).read_to_end(&mut bytes)?;
    } else {
        let file = File::open(path)?;
        bytes.try_reserve_exact(file.metadata()?.len().min(limit) as usize)?;
        file.take(limit).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The modules in `source`: the whole, or with `split` each part between `// -----` lines.
pub fn parts(source: Source, split: bool) -> Vec<Source> {
    if split { source.split() } else { vec![source] }
}
