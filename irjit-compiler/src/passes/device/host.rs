//! The host's side of a kernel: what it passes, and when it takes the device's form.

use super::outline::{Outlined, restate_type};
use super::{Obstacle, block};
use crate::analysis::effects::written_operands;
use crate::analysis::flow::Flow;
use crate::prelude::*;
use irjit_abi::device::MAX_WORDS;

/// What a kernel does with an argument, in the order of an `irjit.launch`'s operands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    /// It is a number, or a memref whose elements are not touched.
    None,
    Read,
    Written,
}

/// How the host comes by an argument.
#[derive(Clone, Copy)]
enum Source {
    Value(Value),
    /// All the memory behind this memref, as one row.
    Memory(Value),
    /// Where in that row the memref begins.
    Start(Value),
}

/// How to run a kernel in place of its launch.
pub(super) struct Call {
    kernel: usize,
    arguments: Vec<(Access, Source)>,
    globals: Vec<Op>,
    shared_bytes: i64,
}

impl Call {
    /// Also sorts the kernel's arguments by their access.
    pub fn of(module: &mut Module, outlined: &Outlined, kernel: usize) -> Result<Self, Obstacle> {
        let (function, entry) = (outlined.kernel.function, module.body(outlined.kernel.function));
        let uses = Uses::of(module, function);
        let mut arguments = Vec::new();
        for (arg, &value) in module[entry].args.clone().into_iter().zip(&outlined.captured) {
            if uses.measured.contains(&arg) {
                let [memory, start] = view_whole_memory(module, entry, arg);
                arguments.push((arg, Access::None, Source::Value(value)));
                arguments.push((memory, uses.access(arg).max(Access::Read), Source::Memory(value)));
                arguments.push((start, Access::None, Source::Start(value)));
            } else {
                arguments.push((arg, uses.access(arg), Source::Value(value)));
            }
        }
        arguments.sort_by_key(|it| it.1);
        module[entry].args = arguments.iter().map(|it| it.0).collect();
        restate_type(module, function);
        if arguments.iter().map(|it| most_words(module.ty(it.0))).sum::<u64>() > MAX_WORDS as u64 {
            return Err(Obstacle::at(&module[function], "a launch that takes in more than 4 KiB"));
        }
        Ok(Self {
            kernel,
            arguments: arguments.into_iter().map(|(_, access, source)| (access, source)).collect(),
            globals: outlined.globals.clone(),
            shared_bytes: outlined.shared_bytes,
        })
    }

    /// Builds the choice between the kernel and `launch`.
    pub fn double(self, b: &mut Builder, launch: Op) {
        self.globals.iter().for_each(|&op| b.append(op));
        let kernel = self.kernel;
        let asks =
            NewOp::new(Irjit::UsesDevice).with(irjit::UsesDevice::kernel, kernel).result(Type::I1);
        let uses_device = b.value(asks);
        let (mut conditions, mut groups) = (Vec::new(), [(); 3].map(|()| Values::new()));
        for (access, source) in self.arguments {
            let value = source.build(b, &mut conditions);
            if access == Access::Written {
                // On the CPU, a write to a constant fails if it happens, and at its own line.
                let holds = b.cast(Irjit::IsWritable, value, Type::I1);
                conditions
                    .push(Condition { holds, otherwise: "a launch that may write a constant" });
            }
            groups[access as usize].push(value);
        }
        let on_device = |b: &mut Builder| {
            let mut sizes = b[launch].launch_sizes().to_vec();
            sizes.push(block::total_bytes(b, launch, self.shared_bytes));
            let call = NewOp::new(Irjit::Launch).with(irjit::Launch::kernel, kernel).group(&sizes);
            b.values(groups.iter().fold(call, |call, group| call.group(group)))
        };
        let on_cpu = |b: &mut Builder| {
            conditions.iter().for_each(|condition| condition.report(b, launch));
            b.append(launch);
            Values::new()
        };
        let all: Vec<_> = conditions.iter().map(|it| it.holds).chain([uses_device]).collect();
        let condition = b.all(&all);
        b.if_else(condition, on_device, on_cpu);
    }
}

/// What must hold at run time for the device to take a launch.
struct Condition {
    holds: Value,
    /// What the launch is if it does not: a noun phrase.
    otherwise: &'static str,
}

