//! Translates the core ops to LLVM IR that has no poison and no undefined behaviour.
//!
//! An IR value becomes a few LLVM values, its parts (`types`). Every function is emitted in the
//! private convention; `packed` adds the ways in and out for Rust, and `c_abi` those for C.

mod arith;
mod atomic;
mod c_abi;
mod c_extension;
mod c_header;
mod c_values;
mod call;
mod call_graph;
mod control;
mod convert;
#[cfg(feature = "cuda")]
pub(super) mod device;
mod globals;
mod heap;
mod libc;
mod llvm_dialect;
mod math;
mod memory;
mod packed;
mod parallel;
mod print;
mod trap;
mod types;
mod vector;
mod view;
mod wide;

pub(super) use c_header::header;
pub(super) use call_graph::{CallGraph, MeasuredFrames};

/// What every part of the emitter is written with.
mod prelude {
    pub(super) use super::view::View;
    pub(super) use super::{Emitted, Emitter, Parts};
    pub(super) use crate::Error;
    pub(super) use crate::llvm::code::*;
    pub(super) use crate::llvm::effort::Effort;
    pub(super) use crate::ops::{OpView, arith, cf, complex, func, irjit, llvm, math};
    pub(super) use crate::ops::{memref, scf, vector};
    pub(super) use crate::prelude::{FxHashMap, FxHashSet};
    pub(super) use irjit_abi::symbol::RuntimeFn;
    pub(super) use irjit_abi::trap::TrapKind;
    pub(super) use irjit_ir::dialects::*;
    pub(super) use irjit_ir::ir::*;
}

use crate::Unit;
use crate::llvm::partition::CodegenUnit;
use crate::pass::Job;
use irjit_abi::artifact::Global;
use irjit_abi::symbol::LINE_INFIX;
use irjit_abi::trap::Trap;
use irjit_ir::{Diagnostic, Span};
use prelude::*;

/// The LLVM values that stand for some IR values, one value's after another's.
type Parts<'c> = Vec<Val<'c>>;

/// The parts of an op's results.
type Emitted<'c> = Result<Parts<'c>, Error>;

/// What an artifact holds beside its objects.
#[derive(Default)]
pub(super) struct Tables {
    pub traps: Vec<Trap>,
    pub globals: Vec<Global>,
    /// The device's code, which the object holds as data.
    pub ptx: Vec<u8>,
    /// The function of each of the device's kernels, by its number.
    #[cfg(feature = "cuda")]
    pub kernels: Vec<Op>,
}

/// For each LLVM function whose frame the stack checks count, the function that they count it to.
type FrameOwners = FxHashMap<String, Op>;

/// The part of a module that one object holds.
#[derive(Clone, Copy)]
pub(super) struct Share<'a> {
    pub earlier: &'a [CodegenUnit],
    pub own: &'a CodegenUnit,
    /// Whether no other object calls into it.
    pub is_last: bool,
}

/// What stands behind the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum World {
    /// irjit's runtime: there is a context, and a failed check returns.
    Runtime,
    /// Only libc: a failed check aborts, and a function value is a C function pointer.
    C,
    /// Nothing: this is a thread of a CUDA device, which a failed check ends.
    #[cfg(feature = "cuda")]
    Device,
}

/// The state of the LLVM function that is being filled.
struct Frame<'c> {
    world: World,
    /// The call's context, which is null where there is no runtime.
    context: Val<'c>,
    values: FxHashMap<Value, Parts<'c>>,
    /// The block that returns a failure, once one is needed.
    failed: Option<Label<'c>>,
}

/// Dereferences to the [`Code`] that it writes.
struct Emitter<'c> {
    code: Code<'c>,
    ir: &'c Module,
    job: &'c Job<'c>,
    symbols: FxHashMap<Name, Op>,
    graph: &'c CallGraph,
    tables: Tables,
    frame_owners: FrameOwners,
    trap_numbers: FxHashMap<Trap, usize>,
    /// The functions in the private convention that something has asked for.
    functions: FxHashMap<(Op, World), Function<'c>>,
    /// Those of them that have no body yet.
    pending: Vec<(Op, World)>,
    /// The function that C knows for each one that it defines, calls or points to.
    c_functions: FxHashMap<Op, Function<'c>>,
    wide_functions: FxHashMap<wide::Form, Function<'c>>,
    /// The record of each function whose address is taken.
    records: FxHashMap<Op, Val<'c>>,
    /// The storage and the first byte of each global that is used.
    globals: FxHashMap<Op, [Val<'c>; 2]>,
    #[cfg(feature = "cuda")]
    device: device::State<'c>,
    frame: Frame<'c>,
    /// The source of what is being emitted, which a failed check names.
    span: Span,
}

