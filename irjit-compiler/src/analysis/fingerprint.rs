//! What makes two blocks the same computation, whatever their values are called.

use crate::prelude::*;

/// Equal for blocks that do the same to their arguments, and to the same values from outside.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Fingerprint(Vec<Part>);

#[derive(Debug, PartialEq, Eq, Hash)]
enum Part {
    /// The start of an op, with how many regions it has and the sizes of its groups of operands.
    Op(OpKind, Attrs, Facts, usize, Vec<u32>),
    /// The start of a block, with how many ops it has.
    Block(usize),
    Defines(Type),
    /// A value of the block, numbered in order of definition.
    Uses(usize),
    Captures(Value),
}

impl Fingerprint {
    /// Every region in `block` must have at most one block.
    pub fn of(module: &Module, block: Block) -> Self {
        let mut fingerprint = Self(Vec::new());
        fingerprint.add(module, block, &mut FxHashMap::default());
        fingerprint
    }

    /// Equal for ops that do the same to their `inputs`, which are all that they use, each once.
    pub fn of_op(module: &Module, op: Op, inputs: &[Value]) -> Self {
        let (mut fingerprint, mut numbers) = (Self(Vec::new()), FxHashMap::default());
        fingerprint.define(module, inputs, &mut numbers);
        fingerprint.add_op(module, op, &mut numbers);
        fingerprint
    }

    fn add(&mut self, module: &Module, block: Block, numbers: &mut FxHashMap<Value, usize>) {
        self.0.push(Part::Block(module[block].ops.len()));
        self.define(module, &module[block].args, numbers);
        module[block].ops.iter().for_each(|&op| self.add_op(module, op, numbers));
    }

    fn add_op(&mut self, module: &Module, id: Op, numbers: &mut FxHashMap<Value, usize>) {
        let op = &module[id];
        let (attrs, mut facts) = (op.attrs.clone(), op.facts.clone());
        // Its place already says whose index it is.
        facts.retain(|fact| !matches!(fact, Fact::IndexOf(_)));
        self.0.push(Part::Op(op.kind, attrs, facts, op.regions.len(), op.segments.to_vec()));
        let part = |it: &Value| numbers.get(it).map_or(Part::Captures(*it), |&at| Part::Uses(at));
        self.0.extend(op.operands.iter().map(part));
        self.define(module, &op.results, numbers);
        module.blocks(id).for_each(|inner| self.add(module, inner, numbers));
    }

    fn define(&mut self, module: &Module, values: &[Value], numbers: &mut FxHashMap<Value, usize>) {
        for &value in values {
            numbers.insert(value, numbers.len());
            self.0.push(Part::Defines(module.ty(value).clone()));
        }
    }
}
