//! Printing, with the same bytes as MLIR's runner utilities.
//!
//! It goes through Rust's standard output, so that it keeps its order with the program's own. As
//! in C, output that cannot be written is lost without an error.

use crate::call::context::Context;
use half::{bf16, f16};
use irjit_abi::call as abi;
use irjit_abi::memory::UnrankedView;
use irjit_abi::symbol::{PrintStyle, PrintedElement};
use std::io::{self, BufWriter, Write};

pub(crate) fn flush_output() {
    _ = io::stdout().flush();
}

/// # Safety
/// `context` must be the caller's.
unsafe fn print(context: *mut abi::Context, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    // SAFETY: the caller vouches for it.
    let context = unsafe { Context::from_abi(context) };
    // C functions print through a buffer of their own.
    let beside_c = context.code().image.calls_c();
    if beside_c {
        crate::os::flush_c_output();
    }
    _ = write(&mut io::stdout().lock());
    if beside_c {
        flush_output();
    }
    context.note_printing();
}

pub(super) unsafe extern "C" fn text(context: *mut abi::Context, text: *const u8, len: usize) {
    if len > 0 {
        // SAFETY: the context is the caller's, and the text has this length.
        unsafe { print(context, |out| out.write_all(std::slice::from_raw_parts(text, len))) }
    }
}

pub(super) unsafe extern "C" fn signed(context: *mut abi::Context, value: i64) {
    // SAFETY: the context is the caller's.
    unsafe { print(context, |out| write!(out, "{value}")) }
}

pub(super) unsafe extern "C" fn unsigned(context: *mut abi::Context, value: u64) {
    // SAFETY: the context is the caller's.
    unsafe { print(context, |out| write!(out, "{value}")) }
}

pub(super) unsafe extern "C" fn float(context: *mut abi::Context, value: f64) {
    // SAFETY: the context is the caller's.
    unsafe { print(context, |out| out.write_all(general(value).as_bytes())) }
}

pub(super) extern "C" fn flops(_context: *mut abi::Context, flops: f64) {
    let giga = flops / 1e9;
    let number = if giga.is_finite() { format!("{giga:.6}") } else { general(giga) };
    _ = writeln!(io::stderr(), "{number} GFLOPS");
}

pub(super) unsafe extern "C" fn memref(
    context: *mut abi::Context,
    view: *const UnrankedView,
    element: PrintedElement,
    style: PrintStyle,
) {
    // SAFETY: the context is the caller's, and the view has elements of this type.
    unsafe {
        let memref = MemRef { view: &*view, element };
        print(context, |out| memref.write(&mut BufWriter::new(out), style));
    }
}

/// `value` as C's `%g` prints it.
pub fn general(value: f64) -> String {
    const DIGITS: i32 = 6;
    if !value.is_finite() {
        let sign = if value.is_sign_negative() { "-" } else { "" };
        return format!("{sign}{}", if value.is_nan() { "nan" } else { "inf" });
    }
    let trim = |number: &str| match number.contains('.') {
        true => number.trim_end_matches('0').trim_end_matches('.').to_owned(),
        false => number.to_owned(),
    };
    let scientific = format!("{value:.*e}", DIGITS as usize - 1);
    let (mantissa, exponent) = scientific.split_once('e').expect("the format has an exponent");
    match exponent.parse().expect("an exponent is an integer") {
        exponent @ -4..DIGITS => trim(&format!("{value:.*}", (DIGITS - 1 - exponent) as usize)),
        exponent => format!("{}e{exponent:+03}", trim(mantissa)),
    }
}

/// A view whose elements may be read.
struct MemRef<'v> {
    view: &'v UnrankedView,
    element: PrintedElement,
}