impl<'c> std::ops::Deref for Emitter<'c> {
    type Target = Code<'c>;

    fn deref(&self) -> &Code<'c> {
        &self.code
    }
}

/// Fills `code` with a share of the module. It adds to the `tables` of a device and of other shares.
pub(super) fn translate<'c>(
    ir: &'c Module,
    job: &'c Job<'c>,
    graph: &'c CallGraph,
    share: Share,
    mut code: Code<'c>,
    tables: &mut Tables,
) -> Result<(Code<'c>, FrameOwners), Error> {
    if let Some(origin) = &job.options.line_tables {
        code.begin_line_tables(origin);
    }
    let mut emitter = Emitter::new(ir, job, code, graph, std::mem::take(tables));
    let outcome = emitter.share(share);
    *tables = emitter.tables;
    outcome?;
    emitter.code.add_line_tables(|symbol| name_for_debugger(symbol, job));
    Ok((emitter.code, emitter.frame_owners))
}

/// A function's name in the IR. One that the compiler has made is called as the kernel is.
fn name_for_debugger(symbol: &str, job: &Job) -> String {
    let written = symbol.strip_prefix("mlir.").and_then(|name| name.split(LINE_INFIX).next());
    match (written.filter(|name| !name.starts_with("irjit.")), job.unit) {
        (Some(name), _) | (None, Unit::Entry(name)) => name.to_owned(),
        (None, Unit::Library) => symbol.to_owned(),
    }
}

impl<'c> Emitter<'c> {
    fn new(
        ir: &'c Module,
        job: &'c Job<'c>,
        code: Code<'c>,
        graph: &'c CallGraph,
        tables: Tables,
    ) -> Self {
        let world = if job.unit == Unit::Library { World::C } else { World::Runtime };
        Self {
            frame: Frame {
                world,
                context: code.null(),
                values: FxHashMap::default(),
                failed: None,
            },
            graph,
            code,
            ir,
            job,
            symbols: ir.symbols(ir.root),
            trap_numbers: tables.traps.iter().cloned().zip(0..).collect(),
            tables,
            frame_owners: FrameOwners::default(),
            functions: FxHashMap::default(),
            pending: Vec::new(),
            c_functions: FxHashMap::default(),
            wide_functions: FxHashMap::default(),
            records: FxHashMap::default(),
            globals: FxHashMap::default(),
            #[cfg(feature = "cuda")]
            device: device::State::default(),
            span: Span::default(),
        }
    }

    /// Emits the roots of `share`, and all that they ask for.
    fn share(&mut self, share: Share) -> Result<(), Error> {
        self.refuse_huge_signatures()?;
        self.link_functions(share);
        match self.job.unit {
            Unit::Entry(_) => self.entry_points(&share.own.functions)?,
            Unit::Library => self.library()?,
        }
        while let Some((function, world)) = self.pending.pop() {
            self.function_body(function, world)?;
        }
        Ok(())
    }

    /// Fills `function` by `fill`, which gets its parameters, and comes back to the present place.
    /// Where there is a runtime, the first parameter is the context.
    fn inside<T>(
        &mut self,
        function: Function<'c>,
        world: World,
        fill: impl FnOnce(&mut Self, &[Val<'c>]) -> T,
    ) -> T {
        let (place, span) = (self.builder.get_insert_block(), self.span);
        let params = self.begin(function);
        let context = if world == World::Runtime { params[0] } else { self.null() };
        let frame = Frame { world, context, values: FxHashMap::default(), failed: None };
        let outer = std::mem::replace(&mut self.frame, frame);
        let result = fill(self, &params);
        self.frame = outer;
        self.reach(span);
        if let Some(place) = place {
            self.builder.position_at_end(place);
        }
        result
    }

    /// Gives `function` the effort for the regions of `owner`. In an object for C, parallel loops are
    /// part of their functions.
    fn rate(&mut self, function: Function<'c>, owner: Op) {
        if self.job.unit != Unit::Library {
            self.code.set_effort(function, Effort::of(self.ir, owner));
        }
    }

    /// Goes on with what was written at `span`.
    fn reach(&mut self, span: Span) {
        self.span = span;
        if span != Span::default() {
            self.note_place(|| self.job.program.source.position_in_text(span));
        }
    }

    fn has_runtime(&self) -> bool {
        self.frame.world == World::Runtime
    }

    fn on_device(&self) -> bool {
        !matches!(self.frame.world, World::Runtime | World::C)
    }

    fn ty(&self, value: Value) -> &'c Type {
        self.ir.ty(value)
    }

    fn parts(&self, value: Value) -> &[Val<'c>] {
        &self.frame.values[&value]
    }

    /// The one part of a number, a vector, a function or a value of the `llvm` dialect.
    fn one(&self, value: Value) -> Val<'c> {
        self.parts(value)[0]
    }

