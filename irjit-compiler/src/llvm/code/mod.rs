//! Writes LLVM instructions. Values and types are untyped here, so that one piece of code serves
//! scalars and vectors alike; LLVM's verifier checks the result before anything else reads it.

#[cfg(feature = "cuda")]
mod atomic_add;
mod constants;
mod flow;
mod functions;
mod inspect;
mod intrinsics;
mod lane_sums;
mod lines;
mod mask_registers;
mod masked;
mod odd_widths;
mod raw;
mod reports;

pub(super) use flow::Join;
pub(super) use inkwell::basic_block::BasicBlock as Label;
pub(super) use inkwell::values::{FunctionValue as Function, InstructionOpcode as Opcode};
pub(super) use inkwell::{AtomicOrdering, FloatPredicate as FloatCmp, IntPredicate as Cmp};
pub(super) use inspect::has_opcode;
pub(super) use masked::Masked;
pub(super) use raw::LoopHint;
pub(super) use reports::Report;

use super::effort::Effort;
use super::machine::Machine;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{AggregateValueEnum, BasicValue, BasicValueEnum, InstructionValue};
use rustc_hash::FxHashMap;
use std::ffi::CString;

pub(super) type Val<'c> = BasicValueEnum<'c>;
pub(super) type Ty<'c> = BasicTypeEnum<'c>;

/// An LLVM module, and the place in it where instructions go.
pub(super) struct Code<'c> {
    pub context: &'c Context,
    pub builder: Builder<'c>,
    /// It comes before the module, so that it is dropped first.
    lines: Option<lines::Lines<'c>>,
    pub module: Module<'c>,
    pub machine: &'c Machine,
    /// By name, since LLVM deletes the functions that it inlines. Any other gets the full effort.
    efforts: FxHashMap<CString, Effort>,
}

/// inkwell fails only where the builder has no position or is given the wrong kind of value.
pub(super) fn built<T>(result: Result<T, BuilderError>) -> T {
    result.expect("the emitter builds well-formed instructions")
}

/// How many lanes a vector type has.
pub(super) fn lanes(ty: Ty) -> Option<u32> {
    ty.is_vector_type().then(|| ty.into_vector_type().get_size())
}

/// The type of a vector's lanes, or else the type itself.
pub(super) fn lane_type(ty: Ty) -> Ty {
    if let Ty::VectorType(vector) = ty { vector.get_element_type() } else { ty }
}

/// The width of an integer type, or of its lanes.
pub(super) fn width(ty: Ty) -> u32 {
    lane_type(ty).into_int_type().get_bit_width()
}

/// A vector of `count` lanes of a number or pointer type.
pub(super) fn vector_of(lane: Ty, count: u32) -> Ty {
    match lane {
        Ty::FloatType(lane) => lane.vec_type(count).into(),
        Ty::PointerType(lane) => lane.vec_type(count).into(),
        lane => lane.into_int_type().vec_type(count).into(),
    }
}

/// `lane`, in as many lanes as `shape` has.
pub(super) fn shaped_like<'c>(shape: Ty<'c>, lane: Ty<'c>) -> Ty<'c> {
    lanes(shape).map_or(lane, |count| vector_of(lane, count))
}

fn as_aggregate(value: Val) -> AggregateValueEnum {
    match value {
        Val::ArrayValue(array) => array.into(),
        _ => value.into_struct_value().into(),
    }
}

macro_rules! binary_ops {
    ($($name:ident => $opcode:ident,)*) => {$(
        pub fn $name(&self, lhs: Val<'c>, rhs: Val<'c>) -> Val<'c> {
            self.binary(Opcode::$opcode, lhs, rhs)
        }
    )*};
}

impl<'c> Code<'c> {
    pub fn new(context: &'c Context, machine: &'c Machine) -> Self {
        let module = context.create_module("irjit");
        module.set_triple(&machine.target.get_triple());
        module.set_data_layout(&machine.target.get_target_data().get_data_layout());
        let builder = context.create_builder();
        Self { context, builder, lines: None, module, machine, efforts: FxHashMap::default() }
    }

