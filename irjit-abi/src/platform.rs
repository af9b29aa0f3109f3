//! The architectures and operating systems that run kernels.
//!
//! Code depends on the system only where it calls C. All else is in one convention for each
//! architecture, which [`in_artifact_convention`](crate::in_artifact_convention) names.

use std::fmt;

/// An architecture that runs kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Arch {
    /// 64-bit x86.
    X86_64,
    /// 64-bit Arm.
    Aarch64,
}

impl Arch {
    /// Every architecture.
    pub const ALL: [Self; 2] = [Self::X86_64, Self::Aarch64];

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|arch| arch.name() == name)
    }

    /// The name that target triples begin with.
    pub const fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
        }
    }
}

/// An operating system that runs kernels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Os {
    /// With glibc or musl.
    Linux,
    /// From version 11 on.
    Macos,
    /// From version 10 on.
    Windows,
}

impl Os {
    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Linux, Self::Macos, Self::Windows].into_iter().find(|os| os.name() == name)
    }

    /// Its name in artifacts, which is Rust's too.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Macos => "macos",
            Self::Windows => "windows",
        }
    }

    /// The predicate of a `cfg` that holds on this system.
    pub fn predicate(self) -> String {
        format!("target_os = {:?}", self.name())
    }
}

/// A system on an architecture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Platform {
    /// The architecture.
    pub arch: Arch,
    /// The system.
    pub os: Os,
}

impl Platform {
    /// Every platform that runs kernels.
    pub const ALL: [Self; 5] = [
        Self { arch: Arch::X86_64, os: Os::Linux },
        Self { arch: Arch::X86_64, os: Os::Macos },
        Self { arch: Arch::X86_64, os: Os::Windows },
        Self { arch: Arch::Aarch64, os: Os::Linux },
        Self { arch: Arch::Aarch64, os: Os::Macos },
    ];

    /// The same, for messages.
    pub const ALL_IN_WORDS: &str = "Linux and macOS on x86-64 and aarch64, and Windows on x86-64";

    /// The platform of this process, if kernels run on it.
    pub const HOST: Option<Self> = {
        let is_x86 = cfg!(target_arch = "x86_64");
        let arch = if is_x86 { Arch::X86_64 } else { Arch::Aarch64 };
        if !(is_x86 || cfg!(target_arch = "aarch64")) || !cfg!(target_pointer_width = "64") {
            None
        } else if cfg!(target_os = "linux") {
            Some(Self { arch, os: Os::Linux })
        } else if cfg!(target_os = "macos") {
            Some(Self { arch, os: Os::Macos })
        } else if cfg!(windows) && is_x86 {
            Some(Self { arch, os: Os::Windows })
        } else {
            None
        }
    };

    /// The platform of one of Rust's target triples, if kernels run there. An architecture alone
    /// stands for Linux.
    pub fn of_triple(triple: &str) -> Option<Self> {
        let parts: Vec<_> = triple.split('-').collect();
        let os = match parts[1..] {
            [] | [_, "linux"] => Os::Linux,
            // The x32 and ilp32 variants have 32-bit pointers.
            [.., "linux", "gnu" | "musl"] => Os::Linux,
            ["apple", "darwin"] => Os::Macos,
            [_, "windows", _] => Os::Windows,
            _ => return None,
        };
        Some(Self { arch: Arch::named(parts[0])?, os }).filter(|it| Self::ALL.contains(it))
    }

    /// The predicate of a `cfg` that holds where kernels run.
    pub fn predicate_of_all() -> String {
        let one =
            |it: Self| format!("all(target_arch = {:?}, {})", it.arch.name(), it.os.predicate());
        format!("any({})", Self::ALL.map(one).join(", "))
    }
}

/// As in the names of pre-lowered files: `x86_64-windows`, and for Linux just `x86_64`.
impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.os {
            Os::Linux => f.write_str(self.arch.name()),
            os => write!(f, "{}-{}", self.arch.name(), os.name()),
        }
    }
}

/// Gives a function, or a function type, the convention in which an artifact and the runtime call
/// each other on every system. On x86-64 that is System V's, which is not Windows' `extern "C"`.
#[cfg(target_arch = "x86_64")]
#[macro_export]
macro_rules! in_artifact_convention {
    (unsafe fn $($rest:tt)*) => { unsafe extern "sysv64" fn $($rest)* };
    ($(#[$meta:meta])* $visibility:vis unsafe fn $($rest:tt)*) => {
        $(#[$meta])* $visibility unsafe extern "sysv64" fn $($rest)*
    };
}

/// Gives a function, or a function type, the convention in which an artifact and the runtime call
/// each other on every system. Apple's differs from Arm's only for arguments that these never have:
/// variadic ones, those of under 32 bits, and those on the stack.
#[cfg(not(target_arch = "x86_64"))]
#[macro_export]
macro_rules! in_artifact_convention {
    (unsafe fn $($rest:tt)*) => { unsafe extern "C" fn $($rest)* };
    ($(#[$meta:meta])* $visibility:vis unsafe fn $($rest:tt)*) => {
        $(#[$meta])* $visibility unsafe extern "C" fn $($rest)*
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn triples_name_their_platforms() {
        let cases = [
            ("x86_64", Some("x86_64")),
            ("aarch64-unknown-linux-musl", Some("aarch64")),
            ("x86_64-linux-gnu", Some("x86_64")),
            ("aarch64-apple-darwin", Some("aarch64-macos")),
            ("x86_64-pc-windows-msvc", Some("x86_64-windows")),
            ("x86_64-pc-windows-gnullvm", Some("x86_64-windows")),
            ("aarch64-pc-windows-msvc", None),
            ("aarch64-apple-ios", None),
            ("aarch64-linux-android", None),
            ("x86_64-unknown-linux-gnux32", None),
            ("riscv64gc-unknown-linux-gnu", None),
            ("", None),
        ];
        for (triple, name) in cases {
            let found = Platform::of_triple(triple).map(|it| it.to_string());
            assert_eq!(found.as_deref(), name, "{triple}");
        }
    }
}
