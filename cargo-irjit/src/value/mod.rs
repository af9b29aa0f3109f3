//! The values that the command passes to kernels and gets back.
//!
//! Each is a dense array of numbers. A scalar has no dimensions, and a vector's lanes are trailing
//! dimensions, which is how NumPy would hold them.

mod compare;
mod literal;
pub mod npy;
mod number;

pub use compare::Tolerance;
pub use number::{Number, NumberType, Scientific};

use anyhow::{Context, Result, anyhow};
use std::fmt;
use std::path::Path;

/// Numbers in row-major order.
#[derive(Clone, Debug, PartialEq)]
pub struct Value {
    pub ty: NumberType,
    pub shape: Vec<usize>,
    /// The numbers as they lie in memory.
    pub bytes: Vec<u8>,
}

impl Value {
    /// Reads a `VALUE` of the command line. A bare number takes the type `wanted`, and `seed`
    /// chooses the numbers for `random`.
    pub fn parse(text: &str, wanted: NumberType, seed: u64) -> Result<Self> {
        match text.strip_prefix('@') {
            Some(path) => {
                npy::read(Path::new(path), wanted).with_context(|| format!("cannot read {path}"))
            }
            None => literal::parse(text, wanted, seed),
        }
    }

    /// An array of zeros, unless it is too large.
    pub fn zeroed(ty: NumberType, shape: Vec<usize>) -> Result<Self> {
        let mut value = Self { ty, shape, bytes: Vec::new() };
        let len = byte_len(ty, &value.shape)
            .filter(|&len| value.bytes.try_reserve_exact(len).is_ok())
            .ok_or_else(|| anyhow!("there is not enough memory for {}", value.describe()))?;
        value.bytes.resize(len, 0);
        Ok(value)
    }

    /// An array in which every element is the number that `text` spells.
    pub fn splat(ty: NumberType, shape: Vec<usize>, text: &str) -> Result<Self> {
        let mut value = Self::zeroed(ty, shape)?;
        literal::fill(&mut value, text)?;
        Ok(value)
    }

    /// The numbers in order. A complex element gives two.
    pub fn numbers(&self) -> impl Iterator<Item = Number> + '_ {
        self.bytes.chunks_exact(self.ty.part_size()).map(|bytes| self.ty.decode(bytes))
    }

    /// The shape and type, as a `VALUE` begins: `2x3xf32`.
    pub fn describe(&self) -> impl fmt::Display + '_ {
        fmt::from_fn(|f| {
            self.shape.iter().try_for_each(|size| write!(f, "{size}x"))?;
            write!(f, "{}", self.ty)
        })
    }
}

/// As for Rust's arrays, the sizes other than zero must have a product that fits `isize`.
fn byte_len(ty: NumberType, shape: &[usize]) -> Option<usize> {
    let len = shape.iter().try_fold(ty.size(), |len, &size| len.checked_mul(size.max(1)))?;
    isize::try_from(len).ok()?;
    Some(if shape.contains(&0) { 0 } else { len })
}

#[cfg(test)]
mod tests;
