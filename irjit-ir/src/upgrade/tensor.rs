//! Tensors, their reshapes, and the ops between them and memrefs.

use super::{Rewrite, Spelling, index_constant, renamed, value};
use crate::dialects::{Arith, Bufferization, Linalg, MemRef, OpKind, Tensor};
use crate::ir::{Attr, Extent, NewOp, Op, Type, Value};
use crate::source::Span;
use crate::syntax::{Draft, Parsed, Parser};

pub(super) const REWRITES: &[(&str, Rewrite)] = &[
    ("linalg.init_tensor", init_tensor),
    ("linalg.pad_tensor", pad),
    ("bufferization.to_tensor", to_tensor),
    ("memref.tensor_load", to_tensor),
    ("tensor_load", to_tensor),
    ("bufferization.to_memref", to_buffer),
    ("memref.buffer_cast", to_buffer),
    ("tensor_to_memref", to_buffer),
    ("memref.tensor_store", store),
    ("tensor_store", store),
    ("tensor.expand_shape", |p, old| expand_shape(p, old, Tensor::ExpandShape.into())),
    ("linalg.tensor_expand_shape", |p, old| expand_shape(p, old, Tensor::ExpandShape.into())),
    ("memref.expand_shape", |p, old| expand_shape(p, old, MemRef::ExpandShape.into())),
    ("linalg.expand_shape", |p, old| expand_shape(p, old, MemRef::ExpandShape.into())),
];

/// `linalg.init_tensor [4, %n] : tensor<4x?xf32>`
fn init_tensor(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let mut draft = old.becomes(p, Tensor::Empty);
    p.expect("[")?;
    let (operands, sizes) = p.mixed()?;
    p.expect("]")?;
    p.attr_dict(&mut draft.attrs)?;
    let ty = p.colon_type()?;
    if !sizes.into_iter().map(Extent::from_marked).eq(ty.shape().iter().copied()) {
        return Err(draft.invalid(format!("has sizes that are not those of `{ty}`")));
    }
    draft.add_operands(0, operands);
    draft.result_types(vec![ty])?;
    p.emit(&mut draft).map(Some)
}

/// Its body ended with `linalg.yield`.
fn pad(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let mut draft = old.parse_as(p, Tensor::Pad)?;
    let op = p.emit(&mut draft)?;
    let last = p.module.blocks(op).next().and_then(|body| p.module[body].ops.last().copied());
    if let Some(last) = last.filter(|&last| p.module[last].is(Linalg::Yield)) {
        p.module[last].kind = Tensor::Yield.into();
    }
    Ok(Some(op))
}

/// The tensor type with a memref's shape and elements.
fn tensor_like(memref: &Type) -> Type {
    let shape = memref.shaped().and_then(|shaped| shaped.shape.clone());
    Type::tensor(&[], memref.element().clone()).edited(|tensor| tensor.shape = shape)
}

/// `%x restrict writable : memref<…>`, if no second type follows.
fn one_typed(
    p: &mut Parser<'_>,
    old: Spelling<'_>,
    kind: Bufferization,
) -> Option<(Box<Draft>, Type)> {
    let mut draft = old.becomes(p, kind);
    draft.add_operands(0, [p.operand().ok()?]);
    while let Some(flag) = p.eat_one_of(&["restrict", "writable", "read_only"]) {
        draft.attrs.set(flag, Attr::Unit);
    }
    p.attr_dict(&mut draft.attrs).ok()?;
    let ty = p.colon_type().ok().filter(|ty| ty.is_memref() && !p.at("to"))?;
    renamed(
        p,
        old.span,
        format_args!("{} … : type", old.name),
        format_args!("{} … : type to type", kind.name()),
    );
    Some((draft, ty))
}

fn to_tensor(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let Some((mut draft, memref)) = one_typed(p, old, Bufferization::ToTensor) else {
        return Ok(None);
    };
    draft.result_types(vec![tensor_like(&memref)])?;
    draft.add_types(0, [memref]);
    p.emit(&mut draft).map(Some)
}

