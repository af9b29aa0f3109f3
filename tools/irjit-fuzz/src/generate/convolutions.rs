//! Convolutions as loops, whose windows are cut off at the borders, and whose weights may have a scale
//! for each group of channels.

use super::open::{Open, Start};
use super::scalars::{self, ADD, MUL};
use super::temporaries::{scattered, show};
use super::writer::{Array, Size, Writer, list, op};

/// How the taps that would leave the image are skipped.
#[derive(Clone, Copy, PartialEq)]
enum Border {
    /// The image is large enough for all.
    None,
    Signed,
    Unsigned,
    /// The test is for being outside, and its other side does the work.
    Negated,
    /// One position inside is skipped as well.
    Holed,
    Bounds,
}

/// A dimension of the image.
struct Axis {
    border: Border,
    stride: i64,
    dilation: i64,
    padding: i64,
    image: Size,
    places: Size,
    taps: Size,
}

/// A loop over taps that has been begun, and the branch in it.
struct Taps {
    open: Open,
    position: String,
    branch: Option<Branch>,
}

struct Branch {
    /// Its result, if the sum is carried.
    result: Option<String>,
    is_negated: bool,
}

const ELEMENT: &str = "i32";

pub fn statement(w: &mut Writer) {
    let axes = Vec::from_iter((0..w.rng.usize(1..=2)).map(|_| Axis::new(w)));
    let group = w.one_in(3).then(|| w.pick(&[2, 3, 4, 16]));
    let channels = match group {
        Some(size) => {
            let count = size * w.rng.usize(..3) + usize::from(w.one_in(4));
            w.size(count)
        }
        None => w.size_up_to(6),
    };
    let (filters, is_last) = (w.size_up_to(20), w.one_in(2));
    let laid_out = |own: &Size, of: fn(&Axis) -> &Size| {
        let sizes = Vec::from_iter(axes.iter().map(|it| of(it).clone()));
        with_channel(own.clone(), sizes, is_last)
    };
    let image = made(w, &laid_out(&channels, |it| &it.image));
    let result = made(w, &laid_out(&filters, |it| &it.places));
    let weights = made(w, &[vec![filters.clone()], laid_out(&channels, |it| &it.taps)].concat());
    let groups = w.size(channels.actual.div_ceil(group.unwrap_or(1)));
    let scales = made(w, &[filters.clone(), groups]);

    let sizes = with_channel(&filters, axes.iter().map(|it| &it.places).collect(), is_last);
    let kept = Vec::from_iter(sizes.into_iter().map(|it| Open::up_to(w, it, &[])));
    let mut places = Vec::from_iter(kept.iter().map(|it| it.index.clone()));
    // Where rows share an element, their order matters.
    let is_shared = w.one_in(8) && result.sizes[0].actual > 0;
    let first = if is_shared { w.index(0) } else { places[0].clone() };
    let element = format!(
        "{}[{}] : {}",
        result.value,
        list([&first].into_iter().chain(&places[1..])),
        result.ty
    );
    let filter = places.remove(if is_last { axes.len() } else { 0 });

    let starts = Vec::from_iter(w.one_in(2).then(|| (scalars::constant(w, 1, ELEMENT), ELEMENT)));
    let channel = Open::up_to(w, &channels, &starts);
    let scale = group.map(|size| {
        let at = match size.is_power_of_two() && w.one_in(2) {
            true => w.index_op("shrui", &channel.index, size.ilog2().into()),
            false => w.index_op("divsi", &channel.index, size as i64),
        };
        op!(w, "memref.load {}[{filter}, {at}] : {}", scales.value, scales.ty)
    });
    let (mut carried, mut windows) = (channel.passed(), Vec::new());
    for (axis, place) in axes.iter().zip(&places) {
        let taps = axis.open(w, place, &carried);
        carried = taps.open.passed();
        windows.push(taps);
    }
    let at = |of: fn(&Taps) -> &String| {
        list(with_channel(&channel.index, windows.iter().map(of).collect(), is_last))
    };
    let pixel = op!(w, "memref.load {}[{}] : {}", image.value, at(|it| &it.position), image.ty);
    let tap = at(|it| &it.open.index);
    let weight = op!(w, "memref.load {}[{filter}, {tap}] : {}", weights.value, weights.ty);
    let weight =
        scale.into_iter().fold(weight, |all, it| scalars::binary_of(w, MUL, &all, &it, ELEMENT));
    let term = scalars::binary_of(w, MUL, &pixel, &weight, ELEMENT);
    let mut next = add_term(w, carried.first().map(|it| &it.0), &term, &element);
    for taps in windows.iter().rev() {
        next = taps.close(w, next);
    }
    for sum in channel.close(w, &next) {
        w.line(&format!("memref.store {sum}, {element}"));
    }
    kept.iter().for_each(|it| _ = it.close(w, &[]));
    show(w, &result);
}

