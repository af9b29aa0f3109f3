//! LLVM's types, constants and global data.

use super::{Code, Ty, Val, lane_type, lanes};
use inkwell::AddressSpace;
use inkwell::module::Linkage;
use inkwell::types::{BasicType, VectorType};
use inkwell::values::GlobalValue;
use std::num::NonZeroU32;

impl<'c> Code<'c> {
    pub fn int_type(&self, bits: u32) -> Ty<'c> {
        let bits = NonZeroU32::new(bits).unwrap_or(NonZeroU32::MIN);
        self.context.custom_width_int_type(bits).expect("the front end limits widths").into()
    }

    pub fn i32(&self) -> Ty<'c> {
        self.context.i32_type().into()
    }

    pub fn i64(&self) -> Ty<'c> {
        self.context.i64_type().into()
    }

    pub fn f32(&self) -> Ty<'c> {
        self.context.f32_type().into()
    }

    pub fn f64(&self) -> Ty<'c> {
        self.context.f64_type().into()
    }

    pub fn ptr(&self) -> Ty<'c> {
        self.context.ptr_type(AddressSpace::default()).into()
    }

    pub fn struct_of(&self, fields: &[Ty<'c>]) -> Ty<'c> {
        self.context.struct_type(fields, false).into()
    }

    /// A type that takes this many bytes.
    pub fn bytes_type(&self, bytes: u64) -> Ty<'c> {
        self.array_of(self.int_type(8), bytes)
    }

    /// The bytes that LLVM gives a value of this type in an array.
    pub fn size_of(&self, ty: Ty<'c>) -> u64 {
        self.machine.target.get_target_data().get_abi_size(&ty.as_basic_type_enum())
    }

    /// An integer, sign-extended or truncated to `ty`, in every lane.
    pub fn int(&self, ty: Ty<'c>, value: i64) -> Val<'c> {
        let lane = lane_type(ty).into_int_type();
        let mut words = vec![(value >> 63) as u64; lane.get_bit_width().div_ceil(64) as usize];
        words[0] = value as u64;
        self.in_every_lane(ty, lane.const_int_arbitrary_precision(&words).into())
    }

    /// An `i64`.
    pub fn word(&self, value: i64) -> Val<'c> {
        self.context.i64_type().const_int(value as u64, false).into()
    }

    pub fn bool(&self, value: bool) -> Val<'c> {
        self.context.bool_type().const_int(value.into(), false).into()
    }

    pub fn null(&self) -> Val<'c> {
        self.ptr().const_zero()
    }

    /// The float nearest to `value`, in every lane.
    pub fn float(&self, ty: Ty<'c>, value: f64) -> Val<'c> {
        self.in_every_lane(ty, lane_type(ty).into_float_type().const_float(value).into())
    }

    pub fn in_every_lane(&self, ty: Ty<'c>, constant: Val<'c>) -> Val<'c> {
        lanes(ty).map_or(constant, |count| self.vector(&vec![constant; count as usize]))
    }

    /// A vector of constants.
    pub fn vector(&self, constants: &[Val<'c>]) -> Val<'c> {
        VectorType::const_vector(constants).into()
    }

    /// The address of a constant that only this object sees.
    pub fn private_constant(&self, value: Val<'c>, alignment: u64) -> Val<'c> {
        let global = self.define_global("", value, alignment);
        global.set_linkage(Linkage::Private);
        global.set_constant(true);
        global.as_pointer_value().into()
    }

    /// The address of these bytes, which a zero follows.
    pub fn text(&self, bytes: &[u8]) -> Val<'c> {
        self.private_constant(self.context.const_string(bytes, true).into(), 1)
    }

    pub fn define_global(&self, name: &str, value: Val<'c>, alignment: u64) -> GlobalValue<'c> {
        let global = self.module.add_global(value.get_type(), None, name);
        global.set_initializer(&value);
        global.set_alignment(alignment as u32);
        global
    }

    /// The address of data that the loader or the linker provides.
    pub fn import_data(&self, name: &str) -> Val<'c> {
        let declare = || self.module.add_global(self.bytes_type(0), None, name);
        self.module.get_global(name).unwrap_or_else(declare).as_pointer_value().into()
    }
}
