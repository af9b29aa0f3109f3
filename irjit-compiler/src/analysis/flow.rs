//! Which values of a kernel may be, or view, which others.

use crate::prelude::*;
use irjit_ir::analysis::flow::edges;
use irjit_ir::analysis::symbols::closure;

/// The steps that values take through views, selects, branches and regions.
#[derive(Default)]
pub(crate) struct Flow {
    forward: FxHashMap<Value, Values>,
    backward: FxHashMap<Value, Values>,
}

impl Flow {
    pub fn of(module: &Module, function: Op) -> Self {
        let mut flow = Self::default();
        for op in module.walk(function) {
            edges(module, op, &mut |from, to| flow.add(from, to));
        }
        flow
    }

    pub fn add(&mut self, from: Value, to: Value) {
        self.forward.entry(from).or_default().push(to);
        self.backward.entry(to).or_default().push(from);
    }

    /// `values`, and all that they may become.
    #[cfg(feature = "cuda")]
    pub fn after(&self, values: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
        closure(values, |value| self.forward.get(&value).map_or(&[], |next| next))
    }

    /// `values`, and all that they may come from.
    pub fn before(&self, values: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
        closure(values, |value| self.backward.get(&value).map_or(&[], |next| next))
    }
}
