//! Line tables, for debuggers. With them, LLVM also describes each frame in `.debug_frame`.
//!
//! The emitter moves between functions freely, so it only notes a place in the text on each
//! instruction. [`Code::add_line_tables`] then gives each its function's scope and its file's line.
//!
//! Every pointer passed to LLVM here comes from one live context, and every string is passed with
//! its length. That is all that these functions of the C API need.

#![allow(unsafe_code)]

use super::{Code, Function};
use inkwell::values::AsValueRef;
use irjit_abi::origin::Origin;
use irjit_abi::trap::Position;
use llvm_sys::LLVMModuleFlagBehavior::LLVMModuleFlagBehaviorWarning;
use llvm_sys::core::{LLVMAddModuleFlag, LLVMSetCurrentDebugLocation2, LLVMValueAsMetadata};
use llvm_sys::debuginfo::LLVMDWARFEmissionKind::LLVMDWARFEmissionKindFull;
use llvm_sys::debuginfo::LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageC;
use llvm_sys::debuginfo::*;
use llvm_sys::prelude::{LLVMDIBuilderRef, LLVMMetadataRef};
use rustc_hash::FxHashMap;
use std::ptr::{null, null_mut};

/// The debug information of one module, while it is made. It must not outlive that module.
pub(in crate::llvm) struct Lines<'c> {
    origin: &'c Origin,
    builder: LLVMDIBuilderRef,
    /// The scope of every place until the tables are added.
    provisional: LLVMMetadataRef,
}

impl Lines<'_> {
    fn file(&self, name: &str) -> LLVMMetadataRef {
        // SAFETY: see the module's comment.
        unsafe {
            LLVMDIBuilderCreateFile(self.builder, name.as_ptr().cast(), name.len(), null(), 0)
        }
    }

    fn function(&self, name: &str, file: &str, line: u32) -> LLVMMetadataRef {
        let (file, len, name) = (self.file(file), name.len(), name.as_ptr().cast());
        let (is_local, is_definition, is_optimised) = (1, 1, 1);
        // SAFETY: see the module's comment.
        unsafe {
            let ty = LLVMDIBuilderCreateSubroutineType(
                self.builder,
                file,
                null_mut(),
                0,
                LLVMDIFlagZero,
            );
            LLVMDIBuilderCreateFunction(
                self.builder,
                file,
                name,
                len,
                null(),
                0,
                file,
                line,
                ty,
                is_local,
                is_definition,
                line,
                LLVMDIFlagZero,
                is_optimised,
            )
        }
    }
}

impl Drop for Lines<'_> {
    fn drop(&mut self) {
        // SAFETY: see the module's comment. The builder is not used again.
        unsafe {
            LLVMDIBuilderFinalize(self.builder);
            LLVMDisposeDIBuilder(self.builder);
        }
    }
}

impl<'c> Code<'c> {
    /// Has [`Self::note_place`] take effect, for a text that comes from `origin`.
    pub fn begin_line_tables(&mut self, origin: &'c Origin) {
        const PRODUCER: &str = "irjit";
        let module = self.module.as_mut_ptr();
        // SAFETY: see the module's comment.
        let builder = unsafe { LLVMCreateDIBuilder(module) };
        let mut lines = Lines { origin, builder, provisional: null_mut() };
        let file = origin.files.first().map_or("", String::as_str);
        // SAFETY: see the module's comment.
        unsafe {
            let versions =
                [("Debug Info Version", LLVMDebugMetadataVersion()), ("Dwarf Version", 4)];
            for (key, version) in versions {
                let value =
                    LLVMValueAsMetadata(self.int(self.i32(), version.into()).as_value_ref());
                LLVMAddModuleFlag(
                    module,
                    LLVMModuleFlagBehaviorWarning,
                    key.as_ptr().cast(),
                    key.len(),
                    value,
                );
            }
            LLVMDIBuilderCreateCompileUnit(
                builder,
                LLVMDWARFSourceLanguageC,
                lines.file(file),
                PRODUCER.as_ptr().cast(),
                PRODUCER.len(),
                1,
                null(),
                0,
                0,
                null(),
                0,
                LLVMDWARFEmissionKindFull,
                0,
                0,
                0,
                null(),
                0,
                null(),
                0,
            );
        }
        lines.provisional = lines.function("", file, 0);
        self.lines = Some(lines);
    }

