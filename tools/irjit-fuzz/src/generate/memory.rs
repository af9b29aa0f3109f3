//! New memrefs: views, allocations, and ones whose owner is known only at run time.

use super::structured;
use super::writer::{Array, Size, Writer, list, op};

pub fn new_array(w: &mut Writer) -> Array {
    let source = w.any_array();
    match w.rng.u8(..10) {
        0..=3 => slice(w, &source),
        4 if source.sizes.len() == 2 => transposed(w, &source),
        5 if source.sizes.len() == 2 && !source.is_strided => flattened(w, &source),
        6 => carried(w, &source),
        7 => chosen_by_call(w, &source),
        _ => copy_of(w, &source),
    }
}

/// What the kernel returns: an argument or a copy of one.
pub fn result(w: &mut Writer) -> Array {
    let source = w.array_where(|array| array.sizes.len() == 1).unwrap_or_else(|| w.any_array());
    let source = if source.is_strided || w.one_in(4) { copy_of(w, &source) } else { source };
    recast(w, &source, false)
}

/// The same memref, with a type that states no size.
fn recast(w: &mut Writer, array: &Array, is_strided: bool) -> Array {
    let sizes: Vec<_> =
        array.sizes.iter().map(|size| Size { is_stated: false, ..size.clone() }).collect();
    let ty = w.memref_type(&sizes, is_strided);
    Array {
        value: op!(w, "memref.cast {} : {} to {ty}", array.value, array.ty),
        ty,
        sizes,
        is_strided,
    }
}

pub fn copy_of(w: &mut Writer, source: &Array) -> Array {
    let copy = w.blank(&source.sizes, false);
    w.line(&format!("memref.copy {}, {} : {} to {}", source.value, copy.value, source.ty, copy.ty));
    copy
}

/// The start, size and stride of a part of a dimension.
pub fn part(w: &mut Writer, whole: &Size, may_reverse: bool) -> (String, Size, String) {
    let sized = |value, actual| Size { value, actual, is_stated: false };
    let (start, mut size, stride) = match w.rng.u8(..6) {
        0 if whole.actual > 0 => {
            (w.index(1), sized(w.index_op("subi", &whole.value, 1), whole.actual - 1), 1)
        }
        1 if whole.actual > 0 => {
            (w.index(0), sized(w.index_op("subi", &whole.value, 1), whole.actual - 1), 1)
        }
        2 => (
            w.index(0),
            sized(w.index_op("ceildivui", &whole.value, 2), whole.actual.div_ceil(2)),
            2,
        ),
        3 if whole.actual > 0 && may_reverse => {
            (w.index_op("subi", &whole.value, 1), sized(whole.value.clone(), whole.actual), -1)
        }
        _ => (w.index(0), sized(whole.value.clone(), whole.actual), 1),
    };
    if w.plants_fault() {
        size = sized(w.index_op("addi", &size.value, 1), size.actual + 1);
    }
    (start, size, w.index(stride))
}

/// `[starts] [sizes] [strides]`
pub fn slice_lists(parts: &[(String, Size, String)]) -> String {
    let (starts, strides) =
        (list(parts.iter().map(|it| &it.0)), list(parts.iter().map(|it| &it.2)));
    format!("[{starts}] [{}] [{strides}]", list(parts.iter().map(|it| &it.1.value)))
}

pub fn subview(w: &mut Writer, source: &Array, parts: Vec<(String, Size, String)>) -> Array {
    let Array { value, ty, .. } = recast(w, source, true);
    let value = op!(w, "memref.subview {value}{} : {ty} to {ty}", slice_lists(&parts));
    Array { value, ty, sizes: parts.into_iter().map(|it| it.1).collect(), is_strided: true }
}

fn slice(w: &mut Writer, source: &Array) -> Array {
    let parts = source.sizes.iter().map(|size| part(w, size, true)).collect();
    let view = subview(w, source, parts);
    w.sizes.extend(view.sizes.iter().cloned());
    view
}

pub fn transposed(w: &mut Writer, source: &Array) -> Array {
    let mut view = recast(w, source, true);
    view.value =
        op!(w, "memref.transpose {} (i, j) -> (j, i) : {ty} to {ty}", view.value, ty = view.ty);
    view.sizes.reverse();
    view
}

fn flattened(w: &mut Writer, source: &Array) -> Array {
    let source = recast(w, source, false);
    let count = op!(w, "arith.muli {}, {} : index", source.sizes[0].value, source.sizes[1].value);
    let sizes = vec![Size {
        value: count.clone(),
        actual: source.shape().iter().product(),
        is_stated: false,
    }];
    let ty = w.memref_type(&sizes, false);
    let value = if w.one_in(2) {
        op!(w, "memref.collapse_shape {} [[0, 1]] : {} into {ty}", source.value, source.ty)
    } else {
        let count = if w.plants_fault() { w.index_op("addi", &count, 1) } else { count };
        op!(
            w,
            "memref.reinterpret_cast {} to offset: [0], sizes: [{count}], strides: [1] : {} to {ty}",
            source.value,
            source.ty
        )
    };
    Array { value, ty, sizes, is_strided: false }
}

/// The last of a chain of copies, or the source itself if the loop never runs.
fn carried(w: &mut Writer, source: &Array) -> Array {
    let (first, rounds) = (recast(w, source, true), w.rng.i64(0..4));
    let (lower, upper, step, counter) = (w.index(0), w.index(rounds), w.index(1), w.fresh());
    let (current, ty) = (Array { value: w.fresh(), ..first.clone() }, &first.ty);
    let value = op!(
        w,
        "scf.for {counter} = {lower} to {upper} step {step} iter_args({} = {}) -> {ty} {{",
        current.value,
        first.value
    );
    let next = copy_of(w, &current);
    structured::accumulate(w, &next);
    let (next, is_second) =
        (recast(w, &next, true), op!(w, "arith.cmpi eq, {counter}, {step} : index"));
    let kept = op!(w, "arith.select {is_second}, {}, {} : {ty}", current.value, next.value);
    w.line(&format!("scf.yield {kept} : {ty}"));
    w.line("}");
    Array { value, ..first }
}

/// The source or a copy, as a function with branches decides.
fn chosen_by_call(w: &mut Writer, source: &Array) -> Array {
    let copy = copy_of(w, source);
    let [a, b] = [source, &copy].map(|array| recast(w, array, true));
    let (name, ty) = (w.fresh_symbol(), &a.ty);
    w.helpers += &format!(
        "func.func private {name}(%pick: i1, %a: {ty}, %b: {ty}) -> {ty} {{\n  \
         cf.cond_br %pick, ^done(%a : {ty}), ^done(%b : {ty})\n^done(%it: {ty}):\n  return %it : {ty}\n}}\n"
    );
    let pick = op!(w, "arith.cmpi ult, %n0, %n1 : index");
    Array {
        value: op!(
            w,
            "func.call {name}({pick}, {}, {}) : (i1, {ty}, {ty}) -> {ty}",
            a.value,
            b.value
        ),
        ..a
    }
}
