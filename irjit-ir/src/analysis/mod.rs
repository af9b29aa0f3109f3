//! Facts about verified IR that both the front end and the compiler need.

pub mod cfg;
pub mod flow;
pub mod symbols;
