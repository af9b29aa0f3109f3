//! The runner utilities that print and compare whole memrefs.

use super::print::general;
use crate::array::shape;
use half::{bf16, f16};
use irjit_abi::call as abi;
use irjit_abi::memory::UnrankedView;
use irjit_abi::symbol::{PrintStyle, PrintedElement};
use std::io::{self, BufWriter, Write};
use std::sync::atomic::{AtomicBool, Ordering};

/// How many differences a comparison shows.
const MOST_SHOWN: usize = 10;

pub(super) unsafe extern "C" fn print(
    context: *mut abi::Context,
    view: *const UnrankedView,
    element: PrintedElement,
    style: PrintStyle,
) {
    // SAFETY: the context is the caller's, and the view has elements of this type.
    unsafe {
        let memref = MemRef { view: &*view, element, cancelled: flag_of(context) };
        super::print::print(context, |out| {
            let mut out = BufWriter::new(out);
            memref.write(&mut out, style)?;
            // MLIR's runner flushes after the elements.
            if style == PrintStyle::Shape { Ok(()) } else { out.flush() }
        });
    }
}

pub(super) unsafe extern "C" fn verify(
    context: *mut abi::Context,
    actual: *const UnrankedView,
    expected: *const UnrankedView,
    element: PrintedElement,
    same_layout: u32,
) -> i64 {
    // SAFETY: the context is the caller's, and both views have elements of this type.
    let (views, cancelled) = unsafe { ([&*actual, &*expected], flag_of(context)) };
    let [actual, expected] = views.map(|view| MemRef { view, element, cancelled });
    let mut report = Vec::new();
    let differences = actual.compare(&expected, same_layout != 0, &mut report);
    if !report.is_empty() {
        super::print::report(&report);
    }
    differences.unwrap_or(-1)
}

/// The flag that cancels the call.
///
/// # Safety
/// `context` must be the caller's, which is null in a function that was passed to C.
unsafe fn flag_of<'c>(context: *mut abi::Context) -> Option<&'c AtomicBool> {
    // SAFETY: the caller vouches for the context, and its flag is null or lives as long.
    unsafe { context.as_ref()?.cancelled.as_ref() }
}

/// A view whose elements may be read.
struct MemRef<'v> {
    view: &'v UnrankedView,
    element: PrintedElement,
    /// Ends the work early. Compiled code then sees it too, and fails the call.
    cancelled: Option<&'v AtomicBool>,
}

