//! The compiler's own ops. Users' IR may not contain them, so passes trust them.
//!
//! In compiled code a memref is its storage, the address of its first element, an offset
//! that this address already includes, its sizes and its strides. An unranked one has
//! [`MAX_RANK`](crate::limits::MAX_RANK) dimensions, of which those past its rank have size 1.
//! Whatever its type states is taken from the type.

use super::prelude::*;

pub(super) const ENUMS: &[&EnumDef] = &[];

keyword_enum! {
    /// The rule that an `irjit.check` enforces, numbered as [`irjit_abi::trap::TrapKind`].
    Hazard "a kind of check" in Storage::Int(32); {
        OutOfBounds "out_of_bounds", ShapeMismatch "shape_mismatch", Arithmetic "arithmetic",
        Assertion "assertion", Allocation "allocation",
    }
}

keyword_enum! {
    /// One of the numbers that tell a device's thread where it is.
    Coordinate "a coordinate" in Storage::Int(32); {
        BlockX "block_x", BlockY "block_y", BlockZ "block_z",
        ThreadX "thread_x", ThreadY "thread_y", ThreadZ "thread_z",
    }
}

const fn internal(effects: Effects) -> OpDef {
    OpDef::new(effects).with(Traits::INTERNAL)
}

const OF_MEMREF: OpDef = internal(Effects::Pure)
    .operands(&[one("source", MEMREF)])
    .format("$source attr-dict : type($source)");
const INDEX_OF_MEMREF: OpDef = OF_MEMREF.results(&[one("result", INDEX)]);
const FLAG_OF_MEMREF: OpDef = OF_MEMREF.results(&[one("result", I1)]);

