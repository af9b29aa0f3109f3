//! The custom forms of the `vector` dialect that a format line cannot state.

use super::lanes::shuffled;
use super::reductions::outer_product_type;
use super::transfer::{default_map, mask_type};
use super::{CombiningKind, IteratorType, Transfer, Vector};
use crate::ir::{AffineExpr, Attr, Attrs, Op, Region, Type};
use crate::source::Span;
use crate::syntax::{Directive, Draft, Parsed, Parser, Printer, Syntax};
use crate::table::Keyword;

/// `<add>`, which may also be spelled in full.
pub(super) const KIND: Directive =
    Directive { name: "kind", attrs: &["kind"], parse: parse_kind, print: print_kind };

/// Spells nothing: gives each of the `elements` the element type of the op's vector.
pub(super) const ELEMENTS: Directive = inferring("elements", infer_elements);
/// Spells nothing: gives a shuffle its result's type.
pub(super) const SHUFFLED: Directive = inferring("shuffled", infer_shuffled);

pub(super) const OUTER_PRODUCT: Syntax = Syntax::Custom(parse_outer_product, print_outer_product);
pub(super) const CONTRACT: Syntax = Syntax::Custom(parse_contract, print_contract);
pub(super) const MASK: Syntax = Syntax::Custom(parse_mask, print_mask);
pub(super) const TRANSFER: Syntax = Syntax::Custom(parse_transfer, print_transfer);

const fn inferring(name: &'static str, parse: crate::syntax::ParseFn) -> Directive {
    Directive { name, attrs: &[], parse, print: |_, _| {} }
}

fn parse_kind(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if p.peek() == b'#' {
        op.attrs.set("kind", p.attribute()?);
        return Ok(());
    }
    p.expect("<")?;
    op.attrs.set("kind", p.keyword::<CombiningKind>()?);
    p.expect(">")
}

fn print_kind(p: &mut Printer<'_>, op: Op) {
    let kind = p.module[op].combining_kind();
    p.text("<").keyword(kind).text(">");
}

fn vector_type(op: &Draft, ty: &Type) -> Parsed<Type> {
    match ty.is_vector() {
        true => Ok(ty.clone()),
        false => Err(op.invalid(format!("needs a vector, but has `{ty}`"))),
    }
}

fn infer_elements(_: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let group = if op.kind == Vector::ToElements.into() { "source" } else { "result" };
    let ty = vector_type(op, &op.types_of(group)[0])?;
    op.types("elements", vec![ty.element().clone(); ty.element_count().unwrap_or(0) as usize]);
    Ok(())
}

fn infer_shuffled(_: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let v1 = vector_type(op, &op.types_of("v1")[0])?;
    match op.attrs.ints("mask").len() {
        0 => return Err(op.invalid("must pick at least one element")),
        picks => op.ty("result", shuffled(&v1, picks)),
    }
    Ok(())
}

/// `: type, type`
fn two_types(p: &mut Parser<'_>) -> Parsed<[Type; 2]> {
    let first = p.colon_type()?;
    p.expect(",")?;
    Ok([first, p.ty()?])
}

/// One operand for each of `groups`, with commas between them.
fn operands_of(p: &mut Parser<'_>, op: &mut Draft, groups: &[&str]) -> Parsed {
    for (at, group) in groups.iter().enumerate() {
        if at > 0 {
            p.expect(",")?;
        }
        op.operand(group, p.operand()?);
    }
    Ok(())
}

/// `, %value`, or nothing.
fn optional_operand(p: &mut Parser<'_>, op: &mut Draft, group: &str) -> Parsed<bool> {
    let is_there = p.eat(",");
    if is_there {
        op.operand(group, p.operand()?);
    }
    Ok(is_there)
}

fn parse_outer_product(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    operands_of(p, op, &["lhs", "rhs"])?;
    optional_operand(p, op, "acc")?;
    p.attr_dict(&mut op.attrs)?;
    let [lhs, rhs] = two_types(p)?;
    op.ty("result", outer_product_type(&vector_type(op, &lhs)?, &rhs));
    op.ty("lhs", lhs);
    op.ty("rhs", rhs);
    Ok(())
}

fn print_outer_product(p: &mut Printer<'_>, op: Op) {
    let operands = &p.module[op].operands;
    p.values(operands).attr_dict(op, &[]).text(" : ").types_of(&operands[..2]);
}

/// Replaces each iterator type by what `respell` gives for it, if anything.
fn respell_iterators(attrs: &mut Attrs, respell: fn(&Attr) -> Option<Attr>) {
    if let Some(items) = attrs.get("iterator_types").and_then(Attr::as_array) {
        let items = Attr::array(items.iter().map(|it| respell(it).unwrap_or_else(|| it.clone())));
        attrs.set("iterator_types", items);
    }
}

