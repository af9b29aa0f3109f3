//! Loops that carry more than a sum along a row: argmax, searches, filters, prefix sums and lookups.

use super::ranges::Range;
use super::temporaries::open_nest;
use super::writer::{Array, Size, Writer, op};
use super::{scalars, structured};

/// A vector, or one row of a matrix.
struct Row {
    array: Array,
    /// The row's index and a comma, or nothing.
    prefix: String,
    length: Size,
}

impl Row {
    fn of(array: Array, row: &[String]) -> Self {
        let prefix = row.iter().map(|index| format!("{index}, ")).collect();
        Self { length: array.sizes[array.sizes.len() - 1].clone(), array, prefix }
    }

    fn load(&self, w: &mut Writer, index: &str) -> String {
        op!(w, "memref.load {}[{}{index}] : {}", self.array.value, self.prefix, self.array.ty)
    }

    fn store(&self, w: &mut Writer, value: &str, index: &str) {
        let Self { array: Array { value: memref, ty, .. }, prefix, .. } = self;
        w.line(&format!("memref.store {value}, {memref}[{prefix}{index}] : {ty}"));
    }

    /// The length, or one more if a fault is planted.
    fn end(&self, w: &mut Writer) -> Size {
        let is_fault = w.plants_fault();
        let value = &self.length.value;
        let value = if is_fault { w.index_op("addi", value, 1) } else { value.clone() };
        Size { value, ..self.length.clone() }
    }
}

/// Runs one recurrence along each row of an array, and keeps each row's result in an argument.
pub fn along_rows(w: &mut Writer) {
    let source = w.any_array();
    let outer = &source.sizes[..source.sizes.len() - 1];
    let rows = outer.first().map_or(1, |size| size.actual);
    let Some(results) = w.array_where(|it| it.sizes.len() == 1 && it.sizes[0].actual >= rows)
    else {
        return;
    };
    // It may be the source itself.
    let target = w.array_where(|it| it.shape() == source.shape()).unwrap_or(source.clone());

    let row = open_nest(w, outer);
    let (from, to) = (Row::of(source.clone(), &row), Row::of(target, &row));
    let kind = w.rng.u8(..8);
    let result = match kind {
        0 => argmax(w, &from),
        1 => search(w, &from),
        2 => filter(w, &from, &to),
        3 => prefix_sums(w, &from, &to),
        4 => lookups(w, &from, &to),
        5 => flagged_search(w, &from),
        6 => first_or_last_match(w, &from),
        _ => pixels(w, &from),
    };
    let at = row.first().cloned().unwrap_or_else(|| w.index(0));
    Row::of(results, &[]).store(w, &result, &at);
    row.iter().for_each(|_| w.line("}"));
    if kind == 3 {
        structured::tidy(w, &to.array);
    }
}

/// Writes a loop along `row` that carries these values of these types, and gives the last result.
fn carrying<const N: usize>(
    w: &mut Writer,
    row: &Row,
    starts: [(String, &str); N],
    body: impl FnOnce(&mut Writer, &str, [String; N]) -> [String; N],
) -> String {
    let end = row.end(w);
    let (range, carried, results) = (Range::whole(w, &end), [0; N].map(|_| w.fresh()), w.fresh());
    let bindings = carried.iter().zip(&starts).map(|(name, start)| format!("{name} = {}", start.0));
    let (bindings, types) = (Vec::from_iter(bindings).join(", "), starts.map(|it| it.1).join(", "));
    w.line(&format!("{results}:{N} = {} iter_args({bindings}) -> ({types}) {{", range.header()));
    let next = body(w, range.variable(), carried);
    w.line(&format!("scf.yield {} : {types}", next.join(", ")));
    w.line("}");
    format!("{results}#{}", N - 1)
}

fn compare(w: &mut Writer, predicates: &[&str], lhs: &str, rhs: &str) -> String {
    let predicate = w.pick(predicates);
    let name = match (w.is_float(), predicate) {
        (true, "ne") => "cmpf une".to_owned(),
        (true, _) => format!("cmpf o{predicate}"),
        (false, "eq" | "ne") => format!("cmpi {predicate}"),
        (false, _) => format!("cmpi s{predicate}"),
    };
    op!(w, "arith.{name}, {lhs}, {rhs} : {}", w.element)
}

/// The place of the first or the last extreme. Ties are common.
fn argmax(w: &mut Writer, row: &Row) -> String {
    let element = w.element.name();
    let starts = [(w.number(0), element), (w.index(-1), "index")];
    let place = carrying(w, row, starts, |w, index, [best, place]| {
        let value = row.load(w, index);
        let wins = compare(w, &["gt", "gt", "ge", "lt", "le"], &value, &best);
        if w.one_in(3) {
            let chosen = w.fresh();
            w.line(&format!("{chosen}:2 = scf.if {wins} -> ({element}, index) {{"));
            w.line(&format!("scf.yield {value}, {index} : {element}, index"));
            w.line("} else {");
            w.line(&format!("scf.yield {best}, {place} : {element}, index"));
            w.line("}");
            return [0, 1].map(|at| format!("{chosen}#{at}"));
        }
        let key = match w.rng.u8(..4) {
            0 => scalars::binary(w, ["maxsi", "maximumf"], &value, &best),
            1 => scalars::binary(w, scalars::MIN, &best, &value),
            _ => op!(w, "arith.select {wins}, {value}, {best} : {element}"),
        };
        [key, op!(w, "arith.select {wins}, {index}, {place} : index")]
    });
    scalars::index_to_element(w, &place)
}

