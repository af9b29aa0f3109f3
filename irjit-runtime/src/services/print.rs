//! Printing, with the same bytes as MLIR's runner utilities.
//!
//! It goes through Rust's standard output, so that it keeps its order with the program's own. As
//! in C, output that cannot be written is lost without an error.

use crate::call::context::Context;
use irjit_abi::call as abi;
use std::ffi::{CStr, c_char};
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};

static THROUGH_C: AtomicBool = AtomicBool::new(false);

/// Runs `work` while kernels print into C's buffer for standard output, as those of MLIR's runner
/// do. What `work` itself prints overtakes the text that is still in that buffer.
pub fn printing_through_c<T>(work: impl FnOnce() -> T) -> T {
    THROUGH_C.store(true, Ordering::Relaxed);
    let outcome = work();
    THROUGH_C.store(false, Ordering::Relaxed);
    crate::os::flush_c_output();
    outcome
}

pub(super) fn is_through_c() -> bool {
    THROUGH_C.load(Ordering::Relaxed)
}

struct COutput;

impl Write for COutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(crate::os::write_c_output(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        crate::os::flush_c_output();
        Ok(())
    }
}

pub(super) fn flush_output() {
    _ = io::stdout().flush();
}

/// # Safety
/// `context` must be the caller's.
pub(super) unsafe fn print(
    context: *mut abi::Context,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) {
    if is_through_c() {
        return drop(write(&mut COutput));
    }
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

/// Writes to standard error.
pub(super) fn report(text: &[u8]) {
    _ = io::stderr().write_all(text);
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

pub(super) unsafe extern "C" fn formatted(
    context: *mut abi::Context,
    conversion: *const c_char,
    bits: u64,
) {
    // The largest `f64` has 309 digits, and a precision adds under a thousand.
    let mut room = [0; 1536];
    // SAFETY: the context is the caller's, and the conversion is a C string that prints a number.
    unsafe {
        let text = crate::os::format_number(CStr::from_ptr(conversion), bits, &mut room);
        print(context, |out| out.write_all(text.unwrap_or_default()));
    }
}

pub(super) extern "C" fn flops(_: *mut abi::Context, flops: f64) {
    let giga = flops / 1e9;
    let number = if giga.is_finite() { format!("{giga:.6}") } else { general(giga) };
    report(format!("{number} GFLOPS\n").as_bytes());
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

#[cfg(test)]
mod tests {
    use super::*;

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
}
