//! The text so far, and what is in scope.

use super::ElementKind;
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
}

pub struct Writer {
    pub name: String,
    pub element: ElementKind,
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
    pub fn new(name: &str, element: ElementKind, rng: Rng) -> Self {
        Self {
            name: name.to_owned(),
            element,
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
        op!(
            self,
            "arith.constant {value}{} : {}",
            if self.is_float() { ".0" } else { "" },
            self.element
        )
    }

    pub fn shaped(&self, sizes: &[Size]) -> String {
        let dim = |size: &Size| {
            if size.is_stated { format!("{}x", size.actual) } else { "?x".to_owned() }
        };
        sizes.iter().map(dim).collect::<String>() + &self.element.to_string()
    }

    pub fn tensor_type(&self, sizes: &[Size]) -> String {
        format!("tensor<{}>", self.shaped(sizes))
    }

    /// A new tensor or memref, which must be written before it is read.
    pub fn blank(&mut self, sizes: &[Size], is_tensor: bool) -> Array {
        let (name, ty) = match is_tensor {
            true => ("tensor.empty", self.tensor_type(sizes)),
            false => ("memref.alloc", self.memref_type(sizes, false)),
        };
        let dynamic = list(sizes.iter().filter(|size| !size.is_stated).map(|size| &size.value));
        let value = op!(self, "{name}({dynamic}) : {ty}");
        Array { value, ty, sizes: sizes.to_vec(), is_strided: false }
    }

    pub fn memref_type(&self, sizes: &[Size], is_strided: bool) -> String {
        let layout = format!(", strided<[{}], offset: ?>", vec!["?"; sizes.len()].join(", "));
        format!("memref<{}{}>", self.shaped(sizes), if is_strided { &layout } else { "" })
    }
}

pub fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    items.into_iter().map(|item| item.as_ref().to_owned()).collect::<Vec<_>>().join(", ")
}