fn parse_contract(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let error = p.expected("a dictionary with `indexing_maps` and `iterator_types`");
    op.attrs = p.attribute()?.as_dict().ok_or(error)?.clone();
    respell_iterators(&mut op.attrs, |it| {
        Some(IteratorType::DEF.attr(IteratorType::DEF.case(it.as_str()?)?))
    });
    operands_of(p, op, &["lhs", "rhs", "acc"])?;
    p.attr_dict(&mut op.attrs)?;
    let [lhs, rhs] = two_types(p)?;
    op.ty("lhs", lhs);
    op.ty("rhs", rhs);
    p.expect("into")?;
    op.ty("result", p.ty()?);
    Ok(())
}

fn print_contract(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    let mut attrs = op.attrs.clone();
    respell_iterators(&mut attrs, |it| {
        Some(Attr::str(IteratorType::DEF.cases[IteratorType::from_attr(it)? as usize].0))
    });
    p.dict(&attrs).text(" ").values(&op.operands);
    p.text(" : ").types_of(&op.operands[..2]).text(" into ").type_of(op.result());
}

fn parse_mask(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    op.operand("mask", p.operand()?);
    let has_passthru = optional_operand(p, op, "passthru")?;
    let region = p.region(&[])?;
    op.regions.push(region);
    yield_masked_results(p, region, op.span);
    p.attr_dict(&mut op.attrs)?;
    op.ty("mask", p.colon_type()?);
    let results = p.arrow_types()?;
    if has_passthru {
        let ty = results.first().ok_or_else(|| op.invalid("with a passthru needs a result"))?;
        op.ty("passthru", ty.clone());
    }
    op.types("results", results);
    Ok(())
}

/// A mask's implicit terminator yields the results of the op before it.
fn yield_masked_results(p: &mut Parser<'_>, region: Region, span: Span) {
    let block = p.module.entry(region);
    let written = p.module[block].ops.clone();
    p.terminate(region, Vector::Yield, span);
    if let (&[masked], &[_, end]) = (&written[..], &p.module[block].ops[..]) {
        let results = p.module[masked].results.clone();
        p.module[end].set_group(0, &results);
    }
}

fn print_mask(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    p.values(&op.operands).region(op.regions[0]).attr_dict(id, &[]);
    p.text(" : ").type_of(op.operands[0]).arrow_types(&op.results);
}

fn parse_transfer(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let reads = op.kind == Vector::TransferRead.into();
    operands_of(p, op, if reads { &["base"] } else { &["valueToStore", "base"] })?;
    op.operands("indices", p.operands_in("[", "]")?);
    if reads {
        p.expect(",")?;
        op.operand("padding", p.operand()?);
    }
    let is_masked = optional_operand(p, op, "mask")?;
    p.attr_dict(&mut op.attrs)?;
    let [first, second] = two_types(p)?;
    let (base, vector) = if reads { (first, second) } else { (second, first) };
    let dims = transfer_defaults(op, &base, &vector_type(op, &vector)?)?;
    if is_masked {
        op.ty("mask", mask_type(dims.into_iter(), &vector));
    }
    if !reads {
        op.types("result", base.is_tensor().then(|| base.clone()));
    }
    op.ty(if reads { "vector" } else { "valueToStore" }, vector);
    op.ty("base", base);
    Ok(())
}

/// Sets the attributes that the text leaves out, and gives the dimensions in the map.
fn transfer_defaults(op: &mut Draft, base: &Type, vector: &Type) -> Parsed<Vec<Option<usize>>> {
    if !op.attrs.has("permutation_map") {
        let map = default_map(base, vector).ok_or_else(|| {
            op.invalid(format!("needs a `permutation_map` between `{base}` and `{vector}`"))
        })?;
        op.attrs.set("permutation_map", Attr::Map(map));
    }
    let map = op.attrs.get("permutation_map").and_then(Attr::as_map);
    let dims: Vec<_> = map.iter().flat_map(|map| map.results.iter().map(AffineExpr::dim)).collect();
    if !op.attrs.has("in_bounds") {
        op.attrs.set("in_bounds", Attr::array(dims.iter().map(|_| Attr::bool(false))));
    }
    Ok(dims)
}

fn print_transfer(p: &mut Printer<'_>, id: Op) {
    let module = p.module;
    let (op, transfer) = (&module[id], Transfer::of(&module[id]));
    let reads = op.is(Vector::TransferRead);
    let (leading, rest) = op.operands.split_at(if reads { 1 } else { 2 });
    p.values(leading).text("[").values(&transfer.indices).text("]");
    for &value in &rest[transfer.indices.len()..] {
        p.text(", ").value(value);
    }
    let default = default_map(module.ty(transfer.base), module.ty(transfer.vector));
    let mut defaults = Vec::new();
    if op.attrs.get("permutation_map").and_then(Attr::as_map) == default.as_ref() {
        defaults.push("permutation_map");
    }
    if !transfer.in_bounds.contains(&true) {
        defaults.push("in_bounds");
    }
    let typed = [transfer.base, transfer.vector];
    p.attr_dict(id, &defaults).text(" : ").types_of(if reads { &typed } else { leading });
}
