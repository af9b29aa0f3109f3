//! What makes IR valid, and which valid IR irjit supports.
//!
//! A module is verified once. Later code relies on it and does not check again.

mod dominance;
mod row;
mod structure;
mod support;

#[cfg(feature = "stablehlo")]
pub(crate) use support::flaw;
pub(crate) use support::flaw_in;

use crate::diagnostic::{Diagnostic, Diagnostics, Severity, nearest};
use crate::dialects::{OpKind, bufferization};
use crate::ir::{Attr, Module, Name, Op, Operation, Type, Value};
use crate::limits::MAX_ERRORS;
use crate::table::{OpDef, Traits};
use dominance::Dominance;
use rustc_hash::{FxHashMap, FxHashSet};
use std::fmt::Display;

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
    operation: &'a Operation,
    def: &'static OpDef,
    symbols: &'a SymbolTables,
}

impl std::ops::Deref for Subject<'_> {
    type Target = Operation;

    fn deref(&self) -> &Operation {
        self.operation
    }
}

impl Subject<'_> {
    /// The op's row of the table.
    pub fn def(&self) -> &'static OpDef {
        self.def
    }

    /// The type of a value.
    pub fn ty(&self, value: Value) -> &Type {
        self.module.ty(value)
    }

    /// The op that `@path[0]::@path[1]…` names, seen from the nearest symbol table.
    pub fn lookup(&self, path: &[Name]) -> Option<Op> {
        let find = |table, name| self.symbols.get(&table)?.get(name).copied();
        path.iter().try_fold(self.table()?, find)
    }

    fn table(&self) -> Option<Op> {
        self.module.ancestors(self.id).skip(1).find(|op| self.symbols.contains_key(op))
    }

    /// The op that the symbol in the attribute `attr` names, which must be a `kind`.
    pub fn symbol(&self, attr: &str, kind: impl Into<OpKind>) -> Result<Op, Diagnostic> {
        let kind = kind.into();
        let Some(symbol @ Attr::Symbol(path)) = self.attrs.get(attr) else {
            return Err(self.invalid(format!("needs a symbol in `{attr}`")));
        };
        match self.lookup(path) {
            Some(op) if self.module[op].kind == kind => Ok(op),
            Some(op) => Err(self.invalid(format!(
                "needs a `{kind}`, but `{symbol}` is a `{}`",
                self.module[op].kind
            ))),
            None => {
                let known = self.table().into_iter().flat_map(|table| self.symbols[&table].keys());
                let near = nearest(&path[0], known.map(Name::as_str)).filter(|_| path.len() == 1);
                let error = self.invalid(format!("names `{symbol}`, which is not defined"));
                Err(error.suggesting(near.map(Attr::symbol)))
            }
        }
    }

    /// Fails unless `values` have the types `needed`: "passes `i32`, but the callee takes `f32`".
    pub fn match_types(
        &self,
        verb: &str,
        values: &[Value],
        other: impl Display,
        needed: &[Type],
    ) -> Verdict {
        if values.iter().map(|&value| self.ty(value)).eq(needed) {
            return Ok(());
        }
        let (found, needed) = (in_words(&self.module.types(values)), in_words(needed));
        Err(self.invalid(format_args!("{verb} {found}, but {other} {needed}")))
    }

    /// An error about this op. The message follows its name: "needs 2 indices, but has 1".
    pub fn invalid(&self, message: impl Display) -> Diagnostic {
        Diagnostic::invalid(self.span, format!("`{}` {message}", self.kind))
    }

    /// A refusal of this op. The message follows its name: "with a rounding mode".
    pub fn unsupported(&self, message: impl Display) -> Diagnostic {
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
    let mut errors = Vec::new();
    let symbols = symbol_tables(module, &mut errors);
    let mut verifier =
        Verifier { module, symbols: &symbols, errors, unsound: FxHashSet::default() };
    verifier.run();
    let mut errors = verifier.errors;
    errors.sort_by_key(|error| error.span);
    // A type that is not supported is so at each of its uses: once is enough.
    let mut refused = FxHashSet::default();
    errors.retain(|it| it.severity != Severity::Unsupported || refused.insert(it.message.clone()));
    errors.into_iter().take(MAX_ERRORS).for_each(|error| diagnostics.push(error));
}

