//! Accesses that together cover a stretch of memory, such as the channels of pixels, become wide ones.

use super::memory::{along_row, has_dense_rows};
use super::{VectorLoop, Widener};
use crate::analysis::dependence::{Access, may_meet};
use crate::build::{Lanes, lanes_of};
use crate::prelude::*;

/// The most bits of channels that are taken apart and put together by shifts, as one word.
const WIDEST_WORD: u32 = 32;

/// Accesses for which a single wide one does.
pub(crate) struct Interleaved<'a> {
    /// In the order of memory. It is empty for a load of a whole pixel of which only a part is used.
    channels: Vec<&'a Access>,
    pub count: i64,
    /// The channel of the access that was asked about.
    phase: i64,
    element: Type,
}

impl Interleaved<'_> {
    /// The integer that holds one element of each channel, if there is such a type.
    pub fn word(&self) -> Option<Type> {
        let bits = self.element.width().filter(|_| self.element.is_signless_int())?;
        let bits = bits * self.count as u32;
        (bits.is_power_of_two() && bits <= WIDEST_WORD).then(|| Type::int(bits))
    }
}

impl<'a> VectorLoop<'a> {
    /// For an access with a short stride, if all that lies between its lanes may be accessed with it.
    pub fn interleaved(&self, module: &Module, access: &Access) -> Option<Interleaved<'a>> {
        let count = self.short_stride(module, access)?;
        let (phase, channels) = self
            .channels_beside(module, access, count)
            .or_else(|| Some((phase_in_pixel(module, access, count)?, Vec::new())))?;
        Some(Interleaved {
            channels,
            count,
            phase,
            element: module.ty(access.memref).element().clone(),
        })
    }

    /// The position of `access` among those beside it, and they all, if they leave no gap.
    fn channels_beside(
        &self,
        module: &Module,
        access: &Access,
        stride: i64,
    ) -> Option<(i64, Vec<&'a Access>)> {
        let strides = module.ty(access.memref).strided()?.strides;
        let offset = |other: &Access| {
            let pairs = other.indices.as_ref()?.iter().zip(access.subscripts()).zip(&strides);
            let mut distances = pairs.map(|((theirs, ours), stride)| {
                match theirs.clone().plus(-1, ours).as_constant()? {
                    0 => Some(0),
                    distance => distance.checked_mul(stride.known()?),
                }
            });
            distances.try_fold(0i64, |sum, it| sum.checked_add(it?))
        };
        let place = |it: &Access| (it.memref, it.writes, module[it.op].parent);
        let beside = || self.accesses.list.iter().filter(|it| place(it) == place(access));
        let from = |first: i64| {
            let at = |wanted| beside().find(|it| offset(it) == Some(wanted));
            (first..first + stride).map(at).collect::<Option<Vec<_>>>()
        };
        let (phase, channels) = (0..stride).find_map(|phase| Some((phase, from(-phase)?)))?;
        // With another store that near, the channels would not all find the same group.
        let near = -phase - stride..2 * stride - phase;
        let is_near = |it: &&Access| offset(it).is_some_and(|it| near.contains(&it));
        let is_legal = match access.writes {
            true => {
                beside().filter(is_near).count() == channels.len()
                    && self.can_store_together(module, &channels)
            }
            // The check of a later load may be yet to come.
            false => !self.accesses.can_fail,
        };
        is_legal.then_some((phase, channels))
    }

    /// Whether each of `stores` may wait for the last of them.
    fn can_store_together(&self, module: &Module, stores: &[&Access]) -> bool {
        let Some(last) = stores.iter().filter_map(|it| self.place(it.op)).max() else {
            return false;
        };
        stores.iter().all(|store| {
            let passed = self.accesses.list[..last].iter().skip_while(|it| it.op != store.op);
            let mut others = passed.filter(|it| stores.iter().all(|store| store.op != it.op));
            others.all(|other| !may_meet(module, store, other, &[]))
        })
    }
}

