//! Failed checks, and the ways out of a call that has failed.

use super::prelude::*;
use irjit_abi::call::{Context as CallContext, Status};
use irjit_abi::symbol::{IMAGE, TRAP_VALUES};
use irjit_abi::trap::Trap;
use std::mem::offset_of;

impl<'c> Emitter<'c> {
    pub(super) fn check(&mut self, op: &Operation) {
        let irjit::Check { condition, values, hazard, message } = irjit::Check::of(self.ir, op);
        let (kind, values) = (TrapKind::ALL[hazard as usize], self.parts_of_all(&values));
        self.guard(
            self.one(condition),
            kind,
            message.into_iter().map(String::from).collect(),
            &values,
        );
    }

    /// Fails the call unless `condition` holds. The first `{}`s in `message` show `values`. What
    /// follows them is only text, so it may quote the user's.
    pub(super) fn require(
        &mut self,
        condition: Val<'c>,
        kind: TrapKind,
        message: &str,
        values: &[Val<'c>],
    ) {
        let fragments = message.splitn(values.len() + 1, "{}");
        self.guard(condition, kind, fragments.map(String::from).collect(), values);
    }

    fn guard(&mut self, condition: Val<'c>, kind: TrapKind, text: Vec<String>, values: &[Val<'c>]) {
        if condition == self.bool(true) {
            return;
        }
        let broken = self.label();
        self.expect(condition, broken);
        let next = self.here();
        self.builder.position_at_end(broken);
        self.fail(kind, text, values);
        self.builder.position_at_end(next);
    }

    /// Ends the block by failing the call, with one of `values` between each two `fragments`.
    pub(super) fn fail(&mut self, kind: TrapKind, fragments: Vec<String>, values: &[Val<'c>]) {
        // Whoever shows the message reads a value for each gap.
        assert!(fragments.len() <= values.len() + 1, "a message has a gap with no value");
        if self.frame.world == super::World::C {
            return self.abort(&fragments, values);
        }
        let position = self.job.program.source.position_in_text(self.span);
        let traps = &mut self.tables.traps;
        let trap = Trap { kind, position, fragments };
        let number = *self.trap_numbers.entry(trap).or_insert_with_key(|trap| {
            traps.push(trap.clone());
            traps.len() - 1
        });
        #[cfg(feature = "cuda")]
        if self.on_device() {
            return self.fail_on_device(number, values);
        }
        let number = self.int(self.i32(), number as i64);
        let context = self.frame.context;
        // Values that go in registers take no room in the frame.
        let report = if values.len() <= TRAP_VALUES {
            let mut args = [&[context, number], values].concat();
            args.resize(2 + TRAP_VALUES, self.word(0));
            self.import_void(RuntimeFn::TrapWith.name(), &args)
        } else {
            let args = [context, self.import_data(IMAGE), number, self.stack_words(values)];
            self.import_void(RuntimeFn::Trap.name(), &args)
        };
        self.mark(report, "cold");
        let failed = self.failed();
        self.goto(failed);
    }

    fn abort(&self, fragments: &[String], values: &[Val<'c>]) {
        let source = &self.job.program.source;
        let position = source.position(self.span);
        let escape = |text: &str| text.replace('%', "%%").replace('\0', "\\0");
        let message: Vec<_> = fragments.iter().map(|fragment| escape(fragment)).collect();
        let (file, message) = (escape(source.file_of(self.span)), message.join("%lld"));
        let format = format!("{file}:{}:{}: {message}\n", position.line, position.column);
        self.abort_with(&format, values);
    }

    pub(super) fn status(&self, status: Status) -> Val<'c> {
        self.int(self.i32(), status as i64)
    }

    /// The block that returns a failure from the current function.
    fn failed(&mut self) -> Label<'c> {
        if let Some(label) = self.frame.failed {
            return label;
        }
        let (place, label, status) = (self.here(), self.label(), self.status(Status::Failed));
        self.builder.position_at_end(label);
        self.ret(Some(match self.function().get_type().get_return_type() {
            Some(Ty::StructType(results)) => self.with_field(results.get_undef().into(), 0, status),
            _ => status,
        }));
        self.builder.position_at_end(place);
        *self.frame.failed.insert(label)
    }

    /// Returns a failure, which is recorded already, unless `status` is zero.
    pub(super) fn propagate(&mut self, status: Val<'c>) {
        if self.has_runtime() {
            let failed = self.failed();
            self.expect(self.is_zero(status), failed);
        }
    }

    /// As [`Self::propagate`], for a failure that the runtime records without knowing its place.
    pub(super) fn propagate_from_here(&mut self, status: Val<'c>) {
        let (broken, failed) = (self.label(), self.failed());
        self.expect(self.is_zero(status), broken);
        let next = self.here();
        self.builder.position_at_end(broken);
        let position = self.job.program.source.position_in_text(self.span);
        let [line, column] =
            [position.line, position.column].map(|it| self.int(self.i32(), it.into()));
        self.mark(
            self.import_void(RuntimeFn::Locate.name(), &[self.frame.context, line, column]),
            "cold",
        );
        self.goto(failed);
        self.builder.position_at_end(next);
    }

    /// Returns a failure if the call has been cancelled.
    pub(super) fn poll(&mut self) {
        if self.has_runtime() && self.job.options.cancellable {
            let field = self.at_byte(self.frame.context, offset_of!(CallContext, cancelled));
            let flag = self.load(self.ptr(), field, 8);
            self.propagate(self.load_atomic(self.int_type(8), flag, AtomicOrdering::Monotonic));
        }
    }

    /// As [`Self::poll`], in a loop with no known end that is in `region` or in its op's others.
    pub(super) fn poll_in(&mut self, region: Region) {
        match self.ir[region].parent {
            #[cfg(feature = "cuda")]
            Some(repeated) if self.on_device() => self.poll_on_device(repeated),
            _ => self.poll(),
        }
    }

    fn stack_limit_field(&self) -> Val<'c> {
        self.at_byte(self.frame.context, offset_of!(CallContext, stack_limit))
    }

    /// Fills in the context for [`Self::require_stack`], on entry from Rust.
    pub(super) fn find_stack_limit(&self) {
        let limit = self.import_for(self.i64(), RuntimeFn::StackLimit.name(), &[]);
        self.store(limit, self.stack_limit_field(), 8);
    }

    /// Has LLVM report `function` if its frame is more than the checks allow for that of `owner`.
    pub(super) fn count_frame_to(&mut self, owner: Op, function: Function<'c>) {
        self.limit_frame(function, self.graph.largest_frame(owner));
        self.frame_owners.insert(function.get_name().to_string_lossy().into(), owner);
    }

    /// Keeps a function that stands for one op out of line, and has LLVM report a large frame.
    pub(super) fn mark_helper(&self, function: Function<'c>) {
        self.mark(function, "noinline");
        if self.has_runtime() {
            self.limit_frame(function, self.graph.largest_helper_frame());
        }
    }

    /// Fails the call unless the stack has room for `bytes` more.
    pub(super) fn require_stack(&mut self, bytes: u64) {
        if self.has_runtime() {
            let top = self
                .intrinsic_for(Some(self.ptr()), "stacksave", &[self.ptr()], &[])
                .try_as_basic_value();
            let limit = self.load(self.i64(), self.stack_limit_field(), 8);
            let room = self.sub(self.address_of(top.unwrap_basic()), limit);
            let enough = self.cmp_imm(Cmp::SGT, room, bytes as i64);
            self.require(
                enough,
                TrapKind::StackOverflow,
                "this call would overflow the stack",
                &[],
            );
        }
    }
}
