//! Splits what depends only on weights and constants off the entry point, to run once.
//!
//! Prepared ops that feed each other form one *step*, a function of weights and large constants.
//! Steps that do the same share their function, as the layers of a model do. The rest takes the
//! entry's other arguments, and then what the runtime *holds*: the steps' results, and the weights
//! that it still reads. [`irjit_abi::artifact::preparation`] has the runtime's side.

use crate::analysis::fingerprint::Fingerprint;
use crate::analysis::fixed::{FixedValues, Kind};
use crate::analysis::uses::inputs;
use crate::prelude::*;
use crate::wrappers::{called_for, rest_name};
use crate::{OptLevel, Unit};
use irjit_abi::artifact::preparation::{Constant, Preparation, Source, Step};
use irjit_abi::artifact::{Data, Digest, DigestBuilder};
use irjit_ir::analysis::symbols::SymbolGraph;

/// Gives the weights that have one key and type a single value, so that work on them is shared.
pub(super) fn tie_weights(module: &mut Module, context: &Context) {
    let (Some(kernel), weights) = (context.kernel(), context.weights()) else { return };
    let Some(&entry) = module.symbols(module.root).get(&kernel.symbol) else { return };
    if weights.is_empty() || is_referenced(module, entry) {
        return;
    }
    let (args, mut first) = (module[module.body(entry)].args.clone(), FxHashMap::default());
    let tied = weights.into_iter().map(|at| {
        (args[at], *first.entry((kernel.key(at), module.ty(args[at]).clone())).or_insert(args[at]))
    });
    let tied = tied.collect();
    module.substitute(entry, &tied);
}

pub(super) fn run(module: &mut Module, context: &Context) {
    let Unit::Entry(symbol) = context.unit else { return };
    let fixed = match context.options.opt_level >= OptLevel::O2 {
        true => FixedValues::of(module, context),
        false => FixedValues::only_weights(module, context),
    };
    let Some(entry) = fixed.entry else { return };
    let needs = Needs::of(module, entry, &fixed);
    if needs.held.is_empty() && context.weights().is_empty() {
        return;
    }
    // Calls and function values still mean the whole function.
    let whole =
        is_referenced(module, entry).then(|| module.copy_op(entry, &mut ValueMap::default()));

    let mut steps = Steps::new(&fixed, context);
    for outputs in groups(module, &fixed, &needs.held) {
        steps.add(module, &outputs);
    }
    let held = needs.held.iter().map(|&value| steps.source(module, value)).collect();
    context.preparation.replace(Preparation { held, ..steps.preparation });

    leave_the_rest(module, entry, &fixed, &needs);
    module[entry].set(func::Function::name, rest_name(symbol).as_str().into());
    whole.into_iter().for_each(|whole| module.push(module.top(), whole));
}

fn is_referenced(module: &Module, function: Op) -> bool {
    !SymbolGraph::of(module).referrers(function).is_empty()
}

fn kind_of_op(module: &Module, fixed: &FixedValues, op: Op) -> Option<Kind> {
    fixed.kind(*module[op].results.first()?)
}

/// What the ops that are not fixed need of those that are.
#[derive(Default)]
struct Needs {
    /// Weights and prepared values, in order of first use.
    held: Vec<Value>,
    /// The cheap ops and constants.
    kept: FxHashSet<Op>,
    /// The blocks of the ops that are not fixed.
    blocks: Vec<Block>,
}

impl Needs {
    fn of(module: &Module, entry: Op, fixed: &FixedValues) -> Self {
        let (mut needs, mut seen) = (Self::default(), FxHashSet::default());
        let mut ops = vec![entry];
        while let Some(op) = ops.pop() {
            let mut values: Vec<_> = module[op].operands.iter().rev().copied().collect();
            while let Some(value) = values.pop() {
                match (fixed.kind(value).filter(|_| seen.insert(value)), module.defining_op(value))
                {
                    (Some(Kind::Weight(_) | Kind::Prepared), _) => needs.held.push(value),
                    (Some(_), Some(maker)) if needs.kept.insert(maker) => {
                        values.extend(inputs(module, maker));
                    }
                    _ => {}
                }
            }
            needs.blocks.extend(module.blocks(op));
            let inner = module.blocks(op).rev().flat_map(|block| module[block].ops.iter().rev());
            ops.extend(inner.filter(|&&it| kind_of_op(module, fixed, it).is_none()));
        }
        needs
    }
}

