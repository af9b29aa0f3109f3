//! `cargo irjit list`

use crate::failure::keep_going;
use crate::output;
use crate::report::{MessageFormat, place};
use crate::workspace::{Selection, public, rust_name, type_arguments};
use anyhow::Result;
use irjit_ir::Source;
use irjit_ir::interface::{Access, Boundary, Element, Kernel, Signature};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct List {
    /// MLIR files; `-` is standard input [default: every kernel in the workspace]
    #[arg(value_name = "FILE", conflicts_with = "Selection")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    selection: Selection,
}

impl List {
    pub fn execute(self) -> Result<()> {
        let (format, mut programs) = (MessageFormat::Human, Vec::new());
        let outcome = if self.files.is_empty() {
            keep_going(self.selection.members()?, |member| member.load(format, &mut programs))
        } else {
            keep_going(&self.files, |file| {
                format.load(&crate::input::read(file)?).map(|program| programs.push(program))
            })
        };
        for program in &programs {
            public(program).try_for_each(|it| output::print(describe(&program.source, it)))?;
        }
        outcome
    }
}

fn describe(source: &Source, kernel: &Kernel) -> String {
    let (here, name) = (place(source, kernel.span), rust_name(&kernel.name));
    let types = type_arguments(source, kernel);
    let weights = kernel.marked_weights();
    let (names, Signature { params, results }) = match kernel.without(&weights) {
        Ok(signature) => signature,
        Err(error) => return format!("{here}: {name} has no wrapper: {}", error.message),
    };
    let params = names.into_iter().zip(&params);
    let params: Vec<_> =
        params.map(|(name, ty)| format!("{}: {}", rust_name(name), argument(ty))).collect();
    let (name, receiver) = match weights[..] {
        [] => (name + &types, None),
        _ => (format!("{}{types}::call", rust_name(&kernel.type_name())), Some("&self".to_owned())),
    };
    let params = Vec::from_iter(receiver.into_iter().chain(params)).join(", ");
    let signature = format!("fn {name}({params}) -> Result<{}, Error>", tuple(&results));
    match &kernel.hazard {
        None => format!("{here}: {signature}\n    safe"),
        Some(hazard) => {
            let there = place(source, hazard.span);
            format!("{here}: unsafe {signature}\n    unsafe: {} ({there})", hazard.reason)
        }
    }
}

/// A wrapper's parameter.
fn argument(ty: &Boundary) -> String {
    match ty {
        Boundary::Value(value) => element(value),
        Boundary::Array { element: item, shape, access } => {
            let rank = shape.as_ref().map_or("N".to_owned(), |shape| shape.len().to_string());
            let view = if *access == Access::Write { "&mut impl AsViewMut" } else { "impl AsView" };
            format!("{view}<{}, {rank}>", element(item))
        }
        Boundary::Function(Signature { params, results }) => {
            let arrow =
                if results.is_empty() { String::new() } else { format!(" -> {}", tuple(results)) };
            format!("impl Fn({}){arrow}", list(params, true))
        }
    }
}

/// A result, or with `is_lent` a callback's parameter.
fn concrete(ty: &Boundary, is_lent: bool) -> String {
    match ty {
        Boundary::Value(value) => element(value),
        Boundary::Array { element: item, shape, access } => {
            let name = match access {
                _ if !is_lent => "Buffer",
                Access::Read => "View",
                Access::Write => "ViewMut",
            };
            match shape {
                Some(shape) => format!("{name}<{}, {}>", element(item), shape.len()),
                None => format!("Dyn{name}<{}>", element(item)),
            }
        }
        Boundary::Function(Signature { params, results }) => {
            let comma = if params.len() == 1 { "," } else { "" };
            format!("Func<({}{comma}), {}>", list(params, true), tuple(results))
        }
    }
}

fn list(types: &[Boundary], are_lent: bool) -> String {
    types.iter().map(|ty| concrete(ty, are_lent)).collect::<Vec<_>>().join(", ")
}

fn tuple(results: &[Boundary]) -> String {
    let list = list(results, false);
    if results.len() == 1 { list } else { format!("({list})") }
}

fn element(element: &Element) -> String {
    let name = |scalar| format!("{scalar:?}").to_lowercase();
    match element {
        Element::Scalar(scalar) => name(scalar),
        Element::Complex(part) => format!("Complex<{}>", name(part)),
        Element::Vector(lane, lengths) => {
            lengths.iter().rfold(name(lane), |inner, length| format!("[{inner}; {length}]"))
        }
    }
}
