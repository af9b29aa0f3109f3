//! A stage of the compiler, and the runner that takes a module through passes.

use crate::Error;
use crate::pass::{Context, Outcome, Pass};
use crate::timing::Stopwatch;
use irjit_ir::Diagnostics;
use irjit_ir::dialects::OpKind;
use irjit_ir::ir::Module;
use rustc_hash::{FxHashMap, FxHashSet};

/// Some passes, and the form in which they leave the IR.
pub(crate) struct Stage {
    pub name: &'static str,
    /// Lists of passes, to be run one after another.
    pub passes: &'static [&'static [Pass]],
    /// Whether an op may be left after it.
    pub is_legal: fn(OpKind) -> bool,
}

impl Stage {
    pub fn passes(&self) -> impl Iterator<Item = &'static Pass> + use<> {
        self.passes.iter().copied().flatten()
    }
}

/// Runs passes on one module, and leaves out those that would have nothing to do.
pub(crate) struct Runner<'a> {
    module: &'a mut Module,
    context: &'a Context<'a>,
    /// The kinds of op in the module, and its count of edits when they were listed.
    kinds: Option<(u64, FxHashSet<OpKind>)>,
    /// The module's count of edits when each pass last ended.
    last_runs: FxHashMap<&'static str, u64>,
}

impl<'a> Runner<'a> {
    pub fn new(module: &'a mut Module, context: &'a Context<'a>) -> Self {
        Self { module, context, kinds: None, last_runs: FxHashMap::default() }
    }

    /// Runs a whole stage, and fails if it leaves an op that is not legal after it.
    pub fn stage(&mut self, stage: &Stage) -> Result<(), Error> {
        self.first_passes(stage, usize::MAX)?;
        if self.kinds().iter().all(|&kind| (stage.is_legal)(kind)) {
            return Ok(());
        }
        let mut ops = self.module.walk(self.module.root).map(|op| &self.module[op]);
        let op = ops.find(|op| !(stage.is_legal)(op.kind)).expect("its kind was listed");
        let line = self.context.program.source.position(op.span).line;
        Err(Error::Internal(format!("stage `{}` left a `{}` (line {line})", stage.name, op.kind)))
    }

    /// Runs at most `count` passes from the start of a stage.
    pub fn first_passes(&mut self, stage: &Stage, count: usize) -> Result<(), Error> {
        let mut clock = Stopwatch::start();
        for pass in stage.passes().take(count) {
            if self.has_work_for(pass) {
                clock.record(pass.name, self.pass(pass)?);
            }
        }
        clock.log(stage.name, self.context);
        Ok(())
    }

    /// Runs a pass, whatever the level.
    pub fn pass(&mut self, pass: &Pass) -> Result<Outcome, Error> {
        let outcome = pass.run(self.module, self.context)?;
        self.last_runs.insert(pass.name, self.module.edits());
        if self.context.options.settings.verify_passes && outcome.changed {
            let mut diagnostics = Diagnostics::default();
            irjit_ir::verify::verify(self.module, &mut diagnostics);
            if diagnostics.has_errors() {
                let (name, source) = (pass.name, &self.context.program.source);
                let errors = diagnostics.render(source, false);
                return Err(Error::Internal(format!("pass `{name}` broke the IR:\n{errors}")));
            }
        }
        Ok(outcome)
    }

    fn has_work_for(&mut self, pass: &Pass) -> bool {
        let is_repeat = self.last_runs.get(pass.name) == Some(&self.module.edits());
        pass.from <= self.context.options.opt_level
            && !is_repeat
            && pass.subject.is_none_or(|wanted| self.kinds().iter().any(|&kind| wanted(kind)))
    }

    fn kinds(&mut self) -> &FxHashSet<OpKind> {
        let (module, edits) = (&*self.module, self.module.edits());
        self.kinds.take_if(|(listed_at, _)| *listed_at != edits);
        let list = || (edits, module.walk(module.root).map(|op| module[op].kind).collect());
        &self.kinds.get_or_insert_with(list).1
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prelude::*;
    use crate::{Options, Unit};
    use irjit_ir::Source;

    const TEXT: &str = "func.func @f(%a: i32) -> i32 {
        %b = arith.subi %a, %a : i32
        return %b : i32
    }";

    const WALK: Pass =
        Pass::required("walk", |module, _| rewrite(module, module.root, |_, _| None));
    const ADD: Pass = Pass::required("add", |module, _| {
        rewrite_inner_first(module, module.root, |b, op| {
            let arith::Binary { lhs, rhs } = arith::Binary::cast(b, op)?;
            Some(smallvec![b.add(lhs, rhs)])
        });
    });

    fn with_runner(test: impl FnOnce(&mut Runner)) {
        let program = irjit_ir::load(&Source::new("test", TEXT)).unwrap();
        let options = Options::default();
        let context = Context::new(&program, Unit::Library, &options).unwrap();
        test(&mut Runner::new(&mut program.module.clone(), &context));
    }

    #[test]
    fn a_stage_fails_on_an_op_that_it_should_have_removed() {
        let is_legal = |kind| kind != Arith::SubI.into();
        with_runner(|runner| {
            let error = runner.stage(&Stage { name: "idle", passes: &[&[WALK]], is_legal });
            let error = error.unwrap_err().to_string();
            assert!(error.ends_with("stage `idle` left a `arith.subi` (line 2)"), "{error}");
            runner.stage(&Stage { name: "busy", passes: &[&[ADD]], is_legal }).unwrap();
        });
    }

    #[test]
    fn a_pass_runs_again_only_after_a_change() {
        with_runner(|runner| {
            assert!(!runner.pass(&WALK).unwrap().changed);
            assert!(!runner.has_work_for(&WALK));
            assert!(runner.pass(&ADD).unwrap().changed);
            assert!(runner.has_work_for(&WALK));
        });
    }

    #[test]
    fn a_pass_runs_only_where_its_ops_are() {
        let on_sums = WALK.on(|kind| kind == Arith::AddI.into());
        with_runner(|runner| {
            assert!(!runner.has_work_for(&on_sums));
            runner.pass(&ADD).unwrap();
            assert!(runner.has_work_for(&on_sums));
        });
    }
}
