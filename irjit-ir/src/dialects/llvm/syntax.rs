//! The custom forms of the `llvm` dialect.

use super::layout::DYNAMIC_INDEX;
use super::{Linkage, Llvm, member, signature};
use crate::dialects::OpKind;
use crate::ir::{Attr, Dense, Extent, LlvmType, Op, Type};
use crate::syntax::{Directive, Draft, ParseFn, Parsed, Parser, PrintFn, Printer, Syntax};
use crate::table::{EnumDef, ShortForm};

pub(super) const FUNC: Syntax = Syntax::Custom(parse_func, print_func);
pub(super) const GLOBAL: Syntax = Syntax::Custom(parse_global, print_global);
pub(super) const CALL: Syntax = Syntax::Custom(parse_call, print_call);

/// Keywords that promise something of an op, which are dropped.
pub(super) const PROMISES: Directive = directive("promises", &[], skip_promises, |_, _| {});
/// Spells nothing: works out the type that an op's attribute implies.
pub(super) const INFERRED: Directive = directive("inferred", &[], infer, |_, _| {});
/// Spells nothing: says that the op has no operand bundles, as its generic form must.
pub(super) const NO_BUNDLES: Directive =
    directive("unbundled", &["op_bundle_sizes"], set_no_bundles, |_, _| {});
/// `"slt"`
pub(super) const PREDICATE: Directive =
    directive("predicate", &["predicate"], parse_predicate, print_predicate);
/// `%i, 0`
pub(super) const INDICES: Directive =
    directive("indices", &["rawConstantIndices"], parse_indices, print_indices);
/// `[0: ^a, 1: ^b(%x : f32)]`
pub(super) const CASES: Directive =
    directive("cases", &["case_values", "case_operand_segments"], parse_cases, print_cases);

const fn directive(
    name: &'static str,
    attrs: &'static [&'static str],
    parse: ParseFn,
    print: PrintFn,
) -> Directive {
    Directive { name, attrs, parse, print }
}

fn skip_promises(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    const WORDS: &[&str] =
        &["exact", "disjoint", "nneg", "inbounds", "nusw", "nuw", "invariant", "invariant_group"];
    if let Some(word) = p.eat_one_of(&["volatile", "atomic"]) {
        return Err(op.unsupported(format!("that is {word}")));
    }
    while p.eat_one_of(WORDS).is_some() {
        p.eat("|");
    }
    if p.eat("overflow") {
        p.list("<", ">", |p| {
            p.eat_one_of(&["none", "nsw", "nuw"]).ok_or_else(|| p.expected("a flag"))
        })?;
    }
    Ok(())
}

fn infer(_: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if op.kind == Llvm::ShuffleVector.into() {
        let lanes = op.attrs.ints("mask").len().max(1) as i64;
        op.ty("res", Type::vector(&[lanes], op.types_of("a")[0].element().clone()));
        return Ok(());
    }
    let container = op.types_of("container")[0].clone();
    let (_, ty) = member(&container, op.attrs.ints("position"))
        .ok_or_else(|| op.invalid(format!("has a position that is not in `{container}`")))?;
    op.ty(if op.kind == Llvm::InsertValue.into() { "value" } else { "res" }, ty.clone());
    Ok(())
}

fn set_no_bundles(_: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    op.attrs.set("op_bundle_sizes", Attr::IntArray([].into(), Type::I32));
    Ok(())
}

fn predicates(kind: OpKind) -> &'static EnumDef {
    match kind.def().attrs[0].kind.form {
        ShortForm::Keyword(def) => def,
        _ => unreachable!("a comparison's first attribute is its predicate"),
    }
}

/// `true` and `false` are spelled after an underscore.
fn predicate_name(keyword: &str) -> String {
    format!("{}{keyword}", if matches!(keyword, "true" | "false") { "_" } else { "" })
}

fn parse_predicate(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let (def, name) = (predicates(op.kind), p.string()?);
    let case = def.cases.iter().find(|case| predicate_name(case.0) == name);
    let case = case.ok_or_else(|| op.invalid(format!("has no predicate \"{name}\"")))?;
    op.attrs.set("predicate", def.attr(case.1));
    Ok(())
}

fn print_predicate(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    let number = op.attrs.int("predicate").unwrap_or(0) as usize;
    p.string(predicate_name(predicates(op.kind).cases[number].0));
}