/// The ops that make `outputs`, each after those that it reads, and the weights and large constants
/// that they start from. The order follows the data, so it is the same wherever the ops were written.
fn producers(module: &Module, fixed: &FixedValues, outputs: &[Value]) -> (Vec<Op>, Vec<Value>) {
    enum Visit {
        Enter(Value),
        Leave(Op),
    }
    let (mut ops, mut sources) = (Vec::new(), Vec::new());
    let (mut seen_ops, mut seen_sources) = (FxHashSet::default(), FxHashSet::default());
    let mut stack: Vec<_> = outputs.iter().rev().copied().map(Visit::Enter).collect();
    while let Some(visit) = stack.pop() {
        match visit {
            Visit::Leave(op) => ops.push(op),
            Visit::Enter(value) => match (fixed.kind(value), module.defining_op(value)) {
                (Some(Kind::Cheap | Kind::Prepared), Some(op)) if seen_ops.insert(op) => {
                    stack.push(Visit::Leave(op));
                    stack.extend(inputs(module, op).into_iter().rev().map(Visit::Enter));
                }
                (Some(Kind::Weight(_) | Kind::Constant), _) if seen_sources.insert(value) => {
                    sources.push(value);
                }
                _ => {}
            },
        }
    }
    (ops, sources)
}

/// The prepared values among `held`, grouped so that no two groups need the same prepared op.
fn groups(module: &Module, fixed: &FixedValues, held: &[Value]) -> Vec<Vec<Value>> {
    let outputs = held.iter().copied().filter(|&it| fixed.kind(it) == Some(Kind::Prepared));
    let outputs: Vec<_> = outputs.collect();
    // A disjoint-set forest over the outputs, and the first output that needs each op.
    let mut parents: Vec<_> = (0..outputs.len()).collect();
    let mut owners = FxHashMap::<Op, usize>::default();
    for (number, &output) in outputs.iter().enumerate() {
        let mut values = vec![output];
        while let Some(value) = values.pop() {
            let Some(op) = module.defining_op(value) else { continue };
            if fixed.kind(value) == Some(Kind::Prepared)
                && let Some(other) = owners.insert(op, number)
            {
                let root = find_root(&mut parents, other);
                parents[root] = number;
                continue;
            }
            values.extend(inputs(module, op));
        }
    }
    let mut groups = vec![Vec::new(); outputs.len()];
    for (number, output) in outputs.into_iter().enumerate() {
        groups[find_root(&mut parents, number)].push(output);
    }
    groups.retain(|group| !group.is_empty());
    groups
}

fn find_root(parents: &mut [usize], mut member: usize) -> usize {
    while parents[member] != member {
        parents[member] = parents[parents[member]];
        member = parents[member];
    }
    member
}

/// The steps so far.
struct Steps<'f> {
    fixed: &'f FixedValues,
    context: &'f Context<'f>,
    preparation: Preparation,
    sources: FxHashMap<Value, Source>,
    /// The number and the digest of the function for each computation.
    functions: FxHashMap<Fingerprint, (usize, Digest)>,
    result_count: usize,
}

impl<'f> Steps<'f> {
    fn new(fixed: &'f FixedValues, context: &'f Context<'f>) -> Self {
        let (preparation, sources, functions) = Default::default();
        Self { fixed, context, preparation, sources, functions, result_count: 0 }
    }

