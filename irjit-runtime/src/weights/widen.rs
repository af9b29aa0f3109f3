//! Floats that are stored narrower than their argument. Widening them is exact.

use super::{Stored, Weight};
use crate::array::held::Array;
use crate::array::shape;
use crate::element::ElementType::{self, BF16, F16, F32, F64};
use crate::error::Result;
use half::{bf16, f16};
use irjit_abi::artifact::Digest;

/// Whether `to` is a wider float, which has every value of `from`.
pub(super) fn widens(from: &Stored, to: &ElementType) -> bool {
    match from {
        Stored::Float8E4M3 | Stored::Float8E5M2 => matches!(to, F16 | BF16 | F32 | F64),
        Stored::Element(from) => matches!((from, to), (F16 | BF16, F32 | F64) | (F32, F64)),
    }
}

/// A copy of `weight` with elements of a type that it [`widens`] to.
pub(super) fn widened(weight: &Weight, to: &ElementType, identity: Digest) -> Result<Array> {
    // SAFETY: a weight's array is made by `Array::new`.
    let (from, shape) = (unsafe { weight.array.bytes() }, weight.array.shape());
    Array::new(identity, shape, shape::len(shape).saturating_mul(to.size()), |out| {
        match weight.stored {
            Stored::Float8E4M3 => convert(from, to, out, |[byte]| e4m3(byte)),
            // It is the upper half of an `f16`.
            Stored::Float8E5M2 => convert(from, to, out, |[it]| f16::from_le_bytes([0, it]).into()),
            Stored::Element(F16) => convert(from, to, out, |it| f16::from_le_bytes(it).into()),
            Stored::Element(BF16) => convert(from, to, out, |it| bf16::from_le_bytes(it).into()),
            Stored::Element(_) => convert(from, to, out, f32::from_le_bytes),
        }
        Ok(())
    })
}

fn convert<const N: usize>(
    from: &[u8],
    to: &ElementType,
    out: &mut [u8],
    read: impl Fn([u8; N]) -> f32,
) {
    let numbers = from.as_chunks().0.iter().map(|&bytes| read(bytes));
    match to {
        F16 => write(out, numbers.map(|it| f16::from_f32(it).to_le_bytes())),
        BF16 => write(out, numbers.map(|it| bf16::from_f32(it).to_le_bytes())),
        F32 => write(out, numbers.map(f32::to_le_bytes)),
        _ => write(out, numbers.map(|it| f64::from(it).to_le_bytes())),
    }
}

fn write<const N: usize>(out: &mut [u8], elements: impl Iterator<Item = [u8; N]>) {
    out.as_chunks_mut().0.iter_mut().zip(elements).for_each(|(place, element)| *place = element);
}

/// A sign, four bits of exponent with a bias of 7, and three of fraction. It has no infinity.
fn e4m3(byte: u8) -> f32 {
    let (sign, magnitude) = (u16::from(byte & 0x80), u16::from(byte & 0x7f));
    match magnitude {
        0x7f => f32::NAN,
        // An `f16` has the same fields, with a bias of 15.
        _ => f16::from_bits(sign << 8 | magnitude << 7).to_f32() * 256.0,
    }
}
