//! The symbols of the wrappers that passes add and the emitter looks for.

/// The wrapper through which Rust calls `function` as a function value.
pub(crate) fn packed_name(function: &str) -> String {
    format!("irjit.packed.{function}")
}

/// The wrapper through which C calls `function`, if it needs one.
pub(crate) fn c_wrapper_name(function: &str) -> String {
    format!("irjit.c.{function}")
}
