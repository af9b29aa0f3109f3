//! How an op is defined.
//!
//! An op is one row of its dialect's table, and that row is all that the parser, the printer, the
//! verifier and the analyses know of it:
//!
//! ```text
//! Load "load" => OpDef::new(Effects::Memory)
//!     .operands(&[one("memref", RANKED_MEMREF).read(), many("indices", INDEX)])
//!     .results(&[one("result", ANY).element_of("memref")])
//!     .format("$memref[$indices] attr-dict : type($memref)")
//!     .verify(one_index_per_dimension),
//! ```
//!
//! Operands, results and attributes have MLIR's names and order, so the generic form needs no more.

mod attr_def;
pub mod constraint;
mod keyword;
mod slot;

pub use attr_def::{AttrDef, AttrKind, ShortForm, optional_attr, required_attr};
pub use constraint::Constraint;
pub use keyword::{EnumDef, Keyword, Storage};
pub(crate) use keyword::{keyword_enum, keyword_flags};
pub use slot::{Arity, Role, Slot, TypeRule, group_sizes, many, one, optional};

use crate::dialects::OpKind;
use crate::syntax::{Directive, Syntax};
use crate::verify::VerifyFn;

/// What running an op does, beyond giving its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effects {
    /// Nothing, and it cannot fail.
    Pure,
    /// Nothing, but it may fail a check.
    Checked,
    /// It reads and writes its operands as their [`Role`]s say, and may fail a check.
    Memory,
    /// As `Memory`, and its result is fresh memory.
    Allocates,
    /// As `Memory`, and the outside can tell that it ran.
    Observable,
    /// Whatever its regions do, or it passes control on. It may fail a check of its own.
    Control,
    /// Whatever the function that it calls does.
    Call,
    /// Anything. A kernel that reaches it gets an `unsafe` wrapper.
    Unsafe,
}

/// How values pass through an op's regions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// They do not.
    None,
    /// The operands of each region's terminators become the results.
    Yields,
    /// The [`Role::Carried`] operands, then those of the terminator, become the last arguments of
    /// the body and the results.
    Loop,
    /// As in `scf.while`.
    While,
}

bitflags::bitflags! {
    /// Structural facts about an op, which the verifier enforces.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u16 {
        /// It ends a block.
        const TERMINATOR = 1;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 1;
        /// It defines the symbol in its `sym_name`, and stands directly in a symbol table.
        const SYMBOL = 1 << 2;
        /// The symbols directly inside it have different names.
        const SYMBOL_TABLE = 1 << 3;
        /// It applies to each element of vectors and tensors, which all have one shape.
        const ELEMENTWISE = 1 << 4;
        /// Its two operands can change places.
        const COMMUTATIVE = 1 << 5;
        /// Its result is its `value` attribute.
        const CONSTANT = 1 << 6;
        /// Values defined directly in its regions are valid affine symbols.
        const AFFINE_SCOPE = 1 << 7;
        /// Its blocks need no terminator.
        const NO_TERMINATOR = 1 << 8;
        /// Only the compiler makes it. It is refused in users' IR.
        const INTERNAL = 1 << 9;
        /// Its groups of operands all have one size, so the generic form gives none.
        const EQUAL_GROUPS = 1 << 10;
        /// MLIR gives it no properties, so the generic form has its attributes in the dictionary.
        const NO_PROPERTIES = 1 << 11;
        /// It is read only so that its verifier can say what to write instead.
        const REFUSED = 1 << 12;
    }
}

/// How many blocks a region has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    /// Exactly one.
    One,
    /// None or one.
    AtMostOne,
    /// Any number.
    Any,
}

/// A region of an op, or a run of them.
#[derive(Clone, Copy, Debug)]
pub struct RegionDef {
    /// Its name in the format line.
    pub name: &'static str,
    /// How many regions stand here.
    pub arity: Arity,
    /// How many blocks each has.
    pub blocks: Blocks,
    /// The op that must end its block, and that the custom form may leave out when it is bare.
    pub implicit_terminator: Option<OpKind>,
}

/// One region.
pub const fn region(name: &'static str, blocks: Blocks) -> RegionDef {
    RegionDef { name, arity: Arity::One, blocks, implicit_terminator: None }
}

impl RegionDef {
    /// Any number of regions like this one.
    pub const fn repeated(self) -> Self {
        Self { arity: Arity::Many, ..self }
    }

    /// Sets [`Self::implicit_terminator`].
    pub const fn ended_by(self, terminator: OpKind) -> Self {
        Self { implicit_terminator: Some(terminator), ..self }
    }
}

