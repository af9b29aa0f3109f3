//! Loop nests that load and store at all kinds of indices.

use super::writer::{Array, Size, Writer, list, op};
use super::{scalars, structured};

/// Iterations in the largest nest.
const MOST_WORK: i64 = 4 << 20;

/// An `index` value, and bounds on it.
#[derive(Clone)]
struct Counter {
    value: String,
    least: i64,
    most: i64,
}

#[derive(Clone, Default)]
struct Place {
    counters: Vec<Counter>,
    /// The product of the loops' lengths.
    work: i64,
}

pub fn nest(w: &mut Writer) {
    let (mut written, depth) = (Vec::new(), w.rng.u32(1..=3));
    open_loop(w, &Place { work: 1, ..Place::default() }, depth, &mut written);
    written.iter().for_each(|array| structured::tidy(w, array));
}

/// `lower to upper step step`, and the place inside such a loop.
fn range(w: &mut Writer, place: &Place) -> ([String; 3], Place) {
    let size = w.any_size();
    let (first, cut, step) =
        (w.pick(&[0, 0, 0, 1, 2]), w.pick(&[0, 0, 0, 1, 2]), w.pick(&[1, 1, 1, 1, 2, 3, 8]));
    let (mut lower, mut upper) = (w.index(first), w.index_op("subi", &size.value, cut));
    let (mut least, mut most) = (first, size.actual as i64 - cut - 1);
    match (w.rng.choice(place.counters.clone()), w.rng.u8(..10)) {
        (Some(outer), 0) => (upper, most) = (outer.value, outer.most - 1),
        (Some(outer), 1) => (lower, least) = (outer.value, outer.least),
        (Some(outer), 2) => {
            let tile_end = w.index_op("addi", &outer.value, 4);
            upper = op!(w, "arith.minsi {tile_end}, {upper} : index");
            (lower, least) = (outer.value, outer.least);
        }
        _ if place.work * most > MOST_WORK || w.one_in(8) => (upper, most) = (w.index(3), 2),
        _ => most -= (most - least).rem_euclid(step) * i64::from(most > least),
    }
    let mut inside = place.clone();
    inside.work *= (most - least + 1).max(0);
    inside.counters.push(Counter { value: w.fresh(), least, most });
    ([lower, upper, w.index(step)], inside)
}

fn open_loop(w: &mut Writer, place: &Place, depth: u32, written: &mut Vec<Array>) {
    let ([lower, upper, step], inside) = range(w, place);
    let counter = &inside.counters[place.counters.len()].value;
    if w.one_in(5) {
        w.line(&format!("scf.parallel ({counter}) = ({lower}) to ({upper}) step ({step}) {{"));
    } else {
        w.line(&format!("scf.for {counter} = {lower} to {upper} step {step} {{"));
    }
    if depth == 1 || w.one_in(4) {
        update(w, &inside, written);
    }
    if depth > 1 {
        open_loop(w, &inside, depth - 1, written);
    }
    if w.one_in(5) {
        update(w, &inside, written);
    }
    w.line("}");
}

/// A store, perhaps under a condition that narrows a counter.
fn update(w: &mut Writer, place: &Place, written: &mut Vec<Array>) {
    let mut place = place.clone();
    let is_guarded = w.one_in(5);
    if is_guarded {
        let (at, size) = (w.rng.usize(..place.counters.len()), w.any_size());
        let counter = &mut place.counters[at];
        let limit = w.index_op("subi", &size.value, 1);
        let (predicate, last) = (w.pick(&["slt", "sge"]), size.actual as i64 - 1);
        let holds = op!(w, "arith.cmpi {predicate}, {}, {limit} : index", counter.value);
        w.line(&format!("scf.if {holds} {{"));
        match predicate {
            "slt" => counter.most = counter.most.min(last - 1),
            _ => counter.least = counter.least.max(last),
        }
        place.work *= i64::from(counter.least <= counter.most);
    }
    if let Some((target, indices)) = element(w, &place) {
        let mut value = if w.one_in(4) { sum(w, &place) } else { expression(w, &place) };
        if w.one_in(2) {
            let old = op!(w, "memref.load {}[{indices}] : {}", target.value, target.ty);
            value = scalars::reduce(w, &old, &value);
        }
        w.line(&format!("memref.store {value}, {}[{indices}] : {}", target.value, target.ty));
        written.retain(|array| array.value != target.value);
        written.push(target);
    }
    if is_guarded {
        w.line("}");
    }
}

