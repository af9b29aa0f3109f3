//! The custom forms of `memref` ops that no format line can state.

use super::Dma;
use crate::dialects::prelude::*;
use crate::dialects::scf::syntax::parse_body;
use crate::syntax::{Directive, Draft, Operand, Parsed, Parser, Printer, Syntax};

pub(super) const GLOBAL: Syntax = Syntax::Custom(parse_global, print_global);
pub(super) const ATOMIC: Syntax = Syntax::Custom(parse_atomic, print_atomic);
pub(in crate::dialects) const DMA: Syntax = Syntax::Custom(parse_dma, print_dma);

/// `read, locality<3>, data`
pub(in crate::dialects) const HINTS: Directive = Directive {
    name: "hints",
    attrs: &["isWrite", "localityHint", "isDataCache"],
    parse: parse_hints,
    print: |p, op| {
        let attrs = &p.module[op].attrs;
        let pick = |name, yes, no| if attrs.int(name) == Some(0) { no } else { yes };
        let (access, cache) =
            (pick("isWrite", "write", "read"), pick("isDataCache", "data", "instr"));
        write!(p, "{access}, locality<{}>, {cache}", attrs.int("localityHint").unwrap_or(0));
    },
};

/// `(i, j) -> (j, i)`
pub(super) const PERMUTATION: Directive = Directive {
    name: "permutation",
    attrs: &["permutation"],
    parse: |p, op| {
        op.attrs.set("permutation", Attr::Map(p.affine_map()?));
        Ok(())
    },
    print: |p, op| {
        p.show(p.module[op].affine_map("permutation"));
    },
};

fn parse_hints(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let choice = |p: &mut Parser<'_>, yes, no| match p.eat_one_of(&[yes, no]) {
        Some(word) => Ok(Attr::bool(word == yes)),
        None => Err(p.expected(format_args!("`{yes}` or `{no}`"))),
    };
    op.attrs.set("isWrite", choice(p, "write", "read")?);
    [",", "locality", "<"].into_iter().try_for_each(|token| p.expect(token))?;
    op.attrs.set("localityHint", p.number_of(&Type::I32)?);
    [">", ","].into_iter().try_for_each(|token| p.expect(token))?;
    op.attrs.set("isDataCache", choice(p, "data", "instr")?);
    Ok(())
}

fn parse_global(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if p.peek() == b'"' {
        op.attrs.set("sym_visibility", Attr::Str(p.string()?));
    }
    if p.eat("constant") {
        op.attrs.set("constant", Attr::Unit);
    }
    op.attrs.set("sym_name", Attr::Str(p.symbol_name()?));
    let ty = p.colon_type()?;
    if !ty.is_memref() || ty.static_shape().is_none() {
        return Err(op.invalid(format!("must be a memref with a static shape, but is `{ty}`")));
    }
    if p.eat("=") {
        let elements = Type::tensor(ty.shape(), ty.element().clone());
        let value = if p.eat("uninitialized") { Attr::Unit } else { p.attribute_of(&elements)? };
        op.attrs.set("initial_value", value);
    }
    op.attrs.set("type", Attr::Type(ty));
    p.attr_dict(&mut op.attrs)
}

fn print_global(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    if let Some(visibility) = op.attrs.get("sym_visibility") {
        p.attr(visibility);
    }
    p.text(if op.attrs.has("constant") { " constant " } else { " " }).symbol_name(op.symbol_name());
    p.text(" : ").attr(op.attrs.get("type").unwrap_or(&Attr::Unit));
    match op.attrs.get("initial_value") {
        Some(Attr::Unit) => p.text(" = uninitialized"),
        Some(elements) => p.text(" = ").attr_without_type(elements),
        None => p,
    }
    .attr_dict(id, &["sym_visibility", "constant", "sym_name", "type", "initial_value"]);
}

fn parse_atomic(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    op.operand("memref", p.operand()?);
    op.operands("indices", p.operands_in("[", "]")?);
    op.ty("memref", p.colon_type()?);
    parse_body(p, op, &[])
}

fn print_atomic(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    p.value(op.operands[0]).text("[").values(op.group(1)).text("] : ").type_of(op.operands[0]);
    p.region_with_label(op.regions[0]).attr_dict(id, &[]);
}

/// The count comes before the tag in `memref.dma_start`, and after it in `affine.dma_start`.
fn parse_dma(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let is_affine = matches!(op.kind, OpKind::Affine(_));
    let (mut operands, mut places) = (Vec::<Operand>::new(), Vec::new());
    for map_name in Dma::MAPS {
        if !places.is_empty() {
            p.expect(",")?;
        }
        if places.len() == 2 && !is_affine {
            operands.push(p.operand()?);
            p.expect(",")?;
        }
        places.push(operands.len());
        operands.push(p.operand()?);
        if is_affine {
            let (map, indices) = p.affine_map_of_values("[", "]")?;
            op.attrs.set(map_name, Attr::Map(map));
            operands.extend(indices);
        } else {
            operands.extend(p.operands_in("[", "]")?);
        }
    }
    while p.eat(",") {
        operands.push(p.operand()?);
    }
    p.attr_dict(&mut op.attrs)?;
    let mut types = vec![Type::Index; operands.len()];
    for (separator, place) in [":", ",", ","].into_iter().zip(places) {
        p.expect(separator)?;
        types[place] = p.ty()?;
    }
    op.operand("source", operands.remove(0));
    op.operands("operands", operands);
    op.operand_types(types)
}

fn print_dma(p: &mut Printer<'_>, id: Op) {
    let op = &p.module[id];
    let Some(dma) = Dma::of(p.module, op) else { return };
    let is_affine = matches!(op.kind, OpKind::Affine(_));
    p.separated(dma.places.into_iter().enumerate(), |p, (at, (memref, indices))| {
        if at == 2 && !is_affine {
            p.value(dma.count).text(", ");
        }
        p.value(memref).text("[");
        match is_affine {
            true => p.affine_map_of_values(&op.affine_map(Dma::MAPS[at]), indices).text("]"),
            false => p.values(indices).text("]"),
        }
    });
    for value in is_affine.then_some(dma.count).into_iter().chain(dma.chunks.into_iter().flatten())
    {
        p.text(", ").value(value);
    }
    p.attr_dict(id, &Dma::MAPS).text(" : ").types_of(&dma.places.map(|place| place.0));
}
