//! One way to say each thing.

use crate::pipeline::Pass;

pub(crate) const DIALECTS: &[Pass] = &[];

pub(crate) const CONTROL: &[Pass] = &[];
