//! irjit's MLIR front end: text in, verified IR and its Rust interface out. It needs no LLVM.
//!
//! | Module | Job |
//! |---|---|
//! | [`source`], [`diagnostic`] | The text, and messages that point into it |
//! | [`blobs`] | The large constants in the text |
//! | `advice` | What those say to a newcomer to MLIR |
//! | [`embedded`], [`generic`] | The arguments of irjit's macros, and type parameters |
//! | [`ir`] | Operations, blocks, regions, values, types and attributes |
//! | [`table`], [`dialects`] | How an op is defined, and the definitions |
//! | [`syntax`] | The parser and the printer |
//! | `upgrade` | Older spellings, turned into today's as they are parsed |
//! | `strays` | Attributes on ops that they do not belong to |
//! | [`verify`] | What makes IR valid, and which valid IR is supported |
//! | `flatten` | Nested modules made one |
//! | [`promote`] | Constants and parameters made into weights |
//! | [`analysis`] | Facts that both the front end and the compiler need |
//! | [`interface`] | What a module looks like from Rust |
//!
//! This crate is an implementation detail of `irjit` and has no stable API.

#![forbid(unsafe_code)]

mod advice;
pub mod analysis;
pub mod blobs;
pub mod diagnostic;
pub mod dialects;
pub mod embedded;
mod flatten;
pub mod generic;
pub mod interface;
pub mod ir;
pub mod limits;
pub mod promote;
pub mod source;
mod strays;
pub mod syntax;
pub mod table;
mod upgrade;
pub mod verify;

pub use diagnostic::{Diagnostic, Diagnostics};
pub use source::{Source, Span};

/// A module that passed every check: the compiler accepts it.
#[derive(Clone, Debug)]
pub struct Program {
    /// The text that it came from.
    pub source: Source,
    /// The verified IR, in today's spellings.
    pub module: ir::Module,
    /// Its functions as Rust sees them.
    pub interface: interface::Interface,
    /// What was accepted but deserves a word.
    pub warnings: Diagnostics,
}

/// Parses and verifies `source`, and works out its interface.
pub fn load(source: &Source) -> Result<Program, Diagnostics> {
    load_instance(source).map_err(|errors| errors.suffixed(&generic::suffix(source.bindings())))
}

fn load_instance(source: &Source) -> Result<Program, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let mut module = syntax::parse(source, syntax::Audience::User, &mut diagnostics);
    if !diagnostics.has_errors() {
        strays::drop_strays(&mut module);
        #[cfg(feature = "stablehlo")]
        dialects::stablehlo::conform(&mut module);
        verify::verify(&module, &mut diagnostics);
    }
    if !diagnostics.has_errors() {
        flatten::flatten(&mut module, &mut diagnostics);
    }
    #[cfg(feature = "stablehlo")]
    if !diagnostics.has_errors() {
        dialects::stablehlo::prepare(&mut module, &mut diagnostics);
    }
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }
    let interface = interface::Interface::of(&module, source, &mut diagnostics);
    if diagnostics.has_errors() {
        return Err(diagnostics);
    }
    Ok(Program { source: source.clone(), module, interface, warnings: diagnostics })
}