fn parse_indices(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let (operands, numbers) = p.mixed()?;
    let raw = |number| match i32::try_from(number) {
        _ if number == Extent::DYNAMIC_MARK => Ok(DYNAMIC_INDEX),
        Ok(_) if number != DYNAMIC_INDEX => Ok(number),
        _ => Err(op.invalid(format!("cannot have the constant index {number}"))),
    };
    let raw = numbers.into_iter().map(raw).collect::<Parsed<_>>()?;
    op.attrs.set("rawConstantIndices", Attr::IntArray(raw, Type::I32));
    op.operands("dynamicIndices", operands);
    Ok(())
}

fn print_indices(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    let mut values = op.group(1).iter();
    for (at, raw) in op.attrs.ints("rawConstantIndices").into_iter().enumerate() {
        p.text(if at == 0 { "" } else { ", " });
        match (raw == DYNAMIC_INDEX).then(|| values.next()).flatten() {
            Some(&value) => p.value(value),
            None => p.show(raw),
        };
    }
}

fn parse_cases(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let ty = op.types_of("value")[0].clone();
    if !ty.is_signless_int() {
        return Err(op.invalid(format!("needs a signless integer, but has `{ty}`")));
    }
    let mut sizes = Vec::new();
    let values = p.list("[", "]", |p| {
        let (value, before) = (Attr::int(p.integer()?, ty.clone()), op.group("caseOperands").len());
        p.expect(":")?;
        op.successors.push(p.successor()?);
        if p.eat("(") {
            p.typed_operands(op, "caseOperands")?;
            p.expect(")")?;
        }
        sizes.push((op.group("caseOperands").len() - before) as i64);
        Ok(value)
    })?;
    if !values.is_empty() {
        op.attrs.set("case_values", Dense::new(Type::vector(&[values.len() as i64], ty), values));
    }
    op.attrs.set("case_operand_segments", Attr::IntArray(sizes.into(), Type::I32));
    Ok(())
}

fn print_cases(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    let cases = op.successors.iter().zip(op.successor_operands()).skip(1);
    p.text("[");
    for (at, (value, (&block, range))) in
        op.attrs.ints("case_values").into_iter().zip(cases).enumerate()
    {
        p.text(if at == 0 { "" } else { ", " }).show(value).text(": ").successor(block);
        if !range.is_empty() {
            p.text("(").typed_values(&op.operands[range]).text(")");
        }
    }
    p.text("]");
}

/// The calling conventions that pass values as C does, on every target that irjit has.
const LIKE_C: &[&str] = &["ccc", "fastcc"];
/// Those that change only the speed, as long as the caller and the callee are compiled together.
const LOCAL_CONVENTIONS: &[&str] = &["coldcc", "tailcc", "preserve_mostcc", "preserve_allcc"];

/// The keywords before a symbol's name. Only its linkage matters within one module.
fn parse_symbol_head(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    const IGNORED: &[&str] = &["hidden", "protected", "unnamed_addr", "local_unnamed_addr"];
    let linkage = p.eat_keyword().unwrap_or(Linkage::External);
    op.attrs.set("linkage", linkage);
    let is_local = matches!(linkage, Linkage::Internal | Linkage::Private);
    while p.eat_one_of(IGNORED).is_some()
        || p.eat_one_of(LIKE_C).is_some()
        || is_local && p.eat_one_of(LOCAL_CONVENTIONS).is_some()
    {}
    if op.kind == Llvm::Global.into() && p.eat("constant") {
        op.attrs.set("constant", Attr::Unit);
    }
    refuse_keyword(p, op)?;
    op.attrs.set("sym_name", Attr::Str(p.symbol_name()?));
    Ok(())
}

/// Refuses `thread_local` and the calling conventions that were not taken.
fn refuse_keyword(p: &Parser<'_>, op: &Draft) -> Parsed {
    match p.peek_word() {
        word if word == "thread_local" || word.contains("cc") || word.contains('_') => {
            Err(op.unsupported(format!("with `{word}`")))
        }
        _ => Ok(()),
    }
}

fn print_symbol_head(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    if let Some(linkage) = op.attrs.keyword::<Linkage>("linkage") {
        p.keyword(linkage);
    }
    p.text(if op.attrs.has("constant") { " constant " } else { " " }).symbol_name(op.symbol_name());
}

