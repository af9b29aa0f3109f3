//! The elementwise op that follows a contraction, to be run on each part of the output while that
//! is still in the cache.

use super::kernel::{Emit, lanes_of};
use super::problem::{OPERANDS, OUT, is_strided};
use crate::analysis::roots::may_alias;
use crate::prelude::*;
use crate::structured::{Generic, Operand};

/// Where an epilogue takes a value from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Source {
    /// The element of the problem's operand at this position.
    Element(usize),
    /// The result of the step at this position.
    Step(usize),
    /// A scalar from outside.
    Fixed(Value),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Step {
    kind: OpKind,
    attrs: Attrs,
    operands: Vec<Source>,
    result: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Epilogue {
    steps: Vec<Step>,
    result: Source,
    /// The position of the operand that takes the result.
    pub target: usize,
}

impl Epilogue {
    /// `follower` as the epilogue of a contraction with these `operands`, which gain its others.
    pub fn of(
        module: &Module,
        follower: &Generic,
        operands: &[Operand],
    ) -> Option<(Self, Vec<Operand>)> {
        let ([target], output) = (&follower.outputs[..], &operands[OUT]) else { return None };
        let sums =
            follower.operands().find(|it| it.value == output.value && it.map.is_permutation())?;
        let overwrites_factor =
            operands[..OUT].iter().any(|it| may_alias(module, it.value, target.value));
        if !target.map.is_permutation() || overwrites_factor || !follower.is_reorderable(module) {
            return None;
        }
        // Each of the follower's loops is the contraction's that indexes the same dimension.
        let mut pairs: Vec<_> =
            sums.map.projected_dims()?.into_iter().zip(output.map.projected_dims()?).collect();
        pairs.sort_unstable();
        let loops =
            AffineMap::projection(output.map.dims as usize, pairs.into_iter().map(|(_, dim)| dim));

        let mut all = operands.to_vec();
        let mut position = |operand: &Operand| {
            let operand = Operand::new(operand.value, operand.map.compose(&loops));
            if let Some(known) = all[OUT..].iter().position(|it| *it == operand) {
                return Some(OUT + known);
            }
            let is_apart =
                is_strided(module, &operand) && !may_alias(module, operand.value, output.value);
            all.push(operand);
            (is_apart && all.len() <= OPERANDS).then_some(all.len() - 1)
        };
        let mut sources = FxHashMap::default();
        for (operand, &arg) in follower.operands().zip(&module[follower.body].args) {
            let is_array = module.ty(operand.value).is_memref();
            sources.insert(
                arg,
                if is_array {
                    Source::Element(position(operand)?)
                } else {
                    Source::Fixed(operand.value)
                },
            );
        }
        let target = position(target)?;
        let (steps, result) = steps(module, follower, sources)?;
        Some((Self { steps, result, target }, all))
    }

    fn sources_mut(&mut self) -> impl Iterator<Item = &mut Source> {
        self.steps.iter_mut().flat_map(|it| &mut it.operands).chain([&mut self.result])
    }

    /// The scalars from outside.
    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.sources_mut()
            .filter_map(|it| if let Source::Fixed(value) = it { Some(value) } else { None })
    }

    /// The result, in `lanes` lanes, given how to read as many elements of an operand.
    pub fn apply(
        &self,
        b: &mut Builder,
        lanes: i64,
        read: impl Fn(&mut Builder, usize) -> Value,
    ) -> Value {
        let value = |b: &mut Builder, results: &[Value], source| match source {
            Source::Element(operand) => read(b, operand),
            Source::Step(at) => results[at],
            Source::Fixed(scalar) => b.splat(scalar, lanes),
        };
        let mut results = Vec::new();
        for step in &self.steps {
            let operands: Vec<_> = step.operands.iter().map(|&it| value(b, &results, it)).collect();
            let op = NewOp::new(step.kind).operands(&operands).attrs(step.attrs.clone());
            results.push(b.value(op.result(lanes_of(&step.result, lanes))));
        }
        value(b, &results, self.result)
    }
}

/// The body of `follower`, if all its ops work as well on vectors.
fn steps(
    module: &Module,
    follower: &Generic,
    mut sources: FxHashMap<Value, Source>,
) -> Option<(Vec<Step>, Source)> {
    let is_number =
        |&value: &Value| module.ty(value).is_float() || module.ty(value).is_signless_int();
    let source = |sources: &FxHashMap<_, _>, value| {
        sources.get(value).copied().unwrap_or(Source::Fixed(*value))
    };
    let (_, ops) = module[follower.body].ops.split_last()?;
    let mut steps = Vec::new();
    for op in ops.iter().map(|&op| &module[op]) {
        let is_plain = op.def().has(Traits::ELEMENTWISE) && op.def().effects == Effects::Pure;
        if !is_plain
            || op.results.len() != 1
            || !op.operands.iter().chain(&op.results).all(is_number)
        {
            return None;
        }
        let operands = op.operands.iter().map(|it| source(&sources, it)).collect();
        sources.insert(op.result(), Source::Step(steps.len()));
        steps.push(Step {
            kind: op.kind,
            attrs: op.attrs.clone(),
            operands,
            result: module.ty(op.result()).clone(),
        });
    }
    Some((steps, source(&sources, &follower.yielded(module)[0])))
}
