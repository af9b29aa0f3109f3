//! Sums over each pair of a row and a column, which the nest then searches, counts or adds up.

use super::open::{Open, Start};
use super::scalars::{self, ADD, Fold, MAX, MIN, SUB, Term, is_float};
use super::temporaries::{scattered, show};
use super::writer::{Array, Size, Writer, list, op};

/// The types of the inputs and of the sums.
const TYPES: [[&str; 2]; 7] = [
    ["f32", "f32"],
    ["f32", "f32"],
    ["f64", "f64"],
    ["i8", "i32"],
    ["i8", "i32"],
    ["i16", "i32"],
    ["i64", "i64"],
];

/// What is done with a row's sums.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Fold,
    /// Stores each one as well.
    Keep,
    /// Counts the row for the column with the least, so a check stays in the nest.
    Vote,
    /// Stores the result in an input, which later rows read.
    Feed,
}

const USES: [Use; 6] = [Use::Fold, Use::Fold, Use::Fold, Use::Keep, Use::Vote, Use::Feed];

/// A matrix with a vector of terms for each row, or for each column.
struct Side {
    array: Array,
    layout: Layout,
}

enum Layout {
    ByRows,
    ByColumns,
    /// In one dimension, with rows of this length.
    Flat(String),
}

struct Nest {
    input: &'static str,
    sum: &'static str,
    is_signed: bool,
    /// The terms come in this many groups, each a loop of its own.
    groups: Option<Size>,
    /// Each pair has sums from this many first terms.
    shifts: Option<Size>,
    terms: Size,
    sides: [Side; 2],
    biases: Array,
}

pub fn statement(w: &mut Writer) {
    let columns = w.size_up_to(40);
    let rows = if w.one_in(3) { columns.clone() } else { w.size_up_to(150) };
    let (nest, usage) = (Nest::new(w, [&rows, &columns]), w.pick(&USES));
    let (sum, missing) = (nest.sum, usize::from(usage == Use::Vote && w.plants_fault()));
    let bins = w.size(columns.actual.max(1) / (1 + missing));
    let [per_row, per_pair, votes] =
        [vec![rows.clone()], vec![rows.clone(), columns.clone()], vec![bins]]
            .map(|sizes| scattered(w, &sizes, sum, false, false));

    let totals = Vec::from_iter(w.one_in(3).then(|| (scalars::constant(w, 0, sum), sum)));
    let row = Open::up_to(w, &rows, &totals);
    let starts = [(scalars::constant(w, 9, sum), sum), (w.index(0), "index")];
    let column = open_columns(w, [&rows, &columns], &row.index, &starts);
    let (i, j, [best, place]) = (&row.index, &column.index, [0, 1].map(|it| &column.carried[it]));
    let value = nest.score(w, [i, j]);
    if usage == Use::Keep {
        w.line(&format!("memref.store {value}, {}[{i}, {j}] : {}", per_pair.value, per_pair.ty));
    }
    let less = if is_float(sum) { "cmpf olt" } else { "cmpi slt" };
    let is_better = op!(w, "arith.{less}, {value}, {best} : {sum}");
    let place = op!(w, "arith.select {is_better}, {j}, {place} : index");
    let fold = if usage == Use::Vote { MIN } else { w.pick(&[MIN, MAX]) };
    let best = scalars::binary_of(w, fold, best, &value, sum);
    let found = column.close(w, &[best, place]);

    let (target, at) = if usage == Use::Vote { (&votes, &found[1]) } else { (&per_row, i) };
    let element = format!("{}[{at}] : {}", target.value, target.ty);
    let old = op!(w, "memref.load {element}");
    let new = scalars::binary_of(w, ADD, &old, &found[0], sum);
    w.line(&format!("memref.store {new}, {element}"));
    if usage == Use::Feed && columns.actual > 0 {
        nest.feed(w, &found[1], &found[0]);
    }
    let next = row.carried.iter().map(|it| scalars::binary_of(w, ADD, it, &found[0], sum));
    let next = Vec::from_iter(next);
    for total in row.close(w, &next) {
        let kept = w.blank_of(&[], sum, false);
        w.line(&format!("memref.store {total}, {}[] : {}", kept.value, kept.ty));
        show(w, &kept);
    }
    show(w, target);
    if usage == Use::Keep {
        show(w, &per_pair);
    }
}

/// Begins the loop over all columns, or over a triangle of them.
fn open_columns(w: &mut Writer, [rows, columns]: [&Size; 2], row: &str, starts: &[Start]) -> Open {
    let (zero, shift) = (w.index(0), w.rng.i64(0..3));
    match w.rng.u8(..4) {
        0 => {
            let lower = w.index_op("addi", row, shift);
            Open::between(w, [&lower, &columns.value], starts)
        }
        1 if rows.actual <= columns.actual => {
            let upper = w.index_op("addi", row, 1 - shift);
            Open::between(w, [&zero, &upper], starts)
        }
        _ => Open::up_to(w, columns, starts),
    }
}

impl Nest {
    fn new(w: &mut Writer, counts: [&Size; 2]) -> Self {
        let [input, sum] = w.pick(&TYPES);
        let [groups, shifts] = [0; 2].map(|_| w.one_in(5).then(|| w.size_up_to(3)));
        let terms = w.size_up_to(if input == "i8" { 200 } else { 20 });
        // Groups overlap, as a window's rows do.
        let length = terms.actual + groups.iter().chain(&shifts).map(|it| it.actual).sum::<usize>();
        let sides = counts.map(|count| Side::new(w, count, length, input));
        let biases = scattered(w, &[counts[1].clone()], sum, false, false);
        Self { input, sum, is_signed: w.one_in(2), groups, shifts, terms, sides, biases }
    }

