//! Loads an entry point into irjit's runtime, and carries values to it and back.

use super::entry::{Entry, Port};
use crate::output;
use crate::value::{NumberType, Value};
use anyhow::{Context, Result, bail};
use irjit_compiler::Options;
use irjit_ir::Program;
use irjit_ir::interface::Provider;
use irjit_runtime::{self as runtime, Kernel, Module, Type};
use std::path::PathBuf;

/// The libraries of MLIR's runner. Their functions are built in.
const BUILT_IN_LIBRARIES: [&str; 3] =
    ["libmlir_runner_utils.", "libmlir_c_runner_utils.", "libmlir_float16_utils."];

/// Gets `entry` ready to call. The command runs whatever it is given, as a C compiler's output
/// would, so that includes IR that irjit cannot make safe.
pub fn load(
    mut program: Program,
    entry: &Entry,
    options: Options,
    libraries: &[PathBuf],
) -> Result<Kernel> {
    // There is no Rust program to provide declarations, so they are C symbols.
    for import in &mut program.interface.imports {
        if matches!(import.provider, Provider::Host(_)) {
            import.provider = Provider::C;
        }
    }
    let is_needed = |path: &&PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.is_empty() && !BUILT_IN_LIBRARIES.iter().any(|known| name.starts_with(known))
    };
    // SAFETY: the interface is the program's own, and the options specialise nothing. The user asked
    // to run this IR with these libraries, and answers for the C and the unsafe ops among them.
    unsafe {
        let builder =
            libraries.iter().filter(is_needed).fold(Module::builder(), |builder, path| {
                // A bare name that is a file here is not left to the system's search.
                builder.library(path.canonicalize().as_ref().unwrap_or(path))
            });
        Ok(builder.load(program, options)?.function(&entry.symbol)?.assume_safe())
    }
}

/// Compiles ahead of the first call, so that a terminal can show the wait.
pub fn compile(kernel: &Kernel) -> Result<()> {
    Ok(output::with_progress("Compiling", || kernel.compile())?)
}

/// The arguments as the runtime holds them.
pub fn lend(
    kernel: &Kernel,
    entry: &Entry,
    values: Vec<Value>,
) -> Result<Vec<runtime::Value<'static>>> {
    let lend = |((ty, param), value): ((&Type, &Port), Value)| {
        let shape = &value.shape[..value.shape.len() - param.lanes.len()];
        Ok(match ty.clone() {
            Type::Scalar(element) => runtime::Value::scalar_from_bytes(element, &value.bytes)?,
            Type::View { element, .. } | Type::ViewMut { element, .. } => {
                runtime::Value::buffer_from_bytes(element, shape, &value.bytes)?
            }
            _ => bail!("{} does not take numbers", param.name),
        })
    };
    kernel.signature().params().iter().zip(&entry.params).zip(values).map(lend).collect()
}

/// The runtime's arguments or results as the command holds them, each read as one of `types`.
pub fn take(
    ports: &[Port],
    types: &[NumberType],
    values: Vec<runtime::Value<'_>>,
) -> Result<Vec<Value>> {
    let take = |((port, &ty), value): ((&Port, &NumberType), runtime::Value<'_>)| {
        let shape = [value.shape().unwrap_or_default(), &port.lanes].concat();
        let (numbers, mut bytes) =
            (value.as_bytes().context("the value holds no numbers")?, Vec::new());
        bytes.try_reserve_exact(numbers.len()).context("there is not enough memory")?;
        bytes.extend_from_slice(numbers);
        Ok(Value { ty, shape, bytes })
    };
    ports.iter().zip(types).zip(values).map(take).collect()
}
