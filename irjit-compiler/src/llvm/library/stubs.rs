//! Stands in for LLVM at link time: each of its functions is a jump through a slot, which `load`
//! fills. The stubs are weak and hidden, so they do not leak from a shared library.

/// The parts of the assembly that differ between object formats.
#[cfg(all(runs_kernels, target_os = "linux"))]
macro_rules! directives {
    (slots) => {
        ".pushsection .bss.irjit_llvm_slots, \"aw\", %nobits\n .balign 8
         .globl irjit_llvm_slots\n .hidden irjit_llvm_slots\n irjit_llvm_slots:"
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
        ".data\n .balign 8\n .private_extern _irjit_llvm_slots\n _irjit_llvm_slots:"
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
        ".data\n .balign 8\n .globl irjit_llvm_slots\n irjit_llvm_slots:"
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
            #[link_name = "irjit_llvm_slots"]
            pub(super) static mut SLOTS: [*mut std::ffi::c_void; [$(stringify!($name)),*].len()];
        }

        std::arch::global_asm!(
            super::stubs::directives!(slots),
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
pub(super) use {directives, jump_through_slot, slot};
