//! Stencils as loops: one after another through temporaries, or again and again over two grids, with
//! each way to treat a border.

use super::scalars::{self, ADD, MUL};
use super::temporaries::{open_nest, publish, scattered};
use super::writer::{Array, Size, Writer, list, op};

#[derive(Clone, Copy, PartialEq)]
enum Border {
    /// The output is smaller, so that no tap leaves the input.
    Cropped,
    /// An index is clamped by `min` and `max`.
    Clamped,
    /// The same, in 32 bits.
    ClampedNarrow,
    /// An index is clamped by a comparison and a select.
    Selected,
    /// An index is reflected at the edge.
    Mirrored,
    /// An index comes in again at the other edge.
    Periodic,
    /// A tap outside the input is zero.
    Zero,
}

pub fn stencil(w: &mut Writer) {
    if w.one_in(4) { time_steps(w) } else { pipeline(w) }
}

/// A matrix, or an image whose pixels have a few channels.
fn image(w: &mut Writer) -> Array {
    let mut sizes = vec![w.any_size(), w.any_size()];
    if w.one_in(2) {
        let channels = w.rng.usize(1..5);
        sizes.push(w.size(channels));
    }
    scattered(w, &sizes, w.element.name(), false, false)
}

fn pipeline(w: &mut Writer) {
    let mut current = if w.one_in(2) { image(w) } else { w.any_array() };
    for remaining in (0..w.pick(&[1, 2, 2, 3])).rev() {
        current = stage(w, &current, remaining == 0);
    }
    publish(w, &current);
}

fn stage(w: &mut Writer, source: &Array, is_last: bool) -> Array {
    use Border::*;
    let border = w.pick(&[
        Cropped,
        Cropped,
        Clamped,
        Clamped,
        ClampedNarrow,
        Selected,
        Mirrored,
        Periodic,
        Zero,
    ]);
    // A separable filter reaches along one dimension only.
    let (rank, along) = (source.sizes.len().min(2), w.rng.usize(..=source.sizes.len().min(2)));
    let (mut radii, mut sizes) = (vec![0; source.sizes.len()], source.sizes.clone());
    for (dim, size) in sizes.iter_mut().enumerate().take(rank) {
        let mut radius = if along == dim || along == rank { w.pick(&[1, 1, 2, 4]) } else { 0 };
        if matches!(border, Cropped | Mirrored | Periodic) {
            radius = radius.min(size.actual / 2);
        }
        if border == Cropped {
            let value = w.index_op("subi", &size.value, 2 * radius as i64);
            *size = Size { value, actual: size.actual - 2 * radius, ..*size };
        }
        radii[dim] = radius as i64;
    }
    let shape = Vec::from_iter(sizes.iter().map(|size| size.actual));
    let argument =
        w.array_where(|it| is_last && it.shape() == shape).filter(|it| w.is_argument(it));
    let output = argument.unwrap_or_else(|| w.blank(&sizes, false));

    // What a stage leaves unwritten, or adds to, reads as zero.
    let margin = i64::from(w.one_in(6));
    let centre =
        if margin == 0 { open_nest(w, &sizes) } else { open_inner_nest(w, &sizes, margin) };
    let element = format!("{}[{}] : {}", output.value, list(&centre), output.ty);
    let start = if w.one_in(6) { op!(w, "memref.load {element}") } else { w.number(0) };
    let window = Window { source, border, centre: &centre, radii: &radii };
    let sum = if w.one_in(3) { window.loops(w, start, &[]) } else { window.taps(w, start) };
    let sum = scalars::tidy(w, &sum);
    w.line(&format!("memref.store {sum}, {element}"));
    centre.iter().for_each(|_| w.line("}"));
    output
}