fn made(w: &mut Writer, sizes: &[Size]) -> Array {
    scattered(w, sizes, ELEMENT, false, true)
}

fn with_channel<T>(channel: T, mut others: Vec<T>, is_last: bool) -> Vec<T> {
    others.insert(if is_last { others.len() } else { 0 }, channel);
    others
}

/// Gives the new sum if that is `carried`, and otherwise stores it in `element`. The old one counts
/// three times now and then, so that the order of the terms shows.
fn add_term(w: &mut Writer, carried: Option<&String>, term: &str, element: &str) -> Vec<String> {
    let mut old = carried.cloned().unwrap_or_else(|| op!(w, "memref.load {element}"));
    if w.one_in(3) {
        let three = scalars::constant(w, 3, ELEMENT);
        old = scalars::binary_of(w, MUL, &old, &three, ELEMENT);
    }
    let new = scalars::binary_of(w, ADD, &old, term, ELEMENT);
    if carried.is_none() {
        w.line(&format!("memref.store {new}, {element}"));
    }
    carried.map(|_| new).into_iter().collect()
}

impl Axis {
    fn new(w: &mut Writer) -> Self {
        use Border::*;
        let border = w.pick(&[None, Signed, Signed, Unsigned, Negated, Holed, Bounds, Bounds]);
        let (stride, count) = (w.pick(&[1, 1, 2]), w.pick(&[0, 1, 2, 3, 3, 3, 5]));
        let dilation = if border == Bounds { 1 } else { w.pick(&[1, 1, 2]) };
        let (places, taps) = (w.size_up_to(20), w.size(count));
        let (image, padding) = match border {
            None => {
                let whole = places.actual * stride as usize + count * dilation as usize;
                let actual = if w.plants_fault() { whole / 2 } else { whole };
                (w.size(actual), 0)
            }
            _ => (w.size_up_to(24), w.rng.i64(0..4)),
        };
        Self { border, stride, dilation, padding, image, places, taps }
    }

    /// Begins the loop over the taps of `place`, and the branch for those inside the image.
    fn open(&self, w: &mut Writer, place: &str, starts: &[Start]) -> Taps {
        let (zero, size) = (w.index(0), &self.image.value);
        let scaled = w.index_op("muli", place, self.stride);
        let origin = w.index_op("subi", &scaled, self.padding);
        let open = if self.border == Border::Bounds {
            let [before, room] =
                [&zero, size].map(|it| op!(w, "arith.subi {it}, {origin} : index"));
            let lower = w.index_op("maxsi", &before, 0);
            let upper = op!(w, "arith.minsi {room}, {} : index", self.taps.value);
            Open::between(w, [&lower, &upper], starts)
        } else {
            Open::between(w, [&zero, &self.taps.value], starts)
        };
        let distance = w.index_op("muli", &open.index, self.dilation);
        let position = op!(w, "arith.addi {origin}, {distance} : index");
        let hole = w.index(2);
        let (joins, tests): (_, &[_]) = match self.border {
            Border::None | Border::Bounds => return Taps { open, position, branch: None },
            Border::Signed => ("andi", &[("sge", &zero), ("slt", size)]),
            Border::Unsigned => ("andi", &[("ult", size)]),
            Border::Negated => ("ori", &[("slt", &zero), ("sge", size)]),
            Border::Holed => ("andi", &[("ult", size), ("ne", &hole)]),
        };
        let tests =
            tests.iter().map(|(name, it)| op!(w, "arith.cmpi {name}, {position}, {it} : index"));
        let tests = Vec::from_iter(tests);
        let test =
            tests[1..].iter().fold(tests[0].clone(), |a, b| op!(w, "arith.{joins} {a}, {b} : i1"));
        let result = open.carried.first().map(|_| op!(w, "scf.if {test} -> {ELEMENT} {{"));
        if result.is_none() {
            w.line(&format!("scf.if {test} {{"));
        }
        let is_negated = self.border == Border::Negated;
        if is_negated {
            give(w, &open.carried);
            w.line("} else {");
        }
        Taps { open, position, branch: Some(Branch { result, is_negated }) }
    }
}

impl Taps {
    fn close(&self, w: &mut Writer, mut next: Vec<String>) -> Vec<String> {
        if let Some(Branch { result, is_negated }) = &self.branch {
            give(w, &next);
            if !is_negated {
                w.line("} else {");
                give(w, &self.open.carried);
            }
            w.line("}");
            next = result.iter().cloned().collect();
        }
        self.open.close(w, &next)
    }
}

/// Ends a side of a branch.
fn give(w: &mut Writer, sum: &[String]) {
    sum.iter().for_each(|it| w.line(&format!("scf.yield {it} : {ELEMENT}")));
}
