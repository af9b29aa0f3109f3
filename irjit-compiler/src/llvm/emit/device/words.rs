//! Values as machine words: a kernel's parameters have 64 bits, and a shuffle moves 32.

use crate::llvm::emit::prelude::*;

impl<'c> Emitter<'c> {
    fn bit_count(&self, ty: Ty<'c>) -> u32 {
        let lane = lane_type(ty);
        let bits = if lane.is_int_type() { width(lane) } else { 8 * self.size_of(lane) as u32 };
        bits * lanes(ty).unwrap_or(1)
    }

    /// A number or a vector as integers of `bits` each, the lowest first.
    pub(super) fn split_bits(&self, value: Val<'c>, bits: u32) -> Parts<'c> {
        let total = self.bit_count(value.get_type());
        let (whole, count) = (self.bitcast(value, self.int_type(total)), total.div_ceil(bits));
        let padded = self.resize(whole, count * bits, false);
        let words = self.bitcast(padded, vector_of(self.int_type(bits), count));
        (0..count)
            .map(|at| if count == 1 { padded } else { self.lane(words, self.word(at.into())) })
            .collect()
    }

    /// The value of type `ty` that [`Self::split_bits`] made `words` of.
    pub(super) fn join_bits(&self, words: &[Val<'c>], ty: Ty<'c>) -> Val<'c> {
        let (word, count) = (words[0].get_type(), words.len() as u32);
        let padded = if let [only] = words {
            *only
        } else {
            let insert = |all, (at, &word)| self.with_lane(all, self.word(at), word);
            let all = (0..).zip(words).fold(vector_of(word, count).const_zero(), insert);
            self.bitcast(all, self.int_type(width(word) * count))
        };
        self.bitcast(self.resize(padded, self.bit_count(ty), false), ty)
    }

    /// The parameters that an argument of this type takes. A memref's first is its address.
    pub(super) fn word_types(&self, ty: &Type) -> Vec<Ty<'c>> {
        let parts = self.part_types(std::slice::from_ref(ty));
        if ty.is_memref() {
            return parts[1..].to_vec();
        }
        let count = parts.iter().map(|&part| self.bit_count(part).div_ceil(64) as usize).sum();
        vec![self.i64(); count]
    }

    /// On the host: the parameters for `value`.
    pub(super) fn pack(&self, value: Value) -> Parts<'c> {
        match self.parts(value) {
            [_storage, rest @ ..] if self.ty(value).is_memref() => rest.to_vec(),
            parts => parts.iter().flat_map(|&part| self.split_bits(part, 64)).collect(),
        }
    }

    /// On the device: the parts of the argument whose parameters come next in `words`.
    pub(super) fn unpack(&self, ty: &Type, words: &mut dyn Iterator<Item = Val<'c>>) -> Parts<'c> {
        let types = self.part_types(std::slice::from_ref(ty));
        if !ty.is_memref() {
            let mut part = |ty| {
                let count = self.bit_count(ty).div_ceil(64) as usize;
                self.join_bits(&words.take(count).collect::<Vec<_>>(), ty)
            };
            return types.into_iter().map(&mut part).collect();
        }
        let parts: Parts = [self.null()].into_iter().chain(words.take(types.len() - 1)).collect();
        let view = self.view_from(ty, &parts);
        for &size in view.sizes.iter().filter(|&&size| !self.is_constant(size)) {
            self.intrinsic_for(None, "assume", &[], &[self.cmp_imm(Cmp::SGE, size, 0)]);
        }
        // A kernel that asks what lies around a memref gets all of that as a dense one.
        self.view_parts(ty, &self.in_own_storage(view))
    }

    /// A dense view, in storage that holds just its elements.
    pub(super) fn in_own_storage(&self, view: View<'c>) -> View<'c> {
        let bytes =
            self.binary_imm(Opcode::Mul, self.element_count(&view), view.element_size as i64);
        View { storage: self.stack_storage(view.data, bytes), ..view }
    }
}
