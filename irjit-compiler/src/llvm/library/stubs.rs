//! Stands in for LLVM at link time: each of its functions is a jump through a slot, which `load`
//! fills. The stubs are weak and hidden, so they do not leak from a shared library.
//!
//! Their names are LLVM's, so two versions of irjit in one program would share stubs, and one would
//! jump through the other's slots. Such a program must not link. Each version therefore has a name
//! of its own for its slots, which makes the linker take its object, and there it finds a second
//! name that all versions define.

/// This build's name for its slots.
#[cfg(runs_kernels)]
macro_rules! slots_name {
    () => {
        concat!("irjit_llvm_slots_", env!("IRJIT_COMPILER_BUILD"))
    };
}

/// The parts of the assembly that differ between object formats.
#[cfg(all(runs_kernels, target_os = "linux"))]
macro_rules! directives {
    (slots) => {
        ".pushsection .bss.irjit_llvm_slots, \"aw\", %nobits\n .balign 8"
    };
    (global $name:expr) => {
        concat!(".globl \"", $name, "\"\n .hidden \"", $name, "\"\n \"", $name, "\":")
    };
    (code) => {
        ".popsection\n .pushsection .text.irjit_llvm_stubs, \"ax\", %progbits"
    };
    (label) => {
        ".weak \\name\n .hidden \\name\n .type \\name, %function\n \\name:"
    };
    (end) => {
        ".popsection"
    };
}

#[cfg(all(runs_kernels, target_os = "macos"))]
macro_rules! directives {
    (slots) => {
        ".data\n .balign 8"
    };
    (global $name:expr) => {
        concat!(".private_extern \"_", $name, "\"\n \"_", $name, "\":")
    };
    (code) => {
        ".text"
    };
    (label) => {
        ".private_extern _\\name\n .weak_definition _\\name\n _\\name:"
    };
    (end) => {
        ""
    };
}

// A DLL exports only what it is told to.
#[cfg(all(runs_kernels, windows))]
macro_rules! directives {
    (slots) => {
        ".data\n .balign 8"
    };
    (global $name:expr) => {
        concat!(".globl \"", $name, "\"\n \"", $name, "\":")
    };
    (code) => {
        ".text"
    };
    (label) => {
        ".globl \\name\n \\name:"
    };
    (end) => {
        ""
    };
}

// A label that begins with `.L` is the assembler's own, and for Mach-O one that begins with `L`.

#[cfg(all(runs_kernels, not(target_os = "macos")))]
macro_rules! slot {
    ($name:expr) => {
        concat!(".Lslot_", $name)
    };
}

#[cfg(all(runs_kernels, target_os = "macos"))]
macro_rules! slot {
    ($name:expr) => {
        concat!("Lslot_", $name)
    };
}

#[cfg(all(runs_kernels, target_arch = "x86_64"))]
macro_rules! jump_through_slot {
    () => {
        concat!("jmp qword ptr [rip + ", super::stubs::slot!("\\name"), "]")
    };
}

#[cfg(all(runs_kernels, target_arch = "aarch64", target_os = "linux"))]
macro_rules! jump_through_slot {
    () => {
        "adrp x16, .Lslot_\\name\n ldr x16, [x16, :lo12:.Lslot_\\name]\n br x16"
    };
}

#[cfg(all(runs_kernels, target_arch = "aarch64", target_os = "macos"))]
macro_rules! jump_through_slot {
    () => {
        "adrp x16, Lslot_\\name\\()@PAGE\n ldr x16, [x16, Lslot_\\name\\()@PAGEOFF]\n br x16"
    };
}

#[cfg(runs_kernels)]
macro_rules! stubs {
    (called: [$($called:ident)*] others: [$($other:ident)*]) => {
        /// How many of the first names a library must have.
        pub(super) const CALLED: usize = [$(stringify!($called)),*].len();

        super::stubs::stubs!($($called)* $($other)*);
    };
    ($($name:ident)*) => {
        /// The functions' names in the order of their slots, each ended by a zero byte.
        pub(super) const NAMES: &str = concat!($(stringify!($name), "\0",)*);

        unsafe extern "C" {
            #[link_name = super::stubs::slots_name!()]
            pub(super) static mut SLOTS: [*mut std::ffi::c_void; [$(stringify!($name)),*].len()];
        }

        std::arch::global_asm!(
            super::stubs::directives!(slots),
            super::stubs::directives!(global "only_one_version_of_irjit_may_have_the_jit_feature"),
            super::stubs::directives!(global super::stubs::slots_name!()),
            $(concat!(super::stubs::slot!(stringify!($name)), ": .zero 8"),)*
            super::stubs::directives!(code),
            ".balign 4",
            ".macro irjit_llvm_stub name",
            super::stubs::directives!(label),
            super::stubs::jump_through_slot!(),
            ".endm",
            $(concat!("irjit_llvm_stub ", stringify!($name)),)*
            ".purgem irjit_llvm_stub",
            super::stubs::directives!(end),
        );
    };
}

/// Where LLVM is never opened, the names only have to link.
#[cfg(not(runs_kernels))]
macro_rules! stubs {
    (called: [$($called:ident)*] others: [$($other:ident)*]) => {
        super::stubs::stubs!($($called)* $($other)*);
    };
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name() {
            std::process::abort()
        }
    )*};
}

pub(super) use stubs;
#[cfg(runs_kernels)]
pub(super) use {directives, jump_through_slot, slot, slots_name};
