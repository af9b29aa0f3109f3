//! Named ops become the one structured op, and that becomes loops.

use crate::pipeline::Pass;

pub(crate) const NORMALISE: &[Pass] = &[];

pub(crate) const TO_LOOPS: &[Pass] = &[];
