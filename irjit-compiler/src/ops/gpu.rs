//! Views of the `gpu` dialect.

use super::prelude::*;
pub(crate) use irjit_ir::dialects::gpu::*;

views! {
    /// An id or a size along one axis.
    Id for Gpu[ThreadId, BlockId, BlockDim, GridDim, GlobalId] {
        axis: Dimension = Attribute("dimension"),
    }
    Shuffle for Gpu[Shuffle] {
        mode: ShuffleMode = Attribute("mode"),
        value: Value = Operand("value"),
        offset: Value = Operand("offset"),
        width: Value = Operand("width"),
    }
    Rotate for Gpu[Rotate] {
        offset: i64 = Attribute("offset"),
        width: i64 = Attribute("width"),
    }
    SubgroupBroadcast for Gpu[SubgroupBroadcast] {
        value: Value = Operand("src"),
        lane: Option<Value> = Operand("lane"),
    }
    SubgroupReduce for Gpu[SubgroupReduce] {
        value: Value = Operand("value"),
        reduction: Reduction = Attribute("op"),
        cluster_size: Option<i64> = Attribute("cluster_size"),
        cluster_stride: Option<i64> = Attribute("cluster_stride"),
    }
    AllReduce for Gpu[AllReduce] {
        value: Value = Operand("value"),
        reduction: Option<Reduction> = Attribute("op"),
    }
    /// An op in which threads exchange a value.
    Exchange for Gpu[Shuffle, Rotate, SubgroupBroadcast, SubgroupReduce, AllReduce] {
        value: Value = Operand("value|src"),
    }
    Printf for Gpu[Printf] {
        /// A string, which need not be UTF-8.
        format: Attr = Attribute("format"),
        args: Values = Operand("args"),
    }

    Alloc for Gpu[Alloc] {
        dynamic_sizes: Values = Operand("dynamicSizes"),
    }
    Memcpy for Gpu[Memcpy] {
        target: Value = Operand("dst"),
        source: Value = Operand("src"),
    }
    Memset for Gpu[Memset] {
        target: Value = Operand("dst"),
        value: Value = Operand("value"),
    }
}
