//! The `vector` dialect.

use super::{Rewrite, Spelling, renamed, value};
use crate::diagnostic::Diagnostic;
use crate::dialects::vector::{CombiningKind, IteratorType};
use crate::dialects::{Arith, Tensor, Vector};
use crate::ir::{AffineMap, Attr, Attrs, Dense, Extent, NewOp, Op, Type, Value};
use crate::limits::MAX_VECTOR_LANES;
use crate::source::Span;
use crate::syntax::{Draft, Parsed, Parser};
use crate::table::Keyword;

pub(super) const REWRITES: &[(&str, Rewrite)] = &[
    ("splat", splat),
    ("vector.splat", splat),
    ("vector.extract", extract),
    ("vector.extractelement", element),
    ("vector.insertelement", element),
    ("vector.reduction", reduction),
    ("vector.flat_transpose", flat_transpose),
    ("vector.matrix_multiply", matrix_multiply),
];

/// `vector.splat %x : vector<4xf32>`
fn splat(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let (scalar, mut attrs) = (p.operand()?, Attrs::default());
    p.attr_dict(&mut attrs)?;
    let ty = p.colon_type()?;
    let mut draft = if ty.is_tensor() {
        old.becomes(p, Tensor::Splat)
    } else {
        old.becomes(p, Vector::Broadcast)
    };
    draft.attrs = attrs;
    draft.add_operands(0, [scalar]);
    draft.add_types(0, [ty.element().clone()]);
    draft.result_types(vec![ty])?;
    p.emit(&mut draft).map(Some)
}

/// `vector.extract %v[1] : vector<4x4xf32>`, with no type for the result.
fn extract(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let mut draft = old.becomes(p, Vector::Extract);
    let mut head = |p: &mut Parser<'_>| {
        draft.add_operands(0, [p.operand()?]);
        p.mixed_in(["[", "]"], &mut draft, "dynamic_position", "static_position")?;
        p.attr_dict(&mut draft.attrs)?;
        p.colon_type()
    };
    let Some(ty) = head(p).ok().filter(|ty| ty.is_vector() && !p.at("from")) else {
        return Ok(None);
    };
    renamed(p, old.span, "vector.extract … : source", "vector.extract … : result from source");
    let kept = ty.shape().get(draft.attrs.ints("static_position").len()..).unwrap_or_default();
    draft.result_types(vec![if kept.is_empty() {
        ty.element().clone()
    } else {
        ty.with_shape(kept)
    }])?;
    draft.add_types(0, [ty]);
    p.emit(&mut draft).map(Some)
}

/// `vector.extractelement %v[%i : i32] : type`, or `vector.insertelement %x, %v[%i : i32] : type`.
fn element(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let inserts = old.name.ends_with("insertelement");
    let mut draft = old.becomes(p, if inserts { Vector::Insert } else { Vector::Extract });
    if inserts {
        draft.add_operands(0, [p.operand()?]);
        p.expect(",")?;
    }
    draft.add_operands(usize::from(inserts), [p.operand()?]);
    p.expect("[")?;
    p.typed_operands(&mut draft, "dynamic_position")?;
    p.expect("]")?;
    p.attr_dict(&mut draft.attrs)?;
    let ty = p.colon_type()?;
    let scalar = ty.element().clone();
    if inserts {
        draft.add_types(0, [scalar]);
    } else {
        draft.result_types(vec![scalar])?;
    }
    draft.add_types(usize::from(inserts), [ty]);
    p.emit(&mut draft).map(Some)
}

/// The position of one element was an integer of any type, with no `static_position` beside it.
pub(super) fn position(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    if op.attrs.has("static_position") {
        return Ok(());
    }
    for (operand, ty) in op.take("dynamic_position") {
        let mut index = p.resolve(operand, Some(&ty))?;
        if ty != Type::Index {
            index = value(
                p,
                NewOp::new(Arith::IndexCastUI).operand(index).result(Type::Index),
                op.span,
            );
        }
        op.operand("dynamic_position", index.into());
    }
    let marks = op.group("dynamic_position").iter().map(|_| Extent::DYNAMIC_MARK);
    op.attrs.set("static_position", Attr::i64_array(marks));
    Ok(())
}

/// `vector.reduction "add", %v : vector<4xf32> into f32`
fn reduction(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    if p.peek() != b'"' {
        return Ok(None);
    }
    renamed(p, old.span, "vector.reduction \"kind\"", "vector.reduction <kind>");
    let (kind_span, kind) = (p.here(), p.string()?);
    let mut draft = old.becomes(p, Vector::Reduction);
    for group in 0..2 {
        if p.eat(",") {
            draft.add_operands(group, [p.operand()?]);
        }
    }
    let ty = p.colon_type()?;
    p.expect("into")?;
    draft.result_types(vec![p.ty()?])?;
    let suffix = match kind.as_str() {
        "min" | "max" if ty.element().is_float() => "numf",
        "min" | "max" => "si",
        _ => "",
    };
    let def = CombiningKind::DEF;
    let number = def.case(&(kind.replace("nf", "nnumf").replace("xf", "xnumf") + suffix));
    let error = || Diagnostic::invalid(kind_span, format!("`{kind}` is not {}", def.what));
    draft.attrs.set("kind", def.attr(number.ok_or_else(error)?));
    draft.add_types(0, [ty]);
    p.emit(&mut draft).map(Some)
}

