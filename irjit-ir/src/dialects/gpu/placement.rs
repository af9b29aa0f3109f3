//! Where the ops that only make sense for a thread may stand.
//!
//! The compiler inlines into a launch every function that has such ops, so each must be reached from
//! a launch by direct calls, and without recursion.

use super::{AddressSpace, Gpu};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::dialects::prelude::*;
use crate::dialects::{Affine, Func, MemRef, Scf};
use crate::limits::MAX_DEPTH;
use rustc_hash::FxHashMap;

/// The most ops that inlining may add to one launch.
const MAX_INLINED_OPS: usize = 1 << 18;

/// Whether `op` gives memory that the threads of a block share, if it stands in a launch.
pub fn is_shared_memory(module: &Module, op: &Operation) -> bool {
    asks_for_shared_memory(module, op)
        && module.ty(op.result()).has_identity_layout()
        && op.operands.is_empty()
}

fn asks_for_shared_memory(module: &Module, op: &Operation) -> bool {
    matches!(op.kind, OpKind::MemRef(MemRef::Alloc | MemRef::Alloca | MemRef::GetGlobal))
        && AddressSpace::of(module.ty(op.result())) == Some(AddressSpace::Workgroup)
}

/// Whether an op of this kind means nothing outside a launch.
pub fn needs_launch(kind: OpKind) -> bool {
    use Gpu::*;
    let OpKind::Gpu(op) = kind else { return false };
    op.is_collective()
        || matches!(op, ThreadId | BlockId | BlockDim | GridDim | GlobalId | DynamicSharedMemory)
        || matches!(op, LaneId | SubgroupId | NumSubgroups | SubgroupSize)
}

/// What a function or the body of a launch does, with all that it calls.
#[derive(Clone, Copy, Default)]
struct Reach {
    /// An op that needs a launch around it, and has none here.
    threaded: Option<Op>,
    /// Such an op in which threads meet.
    collective: Option<Op>,
    /// An op that needs a launch, or that gives shared memory in one.
    inlined: Option<Op>,
    launch: Option<Op>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    ops: usize,
    /// How deeply regions and calls nest.
    depth: usize,
}

struct Checker<'a> {
    module: &'a Module,
    symbols: FxHashMap<Name, Op>,
    reach: FxHashMap<Op, Reach>,
    /// The size of each function with all inlined that must be. `None` while it is being measured.
    sizes: FxHashMap<Op, Option<Size>>,
}

/// Refuses what the compiler could not put into a launch.
pub(crate) fn check_placement(module: &Module, diagnostics: &mut Diagnostics) {
    if !module.walk(module.root).any(|op| matches!(module[op].kind, OpKind::Gpu(_))) {
        return;
    }
    let symbols = module.symbols(module.root);
    let mut checker =
        Checker { module, symbols, reach: Default::default(), sizes: Default::default() };
    checker.propagate();
    if let Err(error) = module.walk(module.root).try_for_each(|op| checker.check(op)) {
        diagnostics.push(error);
    }
}

