//! `vector.transfer_read` and `vector.transfer_write`.
//!
//! A transfer accesses a *tile*: its vector with no broadcast, and in the memref's order.

use super::bounds::{check_range, fail_if_any, is_in_range};
use super::flat::{self, flatten};
use super::rows::{Access, Place, by_rows};
use super::window::{Window, stretch};
use crate::prelude::*;
use irjit_ir::dialects::vector::Transfer;

pub(super) fn lower(b: &mut Builder, op: &Operation) -> Values {
    let mut transfer = Transfer::of(op);
    let place = if b.ty(transfer.base).element().is_vector() {
        let (rank, more) = (transfer.indices.len(), b.ty(transfer.base).element().rank());
        transfer.dims.extend((rank..rank + more).map(Some));
        transfer.in_bounds.resize(transfer.dims.len(), true);
        Place::in_scalars(b, transfer.base, &transfer.indices)
    } else {
        Place::new(b, transfer.base, &transfer.indices)
    };
    let (vector, order) = (Window::of(b, transfer.vector), transfer.dims_in_base_order());
    let in_vector = vector.select(&order);
    let writes = op.is(Vector::TransferWrite);
    let data = match writes {
        true => in_vector.take(b, transfer.vector),
        false => vector::TransferRead::of(b, op).padding,
    };
    let tile = Tile {
        sizes: b.sizes(place.memref),
        place,
        dims: order.iter().filter_map(|&dim| transfer.dims[dim]).collect(),
        loose: order
            .iter()
            .filter(|&&it| !transfer.in_bounds[it])
            .filter_map(|&it| transfer.dims[it])
            .collect(),
        shape: in_vector.sizes,
        writes,
        data,
    };
    let loaded = match transfer.mask {
        Some(mask) => tile.under_mask(b, mask),
        None => tile.whole(b),
    };
    let in_tile = Window::whole(&tile.shape).spread(order, &vector.sizes);
    loaded.into_iter().map(|loaded| in_tile.take(b, loaded)).collect()
}

struct Tile {
    place: Place,
    /// The sizes of the memref.
    sizes: Vec<Value>,
    /// The dimensions of the memref that the tile runs along.
    dims: Vec<usize>,
    /// Those of `dims` in which the tile may leave the memref.
    loose: Vec<usize>,
    shape: Vec<i64>,
    writes: bool,
    /// The tile to write, or the padding.
    data: Value,
}

impl Tile {
    fn whole(&self, b: &mut Builder) -> Values {
        for dim in self.strict() {
            check_range(b, self.place.indices[dim], self.extent(dim), dim, self.sizes[dim]);
        }
        let fits = self.fits(b, &self.loose);
        let clipped = |b: &mut Builder| {
            let all = b.int(-1, &Type::vector(&[self.shape.iter().product()], Type::I1));
            let mask = self.clip(b, all);
            self.access(b, Some(mask))
        };
        b.if_else(fits, |b| self.access(b, None), clipped)
    }

    /// Only the lanes that are accessed must lie inside.
    fn under_mask(&self, b: &mut Builder, mask: Value) -> Values {
        let mask = flatten(b, mask);
        let (mask, strict) = (self.clip(b, mask), self.strict());
        let fits = self.fits(b, &strict);
        let doubtful = b.not(fits);
        b.if_then(doubtful, |b| {
            for dim in strict {
                let indices = self.indices_along(b, dim);
                let indices = self.spread(b, dim, indices);
                let outside = flat::compare(b, IntPredicate::Uge, indices, self.sizes[dim]);
                let outside = b.and(outside, mask);
                fail_if_any(b, outside, indices, (dim, self.sizes[dim]), |_| {});
            }
        });
        self.access(b, Some(mask))
    }

    /// The dimensions of the memref that the tile must not leave.
    fn strict(&self) -> Vec<usize> {
        (0..self.sizes.len()).filter(|dim| !self.loose.contains(dim)).collect()
    }

    /// Which of the tile's dimensions runs along dimension `dim` of the memref.
    fn own_dim(&self, dim: usize) -> Option<usize> {
        self.dims.iter().position(|&it| it == dim)
    }

    fn extent(&self, dim: usize) -> i64 {
        self.own_dim(dim).map_or(1, |own| self.shape[own])
    }

    /// Whether the tile lies inside the memref in all of `dims`.
    fn fits(&self, b: &mut Builder, dims: &[usize]) -> Value {
        let fits = |&dim: &usize| {
            is_in_range(b, self.place.indices[dim], self.extent(dim), self.sizes[dim])
        };
        let each: Values = dims.iter().map(fits).collect();
        b.all(&each)
    }

    fn indices_along(&self, b: &mut Builder, dim: usize) -> Value {
        let steps = flat::step(b, self.extent(dim));
        flat::with_scalar(b, Arith::AddI, steps, self.place.indices[dim])
    }

    /// For each lane of the tile, what `along` has at its index in dimension `dim`.
    fn spread(&self, b: &mut Builder, dim: usize, along: Value) -> Value {
        Window::of(b, along).spread(self.own_dim(dim), &self.shape).take(b, along)
    }

    /// `mask` without the lanes that lie outside in a loose dimension.
    fn clip(&self, b: &mut Builder, mask: Value) -> Value {
        self.loose.iter().fold(mask, |mask, &dim| {
            let indices = self.indices_along(b, dim);
            let inside = flat::compare(b, IntPredicate::Ult, indices, self.sizes[dim]);
            let inside = self.spread(b, dim, inside);
            b.and(mask, inside)
        })
    }

    fn access(&self, b: &mut Builder, mask: Option<Value>) -> Values {
        let mut inputs: Values = mask.into_iter().collect();
        if self.writes {
            inputs.push(self.data);
        } else if mask.is_some() {
            inputs.push(stretch(b, self.data, &self.shape));
        }
        let element = (!self.writes).then(|| b.ty(self.place.memref).element().clone());
        let dim = self.dims.last().copied().unwrap_or(self.place.last_dim());
        by_rows(b, &self.shape, &inputs, element, &mut |b, position, slices| {
            let access = Access::new(self.writes, self.extent(dim), slices);
            self.place.moved(b, self.dims.iter().copied(), position).along(b, dim, access)
        })
    }
}
