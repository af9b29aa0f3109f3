//! Loops that step a position as C steps a pointer, and `scf.while` loops that count.

use super::flat::cast;
use super::scalars::{self, ADD};
use super::temporaries::{scattered, show};
use super::writer::{Size, Writer, op};

/// A loop that has been begun, and that carries a position of the type `ty`.
struct Stepping {
    ty: &'static str,
    position: String,
    /// The position after the loop.
    result: String,
    /// What an `scf.while` yields before the position: its next counter, with the type.
    next: Option<(String, &'static str)>,
}

/// Goes through the rows of an array, forwards or backwards, and notes where it has ended.
pub fn statement(w: &mut Writer) {
    let (element, ty) = (w.pick(&["i8", "i32", "i64"]), w.pick(&["index", "index", "i32", "i16"]));
    let sizes = [w.size_up_to(10), w.size_up_to(100)];
    let (stride, gap, sign) = (w.rng.i64(0..=3), w.rng.i64(0..=2), w.pick(&[1, 1, -1]));
    let reach = sizes[0].actual as i64 * (sizes[1].actual as i64 * stride + gap);
    let missing = usize::from(w.plants_fault());
    let length = w.size(reach as usize + 1 - missing);
    let array = scattered(w, &[length], element, false, true);
    let start = number(w, if sign < 0 { reach } else { 0 }, ty);
    let [stride, gap] = [stride, gap].map(|it| number(w, it, ty));
    let step = if sign < 0 { "subi" } else { "addi" };

    let rows = Stepping::open(w, &sizes[0], &start, ty);
    let columns = Stepping::open(w, &sizes[1], &rows.position, ty);
    let add_to = |w: &mut Writer, position: &str| {
        let index = cast(w, position, [ty, "index"]);
        let place = format!("{}[{index}] : {}", array.value, array.ty);
        let (old, term) = (op!(w, "memref.load {place}"), cast(w, &index, ["index", element]));
        let new = scalars::binary_of(w, ADD, &old, &term, element);
        w.line(&format!("memref.store {new}, {place}"));
    };
    add_to(w, &columns.position);
    let next = op!(w, "arith.{step} {}, {stride} : {ty}", columns.position);
    let row_end = columns.close(w, &next);
    let next = op!(w, "arith.{step} {row_end}, {gap} : {ty}");
    let end = rows.close(w, &next);
    add_to(w, &end);
    show(w, &array);
}

/// A number that the compiler may or may not know.
fn number(w: &mut Writer, value: i64, ty: &str) -> String {
    let index = if w.one_in(2) { w.index(value) } else { w.size(value as usize).value };
    cast(w, &index, ["index", ty])
}

impl Stepping {
    /// Begins a loop of at most `size` iterations.
    fn open(w: &mut Writer, size: &Size, start: &str, ty: &'static str) -> Self {
        let (counting, first) = (w.pick(&["index", "index", "i32"]), w.pick(&[0, 0, 0, 2]));
        let [counter, position, result] = [0; 3].map(|_| w.fresh());
        let (lower, upper) =
            (scalars::constant(w, first, counting), cast(w, &size.value, ["index", counting]));
        if w.one_in(2) {
            let step = w.pick(&[1, 1, 1, 3]);
            let step = scalars::constant(w, step, counting);
            let range = format!("{counter} = {lower} to {upper} step {step}");
            let carried = format!("iter_args({position} = {start}) -> ({ty})");
            w.line(&format!("{result} = scf.for {range} {carried} : {counting} {{"));
            return Self { ty, position, result, next: None };
        }
        let (types, last) = (format!("{counting}, {ty}"), w.fresh());
        let state = format!("{counter} = {lower}, {position} = {start}");
        w.line(&format!("{last}, {result} = scf.while ({state}) : ({types}) -> ({types}) {{"));
        let predicate = w.pick(&["slt", "slt", "ult", if first == 0 { "ne" } else { "slt" }]);
        let goes_on = op!(w, "arith.cmpi {predicate}, {counter}, {upper} : {counting}");
        w.line(&format!("scf.condition({goes_on}) {counter}, {position} : {types}"));
        let [counter, position] = [0; 2].map(|_| w.fresh());
        w.line("} do {");
        w.line(&format!("^body({counter}: {counting}, {position}: {ty}):"));
        let one = scalars::constant(w, 1, counting);
        let next = op!(w, "arith.addi {counter}, {one} : {counting}");
        Self { ty, position, result, next: Some((next, counting)) }
    }

    /// Gives the position after the loop.
    fn close(self, w: &mut Writer, position: &str) -> String {
        w.line(&match self.next {
            Some((next, counting)) => {
                format!("scf.yield {next}, {position} : {counting}, {}", self.ty)
            }
            None => format!("scf.yield {position} : {}", self.ty),
        });
        w.line("}");
        self.result
    }
}
