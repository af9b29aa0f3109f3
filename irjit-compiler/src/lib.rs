//! irjit's compiler: from verified MLIR to machine code.
