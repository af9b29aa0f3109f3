//! Products of three loops whose bounds depend on each other, often in place and among other
//! updates: rank updates, solves, factorisations, and nests that only look like those.
//!
//! They work on integers, which may grow without limit and stay exact.

use super::scalars::{self, ADD, MUL, SUB};
use super::temporaries::{publish, scattered};
use super::writer::{Array, Writer, op};

const I: usize = 0;
const J: usize = 1;
const K: usize = 2;

/// `(low, gap, high)` says that `low + gap <= high`.
type Relation = (usize, i64, usize);
/// An element of the output, or else of the input, by the loops that index it.
type Element = (bool, [usize; 2]);

const FORMS: [(&[Relation], [Element; 2]); 9] = [
    // A rank update, and a Gram matrix.
    (&[(J, 0, I)], [(false, [I, K]), (false, [J, K])]),
    (&[(I, 0, J)], [(false, [K, I]), (false, [K, J])]),
    // Cholesky's factorisation.
    (&[(J, 1, I), (K, 1, J)], [(true, [I, K]), (true, [J, K])]),
    (&[(J, 0, I), (K, 1, J), (K, 1, I)], [(true, [I, K]), (true, [J, K])]),
    // LU.
    (&[(K, 1, I), (K, 1, J)], [(true, [I, K]), (true, [K, J])]),
    // Solves from the left and from the right.
    (&[(K, 1, I)], [(false, [I, K]), (true, [K, J])]),
    (&[(K, 1, J)], [(true, [I, K]), (false, [K, J])]),
    // Products with a triangle, in place and not.
    (&[(I, 1, K)], [(false, [K, I]), (true, [K, J])]),
    (&[(J, 0, K)], [(false, [I, K]), (false, [K, J])]),
];

struct Nest {
    size: String,
    input: Array,
    output: Array,
    relations: Vec<Relation>,
    factors: [Element; 2],
    /// The induction variable of each loop that is open.
    open: [Option<String>; 3],
    /// Whether subscripts count from the end.
    is_mirrored: bool,
}

pub fn nest(w: &mut Writer) {
    let (size, ty) = (w.size_up_to(40), w.pick(&["i32", "i32", "i64", "i16"]));
    let [input, output] =
        [(); 2].map(|()| scattered(w, &[size.clone(), size.clone()], ty, false, true));
    let (relations, mut factors) = w.pick(&FORMS);
    let mut relations = relations.to_vec();
    let mut order = [I, J, K];
    w.rng.shuffle(&mut order);
    match w.rng.u8(..12) {
        0 => relations.push((order[0], w.rng.i64(0..3), order[2])),
        1 => relations[0].1 = w.rng.i64(0..3),
        2 => factors[w.rng.usize(..2)].0 ^= true,
        3 => factors[w.rng.usize(..2)].1.reverse(),
        _ => {}
    }
    if w.one_in(3) {
        order = w.pick(&[[I, J, K], [J, I, K]]);
    }
    let (open, is_mirrored) = (Default::default(), w.one_in(6));
    let mut nest = Nest { size: size.value, input, output, relations, factors, open, is_mirrored };
    nest.loops(w, &order);
    publish(w, &nest.output);
}

impl Nest {
    fn loops(&mut self, w: &mut Writer, order: &[usize]) {
        let Some((&dim, inner)) = order.split_first() else {
            let old = self.load(w, (true, [I, J]));
            let new = self.step(w, &old);
            return self.store(w, &new, [I, J]);
        };
        if order == [K] && w.one_in(2) {
            return self.carried_sum(w);
        }
        let is_open = |it: usize| it == dim || self.open[it].is_some();
        let is_due = |it: &Relation| [it.0, it.2].contains(&dim) && is_open(it.0) && is_open(it.2);
        let tested = self.relations.iter().position(is_due).filter(|_| w.one_in(4));
        let tested = tested.map(|at| self.relations.remove(at));
        let header = self.header(w, dim);
        w.line(&format!("{header} {{"));
        tested.into_iter().for_each(|it| self.open_test(w, it));
        if !inner.is_empty() && w.one_in(4) {
            self.bystander(w);
        }
        self.loops(w, inner);
        if !inner.is_empty() && w.one_in(3) {
            self.bystander(w);
        }
        tested.into_iter().for_each(|_| w.line("}"));
        self.close(w, dim);
    }

    /// Begins a conditional that keeps a relation in the place of a bound.
    fn open_test(&self, w: &mut Writer, (low, gap, high): Relation) {
        let [mut low, high] =
            [low, high].map(|it| self.open[it].clone().expect("the loop is open"));
        if gap > 1 {
            low = w.index_op("addi", &low, gap - 1);
        }
        let (sign, end) = (w.pick(&["s", "u"]), if gap == 0 { "e" } else { "t" });
        let holds = match w.one_in(2) {
            true => op!(w, "arith.cmpi {sign}l{end}, {low}, {high} : index"),
            false => op!(w, "arith.cmpi {sign}g{end}, {high}, {low} : index"),
        };
        w.line(&format!("scf.if {holds} {{"));
    }

