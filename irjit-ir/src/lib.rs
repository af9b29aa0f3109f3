//! irjit's MLIR front end: parser, verifier, printer and kernel interfaces.
