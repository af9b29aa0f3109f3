//! Keeps LLVM from dropping an AVX-512 mask that is still needed.
//!
//! From version 22, `x86-compress-evex` makes one `vpmovmskb` of `vpmovb2m` and `kmov`, and likewise
//! for wider lanes. It misses a later instruction that both reads and writes the mask register, which
//! then holds stale bits. It leaves alone each register that another block reads.

use super::{Code, Function, Opcode, Ty, Val};
use crate::Target;
use inkwell::values::InstructionValue;

const FIRST_FAULTY_LLVM: u32 = 22;
const MASK_REGISTERS: usize = 8;

impl<'c> Code<'c> {
    /// Must run after the optimiser, which makes vectors of scalars.
    pub fn keep_mask_registers(&self, target: &Target) {
        if !target.has("avx512vl") || self.machine.llvm.version[0] < FIRST_FAULTY_LLVM {
            return;
        }
        for function in self.module.get_functions() {
            let blocks = function.get_basic_block_iter();
            if blocks.flat_map(|it| it.get_instructions()).any(|it| it.get_type().is_vector_type())
            {
                self.add_reader_of_masks(function);
            }
        }
    }

    /// Adds a block that reads every mask register. It never runs, but LLVM cannot know that.
    fn add_reader_of_masks(&self, function: Function<'c>) {
        let Some(body) = function.get_first_basic_block() else { return };
        self.builder.position_at_end(self.context.prepend_basic_block(body, ""));
        // Only those of the entry block are part of the frame.
        let allocas = body.get_instructions().filter(is_fixed_alloca);
        for alloca in allocas.collect::<Vec<_>>() {
            alloca.remove_from_basic_block();
            self.builder.insert_instruction(&alloca, None);
        }
        let (one, reader) = (self.word(1), self.label());
        let opaque_one = self.empty_assembly("=r,0".into(), &[one], Some(self.i64()));
        self.branch(self.is_nonzero(opaque_one.unwrap_or(one)), body, reader);

        self.builder.position_at_end(reader);
        let registers: Vec<_> = (0..MASK_REGISTERS).map(|it| format!("{{k{it}}}")).collect();
        let masks = [self.int(self.int_type(16), 0); MASK_REGISTERS];
        self.empty_assembly(registers.join(","), &masks, None);
        self.unreachable();
    }

    fn empty_assembly(
        &self,
        constraints: String,
        args: &[Val<'c>],
        result: Option<Ty<'c>>,
    ) -> Option<Val<'c>> {
        let ty = self.type_of_call(args, result);
        let (has_effects, aligns_stack, can_throw) = (true, false, false);
        let assembly = self.context.create_inline_asm(
            ty,
            String::new(),
            constraints,
            has_effects,
            aligns_stack,
            None,
            can_throw,
        );
        self.call_pointer(ty, assembly.into(), args)
    }
}

fn is_fixed_alloca(instruction: &InstructionValue) -> bool {
    let count = || instruction.get_operand(0)?.value();
    instruction.get_opcode() == Opcode::Alloca
        && count().is_some_and(|count| count.into_int_value().is_const())
}
