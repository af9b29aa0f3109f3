//! The `gpu` dialect: kernels that run on a grid of blocks of threads.
//!
//! Once a module is loaded, its kernels are private `func.func`s, and each `gpu.launch_func` is a
//! `gpu.launch` that calls one.

mod flatten;
mod placement;
pub mod printf;
mod syntax;
mod verify;

pub(crate) use flatten::{KernelLaunches, into_plain_function};
pub(crate) use placement::check_placement;
pub use placement::{is_shared_memory, needs_launch};
pub(crate) use verify::verify_attrs;

use super::prelude::*;
use super::vector::CombiningKind;

pub(super) const ENUMS: &[&EnumDef] =
    &[Dimension::DEF, Reduction::DEF, ShuffleMode::DEF, Broadcast::DEF, AddressSpace::DEF];

/// How many threads a subgroup has.
pub const SUBGROUP_SIZE: i64 = 32;

/// The attribute that says how many of a kernel's attributions are workgroup memory.
pub const WORKGROUP_COUNT: &str = "workgroup_attributions";

/// How many ids and sizes the body of a `gpu.launch` takes before its attributions: those of the
/// block, the thread, the grid and the block, each along x, y and z.
pub const LAUNCH_ARGS: usize = 12;

const KERNEL: &str = "gpu.kernel";
const TOKEN_NAME: &str = "!gpu.async.token";

const fn stored_as(mnemonic: &'static str, angled: bool) -> Storage {
    Storage::Dialect { dialect: "gpu", mnemonic, angled }
}

keyword_enum! {
    /// An axis of a grid or a block.
    Dimension "`x`, `y` or `z`" in stored_as("dim", false); { X "x", Y "y", Z "z", }
}

keyword_enum! {
    /// How a reduction combines the values of threads.
    Reduction "a kind of reduction" in stored_as("all_reduce_op", false); {
        Add "add", Mul "mul", MinUI "minui", MinSI "minsi", MinNumF "minnumf", MaxUI "maxui",
        MaxSI "maxsi", MaxNumF "maxnumf", And "and", Or "or", Xor "xor", MinimumF "minimumf",
        MaximumF "maximumf",
    }
}

keyword_enum! {
    /// Which lane a `gpu.shuffle` reads.
    ShuffleMode "a mode of shuffle" in stored_as("shuffle_mode", false); {
        Xor "xor", Down "down", Up "up", Idx "idx",
    }
}

keyword_enum! {
    /// Which lane a `gpu.subgroup_broadcast` reads.
    Broadcast "a kind of broadcast" in stored_as("broadcast", false); {
        FirstActiveLane "first_active_lane", SpecificLane "specific_lane",
    }
}

keyword_enum! {
    /// Who shares the memory behind a memref.
    AddressSpace "an address space" in stored_as("address_space", true); {
        Global "global" = 1, Workgroup "workgroup", Private "private",
    }
}

impl Reduction {
    /// The same reduction in the `vector` dialect, which numbers them alike.
    pub fn kind(self) -> CombiningKind {
        CombiningKind::from_attr(&CombiningKind::DEF.attr(self.number()))
            .expect("the two lists have the same cases")
    }
}

impl AddressSpace {
    /// The space of a memref, by its name or by CUDA's number.
    pub fn of(ty: &Type) -> Option<Self> {
        let space = ty.shaped()?.space.as_ref()?;
        match space.as_int() {
            Some(3) => Some(Self::Workgroup),
            Some(5) => Some(Self::Private),
            _ => Self::from_attr(space),
        }
    }
}

/// `!gpu.async.token`
pub fn token() -> Type {
    Type::Opaque(TOKEN_NAME.into())
}

/// Whether this is `!gpu.async.token`.
pub fn is_token(ty: &Type) -> bool {
    matches!(ty, Type::Opaque(name) if &**name == TOKEN_NAME)
}

fn is_number(ty: &Type) -> bool {
    ty.is_signless_int() || ty.is_float()
}

constraints! {
    TOKEN "`!gpu.async.token`" => only token(),
    NUMBER "a signless integer or a float" => when is_number,
    NUMBERS "a signless integer or a float, or a vector of them with one dimension"
        => when |ty| is_number(ty) || (ty.is_vector() && ty.rank() == 1 && is_number(ty.element())),
    PRINTABLE "an integer, an `index` or a float" => when |ty| ty.width().is_some(),
    SIZE "`index`, `i32` or `i64`" => when |ty| [Type::Index, Type::I32, Type::I64].contains(ty),
    UNRANKED_MEMREF "an unranked memref" => when |ty| ty.is_memref() && ty.is_unranked(),
}

