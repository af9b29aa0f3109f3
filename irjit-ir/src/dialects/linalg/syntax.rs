//! The custom forms of structured ops.

use super::body::Body;
use super::structure::{Indexing, aligned_maps};
use super::{IteratorKind, Linalg};
use crate::diagnostic::count;
use crate::dialects::prelude::*;
use crate::syntax::{Draft, Parsed, Parser, Printer, Syntax};

/// `{traits} ins(…) outs(…) attrs = {…} { body } -> types`
pub(super) const GENERIC: Syntax = Syntax::Custom(parse_generic, print_generic);
/// `kind = … indexing_maps = […] {…} ins(…) outs(…) -> types`
pub(super) const NAMED: Syntax = Syntax::Custom(parse_named, print_named);
/// `{ op } ins(…) outs(…) dimensions = […]`, or with `(arguments) { body }` for `{ op }`.
pub(super) const WITH_PAYLOAD: Syntax = Syntax::Custom(parse_with_payload, print_with_payload);
/// `ins(…) outs(…) dimensions = […]`
pub(super) const REARRANGING: Syntax = Syntax::Custom(parse_rearranging, |p, op| {
    print_destination_style(p, op);
});

/// The attributes of a `linalg.generic` that come before its operands.
const TRAITS: &[&str] = &["doc", "indexing_maps", "iterator_types", "library_call"];
/// The attributes of a named op that stand outside its dictionary.
const LEADING: &[&str] = &["kind", "indexing_maps"];

/// `ins(…) outs(…)`. Gives the types of both.
fn parse_operands(p: &mut Parser<'_>, op: &mut Draft) -> Parsed<Vec<Type>> {
    let mut types = Vec::new();
    for (keyword, slot) in ["ins", "outs"].into_iter().zip(op.kind.def().operands) {
        if p.eat(keyword) {
            p.expect("(")?;
            p.typed_operands(op, slot.name)?;
            p.expect(")")?;
        }
        types.extend_from_slice(op.types_of(slot.name));
    }
    Ok(types)
}

fn print_operands(p: &mut Printer<'_>, op: Op) {
    let module = p.module;
    for (keyword, values) in [" ins(", " outs("].into_iter().zip(module[op].groups::<2>()) {
        if !values.is_empty() {
            p.glue().text(keyword).typed_values(values).text(")");
        }
    }
}

fn parse_generic(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let traits = p.attribute()?;
    op.attrs = traits.as_dict().ok_or_else(|| op.invalid("must begin with a dictionary"))?.clone();
    if let Some(names) = op.attrs.get("iterator_types").and_then(Attr::as_array) {
        let kind = |name: &Attr| match IteratorKind::DEF
            .cases
            .iter()
            .find(|it| name.as_str() == Some(it.0))
        {
            Some(case) => Ok(IteratorKind::DEF.attr(case.1)),
            None if IteratorKind::from_attr(name).is_some() => Ok(name.clone()),
            None => Err(op.invalid(format!(
                "has the iterator type {name}, but needs \"parallel\" or \"reduction\""
            ))),
        };
        let kinds = names.iter().map(kind).collect::<Parsed<Vec<_>>>()?;
        op.attrs.set("iterator_types", Attr::array(kinds));
    }
    parse_operands(p, op)?;
    if p.eat("attrs") {
        p.expect("=")?;
        p.attr_dict(&mut op.attrs)?;
    }
    op.regions.push(p.region(&[])?);
    op.result_types(p.arrow_types()?)
}

fn print_generic(p: &mut Printer<'_>, op: Op) {
    let data = &p.module[op];
    let mut traits = data.attrs.clone();
    let kinds = data.attrs.get("iterator_types").and_then(Attr::as_array).unwrap_or_default();
    let kinds = kinds.iter().filter_map(IteratorKind::from_attr);
    let names = kinds.map(|kind| Attr::str(IteratorKind::DEF.cases[kind as usize].0));
    traits.set("iterator_types", Attr::array(names));
    p.glue().entries(" ", &traits, |name| TRAITS.contains(&name));
    print_operands(p, op);
    p.entries(" attrs = ", &data.attrs, |name| !TRAITS.contains(&name));
    p.region_with_label(data.regions[0]).arrow_types(&data.results);
}

fn leading_attrs(kind: OpKind) -> Vec<&'static str> {
    kind.def().attrs.iter().map(|def| def.name).filter(|name| LEADING.contains(name)).collect()
}