impl MemRef<'_> {
    fn goes_on(&self) -> bool {
        self.cancelled.is_none_or(|flag| !flag.load(Ordering::Relaxed))
    }

    fn sizes(&self) -> &[usize] {
        &self.view.sizes[..self.view.rank]
    }

    fn strides(&self) -> &[isize] {
        &self.view.strides[..self.view.rank]
    }

    /// The address of the element at `offset` from the first.
    fn at(&self, offset: isize) -> *const u8 {
        use PrintedElement::*;
        let size = match self.element {
            I8 => 1,
            I16 | F16 | BF16 => 2,
            I32 | F32 => 4,
            I64 | Index | F64 | Complex32 => 8,
            Complex64 => 16,
            Vector4x4F32 => 64,
        };
        self.view.data.wrapping_offset(offset.wrapping_mul(size))
    }

    /// The offset of the element that is `position`th in row-major order.
    fn offset_of(&self, mut position: usize) -> isize {
        self.sizes().iter().zip(self.strides()).rev().fold(0, |offset, (size, stride)| {
            let index = position % size;
            position /= size;
            offset.wrapping_add(stride.wrapping_mul(index as isize))
        })
    }

    fn layout(&self) -> String {
        let UnrankedView { offset, rank, .. } = self.view;
        let (base, sizes, strides) = (self.at(offset.wrapping_neg()), self.sizes(), self.strides());
        format!(
            "base@ = {base:p} rank = {rank} offset = {offset} sizes = {sizes:?} strides = {strides:?}"
        )
    }

    fn write(&self, out: &mut impl Write, style: PrintStyle) -> io::Result<()> {
        let kind = if style == PrintStyle::Ranked { "Memref" } else { "Unranked Memref" };
        write!(out, "{kind} {}", self.layout())?;
        if style != PrintStyle::Shape {
            writeln!(out, " data = ")?;
            match self.sizes() {
                [] => out.write_all(&[b"[", &*self.text_at(0), b"]"].concat())?,
                // The runner reads an element even of an empty memref. Here there is none to show.
                sizes if sizes.contains(&0) => out.write_all(b"[]")?,
                _ => self.write_axis(out, 0, 0)?,
            }
        }
        writeln!(out)
    }

    fn write_axis(&self, out: &mut impl Write, axis: usize, first: isize) -> io::Result<()> {
        if axis == self.view.rank {
            return out.write_all(&self.text_at(first));
        }
        let line_end = if axis + 1 < self.view.rank { "\n" } else { "" };
        out.write_all(b"[")?;
        for index in (0..self.sizes()[axis]).take_while(|_| self.goes_on()) {
            if index > 0 {
                write!(out, ", {line_end}{:1$}", "", axis + 1)?;
            }
            let offset = self.strides()[axis].wrapping_mul(index as isize);
            self.write_axis(out, axis + 1, first.wrapping_add(offset))?;
        }
        out.write_all(b"]")
    }

    /// The element at `offset`, which must be one of the view's, as a `T` of its size.
    fn read<T: crate::element::Element>(&self, offset: isize) -> T {
        // SAFETY: the element may be read, and any bytes are a value of the types used here.
        unsafe { self.at(offset).cast::<T>().read_unaligned() }
    }

    fn text_at(&self, offset: isize) -> Vec<u8> {
        let complex = |[re, im]: [f64; 2]| format!("({},{})", general(re), general(im));
        let text = match self.element {
            // C++ streams print a byte as a character.
            PrintedElement::I8 => return vec![self.read(offset)],
            PrintedElement::I16 => self.read::<i16>(offset).to_string(),
            PrintedElement::I32 => self.read::<i32>(offset).to_string(),
            PrintedElement::I64 => self.read::<i64>(offset).to_string(),
            PrintedElement::Index => self.read::<u64>(offset).to_string(),
            PrintedElement::F16 => general(self.read::<f16>(offset).into()),
            PrintedElement::BF16 => general(self.read::<bf16>(offset).into()),
            PrintedElement::F32 => general(self.read::<f32>(offset).into()),
            PrintedElement::F64 => general(self.read(offset)),
            PrintedElement::Complex32 => complex(self.read::<[f32; 2]>(offset).map(f64::from)),
            PrintedElement::Complex64 => complex(self.read(offset)),
            PrintedElement::Vector4x4F32 => {
                let row = |row: [f32; 4]| row.map(|lane| general(lane.into())).join(", ");
                let [a, b, c, d] = self.read::<[[f32; 4]; 4]>(offset).map(row);
                format!("(({a}),   ({b}),   ({c}),  ({d}))")
            }
        };
        text.into_bytes()
    }

    /// How many elements differ from `expected`'s, if the shapes agree.
    fn compare(&self, expected: &Self, same_layout: bool, report: &mut Vec<u8>) -> Option<i64> {
        let layouts = [self, expected].map(|each| (each.view.offset, each.strides()));
        if self.sizes() != expected.sizes() || (same_layout && layouts[0] != layouts[1]) {
            _ = writeln!(report, "{}\n{}", self.layout(), expected.layout());
            return None;
        }
        let mut differences = 0;
        for position in (0..shape::len(self.sizes())).take_while(|_| self.goes_on()) {
            let (ours, theirs) = (self.offset_of(position), expected.offset_of(position));
            if !self.agrees(ours, expected, theirs) {
                if differences < MOST_SHOWN {
                    report.extend(
                        [&*self.text_at(ours), b" != ", &expected.text_at(theirs)].concat(),
                    );
                    _ = writeln!(report, " offset = {}", self.view.offset.wrapping_add(ours));
                }
                differences += 1;
            }
        }
        Some(differences as i64)
    }

    /// `f32` and `f64` must be finite and close. The rest must be equal.
    fn agrees(&self, ours: isize, expected: &Self, theirs: isize) -> bool {
        macro_rules! both {
            ($type:ty) => {
                (self.read::<$type>(ours), expected.read::<$type>(theirs))
            };
        }
        fn equal<T: PartialEq>((actual, expected): (T, T)) -> bool {
            actual == expected
        }
        match self.element {
            PrintedElement::F32 => {
                let (actual, expected) = both!(f32);
                expected.is_finite() && (actual - expected).abs() <= 1e-6 * expected.abs()
            }
            PrintedElement::F64 => {
                let (actual, expected) = both!(f64);
                expected.is_finite() && (actual - expected).abs() <= 1e-12 * expected.abs()
            }
            PrintedElement::I8 => equal(both!(u8)),
            PrintedElement::I16 | PrintedElement::F16 | PrintedElement::BF16 => equal(both!(u16)),
            PrintedElement::I32 => equal(both!(u32)),
            PrintedElement::I64 | PrintedElement::Index => equal(both!(u64)),
            PrintedElement::Complex32 => equal(both!([f32; 2])),
            PrintedElement::Complex64 => equal(both!([f64; 2])),
            PrintedElement::Vector4x4F32 => equal(both!([[f32; 4]; 4])),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::unranked;

    fn printed(shape: &[usize], style: PrintStyle) -> String {
        let mut data: Vec<i32> = (1..=8).collect();
        let view = &unranked::dense(data.as_mut_ptr().cast(), shape);
        let mut out = Vec::new();
        MemRef { view, element: PrintedElement::I32, cancelled: None }
            .write(&mut out, style)
            .unwrap();
        String::from_utf8(out).unwrap().replace(&format!("{:p}", data.as_ptr()), "BASE")
    }

    #[test]
    fn memrefs_print_as_in_the_runner() {
        assert_eq!(
            printed(&[2, 2, 2], PrintStyle::Unranked),
            "Unranked Memref base@ = BASE rank = 3 offset = 0 sizes = [2, 2, 2] \
             strides = [4, 2, 1] data = \n[[[1,    2], \n  [3,    4]], \n [[5,    6], \n  [7,    8]]]\n"
        );
        assert_eq!(
            printed(&[], PrintStyle::Ranked),
            "Memref base@ = BASE rank = 0 offset = 0 sizes = [] strides = [] data = \n[1]\n"
        );
        assert!(printed(&[2, 0], PrintStyle::Unranked).ends_with("data = \n[]\n"));
        assert!(printed(&[3], PrintStyle::Shape).ends_with("sizes = [3] strides = [1]\n"));
    }
}
