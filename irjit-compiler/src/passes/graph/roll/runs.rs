//! Finds the runs of layers that are alike among the ops of a block.

use crate::analysis::fingerprint::Fingerprint;
use crate::analysis::infallible::is_infallible;
use crate::analysis::uses::inputs;
use crate::passes::graph::order::drawn_down;
use crate::passes::graph::query::{fill_value, on_tensors};
use crate::prelude::*;
use std::ops::Range;

const LONGEST_LAYER: usize = 512;
/// How many lengths of a layer are tried.
const MOST_PERIODS: usize = 8;
/// What it costs to cut between two ops that would be fused, in tensors that the loop carries.
const LOST_FUSION: usize = 8;

/// How an input of an op relates to that of the same op in the next layer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    /// It is the same value.
    Invariant,
    /// Each is made by its own layer or by the one before, in the same place.
    Made,
    /// Each is an array that the runtime holds, or a constant one that it can.
    Held,
    /// Each is a constant float. Other numbers are worth more as constants.
    Float,
}

/// An op of the block that is not a constant.
pub(super) struct Node {
    pub op: Op,
    /// What it uses, each once.
    pub inputs: Vec<Value>,
    /// The same number for ops that do the same to their inputs, if they cannot fail.
    form: Option<usize>,
    /// The position of the last op that uses a result.
    last_use: usize,
}

/// `count` layers of `period` ops each.
pub(super) struct Run {
    start: usize,
    period: usize,
    pub count: usize,
    /// For each input of each op of a layer.
    pub links: Vec<Vec<Link>>,
}

impl Run {
    pub fn layer(&self, number: usize) -> Range<usize> {
        self.start + number * self.period..self.start + (number + 1) * self.period
    }

    /// The ops of all layers but the first and the last.
    pub fn inner(&self) -> Range<usize> {
        self.layer(1).start..self.layer(self.count - 1).start
    }
}

pub(super) struct Sequence {
    pub nodes: Vec<Node>,
    /// The position of the op that makes each value, and which of its results that is.
    pub origins: FxHashMap<Value, (usize, usize)>,
    /// The arrays that a table can give.
    held: FxHashSet<Value>,
}

impl Sequence {
    pub fn of(module: &Module, function: Op, is_holder: bool) -> Self {
        let block = module.body(function);
        let held = if is_holder { holdable_arrays(module, function) } else { FxHashSet::default() };
        let mut this = Self { nodes: Vec::new(), origins: FxHashMap::default(), held };
        let mut forms = FxHashMap::default();
        for &op in module[block].ops.iter().filter(|&&it| !module[it].is(Arith::Constant)) {
            let (position, mut inputs) = (this.nodes.len(), inputs(module, op));
            let mut seen = FxHashSet::default();
            inputs.retain(|&it| seen.insert(it));
            for (origin, _) in inputs.iter().filter_map(|it| this.origins.get(it)) {
                this.nodes[*origin].last_use = position;
            }
            let results = module[op].results.iter().enumerate();
            this.origins.extend(results.map(|(number, &it)| (it, (position, number))));
            let form = is_infallible(module, op).then(|| {
                let unused = forms.len();
                *forms.entry(Fingerprint::of_op(module, op, &inputs)).or_insert(unused)
            });
            this.nodes.push(Node { op, inputs, form, last_use: position });
        }
        this
    }

    /// The runs of at least so many layers, in order, for the length of a layer that covers most.
    pub fn runs(&self, module: &Module, least: usize) -> Vec<Run> {
        let covered = |runs: &Vec<Run>| runs.iter().map(|it| it.inner().len()).sum::<usize>();
        let periods = self.periods(least).into_iter();
        let all = periods.map(|period| self.runs_of(module, period, least));
        all.max_by_key(covered).unwrap_or_default()
    }

    /// The likely lengths of a layer. Some op occurs only once in each, so its distance recurs.
    fn periods(&self, least: usize) -> Vec<usize> {
        let (mut latest, mut votes) = (FxHashMap::default(), FxHashMap::default());
        for (position, node) in self.nodes.iter().enumerate() {
            if let Some(before) = node.form.and_then(|form| latest.insert(form, position)) {
                *votes.entry(position - before).or_insert(0) += 1;
            }
        }
        let mut periods: Vec<_> = (1..=LONGEST_LAYER).rev().collect();
        periods.retain(|period| votes.get(period).is_some_and(|&count| count + 1 >= least));
        periods.truncate(MOST_PERIODS);
        periods
    }

