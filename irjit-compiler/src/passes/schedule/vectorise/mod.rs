//! The vectoriser: scalar code runs for several iterations at once, one in each lane.
//!
//! [`Widener`] gives ops their vector form, and serves loops and the regions of structured ops alike.
//! [`VectorLoop`] decides whether a loop may be vectorised, and builds it with its remainder. The
//! loop need not be the innermost. Loops inside it that take the same course in every lane stay
//! loops, and divergent conditionals and `scf.while` run under masks. A vector may be several
//! registers wide, which gives as many independent chains of work.
//!
//! What a loop carries is a reduction, a `selection` such as an argmax, or a `scan`, which may be the
//! cursor of a `filter`. A check whose outcome differs among lanes is one of the loop's `exits` to
//! scalar code. Accesses do without masks by `speculation`, and without gathers where they are
//! `periodic`; both hold only in a part of the `range`. The main loop may be `aligned`, or one of light
//! `updates`. [`Search`] serves the loops that may stop early.

mod aligned;
mod carried;
mod divergent_loops;
mod exits;
mod filter;
mod interleaved;
mod legality;
mod loops;
mod memory;
mod partial_sums;
mod periodic;
mod range;
mod scan;
mod search;
mod selection;
mod serial;
mod speculation;
mod strides;
mod summary;
mod transpose;
mod updates;
mod widen;

pub(super) use aligned::{FEWEST_ALIGNED, Stores};
pub(super) use legality::{Refusal, VectorLoop, fits_a_lane, is_lanewise};
pub(super) use loops::{Remainder, Widths};
pub(super) use memory::has_dense_rows;
pub(super) use search::Search;
pub(super) use transpose::columns_together;
pub(super) use widen::Widener;
