//! Random kernels that are valid, and legal unless a fault is planted in them.
//!
//! The generator knows the sizes that a kernel will be called with, though the compiler mostly does
//! not. Every kernel takes three sizes and some matrices and vectors, runs a few statements over
//! them, and returns a vector. Floats in memory are small whole numbers after each statement, so
//! reductions give the same answer in any order.

mod contractions;
mod convolutions;
mod counters;
mod flat;
mod images;
mod lanes;
mod loops;
mod memory;
mod networks;
mod open;
mod pairs;
mod pixels;
mod prepared;
mod ranges;
mod recurrences;
mod reductions;
mod scalars;
mod spaces;
mod stages;
mod stencils;
mod structured;
mod temporaries;
mod tensors;
mod triangles;
mod vectors;
mod windows;
mod writer;

use fastrand::Rng;
use std::fmt;
use writer::{Array, Size, Writer};

const STATEMENTS: u32 = 3;

/// All that decides a kernel. It reads and prints as `seed:statements:largest`.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    seed: u64,
    /// A bit for each statement that is kept.
    statements: u32,
    /// A cap on the sizes.
    largest: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ElementKind {
    I32,
    F32,
    F64,
}

/// A memref argument.
pub struct Argument {
    pub ty: String,
    pub shape: Vec<usize>,
    pub strides: Vec<isize>,
    pub salt: usize,
}

pub struct Kernel {
    pub name: String,
    pub text: String,
    pub element: ElementKind,
    /// The values of its `index` arguments.
    pub sizes: [usize; 3],
    pub arguments: Vec<Argument>,
    /// Whether it must run to its end.
    pub is_legal: bool,
    /// What it was drawn from, and its random plans are.
    pub seed: u64,
}

impl Argument {
    /// The element at a row-major position, before the call.
    pub fn initial(&self, position: usize) -> i16 {
        ((position * 7 + position / 5 + self.salt) % 11) as i16 - 5
    }

    /// Where the element at index zero lies, so that the lowest lies at zero.
    pub fn offset(&self) -> usize {
        let backwards = self.shape.iter().zip(&self.strides).filter(|_| !self.shape.contains(&0));
        backwards.map(|(&size, &stride)| (size - 1) * stride.min(0).unsigned_abs()).sum()
    }
}

impl Recipe {
    pub fn whole(seed: u64) -> Self {
        Self { seed, statements: (1 << STATEMENTS) - 1, largest: 512 }
    }

    /// The recipes that are one step simpler.
    pub fn smaller(self) -> Vec<Self> {
        let kept = (0..STATEMENTS).map(|bit| 1 << bit).filter(|bit| self.statements & bit != 0);
        let shorter = kept.map(|bit| Self { statements: self.statements & !bit, ..self });
        let caps = [2, 5, 17, 65].into_iter().filter(|&largest| largest < self.largest);
        shorter.chain(caps.map(|largest| Self { largest, ..self })).collect()
    }

    pub fn generate(self) -> Kernel {
        let mut rng = Rng::with_seed(self.seed);
        let element = [
            ElementKind::I32,
            ElementKind::I32,
            ElementKind::F32,
            ElementKind::F32,
            ElementKind::F64,
        ][rng.usize(..5)];
        let name = format!("kernel{}", self.seed);
        let mut w = Writer::new(&name, element, self.largest, rng.fork());
        let sizes = pick_sizes(&mut rng).map(|size| size.min(self.largest));
        w.sizes = (0..3)
            .map(|at| Size {
                value: format!("%n{at}"),
                actual: sizes[at],
                is_stated: rng.u8(..5) == 0,
            })
            .collect();
        let shapes: [&[usize]; 7] = [&[0, 2], &[2, 1], &[0, 1], &[0, 1], &[2], &[0], &[1]];
        let arguments: Vec<_> = shapes.iter().map(|shape| add_argument(&mut w, shape)).collect();
        let params: Vec<_> =
            w.arrays.iter().map(|array| format!("{}: {}", array.value, array.ty)).collect();

        let planted = rng.u32(..STATEMENTS * 2);
        // Short kernels are quick to compile, and their failures are easy to read.
        let count = [1, 1, 2, 2, STATEMENTS][rng.usize(..5)];
        for at in 0..STATEMENTS {
            w.rng = rng.fork();
            if at < count && self.statements & (1 << at) != 0 {
                w.wants_fault = at == planted;
                statement(&mut w, 0);
            }
        }
        w.rng = rng.fork();
        let result = memory::result(&mut w);

        let (params, body, helpers) = (params.join(", "), &w.text, &w.helpers);
        let text = format!(
            "// sizes: {sizes:?}\n{helpers}func.func @{name}(%n0: index, %n1: index, %n2: index, {params}) -> {ty} {{\n{body}  return {} : {ty}\n}}\n",
            result.value,
            ty = result.ty,
        );
        let (is_legal, seed) = (!w.has_fault, self.seed);
        Kernel { name, text, element, sizes, arguments, is_legal, seed }
    }
}