/// As [`open_nest`], but it leaves out a `margin` of rows and columns.
fn open_inner_nest(w: &mut Writer, sizes: &[Size], margin: i64) -> Vec<String> {
    let open = |(dim, size): (usize, &Size)| {
        let margin = if dim < 2 { margin } else { 0 };
        let (lower, upper) = (w.index(margin), w.index_op("subi", &size.value, margin));
        let (index, step) = (w.fresh(), w.index(1));
        w.line(&format!("scf.for {index} = {lower} to {upper} step {step} {{"));
        index
    };
    sizes.iter().enumerate().map(open).collect()
}

/// Each sweep goes from one grid to the other, or updates one in place. The grids may be swapped after
/// each step.
fn time_steps(w: &mut Writer) {
    let first = image(w);
    let second = scattered(w, &first.sizes, w.element.name(), false, false);
    let (grids, steps) = ([first, second], w.size_up_to(7));
    let (is_swapped, mut seen) = (w.one_in(3), grids.clone());
    if is_swapped {
        seen.iter_mut().for_each(|grid| grid.value = w.fresh());
        let (step, zero, one, results) = (w.fresh(), w.index(0), w.index(1), w.fresh());
        let carried =
            seen.iter().zip(&grids).map(|(it, init)| format!("{} = {}", it.value, init.value));
        let (carried, ty, steps) = (list(carried), &grids[0].ty, steps.value);
        w.line(&format!(
            "{results}:2 = scf.for {step} = {zero} to {steps} step {one} iter_args({carried}) -> ({ty}, {ty}) {{"
        ));
    } else {
        open_nest(w, &[steps]);
    }
    for sweep in 0..w.pick(&[1, 2, 2, 3]) {
        let source = &seen[sweep % 2];
        let target = if w.one_in(5) { source } else { &seen[1 - sweep % 2] };
        let radius = w.pick(&[0, 1, 1, 2]);
        let centre = open_inner_nest(w, &source.sizes, radius);
        let radii = Vec::from_iter((0..centre.len()).map(|dim| if dim < 2 { radius } else { 0 }));
        let corner = centre.iter().zip(&radii).map(|(index, &it)| w.index_op("subi", index, it));
        let (corner, zero) = (Vec::from_iter(corner), w.number(0));
        let sum = Window { source, border: Border::Cropped, centre: &corner, radii: &radii }
            .taps(w, zero);
        let sum = scalars::tidy(w, &sum);
        w.line(&format!("memref.store {sum}, {}[{}] : {}", target.value, list(&centre), target.ty));
        centre.iter().for_each(|_| w.line("}"));
    }
    if is_swapped {
        let ([front, back], ty) = (&seen, &grids[0].ty);
        w.line(&format!("scf.yield {}, {} : {ty}, {ty}", back.value, front.value));
    }
    w.line("}");
    grids.iter().for_each(|grid| publish(w, grid));
}

/// The elements of `source` around `centre`, which with a cropped border is the window's corner.
struct Window<'a> {
    source: &'a Array,
    border: Border,
    centre: &'a [String],
    radii: &'a [i64],
}

