//! Who loads the code, which decides its object format and its conventions.

use crate::Unit;
use crate::pass::Job;
use irjit_abi::platform::{Arch, Os};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Linkage {
    /// irjit's loader, on any system. The object is ELF.
    Portable,
    /// The same loader on this system, whose C the code calls.
    Loaded(Os),
    /// This system's linker.
    Linked(Os),
}

#[derive(Clone, Copy)]
pub(super) enum FunctionAttribute {
    Number(&'static str, u64),
    Text(&'static str, &'static str),
}

impl Linkage {
    pub fn of(job: &Job) -> Self {
        match job.unit {
            Unit::Library => Self::Linked(job.target.os),
            Unit::Entry(symbol) if crate::calls_c(job.program, symbol) => {
                Self::Loaded(job.target.os)
            }
            Unit::Entry(_) => Self::Portable,
        }
    }

    /// The only system that the code runs on, unless it runs on all.
    pub fn os(self) -> Option<Os> {
        match self {
            Self::Portable => None,
            Self::Loaded(os) | Self::Linked(os) => Some(os),
        }
    }

    pub fn triple(self, arch: Arch) -> &'static str {
        match (arch, self) {
            (Arch::X86_64, Self::Linked(Os::Windows)) => "x86_64-pc-windows-msvc",
            (Arch::X86_64, Self::Linked(Os::Macos)) => "x86_64-apple-macosx11.0",
            (Arch::X86_64, _) => "x86_64-unknown-linux-gnu",
            (Arch::Aarch64, Self::Linked(Os::Macos)) => "arm64-apple-macosx11.0",
            // LLVM has no name for Apple's convention, which only the triple can choose.
            (Arch::Aarch64, Self::Loaded(Os::Macos)) => "arm64-apple-macosx11.0-elf",
            (Arch::Aarch64, _) => "aarch64-unknown-linux-gnu",
        }
    }

    /// LLVM's number for the convention of C's functions. Zero is the triple's own.
    pub fn c_convention(self) -> u32 {
        const WIN64: u32 = 79;
        if self == Self::Loaded(Os::Windows) { WIN64 } else { 0 }
    }

    /// The attributes that each function with a body needs to be safe on every system that may
    /// run it.
    pub fn attributes(self, arch: Arch) -> Vec<FunctionAttribute> {
        const ASYNCHRONOUS: u64 = 2;
        let mut attributes = vec![match self {
            // Its frames are probed by `__chkstk`, and it finds a caller only through a table.
            Self::Linked(Os::Windows) => FunctionAttribute::Number("uwtable", ASYNCHRONOUS),
            _ => FunctionAttribute::Text("probe-stack", "inline-asm"),
        }];
        // Windows may write below the stack pointer at any time.
        attributes.push(FunctionAttribute::Number("noredzone", 0));
        if arch == Arch::Aarch64 {
            // Apple requires that x29 always holds a frame record.
            attributes.push(FunctionAttribute::Text("frame-pointer", "all"));
        }
        attributes
    }
}