fn pick_sizes(rng: &mut Rng) -> [usize; 3] {
    const AWKWARD: [usize; 16] = [0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 65];
    // Some are large enough to be blocked for the caches and shared among threads.
    let is_large = rng.u8(..12) == 0;
    let mut sizes = [0; 3]
        .map(|_| if is_large { rng.usize(90..280) } else { AWKWARD[rng.usize(..AWKWARD.len())] });
    for at in 1..3 {
        if rng.u8(..3) == 0 {
            sizes[at] = sizes[0];
        }
    }
    sizes
}

fn add_argument(w: &mut Writer, dims: &[usize]) -> Argument {
    let sizes: Vec<Size> = dims.iter().map(|&dim| w.sizes[dim].clone()).collect();
    let shape: Vec<usize> = sizes.iter().map(|size| size.actual).collect();
    let is_strided = w.one_in(4);
    let (mut strides, mut next) = (vec![0; shape.len()], 1);
    let mut order: Vec<usize> = (0..shape.len()).rev().collect();
    if is_strided {
        w.rng.shuffle(&mut order);
    }
    for dim in order {
        let factor: isize = if is_strided { w.pick(&[1, 1, 2, -1]) } else { 1 };
        strides[dim] = next * factor;
        next = next * factor.abs() * shape[dim].max(1) as isize
            + isize::from(is_strided && w.one_in(2));
    }
    let array = Array {
        value: format!("%a{}", w.arrays.len()),
        ty: w.memref_type(&sizes, is_strided),
        sizes,
        is_strided,
    };
    let argument = Argument { ty: array.ty.clone(), shape, strides, salt: w.arrays.len() };
    w.arrays.push(array);
    argument
}

/// Writes one statement, which may hold others.
fn statement(w: &mut Writer, depth: u32) {
    match w.rng.u8(..if depth < 2 { 64 } else { 58 }) {
        0..=3 => loops::nest(w),
        4 | 5 => structured::generic(w),
        6 | 7 if w.one_in(3) => prepared::chain(w),
        6 => structured::named(w),
        7 => tensors::chain(w),
        8 => vectors::masked_loop(w),
        9 | 10 => stages::pipeline(w),
        11 => loops::product(w),
        12..=15 => contractions::contraction(w),
        16 => reductions::reduction(w),
        17..=19 => recurrences::along_rows(w),
        20..=22 => stencils::stencil(w),
        23..=25 => networks::network(w),
        26 | 27 => triangles::nest(w),
        28 => networks::stack(w),
        29..=31 => lanes::special(w),
        32..=36 => pixels::statement(w),
        37..=41 => images::statement(w),
        42..=46 => flat::statement(w),
        47 | 48 => windows::statement(w),
        49 | 50 => counters::statement(w),
        51..=54 => pairs::statement(w),
        55 if w.one_in(2) => contractions::grouped(w),
        55..=57 => convolutions::statement(w),
        _ => {
            // What a statement defines is not seen by the next, so that any can be left out.
            let (arrays, sizes) = (w.arrays.len(), w.sizes.len());
            let made = memory::new_array(w);
            w.arrays.extend([made.clone(), made.clone(), made.clone()]);
            statement(w, depth + 1);
            structured::accumulate(w, &made);
            w.arrays.truncate(arrays);
            w.sizes.truncate(sizes);
        }
    }
}

impl ElementKind {
    fn name(self) -> &'static str {
        match self {
            Self::I32 => "i32",
            Self::F32 => "f32",
            Self::F64 => "f64",
        }
    }
}

impl fmt::Display for ElementKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.seed, self.statements, self.largest)
    }
}

impl std::str::FromStr for Recipe {
    type Err = anyhow::Error;

    fn from_str(text: &str) -> anyhow::Result<Self> {
        if let Ok(seed) = text.parse() {
            return Ok(Self::whole(seed));
        }
        let [seed, statements, largest] = text.split(':').collect::<Vec<_>>()[..].try_into()?;
        Ok(Self { seed: seed.parse()?, statements: statements.parse()?, largest: largest.parse()? })
    }
}
