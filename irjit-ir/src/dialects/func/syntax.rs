//! The custom forms of the `func` dialect.

use crate::ir::{Attr, Op, Type};
use crate::syntax::{Draft, Parsed, Parser, Printer, Signature, Syntax};

pub(super) const FUNC: Syntax = Syntax::Custom(parse_func, print_func);
pub(super) const CALL_INDIRECT: Syntax = Syntax::Custom(parse_call_indirect, print_call_indirect);

fn parse_func(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let signature = parse_head(p, op)?;
    p.function_body(op, &signature.args)
}

fn parse_head(p: &mut Parser<'_>, op: &mut Draft) -> Parsed<Signature> {
    if let Some(visibility) = p.eat_one_of(&["private", "public", "nested"]) {
        op.attrs.set("sym_visibility", Attr::str(visibility));
    }
    op.attrs.set("sym_name", Attr::Str(p.symbol_name()?));
    let signature = p.signature()?;
    if signature.variadic {
        return Err(op.invalid("cannot take `...`"));
    }
    let ty = Type::function(signature.input_types(), signature.result_types());
    op.attrs.set("function_type", Attr::Type(ty));
    signature.store_attrs(&mut op.attrs);
    p.attr_dict_with_keyword(&mut op.attrs)?;
    Ok(signature)
}

fn print_func(p: &mut Printer<'_>, id: Op) {
    const SPELLED: &[&str] =
        &["sym_name", "sym_visibility", "function_type", "arg_attrs", "res_attrs"];
    let op = &p.module[id];
    p.text(op.attrs.str("sym_visibility").unwrap_or_default())
        .text(" ")
        .symbol_name(op.symbol_name());
    if let Some(ty) = op.function_type() {
        p.signature(id, &ty.inputs, false, &ty.results);
    }
    p.attr_dict_with_keyword(id, SPELLED);
    if !p.module.is_declaration(id) {
        p.region(op.regions[0]);
    }
}

fn parse_call_indirect(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    op.operand("callee", p.operand()?);
    op.operands("callee_operands", p.operands_in("(", ")")?);
    p.attr_dict(&mut op.attrs)?;
    p.expect(":")?;
    let ty = p.function_type()?;
    op.types("callee_operands", ty.inputs.clone());
    op.types("results", ty.results.clone());
    op.ty("callee", Type::Function(ty.into()));
    Ok(())
}

fn print_call_indirect(p: &mut Printer<'_>, id: Op) {
    let [callee, args] = p.module[id].groups();
    p.values(callee)
        .text("(")
        .values(args)
        .text(")")
        .attr_dict(id, &[])
        .text(" : ")
        .types_of(callee);
}
