//! Rolls the layers of a deep model into a loop, so that later passes and LLVM see only three of them.
//!
//! The first and the last layer stay outside, where they read arguments and make results. Each turn
//! of the loop finds its weights in a table. No op that can fail is rolled, so errors keep their lines.

mod runs;
mod table;

use super::split;
use crate::prelude::*;
use runs::{Link, Run, Sequence};
use table::Table;

/// Fewer layers compile quickly as they are, and a loop may cost each of them one fusion.
const LEAST_LAYERS: usize = 16;
/// How many kinds of layer one function may have rolled.
const MOST_ROUNDS: usize = 4;

pub(super) fn run(module: &mut Module, context: &Context) {
    // A profile gives each line its own time.
    if context.options.profile {
        return;
    }
    let least = context.chooser.pick(LEAST_LAYERS, &[4, 4]);
    let holder = split::holder(module, context);
    for function in module.functions() {
        if module.blocks(function).count() != 1 || module[module.body(function)].ops.len() < least {
            continue;
        }
        let mut table = Table::default();
        for _ in 0..MOST_ROUNDS {
            let sequence = Sequence::of(module, function, holder == Some(function));
            let runs = sequence.runs(module, least);
            if runs.is_empty() {
                break;
            }
            Roller { sequence, table: &mut table, context }.roll(module, function, &runs);
        }
        table.hand_to_runtime(module, function, context);
    }
}

struct Roller<'a> {
    sequence: Sequence,
    table: &'a mut Table,
    context: &'a Context<'a>,
}

impl Roller<'_> {
    fn roll(&mut self, module: &mut Module, function: Op, runs: &[Run]) {
        let (body, nodes) = (module.body(function), &self.sequence.nodes);
        let rolled: FxHashSet<_> =
            runs.iter().flat_map(Run::inner).map(|at| nodes[at].op).collect();
        // Each loop goes just before the last layer, and so after the constants of the others.
        let places: FxHashMap<_, _> =
            runs.iter().map(|it| (nodes[it.inner().end].op, it)).collect();
        let mut replaced = ValueMap::default();
        for op in module.take_ops(body) {
            let span = module[op].span;
            if let Some(run) = places.get(&op) {
                replaced.extend(self.build_loop(&mut Builder::new(module, body, span), run));
            }
            if rolled.contains(&op) {
                self.context
                    .remark(span, "rolled into a loop with the layers that are like its own");
            } else {
                module.push(body, op);
            }
        }
        module.substitute(function, &replaced);
    }

    /// Appends the loop for the inner layers. Gives the results that stand for those of the last.
    fn build_loop(&mut self, b: &mut Builder, run: &Run) -> Vec<(Value, Value)> {
        let Self { sequence, table, .. } = self;
        let mut inits = Values::new();
        for (_, value) in sequence.carried(run) {
            if !inits.contains(&value) {
                inits.push(value);
            }
        }
        // What a layer makes in place of each of the first one's.
        let made_by = |module: &Module, layer: usize| -> Values {
            let shift = run.layer(layer).start - run.layer(0).start;
            let origins = inits.iter().map(|it| sequence.origins[it]);
            origins
                .map(|(at, result)| module[sequence.nodes[at + shift].op].results[result])
                .collect()
        };
        let (body, turns) = (b.block, run.count - 2);
        let range = [0, turns as i64, 1].map(|it| b.index(it));
        let results = b.for_loop(range, &inits, |b, turn, carried| {
            let mut maps = vec![ValueMap::default(); run.links.len()];
            for (offset, (map, links)) in maps.iter_mut().zip(&run.links).enumerate() {
                for (number, &link) in links.iter().enumerate() {
                    let input_of =
                        |layer| sequence.nodes[run.layer(layer).start + offset].inputs[number];
                    let inputs: Vec<_> = (1..=turns).map(input_of).collect();
                    let own = inputs[0];
                    let new = match link {
                        Link::Made => inits.iter().position(|&it| it == own).map(|at| carried[at]),
                        Link::Invariant => None,
                        _ if inputs.iter().all(|&it| it == own) => None,
                        Link::Held => Some(table.read(b, body, inputs, turn)),
                        Link::Float => Some(pick_constant(b, &inputs, turn)),
                    };
                    map.extend(new.map(|new| (own, new)));
                }
            }
            for (node, map) in sequence.nodes[run.layer(1)].iter().zip(&maps) {
                b.substitute(node.op, map);
                b.append(node.op);
            }
            made_by(b, 1)
        });
        made_by(b, turns).into_iter().zip(results).collect()
    }
}

/// Appends ops that give the one of `constants` whose `turn` it is.
fn pick_constant(b: &mut Builder, constants: &[Value], turn: Value) -> Value {
    let element = b.ty(constants[0]).clone();
    let ty = Type::tensor(&[(constants.len() as i64).into()], element.clone());
    let all = Dense::new(ty, constants.iter().filter_map(|&it| b.constant(it).cloned()));
    let all = b.constant_of(all.into());
    b.value(NewOp::new(Tensor::Extract).operand(all).group(&[turn]).result(element))
}