const SIZE_HINT: AttrKind = AttrKind::new(
    "an `array<i32>` of three sizes",
    |it| matches!(it, Attr::IntArray(sizes, ty) if sizes.len() == 3 && *ty == Type::I32),
);
const TARGETS: AttrKind = AttrKind::new("an array of one or more targets", |it| {
    AttrKind::all(it, |it| matches!(it, Attr::Opaque(_))) && it.as_array() != Some(&[])
});
const KERNEL_NAME: AttrKind =
    AttrKind::new("a symbol such as `@module::@kernel`", |it| matches!(it, Attr::Symbol(_)));

const UPPER_BOUND: AttrDef = optional_attr("upper_bound", AttrKind::INDEX);
const UNIFORM: AttrDef = optional_attr("uniform", AttrKind::UNIT);
const AFTER: Slot = many("asyncDependencies", TOKEN);
const DONE: Slot = optional("asyncToken", TOKEN);
const SHARED_SIZE: Slot = optional("dynamicSharedMemorySize", I32);

const OF_SUBGROUP: OpDef = OpDef::new(Effects::Pure)
    .results(&[one("result", INDEX)])
    .attrs(&[UPPER_BOUND])
    .format("{upper_bound $upper_bound} attr-dict : type($result)");
const ALONG_AXIS: OpDef = OF_SUBGROUP
    .attrs(&[required_attr("dimension", AttrKind::keyword(Dimension::DEF)), UPPER_BOUND])
    .format("$dimension {upper_bound $upper_bound} attr-dict");
const REGISTRATION: OpDef = OpDef::new(Effects::Observable)
    .operands(&[one("value", UNRANKED_MEMREF)])
    .format("$value attr-dict : type($value)");

/// An op that may wait for tokens and give one. All such ops are done when they return.
const fn asynchronous(effects: Effects) -> OpDef {
    OpDef::new(effects).results(&[DONE]).directives(syntax::DIRECTIVES)
}

/// An op in which threads meet, so that it must stay where it is.
const COLLECTIVE: OpDef = OpDef::new(Effects::Observable);