dialect! {
    /// The ops that only the compiler makes.
    Irjit "irjit" {
        /// Fails the call unless the condition holds. The `message` is an array of strings, with
        /// one of the `values`, as a signed number, between each two.
        Check "check" => internal(Effects::Checked)
            .operands(&[one("condition", I1), many("values", INDEX)])
            .attrs(&[
                required_attr("hazard", AttrKind::keyword(Hazard::DEF)),
                required_attr("message", AttrKind::ANY),
            ])
            .format("$hazard $condition, $message($values) attr-dict"),

        /// A ranked view, of any element type, of the memory behind `source`. It begins `shift` of
        /// the source's elements after the source does. It checks nothing.
        View "view" => internal(Effects::Pure)
            .operands(&[
                one("source", MEMREF).viewed(),
                one("shift", INDEX),
                one("offset", INDEX),
                many("sizes", INDEX),
                many("strides", INDEX),
            ])
            .results(&[one("result", STRIDED_MEMREF)])
            .format(
                "$source + $shift offset $offset sizes[$sizes] strides[$strides] attr-dict \
                 : type($source) to type($result)",
            ),
        /// The unranked memref of this rank whose padded dimensions are those of `source`. The way
        /// back is `memref.cast`.
        Unrank "unrank" => internal(Effects::Pure)
            .operands(&[one("source", RANKED_MEMREF).viewed(), one("rank", INDEX)])
            .results(&[one("result", MEMREF)])
            .format("$source, $rank attr-dict : type($source) to type($result)"),
        /// A memref's offset.
        Offset "offset" => INDEX_OF_MEMREF,
        /// A memref's stride in dimension `dim`.
        Stride "stride" => INDEX_OF_MEMREF.attrs(&[required_attr("dim", AttrKind::I64)]),
        /// The address of a memref's first element.
        Address "address" => INDEX_OF_MEMREF,
        /// How many whole elements fit in the accessible bytes of a memref's storage before its first
        /// element, and from it on. One is negative if the first element lies outside them.
        Capacity "capacity" => OF_MEMREF.results(&[one("before", INDEX), one("after", INDEX)]),
        /// Whether the memref's storage is an argument with gaps that lends all its elements.
        IsLent "is_lent" => FLAG_OF_MEMREF.effects(Effects::Checked),
        /// Whether the memref's storage is not a constant.
        IsWritable "is_writable" => FLAG_OF_MEMREF,

        /// A dense, writable copy of `source` with offset zero that nothing else can reach. Where
        /// `source` is already such and is not used again, no copy is made.
        Own "own" => internal(Effects::Allocates)
            .operands(&[one("source", MEMREF).read()])
            .results(&[one("result", MEMREF)])
            .format("$source attr-dict : type($source) to type($result)"),
        /// Whether the memref's storage is counted, and has one reference.
        IsUnique "is_unique" => FLAG_OF_MEMREF.effects(Effects::Observable),
        /// Adds a reference to the memref's storage, if it is counted.
        Retain "retain" => OF_MEMREF.effects(Effects::Observable),
        /// Drops a reference to the memref's storage, if it is counted, and frees it after the last.
        Release "release" => OF_MEMREF.effects(Effects::Observable),

        /// One of the arrays that the runtime holds for the entry point, which gets their `table`
        /// as its last argument. It is dense, has the sizes of its type, and is never written.
        Held "held" => internal(Effects::Checked)
            .operands(&[one("table", INDEX), one("position", INDEX)])
            .results(&[one("result", ANY)])
            .format("$table[$position] attr-dict : type($result)"),

        /// Runs its body, whose arguments are `begin` and `end`, over disjoint ranges that cover
        /// `0..count`, perhaps on several threads. `grain` is the shortest range worth a thread that
        /// is at hand, and `wake` the least count worth waking one.
        Parallel "parallel" => internal(Effects::Control)
            .operands(&[one("count", INDEX), one("grain", INDEX), one("wake", INDEX)])
            .regions(&[region("body", Blocks::One).ended_by(OpKind::Scf(super::Scf::Yield))])
            .format("$count grain $grain wake $wake $body attr-dict"),
        /// How many threads `irjit.parallel` would use.
        ThreadCount "thread_count" => internal(Effects::Pure)
            .results(&[one("result", INDEX)])
            .format("attr-dict"),
        /// Orders the nontemporal stores before it with all stores after it.
        StoreFence "store_fence" => internal(Effects::Observable).format("attr-dict"),
        /// Calls an LLVM intrinsic that has no effects, by its full name.
        Intrinsic "intrinsic" => internal(Effects::Pure)
            .operands(&[many("operands", ANY)])
            .results(&[one("result", ANY)])
            .attrs(&[required_attr("name", AttrKind::STRING)])
            .format("$name($operands) attr-dict : functional-type($operands, $result)"),

        /// Whether the runtime wants this `kernel` to run on a device. Asking may fail the call.
        UsesDevice "uses_device" => internal(Effects::Observable)
            .results(&[one("result", I1)])
            .attrs(&[required_attr("kernel", AttrKind::I64)])
            .format("$kernel attr-dict"),
        /// Fails the call if a device was asked for, because none can run this: `what`.
        StaysOnCpu "stays_on_cpu" => internal(Effects::Observable)
            .attrs(&[required_attr("what", AttrKind::STRING)])
            .format("$what attr-dict"),
        /// Runs a `kernel` on the device, and waits for it. The `sizes` are the grid's, the thread
        /// block's and the bytes of shared memory. The other operands are its arguments.
        Launch "launch" => internal(Effects::Observable)
            .operands(&[
                many("sizes", INDEX),
                many("values", ANY),
                many("read", MEMREF).read(),
                many("written", MEMREF).written(),
            ])
            .attrs(&[required_attr("kernel", AttrKind::I64)])
            .format(
                "$kernel [$sizes] {values($values : type($values))} {read($read : type($read))} \
                 {written($written : type($written))} attr-dict",
            ),
        /// On a device: one of the thread's coordinates, which is known to be `below` a number.
        Coordinate "coordinate" => internal(Effects::Pure)
            .results(&[one("result", INDEX)])
            .attrs(&[
                required_attr("which", AttrKind::keyword(Coordinate::DEF)),
                required_attr("below", AttrKind::I64),
            ])
            .format("$which below $below attr-dict"),
        /// On a device: dense elements of the thread block's shared memory, from the byte `start` on.
        Shared "shared" => internal(Effects::Pure)
            .operands(&[many("sizes", INDEX)])
            .results(&[one("result", RANKED_MEMREF)])
            .attrs(&[required_attr("start", AttrKind::I64)])
            .format("$start [$sizes] attr-dict : type($result)"),
        /// On a device: waits for the thread block's threads that have not ended.
        Barrier "barrier" => internal(Effects::Observable).format("attr-dict"),
        /// On a device: the mask of those `lanes` in which the condition holds. All of them run it.
        Ballot "ballot" => internal(Effects::Observable)
            .operands(&[one("lanes", I32), one("condition", I1)])
            .results(&[one("result", I32)])
            .format("$lanes, $condition attr-dict"),
        /// On a device: the `value` of the lane `source`, one of the `lanes`. All of them run it.
        Shuffle "shuffle" => internal(Effects::Observable)
            .operands(&[one("lanes", I32), one("value", ANY), one("source", I32)])
            .results(&[one("result", ANY).same_as("value")])
            .format("$lanes, $value, $source attr-dict : type($value)"),
    }
}
