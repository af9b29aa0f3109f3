//! The formats of `gpu.printf`: those of C that print numbers, and so touch no memory.

use crate::ir::{Attr, Operation};
use std::fmt::{Display, Formatter};

/// The most digits in a width or a precision.
const MAX_DIGITS: usize = 3;

/// A part of a format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    /// Bytes to print as they are.
    Text(Vec<u8>),
    /// The next operand.
    Value(Conversion),
}

/// `%-8.3f` and its kin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Conversion {
    /// The flags, the width and the precision, as written.
    pub style: String,
    /// How many bits of an integer it reads, which its length modifier says.
    pub bits: u32,
    /// Its last letter.
    pub letter: char,
}

impl Conversion {
    /// Whether it prints a float, and not an integer.
    pub fn takes_float(&self) -> bool {
        "fFeEgGaA".contains(self.letter)
    }

    /// Whether it prints an integer that may be negative.
    pub fn is_signed(&self) -> bool {
        matches!(self.letter, 'd' | 'i')
    }
}

impl Display for Conversion {
    fn fmt(&self, f: &mut Formatter<'_>) -> std::fmt::Result {
        let length = match self.bits {
            _ if self.takes_float() => "",
            8 => "hh",
            16 => "h",
            64 => "ll",
            _ => "",
        };
        write!(f, "%{}{length}{}", self.style, self.letter)
    }
}

/// The parts of the format of a `gpu.printf`, or what in it is not supported.
pub fn pieces(op: &Operation) -> Result<Vec<Piece>, String> {
    let format = op.attrs.get("format").and_then(Attr::as_bytes).unwrap_or_default();
    let mut rest = format.split(|&byte| byte == 0).next().unwrap_or_default();
    let mut pieces = Vec::new();
    while let Some((&byte, after)) = rest.split_first() {
        if byte == b'%' && !after.starts_with(b"%") {
            pieces.push(Piece::Value(conversion(&mut rest)?));
            continue;
        }
        rest = &after[usize::from(byte == b'%')..];
        match pieces.last_mut() {
            Some(Piece::Text(text)) => text.push(byte),
            _ => pieces.push(Piece::Text(vec![byte])),
        }
    }
    Ok(pieces)
}

/// Takes the conversion that `rest` begins with.
fn conversion(rest: &mut &[u8]) -> Result<Conversion, String> {
    let text = *rest;
    let skip = |from: usize, set: &[u8]| {
        from + text[from..].iter().take_while(|byte| set.contains(byte)).count()
    };
    let flags = skip(1, b"-+ #0");
    let width = skip(flags, b"0123456789");
    let dot = width + usize::from(text.get(width) == Some(&b'.'));
    let precision = skip(dot, b"0123456789");
    let length = skip(precision, b"hljzt");
    let spelled = String::from_utf8_lossy(&text[..text.len().min(length + 1)]);
    let refuse = |why: &str| Err(format!("`{}`: {why}", spelled.escape_debug()));
    if (width - flags).max(precision - dot) > MAX_DIGITS {
        return refuse("a width or a precision is at most 999");
    }
    let letter = text.get(length).map_or('\0', |&byte| char::from(byte));
    let bits = match (&text[precision..length], letter) {
        (b"", 'c') | (b"" | b"l", 'f' | 'F' | 'e' | 'E' | 'g' | 'G' | 'a' | 'A') => 32,
        (length, 'd' | 'i' | 'u' | 'o' | 'x' | 'X') => match length {
            b"hh" => 8,
            b"h" => 16,
            b"" => 32,
            b"l" | b"ll" | b"j" | b"z" | b"t" => 64,
            _ => return refuse("C has no such length"),
        },
        _ => return refuse("only numbers and characters can be printed, at a fixed width"),
    };
    *rest = &text[length + 1..];
    Ok(Conversion { style: String::from_utf8_lossy(&text[1..precision]).into(), bits, letter })
}
