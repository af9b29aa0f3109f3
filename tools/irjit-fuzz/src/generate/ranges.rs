//! The ranges of loops: plain, triangular, tiled, and ones whose arithmetic wraps.

use super::writer::{Size, Writer, op};

/// Iterations in the largest nest.
const MOST_WORK: i64 = 4 << 20;

/// A quarter of the way round the `index` values.
pub const FAR: i64 = 1 << 62;

/// An `index` value, and bounds on it.
#[derive(Clone)]
pub struct Counter {
    pub value: String,
    pub least: i64,
    pub most: i64,
}

impl Counter {
    pub fn is_below(&self, size: &Size) -> bool {
        self.least >= 0 && self.most < size.actual as i64
    }
}

/// A place in a nest.
#[derive(Clone)]
pub struct Place {
    pub counters: Vec<Counter>,
    /// The product of the loops' lengths.
    pub work: i64,
}

impl Place {
    pub fn top() -> Self {
        Self { counters: Vec::new(), work: 1 }
    }
}

/// How a loop's body gets a small number from its counter.
enum Reading {
    Direct,
    /// The loop starts this far out, and the body takes that off again.
    Less(String),
    /// The loop starts [`FAR`] out, which four times its counter no longer shows.
    Quadrupled,
}

pub struct Range {
    lower: String,
    upper: String,
    step: String,
    /// Its bounds leave out how far out the loop starts.
    counter: Counter,
    reading: Reading,
}

/// [`FAR`], though the compiler cannot tell.
pub fn far(w: &mut Writer) -> String {
    let size = w.sizes[0].clone();
    let unknown = w.index_op("xori", &size.value, size.actual as i64);
    w.index_op("ori", &unknown, FAR)
}

impl Range {
    pub fn whole(w: &mut Writer, size: &Size) -> Self {
        let counter = Counter { value: w.fresh(), least: 0, most: size.actual as i64 - 1 };
        let (lower, upper, step) = (w.index(0), size.value.clone(), w.index(1));
        Self { lower, upper, step, counter, reading: Reading::Direct }
    }

    /// Some part of `size`.
    pub fn any(w: &mut Writer, place: &Place, size: &Size) -> Self {
        let (first, cut, step) =
            (w.pick(&[0, 0, 0, 1, 2]), w.pick(&[0, 0, 0, 1, 2]), w.pick(&[1, 1, 1, 1, 2, 3, 8]));
        let is_quadrupled = w.one_in(12);
        let (end, length) = match is_quadrupled {
            true => (w.index_op("divui", &size.value, 4), size.actual as i64 / 4),
            false => (size.value.clone(), size.actual as i64),
        };
        let (mut lower, mut upper) = (w.index(first), w.index_op("subi", &end, cut));
        let (mut least, mut most) = (first, length - cut - 1);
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
        let counter = Counter { value: w.fresh(), least, most };
        let range = Self { lower, upper, step: w.index(step), counter, reading: Reading::Direct };
        match w.rng.u8(..12) {
            _ if is_quadrupled => Self { reading: Reading::Quadrupled, ..range.moved_out(w).0 },
            0 => {
                let (range, distance) = range.moved_out(w);
                Self { reading: Reading::Less(distance), ..range }
            }
            1 | 2 => range.clamped(w),
            _ => range,
        }
    }

    /// The range, starting [`FAR`] later, and that distance.
    fn moved_out(self, w: &mut Writer) -> (Self, String) {
        let far = far(w);
        let [lower, upper] =
            [&self.lower, &self.upper].map(|bound| op!(w, "arith.addi {far}, {bound} : index"));
        (Self { lower, upper, ..self }, far)
    }

    /// The same range, between limits that would leave it empty if they did not wrap.
    fn clamped(self, w: &mut Writer) -> Self {
        let far = far(w);
        let wrapped = w.index_op("addi", &far, FAR);
        let lower = op!(w, "arith.maxsi {wrapped}, {} : index", self.lower);
        Self { lower, upper: op!(w, "arith.minsi {far}, {} : index", self.upper), ..self }
    }

    pub fn variable(&self) -> &str {
        &self.counter.value
    }

    pub fn header(&self) -> String {
        let Self { lower, upper, step, counter, .. } = self;
        format!("scf.for {} = {lower} to {upper} step {step}", counter.value)
    }

    /// Begins a loop that carries nothing, and gives the place inside it.
    pub fn open(self, w: &mut Writer, place: &Place) -> Place {
        let Self { lower, upper, step, counter: Counter { value, .. }, .. } = &self;
        let header = match w.one_in(5) {
            true => format!("scf.parallel ({value}) = ({lower}) to ({upper}) step ({step})"),
            false => self.header(),
        };
        w.line(&format!("{header} {{"));
        self.enter(w, place)
    }

    /// Begins the loop's body, and gives the place there.
    pub fn enter(self, w: &mut Writer, place: &Place) -> Place {
        let Counter { value, least, most } = self.counter;
        let mut inside = place.clone();
        inside.work *= (most - least + 1).max(0);
        inside.counters.push(match self.reading {
            Reading::Direct => Counter { value, least, most },
            Reading::Less(distance) => {
                Counter { value: op!(w, "arith.subi {value}, {distance} : index"), least, most }
            }
            Reading::Quadrupled => {
                Counter { value: w.index_op("muli", &value, 4), least: 4 * least, most: 4 * most }
            }
        });
        inside
    }
}