    fn runs_of(&self, module: &Module, period: usize, least: usize) -> Vec<Run> {
        let links: Vec<_> =
            (0..self.nodes.len()).map(|at| self.links(module, at, period)).collect();
        let is_steady =
            |&at: &usize| links[at].is_some() && links.get(at + period) == Some(&links[at]);
        let (mut runs, mut from) = (Vec::new(), 0);
        while let Some(first) = (from..links.len()).find(is_steady) {
            let steady = (first..links.len()).take_while(is_steady).count();
            // A steady op is like those of the next two layers.
            let end = first + steady + 2 * period;
            let run_from = |start: usize| Run {
                start,
                period,
                count: (end - start) / period,
                links: links[start..start + period].iter().flatten().cloned().collect(),
            };
            let starts = (first..first + period).filter(|start| (end - start) / period >= least);
            let rated = starts.map(run_from).filter_map(|it| Some((self.cost(module, &it)?, it)));
            let best = rated.min_by_key(|it| it.0).map(|it| it.1);
            let best = best.filter(|it| self.can_roll(module, it));
            from = if best.is_some() { end } else { first + steady };
            runs.extend(best);
        }
        runs
    }

    /// How the op at `position` relates to the one `period` later, if the two are alike.
    fn links(&self, module: &Module, position: usize, period: usize) -> Option<Vec<Link>> {
        let (node, next) = (&self.nodes[position], self.nodes.get(position + period)?);
        if node.form? != next.form? {
            return None;
        }
        let link = |(&a, &b): (&Value, &Value)| {
            if self.held.contains(&a) && self.held.contains(&b) {
                return Some(Link::Held);
            }
            if module.ty(a).is_float() && module.constant(a).and(module.constant(b)).is_some() {
                return Some(Link::Float);
            }
            if a == b || module.constant(a).is_some_and(|it| Some(it) == module.constant(b)) {
                return Some(Link::Invariant);
            }
            let (origin, result) = *self.origins.get(&a)?;
            let follows = self.origins.get(&b) == Some(&(origin + period, result));
            (follows && position - origin <= period).then_some(Link::Made)
        };
        node.inputs.iter().zip(&next.inputs).map(link).collect()
    }

    /// What the second layer of `run` takes from the first, with the op that takes it.
    pub fn carried(&self, run: &Run) -> Vec<(Op, Value)> {
        let mut carried = Vec::new();
        for (node, links) in self.nodes[run.layer(1)].iter().zip(&run.links) {
            for (&input, &link) in node.inputs.iter().zip(links) {
                if link == Link::Made && self.origins[&input].0 < run.layer(1).start {
                    carried.push((node.op, input));
                }
            }
        }
        carried
    }

    /// What is lost by cutting between layers where `run` does, if that can be done. A view would
    /// have to be copied, and a fill could not be fused.
    fn cost(&self, module: &Module, run: &Run) -> Option<usize> {
        let (mut seen, mut cost) = (FxHashSet::default(), 0);
        for (user, value) in self.carried(run) {
            let maker = module.defining_op(value)?;
            let is_whole =
                on_tensors(module, maker).is_some() || module[maker].is(Tensor::InsertSlice);
            if module.ty(value).is_tensor() && (!is_whole || fill_value(module, value).is_some()) {
                return None;
            }
            cost += usize::from(seen.insert(value));
            cost += if drawn_down(module, user).contains(&value) { LOST_FUSION } else { 0 };
        }
        Some(cost)
    }

    /// Whether nothing else uses what the inner layers make. Layers without a reduction are better
    /// fused into one pass.
    fn can_roll(&self, module: &Module, run: &Run) -> bool {
        let end = run.layer(run.count - 1).end;
        let reduces = |node: &Node| {
            on_tensors(module, node.op).is_some_and(|it| !it.outputs[0].map.is_permutation())
        };
        self.nodes[run.inner()].iter().all(|it| it.last_use < end)
            && self.nodes[run.layer(1)].iter().any(reduces)
    }
}

/// The tensors with a static shape that the runtime holds for `function`, and its constant ones.
fn holdable_arrays(module: &Module, function: Op) -> FxHashSet<Value> {
    let (facts, body) = (&module[function].facts, &module[module.body(function)]);
    let held = (0..body.args.len()).filter(|&at| facts.has(Fact::Held(at))).map(|at| body.args[at]);
    let is_listed = |&value: &Value| {
        module.constant(value).and_then(Attr::as_dense).is_some_and(|it| !it.is_splat())
    };
    let constants = body.ops.iter().flat_map(|&op| &module[op].results).copied().filter(is_listed);
    let is_static = |ty: &Type| ty.is_tensor() && ty.static_shape().is_some();
    held.chain(constants).filter(|&it| is_static(module.ty(it))).collect()
}
