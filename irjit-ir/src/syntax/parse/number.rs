//! Numbers.

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::ir::{Attr, BigInt, FloatKind, Signedness, Type};
use crate::limits::MAX_INT_WIDTH;
use crate::source::Span;
use crate::syntax::Parsed;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Notation {
    Decimal,
    Hex,
    Float,
}

/// A number whose type is not known yet.
pub(super) struct Literal<'a> {
    negative: bool,
    notation: Notation,
    /// Without the sign and the `0x`.
    digits: &'a str,
    span: Span,
}

impl<'a> Parser<'a> {
    /// Whether a number comes next.
    pub fn at_number(&self) -> bool {
        self.peek().is_ascii_digit() || self.at("-")
    }

    /// An integer, which may be negative.
    pub fn integer(&mut self) -> Parsed<i64> {
        if !self.at_number() {
            return Err(self.expected("an integer"));
        }
        let literal = self.literal()?;
        let value = literal.small().and_then(|value| i64::try_from(value).ok());
        value.ok_or_else(|| literal.error("expected an integer that fits in 64 bits"))
    }

    /// A number of type `ty`, which the text does not repeat.
    pub fn number_of(&mut self, ty: &Type) -> Parsed<Attr> {
        if ty.width() == Some(1)
            && let Some(word) = self.eat_one_of(&["true", "false"])
        {
            return Ok(Attr::int(word == "true", ty.clone()));
        }
        self.literal()?.typed(ty)
    }

    pub(super) fn literal(&mut self) -> Parsed<Literal<'a>> {
        let mark = self.mark();
        let negative = self.eat("-");
        if !self.peek().is_ascii_digit() {
            return Err(self.expected("a number"));
        }
        let hex = self.rest().starts_with("0x") && self.byte(self.next + 2).is_ascii_hexdigit();
        let (notation, len) = if hex {
            self.next += 2;
            (Notation::Hex, self.run(self.next, |byte| byte.is_ascii_hexdigit()))
        } else {
            self.decimal_len()
        };
        let digits = &self.rest()[..len];
        self.advance(len);
        Ok(Literal { negative, notation, digits, span: self.since(mark) })
    }

    fn decimal_len(&self) -> (Notation, usize) {
        let after_digits = |at| at + self.run(at, |byte| byte.is_ascii_digit());
        let whole = after_digits(self.next);
        if self.byte(whole) != b'.' {
            return (Notation::Decimal, whole - self.next);
        }
        let mut end = after_digits(whole + 1);
        if matches!(self.byte(end), b'e' | b'E') {
            let exponent = end + 1 + usize::from(matches!(self.byte(end + 1), b'+' | b'-'));
            if self.byte(exponent).is_ascii_digit() {
                end = after_digits(exponent);
            }
        }
        (Notation::Float, end - self.next)
    }
}

impl Literal<'_> {
    /// The type that it has unless the text gives one.
    pub(super) fn default_type(&self) -> Type {
        if self.notation == Notation::Float { Type::F64 } else { Type::I64 }
    }

    pub(super) fn typed(&self, ty: &Type) -> Parsed<Attr> {
        match ty {
            Type::Float(kind) => self.float(*kind),
            Type::Int(_) | Type::Index if self.notation != Notation::Float => self
                .int(ty)
                .ok_or_else(|| self.error(format!("this integer is out of range for `{ty}`"))),
            Type::Int(_) | Type::Index => {
                Err(self.error(format!("expected an integer for `{ty}`, but found a float")))
            }
            _ => Err(self.error(format!("a number cannot have type `{ty}`"))),
        }
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::invalid(self.span, message)
    }

    fn radix(&self) -> u32 {
        if self.notation == Notation::Hex { 16 } else { 10 }
    }

    fn small(&self) -> Option<i128> {
        let magnitude = i128::from(u64::from_str_radix(self.digits, self.radix()).ok()?);
        Some(if self.negative { -magnitude } else { magnitude })
    }

    /// A signless type takes both the signed and the unsigned range.
    fn int(&self, ty: &Type) -> Option<Attr> {
        let signed = !matches!(ty, Type::Int(int) if int.signedness != Signedness::Signed);
        let room = u64::from(ty.width()?.saturating_sub(u32::from(signed || self.negative)));
        if self.negative && ty.is_unsigned() {
            return None;
        }
        if let Some(value) = self.small() {
            let bits = 128 - (if value < 0 { !value } else { value }).leading_zeros();
            return (u64::from(bits) <= room).then(|| Attr::int(value, ty.clone()));
        }
        if self.digits.len() > MAX_INT_WIDTH as usize {
            return None;
        }
        let magnitude = BigInt::parse_bytes(self.digits.as_bytes(), self.radix())?;
        let bits = (&magnitude - u8::from(self.negative)).bits();
        let value = if self.negative { -magnitude } else { magnitude };
        (bits <= room).then(|| Attr::big_int(value, ty.clone()))
    }

    fn float(&self, kind: FloatKind) -> Parsed<Attr> {
        let name = kind.name();
        match (self.notation, self.digits.parse::<f64>()) {
            (Notation::Float, Ok(value)) => {
                Ok(Attr::float(if self.negative { -value } else { value }, kind))
            }
            (Notation::Hex, _) => match self.small() {
                Some(bits) if !self.negative && bits >> kind.width() == 0 => {
                    Ok(Attr::Float(bits as u64, kind))
                }
                _ => Err(self.error(format!("these are not the bits of an `{name}`"))),
            },
            _ => Err(self
                .error(format!("expected a float for `{name}`, but found an integer"))
                .with_help("add a decimal point, as in `1.0`")),
        }
    }
}
