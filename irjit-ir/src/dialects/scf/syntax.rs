//! The custom forms of `scf` ops.

use super::FORALL_RANGES;
use crate::dialects::prelude::*;
use crate::syntax::{Argument, Binder, Draft, Parsed, Parser, Printer, Syntax};

pub(super) const FOR: Syntax = Syntax::Custom(parse_for, print_for);
pub(super) const IF: Syntax = Syntax::Custom(parse_if, print_if);
pub(super) const WHILE: Syntax = Syntax::Custom(parse_while, print_while);
pub(in crate::dialects) const SCOPE: Syntax = Syntax::Custom(parse_scope, print_scope);
pub(super) const SWITCH: Syntax = Syntax::Custom(parse_switch, print_switch);
pub(super) const PARALLEL: Syntax = Syntax::Custom(parse_parallel, print_parallel);
pub(super) const REDUCE: Syntax = Syntax::Custom(parse_reduce, print_reduce);
pub(super) const FORALL: Syntax = Syntax::Custom(parse_forall, print_forall);

/// The words before the lower bounds, the upper bounds and the steps.
const RANGE_WORDS: [&str; 3] = ["=", "to", "step"];
const RANGE_GROUPS: [&str; 3] = ["lowerBound", "upperBound", "step"];

fn typed(op: &Draft, names: Vec<Binder>, types: &[Type]) -> Parsed<Vec<Argument>> {
    if names.len() != types.len() {
        return Err(op.invalid(format!(
            "carries {} values, but has {} types",
            names.len(),
            types.len()
        )));
    }
    Ok(names.into_iter().zip(types).map(|(name, ty)| name.typed(ty.clone())).collect())
}

/// `keyword(%a = %x) -> (type)`, or nothing, into `group` and the results.
pub(in crate::dialects) fn parse_carried(
    p: &mut Parser<'_>,
    op: &mut Draft,
    keyword: &str,
    group: &str,
) -> Parsed<Vec<Argument>> {
    if !p.eat(keyword) {
        op.result_types(Vec::new())?;
        return Ok(Vec::new());
    }
    let ((names, values), types) = (p.assignments()?, p.arrow_types()?);
    let args = typed(op, names, &types)?;
    op.operands(group, values);
    op.types(group, types.clone());
    op.result_types(types)?;
    Ok(args)
}

/// The carried values are the op's last operands, and the last arguments of its body.
pub(in crate::dialects) fn print_carried(p: &mut Printer<'_>, op: Op, keyword: &str) {
    let m = p.module;
    let (args, inits) = (&m[m.body(op)].args, m[op].group(m[op].segments.len() - 1));
    if !inits.is_empty() {
        p.text(" ").text(keyword).assignments(&args[args.len() - inits.len()..], inits);
        p.text(" -> (").types_of(inits).text(")");
    }
}

/// `{ … } attr-dict`
pub(in crate::dialects) fn parse_body(
    p: &mut Parser<'_>,
    op: &mut Draft,
    args: &[Argument],
) -> Parsed {
    op.regions.push(p.region(args)?);
    p.attr_dict(&mut op.attrs)
}

/// `(%i, %j)`
pub(in crate::dialects) fn parse_induction_vars(p: &mut Parser<'_>) -> Parsed<Vec<Argument>> {
    p.list("(", ")", |p| Ok(p.binder()?.typed(Type::Index)))
}

/// `-> types { … } else { … } attr-dict`
pub(in crate::dialects) fn parse_branches(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    op.result_types(p.arrow_types()?)?;
    op.regions.push(p.region(&[])?);
    if p.eat("else") {
        op.regions.push(p.region(&[])?);
    }
    p.attr_dict(&mut op.attrs)
}

pub(in crate::dialects) fn print_branches(p: &mut Printer<'_>, op: Op, spelled: &[&str]) {
    let m = p.module;
    p.arrow_types(&m[op].results).region(m[op].regions[0]);
    if !m[m[op].regions[1]].blocks.is_empty() {
        p.text(" else").region(m[op].regions[1]);
    }
    p.attr_dict(op, spelled);
}

fn parse_for(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if p.eat("unsigned") {
        op.attrs.set("unsignedCmp", Attr::Unit);
    }
    let induction_var = p.binder()?;
    for (word, group) in RANGE_WORDS.into_iter().zip(RANGE_GROUPS) {
        p.expect(word)?;
        op.operand(group, p.operand()?);
    }
    let mut args = parse_carried(p, op, "iter_args", "initArgs")?;
    let ty = if p.at(":") { p.colon_type()? } else { Type::Index };
    op.ty("lowerBound", ty.clone());
    args.insert(0, induction_var.typed(ty));
    parse_body(p, op, &args)
}

fn print_for(p: &mut Printer<'_>, op: Op) {
    let m = p.module;
    let induction_var = m[m.body(op)].args[0];
    p.text(if m[op].attrs.has("unsignedCmp") { "unsigned " } else { "" }).value(induction_var);
    for (word, &value) in RANGE_WORDS.into_iter().zip(&m[op].operands) {
        write!(p, " {word} ").value(value);
    }
    print_carried(p, op, "iter_args");
    if *m.ty(induction_var) != Type::Index {
        p.text(" : ").type_of(induction_var);
    }
    p.region(m[op].regions[0]).attr_dict(op, &["unsignedCmp"]);
}

fn parse_if(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    op.operand("condition", p.operand()?);
    parse_branches(p, op)
}

