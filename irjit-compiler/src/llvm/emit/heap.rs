//! Allocation and reference counts.

use super::World;
use super::prelude::*;
use super::types::stored_size;
use inkwell::AtomicRMWBinOp as Update;
use inkwell::attributes::AttributeLoc;
use irjit_abi::memory::{ALIGNMENT, Block as Storage};
use std::mem::offset_of;

impl<'c> Emitter<'c> {
    pub(super) fn alloc(&mut self, op: &Operation) -> Parts<'c> {
        let ty = self.ty(op.result());
        let size = |size| match size {
            Mixed::Static(size) => self.word(size),
            Mixed::Dynamic(size) => self.one(size),
        };
        let memref::Alloc { dynamic_sizes, alignment, .. } = memref::Alloc::of(self.ir, op);
        let sizes = Mixed::merge(ty.shape().iter().copied(), &dynamic_sizes);
        let sizes: Vec<_> = sizes.into_iter().map(size).collect();
        let element_size = self.word(stored_size(ty.element()) as i64);
        // An overflow sticks at the largest number, unless a later size is zero.
        let bytes = sizes.iter().fold(element_size, |bytes, &size| {
            let both = self.struct_of(&[self.i64(), self.int_type(1)]);
            let product =
                self.fields(self.intrinsic_giving(both, "umul.with.overflow", &[bytes, size]));
            self.select(product[1], self.word(-1), product[0])
        });
        let fits = self.cmp_imm(Cmp::SGE, bytes, 0);
        let shape = vec!["{}"; sizes.len()].join(" x ");
        let message = format!("an allocation of {shape} elements is too large");
        self.require(fits, TrapKind::Allocation, &message, &sizes);
        let alignment = alignment.unwrap_or(1);
        let service = if op.facts.has(Fact::OnDevice) {
            RuntimeFn::AllocateForDevice
        } else if op.facts.has(Fact::Temporary) {
            RuntimeFn::AllocateTemporary
        } else {
            RuntimeFn::Allocate
        };
        let memory = self.allocate(service, bytes, alignment, !op.facts.has(Fact::Uninitialised));
        self.view_parts(ty, &self.dense_view(ty, memory, sizes))
    }

    /// Counted storage of at most `isize::MAX` bytes, and its first byte.
    pub(super) fn allocate(
        &mut self,
        service: RuntimeFn,
        bytes: Val<'c>,
        alignment: i64,
        zeroed: bool,
    ) -> [Val<'c>; 2] {
        let alignment = alignment.max(ALIGNMENT as i64);
        let storage = if self.has_runtime() {
            let zeroed = self.int(self.i32(), zeroed.into());
            let args = [self.frame.context, bytes, self.word(alignment), zeroed];
            let storage = self.import_for(self.ptr(), service.name(), &args);
            self.require_memory(storage, bytes);
            storage
        } else {
            self.allocate_with_libc(bytes, alignment, zeroed)
        };
        [storage, self.fresh_start(storage)]
    }

    pub(super) fn require_memory(&mut self, pointer: Val<'c>, bytes: Val<'c>) {
        let granted = self.is_nonzero(pointer);
        self.require(granted, TrapKind::Allocation, "could not allocate {} bytes", &[bytes]);
    }

    /// The elements are an allocation of their own, so that C can take them and `free` them.
    fn allocate_with_libc(&mut self, bytes: Val<'c>, alignment: i64, zeroed: bool) -> Val<'c> {
        let padded = self.binary_imm(Opcode::Add, bytes, alignment);
        let padded = self.binary_imm(Opcode::And, padded, -alignment);
        let start = self.allocate_aligned(padded, self.word(alignment));
        self.require_memory(start, bytes);
        if zeroed {
            self.fill_with_zeros(start, bytes);
        }
        let storage = self.malloc(self.word(size_of::<Storage>() as i64));
        let mut fields = self.storage_fields(start, bytes, 0, self.null());
        fields[0] = self.word(1);
        self.store_words(&fields, storage);
        storage
    }

    /// The first byte of new storage, in a way that tells LLVM that nothing else points there.
    fn fresh_start(&mut self, storage: Val<'c>) -> Val<'c> {
        const NAME: &str = "irjit.fresh";
        let function = self.module.get_function(NAME).unwrap_or_else(|| {
            let function =
                self.declare_private(NAME, self.type_of_call(&[storage], Some(self.ptr())));
            function.add_attribute(AttributeLoc::Return, self.attribute("noalias", 0));
            self.code.set_effort(function, Effort::Least);
            self.inside(function, World::C, |this, params| {
                this.ret(Some(this.storage_start(params[0])));
            });
            function
        });
        let start = self.call_for(self.ptr(), self.pointer_to(function), &[storage]);
        // LLVM must see that whoever gets the storage can reach the elements.
        self.store(start, self.at_byte(storage, offset_of!(Storage, start)), 8);
        start
    }

    /// Runs `then` if the storage is counted. `then` may leave early for the label that it gets.
    fn if_counted(&self, storage: Val<'c>, then: impl FnOnce(Label<'c>)) {
        let (counted, done) = (self.label(), self.label());
        let references = self.load_atomic(self.i64(), storage, AtomicOrdering::Unordered);
        self.branch(self.is_zero(references), done, counted);
        self.start(counted);
        then(done);
        self.goto(done);
        self.start(done);
    }

    pub(super) fn retain(&self, storage: Val<'c>) {
        self.if_counted(storage, |_| {
            self.update_atomic(Update::Add, storage, self.word(1), AtomicOrdering::Monotonic);
        });
    }

    pub(super) fn release(&self, storage: Val<'c>) {
        self.if_counted(storage, |done| {
            let ordering = AtomicOrdering::AcquireRelease;
            let before = self.update_atomic(Update::Sub, storage, self.word(1), ordering);
            let last = self.label();
            self.branch(self.cmp_imm(Cmp::EQ, before, 1), last, done);
            self.start(last);
            if self.has_runtime() {
                self.import_void(RuntimeFn::Free.name(), &[self.frame.context, storage]);
            } else {
                self.free_aligned(self.storage_start(storage));
                self.free(storage);
            }
        });
    }

    pub(super) fn is_unique(&self, storage: Val<'c>) -> Val<'c> {
        self.cmp_imm(Cmp::EQ, self.load_atomic(self.i64(), storage, AtomicOrdering::Acquire), 1)
    }
}