impl Window<'_> {
    /// Adds a few of the elements to `sum`.
    fn taps(&self, w: &mut Writer, mut sum: String) -> String {
        for tap in 0..w.rng.usize(2..5) {
            // The first two taps are the corners.
            let offset = |&radius: &i64| {
                let offset = [0, 2 * radius, w.rng.i64(0..=2 * radius)][tap.min(2)];
                w.index(offset)
            };
            let offsets = Vec::from_iter(self.radii.iter().map(offset));
            sum = self.add(w, &sum, &offsets);
        }
        sum
    }

    /// Adds all of them, in a loop for each dimension that has no offset yet.
    fn loops(&self, w: &mut Writer, sum: String, offsets: &[String]) -> String {
        let Some(&radius) = self.radii.get(offsets.len()) else {
            return self.add(w, &sum, offsets);
        };
        let (zero, one, element) = (w.index(0), w.index(1), w.element);
        if radius == 0 {
            return self.loops(w, sum, &[offsets, &[zero]].concat());
        }
        let (width, offset, carried) =
            (w.size(2 * radius as usize + 1).value, w.fresh(), w.fresh());
        let result = op!(
            w,
            "scf.for {offset} = {zero} to {width} step {one} iter_args({carried} = {sum}) -> {element} {{"
        );
        let next = self.loops(w, carried, &[offsets, &[offset]].concat());
        w.line(&format!("scf.yield {next} : {element}"));
        w.line("}");
        result
    }

    /// Adds a multiple of the element that lies `offsets` from the window's corner.
    fn add(&self, w: &mut Writer, sum: &str, offsets: &[String]) -> String {
        let (value, weight) = (self.read(w, offsets), w.pick(&[1, 2, -1]));
        let weight = w.number(weight);
        let term = scalars::binary(w, MUL, &value, &weight);
        scalars::binary(w, ADD, sum, &term)
    }

    fn read(&self, w: &mut Writer, offsets: &[String]) -> String {
        let Self { source, border, .. } = *self;
        let (mut indices, mut is_inside) = (Vec::new(), op!(w, "arith.constant true"));
        for (dim, offset) in offsets.iter().enumerate() {
            let (radius, size) = (self.radii[dim], &source.sizes[dim].value);
            let moved = op!(w, "arith.addi {}, {offset} : index", self.centre[dim]);
            let moved =
                w.index_op("subi", &moved, if border == Border::Cropped { 0 } else { radius });
            if radius == 0 || w.one_in(4) && w.plants_fault() {
                indices.push(moved);
                continue;
            }
            if border == Border::Zero {
                let is_below = op!(w, "arith.cmpi ult, {moved}, {size} : index");
                is_inside = op!(w, "arith.andi {is_inside}, {is_below} : i1");
            }
            indices.push(bring_inside(w, border, moved, size));
        }
        let load = format!("memref.load {}[{}] : {}", source.value, list(indices), source.ty);
        if border != Border::Zero {
            return w.define(&load);
        }
        let (zero, element) = (w.number(0), w.element);
        let result = op!(w, "scf.if {is_inside} -> {element} {{");
        let value = w.define(&load);
        w.line(&format!("scf.yield {value} : {element}"));
        w.line("} else {");
        w.line(&format!("scf.yield {zero} : {element}"));
        w.line("}");
        result
    }
}

/// The index that stands for `index` in a dimension of this `size`.
fn bring_inside(w: &mut Writer, border: Border, index: String, size: &str) -> String {
    let (zero, last) = (w.index(0), w.index_op("subi", size, 1));
    let replace = |w: &mut Writer, index: &str, beyond: &str, edge: &str, with: &str| {
        let is_beyond = op!(w, "arith.cmpi {beyond}, {index}, {edge} : index");
        op!(w, "arith.select {is_beyond}, {with}, {index} : index")
    };
    match border {
        Border::Cropped | Border::Zero => index,
        Border::Clamped => {
            let raised = op!(w, "arith.maxsi {index}, {zero} : index");
            op!(w, "arith.minsi {raised}, {last} : index")
        }
        Border::ClampedNarrow => {
            let [index, zero, last] =
                [index, zero, last].map(|it| op!(w, "arith.index_cast {it} : index to i32"));
            let lowered = op!(w, "arith.minsi {last}, {index} : i32");
            let raised = op!(w, "arith.maxsi {lowered}, {zero} : i32");
            op!(w, "arith.index_cast {raised} : i32 to index")
        }
        Border::Selected => {
            let raised = replace(w, &index, "slt", &zero, &zero);
            replace(w, &raised, "sgt", &last, &last)
        }
        Border::Mirrored => {
            let (index, twice) = (op!(w, "math.absi {index} : index"), w.index_op("muli", size, 2));
            let twice = w.index_op("subi", &twice, 1);
            let reflected = op!(w, "arith.subi {twice}, {index} : index");
            replace(w, &index, "sge", size, &reflected)
        }
        Border::Periodic => {
            let raised = op!(w, "arith.addi {index}, {size} : index");
            op!(w, "arith.remui {raised}, {size} : index")
        }
    }
}
