//! The values that the command passes to kernels and gets back.
//!
//! Each is a dense array of numbers. A scalar has no dimensions, and a vector's lanes are trailing
//! dimensions, which is how NumPy would hold them.

mod compare;
pub mod file;
mod literal;
mod npy;
mod npz;
mod number;

pub use compare::Tolerance;
pub use number::{Number, NumberType, Scientific};

use anyhow::{Context, Result, anyhow};
use std::fmt;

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
            Some(place) => file::read(place, wanted),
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

    /// The same numbers in another type, each taken as a literal would be. Real ones get no
    /// imaginary part.
    fn convert(&self, ty: NumberType) -> Result<Self> {
        let mut converted = Self::zeroed(ty, self.shape.clone())?;
        let (size, parts) = (ty.part_size(), self.ty.parts());
        let places = converted.bytes.chunks_exact_mut(ty.size() / parts);
        for (at, (place, number)) in places.zip(self.numbers()).enumerate() {
            let element = || format!("element {:?}", self.index_of(at / parts));
            let bits = ty.encode(number).with_context(element)?;
            place[..size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
        Ok(converted)
    }

    fn index_of(&self, mut position: usize) -> Vec<usize> {
        let mut index = self.shape.clone();
        for size in index.iter_mut().rev() {
            (position, *size) = (position / *size, position % *size);
        }
        index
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
