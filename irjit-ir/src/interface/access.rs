//! Which memref arguments a function may write.
//!
//! The answer decides users' public signatures, so the rule is fixed. It looks at the IR as
//! written. An argument is written if it may become, through views, casts, selects, branches,
//! regions and calls, an operand that some op writes through. Whether that op ever runs plays no
//! part, and returning an argument only reads it.

use super::attributes::{self, ACCESS};
use super::{Access, Provider, function_type};
use crate::analysis::flow;
use crate::analysis::symbols::{SymbolGraph, closure};
use crate::dialects::{Func, MemRef};
use crate::ir::{Attr, FunctionType, Module, Op, Operation, Type, Value, Values};
use crate::table::{Effects, Role};
use rustc_hash::{FxHashMap, FxHashSet};

/// What a call does to its memref arguments, by position.
#[derive(Clone, Debug, Default, PartialEq)]
struct Summary {
    written: FxHashSet<usize>,
    /// Pairs of an argument and a result that may view it.
    returned: FxHashSet<(usize, usize)>,
}

impl Summary {
    fn absorb(&mut self, other: &Self) {
        self.written.extend(&other.written);
        self.returned.extend(&other.returned);
    }
}

/// For each value, those that it may be.
#[derive(Default)]
struct Sources(FxHashMap<Value, Values>);

impl Sources {
    fn add(&mut self, from: Value, to: Value) {
        self.0.entry(to).or_default().push(from);
    }

    fn of(&self, values: impl IntoIterator<Item = Value>) -> FxHashSet<Value> {
        closure(values, |value| self.0.get(&value).map_or(&[], Values::as_slice))
    }
}

pub(super) struct AccessAnalysis<'a> {
    module: &'a Module,
    graph: &'a SymbolGraph,
    /// Those that say nothing are left out.
    summaries: FxHashMap<Op, Summary>,
    /// Where function values come from, across calls.
    function_sources: Sources,
    /// The functions whose address is taken.
    taken: FxHashSet<Op>,
    /// What Rust's closures declare, for each type.
    declared: FxHashMap<FunctionType, Summary>,
    /// Whether the module could write through an address that it extracts.
    uses_pointers: bool,
}

impl<'a> AccessAnalysis<'a> {
    pub fn new(
        module: &'a Module,
        graph: &'a SymbolGraph,
        functions: &[Op],
        uses_pointers: bool,
    ) -> Self {
        let mut analysis = Self {
            module,
            graph,
            summaries: FxHashMap::default(),
            function_sources: Sources::default(),
            taken: FxHashSet::default(),
            declared: FxHashMap::default(),
            uses_pointers,
        };
        functions.iter().for_each(|&function| analysis.note_closures(function));
        let mut indirect_callers = Vec::new();
        if module.has_value_of(|ty| ty.as_function().is_some()) {
            indirect_callers
                .extend(functions.iter().filter(|&&it| analysis.trace_function_values(it)));
        }
        analysis.settle(functions, &indirect_callers);
        analysis
    }

    /// Summarises each function, and again whenever something that it may call has changed.
    fn settle(&mut self, functions: &[Op], indirect_callers: &[Op]) {
        let mut round = functions.to_vec();
        while !round.is_empty() {
            let (mut stale, mut queued) = (Vec::new(), FxHashSet::default());
            for function in round {
                let summary = self.summarise(function);
                if summary == *self.summaries.get(&function).unwrap_or(&Summary::default()) {
                    continue;
                }
                self.summaries.insert(function, summary);
                let indirect = if self.taken.contains(&function) { indirect_callers } else { &[] };
                for &caller in self.graph.referrers(function).iter().chain(indirect) {
                    stale.extend(queued.insert(caller).then_some(caller));
                }
            }
            round = stale;
        }
    }

    /// What `function` may do to its argument at `position`.
    pub fn of_argument(&self, function: Op, position: usize) -> Access {
        Access::from_written(
            self.summaries.get(&function).is_some_and(|it| it.written.contains(&position)),
        )
    }

    /// What any function value of type `ty` may do to its argument at `position`.
    pub fn of_parameter(&self, ty: &FunctionType, position: usize) -> Access {
        Access::from_written(self.any_of_type(ty).written.contains(&position))
    }

    /// Records what the closures that `function` takes are declared to do.
    fn note_closures(&mut self, function: Op) {
        let op = &self.module[function];
        for (position, ty) in function_type(op).unwrap_or_default().inputs.iter().enumerate() {
            if let Some(ty) = ty.as_function() {
                let declared = declared_by(op, position);
                self.declared.entry(FunctionType::clone(ty)).or_default().absorb(&declared);
            }
        }
    }

    /// Records how function values move in `function`, and says whether it calls any.
    fn trace_function_values(&mut self, function: Op) -> bool {
        let module = self.module;
        for id in module.walk(function) {
            let (op, callee) = (&module[id], self.named_function(&module[id]));
            self.taken.extend(callee.filter(|_| op.is(Func::Constant)));
            let mut edge = |from, to| {
                if module.ty(to).as_function().is_some() {
                    self.function_sources.add(from, to);
                }
            };
            flow::edges(module, id, &mut edge);
            if let Some(callee) =
                callee.filter(|&it| op.is(Func::Call) && !module.is_declaration(it))
            {
                let params = &module[module.body(callee)].args;
                op.operands.iter().zip(params).for_each(|(&from, &to)| edge(from, to));
                for exit in exits(module, callee).filter(|_| !op.results.is_empty()) {
                    exit.operands.iter().zip(&op.results).for_each(|(&from, &to)| edge(from, to));
                }
            }
        }
        module.walk(function).any(|op| module[op].is(Func::CallIndirect))
    }

