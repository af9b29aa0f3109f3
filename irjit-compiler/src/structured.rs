//! A typed view of `linalg.generic`, and how to build one.
//!
//! After `NORMALISE`, every generic stands behind its shape checks: each loop is some operand's
//! dimension, all such dimensions of one loop have one size, and every access is in bounds. Whoever
//! builds a generic later must keep that true. Its meaning is that of its loops run in order, each
//! iteration reading all operands and then writing the outputs.

use crate::analysis::distinct::has_distinct_elements;
use crate::analysis::roots::may_alias;
use crate::prelude::*;
use irjit_ir::dialects::linalg::{Structure, element_type};

pub(crate) use irjit_ir::dialects::linalg::IteratorKind;

/// A tensor, a memref or, among the inputs, a scalar, with the element that each iteration takes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Operand {
    pub value: Value,
    pub map: AffineMap,
}

/// The parts of a `linalg.generic`.
#[derive(Clone, Debug)]
pub(crate) struct Generic {
    pub inputs: Vec<Operand>,
    pub outputs: Vec<Operand>,
    /// One for each loop. They are the source's word: the maps say what really happens.
    pub iterators: Vec<IteratorKind>,
    /// It takes an element of each input and output, and yields one for each output.
    pub body: Block,
}

impl Operand {
    pub fn new(value: Value, map: AffineMap) -> Self {
        Self { value, map }
    }

    /// An array with one dimension for each loop, in order.
    pub fn whole(module: &Module, array: Value) -> Self {
        Self::new(array, AffineMap::identity(module.ty(array).rank()))
    }

    /// A matrix that lies in panels of `width` columns: `array[column floordiv width, terms…, column
    /// mod width]`.
    pub fn in_panels(
        array: Value,
        loops: usize,
        column: usize,
        terms: &[usize],
        width: i64,
    ) -> Self {
        let dim = |dim: usize| AffineExpr::Dim(dim as u32);
        let part = |op| [AffineExpr::binary(op, dim(column), AffineExpr::Const(width))];
        let indices = part(AffineOp::FloorDiv).into_iter().chain(terms.iter().copied().map(dim));
        Self::new(array, AffineMap::new(loops, indices.chain(part(AffineOp::Mod))))
    }
}

impl Generic {
    /// The parts of `op`, if it is a `linalg.generic`.
    pub fn of(module: &Module, op: Op) -> Option<Self> {
        module[op].is(Linalg::Generic).then(|| Self::of_structured(module, op))?
    }

    /// The generic that `op` stands for, if it is any structured op.
    pub fn of_structured(module: &Module, op: Op) -> Option<Self> {
        let Structure { maps, iterators } = Structure::of(module, &module[op])?;
        let operands = module[op].operands.iter().zip(maps);
        let mut inputs: Vec<_> = operands.map(|(&it, map)| Operand::new(it, map)).collect();
        let outputs = inputs.split_off(module[op].group(0).len());
        Some(Self { inputs, outputs, iterators, body: module.body(op) })
    }

    /// A generic that is in no block yet. `body` gets the elements of the inputs and outputs, and
    /// gives the outputs' new ones. The loops that an output leaves out are its reductions.
    pub fn new(
        b: &mut Builder,
        inputs: Vec<Operand>,
        outputs: Vec<Operand>,
        body: impl FnOnce(&mut Builder, &[Value]) -> Values,
    ) -> Self {
        let operands = || inputs.iter().chain(&outputs);
        let elements: Vec<_> = operands().map(|it| element_type(b.ty(it.value)).clone()).collect();
        let region = b.region(&elements, |b, args| {
            let results = body(b, args);
            b.build(NewOp::new(Linalg::Yield).group(&results));
        });
        let kind = |dim| match outputs.iter().all(|it| it.map.uses_dim(dim)) {
            true => IteratorKind::Parallel,
            false => IteratorKind::Reduction,
        };
        let loops = operands().next().map_or(0, |it| it.map.dims as usize);
        let iterators = (0..loops).map(kind).collect();
        Self { inputs, outputs, iterators, body: b.entry(region) }
    }

