//! Windows that are written as the bounds of a loop, and the ways in which a border cuts them off.

use super::scalars::{self, ADD, MAX, MUL};
use super::temporaries::{open_nest, scattered, show};
use super::writer::{Size, Writer, list, op};

#[derive(Clone, Copy)]
enum Form {
    /// `for j in x..x + length`
    Whole,
    /// `for j in max(x - before, 0)..min(x - before + length, size)`
    Clamped,
    /// `for k in max(x + 1 - size, 0)..min(x + 1, length)`, which reads at `x - k`.
    Taps,
    /// `for k in 0..length`, which reads at `x - k` if that is not negative.
    Tested,
}

/// How a window slides along one dimension.
struct Slide {
    form: Form,
    /// It may be negative.
    length: String,
    before: i64,
    /// The sizes of the source and of the result.
    source: Size,
    result: Size,
}

/// A loop over a window that has been begun.
struct Window {
    result: String,
    carried: String,
    /// Where in the source an iteration reads, and which tap that is.
    place: String,
    tap: String,
    /// Whether that is inside the source, unless it always is.
    is_inside: Option<String>,
}

const LONGEST: i64 = 19;

pub fn statement(w: &mut Writer) {
    let element = w.pick(&["i8", "i16", "i32", "i32", "i64"]);
    let rows = w.one_in(2).then(|| Slide::new(w, 12));
    let slides = Vec::from_iter(rows.into_iter().chain([Slide::new(w, 150)]));
    let sizes = |of: fn(&Slide) -> &Size| Vec::from_iter(slides.iter().map(|it| of(it).clone()));
    let (sources, results) = (sizes(|it| &it.source), sizes(|it| &it.result));
    let source = scattered(w, &sources, element, false, true);
    let fits = sources.iter().zip(&results).all(|(source, result)| result.actual <= source.actual);
    let result = match fits && w.one_in(6) {
        true => source.clone(),
        false => scattered(w, &results, element, false, true),
    };
    let count = w.size(LONGEST as usize);
    let weights = scattered(w, &[count], element, false, true);

    let (at, mut total) = (open_nest(w, &results), scalars::constant(w, 1, element));
    let mut windows = Vec::new();
    for (slide, x) in slides.iter().zip(&at) {
        let window = slide.open(w, x, &total, element);
        total = window.carried.clone();
        windows.push(window);
    }
    let tests = Vec::from_iter(windows.iter().filter_map(|it| it.is_inside.clone()));
    let test = tests.into_iter().reduce(|a, b| op!(w, "arith.andi {a}, {b} : i1"));
    let chosen = test.map(|it| op!(w, "scf.if {it} -> {element} {{"));
    let places = list(windows.iter().map(|it| &it.place));
    let mut term = op!(w, "memref.load {}[{places}] : {}", source.value, source.ty);
    if let Some(last) = windows.last().filter(|_| w.one_in(2)) {
        let weight = op!(w, "memref.load {}[{}] : {}", weights.value, last.tap, weights.ty);
        term = scalars::binary_of(w, MUL, &term, &weight, element);
    }
    let fold = w.pick(&[ADD, ADD, MAX]);
    let mut value = scalars::binary_of(w, fold, &total, &term, element);
    if let Some(chosen) = chosen {
        w.line(&format!("scf.yield {value} : {element}"));
        w.line("} else {");
        w.line(&format!("scf.yield {total} : {element}"));
        w.line("}");
        value = chosen;
    }
    for window in windows.into_iter().rev() {
        w.line(&format!("scf.yield {value} : {element}"));
        w.line("}");
        value = window.result;
    }
    w.line(&format!("memref.store {value}, {}[{}] : {}", result.value, list(&at), result.ty));
    at.iter().for_each(|_| w.line("}"));
    show(w, &result);
}

impl Slide {
    fn new(w: &mut Writer, largest: usize) -> Self {
        let form = w.pick(&[Form::Whole, Form::Clamped, Form::Clamped, Form::Taps, Form::Tested]);
        let actual = w.pick(&[-1, 0, 1, 2, 3, 3, 3, 5, 5, LONGEST]);
        let length = match w.one_in(2) {
            true => w.index(actual),
            false => {
                let longer = w.size((actual + 1) as usize);
                w.index_op("subi", &longer.value, 1)
            }
        };
        let (result, overhang) = (w.size_up_to(largest), (actual - 1).max(0) as usize);
        let source = match form {
            Form::Whole => {
                let missing = usize::from(w.plants_fault());
                w.size((result.actual + overhang).saturating_sub(missing))
            }
            Form::Taps if w.one_in(2) => w.size(result.actual.saturating_sub(overhang)),
            _ => result.clone(),
        };
        Self { form, length, before: w.rng.i64(0..=actual.max(0)), source, result }
    }

    /// Begins the loop over the window at `x`, which carries `start`.
    fn open(&self, w: &mut Writer, x: &str, start: &str, element: &str) -> Window {
        let (length, size, zero) = (&self.length, &self.source.value, w.index(0));
        let binary =
            |w: &mut Writer, name, a: &str, b: &str| op!(w, "arith.{name} {a}, {b} : index");
        let first = match self.form {
            Form::Clamped => w.index_op("subi", x, self.before),
            _ => x.to_owned(),
        };
        let [lower, upper] = match self.form {
            Form::Whole => [first.clone(), binary(w, "addi", x, length)],
            Form::Clamped => {
                let end = binary(w, "addi", &first, length);
                [binary(w, "maxsi", &first, &zero), binary(w, "minsi", &end, size)]
            }
            Form::Taps => {
                let next = w.index_op("addi", x, 1);
                let excess = binary(w, "subi", &next, size);
                [binary(w, "maxsi", &excess, &zero), binary(w, "minsi", &next, length)]
            }
            Form::Tested => [zero, length.clone()],
        };
        let (counter, carried, step) = (w.fresh(), w.fresh(), w.index(1));
        let range = format!("{counter} = {lower} to {upper} step {step}");
        let result = op!(w, "scf.for {range} iter_args({carried} = {start}) -> {element} {{");
        let is_inside = matches!(self.form, Form::Tested)
            .then(|| op!(w, "arith.cmpi sge, {x}, {counter} : index"));
        let (place, tap) = match self.form {
            Form::Whole | Form::Clamped => (counter.clone(), binary(w, "subi", &counter, &first)),
            Form::Taps | Form::Tested => (binary(w, "subi", x, &counter), counter),
        };
        Window { result, carried, place, tap, is_inside }
    }
}
