//! Keeps an atomic addition of `f32` one instruction in PTX.
//!
//! On global memory that instruction takes subnormal numbers for zero, so from version 23 LLVM makes
//! a compare-and-swap loop instead. The emitter uses it only for terms that are too large to mind.

use super::inspect::{has_opcode, number_type};
use super::{Code, Opcode};
use inkwell::AddressSpace;
use inkwell::values::{BasicValue, InstructionValue};

const FIRST_LLVM_THAT_LOOPS: u32 = 23;
const GLOBAL_MEMORY: u16 = 1;

impl<'c> Code<'c> {
    /// Must run after the optimiser, which finds out what memory each address is in.
    pub fn keep_atomic_additions(&self) {
        if self.machine.llvm.version[0] < FIRST_LLVM_THAT_LOOPS {
            return;
        }
        let blocks = self.module.get_functions().flat_map(|it| it.get_basic_block_iter());
        // The emitter makes no other atomic update of a float.
        let additions = blocks
            .flat_map(|block| block.get_instructions())
            .filter(|&it| has_opcode(it, Opcode::AtomicRMW) && number_type(it) == Some(self.f32()));
        for old in additions.collect::<Vec<_>>() {
            if let Some(new) = self.as_assembly(old) {
                old.replace_all_uses_with(&new);
                old.erase_from_basic_block();
            }
        }
    }

    fn as_assembly(&self, addition: InstructionValue<'c>) -> Option<InstructionValue<'c>> {
        let [address, term] = [0, 1].map(|at| addition.get_operand(at)?.value());
        let text = match address?.into_pointer_value().get_type().get_address_space() {
            space if space == GLOBAL_MEMORY.into() => "atom.global.add.f32 $0, [$1], $2;",
            space if space == AddressSpace::default() => "atom.add.f32 $0, [$1], $2;",
            _ => return None,
        };
        self.builder.position_before(&addition);
        self.assembly(text, "=f,l,f,~{memory}", &[address?, term?], Some(self.f32()))?
            .as_instruction_value()
    }
}
