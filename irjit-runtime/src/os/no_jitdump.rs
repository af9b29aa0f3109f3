//! Stands in for `jitdump` where there is no `perf`.

use std::io;
use std::path::Path;

pub(crate) fn add(_path: &Path, _name: &str, _code: &[u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
