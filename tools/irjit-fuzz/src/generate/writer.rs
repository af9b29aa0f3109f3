//! The text so far, and what is in scope.

use super::{ElementKind, scalars};
use fastrand::Rng;

/// An `index` value that is not negative.
#[derive(Clone)]
pub struct Size {
    pub value: String,
    pub actual: usize,
    /// Whether types state it.
    pub is_stated: bool,
}

/// A memref or a tensor.
#[derive(Clone)]
pub struct Array {
    pub value: String,
    pub ty: String,
    pub sizes: Vec<Size>,
    pub is_strided: bool,
}

impl Array {
    pub fn shape(&self) -> Vec<usize> {
        self.sizes.iter().map(|size| size.actual).collect()
    }

    pub fn is_tensor(&self) -> bool {
        self.ty.starts_with("tensor")
    }

    pub fn element(&self) -> &str {
        element_of(&self.ty)
    }
}

/// The type of a number, or of the numbers in a vector, a tensor or a memref.
pub fn element_of(ty: &str) -> &str {
    let inner = ty.split(['<', '>', ',']).nth(1).unwrap_or(ty);
    inner.trim_start_matches(|it: char| it.is_ascii_digit() || "?x".contains(it))
}

pub struct Writer {
    pub name: String,
    pub element: ElementKind,
    /// A cap on the sizes that statements choose.
    pub largest: usize,
    pub rng: Rng,
    /// The kernel's body.
    pub text: String,
    /// The functions that it calls.
    pub helpers: String,
    pub sizes: Vec<Size>,
    /// The memrefs in scope.
    pub arrays: Vec<Array>,
    pub wants_fault: bool,
    pub has_fault: bool,
    depth: usize,
    values: usize,
}

/// `op!(w, "arith.addi {a}, {b} : index")` writes an op, and gives the name of its result.
macro_rules! op {
    ($w:expr, $($text:tt)+) => {{
        let text = format!($($text)+);
        $w.define(&text)
    }};
}
pub(super) use op;

impl Writer {
    pub fn new(name: &str, element: ElementKind, largest: usize, rng: Rng) -> Self {
        Self {
            name: name.to_owned(),
            element,
            largest,
            rng,
            text: String::new(),
            helpers: String::new(),
            sizes: Vec::new(),
            arrays: Vec::new(),
            wants_fault: false,
            has_fault: false,
            depth: 1,
            values: 0,
        }
    }

    pub fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    pub fn any_size(&mut self) -> Size {
        self.pick(&self.sizes.clone())
    }

    /// A new size, which is mostly hidden from the compiler. One that types state may be a constant too.
    pub fn size(&mut self, actual: usize) -> Size {
        let (first, is_stated) = (self.sizes[0].clone(), self.one_in(3));
        let value = match is_stated && !self.one_in(3) {
            true => self.index(actual as i64),
            false => self.index_op("xori", &first.value, (first.actual ^ actual) as i64),
        };
        Size { value, actual, is_stated }
    }

    /// A new size of up to `most`, which is often 0, 1 or just the length of a vector.
    pub fn size_up_to(&mut self, most: usize) -> Size {
        let any = self.rng.usize(..=most);
        let actual = match self.rng.u8(..8) {
            0 => self.rng.usize(..2),
            1 | 2 => most.min(4 << self.rng.u8(..5)),
            _ => any,
        };
        self.size(actual.min(self.largest))
    }

    /// One of the memrefs in scope that pass `test`.
    pub fn array_where(&mut self, test: impl Fn(&Array) -> bool) -> Option<Array> {
        let fitting: Vec<_> = self.arrays.iter().filter(|array| test(array)).cloned().collect();
        self.rng.choice(fitting)
    }

    pub fn any_array(&mut self) -> Array {
        self.pick(&self.arrays.clone())
    }

    /// Whether `array` is one of the kernel's arguments, which never overlap.
    pub fn is_argument(&self, array: &Array) -> bool {
        array.value.starts_with("%a")
    }

    /// Whether to make a mistake here. A kernel has at most one.
    pub fn plants_fault(&mut self) -> bool {
        let plants = self.one_in(2) && self.wants_fault && !self.has_fault;
        self.has_fault |= plants;
        plants
    }

    pub fn fresh(&mut self) -> String {
        self.values += 1;
        format!("%v{}", self.values)
    }

    pub fn fresh_symbol(&mut self) -> String {
        self.values += 1;
        format!("@{}_{}", self.name, self.values)
    }

    /// Writes a line. One that ends in `{` opens a region, and one that begins with `}` closes it.
    pub fn line(&mut self, text: &str) {
        self.depth -= usize::from(text.starts_with('}'));
        self.text += &format!("{}{text}\n", "  ".repeat(self.depth));
        self.depth += usize::from(text.ends_with('{'));
    }

    pub fn define(&mut self, text: &str) -> String {
        let value = self.fresh();
        self.line(&format!("{value} = {text}"));
        value
    }

    pub fn index(&mut self, value: i64) -> String {
        op!(self, "arith.constant {value} : index")
    }

    /// An op on an `index` and a constant.
    pub fn index_op(&mut self, name: &str, lhs: &str, rhs: i64) -> String {
        let rhs = self.index(rhs);
        op!(self, "arith.{name} {lhs}, {rhs} : index")
    }

    pub fn is_float(&self) -> bool {
        self.element != ElementKind::I32
    }

    pub fn number(&mut self, value: i64) -> String {
        scalars::constant(self, value, self.element.name())
    }

    pub fn shaped(&self, sizes: &[Size]) -> String {
        dimensions(sizes) + self.element.name()
    }

    pub fn tensor_type(&self, sizes: &[Size]) -> String {
        format!("tensor<{}>", self.shaped(sizes))
    }

    /// A new tensor or memref, which must be written before it is read.
    pub fn blank(&mut self, sizes: &[Size], is_tensor: bool) -> Array {
        self.blank_of(sizes, self.element.name(), is_tensor)
    }

    /// As [`blank`](Self::blank), with elements of any type.
    pub fn blank_of(&mut self, sizes: &[Size], element: &str, is_tensor: bool) -> Array {
        let (kind, name) =
            if is_tensor { ("tensor", "tensor.empty") } else { ("memref", "memref.alloc") };
        let ty = format!("{kind}<{}{element}>", dimensions(sizes));
        let dynamic = list(sizes.iter().filter(|size| !size.is_stated).map(|size| &size.value));
        let value = op!(self, "{name}({dynamic}) : {ty}");
        Array { value, ty, sizes: sizes.to_vec(), is_strided: false }
    }

    pub fn memref_type(&self, sizes: &[Size], is_strided: bool) -> String {
        let layout = format!(", strided<[{}], offset: ?>", vec!["?"; sizes.len()].join(", "));
        format!("memref<{}{}>", self.shaped(sizes), if is_strided { &layout } else { "" })
    }
}

fn dimensions(sizes: &[Size]) -> String {
    let dim = |size: &Size| if size.is_stated { format!("{}x", size.actual) } else { "?x".into() };
    sizes.iter().map(dim).collect()
}

pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(", ")
}
