//! Tensors that are updated, shared and carried, so that only some updates can be in place.

use super::structured::{self, whole, write_generic};
use super::writer::{Array, Writer, list, op};
use super::{memory, scalars};

pub fn chain(w: &mut Writer) {
    let target = w.any_array();
    let mut tensors = vec![read(w, &target)];
    for _ in 0..w.rng.u8(1..5) {
        let source =
            if w.one_in(3) { w.pick(&tensors) } else { tensors[tensors.len() - 1].clone() };
        let value = update(w, &source, &tensors, 0);
        tensors.push(Array { value, ..source });
    }
    // An old value must be as it was.
    let shown = [tensors[tensors.len() - 1].clone(), w.pick(&tensors)];
    let shown = &shown[..w.rng.usize(1..=2)];
    write_generic(w, &[whole(&target)], |w, _| {
        let indices = own_indices(w, &target);
        let values: Vec<_> = shown
            .iter()
            .map(|it| op!(w, "tensor.extract {}[{indices}] : {}", it.value, it.ty))
            .collect();
        scalars::combine(w, &values)
    });
    structured::tidy(w, &target);
}

fn own_indices(w: &mut Writer, array: &Array) -> String {
    list((0..array.sizes.len()).map(|dim| op!(w, "linalg.index {dim} : index")).collect::<Vec<_>>())
}

/// The elements of a memref, as a tensor.
pub fn read(w: &mut Writer, memref: &Array) -> Array {
    let empty = w.blank(&memref.sizes, true);
    let value = write_generic(w, &[whole(&empty)], |w, _| {
        let indices = own_indices(w, memref);
        op!(w, "memref.load {}[{indices}] : {}", memref.value, memref.ty)
    });
    Array { value, ..empty }
}

/// A new tensor of the type of `source`.
fn update(w: &mut Writer, source: &Array, others: &[Array], depth: u32) -> String {
    let (other, ty) = (w.pick(others), &source.ty);
    match w.rng.u8(..if depth < 2 { 9 } else { 6 }) {
        0 | 1 if !source.shape().contains(&0) => {
            let at = |w: &mut Writer, size: usize| {
                let index = if w.plants_fault() { size } else { w.rng.usize(..size) };
                w.index(index as i64)
            };
            let [from, to] = [0; 2].map(|_| {
                list(source.shape().into_iter().map(|size| at(w, size)).collect::<Vec<_>>())
            });
            let value = op!(w, "tensor.extract {}[{from}] : {ty}", other.value);
            op!(w, "tensor.insert {value} into {}[{to}] : {ty}", source.value)
        }
        2 | 3 => {
            let parts: Vec<_> =
                source.sizes.iter().map(|size| memory::part(w, size, false)).collect();
            let (lists, sizes) =
                (memory::slice_lists(&parts), parts.into_iter().map(|it| it.1).collect::<Vec<_>>());
            let (from, slice_ty) = (w.pick(&[source, &other]).value.clone(), w.tensor_type(&sizes));
            let value = op!(w, "tensor.extract_slice {from}{lists} : {ty} to {slice_ty}");
            let slice = Array { value, ty: slice_ty.clone(), sizes, is_strided: false };
            let changed = if w.one_in(3) { slice.value } else { elementwise(w, &slice, &slice) };
            op!(
                w,
                "tensor.insert_slice {changed} into {}{lists} : {slice_ty} into {ty}",
                source.value
            )
        }
        6 => {
            let rounds = w.rng.i64(0..4);
            let (lower, upper, step, counter) =
                (w.index(0), w.index(rounds), w.index(1), w.fresh());
            let current = Array { value: w.fresh(), ..source.clone() };
            let result = op!(
                w,
                "scf.for {counter} = {lower} to {upper} step {step} iter_args({} = {}) -> {ty} {{",
                current.value,
                source.value
            );
            let next = update(w, &current, &[current.clone(), current.clone(), other], depth + 1);
            w.line(&format!("scf.yield {next} : {ty}"));
            w.line("}");
            result
        }
        7 => {
            let holds = op!(w, "arith.cmpi ule, %n{}, %n1 : index", w.rng.u8(..3));
            let result = op!(w, "scf.if {holds} -> {ty} {{");
            let changed = update(w, source, others, depth + 1);
            w.line(&format!("scf.yield {changed} : {ty}"));
            w.line("} else {");
            w.line(&format!("scf.yield {} : {ty}", other.value));
            w.line("}");
            result
        }
        8 => {
            let name = w.fresh_symbol();
            let caller = std::mem::take(&mut w.text);
            let [a, b] = ["%x", "%y"]
                .map(|value| whole(&Array { value: value.to_owned(), ..source.clone() }));
            let result =
                write_generic(w, &[b, a], |w, args| scalars::reduce(w, &args[0], &args[1]));
            let (body, hint) =
                (std::mem::replace(&mut w.text, caller), w.pick(&["", "attributes {no_inline} "]));
            w.helpers += &format!(
                "func.func private {name}(%x: {ty}, %y: {ty}) -> {ty} {hint}{{\n{body}  return {result} : {ty}\n}}\n"
            );
            op!(w, "func.call {name}({}, {}) : ({ty}, {ty}) -> {ty}", source.value, other.value)
        }
        _ => elementwise(w, source, &other),
    }
}

fn elementwise(w: &mut Writer, source: &Array, other: &Array) -> String {
    let is_in_place = w.one_in(2);
    let operands = if is_in_place {
        vec![whole(other), whole(source)]
    } else {
        vec![whole(other), whole(source), whole(&w.blank(&source.sizes, true))]
    };
    write_generic(w, &operands, |w, args| scalars::combine(w, &args[..2]))
}