fn parse_named(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let OpKind::Linalg(kind) = op.kind else { return Ok(()) };
    let Some((indexing, formula)) = kind.named() else { return Ok(()) };
    for name in leading_attrs(op.kind) {
        if p.eat(name) {
            p.expect("=")?;
            op.attrs.set(name, p.attribute()?);
        }
    }
    if p.eat("<") {
        p.attr_dict(&mut op.attrs)?;
        p.expect(">")?;
    }
    p.attr_dict(&mut op.attrs)?;
    let types = parse_operands(p, op)?;
    p.attr_dict(&mut op.attrs)?;
    op.result_types(p.arrow_types()?)?;
    if matches!(indexing, Indexing::AlignedOrGiven) && !op.attrs.has("indexing_maps") {
        // MLIR's generic form needs them spelled out.
        let maps = aligned_maps(types.iter(), types.last().map_or(0, Type::rank));
        op.attrs.set("indexing_maps", Attr::array(maps.into_iter().map(Attr::Map)));
    }
    let body = Body::new(&mut p.module, &types, op.span).compute(formula, &op.attrs);
    op.regions.push(body.map_err(|problem| op.invalid(problem))?);
    Ok(())
}

fn print_named(p: &mut Printer<'_>, op: Op) {
    let data = &p.module[op];
    let leading = leading_attrs(data.kind);
    for (name, value) in leading.iter().filter_map(|name| Some((name, data.attrs.get(name)?))) {
        write!(p.glue(), " {name} = ").attr(value);
    }
    p.glue().attr_dict(op, &leading);
    print_operands(p, op);
    p.arrow_types(&data.results);
}

/// `ins(…) outs(…) list = […] {…}`, with a result for each tensor in `outs`. Gives the operands' types.
fn parse_destination_style(p: &mut Parser<'_>, op: &mut Draft) -> Parsed<Vec<Type>> {
    let def = op.kind.def();
    p.attr_dict(&mut op.attrs)?;
    let types = parse_operands(p, op)?;
    for list in def.attrs {
        p.expect(list.name)?;
        p.expect("=")?;
        op.attrs.set(list.name, Attr::i64_array(p.integers()?));
    }
    p.attr_dict(&mut op.attrs)?;
    let outputs = op.types_of(def.operands[1].name);
    op.result_types(outputs.iter().filter(|it| it.is_tensor()).cloned().collect())?;
    Ok(types)
}

fn print_destination_style(p: &mut Printer<'_>, op: Op) {
    let data = &p.module[op];
    let lists: Vec<_> = data.def().attrs.iter().map(|def| def.name).collect();
    print_operands(p, op);
    for name in &lists {
        write!(p, " {name} = ").integers(&data.attrs.ints(name));
    }
    p.attr_dict(op, &lists);
}

fn parse_rearranging(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let types = parse_destination_style(p, op)?;
    let body = Body::new(&mut p.module, &types, op.span).compute(super::Formula::Same, &op.attrs);
    op.regions.push(body.map_err(|problem| op.invalid(problem))?);
    Ok(())
}

fn parse_with_payload(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if !p.eat("{") {
        parse_destination_style(p, op)?;
        let args = p.list("(", ")", Parser::argument)?;
        op.regions.push(p.region(&args)?);
        return Ok(());
    }
    let (span, name) = (p.here(), p.word_or_string()?);
    let kind = OpKind::from_name(&name)
        .ok_or_else(|| op.invalid(format!("names the unknown op `{name}`")))?;
    let mut payload = NewOp::new(kind);
    p.attr_dict(&mut payload.attrs)?;
    p.expect("}")?;
    let types = parse_destination_style(p, op)?;
    let output = types.last().ok_or_else(|| op.invalid("needs an output"))?;
    let mut body = Body::new(&mut p.module, &types, span);
    let mut args = body.args();
    match op.kind == Linalg::Reduce.into() {
        true => args.rotate_right(1),
        false => args.truncate(types.len() - 1),
    }
    let sizes =
        group_sizes(kind.def().operands, args.len()).filter(|_| !kind.def().has(Traits::INTERNAL));
    let sizes = sizes.ok_or_else(|| {
        op.invalid(format!("cannot apply `{name}` to {}", count(args.len(), "value")))
    })?;
    (payload.operands, payload.segments) = (args, sizes.into_iter().collect());
    let result = body.value(payload.result(output.element().clone()));
    op.regions.push(body.finish(result));
    Ok(())
}

fn print_with_payload(p: &mut Printer<'_>, op: Op) {
    let module = p.module;
    print_destination_style(p, op);
    p.text(" (").arguments(&module[module.body(op)].args).text(")").region(module[op].regions[0]);
}