    fn parts_of_all(&self, values: &[Value]) -> Parts<'c> {
        values.iter().flat_map(|&value| self.parts(value)).copied().collect()
    }

    /// Shares `parts` out among `values`.
    fn define(&mut self, values: &[Value], parts: &[Val<'c>]) {
        let split = self.split(&self.ir.types(values), parts);
        self.frame.values.extend(values.iter().copied().zip(split));
    }

    /// Emits an op that is not a terminator.
    fn op(&mut self, id: Op) -> Result<(), Error> {
        let op = &self.ir[id];
        self.reach(op.span);
        #[cfg(feature = "cuda")]
        if let Some(parts) = self.device_op(id)? {
            self.define(&op.results, &parts);
            return Ok(());
        }
        self.reach_line(id);
        let parts = match self.wide_form(op) {
            Some(form) => self.call_wide(id, form)?,
            None => self.in_line(id)?,
        };
        self.define(&op.results, &parts);
        Ok(())
    }

    fn in_line(&mut self, id: Op) -> Emitted<'c> {
        let op = &self.ir[id];
        Ok(match op.kind {
            OpKind::Arith(kind) => self.arith(kind, op)?,
            OpKind::Math(kind) => self.math(kind, op),
            OpKind::Scf(kind) => self.structured(kind, op)?,
            OpKind::Func(kind) => self.func(kind, op)?,
            OpKind::MemRef(kind) => self.memref(kind, op)?,
            OpKind::Vector(kind) => self.vector_op(kind, op)?,
            OpKind::Irjit(Irjit::Parallel) => self.parallel(id)?,
            OpKind::Irjit(kind) => self.irjit(kind, op)?,
            OpKind::Gpu(Gpu::Printf) => self.printf(op),
            OpKind::Llvm(_) => self.llvm_op(op)?,
            OpKind::Complex(Complex::Create) => self.parts_of_all(&op.operands),
            OpKind::Complex(Complex::Re) => {
                vec![self.parts(complex::Function::of(self.ir, op).lhs)[0]]
            }
            OpKind::Complex(Complex::Im) => {
                vec![self.parts(complex::Function::of(self.ir, op).lhs)[1]]
            }
            OpKind::Ub(Ub::Poison) => self.zero(self.ty(op.result())),
            _ => return Err(self.not_core(op)),
        })
    }

    fn irjit(&mut self, kind: Irjit, op: &'c Operation) -> Emitted<'c> {
        Ok(match kind {
            Irjit::Check => {
                self.check(op);
                vec![]
            }
            Irjit::Retain => {
                self.retain(self.one(irjit::OfMemref::of(self.ir, op).source));
                vec![]
            }
            Irjit::Release => {
                self.release(self.one(irjit::OfMemref::of(self.ir, op).source));
                vec![]
            }
            Irjit::IsUnique => {
                vec![self.is_unique(self.one(irjit::OfMemref::of(self.ir, op).source))]
            }
            Irjit::StoreFence => {
                self.intrinsic_for(None, "x86.sse.sfence", &[], &[]);
                vec![]
            }
            Irjit::Held => self.held(op),
            Irjit::ThreadCount => vec![self.thread_count()],
            Irjit::Intrinsic => self.named_intrinsic(op),
            _ => return self.view_op(kind, op),
        })
    }

    fn not_core(&self, op: &Operation) -> Error {
        let line = self.job.program.source.position(op.span).line;
        Error::Internal(format!("no pass lowered `{}` from line {line}", op.kind))
    }

    /// The error for something at the present place that cannot be compiled as asked.
    fn refuse(&self, message: impl Into<String>) -> Error {
        Error::Refused(Box::new(Diagnostic::unsupported(self.span, message)))
    }
}