/// The place of the first match, or the length. With a sentinel, only the match ends the loop.
fn search(w: &mut Writer, row: &Row) -> String {
    let has_sentinel = row.length.actual > 0 && w.one_in(3);
    let key = w.rng.i64(-6..=6);
    let (key, end, zero) = (w.number(key), row.end(w), w.index(0));
    if has_sentinel {
        let last = w.index_op("subi", &row.length.value, 1);
        row.store(w, &key, &last);
    }
    let misses = |w: &mut Writer, index: &str| {
        let value = row.load(w, index);
        compare(w, &["ne", "ne", "lt", "gt"], &value, &key)
    };
    let (index, passed) = (w.fresh(), w.fresh());
    let found = op!(w, "scf.while ({index} = {zero}) : (index) -> index {{");
    let goes_on = if has_sentinel {
        misses(w, &index)
    } else {
        let is_inside = op!(w, "arith.cmpi slt, {index}, {} : index", end.value);
        let goes_on = op!(w, "scf.if {is_inside} -> i1 {{");
        let is_miss = misses(w, &index);
        w.line(&format!("scf.yield {is_miss} : i1"));
        w.line("} else {");
        let no = op!(w, "arith.constant false");
        w.line(&format!("scf.yield {no} : i1"));
        w.line("}");
        goes_on
    };
    w.line(&format!("scf.condition({goes_on}) {index} : index"));
    w.line("} do {");
    w.line(&format!("^body({passed}: index):"));
    let next = w.index_op("addi", &passed, 1);
    w.line(&format!("scf.yield {next} : index"));
    w.line("}");
    scalars::index_to_element(w, &found)
}

/// Copies the elements that pass a test to the start of `to`, and gives their number.
fn filter(w: &mut Writer, from: &Row, to: &Row) -> String {
    let (limit, first) = (w.rng.i64(-6..3), if w.plants_fault() { 2 } else { 0 });
    let (limit, first) = (w.number(limit), w.index(first));
    let count = carrying(w, from, [(first, "index")], |w, index, [count]| {
        let value = from.load(w, index);
        let passes = compare(w, &["gt", "ge", "ne", "eq"], &value, &limit);
        if w.one_in(3) {
            to.store(w, &value, &count);
            let step = op!(w, "arith.index_castui {passes} : i1 to index");
            return [op!(w, "arith.addi {count}, {step} : index")];
        }
        let result = op!(w, "scf.if {passes} -> index {{");
        to.store(w, &value, &count);
        let next = w.index_op("addi", &count, 1);
        w.line(&format!("scf.yield {next} : index"));
        w.line("} else {");
        w.line(&format!("scf.yield {count} : index"));
        w.line("}");
        [result]
    });
    scalars::index_to_element(w, &count)
}

/// Running totals, with or without the element itself. Gives the last, unless they are
/// carried through memory.
fn prefix_sums(w: &mut Writer, from: &Row, to: &Row) -> String {
    let (start, fold) = (w.number(0), scalars::any_fold(w));
    if w.one_in(3) {
        let (one, index, end) = (w.index(1), w.fresh(), from.end(w));
        w.line(&format!("scf.for {index} = {one} to {} step {one} {{", end.value));
        let before = w.index_op("subi", &index, 1);
        let (total, value) = (to.load(w, &before), from.load(w, &index));
        let next = scalars::binary(w, fold, &total, &value);
        to.store(w, &next, &index);
        w.line("}");
        return start;
    }
    let total = carrying(w, from, [(start, w.element.name())], |w, index, [total]| {
        let value = from.load(w, index);
        let next = scalars::binary(w, fold, &total, &value);
        let stored = w.pick(&[&next, &next, &total]);
        to.store(w, stored, index);
        [next]
    });
    scalars::tidy(w, &total)
}

/// As [`search`], forwards or backwards, with the outcome of each test carried to the next iteration.
fn flagged_search(w: &mut Writer, row: &Row) -> String {
    let (key, is_backwards) = (w.rng.i64(-6..=6), w.one_in(2));
    let (key, end, zero) = (w.number(key), row.end(w), w.index(0));
    let (first, last) = if is_backwards { (end.value, zero) } else { (zero, end.value) };
    let yes = op!(w, "arith.constant true");
    let [results, index, missing, passed, flag] = [0; 5].map(|_| w.fresh());
    let types = "(index, i1) -> (index, i1)";
    w.line(&format!("{results}:2 = scf.while ({index} = {first}, {missing} = {yes}) : {types} {{"));
    let predicate = w.pick(&["ne", if is_backwards { "sgt" } else { "ult" }]);
    let is_inside = op!(w, "arith.cmpi {predicate}, {index}, {last} : index");
    let goes_on = op!(w, "arith.andi {is_inside}, {missing} : i1");
    w.line(&format!("scf.condition({goes_on}) {index}, {missing} : index, i1"));
    w.line("} do {");
    w.line(&format!("^body({passed}: index, {flag}: i1):"));
    let moved = w.index_op(if is_backwards { "subi" } else { "addi" }, &passed, 1);
    let value = row.load(w, if is_backwards { &moved } else { &passed });
    let is_miss = compare(w, &["ne", "ne", "lt", "ge"], &value, &key);
    let next = op!(w, "arith.select {is_miss}, {moved}, {passed} : index");
    w.line(&format!("scf.yield {next}, {is_miss} : index, i1"));
    w.line("}");
    scalars::index_to_element(w, &format!("{results}#0"))
}

