//! Accesses under a mask, whose intrinsics differ between versions of LLVM.

use super::inspect::has_opcode;
use super::{Code, Opcode, Val, lanes};
use inkwell::attributes::AttributeLoc;
use inkwell::values::{BasicValue, CallSiteValue, FunctionValue, InstructionValue};

/// From this version on, the alignment is an attribute, not an argument.
const ALIGNMENT_AS_ATTRIBUTE: u32 = 22;
/// From this version on, the packed accesses are overloaded on their pointer, as the others are.
const PACKED_WITH_POINTER: u32 = 23;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::llvm) enum Masked {
    Load,
    Store,
    ExpandLoad,
    CompressStore,
    Gather,
    Scatter,
}

impl<'c> Code<'c> {
    /// Stores `value`, or loads a vector that has its lanes where the mask is off.
    pub fn masked_access(
        &self,
        kind: Masked,
        address: Val<'c>,
        mask: Val<'c>,
        value: Val<'c>,
        alignment: u64,
    ) -> Option<Val<'c>> {
        // With one lane there is nothing to pack, and LLVM cannot select that it does.
        let is_packed = matches!(kind, Masked::ExpandLoad | Masked::CompressStore)
            && lanes(value.get_type()) != Some(1);
        let (name, is_load) = match kind {
            Masked::ExpandLoad if is_packed => ("masked.expandload", true),
            Masked::CompressStore if is_packed => ("masked.compressstore", false),
            Masked::Load | Masked::ExpandLoad => ("masked.load", true),
            Masked::Store | Masked::CompressStore => ("masked.store", false),
            Masked::Gather => ("masked.gather", true),
            Masked::Scatter => ("masked.scatter", false),
        };
        let (version, address_at) = (self.machine.llvm.version[0], usize::from(!is_load));
        let mut args =
            if is_load { vec![address, mask, value] } else { vec![value, address, mask] };
        let as_argument = !is_packed && version < ALIGNMENT_AS_ATTRIBUTE;
        if as_argument {
            args.insert(address_at + 1, self.int(self.i32(), alignment as i64));
        }
        let overloads = [value.get_type(), address.get_type()];
        let overloads =
            &overloads[..if is_packed && version < PACKED_WITH_POINTER { 1 } else { 2 }];
        let call = self.intrinsic_for(is_load.then(|| value.get_type()), name, overloads, &args);
        if !as_argument {
            call.add_attribute(
                AttributeLoc::Param(address_at as u32),
                self.attribute("align", alignment),
            );
        }
        call.try_as_basic_value().basic()
    }

    /// LLVM 22's `instcombine` folds a select on a load's mask into a new load at the select's place,
    /// though a store may lie between the two. It does not look through a `freeze`. So this must run
    /// after whatever makes masked loads, and before that pass.
    pub fn pin_masked_loads(&self) {
        let is_masked_load =
            |it: FunctionValue| it.get_name().to_bytes().starts_with(b"llvm.masked.load.");
        if !self.module.get_functions().any(is_masked_load) {
            return;
        }
        let calls: Vec<_> =
            self.instructions().filter(|&it| has_opcode(it, Opcode::Call)).collect();
        let pin = |load: InstructionValue<'c>| {
            let call = CallSiteValue::try_from(load).ok()?;
            call.get_called_fn_value().filter(|&it| is_masked_load(it))?;
            let loaded = call.try_as_basic_value().basic()?;
            self.builder.position_before(&load.get_next_instruction()?);
            let frozen = self.freeze(loaded).as_instruction_value()?;
            load.replace_all_uses_with(&frozen);
            Some(frozen.set_operand(0, loaded))
        };
        calls.into_iter().for_each(|call| _ = pin(call));
    }
}