dialect! {
    /// The ops of the `gpu` dialect.
    Gpu "gpu" {
        Launch "launch" => asynchronous(Effects::Control)
            .operands(&[
                AFTER,
                one("gridSizeX", INDEX), one("gridSizeY", INDEX), one("gridSizeZ", INDEX),
                one("blockSizeX", INDEX), one("blockSizeY", INDEX), one("blockSizeZ", INDEX),
                optional("clusterSizeX", INDEX), optional("clusterSizeY", INDEX),
                optional("clusterSizeZ", INDEX),
                SHARED_SIZE,
            ])
            .attrs(&[
                optional_attr("module", AttrKind::SYMBOL),
                optional_attr("function", AttrKind::SYMBOL),
            ])
            .regions(&[region("body", Blocks::Any)])
            .with(Traits::AFFINE_SCOPE)
            .syntax(syntax::LAUNCH)
            .verify(verify::launch),
        Terminator "terminator" => OpDef::new(Effects::Control)
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::Gpu(Gpu::Launch)])
            .format("attr-dict"),
        Module "module" => OpDef::new(Effects::Control)
            .attrs(&[
                required_attr("sym_name", AttrKind::SYMBOL_NAME),
                optional_attr("targets", TARGETS),
                optional_attr("offloadingHandler", AttrKind::ANY),
            ])
            .regions(&[region("body", Blocks::One)])
            .with(Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::SYMBOL_TABLE))
            .with(Traits::NO_TERMINATOR)
            .format("$sym_name {<$offloadingHandler>} {$targets} attr-dict-with-keyword $body")
            .verify(verify::module),
        Func "func" => OpDef::new(Effects::Control)
            .attrs(&[
                required_attr("function_type", AttrKind::FUNCTION_TYPE),
                optional_attr("arg_attrs", AttrKind::DICTS),
                optional_attr("res_attrs", AttrKind::DICTS),
                optional_attr("workgroup_attrib_attrs", AttrKind::DICTS),
                optional_attr("private_attrib_attrs", AttrKind::DICTS),
                optional_attr("known_block_size", SIZE_HINT),
                optional_attr("known_grid_size", SIZE_HINT),
                optional_attr("known_cluster_size", SIZE_HINT),
            ])
            .regions(&[region("body", Blocks::Any)])
            .with(Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::AFFINE_SCOPE))
            .parents(&[OpKind::Gpu(Gpu::Module)])
            .syntax(syntax::FUNC)
            .verify(verify::function),
        Return "return" => OpDef::new(Effects::Control)
            .operands(&[many("operands", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::Gpu(Gpu::Func)])
            .format("attr-dict {$operands : type($operands)}")
            .verify(verify::return_),
        LaunchFunc "launch_func" => asynchronous(Effects::Call)
            .operands(&[
                AFTER,
                one("gridSizeX", SIZE),
                one("gridSizeY", SIZE).same_as("gridSizeX"),
                one("gridSizeZ", SIZE).same_as("gridSizeX"),
                one("blockSizeX", SIZE).same_as("gridSizeX"),
                one("blockSizeY", SIZE).same_as("gridSizeX"),
                one("blockSizeZ", SIZE).same_as("gridSizeX"),
                optional("clusterSizeX", SIZE), optional("clusterSizeY", SIZE),
                optional("clusterSizeZ", SIZE),
                SHARED_SIZE,
                many("kernelOperands", ANY),
                optional("asyncObject", ANY),
            ])
            .attrs(&[required_attr("kernel", KERNEL_NAME)])
            .syntax(syntax::LAUNCH_FUNC)
            .verify(verify::launch_func),

        ThreadId "thread_id" => ALONG_AXIS,
        BlockId "block_id" => ALONG_AXIS,
        BlockDim "block_dim" => ALONG_AXIS,
        GridDim "grid_dim" => ALONG_AXIS,
        GlobalId "global_id" => ALONG_AXIS,
        LaneId "lane_id" => OF_SUBGROUP.format("{upper_bound $upper_bound} attr-dict"),
        SubgroupId "subgroup_id" => OF_SUBGROUP,
        NumSubgroups "num_subgroups" => OF_SUBGROUP,
        SubgroupSize "subgroup_size" => OF_SUBGROUP,
        DynamicSharedMemory "dynamic_shared_memory" => OpDef::new(Effects::Pure)
            .results(&[one("result", RANKED_MEMREF)])
            .format("attr-dict : type($result)")
            .verify(verify::dynamic_shared_memory),

        Barrier "barrier" => COLLECTIVE.format("attr-dict"),
        Shuffle "shuffle" => COLLECTIVE
            .operands(&[one("value", NUMBERS), one("offset", I32), one("width", I32)])
            .results(&[one("shuffleResult", NUMBERS).same_as("value"), one("valid", I1)])
            .attrs(&[required_attr("mode", AttrKind::keyword(ShuffleMode::DEF))])
            .format("$mode $value, $offset, $width attr-dict : type($value)"),
        Rotate "rotate" => COLLECTIVE
            .operands(&[one("value", NUMBERS)])
            .results(&[one("rotateResult", NUMBERS).same_as("value"), one("valid", I1)])
            .attrs(&[required_attr("offset", AttrKind::I32), required_attr("width", AttrKind::I32)])
            .format("$value, $offset, $width attr-dict : type($value)")
            .verify(verify::rotate),
        SubgroupBroadcast "subgroup_broadcast" => COLLECTIVE
            .operands(&[one("src", ANY).same_as("result"), optional("lane", I32)])
            .results(&[one("result", ANY)])
            .attrs(&[required_attr("broadcast_type", AttrKind::keyword(Broadcast::DEF))])
            .format("$src, $broadcast_type {$lane} attr-dict : type($result)")
            .verify(verify::broadcast),
        SubgroupReduce "subgroup_reduce" => COLLECTIVE
            .operands(&[one("value", NUMBERS)])
            .results(&[one("result", NUMBERS).same_as("value")])
            .attrs(&[
                required_attr("op", AttrKind::keyword(Reduction::DEF)),
                UNIFORM,
                optional_attr("cluster_size", AttrKind::I32),
                optional_attr("cluster_stride", AttrKind::I32),
            ])
            .directives(syntax::DIRECTIVES)
            .format(
                "@reduction $value {uniform $uniform} @cluster attr-dict \
                 : functional-type(operands, results)",
            )
            .verify(verify::subgroup_reduce),
        AllReduce "all_reduce" => COLLECTIVE
            .operands(&[one("value", NUMBER)])
            .results(&[one("result", NUMBER).same_as("value")])
            .attrs(&[optional_attr("op", AttrKind::keyword(Reduction::DEF)), UNIFORM])
            .regions(&[region("body", Blocks::Any)])
            .with(Traits::ISOLATED)
            .directives(syntax::DIRECTIVES)
            .format(
                "@reduction $value {uniform $uniform} @combiner attr-dict \
                 : functional-type(operands, results)",
            )
            .verify(verify::all_reduce),
        Yield "yield" => OpDef::new(Effects::Control)
            .operands(&[many("values", ANY)])
            .with(Traits::TERMINATOR)
            .parents(&[OpKind::Gpu(Gpu::AllReduce)])
            .format("attr-dict {$values : type($values)}"),
        Printf "printf" => OpDef::new(Effects::Observable)
            .operands(&[many("args", PRINTABLE)])
            .attrs(&[required_attr("format", AttrKind::STRING)])
            .format("$format attr-dict{, $args : type($args)}")
            .verify(verify::printf),

        Alloc "alloc" => asynchronous(Effects::Allocates)
            .operands(&[AFTER, many("dynamicSizes", INDEX), many("symbolOperands", INDEX)])
            .results(&[one("memref", RANKED_MEMREF), DONE])
            .attrs(&[optional_attr("hostShared", AttrKind::UNIT)])
            .format(
                "@async {host_shared $hostShared} ($dynamicSizes){[$symbolOperands]} attr-dict \
                 : type($memref)",
            )
            .verify(verify::alloc),
        /// Does nothing: memory is freed after its last use.
        Dealloc "dealloc" => asynchronous(Effects::Observable)
            .operands(&[AFTER, one("memref", RANKED_MEMREF)])
            .format("@async $memref attr-dict : type($memref)"),
        Memcpy "memcpy" => asynchronous(Effects::Memory)
            .operands(&[AFTER, one("dst", RANKED_MEMREF).written(), one("src", RANKED_MEMREF).read()])
            .format("@async $dst, $src : type($dst), type($src) attr-dict")
            .verify(verify::memcpy),
        Memset "memset" => asynchronous(Effects::Memory)
            .operands(&[AFTER, one("dst", RANKED_MEMREF).written(), one("value", ANY).element_of("dst")])
            .format("@async $dst, $value : type($dst), type($value) attr-dict"),
        Wait "wait" => asynchronous(Effects::Observable)
            .operands(&[AFTER])
            .format("@async attr-dict"),
        /// Does nothing: a launch can reach any memory.
        HostRegister "host_register" => REGISTRATION,
        HostUnregister "host_unregister" => REGISTRATION,
        /// Does nothing: the runtime chooses the device.
        SetDefaultDevice "set_default_device" => OpDef::new(Effects::Observable)
            .operands(&[one("devIndex", I32)])
            .format("attr-dict $devIndex"),
    }
}

