//! `mlir-runner`'s entry modes: where the arguments come from, and what is printed.

use super::entry::{Entry, Layout};
use crate::output;
use crate::value::{Number, NumberType, Scientific, Value};
use anyhow::Result;
use irjit_ir::interface::Scalar;

/// What `--entry-point-result` says.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum EntryResult {
    Void,
    F32,
    F64,
    I32,
    I64,
    Memrefs,
}

/// What is printed after the call.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// Nothing.
    Void,
    /// The one result, read as this type.
    Scalar(NumberType),
    /// A line for each argument, then for each result.
    Memrefs,
}

impl Mode {
    /// The mode that was asked for, if the entry allows it.
    pub fn asked(result: EntryResult, entry: &Entry) -> Result<Self> {
        let ty = NumberType::real(match result {
            EntryResult::Void => return Ok(Self::Void),
            EntryResult::Memrefs => return Ok(Self::Memrefs),
            EntryResult::F32 => Scalar::F32,
            EntryResult::F64 => Scalar::F64,
            EntryResult::I32 => Scalar::I32,
            EntryResult::I64 => Scalar::I64,
        });
        match &entry.results[..] {
            [only] if only.is_number() && only.ty.has_the_bits_of(ty) => Ok(Self::Scalar(ty)),
            _ => Err(entry.misuse(format!("`{}` does not return one {ty}", entry.symbol))),
        }
    }

    /// The mode that follows from the signature.
    pub fn inferred(entry: &Entry, has_inputs: bool) -> Self {
        let fills_arrays = !has_inputs && entry.params.iter().any(|it| it.layout != Layout::Scalar);
        match &entry.results[..] {
            [] if entry.params.iter().all(|it| it.layout == Layout::Scalar) => Self::Void,
            [only] if only.is_number() && !fills_arrays => Self::Scalar(only.ty),
            _ => Self::Memrefs,
        }
    }

    /// Prints the values that a call left.
    pub fn print(self, arguments: &[Value], results: &[Value]) -> Result<()> {
        output::print_with(|out| match self {
            Self::Void => Ok(()),
            Self::Scalar(ty) => results.iter().try_for_each(|it| match ty.decode(&it.bytes) {
                // LLVM's streams spell it so.
                Number::Float(it) if it.is_infinite() => {
                    writeln!(out, "{}", it.to_string().to_uppercase())
                }
                Number::Float(it) => writeln!(out, "{}", Scientific(it)),
                integer => writeln!(out, "{integer}"),
            }),
            Self::Memrefs => arguments.iter().chain(results).try_for_each(|value| {
                value.numbers().try_for_each(|number| match number {
                    Number::Float(it) => write!(out, "{} ", Scientific(it)),
                    integer => write!(out, "{integer} "),
                })?;
                writeln!(out)
            }),
        })
    }
}
