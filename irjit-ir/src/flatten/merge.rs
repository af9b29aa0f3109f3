//! Moves the symbols of nested modules under the root, so that each use means what it did.

use super::is_module;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialects::llvm::Linkage;
use crate::dialects::{Gpu, gpu};
use crate::interface::attributes::{EXTERN_C, HOST};
use crate::ir::{Attr, Attrs, Module, Name, Op, Operation};
use crate::table::Traits;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

type Renamed = FxHashMap<Name, Name>;

/// Empties the modules `nested`. Earlier ones have the first claim to a name.
pub(super) fn merge(module: &mut Module, nested: &[Op], diagnostics: &mut Diagnostics) {
    let tables = || [module.root].into_iter().chain(nested.iter().copied());
    let written = tables().flat_map(|table| module.symbols(table).into_keys()).collect();
    let declarations = Declarations::of(module, tables());
    let taken = FxHashMap::default();
    let mut merger = Merger { module, diagnostics, declarations, taken, written, suffix: 0 };
    merger.settle_root();
    nested.iter().for_each(|&table| merger.hoist(table));
}

/// What the function declarations stand for.
#[derive(Default)]
struct Declarations {
    /// Those that stand for a function of another module, with that function.
    linked: FxHashMap<Op, Op>,
    /// The names of the others. They are bound from outside by name, so they cannot take another.
    external: FxHashMap<Name, Op>,
}

impl Declarations {
    fn of(module: &Module, tables: impl Iterator<Item = Op>) -> Self {
        let (mut found, mut visible) = (Self::default(), FxHashMap::default());
        for table in tables {
            for &id in &module[module.body(table)].ops {
                let (op, name) = (&module[id], module[id].symbol_name());
                if is_declaration(module, id) {
                    let is_provided = op.attrs.has(EXTERN_C) || op.attrs.has(HOST);
                    match visible.get(name).filter(|_| !is_provided) {
                        Some(&function) => _ = found.linked.insert(id, function),
                        None => _ = found.external.entry(name.into()).or_insert(id),
                    }
                } else if op.attrs.has("function_type") && (table == module.root || is_public(op)) {
                    visible.entry(name).or_insert(id);
                }
            }
        }
        found
    }
}

fn is_declaration(module: &Module, op: Op) -> bool {
    module[op].attrs.has("function_type") && module.is_declaration(op)
}

fn is_public(op: &Operation) -> bool {
    op.is_public()
        && !matches!(op.attrs.keyword("linkage"), Some(Linkage::Internal | Linkage::Private))
}

struct Merger<'a> {
    module: &'a mut Module,
    diagnostics: &'a mut Diagnostics,
    declarations: Declarations,
    /// The symbols under the root.
    taken: FxHashMap<Name, Op>,
    /// Every name in the source. A new name must not capture one.
    written: FxHashSet<Name>,
    suffix: usize,
}