impl Gpu {
    /// Whether the threads of a block or a subgroup meet in this op.
    pub fn is_collective(self) -> bool {
        use Gpu::*;
        matches!(self, Barrier | Shuffle | Rotate | SubgroupBroadcast | SubgroupReduce | AllReduce)
    }
}

/// Reading a `gpu.launch` or a `gpu.launch_func`.
impl Operation {
    /// The sizes of the grid, then those of a block, each along x, y and z.
    pub fn launch_sizes(&self) -> [Value; 6] {
        std::array::from_fn(|at| self.group(1 + at)[0])
    }

    /// The bytes of dynamic shared memory that each block gets, as an `i32`.
    pub fn dynamic_shared_size(&self) -> Option<Value> {
        self.group(10).first().copied()
    }

    /// What a `gpu.launch_func` passes to its kernel.
    fn kernel_operands(&self) -> &[Value] {
        self.group(11)
    }
}

impl Module {
    /// The workgroup and the private attributions of a `gpu.launch` or a `gpu.func`.
    pub fn attributions(&self, op: Op) -> [&[Value]; 2] {
        let args = self.blocks(op).next().map_or(&[][..], |entry| &self[entry].args);
        let own = self[op].function_type().filter(|_| !self[op].is(Gpu::Launch));
        let all = args.get(own.map_or(LAUNCH_ARGS, |ty| ty.inputs.len())..).unwrap_or_default();
        let shared = self[op].attrs.int(WORKGROUP_COUNT).unwrap_or(0);
        all.split_at(shared.clamp(0, all.len() as i64) as usize).into()
    }
}

/// A `gpu.launch` with these sizes, whose body has `workgroup_count` workgroup attributions.
pub fn new_launch(
    after: &[Value],
    sizes: [Value; 6],
    shared_size: Option<Value>,
    body: Region,
    workgroup_count: usize,
) -> NewOp {
    let no_clusters = NewOp::new(Gpu::Launch).group(after).operands(&sizes).group(&[]).group(&[]);
    let launch = no_clusters.group(&[]).group(shared_size.as_slice()).region(body);
    match workgroup_count {
        0 => launch,
        count => launch.attr(WORKGROUP_COUNT, Attr::i64(count as i64)),
    }
}
