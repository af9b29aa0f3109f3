//! Takes codegen units through LLVM, on several threads.

use super::code::{Code, Report};
use super::emit::{self, CallGraph, MeasuredFrames, Share, Tables};
use super::library;
use super::linkage::Linkage;
use super::machine::Machine;
use super::partition::CodegenUnit;
use crate::pass::{Context, Job};
use crate::timing::Stopwatch;
use crate::{Error, OptLevel, on_threads};
use inkwell::targets::FileType;
use irjit_abi::artifact::Arch;
use irjit_ir::ir::{Module, Op};
use std::sync::{Mutex, PoisonError};
use std::thread;

/// A file of the given type for each unit, or else LLVM IR as text. `frames` stand in for their
/// estimates.
pub(super) fn compile(
    ir: &Module,
    context: &Context,
    units: &[CodegenUnit],
    file: Option<FileType>,
    mut frames: MeasuredFrames,
) -> Result<(Vec<Vec<u8>>, Tables), Error> {
    // Each round raises an estimate to a frame that exists, so there are few.
    loop {
        let graph = CallGraph::of(ir, &ir.symbols(ir.root), context.options.opt_level, &frames);
        let mut waiting: Vec<_> = (0..units.len()).collect();
        waiting.sort_by_key(|&number| units[number].size);
        let queue = Mutex::new(Queue { waiting, tables: super::device_code(ir, context)? });
        let round = Round { ir, job: context, units, file, graph, queue };
        let outputs = round.run()?;
        if outputs.iter().all(|it| it.large_frames.is_empty()) {
            let Queue { tables, .. } =
                round.queue.into_inner().unwrap_or_else(PoisonError::into_inner);
            return Ok((outputs.into_iter().map(|it| it.bytes).collect(), tables));
        }
        for &(owner, bytes) in outputs.iter().flat_map(|it| &it.large_frames) {
            let frame = match owner {
                Some(owner) => frames.functions.entry(owner).or_default(),
                None => &mut frames.helpers,
            };
            *frame = bytes.max(*frame);
        }
    }
}

/// One attempt at all units.
struct Round<'a> {
    ir: &'a Module,
    job: &'a Job<'a>,
    units: &'a [CodegenUnit],
    file: Option<FileType>,
    graph: CallGraph,
    queue: Mutex<Queue>,
}

/// A thread holds this while it emits the next unit, so traps are numbered alike in every compile.
struct Queue {
    /// The numbers of the units that no thread has taken, the largest unit's last.
    waiting: Vec<usize>,
    tables: Tables,
}

struct Output {
    bytes: Vec<u8>,
    /// The frames that outgrew their estimates, with their functions unless those are helpers.
    large_frames: Vec<(Option<Op>, u64)>,
}

impl Round<'_> {
    fn run(&self) -> Result<Vec<Output>, Error> {
        let threads = match self.units.len() {
            1 => 1,
            units => thread::available_parallelism().map_or(1, usize::from).min(units),
        };
        let work = || Vec::from_iter(std::iter::from_fn(|| self.take_next()));
        let mut done = Vec::from_iter(on_threads(threads, work).into_iter().flatten());
        done.sort_by_key(|it| it.0);
        done.into_iter().map(|it| it.1).collect()
    }

    /// Compiles a unit, and gives its number.
    fn take_next(&self) -> Option<(usize, Result<Output, Error>)> {
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let number = queue.waiting.pop()?;
        let compile = move || {
            let (earlier, own) = (&self.units[..number], &self.units[number]);
            let share = Share { earlier, own, is_last: number + 1 == self.units.len() };
            let mut clock = Stopwatch::start();
            let (machine, llvm) = (self.machine(own.level)?, inkwell::context::Context::create());
            let code = Code::new(&llvm, &machine);
            let (code, owners) =
                emit::translate(self.ir, self.job, &self.graph, share, code, &mut queue.tables)?;
            drop(queue);
            clock.lap("emit");
            self.optimise(&code, own.level)?;
            clock.lap("optimise");
            let (bytes, reports) = self.write(&code, own.level)?;
            clock.lap("generate-code");
            clock.log("llvm", self.job);
            let large_frame = |report| match report {
                Report::LargeFrame { function, bytes } => {
                    Ok((owners.get(&function).copied(), bytes))
                }
                Report::Error(message) => Err(Error::Internal(format!("LLVM: {message}"))),
            };
            let large_frames = reports.into_iter().map(large_frame).collect::<Result<_, _>>()?;
            Ok(Output { bytes, large_frames })
        };
        Some((number, compile()))
    }

    fn machine(&self, level: OptLevel) -> Result<Machine, Error> {
        Machine::new(library::open()?, &self.job.target, Linkage::of(self.job), level)
    }

    fn optimise(&self, code: &Code, level: OptLevel) -> Result<(), Error> {
        code.machine.optimise(code, level)?;
        code.avoid_odd_width_faults()?;
        code.keep_mask_registers(&self.job.target);
        if self.job.target.arch == Arch::X86_64 {
            code.keep_prologues_first();
            code.fence_sums_of_parts(level);
        }
        code.align_frames(self.job.machine.vector_bytes as u64);
        code.separate_copies_of_lines();
        Ok(())
    }

    fn write(&self, code: &Code, level: OptLevel) -> Result<(Vec<u8>, Vec<Report>), Error> {
        let Some(file) = self.file else {
            return Ok((code.module.print_to_string().to_bytes().to_vec(), Vec::new()));
        };
        let is_upset = level == OptLevel::O0 && code.upsets_fast_selector(&self.job.target);
        let careful = is_upset.then(|| self.machine(OptLevel::O1)).transpose()?;
        let machine = careful.as_ref().unwrap_or(code.machine);
        let (bytes, reports) = code.listening(|| machine.write(&code.module, file));
        Ok((bytes?, reports))
    }
}
