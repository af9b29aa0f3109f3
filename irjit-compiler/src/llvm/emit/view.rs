//! Memrefs: their metadata, the addresses of their elements, and the storage behind them.

use super::prelude::*;
use super::types::{layout, stored_size};
use irjit_abi::MAX_RANK;
use irjit_abi::memory::Block as Storage;
use std::mem::offset_of;

/// A memref with all its metadata. An unranked one has [`MAX_RANK`] sizes and strides.
#[derive(Clone)]
pub(super) struct View<'c> {
    pub storage: Val<'c>,
    /// The address of the first element, which includes the offset.
    pub data: Val<'c>,
    pub offset: Val<'c>,
    pub rank: Val<'c>,
    pub sizes: Vec<Val<'c>>,
    pub strides: Vec<Val<'c>>,
    pub element_size: u64,
}

/// How many sizes a [`View`] of this type has.
pub(super) fn padded_rank(ty: &Type) -> usize {
    if ty.is_unranked() { MAX_RANK } else { ty.rank() }
}

impl<'c> Emitter<'c> {
    pub(super) fn view(&self, memref: Value) -> View<'c> {
        self.view_from(self.ty(memref), self.parts(memref))
    }

    /// Completes the parts of a memref from its type.
    pub(super) fn view_from(&self, ty: &Type, parts: &[Val<'c>]) -> View<'c> {
        let (storage, data, element_size) = (parts[0], parts[1], stored_size(ty.element()));
        if ty.is_unranked() {
            let (sizes, strides) = parts[4..].split_at(MAX_RANK);
            let (offset, rank, sizes, strides) = (parts[2], parts[3], sizes.into(), strides.into());
            return View { storage, data, offset, rank, sizes, strides, element_size };
        }
        let (layout, mut next) = (layout(ty), 1);
        let mut value = |extent: &Extent| match extent.known() {
            Some(known) => self.word(known),
            None => {
                next += 1;
                parts[next]
            }
        };
        let offset = value(&layout.offset);
        let sizes: Vec<_> = ty.shape().iter().map(&mut value).collect();
        let strides = if ty.has_identity_layout() {
            self.row_major_strides(&sizes)
        } else {
            layout.strides.iter().map(value).collect()
        };
        View {
            storage,
            data,
            offset,
            rank: self.word(ty.rank() as i64),
            sizes,
            strides,
            element_size,
        }
    }

    /// The parts that a memref of type `ty` keeps of `view`, whose rank may be padded.
    pub(super) fn view_parts(&self, ty: &Type, view: &View<'c>) -> Parts<'c> {
        let mut parts = vec![view.storage, view.data];
        if ty.is_unranked() {
            parts.extend([view.offset, view.rank]);
            for (values, padding) in [(&view.sizes, 1), (&view.strides, 0)] {
                parts.extend(values);
                parts.extend((values.len()..MAX_RANK).map(|_| self.word(padding)));
            }
            return parts;
        }
        let mut keep = |extents: &[Extent], values: &[Val<'c>]| {
            let dynamic = extents.iter().zip(values).filter(|(extent, _)| extent.is_dynamic());
            parts.extend(dynamic.map(|(_, &value)| value));
        };
        let layout = layout(ty);
        keep(&[layout.offset], &[view.offset]);
        keep(ty.shape(), &view.sizes);
        if !ty.has_identity_layout() {
            keep(&layout.strides, &view.strides);
        }
        parts
    }

    /// Row-major elements of type `ty` from `data` on.
    pub(super) fn dense_view(
        &self,
        ty: &Type,
        [storage, data]: [Val<'c>; 2],
        sizes: Vec<Val<'c>>,
    ) -> View<'c> {
        let (offset, rank) = (self.word(0), self.word(sizes.len() as i64));
        let (strides, element_size) = (self.row_major_strides(&sizes), stored_size(ty.element()));
        View { storage, data, offset, rank, sizes, strides, element_size }
    }

    pub(super) fn row_major_strides(&self, sizes: &[Val<'c>]) -> Vec<Val<'c>> {
        let mut strides = vec![self.word(1); sizes.len()];
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = self.mul(sizes[dim], strides[dim]);
        }
        strides
    }

    pub(super) fn element_count(&self, view: &View<'c>) -> Val<'c> {
        view.sizes.iter().fold(self.word(1), |count, &size| self.mul(size, count))
    }

    /// Whether a view's strides are `wanted`, wherever they matter.
    pub(super) fn has_strides(&self, view: &View<'c>, wanted: &[Val<'c>]) -> Val<'c> {
        let (mut all, mut empty) = (self.bool(true), self.bool(false));
        for ((&size, &stride), &wanted) in view.sizes.iter().zip(&view.strides).zip(wanted) {
            let fits = self.or(self.cmp(Cmp::EQ, stride, wanted), self.cmp_imm(Cmp::EQ, size, 1));
            (all, empty) = (self.and(fits, all), self.or(self.is_zero(size), empty));
        }
        self.or(all, empty)
    }

    /// The address of an element that is known to be in its memref.
    pub(super) fn element_address(&self, memref: Value, indices: &[Value]) -> Val<'c> {
        let view = self.view(memref);
        indices.iter().zip(&view.strides).fold(view.data, |base, (&index, &stride)| {
            self.element_within(base, view.element_size, self.mul_no_wrap(self.one(index), stride))
        })
    }

    /// The address that `indices` lead to, which may lie outside the memref.
    pub(super) fn loose_address(&self, memref: Value, indices: &[Value]) -> Val<'c> {
        let view = self.view(memref);
        indices.iter().zip(&view.strides).fold(view.data, |base, (&index, &stride)| {
            self.element(base, view.element_size, self.mul(self.one(index), stride))
        })
    }

    pub(super) fn dim(&self, memref: Value, dim: Value) -> Val<'c> {
        let (sizes, at) = (self.view(memref).sizes, self.one(dim));
        let known = self.ir.constant_int(dim).and_then(|dim| sizes.get(dim as usize).copied());
        known.unwrap_or_else(|| {
            (0..).zip(sizes).fold(self.word(0), |other, (dim, size)| {
                self.select(self.cmp_imm(Cmp::EQ, at, dim), size, other)
            })
        })
    }

    /// The ops of the `irjit` dialect that make or describe a view.
    pub(super) fn view_op(&mut self, kind: Irjit, op: &Operation) -> Emitted<'c> {
        let (source, ty) =
            (self.view(irjit::OfMemref::of(self.ir, op).source), self.ty(op.result()));
        Ok(match kind {
            Irjit::View => {
                let irjit::View { shift, offset, sizes, strides, .. } =
                    irjit::View::of(self.ir, op);
                let [sizes, strides] = [sizes, strides].map(|it| self.parts_of_all(&it));
                let data = self.element(source.data, source.element_size, self.one(shift));
                let rank = self.word(sizes.len() as i64);
                self.view_parts(
                    ty,
                    &View { data, offset: self.one(offset), rank, sizes, strides, ..source },
                )
            }
            Irjit::Unrank => self.view_parts(
                ty,
                &View { rank: self.one(irjit::Unrank::of(self.ir, op).rank), ..source },
            ),
            Irjit::Offset => vec![source.offset],
            Irjit::Stride => vec![source.strides[irjit::Stride::of(self.ir, op).dim]],
            Irjit::Address => vec![self.address_of(source.data)],
            Irjit::Capacity => self.capacity(&source),
            Irjit::IsLent => vec![self.is_lent(&source)],
            Irjit::IsWritable => vec![self.is_writable(source.storage)],
            _ => return Err(self.not_core(op)),
        })
    }

    /// The fields of storage that is not counted.
    pub(super) fn storage_fields(
        &self,
        start: Val<'c>,
        len: Val<'c>,
        flags: usize,
        lent: Val<'c>,
    ) -> [Val<'c>; 5] {
        [self.word(0), start, len, self.word(flags as i64), lent]
    }

    /// Storage for `len` writable bytes that lasts until the current function returns.
    pub(super) fn stack_storage(&self, start: Val<'c>, len: Val<'c>) -> Val<'c> {
        self.stack_words(&self.storage_fields(start, len, 0, self.null()))
    }

    /// Storage for the elements of a view that Rust lends, which may have gaps between them.
    pub(super) fn lent_storage(&self, view: &View<'c>) -> Val<'c> {
        if !self.graph.measures_storage {
            return self.blank_storage();
        }
        let dense = self.has_strides(view, &self.row_major_strides(&view.sizes));
        let bytes =
            self.binary_imm(Opcode::Mul, self.element_count(view), view.element_size as i64);
        let len = self.select(dense, bytes, self.word(0));
        let lent = self.select(dense, self.null(), self.lent(view));
        self.stack_words(&self.storage_fields(view.data, len, 0, lent))
    }

    /// As [`Self::lent_storage`], for an array that is known to fill so many `bytes`.
    pub(super) fn lent_dense_storage(&self, data: Val<'c>, bytes: u64) -> Val<'c> {
        match self.graph.measures_storage {
            true => self.stack_storage(data, self.word(bytes as i64)),
            false => self.blank_storage(),
        }
    }

    /// Describing each argument would be most of the cost of a short call.
    pub(super) fn blank_storage(&self) -> Val<'c> {
        let blank = self.storage_fields(self.null(), self.word(0), 0, self.null());
        self.private_constant(self.context.const_struct(&blank, false).into(), 8)
    }

    /// A [`Lent`](irjit_abi::memory::Lent) on the stack.
    fn lent(&self, view: &View<'c>) -> Val<'c> {
        self.stack_words(&self.lent_fields(view))
    }

    pub(super) fn lent_fields(&self, view: &View<'c>) -> [Val<'c>; 5] {
        let [element_size, rank] = [view.element_size as i64, view.sizes.len() as i64];
        let (sizes, strides) = (self.stack_words(&view.sizes), self.stack_words(&view.strides));
        [view.data, self.word(element_size), self.word(rank), sizes, strides]
    }

    pub(super) fn storage_start(&self, storage: Val<'c>) -> Val<'c> {
        self.load(self.ptr(), self.at_byte(storage, offset_of!(Storage, start)), 8)
    }

    pub(super) fn is_writable(&self, storage: Val<'c>) -> Val<'c> {
        let flags = self.load(self.i64(), self.at_byte(storage, offset_of!(Storage, flags)), 8);
        self.is_zero(self.binary_imm(Opcode::And, flags, Storage::CONSTANT as i64))
    }

    fn capacity(&self, view: &View<'c>) -> Parts<'c> {
        let len = self.load(self.i64(), self.at_byte(view.storage, offset_of!(Storage, len)), 8);
        let start = self.storage_start(view.storage);
        let before = self.sub(self.address_of(view.data), self.address_of(start));
        let size = self.word(view.element_size.max(1) as i64);
        [before, self.sub(len, before)].map(|bytes| self.divide_rounding(bytes, size, false)).into()
    }

    fn is_lent(&self, view: &View<'c>) -> Val<'c> {
        if !self.has_runtime() {
            // C lends the gaps as well, and a device gets none, so `capacity` has said all.
            return self.bool(false);
        }
        let lent = self.load(self.ptr(), self.at_byte(view.storage, offset_of!(Storage, lent)), 8);
        let (ask, done) = (self.label(), self.join(&[self.int_type(1)]));
        self.branch(self.is_zero(lent), self.edge(&done, &[self.bool(false)]), ask);
        self.start(ask);
        let answer = self.import_for(self.i32(), RuntimeFn::Lends.name(), &[lent, self.lent(view)]);
        self.jump(&done, &[self.is_nonzero(answer)]);
        self.enter(&done)[0]
    }
}
