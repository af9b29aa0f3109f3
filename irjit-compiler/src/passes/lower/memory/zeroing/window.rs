//! Which elements of an allocation a view shows.

use super::boxes::{Bounds, Interval};
use crate::analysis::linear::Linear;
use crate::analysis::roots::viewed;
use crate::prelude::*;
use irjit_ir::dialects::memref::dropped_dims;

/// A view that shows each element of a box.
pub(super) struct Window {
    pub bounds: Bounds,
    /// The allocation's dimension for each of the view's, unless it was reshaped.
    dims: Option<Vec<usize>>,
}

impl Window {
    /// That of `view`, whose root has the elements `whole`.
    pub fn of(module: &Module, view: Value, whole: &Bounds) -> Option<Self> {
        const MOST_VIEWS: usize = 16;
        let chain = std::iter::successors(Some(view), |&view| viewed(module, view));
        let mut chain: Values = chain.take(MOST_VIEWS).collect();
        chain.pop().filter(|&root| viewed(module, root).is_none())?;
        let all = Self { bounds: whole.clone(), dims: Some((0..whole.len()).collect()) };
        chain.into_iter().rev().try_fold(all, |window, view| {
            let op = module.defining_op(view)?;
            match module[op].kind {
                OpKind::MemRef(MemRef::Cast) => Some(window),
                OpKind::MemRef(MemRef::ExpandShape | MemRef::CollapseShape) => {
                    Some(Self { dims: None, ..window })
                }
                OpKind::MemRef(MemRef::Subview) => window.slice(module, op),
                _ => None,
            }
        })
    }

    fn slice(mut self, module: &Module, op: Op) -> Option<Self> {
        let memref::Subview { offsets, sizes, strides, .. } = memref::Subview::of(module, op);
        let dims = self.dims.take().filter(|dims| dims.len() == sizes.len())?;
        for (at, &dim) in dims.iter().enumerate() {
            linear(module, strides[at]).as_constant().filter(|&stride| stride == 1)?;
            self.bounds[dim].narrow(&linear(module, offsets[at]), &linear(module, sizes[at]));
        }
        let extents: Vec<_> = sizes.iter().map(|size| size.extent()).collect();
        let dropped = dropped_dims(&extents, module.ty(module[op].result()).shape(), None);
        let kept = |dropped: Vec<bool>| dims.into_iter().zip(dropped).filter(|it| !it.1);
        self.dims = dropped.map(|dropped| kept(dropped).map(|it| it.0).collect());
        Some(self)
    }

    /// The box of the one element at `indices`.
    pub fn element(mut self, module: &Module, indices: &[Value]) -> Option<Bounds> {
        let dims = self.dims.filter(|dims| dims.len() == indices.len())?;
        for (dim, &index) in dims.into_iter().zip(indices) {
            self.bounds[dim].narrow(&Linear::of(module, index), &linear(module, Mixed::Static(1)));
        }
        Some(self.bounds)
    }
}

impl Interval {
    fn narrow(&mut self, offset: &Linear, size: &Linear) {
        self.start = self.start.clone().plus(1, offset);
        self.end = self.start.clone().plus(1, size);
    }
}

pub(super) fn linear(module: &Module, number: Mixed) -> Linear {
    match number {
        Mixed::Static(constant) => Linear { constant, ..Linear::default() },
        Mixed::Dynamic(value) => Linear::of(module, value),
    }
}