    fn location(
        &self,
        Position { line, column }: Position,
        scope: LLVMMetadataRef,
    ) -> LLVMMetadataRef {
        // SAFETY: see the module's comment.
        unsafe {
            LLVMDIBuilderCreateDebugLocation(self.context.raw(), line, column, scope, null_mut())
        }
    }

    /// Says where in the text the next instructions come from.
    pub fn note_place(&self, position: impl FnOnce() -> Position) {
        if let Some(lines) = &self.lines {
            let location = self.location(position(), lines.provisional);
            // SAFETY: see the module's comment.
            unsafe { LLVMSetCurrentDebugLocation2(self.builder.as_mut_ptr(), location) };
        }
    }

    /// Finishes the tables, if they were begun. `name` gives what a debugger calls a symbol.
    pub fn add_line_tables(&mut self, name: impl Fn(&str) -> String) {
        let Some(lines) = self.lines.take() else { return };
        for function in self.module.get_functions().filter(|it| it.count_basic_blocks() > 0) {
            self.place_function(&lines, function, &name(&function.get_name().to_string_lossy()));
        }
        self.forget_place();
    }

    /// Gives the next instructions no place, as when they go into another function.
    pub(super) fn forget_place(&self) {
        // SAFETY: see the module's comment. Null stands for no place.
        unsafe { LLVMSetCurrentDebugLocation2(self.builder.as_mut_ptr(), null_mut()) };
    }

    /// A line may have many copies: in a vector loop, in its remainder, and in a version with checks.
    /// GDB puts a breakpoint only on the first in each scope, so each later one is described as
    /// inlined. Must run after the optimiser, which makes copies too.
    pub fn separate_copies_of_lines(&self) {
        for function in self.module.get_functions() {
            // SAFETY: see the module's comment.
            let scope = unsafe { LLVMGetSubprogram(function.as_value_ref()) };
            if scope.is_null() {
                continue;
            }
            let mut first_blocks = FxHashMap::default();
            for (block, number) in function.get_basic_block_iter().zip(1..) {
                for instruction in block.get_instructions().map(|it| it.as_value_ref()) {
                    // SAFETY: see the module's comment. A null location is not read.
                    unsafe {
                        let old = LLVMInstructionGetDebugLoc(instruction);
                        if old.is_null() {
                            continue;
                        }
                        let (line, column) =
                            (LLVMDILocationGetLine(old), LLVMDILocationGetColumn(old));
                        let own = LLVMDILocationGetScope(old);
                        if line == 0 || *first_blocks.entry((own, line)).or_insert(number) == number
                        {
                            continue;
                        }
                        // The column only tells the blocks apart.
                        let start =
                            Position { line: LLVMDISubprogramGetLine(scope), column: number };
                        let (context, site) = (self.context.raw(), self.location(start, scope));
                        let new =
                            LLVMDIBuilderCreateDebugLocation(context, line, column, own, site);
                        LLVMInstructionSetDebugLoc(instruction, new);
                    }
                }
            }
        }
    }

    fn place_function(&self, lines: &Lines<'_>, function: Function<'c>, name: &str) {
        let blocks = function.get_basic_block_iter();
        let noted = blocks.flat_map(|block| block.get_instructions()).map(|instruction| {
            // SAFETY: see the module's comment.
            let position = unsafe {
                let location = LLVMInstructionGetDebugLoc(instruction.as_value_ref());
                (!location.is_null()).then(|| Position {
                    line: LLVMDILocationGetLine(location),
                    // LLVM keeps 16 bits of it, or else zero.
                    column: LLVMDILocationGetColumn(location).max(1),
                })
            };
            (instruction, position)
        });
        let noted: Vec<_> = noted.collect();
        let first = noted.iter().find_map(|&(_, position)| position);
        let mut last = first.unwrap_or(Position { line: 1, column: 1 });
        let (own_file, start) = lines.origin.locate(last);
        let own_scope = lines.function(name, own_file, start.line);
        // SAFETY: see the module's comment.
        unsafe { LLVMSetSubprogram(function.as_value_ref(), own_scope) };
        for (instruction, position) in noted {
            last = position.unwrap_or(last);
            let (file, position) = lines.origin.locate(last);
            // SAFETY: see the module's comment.
            unsafe {
                let scope = match file == own_file {
                    true => own_scope,
                    false => LLVMDIBuilderCreateLexicalBlockFile(
                        lines.builder,
                        own_scope,
                        lines.file(file),
                        0,
                    ),
                };
                LLVMInstructionSetDebugLoc(
                    instruction.as_value_ref(),
                    self.location(position, scope),
                );
            }
        }
    }
}
