//! `vprintf`. As the driver's does, it has the host's C library format and buffer the text.

use super::Result;
use std::ffi::CString;

/// A card prints no more arguments than this.
const MOST_ARGUMENTS: usize = 32;

/// Reads a number of so many bytes from a generic address.
type Load<'l> = dyn FnMut(u64, usize) -> Result<u64> + 'l;

fn text(start: u64, load: &mut Load<'_>) -> Result<Vec<u8>> {
    let bytes = (start..).map(|address| load(address, 1).map(|byte| byte as u8));
    bytes.take_while(|byte| *byte != Ok(0)).collect()
}

fn c_string(bytes: &[u8]) -> CString {
    CString::new(bytes).expect("the text ends at its first zero")
}

pub fn print(format: u64, mut arguments: u64, load: &mut Load<'_>) -> Result {
    let format = text(format, load)?;
    let (mut rest, mut count) = (&format[..], 0);
    while let Some(&first) = rest.first() {
        if first != b'%' || rest.starts_with(b"%%") {
            // SAFETY: it takes any byte.
            unsafe { libc::putchar(first.into()) };
            rest = &rest[1 + usize::from(first == b'%')..];
            continue;
        }
        let len = rest[1..].iter().take_while(|it| b"#0- +.123456789hl".contains(it)).count();
        let (specifier, after) = rest.split_at_checked(len + 2).ok_or("the format ends early")?;
        let (kind, is_long) = (specifier[len + 1], specifier.contains(&b'l'));
        let size = if b"cdiouxX".contains(&kind) && !is_long { 4 } else { 8 };
        arguments = arguments.next_multiple_of(size);
        let (value, specifier) = (load(arguments, size as usize)?, c_string(specifier));
        (arguments, rest, count) = (arguments + size, after, count + 1);
        // SAFETY: each specifier gets one argument of its type.
        unsafe {
            match kind {
                _ if count > MOST_ARGUMENTS => return Err("printf has too many arguments".into()),
                b's' => libc::printf(specifier.as_ptr(), c_string(&text(value, load)?).as_ptr()),
                _ if b"cdiouxXp".contains(&kind) => libc::printf(specifier.as_ptr(), value),
                _ if b"eEfgGaA".contains(&kind) => {
                    libc::printf(specifier.as_ptr(), f64::from_bits(value))
                }
                _ => return Err(format!("a card's printf does not know {specifier:?}")),
            }
        };
    }
    Ok(())
}
