//! Ops on whole arrays become the one structured op.

mod checks;
mod decompose;
mod elementwise;
mod generalise;
mod relayout;
mod softmax;
mod tensors;

pub(crate) use tensors::stated_sizes;

use crate::pass::Pass;
use crate::structured::{Generic, IteratorKind, Operand};

pub(crate) const NORMALISE: &[Pass] =
    &[Pass::required("decompose", decompose::run), Pass::required("generalise", generalise::run)];