/// The place of a match, by a loop that runs to the end.
fn first_or_last_match(w: &mut Writer, row: &Row) -> String {
    let key = w.rng.i64(-6..=6);
    let (key, nowhere) = (w.number(key), w.index(-1));
    let place = carrying(w, row, [(nowhere.clone(), "index")], |w, index, [place]| {
        let value = row.load(w, index);
        let mut takes = compare(w, &["eq", "eq", "gt"], &value, &key);
        if w.one_in(2) {
            let is_first = op!(w, "arith.cmpi eq, {place}, {nowhere} : index");
            takes = op!(w, "arith.andi {takes}, {is_first} : i1");
        }
        [op!(w, "arith.select {takes}, {index}, {place} : index")]
    });
    scalars::index_to_element(w, &place)
}

/// Folds the entries of `table` that the elements name. A planted fault lets them name one more.
fn lookups(w: &mut Writer, row: &Row, table: &Row) -> String {
    let (start, fold, zero, end) = (w.number(0), scalars::any_fold(w), w.index(0), table.end(w));
    let element = w.element.name();
    let total = carrying(w, row, [(start, element)], |w, index, [total]| {
        let value = row.load(w, index);
        let id = scalars::to_int(w, &value);
        let id = op!(w, "arith.index_cast {id} : i32 to index");
        let step = |w: &mut Writer, id: &str| {
            let entry = table.load(w, id);
            scalars::binary(w, fold, &total, &entry)
        };
        if w.one_in(2) {
            let last = w.index_op("subi", &end.value, 1);
            let id = op!(w, "arith.maxsi {id}, {zero} : index");
            let id = op!(w, "arith.minsi {id}, {last} : index");
            return [step(w, &id)];
        }
        // No proof sees through the `xori`, so the check stays.
        let is_outside = op!(w, "arith.cmpi uge, {id}, {} : index", end.value);
        let yes = op!(w, "arith.constant true");
        let is_inside = op!(w, "arith.xori {is_outside}, {yes} : i1");
        let result = op!(w, "scf.if {is_inside} -> {element} {{");
        let next = step(w, &id);
        w.line(&format!("scf.yield {next} : {element}"));
        w.line("} else {");
        w.line(&format!("scf.yield {total} : {element}"));
        w.line("}");
        [result]
    });
    scalars::tidy(w, &total)
}

/// Sums up arithmetic in 32 bits on bytes that are made of the elements, as image filters have it.
fn pixels(w: &mut Writer, row: &Row) -> String {
    const OPS: &[&str] =
        &["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"];
    const BY_CONSTANT: &[&str] = &["shli", "shrui", "shrsi", "divsi", "divui", "remui", "remsi"];
    let start = scalars::constant(w, 0, "i32");
    let total = carrying(w, row, [(start, "i32")], |w, index, [total]| {
        let value = row.load(w, index);
        let sources =
            [scalars::to_int(w, &value), op!(w, "arith.index_cast {index} : index to i32")];
        let through = |w: &mut Writer, value: &str, ty: &str| {
            let (narrow, is_signed) = (scalars::convert(w, value, ["i32", ty], true), w.one_in(2));
            scalars::convert(w, &narrow, [ty, "i32"], is_signed)
        };
        let mut values = Vec::from(sources.map(|it| through(w, &it, "i8")));
        for _ in 0..w.rng.u8(2..8) {
            let (last, other) = (values[values.len() - 1].clone(), w.pick(&values));
            let number = w.rng.i64(1..18);
            let constant = scalars::constant(w, number, "i32");
            values.push(match w.rng.u8(..5) {
                0 => {
                    let predicate = w.pick(&["slt", "ult", "sge", "ugt", "eq"]);
                    let holds = op!(w, "arith.cmpi {predicate}, {last}, {other} : i32");
                    op!(w, "arith.select {holds}, {constant}, {last} : i32")
                }
                1 | 2 => {
                    let name = w.pick(BY_CONSTANT);
                    op!(w, "arith.{name} {last}, {constant} : i32")
                }
                _ => {
                    let name = w.pick(OPS);
                    op!(w, "arith.{name} {last}, {other} : i32")
                }
            });
        }
        let ty = w.pick(&["i8", "i16", "i32"]);
        let result = through(w, &values[values.len() - 1], ty);
        [op!(w, "arith.addi {total}, {result} : i32")]
    });
    scalars::to_element(w, &total, "i32")
}
