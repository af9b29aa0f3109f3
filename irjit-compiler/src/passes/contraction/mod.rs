//! Matrix products and their kin, blocked for caches and registers.

use crate::pipeline::Pass;

pub(crate) const RAISE: &[Pass] = &[];

pub(crate) const PASSES: &[Pass] = &[];
