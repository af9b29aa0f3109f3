//! Kernels for a CUDA device, and the host's calls of them, as [`irjit_abi::device`] lays down.
//!
//! A kernel's pointers are all generic here. It is one function, so LLVM finds their address spaces.

mod launch;
mod loads;
mod ops;
mod words;

use super::call_graph::CallGraph;
use super::prelude::*;
use super::{Tables, World};
use crate::analysis::races::{Races, is_exchange};
use crate::analysis::roots::may_alias;
use crate::cuda::{Kernel, MOST_THREADS};
use crate::pass::Job;
use inkwell::attributes::AttributeLoc;
use inkwell::module::Linkage;
use irjit_abi::device::{Failure, LEADING_PARAMETERS};
use std::collections::BTreeMap;
use std::mem::offset_of;

/// LLVM's number for the calling convention of an `.entry`.
const PTX_KERNEL: u32 = 71;

/// What the emitter knows beyond the CPU's needs.
#[derive(Default)]
pub(super) struct State<'c> {
    /// On the host: the constant that holds the PTX, once it is needed.
    ptx: Option<Val<'c>>,
    races: Races,
    /// For each number of values, the block that reports a trap with so many.
    reporters: FxHashMap<usize, Join<'c>>,
}

/// The kernels that the host launches, each with whether its arguments' elements may change.
pub(in crate::llvm) struct Launched(BTreeMap<usize, Vec<bool>>);

impl Launched {
    pub fn of(ir: &Module) -> Self {
        let mut kernels = BTreeMap::new();
        for op in ir.walk(ir.root).map(|op| &ir[op]).filter(|op| op.is(Irjit::Launch)) {
            let irjit::Launch { values, read, written, .. } = irjit::Launch::of(ir, op);
            let is_shared = |&it: &Value| written.iter().any(|&other| may_alias(ir, it, other));
            let changing = values.iter().map(|_| false).chain(read.iter().map(is_shared));
            let changing: Vec<_> = changing.chain(written.iter().map(|_| true)).collect();
            let known = kernels.entry(launch::kernel_number(op)).or_insert(changing.clone());
            known.iter_mut().zip(changing).for_each(|(known, more)| *known |= more);
        }
        Self(kernels)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// Fills `code` with the kernels. `job` is the device's, and `kernels` are the host's.
pub(in crate::llvm) fn translate<'c>(
    ir: &'c Module,
    job: &'c Job<'c>,
    kernels: &[Kernel],
    launched: &Launched,
    graph: &'c CallGraph,
    code: Code<'c>,
) -> Result<(Code<'c>, Tables), Error> {
    let mut emitter = Emitter::new(ir, job, code, graph, Tables::default());
    for (&number, changing) in &launched.0 {
        emitter.kernel(&kernels[number], changing)?;
    }
    Ok((emitter.code, emitter.tables))
}

impl<'c> Emitter<'c> {
    fn kernel(&mut self, kernel: &Kernel, changing: &[bool]) -> Result<(), Error> {
        let (ir, id) = (self.ir, kernel.function);
        let args = &ir[ir.body(id)].args;
        let changed = args.iter().zip(changing).filter(|it| *it.1).map(|it| *it.0);
        let races = Races::of(ir, id, &changed.collect::<Vec<_>>());
        (self.symbols, self.device) =
            (ir.symbols(kernel.root), State { races, ..State::default() });

        let (mut params, mut unchanging) = (vec![self.ptr(); LEADING_PARAMETERS], Vec::new());
        for (&arg, &changes) in args.iter().zip(changing) {
            unchanging.extend((self.ty(arg).is_memref() && !changes).then_some(params.len()));
            params.extend(self.word_types(self.ty(arg)));
        }
        let function = self.declare(ir[id].symbol_name(), self.function_type(&params, None, false));
        function.set_call_conventions(PTX_KERNEL);
        self.mark(function, "convergent");
        self.limit_threads(function, kernel.block.unwrap_or([MOST_THREADS, 1, 1]));
        // Written memory is never `noalias`: LLVM would move its accesses across barriers.
        for param in unchanging {
            self.mark_no_alias(function, param);
            function
                .add_attribute(AttributeLoc::Param(param as u32), self.attribute("readonly", 0));
        }
        self.inside(function, World::Device, |this, params| {
            let mut words = params[LEADING_PARAMETERS..].iter().copied();
            let parts: Parts =
                args.iter().flat_map(|&it| this.unpack(this.ty(it), &mut words)).collect();
            this.region(ir[id].regions[0], &parts, &[])?;
            this.ret(None);
            Ok(())
        })
    }

