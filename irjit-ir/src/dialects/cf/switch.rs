//! The custom form and the rules of `cf.switch`.

use crate::ir::{Attr, Block, Dense, Op, Type, Value};
use crate::require;
use crate::syntax::{Draft, Parsed, Parser, Printer, Syntax};
use crate::verify::{Subject, Verdict};

pub(super) const SYNTAX: Syntax = Syntax::Custom(parse, print);

/// `%flag : i32, [default: ^a, 1: ^b(%x : f32)]`
fn parse(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    op.operand("flag", p.operand()?);
    let ty = p.colon_type()?;
    op.ty("flag", ty.clone());
    for token in [",", "[", "default"] {
        p.expect(token)?;
    }
    parse_destination(p, op, "defaultOperands")?;
    let (mut values, mut sizes) = (Vec::new(), Vec::new());
    while p.eat(",") {
        values.push(parse_case_value(p, &ty)?);
        sizes.push(parse_destination(p, op, "caseOperands")? as i64);
    }
    p.expect("]")?;
    if !values.is_empty() {
        op.attrs.set("case_values", Dense::new(Type::vector(&[values.len() as i64], ty), values));
    }
    op.attrs.set("case_operand_segments", Attr::IntArray(sizes.into(), Type::I32));
    p.attr_dict(&mut op.attrs)
}

/// MLIR wraps a case to the width of the flag.
fn parse_case_value(p: &mut Parser<'_>, ty: &Type) -> Parsed<Attr> {
    match ty {
        Type::Int(int) if (1..64).contains(&int.width) => Ok(Attr::int(p.integer()?, ty.clone())),
        _ => p.number_of(ty),
    }
}

/// `: ^block(%x : f32)`. Gives the number of its operands.
fn parse_destination(p: &mut Parser<'_>, op: &mut Draft, group: &str) -> Parsed<usize> {
    let before = op.group(group).len();
    p.expect(":")?;
    op.successors.push(p.successor()?);
    if p.eat("(") {
        p.typed_operands(op, group)?;
        p.expect(")")?;
    }
    Ok(op.group(group).len() - before)
}

fn print(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    let values = op.attrs.get("case_values").and_then(Attr::as_dense);
    p.typed_values(op.group(0)).text(", [");
    for (at, (&block, range)) in op.successors.iter().zip(op.successor_operands()).enumerate() {
        match at.checked_sub(1).zip(values).and_then(|(at, all)| all.get(at).as_big_int()) {
            Some(value) => p.text(",").newline().show("  ").show(value),
            None => p.newline().show("  default"),
        };
        print_destination(p, block, &op.operands[range]);
    }
    p.newline().text("]").attr_dict(id, &["case_values", "case_operand_segments"]);
}

fn print_destination(p: &mut Printer<'_>, block: Block, operands: &[Value]) {
    p.text(": ").successor(block);
    if !operands.is_empty() {
        p.text("(").typed_values(operands).text(")");
    }
}

/// That a switch of any dialect has a value of its flag's type for each case.
pub fn verify(op: &Subject<'_>) -> Verdict {
    let (flag, cases) = (op.ty(op.operands[0]), op.successors.len() - 1);
    let fits = match op.attrs.get("case_values") {
        Some(values) => {
            values.as_dense().is_some_and(|it| it.len() == cases && it.ty.element() == flag)
        }
        None => cases == 0,
    };
    require!(op, fits, "needs `case_values` to hold an `{flag}` for each of its {cases} cases");
    Ok(())
}
