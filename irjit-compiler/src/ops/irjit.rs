//! Views of the compiler's own ops.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::irjit::*;

views! {
    Check for Irjit[Check] {
        condition: Value = Operand("condition"),
        values: Values = Operand("values"),
        hazard: Hazard = Attribute("hazard"),
        message: Vec<Name> = Attribute("message"),
    }
    View for Irjit[View] {
        source: Value = Operand("source"),
        shift: Value = Operand("shift"),
        offset: Value = Operand("offset"),
        sizes: Values = Operand("sizes"),
        strides: Values = Operand("strides"),
    }
    Unrank for Irjit[Unrank] {
        source: Value = Operand("source"),
        rank: Value = Operand("rank"),
    }
    Stride for Irjit[Stride] {
        source: Value = Operand("source"),
        dim: usize = Attribute("dim"),
    }
    Own for Irjit[Own] {
        source: Value = Operand("source"),
    }
    /// Any op of the dialect on one memref.
    OfMemref for Irjit[
        View, Unrank, Offset, Stride, Address, Capacity, IsLent, IsWritable, Own, IsUnique, Retain,
        Release
    ] {
        source: Value = Operand("source"),
    }
    Held for Irjit[Held] {
        table: Value = Operand("table"),
        position: Value = Operand("position"),
    }
    Parallel for Irjit[Parallel] {
        count: Value = Operand("count"),
        grain: Value = Operand("grain"),
        wake: Value = Operand("wake"),
        body: Block = Entry("body"),
        begin: Value = Arguments("body", 0),
        end: Value = Arguments("body", 1),
    }
    Intrinsic for Irjit[Intrinsic] {
        name: Name = Attribute("name"),
        args: Values = Operand("operands"),
    }

    UsesDevice for Irjit[UsesDevice] {
        kernel: usize = Attribute("kernel"),
    }
    StaysOnCpu for Irjit[StaysOnCpu] {
        what: Name = Attribute("what"),
    }
    Launch for Irjit[Launch] {
        kernel: usize = Attribute("kernel"),
        sizes: Values = Operand("sizes"),
        values: Values = Operand("values"),
        read: Values = Operand("read"),
        written: Values = Operand("written"),
    }
    ThreadCoordinate for Irjit[Coordinate] {
        which: Coordinate = Attribute("which"),
        below: i64 = Attribute("below"),
    }
    Shared for Irjit[Shared] {
        start: i64 = Attribute("start"),
        sizes: Values = Operand("sizes"),
    }
    Ballot for Irjit[Ballot] {
        lanes: Value = Operand("lanes"),
        condition: Value = Operand("condition"),
    }
    Shuffle for Irjit[Shuffle] {
        lanes: Value = Operand("lanes"),
        value: Value = Operand("value"),
        source: Value = Operand("source"),
    }
}
