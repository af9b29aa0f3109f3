//! Loop nests that load and store at all kinds of indices.

use super::ranges::{self, Counter, Place, Range};
use super::writer::{Array, Size, Writer, list, op};
use super::{scalars, structured};

pub fn nest(w: &mut Writer) {
    let (mut written, depth) = (Vec::new(), w.rng.u32(1..=3));
    open_loop(w, &Place::top(), depth, &mut written);
    written.iter().for_each(|array| structured::tidy(w, array));
}

/// A matrix product or its kin as three loops in any order, or something that only looks like one.
pub fn product(w: &mut Writer) {
    let (mut order, mut place) = ([0, 1, 2], Place::top());
    w.rng.shuffle(&mut order);
    for dim in order {
        let size = w.sizes[dim].clone();
        let range = if w.one_in(4) { Range::any(w, &place, &size) } else { Range::whole(w, &size) };
        place = range.open(w, &place);
    }
    let access = |w: &mut Writer, array: usize, dims: [usize; 2]| {
        let array = w.arrays[array].clone();
        let subscript = |(size, dim): (&Size, usize)| {
            let counter = &place.counters[order.iter().take_while(|&&it| it != dim).count()];
            match counter.is_below(size) && !w.one_in(10) {
                true => counter.value.clone(),
                false => index(w, &place, size),
            }
        };
        let indices = list(array.sizes.iter().zip(dims).map(subscript).collect::<Vec<_>>());
        format!("{}[{indices}] : {}", array.value, array.ty)
    };
    if place.work == 0 || w.sizes[..3].iter().all(|size| size.actual > 0) {
        let [a, b, c] = [(0, [0, 2]), (1, [2, 1]), (2, [0, 1])].map(|it| access(w, it.0, it.1));
        let [x, y, old] = [&a, &b, &c].map(|element| op!(w, "memref.load {element}"));
        let (term, fold) = scalars::Term::any(w);
        let term = term.write(w, &x, &y, w.element.name());
        let sum = scalars::binary(w, fold, &old, &term);
        w.line(&format!("memref.store {sum}, {c}"));
    }
    order.iter().for_each(|_| w.line("}"));
    structured::tidy(w, &w.arrays[2].clone());
}

fn open_loop(w: &mut Writer, place: &Place, depth: u32, written: &mut Vec<Array>) {
    let size = w.any_size();
    let inside = Range::any(w, place, &size).open(w, place);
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
    let (size, zero, total) = (w.any_size(), w.number(0), w.fresh());
    let range = Range::any(w, place, &size);
    let result = op!(w, "{} iter_args({total} = {zero}) -> {} {{", range.header(), w.element);
    let inside = range.enter(w, place);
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
        let counter = candidate(w, place, size);
        if place.work == 0 || counter.is_below(size) {
            let Counter { value, least, most } = counter;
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
    let (value, least, most) = match w.rng.u8(..27) {
        0..=2 => {
            let offset = w.pick(&[-2, -1, -1, 1, 1, 2]);
            (w.index_op("addi", &value, offset), least + offset, most + offset)
        }
        3 => {
            let end = w.index_op("subi", &size.value, 1);
            (op!(w, "arith.subi {end}, {value} : index"), last - most, last - least)
        }
        4 => {
            let factor = w.pick(&[2, 4]);
            (w.index_op("muli", &value, factor), least * factor, most * factor)
        }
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
        // Four times a far value wraps to zero.
        13 => {
            let (far, offset) = (ranges::far(w), w.rng.i64(-1..2));
            let near = w.index_op("addi", &far, offset);
            let distance = w.index_op("muli", &near, 4);
            (
                op!(w, "arith.addi {value}, {distance} : index"),
                least + 4 * offset,
                most + 4 * offset,
            )
        }
        14 => {
            let spread = w.index_op("muli", &other.value, ranges::FAR);
            let nothing = w.index_op("muli", &spread, 4);
            (op!(w, "arith.addi {value}, {nothing} : index"), least, most)
        }
        _ => (value, least, most),
    };
    Counter { value, least, most }
}
