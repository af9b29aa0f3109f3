//! A fault of LLVM on x86, in sums over the lanes of a vector.
//!
//! It selects `psadbw` or `vpdpbusd` for a sum of bytes' distances or products. If the sum begins by
//! adding the vector's halves, it then adds up too few of that instruction's results.

use super::inspect::{has_opcode, number_type};
use super::{Code, Opcode, Val, lanes, width};
use inkwell::values::{BasicValue, InstructionValue};

impl<'c> Code<'c> {
    /// Hides from the instruction selector how each sum of a vector's parts was made. Must run after
    /// the optimiser, which makes such sums of others.
    pub fn fence_sums_of_parts(&self) {
        let sums = self.instructions().filter(|&it| has_opcode(it, Opcode::Add));
        for sum in Vec::from_iter(sums) {
            self.fence_sum(sum);
        }
    }

    fn fence_sum(&self, sum: InstructionValue<'c>) -> Option<()> {
        let (lhs, rhs) = (sum.get_operand(0)?.value()?, sum.get_operand(1)?.value()?);
        let ty = number_type(sum).filter(|_| is_part(lhs) && is_part(rhs))?;
        // The fence is for floats alone. It is no instruction.
        let float = match width(ty) {
            32 => self.f32(),
            64 => self.f64(),
            _ => return None,
        };
        self.builder.position_before(&sum);
        let floats = self.cast(Opcode::BitCast, self.binary(Opcode::Add, lhs, rhs), float);
        let fenced = self.bitcast(self.intrinsic("arithmetic.fence", &[floats]), ty);
        sum.replace_all_uses_with(&fenced.as_instruction_value()?);
        sum.erase_from_basic_block();
        Some(())
    }
}

/// Whether `value` is a vector that may be some of the lanes of a longer one.
fn is_part(value: Val) -> bool {
    let Some(made) = value.as_instruction_value() else { return false };
    let source_lanes = || lanes(made.get_operand(0)?.value()?.get_type());
    has_opcode(made, Opcode::InsertElement)
        || has_opcode(made, Opcode::ShuffleVector) && source_lanes() > lanes(value.get_type())
}
