//! What the rewrites ask of the ops that make tensors.

use crate::analysis::effects::is_speculatable;
use crate::analysis::linear::Linear;
use crate::prelude::*;
use crate::structured::Generic;

/// The parts of `op`, if it is a generic whose arrays are all tensors.
pub(super) fn on_tensors(module: &Module, op: Op) -> Option<Generic> {
    let generic = Generic::of(module, op)?;
    let has_memref = generic.operands().any(|it| module.ty(it.value).is_memref());
    (!has_memref && !generic.outputs.is_empty()).then_some(generic)
}

/// The generic on tensors that makes `tensor`.
pub(super) fn maker(module: &Module, tensor: Value) -> Option<Generic> {
    on_tensors(module, module.defining_op(tensor)?)
}

/// Whether a generic's body cannot fail and does nothing but compute.
pub(super) fn is_harmless(module: &Module, generic: &Generic) -> bool {
    module[generic.body]
        .ops
        .iter()
        .map(|&it| &module[it])
        .all(|op| op.is(Linalg::Yield) || op.is(Linalg::Index) || is_speculatable(module, op))
}

/// Whether a generic makes each element of one tensor once, and cannot fail.
pub(super) fn is_elementwise(module: &Module, generic: &Generic) -> bool {
    matches!(&generic.outputs[..], [it] if it.map.is_permutation() && module.ty(it.value).is_tensor())
        && is_harmless(module, generic)
}

/// Whether a generic only moves or repeats elements, as a transposition, a broadcast or a fill does.
pub(super) fn is_copy(module: &Module, generic: &Generic) -> bool {
    is_elementwise(module, generic) && module[generic.body].ops.len() == 1
}

/// The value that a generic gives every element of `tensor`.
pub(super) fn fill_value(module: &Module, tensor: Value) -> Option<Value> {
    let fill = maker(module, tensor).filter(|it| is_copy(module, it))?;
    let yielded = fill.yielded(module)[0];
    match module[fill.body].args.iter().position(|&it| it == yielded) {
        Some(at) => Some(fill.inputs.get(at)?.value).filter(|&it| !module.ty(it).is_tensor()),
        None => Some(yielded),
    }
}

/// The addition and the term of a body `accumulator + term`, if the sum may be reordered and
/// nothing sees it on the way.
pub(super) fn sum_term(module: &Module, generic: &Generic) -> Option<(Arith, Value)> {
    let (accumulator, &[result]) = (*module[generic.body].args.last()?, generic.yielded(module))
    else {
        return None;
    };
    let op = &module[module.defining_op(result)?];
    let kind = match op.kind {
        OpKind::Arith(Arith::AddI) => Arith::AddI,
        OpKind::Arith(Arith::AddF) if arith::fastmath(op).contains(arith::FastMath::REASSOC) => {
            Arith::AddF
        }
        _ => return None,
    };
    let is_used_once = |value| {
        let operands = generic.body_ops(module).flat_map(|it| &module[it].operands);
        operands.filter(|&&it| it == value).count() == 1
    };
    let arith::Binary { lhs, rhs } = arith::Binary::of(module, op);
    let term = if lhs == accumulator { rhs } else { Some(lhs).filter(|_| rhs == accumulator)? };
    (is_used_once(accumulator) && is_used_once(result)).then_some((kind, term))
}

/// The tensor that `op` gives another shape, if it is a reshape that cannot fail.
pub(super) fn reshaped(module: &Module, op: Op) -> Option<Value> {
    let source = tensor::Derived::cast(module, op)?.source;
    let is_static =
        [source, module[op].result()].iter().all(|&it| module.ty(it).static_shape().is_some());
    let cannot_fail = match tensor::ExpandShape::cast(module, op) {
        Some(expand) => {
            module[op].facts.has(Fact::Proven)
                || is_static && expand.sizes.iter().all(|it| matches!(it, Mixed::Static(_)))
        }
        None => module[op].is(Tensor::CollapseShape),
    };
    cannot_fail.then_some(source)
}

/// Whether `op` only adds or removes dimensions of size 1.
pub(super) fn is_unit_reshape(module: &Module, op: Op) -> bool {
    let (expanded, groups) =
        match (tensor::ExpandShape::cast(module, op), tensor::CollapseShape::cast(module, op)) {
            (Some(expand), _) => (module[op].result(), expand.reassociation),
            (_, Some(collapse)) => (collapse.source, collapse.reassociation),
            _ => return false,
        };
    let is_long = |&&dim: &&usize| module.ty(expanded).shape()[dim] != 1.into();
    groups.iter().all(|group| group.iter().filter(is_long).count() <= 1)
}

/// A `tensor.insert_slice` of a whole tensor that is known to fit, as a padding or a concatenation has.
pub(super) struct Insertion {
    pub source: Value,
    pub dest: Value,
    /// The elements of `dest` before and after the source, in each dimension.
    pub margins: Vec<[i64; 2]>,
}

impl Insertion {
    pub fn of(b: &mut Builder, op: Op) -> Option<Self> {
        let tensor::InsertSlice { source, dest } =
            OpView::cast(b, op).filter(|_| b[op].is(Tensor::InsertSlice))?;
        let tensor::Slice { offsets, sizes, strides, .. } = OpView::of(b, op);
        if b.ty(source).rank() != b.ty(dest).rank() {
            return None;
        }
        let margins = (0..offsets.len()).map(|dim| {
            let [offset, size, stride] =
                [offsets[dim], sizes[dim], strides[dim]].map(|it| b.mixed(it));
            let before = b.constant_int(offset).filter(|_| b.constant_int(stride) == Some(1))?;
            let (own, whole) = (b.size_of(source, dim), b.size_of(dest, dim));
            let [size, own, whole] = [size, own, whole].map(|it| Linear::of(b, it));
            let after = whole.plus(-1, &size).as_constant()?.checked_sub(before)?;
            (size == own && before >= 0 && after >= 0).then_some([before, after])
        });
        Some(Self { source, dest, margins: margins.collect::<Option<_>>()? })
    }

    pub fn build(&self, b: &mut Builder) -> Value {
        let offsets: Values = self.margins.iter().map(|it| b.index(it[0])).collect();
        b.insert_at(self.source, self.dest, &offsets)
    }
}

/// How often each tensor is used.
pub(super) struct UseCounts(FxHashMap<Value, usize>);

impl UseCounts {
    pub fn of(module: &Module) -> Self {
        let mut counts = Self(FxHashMap::default());
        let operands = module.walk(module.root).flat_map(|op| &module[op].operands);
        operands.filter(|&&it| module.ty(it).is_tensor()).for_each(|&it| counts.add(it));
        counts
    }

    pub fn get(&self, tensor: Value) -> usize {
        self.0.get(&tensor).copied().unwrap_or(0)
    }

    pub fn add(&mut self, tensor: Value) {
        *self.0.entry(tensor).or_default() += 1;
    }

    pub fn remove(&mut self, tensor: Value) {
        self.0.entry(tensor).and_modify(|count| *count = count.saturating_sub(1));
    }

    /// Notes that `new` takes the place of the results of `op`.
    pub fn replace(&mut self, module: &Module, op: Op, new: Values) -> Values {
        for (&old, &new) in module[op].results.iter().zip(&new) {
            self.0.insert(new, self.get(old));
        }
        new
    }
}
