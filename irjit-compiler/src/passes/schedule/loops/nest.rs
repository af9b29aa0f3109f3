//! What the loop passes ask of a loop, and the loops that they build from it.

use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::linear::Linear;
use crate::prelude::*;

/// The loop `op`, unless it or an op around it is cold or has its final form.
pub(super) fn open_loop(module: &Module, op: Op) -> Option<Loop> {
    let is_closed = |op: Op| {
        let op = &module[op];
        op.facts.has(Fact::Cold) || op.facts.has(Fact::Scheduled) || op.is(Irjit::Parallel)
    };
    Loop::of(module, op).filter(|_| !module.ancestors(op).any(is_closed))
}

pub(super) fn is_loop(op: &Operation) -> bool {
    op.is(Scf::For) || op.is(Scf::While)
}

pub(super) fn inner_loops(module: &Module, op: Op) -> impl Iterator<Item = Op> {
    module.walk(op).skip(1).filter(|&inner| is_loop(&module[inner]))
}

pub(super) fn is_innermost(module: &Module, op: Op) -> bool {
    inner_loops(module, op).next().is_none()
}

/// How an access moves through memory as a loop counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stride {
    Zero,
    /// To the next element.
    Unit,
    /// Farther, backwards, or unpredictably.
    Other,
}

impl Loop {
    pub(super) fn inits(self, module: &Module) -> Values {
        module[self.op].group(3).into()
    }

    /// How often the body runs, if that is constant.
    pub(super) fn trips(self, module: &Module) -> Option<i64> {
        let length = Linear::of(module, self.upper).plus(-1, &Linear::of(module, self.lower));
        AffineOp::CeilDiv.apply(length.as_constant()?.max(0), self.constant_step(module)?)
    }

    /// The stride of an access, taking as fixed all values that `varies` does not name.
    pub(super) fn stride(
        self,
        module: &Module,
        access: &Access,
        varies: impl Fn(Value) -> bool,
    ) -> Stride {
        let Some(indices) = &access.indices else { return Stride::Other };
        let mut terms = indices.iter().flat_map(|index| &index.terms);
        if varies(access.memref) || terms.any(|term| term.0 != self.counter && varies(term.0)) {
            return Stride::Other;
        }
        let strides = module.ty(access.memref).strided().map(|it| it.strides).unwrap_or_default();
        let moves = indices.iter().zip(strides).map(|(index, stride)| {
            stride * index.coefficient(self.counter).into() * module.constant_int(self.step).into()
        });
        match moves.fold(Extent::Static(0), |sum, term| sum + term).known() {
            Some(0) => Stride::Zero,
            Some(1) => Stride::Unit,
            _ => Stride::Other,
        }
    }

    /// Appends a copy of the loop over another range.
    pub(super) fn copy_over(
        self,
        b: &mut Builder,
        [lower, upper]: [Value; 2],
        inits: &[Value],
    ) -> Op {
        let copy = b.copy(self.op, &mut ValueMap::default());
        b[copy].operands[..2].copy_from_slice(&[lower, upper]);
        b[copy].set_group(3, inits);
        copy
    }

    /// The distance from `from` to the upper bound, as an unsigned number, or zero.
    pub(super) fn length_from(self, b: &mut Builder, from: Value) -> Value {
        let end = b.max(from, self.upper);
        b.sub(end, from)
    }

    /// The range that takes as many whole groups of `width` iterations as there are after `from`.
    pub(super) fn whole_groups(self, b: &mut Builder, from: Value, width: i64) -> [Value; 3] {
        let (length, step) =
            (self.length_from(b, from), b.binary_imm(Arith::MulI, self.step, width));
        let groups = b.divide(Arith::DivUI, length, step);
        let covered = b.mul(groups, step);
        [from, b.add(from, covered), step]
    }
}

impl Accesses {
    /// Whether `reader`'s memory may be written in the loop.
    pub(super) fn may_change(&self, module: &Module, reader: &Access) -> bool {
        use crate::analysis::dependence::memory::may_overlap;
        self.list.iter().any(|it| it.writes && may_overlap(module, it.memref, reader.memref))
    }
}

/// The value of `sum`, with each of its terms replaced as `map` says.
pub(super) fn build_linear(b: &mut Builder, sum: &Linear, map: &ValueMap) -> Value {
    let zero = b.index(0);
    let terms = sum.terms.iter().fold(zero, |total, (value, coefficient)| {
        let term = b.binary_imm(Arith::MulI, *map.get(value).unwrap_or(value), *coefficient);
        b.add(total, term)
    });
    b.binary_imm(Arith::AddI, terms, sum.constant)
}

/// The values inside a loop that depend on its counter. Whatever a region op gives or carries counts,
/// and so does each load that `load_varies` names.
pub(super) fn varying_values(
    module: &Module,
    outer: Loop,
    load_varies: impl Fn(Op) -> bool,
) -> FxHashSet<Value> {
    let mut varying = FxHashSet::from_iter([outer.counter]);
    for id in module.walk(outer.op) {
        let op = &module[id];
        let has_varying_operand = op.operands.iter().any(|it| varying.contains(it));
        let reads = op.def().effects == Effects::Memory && load_varies(id);
        if has_varying_operand || reads || !op.regions.is_empty() {
            varying.extend(op.results.iter().copied());
        }
        let counts_alike =
            op.is(Scf::For) && !op.operands[..3].iter().any(|it| varying.contains(it));
        for block in module.blocks(id) {
            varying.extend(module[block].args.iter().skip(usize::from(counts_alike)).copied());
        }
    }
    varying
}
