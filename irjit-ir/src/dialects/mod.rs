//! The ops that irjit knows, one table per dialect. [`table`](crate::table) explains a row.

pub mod affine;
pub mod arith;
pub mod bufferization;
pub mod builtin;
pub mod cf;
#[cfg(feature = "stablehlo")]
pub mod chlo;
pub mod complex;
#[cfg(feature = "stablehlo")]
pub mod expect;
pub mod func;
pub mod gpu;
pub mod index;
pub mod irjit;
pub mod linalg;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod scf;
#[cfg(feature = "stablehlo")]
pub mod stablehlo;
pub mod tensor;
#[cfg(feature = "stablehlo")]
pub mod tm_tensor;
pub mod ub;
pub mod util;
pub mod vector;

use crate::table::{EnumDef, OpDef};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// What a dialect's table is written with.
mod prelude {
    pub(super) use crate::dialects::OpKind;
    pub(super) use crate::ir::*;
    pub(super) use crate::table::constraint::*;
    pub(super) use crate::table::*;
}

macro_rules! op_kinds {
    ($($(#[$when:meta])* $module:ident::$dialect:ident,)*) => {
        $($(#[$when])* pub use $module::$dialect;)*

        /// Which op an operation is.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum OpKind { $($(#[$when])* $dialect($dialect),)* }

        $($(#[$when])* impl From<$dialect> for OpKind {
            fn from(op: $dialect) -> Self {
                Self::$dialect(op)
            }
        })*

        impl OpKind {
            /// The names of the dialects.
            pub const DIALECTS: &[&str] = &[$($(#[$when])* $dialect::PREFIX,)*];

            /// Every op of every dialect.
            pub fn all() -> impl Iterator<Item = Self> {
                let mut all = Vec::new();
                $($(#[$when])* for &op in $dialect::ALL {
                    all.push(Self::$dialect(op));
                })*
                all.into_iter()
            }

            /// The op's full name.
            pub fn name(self) -> &'static str {
                match self { $($(#[$when])* Self::$dialect(op) => op.name(),)* }
            }

            /// The op's row of its dialect's table.
            #[inline]
            pub const fn def(self) -> &'static OpDef {
                let (rows, at) =
                    match self { $($(#[$when])* Self::$dialect(op) => ($dialect::ROWS, op as usize),)* };
                &rows[at]
            }
        }

        /// The enums that are written as `#dialect.name<keyword>`.
        pub fn enums() -> impl Iterator<Item = &'static EnumDef> {
            [$($(#[$when])* $module::ENUMS,)*].into_iter().flatten().copied()
        }
    };
}

op_kinds! {
    affine::Affine,
    arith::Arith,
    bufferization::Bufferization,
    builtin::Builtin,
    cf::Cf,
    complex::Complex,
    func::Func,
    gpu::Gpu,
    index::Index,
    irjit::Irjit,
    linalg::Linalg,
    llvm::Llvm,
    math::Math,
    memref::MemRef,
    scf::Scf,
    tensor::Tensor,
    ub::Ub,
    util::Util,
    vector::Vector,
    #[cfg(feature = "stablehlo")]
    stablehlo::StableHlo,
    #[cfg(feature = "stablehlo")]
    chlo::Chlo,
    #[cfg(feature = "stablehlo")]
    expect::Expect,
    #[cfg(feature = "stablehlo")]
    tm_tensor::TmTensor,
}

impl OpKind {
    /// The op with this full name.
    pub fn from_name(name: &str) -> Option<Self> {
        static BY_NAME: LazyLock<FxHashMap<&str, OpKind>> =
            LazyLock::new(|| OpKind::all().map(|kind| (kind.name(), kind)).collect());
        BY_NAME.get(name).copied()
    }

    /// The op whose custom form begins with this word. A few may leave out their dialect.
    pub fn from_spelling(word: &str) -> Option<Self> {
        Self::from_name(word).or_else(|| match word {
            "module" => Some(Builtin::Module.into()),
            "unrealized_conversion_cast" => Some(Builtin::UnrealizedConversionCast.into()),
            "return" => Some(Func::Return.into()),
            "call" => Some(Func::Call.into()),
            "call_indirect" => Some(Func::CallIndirect.into()),
            "constant" => Some(Func::Constant.into()),
            _ => None,
        })
    }
}

impl std::fmt::Display for OpKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