impl Merger<'_> {
    /// The root's symbols keep their names, but for private ones that a declaration needs.
    fn settle_root(&mut self) {
        let mut ops = self.module[self.module.top()].ops.clone();
        ops.retain(|&op| !is_module(&self.module[op]));
        let mut renamed = Renamed::default();
        for &op in &ops {
            let symbol = &self.module[op];
            let claimant = self.declarations.external.get(symbol.symbol_name());
            if let Some(&declaration) = claimant.filter(|&&it| it != op && is_public(symbol)) {
                self.clash(declaration, op, "both provided from outside and public");
            }
            self.claim_name(op, &mut renamed);
        }
        ops.into_iter().for_each(|op| self.rename_uses(op, &renamed));
    }

    /// Moves all that a module holds, but for further modules, under the root.
    fn hoist(&mut self, nested: Op) {
        let (root, top) = (self.module.root, self.module.top());
        let (own, mut all) = (self.module[nested].attrs.clone(), self.module[root].attrs.clone());
        if let Err(name) = unite(&mut all, &own) {
            let message = format!("different values of `{name}` in different modules");
            self.diagnostics.push(Diagnostic::unsupported(self.module[nested].span, message));
        }
        self.module[root].attrs = all;

        let mut ops = self.module.take_ops(self.module.body(nested));
        ops.retain(|&op| !is_module(&self.module[op]));
        if self.module[nested].is(Gpu::Module) {
            ops.iter().for_each(|&op| gpu::into_plain_function(self.module, op));
        }
        let mut renamed = Renamed::default();
        ops.retain(|&op| self.claim_name(op, &mut renamed));
        for op in ops {
            self.module.push(top, op);
            self.rename_uses(op, &renamed);
        }
    }

    /// Gives a symbol a name that is free. Returns whether the op is still needed.
    fn claim_name(&mut self, op: Op, renamed: &mut Renamed) -> bool {
        let wish = Name::new(self.module[op].symbol_name());
        if let Some(&function) = self.declarations.linked.get(&op) {
            self.require_same_type(op, function);
            renamed.insert(wish, self.module[function].symbol_name().into());
            return false;
        }
        if is_declaration(self.module, op) {
            let first = *self.taken.entry(wish).or_insert(op);
            if first != op && self.require_same_type(op, first) {
                self.unite_declarations(op, first);
            }
            return first == op;
        }
        let mut name = wish.clone();
        while self.taken.contains_key(&name)
            || self.declarations.external.contains_key(&name)
            || name != wish && self.written.contains(&name)
        {
            self.suffix += 1;
            name = format_smolstr!("{wish}_{}", self.suffix);
        }
        if name != wish {
            self.module[op].attrs.set("sym_name", Attr::Str(name.clone()));
            renamed.insert(wish, name.clone());
        }
        self.taken.insert(name, op);
        true
    }

    fn require_same_type(&mut self, declaration: Op, other: Op) -> bool {
        let [own, others] = [declaration, other]
            .map(|op| (self.module[op].kind, self.module[op].attrs.get("function_type")));
        let is_same = own == others;
        if !is_same {
            self.clash(declaration, other, "with different types");
        }
        is_same
    }

    /// Adds what `declaration` says of a function, its arguments and its results to `kept`.
    fn unite_declarations(&mut self, declaration: Op, kept: Op) {
        let (own, mut all) = (&self.module[declaration].attrs, self.module[kept].attrs.clone());
        let united = unite(&mut all, own).and_then(|()| {
            ["arg_attrs", "res_attrs"].into_iter().try_for_each(|it| unite_lists(&mut all, own, it))
        });
        match united {
            Ok(()) => self.module[kept].attrs = all,
            Err(name) => {
                self.clash(declaration, kept, &format!("with different values of `{name}`"))
            }
        }
    }

    fn clash(&mut self, declaration: Op, other: Op, how: &str) {
        let declaration = &self.module[declaration];
        let message = format!("`@{}` {how} in different modules", declaration.symbol_name());
        let error = Diagnostic::unsupported(declaration.span, message);
        self.diagnostics.push(error.with_note(self.module[other].span, "this is the other"));
    }

    fn rename_uses(&mut self, symbol: Op, renamed: &Renamed) {
        if renamed.is_empty() {
            return;
        }
        let module = &mut *self.module;
        let table_of = |module: &Module, op| {
            module.ancestors(op).skip(1).find(|&it| module[it].def().has(Traits::SYMBOL_TABLE))
        };
        for op in module.walk(symbol).collect::<Vec<_>>() {
            for def in module[op].def().attrs {
                if let Some(Attr::Symbol(path)) = module[op].attrs.get(def.name)
                    && let Some(new) = renamed.get(&path[0])
                    && table_of(module, op) == Some(module.root)
                {
                    let path = std::iter::once(new).chain(&path[1..]).cloned().collect();
                    module[op].attrs.set(def.name, Attr::Symbol(path));
                }
            }
        }
    }
}

/// Adds the dialect attributes that `all` lacks, or names one of irjit's that the two disagree on.
fn unite(all: &mut Attrs, more: &Attrs) -> Result<(), Name> {
    for (name, value) in more.iter().filter(|(name, _)| name.contains('.')) {
        match all.get(name) {
            None => _ = all.set(name, value.clone()),
            Some(own) if own != value && name.starts_with("irjit.") => return Err(name.clone()),
            Some(_) => {}
        }
    }
    Ok(())
}

/// [`unite`] for the attributes of each argument or result, which are listed under `list`.
fn unite_lists(all: &mut Attrs, more: &Attrs, list: &str) -> Result<(), Name> {
    let Some(added) = more.get(list).and_then(Attr::as_array) else { return Ok(()) };
    let own = all.get(list).and_then(Attr::as_array).unwrap_or_default();
    let entry =
        |list: &[Attr], at| list.get(at).and_then(Attr::as_dict).cloned().unwrap_or_default();
    let united = (0..added.len()).map(|at: usize| {
        let mut attrs = entry(own, at);
        unite(&mut attrs, &entry(added, at)).map(|()| Attr::Dict(attrs.into()))
    });
    let united = united.collect::<Result<Vec<_>, _>>()?;
    all.set(list, Attr::array(united));
    Ok(())
}
