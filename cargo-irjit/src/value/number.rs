//! Number types: their names, their bytes and their text.

use anyhow::{Result, anyhow, bail};
use irjit_abi::scalar::{self, Scalar};
use irjit_ir::ir::FloatKind;
use std::fmt;

/// The type of a [`Value`](super::Value)'s elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NumberType {
    pub scalar: Scalar,
    /// Whether an element is a real and an imaginary part.
    pub complex: bool,
}

/// A real number of any type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Signed(i128),
    Unsigned(u128),
    Float(f64),
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Bool,
    Signed,
    Unsigned,
    Float(FloatKind),
}

impl NumberType {
    pub fn real(scalar: Scalar) -> Self {
        Self { scalar, complex: false }
    }

    /// The type that MLIR calls `name`. Rust's `u8` and the like are taken too.
    pub fn named(name: &str) -> Option<Self> {
        let part = name.strip_prefix("complex<").and_then(|rest| rest.strip_suffix('>'));
        let name = part.unwrap_or(name);
        let is_it = |known: &str| {
            name == known
                || (known.starts_with('i') && known != "index" && name == format!("s{known}"))
                || name == known.replace("ui", "u")
        };
        let &scalar = Scalar::ALL.iter().find(|scalar| is_it(scalar.mlir_name()))?;
        Some(Self { scalar, complex: part.is_some() })
    }

    /// The scalar with its name in MLIR, its size in bytes and its class.
    fn row(self) -> (Scalar, &'static str, usize, Class) {
        let class = match (self.scalar.class(), self.scalar) {
            (scalar::Class::Bool, _) => Class::Bool,
            (scalar::Class::Signed, _) => Class::Signed,
            (scalar::Class::Unsigned, _) => Class::Unsigned,
            (scalar::Class::Float, Scalar::F16) => Class::Float(FloatKind::F16),
            (scalar::Class::Float, Scalar::BF16) => Class::Float(FloatKind::BF16),
            (scalar::Class::Float, Scalar::F32) => Class::Float(FloatKind::F32),
            (scalar::Class::Float, _) => Class::Float(FloatKind::F64),
        };
        (self.scalar, self.scalar.mlir_name(), self.scalar.size(), class)
    }

    /// How many real numbers make an element.
    pub fn parts(self) -> usize {
        1 + usize::from(self.complex)
    }

    /// The bytes in a real number.
    pub fn part_size(self) -> usize {
        self.row().2
    }

    /// The bytes in an element.
    pub fn size(self) -> usize {
        self.parts() * self.part_size()
    }

    /// Whether the two differ at most in signedness, which MLIR's integers leave to the ops.
    pub fn has_the_bits_of(self, other: Self) -> bool {
        let is_integer = |ty: Self| matches!(ty.row().3, Class::Signed | Class::Unsigned);
        let same_layout = self.complex == other.complex && self.size() == other.size();
        self == other || (same_layout && is_integer(self) && is_integer(other))
    }

    /// Whether it is one of `ui8` to `ui128`.
    pub fn is_unsigned(self) -> bool {
        self.row().3 == Class::Unsigned && self.scalar != Scalar::Usize
    }

    /// The real number in `bytes`.
    pub fn decode(self, bytes: &[u8]) -> Number {
        let mut wide = [0; 16];
        wide[..bytes.len()].copy_from_slice(bytes);
        let bits = u128::from_le_bytes(wide);
        let spare = 128 - 8 * bytes.len();
        match self.row().3 {
            Class::Bool | Class::Unsigned => Number::Unsigned(bits),
            Class::Signed => Number::Signed(((bits << spare) as i128) >> spare),
            Class::Float(kind) => Number::Float(kind.value(bits as u64)),
        }
    }

    /// The bits of the real number that `text` spells.
    pub fn parse(self, text: &str) -> Result<u128> {
        let (_, name, _, class) = self.row();
        let wrong = || anyhow!("`{text}` is not a number of type {name}");
        match (class, text) {
            (Class::Bool, "0" | "false") => Ok(0),
            (Class::Bool, "1" | "true") => Ok(1),
            (Class::Bool, _) => Err(wrong()),
            (Class::Float(kind), _) => {
                // Going through `f64` would round twice.
                let bits = match kind {
                    FloatKind::F32 => text.parse::<f32>().map(|it| it.to_bits().into()),
                    _ => text.parse().map(|it| kind.round(it)),
                };
                let bits = bits.map_err(|_| wrong())?;
                if kind.value(bits).is_infinite() && text.contains(|it: char| it.is_ascii_digit()) {
                    return Err(self.out_of_range(text));
                }
                Ok(bits.into())
            }
            (Class::Signed | Class::Unsigned, _) => {
                let (negative, magnitude) = parse_integer(text).ok_or_else(wrong)?;
                self.integer(negative, magnitude).ok_or_else(|| self.out_of_range(text))
            }
        }
    }