fn keeps_to_row(op: &Subject<'_>) -> Verdict {
    support::check(op)?;
    row::check(op)?;
    structure::check(op)?;
    if op.def().has(Traits::TERMINATOR) { support::check_place(op) } else { Ok(()) }
}

/// The symbols in each symbol table.
type SymbolTables = FxHashMap<Op, FxHashMap<Name, Op>>;

fn symbol_tables(module: &Module, errors: &mut Vec<Diagnostic>) -> SymbolTables {
    let mut tables = SymbolTables::default();
    let mut pending = vec![module.root];
    while let Some(table) = pending.pop() {
        let symbols = tables.entry(table).or_default();
        for &op in module.blocks(table).flat_map(|block| &module[block].ops) {
            pending.extend(module[op].def().has(Traits::SYMBOL_TABLE).then_some(op));
            let Some(Attr::Str(name)) = module[op].attrs.get("sym_name") else { continue };
            let first = *symbols.entry(name.clone()).or_insert(op);
            if first != op {
                let error =
                    Diagnostic::invalid(module[op].span, format!("`@{name}` is defined twice"));
                errors.push(error.with_note(module[first].span, "it is first defined here"));
            }
        }
    }
    tables
}

struct Verifier<'a> {
    module: &'a Module,
    symbols: &'a SymbolTables,
    errors: Vec<Diagnostic>,
    /// The ops that break their rows, and the ops around them up to a symbol table.
    unsound: FxHashSet<Op>,
}

impl<'a> Verifier<'a> {
    fn subject(&self, id: Op) -> Subject<'a> {
        let (module, operation) = (self.module, &self.module[id]);
        Subject { module, id, operation, def: operation.def(), symbols: self.symbols }
    }

    fn run(&mut self) {
        let (module, root) = (self.module, self.module.root);
        let mut symbols_are_sound = true;
        for id in module.walk(root) {
            let op = self.subject(id);
            if let Err(error) = keeps_to_row(&op) {
                symbols_are_sound &= !op.def().has(Traits::SYMBOL) || self.has_sound_row(id);
                self.errors.push(error);
                let around =
                    module.ancestors(id).filter(|&it| !module[it].def().has(Traits::SYMBOL_TABLE));
                self.unsound.extend(around.chain([id]));
            }
        }
        if symbols_are_sound {
            self.sound_parts(root, &mut Dominance::new(module));
        }
    }

    /// Whether the ops that name a symbol can rely on its attributes and regions.
    fn has_sound_row(&self, symbol: Op) -> bool {
        let op = self.subject(symbol);
        op.regions.len() == op.def().regions.len() && row::check(&op).is_ok()
    }

    /// Checks the rest of each function whose ops all keep to their rows.
    fn sound_parts(&mut self, op: Op, dominance: &mut Dominance<'_>) {
        let module = self.module;
        if self.unsound.contains(&op) {
            return;
        }
        if !module[op].def().has(Traits::SYMBOL_TABLE) {
            dominance.op(op, op);
            if dominance.errors.is_empty() {
                self.own_rules(op);
            }
            return self.errors.append(&mut dominance.errors);
        }
        self.own_rule(op);
        for &inner in module.blocks(op).flat_map(|block| &module[block].ops) {
            self.sound_parts(inner, dominance);
        }
    }

    fn own_rules(&mut self, op: Op) {
        let module = self.module;
        if self.own_rule(op) {
            module
                .blocks(op)
                .flat_map(|block| &module[block].ops)
                .for_each(|&it| self.own_rules(it));
        }
    }

    /// Runs an op's own verifier, and returns whether it passed.
    fn own_rule(&mut self, op: Op) -> bool {
        if self.errors.len() >= MAX_ERRORS {
            return false;
        }
        let op = self.subject(op);
        let verdict = op.def().verify.map_or(Ok(()), |verify| verify(&op));
        let verdict = verdict.and_then(|()| bufferization::verify_attrs(&op));
        verdict.map_err(|error| self.errors.push(error)).is_ok()
    }
}

/// "`i32, f32`", or "nothing".
fn in_words(types: &[Type]) -> String {
    match Vec::from_iter(types.iter().map(Type::to_string)).join(", ") {
        list if list.is_empty() => "nothing".to_owned(),
        list => format!("`{list}`"),
    }
}