fn parse_func(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    parse_symbol_head(p, op)?;
    let signature = p.signature()?;
    let result = match &signature.result_types()[..] {
        [] => Type::Llvm(LlvmType::Void.into()),
        [result] => result.clone(),
        _ => return Err(op.invalid("can have only one result")),
    };
    let ty = LlvmType::Function {
        inputs: signature.input_types(),
        result,
        variadic: signature.variadic,
    };
    op.attrs.set("function_type", Attr::Type(Type::Llvm(ty.into())));
    signature.store_attrs(&mut op.attrs);
    p.attr_dict_with_keyword(&mut op.attrs)?;
    p.eat_empty_braces();
    p.function_body(op, &signature.args)
}

fn print_func(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    print_symbol_head(p, id);
    if let Some((ty, variadic)) =
        op.attrs.get("function_type").and_then(Attr::as_type).and_then(signature)
    {
        p.signature(id, &ty.inputs, variadic, &ty.results);
    }
    p.attr_dict_with_keyword(
        id,
        &["sym_name", "linkage", "function_type", "arg_attrs", "res_attrs"],
    );
    if !p.module.is_declaration(id) {
        p.region(op.regions[0]);
    }
}

fn parse_global(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    parse_symbol_head(p, op)?;
    p.expect("(")?;
    if !p.at(")") {
        op.attrs.set("value", p.attribute()?);
    }
    p.expect(")")?;
    p.attr_dict(&mut op.attrs)?;
    let ty = match op.attrs.get("value").and_then(Attr::as_bytes) {
        Some(text) if !p.at(":") => {
            Type::Llvm(LlvmType::Array { len: text.len() as u64, element: Type::I8 }.into())
        }
        _ => p.colon_type()?,
    };
    op.attrs.set("global_type", Attr::Type(ty));
    p.eat_empty_braces();
    p.function_body(op, &[])
}

fn print_global(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    print_symbol_head(p, id);
    p.text("(");
    if let Some(value) = op.attrs.get("value") {
        p.attr(value);
    }
    p.text(")").attr_dict(id, &["sym_name", "linkage", "constant", "value", "global_type"]);
    if let Some(ty) = op.attrs.get("global_type") {
        p.text(" : ").attr(ty);
    }
    if !p.module.is_declaration(id) {
        p.region(op.regions[0]);
    }
}

fn parse_call(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let local_convention = p.eat_one_of(LOCAL_CONVENTIONS);
    while p.eat_one_of(LIKE_C).is_some() || p.eat_one_of(&["tail", "notail"]).is_some() {}
    refuse_keyword(p, op)?;
    let is_direct = !p.at_operand();
    if let Some(word) = local_convention.filter(|_| !is_direct) {
        return Err(op.unsupported(format!("of a pointer with `{word}`")));
    }
    if is_direct {
        op.attrs.set("callee", Attr::symbol(p.symbol_name()?));
    } else {
        op.operand("callee_operands", p.operand()?);
    }
    op.operands("callee_operands", p.operands_in("(", ")")?);
    if p.eat("vararg") {
        p.expect("(")?;
        op.attrs.set("var_callee_type", Attr::Type(p.ty()?));
        p.expect(")")?;
    }
    set_no_bundles(p, op)?;
    p.attr_dict(&mut op.attrs)?;
    p.expect(":")?;
    if !is_direct {
        op.ty("callee_operands", p.ty()?);
        p.expect(",")?;
    }
    let signature = p.signature()?;
    op.types("callee_operands", signature.input_types());
    op.result_types(signature.result_types())
}

fn print_call(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    let (pointer, args) = op.operands.split_at(usize::from(!op.attrs.has("callee")));
    match op.attrs.get("callee") {
        Some(callee) => p.attr(callee),
        None => p.values(pointer),
    };
    p.text("(").values(args).text(")");
    if let Some(ty) = op.attrs.get("var_callee_type") {
        p.text(" vararg(").attr(ty).text(")");
    }
    p.attr_dict(id, &["callee", "var_callee_type", "op_bundle_sizes"]).text(" : ");
    if !pointer.is_empty() {
        p.types_of(pointer).text(", ");
    }
    p.functional_type(args, &op.results);
}
