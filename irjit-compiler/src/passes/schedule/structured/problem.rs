//! A structured op as the planner and the kernels see it.

use super::formula::{Formula, Formulas, is_formula};
use super::space::{OUTPUT, Space, is_strided};
use crate::analysis::uses::Uses;
use crate::machine::Machine;
use crate::passes::schedule::fuse::small_window;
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
    /// The input that lies in panels already, and how many columns each has.
    pub panels: Option<(usize, i64)>,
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

/// Whether `generic` is a contraction that a kernel can run. Other ops gain more from fusion than from
/// register tiles, and become loops.
pub(super) fn is_contraction(module: &Module, generic: &Generic) -> bool {
    generic.is_contraction(module) && {
        let inputs = generic.read_inputs(module);
        let is_walked = |it: &&Operand| is_strided(module, it) || is_packed(module, generic, it);
        inputs.len() < MOST_OPERANDS
            && inputs.iter().all(is_walked)
            && is_strided(module, &generic.outputs[0])
            && generic.reads(module, generic.inputs.len())
            && is_formula(module, generic)
            && !is_short_filter(module, generic)
    }
}

/// Whether `input` lies [in panels](Operand::in_panels) along the output's rows, and the one other input
/// is the same for all columns.
fn is_packed(module: &Module, generic: &Generic, input: &Operand) -> bool {
    let (ty, output) = (module.ty(input.value), &generic.outputs[0]);
    let matches = || {
        let (kept, width) = (output.map.projected_dims()?, *ty.static_shape()?.last()?);
        let (&column, loops) = (kept.last()?, generic.loop_count());
        let terms: Vec<_> = (0..loops).filter(|dim| !kept.contains(dim)).collect();
        let ([a, b], stride) =
            (&generic.inputs[..], *module.ty(output.value).strided()?.strides.last()?)
        else {
            return None;
        };
        Some(
            *input == Operand::in_panels(input.value, loops, column, &terms, width)
                && a.map.uses_dim(column) != b.map.uses_dim(column)
                && generic.extents(module)[column].known().is_some_and(|it| it > 1)
                && stride == 1.into(),
        )
    };

    ty.is_memref()
        && ty.has_identity_layout()
        && ty.element() == module.ty(output.value).element()
        && matches() == Some(true)
}

/// Whether `generic` has a small window, with the same weights for every element of its output. As a
/// loop it keeps them in registers, and is fused by rows with its neighbours.
fn is_short_filter(module: &Module, generic: &Generic) -> bool {
    let is_kept = |dim: &usize| generic.outputs[0].map.uses_dim(*dim);
    let moves =
        |it: &&Operand| (0..generic.loop_count()).filter(is_kept).any(|dim| it.map.uses_dim(dim));
    small_window(module, generic).is_some()
        && generic.read_inputs(module).into_iter().filter(moves).count() == 1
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
        let packed = operands.iter().position(|it| !is_strided(b, it));
        let panels =
            packed.and_then(|at| Some((at, b.ty(operands[at].value).shape().last()?.known()?)));
        Self { space, body, combiner, is_approximate, panels, fill: None, epilogue }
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