    /// Appends the op, which takes over the body. It has a result for each tensor among the outputs.
    pub fn build(&self, b: &mut Builder) -> Op {
        let values = |list: &[Operand]| list.iter().map(|it| it.value).collect::<Values>();
        let (inputs, outputs) = (values(&self.inputs), values(&self.outputs));
        let new = NewOp::new(Linalg::Generic)
            .group(&inputs)
            .group(&outputs)
            .results(b.types(&outputs).into_iter().filter(Type::is_tensor))
            .with(linalg::Generic::maps, self.operands().map(|it| it.map.clone()).collect())
            .with(linalg::Generic::iterators, self.iterators.clone())
            .region(b[self.body].parent);
        let op = b.build(new);
        claim_indices(b, op, self);
        op
    }

    /// Appends the op, and gives its results.
    pub fn results(&self, b: &mut Builder) -> Values {
        let op = self.build(b);
        b[op].results.clone()
    }

    /// The inputs, then the outputs: the order of the body's arguments.
    pub fn operands(&self) -> impl Iterator<Item = &Operand> + Clone {
        self.inputs.iter().chain(&self.outputs)
    }

    pub fn loop_count(&self) -> usize {
        self.iterators.len()
    }

    /// Each operand, with one of its dimensions, whose size is that of the loop `dim`.
    pub fn dimensions_of(&self, dim: usize) -> impl Iterator<Item = (Value, usize)> {
        self.operands().flat_map(move |operand| {
            let results = operand.map.results.iter().enumerate();
            results.filter(move |(_, it)| it.dim() == Some(dim)).map(|(at, _)| (operand.value, at))
        })
    }

    /// What the operands' types say of the size of each loop.
    pub fn extents(&self, module: &Module) -> Vec<Extent> {
        let known = |(value, at): (Value, usize)| module.ty(value).shape()[at].known();
        (0..self.loop_count()).map(|dim| self.dimensions_of(dim).find_map(known).into()).collect()
    }

    /// The size of each loop.
    pub fn sizes(&self, b: &mut Builder) -> Vec<Value> {
        let extents = self.extents(b).into_iter().enumerate();
        let size = |(dim, extent): (usize, Extent)| match extent {
            Extent::Static(size) => Some(b.index(size)),
            Extent::Dynamic => self.dimensions_of(dim).next().map(|(it, at)| b.size_of(it, at)),
        };
        extents.filter_map(size).collect()
    }

