//! Which values may be the dimensions and symbols of an affine map.

use super::Affine;
use crate::dialects::MemRef;
use crate::dialects::prelude::*;
use crate::require;
use crate::verify::{Subject, Verdict};

/// How many definitions to look at for one operand before believing it. Nothing later relies on
/// these rules, and the bound keeps long chains linear in time.
const PATIENCE: u32 = 200;

struct Scope<'a> {
    module: &'a Module,
    /// The op whose top-level values are symbols.
    op: Op,
    patience: u32,
}

impl<'a> Scope<'a> {
    fn around(op: &Subject<'a>) -> Self {
        let module = op.module;
        let is_scope = |&it: &Op| module[it].def().has(Traits::AFFINE_SCOPE);
        let op = module.ancestors(op.id).skip(1).find(is_scope).unwrap_or(module.root);
        Self { module, op, patience: PATIENCE }
    }

    fn gives_up(&mut self) -> bool {
        self.patience = self.patience.saturating_sub(1);
        self.patience == 0
    }

    fn owner(&self, value: Value) -> Option<Op> {
        self.module.owner(self.module.defining_block(value)?)
    }

    fn is_top_level(&self, value: Value) -> bool {
        self.owner(value) == Some(self.op) || !self.module.is_defined_in(value, self.op)
    }

    fn is_symbol(&mut self, value: Value) -> bool {
        let module = self.module;
        if *module.ty(value) != Type::Index {
            return false;
        }
        if self.is_top_level(value) || self.gives_up() {
            return true;
        }
        let Some(op) = module.defining_op(value).map(|op| &module[op]) else { return false };
        if matches!(op.kind.name(), "memref.dim" | "tensor.dim") {
            return op.operands.first().is_some_and(|&it| self.has_symbolic_sizes(it));
        }
        matches!(op.def().effects, Effects::Pure | Effects::Checked)
            && op.operands.iter().all(|&operand| self.is_symbol(operand))
    }

    fn has_symbolic_sizes(&mut self, shaped: Value) -> bool {
        let module = self.module;
        if self.is_top_level(shaped) || self.gives_up() {
            return true;
        }
        let Some(op) = module.defining_op(shaped).map(|op| &module[op]) else { return false };
        let sizes = match op.kind {
            OpKind::MemRef(MemRef::Cast) => {
                return op.operands.first().is_some_and(|&it| self.has_symbolic_sizes(it));
            }
            OpKind::MemRef(MemRef::Alloc) => op.group(0),
            OpKind::MemRef(MemRef::View | MemRef::Subview) => op.group(2),
            _ => return false,
        };
        sizes.iter().any(|&size| self.is_symbol(size)) || sizes.is_empty()
    }

    fn is_dimension(&mut self, value: Value) -> bool {
        let module = self.module;
        if self.is_symbol(value) || self.gives_up() {
            return true;
        }
        match module[value].def {
            Def::Argument(block) => module.owner(block).is_some_and(|owner| {
                module[owner].is(Affine::Parallel)
                    || module[owner].is(Affine::For) && module[block].args[0] == value
            }),
            Def::Result(op) => {
                use Affine::{Apply, DelinearizeIndex, LinearizeIndex};
                matches!(module[op].kind, OpKind::Affine(Apply | DelinearizeIndex | LinearizeIndex))
                    && module[op].operands.iter().all(|&operand| self.is_dimension(operand))
            }
            Def::Pending => false,
        }
    }
}

/// The first `dims` of `operands` are valid dimensions, and the rest are valid symbols.
pub(super) fn dims_then_symbols(op: &Subject, operands: &[Value], dims: usize) -> Verdict {
    for (position, &value) in operands.iter().enumerate() {
        let (mut scope, name) = (Scope::around(op), &op.module[value].name);
        require!(
            op,
            position >= dims || scope.is_dimension(value),
            "cannot use `%{name}` as a dimension: it is neither a symbol nor an affine function \
             of the induction_vars of affine loops (`scf` and `memref` ops take any index)"
        );
        require!(
            op,
            position < dims || scope.is_symbol(value),
            "cannot use `%{name}` as a symbol: it may change inside the loops around it"
        );
    }
    Ok(())
}

/// None of `symbols` is only a dimension.
pub(super) fn no_dimensions(op: &Subject, symbols: &[Value]) -> Verdict {
    for &value in symbols {
        require!(
            op,
            Scope::around(op).is_symbol(value) || !Scope::around(op).is_dimension(value),
            "cannot use the dimension `%{}` as a symbol",
            op.module[value].name
        );
    }
    Ok(())
}
