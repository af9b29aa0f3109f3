//! Calling one function of a module with values from the command line.
//!
//! [`entry`] finds the function and fits values to its signature, [`call`] loads and calls it, and
//! [`mode`] prints what comes back.

pub mod call;
pub mod entry;
pub mod mode;
