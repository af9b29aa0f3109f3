//! irjit's kernel macros.