fn to_buffer(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let Some((mut draft, memref)) = one_typed(p, old, Bufferization::ToBuffer) else {
        return Ok(None);
    };
    draft.add_types(0, [tensor_like(&memref)]);
    draft.result_types(vec![memref])?;
    p.emit(&mut draft).map(Some)
}

/// `memref.tensor_store %tensor, %memref : memref<…>`
fn store(p: &mut Parser<'_>, old: Spelling<'_>) -> Parsed<Option<Op>> {
    let mut draft = old.becomes(p, Bufferization::MaterializeInDestination);
    draft.add_operands(0, [p.operand()?]);
    p.expect(",")?;
    draft.add_operands(1, [p.operand()?]);
    let memref = p.colon_type()?;
    draft.operand_types(vec![tensor_like(&memref), memref])?;
    draft.result_types(Vec::new())?;
    draft.attrs.set("writable", Attr::Unit);
    p.emit(&mut draft).map(Some)
}

/// `%x [[0, 1]] : type into type`, with no `output_shape`.
fn expand_shape(p: &mut Parser<'_>, old: Spelling<'_>, kind: OpKind) -> Parsed<Option<Op>> {
    let (Ok(source), Ok(groups), false) = (p.operand(), p.attribute(), p.at("output_shape")) else {
        return Ok(None);
    };
    let mut draft = old.becomes(p, kind);
    draft.add_operands(0, [source]);
    draft.attrs.set("reassociation", groups);
    p.attr_dict(&mut draft.attrs)?;
    draft.add_types(0, [p.colon_type()?]);
    p.expect("into")?;
    draft.result_types(vec![p.ty()?])?;
    p.emit(&mut draft).map(Some)
}

/// Works out the sizes that an `expand_shape` does not give. A group could have one dynamic size.
pub(super) fn output_shape(p: &mut Parser<'_>, op: &mut Draft) -> Parsed {
    let def = op.kind.def();
    let types =
        (op.types_of(def.operands[0].name).first(), op.types_of(def.results[0].name).first());
    let (false, (Some(from), Some(to))) = (op.attrs.has("static_output_shape"), types) else {
        return Ok(());
    };
    renamed(
        p,
        op.span,
        format_args!("{} …", op.kind),
        format_args!("{} … output_shape […]", op.kind),
    );
    let (source, to) = (p.resolve(op.operands_at(0)[0], Some(from))?, to.clone());
    let groups =
        op.attrs.get("reassociation").and_then(Attr::as_array).unwrap_or_default().to_vec();
    for (dim, group) in groups.iter().enumerate() {
        let dims = group.as_ints().unwrap_or_default();
        let sizes =
            dims.iter().filter_map(|&at| to.shape().get(usize::try_from(at).ok()?).copied());
        let (dynamic, known): (Vec<_>, Vec<_>) = sizes.partition(|size| size.is_dynamic());
        match (dynamic.len(), known.into_iter().fold(Extent::Static(1), |all, size| all * size)) {
            (0, _) => {}
            (1, Extent::Static(rest @ 1..)) => {
                op.add_operands(1, [quotient(p, source, dim, rest, op.span).into()])
            }
            _ => {
                return Err(op.invalid(
                    "needs `output_shape`, because its sizes do not follow from its types",
                ));
            }
        }
    }
    let marked = to.shape().iter().map(|size| size.known().unwrap_or(Extent::DYNAMIC_MARK));
    op.attrs.set("static_output_shape", Attr::i64_array(marked));
    Ok(())
}

/// The size of `source` in dimension `dim`, divided by `divisor`.
fn quotient(p: &mut Parser<'_>, source: Value, dim: usize, divisor: i64, span: Span) -> Value {
    let query = if p.module.ty(source).is_tensor() {
        NewOp::new(Tensor::Dim)
    } else {
        NewOp::new(MemRef::Dim)
    };
    let dim = index_constant(p, dim as i64, span);
    let size = value(p, query.operands(&[source, dim]).result(Type::Index), span);
    let divisor = index_constant(p, divisor, span);
    value(p, NewOp::new(Arith::DivUI).operands(&[size, divisor]).result(Type::Index), span)
}
