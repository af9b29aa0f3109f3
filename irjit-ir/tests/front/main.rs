//! Tests of the front end that an IR file cannot express.

mod files;
mod limits;
mod messages;
mod mutation;
mod table;

use irjit_ir::{Source, syntax};
use std::path::{Path, PathBuf};

/// A path in the repository.
fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// The printed module, or the rendered errors.
fn load(source: &Source) -> Result<String, String> {
    match irjit_ir::load(source) {
        Ok(program) => Ok(syntax::print(&program.module)),
        Err(errors) => Err(errors.render(source, false)),
    }
}

fn load_text(text: &str) -> Result<String, String> {
    load(&Source::new("test.mlir", text))
}
