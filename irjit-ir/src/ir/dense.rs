//! Constant vectors and tensors.

use super::{Attr, BigInt, Type};
use std::sync::Arc;

/// The elements of a constant, stored once, as a kernel will read them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Dense {
    /// A vector or tensor type with a static shape.
    pub ty: Type,
    /// Little-endian elements of [`Type::byte_size`] bytes in row-major order. A splat has one.
    pub bytes: Arc<Vec<u8>>,
}

impl Dense {
    /// A constant of type `ty` with all its elements, or with the one that they all equal.
    pub fn new(ty: Type, elements: impl IntoIterator<Item = Attr>) -> Self {
        let mut bytes = Vec::new();
        for element in elements {
            Self::encode(&element, &mut bytes);
        }
        Self { ty, bytes: Arc::new(bytes) }
    }

    /// Appends a number to `bytes`. A complex one is an array of its two parts.
    pub fn encode(element: &Attr, bytes: &mut Vec<u8>) {
        let start = bytes.len();
        let size = element.ty().and_then(|ty| ty.byte_size()).unwrap_or(0) as usize;
        let negative = match element {
            Attr::Array(parts) => return parts.iter().for_each(|part| Self::encode(part, bytes)),
            Attr::Float(bits, _) => return bytes.extend(&bits.to_le_bytes()[..size]),
            Attr::Int(value, _) => {
                bytes.extend(value.to_le_bytes());
                *value < 0
            }
            Attr::WideInt(value, _) => {
                bytes.extend(value.to_signed_bytes_le());
                **value < BigInt::ZERO
            }
            _ => return,
        };
        let width = element.ty().and_then(|ty| ty.width()).unwrap_or(0) as usize;
        bytes.resize(start + width.div_ceil(8), if negative { 0xff } else { 0 });
        if let Some(last) = bytes.last_mut().filter(|_| !width.is_multiple_of(8)) {
            *last &= (1 << (width % 8)) - 1;
        }
        bytes.resize(start + size, 0);
    }

    /// How many elements the type has.
    pub fn len(&self) -> usize {
        self.ty.element_count().unwrap_or(0) as usize
    }

    /// Whether the type has no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether one stored element stands for all.
    pub fn is_splat(&self) -> bool {
        self.bytes.len() == self.element_size()
    }

    /// The element at a row-major position. A complex one is an array of its two parts.
    pub fn get(&self, position: usize) -> Attr {
        let size = self.element_size();
        let start = if self.is_splat() { 0 } else { position * size };
        decode(&self.bytes[start..start + size], self.ty.element())
    }

    fn element_size(&self) -> usize {
        self.ty.element().byte_size().unwrap_or(0) as usize
    }
}

fn decode(bytes: &[u8], ty: &Type) -> Attr {
    let low = || bytes.iter().rev().fold(0u64, |bits, &byte| bits << 8 | u64::from(byte));
    match ty {
        Type::Complex(part) => {
            Attr::array(bytes.chunks(bytes.len() / 2).map(|it| decode(it, part)))
        }
        Type::Float(kind) => Attr::Float(low(), *kind),
        _ if bytes.len() <= 8 => Attr::int(low(), ty.clone()),
        _ => Attr::big_int(BigInt::from_signed_bytes_le(bytes), ty.clone()),
    }
}

impl From<Dense> for Attr {
    fn from(dense: Dense) -> Self {
        Self::Dense(Arc::new(dense))
    }
}