    pub fn binary(&self, opcode: Opcode, lhs: Val<'c>, rhs: Val<'c>) -> Val<'c> {
        built(self.builder.build_binop(opcode, lhs, rhs, ""))
    }

    binary_ops! { add => Add, sub => Sub, mul => Mul, and => And, or => Or, xor => Xor, }

    /// An integer op with a constant on the right.
    pub fn binary_imm(&self, opcode: Opcode, lhs: Val<'c>, rhs: i64) -> Val<'c> {
        self.binary(opcode, lhs, self.int(lhs.get_type(), rhs))
    }

    pub fn cmp_imm(&self, predicate: Cmp, lhs: Val<'c>, rhs: i64) -> Val<'c> {
        self.cmp(predicate, lhs, self.int(lhs.get_type(), rhs))
    }

    pub fn not(&self, value: Val<'c>) -> Val<'c> {
        self.binary_imm(Opcode::Xor, value, -1)
    }

    pub fn is_zero(&self, value: Val<'c>) -> Val<'c> {
        self.cmp(Cmp::EQ, value, value.get_type().const_zero())
    }

    pub fn is_nonzero(&self, value: Val<'c>) -> Val<'c> {
        self.cmp(Cmp::NE, value, value.get_type().const_zero())
    }

    /// Converts each lane to `lane`.
    pub fn cast(&self, opcode: Opcode, value: Val<'c>, lane: Ty<'c>) -> Val<'c> {
        built(self.builder.build_cast(opcode, value, shaped_like(value.get_type(), lane), ""))
    }

    /// The same bits as a value of type `ty`.
    pub fn bitcast(&self, value: Val<'c>, ty: Ty<'c>) -> Val<'c> {
        built(self.builder.build_cast(Opcode::BitCast, value, ty, ""))
    }

    /// Extends or truncates each lane of an integer to `bits`.
    pub fn resize(&self, value: Val<'c>, bits: u32, signed: bool) -> Val<'c> {
        let opcode = match width(value.get_type()) {
            from if from == bits => return value,
            from if from > bits => Opcode::Trunc,
            _ if signed => Opcode::SExt,
            _ => Opcode::ZExt,
        };
        self.cast(opcode, value, self.int_type(bits))
    }

    pub fn address_of(&self, pointer: Val<'c>) -> Val<'c> {
        self.cast(Opcode::PtrToInt, pointer, self.i64())
    }

    pub fn lane(&self, vector: Val<'c>, at: Val<'c>) -> Val<'c> {
        let (vector, at) = (vector.into_vector_value(), at.into_int_value());
        built(self.builder.build_extract_element(vector, at, ""))
    }

    pub fn with_lane(&self, vector: Val<'c>, at: Val<'c>, lane: Val<'c>) -> Val<'c> {
        let (vector, at) = (vector.into_vector_value(), at.into_int_value());
        built(self.builder.build_insert_element(vector, lane, at, "")).into()
    }

    /// The lanes that `picks` name, of `left` followed by `right`. The two have one type.
    pub fn shuffle(
        &self,
        left: Val<'c>,
        right: Val<'c>,
        picks: impl IntoIterator<Item = u32>,
    ) -> Val<'c> {
        let picks: Vec<_> = picks.into_iter().map(|at| self.int(self.i32(), at.into())).collect();
        let [left, right, picks] = [left, right, self.vector(&picks)].map(Val::into_vector_value);
        built(self.builder.build_shuffle_vector(left, right, picks, "")).into()
    }

    pub fn splat(&self, lane: Val<'c>, count: u32) -> Val<'c> {
        let zero = vector_of(lane.get_type(), 1).const_zero();
        let first = self.with_lane(zero, self.word(0), lane);
        self.shuffle(first, zero, (0..count).map(|_| 0))
    }

    /// A field of a struct, or an element of an array.
    pub fn field(&self, aggregate: Val<'c>, at: usize) -> Val<'c> {
        built(self.builder.build_extract_value(as_aggregate(aggregate), at as u32, ""))
    }

    pub fn with_field(&self, aggregate: Val<'c>, at: usize, field: Val<'c>) -> Val<'c> {
        built(self.builder.build_insert_value(as_aggregate(aggregate), field, at as u32, ""))
            .as_basic_value_enum()
    }

    pub fn fields(&self, aggregate: Val<'c>) -> Vec<Val<'c>> {
        let count = match aggregate.get_type() {
            Ty::ArrayType(array) => array.len(),
            ty => ty.into_struct_type().count_fields(),
        };
        (0..count as usize).map(|at| self.field(aggregate, at)).collect()
    }

    /// A struct of these fields.
    pub fn aggregate(&self, fields: &[Val<'c>]) -> Val<'c> {
        let types: Vec<_> = fields.iter().map(Val::get_type).collect();
        let empty = self.struct_of(&types).const_zero();
        fields.iter().enumerate().fold(empty, |all, (at, &field)| self.with_field(all, at, field))
    }

    pub fn load(&self, ty: Ty<'c>, address: Val<'c>, alignment: u64) -> Val<'c> {
        let value = built(self.builder.build_load(ty, address.into_pointer_value(), ""));
        raw::set_alignment(value.as_instruction_value(), alignment);
        value
    }

    pub fn store(&self, value: Val<'c>, address: Val<'c>, alignment: u64) {
        let store = built(self.builder.build_store(address.into_pointer_value(), value));
        raw::set_alignment(Some(store), alignment);
    }

    pub fn store_nontemporal(&self, value: Val<'c>, address: Val<'c>, alignment: u64) {
        let store = built(self.builder.build_store(address.into_pointer_value(), value));
        raw::set_alignment(Some(store), alignment);
        let one = self.context.metadata_node(&[self.context.i32_type().const_int(1, false).into()]);
        _ = store.set_metadata(one, self.context.get_kind_id("nontemporal"));
    }

    /// All that the module's functions have so far.
    fn instructions(&self) -> impl Iterator<Item = InstructionValue<'c>> {
        let blocks = self.module.get_functions().flat_map(|it| it.get_basic_block_iter());
        blocks.flat_map(|block| block.get_instructions())
    }

    /// The address `bytes` after `base`, within the same object.
    pub fn at_byte(&self, base: Val<'c>, bytes: usize) -> Val<'c> {
        self.element_within(base, 1, self.word(bytes as i64))
    }

    /// Stores pointers and 64-bit integers one after another.
    pub fn store_words(&self, words: &[Val<'c>], address: Val<'c>) {
        for (at, &word) in words.iter().enumerate() {
            self.store(word, self.at_byte(address, 8 * at), 8);
        }
    }

    /// Memory in the current function's frame, which is the same each time that this place runs.
    pub fn stack(&self, bytes: u64, alignment: u64) -> Val<'c> {
        let entry = self.function().get_first_basic_block().unwrap_or(self.here());
        let builder = self.context.create_builder();
        match entry.get_first_instruction() {
            Some(first) => builder.position_before(&first),
            None => builder.position_at_end(entry),
        }
        let memory = built(builder.build_alloca(self.bytes_type(bytes), ""));
        raw::set_alignment(memory.as_instruction(), alignment);
        memory.into()
    }

    /// Fresh memory on the stack, which lasts until the current function returns.
    pub fn stack_here(&self, bytes: Val<'c>, alignment: u64) -> Val<'c> {
        let memory =
            built(self.builder.build_array_alloca(self.int_type(8), bytes.into_int_value(), ""));
        raw::set_alignment(memory.as_instruction(), alignment);
        memory.into()
    }

    /// The address of a copy of `words` on the stack.
    pub fn stack_words(&self, words: &[Val<'c>]) -> Val<'c> {
        let memory = self.stack(8 * words.len() as u64, 8);
        self.store_words(words, memory);
        memory
    }

    pub fn fill_with_zeros(&self, address: Val<'c>, bytes: Val<'c>) {
        let args = [address, self.int(self.int_type(8), 0), bytes, self.bool(false)];
        self.intrinsic_for(None, "memset", &[self.ptr(), self.i64()], &args);
    }

    pub fn copy_bytes(&self, target: Val<'c>, source: Val<'c>, bytes: Val<'c>) {
        let args = [target, source, bytes, self.bool(false)];
        self.intrinsic_for(None, "memcpy", &[self.ptr(), self.ptr(), self.i64()], &args);
    }
}
