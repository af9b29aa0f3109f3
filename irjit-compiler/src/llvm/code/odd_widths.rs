//! Keeps from LLVM's code generator what it gets wrong on integers whose width no register has.

use super::inspect::{has_opcode, number_type};
use super::{Code, Opcode, Ty, Val, lane_type, lanes, width};
use crate::Error;
use inkwell::values::{BasicValue, CallSiteValue, InstructionValue};

impl<'c> Code<'c> {
    /// Must run after the optimiser, which makes these forms of others.
    pub fn avoid_odd_width_faults(&self) -> Result<(), Error> {
        let odd: Vec<_> = self.instructions().filter_map(|it| Some((it, odd_type(it)?))).collect();
        // It ends the process on a rotation of more than a word, which it also makes of shifts.
        for &(old, ty) in odd.iter().filter(|(_, ty)| width(*ty) > 64) {
            self.builder.position_before(&old);
            // The builder folds what is constant, and `freeze` makes that an instruction again.
            let new = self.widened(old, width(ty)).map(|new| self.freeze(new));
            if let Some(new) = new.and_then(|new| new.as_instruction_value()) {
                old.replace_all_uses_with(&new);
                old.erase_from_basic_block();
            }
        }
        // It computes with the undefined bits above a vector's only lane.
        if odd.iter().any(|&(_, ty)| lanes(ty) == Some(1) && width(ty) < 64) {
            self.machine.run(&self.module, &["scalarizer"])?;
        }
        Ok(())
    }

    /// A right shift or a funnel shift of `bits` bits, done at a width that is a power of two.
    fn widened(&self, old: InstructionValue<'c>, bits: u32) -> Option<Val<'c>> {
        let operand = |at| old.get_operand(at)?.value();
        if has_opcode(old, Opcode::LShr) {
            let wide = |value| self.resize(value, bits.next_power_of_two(), false);
            let shifted = self.binary(Opcode::LShr, wide(operand(0)?), wide(operand(1)?));
            return Some(self.resize(shifted, bits, false));
        }
        has_opcode(old, Opcode::Call).then_some(())?;
        let callee = CallSiteValue::try_from(old).ok()?.get_called_fn_value()?;
        let leftwards = callee.get_name().to_bytes().strip_prefix(b"llvm.fsh")?.starts_with(b"l");
        let wide = |value| self.resize(value, 2 * bits.next_power_of_two(), false);
        let high = self.binary_imm(Opcode::Shl, wide(operand(0)?), bits.into());
        let both = self.or(high, wide(operand(1)?));
        let by = self.binary_imm(Opcode::URem, wide(operand(2)?), bits.into());
        let by = if leftwards { self.sub(self.int(by.get_type(), bits.into()), by) } else { by };
        Some(self.resize(self.binary(Opcode::LShr, both, by), bits, false))
    }
}

fn odd_type(instruction: InstructionValue<'_>) -> Option<Ty<'_>> {
    let ty = number_type(instruction)?;
    (lane_type(ty).is_int_type()
        && width(ty) > 1
        && (width(ty) < 8 || !width(ty).is_power_of_two()))
    .then_some(ty)
}