    /// What the body yields.
    pub fn yielded<'m>(&self, module: &'m Module) -> &'m [Value] {
        &module[module.terminator(self.body)].operands
    }

    /// Every op in the body, at any depth, with the terminator.
    pub fn body_ops<'m>(&self, module: &'m Module) -> impl Iterator<Item = Op> + use<'m> {
        module[self.body].ops.iter().flat_map(|&op| module.walk(op))
    }

    /// Whether the body uses the element of the operand at `position`, counting from the inputs.
    pub fn reads(&self, module: &Module, position: usize) -> bool {
        let arg = module[self.body].args[position];
        self.body_ops(module).any(|op| module[op].operands.contains(&arg))
    }

    /// The arrays that the body reads, each once, but for the outputs.
    pub fn read_inputs(&self, module: &Module) -> Vec<&Operand> {
        let mut inputs = Vec::new();
        for (at, input) in self.inputs.iter().enumerate() {
            let is_array = module.ty(input.value).is_memref() || module.ty(input.value).is_tensor();
            if is_array && self.reads(module, at) && !inputs.contains(&input) {
                inputs.push(input);
            }
        }
        inputs
    }

    /// Whether it reduces several arrays, and uses one of them for many elements of its one output.
    pub fn is_contraction(&self, module: &Module) -> bool {
        let [output] = &self.outputs[..] else { return false };
        let Some(kept) = output.map.projected_dims().filter(|it| it.len() < self.loop_count())
        else {
            return false;
        };
        let mut terms = self.read_inputs(module);
        terms.retain(|it| {
            (0..self.loop_count()).any(|dim| !kept.contains(&dim) && it.map.uses_dim(dim))
        });
        terms.len() >= 2 && terms.iter().any(|it| kept.iter().any(|&dim| !it.map.uses_dim(dim)))
    }

    /// Whether every element of the output numbered `output` is written, and none is read.
    pub fn overwrites(&self, module: &Module, output: usize) -> bool {
        self.outputs[output].map.is_permutation() && !self.reads(module, self.inputs.len() + output)
    }

    /// Whether the body does no more than compute and read memory that no output can reach, and no
    /// output shares memory with another operand, but for an input that is the very same elements.
    pub fn has_separate_outputs(&self, module: &Module) -> bool {
        let apart = |value: Value, output: &Operand| {
            !module.ty(value).is_memref() || !may_alias(module, value, output.value)
        };
        let harmless = |op: &Operation| match op.def().effects {
            Effects::Pure | Effects::Checked | Effects::Control => true,
            Effects::Memory => op.slotted_operands().all(|(slot, value)| {
                slot.role != Role::Written && self.outputs.iter().all(|it| apart(value, it))
            }),
            _ => false,
        };
        let separate = |(at, output): (usize, &Operand)| {
            let in_place = |input| input == output && output.map.is_permutation();
            self.inputs.iter().all(|it| in_place(it) || apart(it.value, output))
                && self.outputs[..at].iter().all(|it| apart(it.value, output))
        };
        self.outputs.iter().enumerate().all(separate)
            && self.body_ops(module).all(|op| harmless(&module[op]))
    }

    /// Whether iterations that differ in the index of every output are independent. Then the loops
    /// may run in any order that keeps the order of those which an output leaves out.
    pub fn is_reorderable(&self, module: &Module) -> bool {
        let is_plain = |it: &Operand| {
            it.map.projected_dims().is_some() && has_distinct_elements(module, it.value)
        };
        self.outputs.iter().all(is_plain) && self.has_separate_outputs(module)
    }

    /// Appends a copy of the body, and gives what it yields. The index of a loop is made only where
    /// the body asks for it.
    pub fn copy_body_with(
        &self,
        b: &mut Builder,
        args: &[Value],
        index: &mut dyn FnMut(&mut Builder, usize) -> Value,
    ) -> Values {
        let mut map: ValueMap =
            b[self.body].args.iter().copied().zip(args.iter().copied()).collect();
        for op in b[self.body].ops.clone() {
            match b[op].kind {
                OpKind::Linalg(Linalg::Yield) => {}
                OpKind::Linalg(Linalg::Index) => {
                    let dim = linalg::Index::of(b, op).dim;
                    map.insert(b[op].result(), index(b, dim));
                }
                _ => _ = b.copy(op, &mut map),
            }
        }
        self.yielded(b).iter().map(|value| *map.get(value).unwrap_or(value)).collect()
    }
}

/// Makes each `linalg.index` unlike those of any generic inside this one, now or after inlining,
/// so that no pass takes them for the same value.
fn claim_indices(module: &mut Module, op: Op, generic: &Generic) {
    let ops = module[generic.body].ops.clone();
    let may_nest =
        |&it: &Op| !module[it].regions.is_empty() || module[it].def().effects == Effects::Call;
    if ops.iter().any(may_nest) {
        for index in ops {
            if module[index].is(Linalg::Index) {
                module[index].facts.retain(|fact| !matches!(fact, Fact::IndexOf(_)));
                module[index].facts.add(Fact::IndexOf(op.index()));
            }
        }
    }
}
