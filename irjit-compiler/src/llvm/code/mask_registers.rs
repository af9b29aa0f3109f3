//! The faults of LLVM 22 with AVX-512 masks.
//!
//! It may drop one that is still needed: `x86-compress-evex` makes one `vpmovmskb` of `vpmovb2m` and `kmov`, and likewise
//! for wider lanes. It misses a later instruction that both reads and writes the mask register, which
//! then holds stale bits. It leaves alone each register that another block reads.

use super::inspect::{has_opcode, number_type};
use super::{Code, Function, Opcode, Ty, lane_type};
use crate::Target;
use inkwell::values::InstructionValue;

const FAULTY_LLVM: u32 = 22;
const MASK_REGISTERS: usize = 8;

impl<'c> Code<'c> {
    /// Must run after the optimiser, which makes vectors of scalars.
    pub fn keep_mask_registers(&self, target: &Target) {
        if !target.has("avx512vl") || self.machine.llvm.version[0] != FAULTY_LLVM {
            return;
        }
        for function in self.module.get_functions() {
            let blocks = function.get_basic_block_iter();
            if blocks
                .flat_map(|it| it.get_instructions())
                .filter_map(number_type)
                .any(Ty::is_vector_type)
            {
                self.add_reader_of_masks(function);
            }
        }
    }

    /// Whether the instruction selector of `-O0` might end the process. It copies a vector of `i1`
    /// that outlives its block between registers that have no instruction for that.
    pub fn upsets_fast_selector(&self, target: &Target) -> bool {
        let is_mask = |ty: Ty<'c>| ty.is_vector_type() && lane_type(ty) == self.int_type(1);
        let blocks = self.module.get_functions().flat_map(|it| it.get_basic_block_iter());
        let mut types = blocks.flat_map(|it| it.get_instructions()).filter_map(number_type);
        let defined = self.module.get_functions().filter(|it| it.count_basic_blocks() > 0);
        let mut params = defined.flat_map(|it| it.get_param_iter());
        target.has("avx512f")
            && self.machine.llvm.version[0] == FAULTY_LLVM
            && (types.any(is_mask) || params.any(|it| is_mask(it.get_type())))
    }

    /// Adds a block that reads every mask register. It never runs, but LLVM cannot know that.
    fn add_reader_of_masks(&self, function: Function<'c>) {
        let Some(body) = function.get_first_basic_block() else { return };
        self.forget_place();
        self.builder.position_at_end(self.context.prepend_basic_block(body, ""));
        // Only those of the entry block are part of the frame.
        let allocas = body.get_instructions().filter(is_fixed_alloca);
        for alloca in allocas.collect::<Vec<_>>() {
            alloca.remove_from_basic_block();
            self.builder.insert_instruction(&alloca, None);
        }
        let (one, reader) = (self.word(1), self.label());
        let opaque_one = self.assembly("", "=r,0", &[one], Some(self.i64()));
        self.branch(self.is_nonzero(opaque_one.unwrap_or(one)), body, reader);

        self.builder.position_at_end(reader);
        let registers: Vec<_> = (0..MASK_REGISTERS).map(|it| format!("{{k{it}}}")).collect();
        let masks = [self.int(self.int_type(16), 0); MASK_REGISTERS];
        self.assembly("", &registers.join(","), &masks, None);
        self.unreachable();
    }
}

fn is_fixed_alloca(instruction: &InstructionValue) -> bool {
    let count = || instruction.get_operand(0)?.value();
    has_opcode(*instruction, Opcode::Alloca)
        && count().is_some_and(|count| count.into_int_value().is_const())
}