impl Checker<'_> {
    fn callee(&self, op: Op) -> Option<Op> {
        let op = &self.module[op];
        let name = op.referenced_function().or_else(|| op.attrs.get("callee")?.as_symbol());
        self.symbols.get(name?).copied()
    }

    /// The launch or else the function that `op` stands in.
    fn scope(&self, op: Op) -> Op {
        let module = self.module;
        let is_scope =
            |&it: &Op| module[it].is(Gpu::Launch) || module[it].parent == Some(module.top());
        module.ancestors(op).skip(1).find(is_scope).unwrap_or(module.root)
    }

    /// What `op` itself does, or the function that it names.
    fn reach_of(&self, op: Op) -> Reach {
        let kind = self.module[op].kind;
        let own = Reach {
            threaded: needs_launch(kind).then_some(op),
            collective: matches!(kind, OpKind::Gpu(it) if it.is_collective()).then_some(op),
            inlined: (needs_launch(kind) || is_shared_memory(self.module, &self.module[op]))
                .then_some(op),
            launch: (kind == Gpu::Launch.into()).then_some(op),
        };
        self.callee(op).and_then(|it| self.reach.get(&it).copied()).unwrap_or(own)
    }

    fn propagate(&mut self) {
        let mut pending = Vec::from_iter(self.module.walk(self.module.root));
        let mut callers = FxHashMap::<Op, Vec<Op>>::default();
        for &op in &pending {
            self.callee(op).into_iter().for_each(|it| callers.entry(it).or_default().push(op));
        }
        while let Some(op) = pending.pop() {
            let Reach { threaded, collective, inlined, launch } = self.reach_of(op);
            if inlined.or(launch).is_none() {
                continue;
            }
            let scope = self.scope(op);
            let known = self.reach.entry(scope).or_default();
            let mut grew = false;
            let fields =
                [&mut known.threaded, &mut known.collective, &mut known.inlined, &mut known.launch];
            for (known, new) in fields.into_iter().zip([threaded, collective, inlined, launch]) {
                grew |= known.is_none() && new.is_some();
                *known = known.or(new);
            }
            pending.extend(callers.get(&scope).filter(|_| grew).into_iter().flatten());
        }
    }

    fn refuse(&self, op: Op, place: impl std::fmt::Display) -> Diagnostic {
        let op = &self.module[op];
        Diagnostic::unsupported(op.span, format!("`{}` {place}", op.kind))
    }

    fn check(&mut self, id: Op) -> Result<(), Diagnostic> {
        let (module, op) = (self.module, &self.module[id]);
        if asks_for_shared_memory(module, op) && !is_shared_memory(module, op) {
            let error = self.refuse(id, "of workgroup memory with a dynamic size or a layout");
            return Err(error.with_help("use `gpu.dynamic_shared_memory`"));
        }
        let inside = self.reach.get(&id).copied().unwrap_or_default();
        if op.is(Gpu::Launch) {
            if let Some(inner) = inside.launch {
                return Err(self.refuse(inner, "inside another").with_note(op.span, "this one"));
            }
            self.size(id, 0)?;
        } else if let Some(threaded) = inside.threaded {
            if !op.is(Func::Func) {
                return Err(self.refuse(threaded, format_args!("in `{}`", op.kind)));
            }
            if op.is_public() {
                let help = format!("make `@{}` private, and call it from one", op.symbol_name());
                return Err(self.refuse(threaded, "outside a launch").with_help(help));
            }
        }
        let reach = self.reach_of(id);
        if let Some(threaded) = reach.threaded.filter(|_| op.is(Func::Constant)) {
            let error = self.refuse(threaded, "in a function that is used as a value");
            return Err(error.with_note(op.span, "it is used here"));
        }
        let Some(threaded) = reach.threaded else { return Ok(()) };
        let scope = self.scope(id);
        let mut around = module.ancestors(id).skip(1).take_while(|&it| it != scope);
        let forbids = |op: &Operation| {
            op.is(Gpu::AllReduce) || reach.collective.is_some() && !is_control_flow(op)
        };
        match around.find(|&it| forbids(&module[it])).map(|it| module[it].kind) {
            Some(kind) => {
                Err(self
                    .refuse(reach.collective.unwrap_or(threaded), format_args!("inside `{kind}`")))
            }
            None => Ok(()),
        }
    }

    /// The size of `scope`, which lies behind so many `calls`, once all is inlined that must be.
    fn size(&mut self, scope: Op, calls: usize) -> Result<Size, Diagnostic> {
        let (module, mut size) = (self.module, Size::default());
        self.sizes.insert(scope, None);
        for op in module.walk(scope) {
            size.ops += 1;
            let Some((callee, cause)) = self.callee(op).zip(self.reach_of(op).inlined) else {
                continue;
            };
            let inner = match self.sizes.get(&callee) {
                Some(Some(known)) => *known,
                Some(None) => return Err(self.refuse(cause, "in a recursive function")),
                None if calls < MAX_DEPTH => self.size(callee, calls + 1)?,
                None => Size { ops: 0, depth: MAX_DEPTH },
            };
            let depth = module.ancestors(op).take_while(|&it| it != scope).count();
            size = Size { ops: size.ops + inner.ops, depth: size.depth.max(depth + inner.depth) };
            if size.ops > MAX_INLINED_OPS || size.depth > MAX_DEPTH {
                let limits = format!("{MAX_INLINED_OPS} ops or {MAX_DEPTH} levels");
                return Err(self
                    .refuse(op, format_args!("that takes a launch beyond the limit of {limits}")));
            }
        }
        self.sizes.insert(scope, Some(size));
        Ok(size)
    }
}

/// Whether the regions of an op are only branches and loops, in which threads can meet.
fn is_control_flow(op: &Operation) -> bool {
    op.is(Scf::Forall) && op.results.is_empty()
        || matches!(
            op.kind,
            OpKind::Scf(Scf::If | Scf::For | Scf::While | Scf::IndexSwitch | Scf::ExecuteRegion)
                | OpKind::Scf(Scf::Parallel)
                | OpKind::Affine(Affine::If | Affine::For | Affine::Parallel)
                | OpKind::MemRef(MemRef::AllocaScope)
        )
}