    /// Adds the step that makes `outputs`.
    fn add(&mut self, module: &mut Module, outputs: &[Value]) {
        let (ops, sources) = producers(module, self.fixed, outputs);
        for &op in &ops {
            if kind_of_op(module, self.fixed, op) == Some(Kind::Prepared) {
                let remark = "what depends only on weights and constants runs once, ahead";
                self.context.remark(module[op].span, remark);
            }
        }
        let (top, span) = (module.top(), module[ops[ops.len() - 1]].span);
        let (params, results) = (module.types(&sources), module.types(outputs));
        let mut b = Builder::new(module, top, span);
        let region = b.region(&params, |b, args| {
            let mut map: ValueMap = sources.iter().copied().zip(args.iter().copied()).collect();
            ops.iter().for_each(|&op| _ = b.copy(op, &mut map));
            let values: Values = outputs.iter().map(|output| map[output]).collect();
            b.build(NewOp::new(Func::Return).group(&values));
        });
        let (ranks, unused) = (results.iter().map(Type::rank).collect(), self.functions.len());
        let known = self.functions.entry(Fingerprint::of(&b, b.entry(region)));
        let (function, digest) = *known.or_insert_with_key(|fingerprint| {
            (unused, DigestBuilder::new("irjit step").field(format!("{fingerprint:?}")).finish())
        });
        if function == unused {
            let new = NewOp::new(Func::Func)
                .with(func::Function::name, format!("irjit.step.{function}").as_str().into())
                .with(func::Function::ty, Type::function(params, results))
                .fact(Fact::Step(function));
            let op = b.build(new.region(region));
            (0..sources.len()).for_each(|at| b[op].facts.add(Fact::Held(at)));
        }
        let inputs = sources.iter().map(|&value| self.source(module, value)).collect();
        self.preparation.steps.push(Step { function, digest, inputs, ranks });
        self.sources.extend(outputs.iter().copied().zip((self.result_count..).map(Source::Result)));
        self.result_count += outputs.len();
    }

    /// How the runtime finds a weight, a large constant, or an output of an earlier step.
    fn source(&mut self, module: &Module, value: Value) -> Source {
        if let Some(Kind::Weight(number)) = self.fixed.kind(value) {
            return Source::Weight(number);
        }
        *self.sources.entry(value).or_insert_with(|| {
            let dense = module.constant(value).and_then(Attr::as_dense);
            add_constant(&mut self.preparation, dense.expect("no other value is a source"))
        })
    }
}

/// Has the runtime provide a constant that is not a splat.
pub(super) fn add_constant(preparation: &mut Preparation, Dense { ty, bytes }: &Dense) -> Source {
    preparation.constants.push(Constant {
        digest: DigestBuilder::new("irjit constant").field(&bytes[..]).finish(),
        shape: ty.static_shape().into_iter().flatten().map(|it| it as usize).collect(),
        bytes: Data::Shared(bytes.clone()),
    });
    Source::Constant(preparation.constants.len() - 1)
}

/// The function that runs in each call from Rust, if nothing else calls it. It may be given more to hold.
pub(super) fn holder(module: &Module, context: &Context) -> Option<Op> {
    let Unit::Entry(symbol) = context.unit else { return None };
    let function = called_for(&module.symbols(module.root), symbol)?;
    (!is_referenced(module, function)).then_some(function)
}

/// Drops what `entry` no longer does, and gives it the held values in place of its weights.
fn leave_the_rest(module: &mut Module, entry: Op, fixed: &FixedValues, needs: &Needs) {
    for &block in &needs.blocks {
        let mut ops = module.take_ops(block);
        ops.retain(|&op| kind_of_op(module, fixed, op).is_none() || needs.kept.contains(&op));
        module[block].ops = ops;
    }
    let body = module.body(entry);
    module[body].args.retain(|&mut arg| fixed.kind(arg).is_none());
    let mut arguments = ValueMap::default();
    for &value in &needs.held {
        let position = module[body].args.len();
        module[entry].facts.add(Fact::Held(position));
        arguments.insert(value, module.add_argument(body, module.ty(value).clone()));
    }
    module.substitute(entry, &arguments);
    fit_type_to_arguments(module, entry);
}

pub(super) fn fit_type_to_arguments(module: &mut Module, function: Op) {
    let results = module[function].function_type().map(|it| it.results.clone()).unwrap_or_default();
    let ty = Type::function(module.types(&module[module.body(function)].args), results);
    module[function].set(func::Function::ty, ty);
    module[function].attrs.remove("arg_attrs");
}
