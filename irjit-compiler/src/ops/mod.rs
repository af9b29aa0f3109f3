//! Typed views of ops: their operands, attributes and regions by name, with real types.
//!
//! ```text
//! let scf::For { lower, upper, inits, body, .. } = scf::For::cast(module, op)?;
//! let load = memref::Load::of(module, op);              // where the kind is known
//! let dim = memref::Dim::defining(module, value)?;
//! module[op].set(memref::Dim::source, other);           // each field is also a key
//! NewOp::new(Irjit::Stride).operand(memref).with(irjit::Stride::dim, 1)
//! ```
//!
//! A view is a copy, so a pass may change the module while it holds one. Each field is looked up in
//! the op table while this crate is compiled: one that the row lacks, or whose type does not fit
//! the row, is a compile error. The views are here rather than beside the table so that the
//! procedural macros do not build them.
//!
//! Each module below also has all that its dialect's module in `irjit_ir` has.
#![allow(dead_code, unused_imports, reason = "a view names all of its op, whoever reads it")]

mod attribute;
mod field;

pub(crate) mod affine;
pub(crate) mod arith;
pub(crate) mod bufferization;
pub(crate) mod cf;
pub(crate) mod complex;
pub(crate) mod func;
pub(crate) mod gpu;
pub(crate) mod index;
pub(crate) mod irjit;
pub(crate) mod linalg;
pub(crate) mod llvm;
pub(crate) mod math;
pub(crate) mod memref;
pub(crate) mod scf;
#[cfg(feature = "stablehlo")]
pub(crate) mod stablehlo;
pub(crate) mod tensor;
pub(crate) mod vector;

pub(crate) use field::{SetField, WithField};

use irjit_ir::dialects::OpKind;
use irjit_ir::ir::{Module, Op, Operation, Value};

/// What views are declared with.
mod prelude {
    pub(super) use super::attribute::Attribute;
    pub(super) use super::field::{Arguments, Entry, List, Operand};
    pub(super) use super::{OpView, WithField, views};
    pub(super) use irjit_ir::ir::*;
}

/// An operation, or its id.
pub(crate) trait OpRef: Copy {
    fn operation<'a>(&'a self, module: &'a Module) -> &'a Operation;
}

impl OpRef for Op {
    fn operation<'a>(&'a self, module: &'a Module) -> &'a Operation {
        &module[*self]
    }
}

impl OpRef for &Operation {
    fn operation<'a>(&'a self, _: &'a Module) -> &'a Operation {
        self
    }
}

/// The named parts of one op, or of several that have them in common.
pub(crate) trait OpView: Sized {
    /// The ops that it is a view of.
    const KINDS: &[OpKind];

    fn read(module: &Module, op: &Operation) -> Self;

    /// The view of `op`, if it is one of [`Self::KINDS`].
    fn cast(module: &Module, op: impl OpRef) -> Option<Self> {
        let op = op.operation(module);
        Self::KINDS.contains(&op.kind).then(|| Self::read(module, op))
    }

    /// The view of an op that the caller knows to be one of [`Self::KINDS`].
    #[track_caller]
    fn of(module: &Module, op: impl OpRef) -> Self {
        let op = op.operation(module);
        assert!(Self::KINDS.contains(&op.kind), "`{}` is read as another op", op.kind);
        Self::read(module, op)
    }

    /// The view of the op that gives `value`, if it is one of [`Self::KINDS`].
    fn defining(module: &Module, value: Value) -> Option<Self> {
        Self::cast(module, module.defining_op(value)?)
    }
}

/// Declares views. A field names its place in the rows of the view's ops, through one of the kinds
/// of key in [`field`] and [`attribute`].
macro_rules! views {
    ($($(#[$doc:meta])* $view:ident for $($dialect:ident[$($op:ident),+])+ {
        $($(#[$field_doc:meta])* $field:ident: $ty:ty = $key:ident($($place:expr),+),)*
    })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub(crate) struct $view {
            $($(#[$field_doc])* pub $field: $ty,)*
        }

        #[allow(non_upper_case_globals)]
        impl $view {
            $(pub const $field: $key<$ty> = $key::new(Self::KINDS, $($place),+);)*
        }

        // Looks every field up now, whether or not it is used.
        const _: () = { $(let _ = $view::$field;)* };

        impl OpView for $view {
            const KINDS: &[irjit_ir::dialects::OpKind] =
                &[$($(irjit_ir::dialects::OpKind::$dialect(irjit_ir::dialects::$dialect::$op),)+)+];

            fn read(module: &Module, op: &Operation) -> Self {
                Self { $($field: Self::$field.get(module, op),)* }
            }
        }
    )*};
}
use views;
