//! The symbols of the wrappers that passes add and the emitter looks for.

use crate::prelude::*;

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

/// The function that runs in each call of the entry point `symbol`: what is left of it, or all of it.
pub(crate) fn called_for(symbols: &FxHashMap<Name, Op>, symbol: &str) -> Option<Op> {
    symbols.get(rest_name(symbol).as_str()).or(symbols.get(symbol)).copied()
}
