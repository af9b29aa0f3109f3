//! irjit's runtime: views, buffers, errors and the loader.
