//! The symbols of the wrappers that passes add and the emitter looks for.

/// The wrapper through which Rust calls `function` as a function value.
pub(crate) fn packed_name(function: &str) -> String {
    format!("irjit.packed.{function}")
}

/// The wrapper through which C calls `function`, if it needs one.
pub(crate) fn c_wrapper_name(function: &str) -> String {
    format!("irjit.c.{function}")
}

/// What is left of the entry point `function` once its weights and constants are prepared.
pub(crate) fn rest_name(function: &str) -> String {
    format!("irjit.rest.{function}")
}