fn print_if(p: &mut Printer<'_>, op: Op) {
    p.value(p.module[op].operands[0]);
    print_branches(p, op, &[]);
}

fn parse_while(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let (names, inits) = if p.at("(") { p.assignments()? } else { Default::default() };
    p.expect(":")?;
    let FunctionType { inputs, results } = p.function_type()?;
    let args = typed(op, names, &inputs)?;
    op.operands("inits", inits);
    op.types("inits", inputs);
    op.result_types(results)?;
    op.regions.push(p.region(&args)?);
    p.expect("do")?;
    op.regions.push(p.region(&[])?);
    p.attr_dict_with_keyword(&mut op.attrs)
}

fn print_while(p: &mut Printer<'_>, id: Op) {
    let (m, op) = (p.module, &p.module[id]);
    if !op.operands.is_empty() {
        p.assignments(&m[m.body(id)].args, &op.operands);
    }
    p.text(" : ").functional_type(&op.operands, &op.results).region(op.regions[0]);
    p.text(" do").region_with_label(op.regions[1]).attr_dict_with_keyword(id, &[]);
}

fn parse_scope(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    op.result_types(p.arrow_types()?)?;
    if p.eat("no_inline") {
        op.attrs.set("no_inline", Attr::Unit);
    }
    parse_body(p, op, &[])
}

fn print_scope(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    p.arrow_types(&op.results).text(if op.attrs.has("no_inline") { " no_inline" } else { "" });
    p.region(op.regions[0]).attr_dict(id, &["no_inline"]);
}

fn parse_switch(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    op.operand("arg", p.operand()?);
    p.attr_dict(&mut op.attrs)?;
    op.result_types(if p.eat("->") { p.types()? } else { Vec::new() })?;
    let mut cases = Vec::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        op.regions.push(p.region(&[])?);
    }
    op.attrs.set("cases", Attr::i64_array(cases));
    p.expect("default")?;
    op.regions.insert(0, p.region(&[])?);
    Ok(())
}

fn print_switch(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    p.value(op.operands[0]).attr_dict(id, &["cases"]);
    if !op.results.is_empty() {
        p.text(" -> ").types_of(&op.results);
    }
    for (case, &region) in op.attrs.ints("cases").into_iter().zip(&op.regions[1..]) {
        p.newline().text("case ").show(case).region(region);
    }
    p.newline().text("default").region(op.regions[0]);
}

fn parse_parallel(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let induction_vars = parse_induction_vars(p)?;
    for (word, group) in RANGE_WORDS.into_iter().zip(RANGE_GROUPS) {
        p.expect(word)?;
        op.operands(group, p.operands_in("(", ")")?);
    }
    if p.eat("init") {
        op.operands("initVals", p.operands_in("(", ")")?);
    }
    let types = p.arrow_types()?;
    op.types("initVals", types.clone());
    op.result_types(types)?;
    parse_body(p, op, &induction_vars)
}

fn print_parallel(p: &mut Printer<'_>, id: Op) {
    let (m, op) = (p.module, &p.module[id]);
    p.text("(").values(&m[m.body(id)].args).text(")");
    for (group, word) in RANGE_WORDS.into_iter().enumerate() {
        write!(p, " {word} (").values(op.group(group)).text(")");
    }
    if !op.results.is_empty() {
        p.text(" init (").values(op.group(3)).text(")").arrow_types(&op.results);
    }
    p.region(op.regions[0]).attr_dict(id, &[]);
}

fn parse_reduce(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if p.eat("(") {
        p.typed_operands(op, "operands")?;
        p.expect(")")?;
        op.regions.extend(p.separated(|p| p.region(&[]))?);
    }
    p.attr_dict(&mut op.attrs)
}

fn print_reduce(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    if !op.operands.is_empty() {
        p.glue().text("(").typed_values(&op.operands).text(")");
        p.separated(&op.regions, |p, &region| p.region_with_label(region));
    }
    p.attr_dict(id, &[]);
}

fn parse_forall(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let mut args = parse_induction_vars(p)?;
    let is_short = p.eat("in");
    for (group, name) in FORALL_RANGES.into_iter().enumerate() {
        if is_short && group != 1 {
            op.attrs.set(name, Attr::i64_array(args.iter().map(|_| i64::from(group == 2))));
            continue;
        }
        if !is_short {
            p.expect(RANGE_WORDS[group])?;
        }
        p.expect("(")?;
        let (values, numbers) = p.mixed()?;
        p.expect(")")?;
        op.operands(op.kind.def().operands[group].name, values);
        op.attrs.set(name, Attr::i64_array(numbers));
    }
    args.extend(parse_carried(p, op, "shared_outs", "outputs")?);
    parse_body(p, op, &args)
}

fn print_forall(p: &mut Printer<'_>, id: Op) {
    let (m, op) = (p.module, &p.module[id]);
    let lists = [0, 1, 2].map(|group| op.mixed(FORALL_RANGES[group], group));
    let all_are = |group: usize, value| lists[group].iter().all(|&it| it == Mixed::Static(value));
    p.text("(").values(&m[m.body(id)].args[..lists[1].len()]).text(")");
    if all_are(0, 0) && all_are(2, 1) {
        p.text(" in (").mixed(&lists[1]).text(")");
    } else {
        for (word, list) in RANGE_WORDS.into_iter().zip(&lists) {
            write!(p, " {word} (").mixed(list).text(")");
        }
    }
    print_carried(p, id, "shared_outs");
    p.region(op.regions[0]).attr_dict(id, &FORALL_RANGES);
}
