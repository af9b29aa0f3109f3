//! Attributes that are one keyword of a fixed list, or a set of them.

use crate::ir::{Attr, Type};

/// How MLIR's generic form stores an enum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Storage {
    /// As an integer of this width.
    Int(u32),
    /// As `#dialect.mnemonic<keyword>`, or `#dialect<mnemonic keyword>`.
    Dialect {
        /// The dialect's name.
        dialect: &'static str,
        /// The attribute's name in it.
        mnemonic: &'static str,
        /// Whether the keyword has angle brackets of its own: the first spelling.
        angled: bool,
    },
}

/// A fixed list of keywords.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct EnumDef {
    /// The list in words, to follow "must be".
    pub what: &'static str,
    /// How the generic form stores it.
    pub storage: Storage,
    /// Whether the numbers are bits, several of which may be set.
    pub flags: bool,
    /// Each keyword with its number.
    pub cases: &'static [(&'static str, u32)],
}

impl EnumDef {
    /// The attribute for a case's number.
    pub fn attr(&'static self, number: u32) -> Attr {
        match self.storage {
            Storage::Int(width) => Attr::int(number, Type::int(width)),
            Storage::Dialect { .. } => Attr::Enum(self, number),
        }
    }

    /// The number of the case spelled `keyword`.
    pub fn case(&self, keyword: &str) -> Option<u32> {
        self.cases.iter().find(|case| case.0 == keyword).map(|case| case.1)
    }

    /// The number in `attr`, if it is an attribute of this enum.
    pub fn number(&self, attr: &Attr) -> Option<u32> {
        match (self.storage, attr) {
            (Storage::Int(width), Attr::Int(value, ty)) if *ty == Type::int(width) => {
                let number = u32::try_from(*value).ok()?;
                self.cases.iter().any(|&(_, case)| case == number).then_some(number)
            }
            (_, Attr::Enum(def, number)) if def.storage == self.storage => Some(*number),
            _ => None,
        }
    }
}

/// The Rust form of an [`EnumDef`].
pub trait Keyword: Copy {
    /// The keywords.
    const DEF: &'static EnumDef;

    /// This case's number.
    fn number(self) -> u32;

    /// The case that `attr` holds.
    fn from_attr(attr: &Attr) -> Option<Self>;
}

/// Defines an enum of keywords, numbered in order unless a case says `= number`.
macro_rules! keyword_enum {
    ($(#[$doc:meta])* $name:ident $what:literal in $storage:expr; {
        $($case:ident $keyword:literal $(= $number:literal)?,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $(#[doc = concat!("`", $keyword, "`")] $case $(= $number)?,)* }

        impl $crate::table::Keyword for $name {
            const DEF: &'static $crate::table::EnumDef = &$crate::table::EnumDef {
                what: $what,
                storage: $storage,
                flags: false,
                cases: &[$(($keyword, Self::$case as u32),)*],
            };

            fn number(self) -> u32 {
                self as u32
            }

            fn from_attr(attr: &$crate::ir::Attr) -> Option<Self> {
                let number = Self::DEF.number(attr)?;
                $(if number == Self::$case as u32 { return Some(Self::$case) })*
                None
            }
        }
    };
}
pub(crate) use keyword_enum;

/// Defines a set of keywords.
macro_rules! keyword_flags {
    ($(#[$doc:meta])* $name:ident $what:literal in $storage:expr; {
        $($case:ident $keyword:literal = $bits:literal,)*
    }) => {
        bitflags::bitflags! {
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct $name: u32 { $(#[doc = concat!("`", $keyword, "`")] const $case = $bits;)* }
        }

        impl $crate::table::Keyword for $name {
            const DEF: &'static $crate::table::EnumDef = &$crate::table::EnumDef {
                what: $what,
                storage: $storage,
                flags: true,
                cases: &[$(($keyword, $bits),)*],
            };

            fn number(self) -> u32 {
                self.bits()
            }

            fn from_attr(attr: &$crate::ir::Attr) -> Option<Self> {
                Self::DEF.number(attr).map(Self::from_bits_truncate)
            }
        }
    };
}
pub(crate) use keyword_flags;