    /// Keeps a kernel to so few registers that such a thread block fits. LLVM 21 changed how to say it.
    fn limit_threads(&self, function: Function<'c>, block: [i64; 3]) {
        let count = block.iter().fold(1_i64, |count, &size| count.saturating_mul(size));
        let count = count.clamp(1, MOST_THREADS);
        let attribute = self.context.create_string_attribute("nvvm.maxntid", &count.to_string());
        function.add_attribute(AttributeLoc::Function, attribute);
        let name = self.context.metadata_string("maxntidx");
        let fields =
            [self.pointer_to(function).into(), name.into(), self.int(self.i32(), count).into()];
        _ = self
            .module
            .add_global_metadata("nvvm.annotations", &self.context.metadata_node(&fields));
    }

    fn leading_parameter(&self, at: u32) -> Val<'c> {
        self.function().get_nth_param(at).expect("a kernel has its leading parameters")
    }

    /// Ends the thread with trap `number`. Barriers and shuffles do not wait for one that has ended.
    pub(super) fn fail_on_device(&mut self, number: usize, values: &[Val<'c>]) {
        let values = &values[..values.len().min(Failure::MAX_VALUES)];
        let record = [&[self.word(number as i64 + 1)], values].concat();
        let reporter = self.device.reporters.get(&values.len()).cloned();
        let reporter = reporter.unwrap_or_else(|| self.device_reporter(&record));
        self.jump(&reporter, &record);
        self.device.reporters.insert(values.len(), reporter);
    }

    /// A block that takes the words of a [`Failure`], and writes them if no other thread has.
    fn device_reporter(&self, record: &[Val<'c>]) -> Join<'c> {
        const _: () = assert!(offset_of!(Failure, trap) == 0 && offset_of!(Failure, values) == 8);
        let (place, reporter) = (self.here(), self.join_like(record));
        let (first, done) = (self.label(), self.label());
        let record = self.enter(&reporter);
        let (claim, one) = (self.leading_parameter(0), self.int(self.i32(), 1));
        let swap = inkwell::AtomicRMWBinOp::Xchg;
        let before = self.update_atomic(swap, claim, one, AtomicOrdering::Monotonic);
        self.branch(self.is_zero(before), first, done);
        self.start(first);
        self.store_words(&record, self.leading_parameter(1));
        self.goto(done);
        self.start(done);
        self.ret(None);
        self.builder.position_at_end(place);
        reporter
    }

    /// In each round of a loop with no known end: polls, if it might be waiting for another thread.
    pub(super) fn poll_on_device(&mut self, repeated: Op) {
        let waits = |id: Op| {
            let op = &self.ir[id];
            self.device.races.deciding.contains(&id) || op.is(Irjit::Barrier) || is_exchange(op)
        };
        if self.ir.walk(repeated).any(waits) {
            self.quit_if_failed();
        }
    }

    /// Before `op`: polls, if it is a loop that might never end on what a failed thread left undone.
    /// That thread had failed by the time that this one could tell, so once is enough.
    fn poll_before(&self, op: &Operation) {
        let may_not_end = match op.kind {
            OpKind::Scf(Scf::For) => {
                scf::For::of(self.ir, op).range().iter().any(|&it| self.ir.constant(it).is_none())
            }
            OpKind::Scf(Scf::While) => true,
            _ => op.regions.iter().any(|&region| self.ir[region].blocks.len() > 1),
        };
        if may_not_end && self.device.races.is_steered {
            self.quit_if_failed();
        }
    }

    fn quit_if_failed(&self) {
        let claim = self.volatile(|| self.load(self.i32(), self.leading_parameter(0), 4));
        let (place, quit) = (self.here(), self.label());
        self.builder.position_at_end(quit);
        self.ret(None);
        self.builder.position_at_end(place);
        self.expect(self.is_zero(claim), quit);
    }

    /// The array that holds all of a thread block's shared memory.
    fn shared_memory(&self) -> Val<'c> {
        const NAME: &str = "irjit_shared";
        const SHARED_SPACE: u16 = 3;
        let array = self.module.get_global(NAME).unwrap_or_else(|| {
            let array = self.module.add_global(self.bytes_type(0), Some(SHARED_SPACE.into()), NAME);
            array.set_linkage(Linkage::External);
            array.set_alignment(irjit_abi::memory::ALIGNMENT as u32);
            array
        });
        self.cast(Opcode::AddrSpaceCast, array.as_pointer_value().into(), self.ptr())
    }
}