    /// Something made of a pair's sums: at once, off the diagonal alone, or for each of a few shifts.
    fn score(&self, w: &mut Writer, [i, j]: [&str; 2]) -> String {
        let (sum, zero) = (self.sum, w.index(0));
        let other = scalars::constant(w, 5, sum);
        if w.one_in(4) {
            let differs = op!(w, "arith.cmpi ne, {i}, {j} : index");
            let result = op!(w, "scf.if {differs} -> {sum} {{");
            let value = self.sums(w, [i, j], &zero);
            w.line(&format!("scf.yield {value} : {sum}"));
            w.line("} else {");
            w.line(&format!("scf.yield {other} : {sum}"));
            w.line("}");
            return result;
        }
        let Some(shifts) = &self.shifts else { return self.sums(w, [i, j], &zero) };
        let shift = Open::up_to(w, shifts, &[(other, sum)]);
        let value = self.sums(w, [i, j], &shift.index);
        let least = scalars::binary_of(w, MIN, &shift.carried[0], &value, sum);
        shift.close(w, &[least]).remove(0)
    }

    /// Writes the loops over the terms from `first` on, and gives something made of all their sums.
    fn sums(&self, w: &mut Writer, [i, j]: [&str; 2], first: &str) -> String {
        let (sum, count) = (self.sum, w.pick(&[1, 1, 1, 2, 3]));
        let start = |w: &mut Writer| match w.one_in(4) {
            true => op!(w, "memref.load {}[{j}] : {}", self.biases.value, self.biases.ty),
            false => scalars::constant(w, 1, sum),
        };
        let mut starts = Vec::from_iter((0..count).map(|_| (start(w), sum)));
        let group = self.groups.as_ref().map(|size| Open::up_to(w, size, &starts));
        if let Some(group) = &group {
            starts = group.passed();
        }
        let term = Open::up_to(w, &self.terms, &starts);
        let loops = group.iter().chain([&term]);
        let k =
            loops.fold(first.to_owned(), |k, it| op!(w, "arith.addi {k}, {} : index", it.index));
        let [a, b] = [(0, i), (1, j)].map(|(side, at)| {
            let element = self.sides[side].element(w, at, &k);
            let element = op!(w, "memref.load {element}");
            scalars::convert(w, &element, [self.input, sum], self.is_signed)
        });
        let mut next = Vec::new();
        for (at, carried) in term.carried.iter().enumerate() {
            let pair = if at == 0 { [&a, &b] } else { w.pick(&[[&a, &b], [&a, &a], [&b, &b]]) };
            let (value, fold) = self.term(w, pair);
            // Now and then one sum goes on from another, and they cannot be taken apart.
            let carried = if w.one_in(16) { &term.carried[0] } else { carried };
            next.push(match is_float(sum) && fold == ADD && w.one_in(2) {
                true => op!(w, "arith.addf {carried}, {value} fastmath<reassoc> : {sum}"),
                false => scalars::binary_of(w, fold, carried, &value, sum),
            });
        }
        let mut results = term.close(w, &next);
        if let Some(group) = group {
            results = group.close(w, &results);
        }
        let first = results.remove(0);
        results.iter().fold(first, |all, it| scalars::binary_of(w, SUB, &all, it, sum))
    }

    fn term(&self, w: &mut Writer, [a, b]: [&String; 2]) -> (String, Fold) {
        let sum = self.sum;
        if !is_float(sum) && w.one_in(3) {
            let difference = scalars::binary_of(w, SUB, a, b, sum);
            return (op!(w, "math.absi {difference} : {sum}"), ADD);
        }
        let (term, fold) = Term::any(w);
        (term.write(w, a, b, sum), fold)
    }

    /// Stores something small in the column `at`, for each term.
    fn feed(&self, w: &mut Writer, at: &str, value: &str) {
        let small = scalars::convert(w, value, [self.sum, "i32"], true);
        let mask = scalars::constant(w, 3, "i32");
        let small = op!(w, "arith.andi {small}, {mask} : i32");
        let small = scalars::convert(w, &small, ["i32", self.input], true);
        let term = Open::up_to(w, &self.terms, &[]);
        let element = self.sides[1].element(w, at, &term.index);
        w.line(&format!("memref.store {small}, {element}"));
        term.close(w, &[]);
    }
}

impl Side {
    fn new(w: &mut Writer, count: &Size, length: usize, element: &str) -> Self {
        let missing = usize::from(w.plants_fault());
        let length = w.size(length.saturating_sub(missing));
        let (sizes, layout) = match w.rng.u8(..5) {
            0 => (vec![length, count.clone()], Layout::ByColumns),
            1 => (vec![w.size(count.actual * length.actual)], Layout::Flat(length.value)),
            _ => (vec![count.clone(), length], Layout::ByRows),
        };
        Self { array: scattered(w, &sizes, element, false, !is_float(element)), layout }
    }

    /// The term `k` of the vector `at`, as a load or a store names it.
    fn element(&self, w: &mut Writer, at: &str, k: &str) -> String {
        let subscripts = match &self.layout {
            Layout::ByRows => list([at, k]),
            Layout::ByColumns => list([k, at]),
            Layout::Flat(length) => {
                let first = op!(w, "arith.muli {at}, {length} : index");
                op!(w, "arith.addi {first}, {k} : index")
            }
        };
        format!("{}[{subscripts}] : {}", self.array.value, self.array.ty)
    }
}
