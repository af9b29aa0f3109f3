//! The vectoriser: scalar code runs for several iterations at once, one in each lane.
//!
//! [`Widener`] gives ops their vector form, and serves loops and the regions of structured ops alike.
//! [`VectorLoop`] decides whether a loop may be vectorised, and builds it with its remainder. The
//! loop need not be the innermost. Loops inside it that take the same course in every lane stay
//! loops, and divergent conditionals and `scf.while` run under masks. A vector may be several
//! registers wide, which gives as many independent chains of work.

mod legality;
mod loops;
mod memory;
mod serial;
mod widen;

pub(super) use legality::{VectorLoop, fits_a_lane, is_lanewise};
pub(super) use loops::{Remainder, Widths};
pub(super) use memory::columns_together;
pub(super) use widen::Widener;
