//! The IR, generic as MLIR's is.
//!
//! A [`Module`] keeps operations, blocks, regions and values in arenas, and everything else refers
//! to them by typed id. Operands and attributes are stored as MLIR's generic form shows them.
//! [`Type`]s and [`Attr`]s are immutable values that share their parts, so they need no context
//! and are cheap to clone and compare.

mod affine;
mod attribute;
mod dense;
mod facts;
mod float;
mod id;
mod module;
mod operation;
mod shape;
mod types;
mod walk;

pub use affine::{AffineExpr, AffineMap, AffineOp, Constraint as SetConstraint, IntegerSet};
pub use attribute::{Attr, Attrs, Name, wrap_int};
pub use dense::Dense;
pub use facts::{Fact, Facts};
pub use float::FloatKind;
pub use id::{Block, Op, Region, Value};
pub use module::{BlockData, Def, Module, RegionData, ValueData, ValueMap};
pub use num_bigint::BigInt;
pub use operation::{Mixed, NewOp, Operation, Values};
pub use shape::{Extent, Layout, Shaped, Strided};
pub use types::{FunctionType, IntType, LlvmType, Signedness, Type};