    fn named_function(&self, op: &Operation) -> Option<Op> {
        self.graph.symbols.get(op.referenced_function()?).copied()
    }

    fn summarise(&self, function: Op) -> Summary {
        let (module, op) = (self.module, &self.module[function]);
        let inputs = &function_type(op).unwrap_or_default().inputs;
        let pinned = |position| attributes::access(op.arg_attrs(position)?.get(ACCESS)?);
        let memrefs = (0..inputs.len()).filter(|&position| inputs[position].is_memref());
        if module.is_declaration(function) {
            let default =
                Access::from_written(matches!(Provider::fixed_for(op), Some(Provider::C)));
            let written = memrefs.filter(|&at| pinned(at).unwrap_or(default) == Access::Write);
            return Summary { written: written.collect(), ..Summary::default() };
        }
        let mut summary = Summary::default();
        if memrefs.clone().next().is_none() {
            return summary;
        }

        let (sources, targets) = self.trace_memrefs(function);
        let args = &module[module.body(function)].args;
        let written = sources.of(targets);
        let is_written =
            |&at: &usize| written.contains(&args[at]) || pinned(at) == Some(Access::Write);
        summary.written = memrefs.clone().filter(is_written).collect();
        for exit in exits(module, function) {
            for (result, &value) in exit.operands.iter().enumerate() {
                let viewed = sources.of([value]);
                let viewed = memrefs.clone().filter(|&at| viewed.contains(&args[at]));
                summary.returned.extend(viewed.map(|at| (at, result)));
            }
        }
        summary
    }

    /// Where the memrefs in `function` come from, and those that it writes through.
    fn trace_memrefs(&self, function: Op) -> (Sources, Vec<Value>) {
        let module = self.module;
        let (mut sources, mut written) = (Sources::default(), Vec::new());
        for id in module.walk(function) {
            let op = &module[id];
            flow::edges(module, id, &mut |from, to| sources.add(from, to));
            let call = if let Some(callee) = self.named_function(op).filter(|_| op.is(Func::Call)) {
                Some((self.summaries.get(&callee).cloned().unwrap_or_default(), op.group(0)))
            } else {
                op.is(Func::CallIndirect).then(|| (self.any_callee(op.operands[0]), op.group(1)))
            };
            if let Some((summary, args)) = call {
                written.extend(summary.written.iter().map(|&at| args[at]));
                summary
                    .returned
                    .iter()
                    .for_each(|&(arg, result)| sources.add(args[arg], op.results[result]));
                continue;
            }
            if !op.operands.iter().any(|&operand| module.ty(operand).is_memref()) {
                continue;
            }
            // Memory that is handed to an op with no stated role for it is out of sight.
            let escapes =
                matches!(op.def().effects, Effects::Memory | Effects::Call | Effects::Unsafe)
                    || (self.uses_pointers && op.is(MemRef::ExtractAlignedPointerAsIndex));
            let writes = |role| role == Role::Written || (role == Role::Plain && escapes);
            written
                .extend(op.slotted_operands().filter(|(slot, _)| writes(slot.role)).map(|it| it.1));
        }
        written.retain(|&value| module.ty(value).is_memref());
        (sources, written)
    }

    /// What any function that `callee` may be does.
    fn any_callee(&self, callee: Value) -> Summary {
        let module = self.module;
        let Type::Function(ty) = module.ty(callee) else { return Summary::default() };
        let mut summary = Summary::default();
        for source in self.function_sources.of([callee]) {
            let named = module.defining_op(source).and_then(|op| self.named_function(&module[op]));
            let unknown = if let Some((function, position)) = module.argument_of(source) {
                summary.absorb(&declared_by(&module[function], position));
                self.taken.contains(&function)
            } else if let Some(function) = named.filter(|_| module.constant(source).is_some()) {
                self.summaries.get(&function).inspect(|it| summary.absorb(it));
                false
            } else {
                // It comes from Rust, or by a way that is not traced.
                !self.function_sources.0.contains_key(&source)
            };
            if unknown {
                summary.absorb(&self.any_of_type(ty));
            }
        }
        summary
    }

    fn any_of_type(&self, ty: &FunctionType) -> Summary {
        let mut summary = self.declared.get(ty).cloned().unwrap_or_default();
        let of_type = self.taken.iter().filter(|&&it| self.module[it].function_type() == Some(ty));
        of_type.filter_map(|it| self.summaries.get(it)).for_each(|it| summary.absorb(it));
        summary
    }
}

/// What `irjit.access` says that the closure at `position` does to each of its parameters.
pub(super) fn declared_access(function: &Operation, position: usize) -> Vec<Access> {
    let list =
        function.arg_attrs(position).and_then(|attrs| attrs.get(ACCESS)).and_then(Attr::as_array);
    list.unwrap_or_default().iter().filter_map(attributes::access).collect()
}

fn declared_by(function: &Operation, position: usize) -> Summary {
    let access = declared_access(function, position);
    let written = (0..access.len()).filter(|&at| access[at] == Access::Write).collect();
    Summary { written, ..Summary::default() }
}

fn exits(module: &Module, function: Op) -> impl Iterator<Item = &Operation> {
    let ends = module.blocks(function).map(|block| &module[module.terminator(block)]);
    ends.filter(|end| end.successors.is_empty())
}
