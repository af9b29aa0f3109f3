//! What makes IR valid, and which valid IR irjit supports.
//!
//! A module is verified once. Later code relies on it and does not check again.

use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::ir::{Module, Name, Op, Operation};
use rustc_hash::FxHashMap;

/// The outcome of checking one op.
pub type Verdict = Result<(), Diagnostic>;

/// The rules of one op that its table row cannot state.
pub type VerifyFn = fn(&Subject<'_>) -> Verdict;

/// The op that is being verified, with what surrounds it. It dereferences to the [`Operation`].
pub struct Subject<'a> {
    /// The module.
    pub module: &'a Module,
    /// The op's id.
    pub id: Op,
    symbols: &'a FxHashMap<Op, FxHashMap<Name, Op>>,
}

impl std::ops::Deref for Subject<'_> {
    type Target = Operation;

    fn deref(&self) -> &Operation {
        &self.module[self.id]
    }
}

impl Subject<'_> {
    /// The type of a value.
    pub fn ty(&self, value: crate::ir::Value) -> &crate::ir::Type {
        self.module.ty(value)
    }

    /// The op that `@path[0]::@path[1]…` names, seen from the nearest symbol table.
    pub fn lookup(&self, path: &[Name]) -> Option<Op> {
        let table =
            self.module.ancestors(self.id).skip(1).find(|op| self.symbols.contains_key(op))?;
        path.iter().try_fold(table, |table, name| self.symbols.get(&table)?.get(name).copied())
    }

    /// An error about this op. The message follows its name: "needs 2 indices, but has 1".
    pub fn invalid(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::invalid(self.span, format!("`{}` {message}", self.kind))
    }

    /// A refusal of this op. The message follows its name: "with a rounding mode".
    pub fn unsupported(&self, message: impl std::fmt::Display) -> Diagnostic {
        Diagnostic::unsupported(self.span, format!("`{}` {message}", self.kind))
    }
}

/// `require!(op, condition, "message", …)` returns [`Subject::invalid`] unless the condition holds.
#[macro_export]
macro_rules! require {
    ($op:expr, $condition:expr, $($message:tt)+) => {
        match $condition {
            true => {}
            false => return Err($op.invalid(format_args!($($message)+))),
        }
    };
}

/// Adds to `diagnostics` all that is wrong with a module or that irjit cannot run.
pub fn verify(module: &Module, diagnostics: &mut Diagnostics) {
    let symbols = FxHashMap::from_iter([(module.root, module.symbols(module.root))]);
    for id in module.walk(module.root) {
        if let Some(Err(error)) =
            module[id].def().verify.map(|verify| verify(&Subject { module, id, symbols: &symbols }))
        {
            diagnostics.push(error);
        }
    }
}