/// The channel that `access` reads, if it is a load whose last dimension is as long as its `stride`.
/// The other channels then exist, and what they hold is dropped unseen.
fn phase_in_pixel(module: &Module, access: &Access, stride: i64) -> Option<i64> {
    let phase = access.subscripts().last()?.as_constant().filter(|it| (0..stride).contains(it))?;
    let is_pixel = module.ty(access.memref).shape().last() == Some(&Extent::Static(stride));
    (is_pixel && has_dense_rows(module, access.memref) && !access.writes).then_some(phase)
}

impl Widener<'_> {
    /// The lanes of `load`, which is one channel of `group`.
    pub(super) fn load_channel(
        &self,
        b: &mut Builder,
        within: &VectorLoop,
        group: &Interleaved,
        load: &Access,
    ) -> Value {
        let (first, stride, width) =
            (*group.channels.first().unwrap_or(&load), group.count, self.lanes.width);
        let (mut indices, span) = (self.indices(b, within, first, 0), Lanes::all(width * stride));
        if let Some(channel) = indices.last_mut().filter(|_| group.channels.is_empty()) {
            *channel = b.index(0);
        }
        let (memref, indices) = along_row(b, self.scalar(first.memref), indices, span);
        let all = b.load_lanes(memref, &indices, span);
        // Lanes that are to be widened anyway are best left where they lie.
        let is_widened = |word: &Type| within.machine.lanes(word) >= within.per_register(b);
        let Some(word) = group.word().filter(is_widened) else {
            return b.shuffle(all, all, (0..width).map(|lane| lane * stride + group.phase));
        };
        let (words, ty) =
            (b.cast(Vector::BitCast, all, self.ty(&word)), self.ty(b.ty(all).element()));
        let shifted = b.binary_imm(Arith::ShRUI, words, group.phase * 8 * b.element_bytes(memref));
        b.resize_int(shifted, &ty, false)
    }

    /// Stores all channels if `store` is the last of them, and otherwise nothing.
    pub(super) fn store_channels(
        &self,
        b: &mut Builder,
        within: &VectorLoop,
        group: &Interleaved,
        store: Op,
    ) {
        if group.channels.iter().any(|it| within.place(it.op) > within.place(store)) {
            return;
        }
        let (first, stride) = (group.channels[0], group.count);
        let (memref, stored) = (self.scalar(first.memref), group.channels.iter());
        let vectors: Values =
            stored.map(|it| self.vector(b, memref::Store::of(b, it.op).value)).collect();
        // LLVM knows good shuffles for one register of each channel.
        let width =
            (within.machine.integer_vector_bytes / b.element_bytes(memref)).min(self.lanes.width);
        for lane in (0..self.lanes.width).step_by(width as usize) {
            let parts: Values =
                vectors.iter().map(|&it| b.shuffle(it, it, lane..lane + width)).collect();
            let all = match group.word() {
                Some(word) => pack_words(b, &parts, &lanes_of(&word, width)),
                None => b.zip_lanes(&parts),
            };
            let indices = self.indices(b, within, first, lane);
            let (memref, indices) = along_row(b, memref, indices, Lanes::all(width * stride));
            b.store_lanes(all, memref, &indices, None);
        }
    }
}

/// As [`Builder::zip_lanes`], by way of a vector of `words`.
fn pack_words(b: &mut Builder, parts: &[Value], words: &Type) -> Value {
    let ty = b.ty(parts[0]).clone();
    let (bits, mut packed) = (i64::from(ty.element().width().unwrap_or(0)), b.int(0, words));
    for (position, &part) in (0..).zip(parts) {
        let wide = b.resize_int(part, words, false);
        let placed = b.binary_imm(Arith::ShLI, wide, position * bits);
        packed = b.or(packed, placed);
    }
    let count = ty.element_count().unwrap_or(1) * parts.len() as i64;
    b.cast(Vector::BitCast, packed, lanes_of(ty.element(), count))
}