/// `masked = [true]` said what `in_bounds = [false]` does.
pub(super) fn masked(p: &mut Parser<'_>, op: &mut Draft) {
    let flags = op.attrs.get("masked").and_then(Attr::as_array);
    let negated = |flag: &Attr| flag.as_bool().map(|it| Attr::bool(!it));
    if let Some(flags) =
        flags.and_then(|flags| flags.iter().map(negated).collect::<Option<Vec<_>>>())
    {
        renamed(p, op.span, "masked = [false]", "in_bounds = [true]");
        op.attrs.remove("masked");
        op.attrs.set("in_bounds", Attr::array(flags));
    }
}

/// The sizes in the attribute dictionary of a matrix op.
fn matrix_sizes<const N: usize>(
    p: &mut Parser<'_>,
    old: Spelling<'_>,
    names: [&str; N],
) -> Parsed<[i64; N]> {
    let mut attrs = Attrs::default();
    p.attr_dict(&mut attrs)?;
    let sizes = names.map(|name| attrs.int(name).unwrap_or(0));
    if sizes.iter().all(|size| (1..=MAX_VECTOR_LANES).contains(size)) {
        return Ok(sizes);
    }
    Err(Diagnostic::invalid(
        old.span,
        format!("`{}` needs the sizes `{}`", old.name, names.join("`, `")),
    ))
}

fn reshaped(p: &mut Parser<'_>, vector: Value, shape: &[i64], span: Span) -> Value {
    let ty = Type::vector(shape, p.module.ty(vector).element().clone());
    value(p, NewOp::new(Vector::ShapeCast).operand(vector).result(ty), span)
}

/// `vector.flat_transpose %a {rows = 2, columns = 3} : type -> type`, of a matrix stored by columns.
fn flat_transpose(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    renamed(p, old.span, old.name, Vector::Transpose.name());
    let matrix = p.operand()?;
    let [rows, columns] = matrix_sizes(p, old, ["rows", "columns"])?;
    let ty = p.colon_type()?;
    p.expect("->")?;
    let (matrix, result) = (p.resolve(matrix, Some(&ty))?, p.ty()?);
    let matrix = reshaped(p, matrix, &[columns, rows], old.span);
    let transpose = NewOp::new(Vector::Transpose)
        .operand(matrix)
        .attr("permutation", Attr::i64_array([1, 0]))
        .result(Type::vector(&[rows, columns], ty.element().clone()));
    let transposed = value(p, transpose, old.span);
    Ok(Some(p.append(NewOp::new(Vector::ShapeCast).operand(transposed).result(result), old.span)))
}

/// `vector.matrix_multiply %a, %b {lhs_rows = …} : (type, type) -> type`, of matrices stored by columns.
fn matrix_multiply(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let span = old.span;
    renamed(p, span, old.name, Vector::Contract.name());
    let operands = p.operands()?;
    let [m, k, n] = matrix_sizes(p, old, ["lhs_rows", "lhs_columns", "rhs_columns"])?;
    p.expect(":")?;
    let ty = p.function_type()?;
    let (&[a, b], [a_type, b_type], [result]) = (&operands[..], &ty.inputs[..], &ty.results[..])
    else {
        return Err(Diagnostic::invalid(
            span,
            format!("`{}` takes two vectors and gives one", old.name),
        ));
    };
    let size = result.element().byte_size().filter(|_| result.element_count() == Some(m * n));
    let error = || {
        Diagnostic::invalid(span, format!("`{}` gives a vector of {} elements", old.name, m * n))
    };
    let product = Type::vector(&[n, m], result.element().clone());
    let zero =
        Dense { ty: product.clone(), bytes: vec![0; size.ok_or_else(error)? as usize].into() };
    let zero =
        value(p, NewOp::new(Arith::Constant).attr("value", zero).result(product.clone()), span);
    let (a, b) = (p.resolve(a, Some(a_type))?, p.resolve(b, Some(b_type))?);
    let operands = [reshaped(p, b, &[n, k], span), reshaped(p, a, &[k, m], span), zero];
    let maps = [[0, 2], [2, 1], [0, 1]].map(|dims| Attr::Map(AffineMap::projection(3, dims)));
    let loops = [IteratorType::Parallel, IteratorType::Parallel, IteratorType::Reduction];
    let contract = NewOp::new(Vector::Contract)
        .operands(&operands)
        .attr("indexing_maps", Attr::array(maps))
        .attr("iterator_types", Attr::array(loops.map(Attr::from)))
        .result(product);
    let product = value(p, contract, span);
    Ok(Some(p.append(NewOp::new(Vector::ShapeCast).operand(product).result(result.clone()), span)))
}
