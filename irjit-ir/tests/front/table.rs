//! What must hold of every row of the op table.

use super::in_repository;
use irjit_ir::dialects::OpKind;
use irjit_ir::syntax::{Syntax, check_format};
use irjit_ir::table::{Arity, Effects, Traits, TypeRule};

const LACKING: &str = include_str!("../../src/syntax/parse/lacking.txt");

#[test]
fn every_format_line_compiles() {
    assert_eq!(Vec::from_iter(OpKind::all().filter_map(|kind| check_format(kind).err())), [""; 0]);
}

#[test]
fn every_row_is_well_formed() {
    for kind in OpKind::all() {
        let def = kind.def();
        for slot in def.operands.iter().chain(def.results) {
            if let TypeRule::Derived { source, .. } = slot.rule {
                let known = def.slot_number(source).is_some() || def.attr(source).is_some();
                assert!(known, "`{kind}` derives `{}` from the unknown `{source}`", slot.name);
            }
        }
        let varying = def.results.iter().filter(|slot| slot.arity != Arity::One).count();
        assert!(varying <= 1, "`{kind}` has {varying} groups of results that vary in size");
        assert!(
            def.successors.len() <= def.operands.len(),
            "`{kind}` lacks a group for a successor"
        );
        let generic_only = matches!(def.syntax, Syntax::Generic) && !def.has(Traits::INTERNAL);
        assert!(!generic_only || kind.name().starts_with("llvm."), "`{kind}` has no custom form");
    }
}

#[test]
fn no_op_is_listed_as_lacking() {
    let present = LACKING.lines().filter(|name| OpKind::from_name(name).is_some());
    assert_eq!(Vec::from_iter(present), [""; 0], "take these out of lacking.txt");
}

/// The names of one dialect's ops without their prefix, sorted and wrapped.
fn paragraph<'a>(lead: &str, dialect: &str, names: impl Iterator<Item = &'a str>) -> String {
    let mut names =
        Vec::from_iter(names.filter_map(|it| it.strip_prefix(dialect)?.strip_prefix('.')));
    names.sort_unstable();
    let lines = names.chunks(6).map(|line| format!("`{}`", line.join("`, `")));
    if names.is_empty() {
        String::new()
    } else {
        format!("\n{lead}{}\n", Vec::from_iter(lines).join(",\n"))
    }
}

fn ops_page() -> String {
    let (refused, ops): (Vec<_>, Vec<_>) = OpKind::all()
        .filter(|kind| !kind.def().has(Traits::INTERNAL))
        .partition(|kind| kind.def().has(Traits::REFUSED));
    let lacking = || LACKING.lines().chain(refused.iter().map(|kind| kind.name()));
    let mut page = format!(
        "# Supported ops\n\n\
         <!-- Generated from the op table: IRJIT_BLESS=1 cargo test -p irjit-ir --test front ops_page -->\n\n\
         irjit knows these {} ops of MLIR 22 and StableHLO, in the custom and the generic form. Any other op is refused as\n\
         \"not supported\", and so is a variant of one of these that irjit cannot run. [Input](input.md) lists the\n\
         types, and the older spellings that are also read.\n",
        ops.len()
    );
    for dialect in OpKind::DIALECTS {
        let names = |unsafe_ones: bool| {
            let chosen =
                ops.iter().filter(move |it| (it.def().effects == Effects::Unsafe) == unsafe_ones);
            chosen.map(|kind| kind.name())
        };
        let text = paragraph("", dialect, names(false))
            + &paragraph("These make a wrapper `unsafe`:\n", dialect, names(true))
            + &paragraph("Not supported:\n", dialect, lacking());
        if !text.is_empty() {
            page += &format!("\n## {dialect}\n{text}");
        }
    }
    page
}

#[test]
fn ops_page_is_current() {
    let path = in_repository("docs/ops.md");
    if std::env::var_os("IRJIT_BLESS").is_some() {
        std::fs::write(&path, ops_page()).unwrap();
    }
    let current = std::fs::read_to_string(path).is_ok_and(|page| page == ops_page());
    assert!(current, "docs/ops.md is stale: run this test with IRJIT_BLESS=1");
}
