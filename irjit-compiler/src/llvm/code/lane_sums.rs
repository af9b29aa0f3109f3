//! A fault of LLVM on x86, in sums over the lanes of a vector.
//!
//! It selects `psadbw` or `vpdpbusd` for a sum of bytes' distances or products. If the sum begins by
//! adding the vector's halves, it then adds up too few of that instruction's results.

use super::inspect::{has_opcode, number_type};
use super::{Code, Opcode, Val, lanes, vector_of, width};
use crate::OptLevel;
use inkwell::values::{BasicValue, InstructionValue};

impl<'c> Code<'c> {
    /// Hides from the instruction selector how each sum of a vector's parts was made. Must run after
    /// the optimiser, which makes such sums of others. Without that, a part may still be behind ops
    /// that the selector folds away, so all sums are hidden.
    pub fn fence_sums_of_parts(&self, level: OptLevel) {
        let sums = self.instructions().filter(|&it| has_opcode(it, Opcode::Add));
        for sum in Vec::from_iter(sums) {
            self.fence_sum(sum, level == OptLevel::O0);
        }
    }

    fn fence_sum(&self, sum: InstructionValue<'c>, is_suspect: bool) -> Option<()> {
        let (lhs, rhs) = (sum.get_operand(0)?.value()?, sum.get_operand(1)?.value()?);
        let ty = number_type(sum).filter(|_| is_suspect || is_part(lhs) || is_part(rhs))?;
        let bits = Some(lanes(ty)? * width(ty)).filter(|it| it.is_multiple_of(32))?;
        matches!(width(ty), 16 | 32 | 64).then_some(())?;
        // The fence is for floats alone. It is no instruction.
        self.builder.position_before(&sum);
        let floats =
            self.bitcast(self.binary(Opcode::Add, lhs, rhs), vector_of(self.f32(), bits / 32));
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
