//! How attributes display.

use super::types::Commas;
use crate::ir::{Attr, Dense, FloatKind, Type};
use crate::syntax::{begins_word, continues_word};
use crate::table::{EnumDef, Storage};
use std::fmt::{Display, Formatter, Result, Write};

impl Display for Attr {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        Untyped(self).fmt(f)?;
        match self.ty() {
            Some(ty) if self.as_bool().is_none() => write!(f, " : {ty}"),
            _ => Ok(()),
        }
    }
}

/// An attribute without its `: type`.
pub(super) struct Untyped<'a>(pub(super) &'a Attr);

impl Display for Untyped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.0 {
            Attr::Unit => f.write_str("unit"),
            Attr::Int(value, ty) if *ty == Type::I1 => write!(f, "{}", *value != 0),
            Attr::Int(value, _) => write!(f, "{value}"),
            Attr::WideInt(value, _) => write!(f, "{value}"),
            Attr::Float(bits, kind) => write_float(f, *bits, *kind),
            Attr::Str(text) => Quoted(text.as_bytes()).fmt(f),
            Attr::Bytes(bytes) => Quoted(bytes).fmt(f),
            Attr::Type(ty) => ty.fmt(f),
            Attr::Array(items) => write!(f, "[{}]", Commas(items.iter().map(Brief))),
            Attr::Dict(attrs) => {
                write!(f, "{{{}}}", Commas(attrs.iter().map(|(name, value)| Entry(name, value))))
            }
            Attr::Symbol(path) => path.iter().enumerate().try_for_each(|(at, name)| {
                write!(f, "{}@{}", if at > 0 { "::" } else { "" }, Word(name))
            }),
            Attr::Map(map) => write!(f, "affine_map<{map}>"),
            Attr::Set(set) => write!(f, "affine_set<{set}>"),
            Attr::IntArray(items, ty) if items.is_empty() => write!(f, "array<{ty}>"),
            Attr::IntArray(items, ty) if ty.width() == Some(1) => {
                write!(f, "array<{ty}: {}>", Commas(items.iter().map(|&item| item != 0)))
            }
            Attr::IntArray(items, ty) => write!(f, "array<{ty}: {}>", Commas(&items[..])),
            Attr::Dense(dense) => write_dense(f, dense),
            Attr::Strided(strided) => strided.fmt(f),
            Attr::Enum(def, number) => write_enum(f, def, *number),
            Attr::Opaque(text) => f.write_str(text),
        }
    }
}

/// An attribute without the `: i64` that goes without saying.
pub(super) struct Brief<'a>(pub(super) &'a Attr);

impl Display for Brief<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.0 {
            Attr::Int(value, ty) if *ty == Type::I64 => write!(f, "{value}"),
            attr => attr.fmt(f),
        }
    }
}

/// `name = value`
pub(super) struct Entry<'a>(pub(super) &'a str, pub(super) &'a Attr);

impl Display for Entry<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self.1 {
            Attr::Unit => Word(self.0).fmt(f),
            value => write!(f, "{} = {value}", Word(self.0)),
        }
    }
}

/// A name, in quotes unless it is a bare word.
pub(super) struct Word<'a>(pub(super) &'a str);

impl Display for Word<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let bare =
            self.0.bytes().next().is_some_and(begins_word) && self.0.bytes().all(continues_word);
        if bare { f.write_str(self.0) } else { Quoted(self.0.as_bytes()).fmt(f) }
    }
}

pub(super) struct Quoted<'a>(pub(super) &'a [u8]);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        f.write_char('"')?;
        for &byte in self.0 {
            match byte {
                b'\\' => f.write_str("\\\\")?,
                b' '..=b'~' if byte != b'"' => f.write_char(char::from(byte))?,
                _ => write!(f, "\\{byte:02X}")?,
            }
        }
        f.write_char('"')
    }
}

/// The keyword of an enum's case, or those of a set of flags.
pub(super) struct Case<'a>(pub(super) &'a EnumDef, pub(super) u32);

