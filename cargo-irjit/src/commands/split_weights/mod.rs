//! `cargo irjit split-weights`

mod archive;

use crate::failure::usage;
use crate::input;
use crate::output::{self, count};
use crate::report::{MessageFormat, compiler_error};
use anyhow::{Context, Result};
use archive::Archive;
use irjit_ir::ir::{Attr, Dense, Name};
use irjit_ir::promote::{self, Pinned};
use irjit_ir::{Program, syntax};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

/// A smaller constant stays in the IR, where the compiler can use its values.
const LARGE_BYTES: usize = 1024;

#[derive(clap::Args)]
pub struct SplitWeights {
    /// The exported model; `-` is standard input
    #[arg(value_name = "IN.mlir")]
    input: PathBuf,
    /// Where the IR goes. Its weights go beside it, in OUT.safetensors
    #[arg(short, long, value_name = "OUT.mlir")]
    output: PathBuf,
    /// A safetensors file: the arguments that it names are marked, and its arrays are kept
    #[arg(long, value_name = "FILE")]
    weights: Option<PathBuf>,
}

impl SplitWeights {
    pub fn execute(self) -> Result<()> {
        let destination = self.output.with_extension("safetensors");
        if self.output == Path::new("-") || self.output == destination {
            return Err(usage("`-o` names the file for the IR, such as `model.mlir`"));
        }
        let mut program = MessageFormat::Human.load(&input::read(&self.input)?)?;
        // A failed export leaves an empty file, which must not take the place of a good model.
        if !program.interface.kernels.iter().any(|kernel| kernel.public) {
            return Err(usage(format!("{} has no public function", program.source.name())));
        }
        let mut archive =
            self.weights.as_deref().map(Archive::read).transpose()?.unwrap_or_default();
        let keys = mark_arguments(&mut program, &archive);
        let moved = move_constants(&mut program, &mut archive, &keys)?;

        let is_in_place = self.weights.as_ref().is_some_and(|it| is_same_file(it, &destination));
        if moved > 0 || self.weights.is_some() && !is_in_place {
            if !is_in_place {
                archive.check_replaces(&destination, &keys)?;
            }
            replace(&destination, &archive.to_bytes()?)?;
            let (arrays, place) = (count(archive.len(), "array"), destination.display());
            output::status("Wrote", format_args!("{arrays} in {place}"));
        }
        let text = syntax::print_with_docs(&program.module, &program.interface);
        replace(&self.output, text.as_bytes())?;
        let (weights, place) = (count(keys.len() + moved, "weight"), self.output.display());
        output::status("Wrote", format_args!("{place}, which takes {weights}"));
        Ok(())
    }
}

/// Marks the public functions' arguments that `archive` names, and gives the keys of all marked ones.
fn mark_arguments(program: &mut Program, archive: &Archive) -> HashSet<String> {
    let Program { module, interface, .. } = program;
    let (symbols, mut keys) = (module.symbols(module.root), HashSet::new());
    for kernel in interface.kernels.iter().filter(|kernel| kernel.public) {
        // The printer may rename an argument, so each key is spelled out.
        let positions = kernel.weights_among(|key| archive.contains(key)).into_iter();
        let marks: Vec<_> = positions.map(|at| (at, Name::new(kernel.key(at)))).collect();
        if !marks.is_empty() {
            promote::mark(module, symbols[&kernel.symbol], &marks);
        }
        keys.extend(marks.into_iter().map(|(_, key)| key.to_string()));
    }
    keys
}

/// Moves the large constants to `archive`, under keys that are not `taken`, and counts them.
fn move_constants(
    program: &mut Program,
    archive: &mut Archive,
    taken: &HashSet<String>,
) -> Result<usize> {
    let module = &mut program.module;
    let pinned = Pinned::of(module);
    let (mut keys, mut ops) = (HashMap::<Dense, Option<Name>>::new(), Vec::new());
    for op in module.walk(module.root).filter(|&op| !pinned.holds(module, op)) {
        let tensor = module[op].results.first().filter(|&&it| module.ty(it).is_tensor());
        let dense = tensor.and_then(|&it| module.constant(it));
        if let Some(dense) =
            dense.and_then(Attr::as_dense).filter(|it| it.bytes.len() >= LARGE_BYTES)
        {
            let key = keys.entry(dense.clone()).or_insert_with(|| archive.add(dense, taken));
            ops.extend(key.clone().map(|key| (op, key)));
        }
    }
    promote::to_weights(module, &ops).map_err(|error| {
        compiler_error(&program.source, irjit_compiler::Error::Refused(error.into()))
    })?;
    Ok(keys.into_values().flatten().count())
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Writes a file whole or not at all, because it may be one of the inputs.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut partial = path.as_os_str().to_owned();
        partial.push(format!(".{}.partial", std::process::id()));
        let written =
            std::fs::write(&partial, bytes).and_then(|()| std::fs::rename(&partial, path));
        written.inspect_err(|_| _ = std::fs::remove_file(&partial))
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
