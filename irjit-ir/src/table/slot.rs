//! Groups of operands and results.

use super::Constraint;
use crate::ir::Type;
use smallvec::SmallVec;

/// How many things stand in one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// Exactly one.
    One,
    /// None or one.
    Optional,
    /// Any number.
    Many,
}

impl Arity {
    /// Whether `count` things may stand here.
    pub fn allows(self, count: usize) -> bool {
        match self {
            Self::One => count == 1,
            Self::Optional => count <= 1,
            Self::Many => true,
        }
    }
}

/// How `total` values fill `slots`, if they do. The first slot of varying size takes all spare ones.
pub fn group_sizes(slots: &[Slot], total: usize) -> Option<SmallVec<[u32; 4]>> {
    let mut spare = total.checked_sub(slots.iter().filter(|it| it.arity == Arity::One).count())?;
    let mut sizes = SmallVec::new();
    for slot in slots {
        let size = if slot.arity == Arity::One { 1 } else { std::mem::take(&mut spare) };
        sizes.push(slot.arity.allows(size).then_some(size as u32)?);
    }
    (spare == 0).then_some(sizes)
}

/// What an op does with the memory behind a memref operand. On other types only `Carried` matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It looks at most at the sizes and strides.
    Plain,
    /// It reads elements.
    Read,
    /// It writes elements, and may read them.
    Written,
    /// Its memref results view the same memory.
    Viewed,
    /// It passes the value into its regions. See [`Flow`](super::Flow).
    Carried,
}

/// Where a slot's type comes from. The parser infers it by this rule, and the verifier checks it.
#[derive(Clone, Copy, Debug)]
pub enum TypeRule {
    /// The syntax or the slot's constraint gives it.
    Free,
    /// It follows from the type of the slot or attribute called `source`. Between two slots of
    /// varying size it goes pair by pair.
    Derived {
        /// The name of the slot or attribute.
        source: &'static str,
        /// Gives `None` where the source's type makes no sense.
        derive: fn(&Type) -> Option<Type>,
    },
}

/// A named group of operands or results.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    /// Its name in the format line and in messages.
    pub name: &'static str,
    /// How many values it has.
    pub arity: Arity,
    /// The types that it takes.
    pub constraint: Constraint,
    /// Where its type comes from.
    pub rule: TypeRule,
    /// What the op does with it.
    pub role: Role,
}

/// A slot of one value.
pub const fn one(name: &'static str, constraint: Constraint) -> Slot {
    Slot { name, arity: Arity::One, constraint, rule: TypeRule::Free, role: Role::Plain }
}

/// A slot of at most one value.
pub const fn optional(name: &'static str, constraint: Constraint) -> Slot {
    Slot { arity: Arity::Optional, ..one(name, constraint) }
}

/// A slot of any number of values.
pub const fn many(name: &'static str, constraint: Constraint) -> Slot {
    Slot { arity: Arity::Many, ..one(name, constraint) }
}

impl Slot {
    /// Its type follows from that of `source`.
    pub const fn derived(self, source: &'static str, derive: fn(&Type) -> Option<Type>) -> Self {
        Self { rule: TypeRule::Derived { source, derive }, ..self }
    }

    /// It has the type of `source`.
    pub const fn same_as(self, source: &'static str) -> Self {
        self.derived(source, |ty| Some(ty.clone()))
    }

    /// It has the element type of `source`.
    pub const fn element_of(self, source: &'static str) -> Self {
        self.derived(source, |ty| Some(ty.element().clone()))
    }

    /// It has one `i1` for each element of `source`.
    pub const fn mask_of(self, source: &'static str) -> Self {
        self.derived(source, |ty| Some(ty.with_element(Type::I1)))
    }

    /// Whether a rule that derives this slot from `source` goes pair by pair.
    pub fn pairs_with(&self, source: &Slot) -> bool {
        self.arity != Arity::One && source.arity != Arity::One
    }

    /// See [`Role::Read`].
    pub const fn read(self) -> Self {
        Self { role: Role::Read, ..self }
    }

    /// See [`Role::Written`].
    pub const fn written(self) -> Self {
        Self { role: Role::Written, ..self }
    }

    /// See [`Role::Viewed`].
    pub const fn viewed(self) -> Self {
        Self { role: Role::Viewed, ..self }
    }

    /// See [`Role::Carried`].
    pub const fn carried(self) -> Self {
        Self { role: Role::Carried, ..self }
    }
}