impl Display for Case<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        let &Self(def, number) = self;
        if let Some((keyword, _)) = def.cases.iter().find(|case| case.1 == number) {
            return f.write_str(keyword);
        }
        let flags =
            def.cases.iter().filter(|case| case.1.is_power_of_two() && number & case.1 != 0);
        Commas(flags.map(|case| case.0)).fmt(f)
    }
}

fn write_enum(f: &mut Formatter<'_>, def: &EnumDef, number: u32) -> Result {
    let case = Case(def, number);
    match def.storage {
        Storage::Int(width) => write!(f, "{number} : i{width}"),
        Storage::Dialect { dialect, mnemonic, angled: true } => {
            write!(f, "#{dialect}.{mnemonic}<{case}>")
        }
        Storage::Dialect { dialect, mnemonic, .. } => write!(f, "#{dialect}<{mnemonic} {case}>"),
    }
}

/// The shortest decimal that reads back as the same bits, or else the bits.
fn write_float(f: &mut Formatter<'_>, bits: u64, kind: FloatKind) -> Result {
    let value = kind.value(bits);
    if !value.is_finite() {
        return write!(f, "0x{bits:0digits$X}", digits = kind.width() as usize / 4);
    }
    let short = format!("{:?}", value as f32);
    let exact = short.parse().is_ok_and(|read| kind.round(read) == bits);
    let text = if exact { short } else { format!("{value:?}") };
    match text.split_once('e') {
        Some((whole, exponent)) if !whole.contains('.') => write!(f, "{whole}.0e{exponent}"),
        _ => f.write_str(&text),
    }
}

/// An `array<…>` whose items do not fit [`Attr::IntArray`].
pub(in crate::syntax) fn opaque_array(ty: &Type, items: &[Attr]) -> Attr {
    let colon = if items.is_empty() { "" } else { ": " };
    Attr::Opaque(format!("array<{ty}{colon}{}>", Commas(items.iter().map(Untyped))).into())
}

fn write_dense(f: &mut Formatter<'_>, dense: &Dense) -> Result {
    const LONGEST_LIST: usize = 100;
    let element = dense.ty.element();
    let scalar = if let Type::Complex(part) = element { part } else { element };
    let stored_as_mlir_does = scalar.width().map(u64::from) == scalar.byte_size().map(|it| it * 8);
    f.write_str("dense<")?;
    if dense.is_empty() {
        // Nothing stands between the brackets.
    } else if dense.is_splat() {
        write_rows(f, dense, &[], &mut 0)?;
    } else if dense.len() > LONGEST_LIST && stored_as_mlir_does {
        write_hex(f, &dense.bytes)?;
    } else {
        write_rows(f, dense, &dense.ty.static_shape().unwrap_or_default(), &mut 0)?;
    }
    f.write_str(">")
}

fn write_rows(f: &mut Formatter<'_>, dense: &Dense, shape: &[i64], next: &mut usize) -> Result {
    let Some((&size, inner)) = shape.split_first() else {
        *next += 1;
        return match dense.get(*next - 1) {
            Attr::Array(parts) => write!(f, "({})", Commas(parts.iter().map(Untyped))),
            element => Untyped(&element).fmt(f),
        };
    };
    for at in 0..size {
        f.write_str(if at == 0 { "[" } else { ", " })?;
        write_rows(f, dense, inner, next)?;
    }
    f.write_str("]")
}

fn write_hex(f: &mut Formatter<'_>, bytes: &[u8]) -> Result {
    let digit = |nibble: u8| char::from(b"0123456789ABCDEF"[usize::from(nibble & 15)]);
    let mut digits = String::new();
    f.write_str("\"0x")?;
    for chunk in bytes.chunks(4096) {
        digits.clear();
        digits.extend(chunk.iter().flat_map(|&byte| [digit(byte >> 4), digit(byte)]));
        f.write_str(&digits)?;
    }
    f.write_str("\"")
}
