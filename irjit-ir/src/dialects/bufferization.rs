//! The `bufferization` dialect: the ways between tensors and memrefs.
//!
//! irjit relies on none of its promises. A tensor keeps its value whatever happens to the memory
//! that it came from or went to.

use super::prelude::*;
use super::tensor::{shapes_agree, sizes_are_given};
use crate::require;
use crate::verify::{Subject, Verdict};

pub(super) const ENUMS: &[&EnumDef] = &[];

constraints! {
    ARRAY "a tensor or a memref" => when |ty| ty.is_tensor() || ty.is_memref(),
}

const PROMISES: &[AttrDef] =
    &[optional_attr("restrict", AttrKind::UNIT), optional_attr("writable", AttrKind::UNIT)];

dialect! {
    /// The ops of the `bufferization` dialect.
    Bufferization "bufferization" {
        AllocTensor "alloc_tensor" => OpDef::new(Effects::Checked)
            .operands(&[
                many("dynamic_sizes", INDEX),
                optional("copy", TENSOR).same_as("result"),
                optional("size_hint", INDEX),
            ])
            .results(&[one("result", TENSOR)])
            .attrs(&[optional_attr("memory_space", AttrKind::ANY)])
            .format("($dynamic_sizes) {copy($copy)} {size_hint = $size_hint} attr-dict : type($result)")
            .verify(alloc_tensor),
        /// Does nothing.
        DeallocTensor "dealloc_tensor" => OpDef::new(Effects::Pure)
            .operands(&[one("tensor", TENSOR)])
            .format("$tensor attr-dict : type($tensor)"),
        ToTensor "to_tensor" => OpDef::new(Effects::Memory)
            .operands(&[one("buffer", MEMREF).read()])
            .results(&[one("result", TENSOR)])
            .attrs(PROMISES)
            .format(
                "$buffer {restrict $restrict} {writable $writable} attr-dict \
                 : type($buffer) to type($result)",
            )
            .verify(same_array),
        ToBuffer "to_buffer" => OpDef::new(Effects::Allocates)
            .operands(&[one("tensor", TENSOR)])
            .results(&[one("buffer", MEMREF)])
            .attrs(&[optional_attr("read_only", AttrKind::UNIT)])
            .format("$tensor {read_only $read_only} attr-dict : type($tensor) to type($buffer)")
            .verify(|op| same_array(op).and_then(|()| can_be_allocated(op))),
        MaterializeInDestination "materialize_in_destination" => OpDef::new(Effects::Memory)
            .operands(&[one("source", TENSOR), one("dest", ARRAY).written()])
            .results(&[optional("result", TENSOR)])
            .attrs(PROMISES)
            .format(
                "$source in {restrict $restrict} {writable $writable} $dest attr-dict \
                 : functional-type(operands, results)",
            )
            .verify(materialize),
        Clone "clone" => OpDef::new(Effects::Allocates)
            .operands(&[one("input", MEMREF).read()])
            .results(&[one("output", MEMREF)])
            .format("$input attr-dict : type($input) to type($output)")
            .verify(|op| {
                agree(op, op.ty(op.operands[0]), op.ty(op.result()))?;
                can_be_allocated(op)
            }),
        /// Frees nothing, and only works out its results.
        Dealloc "dealloc" => OpDef::new(Effects::Observable)
            .operands(&[many("memrefs", MEMREF), many("conditions", I1), many("retained", MEMREF)])
            .results(&[many("updatedConditions", I1).derived("retained", |_| Some(Type::I1))])
            .format(
                "{($memrefs : type($memrefs)) if ($conditions)} \
                 {retain ($retained : type($retained))} attr-dict",
            )
            .verify(dealloc),
    }
}

fn alloc_tensor(op: &Subject<'_>) -> Verdict {
    let [sizes, copy] = op.groups();
    if !copy.is_empty() {
        require!(op, sizes.is_empty(), "takes its sizes from `copy`, and needs no others");
        return Ok(());
    }
    require!(op, !op.ty(op.result()).is_unranked(), "needs a ranked type, or a tensor to copy");
    sizes_are_given(op, 0)
}

fn agree(op: &Subject<'_>, a: &Type, b: &Type) -> Verdict {
    require!(
        op,
        shapes_agree(a, b) && a.element() == b.element(),
        "needs `{a}` and `{b}` to have the same shape and element type"
    );
    Ok(())
}