    /// The bits of `number` in this type, by the rules of [`parse`](Self::parse).
    pub fn encode(self, number: Number) -> Result<u128> {
        let (_, name, _, class) = self.row();
        let bits = match (class, number) {
            // Going through `f64` would round twice.
            (Class::Float(FloatKind::F32), Number::Signed(it)) => {
                Some((it as f32).to_bits().into())
            }
            (Class::Float(kind), _) => {
                let bits = kind.round(number.to_f64());
                (kind.value(bits).is_finite() == number.to_f64().is_finite()).then_some(bits.into())
            }
            (_, Number::Signed(it)) => self.integer(it < 0, it.unsigned_abs()),
            (_, Number::Unsigned(it)) => self.integer(false, it),
            (_, Number::Float(it)) if it.fract() != 0.0 => {
                bail!("`{number}` is not a number of type {name}")
            }
            (_, Number::Float(it)) if it.abs() >= u128::MAX as f64 => None,
            (_, Number::Float(it)) => self.integer(it < 0.0, it.abs() as u128),
        };
        bits.ok_or_else(|| self.out_of_range(number))
    }

    /// The bits of an integer, if it fits. A signless type takes the unsigned numbers too.
    fn integer(self, negative: bool, magnitude: u128) -> Option<u128> {
        let (_, _, size, class) = self.row();
        let max = if class == Class::Bool { 1 } else { u128::MAX >> (128 - 8 * size) };
        let has_sign = class == Class::Signed || self.scalar == Scalar::Usize;
        match negative {
            false => (magnitude <= max).then_some(magnitude),
            true if has_sign => (magnitude <= max / 2 + 1).then(|| magnitude.wrapping_neg() & max),
            true => (magnitude == 0).then_some(0),
        }
    }

    fn out_of_range(self, number: impl fmt::Display) -> anyhow::Error {
        anyhow!("{number} is out of range for {}", self.row().1)
    }

    /// The bits of a random real number: a float in `[-1, 1)`, any byte, or an integer below 256.
    pub fn random(self, random: &mut fastrand::Rng) -> u128 {
        match self.row().3 {
            Class::Bool => random.bool().into(),
            Class::Signed | Class::Unsigned => random.u8(..).into(),
            Class::Float(kind) => {
                // Multiples of this step are exact, so none rounds up to 1.
                let steps: i64 = if kind.width() == 16 { 1 << 7 } else { 1 << 23 };
                kind.round(random.i64(-steps..steps) as f64 / steps as f64).into()
            }
        }
    }
}

/// The sign and magnitude of a decimal or hexadecimal integer. A fraction of zeros may follow.
fn parse_integer(text: &str) -> Option<(bool, u128)> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    let magnitude = match (digits.strip_prefix("0x"), digits.split_once('.')) {
        (Some(hex), _) => u128::from_str_radix(hex, 16),
        (_, Some((whole, fraction))) if fraction.bytes().all(|it| it == b'0') => whole.parse(),
        _ => digits.parse(),
    };
    Some((digits.len() < text.len(), magnitude.ok()?))
}

impl fmt::Display for NumberType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.row().1;
        if self.complex { write!(f, "complex<{name}>") } else { f.write_str(name) }
    }
}

impl Number {
    pub fn to_f64(self) -> f64 {
        match self {
            Self::Signed(it) => it as f64,
            Self::Unsigned(it) => it as f64,
            Self::Float(it) => it,
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Signed(it) => it.fmt(f),
            Self::Unsigned(it) => it.fmt(f),
            Self::Float(it) => write!(f, "{it:?}"),
        }
    }
}

/// Shows a number as C's `%e` does.
pub struct Scientific(pub f64);

impl fmt::Display for Scientific {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = format!("{:.6e}", self.0);
        match text.split_once('e') {
            Some((digits, exponent)) => match exponent.strip_prefix('-') {
                Some(exponent) => write!(f, "{digits}e-{exponent:0>2}"),
                None => write!(f, "{digits}e+{exponent:0>2}"),
            },
            None => f.write_str(&text.to_lowercase()),
        }
    }
}
