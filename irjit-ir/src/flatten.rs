//! The last step of loading: one module, with only what can run.

use crate::analysis::cfg;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialects::{Gpu, gpu};
use crate::ir::{Attr, Module, Name, Op, Operation};
use crate::table::Traits;
use crate::verify;
use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::format_smolstr;

/// Puts all functions and globals directly under the root, and drops what can never run.
pub(crate) fn flatten(module: &mut Module, diagnostics: &mut Diagnostics) {
    let ops: Vec<_> =
        module.walk(module.root).filter(|&op| !module[op].regions.is_empty()).collect();
    for &op in &ops {
        for region in module[op].regions.clone() {
            if module[region].blocks.len() > 1 {
                let reached = FxHashSet::from_iter(cfg::reverse_postorder(module, region));
                module[region].blocks.retain(|block| reached.contains(block));
            }
        }
    }
    let modules = ops[1..].iter().copied().filter(|&op| is_module(&module[op]));
    // What Rust can call has the first claim to a name.
    let (on_device, mut nested): (Vec<_>, Vec<_>) =
        modules.partition(|&op| module[op].is(Gpu::Module));
    nested.extend(on_device);
    let launches = gpu::KernelLaunches::of(module);
    if !nested.is_empty() {
        let mut taken = module.symbols(module.root);
        taken.retain(|_, op| !module[*op].is(Gpu::Module));
        let written = nested.iter().flat_map(|&op| module.symbols(op).into_keys()).collect();
        let mut hoister = Hoister { taken, written, module, diagnostics, suffix: 0 };
        for op in nested {
            hoister.hoist(op);
        }
    }
    launches.rewrite(module);
    let top = module.top();
    for op in module.take_ops(top) {
        let function = &module[op];
        // Only a declaration that nothing names can still have a type that is not supported.
        if let Some(flaw) =
            function.attrs.get("function_type").and_then(Attr::as_type).and_then(verify::flaw)
        {
            let message = format!(
                "`@{}` is never used, and cannot be: irjit does not support {flaw}",
                function.symbol_name()
            );
            diagnostics.push(Diagnostic::warning(function.span, message));
        } else if !is_module(function) {
            module.push(top, op);
        }
    }
    gpu::check_placement(module, diagnostics);
}

fn is_module(op: &Operation) -> bool {
    op.def().has(Traits::SYMBOL_TABLE)
}

struct Hoister<'a> {
    module: &'a mut Module,
    diagnostics: &'a mut Diagnostics,
    /// The symbols under the root.
    taken: FxHashMap<Name, Op>,
    /// The symbols of the nested modules. A new name must not capture one.
    written: FxHashSet<Name>,
    suffix: usize,
}

impl Hoister<'_> {
    /// Moves all that a module holds, but for further modules, under the root.
    fn hoist(&mut self, nested: Op) {
        let (root, top) = (self.module.root, self.module.top());
        for (name, value) in self.module[nested].attrs.clone().iter() {
            if name.contains('.') && !self.module[root].attrs.has(name) {
                self.module[root].attrs.set(name, value.clone());
            }
        }
        let mut ops = self.module.take_ops(self.module.body(nested));
        ops.retain(|&op| !is_module(&self.module[op]));
        if self.module[nested].is(Gpu::Module) {
            ops.iter().for_each(|&op| gpu::into_plain_function(self.module, op));
        }
        let mut renamed = FxHashMap::default();
        ops.retain(|&op| self.claim_name(op, &mut renamed));
        for op in ops {
            self.module.push(top, op);
            if !renamed.is_empty() {
                self.rename_uses(op, &renamed);
            }
        }
    }

    /// Gives a symbol a name that is free. Returns whether the op is still needed.
    fn claim_name(&mut self, op: Op, renamed: &mut FxHashMap<Name, Name>) -> bool {
        let wish = Name::new(self.module[op].symbol_name());
        let holder = self.taken.get(&wish).map(|&holder| &self.module[holder]);
        // A declaration is bound by its name, so it cannot take another.
        if let Some(holder) = holder
            && self.module[op].attrs.has("function_type")
            && self.module.is_declaration(op)
        {
            if !same_signature(holder, &self.module[op]) {
                let message = format!("`@{wish}` with different types in different modules");
                let error = Diagnostic::unsupported(self.module[op].span, message);
                self.diagnostics.push(error.with_note(holder.span, "this is the other"));
            }
            return false;
        }
        let mut name = wish.clone();
        while self.taken.contains_key(&name) || name != wish && self.written.contains(&name) {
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

    fn rename_uses(&mut self, hoisted: Op, renamed: &FxHashMap<Name, Name>) {
        let module = &mut *self.module;
        let table_of = |module: &Module, op| {
            module.ancestors(op).skip(1).find(|&it| module[it].def().has(Traits::SYMBOL_TABLE))
        };
        for op in module.walk(hoisted).collect::<Vec<_>>() {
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

fn same_signature(one: &Operation, other: &Operation) -> bool {
    one.kind == other.kind && one.attrs.get("function_type") == other.attrs.get("function_type")
}