fn same_array(op: &Subject<'_>) -> Verdict {
    let (from, to) = (op.ty(op.operands[0]), op.ty(op.result()));
    let shapes = [from, to].map(|ty| ty.shaped().map(|it| &it.shape));
    require!(op, shapes[0] == shapes[1], "needs `{from}` and `{to}` to have the same shape");
    agree(op, from, to)
}

/// Whether dense row-major memory at offset zero can have the memref type `ty`.
pub fn admits_dense(ty: &Type) -> bool {
    let dense = Strided::row_major(ty.shape());
    let admits = |stated: &Extent, dense: &Extent| stated.is_dynamic() || stated == dense;
    ty.is_unranked()
        || ty.strided().is_some_and(|layout| {
            admits(&layout.offset, &dense.offset)
                && layout.strides.iter().zip(&dense.strides).all(|(a, b)| admits(a, b))
        })
}

fn can_be_allocated(op: &Subject<'_>) -> Verdict {
    let ty = op.ty(op.result());
    let is_static = |it: Strided| it.strides.iter().all(|it| it.known().is_some_and(|it| it > 0));
    match admits_dense(ty) || ty.strided().is_some_and(is_static) {
        true => Ok(()),
        false => {
            Err(op.unsupported(format_args!("to `{ty}`, whose layout is neither dense nor static")))
        }
    }
}

fn materialize(op: &Subject<'_>) -> Verdict {
    let [source, dest] = op.first_operands().map(|it| op.ty(it));
    let results = op.module.types(&op.results);
    if dest.is_tensor() {
        require!(
            op,
            results == [dest.clone()],
            "needs one result, of its destination's type `{dest}`"
        );
        for promise in PROMISES {
            require!(
                op,
                !op.attrs.has(promise.name),
                "takes `{}` only with a memref",
                promise.name
            );
        }
    } else {
        require!(op, results.is_empty(), "has no result when its destination is a memref");
        require!(op, op.attrs.has("writable"), "needs `writable` when its destination is a memref");
    }
    require!(
        op,
        source.is_unranked() == dest.is_unranked(),
        "needs both operands ranked, or neither"
    );
    agree(op, source, dest)
}

fn dealloc(op: &Subject<'_>) -> Verdict {
    let [memrefs, conditions, retained] = op.groups().map(<[_]>::len);
    require!(op, memrefs == conditions, "needs one condition for each memref");
    require!(op, retained == op.results.len(), "needs one result for each retained memref");
    Ok(())
}

/// The rules of the `bufferization.*` attributes on any op, and on a function's arguments.
pub fn verify_attrs(op: &Subject<'_>) -> Verdict {
    fn ours(attrs: &Attrs) -> impl Iterator<Item = (&str, &Attr)> {
        attrs.iter().filter_map(|(name, value)| Some((name.strip_prefix("bufferization.")?, value)))
    }
    if op.attrs.is_empty() {
        return Ok(());
    }
    let manages_memory = op.def().effects == Effects::Allocates || op.is(super::MemRef::Dealloc);
    for (name, _) in ours(&op.attrs) {
        require!(
            op,
            name == "manual_deallocation" && manages_memory,
            "cannot have `bufferization.{name}`"
        );
    }
    let arguments = op.attrs.get("arg_attrs").and_then(Attr::as_array).unwrap_or_default();
    for (name, value) in arguments.iter().filter_map(Attr::as_dict).flat_map(ours) {
        let (fits, wanted) = match name {
            "access" => (
                matches!(value.as_str(), Some("none" | "read" | "write" | "read-write")),
                "\"none\", \"read\", \"write\" or \"read-write\"",
            ),
            "writable" => (
                value.as_bool().is_some() && !op.module.is_declaration(op.id),
                "a boolean, on a function with a body",
            ),
            "buffer_layout" => (matches!(value, Attr::Map(_) | Attr::Strided(_)), "a layout"),
            _ => {
                return Err(
                    op.invalid(format_args!("cannot have `bufferization.{name}` on an argument"))
                );
            }
        };
        require!(op, fits, "needs `bufferization.{name}` to be {wanted}");
    }
    Ok(())
}
