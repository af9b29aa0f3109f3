//! Writing IR: a builder that folds as it goes, and a driver for passes that replace ops.

mod arith;
mod control;
pub(crate) mod fold;
mod footprint;
mod index;
mod lanes;
mod memory;
mod outline;
mod pointer;
pub(crate) mod reduction;
mod rewrite;
mod scheduled;
mod vector;

pub(crate) use lanes::{LONGEST_SHORT_STRIDE, Lanes, lanes_of};
pub(crate) use outline::{Function, Param, private_function};
pub(crate) use rewrite::{rewrite, rewrite_inner_first, try_rewrite_inner_first};

use crate::prelude::*;
use irjit_ir::Span;

/// Appends ops to a block. It dereferences to the module.
pub(crate) struct Builder<'m> {
    module: &'m mut Module,
    pub block: Block,
    /// The place in the source that new ops answer to, and that their failed checks name.
    pub span: Span,
}

impl std::ops::Deref for Builder<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

impl std::ops::DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

impl<'m> Builder<'m> {
    pub fn new(module: &'m mut Module, block: Block, span: Span) -> Self {
        Self { module, block, span }
    }

    /// A builder for the end of another block.
    pub fn at_end_of(&mut self, block: Block) -> Builder<'_> {
        Builder::new(self.module, block, self.span)
    }

    /// Appends an op as it is.
    pub fn build(&mut self, new: NewOp) -> Op {
        let op = self.module.create(new, self.span);
        self.append(op);
        op
    }

    /// Appends an op that exists already.
    pub fn append(&mut self, op: Op) {
        self.module.push(self.block, op);
    }

    /// The one result of an op, which is appended unless it folds away.
    pub fn value(&mut self, new: NewOp) -> Value {
        match fold::fold(self, new.kind, &new.operands, &new.attrs, &new.result_types[0]) {
            Some(folded) => self.materialise(folded),
            None => self.values(new)[0],
        }
    }

    /// Appends an op, and gives its results.
    pub fn values(&mut self, new: NewOp) -> Values {
        let op = self.build(new);
        self[op].results.clone()
    }

    pub fn materialise(&mut self, folded: fold::Folded) -> Value {
        match folded {
            fold::Folded::Value(value) => value,
            fold::Folded::Constant(attr) => self.constant_of(attr),
        }
    }

    /// Appends a deep copy of `op`. See [`Module::copy_op`] for `map`.
    pub fn copy(&mut self, op: Op, map: &mut ValueMap) -> Op {
        let copy = self.module.copy_op(op, map);
        self.append(copy);
        copy
    }

    /// Appends a copy of what `block` does with `args`, and gives what its terminator would get.
    pub fn copy_body(&mut self, block: Block, args: &[Value]) -> Values {
        let mut map: ValueMap =
            self[block].args.iter().copied().zip(args.iter().copied()).collect();
        self.copy_body_with(block, &mut map)
    }

    /// As [`Self::copy_body`], with any values replaced as `map` says.
    pub fn copy_body_with(&mut self, block: Block, map: &mut ValueMap) -> Values {
        let mut ops = self[block].ops.clone();
        let Some(terminator) = ops.pop() else { return Values::new() };
        for op in ops {
            self.copy(op, map);
        }
        self[terminator].operands.iter().map(|value| *map.get(value).unwrap_or(value)).collect()
    }

    /// As [`Self::copy_body`], but it moves the ops and leaves `block` empty.
    pub fn move_body(&mut self, block: Block, args: &[Value]) -> Values {
        let map: ValueMap = self[block].args.iter().copied().zip(args.iter().copied()).collect();
        let mut ops = self.take_ops(block);
        if !map.is_empty() {
            ops.iter().for_each(|&op| self.substitute(op, &map));
        }
        let Some(terminator) = ops.pop() else { return Values::new() };
        ops.into_iter().for_each(|op| self.append(op));
        self[terminator].operands.clone()
    }

    /// Fails the call unless `condition` holds. Each `{}` in `message` shows one of `values`.
    pub fn check(&mut self, condition: Value, hazard: Hazard, message: &str, values: &[Value]) {
        self.check_fragments(condition, hazard, message.splitn(values.len() + 1, "{}"), values);
    }

    /// As [`Self::check`], with the text around the values given piece by piece. Use this where text
    /// from the user, which may hold `{}` itself, comes before a value.
    pub fn check_fragments<'t>(
        &mut self,
        condition: Value,
        hazard: Hazard,
        fragments: impl IntoIterator<Item = &'t str>,
        values: &[Value],
    ) {
        if self.constant_bool(condition) != Some(true) {
            let message = fragments.into_iter().map(Name::new).collect();
            let check = NewOp::new(Irjit::Check).operand(condition).group(values);
            self.build(
                check.with(irjit::Check::hazard, hazard).with(irjit::Check::message, message),
            );
        }
    }
}