impl MemRef<'_> {
    fn write(&self, out: &mut impl Write, style: PrintStyle) -> io::Result<()> {
        let UnrankedView { data, offset, rank, sizes, strides } = self.view;
        let kind = if style == PrintStyle::Ranked { "Memref" } else { "Unranked Memref" };
        let base = data.wrapping_offset(offset.wrapping_mul(-self.element_size())).addr();
        let (sizes, strides) = (&sizes[..*rank], &strides[..*rank]);
        write!(out, "{kind} base@ = {base:#x} rank = {rank} offset = {offset} ")?;
        write!(out, "sizes = {sizes:?} strides = {strides:?}")?;
        if style != PrintStyle::Shape {
            // The runner reads an element even of an empty memref. Here there is none to show.
            let (open, close) =
                if *rank == 0 || sizes.contains(&0) { ("[", "]") } else { ("", "") };
            write!(out, " data = \n{open}")?;
            if !sizes.contains(&0) {
                self.write_axis(out, 0, *data)?;
            }
            out.write_all(close.as_bytes())?;
        }
        writeln!(out)
    }

    fn write_axis(&self, out: &mut impl Write, axis: usize, first: *const u8) -> io::Result<()> {
        if axis == self.view.rank {
            return self.write_element(out, first);
        }
        let step = self.view.strides[axis].wrapping_mul(self.element_size());
        let line_end = if axis + 1 < self.view.rank { "\n" } else { "" };
        out.write_all(b"[")?;
        for index in 0..self.view.sizes[axis] {
            if index > 0 {
                write!(out, ", {line_end}{:1$}", "", axis + 1)?;
            }
            self.write_axis(
                out,
                axis + 1,
                first.wrapping_offset(step.wrapping_mul(index as isize)),
            )?;
        }
        out.write_all(b"]")
    }

    fn element_size(&self) -> isize {
        use PrintedElement::*;
        match self.element {
            I8 => 1,
            I16 | F16 | BF16 => 2,
            I32 | F32 => 4,
            I64 | Index | F64 | Complex32 => 8,
            Complex64 => 16,
        }
    }

    fn write_element(&self, out: &mut impl Write, at: *const u8) -> io::Result<()> {
        let complex = |parts: [f64; 2]| format!("({},{})", general(parts[0]), general(parts[1]));
        // SAFETY: `at` is one of the view's elements.
        let text = unsafe {
            match self.element {
                // C++ streams print a byte as a character.
                PrintedElement::I8 => return out.write_all(&[*at]),
                PrintedElement::I16 => at.cast::<i16>().read_unaligned().to_string(),
                PrintedElement::I32 => at.cast::<i32>().read_unaligned().to_string(),
                PrintedElement::I64 => at.cast::<i64>().read_unaligned().to_string(),
                PrintedElement::Index => at.cast::<u64>().read_unaligned().to_string(),
                PrintedElement::F16 => general(at.cast::<f16>().read_unaligned().into()),
                PrintedElement::BF16 => general(at.cast::<bf16>().read_unaligned().into()),
                PrintedElement::F32 => general(at.cast::<f32>().read_unaligned().into()),
                PrintedElement::F64 => general(at.cast::<f64>().read_unaligned()),
                PrintedElement::Complex32 => {
                    complex(at.cast::<[f32; 2]>().read_unaligned().map(f64::from))
                }
                PrintedElement::Complex64 => complex(at.cast::<[f64; 2]>().read_unaligned()),
            }
        };
        out.write_all(text.as_bytes())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::array::unranked;

    #[test]
    fn floats_print_as_in_c() {
        let cases = [
            (0.0, "0"),
            (-0.0, "-0"),
            (100000.0, "100000"),
            (999999.5, "1e+06"),
            (0.0001, "0.0001"),
            (0.00001, "1e-05"),
            (1234565.0, "1.23456e+06"),
            (-2.5e-300, "-2.5e-300"),
            (f64::from(0.1f32), "0.1"),
            (f64::NEG_INFINITY, "-inf"),
            (-f64::NAN, "-nan"),
        ];
        for (value, expected) in cases {
            assert_eq!(general(value), expected);
        }
    }

    fn printed(shape: &[usize], style: PrintStyle) -> String {
        let mut data: Vec<i32> = (1..=8).collect();
        let view = &unranked::dense(data.as_mut_ptr().cast(), shape);
        let mut out = Vec::new();
        MemRef { view, element: PrintedElement::I32 }.write(&mut out, style).unwrap();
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
