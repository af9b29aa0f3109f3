//! A structured op as the planner and the kernels see it.

use super::formula::{Formula, Formulas, is_formula};
use super::space::{OUTPUT, Space, is_strided};
use crate::analysis::uses::Uses;
use crate::machine::Machine;
use crate::passes::schedule::reduction::{Combiner, Reduction};
use crate::prelude::*;
use crate::structured::{Generic, IteratorKind, Operand};

/// The most arrays of an op with its epilogue.
pub(super) const MOST_OPERANDS: usize = 12;

/// An iteration space, and what happens at each point of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Problem {
    pub space: Space,
    /// The output's next element, from its present one and the inputs'.
    pub body: Formula,
    /// How partial results are joined, if the reduction may be split.
    pub combiner: Option<Combiner>,
    /// Whether the body allows approximate instructions.
    pub is_approximate: bool,
    /// What each element of the output starts from, if not from what it holds.
    pub fill: Option<Value>,
    pub epilogue: Option<Epilogue>,
}

/// An elementwise op on the output, which runs on each part while that is still in the cache.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Epilogue {
    pub formula: Formula,
    /// The operand that takes its result.
    pub target: usize,
}

/// A generic with its operands' maps over the loops of the op that is being scheduled.
pub(super) struct Part<'g> {
    pub generic: &'g Generic,
    pub operands: Vec<Operand>,
}

/// The arrays that the region of `generic` reads, each once, but for the output.
pub(super) fn read_inputs<'g>(module: &Module, generic: &'g Generic) -> Vec<&'g Operand> {
    let mut inputs = Vec::new();
    for (at, input) in generic.inputs.iter().enumerate() {
        if module.ty(input.value).is_memref()
            && generic.reads(module, at)
            && !inputs.contains(&input)
        {
            inputs.push(input);
        }
    }
    inputs
}

/// Whether `generic` gains from register tiles: it reduces several arrays, and uses one of them for
/// many elements of its output. Other ops gain more from fusion, and become loops.
pub(super) fn is_contraction(module: &Module, generic: &Generic) -> bool {
    let [output] = &generic.outputs[..] else { return false };
    let Some(kept) = output.map.projected_dims() else { return false };
    let inputs = read_inputs(module, generic);
    let is_reduced = |it: &&&Operand| {
        (0..generic.loop_count()).any(|dim| !kept.contains(&dim) && it.map.uses_dim(dim))
    };
    let is_reused = |it: &&Operand| kept.iter().any(|&dim| !it.map.uses_dim(dim));
    (2..MOST_OPERANDS).contains(&inputs.len())
        && inputs.iter().filter(is_reduced).count() >= 2
        && inputs.iter().filter(is_reduced).any(is_reused)
        && inputs.iter().chain([&output]).all(|it| is_strided(module, it))
        && generic.reads(module, generic.inputs.len())
        && is_formula(module, generic)
}

impl Problem {
    /// The problem of the contraction `op`, with `follower` as its epilogue.
    pub fn new(
        b: &mut Builder,
        machine: &Machine,
        formulas: &mut Formulas,
        (op, generic): (Op, &Generic),
        follower: Option<&Part>,
    ) -> Self {
        let mut operands = generic.outputs.clone();
        let mut add = |b: &mut Builder, part: &Part, own: usize| {
            let mut positions = Vec::new();
            for (at, operand) in part.operands.iter().enumerate() {
                let is_output = at == part.generic.inputs.len();
                let is_used =
                    b.ty(operand.value).is_memref() && (is_output || part.generic.reads(b, at));
                // An input that is the output's own element must not see its partial results.
                let first = if is_output { 0 } else { own };
                let known = (first..operands.len()).find(|&it| operands[it] == *operand);
                operands.extend((is_used && known.is_none()).then(|| operand.clone()));
                positions.push(is_used.then(|| known.unwrap_or(operands.len() - 1)));
            }
            let formula = formulas.add(b, machine, part.generic, &positions);
            Epilogue { formula, target: positions.pop().flatten().unwrap_or(OUTPUT) }
        };
        let own = Part { generic, operands: generic.operands().cloned().collect() };
        let body = add(b, &own, OUTPUT + 1).formula;
        let epilogue = follower.map(|it| add(b, it, OUTPUT));
        let sizes = generic.sizes(b);
        let flags = |it: Op| arith::fastmath(&b[it]);
        let is_approximate = generic.body_ops(b).any(|it| flags(it).contains(arith::FastMath::AFN));
        let (combiner, space) = (combiner(b, op, generic), Space::new(b, &sizes, &operands));
        Self { space, body, combiner, is_approximate, fill: None, epilogue }
    }

    /// The operands that the body reads, but for the output.
    pub fn inputs(&self, module: &Module) -> Vec<usize> {
        let mut inputs = self.body.sources(module, self.body.result(module));
        inputs.retain(|&it| it != OUTPUT);
        inputs
    }

    /// The body's argument for the output's present element.
    pub fn accumulator(&self, module: &Module) -> Value {
        self.body.element_of(module, OUTPUT).expect("a body has its output")
    }

    pub fn accumulator_type(&self, module: &Module) -> Type {
        self.space.element(module, OUTPUT).clone()
    }

    /// Every value from outside, always in the same order.
    fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        let epilogue = self.epilogue.iter_mut().flat_map(|it| &mut it.formula.scalars);
        self.space.values_mut().chain(&mut self.body.scalars).chain(epilogue).chain(&mut self.fill)
    }

    pub fn values(&self) -> Vec<Value> {
        self.clone().values_mut().map(|it| *it).collect()
    }

    /// The same problem, with others in the places of [`Self::values`].
    pub fn with_values(&self, values: impl IntoIterator<Item = Value>) -> Self {
        let mut problem = self.clone();
        problem.values_mut().zip(values).for_each(|(old, new)| *old = new);
        problem
    }
}

/// A reduction is split only along loops that the source calls reductions.
fn combiner(module: &Module, op: Op, generic: &Generic) -> Option<Combiner> {
    let is_declared = |(dim, kind): (usize, &IteratorKind)| {
        *kind == IteratorKind::Reduction || generic.outputs[0].map.uses_dim(dim)
    };
    let accumulator = *module[generic.body].args.last()?;
    let found =
        Reduction::of(module, &Uses::within(module, op), accumulator, generic.yielded(module)[0])?;
    generic.iterators.iter().enumerate().all(is_declared).then_some(found.combiner)
}
