//! A recursive-descent parser that reads the text directly, with no list of tokens.

mod affine;
mod alias;
mod attribute;
mod cursor;
mod dense;
mod draft;
mod file;
mod instance;
mod lists;
mod llvm_type;
mod location;
mod number;
mod operation;
mod parameter;
mod recover;
mod region;
mod resource;
mod signature;
mod types;
mod unknown;
mod values;

pub use affine::AffineOperands;
pub use cursor::Checkpoint;
pub(crate) use dense::decode_hex;
pub use draft::Draft;
pub use file::parse;
pub(crate) use parameter::parse_parameter;
pub use signature::Signature;
pub use values::{Argument, Binder, Operand};

use super::{Audience, Parsed};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir::{Module, Type};
use crate::limits::MAX_DEPTH;
use crate::upgrade;
use rustc_hash::FxHashMap;

/// The parser.
///
/// `at…` looks ahead, `eat…` takes something if it is there, and every other method fails unless
/// what it names comes next. Spaces and comments are skipped after each token.
pub struct Parser<'a> {
    /// The module so far, for syntax that builds regions which the text leaves out.
    pub module: Module,
    pub(crate) age: upgrade::Age,
    text: &'a str,
    /// Where the next token begins.
    next: usize,
    /// Where the last token ended.
    last_end: usize,
    audience: Audience,
    diagnostics: &'a mut Diagnostics,
    errors: usize,
    depth: usize,
    /// The greatest depth since an alias's definition began.
    deepest: usize,
    aliases: alias::Aliases<'a>,
    instance: instance::Instance<'a>,
    resources: Option<resource::Resources>,
    /// The memory that the constants so far take.
    constant_bytes: usize,
    names: values::Names<'a>,
    scopes: Vec<region::Scope<'a>>,
    /// Shaped types by their text, so that each is parsed and stored once.
    known_types: FxHashMap<&'a str, Type>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a str, audience: Audience, diagnostics: &'a mut Diagnostics) -> Self {
        let mut parser = Self {
            module: Module::default(),
            age: Default::default(),
            text,
            next: 0,
            last_end: 0,
            audience,
            diagnostics,
            errors: 0,
            depth: 0,
            deepest: 0,
            aliases: Default::default(),
            instance: Default::default(),
            resources: None,
            constant_bytes: 0,
            names: Default::default(),
            scopes: Vec::new(),
            known_types: FxHashMap::default(),
        };
        parser.advance(0);
        parser
    }

    /// Runs `parse` one level deeper. All recursion goes through here.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.reach(1)?;
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    /// Notes that something goes `levels` deeper than here.
    fn reach(&mut self, levels: usize) -> Parsed {
        self.deepest = self.deepest.max(self.depth + levels);
        if self.depth + levels > MAX_DEPTH {
            let message = format!("nesting beyond the limit of {MAX_DEPTH} levels");
            return Err(Diagnostic::unsupported(self.here(), message));
        }
        Ok(())
    }
}