/// A loop that carries a running total.
fn sum(w: &mut Writer, place: &Place) -> String {
    let (([lower, upper, step], inside), zero, total) = (range(w, place), w.number(0), w.fresh());
    let counter = &inside.counters[place.counters.len()].value;
    let result = op!(
        w,
        "scf.for {counter} = {lower} to {upper} step {step} iter_args({total} = {zero}) -> {} {{",
        w.element
    );
    let value = expression(w, &inside);
    let next = scalars::reduce(w, &total, &value);
    w.line(&format!("scf.yield {next} : {}", w.element));
    w.line("}");
    result
}

fn expression(w: &mut Writer, place: &Place) -> String {
    let mut values: Vec<_> = (0..w.rng.u8(1..4)).filter_map(|_| load(w, place)).collect();
    if w.one_in(6) {
        let counter = w.pick(&place.counters).value;
        values.push(scalars::from_index(w, &counter));
    }
    scalars::combine(w, &values)
}

fn load(w: &mut Writer, place: &Place) -> Option<String> {
    let (array, indices) = element(w, place)?;
    Some(op!(w, "memref.load {}[{indices}] : {}", array.value, array.ty))
}

fn element(w: &mut Writer, place: &Place) -> Option<(Array, String)> {
    // Code that never runs may do anything.
    let array = w.array_where(|array| place.work == 0 || !array.shape().contains(&0))?;
    let indices: Vec<_> = array.sizes.iter().map(|size| index(w, place, size)).collect();
    Some((array, list(indices)))
}

/// An index below `size`, unless a fault is planted.
fn index(w: &mut Writer, place: &Place, size: &Size) -> String {
    let last = size.actual as i64 - 1;
    for _ in 0..6 {
        let before = w.text.len();
        let Counter { value, least, most } = candidate(w, place, size);
        if place.work == 0 || (least >= 0 && most <= last) {
            let overshoot = w.pick(&[last + 1 - most, -1 - least]);
            return if place.work != 0 && w.plants_fault() {
                w.index_op("addi", &value, overshoot)
            } else {
                value
            };
        }
        w.text.truncate(before);
    }
    let counter = w.pick(&place.counters).value;
    op!(w, "arith.remui {counter}, {} : index", size.value)
}

fn candidate(w: &mut Writer, place: &Place, size: &Size) -> Counter {
    let Counter { value, least, most } = w.pick(&place.counters);
    let (other, last) = (w.pick(&place.counters), size.actual as i64 - 1);
    let (value, least, most) = match w.rng.u8(..24) {
        0..=2 => {
            let offset = w.pick(&[-2, -1, -1, 1, 1, 2]);
            (w.index_op("addi", &value, offset), least + offset, most + offset)
        }
        3 => {
            let end = w.index_op("subi", &size.value, 1);
            (op!(w, "arith.subi {end}, {value} : index"), last - most, last - least)
        }
        4 => (w.index_op("muli", &value, 2), least * 2, most * 2),
        5 => (
            op!(w, "affine.apply affine_map<(i) -> (i floordiv 2)>({value})"),
            least.div_euclid(2),
            most.div_euclid(2),
        ),
        6 => (op!(w, "affine.apply affine_map<(i) -> ((i - 1) mod 3)>({value})"), 0, 2),
        7 => (
            op!(w, "arith.addi {value}, {} : index", other.value),
            least + other.least,
            most + other.most,
        ),
        8 => (
            op!(w, "arith.subi {value}, {} : index", other.value),
            least - other.most,
            most - other.least,
        ),
        9 => {
            let end = w.index_op("subi", &size.value, 1);
            (op!(w, "arith.minsi {value}, {end} : index"), least.min(last), most.min(last))
        }
        10 => (w.index(0), 0, 0),
        11 => {
            let narrow = op!(w, "arith.index_cast {value} : index to i8");
            let bounds = if least >= 0 && most <= 127 { (least, most) } else { (-128, 127) };
            (op!(w, "arith.index_cast {narrow} : i8 to index"), bounds.0, bounds.1)
        }
        12 if last >= 0 => {
            let data = load(w, place).unwrap_or_else(|| w.number(1));
            let int = scalars::to_int(w, &data);
            let wide = op!(w, "arith.index_cast {int} : i32 to index");
            (op!(w, "arith.remui {wide}, {} : index", size.value), 0, last)
        }
        _ => (value, least, most),
    };
    Counter { value, least, most }
}
