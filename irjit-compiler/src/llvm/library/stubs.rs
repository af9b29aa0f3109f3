//! Stands in for LLVM at link time: each of its functions is a jump through a slot, which `load`
//! fills. The stubs are weak and hidden, so they do not leak from a shared library.

#[cfg(all(runs_kernels, target_arch = "x86_64"))]
macro_rules! jump_through_slot {
    () => {
        "jmp qword ptr [rip + .Lslot_\\name]"
    };
}

#[cfg(all(runs_kernels, target_arch = "aarch64"))]
macro_rules! jump_through_slot {
    () => {
        "adrp x16, .Lslot_\\name\n ldr x16, [x16, :lo12:.Lslot_\\name]\n br x16"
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
            ".pushsection .bss.irjit_llvm_slots, \"aw\", %nobits",
            ".balign 8",
            ".globl irjit_llvm_slots",
            ".hidden irjit_llvm_slots",
            "irjit_llvm_slots:",
            $(concat!(".Lslot_", stringify!($name), ": .zero 8"),)*
            ".popsection",
            ".pushsection .text.irjit_llvm_stubs, \"ax\", %progbits",
            ".balign 4",
            ".macro irjit_llvm_stub name",
            ".weak \\name",
            ".hidden \\name",
            ".type \\name, %function",
            "\\name:",
            super::stubs::jump_through_slot!(),
            ".endm",
            $(concat!("irjit_llvm_stub ", stringify!($name)),)*
            ".purgem irjit_llvm_stub",
            ".popsection",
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

#[cfg(runs_kernels)]
pub(super) use jump_through_slot;
pub(super) use stubs;
