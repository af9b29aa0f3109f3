//! The packed convention of [`irjit_abi::call`], in both directions.

use super::World;
use super::memory::static_bytes;
use super::prelude::*;
use super::types::{layout, stored_size};
use super::view::padded_rank;
use crate::llvm::effort::has_many_arguments;
use crate::wrappers::packed_name;
use irjit_abi::call::Status;
use irjit_abi::symbol::{ENTRY, IMAGE, STEP_PREFIX};

impl<'c> Emitter<'c> {
    /// Exports the entry point and the steps that are among `functions`.
    pub(super) fn entry_points(&mut self, functions: &[Op]) -> Result<(), Error> {
        for &wrapper in functions {
            let facts = &self.ir[wrapper].facts;
            let name = match facts.step() {
                Some(number) => format!("{STEP_PREFIX}{number}"),
                None if facts.has(Fact::EntryPoint) => ENTRY.to_owned(),
                None => continue,
            };
            self.packed_function(self.declare(&name, self.packed_signature()), wrapper)?;
        }
        Ok(())
    }

    /// The address of the [`FuncRecord`](irjit_abi::call::FuncRecord) of a function with a body.
    /// If it may be passed to C, its C function follows.
    pub(super) fn record(&mut self, id: Op) -> Result<Val<'c>, Error> {
        if let Some(&record) = self.records.get(&id) {
            return Ok(record);
        }
        let native = self.private_function(id, World::Runtime);
        // There is no wrapper where no function value can reach Rust.
        let call = match self.symbols.get(packed_name(self.ir[id].symbol_name()).as_str()) {
            Some(&wrapper) => {
                let function = self.declare_private("irjit.packed", self.packed_signature());
                self.packed_function(function, wrapper)?;
                self.pointer_to(function)
            }
            None => self.null(),
        };
        let mut fields = vec![call, self.pointer_to(native)];
        if self.ir[id].facts.has(Fact::PassedToC) {
            let function = self.c_function(id)?;
            fields.push(self.pointer_to(function));
        }
        let record = self.context.const_struct(&fields, false);
        let record = self.private_constant(record.into(), 8);
        self.records.insert(id, record);
        Ok(record)
    }

    /// Makes `function` call `wrapper`, which takes any view and gives memory of its own.
    fn packed_function(&mut self, function: Function<'c>, wrapper: Op) -> Result<(), Error> {
        let ty = self.type_of(wrapper);
        if self.graph.is_light_root(wrapper) {
            self.count_frame_to(wrapper, function);
            self.rate(function, wrapper);
        } else if has_many_arguments(ty) {
            self.keep_unoptimised(function);
        }
        self.inside(function, World::Runtime, |this, params| {
            this.reach(this.ir[wrapper].span);
            if this.graph.checks_stack {
                this.find_stack_limit();
            }
            if this.graph.reaches_mutable_global(wrapper) {
                let args = [params[0], this.import_data(IMAGE)];
                this.propagate_from_here(this.import_for(
                    this.i32(),
                    RuntimeFn::TakeTurn.name(),
                    &args,
                ));
            }
            // What an entry point holds comes after its other arguments, and through `callee`.
            let facts = &this.ir[wrapper].facts;
            let is_held = |&at: &usize| facts.has(Fact::EntryPoint) && facts.has(Fact::Held(at));
            let passed = (0..ty.inputs.len()).find(is_held).unwrap_or(ty.inputs.len());
            let slot = |this: &Self, list, at| this.load(this.ptr(), this.at_byte(list, 8 * at), 8);
            let read = |(at, input): (usize, &Type)| match at.checked_sub(passed) {
                // The table for `irjit.held` is the rest of the list.
                Some(number) if !input.is_memref() => {
                    vec![this.address_of(this.at_byte(params[1], 8 * number))]
                }
                Some(number) => this.read_held(input, slot(this, params[1], number)),
                None => this.read_argument(input, slot(this, params[2], at)),
            };
            let args: Parts = ty.inputs.iter().enumerate().flat_map(read).collect();
            let results = this.call_private(wrapper, &args);
            for (at, parts) in this.split(&ty.results, &results).iter().enumerate() {
                this.write_result(&ty.results[at], parts, slot(this, params[2], passed + at));
            }
            this.ret(Some(this.status(Status::Ok)));
        });
        Ok(())
    }

    /// `count` integers, from the word numbered `first` on.
    pub(super) fn load_words(&self, address: Val<'c>, first: usize, count: usize) -> Vec<Val<'c>> {
        (first..first + count)
            .map(|at| self.load(self.i64(), self.at_byte(address, 8 * at), 8))
            .collect()
    }

    /// As [`Self::load_words`], telling LLVM that none is negative.
    fn load_sizes(&self, address: Val<'c>, first: usize, count: usize) -> Vec<Val<'c>> {
        let sizes = self.load_words(address, first, count);
        let range = self.context.metadata_node(&[self.word(0).into(), self.word(i64::MIN).into()]);
        for load in sizes.iter().filter_map(|size| size.into_int_value().as_instruction()) {
            let _ = load.set_metadata(range, self.context.get_kind_id("range"));
        }
        sizes
    }

    fn read_argument(&self, ty: &Type, slot: Val<'c>) -> Parts<'c> {
        if !ty.is_memref() {
            return self.load_value(ty, slot);
        }
        let count = padded_rank(ty);
        let head = match ty.is_unranked() {
            true => self.load_words(slot, 1, 2),
            false => vec![self.word(0), self.word(count as i64)],
        };
        let first = if ty.is_unranked() { 3 } else { 1 };
        let mut view = View {
            storage: self.null(),
            data: self.load(self.ptr(), slot, 8),
            offset: head[0],
            rank: head[1],
            sizes: self.load_sizes(slot, first, count),
            strides: self.load_words(slot, first + count, count),
            element_size: stored_size(ty.element()),
        };
        view.storage = self.lent_storage(&view);
        self.view_parts(ty, &view)
    }

    /// The runtime holds dense arrays, so one whose type has all its sizes needs only its address.
    fn read_held(&self, ty: &Type, slot: Val<'c>) -> Parts<'c> {
        match static_bytes(ty).filter(|_| ty.is_memref() && ty.has_identity_layout()) {
            Some(bytes) => {
                let data = self.load(self.ptr(), slot, 8);
                vec![self.lent_dense_storage(data, bytes), data]
            }
            None => self.read_argument(ty, slot),
        }
    }

    /// `irjit.held`. It stays among ops on tensors, none of which asks how far its storage reaches.
    pub(super) fn held(&self, op: &Operation) -> Parts<'c> {
        let irjit::Held { table, position } = irjit::Held::of(self.ir, op);
        let table = self.cast(Opcode::IntToPtr, self.one(table), self.ptr());
        let slot = self.load(self.ptr(), self.element_within(table, 8, self.one(position)), 8);
        vec![self.blank_storage(), self.load(self.ptr(), slot, 8)]
    }

    fn write_result(&self, ty: &Type, parts: &[Val<'c>], slot: Val<'c>) {
        if !ty.is_memref() {
            return self.store_value(ty, parts, slot);
        }
        let view = self.view_from(ty, parts);
        let rank = ty.is_unranked().then_some(view.rank);
        self.store_words(&[&[view.storage], rank.as_slice(), &view.sizes].concat(), slot);
    }

    /// A new slot that holds an argument.
    pub(super) fn argument_slot(&self, ty: &Type, parts: &[Val<'c>]) -> Val<'c> {
        if !ty.is_memref() {
            let slot = self.stack(stored_size(ty), 16);
            self.store_value(ty, parts, slot);
            return slot;
        }
        let view = self.view_from(ty, parts);
        let head = if ty.is_unranked() { &[view.offset, view.rank][..] } else { &[] };
        self.stack_words(&[&[view.data], head, &view.sizes, &view.strides].concat())
    }

    /// Calls Rust through `record`. It may write the arguments at the positions in `writes`.
    pub(super) fn call_packed(
        &mut self,
        ty: &FunctionType,
        record: Val<'c>,
        args: &[Val<'c>],
        writes: &[usize],
    ) -> Parts<'c> {
        let args = self.split(&ty.inputs, args);
        for &position in writes {
            let writable = self.is_writable(args[position][0]);
            let message = format!("the callee may write argument {position}, which is a constant");
            self.require(writable, TrapKind::Assertion, &message, &[]);
        }
        let inputs = ty.inputs.iter().zip(&args).map(|(ty, parts)| self.argument_slot(ty, parts));
        let outputs = ty.results.iter().map(|ty| match ty {
            Type::MemRef(_) => self.stack(8 * (2 + padded_rank(ty) as u64), 8),
            _ => self.stack(stored_size(ty), 16),
        });
        let slots: Vec<_> = inputs.chain(outputs).collect();
        let args = [self.frame.context, record, self.stack_words(&slots)];
        self.propagate_from_here(self.call_for(
            self.i32(),
            self.load(self.ptr(), record, 8),
            &args,
        ));
        let results = ty.results.iter().zip(&slots[ty.inputs.len()..]).enumerate();
        results.flat_map(|(position, (ty, &slot))| self.read_result(ty, slot, position)).collect()
    }

    fn read_result(&mut self, ty: &Type, slot: Val<'c>, position: usize) -> Parts<'c> {
        if !ty.is_memref() {
            return self.load_value(ty, slot);
        }
        let storage = self.load(self.ptr(), slot, 8);
        let sizes = self.load_sizes(slot, 1 + usize::from(ty.is_unranked()), padded_rank(ty));
        let view = self.dense_view(ty, [storage, self.storage_start(storage)], sizes);
        if ty.is_unranked() {
            return self.view_parts(ty, &View { rank: self.load_words(slot, 1, 1)[0], ..view });
        }
        for (dim, (extent, &size)) in ty.shape().iter().zip(&view.sizes).enumerate() {
            if let Some(wanted) = extent.known() {
                let message = format!(
                    "result {position} of the callee has size {{}} in dimension {dim}, but its type \
                     `{ty}` says {wanted}"
                );
                let fits = self.cmp_imm(Cmp::EQ, size, wanted);
                self.require(fits, TrapKind::ShapeMismatch, &message, &[size]);
            }
        }
        if !ty.has_identity_layout() {
            let stated =
                |(extent, &dense): (Extent, _)| extent.known().map_or(dense, |it| self.word(it));
            let wanted: Vec<_> =
                layout(ty).strides.into_iter().zip(&view.strides).map(stated).collect();
            let message = format!("result {position} of the callee is dense, which `{ty}` is not");
            self.require(self.has_strides(&view, &wanted), TrapKind::ShapeMismatch, &message, &[]);
        }
        self.view_parts(ty, &view)
    }
}