    /// The text that begins a loop, whose bounds keep the relations with those that are open.
    fn header(&mut self, w: &mut Writer, dim: usize) -> String {
        let (mut lowers, mut uppers) = (Vec::new(), Vec::new());
        for &(low, gap, high) in &self.relations {
            match (&self.open[low], &self.open[high]) {
                (Some(low), _) if high == dim => lowers.push(w.index_op("addi", low, gap)),
                (_, Some(high)) if low == dim => uppers.push(w.index_op("addi", high, 1 - gap)),
                _ => {}
            }
        }
        let lower = lowers.into_iter().reduce(|x, y| op!(w, "arith.maxsi {x}, {y} : index"));
        let upper = uppers.into_iter().reduce(|x, y| op!(w, "arith.minsi {x}, {y} : index"));
        let (lower, mut upper) =
            (lower.unwrap_or_else(|| w.index(0)), upper.unwrap_or(self.size.clone()));
        if w.one_in(3) && w.plants_fault() {
            upper = w.index_op("addi", &upper, 1);
        }
        let (step, variable) = (w.index(1), self.open[dim].insert(w.fresh()));
        format!("scf.for {variable} = {lower} to {upper} step {step}")
    }

    fn close(&mut self, w: &mut Writer, dim: usize) {
        w.line("}");
        self.open[dim] = None;
    }

    fn carried_sum(&mut self, w: &mut Writer) {
        let ty = self.output.element().to_owned();
        let init =
            if w.one_in(2) { self.load(w, (true, [I, J])) } else { scalars::constant(w, 1, &ty) };
        let (header, total) = (self.header(w, K), w.fresh());
        let sum = op!(w, "{header} iter_args({total} = {init}) -> {ty} {{");
        // As a product with a symmetric matrix has it.
        if w.one_in(4) {
            let [x, y, old] =
                [(false, [I, K]), (false, [I, J]), (true, [K, J])].map(|it| self.load(w, it));
            let term = self.binary(w, MUL, &x, &y);
            let new = self.binary(w, ADD, &old, &term);
            self.store(w, &new, [K, J]);
        }
        let next = self.step(w, &total);
        w.line(&format!("scf.yield {next} : {ty}"));
        self.close(w, K);
        let (is_output, dim) = (w.one_in(2), w.pick(&[I, J]));
        let pivot = self.load(w, (is_output, [dim; 2]));
        let new = self.binary(w, SUB, &sum, &pivot);
        self.store(w, &new, [I, J]);
    }

    /// The accumulator after one term. Half of the folds tell in which order they got their terms.
    fn step(&self, w: &mut Writer, old: &str) -> String {
        let [x, y] = self.factors.map(|it| self.load(w, it));
        let (mut term, fold) = (self.binary(w, MUL, &x, &y), w.pick(&[ADD, SUB]));
        if w.one_in(5) {
            let [x, y] = [[I, K], [J, K]].map(|it| self.load(w, (false, it)));
            let second = self.binary(w, SUB, &x, &y);
            term = self.binary(w, MUL, &term, &second);
        }
        let old = if w.one_in(2) { self.tripled(w, old) } else { old.to_owned() };
        self.binary(w, fold, &old, &term)
    }

    /// Scales an element, a row or a column by an element of the diagonal.
    fn bystander(&mut self, w: &mut Writer) {
        let open = Vec::from_iter([I, J, K].into_iter().filter(|&it| self.open[it].is_some()));
        let closed = [I, J].into_iter().find(|it| !open.contains(it)).filter(|_| w.one_in(2));
        let (is_output, dim) = (w.one_in(2), w.pick(&open));
        let pivot = self.load(w, (is_output, [dim; 2]));
        if let Some(dim) = closed {
            let header = self.header(w, dim);
            w.line(&format!("{header} {{"));
        }
        let place = [I, J].map(|it| if self.open[it].is_some() { it } else { w.pick(&open) });
        let old = self.load(w, (true, place));
        let scaled = self.tripled(w, &old);
        let new = self.binary(w, ADD, &scaled, &pivot);
        self.store(w, &new, place);
        closed.into_iter().for_each(|dim| self.close(w, dim));
    }

    fn tripled(&self, w: &mut Writer, value: &str) -> String {
        let three = scalars::constant(w, 3, self.output.element());
        self.binary(w, MUL, value, &three)
    }

    fn binary(&self, w: &mut Writer, names: [&str; 2], lhs: &str, rhs: &str) -> String {
        scalars::binary_of(w, names, lhs, rhs, self.output.element())
    }

    fn place(&self, w: &mut Writer, (is_output, dims): Element) -> String {
        let [row, column] = dims.map(|dim| {
            let index = self.open[dim].clone().expect("the loop is open");
            if !self.is_mirrored {
                return index;
            }
            let last = w.index_op("subi", &self.size, 1);
            op!(w, "arith.subi {last}, {index} : index")
        });
        let array = if is_output { &self.output } else { &self.input };
        format!("{}[{row}, {column}] : {}", array.value, array.ty)
    }

    fn load(&self, w: &mut Writer, element: Element) -> String {
        let place = self.place(w, element);
        op!(w, "memref.load {place}")
    }

    fn store(&self, w: &mut Writer, value: &str, dims: [usize; 2]) {
        let place = self.place(w, (true, dims));
        w.line(&format!("memref.store {value}, {place}"));
    }
}
