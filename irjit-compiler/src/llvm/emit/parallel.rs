//! `irjit.parallel`, whose body becomes a function for the runtime to call on its threads.

use super::World;
use super::prelude::*;
use crate::analysis::roots::may_alias;
use crate::analysis::uses::captures;
use irjit_abi::call::Status;

impl<'c> Emitter<'c> {
    pub(super) fn thread_count(&self) -> Val<'c> {
        match self.frame.world {
            World::Runtime => self.import_for(self.i64(), RuntimeFn::ThreadCount.name(), &[]),
            _ => self.word(1),
        }
    }

    pub(super) fn parallel(&mut self, id: Op) -> Emitted<'c> {
        let irjit::Parallel { count, grain, wake, .. } = irjit::Parallel::of(self.ir, id);
        let [count, grain, wake] = [count, grain, wake].map(|value| self.one(value));
        let (run, done) = (self.label(), self.label());
        self.branch(self.cmp_imm(Cmp::SGT, count, 0), run, done);
        self.start(run);
        if self.has_runtime() {
            let captured = captures(self.ir, id);
            let mut passed = self.parts_of_all(&captured);
            passed.retain(|&part| !self.is_constant(part));
            let passed = self.to_passed(&passed);
            let body = self.outline(id, &captured, &passed)?;
            let packed = self.aggregate(&passed);
            let memory = self.stack(self.size_of(packed.get_type()), 8);
            self.store(packed, memory, 8);
            let task = self.task(id, body, packed.get_type());
            let task = self.pointer_to(task);

            let (alone, shared) = (self.label(), self.label());
            let half = self.binary_imm(Opcode::LShr, count, 1);
            self.branch(self.cmp(Cmp::SLT, half, grain), alone, shared);
            self.start(alone);
            let args = [self.frame.context, memory, self.word(0), count];
            self.propagate(self.call_for(self.i32(), task, &args));
            self.goto(done);

            self.start(shared);
            let args = [self.frame.context, task, memory, count, grain, wake];
            self.propagate(self.import_for(self.i32(), RuntimeFn::ParallelLoop.name(), &args));
        } else {
            self.straight_block(self.ir.body(id), &[self.word(0), count])?;
        }
        self.goto(done);
        self.start(done);
        Ok(vec![])
    }

    /// The body as a function of the context, its range, and the parts of `captured` that are
    /// `passed`. The others are constants.
    fn outline(
        &mut self,
        id: Op,
        captured: &[Value],
        passed: &[Val<'c>],
    ) -> Result<Function<'c>, Error> {
        const FIXED: usize = 3;
        let args = [&[self.null(), self.word(0), self.word(0)], passed].concat();
        let function = self.declare_private(
            &self.with_line("irjit.body", id),
            self.type_of_call(&args, Some(self.i32())),
        );
        if let Some(owner) = self.owner(id) {
            self.count_frame_to(owner, function);
        }
        // A frame that needs a check must not be part of the function that makes the check.
        if self.stack_for_body(id).is_some() {
            self.rate(function, id);
        } else {
            self.mark(function, "alwaysinline");
        }
        let (mut next, mut parts) = (FIXED, Vec::new());
        for &value in captured {
            for (at, &part) in self.parts(value).iter().enumerate() {
                if self.is_constant(part) {
                    parts.extend(self.to_passed(&[part]));
                    continue;
                }
                if at == 1 && self.is_apart(value, captured, id) {
                    self.mark_no_alias(function, next);
                }
                parts.extend(function.get_nth_param(next as u32));
                next += 1;
            }
        }
        self.inside(function, World::Runtime, |this, params| {
            this.define(captured, &this.received(&this.ir.types(captured), &parts));
            for bound in &params[1..FIXED] {
                this.intrinsic_for(None, "assume", &[], &[this.cmp_imm(Cmp::SGE, *bound, 0)]);
            }
            this.straight_block(this.ir.body(id), &params[1..FIXED])?;
            this.ret(Some(this.status(Status::Ok)));
            Ok(function)
        })
    }

    /// Whether the body of `id` reaches the memory behind `value` through that value alone.
    fn is_apart(&self, value: Value, captured: &[Value], id: Op) -> bool {
        let aliases = |&other: &Value| {
            other != value && self.ty(other).is_memref() && may_alias(self.ir, value, other)
        };
        let reaches_further = |op: Op| {
            let op = &self.ir[op];
            let loads_memref = op.is(MemRef::Load) && self.ty(op.result()).is_memref();
            loads_memref
                || matches!(op.kind, OpKind::Func(_) | OpKind::Llvm(_))
                || matches!(op.kind, OpKind::MemRef(MemRef::AtomicRmw | MemRef::GenericAtomicRmw))
                || (op.is(MemRef::GetGlobal) && aliases(&op.result()))
        };
        self.ty(value).is_memref()
            && !captured.iter().any(aliases)
            && !self.ir.walk(id).any(reaches_further)
    }

    fn owner(&self, id: Op) -> Option<Op> {
        self.ir.ancestors(id).find(|&op| self.ir[op].is(Func::Func))
    }

    /// The body takes at most what the function around it would with the body in it.
    fn stack_for_body(&self, id: Op) -> Option<u64> {
        self.graph.checked_stack(self.owner(id)?)
    }

    /// The [`ParallelFn`](irjit_abi::symbol::ParallelFn) that unpacks its captures for `body`.
    fn task(&mut self, id: Op, body: Function<'c>, captures: Ty<'c>) -> Function<'c> {
        let params = [self.ptr(), self.ptr(), self.i64(), self.i64()];
        let function = self.declare_private(
            &self.with_line("irjit.task", id),
            self.function_type(&params, Some(self.i32()), false),
        );
        let checked = self.stack_for_body(id);
        match self.owner(id).filter(|_| checked.is_none()) {
            Some(owner) => {
                self.count_frame_to(owner, function);
                self.rate(function, id);
            }
            None => self.code.set_effort(function, Effort::Scheduled),
        }
        self.inside(function, World::Runtime, |this, params| {
            if this.graph.checks_stack {
                this.find_stack_limit();
            }
            if let Some(bytes) = checked {
                this.require_stack(bytes);
            }
            let passed = this.fields(this.load(captures, params[1], 8));
            this.ret(this.call(body, &[&[params[0], params[2], params[3]], &passed[..]].concat()));
        });
        function
    }
}