impl Condition {
    /// A launch without threads runs nowhere, so nothing stands in for the device.
    fn report(&self, b: &mut Builder, launch: Op) {
        let sizes = b[launch].launch_sizes().to_vec();
        let mut tests: Vec<_> =
            sizes.iter().map(|&it| b.cmp_imm(IntPredicate::Ne, it, 0)).collect();
        tests.push(b.not(self.holds));
        let stands_in = b.all(&tests);
        b.if_then(stands_in, |b| stay_on_cpu(b, self.otherwise));
    }
}

/// Makes the call fail here if a device was asked for, since none can run `what`.
pub(super) fn stay_on_cpu(b: &mut Builder, what: &str) {
    b.build(NewOp::new(Irjit::StaysOnCpu).with(irjit::StaysOnCpu::what, what.into()));
}

impl Source {
    /// Adds to `conditions` what must hold for the device to take the value.
    fn build(self, b: &mut Builder, conditions: &mut Vec<Condition>) -> Value {
        match self {
            Self::Value(value) => value,
            Self::Start(memref) => b.capacity(memref)[0],
            Self::Memory(memref) => {
                let (capacity, zero, one) = (b.capacity(memref), b.index(0), b.index(1));
                let (shift, count) = (b.sub(zero, capacity[0]), b.add(capacity[0], capacity[1]));
                // An argument with gaps has no capacity, and only the runtime knows what it lends.
                conditions.push(Condition {
                    holds: b.cmp(IntPredicate::Sgt, count, zero),
                    otherwise: "a launch that reinterprets an argument which has gaps or is empty",
                });
                let view = NewOp::new(Irjit::View).operands(&[memref, shift, zero]);
                let ty = row_type(b.ty(memref));
                b.value(view.group(&[count]).group(&[one]).result(ty))
            }
        }
    }
}

fn row_type(memref: &Type) -> Type {
    memref.with_shape(&[Extent::Dynamic])
}

/// Makes `arg` a view of two new arguments, which it gives: [`Source::Memory`] and [`Source::Start`].
fn view_whole_memory(module: &mut Module, entry: Block, arg: Value) -> [Value; 2] {
    let ty = module.ty(arg).clone();
    let [memory, start] = [row_type(&ty), Type::Index].map(|ty| module.add_argument(entry, ty));
    let ops = module.take_ops(entry);
    let span = module[ops[0]].span;
    let mut b = Builder::new(module, entry, span);
    let (offset, sizes, strides) = (b.offset(arg), b.sizes(arg), b.strides(arg));
    let view = NewOp::new(Irjit::View).operands(&[memory, start, offset]);
    let map = ValueMap::from_iter([(arg, b.value(view.group(&sizes).group(&strides).result(ty)))]);
    for op in ops {
        b.substitute(op, &map);
        b.append(op);
    }
    [memory, start]
}

/// An upper bound on the parameters that a value of this type takes.
fn most_words(ty: &Type) -> u64 {
    ty.byte_size().map_or(2 + 2 * ty.rank() as u64, |bytes| bytes / 8 + 1)
}

/// The memrefs of a kernel, by what may happen to them or to a view of them.
struct Uses {
    touched: FxHashSet<Value>,
    written: FxHashSet<Value>,
    /// A view that may leave the memref, such as a `reinterpret_cast`, asks what lies around it.
    measured: FxHashSet<Value>,
}

impl Uses {
    fn of(module: &Module, function: Op) -> Self {
        let flow = Flow::of(module, function);
        let ops = || module.walk(function).map(|op| &module[op]);
        let accesses = ops().flat_map(|op| op.slotted_operands());
        let touched = accesses.filter(|(slot, _)| matches!(slot.role, Role::Read | Role::Written));
        Self {
            touched: flow.before(touched.map(|(_, memref)| memref)),
            written: flow.before(ops().flat_map(|op| written_operands(module, op))),
            measured: flow.before(
                ops()
                    .filter(|op| op.is(Irjit::Capacity))
                    .map(|op| irjit::OfMemref::of(module, op).source),
            ),
        }
    }

    fn access(&self, value: Value) -> Access {
        match value {
            _ if self.written.contains(&value) => Access::Written,
            _ if self.touched.contains(&value) => Access::Read,
            _ => Access::None,
        }
    }
}
