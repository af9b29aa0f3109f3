//! Values as C has them, which is as MLIR's own lowering to LLVM has them.

use super::prelude::*;
use super::types::stored_size;
use irjit_abi::MAX_RANK;

/// The words of a descriptor that come before its sizes.
const HEAD: usize = 3;

/// The `allocated` pointer that MLIR's lowering gives a global.
const NOT_ALLOCATED: i64 = 0xdead_beef;

/// A memref from C, with the pointer that frees it. Its view has no storage yet.
pub(super) struct Foreign<'c> {
    pub allocated: Val<'c>,
    pub view: View<'c>,
}

impl<'c> Emitter<'c> {
    /// The C form of anything but a memref.
    pub(super) fn number_to_c(&self, ty: &Type, parts: &[Val<'c>]) -> Val<'c> {
        match ty {
            Type::Complex(part) => {
                self.aggregate(&[0, 1].map(|at| self.number_to_c(part, &parts[at..])))
            }
            Type::Vector(_) | Type::Float(_) => self.rows_to_c(self.c_type(ty), parts[0], &mut 0),
            _ => parts[0],
        }
    }

    /// A value of type `ty` from the lanes of `flat`, starting with `next`.
    fn rows_to_c(&self, ty: Ty<'c>, flat: Val<'c>, next: &mut u32) -> Val<'c> {
        match ty {
            Ty::ArrayType(rows) => (0..rows.len() as usize).fold(ty.const_zero(), |all, at| {
                self.with_field(all, at, self.rows_to_c(rows.get_element_type(), flat, next))
            }),
            Ty::VectorType(row) if lanes(flat.get_type()) != lanes(ty) => {
                *next += row.get_size();
                self.bitcast(self.shuffle(flat, flat, *next - row.get_size()..*next), ty)
            }
            _ => self.bitcast(flat, ty),
        }
    }

    pub(super) fn number_from_c(&self, ty: &Type, value: Val<'c>) -> Parts<'c> {
        let part = self.llvm_type(ty);
        match ty {
            Type::Complex(_) => {
                self.fields(value).into_iter().map(|it| self.bitcast(it, part)).collect()
            }
            Type::Vector(_) | Type::Float(_) => {
                vec![self.bitcast(self.concatenate(&self.leaves(value)), part)]
            }
            _ => vec![value],
        }
    }

    fn concatenate(&self, rows: &[Val<'c>]) -> Val<'c> {
        let [row] = rows else {
            let (left, right) = rows.split_at(rows.len() / 2);
            let count = rows.len() as i64 * i64::from(lanes(rows[0].get_type()).unwrap_or(1));
            let picks: Vec<_> = (0..count).collect();
            return self.shuffle_any(self.concatenate(left), self.concatenate(right), &picks);
        };
        *row
    }

    /// What a struct or an array holds, at any depth, in order.
    pub(super) fn leaves(&self, value: Val<'c>) -> Vec<Val<'c>> {
        if !value.is_struct_value() && !value.is_array_value() {
            return vec![value];
        }
        self.fields(value).into_iter().flat_map(|field| self.leaves(field)).collect()
    }

    /// The reverse of [`Self::leaves`].
    pub(super) fn assemble(
        &self,
        ty: Ty<'c>,
        leaves: &mut dyn Iterator<Item = Val<'c>>,
    ) -> Val<'c> {
        let fields = match ty {
            Ty::StructType(fields) => fields.get_field_types(),
            Ty::ArrayType(array) => vec![array.get_element_type(); array.len() as usize],
            _ => return leaves.next().unwrap_or(ty.const_zero()),
        };
        fields.into_iter().enumerate().fold(ty.const_zero(), |all, (at, field)| {
            self.with_field(all, at, self.assemble(field, leaves))
        })
    }

    /// The parameters for a memref. `memory` gives the bytes for an unranked one's descriptor.
    pub(super) fn memref_to_c(
        &mut self,
        ty: &Type,
        view: &View<'c>,
        memory: fn(&mut Self, u64) -> Val<'c>,
    ) -> Vec<Val<'c>> {
        let aligned =
            self.element(view.data, view.element_size, self.sub(self.word(0), view.offset));
        if self.is_bare() {
            return vec![aligned];
        }
        let head = [self.storage_start(view.storage), aligned, view.offset];
        if !ty.is_unranked() {
            return [&head[..], &view.sizes, &view.strides].concat();
        }
        let descriptor = memory(self, 8 * (HEAD + 2 * MAX_RANK) as u64);
        self.store_words(&[&head[..], &view.sizes].concat(), descriptor);
        self.store_words(
            &view.strides,
            self.element(self.at_byte(descriptor, 8 * HEAD), 8, view.rank),
        );
        vec![view.rank, descriptor]
    }

    pub(super) fn memref_from_c(&mut self, ty: &Type, params: &[Val<'c>]) -> Foreign<'c> {
        let (words, rank) = if self.is_bare() {
            let stated = self.view_from(ty, &[self.null(); 2]);
            let head = [params[0], params[0], stated.offset];
            ([&head[..], &stated.sizes, &stated.strides].concat(), stated.rank)
        } else if ty.is_unranked() {
            (self.padded_descriptor(params[0], params[1]), params[0])
        } else {
            (params.to_vec(), self.word(ty.rank() as i64))
        };
        let (sizes, strides) = words[HEAD..].split_at((words.len() - HEAD) / 2);
        let (offset, element_size) = (words[2], stored_size(ty.element()));
        let (storage, data) = (self.null(), self.element(words[1], element_size, offset));
        let view = View {
            storage,
            data,
            offset,
            rank,
            sizes: sizes.into(),
            strides: strides.into(),
            element_size,
        };
        Foreign { allocated: words[0], view }
    }

    /// The words of a descriptor of any rank, as if it had the largest.
    fn padded_descriptor(&mut self, rank: Val<'c>, descriptor: Val<'c>) -> Vec<Val<'c>> {
        let fits = self.cmp_imm(Cmp::ULE, rank, MAX_RANK as i64);
        let message = format!("rank {{}} is more than the largest, {MAX_RANK}");
        self.require(fits, TrapKind::ShapeMismatch, &message, &[rank]);
        let pointer = |at| self.load(self.ptr(), self.at_byte(descriptor, at), 8);
        let mut words = [vec![pointer(0), pointer(8)], self.load_words(descriptor, 2, 1)].concat();
        for (first, padding) in [(self.word(0), 1), (rank, 0)] {
            words.extend((0..MAX_RANK as i64).map(|dim| {
                let exists = self.cmp_imm(Cmp::UGT, rank, dim);
                let at = self.select(
                    exists,
                    self.binary_imm(Opcode::Add, first, HEAD as i64 + dim),
                    self.word(2),
                );
                let value = self.load(self.i64(), self.element(descriptor, 8, at), 8);
                self.select(exists, value, self.word(padding))
            }));
        }
        words
    }

    /// The first of the bytes that C lends with a view, and their number. They include the gaps
    /// between the elements, and what the offset skips.
    pub(super) fn extent(&self, view: &View<'c>) -> [Val<'c>; 2] {
        let zero = self.word(0);
        let (mut low, mut high, mut empty) = (zero, self.word(1), self.bool(false));
        for (&size, &stride) in view.sizes.iter().zip(&view.strides) {
            let reach = self.mul(self.binary_imm(Opcode::Sub, size, 1), stride);
            low = self.add(low, self.intrinsic("smin", &[reach, zero]));
            high = self.add(high, self.intrinsic("smax", &[reach, zero]));
            empty = self.or(empty, self.is_zero(size));
        }
        let low =
            self.select(empty, zero, self.intrinsic("smin", &[low, self.sub(zero, view.offset)]));
        let count = self.select(empty, zero, self.sub(high, low));
        let bytes = self.binary_imm(Opcode::Mul, count, view.element_size as i64);
        [self.element(view.data, view.element_size, low), bytes]
    }

    /// Takes over a memref that C has returned. A view of `lent` storage stays one; any
    /// other is copied to storage of ours. Also gives what must then be freed, or null.
    pub(super) fn adopt(
        &mut self,
        foreign: Foreign<'c>,
        lent: &[[Val<'c>; 2]],
    ) -> (View<'c>, Val<'c>) {
        let Foreign { allocated, view } = foreign;
        let owner = lent.iter().fold(self.null(), |other, &[storage, pointer]| {
            self.select(self.cmp(Cmp::EQ, pointer, allocated), storage, other)
        });
        let (shared, fresh, done) = (self.label(), self.label(), self.join(&[self.ptr(); 3]));
        self.branch(self.is_zero(owner), fresh, shared);
        self.start(shared);
        self.retain(owner);
        self.jump(&done, &[owner, view.data, self.null()]);

        self.start(fresh);
        let [first, bytes] = self.extent(&view);
        let [storage, start] = self.allocate(RuntimeFn::Allocate, bytes, 1, false);
        self.copy_bytes(start, first, bytes);
        let data =
            self.element(start, 1, self.sub(self.address_of(view.data), self.address_of(first)));
        let is_global = self.cmp_imm(Cmp::EQ, self.address_of(allocated), NOT_ALLOCATED);
        self.jump(&done, &[storage, data, self.select(is_global, self.null(), allocated)]);
        let taken = self.enter(&done);
        (View { storage: taken[0], data: taken[1], ..view }, taken[2])
    }
}
