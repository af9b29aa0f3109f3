//! Basic blocks and the branches between them.

use super::{Code, Function, Label, Ty, Val, built};
use inkwell::values::{InstructionValue, PhiValue};

/// A block with arguments.
#[derive(Clone)]
pub(in crate::llvm) struct Join<'c> {
    pub label: Label<'c>,
    phis: Vec<PhiValue<'c>>,
}

impl<'c> Code<'c> {
    /// The block that instructions go to.
    pub fn here(&self) -> Label<'c> {
        self.builder.get_insert_block().expect("the emitter is inside a function")
    }

    pub fn function(&self) -> Function<'c> {
        self.here().get_parent().expect("every block is in a function")
    }

    pub fn label(&self) -> Label<'c> {
        self.context.append_basic_block(self.function(), "")
    }

    /// Goes on in `label`, which moves so that blocks stay in the order in which they are filled.
    pub fn start(&self, label: Label<'c>) {
        if label.get_parent() == self.here().get_parent() {
            let _ = label.move_after(self.here());
        }
        self.builder.position_at_end(label);
    }

    pub fn join(&self, types: &[Ty<'c>]) -> Join<'c> {
        let (here, label) = (self.here(), self.label());
        self.builder.position_at_end(label);
        let phis = types.iter().map(|&ty| built(self.builder.build_phi(ty, ""))).collect();
        self.builder.position_at_end(here);
        Join { label, phis }
    }

    /// A block whose arguments have the types of `values`.
    pub fn join_like(&self, values: &[Val<'c>]) -> Join<'c> {
        self.join(&values.iter().map(Val::get_type).collect::<Vec<_>>())
    }

    /// Goes on in `join`, and gives its arguments.
    pub fn enter(&self, join: &Join<'c>) -> Vec<Val<'c>> {
        self.start(join.label);
        join.phis.iter().map(|phi| phi.as_basic_value()).collect()
    }

    /// The label to which the current block must branch, once, to pass `args` to `join`.
    pub fn edge(&self, join: &Join<'c>, args: &[Val<'c>]) -> Label<'c> {
        for (phi, arg) in join.phis.iter().zip(args) {
            phi.add_incoming(&[(arg, self.here())]);
        }
        join.label
    }

    pub fn goto(&self, label: Label<'c>) -> InstructionValue<'c> {
        built(self.builder.build_unconditional_branch(label))
    }

    pub fn jump(&self, join: &Join<'c>, args: &[Val<'c>]) -> InstructionValue<'c> {
        self.goto(self.edge(join, args))
    }

    pub fn branch(
        &self,
        condition: Val<'c>,
        yes: Label<'c>,
        no: Label<'c>,
    ) -> InstructionValue<'c> {
        built(self.builder.build_conditional_branch(condition.into_int_value(), yes, no))
    }

    /// Goes on if `condition` holds, as it nearly always does, and else leaves for `rare`.
    pub fn expect(&self, condition: Val<'c>, rare: Label<'c>) {
        let next = self.label();
        let weight = |weight| self.context.i32_type().const_int(weight, false).into();
        let name = self.context.metadata_string("branch_weights").into();
        let weights = self.context.metadata_node(&[name, weight(1 << 20), weight(1)]);
        let branch = self.branch(condition, next, rare);
        let _ = branch.set_metadata(weights, self.context.get_kind_id("prof"));
        self.start(next);
    }

    pub fn ret(&self, value: Option<Val<'c>>) {
        built(self.builder.build_return(value.as_ref().map(|value| value as _)));
    }

    pub fn unreachable(&self) {
        built(self.builder.build_unreachable());
    }
}
