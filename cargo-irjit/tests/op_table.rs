//! Walks the op table, and holds every op to what the safety contract needs of it.
//!
//! The IR tests do the work: each case that `check` accepts is lowered, and each `// fails:` is run.
//! This test makes sure that no op is left out of them.

use irjit_ir::dialects::{Linalg, MemRef, OpKind};
use irjit_ir::syntax::{Audience, parse, print, print_generic};
use irjit_ir::table::{Effects, Role, Traits};
use irjit_ir::{Diagnostics, Source};
use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

/// Ops whose effects allow a failed check, but which have nothing to check.
const NEVER_FAIL: &[OpKind] =
    &[OpKind::Linalg(Linalg::Index), OpKind::MemRef(MemRef::MemorySpaceCast)];

#[derive(Default)]
struct Coverage {
    lowered: HashSet<OpKind>,
    seen_to_fail: HashSet<OpKind>,
}

static COVERAGE: LazyLock<Coverage> = LazyLock::new(|| {
    let mut coverage = Coverage::default();
    coverage.add_all(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/ir"));
    coverage
});

impl Coverage {
    fn add_all(&mut self, path: &Path) {
        if path.is_dir() {
            path.read_dir().unwrap().for_each(|entry| self.add_all(&entry.unwrap().path()));
        } else if path.extension() == Some("mlir".as_ref()) {
            let file = Source::new("case", std::fs::read_to_string(path).unwrap());
            file.split().iter().for_each(|case| self.add(case));
        }
    }

    fn add(&mut self, case: &Source) {
        // These cases are not lowered.
        if case.text().contains("--only") || case.text().contains("// refuse:") {
            return;
        }
        if irjit_ir::load(case).is_err() {
            return;
        }
        // Loading rewrites the ops that hold and launch kernels.
        let module = parse(case, Audience::User, &mut Default::default());
        for op in module.walk(module.root).map(|op| &module[op]) {
            self.lowered.insert(op.kind);
            if case.text()[case.line_at(op.span.start)].contains("// fails:") {
                self.seen_to_fail.insert(checked_as(op.kind));
            }
        }
    }
}

/// The named `linalg` ops are rows over one structured op, and get their checks from one place.
fn checked_as(kind: OpKind) -> OpKind {
    if matches!(kind, OpKind::Linalg(op) if op.is_named()) { Linalg::Matmul.into() } else { kind }
}

#[track_caller]
fn assert_no_op(fault: &str, has_fault: impl Fn(OpKind) -> bool) {
    let users = OpKind::all()
        .filter(|kind| !kind.def().has(Traits::INTERNAL) && !kind.def().has(Traits::REFUSED));
    let faulty: Vec<_> = users.filter(|&kind| has_fault(kind)).map(OpKind::name).collect();
    assert!(faulty.is_empty(), "{fault}: {}", faulty.join(" "));
}

#[test]
fn every_op_is_lowered_by_a_test() {
    assert_no_op("no IR test lowers", |kind| !COVERAGE.lowered.contains(&kind));
}

#[test]
fn every_op_that_may_fail_is_seen_to_fail() {
    assert_no_op("no IR test has a `// fails:` for", |kind| {
        let may_fail =
            matches!(kind.def().effects, Effects::Checked | Effects::Memory | Effects::Allocates);
        may_fail
            && !NEVER_FAIL.contains(&kind)
            && !COVERAGE.seen_to_fail.contains(&checked_as(kind))
    });
}

/// The IR tests print only what has been loaded, in which these ops are gone.
#[test]
fn kernels_and_their_launches_read_back() {
    let read = |source: &Source| {
        let mut diagnostics = Diagnostics::default();
        let module = parse(source, Audience::User, &mut diagnostics);
        assert!(!diagnostics.has_errors(), "{}", diagnostics.render(source, false));
        module
    };
    for case in Source::new("launch", include_str!("ir/gpu/launch.mlir")).split() {
        let module = read(&case);
        for text in [print(&module), print_generic(&module)] {
            assert_eq!(print_generic(&read(&Source::new("printed", text))), print_generic(&module));
        }
    }
}

#[test]
fn effects_agree_with_the_roles_of_operands() {
    assert_no_op("effects and roles disagree in", |kind| {
        let def = kind.def();
        let memref = irjit_ir::ir::Type::memref(&[1.into()], irjit_ir::ir::Type::I32);
        let mut takes_memrefs =
            def.operands.iter().filter(|slot| (slot.constraint.accepts)(&memref));
        let touches_memory =
            takes_memrefs.any(|slot| matches!(slot.role, Role::Read | Role::Written));
        touches_memory && matches!(def.effects, Effects::Pure | Effects::Checked)
    });
}