/// A row of a dialect's table.
#[derive(Clone, Copy)]
pub struct OpDef {
    /// What running it does.
    pub effects: Effects,
    /// Its groups of operands.
    pub operands: &'static [Slot],
    /// Its groups of results. At most one has a varying size.
    pub results: &'static [Slot],
    /// Its inherent attributes.
    pub attrs: &'static [AttrDef],
    /// Its regions.
    pub regions: &'static [RegionDef],
    /// The names and arities of its successors.
    pub successors: &'static [(&'static str, Arity)],
    /// How values pass through its regions.
    pub flow: Flow,
    /// Structural facts.
    pub traits: Traits,
    /// The ops that it may stand directly in. Empty allows any.
    pub parents: &'static [OpKind],
    /// Its custom form.
    pub syntax: Syntax,
    /// The pieces of hand-written syntax that its format line names.
    pub directives: &'static [Directive],
    /// The rules that the fields above cannot state. It runs once those hold, for this op and for
    /// all inside it.
    pub verify: Option<VerifyFn>,
}

macro_rules! setters {
    ($($field:ident: $ty:ty,)*) => {$(
        #[doc = concat!("Sets [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        pub const fn $field(self, $field: $ty) -> Self {
            Self { $field, ..self }
        }
    )*};
}

impl OpDef {
    /// An op with nothing but its effects, which every op must declare.
    pub const fn new(effects: Effects) -> Self {
        Self {
            effects,
            operands: &[],
            results: &[],
            attrs: &[],
            regions: &[],
            successors: &[],
            flow: Flow::None,
            traits: Traits::empty(),
            parents: &[],
            syntax: Syntax::Generic,
            directives: &[],
            verify: None,
        }
    }

    setters! {
        effects: Effects,
        operands: &'static [Slot],
        results: &'static [Slot],
        attrs: &'static [AttrDef],
        regions: &'static [RegionDef],
        successors: &'static [(&'static str, Arity)],
        flow: Flow,
        parents: &'static [OpKind],
        syntax: Syntax,
        directives: &'static [Directive],
    }

    /// Adds traits.
    pub const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    /// Gives it a custom form by a format line. See [`Syntax::Format`].
    pub const fn format(self, line: &'static str) -> Self {
        self.syntax(Syntax::Format(line))
    }

    /// Sets [`verify`](field@Self::verify).
    pub const fn verify(self, verify: VerifyFn) -> Self {
        Self { verify: Some(verify), ..self }
    }

    /// Whether it has all of `traits`.
    pub fn has(&self, traits: Traits) -> bool {
        self.traits.contains(traits)
    }

    /// The number of the slot called `name`, among those of operands and then of results.
    pub fn slot_number(&self, name: &str) -> Option<usize> {
        (0..self.operands.len() + self.results.len()).find(|&at| self.slot(at).name == name)
    }

    /// The slot with this number.
    pub fn slot(&self, number: usize) -> &'static Slot {
        self.operands.get(number).unwrap_or_else(|| &self.results[number - self.operands.len()])
    }

    /// The inherent attribute called `name`.
    pub fn attr(&self, name: &str) -> Option<&'static AttrDef> {
        self.attrs.iter().find(|attr| attr.name == name)
    }

    /// What the region at `position` must be. A run of regions comes last.
    pub fn region(&self, position: usize) -> Option<&'static RegionDef> {
        self.regions.get(position).or(self.regions.last().filter(|it| it.arity == Arity::Many))
    }

    /// Whether the number of operands alone does not tell how they are grouped.
    pub fn needs_segment_sizes(&self) -> bool {
        !self.has(Traits::EQUAL_GROUPS)
            && self.operands.iter().filter(|slot| slot.arity != Arity::One).count() > 1
    }
}

/// Defines a dialect: an enum of its ops, and their table.
macro_rules! dialect {
    ($(#[$doc:meta])* $dialect:ident $prefix:literal {
        $($(#[$op_doc:meta])* $op:ident $name:literal => $def:expr,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $dialect {
            $(#[doc = concat!("`", $prefix, ".", $name, "`\n")] $(#[$op_doc])* $op,)*
        }

        impl $dialect {
            /// The dialect's name.
            pub const PREFIX: &str = $prefix;

            /// Every op of the dialect.
            pub const ALL: &[Self] = &[$(Self::$op,)*];

            /// The rows of the table, in the order of [`Self::ALL`].
            pub(crate) const ROWS: &[$crate::table::OpDef] = {
                static ROWS: [$crate::table::OpDef; $dialect::ALL.len()] = [$($def,)*];
                &ROWS
            };

            /// The op's full name.
            pub fn name(self) -> &'static str {
                const NAMES: &[&str] = &[$(concat!($prefix, ".", $name),)*];
                NAMES[self as usize]
            }

            /// The op's row of the table.
            #[inline]
            pub const fn def(self) -> &'static $crate::table::OpDef {
                &Self::ROWS[self as usize]
            }
        }
    };
}
pub(crate) use dialect;
