//! Views of the `bufferization` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::bufferization::*;

views! {
    AllocTensor for Bufferization[AllocTensor] {
        dynamic_sizes: Values = Operand("dynamic_sizes"),
        copy: Option<Value> = Operand("copy"),
    }
    /// An op that gives the elements of one array as another.
    Conversion for Bufferization[ToTensor, ToBuffer, Clone] {
        source: Value = Operand("buffer|tensor|input"),
    }
    Materialize for Bufferization[MaterializeInDestination] {
        source: Value = Operand("source"),
        dest: Value = Operand("dest"),
    }
    Dealloc for Bufferization[Dealloc] {
        memrefs: Values = Operand("memrefs"),
        conditions: Values = Operand("conditions"),
        retained: Values = Operand("retained"),
    }
}
