//! What transforms ask of a loop nest, and the loops that they build from it.

use crate::analysis::dependence::memory::may_overlap;
use crate::analysis::dependence::{Access, Accesses, Loop};
use crate::analysis::loops::is_final;
use crate::prelude::*;

/// The loop `op`, unless it or an op around it is cold or has its final form.
pub(super) fn open_loop(module: &Module, op: Op) -> Option<Loop> {
    Loop::of(module, op).filter(|_| !module.ancestors(op).any(|it| is_final(&module[it])))
}

/// Whether flags inside `op` let a vector give other bits than scalar code does.
pub(super) fn has_fast_math(module: &Module, op: Op) -> bool {
    module.walk(op).any(|inner| !arith::fastmath(&module[inner]).is_empty())
}

/// The bytes in all of `memrefs`, if their types state that.
pub(super) fn known_bytes(
    module: &Module,
    memrefs: impl IntoIterator<Item = Value>,
) -> Option<i64> {
    memrefs.into_iter().map(|it| module.ty(it)).try_fold(0i64, |all, ty| {
        ty.static_shape()?;
        all.checked_add(ty.element_count()?.checked_mul(ty.element().byte_size()? as i64)?)
    })
}

/// The address of an access whose induction variables have these `values`. Its other terms must be
/// at hand.
pub(super) fn address_at(b: &mut Builder, access: &Access, values: &ValueMap) -> Value {
    let indices: Values = access.subscripts().iter().map(|it| b.linear(it, values)).collect();
    let strides = b.strides(access.memref);
    let (position, bytes) = (b.dot(&indices, &strides), b.index(b.element_bytes(access.memref)));
    let base = b.cast(Irjit::Address, access.memref, Type::Index);
    b.advance(base, position, bytes)
}

/// How an access moves through memory from one iteration of a loop to the next.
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
        scf::For::of(module, self.op).inits
    }

    /// How many elements an access moves in each iteration, if that is constant. All values that
    /// `varies` does not name are taken as fixed.
    pub(super) fn constant_stride(
        self,
        module: &Module,
        access: &Access,
        varies: impl Fn(Value) -> bool,
    ) -> Option<i64> {
        let indices = access.indices.as_ref()?;
        let mut terms = indices.iter().flat_map(|index| &index.terms);
        if varies(access.memref) || terms.any(|it| it.0 != self.induction_var && varies(it.0)) {
            return None;
        }
        let strides = module.ty(access.memref).strided().map(|it| it.strides).unwrap_or_default();
        let step = Extent::from(module.constant_int(self.step));
        let moves = indices.iter().zip(strides);
        let moves =
            moves.map(|(it, stride)| stride * it.coefficient(self.induction_var).into() * step);
        moves.fold(Extent::Static(0), |sum, term| sum + term).known()
    }

    /// The kind of [`Self::constant_stride`].
    pub(super) fn stride(
        self,
        module: &Module,
        access: &Access,
        varies: impl Fn(Value) -> bool,
    ) -> Stride {
        match self.constant_stride(module, access, varies) {
            Some(0) => Stride::Zero,
            Some(1) => Stride::Unit,
            _ => Stride::Other,
        }
    }

    /// Makes the loop run over another range.
    pub(super) fn set_bounds(self, module: &mut Module, [lower, upper]: [Value; 2]) {
        module[self.op].set(scf::For::lower, lower);
        module[self.op].set(scf::For::upper, upper);
    }

    /// Appends a copy of the loop over another range.
    pub(super) fn copy_over(self, b: &mut Builder, bounds: [Value; 2], inits: &[Value]) -> Op {
        let op = b.copy(self.op, &mut ValueMap::default());
        Self { op, ..self }.set_bounds(b, bounds);
        b[op].set(scf::For::inits, inits.into());
        op
    }

    /// The distance from `from` to the upper bound, as an unsigned number, or zero.
    pub(super) fn length_from(self, b: &mut Builder, from: Value) -> Value {
        let end = b.max(from, self.upper);
        b.sub(end, from)
    }

    /// The range that takes as many whole groups of `width` iterations as there are after `from`.
    pub(super) fn whole_groups(self, b: &mut Builder, from: Value, width: i64) -> [Value; 3] {
        let (length, step) = (self.length_from(b, from), b.mul_imm(self.step, width));
        let groups = b.divide(Arith::DivUI, length, step);
        [from, b.advance(from, groups, step), step]
    }
}

impl Accesses {
    /// Whether `reader`'s memory may be written in the loop.
    pub(super) fn may_change(&self, module: &Module, reader: &Access) -> bool {
        self.list.iter().any(|it| it.writes && may_overlap(module, it.memref, reader.memref))
    }
}

/// The values inside a loop that depend on its induction variable. Whatever a region op gives or
/// carries counts, and so does each load that `load_varies` names.
pub(super) fn varying_values(
    module: &Module,
    outer: Loop,
    load_varies: impl Fn(Op) -> bool,
) -> FxHashSet<Value> {
    let mut varying = FxHashSet::from_iter([outer.induction_var]);
    for id in module.walk(outer.op) {
        let op = &module[id];
        let has_varying_operand = op.operands.iter().any(|it| varying.contains(it));
        let reads = op.def().effects == Effects::Memory && load_varies(id);
        if has_varying_operand || reads || !op.regions.is_empty() {
            varying.extend(op.results.iter().copied());
        }
        let counts_alike = scf::For::cast(module, op)
            .is_some_and(|inner| !inner.range().iter().any(|it| varying.contains(it)));
        for block in module.blocks(id) {
            varying.extend(module[block].args.iter().skip(usize::from(counts_alike)).copied());
        }
    }
    varying
}
