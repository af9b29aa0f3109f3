//! The table in which rolled layers find their weights. The runtime passes it with what it holds.

use crate::analysis::uses::Uses;
use crate::passes::graph::split::{add_constant, fit_type_to_arguments};
use crate::prelude::*;

#[derive(Default)]
pub(super) struct Table {
    argument: Option<Value>,
    /// Held arguments and constants.
    entries: Vec<Value>,
}

impl Table {
    /// Appends an op that gives the one of `arrays` whose `turn` it is. `body` is the function's.
    pub fn read(&mut self, b: &mut Builder, body: Block, arrays: Vec<Value>, turn: Value) -> Value {
        let table = *self.argument.get_or_insert_with(|| b.add_argument(body, Type::Index));
        let (ty, position) = (b.ty(arrays[0]).clone(), b.add_imm(turn, self.entries.len() as i64));
        self.entries.extend(arrays);
        b.value(NewOp::new(Irjit::Held).operands(&[table, position]).result(ty))
    }

    /// Has the runtime hold the entries, and drops the arguments and constants that only they need.
    pub fn hand_to_runtime(self, module: &mut Module, function: Op, context: &Context) {
        let Some(table) = self.argument else { return };
        let (body, uses) = (module.body(function), Uses::within(module, function));
        let preparation = &mut *context.preparation.borrow_mut();
        let held = std::mem::take(&mut preparation.held);
        let passed = module[body].args.len() - 1 - held.len();
        let mut kept = module[body].args[passed..][..held.len()].to_vec();
        let mut sources: FxHashMap<_, _> = kept.iter().copied().zip(held).collect();
        kept.retain(|&it| !uses.of(it).is_empty());

        let mut unused = FxHashSet::default();
        for &value in kept.iter().chain(&self.entries) {
            let source = *sources.entry(value).or_insert_with(|| {
                unused.extend(module.defining_op(value).filter(|_| uses.of(value).is_empty()));
                let dense = module.constant(value).and_then(Attr::as_dense);
                add_constant(preparation, dense.expect("what is not held yet is a constant"))
            });
            preparation.held.push(source);
        }
        module.retain_ops(body, |op| !unused.contains(op));

        module[body].args.truncate(passed);
        module[body].args.extend(kept.into_iter().chain([table]));
        let count = module[body].args.len();
        module[function].facts.retain(|fact| !matches!(*fact, Fact::Held(at) if at >= count));
        module[function].facts.add(Fact::Held(count - 1));
        fit_type_to_arguments(module, function);
    }
}
