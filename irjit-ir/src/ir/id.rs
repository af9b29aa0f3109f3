//! Typed indices into a module's arenas.

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);

        impl $name {
            pub(super) fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position in its arena, for dense side tables.
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// An operation.
    Op,
    /// A list of operations with arguments.
    Block,
    /// A list of blocks that belongs to an operation.
    Region,
    /// A result of an operation, or an argument of a block.
    Value,
}
