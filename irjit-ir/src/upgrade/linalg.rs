//! The named ops of the `linalg` dialect.

use super::{Rewrite, Spelling, renamed};
use crate::diagnostic::Diagnostic;
use crate::dialects::Linalg;
use crate::dialects::linalg::{ElementwiseKind, element_type};
use crate::ir::{AffineMap, Attr, Attrs, NewOp, Op};
use crate::syntax::{Draft, Parsed, Parser};
use crate::table::Keyword;

pub(super) const REWRITES: &[(&str, Rewrite)] = &[
    ("linalg.matmul_transpose_a", transposing_matmul),
    ("linalg.matmul_transpose_b", transposing_matmul),
    ("linalg.batch_matmul_transpose_a", transposing_matmul),
    ("linalg.batch_matmul_transpose_b", transposing_matmul),
    ("linalg.elemwise_unary", elementwise),
    ("linalg.elemwise_binary", elementwise),
    ("linalg.fill", fill),
    ("linalg.copy", |p, old| bracketed(p, old, Linalg::Copy)),
];

fn transposing_matmul(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let kind = if old.name.contains("batch") { Linalg::BatchMatmul } else { Linalg::Matmul };
    renamed(p, old.span, old.name, format_args!("{} indexing_maps = […]", kind.name()));
    let mut draft = Spelling { name: kind.name(), ..old }.parse_as(p, kind)?;
    add_transposing_maps(old.name, &mut draft);
    p.emit(&mut draft).map(Some)
}

/// Says by `indexing_maps` what the old name of a matmul said.
pub(super) fn add_transposing_maps(name: &str, op: &mut Draft) {
    let Some((_, transposed)) = name.split_once("matmul_transpose_") else { return };
    let batch = usize::from(op.kind == Linalg::BatchMatmul.into());
    let [m, n, k] = [batch, batch + 1, batch + 2];
    let matrices =
        if transposed == "a" { [[k, m], [k, n], [m, n]] } else { [[m, k], [n, k], [m, n]] };
    let map = |dims| Attr::Map(AffineMap::projection(batch + 3, (0..batch).chain(dims)));
    op.attrs.set("indexing_maps", Attr::array(matrices.map(map)));
}

/// `linalg.elemwise_unary {fun = #linalg.unary_fn<exp>} ins(…) outs(…)`
fn elementwise(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let mut attrs = Attrs::default();
    p.attr_dict(&mut attrs)?;
    let default = if old.name.ends_with("unary") { "exp" } else { "add" };
    let text = attrs.remove("fun").map(|fun| fun.to_string());
    let function = text.as_deref().map_or(Some(default), |it| it.split(['<', '>']).nth(1));
    let kind = function.and_then(|function| ElementwiseKind::DEF.case(function.trim()));
    let error = || Diagnostic::invalid(old.span, format!("`{}` has an unknown `fun`", old.name));
    attrs.set("kind", ElementwiseKind::DEF.attr(kind.ok_or_else(error)?));
    let mut draft = old.becomes(p, Linalg::Elementwise);
    draft.attrs = attrs;
    p.custom_form(&mut draft)?;
    if let [first, ..] = draft.types_of("outputs")
        && draft.types_of("inputs").iter().any(|ty| element_type(ty) != element_type(first))
    {
        return Err(Diagnostic::unsupported(
            old.span,
            format!("`{}` that converts its inputs", old.name),
        ));
    }
    p.emit(&mut draft).map(Some)
}

/// A fill once converted its value to the type of the elements, as a copy does.
fn fill(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let start = p.checkpoint();
    let mut element = |keyword| {
        (p.eat(keyword) && p.eat("(") && p.operand().is_ok()).then_some(())?;
        let ty = p
            .colon_type()
            .ok()
            .filter(|ty| p.eat(")") && (keyword == "outs" || ty.width().is_some()))?;
        Some(element_type(&ty).clone())
    };
    let converts = element("ins").zip(element("outs")).is_some_and(|(from, to)| from != to);
    p.restore(start);
    if !converts {
        return bracketed(p, old, Linalg::Fill);
    }
    let message = "a `linalg.fill` that converts its value is now spelled `linalg.copy`";
    p.warn_once(Diagnostic::warning(old.span, message));
    let mut draft = Spelling { name: Linalg::Copy.name(), ..old }.parse_as(p, Linalg::Copy)?;
    p.emit(&mut draft).map(Some)
}

/// The body of a `linalg.map` once had no argument for the output.
pub(super) fn add_output_argument(p: &mut Parser<'_>, op: &Draft) {
    let slots = op.kind.def().operands;
    let body = op.regions.first().and_then(|&region| p.module[region].blocks.first().copied());
    if let (Some(body), [output]) = (body, op.types_of(slots[1].name))
        && p.module[body].args.len() == op.operands_at(0).len()
    {
        let message = "the body of a `linalg.map` now has an argument for the output too";
        p.warn_once(Diagnostic::warning(op.span, message));
        p.module.add_argument(body, element_type(output).clone());
    }
}

/// `linalg.fill(%value, %out) : f32, tensor<4xf32> -> tensor<4xf32>`, or `linalg.copy(%in, %out) : …`.
fn bracketed(p: &mut Parser<'_>, old: Spelling<'_>, kind: Linalg) -> Parsed<Option<Op>> {
    if !p.at("(") {
        return Ok(None);
    }
    renamed(
        p,
        old.span,
        format_args!("{}(…)", old.name),
        format_args!("{} ins(…) outs(…)", old.name),
    );
    let mut draft = old.becomes(p, kind);
    let mut operands = p.operands_in("(", ")")?;
    p.attr_dict(&mut draft.attrs)?;
    p.expect(":")?;
    let mut types = p.types()?;
    if operands.len() != 2 || types.len() != 2 || element_type(&types[0]) != element_type(&types[1])
    {
        return Err(draft.invalid("needs an input and an output with the same element type"));
    }
    // At first, the value to fill with came last.
    if element_type(&types[1]) == &types[1] {
        operands.reverse();
        types.reverse();
    }
    let region = p.module.new_region();
    let body = p.module.new_block(region, types.iter().map(|ty| element_type(ty).clone()));
    let give = p.module.create(NewOp::new(Linalg::Yield).operand(p.module[body].args[0]), old.span);
    p.module.push(body, give);
    draft.regions.push(region);
    operands
        .into_iter()
        .enumerate()
        .for_each(|(group, operand)| draft.add_operands(group, [operand]));
    draft.operand_types(types)?;
    draft.result_types(p.arrow_types()?)?;
    p.emit(&mut draft).map(Some)
}
